"""Exact Shapley values of a sum of trees, in blocks of rows."""

from collections.abc import Callable

import numpy as np

from ...trees.ensemble import FIELDS, LEFT, RIGHT, TEST, Ensemble, Trees
from ..shuffling.orders import even_slices
from .pattern_walk import Room, walk_tree

# More rows share more patterns, until their sums no longer fit in the processor's cache.
MOST_ROWS, MOST_BYTES = 16_384, 64 * 2**20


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
    exits, depth = _exits(trees, ensemble.n_columns)
    shape = len(background), int(player_of.max()) + 1, depth
    values = np.empty((len(X), shape[1]))
    for part in even_slices(len(X), min(MOST_ROWS, MOST_BYTES // Room.bytes_per_row(*shape))):
        columns, room, sums = X[part].T.copy(), Room.of(len(X[part]), *shape), np.zeros(values[part].T.shape)
        for tree in range(trees.n_trees):
            checkpoint()
            walk_tree(trees, exits, tree, output, columns, others, player_of, room, sums)
        values[part] = sums.T / (len(background) * ensemble.divisor)
    return values


def _exits(trees: Trees, n_columns: int) -> tuple[np.ndarray, int]:
    """For each split from the first tree's on, the two nodes that it chooses between; and the most choices on a path.

    These are its children, unless it begins the search that stands for a set of categories. That search ends in just
    two nodes, by many ways. Taken one by one, those ways would multiply with each such set on a path.
    """
    splits, starts = (
        trees.splits.reshape(-1, FIELDS)[trees.starts[0] : trees.starts[-1]],
        trees.starts - trees.starts[0],
    )
    children, columns, roots = (
        splits[:, [LEFT, RIGHT]],
        splits[:, TEST] % n_columns,
        starts[:-1].repeat(np.diff(starts)),
    )
    places = children.clip(0) + roots[:, None]
    goes_on = (children >= 0) & (columns[places] == columns[:, None])
    exits, unsettled = children.copy(), np.flatnonzero(goes_on.any(axis=1))
    while len(unsettled):
        is_settled = np.zeros(len(unsettled), bool)
        for opened in ([True, False], [False, True], [True, True]):
            is_open = (goes_on[unsettled] & opened)[..., None]
            ends = np.where(is_open, exits[places[unsettled]], children[unsettled, :, None]).reshape(-1, 4)
            ends.sort(axis=1)
            has_two = is_open.any(axis=(1, 2)) & (np.count_nonzero(np.diff(ends), axis=1) == 1)
            exits[unsettled[has_two]], is_settled = ends[has_two][:, [0, -1]], is_settled | has_two
        unsettled = unsettled[~is_settled & is_settled.any()]
    nodes, depth = np.unique(roots), 0
    while len(nodes):
        nodes, depth = np.unique((exits[nodes] + roots[nodes, None])[exits[nodes] >= 0]), depth + 1
    return np.ascontiguousarray(exits), depth
