"""Refit on many splits, and turn the spread into an interval."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.stats import t

from ..importance.assessment import shuffle
from ..metrics import Metric
from ..modelling.alternatives import fit_model
from ..modelling.forest import Problem
from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.encoding import Feature
from ..study.outcome import Outcome
from ..study.settings import FOREST, Settings
from ..study.splits import REFIT_SHARE, Split, splitter
from ..study.study import Study, result

REFITS = 15
REFIT_SHUFFLES = 5
TIME_OVERLAP = (1 - REFIT_SHARE) / REFIT_SHARE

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


@result(*FOREST)
def refits(study: Study, run: Run, model: str, groups: tuple[Columns, ...]) -> Refits:
    """Class weights play no part: they distort the probabilities that are scored here."""
    data = dataset(study)
    splits = splitter(study).resplits(data.rows, REFITS, study.settings.seed)
    settings = replace(study.settings, shuffles=REFIT_SHUFFLES)
    task = partial(_refit, features(study), data.outcome, settings, data.skill_metric, model, groups)
    skills, importances = zip(*run.map(task, list(enumerate(splits)), "Refitting"), strict=True)
    ratio = float(np.mean([len(test) / len(train) for train, test in splits]))
    if study.settings.time_by is not None:
        # These held-out rows all come from the latest stretch, so they overlap more than their number suggests.
        ratio = max(ratio, TIME_OVERLAP)
    return Refits(np.array(skills), dict(zip(groups, np.transpose(importances), strict=True)), ratio)


def _refit(
    inputs: list[Feature],
    outcome: Outcome,
    settings: Settings,
    metric: Metric,
    model_name: str,
    groups: tuple[Columns, ...],
    numbered: tuple[int, Split],
    run: Run,
) -> tuple[float, np.ndarray]:
    number, split = numbered
    settings = replace(settings, seed=(settings.seed + number) % 2**32)
    problem = Problem.of(inputs, outcome, split)
    model = fit_model(model_name, problem, settings, run.part(0, 0.8))
    drops = shuffle(model, problem, dict(zip(groups, groups, strict=True)), metric, settings, run.part(0.8, 1))
    varies = _varies(problem)
    measurable = [varies[problem.encoder.slots_of(columns)].any() for columns in groups]
    return problem.test_skill(model), np.where(measurable, drops.mean(axis=1), np.nan)


def _varies(problem: Problem) -> np.ndarray:
    """By matrix column, whether held-out rows differ. To a tree, all values past the training range are one."""
    train, test = problem.X_train, problem.X_test
    seen = np.clip(test, np.fmin.reduce(train), np.fmax.reduce(train))
    gaps = np.isnan(seen)
    return (np.fmin.reduce(seen) < np.fmax.reduce(seen)) | (gaps.any(axis=0) & ~gaps.all(axis=0))
