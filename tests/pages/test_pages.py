import asyncio
import re

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest
from threadpoolctl import threadpool_info, threadpool_limits

from core.cohort.cohort import make_cohort
from core.cohort.store import save_cohort
from core.io.storage import ROOT
from core.models.registry import PRESETS, title
from core.results import markers, performance
from core.runs import editing
from core.runs.create import create_run
from core.runs.folder import open_run
from core.runs.settings import RunSettings
from core.worker import control
from core.worker.fitting import run_fit
from pages.widgets.text import plain
from tests.synthetic import fitted_here, quick, synthetic, tables

# AppTest draws nothing for a script that only defines an `st.App`.
SCRIPT = "import app\napp.main()"


def opened(page, errors=False, **state):
    test = AppTest.from_string(SCRIPT, default_timeout=120)
    test.session_state["run"] = "example"
    for key, value in state.items():
        test.session_state[key] = value
    test.run().switch_page(str(ROOT / "pages" / f"{page}.py")).run()
    assert not test.exception
    assert errors or not test.error
    return test


def words(test):
    return " ".join(item.value for item in (*test.markdown, *test.caption, *test.info)).replace("\\", "")


@pytest.mark.parametrize(
    ("page", "sentence", "charts"),
    [
        ("overview", "of unseen patients correctly", 2),
        ("data", "90 samples in 3 layers", 1),
        ("runs", "of unseen patients correctly", 2),
        ("reliability", "Deferring the least sure", 1),
        ("biomarkers", "GCOA-Net's markers of A, so they are drawn alone", 4),
    ],
)
def test_each_page_shows_its_answer_and_figures(run, page, sentence, charts):
    test = opened(page)
    assert sentence in words(test)
    assert len(test.get("plotly_chart")) == charts


@pytest.mark.parametrize("page", ["overview", "runs", "reliability", "biomarkers", "what_if", "predict"])
def test_a_run_without_results_offers_to_resume(cohort, page):
    save_cohort(cohort, "small")
    create_run("example", RunSettings(cohort="small"))
    assert "Resume" in [button.label for button in opened(page).button]


@pytest.mark.parametrize(
    ("page", "key", "tab", "sentence"),
    [
        ("runs", "results-tab", "Is the gap real?", "may be luck"),
        ("runs", "results-tab", "By class", "Precision is the share"),
        ("runs", "results-tab", "Map", "An embedding is"),
        ("runs", "results-tab", "Survival", "no survival data"),
        ("runs", "results-tab", "Training", "Loss is how wrong"),
        ("runs", "runs-tab", "Studies", "Shuffled labels"),
        ("runs", "runs-tab", "Manage and share", "small, 3 folds"),
        ("biomarkers", "biomarkers-tab", "Heat map and layers", "A column is a patient"),
        ("biomarkers", "biomarkers-tab", "Agreement", "in the top 50 of all"),
        ("biomarkers", "biomarkers-tab", "Pathways", "gene sets"),
        ("biomarkers", "biomarkers-tab", "Hubs and drugs", "DGIdb"),
        ("biomarkers", "subtype", "(all)", "choose a subtype to see its picture"),
        ("biomarkers", "picture", "paper", "GCOA-Net's A subnetwork has"),
        ("biomarkers", "biomarkers-tab", "Differences", "are higher in A than in the rest"),
        ("what_if", "shown-mrna", False, "From methylation + mirna"),
        ("what_if", "what-if-tab", "The data are worse", "Move a slider"),
        ("what_if", "what-if-tab", "One patient", "Which assay next?"),
        ("what_if", "what-if-tab", "Assays cost money", "the best fixed set"),
        ("predict", "predict-tab", "New patients", "Drop in the measurements"),
        ("predict", "try", True, "Evidence for:"),
        ("overview", "run", "example", "has the steadiest markers"),
        ("data", "cohort-details", "Distributions", "A step or a spike"),
        ("data", "cohort-details", "Counts", "need not have every layer"),
        ("data", "cohort-details", "Import report", "Nothing was dropped"),
        ("predict", "predict-tab", "Save this model", "holds no sample ids"),
        ("reliability", "reliability-tab", "Deferring unsure calls", "Aiming at 80%"),
        ("reliability", "reliability-tab", "Prediction sets", "Aiming at 95%"),
        ("reliability", "reliability-tab", "Confidently wrong", "got a wrong call"),
    ],
)
def test_each_tab_draws(run, page, key, tab, sentence):
    assert sentence in words(opened(page, **{key: tab}))


def test_the_import_report_lists_what_was_not_matched(run):
    assert "Unmatched" in words(opened("data", cohort="tcga-brca", **{"cohort-details": "Import report"}))


