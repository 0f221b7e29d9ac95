"""What a presenter does in front of a room."""

import re
from itertools import combinations
from xml.etree.ElementTree import fromstring

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import button, click, drawn, go, holds, measured, pick, settled
from tests.results.test_recovery import planted_cohort
from tests.synthetic import PLANTED, fitted_here, synthetic


@pytest.fixture
def page(browser_page):
    browser_page.set_viewport_size({"width": 1280, "height": 720})
    return browser_page


def reopen(page, words):
    """Open the address afresh, once it holds these words."""
    expect(page).to_have_url(re.compile(words))
    address = page.url
    page.goto("about:blank")
    page.goto(address)


def test_back_goes_to_the_page_before_and_dark_outlasts_a_reload(own_copy, page, serve):
    page.goto(serve().address)
    drawn(page, "accuracy")
    go(page, "Reliability")
    drawn(page, "reliability")
    go(page, "Biomarkers")
    drawn(page, "subnetwork")
    page.go_back()
    expect(page.get_by_role("heading", name="Reliability", exact=True)).to_be_visible()
    drawn(page, "reliability")

    button(page, "Main menu").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", "dark")
    page.reload()
    drawn(page, "reliability")
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", "dark")

    page.locator(".st-key-chart-reliability").hover()
    with page.expect_download() as download:
        page.locator(".st-key-chart-reliability .modebar-btn[data-title^=Download]").click()
    picture = download.value.path().read_text("utf-8")
    assert float(fromstring(picture).get("width")) / 96 * 25.4 == pytest.approx(89, abs=0.5)
    assert set(re.findall(r"font-family: ?([^;]*)", picture)) == {"Arial, Helvetica, sans-serif"}


def test_a_bookmark_keeps_each_choice_and_names_no_patient(page, serve):
    for name in "example", "second", "third":
        fitted_here(name, planted_cohort(), models=("gcoanet",) if name == "example" else ("logistic",))
    address = serve().address
    page.goto(f"{address}/biomarkers?run=example")
    drawn(page, "subnetwork")
    click(page.locator(".st-key-chart-subnetwork .trace:has(.point)").last.locator(".point").first)
    reopen(page, "centre=")
    expect(button(page, "Showing the neighbourhood of")).to_be_visible()

    page.get_by_role("tab", name="Pathways").click()
    pick(page, "Gene sets", "Reactome")
    reopen(page, "Reactome")
    holds(page, "Gene sets", "Reactome")

    go(page, "Reliability")
    pick(page, "Class", "B")
    reopen(page, "class=B")
    holds(page, "Class", "B")

    page.goto(f"{address}/what_if?run=example&what-if-tab=Assays+cost+money")
    page.get_by_label("Price of mrna", exact=True).fill("340")
    page.keyboard.press("Enter")
    reopen(page, "340")
    expect(page.get_by_label("Price of mrna", exact=True)).to_have_value("340")

    page.get_by_role("tab", name="One patient").click()
    pick(page, "Patient", "S003 (A)")
    reopen(page, "patient=no-4")
    holds(page, "Patient", "S003 (A)")
    assert "S003" not in page.url

    page.goto(f"{address}/runs?runs-tab=Compare+runs")
    expect(page).to_have_url(re.compile("compare=third&compare=second"))
    fitted_here("fourth")
    reopen(page, "compare=")
    expect(page.locator(".st-key-chart-runs")).to_contain_text("second")
    expect(page.locator(".st-key-chart-runs")).not_to_contain_text("fourth")


def test_many_classes_are_legible_on_a_projector(page, serve, monkeypatch):
    names = tuple(f"Mesenchymal stem-like {number}" for number in range(12))
    for layer, features in PLANTED.items():
        monkeypatch.setitem(PLANTED, layer, features * 4)
    fitted_here("example", synthetic(patients=120, classes=names))
    address = serve().address
    page.goto(f"{address}/runs")
    drawn(page, "confusion")
    chart = page.locator(".st-key-chart-confusion")
    expect(chart.locator(".xtick text")).to_have_count(12)
    for axis, at, size in ("x", "x", "width"), ("y", "y", "height"):
        frame, boxes = measured(chart, f".{axis}tick text")
        assert len(boxes) == 12
        for box in boxes:
            assert frame["x"] - 1 <= box["x"] <= frame["x"] + frame["width"] - box["width"] + 1
            assert box["y"] + box["height"] <= frame["y"] + frame["height"] + 1
        for one, other in combinations(boxes, 2):
            assert abs(one[at] - other[at]) >= min(one[size], other[size]) - 2

    page.goto(f"{address}/reliability?reliability-tab=Prediction+sets")
    scroller = page.locator(".dvn-scroller")
    expect(scroller).to_be_attached()
    settled(page)
    assert scroller.evaluate(
        "box => box.scrollHeight <= box.clientHeight + 2 && box.scrollWidth <= box.clientWidth + 2"
    )
