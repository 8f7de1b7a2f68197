"""Grow trees depth first on binned rows, straight into the arrays that the kernel walks."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from ..compiled import called_by_compiled, compiled
from .binning import GAP_BIN, Bins
from .ensemble import FIELDS, LEFT, RIGHT, TEST, THRESHOLD
from .histograms import COUNT, COUNT_BITS, WORDS, add_rows, best_cut, clear, list_occupied

# The histograms of this many columns fit in the fastest cache.
LANES = 8


class Targets(NamedTuple):
    """Whole numbers for each row, small enough that no node's sum overflows."""

    weights: np.ndarray
    amounts: np.ndarray  # The weight times the target.
    sum_of: np.ndarray  # From 1: which of a bin's sums the amount goes to.
    labels: np.ndarray  # Equal where the target is.


class Grown(NamedTuple):
    """Room for a batch of trees. The first four are as in `Trees`, but a leaf holds its sums over its weight."""

    splits: np.ndarray
    thresholds: np.ndarray
    leaves: np.ndarray
    starts: np.ndarray
    gains: np.ndarray  # [tree, column]: the impurity that its splits removed.
    in_bag: np.ndarray  # [tree, row]


class Scratch(NamedTuple):
    amounts: np.ndarray  # [row]: the mass and the weighted target, times how often the row was drawn.
    rows: np.ndarray  # Each node is a range of these.
    spare: np.ndarray
    pending: np.ndarray  # The nodes to visit: start, end, and where the parent keeps the child's number.
    order: np.ndarray  # The columns, the drawn ones first.
    constant_in: np.ndarray  # [column]: a range of `rows` in which it is known to have one value.
    drawn: np.ndarray
    histograms: np.ndarray
    touched: np.ndarray
    occupied: np.ndarray
    totals: np.ndarray
    means: np.ndarray
    left: np.ndarray
    state: np.ndarray  # Of the random generator.

    @classmethod
    def of(cls, n_rows: int, n_columns: int, n_sums: int, most_leaves: int) -> "Scratch":
        stride = 1 + n_sums
        return cls(
            amounts=np.empty((n_rows, 2), np.int64),
            rows=np.empty(n_rows, np.int32),
            spare=np.empty(n_rows, np.int32),
            pending=np.empty((most_leaves + 1, 3), np.int64),
            order=np.empty(n_columns, np.int64),
            constant_in=np.empty((n_columns, 2), np.int64),
            drawn=np.empty(LANES, np.int64),
            # Padded, so that the lanes' first bins do not compete for one set of the cache.
            histograms=np.zeros((LANES, (GAP_BIN + 1) * stride + 56), np.int64),
            touched=np.zeros((LANES, WORDS), np.int64),
            occupied=np.empty(GAP_BIN + 1, np.int64),
            totals=np.empty(stride, np.int64),
            means=np.empty(stride),
            left=np.empty(stride, np.int64),
            state=np.empty(1, np.uint64),
        )


@compiled
def grow_trees(
    bins: Bins,
    targets: Targets,
    seeds: np.ndarray,
    leaf: int,
    n_tried: int,
    bootstrap: bool,
    scratch: Scratch,
    grown: Grown,
) -> None:
    """One tree for each seed, which alone decides its random draws."""
    splits, thresholds, leaves, starts, gains, in_bag = grown
    pending, totals, means, n_columns = scratch.pending, scratch.totals, scratch.means, len(bins.counts)
    starts[0] = 0
    for tree in range(len(seeds)):
        scratch.state[0] = seeds[tree]
        for column in range(n_columns):
            scratch.order[column], scratch.constant_in[column, 0], scratch.constant_in[column, 1] = column, 0, 0
        pending[0, 0], pending[0, 1], pending[0, 2] = 0, _draw_rows(targets, bootstrap, scratch, in_bag[tree]), -1
        n_pending, n_splits, n_leaves = 1, 0, 0
        while n_pending:
            n_pending -= 1
            start, end, link = pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2]
            gain, column, below, above, gaps_left = 0.0, -1, 0, 0, False
            if _add_up(targets, scratch, start, end) and end - start >= 2 * leaf:
                gain, column, below, above, gaps_left = _best_split(bins, targets, scratch, start, end, leaf, n_tried)
            if link >= 0:
                splits[link] = n_splits if column >= 0 else ~n_leaves
            if column < 0:
                for output in range(leaves.shape[1]):
                    leaves[starts[tree] + tree + n_leaves, output] = means[1 + output]
                n_leaves += 1
                continue
            middle, has_gaps = _partition(bins.codes, scratch, start, end, column, below, gaps_left)
            at = FIELDS * (starts[tree] + n_splits)
            n_splits += 1
            gains[tree, column] += gain * (totals[0] >> COUNT_BITS)
            # As in scikit-learn, a gap that training never saw here joins the larger side.
            splits[at + TEST] = column + n_columns * (gaps_left if has_gaps else middle - start > end - middle)
            thresholds[at + THRESHOLD] = _between(bins.highest[column, below], bins.lowest[column, above])
            pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2] = middle, end, at + RIGHT
            pending[n_pending + 1, 0], pending[n_pending + 1, 1], pending[n_pending + 1, 2] = start, middle, at + LEFT
            n_pending += 2
        starts[tree + 1] = starts[tree] + n_splits


