"""The kernel behind shares: each row goes down each tree together with a background row.

The players switch from the background row's values to the row's own, one at each step of a random order.
A walker is the range of steps that reach one node. It divides where the two rows part on a player who switches
inside its range. A leaf is gained by the player who opens its range, and lost by the one who closes it.
Walkers advance a level at a time, without branches, as in shuffling/walk.py.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from ..compiled import called_by_compiled, compiled
from ..trees.ensemble import FIELDS, TEST, THRESHOLD, Trees

# A walker is one int64. From the lowest bit: the row, its first step, the step after its last, and the node.
FIRST_SHIFT = 8
END_SHIFT = FIRST_SHIFT + 15
NODE_SHIFT = END_SHIFT + 15
MAX_ROWS = 1 << FIRST_SHIFT
STEP_BITS = (1 << (END_SHIFT - FIRST_SHIFT)) - 1
MAX_PLAYERS = STEP_BITS - 1
ROW_BITS = MAX_ROWS - 1

N_LISTS = 6


class Draws(NamedTuple):
    """Background rows, each with an order of the players. In tree t, row r is paired with draw r + t."""

    values: np.ndarray  # [draw, test], where `test` is a split's TEST field.
    step_of: np.ndarray  # [draw, test]: the step, from 1, at which the column's player switches.
    player_at: np.ndarray  # [draw, step]. The steps before and after the order have a spare player.


@compiled
def walk_pairs(
    trees: Trees, own: np.ndarray, draws: Draws, first_output: int, lists: np.ndarray, gains: np.ndarray
) -> None:
    """Add what each player's switch changes in each tree to `gains[row, player, output]`."""
    splits, thresholds, leaves, starts = trees
    walking, arrived, children, tested, earlier, later = lists[0], lists[1], lists[2], lists[3], lists[4], lists[5]
    both_children, (n_rows, n_tests), player_at = splits.view(np.int64), own.shape, draws.player_at
    own_values = own.reshape(-1)
    for tree in range(len(starts) - 1):
        start, values, step_of = starts[tree], draws.values[tree:].reshape(-1), draws.step_of[tree:].reshape(-1)
        n_walking, n_arrived = n_rows * (starts[tree + 1] > start), 0
        for row in range(n_rows):
            walking[row] = ((player_at.shape[1] - 1) << END_SHIFT) | row
        # Fetching, deciding and sorting into lists are separate loops, so that the deciding is vectorised.
        while n_walking:
            count, n_walking, n_later = n_walking, 0, 0
            for position in range(count):
                at = FIELDS * (start + (walking[position] >> NODE_SHIFT))
                cell = uintp((walking[position] & ROW_BITS) * n_tests + splits[uintp(at + TEST)])
                threshold = thresholds[uintp(at + THRESHOLD)]
                lefts = 2 * (own_values[cell] <= threshold) + (values[cell] <= threshold)
                children[position], tested[position] = both_children[uintp(at >> 1)], 4 * step_of[cell] + lefts
            for position in range(count):
                earlier[position], later[position] = _divide(walking[position], children[position], tested[position])
            for position in range(count):
                walker, forked = earlier[position], later[position]
                walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = walker
                later[uintp(n_later)] = forked
                n_walking += walker >= 0
                n_arrived += walker < 0
                n_later += forked != 0
            for position in range(n_later):
                walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = walker = later[position]
                n_walking += walker >= 0
                n_arrived += walker < 0
        for output in range(gains.shape[2]):
            for position in range(n_arrived):
                walker = arrived[position]
                row = walker & ROW_BITS
                value = leaves[uintp(start + tree + ~(walker >> NODE_SHIFT)), uintp(first_output + output)]
                opener = player_at[uintp(tree + row), (walker >> FIRST_SHIFT) & STEP_BITS]
                closer = player_at[uintp(tree + row), (walker >> END_SHIFT) & STEP_BITS]
                gains[row, opener, output] += value
                gains[row, closer, output] -= value


@called_by_compiled
def _divide(walker: int, children: int, tested: int) -> tuple[int, int]:
    """The walker at its next node, and 0; or its steps before the switch, and those from the switch on.

    `tested` holds the step of the switch, then a bit each for whether the row and the background row go left.
    """
    first, end, step = (walker >> FIRST_SHIFT) & STEP_BITS, (walker >> END_SHIFT) & STEP_BITS, tested >> 2
    left, right = children << NODE_SHIFT, children >> 32 << NODE_SHIFT
    own, other = left if tested & 2 else right, left if tested & 1 else right
    forks = (own != other) & (first < step) & (step < end)
    row = walker & ROW_BITS
    earlier = (own if step <= first else other) | ((step if forks else end) << END_SHIFT) | (first << FIRST_SHIFT) | row
    return earlier, own | (end << END_SHIFT) | (step << FIRST_SHIFT) | row if forks else 0
