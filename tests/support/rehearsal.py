"""Whole sessions in virtual time, with a test playing the operator where it wants to."""

import math
from dataclasses import replace
from unittest import mock

import numpy as np
from PIL import Image

from gazerig.experiment.display.base import Press
from gazerig.hardware_sim.autopilot import Autopilot
from gazerig.protocols import launching, resume_session, run_session
from gazerig.session import load_session

VIRTUAL = {"auto": True, "window": False, "speed": math.inf}


def make_pictures(folder, count=4, *, practice=0, size=(320, 240)):
    """A set that suits both studies: each picture has an object and an input."""
    (folder / "inputs").mkdir(parents=True)
    rows = ["stimulus,object,input,practice"]
    for number in range(count + practice):
        name, source = f"p{number}.png", f"inputs/i{number // 2}.png"
        for file, seed in ((name, number), (source, 100 + number // 2)):
            pixels = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), np.uint8)
            Image.fromarray(pixels).resize(size).save(folder / file)
        rows.append(f"{name},o{number // 2},{source},{int(number >= count)}")
    (folder / "stimuli.csv").write_text("\n".join(rows), "utf-8")
    return folder


class Cue:
    """`act` happens once, `after_s` into the `nth` scene of class `kind` whose text has `text`.

    It is a list of keys and console commands, or a function of the rehearsal.
    """

    def __init__(self, kind, act, *, nth=1, after_s=0.3, text=""):
        self.kind, self.act, self.left, self.after_s, self.text = kind, act, nth, after_s, text
        self.due_s = math.inf


class Rehearsal:
    """The autopilot plays on, except where a cue gets in first. It is also the console."""

    def __init__(self, folder, *cues):
        self.folder, self.cues = folder, list(cues)
        self.scenes, self.state, self.alerts = [], {}, set()
        self.keys, self.sent = [], []
        self.device = self.outcome = None

    def run(self, protocol="views3d", **options):
        if not (stimuli := self.folder / "pictures").exists():
            make_pictures(stimuli)
        given = {"participant": "P01", "tracker": "sim", "stimuli": stimuli}
        return self._play(run_session, protocol, out=self.folder / "out", **given | options)

    def resume(self, **options):
        return self._play(resume_session, self.folder / "out", **options)

    def texts(self):
        return [scene.text for scene in self.scenes if hasattr(scene, "text")]

    def update(self, state):
        self.state.update(state)
        self.alerts |= set(state.get("alerts", ()))

    def commands(self):
        sent, self.sent = self.sent, []
        return sent

    def _play(self, function, *args, **options):
        rehearsal, record = self, launching.record_session

        class Cued(Autopilot):
            def see(self, scene, time_s):
                super().see(scene, time_s)
                rehearsal._see(scene, time_s)

            def presses(self, time_s):
                return rehearsal._presses(time_s) or super().presses(time_s)

        def with_console(run):
            return record(replace(run, console=self))

        with mock.patch.multiple(launching, Autopilot=Cued, record_session=with_console):
            on_device = lambda device: setattr(self, "device", device)  # noqa: E731
            self.outcome = function(*args, on_device=on_device, **VIRTUAL | options)
        assert not self.cues, "a cue never came"
        return load_session(self.outcome.path)

    def _see(self, scene, time_s):
        self.scenes.append(scene)
        for cue in self.cues:
            if isinstance(scene, cue.kind) and cue.text in getattr(scene, "text", ""):
                cue.left -= 1
                if cue.left == 0:
                    cue.due_s = time_s + cue.after_s

    def _presses(self, time_s):
        assert time_s < 7200, f"the session is stuck at {self.scenes[-1]}"
        for cue in [cue for cue in self.cues if cue.due_s <= time_s]:
            self.cues.remove(cue)
            for item in (cue.act(self) or []) if callable(cue.act) else cue.act:
                (self.sent if isinstance(item, dict) else self.keys).append(item)
        keys, self.keys = self.keys, []
        return [Press(time_s, key, key if len(key) == 1 else "") for key in keys]


def attempts(session):
    return list(session.trials[["trial", "attempt", "status"]].itertuples(index=False, name=None))


def each_trial_once(session):
    done = session.trials[session.trials["status"] == "complete"]
    rest = set(session.trials["status"]) - {"complete", "superseded"}
    rising = (np.diff(session.samples["time_s"]) > 0).all()
    return sorted(done["trial"]) == list(session.plan["trial"]) and not rest and rising
