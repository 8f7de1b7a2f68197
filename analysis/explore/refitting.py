"""Fits of the questions' own, on a segment's rows or on a few of the columns."""

from collections.abc import Sequence
from dataclasses import replace

from ..modelling.fitting import FittedSplit
from ..modelling.learners import RANDOM_FORESTS, fit
from ..modelling.problem import Problem
from ..modelling.recipe import Recipe
from ..running.run import Run
from ..study.feature import Feature
from ..study.outcome import Outcome
from ..study.prepared import prepared
from ..study.splits import Split
from ..study.study import Study


def recipe_of(study: Study, leaf: int | None = None) -> Recipe:
    """scikit-learn's forest is kept for old rankings. No answer has to match one, so ours serves, at its speed."""
    ready = prepared(study)
    recipe = Recipe.of(study.settings, ready.outcome, leaf)
    recipe = replace(recipe, model="forest") if recipe.model in RANDOM_FORESTS else recipe
    return recipe.for_refits(len(ready.main.train), len(ready.features))


def refit(
    inputs: Sequence[Feature], outcome: Outcome, recipe: Recipe, number: int, split: Split, run: Run
) -> FittedSplit:
    problem, seed = Problem(inputs, outcome, split), (recipe.seed + number) % 2**32
    return FittedSplit(problem, fit(problem, replace(recipe, seed=seed), run).model, seed)
