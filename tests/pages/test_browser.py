import re
import subprocess
import sys
from itertools import combinations

import pandas as pd
import psutil
from playwright.sync_api import expect

from core.cohort.cohort import make_cohort
from core.cohort.store import load_cohort, save_cohort
from core.io.storage import ROOT
from core.results import performance
from core.runs.create import create_run
from core.runs.folder import open_run
from core.runs.settings import RunSettings
from core.runs.status import status
from core.worker import control
from tests.pages.browsing import button, click, drawn, give, go, holds, measured, pick, reads
from tests.results.test_recovery import planted_cohort
from tests.synthetic import QUICK, fitted_here, tables


def test_a_run_launched_in_the_app_survives_a_refresh_and_fills_every_view(cohort, browser_page, serve):
    save_cohort(cohort, "small")
    page = browser_page
    page.goto(f"{serve().address}/runs")
    button(page, "Cancel").click()  # The example run starts by itself.
    expect(button(page, "Resume")).to_be_visible()
    assert status(open_run("example")).state == "cancelled"

    page.get_by_role("tab", name="New run").click()
    pick(page, "Cohort", "small")
    page.get_by_label("Folds", exact=True).fill("2")
    page.keyboard.press("Enter")
    button(page, "Start training").click()
    expect(page.get_by_text(re.compile("Training on the (CPU|GPU)")).first).to_be_visible()
    assert status(open_run("run 1")).active
    page.reload()

    reads(page, "Finished: 12 of 12 fits done")
    reads(page, "of unseen patients correctly")
    drawn(page, "folds")
    drawn(page, "confusion")
    expect(page.locator(".st-key-chart-folds .modebar-btn[data-title^=Download]")).to_be_attached()
    click(page.locator(".st-key-chart-confusion .scatterlayer .point").first)
    expect(page.get_by_role("heading", name="A called as A")).to_be_visible()
    go(page, "Reliability")
    drawn(page, "reliability")
    page.get_by_role("tab", name="Deferring unsure calls").click()
    drawn(page, "coverage")
    go(page, "Biomarkers")
    expect(page.locator(".st-key-chart-markers-0")).to_contain_text("ESR1")
    expect(page.locator(".st-key-chart-subnetwork")).to_contain_text("ESR1")


def test_a_subnetwork_is_legible_and_its_edges_and_nodes_answer_a_click(browser_page, serve):
    fitted_here("example", planted_cohort(), models=("gcoanet",))
    page = browser_page
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{serve().address}/biomarkers")
    chart = page.locator(".st-key-chart-subnetwork")
    expect(chart).to_contain_text("(CpG)")
    _, boxes = measured(chart, ".textpoint text")
    assert len(boxes) > 12
    for one, other in combinations(boxes, 2):
        sides = ("x", "width"), ("y", "height")
        assert any(
            one[at] + one[size] <= other[at] or other[at] + other[size] <= one[at] for at, size in sides
        )
    marks = chart.locator(".trace:has(.point)")
    click(marks.first.locator(".point").first)
    reads(page, "The data support it.")
    drawn(page, "edge-left")
    click(marks.last.locator(".point").first)
    expect(button(page, "Showing the neighbourhood of")).to_be_visible()
    page.get_by_role("textbox", name="Find a marker").fill("miR-501")
    page.keyboard.press("Enter")
    drawn(page, "found-0")


