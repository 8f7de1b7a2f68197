"""Refit without some columns, and see what the test score loses."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from ..metrics import Metric
from ..modelling.fitted import main_forest, main_problem
from ..modelling.forest import Problem, grow_forest
from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.encoding import Feature
from ..study.outcome import Outcome
from ..study.settings import SCORING, Settings
from ..study.splits import Split, main_split
from ..study.study import Study, result


@dataclass(frozen=True)
class ScoreChange:
    """Test scores as people quote them, and the loss, which is positive when dropping hurts."""

    before: float
    after: float
    loss: float


@result(*SCORING)
def drop_column_importance(study: Study, run: Run, columns: tuple[str, ...]) -> pd.Series:
    scores = _scores_without(study, [(), *[(name,) for name in columns]], run)
    return pd.Series([scores[0] - score for score in scores[1:]], index=list(columns), dtype=float)


@result(*SCORING)
def score_change(study: Study, run: Run, columns: tuple[str, ...]) -> ScoreChange:
    """What dropping all of `columns` at once does."""
    metric, problem = dataset(study).metric(study.settings), main_problem(study)
    before = metric.score(problem.y_test, problem.predict(main_forest(study, run.part(0, 0.4)), problem.X_test))
    [after] = _scores_without(study, [columns], run.part(0.4, 1))
    sign = -1 if metric.is_loss else 1
    return ScoreChange(sign * before, sign * after, before - after)


def _scores_without(study: Study, drops: list[tuple[str, ...]], run: Run) -> list[float]:
    data, settings = dataset(study), study.settings
    task = partial(_score, features(study), data.outcome, main_split(study), settings, data.metric(settings))
    return run.map(task, drops, "Refitting without each column")


def _score(
    inputs: list[Feature],
    outcome: Outcome,
    split: Split,
    settings: Settings,
    metric: Metric,
    dropped: tuple[str, ...],
    run: Run,
) -> float:
    kept = [feature for feature in inputs if feature.name not in dropped]
    if not kept:
        return metric.score(outcome.values[split.test], outcome.constant_guess(split.train, len(split.test)))
    problem = Problem.of(kept, outcome, split)
    return metric.score(problem.y_test, problem.predict(grow_forest(problem, settings, run), problem.X_test))
