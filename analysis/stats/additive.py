"""A model in which effects add up, and the test of whether more terms would improve it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit

from . import standard_error
from .logistic import log_odds
from .sample import Sample
from .standard_error import Estimate, cluster_sums

# Keeps the odds finite where a column parts the classes completely.
RIDGE = 0.02


class Gain(NamedTuple):
    """`p` is the chance of so large a gain from useless terms. `size` is its share of the outcome's variance.

    `slopes` go with the terms, and `moves` are the changes in each row's prediction.
    """

    p: float
    size: float
    slopes: np.ndarray
    moves: np.ndarray


class Additive:
    """Weighted least squares on a constant and `terms`. With `odds`, a logistic regression."""

    def __init__(self, terms: Iterable[np.ndarray], sample: Sample, *, odds: bool = False) -> None:
        self.sample = sample
        y, weights = sample.y, sample.weights / sample.weights.mean()
        X = np.column_stack([np.ones(len(y)), *terms])
        mean = float(np.average(y, weights=weights))
        self._weights, self._total = weights, float(weights @ (y - mean) ** 2)
        # How fast each row's prediction moves with the sum of the effects.
        self._rate = np.ones(len(y))
        if odds:
            intercept, slopes = log_odds(X[:, 1:], y, weights, RIDGE)
            predicted = expit(intercept + X[:, 1:] @ slopes)
            self._rate = np.maximum(predicted * (1 - predicted), 1e-9)
        self._root = np.sqrt(weights * self._rate)
        X *= self._root[:, None]
        self._to_axes = _to_axes(X, np.einsum("ij,ij->j", X, X))
        self._axes = X @ self._to_axes
        if not odds:
            predicted = mean + self._axes @ (self._axes.T @ (self._root * (y - mean))) / self._root
        self.residuals = y - predicted
        self._errors = self.residuals * self._root / self._rate
        spare = max(1 - self._axes.shape[1] / len(y), 1 / len(y))
        # Each row's squared error: as it was, and as it would be if all rows were alike.
        self._scaled_errors = self._errors / np.sqrt(spare)
        self._usual = weights * (1.0 if odds else self._errors @ self._errors / len(y) / spare)

    def gain(self, terms: np.ndarray) -> Gain:
        """A score test whose variance allows for weights, clusters and errors of unequal size."""
        added = terms * self._root[:, None]
        lengths = np.einsum("ij,ij->j", added, added)
        added -= self._axes @ (self._axes.T @ added)
        to_axes = _to_axes(added, lengths)
        axes = added @ to_axes
        along = axes.T @ self._errors
        explained, slopes, shifts = float(along @ along), to_axes @ along, axes @ along
        moves = shifts * self._rate / self._root
        if not self._total or explained <= 1e-12 * self._total:
            return Gain(1.0, 0.0, slopes, moves)
        scores = axes * self._scaled_errors[:, None]
        by_row, by_cluster = scores.T @ scores, cluster_sums(scores, self.sample.clusters)
        # A cell with no events looks free of noise, so what is seen is averaged with what is usual.
        spreads = [by_row, (by_row + (axes.T * self._usual) @ axes) / 2, by_cluster.T @ by_cluster]
        noise = np.linalg.eigvalsh(spreads).max(axis=0)
        left = axes * (self._errors - shifts)[:, None]
        luck = np.square(cluster_sums(left, self.sample.clusters)).sum()
        size = self._weights @ moves**2 / self._total * max(1 - luck / explained, 0)
        return Gain(_chance_above(explained, noise), float(size), slopes, moves)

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
        margin = critical(self.sample) * self.sample.error_of(pulls) / (2 * root)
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


def critical(sample: Sample, chance: float = 0.05) -> float:
    """How many standard errors chance exceeds this often, either way."""
    return standard_error.critical(sample.units, chance)


def _to_axes(columns: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """What turns `columns` into orthonormal axes, without those that are tiny beside their squared `lengths`."""
    scale = 1 / np.sqrt(np.where(lengths > 0, lengths, np.inf))
    sizes, axes = np.linalg.eigh(columns.T @ columns * scale * scale[:, None])
    kept = sizes > 1e-8
    return scale[:, None] * axes[:, kept] / np.sqrt(sizes[kept])


def _chance_above(value: float, noise: np.ndarray) -> float:
    """For a sum of χ² variables with the weights `noise`, by Pearson's match of three moments."""
    first, second, third = (float(np.sum((noise / noise.max()) ** power)) for power in (1, 2, 3))
    degrees = second**3 / third**2
    return float(chdtrc(degrees, max((value / noise.max() - first) * np.sqrt(degrees / second) + degrees, 0)))
