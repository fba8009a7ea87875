"""How one synthetic person differs from the next."""

from dataclasses import dataclass

from gazerig.hardware_sim.chance import dice

UNTRACKABLE_SHARE = 0.04


@dataclass(frozen=True)
class Traits:
    """Times are medians. A ratio of 1 is the typical person."""

    trackable: bool
    fixation_s: float
    latency_s: float
    saccade_duration_ratio: float
    oscillation_ratio: float
    drift_deg: float
    blinks_per_s: float
    blink_s: float
    pupil_mm: float
    seat_mm: tuple[float, float, float]
    sway_mm: float
    exploring: float
    noise_ratio: float
    error_ratio: float
    dropout_ratio: float
    rating_bias: float
    rating_gain: float
    rating_noise: float
    response_s: float
    words_per_s: float


def draw_traits(seed: int, trackable: bool | None) -> Traits:
    """docs/simulator.md says which of these come from recordings and which are assumed."""
    draw = dice(seed, "traits")
    by_chance = draw.random() >= UNTRACKABLE_SHARE
    return Traits(
        trackable=by_chance if trackable is None else trackable,
        fixation_s=draw.skewed(0.182, 0.14),
        latency_s=draw.skewed(0.2, 0.1),
        saccade_duration_ratio=draw.skewed(1, 0.08),
        oscillation_ratio=draw.skewed(1, 0.35),
        drift_deg=draw.skewed(0.12, 0.2),
        blinks_per_s=min(draw.skewed(0.1, 0.6), 0.5),
        blink_s=draw.skewed(0.12, 0.2),
        pupil_mm=draw.skewed(3.8, 0.14),
        seat_mm=(draw.gauss(0, 12), draw.gauss(0, 10), draw.gauss(0, 12)),
        sway_mm=draw.skewed(5, 0.4),
        exploring=min(draw.skewed(0.09, 0.35), 0.4),
        noise_ratio=draw.skewed(1, 0.25),
        error_ratio=draw.skewed(1, 0.12),
        dropout_ratio=draw.skewed(1, 0.6),
        rating_bias=draw.gauss(0, 0.07),
        rating_gain=draw.skewed(1, 0.15),
        rating_noise=draw.skewed(0.13, 0.25),
        response_s=draw.skewed(1.4, 0.25),
        words_per_s=draw.skewed(3.8, 0.18),
    )
