"""Exact Shapley values of a sum of trees, in blocks of rows."""

from collections.abc import Callable

import numpy as np

from ...trees.ensemble import FIELDS, LEFT, RIGHT, Ensemble, Trees
from .pattern_walk import Room, walk_tree

# More rows share more patterns, until their sums no longer fit in the processor's cache.
MOST_ROWS, MOST_BYTES = 8192, 64 * 2**20


def tree_values(
    ensemble: Ensemble,
    X: np.ndarray,
    background: np.ndarray,
    player_of: np.ndarray,
    score: int,
    checkpoint: Callable[[], None] = lambda: None,
) -> np.ndarray:
    """Rows × players, for one of the trees' scores before any link. A row's values depend on no other row."""
    trees, output = (ensemble.terms[score][1], 0) if ensemble.boosting else (ensemble.trees, score)
    X, others = ensemble.readable(X), ensemble.readable(background).T.copy()
    shape = len(background), int(player_of.max()) + 1, _depth(trees)
    most = int(np.clip(MOST_BYTES // Room.bytes_per_row(*shape), 1, MOST_ROWS))
    blocks = []
    for block in np.array_split(X, len(X) // most + 1):
        columns, room, values = block.T.copy(), Room.of(len(block), *shape), np.zeros((shape[1], len(block)))
        for tree in range(trees.n_trees * bool(len(block))):
            checkpoint()
            walk_tree(trees, tree, output, columns, others, player_of, room, values)
        blocks.append(values.T)
    return np.concatenate(blocks) / (len(background) * ensemble.divisor)


def _depth(trees: Trees) -> int:
    """The most splits on a path."""
    splits, starts, depth = trees.splits.reshape(-1, FIELDS), trees.starts, 0
    nodes = roots = starts[:-1][np.diff(starts) > 0]
    while len(nodes):
        children = splits[nodes][:, [LEFT, RIGHT]]
        # The splits that stand for a set of categories share their children.
        nodes, first = np.unique((children + roots[:, None])[children >= 0], return_index=True)
        roots, depth = roots.repeat(2)[children.ravel() >= 0][first], depth + 1
    return depth
