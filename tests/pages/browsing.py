"""A user's steps in the browser, each made so that a slow machine does not change what it does."""

from playwright.sync_api import expect


def go(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()


def _one(part):
    """While a page is redrawn a part can be there twice for a moment. One that stays twice is a fault."""
    expect(part).to_have_count(1)
    return part.first


def button(page, name):
    return _one(page.get_by_role("button", name=name))


def reads(page, words, exact=False):
    expect(_one(page.get_by_text(words, exact=exact))).to_be_visible()


def holds(page, box, option):
    expect(_one(page.get_by_role("combobox", name=box))).to_have_value(option)


def settled(page):
    """Long enough for a stray click to have done its harm, and until no placeholder is left to move."""
    page.wait_for_timeout(1000)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def unfold(page, section):
    _one(page.get_by_text(section)).click()
    settled(page)


def pick(page, box, option):
    """Any scroll closes a list, also the one that brings its box into view."""
    chooser = _one(page.get_by_role("combobox", name=box))
    chooser.hover()
    settled(page)
    chooser.click()
    page.get_by_role("option", name=option, exact=True).click()
    holds(page, box, option)
    settled(page)


def click(point):
    """Plotly reports a click only on the point that the mouse has come to rest on."""
    settled(point.page)
    point.hover(force=True)
    expect(point.page.locator(".hoverlayer .hovertext").first).to_be_visible()
    point.click(force=True)


def give(page, box, *paths):
    """A box is found by its label, as the browser draws a page's boxes in any order."""
    page.get_by_role("region", name=box, exact=True).locator("input[type=file]").set_input_files(paths)


def drawn(page, chart):
    expect(page.locator(f".st-key-chart-{chart} .main-svg").first).to_be_visible()


def measured(chart, labels):
    """The boxes of a chart and of its labels, all at one moment, as a page moves while it fills."""
    settled(chart.page)
    frame, *boxes = chart.evaluate(
        """(chart, labels) =>
            [chart, ...chart.querySelectorAll(labels)].map(each => each.getBoundingClientRect().toJSON())""",
        labels,
    )
    return frame, boxes
