"""The shuffling kernel: a block of rows through every tree, under every shuffle at once.

A walker is a set of one row's repeats, for one group, that have left the row's own path together.
Walkers advance a level at a time, in lists. Each is written to any list that it might join, and the list's
count moves on only if it does, because a branch on a tree's test would be mispredicted half the time.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp  # An unsigned index spares Numba's test for a negative one.

from ...compiled import called_by_compiled, compiled, lowest_bit
from ...trees.ensemble import FIELDS, LEFT, RIGHT, TEST, THRESHOLD, Trees
from .lanes import MAX_LANES, add_to_lanes, lanes_at_most

# A walker is one int64. From the lowest bit: a mask of repeats, the group, the row, and the node,
# which has room for MAX_LEAVES.
# A leaf's number is negative, so a walker that has arrived is too.
GROUP_SHIFT = MAX_LANES
ROW_SHIFT = GROUP_SHIFT + 6
NODE_SHIFT = ROW_SHIFT + 8
MAX_GROUPS = 1 << (ROW_SHIFT - GROUP_SHIFT)
MAX_ROWS = 1 << (NODE_SHIFT - ROW_SHIFT)
REPEAT_BITS = (1 << GROUP_SHIFT) - 1
ALL_BUT_NODE = (1 << NODE_SHIFT) - 1

# From here on most of a leaf's probabilities are zero, and skipping them is worth a branch.
MANY_CLASSES = 8


class Block(NamedTuple):
    """The values that splits compare. `test` below is a split's TEST field."""

    own: np.ndarray  # [row, test]: the row's own value.
    shuffled: np.ndarray  # [shuffled_at[test] + row × n_repeats + repeat]: its replacements.
    shuffled_at: np.ndarray
    groups_of: np.ndarray  # [test]: bit g is set if group g holds the column.
    n_repeats: int


class Scratch(NamedTuple):
    """Room for the state of the walk through one tree."""

    paths: np.ndarray  # Rows still on their way down their own path, as walkers with no repeats.
    turns: np.ndarray  # The same at the split just passed, with the side taken in the lowest bit.
    lefts: np.ndarray  # For each turn, the repeats whose replacement goes left.
    own_leaf: np.ndarray  # [row]
    staying: np.ndarray  # [row, group]: the repeats that have not left the row's own path.
    walking: np.ndarray
    forking: np.ndarray  # Walkers at a split on a column of their own group.
    arrived: np.ndarray


@compiled
def walk(
    trees: Trees, block: Block, scratch: Scratch, first_output: int, own_sums: np.ndarray, sums: np.ndarray
) -> None:
    """Add every tree's leaf values to `own_sums[row, output]` and `sums[row, group, output, repeat]`.

    The sums are float64, or float32 to round as XGBoost does.
    """
    for tree in range(len(trees.starts) - 1):
        start = trees.starts[tree]
        root = 0 if trees.starts[tree + 1] > start else ~0
        n_walking = _follow_own_paths(trees, start, root, block, scratch)
        n_arrived = _follow_walkers(trees, start, n_walking, block, scratch)
        _add_leaves(trees.leaves, start + tree, first_output, n_arrived, scratch, own_sums, sums)


@called_by_compiled
def _follow_own_paths(trees: Trees, start: int, root: int, block: Block, scratch: Scratch) -> int:
    """Take each row to its own leaf, and start a walker wherever repeats turn the other way."""
    splits, thresholds = trees.splits, trees.thresholds
    own, shuffled, shuffled_at, groups_of, n_repeats = block
    paths, turns, lefts, own_leaf, staying, walking, _, _ = scratch
    for row in range(len(own)):
        paths[row] = row << ROW_SHIFT
        own_leaf[row] = 0
        for group in range(staying.shape[1]):
            staying[row, group] = (1 << n_repeats) - 1
    n_paths = len(own) if root >= 0 else 0
    n_walking = 0
    # Three short loops overlap their cache misses better than one long one.
    while n_paths:
        n_turns, n_paths = n_paths, 0
        for position in range(n_turns):
            path = paths[position]
            at, row = _split_and_row(path, start)
            side = np.int64(not own[row, uintp(splits[uintp(at + TEST)])] <= thresholds[uintp(at + THRESHOLD)])
            child = np.int64(splits[uintp(at + side)])
            turns[position] = path | side
            own_leaf[row] = ~child
            paths[uintp(n_paths)] = (child << NODE_SHIFT) | (row << ROW_SHIFT)
            n_paths += bool(child >= 0)
        for position in range(n_turns):
            at, row = _split_and_row(turns[position], start)
            lanes = shuffled_at[uintp(splits[uintp(at + TEST)])] + row * n_repeats
            lefts[position] = lanes_at_most(shuffled, lanes, thresholds[uintp(at + THRESHOLD)])
        for position in range(n_turns):
            at, row = _split_and_row(turns[position], start)
            other_side = ~turns[position] & 1
            other_way = lefts[position] ^ -other_side
            place = (np.int64(splits[uintp(at + other_side)]) << NODE_SHIFT) | (row << ROW_SHIFT)
            groups = groups_of[uintp(splits[uintp(at + TEST)])]
            while groups:
                group = lowest_bit(groups)
                groups ^= 1 << group
                leaving = staying[row, uintp(group)] & other_way
                staying[row, uintp(group)] ^= leaving
                walking[uintp(n_walking)] = place | (group << GROUP_SHIFT) | leaving
                n_walking += leaving != 0
    return n_walking


