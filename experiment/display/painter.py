"""How each scene other than a trial's pictures looks."""

import math

from gazerig.experiment.display.canvas import Canvas
from gazerig.experiment.scenes import (
    Choice,
    Positioning,
    Rating,
    Scene,
    Target,
    Text,
    ValidationPlot,
)

WHITE, BLACK, SLATE = (255, 255, 255), (0, 0, 0), (38, 44, 54)
GOOD, BAD, AMBER = (20, 110, 60), (170, 30, 30), (255, 200, 60)
EYE_COLOURS = {"left": (20, 70, 200), "right": (255, 170, 40)}


def paint(canvas: Canvas, scene: Scene, px_per_deg: float) -> None:
    match scene:
        case Target():
            _target(canvas, scene.x_px, scene.y_px, px_per_deg)
        case Text():
            _text(canvas, scene)
        case Rating():
            _rating(canvas, scene)
        case Positioning():
            _positioning(canvas, scene)
        case ValidationPlot():
            _validation(canvas, scene, px_per_deg)


def paint_simulation_mark(canvas: Canvas) -> None:
    x, y = canvas.width / 2, 0.014 * canvas.height
    canvas.text(" SIMULATED TRACKER ", x, y, size=0.5, room=(0.5, 0.03), ink=BLACK, paper=AMBER)


def rating_boxes(canvas: Canvas, steps: int) -> list[tuple[float, float, float]]:
    """Centre and side of each answer's square."""
    pitch = min(0.15 * canvas.height, 0.8 * canvas.width / steps)
    first = canvas.width / 2 - pitch * (steps - 1) / 2
    return [(first + pitch * step, 0.55 * canvas.height, 0.75 * pitch) for step in range(steps)]


def _target(canvas: Canvas, x: float, y: float, px_per_deg: float) -> None:
    canvas.disc(x, y, 0.3 * px_per_deg, BLACK)
    canvas.disc(x, y, max(2.0, 0.08 * px_per_deg), WHITE)
    if canvas.ink != BLACK:
        canvas.disc(x, y, 0.3 * px_per_deg, None, WHITE)


def _choices(canvas: Canvas, choices: tuple[Choice, ...], y: float = 0.92) -> None:
    text = "        ".join(f"{choice.key.upper()}: {choice.label}" for choice in choices)
    if text:
        x, y = canvas.width / 2, y * canvas.height
        canvas.text(f"  {text}  ", x, y, size=0.7, room=(0.94, 0.1), ink=WHITE, paper=SLATE)


def _text(canvas: Canvas, scene: Text) -> None:
    x, height = canvas.width / 2, canvas.height
    if not scene.for_operator:
        canvas.text(scene.text, x, 0.46 * height)
        for choice in scene.choices:
            canvas.text(choice.label, x, 0.9 * height, size=0.8, room=(0.8, 0.1))
        return
    canvas.text("OPERATOR", x, 0.1 * height, size=0.6, room=(0.5, 0.05))
    canvas.text(scene.text, x, 0.42 * height, room=(0.8, 0.5))
    if scene.typed is not None:
        canvas.box(x, 0.74 * height, 0.7 * canvas.width, 0.09 * height, WHITE)
        canvas.text(scene.typed + "|", x, 0.74 * height, room=(0.68, 0.08), ink=BLACK, paper=WHITE)
    _choices(canvas, scene.choices)


def _rating(canvas: Canvas, scene: Rating) -> None:
    canvas.text(scene.question, canvas.width / 2, 0.33 * canvas.height, room=(0.8, 0.28))
    boxes = rating_boxes(canvas, scene.steps)
    for number, (x, y, side) in enumerate(boxes, 1):
        ink, paper = (canvas.paper, canvas.ink) if number == scene.chosen else (None, None)
        canvas.box(x, y, side, side, paper, canvas.ink)
        canvas.text(str(number), x, y, size=1.4, room=(0.04, 0.06), ink=ink, paper=paper)
    for (x, y, side), label in ((boxes[0], scene.low_label), (boxes[-1], scene.high_label)):
        room = min(0.25, (boxes[-1][0] - boxes[0][0]) / canvas.width), 0.09
        canvas.text(label, x, y + side / 2 + 0.05 * canvas.height, size=0.75, room=room)


def _positioning(canvas: Canvas, scene: Positioning) -> None:
    x, y, side = canvas.width / 2, canvas.height / 2, 0.42 * canvas.height
    canvas.text(scene.text, x, 0.16 * canvas.height, room=(0.8, 0.2))
    colour = GOOD if scene.in_range else BAD
    canvas.box(x, y, 1.4 * side, side, None, colour if scene.head else canvas.ink)
    if head := scene.head:
        if math.isfinite(head.x) and math.isfinite(head.y):
            head_x = x + (min(max(head.x, 0), 1) - 0.5) * 1.4 * side
            head_y = y + (min(max(head.y, 0), 1) - 0.5) * side
            canvas.disc(head_x, head_y, 0.22 * side, colour)
            for seen, sign in ((head.left_seen, -1), (head.right_seen, 1)):
                eye_x, eye_y = head_x + sign * 0.085 * side, head_y - 0.04 * side
                canvas.disc(eye_x, eye_y, 0.04 * side, WHITE if seen else None, WHITE)
        if math.isfinite(head.distance_mm):
            canvas.text(f"{head.distance_mm / 10:.0f} cm", x, y + 0.6 * side, room=(0.3, 0.06))
    _choices(canvas, scene.choices)


def _validation(canvas: Canvas, scene: ValidationPlot, px_per_deg: float) -> None:
    errors: dict[tuple[float, float], list[str]] = {}
    for point in scene.points:
        known = math.isfinite(point["accuracy_deg"])
        error = f"{point['accuracy_deg']:.1f}°" if known else "lost"
        target = point["target_x_px"], point["target_y_px"]
        errors.setdefault(target, []).append(f"{point['eye'][0].upper()} {error}")
    for (x, y), lines in errors.items():
        below = 0.04 * canvas.height * (1 if y < 0.8 * canvas.height else -1)
        canvas.text("  ".join(lines), x, y + below, size=0.55, room=(0.14, 0.03))
        _target(canvas, x, y, px_per_deg)
    for point in scene.points:
        if math.isfinite(point["accuracy_deg"]):
            colour = EYE_COLOURS[point["eye"]]
            canvas.disc(point["gaze_x_px"], point["gaze_y_px"], 0.008 * canvas.height, colour)
    # Between the rows of targets, where no layout puts one.
    verdict, _, figures = scene.text.partition("\n")
    x, paper = canvas.width / 2, GOOD if scene.passed else BAD
    canvas.text(f"  {verdict}  ", x, 0.2 * canvas.height, room=(0.9, 0.06), ink=WHITE, paper=paper)
    canvas.text(figures, x, 0.41 * canvas.height, size=0.6, room=(0.9, 0.1))
    _choices(canvas, scene.choices, 0.62)
