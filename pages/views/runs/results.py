"""A run's leaderboard, and the views that look closer."""

from functools import partial

import pandas as pd
import streamlit as st

from core.evaluation.calls import Calls
from core.evaluation.curves import curves
from core.evaluation.metrics import METRICS, class_scores, summarise
from core.figures import comparison
from core.figures.columns import heading
from core.figures.quality import sample_map
from core.models.registry import title
from core.reporting import findings
from core.reporting.tables import leaderboard
from core.results import patients
from core.results.batches import batch_scores
from core.results.training import fit_details
from core.runs.folder import Run
from core.runs.status import losses
from pages.widgets import stored
from pages.widgets.choices import best_model, choose_metric, choose_model
from pages.widgets.display import beside_confusion, chart, finding, grid, lazy_tabs, numbers, table
from pages.widgets.downloads import download
from pages.widgets.text import plain
from pages.widgets.training import fit_name, require_results, run_state

from .modules import show_modules
from .survival import show_survival

MOST_DRAWN = 30
MAIN_SCORES = ("accuracy", "balanced_accuracy", "macro_f1", "auroc", "nll")


def show_results(run: Run) -> None:
    run_state(run, curves=True)
    require_results(run)
    finding(stored.headline(run, best_model(run)))
    if run.comment:
        st.caption(plain(run.comment))
    show_leaderboard(summarise(stored.scores(run)), "leaderboard")
    st.caption(
        plain(
            "A fold is a group of patients kept aside for testing. These are means over the folds, ± their "
            f"standard deviation: {run.settings.describe()}."
        )
    )
    views = {"Folds and mistakes": _folds, "Is the gap real?": _gaps, "By class": _classes}
    if run.variants:
        views = {"Is the gap real?": _gaps, **views}
    if "batch" in run.whole_cohort().roles:
        views["By batch"] = _batches
    views |= {"Map": _map, "Survival": show_survival, "Modules": show_modules, "Training": _training}
    lazy_tabs(
        "study-tab" if run.variants else "results-tab",
        {name: partial(view, run) for name, view in views.items()},
    )


def show_leaderboard(summary: pd.DataFrame, name: str) -> None:
    board, place = leaderboard(summary), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        download(board, name)
        everything = st.toggle("Show every score", key="every-score", persist_state="session")
    with place:
        grid(
            board,
            {} if everything else {METRICS[key].title: None for key in METRICS if key not in MAIN_SCORES},
        )


def show_tests(tests: pd.DataFrame) -> None:
    if tests.empty:
        st.info("A test needs two finished models.")
        return
    chart(
        comparison.difference_plot(tests.head(MOST_DRAWN)),
        "differences",
        "Differences between models, with 95% intervals",
    )
    st.caption(
        "If a line crosses zero, the gap between those two models may be luck. Go by the verdict, which also "
        "allows for the number of comparisons. The test is Nadeau and Bengio's, made for folds that share "
        "training patients; on a single test set it is a bootstrap."
    )
    columns = numbers("%+.3f", "difference", "low", "high") | numbers("%.2g", "p", "p_adjusted")
    table(
        tests[["verdict", *columns, "a", "b", "metric"]],
        "comparisons",
        columns | dict.fromkeys(["a", "b", "metric"]),
    )


