"""Refit without some columns, and see what the test score loses."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from ..metrics import Metric
from ..modelling.fitting import main_fit, main_problem, working_recipe
from ..modelling.learners import fit
from ..modelling.problem import Problem
from ..modelling.recipe import Recipe
from ..running.run import Run
from ..study.dataset import dataset
from ..study.feature import Feature
from ..study.outcome import Outcome
from ..study.prepared import prepared
from ..study.settings import SCORING
from ..study.splitting.splits import Split
from ..study.study import Study, result


@dataclass(frozen=True)
class ScoreChange:
    """Test scores as people quote them, and the loss, which is positive when dropping hurts."""

    before: float
    after: float
    loss: float


@result(*SCORING)
def drop_column_importance(study: Study, run: Run, columns: tuple[str, ...]) -> pd.Series:
    before = _score_with_all(study, run.part(0, 0.05))
    scores = _scores_without(study, [(name,) for name in columns], run.part(0.05, 1))
    return pd.Series([before - score for score in scores], index=list(columns), dtype=float)


@result(*SCORING)
def score_change(study: Study, run: Run, columns: tuple[str, ...]) -> ScoreChange:
    """What dropping all of `columns` at once does."""
    before = _score_with_all(study, run.part(0, 0.4))
    [after] = _scores_without(study, [columns], run.part(0.4, 1))
    sign = -1 if dataset(study).metric(study.settings).is_loss else 1
    return ScoreChange(sign * before, sign * after, before - after)


def _score_with_all(study: Study, run: Run) -> float:
    metric, problem = dataset(study).metric(study.settings), main_problem(study)
    return metric.score(problem.y_test, main_fit(study, run).model(problem.X_test), problem.test_weights)


def _scores_without(study: Study, drops: list[tuple[str, ...]], run: Run) -> list[float]:
    ready = prepared(study)
    metric = ready.data.metric(study.settings)
    task = partial(_score, ready.features, ready.outcome, ready.main, working_recipe(study), metric)
    return run.map(task, drops, "Refitting without each column")


def _score(
    inputs: tuple[Feature, ...],
    outcome: Outcome,
    split: Split,
    recipe: Recipe,
    metric: Metric,
    dropped: tuple[str, ...],
    run: Run,
) -> float:
    predictions = outcome.constant_guess(split.train, len(split.test))
    if kept := [feature for feature in inputs if feature.name not in dropped]:
        problem = Problem(kept, outcome, split)
        predictions = fit(problem, recipe, run).model(problem.X_test)
    return metric.score(outcome.values[split.test], predictions, outcome.weights_of(split.test))
