"""How much of a variance lies between groups of rows."""

import numpy as np
from scipy.special import fdtrc

from ..study.outcome import Outcome

CHANCE = 1e-4


def between_groups(sizes: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The sum of squares between groups, which lie along the first axis. `sums` are of centred values."""
    return np.divide(sums**2, sizes, out=np.zeros(np.broadcast(sums, sizes).shape), where=sizes > 0).sum(axis=0)


def explained_by(codes: np.ndarray, outcome: Outcome, rows: np.ndarray) -> float:
    """The share of variance between the groups, less what chance gives. 0 where chance could give it all."""
    values, sizes = outcome.values[rows], np.bincount(codes)
    if not outcome.classes:
        return numbers_explained_by(codes, values)
    n_classes = len(outcome.classes)
    cells = np.bincount(codes * n_classes + values, minlength=len(sizes) * n_classes).reshape(-1, n_classes)
    shares = cells.sum(axis=0) / len(rows)
    between = between_groups(sizes[:, None], cells - np.outer(sizes, shares)).sum()
    return _beyond_chance(between, len(rows) * (1 - shares @ shares), sizes)


def numbers_explained_by(codes: np.ndarray, values: np.ndarray) -> float:
    centred, sizes = values - values.mean(), np.bincount(codes)
    return _beyond_chance(float(between_groups(sizes, np.bincount(codes, centred))), (centred**2).sum(), sizes)


def _beyond_chance(between: float, total: float, sizes: np.ndarray) -> float:
    n, groups = sizes.sum(), np.count_nonzero(sizes)
    if groups < 2 or groups == n or total <= 0:
        return 0.0
    within = max(total - between, 1e-12 * total) / (n - groups)
    by_chance = fdtrc(groups - 1, n - groups, between / (groups - 1) / within)
    return float(1 - within / (total / (n - 1))) if by_chance < CHANCE else 0.0
