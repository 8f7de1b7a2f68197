"""Each row's chance of still being watched, which may depend on its columns.

A tree parts the rows whose watches end very differently, as a late start does. Within each part the chance is Kaplan
and Meier's, raised to a power for whatever the columns still tell: a stratified Cox model on their bands.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from sklearn.tree import DecisionTreeRegressor

from ..feature import Feature
from .watch import Watch

MOST_CELLS, FEWEST_ROWS, MOST_ROWS = 1_000_000, 5000, 60_000
MOST_PARTS, FEWEST_IN_PART = 24, 40
# The fall in deviance that a split needs, beside what the search among columns costs.
CLEAR_SPLIT = 20
MOST_BANDS, MOST_LEVELS, LOST_PER_BAND = 10, 50, 40
MOST_TELLING, LOOK = 12, 0.05
# A column that goes this closely with the time, among rows with the event and among those without, follows from it.
CLOSE_WITH_EVENT, CLOSE_WITHOUT, FEWEST_EVENTS = 0.8, 0.6, 20
NEARLY_ALL = 0.9
# A column lies within the time if it would exceed it on this share of the rows by luck, and all but never does.
OFTEN_BEYOND, SLIPS = 0.1, 0.02


class Chances(NamedTuple):
    """Of being watched as long as the row was, and until the horizon."""

    so_long: np.ndarray
    to_horizon: np.ndarray


def still_watched(watch: Watch, inputs: Sequence[Feature]) -> Chances:
    lost, n = watch.lost, len(watch.rows)
    if not lost.any():
        return Chances(np.ones(n), np.ones(n))
    # An event comes before the end of another row's watch at the same time.
    passed = np.searchsorted(np.unique(watch.times[lost]), np.minimum(watch.times, watch.horizon)) + lost
    every, some = _Losses(passed, lost, watch.weights, np.zeros(n, np.intp)), _some(n, len(inputs))
    following = {
        name for find in (following_the_time, within_the_time, telling_the_end) for name in find(watch, inputs)
    }
    inputs, pace = [feature for feature in inputs if feature.name not in following], np.ones(n)
    if inputs and lost[some].any():
        every = every._replace(part=_parts(every.at(some), some, watch.rows, inputs))
        pace = _paces(every.at(some), some, watch.rows, inputs)
    return every.chances(pace)


def following_the_time(watch: Watch, inputs: Sequence[Feature]) -> dict[str, float]:
    """Columns such as the total paid so far, with their rank correlation with the time among rows with the event."""
    watch, found = watch.at(_some(len(watch.rows), len(inputs))[:FEWEST_ROWS]), dict[str, float]()
    for feature in (each for each in inputs if each.is_ordered):
        pair = pd.DataFrame({"value": feature.numbers(watch.rows), "time": watch.times})
        closeness = pair[watch.happened].corr("spearman", FEWEST_EVENTS).to_numpy()[0, 1]
        if abs(closeness) >= CLOSE_WITH_EVENT:
            without = pair[~watch.happened].corr("spearman", FEWEST_EVENTS).to_numpy()[0, 1]
            found |= {feature.name: float(closeness)} if abs(without) >= CLOSE_WITHOUT else {}
    return found


def within_the_time(watch: Watch, inputs: Sequence[Feature]) -> dict[str, float]:
    """Columns such as the time until a relapse, with the share of rows on which luck would put them beyond the time."""
    watch, found = watch.at(_some(len(watch.rows), len(inputs))[:FEWEST_ROWS]), dict[str, float]()
    for feature in (each for each in inputs if each.kind == "number"):
        values = feature.numbers(watch.rows)
        values, times = values[~np.isnan(values)], watch.times[~np.isnan(values)].astype(values.dtype)
        by_luck = np.sort(times).searchsorted(values).sum() / (len(values) or 1)
        if by_luck >= max(OFTEN_BEYOND * len(values), FEWEST_EVENTS) and (values > times).sum() <= SLIPS * by_luck:
            found[feature.name] = float(by_luck / len(values))
    return found


def telling_the_end(watch: Watch, inputs: Sequence[Feature]) -> dict[str, float]:
    """Columns such as the reason for leaving, with how much they explain of whether the event ever came."""
    some, found = _some(len(watch.rows), len(inputs))[:FEWEST_ROWS], {}
    happened = watch.happened[some]
    for feature in inputs if min(happened.sum(), (~happened).sum()) >= FEWEST_EVENTS else ():
        shares = pd.Series(happened).groupby(_bands(feature, watch.rows[some], np.arange(len(some)), MOST_BANDS))
        if (explained := np.var(shares.transform("mean").to_numpy()) / happened.var()) >= NEARLY_ALL:
            found[feature.name] = float(explained)
    return found


def _some(n: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(n)[: int(np.clip(MOST_CELLS // (columns or 1), FEWEST_ROWS, MOST_ROWS))]


class _Losses(NamedTuple):
    """`passed` counts the times at which a row could have been lost. A `pace` multiplies its risk of that."""

    passed: np.ndarray
    lost: np.ndarray
    weights: np.ndarray
    part: np.ndarray

    def at(self, places: np.ndarray) -> "_Losses":
        return _Losses(*(each[places] for each in self))

    def _steps(self, pace: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of one part: each row's place, and for each place the share that is lost there and the mean pace."""
        place = np.unique(self.passed, return_inverse=True)[1]
        at_risk, paced = (
            np.cumsum(np.bincount(place, each)[::-1])[::-1] for each in (self.weights, self.weights * pace)
        )
        return place, np.bincount(place, self.weights * self.lost) / at_risk, paced / at_risk

    def _parts(self) -> list[np.ndarray]:
        return [self.part == each for each in np.unique(self.part)]

    def expected(self, pace: np.ndarray) -> np.ndarray:
        """How many times each row would have been lost, at its pace."""
        found = np.empty(len(pace))
        for inside in self._parts():
            place, share, mean = self.at(inside)._steps(pace[inside])
            found[inside] = pace[inside] * np.cumsum(share / mean)[place]
        return found

    def chances(self, pace: np.ndarray) -> Chances:
        found = np.empty((2, len(pace)))
        for inside in self._parts():
            place, share, mean = self.at(inside)._steps(pace[inside])
            logs = np.cumsum(np.log(np.maximum(1 - share, 1e-12)) / mean)
            found[:, inside] = np.exp(pace[inside] * logs[place]), np.exp(pace[inside] * logs[-1])
        return Chances(*found)


