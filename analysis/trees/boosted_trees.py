"""Read scikit-learn's boosted models as plain trees, plus what turns their sums into predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn._loss.link import IdentityLink
from sklearn.base import is_classifier
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.tree._tree import NODE_DTYPE

ON_HISTOGRAMS = (HistGradientBoostingClassifier, HistGradientBoostingRegressor)
ON_EXACT_SPLITS = (GradientBoostingClassifier, GradientBoostingRegressor)

# A tree as scikit-learn's decision trees keep it: nodes, each before its children, and values[node, 0, output].
Nodes = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Boosting:
    """Trees are added to `start`. With a score for each class, equal runs of trees belong to each in turn."""

    start: np.ndarray
    link: Callable[[np.ndarray], np.ndarray] | None = None  # From rows × scores to rows × outputs.
    cutoff: float = 0.0  # Of two classes, the second is predicted above this score.


def boosting_of(model: Any, n_classes: int | None = None) -> Boosting | None:
    """None for a model that is not a constant plus trees. Exact types only: a subclass may predict otherwise."""
    if type(model) in ON_HISTOGRAMS:
        start, cutoff = model._baseline_prediction[0], 0.0
    elif type(model) in ON_EXACT_SPLITS and model.init in (None, "zero"):
        start = model._raw_predict_init(np.zeros((1, model.n_features_in_), dtype=np.float32))[0]
        cutoff = np.nextafter(0, -1)
    else:
        return None
    if not is_classifier(model):
        return Boosting(start, None if isinstance(model._loss.link, IdentityLink) else model._loss.link.inverse)
    if len(model.classes_) < 2:
        return None
    link = model._loss.predict_proba
    if n_classes and n_classes != len(model.classes_):
        link = partial(_among_classes, link, model.classes_.astype(np.intp), n_classes)
    return Boosting(start, link, cutoff)


def _among_classes(
    link: Callable[[np.ndarray], np.ndarray], seen: np.ndarray, count: int, scores: np.ndarray
) -> np.ndarray:
    probabilities = np.zeros((len(scores), count))
    probabilities[:, seen] = link(scores)
    return probabilities


def has_categories(model: Any) -> bool:
    return getattr(model, "is_categorical_", None) is not None


def boosted_nodes(model: Any) -> list[Nodes]:
    """The trees of a model without categorical columns."""
    if type(model) in ON_HISTOGRAMS:
        return [_as_nodes(tree.nodes) for tree in _predictors(model)]
    states = [estimator.tree_.__getstate__() for estimator in model.estimators_.T.ravel()]
    return [(state["nodes"], model.learning_rate * state["values"]) for state in states]


def _predictors(model: Any) -> list[Any]:
    return [tree for of_one_class in zip(*model._predictors, strict=True) for tree in of_one_class]


def _as_nodes(records: np.ndarray) -> Nodes:
    nodes = np.zeros(len(records), dtype=NODE_DTYPE)
    nodes["left_child"] = np.where(records["is_leaf"], -1, records["left"].astype(np.intp))
    nodes["right_child"] = records["right"]
    nodes["feature"] = records["feature_idx"]
    nodes["threshold"] = records["num_threshold"]
    nodes["missing_go_to_left"] = records["missing_go_to_left"]
    return nodes, records["value"].reshape(-1, 1, 1).copy()
