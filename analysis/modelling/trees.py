"""Copy a fitted forest into the compact arrays that the kernel walks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..compiled import compiled

# The fields of a split, 16 bytes against scikit-learn's 64. TEST is the column, plus the number of columns
# if NaN goes left. A child is the number of a split in its tree, or ~number for a leaf.
FIELDS = 4
LEFT, RIGHT, TEST, THRESHOLD = range(FIELDS)


class Trees(NamedTuple):
    """Tree t starts at split `starts[t]` and leaf `starts[t] + t`: each has one more leaf than splits."""

    splits: np.ndarray
    thresholds: np.ndarray  # The same memory, read as float32.
    leaves: np.ndarray  # [leaf, output]: the prediction, or each class's probability.
    starts: np.ndarray

    @property
    def n_trees(self) -> int:
        return len(self.starts) - 1


def copy_trees(forest: Any, checkpoint: Callable[[], None]) -> Trees:
    trees = [estimator.tree_ for estimator in forest.estimators_]
    starts = np.cumsum([0] + [tree.node_count // 2 for tree in trees], dtype=np.int64)
    splits = np.empty(FIELDS * starts[-1], dtype=np.int32)
    thresholds = splits.view(np.float32)
    leaves = np.empty((starts[-1] + len(trees), trees[0].max_n_classes))
    numbers = np.empty(max(tree.node_count for tree in trees), dtype=np.int32)
    for position, (tree, start) in enumerate(zip(trees, starts.tolist(), strict=False)):
        checkpoint()
        state = tree.__getstate__()  # Views of the tree's own memory.
        _copy_tree(
            state["nodes"],
            state["values"],
            forest.n_features_in_,
            numbers,
            splits[FIELDS * start :],
            thresholds[FIELDS * start :],
            leaves[start + position :],
        )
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
