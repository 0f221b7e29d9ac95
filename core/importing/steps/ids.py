"""Sample ids, whatever their length, letter case or separator."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

_BARCODE = re.compile(
    r"TCGA[-._ ]?(\w\w)[-._ ]?([0-9A-Z]{4})(?:[-._ ](\d\d)(?:[A-Z](?:[-._ ].*)?|[-._ ].*)?)?"
)
_PRIMARY = ("01", "03", "09")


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


def some(names: Sequence[str], most: int = 300) -> list[str]:
    """An even sample of names, which is enough to tell what they are."""
    return list(names[:: 1 + len(names) // most])
