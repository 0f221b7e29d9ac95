"""Follow the tutorial in a browser, and take the manual's pictures: `python -m benchmarks.pictures`."""

import time
from pathlib import Path

from playwright.sync_api import Page

from core import api
from core.cohort.example import EXAMPLE
from core.io.storage import ROOT
from core.worker import control

from .browser import served
from .shared import empty_workspace

PATIENTS, DRAWING_SECONDS = 150, 3


def main() -> None:
    with empty_workspace() as folder:
        api.train(EXAMPLE, control.EXAMPLE_RUN, models=("gcoanet",))
        write_files(folder)
        with served() as (page, address, _):
            page.set_viewport_size({"width": 1280, "height": 900})
            page.goto(f"{address}/biomarkers?subtype=HER2-enriched")
            page.get_by_text("subnetwork has").wait_for()
            page.get_by_role("heading", name="subnetwork").evaluate("it => it.scrollIntoView()")
            _picture(page, "subnetwork")
            follow_tutorial(page, address, folder)


def write_files(folder: Path) -> None:
    """A lab's files, made from some of the example's patients."""
    cohort = api.load_cohort(EXAMPLE)
    samples = cohort.samples.sample(PATIENTS + 1, random_state=0)
    names = {name: f"T{number:03}" for number, name in enumerate(samples.index)}
    for layer, file in ("mrna", "expression.csv"), ("mirna", "mirna.csv"):
        values = cohort.layers[layer].values.loc[samples.index].rename(names)
        values[1:].T.to_csv(folder / file)
        values[:1].T.to_csv(folder / f"new {file}")
    samples[["label", "age", "stage"]][1:].rename(names).to_csv(folder / "sheet.csv")


def follow_tutorial(page: Page, address: str, folder: Path) -> None:
    page.goto(f"{address}/data?data-tab=Import+your+files")
    _give(page, "Measurements", folder / "expression.csv", folder / "mirna.csv")
    _give(page, "Labels", folder / "sheet.csv")
    page.get_by_text(f"{PATIENTS} samples in 2 layers").wait_for()
    _picture(page, "import")
    for button in "Save cohort", "Train on it", "Start training":
        page.get_by_role("button", name=button).click()
    page.get_by_text("Finished: 24 of 24").wait_for()
    _picture(page, "results")
    _open(page, "Biomarkers")
    page.get_by_role("tab", name="Differences").click()
    page.get_by_text("The surest").wait_for()
    _picture(page, "differences")
    _open(page, "Panel")
    page.get_by_role("button", name="Design the panel").click()
    page.get_by_text("The panel of 10").wait_for()
    page.get_by_text("Finished: 6 of 6").wait_for()
    _picture(page, "panel")
    _open(page, "Predict")
    page.get_by_text("Drop in the measurements").wait_for()
    _give(page, "expression", folder / "new expression.csv")
    for button in "Download her printable sheet", "Download the report":
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        print(button, download.value.path().stat().st_size, "bytes")
        _open(page, "Overview")


def _give(page: Page, box: str, *paths: Path) -> None:
    page.get_by_role("region", name=box, exact=True).locator("input[type=file]").set_input_files(paths)


def _open(page: Page, name: str) -> None:
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()


def _picture(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    time.sleep(DRAWING_SECONDS)
    page.screenshot(path=ROOT / "docs" / "pictures" / f"{name}.png")


if __name__ == "__main__":
    main()
