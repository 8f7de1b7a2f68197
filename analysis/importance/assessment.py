"""One forest's scores, and its importances on training and on test rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..metrics import Metric
from ..modelling.fitted import main_forest, main_problem
from ..modelling.forest import Problem, grow_forest
from ..running.run import Run
from ..study.dataset import PROBES, dataset
from ..study.settings import SCORING, Family, Settings
from ..study.study import Study, result
from .permutation import permutation_importance

AGREE, PARTLY_AGREE = 0.7, 0.5


@dataclass(frozen=True)
class Assessment:
    """Scores are as people quote them (a loss is positive). `train` and `test` are columns × shuffles."""

    leaf: int
    metric: Metric
    train_score: float
    test_score: float
    constant_score: float
    train_skill: float
    test_skill: float
    train: pd.DataFrame
    test: pd.DataFrame
    impurity: pd.Series

    @property
    def order(self) -> list[str]:
        """Strongest first on the test rows."""
        return list(self.test.mean(axis=1).sort_values(ascending=False, kind="stable").index)

    @property
    def agreement(self) -> float | None:
        """The share of importance that both sides give to the same columns. None if neither gives any."""
        sides = np.maximum([self.train.mean(axis=1), self.test.mean(axis=1)], 0)
        either = sides.max(axis=0).sum()
        return float(sides.min(axis=0).sum() / either) if either > 1e-12 else None

    @property
    def probe_share(self) -> float:
        """The stronger probe's training importance, as a share of the strongest column's."""
        means = self.train.mean(axis=1)
        probes = means[means.index.isin(PROBES)]
        return float(probes.max() / means.max()) if len(probes) and means.max() > 0 else 0.0


def shuffle(
    model: Any,
    problem: Problem,
    groups: Mapping[Any, Sequence[str]],
    metric: Metric,
    settings: Settings,
    run: Run,
    *,
    on_train: bool = False,
) -> np.ndarray:
    """Importances of groups of table columns: groups × shuffles."""
    X, y = (problem.X_train, problem.y_train) if on_train else (problem.X_test, problem.y_test)
    return permutation_importance(
        model,
        X,
        y,
        scoring=metric.key,
        n_repeats=settings.shuffles,
        random_state=settings.seed,
        groups={name: problem.encoder.slots_of(columns) for name, columns in groups.items()},
        n_jobs=run.jobs,
        progress=run.step,
    ).importances


def quoted(metric: Metric, y: np.ndarray, predictions: np.ndarray) -> float:
    score = metric.score(y, predictions)
    return -score if metric.is_loss else score


@result(*SCORING)
def assessment(study: Study, run: Run) -> Assessment:
    settings, data = study.settings, dataset(study)
    metric, problem, outcome = data.metric(settings), main_problem(study), data.outcome
    # Not kept: the slider visits many forests, and only their numbers are needed again.
    forest = main_forest.ready(study) or grow_forest(problem, settings, run.part(0, 0.7))
    alone = {name: [name] for name in data.columns}
    on_train = run.part(0.7, 0.9, "Shuffling the training rows")
    train = shuffle(forest, problem, alone, metric, settings, on_train, on_train=True)
    test = shuffle(forest, problem, alone, metric, settings, run.part(0.9, 1, "Shuffling the test rows"))
    fitted, predicted = problem.predict(forest, problem.X_train), problem.predict(forest, problem.X_test)
    rows, impurity = problem.split, forest.feature_importances_
    return Assessment(
        leaf=forest.min_samples_leaf,
        metric=metric,
        train_score=quoted(metric, problem.y_train, fitted),
        test_score=quoted(metric, problem.y_test, predicted),
        constant_score=quoted(metric, problem.y_test, outcome.constant_guess(rows.train, len(rows.test))),
        train_skill=outcome.skill(rows.train, fitted, rows.train),
        test_skill=outcome.skill(rows.test, predicted, rows.train),
        train=pd.DataFrame(train, index=list(alone)),
        test=pd.DataFrame(test, index=list(alone)),
        impurity=pd.Series({name: impurity[slots].sum() for name, slots in problem.encoder.slots.items()}),
    )


@result(*SCORING)
def family_importance(study: Study, run: Run, families: tuple[Family, ...]) -> pd.DataFrame:
    """Each family shuffled as one, then each member alone (`column` is None for the family)."""
    keys = [(family.name, column) for family in families for column in (None, *family.columns)]
    members = dict(families)
    groups = {(name, column): members[name] if column is None else [column] for name, column in keys}
    forest, metric = main_forest(study, run.part(0, 0.85)), dataset(study).metric(study.settings)
    stage = run.part(0.85, 1, "Shuffling families")
    values = shuffle(forest, main_problem(study), groups, metric, study.settings, stage)
    return pd.DataFrame(keys, columns=["family", "column"], dtype=object).assign(importance=values.mean(axis=1))


def strongest(order: Sequence[str], most: int | None) -> list[str]:
    """The first `most` real columns, with the probes kept in their places."""
    kept = {*[name for name in order if name not in PROBES][:most], *PROBES}
    return [name for name in order if name in kept]
