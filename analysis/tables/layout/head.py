"""The first rows of a file, and which of them is the header."""

import re
from collections import Counter
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..values.cells import MISSING, NO_VALUE, matches
from ..values.dates import date_shaped
from ..values.durations import CLOCK
from ..values.numerals import Numerals

Row = list[str]

HEAD_ROWS = 200  # how many rows below the header the guesses look at
RULE = r"[-=_+:|\s]*(?:---|===|___)[-=_+:|\s]*"  # a line drawn across the page

_UNIT = r"(?i)[(\[].*[)\]]|%|°.|[kmc]?[gml]|s|years|units|[$€£]|usd|eur"


class Head:
    """Which of the first cells are filled, which are numbers or dates, and which are words."""

    def __init__(self, rows: list[Row]) -> None:
        lengths = sorted(len(row) for row in rows if any(row))
        self.rows, width = rows, min(lengths[-1], 2 * lengths[len(lengths) // 2] + 1)
        cells = [cell for row in rows for cell in (row + [""] * width)[:width]]
        texts = pa.array(cells, pa.large_string())
        self.cells = np.array(cells, object).reshape(-1, width)
        self.filled = self.cells != ""
        self._numerals, self._dated = Numerals.of(texts), date_shaped(texts).reshape(-1, width)
        self.value = (self._numerals.numeric | matches(texts, CLOCK)).reshape(-1, width) | self._dated
        gap = matches(texts, NO_VALUE) | np.array([cell in MISSING for cell in cells])
        self.word = self.filled & ~self.value & ~gap.reshape(-1, width)
        rules = matches(pa.array(["".join(row) for row in rows], pa.large_string()), f"^{RULE}$")
        self.word[rules] = False

        occupied = self.filled.any(axis=1)
        occupied = np.flatnonzero(occupied & ~rules if (occupied & ~rules).any() else occupied)
        self.body = occupied[len(occupied) // 2 if len(occupied) < 40 else 20 :]  # surely below any titles
        self.of_values = self.value[self.body].sum(axis=0) > 2 * self.word[self.body].sum(axis=0)

    @cached_property
    def _numbers(self) -> np.ndarray:
        return self._numerals.values(".").reshape(self.cells.shape)

    def first_row_of_table(self) -> int:
        """The header, or the first row of data if there is none."""
        sizes = self.filled.sum(axis=1)
        wide = (sizes > np.median(sizes[self.body]) / 2) & (sizes >= min(2, sizes[self.body].max()))
        length = len(self.rows[self.body[0]])
        wide &= [not (row and row[0].startswith("# ") and len(row) != length) for row in self.rows]
        top, *others = np.flatnonzero(wide if wide.any() else sizes)[:30].tolist()
        for later in others:
            if self._could_be_header(later) and self._outranks(later, top):
                top = later
        # A header with most of its names missing is narrow, but sits right on top of the data.
        above = top - 1
        if above >= 0 and sizes[above] > 1 and not self.value[above].any() and not self.is_header(top):
            return above
        return top

    def _could_be_header(self, row: int) -> bool:
        if self.value[row].any():
            return self._is_numbered_header(row)
        over_values = self.word[row][self.of_values]
        return 2 * over_values.sum() >= len(over_values) and not self.has_unit_words(row)

    def _outranks(self, later: int, top: int) -> bool:
        """Whether `later` is the header, and `top` only a title, a detail of the export or group names."""
        names, top_names = set(self.cells[later]) - {""}, set(self.cells[top]) - {""}
        as_full = self.filled[top:later].sum(axis=1) >= self.filled[later].sum()
        # One word in a column of numbers may be a slip, but several in one row are names.
        names_values = (self.filled[later] & self.of_values).sum() >= 2
        if not self.filled[later - 1].any() and self.of_values.any() and names != top_names:
            rows_of_data = (as_full & self.value[top:later].any(axis=1)).sum()
            return len(names) >= len(top_names) and bool(rows_of_data <= (2 if names_values else 0))
        if len(names) <= len(top_names) or as_full[1:].any():
            return False
        is_detail = self.value[top].any() or self.cells[top, 0].endswith(":")
        return bool(names_values or (is_detail and not as_full[0]) or self.filled[top].sum() <= len(names) - 2)

    def is_header(self, row: int) -> bool:
        below = self.cells[row + 1 :][(self.cells[row + 1 :] != self.cells[row]).any(axis=1)]
        if not len(below) or self.word[row][self.of_values].any() or self._is_numbered_header(row):
            return True
        # A name does not come again among its column's levels, and a value usually does.
        recurs = []
        for column in np.flatnonzero(self.word[row]):
            levels = Counter(cell for cell in below[:, column] if cell)
            if not levels and not self.value[row].any():
                return True
            if self.cells[row, column] in levels or 3 * len(levels) <= levels.total():
                recurs.append(self.cells[row, column] in levels)
        if self.value[row][self.of_values].any():
            return bool(recurs) and not any(recurs) and len(below) >= 20
        return not recurs or sum(recurs) <= len(recurs) / 2

    def _is_numbered_header(self, row: int) -> bool:
        """Names such as 0, 1, 2, or years, or wavelengths: they rise along the row, and the data does not."""
        columns = self.value[row]
        if columns.sum() < 2:
            return False
        block = self.cells[row : row + 11, columns]
        numbers = self._numbers[row : row + 11, columns]
        if self._dated[row, columns].all():
            return bool(np.isfinite(numbers[1:]).any())
        with np.errstate(invalid="ignore", over="ignore"):
            steps = np.diff(numbers, axis=1)
        years = ((numbers >= 1900) & (numbers <= 2100)).all(axis=1)
        counts = (steps == 1).all(axis=1) & ((numbers[:, 0] == 0) | (columns.sum() > 3))
        counts &= not any("." in cell for cell in block[0])
        runs = counts | ((steps > 0).all(axis=1) & (years | (columns.sum() >= 8)))
        return bool(runs[0]) and not runs[1:].any()

    def is_new(self, row: int) -> np.ndarray:
        """For each column, whether the row holds a word that does not come again below."""
        return self.word[row] & ~(self.cells[row + 1 :] == self.cells[row]).any(axis=0)

    def misfits(self, row: int) -> np.ndarray:
        """For each column, whether the row holds a word where numbers are due, or one unlike the usual few."""
        below = [[cell for cell in column if cell] for column in self.cells[row + 1 :].T]
        has_levels = np.array([len(column) >= max(8, 3 * len(set(column))) for column in below])
        return self.is_new(row) & (self.of_values | has_levels)

    def has_unit_words(self, row: int) -> bool:
        words = self.cells[row][self.word[row] & self.of_values]
        return 2 * sum(bool(re.fullmatch(_UNIT, word)) for word in words) > len(words)