def test_noise_changes_calls(run):
    said = words(opened("what_if", noise=3.0, removed=90, **{"what-if-tab": "The data are worse"}))
    assert re.search(r"; [1-9]\d* calls change", said)


def test_with_shuffled_labels_no_marker_is_to_be_trusted(cohort):
    save_cohort(cohort, "small")
    run = create_run(
        "example", RunSettings(cohort="small", models=("logistic",), folds=2, shuffle_labels=True)
    )
    for fit in run.folds("logistic"):
        run_fit(run, fit, "cpu")
    assert any("no marker is to be trusted" in warning.value for warning in opened("biomarkers").warning)
    assert run.lacking_ablation("logistic")
    assert len(markers.biomarkers(run, method="ablation"))
    assert not run.lacking_ablation("logistic")


def test_a_preset_ticks_a_papers_models(run):
    test = opened("runs", **{"runs-tab": "New run"})
    test.session_state["runs-tab"] = "New run"
    next(button for button in test.button if button.label == "GCOA-Net's benchmark").click().run()
    ticked = {box.key.removeprefix("new-model-") for box in test.checkbox if box.value}
    assert ticked == set(PRESETS["GCOA-Net's benchmark"])


@pytest.mark.slow
def test_comparators_work_on_every_page(cohort):
    save_cohort(cohort, "small")
    parameters = {model: quick(model) for model in ("svm", "mogonet")}
    run = create_run(
        "example", RunSettings(cohort="small", models=tuple(parameters), parameters=parameters, folds=2)
    )
    for fit in run.fits():
        run_fit(run, fit, "cpu")
    assert "run again with each feature hidden" in words(opened("biomarkers", model="svm"))
    markers.biomarkers(run, ["svm"])
    for model in parameters:
        assert f"{title(model)} recognises A chiefly by" in words(opened("biomarkers", model=model))
        assert "An embedding is" in words(opened("runs", model=model, **{"results-tab": "Map"}))
        assert "Deferring" in words(opened("reliability", model=model))
        assert "share of the call" in words(
            opened("what_if", model=model, **{"what-if-tab": "One patient", "patient-tab": "Evidence"})
        )


def test_runs_are_compared_in_one_table(run):
    board = opened("runs", **{"runs-tab": "Compare runs"}).dataframe[0].value
    assert (board["Run"] == "example").sum() == len(run.settings.models)


def test_5_the_same_seed_gives_the_same_result_from_the_form(run):
    form = {"new-name": "form", "new-cohort": "small", "new-run-folds": 3, "new-stack-inner_folds": 3}
    form |= {f"new-model-{model}": model == "stack" for model in run.settings.models}
    test = opened("runs", **form, **{"runs-tab": "New run"})
    test.session_state["runs-tab"] = "New run"
    next(button for button in test.button if button.label == "Start training").click().run()
    assert test.sidebar.selectbox[0].value == "form"
    launched = control.wait(open_run("form"))
    pd.testing.assert_frame_equal(performance.predictions(launched), performance.predictions(run, ["stack"]))


def test_markdown_in_a_name_is_escaped():
    assert plain("![x](y) *z*\n# h") == r"\!\[x\]\(y\) \*z\* \# h"


def test_a_renamed_run_has_its_new_name_in_every_table_of_compare_runs(own_copy):
    other = fitted_here("old name")
    opened("runs", **{"runs-tab": "Compare runs"})
    editing.rename(other, "new name")
    tables = [table.value.to_csv() for table in opened("runs", **{"runs-tab": "Compare runs"}).dataframe]
    assert len(tables) == 3
    assert all("new name" in table and "old name" not in table for table in tables)


def test_the_pages_agree_on_each_figure_that_they_name_alike():
    fitted_here("example", synthetic(effect=1, patients=100))
    calibration = opened("reliability").dataframe[0].value.iloc[0]
    assert opened("what_if").metric[2].label == "Pooled ECE"
    assert opened("what_if").metric[2].value == f"{calibration['Pooled ECE after']:.3f}"
    board = opened("runs").dataframe[0].value.iloc[0]
    assert [name for name in board.index if "ECE" in name] == ["ECE per fold"]
    for name in "Brier score", "Log-loss":
        assert board[name].startswith(f"{calibration[f'{name} after']:.3f}")
    deferral = words(opened("reliability", **{"reliability-tab": "Deferring unsure calls"}))
    right = re.search(r"([\d.]+%) of those calls were right", deferral)[1]
    assert f"to {right} ±" in words(opened("overview"))


