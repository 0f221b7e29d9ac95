"""Scores of out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .calibration import calibration_error
from .calls import Calls
from .curves import areas


@dataclass(frozen=True)
class Metric:
    """A score's name on a page, and its one-line explanation."""

    title: str
    meaning: str
    lower_is_better: bool = False


METRICS = {
    "accuracy": Metric("Accuracy", "The share of patients called correctly."),
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        "Accuracy within each class, averaged so that small classes count as much as large ones.",
    ),
    "macro_f1": Metric(
        "Macro-F1", "The balance of missed and false calls in each class, averaged over classes; 1 is best."
    ),
    "weighted_f1": Metric("Weighted F1", "As macro-F1, with each class weighted by its size."),
    "mcc": Metric("MCC", "Matthews correlation of calls with labels: 0 is chance and 1 is perfect."),
    "auroc": Metric(
        "AUROC",
        "The chance that a class's patient outranks another patient, averaged over classes; 0.5 is chance.",
    ),
    "auprc": Metric("AUPRC", "The mean precision over all thresholds, averaged over classes; 1 is best."),
    "f1": Metric(
        "F1", "With two classes: the F1 of the last by name, unless that one is named as a control."
    ),
    "auc": Metric("AUC", "With two classes: the area under the ROC curve."),
    "nll": Metric("Log-loss", "How surprised the model was by the true class (NLL); lower is better.", True),
    "brier": Metric("Brier score", "The squared error of the probabilities; lower is better.", True),
    "ece": Metric(
        "ECE per fold",
        "The mean gap between confidence and accuracy within one fold; lower is better. A fold has few "
        "patients, so this runs higher than the pooled ECE.",
        True,
    ),
}


def score(calls: Calls, *, ranking: bool = True) -> dict[str, float]:
    """Every metric, as scikit-learn defines it. Without `ranking`, the areas under curves are skipped.

    One confusion matrix serves them all: scikit-learn's own functions check their input on each
    call, which takes a page seconds over the folds of several runs. docs/speed.md has the ratio.
    """
    counts = calls.confusion().astype(float)
    right, actual, called, total = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    seen = actual + called > 0
    f1 = 2 * right[seen] / (actual + called)[seen]
    spread = np.sqrt((total**2 - called @ called) * (total**2 - actual @ actual))
    targets = np.eye(len(calls.classes))[calls.truth]
    scores = {
        "accuracy": right.sum() / total,
        "balanced_accuracy": np.mean(right[actual > 0] / actual[actual > 0]),
        "macro_f1": f1.mean(),
        "weighted_f1": f1 @ actual[seen] / total,
        "mcc": (right.sum() * total - actual @ called) / spread if spread else 0,
        "nll": -np.log(calls.probabilities[targets > 0].clip(np.finfo(float).eps)).mean(),
        "brier": np.square(calls.probabilities - targets).sum(axis=1).mean(),
        "ece": calibration_error(calls.confidence, calls.correct),
    }
    ranked = areas(calls) if ranking else np.full((len(calls.classes), 2), np.nan)
    defined = ranked[~np.isnan(ranked[:, 0])]
    scores["auroc"], scores["auprc"] = defined.mean(axis=0) if len(defined) else (np.nan, np.nan)
    if len(calls.classes) == 2:
        either = (actual + called)[calls.positive]
        scores |= {"f1": 2 * right[calls.positive] / (either or np.nan), "auc": ranked[calls.positive, 0]}
    return {name: float(scores[name]) for name in METRICS if name in scores}


def class_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """Rows of `model, class, samples, precision, recall, f1, f1_sd, auroc, auprc`.

    The folds are pooled, since one may hold few of a class; `f1_sd` is the spread between them.
    """
    tables = []
    for model, rows in predictions.groupby("model", sort=False):
        calls = Calls.from_table(rows)
        by_fold = [_by_class(Calls.from_table(fold))["f1"] for _, fold in rows.groupby(["repeat", "fold"])]
        samples = rows.groupby("label")["sample"].nunique().reindex(calls.classes, fill_value=0).to_numpy()
        table = pd.DataFrame({"model": model, "class": calls.classes, "samples": samples, **_by_class(calls)})
        table["f1_sd"] = pd.DataFrame(by_fold).std()
        table[["auroc", "auprc"]] = areas(calls)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def _by_class(calls: Calls) -> dict[str, np.ndarray]:
    counts = calls.confusion()
    right, actual, called = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return {"precision": right / called, "recall": right / actual, "f1": 2 * right / (actual + called)}


def fold_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """Rows of `model, repeat, fold, metric, value`."""
    rows = [
        (*fold, metric, value)
        for fold, table in predictions.groupby(["model", "repeat", "fold"], sort=False)
        for metric, value in score(Calls.from_table(table)).items()
    ]
    return pd.DataFrame(rows, columns=["model", "repeat", "fold", "metric", "value"])


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Rows of `model, metric, mean, sd, folds, worst`, where sd is the spread between folds."""
    table = scores.groupby(["model", "metric"], sort=False, as_index=False)["value"].agg(
        mean="mean", sd="std", folds="count", worst="min", highest="max"
    )
    losses = table["metric"].map(lambda name: METRICS[name].lower_is_better)
    return table.assign(worst=table["worst"].mask(losses, table["highest"])).drop(columns="highest")


def beats_chance(calls: Calls, repeats: int = 1) -> bool:
    """Whether balanced accuracy is three standard errors above that of calls blind to the patient."""
    counts = calls.confusion() / repeats
    actual, called = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    seen = actual > 0
    excess = (counts.diagonal()[seen] / actual[seen] - called[seen]).sum()
    return bool(excess > 3 * np.sqrt(((called * (1 - called))[seen] / actual[seen]).sum()) + 1e-9)


def ranking(summary: pd.DataFrame) -> pd.DataFrame:
    """Each model's accuracy, the best first."""
    return summary[summary["metric"] == "accuracy"].sort_values("mean", ascending=False, kind="stable")
