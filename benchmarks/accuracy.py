"""Write docs/results.md: `python -m benchmarks.accuracy`. It takes an hour and a half on two cores."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from core.cohort.store import save_cohort
from core.common.wording import with_spread
from core.evaluation.calibration import pooled_calibration
from core.evaluation.comparison import LEVEL
from core.evaluation.metrics import METRICS
from core.evaluation.subsets import layer_subsets
from core.io.storage import ROOT
from core.models.registry import MODELS, PRESETS, title
from core.reporting.assays import staging_verdict
from core.results import costs, markers, panels, performance, reliability
from core.results.comparing import comparisons
from core.results.modules import module_effects
from core.results.training import fit_details
from core.runs.folder import Run, list_runs
from core.runs.settings import RunSettings
from core.runs.studies import STUDIES
from core.worker import control

from . import papers, subnetworks, trials
from .panel import panel_folder
from .shared import markdown
from .transfer import transfer_rows

GRID = "mogola-losses"
PRICES = {"mrna": 300.0, "methylation": 250.0, "mirna": 60.0}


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


def study_run(name: str) -> Run:
    clinical = ("age", "stage", "histology") if name == "clinical" else ()
    return finished_run(name, study=name, models=STUDIES[name].models, clinical=clinical)


def leaderboard(
    run: Run, metrics: str, heading: str, paper: Mapping[str, str], *, worst: bool = False
) -> str:
    scores, rows = performance.metrics(run).set_index(["model", "metric"]), []
    for model in run.settings.models:
        row = {
            METRICS[name].title: with_spread(*scores.loc[(model, name), ["mean", "sd"]])
            for name in metrics.split()
        }
        row |= {"Worst site": f"{scores.loc[(model, 'accuracy'), 'worst']:.3f}"} if worst else {}
        rows.append({"Model": title(model), **row, heading: paper.get(model, "")})
    return markdown(rows)


def ranking(run: Run, metrics: str, **paper: Mapping[str, str]) -> str:
    """Every model, the most accurate first, under a sentence on the winner and the best simple model."""
    scores, tests = performance.metrics(run).set_index(["model", "metric"]), comparisons([run])
    order = scores.xs("accuracy", level="metric")["mean"].sort_values(ascending=False, kind="stable").index
    seconds = fit_details(run).groupby("model")["training_seconds"].median()
    behind = tests[tests["a"] == title(order[0])].set_index("b")
    rows = []
    for model in order:
        row = {
            METRICS[name].title: with_spread(*scores.loc[(model, name), ["mean", "sd"]])
            for name in metrics.split()
        }
        row["Behind the first"] = interval(behind.loc[title(model)]) if title(model) in behind.index else ""
        row |= {
            "Fit, s": f"{seconds[model]:.1f}",
            **{f"{name}'s paper": each.get(model, "") for name, each in paper.items()},
        }
        rows.append({"Model": title(model), **row})
    simple = next(model for model in order if model == "logistic" or MODELS[model].group == "Classical")
    lead = (
        f"{title(order[0])} comes first, and the best classical model is {title(simple)}, in place "
        f"{order.get_loc(simple) + 1}."
    )
    return f"{f'A simple model wins: {title(simple)}.' if simple == order[0] else lead}\n\n{markdown(rows)}"


def interval(test: Any) -> str:
    star = " ★" if test.p_adjusted < LEVEL else ""
    return f"{test.difference:+.3f} ({test.low:+.3f} to {test.high:+.3f}){star}"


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
        errors = pooled_calibration(performance.predictions(run, [model]))
        called = reliability.abstention(run, [model], 0.8).iloc[0]
        sets = reliability.conformal(run, [model], 0.95).iloc[0]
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
            calls = performance.predictions(run, [model], hidden)
            row[title(model)] = (
                f"{(calls['label'] == calls['predicted']).mean():.3f} "
                f"({pooled_calibration(calls)['ece']:.3f})"
            )
        yield row | {"GCOA-Net's paper": str(papers.MISSING.get(hidden, ""))}


def staging(run: Run) -> str:
    summary = costs.staging_summary(run, costs.staged_costs(run, "stack", PRICES))
    return staging_verdict(summary.iloc[(summary["budget"] - PRICES["mrna"] / 2).abs().argmin()])


def marker_rows(run: Run) -> Iterable[dict[str, object]]:
    for model, rows in markers.biomarkers(run).query("layer == 'mrna'").groupby("model", sort=False):
        her2 = rows[(rows["class"] == "HER2-enriched") & (rows["symbol"] == "ERBB2")]
        shared = rows.groupby("class")["list_overlap"].first().mean()
        yield {
            "Model": title(model),
            "Top-50 mRNAs that two folds share": f"{shared:.2f}",
            "Rank of ERBB2": her2["rank"].min(),
        }


def module_rows(run: Run) -> Iterable[dict[str, str]]:
    for row in module_effects(run).itertuples():
        yield {
            "Zeroed": f"{title(row.model)}: {row.module}",
            "Calls that change": f"{row.changed:.1%}",
            "Accuracy": f"{row.accuracy:.3f}",
            "With it": f"{row.whole_accuracy:.3f}",
        }


def subnetwork_rows(example: Run) -> Iterable[dict[str, object]]:
    half, others = subnetworks.halves()
    yield subnetworks.replication_row("The whole cohort", example)
    cohorts = {
        "A random half": half,
        "That half, regulators shuffled": subnetworks.with_shuffled_regulators(half),
    }
    for name, cohort in cohorts.items():
        save_cohort(cohort, stored := f"results: {name}")
        yield subnetworks.replication_row(
            name, finished_run(name, cohort=stored, models=("gcoanet",)), others
        )


def panel_rows() -> Iterable[dict[str, str]]:
    runs = {
        "Accuracy": finished_run("panel", models=("panel",), repeats=3),
        "With shuffled labels, balanced accuracy": finished_run(
            "shuffled panel", models=("panel",), shuffle_labels=True
        ),
    }
    for (name, run), metric in zip(runs.items(), ("accuracy", "balanced_accuracy"), strict=True):
        sizes = panels.sizes(run, metric).set_index("size")
        cells = {str(size): with_spread(*sizes.loc[size, ["mean", "sd"]]) for size in (5, 10, 25, 50)}
        yield {"Markers": name, **cells, "The stack": f"{sizes['full'].iloc[0]:.3f}"}


def batch_rows(breast: Run) -> Iterable[dict[str, object]]:
    cohort, genes = trials.with_batch()
    save_cohort(cohort, stored := "results: batch")
    for name, keep in ("removed", False), ("kept", True):
        found = trials.batch_markers(finished_run(f"batch {name}", cohort=stored, keep_batch=keep), genes)
        yield {
            "": f"The batch's genes in the top 20, shifts {name}",
            **{title(model): str(count) for model, count in found.items()},
        }
    for name, run in (
        ("removed", breast),
        ("kept", finished_run("breast, shifts kept", repeats=5, keep_batch=True)),
    ):
        scores = performance.metrics(run).query("metric == 'accuracy'")
        yield {
            "": f"Accuracy on `tcga-brca`, its sites' shifts {name}",
            **{title(row.model): f"{row.mean:.3f}" for row in scores.itertuples()},
        }


def changes(run: Run) -> pd.DataFrame:
    variants = pd.DataFrame({"model": list(run.variants), "a": list(map(title, run.variants))})
    scores = performance.metrics(run).query("metric == 'accuracy'")
    table = variants.merge(comparisons([run])).merge(scores, on="model")
    return table.assign(paper=table["model"].map(papers.ABLATIONS))


def study_rows(table: pd.DataFrame) -> Iterable[dict[str, str]]:
    for row in table.itertuples():
        yield {
            "Variant": row.a,
            "Accuracy": with_spread(row.mean, row.sd),
            "Change": interval(row),
            "Paper's change": "" if pd.isna(row.paper) else f"{row.paper:+.3f}",
        }


def disagreement(table: pd.DataFrame) -> str:
    costly = table[table["paper"] < 0]
    outside = costly[(costly["paper"] < costly["low"]) | (costly["paper"] > costly["high"])]
    rewired = table.set_index("model").loc["gcoanet: rewired"]
    confirmed = (costly["p_adjusted"] < LEVEL) & (costly["difference"] < 0)
    return (
        f"The papers report a loss for {len(costly)} of these ablations. Here {confirmed.sum()} show a clear "
        f"one. The paper's figure lies outside our interval for: {'; '.join(outside['a']) or 'none'}. "
        + ("Rewired edges do" if rewired["p"] >= LEVEL else "Rewired edges do not do")
        + " as well as GCOA-Net's real ones."
    )


def main() -> None:
    breast = finished_run("breast", repeats=5)
    example = finished_run("example")
    everyone = finished_run("all models", models=PRESETS["All"])
    rosmap = finished_run("rosmap", cohort="rosmap", models=PRESETS["All"], protocol="published", repeats=5)
    kidney = finished_run("kidney", cohort="kidney", models=PRESETS["All"], protocol="splits", repeats=5)
    sites = finished_run("sites", holdout="site", sites=("BH", "A2", "AR", "E2", "AC"), only_sites=True)
    studies = {name: changes(study_run(name)) for name in STUDIES}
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
            markers=markdown(marker_rows(example)),
            subnetworks=markdown(subnetwork_rows(example)),
            rewiring=markdown(subnetworks.rewiring_rows()),
            modules=markdown(module_rows(example)),
            panels=markdown(panel_rows()),
            unseen=markdown(trials.unseen_rows(panel_folder())),
            batches=markdown(batch_rows(breast)),
            swaps=markdown(trials.swap_rows()),
            staging=staging(breast),
            transfer=markdown(transfer_rows(example)),
            everyone=ranking(
                everyone, "accuracy macro_f1", **{"GCOA-Net": papers.TCGA, "MOGOLA": papers.BRCA}
            ),
            rosmap=ranking(rosmap, "accuracy auc", MOGOLA=papers.ROSMAP),
            kidney=ranking(kidney, "accuracy macro_f1", MOGOLA=papers.KIDNEY),
            disagreement=disagreement(table),
            studies=markdown(study_rows(table)),
            losses=f"Over MOGOLA's grid of loss weights accuracy runs from "
            f"{grid['mean'].min():.3f} to {grid['mean'].max():.3f}, and {(grid['p_adjusted'] < LEVEL).sum()} "
            f"of the {len(grid)} pairs differ clearly from 1 and 1.",
        )
    )
    (ROOT / "docs" / "results.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
