"""The plain sentences that lead each page, computed from a run's tables. They are text, not Markdown."""

import numpy as np
import pandas as pd

from ..common.wording import a_few, counted, with_spread
from ..evaluation.calibration import pooled_calibration
from ..evaluation.calls import Calls
from ..evaluation.comparison import LEVEL
from ..evaluation.metrics import METRICS, fold_scores, ranking, summarise
from ..evaluation.survival import log_rank
from ..models.registry import base_model, title

COVERAGE = 0.8


def accuracy(summary: pd.DataFrame, labels: pd.Series) -> str:
    """The best model's accuracy, beside that of always naming the largest class."""
    best, *others = ranking(summary).itertuples()
    lead = f"{title(best.model)} scores highest: it" if others else title(best.model)
    spread = "" if np.isnan(best.sd) else f" (± {best.sd:.1%} between folds)"
    return (
        f"{lead} calls {best.mean:.1%} of unseen patients correctly{spread}. Always naming the largest class "
        f"would get {labels.value_counts(normalize=True).max():.0%}."
    )


def circular(summary: pd.DataFrame) -> str:
    """In place of `accuracy`, where the features were chosen with the test patients."""
    best = ranking(summary).iloc[0]
    return (
        f"{title(best['model'])} fits {best['mean']:.1%} of the patients with whom its genes were chosen. "
        "That is no estimate for new patients."
    )


def rivals(comparisons: pd.DataFrame, best: str) -> str:
    """From the comparisons of all pairs: the best was picked after the fact, so all of them count."""
    comparisons = comparisons[comparisons["a"] == title(best)]
    clear = comparisons["p_adjusted"] < LEVEL
    beaten, level = (
        a_few(comparisons.loc[rows, "b"].tolist(), word) for rows, word in ((clear, "and"), (~clear, "or"))
    )
    sentences = [f"It beats {beaten}."] if beaten else []
    if level:
        sentences.append(f"There is no evidence that it beats {level}.")
    return " ".join(sentences)


def protocol(predictions: pd.DataFrame) -> str:
    """What one model's mean over folds does not say: the worst held-out site, or the luck of one test set."""
    right = predictions["label"] == predictions["predicted"]
    if "held_out" in predictions:
        sites = right.groupby(predictions["held_out"]).agg(["mean", "size"]).sort_values("mean")
        return (
            f"Its worst of {len(sites)} held-out groups is {sites.index[0]}: {sites['mean'].iloc[0]:.1%} of "
            f"{sites['size'].iloc[0]:,}."
        )
    patients = predictions["sample"].nunique()
    if patients * predictions.groupby(["repeat", "fold"]).ngroups > len(predictions):
        return ""
    error = np.sqrt(right.mean() * (1 - right.mean()) / patients)
    return f"It was tested on one set of {patients:,} patients, so luck alone gives about ± {error:.1%}."


def study(comparisons: pd.DataFrame) -> str:
    """Which variants differ from their originals."""
    clear = comparisons[comparisons["p_adjusted"] < LEVEL]
    name = METRICS[comparisons["metric"].iloc[0]].title
    changes = [f"{row.a} ({row.difference:+.3f})" for row in clear.sort_values("p").itertuples()]
    if not changes:
        which = (
            comparisons["a"].iloc[0] if len(comparisons) == 1 else f"any of the {len(comparisons)} variants"
        )
        return f"There is no evidence that {which} differs from its original in {name}."
    return (
        f"{counted(len(changes), 'variant(s)')} of {len(comparisons)} clearly "
        f"{'differs' if len(changes) == 1 else 'differ'} from the original in {name}: "
        f"{a_few(changes, 'and')}."
    )


def chance(predictions: pd.DataFrame) -> str:
    """From the calls of models that were trained on shuffled labels: their scores, beside chance."""
    scores = summarise(fold_scores(predictions)).query("metric == 'balanced_accuracy'")
    found = [
        f"{title(base_model(model))} {with_spread(mean, sd, '.1%')}"
        for model, mean, sd in scores[["model", "mean", "sd"]].to_numpy()
    ]
    classes = len(Calls.from_table(predictions).classes)
    largest = predictions["label"].value_counts(normalize=True).max()
    return (
        f"With {classes} classes, chance is a balanced accuracy of {1 / classes:.1%}, and a plain accuracy "
        f"of up to {largest:.0%}. Balanced accuracy with shuffled labels: {a_few(found, 'and')}."
    )


