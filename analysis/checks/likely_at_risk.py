"""A column that looks like an exposure or a duration. It needs both the name and the values."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from ..phrases import named, phrase
from ..running.run import Run
from ..study.columns import column
from ..study.dataset import dataset
from ..study.guessing.name_words import words_of
from ..study.guessing.rating_rule import is_rating
from ..study.guessing.task import COUNT_WORDS
from ..study.outcome import MIN_CLASS_ROWS
from ..study.study import Study
from ..study.time_at_risk.at_risk import EVENT_WORDS, event_levels, sounds_like_event
from ..study.time_at_risk.at_risk_edits import MOST_ENDS, SHORTER, event_among, how_often_shorter
from ..study.time_at_risk.time_units import UNIT_OF, per_unit, span_of, written_time
from ..study.time_at_risk.watch import Watch, suggested_horizon
from ..tables import column_kind, convert
from ..text import YEARS, quantity
from .finding import Finding, Remedy
from .late_entry import late_entry

# A name is of a length of time if all its words are among these, and not all are fillers. "Years of school" is not.
TIME_WORDS = {
    *UNIT_OF, "time", "duration", "futime", "stime", "survtime", "survival", "surv", "followup", "follow", "lenfol",
    "lifetime", "tte", "ttr", "ttf", "ttp", "stop", "tstop",
}  # fmt: skip
FILLERS = {
    "to", "until", "of", "in", "at", "on", "as", "up", "n", "num", "total", "risk", "watched", "observed", "obs",
    "followed", "active", "subscribed", "tenure", "customer", "member", "employed", "study", "fu", "os", "run",
    "running", "operating", "operation", "service", "insured", "covered", "driven", "flown", "worked", "churn",
    "machine", "engine", "flight", "elapsed", "survived", "last", "or", *EVENT_WORDS,
}  # fmt: skip
AT_RISK = {"person", "patient", "policy", "vehicle", "car", "risk", "earned"}
EXPOSURE_WORDS = {"exposure", "exposures", "expo", "exposed"}
PERSON_TIME = {"pyears", "pyrs", "pyr", "py", "personyears", "persontime", "ptime"}
HEAD_COUNTS = {"holders", "policyholders", "policies", "insured", "population", "pop", "service", "impressions"}
STATUS_WORDS = {"status", "cens", "censor", "censored", "censoring", "cnsr", "delta", "fustat", "event"}
MARKER_WORDS = {*STATUS_WORDS, *EVENT_WORDS, "churn", "arrest"}
MOST_ROWS, FEWEST_ROWS, FEWEST_TIMES = 50_000, 10, 10
# By what power of the exposure the count may grow, where its name is clear and where it is not. In proportion is 1.
GROWTH = {True: (0.25, 1.6), False: (0.6, 1.4)}
LEAST_SPREAD, MANY_ZEROS, SOME_ONES = 0.25, 0.2, 0.02
# Waits for an event spread about as widely as their average, and readings of a clock about half as widely.
WAITS_SPREAD, WAITS_SHORTER = 0.9, 0.55


def check_likely_at_risk(study: Study, run: Run) -> Iterator[Finding]:
    settings = study.settings
    times = [name for name in study.table.frame if _could_be_time(study, name, _is_some_time(name))]
    if settings.exposure is not None or settings.duration is not None or not times:
        return
    used = dataset(study).real_columns
    names = [name for name in times if name in used or name == settings.weight_by]
    names.sort(key=lambda name: not belong_together(settings.target, name))
    markers = [name for name in used if _is_marker(name)]
    # A symptom goes with short times too, but the time is until the event that another column marks.
    free = [
        name
        for name in names
        if _is_marker(settings.target)
        or belong_together(settings.target, name)
        or not any(_duration(study, marker, name) for marker in markers)
    ]
    found = [*(_duration(study, settings.target, name) for name in free), *(_exposure(study, name) for name in names)]
    if settings.target in times:
        markers.sort(key=lambda name: not belong_together(name, settings.target))
        found += [_duration(study, marker, settings.target) for marker in markers]
    yield from [finding for finding in found if finding][:1]


def _is_marker(name: str) -> bool:
    return bool(MARKER_WORDS & set(words_of(name)))


def belong_together(target: str, time: str) -> bool:
    """As death2 and time2, cmv and time_to_cmv, or death and dtime."""
    own = {word.removesuffix("time") for word in words_of(time) if word not in TIME_WORDS | FILLERS - EVENT_WORDS}
    return any(word.startswith(tuple(own)) for word in words_of(target))


def _is_some_time(name: str) -> bool:
    """Such as rfstime, and also overtime."""
    return len(words := words_of(name)) == 1 and words[0].endswith("time")


def _is_its_time(study: Study, target: str, name: str) -> bool:
    """A loose name will do if it points to the event, or if no column has a clear one."""
    has_clear = any(_is_time_name(set(words_of(each))) for each in study.table.frame)
    return _is_some_time(name) and (belong_together(target, name) or not has_clear)


def _could_be_time(study: Study, name: str, is_named: bool = False) -> bool:
    words = set(words_of(name))
    if not words & (TIME_WORDS | EXPOSURE_WORDS | PERSON_TIME | HEAD_COUNTS | {"risk"}) and not is_named:
        return False
    values = column(study, name)
    if column_kind(values) != "number":
        return False
    return bool(values.min() >= 0 and not YEARS[0] <= values.min() <= values.max() <= YEARS[1])


def _is_time_name(words: set[str]) -> bool:
    return bool(words & TIME_WORDS) and words <= TIME_WORDS | FILLERS


def _pairs(study: Study, target: str, name: str) -> tuple[pd.Series, np.ndarray]:
    """The target and the column, where both are known."""
    step = len(study.table.frame) // MOST_ROWS + 1
    cells, values = column(study, target).iloc[::step], column(study, name).to_numpy(float)[::step]
    known = cells.notna().to_numpy() & np.isfinite(values)
    return cells[known], values[known]


def _exposure(study: Study, name: str) -> Finding | None:
    target, words = study.settings.target, set(words_of(name))
    is_person_time = bool(words & PERSON_TIME or (words & AT_RISK and _is_time_name(words - AT_RISK)))
    is_clear = is_person_time or words == {"at", "risk"} or bool(words & EXPOSURE_WORDS)
    # "Year" and "hour" tell when, and "years" and "hours" how long.
    is_length = _is_time_name(words) and not words <= set(UNIT_OF.values())
    if not (is_clear or is_length or (words & HEAD_COUNTS and words <= HEAD_COUNTS | FILLERS)):
        return None
    cells, exposure = _pairs(study, target, name)
    if column_kind(cells) != "number" or len(cells) < FEWEST_ROWS or _could_be_time(study, target):
        return None
    amounts, longer = cells.to_numpy(float), exposure > np.median(exposure)
    longer = longer if longer.any() else exposure == exposure.max()
    if not _could_be_counts(amounts, target, is_clear) or not (is_clear or _varies(exposure)):
        return None
    if min(longer.sum(), (~longer).sum()) < FEWEST_ROWS / 2 or not (exposure * amounts)[~longer].any():
        return None
    low, high = amounts[~longer].mean(), amounts[longer].mean()
    growth = np.log(max(high, low * 1e-9) / low) / np.log(exposure[longer].mean() / exposure[~longer].mean())
    is_beyond_chance = mannwhitneyu(amounts[longer], amounts[~longer], alternative="greater").pvalue < 0.01
    # Deaths can fall as person-years rise, since the young have most of those.
    is_named = is_person_time and COUNT_WORDS & set(words_of(target))
    if not (is_named or (is_beyond_chance and GROWTH[is_clear][0] <= growth <= GROWTH[is_clear][1])):
        return None
    rate = phrase("{} {}", named(target), per_unit(name) or "per unit of " + named(name))
    message = phrase(
        "{} averages {} where {} is over {}, and {} elsewhere. If that is how long or how much was at risk, whatever "
        "goes with it passes for a driver, even where the rate is flat.",
        named(target), quantity(high), named(name), quantity(exposure[~longer].max()), quantity(low),
    )  # fmt: skip
    title, remedy = named(name) + " looks like an exposure", Remedy("Explain " + rate, {"exposure": name})
    return Finding("likely_exposure", "warning", title, message, (name,), {"growth": growth}, remedy)


def _could_be_counts(amounts: np.ndarray, name: str, is_clear: bool) -> bool:
    """Beside a clear exposure, so could yes and no, or a cost that is zero wherever nothing happened."""
    if not np.isfinite(amounts).all() or amounts.min() < 0:
        return False
    is_whole, has_zeros = not (amounts % 1).any(), np.mean(amounts == 0) >= MANY_ZEROS
    is_named = any(word in COUNT_WORDS or per_unit(word) for word in words_of(name))
    if is_clear:
        # A score from 1 to 5 counts nothing.
        return has_zeros or (is_whole and (is_named or not (is_rating(amounts) and amounts.min())))
    # A count that is often 0 is also 1 now and then, and a debt is not.
    return is_whole and amounts.max() > 1 and (is_named or (has_zeros and np.mean(amounts == 1) >= SOME_ONES))


def _varies(times: np.ndarray, spread: float = LEAST_SPREAD) -> bool:
    """Weeks of pregnancy hardly do."""
    return bool(times.std() >= spread * times.mean())


def _duration(study: Study, target: str, name: str) -> Finding | None:
    words, is_marker = set(words_of(name)), _is_marker(target)
    is_time = _is_time_name(words - set(words_of(target)) or words)
    if (
        not (is_time or (is_marker and _is_its_time(study, target, name)))
        or column_kind(column(study, target)) == "date"
    ):
        return None
    cells, times = _pairs(study, target, name)
    if not 2 <= cells.nunique() <= (MOST_ENDS if is_marker else 2) or len(np.unique(times)) < FEWEST_TIMES:
        return None
    labels, levels = convert(cells, "category"), event_levels(study.changed(target=target))
    event = event_among(levels, cells, times)
    happened = (labels == event).to_numpy()
    if min(happened.sum(), (~happened).sum()) < MIN_CLASS_ROWS:
        return None
    shorter, is_clear = how_often_shorter(times, happened)
    # A status may as well be "good" or "bad".
    is_marker = is_marker and (column_kind(cells) == "number" or any(map(sounds_like_event, levels)))
    is_marker = is_marker or any(level.casefold() in ("alive", "censored") for level in levels)
    # A bare "day" or "month" is mostly a place in the calendar, and a bare "duration" that of a loan or a call.
    is_bare = words <= {*UNIT_OF.values(), "of"} or (words == {"duration"} and not _is_status(target))
    is_wait = not is_bare and words & (TIME_WORDS - UNIT_OF.keys()) and _varies(times[happened], WAITS_SPREAD)
    if is_marker and is_time and not is_bare:
        if is_clear and shorter < 0.5:
            return None
    elif not (is_clear and shorter >= (WAITS_SHORTER if is_wait else SHORTER) and _varies(times[happened])):
        return None
    horizon = suggested_horizon(Watch(times, times, happened, np.ones(len(times))), name)
    changes = {"target": target, "duration": name, "horizon": horizon, "class_of_interest": event}
    return late_entry(study, name) or _offer_of_duration(study, changes, times[~happened])


def _is_status(name: str) -> bool:
    return bool(STATUS_WORDS & set(words_of(name)))


def _offer_of_duration(study: Study, changes: dict[str, Any], watched: np.ndarray) -> Finding:
    target, name, horizon = changes["target"], changes["duration"], changes["horizon"]
    span = span_of(name, horizon)
    when = f"within {span}" if span else phrase("by {} {}", named(name), written_time(horizon))
    if target == study.settings.target:
        harm = phrase("{} follows from the outcome, and whatever goes with a short watch looks protective", named(name))
    else:
        harm = "those rows' real times are longer than the table says"
    ends = " to ".join(dict.fromkeys(quantity(end) for end in (watched.min(), watched.max())))
    message = phrase(
        "Where {} is not “{}”, {} is {}. If that is how long they were watched with no event, {}.",
        named(target), changes["class_of_interest"], named(name), ends, harm,
    )  # fmt: skip
    title, remedy = named(name) + " looks like the time until an event", Remedy("Explain the chance " + when, changes)
    return Finding("likely_duration", "warning", title, message, (name, target), {"horizon": horizon}, remedy)
