"""For each row here, its rows in the second table, as one row or as a summary of them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...tables.kinds import column_kind
from ...tables.table import Table
from ...tables.values.conversion import convert
from ...tables.values.numerals import narrowed
from ..guessing.name_words import words_of
from ..time_at_risk.time_units import unit_of
from .keys import Codes
from .proposing import is_named_like_an_id

COUNT_WORDS, PRICE_WORDS = {"quantity", "qty", "units"}, {"price"}
DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Runs:
    """The second table's rows in `order` of key and date. A row here has the `size` of them that end at `last`.

    So a running figure along each key answers for every row and every cut-off, and no row is ever repeated.
    """

    order: np.ndarray
    keys: np.ndarray
    last: np.ndarray
    size: np.ndarray
    known: np.ndarray  # whether a row here has a key, and a cut-off if it needs one

    @classmethod
    def of(cls, codes: Codes, dates: np.ndarray | None, cutoffs: np.ndarray | None) -> "Runs":
        """Rows without a date come first, and with a cut-off do not count: they may be later."""
        usable, known = codes.there >= 0, codes.here >= 0
        times, ends = np.zeros(len(usable), int), np.ones(len(known), int)
        if dates is not None:
            times, distinct = pd.factorize(dates, sort=True)
            times, ends = times + 1, ends + len(distinct)
            if cutoffs is not None:
                usable, known = usable & (times > 0), known & pd.notna(cutoffs)
                ends = distinct.searchsorted(cutoffs) + 1
        span = max(times.max(), ends.max()) + 1
        places, starts = codes.there.astype(np.int64) * span + times, codes.here.astype(np.int64) * span
        order = np.flatnonzero(usable)[np.argsort(places[usable], kind="stable")]
        first, end = places[order].searchsorted(starts), places[order].searchsorted(starts + ends)
        size = np.where(known, end - first, 0)
        return cls(order, codes.there[order], np.where(size > 0, end - 1, -1), size, known)

    @property
    def reached(self) -> int:
        """How many of the second table's rows count for some row here."""
        ends = pd.Series(self.size).groupby(self.last - self.size).max()
        return int(ends.sum())

    def at_last(self, running: np.ndarray, otherwise: float) -> np.ndarray:
        return np.append(running, otherwise)[self.last]

    def latest(self, values: pd.Series) -> pd.Series:
        rows = self.at_last(self.order, -1)
        taken = pd.Series(pd.api.extensions.take(values.array, rows, allow_fill=True))
        if values.dtype.kind in "if":
            return _numbers(taken.to_numpy())
        return _without_spare_levels(taken) if column_kind(values) == "category" else taken

    def total(self, values: np.ndarray) -> np.ndarray:
        """Of values in `order`."""
        return self.at_last(pd.Series(values).groupby(self.keys, sort=False).cumsum().to_numpy(), 0)

    def or_gap(self, values: np.ndarray) -> pd.Series:
        return _numbers(np.where(self.known, values, np.nan))


def summaries(
    table: Table, skipped: Collection[str], runs: Runs, rows: str, until: np.ndarray | None, dated_by: str | None
) -> Iterator[tuple[str, pd.Series]]:
    """`rows` is what the second table's rows are called. The time since the last runs `until` these dates."""
    yield f"number of {rows}", runs.or_gap(runs.size)
    numbers = {}
    for name in (name for name in table.frame if name not in skipped and name != dated_by):
        values, said = table.frame[name], " ".join(table.labels.get(name, name).split())
        kind, is_id = column_kind(values), is_named_like_an_id(name)
        if kind == "number" and not (is_id and not (values.dropna() % 1).any()):
            numbers[name] = values.to_numpy(float)[runs.order]
            total, filled = _sums(runs, numbers[name])
            # Rows that all lack the value have no total, whereas no rows have a total of 0.
            yield f"total {said} in {rows}", runs.or_gap(np.where((filled > 0) | (runs.size == 0), total, np.nan))
            yield f"average {said} in {rows}", _ratio(total, filled)
        elif kind == "category" or (kind == "number" and 2 * values.nunique() <= values.count()):
            yield from _of_levels(convert(values, "category"), runs, f"{said} in {rows}")
    counts, prices = ([n for n in numbers if words & {*words_of(n)}] for words in (COUNT_WORDS, PRICE_WORDS))
    if len(counts) == len(prices) == 1 and counts != prices and "total" not in words_of(prices[0]):
        with np.errstate(over="ignore", invalid="ignore"):
            value = _sums(runs, numbers[counts[0]] * numbers[prices[0]])[0]
        yield f"total {counts[0]} × {prices[0]} in {rows}", runs.or_gap(value)
    if dated_by is not None and until is not None:
        last = runs.latest(table.frame[dated_by]).to_numpy()
        if last.dtype.kind == "M":
            yield f"days since the last of the {rows}", _numbers((until - last) / DAY)
        else:
            unit = f"{unit}s" if (unit := unit_of(dated_by)) else "time"
            yield f"{unit} since the last of the {rows}", _numbers(until - last.astype(float))


def _sums(runs: Runs, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    finite = np.isfinite(values)
    return runs.total(np.where(finite, values, 0)), runs.size if finite.all() else runs.total(finite.astype(int))


def _ratio(total: np.ndarray, filled: np.ndarray) -> pd.Series:
    return _numbers(np.divide(total, filled, out=np.full(len(total), np.nan), where=filled > 0))


def _of_levels(values: pd.Series, runs: Runs, subject: str) -> Iterator[tuple[str, pd.Series]]:
    """Of levels that tie, the first in the column's order. A rare one of two is never commonest, so it has a share."""
    levels, codes = values.cat.categories, values.cat.codes.to_numpy(np.int64)[runs.order]
    if len(levels) < 2:
        return
    so_far = pd.Series(codes).groupby(runs.keys.astype(np.int64) * (len(levels) + 1) + codes, sort=False).cumcount()
    merit = pd.Series(np.where(codes < 0, 0, (so_far.to_numpy() + 2) * len(levels) - 1 - codes))
    best = runs.at_last(merit.groupby(runs.keys, sort=False).cummax().to_numpy(), 0)
    commonest = pd.Categorical.from_codes(np.where(best > 0, (-1 - best) % len(levels), -1), dtype=values.dtype)
    yield f"commonest {subject}", _without_spare_levels(pd.Series(commonest))
    if len(levels) == 2:
        flags = np.where(codes < 0, np.nan, codes)
        yield f"share “{levels[1]}” of {subject}", _ratio(*_sums(runs, flags))


def _without_spare_levels(values: pd.Series) -> pd.Series:
    """A scale keeps the steps that nobody chose."""
    return values if values.cat.ordered else values.cat.remove_unused_categories()


def _numbers(values: np.ndarray) -> pd.Series:
    return pd.Series(narrowed(values))
