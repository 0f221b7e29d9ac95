"""Sentences about a marker panel. They are text, not Markdown."""

import pandas as pd

from ..common.wording import counted, with_spread
from ..evaluation.metrics import METRICS

STEADY = 0.5
FORMULA = (
    "For each marker, subtract its mean from the patient's value, divide by its spread, and keep the result "
    "between −6 and 6. A blank is 0. For each class, multiply these by its coefficients and add its "
    "intercept. A class's probability is the exponential of its sum, over the total of those of all classes."
)


def how_few(sizes: pd.DataFrame) -> str:
    """The smallest size that is not clearly worse than the full model."""
    name, enough = METRICS[sizes["metric"].iloc[0]].title, sizes[sizes["enough"]]
    row = enough.iloc[0] if len(enough) else sizes.loc[sizes["mean"].idxmax()]
    scores = (
        f"{name} is {with_spread(row['mean'], row['sd'], '.1%')}, against {row['full']:.1%} for the stack on "
        f"every feature ({100 * row['difference']:+.1f} points, from {100 * row['low']:+.1f} to "
        f"{100 * row['high']:+.1f})."
    )
    markers = counted(int(row["size"]), "marker(s)")
    if enough.empty:
        return (
            f"No panel of up to {sizes['size'].max()} markers does as well as the full model. The best has "
            f"{markers}. {scores}"
        )
    return f"The smallest panel that is not clearly worse than the full model has {markers}. {scores}"


def steadiness(members: pd.DataFrame) -> str:
    """How far the choice of members depends on the patients."""
    steady = int((members["stability"] >= STEADY).sum())
    if steady == len(members):
        return "Each member was also chosen by half of the folds or more."
    return (
        f"{steady} of the {len(members)} members were also chosen by half of the folds or more. Other "
        "patients would give other markers in place of the rest. The scores allow for that."
    )
