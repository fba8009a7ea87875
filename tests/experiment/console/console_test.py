"""The console of a real `gazerig run`, in Chromium."""

import asyncio
import re
import shutil

import aiohttp
import psutil
import pytest
from driving import Driven, command, journal_rows
from playwright.sync_api import expect, sync_playwright
from rehearsal import each_trial_once, make_pictures

from gazerig.experiment.console.link import open_console
from gazerig.session import GazerigError, load_session

SETTINGS = """\
based_on: textures
calibration: {points: 3, validation_points: 3, mean_deg: 0.001, worst_deg: 0.001}
fixation_check: {enabled: false}
viewing_s: 15
"""
NOTE = "<img src=x onerror=alert(1)> sneezed"
COLOUR_AT = """([x, y]) => [...document.querySelector("#stage").getContext("2d")
    .getImageData(x, y, 1, 1).data].slice(0, 3).some((level) => level != 128)"""


def test_an_operator_runs_a_session_from_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_pictures(tmp_path / "pictures", 3)
    (tmp_path / "study.yaml").write_text(SETTINGS, "utf-8")
    words = "run study.yaml --participant P01 --stimuli pictures --out out --tracker sim"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(90_000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))

        def press(label, within="#prompt"):
            page.locator(within).get_by_role("button", name=label).first.click()

        with Driven("", command(*words.split(), "--no-window", "--speed", 5)) as it:
            url = re.search(r"http://127\.0\.0\.1\S+", it.process.stdout.readline())[0]
            page.goto(url)
            page.fill("[name=operator]", "AB")
            page.select_option("[name=consent]", "yes")
            page.fill("[name=distance_mm]", "65")
            press("start")
            page.get_by_text("Give a number from 500 to 800").wait_for()
            page.fill("[name=distance_mm]", "650")
            press("start")
            press("continue")
            page.fill("[name=reason]", "strict limits")
            press("override")
            it.until(lambda: "onset_s" in str(journal_rows(tmp_path / "out", "trials")))
            page.wait_for_function(COLOUR_AT, arg=[700, 420])
            press("Pause", "#controls")
            page.fill("#note input", NOTE)
            press("Add note", "#note")
            page.locator("#notes").get_by_text(NOTE).wait_for()
            page.locator("#prompt").get_by_text("Paused").wait_for()

            # The page outlives its server, and the session outlives both.
            (server,) = psutil.Process(it.process.pid).children()
            server.kill()
            page.locator("#connection.lost").wait_for()
            page.locator("#connection.live").wait_for()
            press("Redo", "#trials")
            it.until(lambda: "redo" in str(journal_rows(tmp_path / "out", "messages")))
            press("continue")
            page.locator("#verdict").wait_for()
            expect(page.locator("#verdict")).to_contain_text("3 of 3, 1 shown twice")
            expect(page.locator("#ratings")).to_be_visible()
            assert it.finish()[0] == 0 and not errors
    session = load_session("out/P01_study.h5")
    assert each_trial_once(session) and list(session.notes["text"]) == [NOTE]
    assert session.validations["reason"][0] == "strict limits"
    assert session.attrs["intake"]["distance_mm"] == 650


def test_it_needs_the_token_and_refuses_other_origins_and_bad_commands():
    async def visit(link):
        root, _, query = link.url.partition("/?")
        async with aiohttp.ClientSession(root) as client:

            async def status(path, **headers):
                async with client.get(path, headers=headers) as response:
                    return response.status

            assert await status(f"/?{query}") == 200
            for path in ("/", "/?token=wrong", "/live", "/picture/0"):
                assert await status(path) == 403
            assert await status(f"/live?{query}", Origin="http://example.org") == 403
            assert await status(f"/picture/0?{query}") == 404
            async with client.ws_connect(f"/live?{query}") as socket:
                await socket.receive_json()
                await socket.send_json({"command": "note"})
                assert "refused" in await socket.receive_json()

    with open_console() as link:
        assert link.host == "127.0.0.1"
        asyncio.run(visit(link))
        assert link.commands() == []
        with pytest.raises(GazerigError, match="cannot listen"), open_console(f":{link.port}"):
            pass


def test_a_frozen_server_holds_up_neither_updates_nor_the_end():
    with open_console() as link:
        server = psutil.Process(link.process.pid)
        server.suspend()
        for number in range(300):
            link.update({"verdict": [str(number) * 100_000]})
    assert not server.is_running()