@called_by_compiled
def _below(state: np.ndarray, limit: int) -> np.int64:
    """A random whole number under `limit`, by SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits >> np.uint64(32)) * limit >> 32


@called_by_compiled
def _draw_rows(targets: Targets, bootstrap: bool, scratch: Scratch, in_bag: np.ndarray) -> int:
    """The bootstrap, carried as how often each row was drawn. Returns the number of distinct rows."""
    times, rows, amounts, n_drawn = scratch.spare, scratch.rows, scratch.amounts, 0
    for row in range(len(rows)):
        times[row] = not bootstrap
    for _ in range(len(rows) * bootstrap):
        times[uintp(_below(scratch.state, len(rows)))] += 1
    for row in range(len(rows)):
        amounts[row, 0] = 1 + ((times[row] * targets.weights[row]) << COUNT_BITS)
        amounts[row, 1] = times[row] * targets.amounts[row]
        in_bag[row] = times[row] > 0
        rows[uintp(n_drawn)] = row
        n_drawn += times[row] > 0
    return n_drawn


@called_by_compiled
def _add_up(targets: Targets, scratch: Scratch, start: int, end: int) -> bool:
    """Fill the node's totals and means. Returns whether its rows differ in their target."""
    rows, amounts, totals = scratch.rows[start:end], scratch.amounts, scratch.totals
    mass = total = 0
    for position in range(len(rows)):
        mass += amounts[uintp(rows[position]), 0]
        total += amounts[uintp(rows[position]), 1]
    totals[0], totals[1] = mass, total
    if len(totals) > 2:
        for which in range(1, len(totals)):
            totals[which] = 0
        for position in range(len(rows)):
            totals[uintp(targets.sum_of[uintp(rows[position])])] += amounts[uintp(rows[position]), 1]
    for which in range(1, len(totals)):
        scratch.means[which] = totals[which] / (mass >> COUNT_BITS)
    position, first = 1, targets.labels[uintp(rows[0])]
    while position < len(rows) and targets.labels[uintp(rows[uintp(position)])] == first:
        position += 1
    return position < mass & COUNT


@called_by_compiled
def _best_split(
    bins: Bins, targets: Targets, scratch: Scratch, start: int, end: int, leaf: int, n_tried: int
) -> tuple[float, int, int, int, bool]:
    """The gain, the column (or −1), the occupied bins on either side of the cut, and where gaps go.

    As in scikit-learn, a constant column counts as tried, but the draw goes on until one is not constant.
    """
    order, constant_in, drawn, totals = scratch.order, scratch.constant_in, scratch.drawn, scratch.totals
    rows, stride = scratch.rows[start:end], len(totals)
    best, best_column, below, above, best_side = -1.0, -1, 0, 0, False
    tried, any_varies = 0, False
    while tried < len(order) and (tried < n_tried or not any_varies):
        n_lanes = 0
        while n_lanes < LANES and tried < len(order) and (tried < n_tried or not (n_lanes or any_varies)):
            pick = uintp(tried + _below(scratch.state, len(order) - tried))
            column, order[pick] = order[pick], order[uintp(tried)]
            order[uintp(tried)] = drawn[uintp(n_lanes)] = column
            tried += 1
            n_lanes += (start < constant_in[uintp(column), 0]) | (end > constant_in[uintp(column), 1])
        add_rows(
            scratch.histograms, scratch.touched, bins.codes, scratch.amounts, targets.sum_of, rows, drawn[:n_lanes],
            stride,
        )  # fmt: skip
        for lane in range(n_lanes):
            column, histogram = drawn[lane], scratch.histograms[lane]
            found = list_occupied(
                scratch.occupied, histogram, scratch.touched[lane], bins.counts[uintp(column)], len(rows), stride
            )
            occupied = scratch.occupied[:found]
            if found == 1:
                constant_in[uintp(column), 0], constant_in[uintp(column), 1] = start, end
            else:
                any_varies = True
                for side in range(1 + (occupied[found - 1] == GAP_BIN)):
                    best, place = best_cut(
                        histogram, occupied[: found - side], side == 1, totals, scratch.means, scratch.left, leaf, best
                    )
                    if place >= 0:
                        best_column, below, above, best_side = column, occupied[place], occupied[place + 1], side == 1
            clear(histogram, occupied, stride)
    return best, best_column, below, above, best_side


@called_by_compiled
def _partition(
    codes: np.ndarray, scratch: Scratch, start: int, end: int, column: int, below: int, gaps_left: bool
) -> tuple[int, bool]:
    """Move the left child's rows to the front, keeping their order. Returns where they end, and if any is a gap."""
    rows, spare = scratch.rows[start:end], scratch.spare
    n_left = n_right = 0
    has_gaps = False
    for position in range(len(rows)):
        row = rows[position]
        code = np.int64(codes[uintp(row), uintp(column)])
        has_gaps |= bool(code == GAP_BIN)
        # Adding one wraps the gaps' bin round to the lowest.
        goes_left = bool((code + gaps_left) & GAP_BIN <= below + gaps_left)
        rows[uintp(n_left)] = spare[uintp(n_right)] = row
        n_left += goes_left
        n_right += not goes_left
    right = rows[n_left:]
    for position in range(n_right):
        right[position] = spare[position]
    return start + n_left, has_gaps


@called_by_compiled
def _between(low: float, high: float) -> np.float32:
    """Midway, unless rounding makes that `high`. With only gaps on the right, every number goes left."""
    middle = np.float32(np.float64(low) / 2 + np.float64(high) / 2)
    return middle if middle < high or high == np.inf else np.float32(low)
