"""With an exposure or a duration: the rows that it sets aside, and the columns that follow from the time."""

from collections.abc import Iterator

import numpy as np

from ..phrases import each_named, named, phrase
from ..running.run import Run
from ..study.columns import column
from ..study.dataset import dataset, features
from ..study.guessing.name_words import words_of
from ..study.study import Study
from ..study.time_at_risk.at_risk import amounts_of, event_levels, time_at_risk
from ..study.time_at_risk.at_risk_edits import sooner_code
from ..study.time_at_risk.censoring import following_the_time, telling_the_end, within_the_time
from ..study.time_at_risk.time_units import written_time
from ..study.time_at_risk.watch import Watch
from ..text import count, listing, percent, quantity, verb
from .finding import Finding, Remedy, Severity
from .late_entry import late_entry
from .likely_at_risk import MARKER_WORDS, STATUS_WORDS, belong_together
from .target import MANY_SET_ASIDE


def check_time_at_risk(study: Study, run: Run) -> Iterator[Finding]:
    if (name := study.settings.exposure) is not None:
        yield from _without_exposure(study, name)
    if (watch := dataset(study).outcome.watch) and (name := study.settings.duration) is not None:
        if late := late_entry(study, name):
            yield late
        yield from _other_event(study, name)
        yield from _following(study, watch, name, late.columns if late else ())
        yield from _without_duration(study, name)
        yield from _out_of_reach(watch, name)


def _without_exposure(study: Study, name: str) -> Iterator[Finding]:
    amounts, target = amounts_of(study).to_numpy(), study.settings.target
    lacking = ~(time_at_risk(study, name, "exposure") > 0) & ~np.isnan(amounts)
    if rows := int(lacking.sum()):
        share, impossible = rows / len(lacking), np.flatnonzero(lacking & (amounts != 0))
        message = phrase(
            "Set aside: {} ({}) where {} is zero or empty.", count(rows, "row"), percent(share), named(name)
        )
        if len(impossible):
            message += phrase(
                " Yet {} is not zero in {} of them, such as {} in row {}, and no rate counts that.",
                named(target), f"{len(impossible):,}", quantity(amounts[impossible[0]]), f"{impossible[0] + 1:,}",
            )  # fmt: skip
        severity: Severity = "warning" if len(impossible) or share > MANY_SET_ASIDE else "note"
        title = f"{count(rows, 'row')} without an exposure"
        yield Finding("missing_exposure", severity, title, message, (name,), {"rows": rows})


def _other_event(study: Study, name: str) -> Iterator[Finding]:
    """Codes do not say which is the event: in some tables 1 is dead and 2 alive, and in some 1 is censored."""
    target, levels, event = study.settings.target, event_levels(study), dataset(study).outcome.classes[1]
    if "0" in levels and event != "0" and (MARKER_WORDS - STATUS_WORDS) & set(words_of(target)):
        return
    if other := sooner_code(levels, event, column(study, target), time_at_risk(study, name, "duration")):
        message = phrase(
            "“{}” in {} is taken as the event, yet rows with “{}” end clearly sooner, as those with an event tend to. "
            "If that is the event, every direction is the wrong way round.",
            event, named(target), other,
        )  # fmt: skip
        remedy = Remedy(f"Take “{other}” as the event", {"class_of_interest": other})
        severity: Severity = "warning" if study.settings.event is None else "note"
        yield Finding("other_event", severity, f"The event may be “{other}”", message, (target,), {}, remedy)


def _without_duration(study: Study, name: str) -> Iterator[Finding]:
    cells, event = column(study, study.settings.target), dataset(study).outcome.classes[1]
    lacking = np.isnan(time_at_risk(study, name, "duration")) & cells.notna().to_numpy()
    if rows := int(lacking.sum()):
        message = phrase(
            "Set aside: {} ({}) with no value of {}.", count(rows, "row"), percent(lacking.mean()), named(name)
        )
        # Tables often give a time only where the event came.
        is_lopsided = rows >= 5 and cells[lacking].nunique() == 1
        if is_lopsided:
            message += phrase(
                " All have the same {}, which skews the chance of “{}”. Fill in how long they were watched.",
                named(study.settings.target), event,
            )  # fmt: skip
        severity: Severity = "warning" if is_lopsided or lacking.mean() > MANY_SET_ASIDE else "note"
        title = f"{count(rows, 'row')} without a duration"
        yield Finding("missing_duration", severity, title, message, (name,), {"rows": rows})


def _out_of_reach(watch: Watch, name: str) -> Iterator[Finding]:
    if rows := watch.out_of_reach:
        share = rows / len(watch.rows)
        message = phrase(
            "Of some kinds of row, such as the newest, hardly any was watched until {} reached {}. The ranking leaves "
            "out {} such rows ({}), and the observed figures count them. A shorter horizon takes more of them in.",
            named(name), written_time(watch.horizon), f"{rows:,}", percent(share),
        )  # fmt: skip
        severity: Severity = "warning" if share > 0.5 else "note"
        title = f"{count(rows, 'row')} watched too briefly for the horizon"
        yield Finding("short_watch", severity, title, message, (name,), {"rows": rows})


def _following(study: Study, watch: Watch, name: str, told: tuple[str, ...]) -> Iterator[Finding]:
    inputs = features(study, [each for each in dataset(study).real_columns if each not in told])
    for find, source, how in (
        (telling_the_end, study.settings.target, "nearly settles whether the event ever came"),
        (following_the_time, name, "moves in step with how long a row was watched, as a running total does"),
        (within_the_time, name, "stays within how long a row was watched, as the time until another event does"),
    ):
        if not (found := find(watch, inputs)):
            continue
        inputs = [feature for feature in inputs if feature.name not in found]
        title = phrase("{} {} from {}", listing(each_named(found)), verb([*found], "follows", "follow"), named(source))
        # The time until a relapse comes with a column that says whether there was one.
        marks = [f.name for f in inputs if MARKER_WORDS & set(words_of(f.name))] * (find is within_the_time)
        marks = [mark for mark in marks if any(belong_together(mark, time) for time in found)]
        also = phrase(" Whether that came seems to be in {}.", listing(each_named(marks))) if marks else ""
        message = phrase(
            "{} {}.{} Use only what was known when the watch began.", verb([*found], "It", "Each"), how, also
        )
        columns = (*found, *marks)
        remedy = Remedy(f"Leave {verb(columns, 'it', 'them')} out", {"exclude": columns})
        yield Finding("known_later", "warning", title, message, columns, found, remedy)
