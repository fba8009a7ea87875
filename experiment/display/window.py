"""The PsychoPy window."""

import ctypes
import logging
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gazerig.experiment.clock import Clock
from gazerig.experiment.display.base import Display, Press, Refresh
from gazerig.experiment.display.refresh import measure_refresh
from gazerig.experiment.scenes import Pictures, Rating, Scene
from gazerig.session.errors import GazerigError
from gazerig.session.rig import Rig

log = logging.getLogger(__name__)


class NoDisplayError(GazerigError):
    """No window can be opened on this machine."""


class WindowDisplay(Display):
    """A full-screen window on the rig's monitor, which must have the rig's size.

    With `preview` the rig is an imagined one, so the window is scaled down to fit any monitor.
    `texts` are checked for fonts, and `hashes` against each picture as it is read.
    """

    window: Any

    def __init__(
        self,
        rig: Rig,
        clock: Clock,
        *,
        background: tuple[int, int, int] = (128, 128, 128),
        simulated: bool = False,
        preview: bool = False,
        pointer: bool = False,
        texts: Mapping[str, str] | None = None,
        hashes: Mapping[Path, str] | None = None,
    ):
        self._clock, self._simulated, self._always_pointer = clock, simulated, pointer
        self._px_per_deg = rig.geometry.px_per_deg
        self.window, zoom = _open(rig, background, preview, texts or {})
        from gazerig.experiment.display import canvas, keyboard, painter, textures

        self._painter = painter
        self._canvas = canvas.Canvas(self.window, rig.geometry.size_px, zoom, background)
        self._textures = textures.Textures(self._canvas, hashes or {})
        self._keyboard = keyboard.Keyboard(clock)
        self._scene: Scene | None = None
        self._handle = self.window.winHandle
        self._handle.push_handlers(self._keyboard, self)
        self.take_focus()
        self.refresh = measure_refresh(self.window.flip, rig.screen.refresh_hz)
        if clock.speed != 1:
            self.refresh = Refresh(rig.screen.refresh_hz, vsync=False)
        elif not self.refresh.vsync:
            log.warning("The display has no vsync. Trials are timed by the clock, and flagged.")
        elif abs(self.refresh.rate_hz / rig.screen.refresh_hz - 1) > 0.02:
            log.warning(
                "The display runs at %.1f Hz, not the rig's %g Hz. Durations follow the display.",
                self.refresh.rate_hz,
                rig.screen.refresh_hz,
            )
        self.step_s = clock.speed / self.refresh.rate_hz
        self._flipped_s, self._swap_s = clock.now(), 0.0

    def flip(
        self, scene: Scene, *, at_s: float | None = None, draw: Callable[[], Any] | None = None
    ) -> float:
        if self.closed:
            return self._clock.now()
        if self._simulated:
            self._painter.paint_simulation_mark(self._canvas)
        if isinstance(scene, Pictures):
            self._textures.draw(scene)
        else:
            self._painter.paint(self._canvas, scene, self._px_per_deg)
        if draw:
            draw()
        if type(scene) is not type(self._scene):
            self.window.mouseVisible = self._always_pointer or isinstance(scene, Rating)
        if not self.refresh.vsync:
            due_s = self._flipped_s + self.step_s if at_s is None else at_s
            self._clock.sleep(due_s - self._swap_s - self._clock.now())
        asked_s = self._clock.now()
        self._scene = scene
        self.window.flip()
        self._flipped_s = self._clock.now()
        self._swap_s = min(self._flipped_s - asked_s, self.step_s)
        # Presses made while we waited for the refresh belong to the scene before this one.
        self._handle.dispatch_events()
        return self._flipped_s

    def presses(self) -> list[Press]:
        presses, self._keyboard.presses = self._keyboard.presses, []
        return presses

    def prepare(self, pictures: Pictures) -> bool:
        return self._textures.prepare(pictures)

    def prefetch(self, pictures: Pictures) -> None:
        self._textures.prefetch(pictures)

    def take_focus(self) -> None:
        if sys.platform != "win32":
            self._handle.activate()
            return
        # Windows gives the focus only to a thread that shares the input of the window that has it.
        system = ctypes.windll
        owner = system.user32.GetWindowThreadProcessId(system.user32.GetForegroundWindow(), None)
        threads = system.kernel32.GetCurrentThreadId(), owner
        system.user32.AttachThreadInput(*threads, True)
        self._handle.activate()
        system.user32.AttachThreadInput(*threads, False)
        self.focused = system.user32.GetForegroundWindow() == self._handle._hwnd

    def close(self) -> None:
        self._textures.close()
        if self.window:
            self.window.close()

    def on_activate(self) -> None:
        self.focused = True

    def on_deactivate(self) -> None:
        self.focused = False

    def on_close(self) -> bool:
        self.closed = True
        return True  # Handled: the session closes the window once its file is safe.

    def on_mouse_motion(self, x: float, y: float, *_: Any) -> None:
        # pyglet counts points from the bottom left, and a Retina point is several pixels.
        width, height = self._handle.get_size()
        size = self._canvas
        self.pointer_px = x * size.width / width, (height - y) * size.height / height

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        answer = ""
        if isinstance(self._scene, Rating) and self.pointer_px and button == 1:
            boxes = self._painter.rating_boxes(self._canvas, self._scene.steps)
            for number, (box_x, box_y, side) in enumerate(boxes, 1):
                if (
                    max(abs(self.pointer_px[0] - box_x), abs(self.pointer_px[1] - box_y))
                    <= side / 2
                ):
                    answer = str(number)
        self._keyboard.presses.append(Press(self._clock.now(), key=answer, device="mouse"))


