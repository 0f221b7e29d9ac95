"""What a network's modules contribute, in a sentence."""

import pandas as pd

from ..common.wording import a_few
from ..models.registry import title

# A module that changes a smaller share of the calls is idle.
IDLE = 0.01


def idle_modules(effects: pd.DataFrame) -> str:
    """Which modules of `results.modules.module_effects` make no difference here."""
    idle = [f"{title(row.model)}'s {row.module}" for row in effects[effects["changed"] < IDLE].itertuples()]
    if not idle:
        least = effects["changed"].min()
        return f"Every part is in use: zeroing any one changes {least:.0%} of the calls or more."
    return (
        f"Some parts are idle on this cohort: under {IDLE:.0%} of calls change without {a_few(idle, 'or')}."
    )