def test_the_shuffled_study_is_offered_for_the_runs_own_models(cohort):
    fitted_here("example", cohort)
    assert opened("runs", **{"runs-tab": "Studies"}).button(key="study-shuffled").label == "Start (6 fits)"


@pytest.mark.parametrize(
    ("page", "state"),
    [
        ("what_if", {"what-if-tab": "Assays cost money", "price-mrna": -5.0}),
        ("biomarkers", {"biomarkers-tab": "Pathways", "top": 9000.0}),
        ("biomarkers", {"budget": 7.5}),
    ],
)
def test_a_number_out_of_range_ends_its_view_with_the_range(run, page, state):
    assert re.search(r"must be a (whole )?number from", words(opened(page, **state)))


@pytest.mark.parametrize("file", ["*/layer-0.npy", "*/folds.parquet", "*/*/stack/*/logits.parquet"])
def test_a_damaged_file_gets_a_message_and_its_run_can_still_be_managed(own_copy, workspace, file):
    for path in workspace.glob(f"*/{file}"):
        path.write_bytes(b"cut")
    assert "is damaged" in opened("overview", errors=True).error[0].value
    for page in "data", "runs", "reliability", "biomarkers", "what_if", "predict":
        opened(page, errors=True)
    manage = opened("runs", **{"runs-tab": "Manage and share"})
    assert {"Repair", "Move to the bin"} <= {button.label for button in manage.button}


@pytest.mark.slow
def test_a_run_of_one_small_panel_works_on_every_page(cohort):
    parameters = {"panel": {"size": 3, "layers": "mrna", "inner_folds": 2}}
    fitted_here("example", cohort, ("panel",), parameters=parameters)
    assert "The smallest panel that is not clearly worse" in words(opened("panel"))
    for page in "overview", "runs", "reliability", "biomarkers", "what_if":
        assert opened(page).get("plotly_chart")
    assert "Evidence for:" in words(opened("predict", **{"try": True}))
    for tab in "One patient", "Assays cost money", "The data are worse":
        opened("what_if", **{"what-if-tab": tab})


def test_a_wish_that_no_panel_can_meet_starts_no_run(run):
    test = opened("panel", **{"design-require": "BRCA1"})
    next(button for button in test.button if button.label == "Design the panel").click().run()
    assert "cannot require" in test.error[0].value
    assert test.sidebar.selectbox[0].value == "example"


def test_a_reviewers_questions_have_their_views():
    layers, samples = tables(patients=120)
    random = np.random.default_rng(0)
    samples = samples.assign(age=random.normal(60, 9, 120), days=random.exponential(900, 120), died=1)
    samples.iloc[:3, 0] = None
    roles = {"batch": "site", "time": "days", "event": "died"}
    fitted_here("example", make_cohort(layers, samples, roles=roles))
    for page, key, tab, sentence in (
        ("runs", "results-tab", "By batch", "Within a batch"),
        ("runs", "results-tab", "Survival", "in the right order of survival"),
        ("runs", "runs-tab", "Studies", "Beyond the clinic"),
        ("data", "cohort-details", "Mix-ups", "share too little"),
        ("data", "cohort-details", "Table 1", "A patient counts once"),
        ("data", "cohort-corrected", True, "Principal components"),
        ("predict", "predict-tab", "Unlabelled samples", "got a call"),
    ):
        test = opened(page, **{key: tab})
        assert sentence in words(test)
        assert not [each for each in test.warning if "told apart" in each.value]


def test_every_page_of_scores_or_markers_says_when_class_and_batch_are_one():
    layers, samples = tables()
    fitted_here(
        "example", make_cohort(layers, samples.assign(site=samples["label"]), roles={"batch": "site"})
    )
    for page in "overview", "data", "runs", "reliability", "biomarkers", "what_if", "panel", "predict":
        assert any("cannot be told apart" in each.value for each in opened(page).warning), page


def test_an_address_that_lags_behind_does_not_undo_a_choice(own_copy):
    page = opened("biomarkers")
    page.selectbox(key="subtype-box-0").select("C").run()
    page.query_params["subtype"] = "A"
    assert page.run().session_state["subtype"] == "C"
    page.query_params["subtype"] = "B"
    assert page.run().session_state["subtype"] == "B"


def test_the_server_does_its_linear_algebra_on_one_thread(monkeypatch):
    from app import app, serving

    async def threads_while_serving():
        async with serving(app):
            return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    monkeypatch.setattr("app.launch_example", lambda: None)
    with threadpool_limits(2, "blas"):
        assert asyncio.run(threads_while_serving()) == {1}
