"""Faults planted in real cohorts: a class left out, a batch that goes with a class, and swapped tubes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from core.cohort import swaps
from core.cohort.cohort import Cohort
from core.cohort.example import EXAMPLE
from core.cohort.store import load_cohort
from core.evaluation.splits import deal_folds
from core.models.registry import estimator
from core.prediction.predictor import make_predictor
from core.prediction.scoring import predict
from core.results import markers
from core.runs.folder import Run

from .panel import cohort_of
from .shared import seconds

TASKS = ("pam50", "pam50-protein", "mixomics", "sarcoma", "sorlie")
SHIFTED, SHIFT, SWAPPED_PAIRS, DRAWS = 200, 2.5, 10, 3
IN_BATCH = "Luminal B"


@threadpool_limits.wrap(1)
def unseen_rows(panel: Path) -> Iterator[dict[str, str]]:
    """Each class in turn is left out, with a quarter of the other patients."""
    torch.set_num_threads(1)
    for task in TASKS:
        cohort, unseen, familiar = cohort_of(panel, task), [], []
        tested = deal_folds(cohort.samples, 4, 0) == 0
        for name in cohort.classes:
            own = (cohort.labels == name).to_numpy()
            training = cohort.take(cohort.ids[~own & ~tested])
            model = estimator("stack")(device="cpu").fit(training)
            predictor = make_predictor("stack", model, model.held_out_, training)
            called = predict(predictor, cohort.take(cohort.ids[own | tested])).calls["status"] == "called"
            unseen.append(f"{name} {called[own[own | tested]].mean():.0%}")
            familiar.append(called[~own[own | tested]].mean())
        yield {
            "Task": f"`{task}`",
            "Called, of the class that was left out": "; ".join(unseen),
            "Called, of familiar patients": ", ".join(f"{share:.0%}" for share in familiar),
        }


def with_batch() -> tuple[Cohort, pd.Index]:
    """The luminal tumours, with a batch that holds 85% of one class and 15% of the other; and its genes."""
    cohort, random = load_cohort(EXAMPLE), np.random.default_rng(0)
    cohort = cohort.take(cohort.ids[cohort.labels.str.startswith("Luminal")]).without(
        ["methylation", "mirna"]
    )
    late = random.random(len(cohort)) < np.where(cohort.labels == IN_BATCH, 0.85, 0.15)
    values = cohort.layers["mrna"].values.copy()
    genes = values.columns[random.choice(values.shape[1], SHIFTED, replace=False)]
    values.loc[cohort.ids[late], genes] += SHIFT * values[genes].std()
    samples = cohort.samples.assign(site=np.where(late, "late", "early"))
    return replace(
        cohort, layers={"mrna": replace(cohort.layers["mrna"], values=values)}, samples=samples
    ), genes


def batch_markers(run: Run, genes: pd.Index) -> dict[str, int]:
    """For each model, how many of the class's top 20 markers are the batch's."""
    top = markers.biomarkers(run, subtype=IN_BATCH).query("rank <= 20")
    return top["feature"].isin(genes).groupby(top["model"], sort=False).sum().to_dict()


def swap_rows() -> Iterator[dict[str, str]]:
    cohort = load_cohort(EXAMPLE)
    for name, layer in cohort.layers.items():
        found, others, times = [], [], []
        for draw in range(DRAWS):
            ids = layer.values.index
            chosen = np.random.default_rng(draw).choice(ids, 2 * SWAPPED_PAIRS, replace=False)
            mixed = layer.values.rename(dict(zip(chosen, np.roll(chosen, SWAPPED_PAIRS), strict=True)))
            trial = replace(cohort, layers={**cohort.layers, name: replace(layer, values=mixed.loc[ids])})
            times.append(seconds(swaps.swaps, trial))
            right = swaps.swaps(trial)["sample"].isin(chosen) & (swaps.swaps(trial)["layer"] == name)
            found.append(str(right.sum()))
            others.append(str((~right).sum()))
        yield {
            "Swapped in": name,
            "Found, of 20": ", ".join(found),
            "Others named": ", ".join(others),
            "Time": f"{np.median(times):.0f} s",
        }
