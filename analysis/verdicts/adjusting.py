"""Other things equal: the average outcome if every row were in a band, by a doubly robust estimate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from ..modelling.encoding import Encoder
from ..stats.additive import Additive
from ..stats.averages import Averages, rows_worth, wilson
from ..stats.broken_lines import fit_broken_lines
from ..stats.sample import Sample
from ..stats.standard_error import Error, standard_error
from ..stats.terms import terms_of
from ..study.feature import MIN_LEVEL_ROWS, Feature

# A band must have rows like all but this share of the table's. For those, the model alone speaks.
MOST_UNLIKE = 0.1
# Failing that, the figures are for the rows that several bands have the like of, if those are this many.
FEWEST_ALIKE = 0.5
# How far a band's outcome is expected to follow the others' model more, or less, than one for one.
SLOPE_SPREAD = 0.5
MOST_CELLS, FEWEST_ROWS = 250_000, 10_000


class Adjusted(NamedTuple):
    """Bands × classes, with NaN where the rows cannot tell. The figures hold for this `share` of the rows."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    share: float = 1.0


@dataclass(init=False)
class Adjuster:
    """Holds the `equal` columns equal: one model of the outcome on them, and for each band its rows' chance of it."""

    def __init__(self, equal: Sequence[Feature], sample: Sample) -> None:
        self.sample = sample = sample.at_most(max(FEWEST_ROWS, MOST_CELLS // max(len(equal), 1)))
        outcome, rows = sample.outcome, sample.rows
        self._terms, y = terms_of(equal, sample), outcome.values[rows]
        self._y = sample.in_own_units
        if self._terms:
            self._encoder = encoder = Encoder(equal, outcome, rows)
            X, every = encoder.training_matrix(), range(encoder.width)
            self._model, _ = fit_broken_lines(X, y, sample.weights, len(outcome.classes), every, encoder.code_slots)
            self._parts = self._model.lines.at(X)
            self._fit = Additive([each.fine for each in self._terms.values()], sample)

    @property
    def columns(self) -> list[str]:
        return list(self._terms)

    def adjusted(self, own: Collection[str], members: Sequence[np.ndarray], seen: Averages) -> Adjusted:
        """`members` are each band's positions in the sample, and `seen` its averages on all the rows."""
        if not self._terms.keys() - set(own):
            return Adjusted(seen.mean, seen.low, seen.high)
        dropped = np.concatenate([np.full(each.fine.shape[1], name in own) for name, each in self._terms.items()])
        fit, weights = self._fit.without(dropped), self.sample.weights
        chances = {at: _chances(fit, group) for at, group in enumerate(members) if len(group) >= MIN_LEVEL_ROWS}
        bands, among = _comparable(chances, weights / weights.sum())
        slots = self._encoder.slots_of([name for name in own if name in self._encoder.slots])
        is_own = np.isin(self._model.lines.slots, slots)
        of_own, of_others = self._parts[..., is_own].sum(axis=2), self._model.sums(self._parts[..., ~is_own])
        found = np.full((*seen.mean.shape, 3), np.nan)
        for band in bands:
            if not among[group := members[band]].any():
                continue
            expected = self._model.linked(of_others + of_own[group].mean(axis=0))
            if not self.sample.outcome.classes:
                expected = self.sample.outcome.in_own_units(expected)
            for output, (y, guess) in enumerate(zip(self._y.T, expected.T, strict=True)):
                shift, error, worth = self._shift(y, guess, group, chances[band], weights * among)
                found[band, output] = self._interval(seen.mean[band, output] + shift, error, worth)
        return Adjusted(found[..., 0], found[..., 1], found[..., 2], float(np.average(among, weights=weights)))

    def _shift(
        self, y: np.ndarray, guess: np.ndarray, group: np.ndarray, chances: np.ndarray, wanted: np.ndarray
    ) -> tuple[float, Error, float]:
        """From the band's plain average to that of the `wanted` rows; its error; and what the band's rows are worth."""
        plain, wanted = self.sample.weights[group] / self.sample.weights[group].sum(), wanted / wanted.sum()
        standing_for = wanted[group] / chances[group]
        standing_for /= standing_for.sum()
        scale = np.abs(self._y).max() or 1
        y, guess = y[group] / scale, guess / scale
        apart, moved = guess[group] - plain @ guess[group], y - plain @ y
        spread, noise = plain @ apart**2, plain @ (moved - apart) ** 2
        doubt = min(noise, plain @ moved**2) * (plain @ plain) / SLOPE_SPREAD**2
        slope = (plain @ (apart * moved) + doubt) / (spread + doubt or 1)
        missed, gap = y - slope * guess[group], wanted @ guess - standing_for @ guess[group]
        value, missed = standing_for @ y + slope * gap, missed - standing_for @ missed
        pulls = wanted * slope * (guess - wanted @ guess)
        between = pulls @ pulls
        pulls[group] += standing_for * missed + gap * plain * apart * missed / (spread + doubt or 1)
        clusters = self.sample.clusters
        error = standard_error(pulls, clusters, np.bincount(group, plain, len(pulls)))
        # The few rows that stand for many may have been lucky, and none stands for those unlike them all.
        usual = (standing_for @ standing_for + (wanted @ (chances == 0) / 2) ** 2) * (plain @ missed**2) + between
        size = scale * max(error.size, float(np.sqrt(usual)))
        return scale * (value - plain @ y), error._replace(size=size), 1 / (standing_for @ standing_for)

    def _interval(self, value: float, error: Error, worth: float) -> tuple[float, float, float]:
        least, most = float(self._y.min()), float(self._y.max())
        if not least - 1e-9 * (most - least) <= value <= most + 1e-9 * (most - least) or error.margin() > most - least:
            return np.nan, np.nan, np.nan
        value = min(max(value, least), most)
        if self.sample.outcome.classes:
            return wilson(value, rows_worth(value, error, np.inf) if 0 < value < 1 and error.size else worth)
        return value, max(value - error.margin(), least), min(value + error.margin(), most)


def _chances(fit: Additive, group: np.ndarray) -> np.ndarray:
    """Each row's chance of being in the band: a least-squares score that did not see it, made into a rising rate."""
    inside = np.bincount(group, minlength=len(fit.sample.y)).astype(float)
    # Rows of one kind differ in their scores only by being left out, so scores are compared coarsely.
    scores = fit.left_out(inside)
    edges = np.unique(np.quantile(scores, np.linspace(0, 1, 101)[1:-1]))
    places = np.unique(np.searchsorted(edges, scores), return_inverse=True)[1]
    sizes, sums = (np.bincount(places, each) for each in (fit.sample.weights, fit.sample.weights * inside))
    return isotonic_regression(sums / sizes, weights=sizes).x[places]


def _comparable(chances: dict[int, np.ndarray], shares: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The bands that get a figure, and the rows that it is for."""
    reach = {band: shares @ (each > 0) for band, each in chances.items()}
    everyone = np.ones(len(shares), bool)
    if len(whole := [band for band in reach if reach[band] >= 1 - MOST_UNLIKE]) > 1:
        return whole, everyone
    bands, among = list[int](), everyone
    for band in sorted(reach, key=reach.__getitem__, reverse=True):
        if shares @ (narrower := among & (chances[band] > 0)) >= FEWEST_ALIKE:
            bands, among = [*bands, band], narrower
    return (bands, among) if len(bands) > 1 else ([], everyone)
