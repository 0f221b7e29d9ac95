"""Knowledge that is not shipped: the user downloads it, or loads it from files that she fetched."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from ..io.downloads import Remote, Watch, fetch, keeping_downloads
from ..io.files import open_bytes
from ..io.storage import atomically, if_damaged, workspace
from . import layouts


@dataclass(frozen=True)
class Source:
    """`files` gives each file a pattern that its first lines match, in the order that `read` takes them."""

    title: str
    summary: str
    files: Mapping[Remote, str]
    read: Callable[..., pd.DataFrame]


_TARGETSCAN = "https://www.targetscan.org/vert_80/vert_80_data_download/"
_STRING = "https://stringdb-downloads.org/download/"
SOURCES = {
    "probes": Source(
        "450K probe coordinates",
        "The GDC's hg38 positions, which turn methylation probes into promoter CpG clusters.",
        {
            Remote(
                "https://api.gdc.cancer.gov/v0/data/021a2330-951d-474f-af24-1acd77e7664f",
                "md5:e163fc110043abb5a7ef623816383bb9",
                "HM450.hg38.manifest.tsv.gz",
            ): "CpG_beg"
        },
        layouts.probes,
    ),
    "gencode": Source(
        "GENCODE 36",
        "The GCOA-Net paper's transcript starts, as a choice beside the shipped ones from UCSC.",
        {
            Remote(
                "https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_36/gencode.v36.annotation.gtf.gz",
                "md5:c03931958d4572148650d62eb6dec41a",
            ): '\ttranscript\t.*gene_id "'
        },
        layouts.gencode,
    ),
    "targetscan": Source(
        "TargetScan 8.0",
        "The GCOA-Net paper's miRNA targets, as a choice beside the shipped ones.",
        {
            Remote(f"{_TARGETSCAN}Summary_Counts.default_predictions.txt.zip"): "Total num conserved sites",
            Remote(f"{_TARGETSCAN}miR_Family_Info.txt.zip"): r"Seed\+m8",
        },
        layouts.targetscan,
    ),
    "string": Source(
        "STRING 12",
        "Protein interactions with their scores (CC BY 4.0).",
        {
            Remote(
                f"{_STRING}stream/protein.links.v12.0/9606.protein.links.v12.0.min700.txt.gz"
            ): "^protein1 ",
            Remote(f"{_STRING}protein.info.v12.0/9606.protein.info.v12.0.txt.gz"): "^#string_protein_id",
        },
        layouts.string,
    ),
    "dgidb": Source(
        "DGIdb",
        "Drugs that act on each gene.",
        {
            Remote(
                "https://github.com/dgidb/dgidb-data/releases/download/2026-09/interactions.tsv"
            ): "drug_name"
        },
        layouts.dgidb,
    ),
    "kegg": Source(
        "KEGG",
        "Human pathways, on KEGG's own terms of use.",
        {
            Remote("https://rest.kegg.jp/link/hsa/pathway", saved_as="members.tsv"): r"^(path:)?hsa\d+\thsa:",
            Remote(
                "https://rest.kegg.jp/list/pathway/hsa", saved_as="names.tsv"
            ): r"^(path:)?hsa\d+\t(?!hsa:)",
        },
        layouts.kegg,
    ),
}


def installed(name: str) -> bool:
    return _path(name).exists()


def load(name: str) -> pd.DataFrame:
    """The table of a source that has been downloaded."""
    if not installed(name):
        raise InputError(f"This needs {SOURCES[name].title}. {how_to_get(name)}")
    with if_damaged(f"The stored copy of {SOURCES[name].title} is damaged. {how_to_get(name)}"):
        return pd.read_parquet(_path(name))


def how_to_get(name: str) -> str:
    return f"Get '{name}' from the Data page's catalogue, or with `subtyper download {name}`."


def install(name: str, files: Sequence[Path] = (), watch: Watch = lambda *progress: None) -> int:
    """Store a source's table, from these files in any order or else from the web, and return its rows."""
    source = SOURCES[name]
    if files:
        table = _read(source, list(files))
    else:
        paths = [fetch(remote, name, watch) for remote in source.files]
        with keeping_downloads(name):
            table = _read(source, paths)
    with atomically(_path(name)) as draft:
        table.to_parquet(draft, index=False)
    return len(table)


def _read(source: Source, paths: list[Path]) -> pd.DataFrame:
    starts, ordered, given = {}, [], listing(path.name for path in paths)
    for path in paths:
        with open_bytes(path) as stream:
            starts[path] = stream.read(2**16).decode("latin-1")
    for remote, pattern in source.files.items():
        if not (found := [path for path in paths if re.search(pattern, starts[path])]):
            raise InputError(f"{source.title} needs the file at {remote.url}, and it is not among {given}.")
        ordered.append(found[0])
    try:
        table = source.read(*ordered)
    except (KeyError, IndexError, ValueError) as error:
        raise InputError(f"Cannot read {given} as {source.title} ({error}). Fetch it again.") from error
    if table.empty:
        raise InputError(f"There are no usable rows of {source.title} in {given}. Fetch it again.")
    return table


def _path(name: str) -> Path:
    return workspace() / "knowledge" / f"{name}.parquet"
