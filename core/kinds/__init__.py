"""The kinds of layer, one a file."""

from . import methylation, mirna, mrna, other

# In the order in which a name is tested for them: "mirna" also holds the hint "rna".
KINDS = {kind.name: kind for kind in (methylation.METHYLATION, other.OTHER, mirna.MIRNA, mrna.MRNA)}

REGULATED = [name for name, kind in KINDS.items() if kind.regulated]
RELATIONS = {kind.relation.name: kind.relation for kind in KINDS.values() if kind.relation}
BOTH_WAYS = [name for name, relation in RELATIONS.items() if relation.both_ways]
