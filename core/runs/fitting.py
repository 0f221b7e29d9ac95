"""One fit of a run, from the training rows to its finished folder."""

import json
import time
from dataclasses import asdict

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from ..cohort.cohort import Cohort
from ..errors import listing
from ..evaluation.subsets import subset_key
from ..explain.attribution import edge_scores, feature_scores
from ..models.base import Model
from ..models.device import DeviceChoice
from ..models.differentiable import Differentiable
from ..models.gcoanet.model import GcoaNet
from ..models.registry import estimator
from ..storage import atomically, write_json
from .folder import Fit, Run
from .results import LOGIT


def run_fit(run: Run, fit: Fit, device: DeviceChoice) -> None:
    parameters = run.settings.parameters[fit.model]
    model = estimator(fit.model)(
        seed=run.settings.seed + 1000 * fit.repeat + fit.fold, device=device, **parameters
    )
    started, cohort = time.perf_counter(), run.cohort()
    # One thread a fit: sums then round the same way however many fits run side by side.
    torch.set_num_threads(1)
    run.losses_file(fit).parent.mkdir(exist_ok=True)
    with threadpool_limits(1), run.losses_file(fit).open("w", buffering=1, encoding="utf-8") as log:
        training, test = (cohort, None) if fit.final else _split(run, fit, cohort)
        model.fit(training, lambda epoch: print(json.dumps(asdict(epoch)), file=log))
        if test is None:
            _calibrate_out_of_fold(model, run, fit, cohort.labels)
        tables = {} if test is None else _test(model, training, test)
    with atomically(run.folder(fit)) as draft:
        model.save(draft)
        for name, table in tables.items():
            table.to_parquet(draft / f"{name}.parquet", index=False, compression="zstd")
        write_json(
            draft / "fit.json",
            {"seconds": time.perf_counter() - started, "device": device, "notes": model.notes_},
        )


def _split(run: Run, fit: Fit, cohort: Cohort) -> tuple[Cohort, Cohort]:
    folds = run.table("folds")
    rows = folds[(folds["repeat"] == fit.repeat) & (folds["fold"] == fit.fold)]
    training, test = (cohort.take(rows.loc[rows["role"] == role, "sample"]) for role in ("train", "test"))
    return training, test


def _test(model: Model, training: Cohort, test: Cohort) -> dict[str, pd.DataFrame]:
    """Raw logits for each subset of layers, and the test patients' attributions."""
    logits = [
        table.add_prefix(LOGIT).assign(
            role=role, layers=subset_key(subset), temperature=model.temperatures(cohort, subset)
        )
        for role, cohort, by_subset in (
            ("held_out", training, model.held_out_),
            ("test", test, model.subset_logits(test)),
        )
        for subset, table in by_subset.items()
    ]
    tables = {"logits": pd.concat(logits).reset_index(names="sample")}
    called = test.presence()[model.scaler_.layers].any(axis=1)
    if not called.all():
        model.notes_.append(f"Samples with no layer that was used got no call: {listing(test.ids[~called])}.")
    if called.any() and isinstance(model, Differentiable):
        tables["features"] = feature_scores(model, test.take(test.ids[called]))
        if isinstance(model, GcoaNet):
            tables["edges"] = edge_scores(model, test.take(test.ids[called]))
    return tables


def _calibrate_out_of_fold(model: Model, run: Run, fit: Fit, labels: pd.Series) -> None:
    """The folds' test logits cover every patient, where the final model's own held-out ones may cover few."""
    logits = pd.concat(run.table("logits", fold) for fold in run.folds(fit.model))
    logits = logits[logits["role"] == "test"].set_index("sample")
    columns = [LOGIT + name for name in model.classes_]
    model.calibrate(
        {subset: logits.loc[logits["layers"] == subset_key(subset), columns] for subset in model.held_out_},
        labels,
    )
