"""Measure on many splits, and turn the spread into an interval."""

from dataclasses import dataclass

import numpy as np

from ..collinearity.relatives import Columns as Columns
from ..collinearity.relatives import Relation, relatives
from ..modelling.as_it_is import own_problem
from ..modelling.fitting import over_refits
from ..modelling.learners import fit
from ..modelling.problem import Problem
from ..modelling.recipe import Recipe
from ..running.run import Run
from ..stats.standard_error import Estimate, critical
from ..study.prepared import prepared, refit_splits
from ..study.settings import FIT
from ..study.splitting.splits import Splitter
from ..study.study import Study, result
from .measures import Measure
from .resampling import resampled

TAIL = 0.025


@dataclass(frozen=True)
class Refits:
    """One value per refit. An importance is NaN where shuffling those columns could change nothing.

    `own` and `parts` (of the skill) are for the drivers only, and `importance` for their members too.
    """

    skill: np.ndarray
    importance: dict[Columns, np.ndarray]
    test_to_train: float
    own: dict[Columns, np.ndarray]
    parts: dict[Columns, np.ndarray]
    relations: dict[Columns, Relation]

    def error_factor(self, n: int, tail: float = TAIL) -> float:
        """t² × Nadeau and Bengio's correction: refits share rows, so their spread understates the error."""
        return critical(n, 2 * tail) ** 2 * (1 / n + self.test_to_train)

    def interval(self, values: np.ndarray, tail: float = TAIL) -> Estimate:
        """The mean, and the ends of its approximate 95% interval."""
        values = values[~np.isnan(values)]
        mean, margin = values.mean(), np.sqrt(self.error_factor(len(values), tail) * values.var(ddof=1))
        return Estimate(float(mean), float(mean - margin), float(mean + margin))


@result(*FIT)
def refits(study: Study, run: Run, drivers: tuple[Columns, ...]) -> Refits:
    """Keyed by columns, so that renaming a family costs nothing."""
    if study.settings.fitted:
        return resamples(study, run, own_problem(study), drivers)
    ready, related = prepared(study), relatives(study, run.part(0, 0.01), drivers)
    alone = ready.features_of(ready.data.real_columns)
    groups = tuple(dict.fromkeys([*drivers, *((name,) for f in alone for name in (f.name, *f.option_names))]))
    measure = Measure(drivers, groups, study.settings.methods, related)
    skill, importance, own, parts = map(np.array, zip(*over_refits(study, run.part(0.01, 1), measure), strict=True))
    return Refits(
        skill=skill,
        importance=dict(zip(groups, importance.T, strict=True)),
        test_to_train=ready.test_to_train(refit_splits(study)),
        own=dict(zip(drivers, own.T, strict=True)),
        parts=dict(zip(drivers, parts.T, strict=True)),
        relations=related.relations,
    )


def resamples(study: Study, run: Run, problem: Problem, drivers: tuple[Columns, ...]) -> Refits:
    """What stands for the refits of a fitted model, on the problem's rows."""
    related = relatives(study, run.part(0, 0.01), drivers)
    groups = tuple(dict.fromkeys([*drivers, *((name,) for name in prepared(study).data.real_columns)]))
    skill, importance, own, parts, overlap = resampled(study, run.part(0.01, 1), problem, drivers, groups, related)
    by_group, own_by_driver, parts_by_driver = (
        dict(zip(names, values.T, strict=True))
        for names, values in ((groups, importance), (drivers, own), (drivers, parts))
    )
    return Refits(skill, by_group, overlap, own_by_driver, parts_by_driver, related.relations)


@result(*FIT)
def skill_on_latest_rows(study: Study, run: Run) -> float:
    """Of one model that learned only from the rows before them."""
    ready, settings = prepared(study), study.settings
    rows = ready.sampler.draw(settings.seed)
    split = Splitter(times=ready.splitter.times).split(rows, settings.test_share, settings.seed)
    problem = Problem(ready.features, ready.outcome, split)
    return problem.test_skill(fit(problem, Recipe.of(settings, ready.outcome), run).model)
