"""Write docs/results.md: `python -m benchmarks.accuracy`. It takes about an hour on two cores."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from core.evaluation.comparison import LEVEL
from core.evaluation.metrics import METRICS
from core.evaluation.subsets import layer_subsets
from core.figures.findings import calibration
from core.figures.style import with_spread
from core.models.registry import title
from core.runs import control, reliability, results
from core.runs.comparing import comparisons
from core.runs.folder import Run, list_runs
from core.runs.settings import RunSettings
from core.runs.studies import STUDIES
from core.storage import ROOT

from . import papers

GRID = "mogola-losses"


def finished_run(name: str, **settings: Any) -> Run:
    """Delete the run `results: NAME` to measure it afresh."""
    print(name, file=sys.stderr, flush=True)
    name = f"results: {name}"
    if not (run := next((run for run in list_runs()[0] if run.name == name), None)):
        return control.train(name, RunSettings(**settings))
    if len(run.finished_models()) < len(run.settings.models):
        control.start(run)
        control.wait(run)
    return run


def markdown(rows: Iterable[Mapping[str, object]]) -> str:
    table = pd.DataFrame(rows).fillna("")
    lines = [f"| {' | '.join(map(str, row))} |" for row in (table.columns, *table.to_numpy())]
    return "\n".join([lines[0], "|---" * table.shape[1] + "|", *lines[1:]])


def leaderboard(
    run: Run, metrics: str, heading: str, paper: Mapping[str, str], *, worst: bool = False
) -> str:
    scores, rows = results.metrics(run).set_index(["model", "metric"]), []
    for model in run.settings.models:
        row = {
            METRICS[name].title: with_spread(*scores.loc[(model, name), ["mean", "sd"]])
            for name in metrics.split()
        }
        row |= {"Worst site": f"{scores.loc[(model, 'accuracy'), 'worst']:.3f}"} if worst else {}
        rows.append({"Model": title(model), **row, heading: paper.get(model, "")})
    return markdown(rows)


def verdicts(run: Run) -> str:
    tests = comparisons([run])
    clear = tests["p_adjusted"] < LEVEL
    found = "; ".join(
        f"{row.verdict} by {row.low:.3f} to {row.high:.3f}" for row in tests[clear].itertuples()
    )
    rest = f"The other {(~clear).sum()} pairs cannot be told apart."
    return f"In accuracy, by the corrected test: {found or 'no model beats another'}. {rest}"


def trust(run: Run) -> Iterable[dict[str, str]]:
    for model in run.settings.models:
        errors = calibration(results.predictions(run, [model]))
        called, sets = (
            reliability.abstention(run, [model], [0.8]).iloc[0],
            reliability.conformal(run, [model], 0.95).iloc[0],
        )
        yield {
            "Model": title(model),
            "Pooled ECE": f"{errors['ece']:.3f}",
            "ECE if exact, up to": f"{errors['floor_high']:.3f}",
            "Called when aiming at 80%": with_spread(called["coverage"], called["coverage_sd"]),
            "Accuracy of those": with_spread(called["accuracy"], called["accuracy_sd"]),
            "Coverage of 95% sets": with_spread(sets["coverage"], sets["coverage_sd"]),
        }


def missing_layers(run: Run) -> Iterable[dict[str, str]]:
    for shown in layer_subsets(run.layers):
        hidden, row = tuple(sorted(set(run.layers) - set(shown))), {"Layers": " + ".join(shown)}
        for model in run.settings.models:
            calls = results.predictions(run, [model], hidden)
            row[title(model)] = (
                f"{(calls['label'] == calls['predicted']).mean():.3f} ({calibration(calls)['ece']:.3f})"
            )
        yield row | {"GCOA-Net's paper": str(papers.MISSING.get(hidden, ""))}


def changes(run: Run) -> pd.DataFrame:
    variants = pd.DataFrame({"model": list(run.variants), "a": list(map(title, run.variants))})
    scores = results.metrics(run).query("metric == 'accuracy'")
    table = variants.merge(comparisons([run])).merge(scores, on="model")
    return table.assign(paper=table["model"].map(papers.ABLATIONS))


def study_rows(table: pd.DataFrame) -> Iterable[dict[str, str]]:
    for row in table.itertuples():
        yield {
            "Variant": row.a,
            "Accuracy": with_spread(row.mean, row.sd),
            "Change": f"{row.difference:+.3f} ({row.low:+.3f} to {row.high:+.3f})"
            + " ★" * (row.p_adjusted < LEVEL),
            "Paper's change": "" if pd.isna(row.paper) else f"{row.paper:+.3f}",
        }


def disagreement(table: pd.DataFrame) -> str:
    costly = table[table["paper"] < 0]
    outside = costly[(costly["paper"] < costly["low"]) | (costly["paper"] > costly["high"])]
    confirmed = (costly["p_adjusted"] < LEVEL) & (costly["difference"] < 0)
    return (
        f"The papers report a loss for {len(costly)} of these ablations. Here {confirmed.sum()} show a clear "
        "one. "
        f"The paper's figure lies outside our interval for: {'; '.join(outside['a']) or 'none'}."
    )


def main() -> None:
    breast = finished_run("breast", repeats=5)
    rosmap = finished_run("rosmap", cohort="rosmap", protocol="published", repeats=5)
    kidney = finished_run("kidney", cohort="kidney", protocol="splits", repeats=5)
    sites = finished_run("sites", holdout="site", sites=("BH", "A2", "AR", "E2", "AC"), only_sites=True)
    studies = {
        name: changes(finished_run(name, study=name, models=study.models)) for name, study in STUDIES.items()
    }
    grid, table = studies.pop(GRID), pd.concat(studies.values())
    page = (
        (Path(__file__).with_name("results_template.md"))
        .read_text(encoding="utf-8")
        .format(
            breast=leaderboard(
                breast,
                "accuracy macro_f1 balanced_accuracy mcc auroc auprc",
                "Paper's accuracy, macro-F1",
                papers.BREAST,
            ),
            breast_tests=verdicts(breast),
            reliability=markdown(trust(breast)),
            sites=leaderboard(sites, "accuracy macro_f1", "Paper's mean, worst", papers.SITES, worst=True),
            missing=markdown(missing_layers(breast)),
            rosmap=leaderboard(rosmap, "accuracy f1 auc", "Paper's accuracy", papers.ROSMAP),
            kidney=leaderboard(kidney, "accuracy macro_f1", "Paper's accuracy", papers.KIDNEY),
            disagreement=disagreement(table),
            studies=markdown(study_rows(table)),
            losses=f"Over MOGOLA's grid of loss weights accuracy runs from "
            f"{grid['mean'].min():.3f} to {grid['mean'].max():.3f}, "
            f"and {(grid['p_adjusted'] < LEVEL).sum()} of the {len(grid)} pairs differ clearly from 1 and 1.",
        )
    )
    (ROOT / "docs" / "results.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