@called_by_compiled
def _follow_walkers(trees: Trees, start: int, n_walking: int, block: Block, scratch: Scratch) -> int:
    """Take each walker to a leaf. It reads the row's own values, except in its group's columns."""
    splits, thresholds = trees.splits, trees.thresholds
    own, shuffled, shuffled_at, groups_of, n_repeats = block
    walking, forking, arrived = scratch.walking, scratch.forking, scratch.arrived
    n_arrived = 0
    while n_walking:
        count, n_walking = n_walking, 0
        for position in range(count):
            walker = walking[position]
            walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = walker
            n_walking += walker >= 0
            n_arrived += walker < 0
        count, n_walking, n_forking = n_walking, 0, 0
        for position in range(count):
            walker = walking[position]
            at, row = _split_and_row(walker, start)
            test = uintp(splits[uintp(at + TEST)])
            left, right = np.int64(splits[uintp(at + LEFT)]), np.int64(splits[uintp(at + RIGHT)])
            child = left if own[row, test] <= thresholds[uintp(at + THRESHOLD)] else right
            forks = (groups_of[test] >> ((walker >> GROUP_SHIFT) & (MAX_GROUPS - 1))) & 1
            forking[uintp(n_forking)] = walker
            n_forking += forks
            walking[uintp(n_walking)] = (child << NODE_SHIFT) | (walker & ALL_BUT_NODE)
            n_walking += forks ^ 1
        for position in range(n_forking):
            walker = forking[position]
            at, row = _split_and_row(walker, start)
            lanes = shuffled_at[uintp(splits[uintp(at + TEST)])] + row * n_repeats
            going_left = lanes_at_most(shuffled, lanes, thresholds[uintp(at + THRESHOLD)])
            row_and_group = walker & ALL_BUT_NODE & ~REPEAT_BITS
            for side in range(2):
                repeats = walker & REPEAT_BITS & (going_left ^ -side)
                child = np.int64(splits[uintp(at + side)])
                walking[uintp(n_walking)] = (child << NODE_SHIFT) | row_and_group | repeats
                n_walking += repeats != 0
    return n_arrived


@called_by_compiled
def _add_leaves(
    leaves: np.ndarray,
    first_leaf: int,
    first_output: int,
    n_arrived: int,
    scratch: Scratch,
    own_sums: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Each repeat gets one addition for each tree, as in scikit-learn, so sums round the same way."""
    own_leaf, staying, arrived = scratch.own_leaf, scratch.staying, scratch.arrived
    n_rows, n_groups, n_outputs, n_lanes = sums.shape
    for position in range(n_arrived):
        walker = arrived[position]
        row, group = (walker >> ROW_SHIFT) & (MAX_ROWS - 1), (walker >> GROUP_SHIFT) & (MAX_GROUPS - 1)
        leaf, cell = uintp(first_leaf + ~(walker >> NODE_SHIFT)), row * n_groups + group
        if n_outputs == 1:
            add_to_lanes(sums, cell * n_lanes, n_lanes, walker, leaves[leaf, uintp(first_output)])
            continue
        for output in range(n_outputs):
            value = leaves[leaf, uintp(first_output + output)]
            if n_outputs < MANY_CLASSES or value != 0:
                add_to_lanes(sums, (cell * n_outputs + output) * n_lanes, n_lanes, walker, value)
    for row in range(n_rows):
        for output in range(n_outputs):
            value = leaves[uintp(first_leaf + own_leaf[row]), uintp(first_output + output)]
            if value != 0:
                own_sums[row, output] += value
                for group in range(n_groups):
                    lanes = ((row * n_groups + group) * n_outputs + output) * n_lanes
                    add_to_lanes(sums, lanes, n_lanes, staying[row, group], value)


@called_by_compiled
def _split_and_row(walker: int, start: int) -> tuple[int, int]:
    return FIELDS * (start + (walker >> NODE_SHIFT)), (walker >> ROW_SHIFT) & (MAX_ROWS - 1)
