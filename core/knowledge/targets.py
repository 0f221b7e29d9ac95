"""The databases of miRNA targets."""

from collections.abc import Collection
from functools import cache

import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from . import sources
from .tables import table_path

SHIPPED = ("miRTarBase", "miRDB")
DATABASES = (*SHIPPED, "TargetScan")


def mirna_targets(databases: Collection[str]) -> pd.DataFrame:
    """Rows of `mature_acc, entrez, source`. Of miRTarBase only the strong evidence counts."""
    if unknown := [name for name in databases if name not in DATABASES]:
        raise InputError(f"There is no database {listing(unknown)}. They are {listing(DATABASES)}.")
    known = _strong(tuple(databases))
    if "TargetScan" in databases:
        return pd.concat([known, sources.load("targetscan").assign(source="TargetScan")])
    return known


@cache
def _strong(databases: tuple[str, ...]) -> pd.DataFrame:
    """The rows are picked as they are read, which is several times quicker. Callers must not change them."""
    wanted = [("evidence", "!=", "weak"), ("source", "in", [*databases, ""])]
    return pd.read_parquet(
        table_path("mirna_targets"), columns=["mature_acc", "entrez", "source"], filters=wanted
    )
