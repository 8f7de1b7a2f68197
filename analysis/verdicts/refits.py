"""Refit on many splits, and turn the spread into an interval."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import t

from ..importance.shuffle import shuffle
from ..modelling.fitting import FittedSplit, over_refits
from ..modelling.problem import Problem
from ..running.run import Run
from ..study.prepared import prepared, refit_splits
from ..study.settings import FIT
from ..study.study import Study, result

REFIT_SHUFFLES = 5

Columns = tuple[str, ...]


@dataclass(frozen=True)
class Refits:
    """One value per refit. An importance is NaN where shuffling those columns could change nothing."""

    skill: np.ndarray
    importance: dict[Columns, np.ndarray]
    test_to_train: float

    def error_factor(self, n: int) -> float:
        """t² × Nadeau and Bengio's correction: refits share rows, so their spread understates the error."""
        return float(t.ppf(0.975, n - 1) ** 2 * (1 / n + self.test_to_train))

    def interval(self, values: np.ndarray) -> tuple[float, float, float]:
        """The mean, and the ends of its approximate 95% interval."""
        values = values[~np.isnan(values)]
        margin = np.sqrt(self.error_factor(len(values)) * values.var(ddof=1))
        return float(values.mean()), float(values.mean() - margin), float(values.mean() + margin)


@result(*FIT)
def refits(study: Study, run: Run, groups: tuple[Columns, ...]) -> Refits:
    skills, importances = zip(*over_refits(study, run, _Measure(groups)), strict=True)
    ratio = prepared(study).test_to_train(refit_splits(study))
    return Refits(np.array(skills), dict(zip(groups, np.transpose(importances), strict=True)), ratio)


@dataclass(frozen=True)
class _Measure:
    groups: tuple[Columns, ...]

    def __call__(self, fitted: FittedSplit, run: Run) -> tuple[float, np.ndarray]:
        problem = fitted.problem
        drops = shuffle(fitted, self.groups, problem.outcome.skill_metric, REFIT_SHUFFLES, run)
        varies = _varies(problem)
        measurable = [varies[problem.encoder.slots_of(columns)].any() for columns in self.groups]
        return problem.test_skill(fitted.model), np.where(measurable, drops.mean(axis=1), np.nan)


def _varies(problem: Problem) -> np.ndarray:
    """By matrix column, whether held-out rows differ. To a tree, all values past the training range are one."""
    train, test = problem.X_train, problem.X_test
    seen = np.clip(test, np.fmin.reduce(train), np.fmax.reduce(train))
    gaps = np.isnan(seen)
    return (np.fmin.reduce(seen) < np.fmax.reduce(seen)) | (gaps.any(axis=0) & ~gaps.all(axis=0))