def _folds(run: Run) -> None:
    scores = stored.scores(run)
    left, right = beside_confusion(run.classes)
    with left:
        metric = choose_metric(scores)
        chart(comparison.fold_plot(scores, metric), "folds", "Each model's score on each test fold")
        st.caption(
            f"{METRICS[metric].meaning} Each dot is a test fold; the diamond is the mean ± one standard "
            "deviation."
        )
        download(scores, "folds")
    with right:
        predictions = stored.predictions(run, choose_model(run))
        calls = Calls.from_table(predictions)
        cell = chart(
            comparison.confusion_matrix(calls), "confusion", "True against called classes", clickable=True
        )
        st.caption(plain(findings.commonest_mistake(calls)) + " Click a cell to list its patients.")
        download(predictions, "predictions", "Download each patient's call")
    if cell and max(cell["x"], cell["y"]) < len(run.classes):
        true, called = run.classes[cell["y"]], run.classes[cell["x"]]
        st.subheader(plain(f"{true} called as {called}"))
        rows = predictions[(predictions["label"] == true) & (predictions["predicted"] == called)]
        if rows.empty:
            st.markdown("No patient is in this cell.")
        else:
            table(rows, "cell", numbers("%.2f", *rows.filter(regex="^p:")) | {"model": None})
    if run.settings.holdout is not None:
        st.subheader(plain(f"{METRICS[metric].title} by {run.settings.holdout}"))
        rows = scores[scores["metric"] == metric].merge(predictions[["fold", "held_out"]].drop_duplicates())
        sites = rows.pivot(index="held_out", columns="model", values="value")
        sites.loc["(mean)"], sites.loc["(worst)"] = (
            sites.mean(),
            sites.max() if METRICS[metric].lower_is_better else sites.min(),
        )
        table(sites.rename(columns=title).reset_index(), "sites", numbers("%.3f", *map(title, sites)))


def _gaps(run: Run) -> None:
    show_tests(stored.comparisons([run], choose_metric(stored.scores(run))))
    if run.settings.repeats == 1 and run.settings.holdout is None:
        st.caption("One repeat can show only large gaps. Five repeats tell much more.")


def _classes(run: Run) -> None:
    predictions = stored.predictions(run, choose_model(run))
    scores, points = class_scores(predictions), curves(Calls.from_table(predictions))
    table(scores, "classes", numbers("%.3f", *scores.columns[3:]) | {"model": None})
    st.caption(
        "Precision is the share of a class's calls that were right, and recall the share of its patients who "
        "were found. F1 balances the two. The curves show what a stricter or looser threshold would give, "
        "for each class against the rest."
    )
    for column, name in zip(st.columns(2, gap="large"), ("ROC", "Precision–recall"), strict=True):
        with column:
            st.subheader(name)
            chart(comparison.class_curves(points, run.classes, roc=name == "ROC"), name[:3], f"{name} curves")
    download(points, "curves")


def _map(run: Run) -> None:
    with st.container(horizontal=True):
        points = patients.embedding_map(run, choose_model(run)).set_index("sample")
        colour = st.radio("Colour by", ["label", "predicted"], format_func=heading, horizontal=True)
    figure = sample_map(points, points[colour], run.classes, ["Component 1", "Component 2"])
    chart(figure.update_layout(height=520), "map", "A map of the learnt embeddings")
    st.caption(
        "An embedding is the model's own summary of a patient, and this is its two leading components. Each "
        "patient is placed by the model that had not seen her."
    )
    download(points.reset_index(), "map")


def _batches(run: Run) -> None:
    rows = batch_scores(run, choose_model(run))
    st.markdown(plain(findings.within_batches(rows)))
    table(rows, "batches", numbers("%.3f", "accuracy", "balanced_accuracy", "largest_class"))
    if run.settings.keep_batch:
        st.caption("This run left the batches' shifts in the data.")
    else:
        st.caption(
            "Each batch's shift was estimated in the training fold, and removed. Data has the map before "
            "and after."
        )


def _training(run: Run) -> None:
    if fits := {fit_name(fit, run): fit for fit in run.fits() if run.has_losses(fit)}:
        fit = fits[st.selectbox("Fit", list(fits), width=400)]
        chart(comparison.loss_curves(curve := losses(run, [fit])), "loss", "Loss by epoch")
        download(curve, "loss")
        st.caption(
            "Loss is how wrong a network is, and an epoch is one pass over its training patients. If the "
            "validation curve turns up while the other falls, the network is learning them by heart."
        )
    table(fit_details(run), "fits", numbers("%.1f", "training_seconds"))
