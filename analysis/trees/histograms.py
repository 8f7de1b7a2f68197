"""Add a node's rows into a histogram for each drawn column, and find the best cut in one.

Sums are whole numbers, so they are exact in any order. A bin's first number, its *mass*, holds the count of distinct
rows in the low bits and their weight above. Then comes the weighted target: one sum, or one for each of many classes.
Numba's cache does not see edits here: touch growing.py after one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy import uintp  # An unsigned index spares Numba's test for a negative one.

from ..compiled import called_by_compiled, intrinsic, lowest_bit
from .binning import GAP_BIN

COUNT_BITS = 24
COUNT = (1 << COUNT_BITS) - 1
# Below this many rows, marking the bins that they touch costs less than reading every bin.
SMALL_NODE = 96
WORDS = (GAP_BIN + 1) // 64


@intrinsic
def _add_pair(typing: Any, sums: Any, at: Any, pairs: Any, source: Any) -> Any:
    """`sums[at : at + 2] += pairs[source : source + 2]`, as one vector instruction."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        def pair(position: int) -> ir.Value:
            data = context.make_array(signature.args[position])(context, builder, arguments[position]).data
            start = builder.gep(data, [arguments[position + 1]])
            return builder.bitcast(start, ir.VectorType(ir.IntType(64), 2).as_pointer())

        total = pair(0)
        builder.store(builder.add(builder.load(total, align=8), builder.load(pair(2), align=8)), total, align=8)
        return context.get_dummy_value()

    return types.none(sums, types.int64, pairs, types.int64), emit


@called_by_compiled
def add_rows(
    histograms: np.ndarray,
    touched: np.ndarray,
    codes: np.ndarray,
    amounts: np.ndarray,
    sum_of: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    stride: int,
) -> None:
    """`amounts[row]` is its mass and its weighted target, which goes to the sum `sum_of[row]`."""
    size = histograms.shape[1]
    if stride > 2 or len(rows) < SMALL_NODE:
        for position in range(len(rows)):
            row = uintp(rows[position])
            mass, amount, which = amounts[row, 0], amounts[row, 1], sum_of[row]
            for lane in range(len(columns)):
                code = np.int64(codes[row, uintp(columns[lane])])
                touched[lane, uintp(code >> 6)] |= 1 << (code & 63)
                histograms[lane, uintp(code * stride)] += mass
                histograms[lane, uintp(code * stride + which)] += amount
        return
    # Four columns at a time keep their addresses in registers.
    lane = 0
    while lane + 4 <= len(columns):
        a, b, c, d = uintp(columns[lane]), uintp(columns[lane + 1]), uintp(columns[lane + 2]), uintp(columns[lane + 3])
        for position in range(len(rows)):
            row = uintp(rows[position])
            start, source = lane * size, 2 * np.int64(row)
            _add_pair(histograms, start + 2 * np.int64(codes[row, a]), amounts, source)
            _add_pair(histograms, start + size + 2 * np.int64(codes[row, b]), amounts, source)
            _add_pair(histograms, start + 2 * size + 2 * np.int64(codes[row, c]), amounts, source)
            _add_pair(histograms, start + 3 * size + 2 * np.int64(codes[row, d]), amounts, source)
        lane += 4
    if lane < len(columns):
        for position in range(len(rows)):
            row = uintp(rows[position])
            for rest in range(lane, len(columns)):
                code = np.int64(codes[row, uintp(columns[uintp(rest)])])
                _add_pair(histograms, rest * size + 2 * code, amounts, 2 * np.int64(row))


@called_by_compiled
def list_occupied(
    occupied: np.ndarray, histogram: np.ndarray, touched: np.ndarray, n_bins: int, n_rows: int, stride: int
) -> int:
    """Write the bins that hold rows, in order, with the gaps' last. Returns how many."""
    found = 0
    if stride > 2 or n_rows < SMALL_NODE:
        for word in range(WORDS):
            bits, touched[word] = touched[word], 0
            while bits:
                occupied[uintp(found)] = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                found += 1
        return found
    for code in range(n_bins):
        occupied[uintp(found)] = code
        found += histogram[2 * code] != 0
    occupied[uintp(found)] = GAP_BIN
    return found + (histogram[2 * GAP_BIN] != 0)


@called_by_compiled
def best_cut(
    histogram: np.ndarray,
    occupied: np.ndarray,
    gaps_left: bool,
    totals: np.ndarray,
    means: np.ndarray,
    left: np.ndarray,
    leaf: int,
    best: float,
) -> tuple[float, int]:
    """The gain of a cut that beats `best`, and the last place in `occupied` that goes left; or −1.

    The fall in squared error, or in Gini impurity, is the gain times the node's weight.
    """
    stride, most = len(totals), (totals[0] & COUNT) - leaf
    weight, place = np.float64(totals[0] >> COUNT_BITS), -1
    mass, total = histogram[GAP_BIN * stride] * gaps_left, histogram[GAP_BIN * stride + 1] * gaps_left
    for which in range(2, stride):
        left[which] = histogram[uintp(GAP_BIN * stride + which)] * gaps_left
    for position in range(len(occupied) - 1):
        at = occupied[position] * stride
        mass += histogram[uintp(at)]
        total += histogram[uintp(at + 1)]
        if stride > 2:
            for which in range(2, stride):
                left[which] += histogram[uintp(at + which)]
        if mass & COUNT < leaf:
            continue
        if mass & COUNT > most:
            break
        on_left = np.float64(mass >> COUNT_BITS)
        surplus = (total - on_left * means[1]) ** 2
        if stride > 2:
            for which in range(2, stride):
                surplus += (left[which] - on_left * means[which]) ** 2
        balance = on_left * (weight - on_left)
        if surplus > best * balance:
            best, place = surplus / balance, position
    return best, place


@called_by_compiled
def clear(histogram: np.ndarray, occupied: np.ndarray, stride: int) -> None:
    for position in range(len(occupied)):
        at = occupied[position] * stride
        histogram[uintp(at)] = histogram[uintp(at + 1)] = 0
        if stride > 2:
            for which in range(2, stride):
                histogram[uintp(at + which)] = 0
