"""Find a layer's files among folders and archives, and leave the tools' other output aside."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..common.errors import AmbiguityError, InputError
from ..io.archives import is_archive, unpack
from ..kinds import hinted_kinds
from .formats import FORMATS
from .formats.gdc import SAMPLE_SHEET
from .request import LayerRequest

GENE_MAP = re.compile(
    r".*(tx_?2_?gene|tx_to_gene|t2g|gene[-_ ]?map|trans(cripts?)?_(to_)?genes?|gene_trans_map).*",
    re.IGNORECASE,
)
_CLUTTER = re.compile(
    r"\..*|manifest\.txt|annotations\.txt|gdc_manifest.*|readme.*|thumbs\.db|desktop\.ini"
    r"|.*\.(parcel|json|log|summary|md5|bam|bai|html|pdf)",
    re.IGNORECASE,
)
# What each of the GDC's assays measures, in words that `hinted_kinds` knows.
_GDC_ASSAYS = {
    "star_gene_counts.tsv": "mrna",
    "mirnas.quantification.txt": "mirna",
    "level3betas.txt": "methylation",
    ".maf": "mutations",
}


@dataclass(frozen=True)
class Files:
    """A layer's tables, the GDC's sheets that name their samples, and maps of transcripts to genes."""

    tables: list[Path]
    sheets: list[Path]
    maps: list[Path]


@contextmanager
def found_files(request: LayerRequest) -> Iterator[Files]:
    """Archives are unpacked for as long as the block lasts."""
    with tempfile.TemporaryDirectory(prefix="subtyper-") as scratch:
        given, inside = _contents(request.files, Path(scratch))
        sheets = [path for path in (*given, *inside) if SAMPLE_SHEET.fullmatch(path.name)]
        maps = [
            path for path in (*given, *inside) if GENE_MAP.fullmatch(path.name) and len(given + inside) > 1
        ]
        given, inside = (
            [path for path in paths if path not in {*sheets, *maps}] for paths in (given, inside)
        )
        if len(given) > 1:
            given = [path for path in given if not _CLUTTER.fullmatch(path.name)]
        tables = [*given, *_one_assay(inside, request)]
        if not tables:
            raise InputError(
                f"{request.files[0].name} holds no files of measurements. Check that it is the right one."
            )
        yield Files(tables, sheets, maps)


def assays_in(archive: Path) -> list[str]:
    """The GDC's assays that an archive holds."""
    with tempfile.TemporaryDirectory(prefix="subtyper-") as scratch:
        return list(_assays(_contents([archive], Path(scratch))[1]))


def sample_name(path: Path) -> str:
    """What is left of a file's name without the ending that its tool gave it. It may be blank."""
    endings = "|".join(re.escape(ending) for each in FORMATS for ending in each.files)
    return re.sub(
        rf"(?i)[-_.]*({endings}|\.(txt|[ct]sv|tab|counts?|xlsx?|parquet))?(\.(gz|bz2|xz|zip))?$",
        "",
        path.name,
    )


def _contents(paths: Sequence[Path], scratch: Path) -> tuple[list[Path], list[Path]]:
    """The files that were given one by one, and those in the folders and archives."""
    given, inside = [], []
    for number, path in enumerate(paths):
        if not path.is_dir() and not is_archive(path):
            given.append(path)
            continue
        if not path.is_dir():
            unpack(path, folder := scratch / str(number) / path.name.partition(".")[0].strip())
            path = folder
        found = (each for each in sorted(path.rglob("*")) if each.is_file())
        inside += [
            each for each in found if not _CLUTTER.fullmatch(each.name) and "__MACOSX" not in each.parts
        ]
    return given, inside


def _with_ending(paths: list[Path], ending: str) -> list[Path]:
    return [path for path in paths if path.name.lower().removesuffix(".gz").endswith(ending)]


def _assays(paths: list[Path]) -> dict[str, list[Path]]:
    return {name: files for ending, name in _GDC_ASSAYS.items() if (files := _with_ending(paths, ending))}


def _one_assay(paths: list[Path], request: LayerRequest) -> list[Path]:
    """The files of the layer's assay, if a cart has several; or those that a known tool wrote; or all."""
    if len(assays := _assays(paths)) > 1:
        wanted = hinted_kinds(request.part or request.name)
        if fitting := [name for name in assays if hinted_kinds(name) == wanted]:
            return assays[fitting[0]]
        question = f"{request.files[0].name} holds several assays. Which is the layer '{request.name}'?"
        raise AmbiguityError(question, "part", assays, request.name)
    endings = (ending for each in FORMATS for ending in each.files)
    return next(filter(None, (_with_ending(paths, ending) for ending in endings)), paths)
