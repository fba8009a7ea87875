"""The report's methods: the items of Dunn et al., and a summary of the operator's forms."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from gazerig.analysis.cohort import Cohort
from gazerig.analysis.measures import Session
from gazerig.analysis.pipeline.results import Results
from gazerig.analysis.report import page
from gazerig.analysis.trial_quality import WINDOW_S, time_average
from gazerig.analysis.wording import count, number, some

UNKNOWN = "Not recorded"
_INTAKE = {
    "age": "Age",
    "sex": "Sex",
    "glasses": "Glasses or lenses",
    "acuity": "Acuity",
    "colour_vision": "Colour vision",
    "earlier_exposure": "Seen the pictures before",
    "consent": "Consent",
    "distance_mm": "Measured distance (mm)",
    "lighting": "Lighting",
    "operator": "Operator",
}


def methods_section(results: Results) -> page.Section:
    cohort = results.cohort
    used = [it for it, ok in zip(cohort.sessions, cohort.quality["included"], strict=True) if ok]
    items = _dunn_items(results, used or cohort.sessions)
    blocks: list[str] = [
        page.table(
            pd.DataFrame(items, columns=["Item", "Topic", "This study"]),
            "The items of the minimal reporting guideline of Dunn et al. (2023 edition, "
            "doi:10.3758/s13428-023-02187-1). Where sessions differ, brackets give their number.",
        )
    ]
    if any(_form(session) for session in used):
        rows = [
            (title, _summary(_form(session).get(key) for session in used))
            for key, title in _INTAKE.items()
        ]
        caption = f"From the operator's form, for the {count(len(used), 'participant')} used."
        table = page.table(pd.DataFrame(rows, columns=["Question", "Answers"]), caption)
        blocks += [page.heading("Participants"), table]
    inputs = [(it.participant, it.path.name, it.sha256[:16]) for it in cohort.sessions]
    settings = list(_flat(results.settings.model_dump(mode="json")))
    blocks += [
        page.heading("Provenance"),
        page.folded("Settings", page.table(pd.DataFrame(settings, columns=["Setting", "Value"]))),
        page.folded(
            "Session files",
            page.table(
                pd.DataFrame(inputs, columns=["Participant", "File", "SHA-256 begins"]),
                "analysis.json has the whole hash of every session and picture.",
            ),
        ),
    ]
    return page.Section("Methods", blocks)


def _dunn_items(results: Results, sessions: Sequence[Session]) -> list[tuple[str, str, str]]:
    cohort, screen = results.cohort, results.cohort.screen

    def each(value: Any) -> str:
        return _tally(value(session) for session in sessions)

    def tracker(key: str) -> str:
        return each(lambda it: _device(it, key))

    def rate(session: Session) -> str:
        return number(session.summary["sample_rate_hz"] or float("nan"), "{:g} Hz", "")

    measured = _summary(_form(session).get("distance_mm") for session in sessions)
    effective = time_average(cohort.trials, "effective_rate_hz")
    return [
        ("A1", "Maker and model", each(_model)),
        (
            "A2",
            "Software and firmware",
            f"Firmware: {tracker('firmware')}. Tracker's SDK: {tracker('sdk_version')}. "
            f"Software: {each(_software)}.",
        ),
        ("A3", "Tracking technique", tracker("method")),
        (
            "A4",
            "Sampling rate",
            f"{each(rate)}.{number(effective, ' Valid samples arrived at {:.1f} Hz.', '')}",
        ),
        ("A5", "Head restraint", each(lambda it: it.attrs.get("head_restraint"))),
        (
            "A6",
            "Eyes",
            f"Recorded: {each(lambda it: it.attrs.get('eyes'))}. "
            f"Fixations by eye: {_tally(cohort.fixations['eye'])}.",
        ),
        (
            "A7",
            "Quantities",
            f"Gaze on a {screen.width_px} × {screen.height_px} px screen of "
            f"{screen.width_mm:.0f} × {screen.height_mm:.0f} mm, in pixels from the top left, y "
            f"down. Pupil size units: {each(lambda it: it.attrs.get('pupil_units'))}.",
        ),
        ("A8", "Room lighting", each(lambda it: _form(it).get("lighting"))),
        ("A9", "Calibration", _calibration(cohort, sessions)),
        ("A10", "Measurement uncertainty", _uncertainty(cohort)),
        ("A11", "Processing", _processing(results, each(_detector))),
        ("A12", "Data loss", _loss(cohort)),
        ("B1", "Signal latency", "Not measured. It needs a photodiode or an artificial eye."),
        (
            "C1",
            "Eye-to-screen distance",
            f"Nominal (mm): {_summary(it.screen.distance_mm for it in sessions)}; maps use "
            f"{screen.px_per_deg:.1f} px per degree. Measured by the operator: {measured}.",
        ),
    ]


def _calibration(cohort: Cohort, sessions: Sequence[Session]) -> str:
    totals = cohort.quality[["calibrations", "validations", "overrides"]].sum()
    if not totals.any():
        return UNKNOWN
    text = (
        f"{count(totals['calibrations'], 'calibration')} and "
        f"{count(totals['validations'], 'validation')} in all; "
        f"the operator overrode {totals['overrides']}."
    )
    plans = [
        ", ".join(
            f"{key} = {value}"
            for key, value in _flat(session.attrs.get("settings") or {})
            if key.startswith(("calibration", "validation", "fixation_check"))
        )
        for session in sessions
    ]
    return f"{text} Protocol: {_tally(plans)}." if any(plans) else text


def _uncertainty(cohort: Cohort) -> str:
    used = cohort.quality[cohort.quality["included"]]
    measures = {
        "accuracy_deg": "accuracy {:.2f}°",
        "final_accuracy_deg": "accuracy at the end {:.2f}°",
        "validation_rms_s2s_deg": "RMS-S2S on validation targets {:.3f}°",
        "rms_s2s_deg": f"RMS-S2S in the trials ({1000 * WINDOW_S:.0f} ms windows) {{:.3f}}°",
        "std_deg": "STD in the trials {:.3f}°",
    }
    parts = [
        form.format(used[name].mean()) + number(used[name].std(), " (SD {:.2g})", "")
        for name, form in measures.items()
        if used[name].notna().any()
    ]
    return f"Means over participants: {'; '.join(parts)}." if parts else UNKNOWN


def _processing(results: Results, detectors: str) -> str:
    settings = results.settings
    kept = [name.replace("_", " ") for name, wanted in settings.include if wanted]
    return " ".join(
        [
            "One gaze signal from the eyes that passed validation.",
            f"Events: {detectors}; none crosses a gap or a trial's edge.",
            *settings.exclusions.describe(),
            "Practice trials, superseded attempts and fixations begun before the picture "
            f"appeared are left out{f', but for {some(kept)}' if kept else ''}.",
            f"Maps pool fixations by {settings.maps.weight} under a Gaussian with a sigma of "
            f"{settings.maps.sigma_deg:g}°. Intervals on VAC come from {settings.vac.resamples} "
            "bootstrap resamples of the observers.",
        ]
    )


def _loss(cohort: Cohort) -> str:
    trials = cohort.all_trials[cohort.all_trials["included"] | cohort.all_trials["excluded"]]
    lost = time_average(cohort.trials, "data_loss")
    discarded = trials.assign(data_loss=trials["data_loss"].mask(trials["excluded"], 1.0))
    text = (
        f"Excluded: {cohort.quality['excluded'].sum()} of {len(cohort.sessions)} participants "
        f"and, with theirs, {trials['excluded'].sum():,} of {count(len(trials), 'trial')}."
    )
    overall = f"with the excluded trials, {time_average(discarded, 'data_loss'):.1%}"
    return text + number(
        lost,
        f" In the rest, {{:.1%}} of the expected samples were lost (blinks too); {overall}.",
        "",
    )


def _device(session: Session, key: str) -> str:
    return str(session.attrs.get(f"tracker_{key}", ""))


def _model(session: Session) -> str:
    maker, model = _device(session, "maker"), _device(session, "model")
    name = model if model.startswith(maker) else f"{maker} {model}".strip()
    return name or _device(session, "kind")


def _software(session: Session) -> str:
    return ", ".join(f"{name} {it}" for name, it in (session.attrs.get("software") or {}).items())


def _detector(session: Session) -> str:
    if session.detector == "tracker":
        return "as stored by the tracker or its software"
    thresholds = ", ".join(f"{name} = {value:g}" for name, value in session.thresholds.items())
    return f"the {session.detector} detector{f' with {thresholds}' if thresholds else ''}"


def _form(session: Session) -> Mapping[str, Any]:
    return session.attrs.get("intake") or {}


def _answer(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "" if value is None else " ".join(str(value).split())
    return UNKNOWN.lower() if text in ("", "unknown") else text


def _tally(values: Iterable[Any]) -> str:
    """The one value, or each with its count. Spellings that differ only in case are one."""
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for value, times in Counter(values).items():
        counts[spelling.setdefault(_answer(value).casefold(), _answer(value))] += times
    if len(counts) <= 1:
        return next(iter(counts), "none")
    return some((f"{value} ({times:,})" for value, times in counts.most_common()), 8)


def _summary(values: Iterable[Any]) -> str:
    """Range, mean and SD where all the answers given are numbers, else a tally."""
    answers = [_answer(value) for value in values]
    given = [answer for answer in answers if answer != UNKNOWN.lower()]
    if not given or not all(re.fullmatch(r"\d+([.,]\d{1,2}|\.\d+)?", answer) for answer in given):
        return _tally(answers)
    numbers = pd.Series([float(answer.replace(",", ".")) for answer in given])
    text = f"{numbers.min():g}"
    if numbers.nunique() > 1:
        text += f" to {numbers.max():g}, mean {numbers.mean():.1f}, SD {numbers.std():.1f}"
    missing = len(answers) - len(given)
    return text + f"; not recorded for {missing}" * bool(missing)


def _flat(tree: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, str]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, "–" if value in (None, []) else _answer(value)
