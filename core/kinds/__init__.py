"""The kinds of layer, one a file."""

import re

from . import clinical, copy_number, methylation, mirna, mrna, mutation, other, protein

KINDS = {
    kind.name: kind
    for kind in (
        mrna.MRNA,
        methylation.METHYLATION,
        mirna.MIRNA,
        protein.PROTEIN,
        mutation.MUTATION,
        copy_number.COPY_NUMBER,
        other.OTHER,
        clinical.CLINICAL,
    )
}

REGULATED = [name for name, kind in KINDS.items() if kind.regulated]
RELATIONS = {kind.relation.name: kind.relation for kind in KINDS.values() if kind.relation}
BOTH_WAYS = [name for name, relation in RELATIONS.items() if relation.both_ways]


def hinted_kinds(name: str) -> list[str]:
    """The kinds that the name of a layer, a sheet or a file speaks of. A vague word counts only alone."""
    words = re.sub(r"[\W_]+", " ", name.casefold())
    plain = [kind.name for kind in KINDS.values() if re.search(kind.hint, words)]
    return plain or [
        kind.name for kind in KINDS.values() if kind.vague_hint and re.search(kind.vague_hint, words)
    ]
