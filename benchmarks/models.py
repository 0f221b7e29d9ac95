"""Fits and explanations of the main models, each on one core as in a run."""

from collections.abc import Iterator

import torch
from threadpoolctl import threadpool_limits

from core.cohort.store import load_cohort
from core.explain.attribution import edge_scores, feature_scores
from core.models.differentiable import Differentiable, MessagePassing
from core.models.registry import MAIN_MODELS, estimator, title

from .cohorts import enlarged
from .shared import fresh_processes, median_seconds, peak_gigabytes, seconds


def explaining() -> Iterator[dict[str, str]]:
    with fresh_processes(2) as fresh:
        yield from fresh.map(_explain, MAIN_MODELS)


def scaling() -> Iterator[dict[str, str]]:
    sizes = {"As it is": (1, 1), "Ten times the patients": (10, 1), "Ten times the features": (1, 10)}
    with fresh_processes(2) as fresh:
        cells = {
            (model, name): fresh.submit(_scaled, model, *times)
            for model in MAIN_MODELS
            for name, times in sizes.items()
        }
        yield from (
            {"Model": title(model), **{name: cells[model, name].result() for name in sizes}}
            for model in MAIN_MODELS
        )


def _one_core() -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)


def _explain(name: str) -> dict[str, str]:
    model, cohort, rosmap = estimator(name)(), load_cohort("tcga-brca"), load_cohort("rosmap")
    assert isinstance(model, Differentiable)
    _one_core()
    small = median_seconds(3, model.fit, rosmap.take(rosmap.ids[rosmap.samples["split"] == "train"]))
    test = cohort.take(cohort.ids[::5])
    fit = seconds(model.fit, cohort.take(cohort.ids.difference(test.ids)))
    attribution = seconds(feature_scores, model, test) + (
        seconds(edge_scores, model, test) if isinstance(model, MessagePassing) else 0
    )
    inputs = model.inputs(test)
    fast = sum(median_seconds(3, model.ablated, inputs, layer) for layer in range(len(inputs.values)))
    rerun = median_seconds(15, model.probabilities, inputs) * sum(model.scaler_.sizes)
    times = {
        "Fit on ROSMAP": small,
        "Fit on `tcga-brca`": fit,
        "Attribution": attribution,
        "Ablation": fast,
        "By rerunning": rerun,
    }
    return {
        "Model": title(name),
        **{key: f"{taken:.2f} s" for key, taken in times.items()},
        "Ratio": f"{rerun / fast:.0f}×",
    }


def _scaled(name: str, patients: int, features: int) -> str:
    model = estimator(name)()
    _one_core()
    return (
        f"{seconds(model.fit, enlarged(load_cohort('tcga-brca'), patients, features)):.0f} s, "
        f"{peak_gigabytes():.1f} GB"
    )
