"""The forest kernel: a block of rows through every tree, under every shuffle at once.

A walker is the set of one row's repeats, for one group, that have left the row's own path together.
Walkers advance a level at a time from list to list. Each is written to every list that it might join,
and only that list's count moves on, because a branch on a tree's test is mispredicted half the time.
"""

import numpy as np
from numpy import uintp  # An unsigned index spares Numba's test for a negative one.

from ...compiled import compiled
from .lanes import LANE_STEP, MAX_LANES, add_to_lanes, lanes_going_left, lowest_bit
from .trees import LEFT, RIGHT, TEST, THRESHOLD

# A walker is one int64. From the lowest bit: a mask of repeats, the group, the row, the (signed) node.
GROUP_SHIFT = MAX_LANES
ROW_SHIFT = GROUP_SHIFT + 6
NODE_SHIFT = ROW_SHIFT + 8
MAX_GROUPS = 1 << (ROW_SHIFT - GROUP_SHIFT)
MAX_ROWS = 1 << (NODE_SHIFT - ROW_SHIFT)
MAX_LEAVES = 1 << (63 - NODE_SHIFT)
REPEAT_BITS = (1 << GROUP_SHIFT) - 1
ALL_BUT_NODE = (1 << NODE_SHIFT) - 1


def predict_block(
    splits: np.ndarray,
    leaves: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    shuffled: np.ndarray,
    groups_of: np.ndarray,
    slot_of: np.ndarray,
    n_groups: int,
) -> np.ndarray:
    """Predictions as outputs × (the unshuffled rows, then groups × repeats) × rows.

    `rows` is rows × columns and `shuffled` is rows × slots × repeats, both float32. A column's shuffled
    values are in slot `slot_of[column]`, and bit g of `groups_of[column]` says that group g holds it.
    """
    n_rows, n_slots, n_repeats = shuffled.shape
    n_outputs = leaves.shape[1]
    n_lanes = -(-n_repeats // LANE_STEP) * LANE_STEP
    # Indexed by a split's TEST. NaN fails `<=` and goes right; where it should go left it reads as −inf.
    own = np.stack([rows, np.fmax(rows, -np.inf)], axis=-1).reshape(n_rows, -1)
    # A vector load may read past the last repeat.
    padded = np.concatenate([shuffled.ravel(), np.zeros(MAX_LANES, dtype=np.float32)])
    own_sums = np.zeros((n_rows, n_outputs))
    sums = np.zeros((n_rows, n_groups, n_outputs, n_lanes))
    # No repeat is in two walkers, which bounds every list.
    lists = np.empty((4, n_rows * n_groups * n_repeats + 1), dtype=np.int64)
    _walk(
        splits,
        splits.view(np.float32),
        leaves,
        starts,
        own,
        padded,
        n_slots * n_repeats,
        n_repeats,
        groups_of.repeat(2),
        slot_of.repeat(2) * n_repeats,
        *lists,
        np.empty(n_rows + 1, dtype=np.int64),
        np.empty(n_rows, dtype=np.int64),
        np.empty((n_rows, n_groups), dtype=np.int64),
        own_sums,
        sums,
    )
    predictions = np.empty((n_outputs, 1 + n_groups * n_repeats, n_rows))
    predictions[:, 0] = own_sums.T
    for output in range(n_outputs):
        by_group = predictions[output, 1:].reshape(n_groups, n_repeats, n_rows)
        by_group[:] = sums[:, :, output, :n_repeats].transpose(1, 2, 0)
    predictions /= len(starts) - 1
    return predictions


@compiled
def _walk(
    all_splits: np.ndarray,
    all_thresholds: np.ndarray,
    all_leaves: np.ndarray,
    starts: np.ndarray,
    own: np.ndarray,
    shuffled: np.ndarray,
    row_stride: int,
    n_repeats: int,
    groups_of: np.ndarray,
    offset_of: np.ndarray,
    walking: np.ndarray,
    forking: np.ndarray,
    arrived: np.ndarray,
    spare: np.ndarray,
    paths: np.ndarray,
    own_leaf: np.ndarray,
    staying: np.ndarray,
    own_sums: np.ndarray,
    sums: np.ndarray,
) -> None:
    n_rows, n_groups, n_outputs, n_lanes = sums.shape
    all_splits = all_splits.reshape(-1)
    all_thresholds = all_thresholds.reshape(-1)
    for tree in range(len(starts) - 1):
        splits = all_splits[4 * starts[tree] :]
        thresholds = all_thresholds[4 * starts[tree] :]
        leaves = all_leaves[starts[tree] + tree :]
        for row in range(n_rows):
            paths[row] = row << ROW_SHIFT
            own_leaf[row] = 0
            for group in range(n_groups):
                staying[row, group] = (1 << n_repeats) - 1
        n_paths = n_rows if starts[tree + 1] > starts[tree] else 0
        n_walking = n_arrived = 0
        while n_paths:
            count, n_paths = n_paths, 0
            for position in range(count):
                path = paths[position]
                at = 4 * (path >> NODE_SHIFT)
                row = (path >> ROW_SHIFT) & (MAX_ROWS - 1)
                test = splits[uintp(at + TEST)]
                threshold = thresholds[uintp(at + THRESHOLD)]
                side = np.int64(not own[row, uintp(test)] <= threshold)
                child = np.int64(splits[uintp(at + side)])
                paths[uintp(n_paths)] = (child << NODE_SHIFT) | (row << ROW_SHIFT)
                n_paths += child >= 0
                own_leaf[row] = ~child
                groups = groups_of[uintp(test)]
                if groups:
                    left = lanes_going_left(
                        shuffled, row * row_stride + offset_of[uintp(test)], threshold, test & 1
                    )
                    other_way = left ^ (side - 1)
                    other = np.int64(splits[uintp(at + 1 - side)])
                    while groups:
                        group = lowest_bit(groups)
                        groups &= groups - 1
                        leaving = staying[row, uintp(group)] & other_way
                        staying[row, uintp(group)] ^= leaving
                        walker = (other << NODE_SHIFT) | (row << ROW_SHIFT) | (group << GROUP_SHIFT) | leaving
                        walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = walker
                        n_walking += (leaving != 0) & (other >= 0)
                        n_arrived += (leaving != 0) & (other < 0)
        while n_walking:
            count, n_walking, n_forking = n_walking, 0, 0
            for position in range(count):
                walker = walking[position]
                at = 4 * (walker >> NODE_SHIFT)
                row = (walker >> ROW_SHIFT) & (MAX_ROWS - 1)
                test = splits[uintp(at + TEST)]
                forks = (groups_of[uintp(test)] >> ((walker >> GROUP_SHIFT) & (MAX_GROUPS - 1))) & 1
                side = np.int64(not own[row, uintp(test)] <= thresholds[uintp(at + THRESHOLD)])
                child = np.int64(splits[uintp(at + side)])
                forking[uintp(n_forking)] = walker
                walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = (child << NODE_SHIFT) | (
                    walker & ALL_BUT_NODE
                )
                n_forking += forks
                n_walking += (forks ^ 1) & (child >= 0)
                n_arrived += (forks ^ 1) & (child < 0)
            for position in range(n_forking):
                walker = forking[position]
                at = 4 * (walker >> NODE_SHIFT)
                row = (walker >> ROW_SHIFT) & (MAX_ROWS - 1)
                test = splits[uintp(at + TEST)]
                left = lanes_going_left(
                    shuffled,
                    row * row_stride + offset_of[uintp(test)],
                    thresholds[uintp(at + THRESHOLD)],
                    test & 1,
                )
                for side in (LEFT, RIGHT):
                    repeats = walker & REPEAT_BITS & (left ^ -side)
                    child = np.int64(splits[uintp(at + side)])
                    walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = (
                        (child << NODE_SHIFT) | (walker & ALL_BUT_NODE & ~REPEAT_BITS) | repeats
                    )
                    n_walking += (repeats != 0) & (child >= 0)
                    n_arrived += (repeats != 0) & (child < 0)
        for position in range(n_arrived):
            walker = arrived[position]
            row = (walker >> ROW_SHIFT) & (MAX_ROWS - 1)
            cell = (row * n_groups + ((walker >> GROUP_SHIFT) & (MAX_GROUPS - 1))) * n_outputs
            for output in range(n_outputs):
                value = leaves[uintp(~(walker >> NODE_SHIFT)), output]
                if n_outputs <= 2 or value != 0:
                    add_to_lanes(sums, (cell + output) * n_lanes, n_lanes, walker, value)
        for row in range(n_rows):
            for output in range(n_outputs):
                value = leaves[uintp(own_leaf[row]), output]
                if value != 0:
                    own_sums[row, output] += value
                    for group in range(n_groups):
                        add_to_lanes(
                            sums,
                            ((row * n_groups + group) * n_outputs + output) * n_lanes,
                            n_lanes,
                            staying[row, group],
                            value,
                        )
