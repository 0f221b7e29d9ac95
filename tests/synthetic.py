"""A small cohort with known answers, and settings that fit it quickly."""

import numpy as np
import pandas as pd

from core.cohort.cohort import Layer, make_cohort
from core.cohort.store import save_cohort
from core.models.registry import model_settings
from core.runs.create import create_run
from core.runs.settings import RunSettings
from core.runs.status import record
from core.worker.fitting import run_fit

GENES = [
    *["ESR1", "ERBB2", "PTEN", "TP53", "MYC", "EGFR", "BCL2", "CCND1", "KRAS", "CDK6"],
    *["ZEB1", "VEGFA", "HMGA2", "E2F3", "NOTCH1", "SIRT1", "MET", "IGF1R", "STAT3", "SMAD4"],
]
MIRNAS = [f"hsa-mir-{name}" for name in ("21", "22", "34a", "125a", "145", "155", "200c", "221")]
CLASSES = ("A", "B", "C")
# The feature that is raised in each class, by layer.
PLANTED = {"mrna": GENES[:3], "methylation": GENES[3:6], "mirna": MIRNAS[:3]}
QUICK = {
    "stack": {"inner_folds": 3},
    "logistic": {"inner_folds": 3},
    "gcoanet": {"epochs": 12, "width": 8, "learning_rate": 0.02, "averaging": 0.5, "inner_folds": 2},
    "mogola": {"epochs": 25, "width": 8, "learning_rate": 0.02, "noisy_views": 2, "inner_folds": 2},
}


def quick(model):
    """As QUICK, for the comparators too."""
    wanted = {
        "epochs": 40,
        "width": 16,
        "learning_rate": 0.02,
        "dropout": 0.2,
        "validation_share": 0.2,
        "trees": 40,
    }
    known = model_settings(model).keys() - {"learning_rate"} if model == "xgboost" else model_settings(model)
    if model == "panel":
        return {"size": 12, "inner_folds": 2}
    return QUICK.get(model) or {name: value for name, value in wanted.items() if name in known}


def tables(patients=90, seed=0, effect=4.0, classes=CLASSES):
    """Layers, and a sheet of samples."""
    random = np.random.default_rng(seed)
    ids = pd.Index([f"P{number:03}" for number in range(patients)])
    truth = np.arange(patients) % len(classes)
    layers = {}
    for kind, features in {"mrna": GENES, "methylation": GENES[:10], "mirna": MIRNAS}.items():
        values = random.normal(size=(patients, len(features)))
        values[np.arange(patients), pd.Index(features).get_indexer(PLANTED[kind])[truth]] += effect
        values = 1 / (1 + np.exp(1 - values / 2)) if kind == "methylation" else values + 6
        layers[kind] = Layer(kind, pd.DataFrame(values.round(3), ids, features))
    sites = np.array(["north", "south", "west"])[np.arange(patients) * 3 // patients]
    return layers, pd.DataFrame({"label": np.array(classes)[truth], "site": sites}, ids)


def synthetic(**options):
    return make_cohort(*tables(**options))


def fitted_here(name, data=None, models=("logistic",), **settings):
    """A finished run, without a worker. `data` is a cohort to store for it first."""
    if data is not None:
        save_cohort(data, settings.setdefault("cohort", "small"))
    parameters = {model: quick(model) for model in models}
    defaults = {"cohort": "small", "folds": 3, "parameters": parameters}
    run = create_run(name, RunSettings(models=models, **defaults | settings))
    for fit in run.fits():
        run_fit(run, fit, "cpu")
    record(run, "finished")
    return run
