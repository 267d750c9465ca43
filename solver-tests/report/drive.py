"""Tests reports in headless Chromium. Run in the reports' directory: drive.py BROWSER SCENARIO [ARGUMENT...]"""

import json
import os
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

CHROMIUM_FLAGS = Path(__file__).with_name("chromium.flags").read_text(encoding="utf-8").split()
# The page has no timers, so every step terminates. The timeout only bounds the wait of a failing assertion.
TIMEOUT_MS = 120_000

# Returns the text of each element that overflows its box or its SVG, and of each box that overlaps another.
FIND_LAYOUT_DEFECTS = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
    const getBounds = (element) => element.getBoundingClientRect();
    const isInside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
    const isOverlapping = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const figures = [...svg.querySelectorAll(".figure")];
    const boxes = figures.map((figure) => getBounds(figure.querySelector(".shape")));
    const hasOverflow = (figure, index) =>
        [...figure.querySelectorAll(".name, .words, .code, .reading")]
            .some((text) => !isInside(getBounds(text), boxes[index]));
    return [
        ...[...svg.querySelectorAll("text")].filter((text) => !isInside(getBounds(text), getBounds(svg))),
        ...figures.filter((figure, index) => hasOverflow(figure, index)
            || boxes.slice(0, index).some((box) => isOverlapping(box, boxes[index]))),
    ].map((element) => element.textContent);
})"""


def open_page(page, name):
    page.goto(Path(name).resolve().as_uri())


def find_node(page, name):
    return page.locator(f'#drawing .figure[data-name="{name}"]').first


def find_row_cells(page, name):
    return page.locator("#grid tbody tr").filter(has=page.get_by_role("rowheader", name=name, exact=True)).locator("td")


def is_local_navigation(request):
    return request.is_navigation_request() and request.url.startswith("file:")


def format_boolean(truth):
    return "T" if truth else "F"


def check_review(page):
    tests = json.loads(Path("boiler.json").read_text(encoding="utf-8"))["tests"]
    open_page(page, "boiler.html")
    expect(page.locator("#verdict")).to_contain_text("Every modelled fault")
    expect(page.locator("#drawing .lit")).to_have_count(0)
    for test in tests:
        page.select_option("#test", label=test["id"])
        level, shutdown = test["inputs"]["level"], test["expect"]["shutdown"]
        expect(find_node(page, "shutdown").locator(".value")).to_have_text(format_boolean(shutdown))
        expect(find_node(page, "too_low").locator(".value")).to_have_text(format_boolean(level < 20_000))
        expect(find_node(page, "too_low")).to_contain_text(f"level is {level}")
        assert ("lit" in find_node(page, "too_low").get_attribute("class")) == (level < 20_000 or not shutdown)
    levels = [test["inputs"]["level"] for test in tests]
    expected_cells = [
        f"◆ {level}" if min(abs(level - 20_000), abs(level - 120_000)) <= 1 else str(level) for level in levels
    ]
    expect(find_row_cells(page, "level (lb)")).to_have_text(expected_cells)

    # Keyboard navigation.
    find_node(page, "degraded").focus()
    page.keyboard.press("Enter")
    expect(find_node(page, "pump_failed")).to_have_count(0)
    page.keyboard.press("Space")
    expect(find_node(page, "pump_failed")).to_have_count(1)
    page.locator("#grid thead button").nth(1).focus()
    page.keyboard.press("Enter")
    expect(page.locator("#chosen")).to_contain_text("Test T2")

    open_page(page, "checkout.html")
    expect(find_row_cells(page, "weight (kg)")).not_to_have_count(0)
    page.select_option("#filter", label="discount")
    expect(find_row_cells(page, "weight (kg)")).to_have_count(0)
    expect(find_row_cells(page, "subtotal (EUR)")).not_to_have_count(0)
    expect(find_node(page, "shipping")).to_have_count(0)
    page.select_option("#filter", label="PRC-03")
    traced_ids = page.locator("#requirement-list tbody td:nth-child(3) button").all_inner_texts()
    assert traced_ids
    expect(page.locator("#grid thead button")).to_have_text(traced_ids)
    expect(page.locator("#fault-list tbody td:first-child").filter(has_not_text="capped")).to_have_count(0)
    page.select_option("#filter", label="Everything")
    expect(page.locator("#requirement-list tbody tr").first).to_contain_text("no test")
    page.select_option("#fault-fate", "equivalent")
    equivalent = sum(map(int, page.locator("#classes td:nth-child(3)").all_inner_texts()))
    for button in page.locator("#fault-list").get_by_role("button", name="Show all").all():
        button.click()
    expect(page.locator("#fault-list tbody tr")).to_have_count(equivalent)
    page.locator("#requirement-list a").first.click()
    expect(page.locator(".source li:target")).to_contain_text("No express outside Europe")
    assert page.pdf().startswith(b"%PDF")


def check_failures(page):
    open_page(page, "latch.html")
    expect(page.locator("#verdict")).to_contain_text("stale")
    page.click("#next")
    expect(find_node(page, "seen").locator(".value")).to_have_text("F")
    page.select_option("#step", label="2 of 2")
    expect(find_node(page, "seen").locator(".value")).to_have_text("T")
    expect(find_node(page, "next latched").locator(".value")).to_have_text("T")
    expect(page.locator("#chosen")).to_contain_text("step 2: alarm: expected true, got false")
    expect(find_row_cells(page, "alarm")).to_have_text(["F", "Tgot false", "Fsuite: true"])
    expect(page.locator("#grid thead .status")).to_have_text(["failed", "stale"])
    expect(page.locator("#fault-list tbody tr").first).to_contain_text("missed")


def check_escaping(page, text):
    open_page(page, "page.html")
    expect(page.locator("h1")).to_have_text(text)
    page.click("#next")
    page.click("#source summary")
    expect(page.locator(".source li").first).to_contain_text(text)
    expect(page.locator("#requirement-list")).to_contain_text(text)
    expect(page.locator("#infeasible-list mark").first).to_contain_text("size < ")
    page.select_option("#filter", label="<s>R&1</s>")
    expect(page.locator("#drawing")).to_contain_text('"<b>bold</b>"')
    expect(page.locator("img, main b, i, u, s")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)
    open_page(page, "graph.svg")
    assert page.evaluate("document.querySelector('title').textContent") == text
    assert page.evaluate("document.querySelectorAll('parsererror, img, script, b, s').length") == 0


def check_layout(page, *names):
    for name in names:
        open_page(page, name)
        if name.endswith(".html"):
            page.click("#next")
            assert page.evaluate(FIND_LAYOUT_DEFECTS) == [], name
            page.click("#unfold")
        assert page.evaluate("document.querySelectorAll('.figure').length") > 20, name
        assert page.evaluate(FIND_LAYOUT_DEFECTS) == [], name


def check_truncation(page):
    open_page(page, "large.html")
    expect(page.locator("#verdict")).to_contain_text("no room in the table")
    expect(page.locator("#grid")).to_contain_text("no room for the values")
    expect(find_node(page, "e")).to_contain_text("100 of 300 operands shown")
    page.select_option("#test", label="last ✕")
    expect(page.locator("#drawing .cause.lit")).to_contain_text(["x == 300"])
    expect(find_row_cells(page, "e").last).to_have_text("Tsuite: false")
    page.select_option("#test", label="plain")
    expect(page.locator("#chosen")).to_contain_text("no room for its values")
    expect(page.locator("#drawing .lit")).to_have_count(0)


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (check_review, check_failures, check_escaping, check_layout, check_truncation)
}


def main(browser, scenario, *arguments):
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    browser_errors = []
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=browser, args=CHROMIUM_FLAGS, chromium_sandbox=not is_root, timeout=TIMEOUT_MS
        )
        page = chromium.new_page(reduced_motion="reduce")
        page.set_default_timeout(TIMEOUT_MS)
        page.on("console", lambda message: message.type in ("error", "warning") and browser_errors.append(message.text))
        page.on("pageerror", lambda error: browser_errors.append(str(error)))
        page.on("dialog", lambda dialog: (browser_errors.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: is_local_navigation(request) or browser_errors.append(request.url))
        try:
            SCENARIOS[scenario](page, *arguments)
            # Events are delivered in order, so this round trip flushes all events of the last step.
            page.evaluate("0")
        finally:
            assert not browser_errors, browser_errors


if __name__ == "__main__":
    main(*sys.argv[1:])
