"""How well the other columns predict each column, and which of them do it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..importance.assessment import shuffle
from ..metrics import METRICS
from ..modelling.forest import Problem, grow_forest
from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.encoding import Feature
from ..study.outcome import Outcome
from ..study.settings import SPLIT, Settings
from ..study.splits import Split, main_split
from ..study.study import Study, result
from .association import association

MOST_ROWS = 3000
MOST_PREDICTORS = 40
MOST_LEVELS = 20


@dataclass(frozen=True)
class Dependence:
    """`skill` is 0 for a constant guess and 1 for a perfect one. `by` is predicted × predicting column."""

    skill: pd.Series
    by: pd.DataFrame


@result(*SPLIT)
def dependence(study: Study, run: Run, columns: tuple[str, ...]) -> Dependence:
    strength = association(study, run.part(0, 0.1)).matrix.abs()
    questions = [(name, tuple(strength[name].drop(name).nlargest(MOST_PREDICTORS).index)) for name in columns]
    random = np.random.default_rng(study.settings.seed)
    train, test = (random.permutation(rows)[:MOST_ROWS] for rows in main_split(study))
    # Only the sampled rows travel to a cluster.
    rows = np.concatenate([train, test])
    inputs = {
        f.name: Feature(f.name, f.kind, f.values[rows], f.levels) for f in features(study, dataset(study).real_columns)
    }
    split = Split(np.arange(len(train)), np.arange(len(train), len(rows)))
    leaf = min(5, max(1, len(train) // 20))
    settings = Settings(
        target="", trees=30, min_samples_leaf=leaf, max_features=0.5, shuffles=3, seed=study.settings.seed
    )
    answers = run.part(0.1, 1).map(partial(_predict, inputs, split, settings), questions, "Predicting each column")
    skill = pd.Series([skill for skill, _ in answers], index=list(columns), dtype=float)
    by = pd.DataFrame([by for _, by in answers], index=list(columns), dtype=float).fillna(0.0)
    order = skill.sort_values(ascending=False, kind="stable").index
    return Dependence(skill[order], by.loc[order])


def _predict(
    inputs: dict[str, Feature],
    split: Split,
    settings: Settings,
    question: tuple[str, tuple[str, ...]],
    run: Run,
) -> tuple[float, dict[str, float]]:
    name, predictors = question
    outcome = _as_outcome(inputs[name], split.train)
    split = Split(*(rows[outcome.usable[rows]] for rows in split))
    if not predictors or min(map(len, split)) < 2:
        return 0.0, {}
    problem = Problem.of([inputs[other] for other in predictors], outcome, split)
    forest = grow_forest(problem, settings, run)
    skill = max(0.0, problem.test_skill(forest))
    metric = METRICS["brier_skill" if outcome.classes else "r2"]
    drops = shuffle(forest, problem, {other: [other] for other in predictors}, metric, settings, run)
    credit = np.maximum(drops.mean(axis=1), 0)
    # Scaled to add up to the skill, so that a column nobody predicts has an empty row.
    return skill, dict(zip(predictors, skill * credit / (credit.sum() or 1), strict=True))


def _as_outcome(feature: Feature, train: np.ndarray) -> Outcome:
    if feature.kind == "category":
        sizes = np.bincount(feature.values[train], minlength=len(feature.levels))
        places = np.argsort(np.argsort(-sizes, kind="stable"))
        codes = np.minimum(places, MOST_LEVELS - 1)[feature.values]
        classes = tuple(map(str, range(codes.max() + 1)))
        return Outcome("classification", codes, np.ones(len(codes), bool), 0, classes)
    # Ranks, as in Spearman, so that a few outliers do not decide the score.
    ranks = pd.Series(feature.numbers(np.arange(len(feature.values)))).rank(pct=True).to_numpy()
    return Outcome("regression", np.nan_to_num(ranks), ~np.isnan(ranks), 0)
