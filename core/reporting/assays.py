"""Sentences about missing layers, the next assay and the cost of assays."""

from collections.abc import Sequence

import pandas as pd

from ..common.wording import counted, with_spread
from ..evaluation.comparison import LEVEL
from ..evaluation.staging import FEWEST_SIMILAR
from ..models.registry import title


def missing_layers(scores: pd.DataFrame, layers: Sequence[str]) -> str:
    """From one model's scores by subset."""
    whole = f"From every layer, {title(scores['model'].iloc[0])} gets {scores['accuracy'].iloc[0]:.1%} right."
    lost = {" + ".join(sorted(set(layers) - {layer})): layer for layer in layers}
    without = scores[scores["layers"].isin(lost)]
    if without.empty:
        return whole
    losses = without["whole_accuracy"] - without["accuracy"]
    if losses.max() <= 0:
        left_out = (
            " But patients who have no other layer then get no call." if without["uncalled"].any() else ""
        )
        return f"{whole} It does as well without any one of them.{left_out}"
    worst = without.iloc[losses.argmax()]
    said = (
        f"{whole} It can least spare {lost[worst['layers']]}: without that, it gets {worst['accuracy']:.1%}"
    )
    if not worst["uncalled"]:
        return f"{said}."
    return f"{said}, against {worst['whole_accuracy']:.1%} for the same patients with it. {_uncalled(worst)}"


def best_layer(gain: pd.DataFrame) -> str:
    """From the test of all layers against the best one."""
    if gain.empty:
        return ""
    row = gain.iloc[0]
    change = (
        f"{100 * row['difference']:+.1f} points, from {100 * row['low']:+.1f} to {100 * row['high']:+.1f}"
    )
    if row["p"] < LEVEL and row["difference"] > 0:
        return f"The other layers add to {row['b']}, the best one alone ({change})."
    return f"The other layers add nothing to {row['b']} that chance could not explain ({change})."


def hidden_layers(row: pd.Series, changed: int) -> str:
    """From one row of the scores by subset, and the number of patients whose call changes."""
    same = f" for the same {row['patients']:,} patients" if row["uncalled"] else ""
    sentences = [
        f"From {row['layers']}, {title(row['model'])} gets "
        f"{with_spread(row['accuracy'], row['accuracy_sd'], '.1%')} right, against "
        f"{row['whole_accuracy']:.1%}{same} from every layer.",
        f"The call changes for {counted(changed, 'patient(s)')}." if changed else "No call changes.",
    ]
    return " ".join([*sentences, _uncalled(row)] if row["uncalled"] else sentences)


def _uncalled(row: pd.Series) -> str:
    return f"{counted(row['uncalled'], 'other patient(s) [has|have] no layer left, and [gets|get]')} no call."


def next_assay(advice: pd.DataFrame, sure: float) -> str:
    """From the advice for one patient who lacks a layer."""
    best = advice.iloc[0]
    if not best["enough"]:
        return (
            f"Too few to say: only {counted(best['patients'], 'validation patient(s) [is|are]')} like her, "
            f"and advice needs {FEWEST_SIMILAR}."
        )
    like = f"the {best['patients']} validation patients most like her"
    settled = f"a right call at {sure:.0%} confidence or more"
    if not best["settled"]:
        return f"No assay is likely to settle the call: none left any of {like} with {settled}."
    leaders = advice.loc[advice["settled"] == best["settled"], "layer"].tolist()
    if len(leaders) > 1:
        lead = f"{' and '.join(leaders)} do equally well. Each"
    elif len(advice) > 1:
        lead = f"{best['layer']} is the likeliest to settle the call. It"
    else:
        lead = f"{best['layer']} is the one assay left. It"
    return f"{lead} left {best['settled']:.0%} of {like} with {settled}."


def staging_verdict(row: pd.Series) -> str:
    """From one budget's row of the summary."""
    ahead = "Staging" if row["difference"] > 0 else "The fixed set"
    verdict = f"{ahead} wins" if row["p"] < LEVEL else f"{ahead} is ahead, but that may be chance"
    staged, fixed = (
        row[f"{kind}_policy"]
        if row[f"{kind}_policies"] == 1
        else f"a mix of {row[f'{kind}_policies']} {things}"
        for kind, things in (("staged", "policies"), ("fixed", "sets"))
    )
    said = (
        f"{verdict if abs(row['difference']) > 1e-9 else 'They are level'}. Aiming at a budget of "
        f"{row['budget']:,.4g}, staging ({staged}) gets {row['staged_accuracy']:.1%} for "
        f"{row['staged_cost']:,.4g} a patient, and the best fixed set ({fixed}) gets "
        f"{row['fixed_accuracy']:.1%} for {row['fixed_cost']:,.4g}."
    )
    if row["staged_policies"] == row["fixed_policies"] == 1:
        return said
    return f"{said} The folds chose differently, and these are the means over their choices."
