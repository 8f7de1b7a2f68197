"""An exposure or a duration, turned into an ordinary outcome with weights."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError, nearest_name_hint
from ...phrases import named, phrase
from ...running.run import Run
from ...tables import column_kind, convert
from ...text import count, listing, quantity
from ..columns import column
from ..feature import Feature
from ..guessing.name_words import words_of
from ..outcome import MIN_CLASS_ROWS, YES_WORDS, Outcome, read_outcome
from ..settings import COLUMNS, Settings
from ..splitting.times import times_of
from ..study import Study, result
from .censoring import still_watched
from .time_units import per_unit, span_of, written_time
from .watch import Watch, suggested_horizon

EVENT_WORDS = {
    "event", "dead", "death", "died", "deceased", "failed", "failure", "left", "churned", "cancelled", "canceled",
    "closed", "relapse", "relapsed", "recurrence", "recur", "defaulted", "default", "terminated", "lapsed",
    "resigned",
}  # fmt: skip
NO_EVENT_WORDS = {
    "no", "not", "n", "false", "none", "censored", "alive", "living", "active", "current", "open", "stayed",
}  # fmt: skip
SPARED_WORDS = {"censored", "cnsr", "alive", "active", "survived", "retained", "stayed"}
OTHER_ENDS = "any other"
# Rows are out of reach if their chance of being watched until the horizon is under this part of the usual one.
LEAST_REACH = 0.1


def check_together(settings: Settings) -> None:
    """Refuse the settings that make no sense together."""
    name, role = settings.exposure or settings.duration, "exposure" if settings.exposure else "duration"
    if settings.horizon is not None and settings.duration is None:
        raise InputError("A horizon needs a duration: name the column that says how long each row was watched.")
    if name is None:
        return
    if settings.exposure and settings.duration:
        raise InputError("Use an exposure or a duration, not both: the one is for a count, and the other for an event.")
    if name == settings.target:
        kind = "what was counted" if settings.exposure else "whether the event happened"
        raise InputError(f'"{name}" is the target, so it cannot also be the {role}. The target says {kind}.')
    if name == settings.weight_by:
        raise InputError(f'"{name}" is the {role}, so it cannot also weigh the rows. Clear the row weights.')
    if settings.duration and name in (settings.time_by, settings.group_by):
        raise InputError(f'"{name}" is the duration, so it cannot also split the rows. Split by when they began.')
    explained = "a rate" if settings.exposure else "the chance of an event"
    if settings.top_boxes or settings.task == ("classification" if settings.exposure else "regression"):
        raise InputError(f'With the {role} "{name}", {explained} is explained. For another task, clear the {role}.')
    if settings.exposure and settings.target_scale == "log":
        raise InputError(
            "A rate has no log scale, on which a short exposure would look like a low rate. Keep it plain."
        )


def check_not_duration(settings: Settings, name: str) -> None:
    """For a column that is to part the rows."""
    if name == settings.duration:
        raise InputError(f'"{name}" is the duration, which follows from the event. Choose another column.')


def outcome_at_risk(study: Study) -> Outcome:
    """With a duration, it still lacks the horizon: it says whether the event came at all."""
    return _rate(study) if study.settings.exposure else _event(study)


def time_at_risk(study: Study, name: str, role: str) -> np.ndarray:
    """The column's numbers, with NaN where there is none."""
    cells = column(study, name)
    if column_kind(cells) != "number":
        holds = (
            "dates. Add a column of the time between two" if column_kind(cells) == "date" else "none. Choose another"
        )
        raise InputError(f'The {role} must be numbers, and "{name}" holds {holds}.')
    values = cells.to_numpy(float)
    if (negative := np.flatnonzero(values < 0)).size:
        raise InputError(
            f'The {role} cannot be negative, and "{name}" is {quantity(values[negative[0]])} in row '
            f"{negative[0] + 1:,} ({count(len(negative), 'row')} in all). Correct them, or mark them as gaps."
        )
    values = np.where(np.isfinite(values), values, np.nan)
    if not (values > 0).any():
        raise InputError(f'No row has a value above zero in "{name}", so it cannot be the {role}. Choose another.')
    return values


def _rate(study: Study) -> Outcome:
    settings, amounts = study.settings, amounts_of(study)
    exposure = time_at_risk(study, str(settings.exposure), "exposure")
    rates = (amounts / np.where(exposure > 0, exposure, np.nan)).rename(f"{settings.target} / {settings.exposure}")
    outcome = read_outcome(rates, "regression")
    weights = np.where(outcome.usable, exposure / exposure[outcome.usable].max(), 0)
    return replace(
        outcome, weights=weights / weights[outcome.usable].mean(), missing=int(amounts.isna().sum()), is_rate=True
    )


def amounts_of(study: Study) -> pd.Series:
    """What an exposure divides. Yes and no count as 1 and 0."""
    cells = column(study, study.settings.target)
    if column_kind(cells) == "number":
        return cells.astype(float).where(np.isfinite(cells))
    if cells.nunique() != 2 or column_kind(cells) == "date":
        raise InputError(f'An exposure needs a count or an amount as the target, and "{cells.name}" is neither.')
    labels = convert(cells, "category")
    event = likely_event(list(labels.dropna().unique().sort_values()))
    return (labels == event).astype(float).where(labels.notna())


def likely_event(levels: Sequence[str], name: str = "") -> str:
    """Of two levels: the one that sounds like an event, else the later, as 1 after 0. Under "alive", the other."""
    event = max(reversed(levels), key=sounds_like_event)
    is_reversed = event.casefold() in YES_WORDS and SPARED_WORDS & set(words_of(name))
    return next(level for level in levels if level != event) if is_reversed else event


