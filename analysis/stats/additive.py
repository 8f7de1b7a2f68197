"""A model in which effects add up, and the test of whether more terms would improve it."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit

from .logistic import log_odds, log_rates
from .sample import Sample
from .standard_error import Estimate, cluster_sums
from .terms import to_axes

# Keeps the odds finite where a column parts the classes completely.
RIDGE = 0.02
FEWEST_SPARE = 5


class Gain(NamedTuple):
    """`p` is the chance of so large a gain from useless terms. `size` is its share of the outcome's variance.

    `slopes` go with the terms, and `moves` are the changes in each row's prediction.
    """

    p: float
    size: float
    slopes: np.ndarray
    moves: np.ndarray


@dataclass(init=False, eq=False)
class Additive:
    """Weighted least squares on a constant and `terms`. With `odds`, logistic regression, or for a rate Poisson."""

    def __init__(self, terms: Iterable[np.ndarray], sample: Sample, *, odds: bool = False) -> None:
        self._odds, self._weights = odds, sample.weights / sample.weights.mean()
        X = np.column_stack([np.ones(len(sample.y)), *terms])
        # How fast each row's prediction moves with the sum of the effects.
        self._rate = np.ones(len(X))
        if odds and sample.outcome.is_rate:
            intercept, slopes = log_rates(X[:, 1:], sample.y, self._weights, RIDGE)
            predicted = np.exp(sums := intercept + X[:, 1:] @ slopes)
            self._rate = np.maximum(predicted, 1e-9 * predicted.max())
        elif odds:
            intercept, slopes = log_odds(X[:, 1:], sample.y, self._weights, RIDGE)
            predicted = expit(sums := intercept + X[:, 1:] @ slopes)
            self._rate = np.maximum(predicted * (1 - predicted), 1e-9)
        self._root = np.sqrt(self._weights * self._rate)
        X *= self._root[:, None]
        self._gram = X.T @ X
        self._to_axes = to_axes(self._gram, self._gram.diagonal())
        # The model spans its axes, less those that `without` has freed.
        self._axes, self._freed = X @ self._to_axes, X[:, :0]
        if not odds:
            sums = predicted = sample.y - self._rest(sample.y)
        self._take(sample, sample.y - predicted, sums)

    def _take(self, sample: Sample, residuals: np.ndarray, sums: np.ndarray) -> "Additive":
        y, weights = sample.y, self._weights
        self.sample, self.residuals, self.sums = sample, residuals, sums
        self._total = float(weights @ (y - np.average(y, weights=weights)) ** 2)
        self._errors = residuals * self._root / self._rate
        spare = max(1 - (self._axes.shape[1] - self._freed.shape[1]) / len(y), 1 / len(y))
        # Each row's squared error: as it was, and as it would be if all rows were alike.
        self._scaled_errors = self._errors / np.sqrt(spare)
        alike = np.full(len(y), self._errors @ self._errors / len(y) / spare)
        # A longer exposure makes a rate as much surer as it makes it heavier.
        self._usual = alike if sample.outcome.is_rate else weights * (1.0 if self._odds else alike)
        return self

    def _beyond(self, columns: np.ndarray) -> np.ndarray:
        return columns - self._axes @ (self._axes.T @ columns) + self._freed @ (self._freed.T @ columns)

    def _rest(self, values: np.ndarray) -> np.ndarray:
        return self._beyond(self._root * (values - np.average(values, weights=self._weights))) / self._root

    def for_outcome(self, y: np.ndarray) -> "Additive":
        """The same least squares for another outcome."""
        return copy(self)._take(replace(self.sample, y=y), rest := self._rest(y), y - rest)

    def without(self, dropped: np.ndarray) -> "Additive":
        """Without the terms that `dropped` flags, at little cost. On the odds it is one Newton step from this fit."""
        other, kept = copy(self), np.r_[True, ~dropped]
        places = self._to_axes.T @ self._gram[:, kept] / np.sqrt(np.maximum(self._gram.diagonal()[kept], 1e-300))
        sizes, turn = np.linalg.eigh(places @ places.T)
        other._freed = freed = self._axes @ turn[:, sizes <= 1e-8]
        lost = freed @ (freed.T @ (self._root * (self.sums - self.sums.mean()))) / self._root
        return other._take(self.sample, self.residuals + lost * self._rate, self.sums - lost)

    def less(self, guess: np.ndarray) -> "Additive":
        """With as much of a `guess` at the residuals taken off them as helps, and at most all of it."""
        slope = self._weights @ (guess * self.residuals) / (self._weights @ guess**2 or np.inf)
        return copy(self)._take(self.sample, self.residuals - np.clip(slope, 0, 1) * guess, self.sums)

    def left_out(self, values: np.ndarray) -> np.ndarray:
        """What least squares would predict of each row's value, had it not seen that row."""
        return values - self._rest(values) / np.maximum(1 - self._leverage, 0.01)

    @cached_property
    def _leverage(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self._axes, self._axes) - np.einsum("ij,ij->i", self._freed, self._freed)

    @property
    def explained(self) -> float:
        return float(1 - self._weights @ self.residuals**2 / (self._total or np.inf))

    def gain(self, terms: np.ndarray) -> Gain:
        """A score test whose variance allows for weights, clusters and errors of unequal size."""
        added = terms * self._root[:, None]
        lengths = np.einsum("ij,ij->j", added, added)
        added = self._beyond(added)
        turn = to_axes(added.T @ added, lengths)
        axes = added @ turn
        along = axes.T @ self._errors
        explained, slopes, shifts = float(along @ along), turn @ along, axes @ along
        moves = shifts * self._rate / self._root
        if not self._total or explained <= 1e-12 * self._total:
            return Gain(1.0, 0.0, slopes, moves)
        scores = axes * self._scaled_errors[:, None]
        by_row, left = scores.T @ scores, cluster_sums(axes * (self._errors - shifts)[:, None], self.sample.clusters)
        # A cell with no events looks free of noise, so what is seen is averaged with what is usual.
        spreads = [by_row, (by_row + (axes.T * self._usual) @ axes) / 2]
        if self.sample.clusters is not None:
            # A real effect swells a few clusters' sums, and taking it out leaves them too even. So half is taken out.
            by_cluster = cluster_sums(scores, self.sample.clusters)
            spreads.append((by_cluster.T @ by_cluster + left.T @ left) / 2)
        noise = np.linalg.eigvalsh(spreads).max(axis=0)
        luck = np.square(left).sum()
        size = self._weights @ moves**2 / self._total * max(1 - luck / explained, 0)
        chance = _chance_above(explained, noise)
        if not self._odds and self.sample.clusters is None:
            chance = min(chance, self._chance_by_what_is_left(axes, self._errors - shifts, explained))
        return Gain(chance, float(size), slopes, moves)

    def _chance_by_what_is_left(self, axes: np.ndarray, errors: np.ndarray, explained: float) -> float:
        """On a few rows, a strong effect passes for the noise in a score test. This one takes it out first."""
        n, added = axes.shape
        if (spare := n - self._axes.shape[1] + self._freed.shape[1] - added) < FEWEST_SPARE:
            return 1.0
        scores = axes * (errors / np.maximum(1 - np.square(axes).sum(axis=1), 0.01))[:, None]
        usual = (axes.T * self._weights) @ axes * (errors @ errors / n)
        noise = np.linalg.eigvalsh([scores.T @ scores, usual]).max(axis=0) * (n - added) / spare
        noise = np.maximum(noise, 1e-12 * explained)
        # Bartlett's way from an F to a χ².
        tamed = (spare + added / 2 - 1) * np.log1p(explained / noise.mean() / spare) * noise.mean()
        return _chance_above(float(tamed), noise)

    def rough_gains(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """A squared z-score for the product of each column of `first` with each of `second`."""
        scores = self._errors * self._root
        noise = (first.T**2 * (scores**2 + self._usual * self._root**2) / 2) @ second**2
        return ((first.T * scores) @ second) ** 2 / np.maximum(noise, 1e-300)

    def interval(self, gain: Gain) -> Estimate:
        """Of the size. It is worked out for the root, whose error hardly depends on its value."""
        centred = self.sample.y - np.average(self.sample.y, weights=self._weights)
        saved = gain.moves * (2 * self.residuals - gain.moves)
        pulls = self._weights * (saved - self._weights @ saved / self._total * centred**2) / self._total
        root = np.sqrt(gain.size)
        margin = self.sample.error_of(pulls).margin() / (2 * root)
        return Estimate(gain.size, float(max(root - margin, 0) ** 2), float(min((root + margin) ** 2, 1)))

    def combined(self, amounts: np.ndarray) -> tuple[float, np.ndarray]:
        """The sum of the slopes times `amounts`, one for each term, and how far each row pulls that sum."""
        leverage = self._axes @ (self._to_axes[1:].T @ amounts)
        centred = self.sample.y - np.average(self.sample.y, weights=self._weights)
        return float(leverage @ (self._root * centred)), leverage * self._scaled_errors

    @property
    def slopes(self) -> np.ndarray:
        """Of a least-squares fit, one for each term."""
        centred = self.sample.y - np.average(self.sample.y, weights=self._weights)
        return self._to_axes[1:] @ (self._axes.T @ (self._root * centred))


def _chance_above(value: float, noise: np.ndarray) -> float:
    """For a sum of χ² variables with the weights `noise`, by Pearson's match of three moments."""
    first, second, third = (float(np.sum((noise / noise.max()) ** power)) for power in (1, 2, 3))
    degrees = second**3 / third**2
    return float(chdtrc(degrees, max((value / noise.max() - first) * np.sqrt(degrees / second) + degrees, 0)))
