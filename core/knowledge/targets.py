"""The databases of miRNA targets."""

from collections.abc import Collection

import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from . import sources
from .tables import table

SHIPPED = ("miRTarBase", "miRDB")
DATABASES = (*SHIPPED, "TargetScan")


def mirna_targets(databases: Collection[str]) -> pd.DataFrame:
    """Rows of `mature_acc, entrez, source`. Of miRTarBase only the strong evidence counts."""
    if unknown := [name for name in databases if name not in DATABASES]:
        raise InputError(f"There is no database {listing(unknown)}. They are {listing(DATABASES)}.")
    known = table("mirna_targets")
    known = known.loc[(known["evidence"] != "weak") & known["source"].isin(databases)].drop(
        columns="evidence"
    )
    if "TargetScan" in databases:
        return pd.concat([known, sources.load("targetscan").assign(source="TargetScan")])
    return known
