"""A layer's leading components, the samples that lie far from the rest, and annotations that explain them."""

import numpy as np
import pandas as pd
from scipy.linalg import eigh, orth
from scipy.special import fdtrc

from ..kinds import KINDS
from .clinical import typed
from .cohort import Cohort, Layer
from .copies import MOST_FEATURES, standard_scores

LEADING = 5
# An annotation is named if it explains this share of what the classes leave of a component, beyond chance.
MUCH, SIGNIFICANT = 0.3, 0.001
# An outlier lies this many robust standard deviations out, in the log of its distance.
FAR = 4.5
FEWEST_SAMPLES, FEWEST_FEATURES, MOST_COLUMNS = 20, 20, 200


def leading_components(layer: Layer, count: int, features: int = MOST_FEATURES) -> pd.DataFrame:
    """Samples × components, of the ranks of so many variable features. No outlier can make one."""
    ranks = pd.DataFrame(standard_scores(layer, features)).rank(pct=True)
    scores = (ranks - ranks.mean()).to_numpy(np.float32)
    if len(scores) < scores.shape[1]:
        largest = max(0, len(scores) - count), len(scores) - 1
        variances, vectors = eigh(scores @ scores.T, subset_by_index=largest)
        points = (vectors * np.sqrt(variances.clip(min=0)))[:, ::-1]
    else:
        points = scores @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :count]
    return pd.DataFrame(points, layer.values.index, dtype=float)


def outliers(cohort: Cohort) -> pd.DataFrame:
    """Rows of `sample, layer, distance`: how many times further she lies from her class than is usual."""
    rows = []
    for name, layer in _with_levels(cohort).items():
        scores = pd.DataFrame(standard_scores(layer), layer.values.index)
        labels = cohort.labels[scores.index].fillna("")
        logs = np.log(((scores - scores.groupby(labels).transform("median")) ** 2).mean(axis=1) + 1e-9) / 2
        logs -= logs.median()
        far = logs[logs > max(np.log(1.5), FAR * 1.4826 * logs.abs().median())]
        rows += [(sample, name, np.exp(distance)) for sample, distance in far.items()]
    table = pd.DataFrame(rows, columns=["sample", "layer", "distance"])
    return table.sort_values("distance", ascending=False, ignore_index=True)


def explaining_columns(cohort: Cohort) -> pd.DataFrame:
    """Rows of `column, layer, component, explained`: each annotation's strongest, if it may be a batch."""
    names = cohort.samples.columns.drop(["label", "patient", *cohort.roles.values()], errors="ignore")
    designs = {}
    for name in names[:MOST_COLUMNS]:
        values = cohort.samples[name].dropna()
        if 1 < values.nunique() <= len(values) / 4:
            designs[name] = pd.get_dummies(values, dtype=float)
        elif values.nunique() > 1 and (numbers := typed(values).dropna()).dtype == float:
            designs[name] = numbers.to_frame()
    rows = []
    for layer_name, layer in _with_levels(cohort).items() if designs else ():
        points = leading_components(layer, LEADING)
        for name, design in designs.items():
            ids = (
                cohort.samples.loc[points.index.intersection(design.index), "patient"].drop_duplicates().index
            )
            if len(ids) >= FEWEST_SAMPLES:
                shares, chances = _explained(points.loc[ids], design.loc[ids], cohort.labels[ids])
                shares = np.where(chances * LEADING * len(designs) < SIGNIFICANT, shares, 0)
                rows.append((name, layer_name, shares.argmax() + 1, shares.max()))
    table = pd.DataFrame(rows, columns=["column", "layer", "component", "explained"])
    table = table[table["explained"] >= MUCH].sort_values("explained", ascending=False)
    return table.drop_duplicates("column").reset_index(drop=True)


def _explained(
    points: pd.DataFrame, design: pd.DataFrame, labels: pd.Series
) -> tuple[np.ndarray, np.ndarray]:
    """For each component, the share that the design explains beyond the classes, and its F-test."""
    classes = pd.get_dummies(labels.fillna(""), dtype=float).to_numpy()
    scaled = ((design - design.mean()) / design.std()).fillna(0)
    small, large = orth(classes), orth(np.hstack([classes, scaled]), 1e-8)
    before, after = (
        np.square(points.to_numpy() - basis @ (basis.T @ points.to_numpy())).sum(axis=0)
        for basis in (small, large)
    )
    added, left = large.shape[1] - small.shape[1], len(points) - large.shape[1]
    if added < 1 or left < 1:
        return np.zeros(points.shape[1]), np.ones(points.shape[1])
    ratio = (before - after).clip(min=0) / added / (after / left).clip(min=1e-12)
    return 1 - after / left / (before / (left + added)).clip(min=1e-12), fdtrc(added, left, ratio)


def _with_levels(cohort: Cohort) -> dict[str, Layer]:
    return {
        name: layer
        for name, layer in cohort.layers.items()
        if KINDS[layer.kind].levels
        and len(layer.values) >= FEWEST_SAMPLES
        and layer.values.shape[1] >= FEWEST_FEATURES
    }
