"""The average outcome of some rows, as a pivot table gives it, with its interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..study.outcome import Outcome
from .standard_error import Error, Estimate, critical, mean_with_error, worth_of

Z = critical(np.inf)


class Averages(NamedTuple):
    """`mean`, `low` and `high` are groups × classes, with one column for a number. An empty group has NaN."""

    rows: np.ndarray
    weight: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


def observed(
    outcome: Outcome, rows: np.ndarray, groups: Sequence[np.ndarray], clusters: np.ndarray | None = None
) -> Averages:
    """In the target's own units, with 95% intervals. Each group holds positions in `rows`, as `clusters` go by."""
    weights = outcome.weights_or_ones(rows)
    values = outcome.values[rows] if outcome.classes else outcome.in_own_units(outcome.values[rows])
    ends, found = (values.min(), values.max()), np.full((len(groups), len(outcome.classes) or 1, 3), np.nan)
    for group, estimates in zip(groups, found, strict=True):
        own, inside = values[group], (weights[group], None if clusters is None else clusters[group])
        if len(group) and outcome.classes:
            estimates[:] = [_rate(own == code, *inside) for code in range(len(outcome.classes))]
        elif len(group):
            mean, error = mean_with_error(own, *inside)
            estimates[:] = np.clip(error.around(mean), *ends)
    sizes, totals = np.array([len(group) for group in groups]), np.array([weights[group].sum() for group in groups])
    return Averages(sizes, totals, *np.moveaxis(found, 2, 0))


def gap_errors(
    outcome: Outcome, rows: np.ndarray, groups: Sequence[np.ndarray], clusters: np.ndarray | None, seen: Averages
) -> np.ndarray:
    """Groups × classes: errors whose squares add up to that of a gap. Luck that the groups share cancels in it."""
    alone = seen if clusters is None else observed(outcome, rows, groups)
    errors = (alone.high / 2 - alone.low / 2) / Z
    if clusters is None or len(groups) < 2:
        return errors
    values = outcome.values[rows, None]
    values = values == np.arange(len(outcome.classes)) if outcome.classes else outcome.in_own_units(values)
    weights = outcome.weights_or_ones(rows)
    pulls = np.zeros((len(groups), clusters.max() + 1, values.shape[1]))
    for group, sums, mean, total in zip(groups, pulls, seen.mean, seen.weight, strict=True):
        np.add.at(sums, clusters[group], weights[group, None] / total * (values[group] - mean))
    apart = np.hypot.reduce(pulls - pulls.mean(axis=0), axis=1) * np.sqrt(len(groups) / (len(groups) - 1))
    return np.maximum(errors, apart * critical(pulls.shape[1]) / Z)


def _rate(happened: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None) -> Estimate:
    rate, error = mean_with_error(happened.astype(float), weights, clusters)
    worth = worth_of(weights)
    return wilson(rate, worth if clusters is None else rows_worth(rate, error, worth))


def rows_worth(rate: float, error: Error, most: float) -> float:
    """How many independent rows would give a rate this margin (Korn and Graubard)."""
    if not error.size or not 0 < rate < 1:
        return min(most, error.units)
    return max(min(most, rate * (1 - rate) * (Z / error.margin()) ** 2), 1)


def wilson(rate: float, size: float) -> Estimate:
    """Stays between 0 and 1, and has a width where nothing happened."""
    middle = (rate + Z**2 / (2 * size)) / (1 + Z**2 / size)
    margin = Z * np.sqrt(rate * (1 - rate) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return Estimate(rate, min(max(middle - margin, 0), rate), max(min(middle + margin, 1), rate))
