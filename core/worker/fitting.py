"""One fit of a run, from the training rows to its finished folder."""

import json
import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from ..cohort.cohort import Cohort
from ..common.wording import listing
from ..evaluation.splits import shuffled_labels
from ..evaluation.subsets import subset_key
from ..explain.ablation import ablation_scores
from ..explain.attribution import edge_scores, feature_scores, layer_scores
from ..explain.modules import module_scores
from ..io.storage import atomically, write_json
from ..models.base import Model
from ..models.device import DeviceChoice
from ..models.differentiable import Differentiable, MessagePassing
from ..models.registry import estimator
from ..models.training import Network
from ..runs.folder import Fit, Run
from ..runs.logits import LOGIT, out_of_fold_logits

EMBEDDING_SIZE = 8


def run_fit(run: Run, fit: Fit, device: DeviceChoice) -> None:
    """Train, test and explain one fit, and store it."""
    settings, started = run.settings, time.perf_counter()
    seed = settings.seed + 1000 * fit.repeat + fit.fold
    model = estimator(fit.model)(seed=seed, device=device, **settings.parameters[fit.model])
    # One thread a fit: sums then round the same way however many fits run side by side.
    torch.set_num_threads(1)
    run.losses_file(fit).parent.mkdir(exist_ok=True)
    with threadpool_limits(1), run.losses_file(fit).open("w", buffering=1, encoding="utf-8") as log:
        training, test = _samples(run, fit)
        tuned = _tuned(model, training, settings.tune)
        model.set_params(**tuned).fit(
            training, lambda epoch: print(json.dumps(asdict(epoch)), file=log), calibrated=not fit.final
        )
        fitted, tables = time.perf_counter(), {}
        if test is None:
            # The folds' test logits cover every patient, and the model's own held-out ones may cover few.
            model.calibrate(out_of_fold_logits(run, fit.model), run.table("labels")["label"])
        else:
            tables["logits"] = _logits(model, training, test)
            if not settings.study and len(called := test.measured(model.scaler_.layers)):
                tables |= _explanations(model, called)
                if fit.repeat == 1:
                    tables["embedding"] = _embedding(model, run.cohort().measured(model.scaler_.layers))
                    if isinstance(model, Network):
                        tables["modules"] = module_scores(model, called)
        tables |= {} if settings.study else model.own_tables(test)
    with atomically(run.folder(fit)) as draft:
        times = {"seconds": time.perf_counter() - started, "training_seconds": fitted - started}
        write_json(draft / "fit.json", {**times, "device": device, "notes": model.notes_, "tuned": tuned})
        if not settings.study:
            model.save(draft)
        for name, table in tables.items():
            table.to_parquet(draft / f"{name}.parquet", index=False, compression="zstd")


def run_ablation(run: Run, fit: Fit, device: DeviceChoice) -> None:
    """Add the ablation table to a finished fold."""
    model = run.load_model(fit, device)
    if len(test := run.split(fit)[1].measured(model.scaler_.layers)):
        scores = ablation_scores(model, test)
        with run.held(), atomically(run.folder(fit) / "ablation.parquet") as draft:
            scores.to_parquet(draft, index=False, compression="zstd")


def _samples(run: Run, fit: Fit) -> tuple[Cohort, Cohort | None]:
    """What this model or variant trains on, and what it is tested on."""
    training, test = (run.cohort(), None) if fit.final else run.split(fit)
    hidden = set(run.layers) - set(run.layers_of(fit.model))
    training = training.without(hidden).measured()
    if run.variants.get(fit.model, {}).get("shuffled"):
        labels = shuffled_labels(training.samples, run.settings.seed + 1000 * fit.repeat + fit.fold)
        training = replace(training, samples=training.samples.assign(label=labels))
    return training, None if test is None else test.without(hidden)


def _tuned(model: Model, training: Cohort, trials: int) -> dict[str, Any]:
    if not trials:
        return {}
    from ..models.tuning import tune  # Optuna is slow to load.

    return tune(model, training, trials)


def _logits(model: Model, training: Cohort, test: Cohort) -> pd.DataFrame:
    """Raw held-out and test logits for each subset of layers."""
    if len(uncalled := test.ids.difference(test.measured(model.scaler_.layers).ids)):
        model.notes_.append(f"Samples with no layer that was used got no call: {listing(uncalled)}.")
    logits = [
        table.add_prefix(LOGIT).assign(
            role=role, layers=subset_key(subset), temperature=model.temperatures(cohort, subset)[table.index]
        )
        for role, cohort, by_subset in (
            ("held_out", training, model.held_out_),
            ("test", test, model.subset_logits(test)),
        )
        for subset, table in by_subset.items()
    ]
    return pd.concat(logits).reset_index(names="sample")


def _explanations(model: Model, test: Cohort) -> dict[str, pd.DataFrame]:
    tables = {"layers": layer_scores(model, test)}
    if isinstance(model, Differentiable):
        tables["features"] = feature_scores(model, test)
    if isinstance(model, MessagePassing):
        tables["edges"] = edge_scores(model, test)
    return tables


def _embedding(model: Model, everyone: Cohort) -> pd.DataFrame:
    """The leading components of every sample's embedding. Those trained on serve to line the folds up."""
    points = model.embed(model.inputs(everyone))
    left, sizes, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    table = pd.DataFrame((left * sizes)[:, :EMBEDDING_SIZE], everyone.ids)
    return table.add_prefix("e").reset_index(names="sample")
