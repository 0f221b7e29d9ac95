"""A list of genes that was taken from an earlier run's markers, on the same patients.

Those markers were chosen with the labels of every patient, so no fold of a new run is a test of them.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort
from ..cohort.quality import confounding
from ..cohort.restriction import listed_nodes
from ..common.errors import InputError
from ..explain.biomarkers import METHODS
from ..models.preprocessing import class_separation
from .folder import Fit, Run, list_runs

# A list is borrowed if this share of it is among a ranking's first `SLACK` times as many.
LARGELY, SLACK = 0.75, 1.5
FEWEST_GENES = 5
SAME_LABELS = 0.5


def borrowed_markers(cohort: Cohort, genes: Sequence[str]) -> str:
    """Why the scores of a run on these genes will be too high. It is blank if they will not be."""
    nodes = cohort.graph.nodes
    listed = set(nodes.loc[listed_nodes(nodes, cohort.graph.edges[:0], genes)[0], "symbol"])
    if len(listed) < FEWEST_GENES:
        return ""
    for run in reversed(list_runs()[0]):
        with suppress(InputError):  # A damaged run cannot be asked.
            if run.settings.study or not run.finished_models() or not _same_patients(run.cohort(), cohort):
                continue
            if run.borrowed and set(genes) <= set(run.settings.genes):
                return run.borrowed
            if (share := overlap_with_markers(run, listed)) >= LARGELY:
                return (
                    f"The scores are not estimates for new patients. {share:.0%} of the listed genes are top "
                    "markers of an earlier run on these patients, so the test patients helped to choose "
                    "them, and even noise would score well. For a short list with a true score, train the "
                    "model 'panel', which chooses its genes without the test patients."
                )
    return ""


def overlap_with_markers(run: Run, listed: set[str]) -> float:
    """The largest share of the symbols that leads one of the run's rankings."""
    cohort, count = run.cohort(), math.ceil(SLACK * len(listed))
    symbols = cohort.graph.nodes.set_index(["layer", "feature"])["symbol"]
    tables, best = [], 0.0
    for scores in _scores(run):
        means = scores.groupby(["layer", "feature"], as_index=False)["score"].mean()
        for table in scores, means.assign(**{"class": ""}):
            ranks = table.groupby(["class", "layer"])["score"].rank(ascending=False, method="first")
            tables.append(table.assign(rank=ranks)[ranks <= count].join(symbols, on=["layer", "feature"]))
    # Where the run had few more genes than the list, any list would lead its rankings.
    sizes = {name: layer.values.shape[1] for name, layer in cohort.layers.items()}
    for table in (*tables, pd.concat(tables)):
        table = table.sort_values("rank", kind="stable")
        scopes = [
            table,
            *(rows for by in ("class", "layer", ["class", "layer"]) for _, rows in table.groupby(by)),
        ]
        for rows in scopes:
            if max(sizes[layer] for layer in rows["layer"].unique()) >= 2 * count:
                best = max(best, len(listed.intersection(rows["symbol"].unique()[:count])) / len(listed))
    return best


def _scores(run: Run) -> Iterator[pd.DataFrame]:
    """Rows of `class, layer, feature, score` for each ranking that the run can show."""
    for model in run.finished_models():
        for name in "features", "ablation":
            fits = [fit for fit in run.folds(model) if (run.folder(fit) / f"{name}.parquet").exists()]
            if fits:
                sums = (
                    pd.concat(run.table(name, fit) for fit in fits)
                    .groupby(["class", "layer", "feature"])
                    .sum()
                )
                for column in {method.column for method in METHODS.values()}.intersection(sums):
                    yield sums[column].reset_index(name="score")
        if (run.folder(Fit(model)) / "members.parquet").exists():
            members = run.table("members", Fit(model))
            yield members[["layer", "feature"]].assign(score=-members["rank"], **{"class": ""})
    cohort, parts = run.cohort(), []
    for name, layer in cohort.layers.items():
        values = layer.values.fillna(layer.values.mean())
        separation = class_separation(values.to_numpy(), pd.factorize(cohort.labels[values.index])[0])
        for number, scores in enumerate(separation):
            parts.append(
                pd.DataFrame(
                    {"class": str(number), "layer": name, "feature": values.columns, "score": scores}
                )
            )
    yield pd.concat(parts, ignore_index=True)


def _same_patients(earlier: Cohort, cohort: Cohort) -> bool:
    """Ids are not enough, since many cohorts number their samples alike."""
    labelled = cohort.labels.dropna()
    shared = earlier.ids.intersection(labelled.index)
    if (
        len(shared) < len(labelled) / 4
        or confounding(earlier.labels[shared], labelled[shared])[0] < SAME_LABELS
    ):
        return False
    for theirs in earlier.layers.values():
        for ours in cohort.layers.values():
            features = theirs.values.columns.intersection(ours.values.columns)[:50]
            if (
                len(features)
                and np.nan_to_num(theirs.values[features].corrwith(ours.values[features]).median()) > 0.95
            ):
                return True
    return False
