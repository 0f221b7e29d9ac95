"""Public cohorts that can be downloaded, or loaded from files that the user fetched."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ..cohort.cohort import Cohort
from ..cohort.names import cohort_names, named_ids
from ..cohort.store import identify, load_cohort, save_cohort
from ..common.errors import InputError
from ..common.wording import listing
from ..io.downloads import Remote, Watch, fetch, keeping_downloads, verified
from ..io.storage import unused_name
from ..knowledge import sources
from . import addresses
from .formats.mogonet import LABELS, LAYERS
from .pipeline import import_cohort
from .request import ImportRequest, LayerRequest


@dataclass(frozen=True)
class Entry:
    """`request` refers to `files` by name. `needs` is knowledge that a download fetches first."""

    title: str
    summary: str
    files: tuple[Remote, ...]
    request: ImportRequest
    needs: tuple[str, ...] = ()


def _benchmark(folder: str, about: str, *classes: str) -> Entry:
    layers = tuple(
        LayerRequest(kind, (Path(f"{number}_tr.csv"),), kind=kind, scale="as-is")
        for number, kind in LAYERS.items()
    )
    return Entry(
        f"MOGOLA's {folder} benchmark",
        f"{about}, as prepared for MOGONET by Wang and others (2021), with the published split. Its features "
        "were chosen with labels, so cross-validation on it is optimistic.",
        addresses.benchmark(folder),
        ImportRequest(layers, (Path(LABELS),), {str(code): name for code, name in enumerate(classes)}),
    )


COHORTS = {
    "brca": _benchmark(
        "BRCA",
        "Breast tumours and some normal tissue by PAM50 subtype, without ERBB2",
        *("Normal-like", "Basal-like", "HER2-enriched", "Luminal A", "Luminal B"),
    ),
    "rosmap": _benchmark("ROSMAP", "Brains with and without Alzheimer's disease", "Control", "Alzheimer's"),
    "kipan": _benchmark("KIPAN", "Three types of kidney cancer", "KICH", "KIRC", "KIRP"),
    "lgg": _benchmark("LGG", "Gliomas by grade", "Grade 2", "Grade 3"),
    "tcga-brca-full": Entry(
        "Full TCGA-BRCA",
        "Every gene, probe and miRNA of The Cancer Genome Atlas's breast tumours, from UCSC Xena. About 3 "
        "GB.",
        addresses.TCGA_BRCA,
        ImportRequest(
            (
                LayerRequest("mrna", (Path("TCGA-BRCA.star_tpm.tsv.gz"),), kind="mrna", scale="log"),
                LayerRequest("methylation", (Path("TCGA-BRCA.methylation450.tsv.gz"),), scale="beta"),
                LayerRequest("mirna", (Path("TCGA-BRCA.mirna.tsv.gz"),), scale="log"),
            ),
            (Path("BRCA_clinicalMatrix"),),
            label_column="PAM50Call_RNAseq",
            time_column="OS_Time_nature2012",
            event_column="OS_event_nature2012",
        ),
        needs=("probes",),
    ),
    "metabric": Entry(
        "METABRIC",
        "Breast tumours on microarrays, with methylation and copy number, from cBioPortal (ODbL). About 1 "
        "GB.",
        addresses.METABRIC,
        ImportRequest(
            (
                LayerRequest("mrna", (Path("data_mrna_illumina_microarray.txt"),), kind="mrna", scale="log"),
                LayerRequest("methylation", (Path("data_methylation_promoters_rrbs.txt"),), scale="as-is"),
                LayerRequest("copy number", (Path("data_cna.txt"),), kind="copy-number", scale="as-is"),
            ),
            (Path("data_clinical_sample.txt"), Path("data_clinical_patient.txt")),
            drop=("NC",),
            label_column="CLAUDIN_SUBTYPE",
            batch_column="COHORT",
        ),
    ),
}


def contents() -> pd.DataFrame:
    """Rows of `name, type, title, ready, summary, addresses`, for the cohorts and then the knowledge."""
    rows = []
    entries: dict[str, Entry | sources.Source] = {**COHORTS, **sources.SOURCES}
    for name, entry in entries.items():
        kind = "cohort" if name in COHORTS else "knowledge"
        ready = bool(_saved_as(name)) if name in COHORTS else sources.installed(name)
        rows.append(
            (name, kind, entry.title, ready, entry.summary, " ".join(file.url for file in entry.files))
        )
    return pd.DataFrame(rows, columns=["name", "type", "title", "ready", "summary", "addresses"])


def find_entry(name: str) -> str:
    known = [*COHORTS, *sources.SOURCES]
    if name.strip().lower() not in known:
        raise InputError(f"The catalogue has no '{name}'. It has {listing(known, len(known))}.")
    return name.strip().lower()


def get_cohort(name: str, files: Sequence[Path] = (), watch: Watch = lambda *progress: None) -> Cohort:
    """Import an entry from these files, which keep their published names, or else from the web."""
    entry = COHORTS[name]
    if files:
        paths = {remote.name: _among(files, remote, entry.title) for remote in entry.files}
    else:
        for source in entry.needs:
            if not sources.installed(source):
                sources.install(source, watch=watch)
        paths = {remote.name: fetch(remote, name, watch) for remote in entry.files}
    request = replace(
        entry.request,
        layers=tuple(replace(layer, files=(paths[layer.files[0].name],)) for layer in entry.request.layers),
        labels=tuple(paths[path.name] for path in entry.request.labels),
    )
    with nullcontext() if files else keeping_downloads(name):
        cohort = import_cohort(request)
    cohort.report.add("read", "source", entry.summary.removesuffix("."))
    changed = [remote.name for remote in entry.files if files and not verified(paths[remote.name], remote)]
    cohort.report.count(
        "kept", "source", "file(s) [differs|differ] from the published ones by checksum", changed
    )
    return cohort


def save_entry(name: str, cohort: Cohort) -> str:
    """Store an entry's cohort, and return its name. A user's own cohort of that name is left alone."""
    identity = identify(cohort)
    same = [each for each, stored in named_ids().items() if stored == identity]
    if earlier := next(iter(same), "") or _saved_as(name):
        save_cohort(cohort, earlier)
        return earlier
    save_cohort(cohort, free := unused_name(name, cohort_names()), replace=False)
    return free


def _saved_as(name: str) -> str:
    """The name of the stored cohort that came from this entry, going by its report, or a blank."""
    for saved in cohort_names():
        if saved.partition(" (")[0] == name:
            with suppress(InputError):
                if COHORTS[name].summary in (note.sentence for note in load_cohort(saved).report.notes):
                    return saved
    return ""


def _among(files: Sequence[Path], remote: Remote, title: str) -> Path:
    """A browser may unpack a file, or keep more of its address in its name."""
    for path in files:
        if path.name.removesuffix(".gz").endswith(remote.name.removesuffix(".gz")):
            return path
    raise InputError(f"{title} needs {remote.name}, from {remote.url}. It is not among the files given.")
