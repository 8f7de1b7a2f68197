"""Models made of trees, in the compact arrays that the kernels walk."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy import uintp  # An unsigned index spares Numba's test for a negative one.
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor

from ..compiled import compiled
from ..stats.broken_lines import BrokenLines
from .boosted_trees import Boosting, Nodes, boosted_nodes, boosting_of, has_categories

# The fields of a split, 16 bytes against scikit-learn's 64. TEST is the column, plus the number of columns
# if NaN goes left. A child is the number of a split in its tree, or ~number for a leaf.
FIELDS = 4
LEFT, RIGHT, TEST, THRESHOLD = range(FIELDS)
MAX_LEAVES = 1 << 25  # In one tree: the shuffling kernel packs a node's number beside other fields.

ROWS_AT_ONCE = 1024

TREE_OF_FOREST = {
    RandomForestClassifier: DecisionTreeClassifier,
    RandomForestRegressor: DecisionTreeRegressor,
    ExtraTreesClassifier: ExtraTreeClassifier,
    ExtraTreesRegressor: ExtraTreeRegressor,
}

# From float32 rows × columns to a number for each row, or to rows × classes probabilities.
Model = Callable[[np.ndarray], np.ndarray]


class Trees(NamedTuple):
    """Tree t starts at split `starts[t]` and leaf `starts[t] + t`: each has one more leaf than splits."""

    splits: np.ndarray
    thresholds: np.ndarray  # The same memory, read as float32.
    leaves: np.ndarray  # [leaf, output]: the prediction, or each class's probability.
    starts: np.ndarray

    @property
    def n_trees(self) -> int:
        return len(self.starts) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled_trees, (self.splits, self.leaves, self.starts)


def _unpickled_trees(*arrays: np.ndarray) -> Trees:
    splits, leaves, starts = (np.require(array, requirements="W") for array in arrays)
    return Trees(splits, splits.view(np.float32), leaves, starts)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A `Model` that is the mean of its trees, or with `boosting` their sum.

    A forest's leaves hold a number, or a probability for each class. Boosted leaves hold one score. In a blend, the
    `lines` give their share of each prediction, and the trees the rest.
    """

    trees: Trees
    n_columns: int
    boosting: Boosting | None = None
    lines: BrokenLines | None = None
    lines_share: float = 0.0

    @property
    def n_scores(self) -> int:
        return len(self.boosting.start) if self.boosting else self.trees.leaves.shape[1]

    @property
    def terms(self) -> list[tuple[float, Trees]]:
        """Each sum to work out, as a constant and the trees to add to it. Boosting has one for each score."""
        if not self.boosting:
            return [(0.0, self.trees)]
        trees, count = self.trees, self.trees.n_trees // self.n_scores
        return [
            (start, trees._replace(leaves=trees.leaves[first:], starts=trees.starts[first : first + count + 1]))
            for start, first in zip(self.boosting.start, range(0, trees.n_trees, count), strict=True)
        ]

    @property
    def divisor(self) -> int:
        return 1 if self.boosting else self.trees.n_trees

    @property
    def is_additive(self) -> bool:
        """Whether the scores are themselves the predictions."""
        return not (self.boosting and self.boosting.link)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        outputs = self.linked(self.scores(X))
        return _squeezed(self.mixed(outputs, self.lines(X)) if self.lines else outputs)

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Of the trees alone, before any link."""
        return self._sums(X, np.empty((0, 0), dtype=bool)) / self.divisor

    def mixed(self, of_trees: np.ndarray, of_lines: np.ndarray) -> np.ndarray:
        return of_trees + self.lines_share * (of_lines - of_trees)

    def linked(self, scores: np.ndarray) -> np.ndarray:
        """From … × scores to … × outputs."""
        if not (self.boosting and self.boosting.link):
            return scores
        return self.boosting.link(scores.reshape(-1, self.n_scores)).reshape(*scores.shape[:-1], -1)

    def out_of_bag(self, X: np.ndarray, in_bag: np.ndarray) -> np.ndarray:
        """The mean of the trees that did not see each row, or NaN. `in_bag` is trees × rows."""
        if self.boosting or in_bag.shape != (self.trees.n_trees, len(X)):
            raise ValueError(f"in_bag must be a forest's trees × rows, not {in_bag.shape}.")
        n_unseen = self.trees.n_trees - np.count_nonzero(in_bag, axis=0)
        sums = self._sums(X, np.require(in_bag, bool, ["C", "W"]))
        return _squeezed(sums / np.where(n_unseen, n_unseen, np.nan)[:, np.newaxis])

    def readable(self, X: np.ndarray) -> np.ndarray:
        """`X` in the one form that the kernels are compiled for. They do not check their bounds."""
        if X.shape[1:] != (self.n_columns,):
            raise ValueError(f"X must be rows × {self.n_columns} columns, not {X.shape}.")
        return np.require(X, np.float32, ["C", "W"])

    def _sums(self, X: np.ndarray, skipped: np.ndarray) -> np.ndarray:
        values, lists, sums = self.readable(X), np.empty((2, ROWS_AT_ONCE), dtype=np.int64), []
        for start, trees in self.terms:
            sums.append(np.full((len(X), trees.leaves.shape[1]), start))
            _add_trees(trees, values, skipped, lists, sums[-1])
        return np.hstack(sums)


def with_gaps_lowest(X: np.ndarray) -> np.ndarray:
    """[row, TEST]. NaN fails `<=` and goes right, so the splits that send it left read a copy in which it is −inf."""
    return np.concatenate([X, np.fmax(X, -np.inf)], axis=1)


def _squeezed(outputs: np.ndarray) -> np.ndarray:
    return outputs[:, 0] if outputs.shape[1] == 1 else outputs


@compiled
def _add_trees(trees: Trees, X: np.ndarray, skipped: np.ndarray, lists: np.ndarray, sums: np.ndarray) -> None:
    """Rows descend a level at a time, in a list, because a branch on a tree's test is mispredicted half the time."""
    splits, thresholds, leaves, starts = trees
    n_rows, n_columns = X.shape
    walking, arrived = lists[0], lists[1]  # The node in the high half of each entry, and the row in the low.
    for first in range(0, n_rows, ROWS_AT_ONCE):
        for tree in range(len(starts) - 1):
            start = starts[tree]
            n_walking = n_arrived = 0
            for row in range(first, min(first + ROWS_AT_ONCE, n_rows)):
                walking[uintp(n_walking)] = arrived[uintp(n_walking)] = (~0 << 32) * (starts[tree + 1] == start) | row
                n_walking += len(skipped) == 0 or not skipped[tree, row]
            if starts[tree + 1] == start:
                n_walking, n_arrived = 0, n_walking
            while n_walking:
                count, n_walking = n_walking, 0
                for position in range(count):
                    at, row = FIELDS * (start + (walking[position] >> 32)), walking[position] & 0xFFFFFFFF
                    test, threshold = splits[uintp(at + TEST)], thresholds[uintp(at + THRESHOLD)]
                    gaps_go_right = test < n_columns
                    value = X[uintp(row), uintp(test if gaps_go_right else test - n_columns)]
                    side = (value > threshold) | (gaps_go_right & (value != value))
                    entry = (np.int64(splits[uintp(at + side)]) << 32) | row
                    walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = entry
                    n_walking += entry >= 0
                    n_arrived += entry < 0
            for position in range(n_arrived):
                leaf, row = start + tree + ~(arrived[position] >> 32), arrived[position] & 0xFFFFFFFF
                for output in range(leaves.shape[1]):
                    sums[uintp(row), output] += leaves[uintp(leaf), output]


