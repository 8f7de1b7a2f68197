"""Cut a column into the bands of a pivot table."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, log10

import numpy as np

from ..study.feature import GAP, LONG_CATEGORY, MIN_LEVEL_ROWS, Feature
from ..text import YEARS

MOST_BANDS, ROWS_PER_BAND = 8, 40
# Hours and days of the month keep a band each, if every one has the rows for it.
MOST_WHOLE_VALUES = 31
# A cut may move this share of a band's rows to reach a rounder number.
SLACK = 0.25
# A long category's level needs this share of the rows, which bounds how many there are.
RAREST_LEVEL = 0.002
HOUR = re.compile(r"(?<![a-z])(hour|hr)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Bands:
    """The first `ordered` bands lie on a scale, lowest first. Gaps come last. Only a multi-select's bands overlap.

    A number's or a date's band runs from one of the `cuts` to just under the next. Other bands are levels or options.
    """

    labels: tuple[str, ...]
    ordered: int = 0
    cuts: tuple[float, ...] = ()
    overlap: bool = False
    hours: bool = False
    # Levels that have no band, as they have under `least_rows` rows.
    rare_levels: int = 0
    least_rows: int = 1

    def place(self, feature: Feature, rows: np.ndarray) -> np.ndarray:
        """Each row's band, or -1 if it has none. The feature may be another table's, but no multi-select."""
        if feature.kind == "category":
            places = {label: at for at, label in enumerate(self.labels)}
            return np.array([places.get(level, -1) for level in feature.levels], np.int16)[feature.values[rows]]
        values, gap = feature.numbers(rows), self.ordered if len(self.labels) > self.ordered else -1
        return np.where(np.isnan(values), gap, np.searchsorted(self.cuts, values, "right")).astype(np.int16)

    def members(self, feature: Feature, rows: np.ndarray) -> list[np.ndarray]:
        """For each band, the positions in `rows` of its rows, in order."""
        if feature.ticks is not None:
            ticked, answers = dict(zip(feature.options, feature.ticks.T, strict=True)), feature.values[rows]
            never = np.zeros(len(feature.levels), bool)
            return [np.flatnonzero(ticked.get(option, never)[answers]) for option in self.labels]
        place = self.place(feature, rows)
        ends = np.cumsum(np.bincount(place + 1, minlength=len(self.labels) + 1))
        return np.split(np.argsort(place, kind="stable"), ends[:-1])[1:]


def bands_of(feature: Feature, rows: np.ndarray, most: int | None = None) -> Bands:
    """`most` limits the bands of a number or a date, gaps aside. Equal values always share a band."""
    if feature.kind == "category":
        return _level_bands(feature, np.bincount(feature.values[rows], minlength=len(feature.levels)))
    values = feature.numbers(rows).astype(float)
    gaps = np.isnan(values)
    distinct, sizes = np.unique(values[~gaps], return_counts=True)
    if not len(distinct):
        return Bands((GAP,))
    whole = bool((distinct % 1 == 0).all() and np.abs(distinct).max() < 1e15)
    by_day = feature.kind == "date" and distinct[-1] - distinct[0] > 2 * MOST_BANDS
    if by_day and not whole:
        distinct, sizes = np.unique(np.floor(values[~gaps]), return_counts=True)
    cuts = _cuts(distinct, sizes, whole, most)
    starts = np.searchsorted(distinct, cuts)
    ends = list(zip(distinct[[0, *starts]], distinct[[*(starts - 1), -1]], strict=True))
    if feature.kind == "date":
        labels = _spans(ends, lambda day: _date(day, whole or by_day))
        cuts = [float(ceil(cut)) for cut in cuts] if by_day else cuts
    else:
        labels = _number_labels(ends, cuts, whole)
    hours = whole and distinct[0] >= 0 and 12 < distinct[-1] < 24 and bool(HOUR.search(feature.name))
    return Bands((*labels, *[GAP] * bool(gaps.any())), len(labels), tuple(cuts), hours=bool(hours))


def enough_rows(total: int) -> int:
    """For a band to stand alone, and for a sentence to quote it."""
    return int(np.clip(total // 50, 3, 20))


def _level_bands(feature: Feature, sizes: np.ndarray) -> Bands:
    if feature.ticks is not None:
        chosen = sizes @ feature.ticks
        return Bands(tuple(name for name, size in zip(feature.options, chosen, strict=True) if size), overlap=True)
    seen, least = np.count_nonzero(sizes), 1
    if seen > LONG_CATEGORY and not feature.steps:
        wanted = max(MIN_LEVEL_ROWS, ceil(RAREST_LEVEL * sizes.sum()))
        least = int(min(wanted, np.sort(sizes)[-LONG_CATEGORY]))
    kept = np.flatnonzero(sizes >= least)
    kept = np.sort(kept[np.argsort(-sizes[kept], kind="stable")[: round(1 / RAREST_LEVEL)]])
    labels = tuple(feature.levels[at] for at in kept)
    return Bands(labels, int((kept < feature.steps).sum()), rare_levels=int(seen - len(kept)), least_rows=least)


def _cuts(distinct: np.ndarray, sizes: np.ndarray, whole: bool, most: int | None) -> list[float]:
    total, least = int(sizes.sum()), enough_rows(int(sizes.sum()))
    each_alone = most is None and whole and len(distinct) <= MOST_WHOLE_VALUES and sizes.min() >= 2 * least
    if each_alone or len(distinct) <= (most or LONG_CATEGORY):
        alone, cuts = np.ones(len(distinct), bool), [_roundest(*pair) for pair in pairwise(distinct)]
    else:
        wanted = most or int(np.clip(total // ROWS_PER_BAND, 3, MOST_BANDS))
        alone = sizes >= total / wanted
        beside = np.flatnonzero(alone[1:] | alone[:-1])
        cuts = [_roundest(distinct[at], distinct[at + 1]) for at in beside]
        others = min(wanted - alone.sum(), sizes[~alone].sum() // max(least, total // 50))
        cuts += _even_cuts(distinct[~alone], sizes[~alone], int(others))
    # One cut for each place where the rows part.
    starts = {int(at): cut for at, cut in zip(np.searchsorted(distinct, cuts[::-1]), cuts[::-1], strict=True)}
    below, kept = np.r_[0, np.cumsum(sizes)], sorted({0, *starts, len(distinct)})
    while len(kept) > 3:
        held = np.diff(below[kept])
        thinnest = int(held.argmin())
        if held[thinnest] >= least and len(held) <= (most or len(held)):
            break
        before, after = np.r_[np.inf, held, np.inf][[thinnest, thinnest + 2]]
        del kept[thinnest if before <= after else thinnest + 1]
    return [starts[at] for at in kept[1:-1]]


def _even_cuts(distinct: np.ndarray, sizes: np.ndarray, bands: int) -> list[float]:
    below, cuts = np.cumsum(sizes), []
    for band in range(1, bands if len(distinct) > 1 else 0):
        first, last = np.searchsorted(below, (band + np.array([-SLACK, SLACK])) * below[-1] / bands)
        first = min(first, len(distinct) - 2)
        cuts.append(_roundest(distinct[first], distinct[max(last, first + 1)]))
    return cuts


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    low, high = float(low), float(high)
    if low < 0 <= high:
        return 0.0
    top = floor(log10(max(abs(low), abs(high))))
    for power in range(top, max(top - 15, -300), -1):
        for step in (10, 5):
            unit = step * 10.0 ** (power - 1)
            nearest = float(f"{round((low / 2 + high / 2) / unit) * unit:.15g}")
            if low < nearest <= high:
                return nearest
    return high


def _spans(ends: list[tuple[float, float]], written: Callable[[float], str]) -> list[str]:
    return [written(low) if low == high else f"{written(low)} to {written(high)}" for low, high in ends]


def _number_labels(ends: list[tuple[float, float]], cuts: list[float], whole: bool) -> list[str]:
    years = YEARS[0] <= ends[0][0] and ends[-1][1] <= YEARS[1]

    def written(value: float, digits: int = 15) -> str:
        short = f"{value + 0.0:{'' if years else ','}.{digits}g}"
        return (short if abs(value) < 1e15 else repr(float(value))).replace("-", "−")

    if whole or not cuts:
        return _spans(ends, written)
    singles = [low for low, high in ends if low == high]
    digits = next((d for d in (7, 15) if len({written(value, d) for value in singles}) == len(singles)), 17)
    edges = [written(cut, max(digits, 15)) for cut in cuts]
    ranges = [f"under {edges[0]}", *(f"{a} to under {b}" for a, b in pairwise(edges)), f"{edges[-1]} or more"]
    return [written(low, digits) if low == high else span for (low, high), span in zip(ends, ranges, strict=True)]


def _date(days: float, whole: bool) -> str:
    moment = np.datetime64(round(days * 86400), "s")
    return str(moment.astype("datetime64[D]")) if whole else str(moment).replace("T", " ").removesuffix(":00")
