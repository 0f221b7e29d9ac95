"""What to look at in a cohort before training on it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..common.wording import counted, listing
from ..kinds import KINDS
from .batches import batch_shifts, inseparable, without_shifts
from .cohort import Cohort, Layer
from .components import explaining_columns
from .copies import COPIES, standard_scores

SMALL_CLASS = 10
# Cramér's V from which a batch says much about the class, if chance cannot explain it.
CONFOUNDED, SIGNIFICANT = 0.3, 0.001


def headline(cohort: Cohort) -> str:
    """The cohort's size in a sentence."""
    complete = cohort.presence().all(axis=1).sum()
    return (
        f"{len(cohort):,} samples in {counted(len(cohort.layers), 'layer(s)')}, of which "
        f"{cohort.labels.count():,} have one of {len(cohort.classes)} classes and {complete:,} have every "
        f"layer. The graph has {len(cohort.graph.edges):,} edges."
    )


def layer_summary(cohort: Cohort) -> pd.DataFrame:
    """Rows of `layer, kind, scale, samples, missing, features, matched, linked, edges`."""
    rows = [
        (
            name,
            layer.kind,
            layer.recipe.get("scale", "as-is"),
            len(layer.values),
            np.isnan(layer.values.to_numpy()).mean(),
        )
        for name, layer in cohort.layers.items()
    ]
    return pd.DataFrame(rows, columns=["layer", "kind", "scale", "samples", "missing"]).merge(
        cohort.graph.report()
    )


def overlap(cohort: Cohort) -> pd.DataFrame:
    """Rows of `layers, samples, labelled` for each combination of layers that some sample has."""
    presence = cohort.presence()
    layers = pd.Series(
        [" + ".join(presence.columns[row]) for row in presence.to_numpy()], cohort.ids, name="layers"
    )
    counts = cohort.labels.groupby(layers).agg(samples="size", labelled="count")
    return counts.sort_values("samples", ascending=False, kind="stable").reset_index()


def distributions(layer: Layer) -> pd.DataFrame:
    """Each sample's `missing` share, and its `low, lower, median, upper, high` (5th to 95th percentile)."""
    values = layer.values.to_numpy()
    some = pd.DataFrame(values[:, :: 1 + values.shape[1] // 2000].T, columns=layer.values.index)
    table = (
        some.quantile([0.05, 0.25, 0.5, 0.75, 0.95]).set_axis(["low", "lower", "median", "upper", "high"]).T
    )
    return table.assign(missing=np.isnan(values).mean(axis=1)).sort_values("median").reset_index()


def alterations(layer: Layer) -> pd.Series | None:
    """Each sample's number of features that are not zero, if the layer is of calls such as mutations."""
    if KINDS[layer.kind].levels or (layer.values.to_numpy() == 0).mean() < 0.2:
        return None
    return (layer.values.abs() > 0).sum(axis=1).rename("altered")


def components(layer: Layer) -> tuple[pd.DataFrame, np.ndarray]:
    """Each sample's first two principal components, `x` and `y`, and their shares of the variance."""
    scores = standard_scores(layer)
    scores = np.pad(scores, [(0, 0), (0, max(0, 2 - scores.shape[1]))])
    variances, vectors = np.linalg.eigh(scores.T @ scores)
    points = pd.DataFrame(scores @ vectors[:, :-3:-1], layer.values.index, ["x", "y"])
    return points, variances[:-3:-1] / (variances.sum() or 1)


def without_batch_shifts(cohort: Cohort, name: str) -> Layer:
    """A layer less its batches' shifts, as the whole cohort estimates them. It is only for looking at."""
    layer = cohort.layers[name]
    return replace(layer, values=without_shifts(layer.values, cohort.batches, batch_shifts(cohort, name)))


def confounding(labels: pd.Series, batches: pd.Series) -> tuple[float, float]:
    """Cramér's V with Bergsma's correction for small samples, and the chi-squared test's p-value."""
    counts = pd.crosstab(labels, batches).to_numpy()
    if min(counts.shape) < 2 or max(counts.shape) >= (total := counts.sum()):
        return 0.0, 1.0
    expected, freedom = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / total, np.subtract(counts.shape, 1)
    statistic = (np.square(counts - expected) / expected).sum()
    excess = max(0, statistic / total - freedom.prod() / (total - 1))
    return float(np.sqrt(excess / (freedom - freedom**2 / (total - 1)).min())), float(
        chdtrc(freedom.prod(), statistic)
    )


def warnings(cohort: Cohort) -> list[str]:
    """What could make a result mislead."""
    found = [f"{note.sentence} Check for a mix-up." for note in cohort.report.notes if note.subject == COPIES]
    if batch := cohort.roles.get("batch"):
        strength, chance = confounding(cohort.labels, cohort.samples[batch])
        if hopeless := inseparable(cohort):
            found.append(hopeless)
        elif strength >= CONFOUNDED and chance < SIGNIFICANT:
            found.append(
                f"Class and '{batch}' are confounded (Cramér's V {strength:.2f}), so a model may learn the "
                f"batch in place of the biology. Hold out by '{batch}' to see whether it does."
            )
    else:
        found += [
            f"The column '{row.column}' explains {row.explained:.0%} of a leading component of "
            f"'{row.layer}', beyond the classes. If it is a batch, import again with it as the batch column."
            for row in explaining_columns(cohort).head(3).itertuples()
        ]
    for layer, measured in cohort.presence().items():
        strength, chance = confounding(cohort.labels, measured)
        if strength >= CONFOUNDED and chance < SIGNIFICANT:
            found.append(
                f"Whether a sample has the layer '{layer}' depends on its class (Cramér's V {strength:.2f}), "
                "so a model may learn from the gap itself."
            )
    sizes = cohort.samples.groupby("label")["patient"].nunique()
    if len(small := sizes[sizes < SMALL_CLASS]):
        found.append(
            f"Classes of under {SMALL_CLASS} patients give unsteady scores, and each fold needs one: "
            f"{listing(f'{name}: {size}' for name, size in small.items())}. Consider merging or dropping "
            "them."
        )
    return found