def ensemble_of(
    model: Any, n_classes: int | None = None, checkpoint: Callable[[], None] = lambda: None
) -> Ensemble | None:
    """A fitted scikit-learn model as an `Ensemble` that predicts the same, or None if it cannot be one.

    With `n_classes` the model's classes are codes, and those that it never saw get probability zero.
    """
    if (boosting := boosting_of(model, n_classes)) and not has_categories(model):
        return Ensemble(trees_from(boosted_nodes(model), model.n_features_in_), model.n_features_in_, boosting)
    # Exact types only, because a subclass may predict in some other way.
    tree_type = TREE_OF_FOREST.get(type(model))
    if tree_type is None or model.n_outputs_ > 1:
        return None
    if not all(type(tree) is tree_type and tree.tree_.node_count < 2 * MAX_LEAVES for tree in model.estimators_):
        return None
    states = [estimator.tree_.__getstate__() for estimator in model.estimators_]  # Views of the trees' own memory.
    trees = trees_from([(state["nodes"], state["values"]) for state in states], model.n_features_in_, checkpoint)
    if n_classes and n_classes != len(model.classes_):
        leaves = np.zeros((len(trees.leaves), n_classes))
        leaves[:, model.classes_.astype(np.intp)] = trees.leaves
        trees = trees._replace(leaves=leaves)
    return Ensemble(trees, model.n_features_in_)


def trees_from(trees: list[Nodes], n_columns: int, checkpoint: Callable[[], None] = lambda: None) -> Trees:
    starts = np.cumsum([0] + [len(nodes) // 2 for nodes, _ in trees], dtype=np.int64)
    splits = np.empty(FIELDS * starts[-1], dtype=np.int32)
    thresholds = splits.view(np.float32)
    leaves = np.empty((starts[-1] + len(trees), trees[0][1].shape[-1]))
    numbers = np.empty(max(len(nodes) for nodes, _ in trees), dtype=np.int32)
    for position, ((nodes, values), start) in enumerate(zip(trees, starts.tolist(), strict=False)):
        checkpoint()
        at = FIELDS * start
        _copy_tree(nodes, values, n_columns, numbers, splits[at:], thresholds[at:], leaves[start + position :])
    return Trees(splits, thresholds, leaves, starts)


@compiled
def _copy_tree(
    nodes: np.ndarray,
    values: np.ndarray,
    n_columns: int,
    numbers: np.ndarray,
    splits: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
) -> None:
    split = leaf = len(nodes) // 2
    # Backwards, because children come after their parent and must have their numbers by then.
    for position in range(len(nodes) - 1, -1, -1):
        node = nodes[position]
        if node["left_child"] < 0:
            numbers[position] = ~leaf
            for output in range(leaves.shape[1]):
                leaves[leaf, output] = values[position, 0, output]
            leaf -= 1
        else:
            split -= 1
            numbers[position] = split
            at = FIELDS * split
            splits[at + LEFT] = numbers[node["left_child"]]
            splits[at + RIGHT] = numbers[node["right_child"]]
            splits[at + TEST] = node["feature"] + n_columns * (node["missing_go_to_left"] != 0)
            # Rounded down, a float64 threshold divides float32 values exactly as before.
            # One step down is −1 on the bits of a positive float, and +1 on those of a negative one.
            thresholds[at + THRESHOLD] = node["threshold"]
            too_high = thresholds[at + THRESHOLD] > node["threshold"]
            splits[at + THRESHOLD] += too_high * (2 * (node["threshold"] < 0) - 1)
