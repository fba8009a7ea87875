"""Wait for a person's answer, from the keyboard or the console."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from gazerig.experiment.console.state import Command, Prompt
from gazerig.experiment.loop import FrameLoop
from gazerig.experiment.scenes import Choice, Positioning, Scene, Text, ValidationPlot

MAX_TYPED = 500
CONFIRM = Choice("confirm", "return", "confirm")
_ids = itertools.count(1)


@contextmanager
def prompting(loop: FrameLoop, prompt: Prompt) -> Iterator[Callable[[], Command | None]]:
    """Offer `prompt` on the console. Yields a function that gives this frame's answer, if any."""
    prompt = replace(prompt, id=next(_ids))
    names = {choice.name for choice in prompt.choices}

    def answer() -> Command | None:
        fitting = (it for it in loop.answers if it["prompt"] == prompt.id and it["choice"] in names)
        return next(fitting, None)

    loop.monitor.tell({"prompt": prompt})
    try:
        yield answer
    finally:
        loop.monitor.tell({"prompt": None})


def choose(
    loop: FrameLoop,
    scene: Text | Positioning | ValidationPlot,
    *,
    live: Callable[[], Scene] | None = None,
    until: Callable[[], bool] | None = None,
    needs_gaze: bool = False,
) -> tuple[str, str]:
    """The name of the choice made, and any text sent with it; empty if `until` came true first.

    `live` gives a fresh scene for each frame.
    """
    keys = {choice.key: choice.name for choice in scene.choices}
    for_participant = isinstance(scene, Text) and not scene.for_operator
    # Whatever was pressed before the first flip was not an answer to this.
    loop.frame(scene, needs_gaze=needs_gaze)
    with prompting(loop, Prompt(0, scene.text, scene.choices)) as answer:
        while not (until and until()):
            loop.frame(live() if live else scene, needs_gaze=needs_gaze)
            if command := answer():
                return command["choice"], command.get("text", "").strip()
            for press in loop.presses:
                if press.key in keys:
                    return keys[press.key], ""
            if for_participant:
                loop.keep_focus()
    return "", ""


def type_line(loop: FrameLoop, text: str, *, until: Callable[[], bool] | None = None) -> str | None:
    """A line that the operator types and ends with Return; None if `until` came true first."""
    scene, typed = Text(text, (CONFIRM,), typed="", for_operator=True), ""
    if not loop.typed_ahead:
        loop.frame(scene)
    while not (until and until()):
        if not loop.typed_ahead:
            loop.frame(scene)
        presses, loop.typed_ahead = loop.typed_ahead or loop.presses, []
        for place, press in enumerate(presses):
            if press.key == CONFIRM.key:
                loop.typed_ahead = presses[place + 1 :]
                return typed.strip()
            typed = typed[:-1] if press.key == "backspace" else (typed + press.text)[:MAX_TYPED]
        if typed != scene.typed:
            scene = replace(scene, typed=typed)
    return None
