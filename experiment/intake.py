"""The form for what only the operator knows."""

import math
from collections.abc import Mapping
from typing import Any

from gazerig.experiment.console.state import Prompt, Question
from gazerig.experiment.dialogs import prompting, type_line
from gazerig.experiment.loop import FrameLoop
from gazerig.experiment.scenes import Choice
from gazerig.experiment.settings import ProtocolSettings
from gazerig.session.errors import GazerigError

_SUBMIT = Choice("submit", "return", "start")
_YES_NO = ("yes", "no")
# Further from the rig's distance than this, degrees would be wrong.
_DISTANCE_TOLERANCE = 0.15


class Form:
    """`given` are answers from the command line. They are checked at once and not asked again.

    Only a tracker that `measures_distance` lets the participant sit anywhere in the study's range.
    """

    def __init__(
        self,
        settings: ProtocolSettings,
        distance_mm: float,
        given: Mapping[str, Any],
        *,
        ask: bool = True,
        measures_distance: bool = False,
    ):
        slack = _DISTANCE_TOLERANCE * distance_mm
        nearest, farthest = settings.distance_mm or (math.nan, math.nan)
        if not (measures_distance and nearest <= distance_mm <= farthest):
            nearest, farthest = distance_mm - slack, distance_mm + slack
        self._ranges = {"distance_mm": (nearest, farthest), "age": (0.0, 120.0)}
        vision, more = settings.vision_check, settings.ask_demographics
        asked = {
            Question("operator", "Operator's initials", required=True): True,
            Question("consent", "Has the participant given consent?", _YES_NO, required=True): True,
            Question("glasses", "Glasses or lenses", ("none", "glasses", "lenses")): True,
            Question("acuity", "Visual acuity, such as 20/20", required=True): vision,
            Question(
                "colour_vision", "Colour vision", ("normal", "deficient"), required=True
            ): vision,
            Question("lighting", "Room lighting"): True,
            Question("distance_mm", "Measured distance from eyes to screen, in mm"): True,
            Question("age", "Age in years"): more,
            Question("sex", "Sex", ("female", "male", "other")): more,
            Question("earlier_exposure", "Taken part in such a study before?", _YES_NO): more,
        }
        known = {question.name: question for question in asked}
        self.answers: dict[str, Any] = {}
        for name, value in given.items():
            if name not in known:
                raise GazerigError(f"The form has no field `{name}`. It has: {', '.join(known)}.")
            if error := self._take(known[name], str(value)):
                raise GazerigError(f"The form's `{name}` is {value!r}. {error}")
        self._open = [it for it, wanted in asked.items() if ask and wanted and it.name not in given]

    @property
    def refused(self) -> bool:
        return self.answers.get("consent") == "no"

    def fill_in(self, loop: FrameLoop) -> None:
        """Ask what is open: a field at a time in the window, or all at once on the console."""
        errors: dict[str, str] = {}
        while self._open and not self.refused:
            question = self._open[0]
            prompt = Prompt(0, "Before the session", (_SUBMIT,), tuple(self._open), errors)
            with prompting(loop, prompt) as answer:
                text = _as_screen(question, errors.get(question.name, ""))
                line = type_line(loop, text, until=lambda: answer() is not None)
                submitted = answer()
            if line is not None:
                asked, values = [question], {question.name: line}
            else:
                asked, values = self._open, submitted.get("values", {}) if submitted else {}
            problems = {it.name: self._take(it, values.get(it.name, "")) for it in asked}
            errors = {name: problem for name, problem in problems.items() if problem}
            self._open = [it for it in self._open if it not in asked or it.name in errors]

    def _take(self, question: Question, typed: str) -> str:
        """Store the answer, or say what is wrong with it."""
        value: Any = typed.strip()
        if not value:
            return "This is needed." if question.required else ""
        if question.options:
            fitting = [option for option in question.options if option.startswith(value.lower())]
            if len(fitting) != 1:
                return f"Answer {' or '.join(question.options)}."
            value = fitting[0]
        elif question.name in self._ranges:
            low, high = self._ranges[question.name]
            try:
                value = float(value.replace(",", "."))
            except ValueError:
                value = math.nan
            if not low <= value <= high:
                seat = ", and seat the participant so" * (question.name == "distance_mm")
                return f"Give a number from {low:.0f} to {high:.0f}{seat}."
        self.answers[question.name] = value
        return ""


def _as_screen(question: Question, error: str) -> str:
    hints = [" / ".join(question.options), "" if question.required else "may be left empty"]
    return "\n\n".join(filter(None, [question.label, "; ".join(filter(None, hints)), error]))
