"""The numbers that set one tracker apart from another."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class DeviceModel:
    """For the typical person; docs/simulator.md gives each number's source.

    `noise_deg` is the deviation on each axis, and `noise_memory` the correlation of one sample's
    noise with the next one's. `accuracy_deg` is the median error of a calibration that went well.
    `slip_deg` is how far it has typically drifted after ten minutes. A step of 0 means no rounding.
    """

    name: str
    maker: str
    rate_hz: float
    latency_s: float
    noise_deg: float
    noise_memory: float
    accuracy_deg: float
    slip_deg: float
    poor_calibrations: float
    failed_calibrations: float
    dropouts_per_s: float
    dropout_s: float
    clock_drift_ppm: float
    round_trip_s: float
    stamp_step_s: float
    gaze_step_px: float
    distance_step_mm: float
    pupil_units: str
    pupil_noise_mm: float
    head_box_mm: tuple[float, float]
    distance_range_mm: tuple[float, float] | None
    reports_events: bool
    needs_sticker: bool

    def perfect(self) -> "DeviceModel":
        """The same device with no noise, error, dropout, failure or clock drift. For tests."""
        return replace(
            self,
            noise_deg=0,
            accuracy_deg=0,
            slip_deg=0,
            poor_calibrations=0,
            failed_calibrations=0,
            dropouts_per_s=0,
            clock_drift_ppm=0,
            round_trip_s=0,
            pupil_noise_mm=0,
        )


EYELINK = DeviceModel(
    name="EyeLink 1000 Plus",
    maker="SR Research",
    rate_hz=500,
    latency_s=0.003,
    noise_deg=0.014,
    noise_memory=0.8,
    accuracy_deg=0.35,
    slip_deg=0.3,
    poor_calibrations=0.08,
    failed_calibrations=0.03,
    dropouts_per_s=0.02,
    dropout_s=0.02,
    clock_drift_ppm=20,
    round_trip_s=0.0002,
    stamp_step_s=0.0005,
    gaze_step_px=0.1,
    distance_step_mm=0.1,
    pupil_units="arbitrary (area)",
    pupil_noise_mm=0.004,
    head_box_mm=(400, 400),
    distance_range_mm=None,
    reports_events=True,
    needs_sticker=True,
)

T120 = DeviceModel(
    name="T120",
    maker="Tobii",
    rate_hz=120,
    latency_s=0.03,
    noise_deg=0.2,
    noise_memory=0.1,
    accuracy_deg=0.5,
    slip_deg=0.25,
    poor_calibrations=0.08,
    failed_calibrations=0.03,
    dropouts_per_s=0.15,
    dropout_s=0.025,
    clock_drift_ppm=40,
    round_trip_s=0.0008,
    stamp_step_s=1e-6,
    gaze_step_px=0,
    distance_step_mm=0,
    pupil_units="mm",
    pupil_noise_mm=0.025,
    head_box_mm=(300, 220),
    distance_range_mm=(500, 800),
    reports_events=False,
    needs_sticker=False,
)
