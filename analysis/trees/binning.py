"""Code each column as at most 255 ordered bins, once for all of a forest's trees."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from ..compiled import compiled

GAP_BIN = 255
# Of the bins, these are spaced by value and not by rows, so that a thin tail can still be cut.
BINS_BY_VALUE = 31


class Bins(NamedTuple):
    """A column with few distinct values has a bin for each."""

    codes: np.ndarray  # [row, column]
    counts: np.ndarray  # [column]: its bins, without the one for gaps.
    lowest: np.ndarray  # [column, bin]: the range of the values in it.
    highest: np.ndarray


def binned(X: np.ndarray) -> Bins:
    """`X` is float32, with NaN for gaps."""
    ordered = X.T.copy()
    ordered.sort()
    lowest, highest = np.full((2, X.shape[1], GAP_BIN + 1), np.inf, np.float32)
    bins = Bins(np.empty(X.shape, np.uint8), np.empty(X.shape[1], np.int64), lowest, highest)
    _fill(np.ascontiguousarray(X), ordered, bins)
    return bins


@compiled
def _fill(X: np.ndarray, ordered: np.ndarray, bins: Bins) -> None:
    codes, counts, lowest, highest = bins
    for column in range(X.shape[1]):
        values, filled, distinct = ordered[column], 0, 0
        while filled < len(values) and values[filled] == values[filled]:
            distinct += filled == 0 or values[filled] != values[filled - 1]
            filled += 1
        width = (np.float64(values[max(filled - 1, 0)]) - values[0]) / BINS_BY_VALUE
        at, size, rows_each = -1, 0, 0.0
        for position in range(filled):
            value = values[position]
            if position == 0 or value != values[position - 1]:
                spare = GAP_BIN - 1 - at
                is_full = at < 0 or size >= rows_each or value - lowest[column, at] > width
                if distinct <= spare or (spare and is_full):
                    at, size = at + 1, 0
                    lowest[column, at] = value
                    for_tail = (values[filled - 1] - value) / width if width else 0.0
                    rows_each = (filled - position) / max(spare - for_tail, 1.0)
                distinct -= 1
            highest[column, at] = value
            size += 1
        counts[column] = at + 1
    for row in range(len(X)):
        for column in range(X.shape[1]):
            value, code = X[row, column], 0
            for step in (128, 64, 32, 16, 8, 4, 2, 1):
                code += step * (lowest[column, uintp(code + step)] <= value)
            codes[row, column] = code if value == value else GAP_BIN
