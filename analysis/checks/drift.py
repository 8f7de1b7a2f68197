"""A target that changes over time, or down the file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal

import numpy as np
import pandas as pd

from ..phrases import each_named, joined, named, phrase
from ..running.run import Run
from ..stats.variance import explained_by
from ..study.columns import column
from ..study.dataset import Dataset, dataset, features
from ..study.feature import Feature
from ..study.outcome import Outcome
from ..study.settings import ROW_ORDER
from ..study.splitting.splits import sorted_by_target
from ..study.study import Study
from ..study.time_at_risk.at_risk import unit_words
from ..tables import column_kind
from ..text import dates_in_words, listing, percent, quantity
from .date_parts import dates_in_parts
from .finding import Finding, Remedy, Severity
from .sort_order import sorted_runs

# Fifths show a trend, and twentieths a level that wanders.
PERIODS = (5, 20)
ROWS_PER_PERIOD = 10
DRIFT_SHARE = 0.03
MOST_DATES = 5
# Dates that span more than this are more often births or foundings than the time of the row.
LIFETIME_YEARS = 30
# In days since 1970. A later date, such as 9999-12-31, means "not yet".
FAR_FUTURE = 230 * 365
FEW_TURNS = 12


@dataclass(frozen=True)
class Clock:
    """A way to put the rows in order. `times` has an entry for each row in use, and `spell` writes one of them."""

    time_by: str
    columns: tuple[str, ...]
    times: np.ndarray
    spell: Callable[[float], str]
    years: float = 0.0


def check_drift(study: Study, run: Run) -> Iterator[Finding]:
    data, target = dataset(study), study.settings.target
    if study.settings.time_by == ROW_ORDER and sorted_by_target(data):
        message = phrase(
            "The file is sorted by the target, {}. Unless it really only moves one way over time, the order of the "
            "rows is no order in time, and the model is tested on outcomes that it never saw.",
            named(target),
        )
        remedy = Remedy("Split at random", {"time_by": None})
        yield Finding("drift", "warning", "The file is sorted by " + named(target), message, (target,), {}, remedy)
    if study.settings.time_by is not None:
        return
    drifts = [(found, clock) for clock in _clocks(study, data.rows) if (found := _drift(study, clock, PERIODS))]
    held_out = (
        "whole stretches from all over the period" if study.settings.time_split == "blocks" else "the latest rows"
    )
    if drifts:
        (share, change), clock = max(drifts, key=lambda item: (item[1].years <= LIFETIME_YEARS, item[0][0]))
        message = phrase(
            "By {}, {}. If that is when each row happened, anything else that changed over time can pass for a "
            "driver. A split by time tests on {}, and no longer ranks the date itself.",
            listing(each_named(clock.columns), 5),
            change,
            held_out,
        )
        severity: Severity = "note" if clock.years > LIFETIME_YEARS else "warning"
        remedy = Remedy("Split by " + joined(" + ", each_named(clock.columns)), {"time_by": clock.time_by})
        yield Finding(
            "drift", severity, named(target) + " changes over time", message, clock.columns, {"share": share}, remedy
        )
        return
    found = _drift(study, Clock(ROW_ORDER, (), data.rows, lambda row: f"row {row + 1:,.0f}"), PERIODS[:1])
    if found and not _looks_sorted(data) and not _follows_from_sorting(study):
        message = phrase(
            "In file order, {}. That may only be how the file is sorted. If the rows are in order of time, split "
            "by row order, which tests on {}.",
            found[1],
            held_out,
        )
        remedy = Remedy("Split by row order", {"time_by": ROW_ORDER})
        yield Finding(
            "drift", "note", named(target) + " changes down the file", message, (), {"share": found[0]}, remedy
        )


def _clocks(study: Study, rows: np.ndarray) -> Iterator[Clock]:
    dates = [name for name in study.table.frame if column_kind(column(study, name)) == "date"]
    for date in features(study, dates[:MOST_DATES]):
        days = date.numbers(rows)
        if np.isnan(days).all() or np.nanmax(days) > FAR_FUTURE:
            continue
        span = np.nanmax(days) - np.nanmin(days)
        # Whole days where there are enough, so that a stretch can be named by its dates.
        unit: Literal["D", "s"] = "D" if span >= PERIODS[-1] else "s"
        times = np.floor(days) if unit == "D" else np.round(days * 86_400)
        yield Clock(date.name, (date.name,), times, partial(_spell_date, unit), span / 365)
    for names in dates_in_parts(study)[:MOST_DATES]:
        parts = features(study, names)
        numbers = [part.numbers(rows) for part in parts]
        if len(pd.unique(_packed(numbers[:3]))) >= PERIODS[-1]:
            parts, numbers = parts[:3], numbers[:3]
        years = pd.Series(numbers[0]).max() - pd.Series(numbers[0]).min()
        yield Clock(" + ".join(names), tuple(names), _packed(numbers), partial(_spell_parts, parts), years)


def _packed(parts: list[np.ndarray]) -> np.ndarray:
    """Two digits for each part, as in 20241115."""
    return reduce(lambda packed, part: 100 * packed + part, parts)


def _spell_parts(parts: list[Feature], packed: float) -> str:
    rest, spelled = int(packed), []
    for place, part in enumerate(parts):
        number, rest = divmod(rest, 100 ** (len(parts) - place - 1))
        spelled.append(part.levels[number - 1] if part.steps else f"{number:02}")
    return "-".join(spelled)


def _spell_date(unit: Literal["D", "s"], since_1970: float) -> str:
    return dates_in_words(str(np.datetime64(int(since_1970), unit)).replace("T", " "))


def _drift(study: Study, clock: Clock, period_counts: tuple[int, ...]) -> tuple[float, str] | None:
    """The share of variance that stretches of time explain, and the change in words."""
    data, known = dataset(study), ~np.isnan(clock.times)
    if known.mean() < 0.8:
        return None
    rows = data.rows[known]
    moments, moment, sizes = np.unique(clock.times[known], return_inverse=True, return_counts=True)
    # Equal times share a period, so that the file's order cannot pass for a change over time.
    place = (np.cumsum(sizes) - sizes / 2) / len(rows)
    for n in period_counts:
        period = np.unique((place * n).astype(int), return_inverse=True)[1]
        if (
            len(rows) >= ROWS_PER_PERIOD * n
            and (share := explained_by(period[moment], data.outcome, rows)) >= DRIFT_SHARE
        ):
            what, means, write = _averages(data.outcome, rows, period[moment], study.settings.target)
            what += unit_words(study.settings, data.outcome)
            ends = []
            for at in sorted((means.argmin(), means.argmax())):
                first, last = (clock.spell(time) for time in moments[period == at][[0, -1]])
                ends.append(f"{write(means[at])} {f'in {first}' if first == last else f'from {first} to {last}'}")
            return share, phrase("{} is {}, but {}", what, ends[0], ends[1])
    return None


def _averages(
    outcome: Outcome, rows: np.ndarray, period: np.ndarray, target: str
) -> tuple[str, np.ndarray, Callable[[float], str]]:
    """What is averaged, its weighted average in each period, and how to write one."""
    weights, values = outcome.weights_of(rows), outcome.values[rows]
    sizes = np.bincount(period, weights)
    if outcome.classes:
        n = len(outcome.classes)
        shares = np.bincount(period * n + values, weights, len(sizes) * n).reshape(-1, n) / sizes[:, None]
        at = outcome.class_index(None) if n == 2 else int(np.ptp(shares, axis=0).argmax())
        return phrase("the share with {} “{}”", named(target), outcome.classes[at]), shares[:, at], percent
    means = np.bincount(period, outcome.in_own_units(values) / sizes[period] * (1 if weights is None else weights))
    what = (
        phrase("the average step of {} (1 to {})", named(target), str(len(outcome.steps)))
        if outcome.steps
        else ("the rate of " if outcome.is_rate else "the average ") + named(target)
    )
    return what, means, partial(quantity, span=float(np.ptp(means)))


def _follows_from_sorting(study: Study) -> bool:
    """Whether the file is sorted by some columns, and the target stays level among the rows that tie in them."""
    data, runs = dataset(study), sorted_runs(study)
    if not runs.any():
        return False
    sizes = np.bincount(runs)
    place = (np.arange(len(runs)) - (np.cumsum(sizes) - sizes)[runs] + 0.5) / sizes[runs]
    # A short run has no first and last fifth.
    long = sizes[runs] >= ROWS_PER_PERIOD * PERIODS[0]
    fifths = (place[long] * PERIODS[0]).astype(int)
    return long.mean() < 0.5 or explained_by(fifths, data.outcome, data.rows[long]) < DRIFT_SHARE


def _looks_sorted(data: Dataset) -> bool:
    """By the target: wholly, but for some rows, roughly, or in a few runs."""
    values = data.outcome.values[data.rows]
    steps, shares = np.diff(values), np.unique(values, return_counts=True)[1] / len(values)
    if sorted_by_target(data) or np.count_nonzero(steps) <= 0.3 * len(steps) * (1 - (shares**2).sum()):
        return True
    if data.outcome.classes:
        return False
    rises = steps[steps != 0] > 0
    trend = np.corrcoef(pd.Series(values).rank(), data.rows)[0, 1]
    return bool(abs(rises.mean() - 0.5) >= 0.3 or np.count_nonzero(np.diff(rises)) <= FEW_TURNS or abs(trend) >= 0.95)
