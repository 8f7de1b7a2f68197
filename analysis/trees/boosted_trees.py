"""Read scikit-learn's boosted models as plain trees, plus what turns their sums into predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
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


def on_codes(model: Any, table: Any) -> tuple[list[Nodes], np.ndarray]:
    """A histogram model's trees and a table, recoded so that float32 and `<=` take each row the model's own way.

    A number becomes the count of its column's thresholds below it. A category becomes its code, or −1 if it
    is missing or unknown.
    """
    read = model._preprocess_X(table, reset=False)
    is_categorical = model.is_categorical_ if has_categories(model) else np.zeros(read.shape[1], dtype=bool)
    column_of = np.argsort(~is_categorical, kind="stable")  # The model moves its categorical columns to the front.
    predictors = _predictors(model)
    records = np.concatenate([tree.nodes for tree in predictors])
    features = np.where(records["is_leaf"], -1, records["feature_idx"])
    codes = np.empty(read.shape, dtype=np.float32)
    for feature, (column, values) in enumerate(zip(column_of, read.T, strict=True)):
        if is_categorical[column]:
            codes[:, column] = np.nan_to_num(values, nan=-1)
        else:
            tests = np.flatnonzero(features == feature)
            thresholds, records["num_threshold"][tests] = np.unique(
                records["num_threshold"][tests], return_inverse=True
            )
            codes[:, column] = np.where(np.isnan(values), np.nan, thresholds.searchsorted(values))
    n_categories = model._bin_mapper.n_bins_non_missing_[features]
    records["feature_idx"] = column_of[features]
    trees, end = [], 0
    for tree in predictors:
        own = slice(end, end := end + len(tree.nodes))
        trees.append(_without_sets(records[own], tree.raw_left_cat_bitsets, n_categories[own]))
    return trees, codes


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


def _without_sets(records: np.ndarray, bitsets: np.ndarray, n_categories: np.ndarray) -> Nodes:
    """Replace each test for a set of codes by a binary search for the run of codes that go the same way.

    The search ends at the split's two children, which so have several parents. Leaves that nothing reaches
    keep the tree at one more leaf than splits.
    """
    nodes, values = _as_nodes(records)
    on_sets = np.flatnonzero(records["is_categorical"] & ~records["is_leaf"])
    if not len(on_sets):
        return nodes, values
    in_set = np.unpackbits(bitsets[records["bitset_idx"][on_sets]].view(np.uint8), axis=1, bitorder="little")
    goes_left = np.column_stack([records["missing_go_to_left"][on_sets], in_set])  # From code −1 on.
    ends_run = (goes_left[:, 1:] != goes_left[:, :-1]) & (np.arange(in_set.shape[1]) < n_categories[on_sets, None])
    sizes = np.ones(len(nodes), dtype=np.intp)
    sizes[on_sets] = ends_run.sum(axis=1)
    moved_to = sizes.cumsum() - sizes
    lefts, rights = moved_to[records["left"]], moved_to[records["right"]]
    nodes["left_child"], nodes["right_child"] = np.where(records["is_leaf"], -1, lefts), rights
    sources = np.concatenate(
        [np.arange(len(nodes)).repeat(sizes), np.full((sizes - 1).sum(), records["is_leaf"].argmax())]
    )
    nodes, values = nodes[sources], values[sources]

    boundary, *children = np.concatenate([_binary_search(size) for size in sizes[on_sets].tolist()], axis=1)
    search = np.arange(len(on_sets)).repeat(sizes[on_sets])
    split, first = on_sets[search], search.searchsorted(search)
    places = moved_to[split] + np.arange(len(search)) - first
    nodes["threshold"][places] = ends_run.nonzero()[1][first + boundary] - 1
    for field, child in zip(("left_child", "right_child"), children, strict=True):
        run_goes_left = goes_left[search, 0] ^ (~child & 1)  # Runs take turns.
        exits = np.where(run_goes_left, lefts[split], rights[split])
        nodes[field][places] = np.where(child < 0, exits, moved_to[split] + child)
    return nodes, values


@cache
def _binary_search(n_boundaries: int) -> np.ndarray:
    """[boundary tested, left child, right child] × tests. A child is a later test, or ~run."""
    tests: list[list[int]] = []

    def search(first_run: int, last_run: int) -> int:
        if first_run == last_run:
            return ~first_run
        number, boundary = len(tests), (first_run + last_run) // 2
        tests.append([boundary])
        tests[number] += [search(first_run, boundary), search(boundary + 1, last_run)]
        return number

    search(0, n_boundaries)
    return np.array(tests).T
