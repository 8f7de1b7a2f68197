"""Cross-fitted target encoding: a long category enters the model as each level's shrunken mean outcome."""

from dataclasses import dataclass

import numpy as np

from ..study.feature import Feature
from ..study.outcome import Outcome
from .variance import between_groups

FOLDS = 5
# A column for each of many classes would crowd the other columns out of every split.
MOST_CLASSES = 6
# In rows: how strongly a level's mean may be pulled to the overall one.
PULL = (0.5, 50.0)


@dataclass(frozen=True)
class LevelMeans:
    """In standard deviations from the overall mean, so a level that was never seen is 0."""

    by_level: np.ndarray
    # For each training row, its level's mean among the other folds.
    cross_fitted: np.ndarray

    def __call__(self, feature: Feature) -> np.ndarray:
        return np.append(self.by_level, 0).take(feature.values, mode="clip")

    @classmethod
    def for_each_output(cls, feature: Feature, outcome: Outcome, train: np.ndarray) -> list["LevelMeans"]:
        y, codes = outcome.values[train], feature.values[train].astype(np.intp)
        weights = outcome.weights_or_ones(train)
        targets = [y]
        if outcome.classes:
            commonest = np.argsort(-outcome.class_shares(train), kind="stable")
            targets = [y == code for code in commonest[: 1 if len(commonest) == 2 else MOST_CLASSES]]
        folds = np.random.default_rng(len(train)).permutation(len(train)) % FOLDS
        return [cls._of(codes, len(feature.levels), target, weights / weights.mean(), folds) for target in targets]

    @classmethod
    def _of(cls, codes: np.ndarray, n: int, y: np.ndarray, weights: np.ndarray, folds: np.ndarray) -> "LevelMeans":
        y = y - np.average(y, weights=weights)
        y /= np.sqrt(np.average(y**2, weights=weights)) or 1
        sizes, sums = (
            np.bincount(folds * n + codes, each, FOLDS * n).reshape(FOLDS, n) for each in (weights, weights * y)
        )
        pull = _pull(sizes.sum(axis=0), sums.sum(axis=0))
        others = _shrunken(sizes.sum(axis=0) - sizes, sums.sum(axis=0) - sums, pull)
        return cls(_shrunken(sizes.sum(axis=0), sums.sum(axis=0), pull), others[folds, codes].astype(np.float32))


def _shrunken(sizes: np.ndarray, sums: np.ndarray, pull: float) -> np.ndarray:
    overall = sums.sum(axis=-1, keepdims=True) / np.maximum(sizes.sum(axis=-1, keepdims=True), 1e-12)
    return (sums - overall * sizes) / (sizes + pull)


def _pull(sizes: np.ndarray, sums: np.ndarray) -> float:
    """The variance within levels over that between them, from a one-way analysis of variance."""
    seen, total = sizes > 0, sizes.sum()
    explained = between_groups(sizes[seen], sums[seen])
    within = max(total - explained, 0) / max(total - seen.sum(), 1)
    between = (explained - (seen.sum() - 1) * within) / max(total - (sizes**2).sum() / total, 1e-12)
    return float(np.clip(within / max(between, 1e-12), *PULL))
