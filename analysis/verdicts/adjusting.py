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
FEWEST_WORTH = MIN_LEVEL_ROWS / 2
# How far a band's outcome is expected to follow the others' model more, or less, than one for one.
SLOPE_SPREAD = 0.5
MOST_CELLS, FEWEST_ROWS = 250_000, 10_000


class Adjusted(NamedTuple):
    """Bands × classes, with NaN where the rows cannot tell. The figures hold for this `share` of the rows."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    share: float = 1.0


class Standing(NamedTuple):
    """The average outcome of some rows if all were in one band, from the band's rows, which stand in for them.

    Each row `pulls` the value, and has one of the `shares` in it. Its variance is at least the `usual` one.
    """

    value: float
    pulls: np.ndarray
    shares: np.ndarray
    usual: float

    @property
    def worth(self) -> float:
        """In rows of equal weight."""
        return float(1 / (self.shares @ self.shares))


class Overlap(NamedTuple):
    """For one band: the positions of its rows, each row's chance of being in it, and its outcome there, by class."""

    group: np.ndarray
    chances: np.ndarray
    expected: np.ndarray


@dataclass(init=False)
class Adjuster:
    """Holds the `equal` columns equal: one model of the outcome on them, and for each band its rows' chance of it."""

    def __init__(self, equal: Sequence[Feature], sample: Sample, most_cells: int = MOST_CELLS) -> None:
        self.sample = sample = sample.at_most(max(FEWEST_ROWS, most_cells // max(len(equal), 1)))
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

    def overlaps(self, own: Collection[str], members: Sequence[np.ndarray]) -> dict[int, Overlap]:
        """For the bands of the `own` columns that have rows enough. `members` are their positions in the sample."""
        dropped = np.concatenate([np.full(each.fine.shape[1], name in own) for name, each in self._terms.items()])
        fit, outcome = self._fit.without(dropped), self.sample.outcome
        slots = self._encoder.slots_of([name for name in own if name in self._encoder.slots])
        is_own = np.isin(self._model.lines.slots, slots)
        of_own, of_others = self._parts[..., is_own].sum(axis=2), self._model.sums(self._parts[..., ~is_own])

        def overlap(group: np.ndarray) -> Overlap:
            expected = self._model.linked(of_others + of_own[group].mean(axis=0))
            return Overlap(group, _chances(fit, group), expected if outcome.classes else outcome.in_own_units(expected))

        return {band: overlap(group) for band, group in enumerate(members) if len(group) >= MIN_LEVEL_ROWS}

    def adjusted(self, own: Collection[str], members: Sequence[np.ndarray], seen: Averages) -> Adjusted:
        """`members` are each band's positions in the sample, and `seen` its averages on all the rows."""
        if not self._terms.keys() - set(own):
            return Adjusted(seen.mean, seen.low, seen.high)
        overlaps, weights = self.overlaps(own, members), self.sample.weights
        bands, among = _comparable({band: each.chances for band, each in overlaps.items()}, weights / weights.sum())
        found, scale = np.full((*seen.mean.shape, 3), np.nan), np.abs(self._y).max() or 1
        for band in bands:
            group, chances, expected = overlaps[band]
            if not among[group].any():
                continue
            plain = weights[group] / weights[group].sum()
            for output, (y, guess) in enumerate(zip(self._y.T, expected.T, strict=True)):
                stood = standing(self.sample, y / scale, guess / scale, group, chances, among)
                error = standard_error(stood.pulls, self.sample.clusters, np.bincount(group, plain, len(y)))
                error = error._replace(size=scale * max(error.size, float(np.sqrt(stood.usual))))
                # The sample says how far the band's plain average must move.
                shift = scale * (stood.value - plain @ (y[group] / scale))
                found[band, output] = self._interval(seen.mean[band, output] + shift, error, stood.worth)
        return Adjusted(found[..., 0], found[..., 1], found[..., 2], float(np.average(among, weights=weights)))

    def _interval(self, value: float, error: Error, worth: float) -> tuple[float, float, float]:
        least, most = float(self._y.min()), float(self._y.max())
        # A row or two that stand for most of the table may be unlike it in ways that no interval knows.
        if worth < FEWEST_WORTH:
            return np.nan, np.nan, np.nan
        if not least - 1e-9 * (most - least) <= value <= most + 1e-9 * (most - least) or error.margin() > most - least:
            return np.nan, np.nan, np.nan
        value = min(max(value, least), most)
        if self.sample.outcome.classes:
            return wilson(value, rows_worth(value, error, np.inf) if 0 < value < 1 and error.size else worth)
        return value, max(value - error.margin(), least), min(value + error.margin(), most)


def standing(
    sample: Sample, y: np.ndarray, guess: np.ndarray, group: np.ndarray, chances: np.ndarray, among: np.ndarray
) -> Standing:
    """For the rows flagged in `among`. With a constant `guess` and equal `chances`, it is the band's plain average."""
    weights = sample.weights
    plain, wanted = weights[group] / weights[group].sum(), weights * among / (weights @ among)
    standing_for = wanted[group] / chances[group]
    standing_for /= standing_for.sum()
    y = y[group]
    apart, moved = guess[group] - plain @ guess[group], y - plain @ y
    spread, noise = plain @ apart**2, plain @ (moved - apart) ** 2
    doubt = min(noise, plain @ moved**2) * (plain @ plain) / SLOPE_SPREAD**2
    slope = (plain @ (apart * moved) + doubt) / (spread + doubt or 1)
    missed, gap = y - slope * guess[group], wanted @ guess - standing_for @ guess[group]
    value, missed = standing_for @ y + slope * gap, missed - standing_for @ missed
    pulls = wanted * slope * (guess - wanted @ guess)
    between = pulls @ pulls
    pulls[group] += standing_for * missed + gap * plain * apart * missed / (spread + doubt or 1)
    # The few rows that stand for many may have been lucky, and none stands for those unlike them all.
    # A rate is the steadier the longer its exposure.
    steady = weights[group] if sample.outcome.is_rate else 1.0
    usual = standing_for @ (standing_for / steady) * (plain @ (missed**2 * steady))
    usual += (wanted @ (chances == 0) / 2) ** 2 * (plain @ missed**2) + between
    return Standing(float(value), pulls, np.bincount(group, standing_for, len(pulls)), float(usual))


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
