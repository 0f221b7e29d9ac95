"""The shipped knowledge tables."""

from functools import cache

import pandas as pd

from ..io.storage import DATA


@cache
def table(name: str) -> pd.DataFrame:
    """One table of `data/knowledge`. Callers share it and must not change it."""
    return pd.read_parquet(DATA / "knowledge" / f"{name}.parquet")
