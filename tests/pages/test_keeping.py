"""In a real browser: no click loses work, and watching a run breaks nothing."""

import re

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from core.cohort.names import cohort_names
from core.cohort.store import cohort_id, load_cohort
from core.io.bin import list_bin
from core.runs.folder import list_runs, open_run
from core.runs.status import cancel, record, worker_lock
from tests.pages.browsing import button, drawn, give, go, holds, pick, reads, settled
from tests.synthetic import fitted_here, tables

MANAGE = "runs?runs-tab=Manage+and+share"


def double_click(target, pause, outcome):
    """At one spot, whatever has come to lie there by the second click."""
    target.hover()
    settled(target.page)
    box = target.bounding_box()
    for _ in range(2):
        target.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        target.page.wait_for_timeout(pause)
    reads(target.page, outcome)
    settled(target.page)


def run_names():
    return {run.name for run in list_runs()[0]}


def test_a_double_click_deletes_one_run_which_can_be_brought_back(own_copy, browser_page, serve):
    fitted_here("second")
    page = browser_page
    page.goto(f"{serve().address}/{MANAGE}&run=second")
    for pause in 0, 150, 600:
        expect(page.get_by_role("textbox", name="Name", exact=True)).to_have_value("second")
        button(page, "Delete").click()
        reads(page, "stops the run 'second'")
        double_click(button(page, "Move to the bin"), pause, "The run 'second' is in the bin")
        assert run_names() == {"example"}
        button(page, "Undo").click()
    holds(page, "Run", "second")

    (open_run("second").path / "run.json").write_text("{")
    page.goto(page.url.partition("?")[0] + "?runs-tab=Bin")
    page.get_by_test_id("stSidebar").get_by_role("button", name="Delete").click()
    button(page, "Move to the bin").click()
    button(page, "Empty the bin").click()
    button(page, "Delete for good").click()
    reads(page, "The bin is empty")
    expect(page.get_by_text("is damaged")).to_have_count(0)
    assert (run_names(), list_runs()[1], list_bin()) == ({"example"}, [], [])


def test_a_note_is_saved_while_another_tab_renames_its_run(own_copy, browser_page, serve):
    fitted_here("newer")
    page, other = browser_page, browser_page.context.new_page()
    address = f"{serve().address}/{MANAGE}&run=example"
    for tab in page, other:
        tab.goto(address)
    page.get_by_role("textbox", name="Note").fill("Worth keeping")
    other.get_by_role("textbox", name="Name", exact=True).fill("renamed")
    button(other, "Save").click()
    holds(other, "Run", "renamed")
    button(page, "Save").click()
    expect(page.get_by_role("textbox", name="Name", exact=True)).to_have_value("renamed")
    settled(page)
    assert {run.name: run.comment for run in list_runs()[0]} == {"renamed": "Worth keeping", "newer": ""}


def test_an_import_outlasts_another_page_and_asks_before_it_replaces(own_copy, browser_page, serve, tmp_path):
    layers, samples = tables(patients=60)
    layers["mrna"].values.to_csv(tmp_path / "mrna.csv")
    samples.to_csv(tmp_path / "sheet.csv")
    page = browser_page
    page.goto(f"{serve().address}/data?data-tab=Import+your+files")
    give(page, "Measurements", tmp_path / "mrna.csv")
    give(page, "Labels", tmp_path / "sheet.csv")
    reads(page, "60 samples in 1 layer")
    go(page, "Predict")
    go(page, "Data")
    page.get_by_role("tab", name="Import your files").click()
    page.get_by_role("textbox", name="Cohort name").fill("small")
    double_click(button(page, "Save cohort"), 600, "1 run uses this cohort: 'example'")
    assert cohort_id("small") == own_copy.cohort_id
    button(page, "Replace 'small'").click()
    reads(page, "The cohort 'small' is in the bin")
    assert len(load_cohort("small")) == 60

    button(page, "Rename").click()
    page.get_by_role("textbox", name="New name").fill("pilot")
    button(page, "Save the name").click()
    holds(page, "Cohort", "pilot")
    button(page, "Delete").click()
    double_click(button(page, "Move to the bin"), 150, "The cohort 'pilot' is in the bin")
    assert (cohort_names(), [item.name for item in list_bin()]) == (["tcga-brca"], ["pilot", "small"])


