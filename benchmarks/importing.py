"""Imports of made-up files, of up to 4 GB, beside a bare `pandas.read_csv` of the same file."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from core.cohort import quality
from core.cohort.store import save_cohort
from core.importing.pipeline import import_cohort
from core.importing.reading import read_layer
from core.importing.request import ImportRequest, LayerRequest
from core.knowledge import sources
from core.knowledge.tables import table

from .shared import empty_workspace, fresh_processes, peak_gigabytes, seconds

# Kind, samples, features, and whether the features are rows.
CASES = (
    ("mrna", 1000, 20_000, True),
    ("mrna", 1000, 20_000, False),
    ("mrna", 2000, 20_000, True),
    ("mrna", 4000, 20_000, True),
    ("methylation", 900, 121_250, True),
    ("methylation", 900, 242_500, True),
    ("methylation", 900, 485_000, True),
)
RANDOM = np.random.default_rng(0)


def write_table(path: Path, rows: Sequence[str], columns: Sequence[str], highest: int) -> None:
    """Random values with four decimals, one in a hundred of them missing."""
    cells = np.array([f"{value:.4f}" for value in RANDOM.uniform(0, highest, 99_000)] + ["NA"] * 1000, object)
    with path.open("w") as file:
        print("id", *columns, sep="\t", file=file)
        for name in rows:
            print(
                name,
                "\t".join(cells[RANDOM.integers(len(cells), size=len(columns))].tolist()),
                sep="\t",
                file=file,
            )


def install_probes(folder: Path, count: int) -> list[str]:
    """Probes scattered around real transcript starts."""
    starts = table("tss_hg38").sample(count, replace=True, random_state=0)
    names = [f"cg{number:08}" for number in range(count)]
    places = {"CpG_chrm": starts["chrom"], "CpG_beg": starts["tss"] + RANDOM.integers(-3000, 3000, count)}
    pd.DataFrame({**places, "probeID": names}).to_csv(folder / "probes", sep="\t", index=False)
    sources.install("probes", [folder / "probes"])
    return names


def bare(folder: Path, kind: str) -> None:
    pd.read_csv(folder / "table", sep="\t", index_col=0)


def reading(folder: Path, kind: str) -> None:
    read_layer(LayerRequest(kind, (folder / "table",)))


def whole_import(folder: Path, kind: str) -> None:
    """All that `subtyper import` does, with the tables of names not yet loaded."""
    cohort = import_cohort(ImportRequest((LayerRequest(kind, (folder / "table",)),), (folder / "labels",)))
    quality.warnings(cohort)
    save_cohort(cohort, "benchmark")


def measured(work: Callable[[Path, str], None], folder: Path, kind: str) -> tuple[float, float]:
    return seconds(work, folder, kind), peak_gigabytes()


def importing() -> Iterator[dict[str, str]]:
    for kind, samples, features, by_feature in CASES:
        with empty_workspace() as folder:
            ids = [f"S{number}" for number in range(samples)]
            genes = table("genes")["symbol"].drop_duplicates()[:features].tolist()
            names = genes if kind == "mrna" else install_probes(folder, features)
            rows, columns = (names, ids) if by_feature else (ids, names)
            write_table(folder / "table", rows, columns, 15 if kind == "mrna" else 1)
            pd.DataFrame({"label": RANDOM.choice(list("abcd"), samples)}, ids).to_csv(folder / "labels")
            os.sync()  # Or the first to be timed would compete with the writing.
            with fresh_processes() as fresh:
                (theirs, _), *ours = [
                    fresh.submit(measured, work, folder, kind).result()
                    for work in (bare, reading, whole_import)
                ]
        row = ("a gene" if kind == "mrna" else "a probe") if by_feature else "a sample"
        alone, whole = (f"{taken:.1f} s ({taken / theirs:.1f}×)" for taken, _ in ours)
        columns = (
            "Samples × features",
            "A row is",
            "`read_csv`",
            "Reading alone",
            "Whole import",
            "Its peak memory",
        )
        cells = f"{samples:,} × {features:,}", row, f"{theirs:.1f} s", alone, whole, f"{ours[1][1]:.1f} GB"
        yield dict(zip(columns, cells, strict=True))