def sounds_like_event(level: str) -> int:
    """1 for "dead" or "yes", -1 for "alive" or "no", and 0 for a code or any other word."""
    words = set(words_of(level))
    return -1 if words & NO_EVENT_WORDS else int(bool(words & EVENT_WORDS) or level.casefold() in YES_WORDS - {"1"})


def _event(study: Study) -> Outcome:
    target, event = study.settings.target, study.settings.event
    times = time_at_risk(study, str(study.settings.duration), "duration")
    levels = event_levels(study)
    if len(levels) < 2 or (event is None and len(levels) > 2):
        found = f"{len(levels):,} values: {listing(levels, 5)}" if len(levels) > 1 else "only one value, or none"
        cure = "Choose the one that is the event as the class of interest, or" if len(levels) > 2 else "Choose"
        raise InputError(
            f'With a duration, the target says whether the event happened, and "{target}" has {found}. '
            f"{cure} another target."
        )
    if event is not None and event not in levels:
        raise InputError(f'"{target}" is never "{event}", so that is no event. {nearest_name_hint(event, levels)}')
    labels, event = convert(column(study, target), "category"), likely_event(levels, target) if event is None else event
    others = [level for level in levels if level != event]
    usable, classes = labels.notna().to_numpy() & ~np.isnan(times), (OTHER_ENDS if others[1:] else others[0], event)
    return Outcome("classification", (labels == event).to_numpy(np.int32), usable, int(labels.isna().sum()), classes)


@result(*COLUMNS)
def event_levels(study: Study, run: Run) -> tuple[str, ...]:
    """The target's values, any of which could be the event."""
    cells = column(study, study.settings.target)
    if column_kind(cells) == "date":
        raise InputError(f'The target "{cells.name}" holds dates. Choose one that says whether the event happened.')
    return tuple(convert(cells, "category").cat.remove_unused_categories().cat.categories)


def within_horizon(
    study: Study, outcome: Outcome, rows: np.ndarray, inputs: Sequence[Feature]
) -> tuple[Outcome, np.ndarray]:
    """Whether the event came in time, on the rows where that is known. Each also stands for its like that were lost."""
    name, own = str(study.settings.duration), outcome.weights_or_ones(rows)
    times = time_at_risk(study, name, "duration")[rows]
    watch = Watch(rows, times, outcome.values[rows] == 1, own)
    if (events := int(watch.happened.sum())) < MIN_CLASS_ROWS or not times.any():
        raise InputError(
            f'{_only(events)} with a value of "{name}" had the event, "{outcome.classes[1]}". '
            f"At least {MIN_CLASS_ROWS} are needed, and a time above zero."
        )
    suggested = suggested_horizon(watch, name)
    watch = replace(watch, horizon=study.settings.horizon or suggested)
    _check_horizon(watch, ~watch.lost, name, suggested)
    chances = still_watched(watch, [*inputs, *_starts(study)])
    in_reach = chances.to_horizon >= LEAST_REACH * np.average(chances.to_horizon, weights=watch.weights)
    known = in_reach & ~watch.lost
    _check_horizon(watch, known, name, suggested)
    rows, usable, values = rows[known], np.zeros(len(outcome.values), bool), np.full_like(outcome.values, -1)
    weights, standing_for = np.zeros(len(usable)), watch.weights[known] / chances.so_long[known]
    usable[rows], values[rows], weights[rows] = True, watch.in_time[known], standing_for / standing_for.mean()
    watch = replace(watch, out_of_reach=int((~in_reach).sum()))
    outcome = replace(outcome, values=values, usable=usable, watch=watch)
    return replace(outcome, weights=weights if np.ptp(standing_for) else None), rows


def _starts(study: Study) -> list[Feature]:
    """What tells when a row's watch began, though it is no driver: its time, and which of two files it is from."""
    files = np.searchsorted(study.table.starts, np.arange(len(study.table.frame)), "right") * 1.0
    told = [times_of(study)] * (study.settings.time_by is not None) + [files] * (len(study.table.starts) > 1)
    return [Feature("", "number", values) for values in told]


def _only(rows: int) -> str:
    return f"Only {count(rows, 'row')}" if rows else "No row"


def _check_horizon(watch: Watch, known: np.ndarray, name: str, suggested: float) -> None:
    horizon, events = written_time(watch.horizon), int((known & watch.in_time).sum())
    such = f", such as {written_time(suggested)}" * (suggested != watch.horizon)
    if (spared := int(known.sum()) - events) < MIN_CLASS_ROWS:
        raise InputError(
            f"{_only(spared)} went without the event until {horizon}: "
            f'"{name}" ends at {written_time(watch.times.max())}. Choose a shorter horizon{such}.'
        )
    if events < MIN_CLASS_ROWS:
        raise InputError(
            f'{_only(events)} had the event by the time that "{name}" reached {horizon}. Choose a longer horizon{such}.'
        )


def unit_words(settings: Settings, outcome: Outcome, called: Callable[[str], str] = str) -> str:
    """What follows the target's name: " per year", " within 12 months" or nothing. A name may give the unit."""
    if name := settings.exposure:
        return " " + (per_unit(called(name)) or "per unit of " + named(name))
    if not (outcome.watch and (name := settings.duration)):
        return ""
    span = span_of(called(name), outcome.watch.horizon)
    return f" within {span}" if span else phrase(" by {} {}", named(name), written_time(outcome.watch.horizon))