def test_an_upload_on_predict_outlasts_another_tab_until_it_is_removed(
    own_copy, browser_page, serve, tmp_path
):
    tables(patients=3, seed=9)[0]["mrna"].values[:1].T.to_csv(tmp_path / "patient.csv")
    page = browser_page
    page.goto(f"{serve().address}/predict")
    call = re.compile("is called [ABC], at")
    give(page, "mrna", tmp_path / "patient.csv")
    reads(page, call)
    for _ in range(2):
        page.get_by_role("tab", name="Save this model").click()
        expect(button(page, "Save the model")).to_be_visible()
        settled(page)
        page.get_by_role("tab", name="New patients").click()
        reads(page, "Uploaded earlier: 'patient.csv'")
        reads(page, call)
    button(page, "Remove").click()
    reads(page, "Drop in the measurements")


def test_a_number_out_of_range_refuses_the_start(own_copy, browser_page, serve):
    page = browser_page
    page.goto(f"{serve().address}/runs?runs-tab=New+run")
    for typed in "1", "2.5", "100000000000000000000":
        page.get_by_role("spinbutton", name="Folds", exact=True).fill(typed)
        button(page, "Start training").click()
        refusal = f"The setting 'folds' must be a whole number from 2 to 50, not {typed}."
        reads(page, refusal, exact=True)
    assert run_names() == {"example"}


def test_downloads_work_and_no_message_is_cached_while_a_run_is_watched(own_copy, browser_page, serve):
    page, messages = browser_page, []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: messages.append(frame)))
    with worker_lock(own_copy):
        record(own_copy, "running")
        page.goto(f"{serve().address}/runs")
        drawn(page, "folds")
        with page.expect_download() as download:
            button(page, "Download each patient's call").click()
        assert download.value.path().read_text().startswith("sample,model")
        page.wait_for_timeout(3000)  # A slow browser would come for the file only now, some redraws later.
        assert page.request.get(download.value.url).ok
        go(page, "Reliability")
        page.get_by_role("tab", name="Deferring unsure calls").click()
        drawn(page, "coverage")
    assert max(map(len, messages)) > 10_000  # Streamlit would cache one of this size.
    assert not any(ForwardMsg.FromString(message).metadata.cacheable for message in messages)


def test_a_slow_browser_stays_on_the_run_that_it_started(own_copy, browser_page, serve):
    page, reports, sockets = browser_page, [], []

    def relay(socket):
        sockets.append(server := socket.connect_to_server())
        socket.on_message(lambda report: (reports.append(report), server.send(report)))

    page.route_web_socket("**/stream", relay)
    page.goto(f"{serve().address}/runs?runs-tab=New+run")
    pick(page, "Cohort", "small")
    earlier = [report for report in reports if BackMsg.FromString(report).HasField("rerun_script")][-1]
    button(page, "Start training").click()
    chosen = page.get_by_role("combobox", name="Run")
    expect(chosen).to_have_value("run 1")
    cancel(open_run("run 1"))  # Or the reports that watch its progress would overtake the late one.
    expect(button(page, "Resume")).to_be_visible()
    page.get_by_role("tab", name="Bin").click()
    reads(page, "The bin is empty")
    settled(page)

    # A slow browser goes on reporting the boxes, the tab and the address that it had before the click.
    sockets[-1].send(earlier)
    expect(button(page, "Start training")).to_be_visible()
    settled(page)
    assert chosen.input_value() == "run 1"
