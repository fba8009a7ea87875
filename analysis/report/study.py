"""The report of `gazerig analyze`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from gazerig.analysis.cohort import Cohort
from gazerig.analysis.pipeline.results import Results
from gazerig.analysis.report import page
from gazerig.analysis.report.charts import Figures
from gazerig.analysis.report.complexity import complexity_section
from gazerig.analysis.report.methods import methods_section
from gazerig.analysis.report.quality import quality_section
from gazerig.analysis.report.responses import areas_section, ratings_section
from gazerig.analysis.report.viewer import maps_section, replay_section
from gazerig.analysis.trial_quality import median, time_average
from gazerig.analysis.wording import count, number

_NOTES_SHOWN = 6


def write_study_report(results: Results, faults: list[str], place: Callable[[str], Path]) -> None:
    """Write `report.html` and `figures/`. `place` says where a file of a given name goes."""
    cohort = results.cohort
    figures = Figures(place, simulated=cohort.simulated)
    sections = [
        _overview(results, faults),
        quality_section(results, figures),
        maps_section(results),
        replay_section(results),
        complexity_section(results, figures),
        ratings_section(results, figures),
        areas_section(results),
        methods_section(results),
    ]
    page.write_report(
        place("report.html"),
        title=f"Eye-tracking results: {cohort.protocol}",
        subtitle=_describe(cohort),
        sections=[section for section in sections if section.blocks],
        simulated=cohort.simulated,
    )


def write_index(path: Path, cohorts: Mapping[str, Cohort], faults: list[str]) -> None:
    """The page that leads to the reports of cohorts that could not be pooled."""
    link = Markup('<a href="{}/report.html">{}</a>: {}')
    blocks = [
        *map(page.note, faults),
        "These sessions are of different protocols or screens, so they are not pooled. "
        "Each kind has its own report, maps and tables.",
        page.bullets(link.format(quote(name), name, _describe(it)) for name, it in cohorts.items()),
    ]
    simulated = any(cohort.simulated for cohort in cohorts.values())
    sections = [page.Section("Reports", blocks)]
    page.write_report(path, title="Eye-tracking results", sections=sections, simulated=simulated)


def _describe(cohort: Cohort) -> str:
    screen = cohort.screen
    return (
        f"{count(len(cohort.sessions), 'session')} on a {screen.width_px} × {screen.height_px} px "
        f"screen at {screen.px_per_deg:.1f} px per degree"
    )


def _overview(results: Results, faults: list[str]) -> page.Section:
    cohort = results.cohort
    trials, fixations = cohort.trials, cohort.fixations
    facts = {
        "Participants used": f"{cohort.quality['included'].sum()} of {len(cohort.sessions)}",
        "Trials used": f"{len(trials):,} of {cohort.quality['trials'].sum():,}",
        "Pictures": f"{len(results.maps):,}",
        "Fixations": f"{len(fixations):,}",
        "Mean accuracy": number(trials["accuracy_deg"].mean(), "{:.2f}°"),
        "Data loss": number(time_average(trials, "data_loss"), "{:.1%}"),
    }
    remarks = [*faults, *cohort.notes]
    rest = remarks[_NOTES_SHOWN:]
    blocks: list[str] = [page.facts(facts), *map(page.note, remarks[:_NOTES_SHOWN])]
    if rest:
        blocks.append(page.folded(count(len(rest), "more note"), *map(page.note, rest)))
    if len(fixations):
        amplitude = median(cohort.saccades["amplitude_deg"])
        blocks.append(
            f"A trial holds {len(fixations) / len(trials):.1f} fixations on average. The median "
            f"fixation lasts {1000 * median(fixations['duration_s']):.0f} ms"
            f"{number(amplitude, ' and the median saccade covers {:.1f}°', '')}."
        )
    else:
        blocks.append(page.note("No fixation counts, so there are no pooled results."))
    return page.Section("Overview", blocks)