def deferral(rows: pd.DataFrame) -> str:
    """From the abstention table of one model and target."""
    everyone, most = rows.iloc[0], rows.iloc[1:].sort_values("coverage").iloc[0]
    aim = f"Aiming at {everyone['target']:.0%}"
    if not everyone["coverage"]:
        return f"{aim}, no test patient was sure enough for a call."
    deferred = f"{most['class']} is deferred most: {1 - most['coverage']:.0%} of its patients."
    return (
        f"{aim}, {everyone['coverage']:.0%} of test patients got a call, and {everyone['accuracy']:.1%} of "
        f"those calls were right. {deferred if most['coverage'] < 1 else 'Nobody was deferred.'}"
    )


def sets(rows: pd.DataFrame, level: float) -> str:
    """From the conformal table of one model."""
    everyone, least = rows.iloc[0], rows.iloc[1:].sort_values("coverage").iloc[0]
    said = (
        f"Aiming at {level:.0%}, the set held the true class for {everyone['coverage']:.1%} of test "
        f"patients, and {everyone['single']:.0%} of sets named one class."
    )
    if least["coverage"] == 1:
        return said
    return f"{said} {least['class']} is covered least: {least['coverage']:.0%}."


def confident_mistakes(rows: pd.DataFrame, sure: float) -> str:
    if rows.empty:
        return f"No patient got a wrong call with {sure:.0%} confidence or more."
    return (
        f"{counted(rows['sample'].nunique(), 'patient(s)')} got a wrong call with {sure:.0%} confidence or "
        "more. Check their labels and their samples: a mix-up looks just like this."
    )


def contradicted(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "There is no label that every model confidently contradicts."
    return (
        f"Every model confidently gives {counted(len(rows), 'sample(s)')} one and the same other class. "
        "Check those labels at their source. Changing them to suit the models would inflate the scores."
    )


def within_batches(rows: pd.DataFrame) -> str:
    """From one model's scores by batch. Only a batch with two classes or more is a test."""
    mixed = rows[rows["classes"] > 1]
    if mixed.empty:
        return "No batch holds two classes, so nothing shows that the model knows more than the batch."
    found, guessing = (
        np.average(each, weights=mixed["samples"])
        for each in (mixed["balanced_accuracy"], 1 / mixed["classes"])
    )
    return (
        f"Within a batch, where the batch cannot help, its balanced accuracy is {found:.1%}. Guessing would "
        f"get up to {guessing:.0%}. That is over {counted(len(mixed), '[batch|batches]')} with two classes "
        "or more."
    )


def commonest_mistake(calls: Calls) -> str:
    mistakes = calls.confusion() * (1 - np.eye(len(calls.classes), dtype=int))
    if not mistakes.any():
        return "Every call was right."
    true, called = np.unravel_index(mistakes.argmax(), mistakes.shape)
    return (
        f"The commonest mistake is calling {calls.classes[true]} as {calls.classes[called]}: "
        f"{mistakes.max():,} of {mistakes.sum():,} wrong calls."
    )


def trust(model: str, predictions: pd.DataFrame, curve: pd.DataFrame) -> str:
    """Whether the model's confidence matches its accuracy, and what deferring gains."""
    found, calls = pooled_calibration(predictions), Calls.from_table(predictions)
    verdict = "can be taken at face value"
    if found["ece"] > found["floor_high"]:
        verdict = "runs too high" if calls.confidence.mean() > calls.correct.mean() else "runs too low"
    kept, everyone = (curve.loc[np.isclose(curve["target"], target)].iloc[0] for target in (COVERAGE, 1))
    deferring = (
        f"Deferring the least sure {1 - kept['coverage']:.0%} of patients, when aiming to call "
        f"{COVERAGE:.0%}, takes its accuracy from {everyone['accuracy']:.1%} to "
        f"{with_spread(kept['accuracy'], kept['sd'], '.1%')}."
    )
    if kept["coverage"] in (0, 1):
        deferring = (
            f"When aiming to call {COVERAGE:.0%}, it defers {'nobody' if kept['coverage'] else 'everyone'}."
        )
    return (
        f"{title(model)}'s confidence {verdict}: it is off by {100 * found['ece']:.1f} points on average, "
        f"where chance alone explains up to {100 * found['floor_high']:.1f}. {deferring}"
    )


def survival(followed: pd.DataFrame) -> str:
    """From rows of `group, time, event`."""
    events = f"{counted(int(followed['event'].sum()), 'event(s)')} in {counted(len(followed), 'patient(s)')}"
    if not followed["event"].any() or followed["group"].nunique() < 2:
        return f"There is nothing to compare: that takes two predicted subtypes and an event ({events})."
    p = log_rank(followed)
    verdict = "Survival differs" if p < LEVEL else "There is no evidence that survival differs"
    return f"{verdict} between the predicted subtypes (log-rank p = {p:.2g}; {events})."
