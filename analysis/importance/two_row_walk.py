"""The kernel behind shares: each row goes down each tree together with a background row.

The players switch from the background row's values to the row's own, one at each step of a random order.
A walker is the range of steps that reach one node. It divides where the two rows part on a player who switches
inside its range. A leaf is gained by the player who opens its range, and lost by the one who closes it.
Walkers advance a level at a time, without branches, as in shuffling/walk.py.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from ..compiled import compiled
from ..modelling.trees import FIELDS, TEST, THRESHOLD, Trees

# A walker is one int64. From the lowest bit: the row, its first step, the step after its last, and the node.
FIRST_SHIFT = 8
END_SHIFT = FIRST_SHIFT + 15
NODE_SHIFT = END_SHIFT + 15
MAX_ROWS = 1 << FIRST_SHIFT
STEP_BITS = (1 << (END_SHIFT - FIRST_SHIFT)) - 1
MAX_PLAYERS = STEP_BITS - 1
ALL_BUT_NODE = (1 << NODE_SHIFT) - 1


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
    walking, forking, arrived = lists[0], lists[1], lists[2]
    n_rows, n_tests = own.shape
    own_values, values, step_of, player_at = own.ravel(), draws.values.ravel(), draws.step_of.ravel(), draws.player_at
    for tree in range(len(starts) - 1):
        start, first_draw = starts[tree], tree * n_tests
        n_walking, n_arrived = n_rows * (starts[tree + 1] > start), 0
        for row in range(n_rows):
            walking[row] = ((player_at.shape[1] - 1) << END_SHIFT) | row
        while n_walking:
            count, n_walking, n_forking = n_walking, 0, 0
            for position in range(count):
                walker = walking[position]
                at = FIELDS * (start + (walker >> NODE_SHIFT))
                cell = (walker & (MAX_ROWS - 1)) * n_tests + splits[uintp(at + TEST)]
                threshold, step = thresholds[uintp(at + THRESHOLD)], step_of[uintp(first_draw + cell)]
                own_side = not own_values[uintp(cell)] <= threshold
                other_side = not values[uintp(first_draw + cell)] <= threshold
                part = own_side ^ other_side
                first_side = other_side ^ (part & (step <= (walker >> FIRST_SHIFT) & STEP_BITS))
                last_side = other_side ^ (part & (step < (walker >> END_SHIFT) & STEP_BITS))
                forks = np.int64(first_side ^ last_side)
                moved = (np.int64(splits[uintp(at + first_side)]) << NODE_SHIFT) | (walker & ALL_BUT_NODE)
                forking[uintp(n_forking)] = walker
                walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = moved
                n_forking += bool(forks)
                n_walking += (moved >= 0) & (forks ^ 1)
                n_arrived += (moved < 0) & (forks ^ 1)
            for position in range(n_forking):
                walker = forking[position]
                at = FIELDS * (start + (walker >> NODE_SHIFT))
                cell = (walker & (MAX_ROWS - 1)) * n_tests + splits[uintp(at + TEST)]
                step = np.int64(step_of[uintp(first_draw + cell)])
                own_side = not own_values[uintp(cell)] <= thresholds[uintp(at + THRESHOLD)]
                for side, shift in ((own_side, FIRST_SHIFT), (not own_side, END_SHIFT)):
                    steps = (walker & ALL_BUT_NODE & ~(STEP_BITS << shift)) | (step << shift)
                    moved = (np.int64(splits[uintp(at + side)]) << NODE_SHIFT) | steps
                    walking[uintp(n_walking)] = arrived[uintp(n_arrived)] = moved
                    n_walking += moved >= 0
                    n_arrived += moved < 0
        for output in range(gains.shape[2]):
            for position in range(n_arrived):
                walker = arrived[position]
                row = walker & (MAX_ROWS - 1)
                value = leaves[uintp(start + tree + ~(walker >> NODE_SHIFT)), uintp(first_output + output)]
                opener = player_at[uintp(tree + row), (walker >> FIRST_SHIFT) & STEP_BITS]
                closer = player_at[uintp(tree + row), (walker >> END_SHIFT) & STEP_BITS]
                gains[row, opener, output] += value
                gains[row, closer, output] -= value
