"""The one way to fit: training rows with weights go in, and a model comes out. Nothing later knows which kind."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..running.run import Run
from ..study.own_model.fitted_model import FittedModel
from ..trees.builder import build_forest
from ..trees.ensemble import Ensemble
from . import estimators
from .blend import blended
from .problem import Fitted, Problem

if TYPE_CHECKING:
    from .recipe import Recipe


class Learner(NamedTuple):
    """What a kind of model has. Pages, wording and checks follow from this, and never ask for its name."""

    label: str
    fit: Callable[[Problem, np.ndarray | None, Recipe, Run], Fitted]
    # The time of a fit against our forest's.
    slowness: float
    # As a sentence says it, after "the".
    noun: str = "model"
    # Whether it reads `trees` and `max_features`, and whether it reads `min_samples_leaf`.
    has_trees: bool = False
    has_leaves: bool = False
    has_impurity: bool = False
    # The forest whose search recommends its leaf size. Without one it gets a usual size.
    leaf_from: str | None = None
    # The default `max_features` where the target is a number.
    tried_for_numbers: str | float = 1.0
    # Whether its refits, which are averaged, grow fewer trees.
    thins_refits: bool = False
    # The model that the working pages show in its place.
    tuned_as: str | None = None
    # The kind of model that would only repeat its opinion.
    kind: str | None = None
    # The models that are tried against it, in case one explains clearly more.
    rivals: tuple[str, ...] = ()
    # As the middle of a sentence has it, where that is not the label in lower case.
    own_name: str | None = None
    # Whether it can be fitted again. One that cannot is measured on all the rows, which are then resampled.
    refits: bool = True

    @property
    def name(self) -> str:
        return self.own_name or self.label.lower()

    @property
    def working(self) -> Learner:
        return LEARNERS[self.tuned_as] if self.tuned_as else self

    @property
    def default_leaf(self) -> str:
        """What to call the leaf size that it gets when none is chosen."""
        return "recommended" if self.leaf_from else "usual"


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


_forest = partial(Learner, noun="forest", has_trees=True, has_leaves=True, has_impurity=True, leaf_from="forest")
_random_forest = partial(_forest, kind="forest", rivals=("linear", "boosting"))
# A third of the columns, as Breiman's forest tries. scikit-learn's try them all.
_ours = partial(_random_forest, tried_for_numbers="third", thins_refits=True)

LEARNERS = {
    "blend": _ours("Forest and additive model", _blend, 1, noun="model", tuned_as="forest"),
    "forest": _ours("Random forest", _our_forest, 1),
    "sklearn-forest": _random_forest(
        "scikit-learn's forest", partial(estimators.forest, False), 5, leaf_from="sklearn-forest"
    ),
    "extra-trees": _forest("Extra trees", partial(estimators.forest, True), 4, kind="extra-trees"),
    "boosting": Learner("Gradient boosting", estimators.boosting, 1, has_leaves=True, kind="boosting"),
    "linear": Learner("Linear model", estimators.linear, 1, kind="linear"),
}
# One model of each kind.
KINDS = tuple(key for key, learner in LEARNERS.items() if learner.kind == key)


def learner_of(model: Any) -> Learner:
    if isinstance(model, str):
        return LEARNERS[model]
    if isinstance(model, FittedModel):
        return Learner(model.name, _never, 5, own_name=f"{model.name}, as it is", refits=False)
    return Learner(model.name, estimators.users_own, 5, own_name=model.name)


def _never(problem: Problem, weights: np.ndarray | None, recipe: Recipe, run: Run) -> Fitted:
    raise InputError(f"This needs refits, and {recipe.model.name} is explained as it is. Ask it without the model.")


def fit(problem: Problem, recipe: Recipe, run: Run) -> Fitted:
    weights = problem.train_weights
    if recipe.balance_classes and problem.outcome.classes:
        sizes = np.bincount(problem.y_train, weights)
        balanced = sizes.sum() / (np.count_nonzero(sizes) * sizes[problem.y_train])
        weights = balanced if weights is None else balanced * weights
    run.step(0.0)
    return learner_of(recipe.model).fit(problem, weights, recipe, run)
