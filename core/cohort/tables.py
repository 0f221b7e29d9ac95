"""A cohort's tables by name, for the command line and Python."""

from collections.abc import Callable

import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from . import components, quality, swaps
from .cohort import Cohort
from .table_one import table_one

TABLES: dict[str, Callable[[Cohort], pd.DataFrame]] = {
    "layers": quality.layer_summary,
    "report": lambda cohort: cohort.report.table(),
    "names": lambda cohort: cohort.report.names_table(),
    "stages": lambda cohort: cohort.report.stage_table(),
    "overlap": quality.overlap,
    "warnings": lambda cohort: pd.DataFrame({"warning": quality.warnings(cohort)}),
    "samples": lambda cohort: cohort.samples.reset_index(),
    "edges": lambda cohort: cohort.graph.edges,
    "table1": table_one,
    "swaps": swaps.swaps,
    "matching": swaps.matching,
    "outliers": components.outliers,
    "explaining": components.explaining_columns,
}


def cohort_table(cohort: Cohort, name: str) -> pd.DataFrame:
    if name not in TABLES:
        raise InputError(f"A cohort has no table '{name}'. Its tables are {listing(TABLES, len(TABLES))}.")
    return TABLES[name](cohort)
