"""The plain sentences that lead each page, computed from a run's tables. They are text, not Markdown."""

import numpy as np
import pandas as pd

from ..evaluation.calibration import calibration_error, calibration_floor
from ..evaluation.calls import Calls
from ..explain.subnetwork import Subnetwork
from ..models.registry import title

STABLE = 0.8
COVERAGE = 0.8


def ranking(summary: pd.DataFrame) -> pd.DataFrame:
    """Each model's accuracy, the best first."""
    return summary[summary["metric"] == "accuracy"].sort_values("mean", ascending=False, kind="stable")


def accuracy(summary: pd.DataFrame, labels: pd.Series) -> str:
    best, *others = ranking(summary).itertuples()
    lead = f"{title(best.model)} scores highest: it" if others else title(best.model)
    sentences = [
        f"{lead} calls {best.mean:.1%} of unseen patients correctly (± {best.sd:.1%} between folds)."
    ]
    if close := [title(other.model) for other in others if best.mean - other.mean <= max(best.sd, other.sd)]:
        sentences.append(
            f"{_join(close)} {'is' if len(close) == 1 else 'are'} within the spread between folds, so the "
            "order may be chance."
        )
    sentences.append(
        f"Always naming the largest class would get {labels.value_counts(normalize=True).max():.0%}."
    )
    return " ".join(sentences)


def commonest_mistake(calls: Calls) -> str:
    mistakes = calls.confusion() * (1 - np.eye(len(calls.classes), dtype=int))
    if not mistakes.any():
        return "Every call was right."
    true, called = np.unravel_index(mistakes.argmax(), mistakes.shape)
    return (
        f"The commonest mistake is calling {calls.classes[true]} as {calls.classes[called]}: "
        f"{mistakes.max():,} of {mistakes.sum():,} wrong calls."
    )


def calibration(predictions: pd.DataFrame) -> dict[str, float]:
    """One model's pooled ECE and what exact probabilities would score, each averaged over repeats."""
    repeats = [Calls.from_table(rows) for _, rows in predictions.groupby("repeat")]
    rows = [
        (calibration_error(calls.confidence, calls.correct), *calibration_floor(calls.confidence))
        for calls in repeats
    ]
    return dict(zip(("ece", "floor", "floor_high"), np.mean(rows, axis=0), strict=True))


def trust(model: str, predictions: pd.DataFrame, curve: pd.DataFrame) -> str:
    found, calls = calibration(predictions), Calls.from_table(predictions)
    verdict = "can be taken at face value"
    if found["ece"] > found["floor_high"]:
        verdict = "runs too high" if calls.confidence.mean() > calls.correct.mean() else "runs too low"
    kept = curve.loc[np.isclose(curve["coverage"], COVERAGE)].iloc[0]
    return (
        f"{title(model)}'s confidence {verdict}: it is off by {100 * found['ece']:.1f} points on average, "
        f"where chance alone explains up to {100 * found['floor_high']:.1f}. Deferring the least sure "
        f"{1 - COVERAGE:.0%} of patients takes its accuracy from {calls.correct.mean():.1%} to "
        f"{kept['accuracy']:.1%} (± {kept['sd']:.1%})."
    )


def markers(model: str, subtype: str, layer: str, ranked: pd.DataFrame) -> str:
    """From the ranking of one class and layer."""
    top = ranked[ranked["score"] > 0].head(10)
    if top.empty:
        return f"{title(model)} draws no evidence for {subtype} from {layer}."
    names = [f"{row.symbol} ({row.direction})" for row in top.head(3).itertuples()]
    stable = (top["stability"] >= STABLE).sum()
    return (
        f"In the {layer} layer, {title(model)} recognises {subtype} chiefly by {_join(names)}. "
        f"Of its top {len(top)} markers, {stable} stay near the top in at least {STABLE:.0%} of folds"
        + ("." if stable == len(top) else "; the rest depend on which patients were trained on.")
    )


def network(subtype: str, subnetwork: Subnetwork) -> str:
    edges = subnetwork.edges
    genes = edges.groupby("target")["score"].sum().nlargest(3).index
    return (
        f"GCOA-Net's {subtype} subnetwork has {len(subnetwork.nodes)} molecules and {len(edges)} edges, and "
        f"most weight falls on {_join(list(genes))}. {(edges['stability'] >= STABLE).sum()} of the edges are "
        f"near the top in at least {STABLE:.0%} of folds."
    )


def _join(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
