"""How much of the target's variance lies between groups of rows."""

import numpy as np
from scipy.special import fdtrc

from ..study.outcome import Outcome

CHANCE = 1e-4


def explained_by(codes: np.ndarray, outcome: Outcome, rows: np.ndarray) -> float:
    """The share of variance between the groups, less what chance gives. 0 where chance could give it all."""
    values, sizes = outcome.values[rows], np.bincount(codes)
    if not outcome.classes:
        return numbers_explained_by(codes, values)
    n_classes = len(outcome.classes)
    cells = np.bincount(codes * n_classes + values, minlength=len(sizes) * n_classes).reshape(-1, n_classes)
    alike = (cells.sum(axis=0) ** 2).sum() / len(rows)
    return _beyond_chance(((cells**2).sum(axis=1) / np.maximum(sizes, 1)).sum() - alike, len(rows) - alike, sizes)


def numbers_explained_by(codes: np.ndarray, values: np.ndarray) -> float:
    centred, sizes = values - values.mean(), np.bincount(codes)
    return _beyond_chance((np.bincount(codes, centred) ** 2 / np.maximum(sizes, 1)).sum(), (centred**2).sum(), sizes)


def _beyond_chance(between: float, total: float, sizes: np.ndarray) -> float:
    n, groups = sizes.sum(), np.count_nonzero(sizes)
    if groups < 2 or groups == n or total <= 0:
        return 0.0
    within = max(total - between, 1e-12 * total) / (n - groups)
    by_chance = fdtrc(groups - 1, n - groups, between / (groups - 1) / within)
    return float(1 - within / (total / (n - 1))) if by_chance < CHANCE else 0.0
