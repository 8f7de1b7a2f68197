"""The one standard error, which counts weights and rows that share their luck, and the intervals made from it."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


class Error(NamedTuple):
    """A standard error, and the number of independent units that it was worked out from."""

    size: float
    units: float

    def margin(self, chance: float = 0.05) -> float:
        """What luck exceeds this often, either way."""
        return self.size * critical(self.units, chance) if self.units > 1 + 1e-9 else np.inf

    def around(self, value: float) -> Estimate:
        return Estimate(float(value), float(value - self.margin()), float(value + self.margin()))


def critical(units: float, chance: float = 0.05) -> float:
    return float(stdtrit(max(units - 1, 1), 1 - chance / 2))


def worth_of(weights: np.ndarray) -> float:
    """In rows of equal weight (Kish)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def cluster_sums(values: np.ndarray, clusters: np.ndarray | None) -> np.ndarray:
    """Rows × columns in, and independent units × columns out."""
    return values if clusters is None else np.column_stack([np.bincount(clusters, column) for column in values.T])


def standard_error(pulls: np.ndarray, clusters: np.ndarray | None, weights: np.ndarray | None = None) -> Error:
    """From how far each row pulls an estimate. Uneven `weights` leave fewer units. Clusters never make it smaller."""
    # Scaled first, as the square of a huge amount overflows.
    largest = float(np.abs(pulls).max(initial=0)) or 1.0
    pulls, weights = pulls / largest, np.ones(len(pulls)) if weights is None else weights
    sides = [(pulls, weights)]
    if clusters is not None:
        sides.append((np.bincount(clusters, pulls), np.bincount(clusters, weights)))
    units = [worth_of(sizes) for _, sizes in sides]
    spreads = [sums @ sums * n / max(n - 1, 1e-9) for (sums, _), n in zip(sides, units, strict=True)]
    return Error(largest * float(np.sqrt(max(spreads))), units[-1])


def mean_with_error(values: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None) -> tuple[float, Error]:
    shares = weights / weights.sum()
    mean = float(np.clip(shares @ values, values.min(), values.max()))
    return mean, standard_error(shares * (values - mean), clusters, shares)
