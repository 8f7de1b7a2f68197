"""How well the other columns predict each column, and which of them do it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ..importance.shuffle import shuffle
from ..modelling.fitting import FittedSplit
from ..modelling.learners import fit
from ..modelling.problem import Problem
from ..modelling.recipe import Recipe
from ..running.run import Run
from ..study.feature import Feature
from ..study.outcome import Outcome
from ..study.prepared import prepared
from ..study.settings import SPLIT
from ..study.splitting.splits import Split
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
    ready, random = prepared(study), np.random.default_rng(study.settings.seed)
    train, test = (random.permutation(rows)[:MOST_ROWS] for rows in ready.main)
    # Only the sampled rows travel to a cluster.
    rows = np.concatenate([train, test])
    inputs = {feature.name: feature.at(rows) for feature in ready.features_of(ready.data.real_columns)}
    split = Split(np.arange(len(train)), np.arange(len(train), len(rows)))
    leaf = min(5, max(1, len(train) // 20))
    recipe = Recipe("forest", trees=30, leaf=leaf, max_features=0.5, seed=study.settings.seed)
    task = partial(_predict, inputs, split, ready.outcome.weights_of(rows), recipe)
    answers = run.part(0.1, 1).map(task, questions, "Predicting each column")
    skill = pd.Series([skill for skill, _ in answers], index=list(columns), dtype=float)
    by = pd.DataFrame([by for _, by in answers], index=list(columns), dtype=float).fillna(0.0)
    order = skill.sort_values(ascending=False, kind="stable").index
    return Dependence(skill[order], by.loc[order])


def _predict(
    inputs: dict[str, Feature],
    split: Split,
    weights: np.ndarray | None,
    recipe: Recipe,
    question: tuple[str, tuple[str, ...]],
    run: Run,
) -> tuple[float, dict[str, float]]:
    name, predictors = question
    outcome = replace(_as_outcome(inputs[name], split.train), weights=weights)
    split = Split(*(rows[outcome.usable[rows]] for rows in split))
    if not predictors or min(map(len, split)) < 2:
        return 0.0, {}
    problem = Problem([inputs[other] for other in predictors], outcome, split)
    model = fit(problem, recipe, run).model
    skill = max(0.0, problem.test_skill(model))
    drops = shuffle(FittedSplit(problem, model, recipe.seed), [[p] for p in predictors], outcome.skill_metric, 3, run)
    credit = np.maximum(drops.mean(axis=1), 0)
    # Scaled to add up to the skill, so that a column nobody predicts has an empty row.
    return skill, dict(zip(predictors, skill * credit / (credit.sum() or 1), strict=True))


def _as_outcome(feature: Feature, train: np.ndarray) -> Outcome:
    if not feature.is_ordered:
        sizes = np.bincount(feature.values[train], minlength=len(feature.levels))
        places = np.argsort(np.argsort(-sizes, kind="stable"))
        codes = np.minimum(places, MOST_LEVELS - 1)[feature.values]
        classes = tuple(map(str, range(codes.max() + 1)))
        return Outcome("classification", codes, np.ones(len(codes), bool), 0, classes)
    # Ranks, as in Spearman, so that a few outliers do not decide the score.
    ranks = pd.Series(feature.numbers(np.arange(len(feature.values)))).rank(pct=True).to_numpy()
    return Outcome("regression", np.nan_to_num(ranks), ~np.isnan(ranks), 0)
