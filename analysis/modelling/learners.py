"""The one way to fit: training rows with weights go in, and a model comes out. Nothing later knows which kind."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..running.run import Run
from ..trees.builder import build_forest
from ..trees.ensemble import Ensemble
from . import estimators
from .blend import blended
from .problem import Problem
from .recipe import Fitted, Recipe


class Learner(NamedTuple):
    """`slowness` is the time of a fit against our forest's. `leaf_from` names the forest whose search sets its leaf.

    The working pages show the model `tuned_as` in its place, if there is one.
    """

    label: str
    fit: Callable[[Problem, np.ndarray | None, Recipe, Run], Fitted]
    slowness: float
    leaf_from: str | None = None
    has_leaves: bool = True
    tuned_as: str | None = None


def _our_forest(problem: Problem, weights: np.ndarray | None, recipe: Recipe, run: Run) -> Fitted:
    width = problem.encoder.width
    forest = build_forest(
        problem.bins,
        problem.y_train,
        len(problem.outcome.classes),
        weights,
        n_trees=recipe.trees,
        leaf=recipe.leaf,
        n_tried=recipe.columns_tried(width),
        seed=recipe.seed,
        run=run,
    )
    return Fitted(Ensemble(forest.trees, width), forest.impurity, forest.in_bag)


def _blend(problem: Problem, weights: np.ndarray | None, recipe: Recipe, run: Run) -> Fitted:
    return blended(_our_forest(problem, weights, recipe, run), problem, weights)


LEARNERS = {
    "blend": Learner("Forest and additive model", _blend, 1, "forest", tuned_as="forest"),
    "forest": Learner("Random forest", _our_forest, 1, "forest"),
    "sklearn-forest": Learner("scikit-learn's forest", partial(estimators.forest, False), 5, "sklearn-forest"),
    "extra-trees": Learner("Extra trees", partial(estimators.forest, True), 4, "forest"),
    "boosting": Learner("Gradient boosting", estimators.boosting, 1),
    "linear": Learner("Linear model", estimators.linear, 1, has_leaves=False),
}
RANDOM_FORESTS = ("blend", "forest", "sklearn-forest")


def learner_of(model: Any) -> Learner:
    if isinstance(model, str):
        return LEARNERS[model]
    return Learner(type(model).__name__, estimators.users_own, 5, has_leaves=False)


def fit(problem: Problem, recipe: Recipe, run: Run) -> Fitted:
    weights = problem.train_weights
    if recipe.balance_classes and problem.outcome.classes:
        sizes = np.bincount(problem.y_train, weights)
        balanced = sizes.sum() / (np.count_nonzero(sizes) * sizes[problem.y_train])
        weights = balanced if weights is None else balanced * weights
    run.step(0.0)
    return learner_of(recipe.model).fit(problem, weights, recipe, run)
