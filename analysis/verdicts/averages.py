"""The average outcome of some rows, as a pivot table gives it, with its interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ..study.outcome import Outcome

Z = 1.959964


class Averages(NamedTuple):
    """`mean`, `low` and `high` are groups × classes, with one column for a number. An empty group has NaN."""

    rows: np.ndarray
    weight: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


def observed(outcome: Outcome, rows: np.ndarray, groups: Sequence[np.ndarray]) -> Averages:
    """In the target's own units. Each group holds positions in `rows`. Intervals are 95%, by effective sample size."""
    weights = np.ones(len(rows)) if outcome.weights is None else outcome.weights[rows]
    each = [weights[group] for group in groups]
    total, squares = np.array([w.sum() for w in each]), np.array([w @ w for w in each])
    values = outcome.values[rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        effective = (total**2 / squares)[:, None]
        if outcome.classes:
            counts = [np.bincount(values[g], w, len(outcome.classes)) for g, w in zip(groups, each, strict=True)]
            mean = np.clip(np.reshape(counts, (len(groups), -1)) / total[:, None], 0, 1)
            low, high = _wilson(mean, effective)
        else:
            values = outcome.in_own_units(values)
            moments = np.array([_mean_and_error(values[g], w) for g, w in zip(groups, each, strict=True)])
            mean, error = moments[:, :1], moments[:, 1:]
            spare = effective - 1
            margin = np.where(spare > 1e-9, stdtrit(spare, 0.975) * error * np.sqrt(effective / spare), np.inf)
            low, high = (np.clip(end, values.min(), values.max()) for end in (mean - margin, mean + margin))
    sizes = np.array([len(group) for group in groups])
    return Averages(sizes, total, mean, np.minimum(low, mean), np.maximum(high, mean))


def _mean_and_error(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    if not len(values):
        return np.nan, np.nan
    shares = weights / weights.sum()
    mean = float(np.clip(shares @ values, values.min(), values.max()))
    pulls = shares * (values - mean)
    # Scaled first, as the square of a huge amount overflows.
    largest = np.abs(pulls).max() or 1.0
    return mean, float(largest * np.linalg.norm(pulls / largest))


def _wilson(rate: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    middle = (rate + Z**2 / (2 * size)) / (1 + Z**2 / size)
    margin = Z * np.sqrt(rate * (1 - rate) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return np.clip(middle - margin, 0, 1), np.clip(middle + margin, 0, 1)
