"""What recording and the console add to a frame, at 1000 Hz binocular and 60 frames a second.

    python benchmarks/frame_overhead.py

A windowless session runs in real time with a client on its console. Everything that the frame
loop does between flips is timed, waits for other threads included.
"""

import argparse
import asyncio
import multiprocessing
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import aiohttp
import numpy as np

from gazerig.experiment.console.link import ConsoleLink
from gazerig.experiment.loop import FrameLoop
from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker
from gazerig.protocols import run_session

RIG = """\
screen: {width_px: 1920, height_px: 1080, width_mm: 576, height_mm: 324, distance_mm: 1100}
tracker: {kind: sim-eyelink, rate_hz: 1000, mode: head-fixed}
"""


def watch(url: str, updates) -> None:
    async def listen() -> None:
        async with aiohttp.ClientSession() as client:
            while not updates.value:
                with suppress(aiohttp.ClientError):
                    async for _ in await client.ws_connect(url.replace("/?", "/live?")):
                        updates.value += 1
                await asyncio.sleep(0.2)

    asyncio.run(listen())


def main(trials: int) -> None:
    context = multiprocessing.get_context("spawn")
    updates, frames, spent = context.Value("i"), [], {"tracker": 0.0}
    service, open_link = FrameLoop.service, ConsoleLink.__init__

    def set_aside(owner, name):
        original = getattr(owner, name)

        def timed(*args):
            start = time.perf_counter()
            result = original(*args)
            spent["tracker"] += time.perf_counter() - start
            return result

        setattr(owner, name, timed)

    def timed_service(loop, **options):
        spent["tracker"], start = 0.0, time.perf_counter()
        service(loop, **options)
        frames.append((time.perf_counter() - start - spent["tracker"], spent["tracker"]))

    def watched_link(link, *address):
        open_link(link, *address)
        context.Process(target=watch, args=(link.url, updates), daemon=True).start()

    set_aside(EyeLinkTracker, "poll")
    FrameLoop.service, ConsoleLink.__init__ = timed_service, watched_link
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "rig.yaml").write_text(RIG, "utf-8")
        given = {"rig": Path(scratch, "rig.yaml"), "trials": trials, "out": scratch}
        run_session("views3d", participant="P", auto=True, hurry=True, window=False, **given)
    print(f"{len(frames)} frames; {updates.value} updates reached the console's client.\n")
    print("| Per frame, ms | Median | 99th percentile |\n|---|---|---|")
    labels = "Recording and console", "Draining the tracker, with the simulated SDK's own work"
    for label, seconds in zip(labels, np.transpose(frames), strict=True):
        median, high = np.percentile(1000 * seconds, [50, 99])
        print(f"| {label} | {median:.2f} | {high:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=6)
    main(**vars(parser.parse_args()))
