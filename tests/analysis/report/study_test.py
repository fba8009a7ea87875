import shutil

import pytest
from recordings import CORNER, make_stimuli, trial, write_recording

from gazerig.analysis import analyze

MARKUP = '</script><img src=x onerror="window.ran=1">$\\frac{$ 图'
NAMES = [f"{letter}.png" for letter in "abcde"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    stimuli = make_stimuli(folder / "set", NAMES, masks=True)
    for n in range(4):
        trials = [
            trial(name, [(200, 200), (260 + 9 * n * k, 300)], rating=1 + k, object=MARKUP)
            for k, name in enumerate(NAMES)
        ]
        trials.append(trial(MARKUP, [(400, 300)], lost=0.9 * (n == 1)))
        intake = {"age": str(20 + n), "sex": "fFmm"[n], "lighting": MARKUP} if n else {}
        write_recording(folder / "data", f"P{n}", trials, stimuli=stimuli, intake=intake)
    return analyze(folder / "data", folder / "out").report


@pytest.fixture(scope="module")
def page(report):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    # Alone in a folder and offline, as when it has been sent by email.
    alone = shutil.copy(report, report.parents[1] / "sent.html")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_context(offline=True).new_page()
        faults = []
        page.on("pageerror", faults.append)
        page.on("requestfailed", faults.append)
        page.goto(alone.as_uri())
        yield page
        browser.close()
    assert faults == []


def colour(page, x_px, y_px):
    script = """([x, y]) => {
        const stage = document.getElementById("stage"), zoom = stage.width / 640;
        return [...stage.getContext("2d").getImageData(x * zoom, y * zoom, 1, 1).data].slice(0, 3);
    }"""
    return page.evaluate(script, [x_px, y_px])


def test_the_methods_hold_every_reporting_item_and_the_forms(report):
    text = report.read_text(encoding="utf-8")
    for item in [*(f"A{number}" for number in range(1, 13)), "B1", "C1"]:
        assert f"<td>{item}</td>" in text
    assert "21 to 23, mean 22.0, SD 1.0; not recorded for 1" in text
    assert "m (2), not recorded (1), F (1)" in text


def test_users_text_stays_text_and_every_figure_loads(page):
    assert page.evaluate("window.ran") is None
    assert MARKUP in page.text_content("#heat-maps")
    widths = page.eval_on_selector_all("img.chart", "all => all.map(it => it.naturalWidth)")
    assert len(widths) == 6 and all(widths)


def test_a_replay_shows_each_fixation_at_its_place_and_time(page):
    page.click("a[aria-label='Scanpaths on c.png']")
    page.select_option("#trial", label="P2, trial 3")
    assert "rated 3" in page.inner_text("#about")
    page.uncheck("#gaze")
    plain, rim = pytest.approx([80, 90, 120], abs=4), (260 + 36 + 6, 300 + 3)
    page.fill("#time", "0.4")
    assert colour(page, CORNER[0] + 3, CORNER[1] + 3) == plain
    assert colour(page, CORNER[0] - 3, CORNER[1] + 3) == [128, 128, 128]
    assert colour(page, *rim) == plain
    page.click("#play")
    page.wait_for_function("document.getElementById('clock').value.startsWith('0.80')")
    assert colour(page, *rim) != plain


def test_an_excluded_trial_can_be_replayed_with_its_reason(page):
    page.select_option("#picture", label=MARKUP)
    page.select_option("#trial", label="P1, trial 6 (left out)")
    assert "data loss" in page.inner_text("#about")


def test_tables_sort_by_number(page):
    for _ in range(2):
        page.click("#quality th:has-text('Loss (%)')")
    assert page.inner_text("#quality tbody td") == "P1"