def test_6_the_app_listens_on_loopback_and_names_stay_text(browser_page, serve):
    # The browser fixture fails the test if telemetry, or an image that a name asks for, goes to another host.
    names = (
        "![x](//example.invalid/a.png)",
        "<a href='//example.invalid'>b</a>",
        "**c** :red[d] $e$ :smile:",
    )
    layers, samples = tables(classes=names)
    layers["<i>*layer*</i>"] = layers.pop("mirna")
    save_cohort(make_cohort(layers, samples), names[0])
    models = ("stack", "gcoanet")
    quick = {model: QUICK[model] for model in models}
    control.train("example", RunSettings(cohort=names[0], models=models, folds=2, parameters=quick))
    page, server = browser_page, serve()
    page.goto(server.address)
    for name in names:
        expect(page.get_by_role("link").filter(has_text=name)).to_be_visible()
        expect(page.locator(".st-key-chart-classes")).to_contain_text(name)
    go(page, "Biomarkers")
    expect(page.get_by_role("heading", name=f"The {names[0]} subnetwork")).to_be_visible()
    expect(page.get_by_text("<i>*layer*</i>").first).to_be_visible()
    assert not page.locator("[href*='//example.invalid'], [src*='//example.invalid']").count()
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {end.laddr.ip for end in sockets if end.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_uploaded_files_become_a_cohort_after_a_question(own_copy, browser_page, serve, tmp_path):
    layers, samples = tables()
    (2 ** layers["mrna"].values).T.to_csv(tmp_path / "expression.csv", sep=";", decimal=",")
    layers["methylation"].values.to_csv(tmp_path / "[assay].csv")
    samples.to_csv(tmp_path / "sheet.csv")
    page = browser_page
    page.goto(f"{serve().address}/data")
    page.get_by_role("tab", name="Import your files").click()
    give(page, "Measurements", tmp_path / "expression.csv", tmp_path / "[assay].csv")
    give(page, "Labels", tmp_path / "sheet.csv")
    reads(page, "names genes and runs from 0 to 1")
    page.get_by_role("button", name="methylation", exact=True).click()
    reads(page, "90 samples in 2 layers")
    button(page, "Save cohort").click()
    drawn(page, "cohort-by-batch")
    button(page, "Train on it").click()
    holds(page, "Cohort", "cohort 1")
    saved = load_cohort("cohort 1")
    assert [layer.recipe["scale"] for layer in saved.layers.values()] == ["linear", "beta"]


def test_a_layer_is_switched_off_and_a_new_patient_is_scored(run, browser_page, serve, tmp_path):
    page = browser_page
    page.goto(f"{serve().address}/what_if?run=example")
    page.locator(".st-key-shown-mrna label").first.click()
    reads(page, "From methylation + mirna")
    page.get_by_role("tab", name="One patient").click()
    page.get_by_role("tab", name="Evidence").click()
    drawn(page, "evidence")
    go(page, "Predict")
    tables(patients=3, seed=9)[0]["mrna"].values[:1].T.to_csv(tmp_path / "patient.csv")
    give(page, "mrna", tmp_path / "patient.csv")
    reads(page, re.compile("is called [ABC], at"))
    drawn(page, "new-patient")
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Overview").click()
    with page.expect_download() as download:
        button(page, "Download the report").click()
    page.set_content(download.value.path().read_text("utf-8"))
    expect(page.locator(".main-svg").first).to_be_visible()
    expect(page.get_by_role("heading", name="Methods")).to_be_visible()


def test_an_address_reopens_its_view_after_a_newer_run(own_copy, browser_page, serve):
    page = browser_page
    page.goto(f"{serve().address}/reliability?model=logistic")
    reads(page, "Logistic regression's confidence")
    go(page, "Biomarkers")
    pick(page, "Subtype", "B")
    expect(page.get_by_role("heading", name="The B subnetwork")).to_be_visible()
    page.get_by_role("tab", name="Agreement").click()
    drawn(page, "agreement")
    address = page.url

    create_run("newer", RunSettings(cohort="small"))
    page.goto("about:blank")
    page.goto(address)
    drawn(page, "agreement")
    holds(page, "Run", "example")
    holds(page, "Model", "Logistic regression")
    holds(page, "Subtype", "B")


def test_two_tabs_and_the_command_line_train_at_once(own_copy, browser_page, serve):
    address = f"{serve().address}/runs?runs-tab=New+run"
    tabs = {"first": browser_page, "second": browser_page.context.new_page()}
    for name, page in tabs.items():
        page.goto(address)
        page.get_by_role("textbox", name="Name").fill(name)
        pick(page, "Cohort", "small")
        for model in "stack", "gcoanet", "mogola":
            page.locator(f".st-key-new-model-{model} label").first.click()
        reads(page, "Together, about 1 s")
    train = [sys.executable, "-m", "core.cli", "train", "small", "--name", "third", "--model", "logistic"]
    with subprocess.Popen(train, cwd=ROOT, stdout=subprocess.DEVNULL) as command:
        for page in tabs.values():
            button(page, "Start training").click()
    assert command.returncode == 0
    for name, page in tabs.items():
        reads(page, "Finished: 6 of 6 fits done")
        holds(page, "Run", name)
        pd.testing.assert_frame_equal(*(performance.predictions(open_run(each)) for each in (name, "third")))