def _parts(losses: _Losses, some: np.ndarray, rows: np.ndarray, inputs: Sequence[Feature]) -> np.ndarray:
    """LeBlanc and Crowley's tree, which is a Poisson regression. `losses` are those of `some` of the `rows`."""
    expected = losses.expected(np.ones(len(some))) + 1e-9

    def in_order(feature: Feature) -> np.ndarray:
        if feature.is_ordered:
            return pd.Series(feature.numbers(rows)).rank().fillna(0).to_numpy(np.float32)
        codes = _bands(feature, rows, some, MOST_BANDS)
        return _ratios(codes, some, losses.lost, expected)[codes].astype(np.float32)

    X, needed = np.column_stack([*map(in_order, inputs)]), CLEAR_SPLIT + 2 * np.log(len(inputs))
    tree = DecisionTreeRegressor(
        criterion="poisson", min_samples_leaf=FEWEST_IN_PART, max_leaf_nodes=MOST_PARTS,
        min_impurity_decrease=needed / 2 / expected.sum(), random_state=0,
    )  # fmt: skip
    # scikit-learn makes no leaf whose rate is zero.
    return tree.fit(X[some], losses.lost / expected + 1e-6, expected).apply(X)


def _paces(losses: _Losses, some: np.ndarray, rows: np.ndarray, inputs: Sequence[Feature]) -> np.ndarray:
    """Take in the column that tells most, and scale each band until as many are lost in it as expected."""
    count = int(np.clip(losses.lost.sum() // LOST_PER_BAND, 2, MOST_BANDS))
    bands, pace = [_bands(feature, rows, some, count) for feature in inputs], np.ones(len(rows))
    losses, taken = losses._replace(weights=np.ones(len(some))), list[np.ndarray]()
    while bands and len(taken) < MOST_TELLING:
        expected = losses.expected(pace[some])
        chances = [_chance_of_misfit(codes[some], losses.lost, expected) for codes in bands]
        if min(chances) > min(LOOK, 2 / len(inputs)):
            break
        taken.append(bands.pop(int(np.argmin(chances))))
        for codes in taken[::-1]:
            pace *= _ratios(codes, some, losses.lost, losses.expected(pace[some]))[codes]
    return pace


def _bands(feature: Feature, rows: np.ndarray, some: np.ndarray, count: int) -> np.ndarray:
    """Small codes from 0, which is for gaps and rare levels."""
    if feature.is_ordered:
        values = feature.numbers(rows).astype(float)
        known = np.sort(values[some][~np.isnan(values[some])])
        cuts = np.unique(known[np.arange(1, count) * len(known) // count] if len(known) else known)
        # A value that many rows share is a band of its own.
        shared = known.searchsorted(cuts, "right") - known.searchsorted(cuts) > len(known) / count
        cuts = np.union1d(cuts, np.nextafter(cuts[shared], np.inf))
        return np.where(np.isnan(values), 0, 1 + np.searchsorted(cuts, values, "right")).astype(np.int8)
    sizes = np.bincount(feature.values[rows[some]], minlength=len(feature.levels))
    common = np.argsort(-sizes, kind="stable")[: min(MOST_LEVELS, (sizes >= FEWEST_IN_PART / 2).sum())]
    codes = np.zeros(len(sizes), np.int8)
    codes[common] = 1 + np.arange(len(common))
    return codes[feature.values[rows]]


def _ratios(codes: np.ndarray, some: np.ndarray, lost: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """For each band, its losses over those expected. One more of each keeps a thin band near 1."""
    seen, usual = (1 + np.bincount(codes[some], each, codes.max() + 1) for each in (lost, expected))
    return seen / usual


def _chance_of_misfit(codes: np.ndarray, lost: np.ndarray, expected: np.ndarray) -> float:
    seen, usual = (np.bincount(codes, each) for each in (lost, expected))
    held = usual >= 1
    return float(chdtrc(held.sum() - 1, ((seen - usual)[held] ** 2 / usual[held]).sum())) if held.sum() > 1 else 1.0
