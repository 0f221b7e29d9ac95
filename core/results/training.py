"""How a run's training went, and what was done to its data."""

from dataclasses import replace

import pandas as pd

from ..cohort.table_one import table_one
from ..common.wording import counted
from ..models.registry import entry
from ..runs.folder import Run
from ..runs.logits import finished
from ..runs.status import losses, status
from .options import Models


def notes(run: Run) -> list[str]:
    """Everything that was left out, filled in or unmatched, from the cohort to the last fit."""
    fits = [fit for fit in run.fits() if run.folder(fit).exists()]
    records = {fit: run.fit_record(fit) for fit in fits}
    from_fits = [note for record in records.values() for note in record["notes"]]
    devices = [record["device"] for fit, record in records.items() if entry(fit.model).uses_gpu]
    if "cpu" in devices and ("cuda" in devices or status(run).device.startswith("GPU")):
        from_fits.append(
            f"{counted(devices.count('cpu'), 'fit(s)')} of networks ran on the CPU, not the GPU."
        )
    return list(dict.fromkeys([*map(str, run.whole_cohort().report.notes), *run.notes, *from_fits]))


def fit_details(run: Run, models: Models = ()) -> pd.DataFrame:
    """Rows of `model, repeat, fold, training_seconds, device`, and each setting that was tuned."""
    rows = []
    for fit in (fit for model in finished(run, models) for fit in run.folds(model)):
        stored = run.fit_record(fit)
        rows.append(
            vars(fit) | {key: stored[key] for key in ("training_seconds", "device")} | stored["tuned"]
        )
    return pd.DataFrame(rows)


def note_table(run: Run) -> pd.DataFrame:
    return pd.DataFrame({"note": notes(run)})


def loss_table(run: Run, models: Models = ()) -> pd.DataFrame:
    """The training and validation loss of each epoch."""
    wanted = finished(run, models)
    return losses(run, [fit for fit in run.fits() if fit.model in wanted])


def prior_edges(run: Run) -> pd.DataFrame:
    return run.table("graph")


def clinical_table(run: Run) -> pd.DataFrame:
    """Table 1 of the run's patients."""
    return table_one(replace(run.cohort(), roles=run.whole_cohort().roles))
