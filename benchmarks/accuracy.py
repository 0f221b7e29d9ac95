"""The tables of docs/results.md: `python -m benchmarks.accuracy [defaults] [shuffled] [departures]`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import pandas as pd

from core.evaluation.metrics import fold_scores
from core.figures.findings import calibration
from core.models.registry import MODELS, title
from core.runs import results
from core.runs.control import train
from core.runs.folder import Run
from core.runs.settings import RunSettings

# The value that undoes each of our departures from a paper.
AS_PRINTED: dict[str, dict[str, Any]] = {
    "gcoanet": {
        "node_identity": False,
        "scaled_readout": False,
        "marker_prior": 0,
        "activation": "relu",
        "input_dropout": 0,
        "averaging": 0,
        "class_balance": 0,
    },
    "mogola": {
        "skip": False,
        "attention_residual": False,
        "noisy_views": 0,
        "layer_masking": 0,
        "input_dropout": 0,
        "averaging": 0,
    },
}
OTHER_CHANGES: dict[str, list[dict[str, Any]]] = {
    "gcoanet": [
        {"width": 64, "dropout": 0.1, "learning_rate": 0.001},
        {"genes": 100_000, "other_features": 100_000},
        {"layer_masking": 0},
        {"depth": 0},
    ],
    "mogola": [
        AS_PRINTED["mogola"] | {"weight_decay": 0, "learning_rate": 0.001, "epochs": 1000, "patience": 200},
        {"features": 100_000},
    ],
}
Row = dict[str, str]


def defaults() -> Iterator[Row]:
    runs = [train(f"seed {seed}", RunSettings(seed=seed)) for seed in range(3)]
    for model in MODELS:
        errors = pd.DataFrame(calibration(results.predictions(run, [model])) for run in runs).mean()
        yield {
            "Model": title(model),
            "Accuracy, seed 0": _spread(runs[:1], model, "accuracy"),
            "Accuracy, seeds 0 to 2": _spread(runs, model, "accuracy"),
            "Macro-F1": _spread(runs, model, "macro_f1"),
            "Pooled ECE": f"{errors['ece']:.3f}",
            "ECE if exact, up to": f"{errors['floor_high']:.3f}",
        }


def shuffled() -> Iterator[Row]:
    run = train("shuffled", RunSettings(shuffle_labels=True))
    for model in MODELS:
        yield {"Model": title(model), "Balanced accuracy": _spread([run], model, "balanced_accuracy")}


def departures() -> Iterator[Row]:
    for model, printed in AS_PRINTED.items():
        changes = [{}, *({key: value} for key, value in printed.items()), printed, *OTHER_CHANGES[model]]
        for number, change in enumerate(changes):
            run = train(f"{model} {number}", RunSettings(models=(model,), parameters={model: change}))
            settings = ", ".join(f"`{key}={str(value).lower()}`" for key, value in change.items())
            yield {
                "Model": title(model),
                "Change": "all of the above" if change is printed else settings or "none",
                "Accuracy": _spread([run], model, "accuracy"),
                "Macro-F1": _spread([run], model, "macro_f1"),
            }


def _spread(runs: list[Run], model: str, metric: str) -> str:
    scores = pd.concat(fold_scores(results.predictions(run, [model])) for run in runs)
    values = scores.loc[scores["metric"] == metric, "value"]
    return f"{values.mean():.3f} ± {values.std():.3f}"


def main(names: list[str]) -> None:
    tables = {table.__name__: table for table in (defaults, shuffled, departures)}
    with tempfile.TemporaryDirectory() as workspace:
        os.environ["SUBTYPER_HOME"] = workspace
        for name in names or tables:
            for number, row in enumerate(tables[name]()):
                if not number:
                    print(f"\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
                print(f"| {' | '.join(row.values())} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