def _open(
    rig: Rig, background: tuple[int, int, int], preview: bool, texts: Mapping[str, str]
) -> tuple[Any, float]:
    monitor = find_monitor(rig.screen.index)
    from psychopy import logging as psychopy_logging

    psychopy_logging.console.setLevel(psychopy_logging.ERROR)
    from psychopy import visual

    from gazerig.experiment.display import lettering

    lettering.check_glyphs(texts.items())
    width, height = wanted = rig.geometry.size_px
    zoom = min(1.0, monitor.width / width, monitor.height / height) if preview else 1.0
    size = round(width * zoom), round(height * zoom)
    window = visual.Window(
        size,
        screen=rig.screen.index,
        fullscr=not preview or size == (monitor.width, monitor.height),
        units="pix",
        color=background,
        colorSpace="rgb255",
        winType="pyglet",
        allowGUI=False,
        checkTiming=False,
        autoLog=False,
    )
    window.winHandle.set_caption("gazerig")
    found = tuple(int(side) for side in window.size)
    if not preview and found != wanted:
        window.close()
        raise GazerigError(
            f"The window is {found[0]}x{found[1]} px, and the rig file says {width}x{height}. Set "
            "that resolution with no display scaling, or correct `screen` in the rig file."
        )
    return window, found[0] / width


def find_monitor(index: int) -> Any:
    try:
        from gazerig.experiment.display import lettering

        # First, because on Windows it makes the process see true pixels.
        lettering.start()
        import pyglet.canvas

        monitors = pyglet.canvas.get_display().get_screens()
    except Exception as error:  # pyglet's errors share no base, and one may be an ImportError.
        remedy = " Is DISPLAY set, and OpenGL installed?" if sys.platform == "linux" else ""
        raise NoDisplayError(
            f"No window can be opened ({error}).{remedy} A simulated tracker can run with "
            "--no-window --auto."
        ) from error
    if index >= len(monitors):
        raise GazerigError(
            f"The rig file names screen {index}, and this computer has {len(monitors)}, counted "
            "from 0. Connect the monitor, or correct `screen.index`."
        )
    return monitors[index]
