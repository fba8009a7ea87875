"""The report's heat maps, and its viewer for scanpaths and replays."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from gazerig.analysis.measures import TRACE_HZ, TRACE_LOST
from gazerig.analysis.pipeline.results import Results
from gazerig.analysis.placement import INPUT_PLACE, PLACE
from gazerig.analysis.report import page
from gazerig.analysis.trial_quality import median
from gazerig.analysis.wording import SIMULATED, count, number

MAX_TRACE_POINTS = 1_500_000
"""Beyond this the gaze traces are thinned, which keeps them under 8 MB of the page."""


def maps_section(results: Results) -> page.Section:
    """The gallery. It holds each picture once; the viewer draws from it."""
    maps, vac = results.maps.set_index("stimulus"), results.complexity.views.set_index("stimulus")
    scores = results.ratings.set_index("stimulus")["score"]
    cards = []
    for name, picture in results.cohort.pictures.items():
        record = results.records[name]
        card = {"name": name, "size": picture.size_px, "heat": "", "facts": ""}
        for part in ("picture", "input"):
            data = record["thumbnail"].get(part)
            card[part] = page.data_uri(data, "image/jpeg") if data else ""
        if name in maps.index:
            card["heat"] = page.data_uri(record["heat"]["layer"], "image/png")
            facts = [
                f"n = {maps.loc[name, 'observers']}",
                number(maps.loc[name, "congruency"], "IOC {:.2f}", ""),
                number(vac["vac"].get(name, np.nan), "VAC {:.1f}", ""),
                number(scores.get(name, np.nan), "score {:.1f}", ""),
            ]
            card["facts"] = " · ".join(filter(None, facts))
        cards.append(card)
    if not cards:
        return page.Section("Heat maps", ["No trial names a picture, so there are no maps."])
    weight = "weighted by duration" if results.settings.maps.weight == "duration" else "unweighted"
    text = (
        f"Everyone's fixations on each of {count(len(maps), 'picture')}, {weight}, under a "
        f"Gaussian of {results.settings.maps.sigma_deg:g}°. Each map is scaled to its own peak. "
        "n counts the observers who fixated the picture. Inter-observer congruency (IOC) is the "
        "share of one person's fixations that fall in the top quarter of everyone else's map"
        + number(median(maps["congruency"]), "; chance is 0.25 and the median here {:.2f}", "")
        + ". Choose a picture to see its scanpaths."
    )
    gallery = page.templates().get_template("maps.html").render(cards=cards)
    return page.Section("Heat maps", [text, Markup(gallery)])


def replay_section(results: Results) -> page.Section:
    """Every trial that was shown, those left out included, packed for `viewer.js`."""
    cohort = results.cohort
    trials, fixations = cohort.all_trials, cohort.all_fixations
    if not (trials["duration_s"] > 0).any():
        return page.Section("Scanpaths and replay", [])
    points = np.concatenate([session.trace_points for session in cohort.sessions])
    trace = np.concatenate([session.trace for session in cohort.sessions])
    stride = max(1, -(-len(trace) // MAX_TRACE_POINTS))
    step = np.arange(len(trace)) - (np.cumsum(points) - points).repeat(points)
    row = fixations["row"].to_numpy()
    people, pictures = pd.Index(cohort.quality["participant"]), pd.Index(list(cohort.pictures))
    reason, reasons = pd.factorize(trials["reason"])
    places = trials[[*PLACE, *INPUT_PLACE]].fillna(0).round(1).to_numpy()
    places, place = np.unique(places, axis=0, return_inverse=True)
    data = {
        "screen": cohort.screen.size_px,
        "pxPerDeg": cohort.screen.px_per_deg,
        "mark": SIMULATED * cohort.simulated,
        "people": list(people),
        "pictures": list(pictures),
        "reasons": list(reasons),
        "places": places.tolist(),
        "traceHz": TRACE_HZ / stride,
        "lost": TRACE_LOST,
        "columns": {
            "person": _pack(people.get_indexer(trials["participant"]), "Int32"),
            "picture": _pack(pictures.get_indexer(trials["stimulus"]), "Int32"),
            "number": _pack(trials["trial"], "Int32"),
            "reason": _pack(reason, "Int32"),
            "place": _pack(place, "Int32"),
            "seconds": _pack(trials["duration_s"], "Float32"),
            "rating": _pack(trials["rating"], "Float32"),
            "firstFixation": _pack(np.searchsorted(row, np.arange(len(trials) + 1)), "Int32"),
            "firstPoint": _pack(np.append(0, np.cumsum(-(-points // stride))), "Int32"),
            "trace": _pack(trace[step % stride == 0], "Int16"),
            "x": _pack(fixations["x_px"].clip(-30_000, 30_000).round(), "Int16"),
            "y": _pack(fixations["y_px"].clip(-30_000, 30_000).round(), "Int16"),
            "onset": _pack(fixations["onset_s"] - trials["onset_s"].to_numpy()[row], "Float32"),
            "duration": _pack(fixations["duration_s"], "Float32"),
            "early": _pack(fixations["reason"] != trials["reason"].to_numpy()[row], "Uint8"),
        },
    }
    text = (
        "Circles are fixations, numbered in order, with areas that follow their durations. A "
        "dashed one was already under way when the picture appeared, and does not count."
    )
    if len(trace):
        text += f" The thin line is the gaze itself, thinned to {TRACE_HZ / stride:.3g} Hz."
    viewer = page.templates().get_template("viewer.html").render(data=data)
    return page.Section("Scanpaths and replay", [text, Markup(viewer)])


def _pack(values: Any, kind: str) -> tuple[str, str]:
    """The name of a JavaScript typed array, and its bytes in base64."""
    array = np.asarray(values).astype(np.dtype(kind.lower()).newbyteorder("<"))
    return f"{kind}Array", base64.b64encode(array.tobytes()).decode()
