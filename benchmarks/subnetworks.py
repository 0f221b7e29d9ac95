"""Whether drawn edges hold in other patients, and whether GCOA-Net's real edges beat rewired ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from core.cohort.cohort import Cohort
from core.cohort.example import EXAMPLE
from core.cohort.store import load_cohort
from core.common.wording import with_spread
from core.evaluation.comparison import LEVEL
from core.knowledge.gene_links import GENE_RELATIONS
from core.models.gcoanet.model import GcoaNet
from core.results import subnetworks
from core.runs.folder import Run

from .shared import fresh_processes

COMPONENTS, HOLDS = 30, -0.1
FEW_PATIENTS, DRAWS = 60, 8
GRAPHS: dict[str, dict] = {"Real edges": {}, "Rewired": {"edges": "rewired"}, "No messages": {"depth": 0}}


@cache
def halves() -> tuple[Cohort, Cohort]:
    cohort = load_cohort(EXAMPLE).labelled()
    half = cohort.samples.groupby("label").sample(frac=0.5, random_state=0).index
    return cohort.take(half), cohort.take(cohort.ids.difference(half))


def with_shuffled_regulators(cohort: Cohort) -> Cohort:
    """Each patient keeps her mRNA, and gets the other layers of another patient of her class."""
    random, layers = np.random.default_rng(0), dict(cohort.layers)
    for name in "methylation", "mirna":
        values = layers[name].values
        donors = values.index.to_series().groupby(cohort.labels).transform(random.permutation)
        layers[name] = replace(layers[name], values=values.loc[donors].set_axis(values.index))
    return replace(cohort, layers=layers)


def replication_row(name: str, run: Run, others: Cohort | None = None) -> dict[str, object]:
    """The regulatory edges of all classes' subnetworks, each counted once."""
    pairs = set()
    for subtype in run.classes:
        found = subnetworks.subnetwork(run, subtype)
        ends = found.nodes[["layer", "feature"]]
        for edge in found.edges[~found.edges["relation"].isin(GENE_RELATIONS)].itertuples():
            pairs.add((*ends.loc[edge.source], *ends.loc[edge.target]))
    summary = subnetworks.subnetwork_summary(run)
    return {
        "Trained on": name,
        "Regulatory edges": len(pairs),
        "Hold in the other half": f"{_holding(pairs, others):.0%}" if others and pairs else "",
        "Classes with evidence of regulation": f"{(summary['null_p'] < LEVEL).sum()} of {len(summary)}",
        "All edges, a class": f"{summary['edges'].mean():.0f}",
        "Shared by two folds": f"{summary['edge_overlap'].mean():.2f}",
    }


def _holding(pairs: set[tuple[str, str, str, str]], cohort: Cohort) -> float:
    """It takes the classes and components out by itself, so as not to lean on what it checks."""
    genes = cohort.layers["mrna"].values
    components = np.linalg.svd(((genes - genes.mean()) / genes.std()).fillna(0), full_matrices=False)[0]
    design = np.hstack([pd.get_dummies(cohort.labels[genes.index]), components[:, :COMPONENTS]])

    def left(layer: str, feature: str) -> np.ndarray:
        values = cohort.layers[layer].values[feature].reindex(genes.index)
        filled = values.fillna(values.mean()).to_numpy(float)
        return filled - design @ np.linalg.lstsq(design, filled)[0]

    return float(np.mean([np.corrcoef(left(*pair[:2]), left(*pair[2:]))[0, 1] < HOLDS for pair in pairs]))


def rewiring_rows() -> Iterator[dict[str, str]]:
    """Balanced accuracy where a graph should help, and each rival's paired difference from the real edges."""
    jobs = list(product(GRAPHS, range(DRAWS)))
    with fresh_processes(2) as pool:
        scores = pd.DataFrame(
            pool.map(_few_patients, *zip(*jobs, strict=True)), pd.MultiIndex.from_tuples(jobs)
        )
    real, *rivals = GRAPHS
    for test, column in scores.items():
        row = {"Test patients": str(test), real: f"{column[real].mean():.3f}"}
        for name in rivals:
            change = column[name] - column[real]
            row[name] = with_spread(change.mean(), change.sem(), "+.3f").replace("± +", "± ")
        yield row


def _few_patients(graph: str, draw: int) -> dict[str, float]:
    torch.set_num_threads(1)
    cohort, random = load_cohort(EXAMPLE).labelled(), np.random.default_rng(draw)
    few = cohort.samples.groupby("label").sample(FEW_PATIENTS // len(cohort.classes), random_state=draw).index
    with threadpool_limits(1):
        model = GcoaNet(seed=draw, device="cpu", inner_folds=2, **GRAPHS[graph]).fit(cohort.take(few))
    test = cohort.take(cohort.ids.difference(few))
    clean = model.inputs(test)
    noisy = tuple(layer + 2 * random.standard_normal(layer.shape, np.float32) for layer in clean.values)
    sparse = tuple(layer * (random.random(layer.shape[1]) < 0.2) for layer in clean.values)
    tests = {
        "As measured": clean,
        "With noise of 2 SD": replace(clean, values=noisy),
        "With a fifth of the features": replace(clean, values=sparse),
        "With no mRNA": clean.only(np.array(model.scaler_.layers) != "mrna"),
    }
    calls = {
        name: model.classes_[model.probabilities(inputs).argmax(axis=1)] for name, inputs in tests.items()
    }
    return {
        name: (test.labels == called).groupby(test.labels).mean().mean() for name, called in calls.items()
    }
