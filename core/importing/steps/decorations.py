"""Sample ids inside longer names, such as `LFQ intensity K1` or `bam/K1/Aligned.out.bam`."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ...kinds import hinted_kinds
from ..vocabulary import flat
from .ids import parse_id, some, stems

_SEPARATORS = re.compile(r"[\W_]+")
# STAR puts its files' names straight after the prefix that it is given.
_ENDS = re.compile(r"[\W_]+|(?<=[^\W_])(?=[A-Z][a-z]{2}|(?i:aligned|readspergene))")
# A name that may be of normal tissue or of a metastasis is never taken for the patient's tumour.
_OTHER_TISSUE = re.compile(r"[-._ ](n|nat|norm(al)?|adj(acent)?|met(astasis)?)\d*(?![a-z])", re.IGNORECASE)
MOST_WORDS = 16


class Split(NamedTuple):
    """A name in three parts."""

    before: str
    sample: str
    after: str

    @property
    def decoration(self) -> tuple[str, str]:
        return self.before, self.after


def find_ids(names: Sequence[str], known: Collection[str]) -> list[Split | None]:
    """The known id in each name, if there is one. Names are left whole where about as many match so."""
    whole = [Split("", name, "") if parse_id(name).stem in known else None for name in names]
    exact = len(stems(split.sample for split in whole if split))
    if not known or 2 * exact >= len(set(names)) or not any(_split(name, known) for name in some(names, 40)):
        return whole
    found = [_split(name, known) for name in names]
    # Small numbers are everywhere, so one counts only as the sole number under a decoration that is shared.
    shared = Counter(split.decoration for split in found if split)
    found = [
        None
        if split
        and _is_number(split)
        and (shared[split.decoration] < min(2, len(names)) or _has_other_number(split))
        else split
        for split in found
    ]
    inside = len(stems(split.sample for split in found if split))
    return found if inside >= max(2 * exact, min(2, len(names))) else whole


def trimmed(names: Sequence[str], known: Collection[str]) -> tuple[list[str], int]:
    """The names less their decorations, if they stay distinct, and how many are then known."""
    found = find_ids(names, known)
    if decorations := Counter(split.decoration for split in found if split and any(split.decoration)):
        before, after = decorations.most_common(1)[0][0]
        short = [
            split.sample if split else name.removeprefix(before).removesuffix(after) or name
            for name, split in zip(names, found, strict=True)
        ]
        if len({parse_id(name).key for name in short}) >= len({parse_id(name).key for name in names}):
            return short, len(stems(short).intersection(known))
    return list(names), len(stems(names).intersection(known))


def across_layers(samples: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Each layer's names, less its own mark (`K1_rna`, `K1_meth`) where only that keeps them apart."""
    bare = {layer: _bare(names, layer) for layer, names in samples.items()}
    if _shared(bare.values()) > 2 * _shared(samples.values()):
        return bare
    return dict(samples)


def _shared(layers: Collection[list[str]]) -> int:
    found = [stems(names) for names in layers]
    return sum(map(len, found)) - len(set().union(*found))


def _bare(names: list[str], layer: str) -> list[str]:
    """Less the words that every name starts or ends with, if they tell of an assay or leave a clear id."""
    files = [re.split(r"[/\\]", name)[-1] for name in names]
    names = files if len(set(files)) == len(set(names)) else names
    ending = os.path.commonprefix([name[::-1] for name in names])[::-1]  # noqa: RUF071
    for mark in _SEPARATORS.finditer(ending):
        short = [name.removesuffix(ending[mark.start() :]) for name in names]
        if _is_mark(ending[mark.start() :], short, layer):
            names = short
            break
    start = os.path.commonprefix(names)  # noqa: RUF071
    for mark in list(_SEPARATORS.finditer(start))[::-1]:
        short = [name[mark.end() :] for name in names]
        if _names_assay(start[: mark.start()], layer) and all(short):
            return short
    return names


def _is_mark(ending: str, short: list[str], layer: str) -> bool:
    if _OTHER_TISSUE.search(ending) or not all(short) or parse_id(short[0] + ending).barcode:
        return False
    if _names_assay(_SEPARATORS.split(ending)[1], layer):
        return True
    return (
        len(short) > 1 and not re.match(r"[\W_]+\d", ending) and not any(name.isdecimal() for name in short)
    )


def _names_assay(words: str, layer: str) -> bool:
    return bool(hinted_kinds(words)) or (len(flat(words)) > 1 and flat(layer).startswith(flat(words)))


def _split(name: str, known: Collection[str]) -> Split | None:
    """The longest known id, in the last part of a path that has one."""
    if parse_id(name).stem in known:
        return Split("", name, "")
    parts = [part.span() for part in re.finditer(r"[^/\\]+", name[:500])][::-1][:4]
    for first, last in parts:
        starts = [first, *(mark.end() for mark in _SEPARATORS.finditer(name, first, last))][:MOST_WORDS]
        ends = [*(mark.start() for mark in _ENDS.finditer(name, first, last)), last][:MOST_WORDS]
        spans = sorted(
            ((start, end) for start in starts for end in ends if end > start),
            key=lambda span: span[0] - span[1],
        )
        for start, end in spans:
            if parse_id(name[start:end]).stem in known:
                marks = f" {name[first:start]} {name[end:last]}"
                return (
                    None if _OTHER_TISSUE.search(marks) else Split(name[:start], name[start:end], name[end:])
                )
    return None


def _is_number(split: Split) -> bool:
    return any(split.decoration) and (split.sample.isdecimal() or len(split.sample) == 1)


def _has_other_number(split: Split) -> bool:
    return any(
        word.isdecimal()
        for part in split.decoration
        for word in _SEPARATORS.split(re.split(r"[/\\]", part)[-1])
    )
