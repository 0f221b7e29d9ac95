"""Match feature names to miRBase's mature miRNAs."""

from collections.abc import Sequence
from functools import cache

import pandas as pd

from .tables import table


def match_mirnas(features: Sequence[str]) -> pd.DataFrame:
    """A row of `feature, mature_acc` for each mature miRNA that a feature stands for.

    A precursor stands for both of its arms. miRBase tells a precursor (mir) from a mature
    miRNA (miR) by letter case, so the exact spelling is tried before one that ignores case
    and punctuation. An array's probe may bear several names, as in `hsa-miR-17_hsa-miR-106a`.
    """
    names = _names()
    asked = pd.DataFrame({"feature": pd.Series(list(features), dtype="str")})
    exact = asked.merge(names, left_on="feature", right_on="name")
    rest = asked[~asked["feature"].isin(exact["feature"])]
    keys = _flatten(rest["feature"]).str.split(r"[-+/|]hsa-").explode().astype("str")
    loose = rest.join(keys.rename("key")).merge(names, on="key")
    return pd.concat([exact, loose])[["feature", "mature_acc"]].drop_duplicates(ignore_index=True)


def _flatten(names: pd.Series) -> pd.Series:
    return names.str.strip().str.lower().str.replace(r"[_. ]", "-", regex=True).str.removeprefix("hsa-")


@cache
def _names() -> pd.DataFrame:
    arms = table("mirna_precursors")
    names = pd.concat(
        [
            table("mirna_mature_names"),
            table("mirna_precursor_names").merge(arms, on="precursor_acc"),
            arms.assign(name=arms["mature_acc"]),
            arms.assign(name=arms["precursor_acc"]),
        ]
    )[["name", "mature_acc"]]
    # Old mature names lack the arm (hsa-miR-16), and may mean either.
    armless = arms.assign(name=arms["mature"].str.replace(r"-[35]p$", "", regex=True))
    armless = armless[~_flatten(armless["name"]).isin(_flatten(names["name"]))]
    names = pd.concat([names, armless[["name", "mature_acc"]]]).drop_duplicates(ignore_index=True)
    return names.assign(key=_flatten(names["name"]))
