"""Ten tasks on fixed folds, beside the R tools: `python -m benchmarks.panel`. It writes docs/panel.md.

The panel is third-party data, and lies beside the folder that SUBTYPER_REFERENCE names. Its `peers.R` runs
the R tools, and needs `Rscript` with mixOmics. It takes about twenty minutes on two cores.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from core.cohort.cohort import Cohort
from core.importing.pipeline import import_cohort
from core.importing.request import NONE, ImportRequest, LayerRequest
from core.io.storage import ROOT
from core.models.registry import MAIN_MODELS, estimator, title

from .shared import markdown

SEEDS, FEW_PATIENTS, FOLDS = 3, 60, 5
# The seeds of the subsamples. Those from 1 to 4 served to design the stack.
DRAWS = (0, 10, 20)
SETTINGS: dict[str, dict[str, Any]] = {"panel": {"size": 25}}
PEERS = ["mixOmics", "glmnet", "pamr"]


def panel_folder() -> Path:
    return Path(os.environ["SUBTYPER_REFERENCE"]).absolute().with_name("panel")


def tasks(panel: Path) -> pd.DataFrame:
    """Rows of `task, layer, file`."""
    return pd.read_csv(panel / "tasks.tsv", sep="\t")


def labels(panel: Path, task: str) -> pd.DataFrame:
    return pd.read_csv(panel / "labels" / f"{task}.tsv", sep="\t", dtype=str)


@lru_cache(1)
def cohort_of(panel: Path, task: str) -> Cohort:
    rows = tasks(panel).query("task == @task").itertuples()
    layers = tuple(LayerRequest(row.layer, (panel / row.file,), scale="as-is") for row in rows)
    sheet = panel / "labels" / f"{task}.tsv"
    return import_cohort(
        ImportRequest(layers, (sheet,), label_column="label", patient_column=NONE)
    ).labelled()


def calls_of(panel: Path, task: str, model: str, seed: int) -> pd.DataFrame:
    """Rows of `task, model, seed, label, predicted`, out of fold."""
    torch.set_num_threads(1)
    cohort, parts = cohort_of(panel, task), list[pd.DataFrame]()
    for fold, test in cohort.samples.groupby("fold"):
        training = cohort.take(cohort.ids[cohort.samples["fold"] != fold])
        with threadpool_limits(1):
            fitted = estimator(model)(
                seed=1000 * seed + len(parts), device="cpu", **SETTINGS.get(model, {})
            ).fit(training, calibrated=False)
        parts.append(test[["label"]].assign(predicted=fitted.predict(cohort.take(test.index))))
    print(task, model, seed, file=sys.stderr, flush=True)
    return pd.concat(parts).assign(
        task=task,
        model=title(model) + (f" of {SETTINGS[model]['size']}" if model in SETTINGS else ""),
        seed=seed,
    )


def our_calls(panel: Path, seeds: int) -> pd.DataFrame:
    jobs = product([panel], tasks(panel)["task"].unique(), (*MAIN_MODELS, *SETTINGS), range(seeds))
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        return pd.concat(pool.map(calls_of, *zip(*jobs, strict=True)), ignore_index=True)


def balanced_accuracy(calls: pd.DataFrame) -> pd.DataFrame:
    """Tasks × models: of the pooled calls, averaged over seeds."""
    right = (calls["label"] == calls["predicted"]).groupby(
        [calls[name] for name in ("task", "model", "label")], sort=False
    )
    return right.mean().groupby(["task", "model"], sort=False).mean().unstack(sort=False)


def published_peers(panel: Path) -> pd.DataFrame:
    """The R tools' figures on the whole panel, from the table that comes with it."""
    lines = (panel / "README.md").read_text("utf-8").splitlines()
    rows = [
        [cell.strip(" `") for cell in line.strip("|").split("|")] for line in lines if line.startswith("|")
    ]
    table = pd.DataFrame([row for row in rows[2:] if len(row) == len(rows[0])], columns=rows[0]).set_index(
        "Task"
    )
    return table.loc[tasks(panel)["task"].unique(), PEERS].astype(float)


def write_subsamples(panel: Path, folder: Path, draw: int) -> None:
    """The panel with about 60 patients a task. Each class keeps its share, and one patient for each fold."""
    (folder / "labels").mkdir()
    listed = tasks(panel)
    listed.assign(file=[panel / file for file in listed["file"]]).to_csv(
        folder / "tasks.tsv", sep="\t", index=False
    )
    for task in listed["task"].unique():
        whole = labels(panel, task)
        classes = [
            rows.sample(
                min(len(rows), max(FOLDS, round(FEW_PATIENTS * len(rows) / len(whole)))), random_state=draw
            )
            for _, rows in whole.groupby("label")
        ]
        few = pd.concat(classes, ignore_index=True)
        few.assign(fold=[f"fold{row % FOLDS + 1}" for row in few.index]).to_csv(
            folder / "labels" / f"{task}.tsv", sep="\t", index=False
        )


def mixomics_calls(panel: Path, folder: Path) -> pd.DataFrame:
    """The panel's own script on another folder, less the tools that cannot do with so few in a class."""
    script = (
        (panel / "peers.R")
        .read_text()
        .replace("in names(peers)", "in 'mixomics'")
        .replace("file.path(panel, file)", "file")
    )
    (folder / "peers.R").write_text(script)
    subprocess.run(["Rscript", folder / "peers.R", folder, folder / "calls.tsv"], check=True)
    truth = pd.concat(labels(folder, task).assign(task=task) for task in tasks(folder)["task"].unique())
    return pd.read_csv(folder / "calls.tsv", sep="\t", dtype=str).merge(truth).assign(model=PEERS[0])


def score_table(scores: pd.DataFrame, panel: Path) -> str:
    rows = [
        {"Task": f"`{task}`", "Patients": len(labels(panel, task)), **row.map("{:.3f}".format)}
        for task, row in scores.iterrows()
    ]
    return markdown([*rows, {"Task": "Mean", "Patients": "", **scores.mean().map("**{:.3f}**".format)}])


def subsample_table(panel: Path) -> str:
    calls = []
    with tempfile.TemporaryDirectory() as scratch:
        for draw in DRAWS:
            (folder := Path(scratch, str(draw))).mkdir()
            write_subsamples(panel, folder, draw)
            calls += [our_calls(folder, 1), mixomics_calls(panel, folder)]
        return score_table(balanced_accuracy(pd.concat(calls, ignore_index=True)), folder)


def main() -> None:
    panel = panel_folder()
    peers = published_peers(panel)
    whole = score_table(balanced_accuracy(our_calls(panel, SEEDS)).join(peers), panel)
    template = Path(__file__).with_name("panel_template.md").read_text("utf-8")
    page = template.format(whole=whole, few=subsample_table(panel), best=peers.max(axis=1).mean())
    (ROOT / "docs" / "panel.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
