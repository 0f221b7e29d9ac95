"""Sample ids, whatever their length, letter case or separator."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

_BARCODE = re.compile(
    r"TCGA[-._ ]?(\w\w)[-._ ]?([0-9A-Z]{4})(?:[-._ ](\d\d)(?:[A-Z](?:[-._ ].*)?|[-._ ].*)?)?"
)
_PRIMARY = ("01", "03", "09")
_NORMAL_ENDING = re.compile(r"[-._ ](n|nat|norm(al)?|adj(acent)?|met(astasis)?)\d*(?![a-z])", re.IGNORECASE)


class SampleId(NamedTuple):
    """A TCGA barcode's patient and two digits of tissue, or any other id's flattened text."""

    stem: str
    tissue: str = ""
    barcode: bool = False

    @property
    def key(self) -> str:
        """Equal for one sample. A bare patient barcode stands for the primary tumour."""
        return self.stem if self.tissue in ("", *_PRIMARY) else f"{self.stem}-{self.tissue}"

    @property
    def normal(self) -> bool:
        """Whether the barcode is that of normal tissue."""
        return self.tissue.startswith("1")


@lru_cache(2**16)
def parse_id(name: str) -> SampleId:
    text = unicodedata.normalize("NFKC", name).strip().upper()
    if barcode := _BARCODE.fullmatch(text):
        return SampleId(f"TCGA-{barcode[1]}-{barcode[2]}", barcode[3] or "", barcode=True)
    # R puts X before a digit, and spreadsheets drop leading zeros. Separators count only between digits.
    text = re.sub(r"^X(?=\d)", "", text)
    text = re.sub(r"(?<!\d)[-._\s/:]+|[-._\s/:]+(?!\d)", "", text)
    return SampleId((text.lstrip("0") or "0") if text.isdecimal() else re.sub(r"[-._\s/:]+", "-", text))


def stems(names: Iterable[str]) -> set[str]:
    """The ids in the form in which they are compared."""
    return {parse_id(name).stem for name in set(names)} - {""}


def trimmed(names: Sequence[str], known: Collection[str]) -> tuple[list[str], int]:
    """The names, less any folder and an ending that they all share (`.bam`, `_rna`) if more are then known.

    Also the number that are known. An ending that may mean normal tissue or a metastasis stays.
    """
    bare = [re.split(r"[/\\]", name)[-1] for name in names]
    shared = os.path.commonprefix([name[::-1] for name in bare])[::-1] if len(names) > 1 else ""  # noqa: RUF071
    endings = [shared[mark.start() :] for mark in re.finditer(r"[-._ ]", shared)][::-1][:8]
    safe = [
        ending for ending in endings if not _NORMAL_ENDING.search(ending) and not _is_tissue(bare[0], ending)
    ]
    forms = [list(names)] if bare == list(names) else [list(names), bare]
    forms += [[name.removesuffix(ending) for name in bare] for ending in safe]
    return max(((form, len(stems(form).intersection(known))) for form in forms), key=lambda pair: pair[1])


def _is_tissue(name: str, ending: str) -> bool:
    return parse_id(name).tissue != parse_id(name.removesuffix(ending)).tissue
