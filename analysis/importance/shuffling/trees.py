"""Copy a fitted forest into the compact arrays that the kernel walks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...compiled import compiled

# The fields of a split, 16 bytes against scikit-learn's 64. TEST is 2 × column, plus 1 if NaN goes left.
# A child is the number of a split in its tree, or ~number for a leaf.
LEFT, RIGHT, TEST, THRESHOLD = range(4)


class Trees(NamedTuple):
    """Tree t starts at `splits[starts[t]]` and, having one more leaf than splits, `leaves[starts[t] + t]`."""

    splits: np.ndarray
    leaves: np.ndarray
    starts: np.ndarray


def copy_trees(forest: Any, first_output: int, checkpoint: Callable[[], None]) -> Trees:
    """Leaves hold the prediction, or the class probabilities from `first_output` on."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    starts = np.cumsum([0] + [tree.node_count // 2 for tree in trees], dtype=np.int64)
    splits = np.empty((starts[-1], 4), dtype=np.int32)
    leaves = np.empty((starts[-1] + len(trees), trees[0].max_n_classes - first_output))
    numbers = np.empty(max(tree.node_count for tree in trees), dtype=np.int32)
    thresholds = splits.view(np.float32)
    for position, (tree, start) in enumerate(zip(trees, starts.tolist(), strict=False)):
        checkpoint()
        state = tree.__getstate__()
        _copy_tree(
            state["nodes"],
            state["values"],
            first_output,
            numbers,
            splits[start:],
            thresholds[start:],
            leaves[start + position :],
        )
    return Trees(splits, leaves, starts)


@compiled
def _copy_tree(
    nodes: np.ndarray,
    values: np.ndarray,
    first_output: int,
    numbers: np.ndarray,
    splits: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
) -> None:
    n_splits = n_leaves = len(nodes) // 2
    # Backwards, because children come after their parent and must have their numbers by then.
    for position in range(len(nodes) - 1, -1, -1):
        node = nodes[position]
        if node["left_child"] < 0:
            numbers[position] = ~n_leaves
            for output in range(leaves.shape[1]):
                leaves[n_leaves, output] = values[position, 0, first_output + output]
            n_leaves -= 1
        else:
            n_splits -= 1
            numbers[position] = n_splits
            splits[n_splits, LEFT] = numbers[node["left_child"]]
            splits[n_splits, RIGHT] = numbers[node["right_child"]]
            splits[n_splits, TEST] = 2 * node["feature"] + (node["missing_go_to_left"] != 0)
            # Rounded down, a float64 threshold divides float32 values exactly as before.
            # One step down is −1 on the bits of a positive float, and +1 on those of a negative one.
            thresholds[n_splits, THRESHOLD] = node["threshold"]
            too_high = thresholds[n_splits, THRESHOLD] > node["threshold"]
            splits[n_splits, THRESHOLD] += too_high * (2 * (node["threshold"] < 0) - 1)
