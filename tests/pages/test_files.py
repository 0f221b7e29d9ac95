"""In a real browser: a lab's own files, on Data and on Predict."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.cohort.store import load_cohort
from pages.widgets.text import name_controls
from tests.pages.browsing import button, give, holds, pick, reads, settled, unfold
from tests.synthetic import tables


@pytest.fixture
def page(own_copy, browser_page, serve):
    browser_page.address = serve().address
    return browser_page


def upload(page, box, path):
    give(page, box, path)
    settled(page)


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name)
    return path


def saved(page, name):
    page.get_by_role("textbox", name="Cohort name").fill(name)
    page.keyboard.press("Enter")
    settled(page)
    button(page, "Save cohort").click()
    holds(page, "Cohort", name)
    return load_cohort(name)


def test_a_workbook_with_a_readme_and_a_sheet_named_for_patients(page, tmp_path):
    layers, sheet = tables(30)
    readme = pd.DataFrame({"What": ["Genes", "Beta values"]}, ["RNA", "Patient methylation"])
    sheets = {
        "README": readme,
        "RNA": layers["mrna"].values,
        "Patient methylation": layers["methylation"].values,
    }
    page.goto(f"{page.address}/data?data-tab=Import+your+files")
    upload(page, "Measurements", workbook(tmp_path / "study.xlsx", **sheets, Clinical=sheet))
    reads(page, "Skipped, as neither measurements nor labels: 'README")
    assert list(saved(page, "book").layers) == ["RNA", "Patient methylation"]


def test_a_wide_sheet_alone_with_its_roles_and_questions(page, tmp_path):
    layers, sheet = tables(30)
    wide = layers["mrna"].values.assign(age=np.arange(40, 70), MET=np.arange(30) % 3).join(sheet)
    wide.to_csv(tmp_path / "wide.csv", index=False)
    page.goto(f"{page.address}/data?data-tab=Import+your+files")
    upload(page, "Measurements", tmp_path / "wide.csv")
    reads(page, "'MET' all but equals the label")
    button(page, "drop").click()
    unfold(page, "Roles of the columns of wide (20 measurements, 3 annotations)")
    # The rows are the ids, three annotations and then the genes; the role is the second of three columns.
    editor = page.get_by_test_id("stDataFrame").first
    expect(editor.locator("canvas").first).to_be_visible()
    editor.dblclick(position={"x": editor.bounding_box()["width"] / 2, "y": 35 * 5.5})
    expect(page.locator("#portal input")).to_be_focused()
    page.keyboard.type("Annotation")
    expect(page.locator("#portal input")).to_have_value("Annotation")
    page.keyboard.press("Enter")
    settled(page)
    cohort = saved(page, "wide")
    assert set(wide) - set(cohort.layers["wide"].values) == {"ESR1", "MET", "age", "label", "site"}
    assert {"ESR1", "age"} < set(cohort.samples)


def test_new_patients_one_file_after_another(page, tmp_path):
    values = tables(patients=3, seed=9)[0]["mrna"].values.set_axis([1042, 1043, 1044])
    (2 ** values[:1] - 1).T.to_csv(tmp_path / "unlogged.csv")
    for place in 1, 2:
        values[place : place + 1].T.to_csv(tmp_path / f"patient {place}.csv")
    page.goto(f"{page.address}/predict")
    upload(page, "mrna", tmp_path / "unlogged.csv")
    expect(page.get_by_text("Say which with the setting “Scale”").first).to_be_visible()
    unfold(page, "Change how the files are read")
    pick(page, "Scale", "linear")
    reads(page, "1042 is called A")

    button(page, re.compile("Remove unlogged")).click()
    reads(page, "Drop in the measurements")
    upload(page, "mrna", tmp_path / "patient 1.csv")
    reads(page, "1043 is called B")
    upload(page, "mrna", tmp_path / "patient 2.csv")
    reads(page, "2 samples got a call")


def test_labels_in_a_workbook_of_two_sheets_for_training_patients(page, tmp_path):
    (old, old_sheet), (new, new_sheet) = tables(), tables(patients=6, seed=9)
    pd.concat([old["mrna"].values[:2], new["mrna"].values.add_prefix("N", axis=0)]).to_csv(
        tmp_path / "new.csv"
    )
    sheet = pd.concat([old_sheet[:2], new_sheet.add_prefix("N", axis=0)])
    page.goto(f"{page.address}/predict")
    upload(page, "mrna", tmp_path / "new.csv")
    unfold(page, "Known labels, to validate the calls")
    upload(page, "Labels", workbook(tmp_path / "labels.xlsx", First=sheet[::-1], Second=sheet))
    button(page, "Second").click()
    reads(page, re.compile("of 6 patients.*2 patients are left out of the score.*'P000', 'P001'"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").first.click()
    assert pd.read_csv(download.value.path()).columns[2:4].tolist() == ["predicted", "given_label"]


def test_a_page_names_its_controls_and_leaves_users_text_alone():
    assert name_controls("Say which with --id-column.") == "Say which with the setting “Id column”."
    assert name_controls("The class '--scale' and a--scale") == "The class '--scale' and a--scale"


def test_a_call_by_rank_waits_for_its_worker_and_gives_a_printable_sheet(page, tmp_path):
    (2 ** tables(patients=3, seed=9)[0]["mrna"].values[:1]).T.to_csv(tmp_path / "other platform.csv")
    page.goto(f"{page.address}/predict")
    upload(page, "mrna", tmp_path / "other platform.csv")
    expect(page.get_by_text("use the switch “Call by rank”").first).to_be_visible()
    page.locator(".st-key-by-rank label").first.click()
    reads(page, "Training the model again")
    reads(page, "The calls are by rank")
    with page.expect_download() as download:
        button(page, "Download her printable sheet").click()
    page.set_content(download.value.path().read_text("utf-8"))
    reads(page, "For research only")
