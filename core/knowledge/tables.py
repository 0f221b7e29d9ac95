"""The shipped knowledge tables."""

from functools import cache
from pathlib import Path

import pandas as pd

from ..io.storage import DATA


@cache
def table(name: str) -> pd.DataFrame:
    """One table of `data/knowledge`. Callers share it and must not change it."""
    return pd.read_parquet(table_path(name))


def table_path(name: str) -> Path:
    return DATA / "knowledge" / f"{name}.parquet"
