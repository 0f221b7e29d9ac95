"""Another platform, another tissue and unseen breast tumours."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from core.cohort.store import load_cohort
from core.importing.newcomers import read_newcomers
from core.importing.reading import read_sheet
from core.importing.request import LayerRequest
from core.prediction import scoring, validation
from core.prediction.predictor import final_predictor
from core.prediction.profile import Profile
from core.runs.folder import Fit, Run

MODEL = "stack"
ROUTES = ("as measured", "aligned", "by rank")
OSLO_PARTS = {
    "Luminal A alone": "Luminal A",
    "luminal alone": "Luminal",
    "all but Luminal A": "Basal|HER2|Luminal B|Normal",
}


def transfer_rows(run: Run) -> Iterator[dict[str, str]]:
    oslo = Path(os.environ["SUBTYPER_REFERENCE"]) / "oslo2"
    kidney = load_cohort("kidney")
    with tempfile.TemporaryDirectory() as folder:
        files = {name: Path(folder) / f"{name}.csv" for name in kidney.layers}
        for name, layer in kidney.layers.items():
            layer.values.to_csv(files[name])
        labels = [oslo / "labels.csv"]
        for route in ROUTES:
            yield _scored(run, "OSLO2", {"mrna": oslo / "mrna.csv"}, route, labels)
        for name, pattern in OSLO_PARTS.items():
            yield _scored(run, f"OSLO2, {name}", {"mrna": oslo / "mrna.csv"}, "aligned", labels, pattern)
        for layers in list(files), ["mrna"], ["mirna"]:
            for route in ROUTES:
                yield _scored(run, "Kidney", {name: files[name] for name in layers}, route)
    refused = pd.concat(_refused(run, fit) for fit in run.folds(MODEL))
    yield {
        "Cohort": "`tcga-brca`, by fold",
        "Layers": " + ".join(run.layers),
        "Route": ROUTES[0],
        "Refused": f"{refused.mean():.1%}",
    }


def _scored(
    run: Run, name: str, files: dict[str, Path], route: str, labels: Sequence[Path] = (), only: str = ""
) -> dict[str, str]:
    """`only` is a pattern for the classes to keep."""
    align, by_rank = route == "aligned", route == "by rank"
    predictor = final_predictor(run, MODEL)
    requests = [LayerRequest(layer, (path,)) for layer, path in files.items()]
    cohort = read_newcomers(
        requests, predictor.templates, list(map(read_sheet, labels)), own_scale=align, by_rank=by_rank
    )
    if only:
        classes = cohort.labels.map(validation.match_classes(cohort.classes, run.classes))
        cohort = cohort.take(cohort.ids[classes.str.contains(only)])
    calls = scoring.predict(predictor, cohort, align=align, by_rank=by_rank).calls
    row = {"Cohort": name, "Layers": " + ".join(files), "Route": route}
    row |= {
        status.capitalize(): f"{(calls['status'] == status).mean():.1%}"
        for status in ("called", "deferred", "refused")
    }
    if labels:
        calls = validation.with_labels(
            calls, cohort.labels, validation.match_classes(cohort.classes, run.classes)
        )
        row["Top class agrees, of all"] = f"{(calls['label'] == calls['predicted']).mean():.1%}"
    return row


def _refused(run: Run, fit: Fit) -> pd.Series:
    """A fold's test patients, against profiles of its training patients."""
    (training, test), objections = run.split(fit), []
    for name, moments in run.load_model(fit).scaler_.moments.items():
        profile = Profile.fit(training.layers[name].values[moments.index])
        objections.append(profile.objections(test.layers[name].values, name) != "")
    return pd.concat(objections, axis=1).any(axis=1)
