"""Sentences about hazard ratios. They are text, not Markdown."""

import pandas as pd

from ..common.wording import a_few, counted
from ..evaluation.comparison import LEVEL
from ..results.survival import CALL

EVENTS_PER_TERM = 10


def hazards(rows: pd.DataFrame) -> str:
    """From the hazard ratios: what the last analysis says of the calls, and how far to trust it."""
    rows = rows[rows["analysis"] == rows["analysis"].iloc[-1]]
    calls, others = rows[rows["variable"] == CALL], rows.loc[rows["variable"] != CALL, "variable"].unique()
    reference = calls.loc[(calls["hazard_ratio"] == 1) & calls["p"].isna(), "level"].iloc[0]
    clear = [
        f"{row.level} ({row.hazard_ratio:.2f}, {row.low:.2f} to {row.high:.2f})"
        for row in calls[calls["p"] < LEVEL].itertuples()
    ]
    lead = f"Adjusted for {', '.join(others)}" if len(others) else "Unadjusted"
    found = (
        f"the hazard differs from that of {reference} in {a_few(clear, 'and')}"
        if clear
        else f"no subtype's hazard clearly differs from that of {reference}"
    )
    events, terms = int(calls["events"].sum()), rows["p"].count()
    sentences = [
        f"{lead}, {found}. That is from {counted(events, 'event(s)')} in {calls['patients'].sum():,} "
        "patients."
    ]
    if events < EVENTS_PER_TERM * terms:
        sentences.append(f"So few events give unsteady estimates of {counted(terms, 'ratio(s)')}.")
    changing = rows.loc[rows["proportional_p"] * terms < LEVEL]
    sentences.append(
        "The ratio changes with time for "
        f"{a_few((changing['variable'] + ' ' + changing['level']).tolist(), 'and')}, so it is only an "
        "average."
        if len(changing)
        else "There is no evidence that a ratio changes with time."
    )
    return " ".join(sentences)


def concordance(rows: pd.DataFrame) -> str:
    found = rows.set_index("grouping")["concordance"]
    return (
        f"The calls put {found['calls']:.0%} of pairs of patients in the right order of survival, and the "
        f"given labels {found['labels']:.0%}. Guessing would get 50%."
    )
