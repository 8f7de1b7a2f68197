"""From blocks of text cells to a frame. Text files and worksheets share this path."""

import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from . import limits
from .cells import Cells
from .columns import MARKED_MISSING, ColumnReader, RawColumn
from .layout import Layout, Row, count_footer
from .names import tidy_names
from .notes import counted, quoted
from .numerals import has_fraction, narrowed, plain_numbers

Result = TypeVar("Result")

_FOOTER_ROWS = 50
_SPACE = " \t\r\n\xa0\0"


@dataclass
class Block:
    """Consecutive rows, as one array of texts for each column."""

    columns: list[pa.Array]
    short_rows: int = 0
    long_rows: list[str] = field(default_factory=list)
    stray_quotes: bool = False


@dataclass(frozen=True)
class Grid:
    """The rows below the header. Blocks are made on demand, so that few are in memory at once."""

    layout: Layout
    # Each takes the columns that it may parse straight to floats: either all of those, with no gaps, or none.
    blocks: Sequence[Callable[[Collection[int]], Block]]
    width: int
    most_rows: int  # an upper bound
    first_block_share: float  # of `most_rows`


@dataclass
class _Part:
    """A block whose plain numbers are parsed."""

    columns: list[np.ndarray | pa.Array]
    markers: list[Counter[str]]
    tally: Counter[str]
    long_rows: list[str]


def block_from_rows(rows: Sequence[Row], width: int) -> Block:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return Block([pa.array(column, pa.string()) for column in columns])


def read_grid(grid: Grid, reader: ColumnReader) -> pd.DataFrame:
    limits.check_shape(0, sum(map(bool, grid.layout.names)))
    columns, markers = _Collector(grid, reader).collect()
    given = (grid.layout.names + [""] * grid.width)[: grid.width]
    kept = [index for index, name in enumerate(given) if name or markers[index] or not _is_empty(columns[index])]
    if len(kept) < grid.width:
        reader.notes.add(f"Left out {counted(grid.width - len(kept), 'empty column')} with no name.")
    limits.check_shape(0, len(kept))

    names = tidy_names([given[index] for index in kept], reader.notes, remark_on_blanks=grid.layout.header_row > 0)
    for name, index in zip(names, kept, strict=True):
        if markers[index]:
            reader.notes.about(name, MARKED_MISSING, markers[index].total(), markers[index])
        if index in reader.decimal.doubts and isinstance(columns[index], np.ndarray):
            reader.remark_on_ambiguous_number(name, reader.decimal.doubts[index])
    named = {name: columns[index] for name, index in zip(names, kept, strict=True)}
    del columns
    return reader.frame(named)


def _is_empty(column: RawColumn) -> bool:
    return not column.filled if isinstance(column, Cells) else bool(np.isnan(column).all())


class _Collector:
    """Parses blocks on several threads. Plain numbers go straight into their final arrays."""

    def __init__(self, grid: Grid, reader: ColumnReader) -> None:
        self.grid, self.reader = grid, reader
        self.gaps = pa.array(["", *reader.markers], pa.string())
        self.worded: set[int] = set()  # columns known to hold more than plain numbers
        self.fractions: Collection[int] = ()  # columns that held only fractions so far
        self.untidy: set[int] = set()  # columns known to hold markers or padding

    def collect(self) -> tuple[list[RawColumn], list[Counter[str]]]:
        grid = self.grid
        numbers: dict[int, np.ndarray] = {}
        texts: dict[int, dict[int, pa.Array]] = {}  # by column, then by block
        markers: list[Counter[str]] = [Counter() for _ in range(grid.width)]
        tally: Counter[str] = Counter()
        long_rows: list[str] = []
        rows = 0
        for index, part in enumerate(_in_order(self._part, range(len(grid.blocks)))):
            self.reader.progress.reach(0.1 + 0.6 * index / len(grid.blocks))
            end = rows + len(part.columns[0])
            if index == 0:  # refuse at once what is plainly too large
                used = sum(not isinstance(c, np.ndarray) or not np.isnan(c).all() for c in part.columns)
                limits.check_shape(round(end / grid.first_block_share), used)
                self.fractions = self._fractions_in(part)
            limits.check_shape(end, used)
            for position, column in enumerate(part.columns):
                if not isinstance(column, np.ndarray):
                    self.worded.add(position)
                    numbers.pop(position, None)
                    texts.setdefault(position, {})[index] = column
                elif position not in self.worded:
                    if index == 0:
                        numbers[position] = np.empty(min(grid.most_rows, limits.MAX_ROWS))
                    numbers[position][rows:end] = column
                    markers[position].update(part.markers[position])
            tally.update(part.tally)
            long_rows += part.long_rows[:1]
            rows = end
        self._remark(rows, tally, long_rows)
        self._reread(texts)

        def finished(position: int) -> RawColumn:
            if position in numbers:
                return narrowed(numbers.pop(position)[:rows])
            markers[position].clear()  # the column's reader counts these
            pieces = texts.pop(position)
            return Cells.of(pa.chunked_array([pieces[index] for index in sorted(pieces)]))

        return list(_in_order(finished, range(grid.width))), markers

    def _fractions_in(self, part: _Part) -> set[int]:
        """Columns whose texts need no look: they are not codes, and a repeat of their name would not parse."""
        names = self.grid.layout.names
        return {
            position
            for position, column in enumerate(part.columns)
            if self.reader.decimal.mark == "."
            and isinstance(column, np.ndarray)
            and not np.isnan(column).any()
            and has_fraction(column)
            and not (position < len(names) and re.fullmatch(r"[-+\d.eE]+", names[position]))
        }

    def _reread(self, texts: dict[int, dict[int, pa.Array]]) -> None:
        """Fetch the texts of columns that passed for plain numbers in some blocks only."""
        stale = [i for i in range(len(self.grid.blocks)) if any(i not in pieces for pieces in texts.values())]
        for index, block in zip(stale, _in_order(lambda index: self._rows(index)[0], stale), strict=True):
            for position, pieces in texts.items():
                if index not in pieces:
                    pieces[index] = block.columns[position].dictionary_encode()

    def _rows(self, index: int, fractions: Collection[int] = ()) -> tuple[Block, Counter[str]]:
        """A block without the rows that are not data, and a count of those."""
        block = self.grid.blocks[index](fractions)
        tally = Counter(short=block.short_rows, long=len(block.long_rows), quotes=int(block.stray_quotes))
        if any(pa.types.is_floating(block.columns[position].type) for position in fractions):
            return block, tally  # every row holds numbers
        if fractions:
            self.fractions = ()  # spare later blocks the failed attempt
        for reason, cells in (("empty", []), ("header", self.grid.layout.names)):
            if reason == "empty" or any(map(str.isalpha, "".join(cells))):
                found = _rows_equal_to(block.columns, cells)
                if len(found):
                    tally[reason] = len(found)
                    keep = np.ones(len(block.columns[0]), bool)
                    keep[found] = False
                    block.columns = [column.filter(keep) for column in block.columns]
        if index == len(self.grid.blocks) - 1:
            last = (pc.utf8_trim(column[-_FOOTER_ROWS:], _SPACE).to_pylist() for column in block.columns)
            if footer := count_footer([list(row) for row in zip(*last, strict=True)], self.reader.notes):
                block.columns = [column[:-footer] for column in block.columns]
        return block, tally

    def _part(self, index: int) -> _Part:
        block, tally = self._rows(index, self.fractions if index < len(self.grid.blocks) - 1 else ())
        part = _Part([], [], tally, block.long_rows)
        for position, texts in enumerate(block.columns):
            values, markers = self._numbers(position, texts)
            part.columns.append(texts.dictionary_encode() if values is None else values)
            part.markers.append(markers)
        return part

    def _numbers(self, position: int, texts: pa.Array) -> tuple[np.ndarray | None, Counter[str]]:
        if pa.types.is_floating(texts.type):
            return texts.to_numpy(), Counter()
        if position in self.worded:
            return None, Counter()
        mark = self.reader.decimal.mark
        if position not in self.untidy:
            filled = pc.binary_length(texts).to_numpy().astype(bool)
            values = plain_numbers(texts if filled.all() else pc.if_else(filled, texts, None), mark)
            if values is not None and not (np.isnan(values) & filled).any():
                return values, Counter()
            self.untidy.add(position)
        texts = pc.ascii_trim_whitespace(texts)
        gaps = pc.is_in(texts, self.gaps)
        found = pc.value_counts(texts.filter(gaps)).to_pylist()
        markers = Counter({item["values"]: item["counts"] for item in found if item["values"]})
        return plain_numbers(pc.if_else(gaps, None, texts), mark), markers

    def _remark(self, rows: int, tally: Counter[str], long_rows: list[str]) -> None:
        notes = self.reader.notes
        if tally["long"]:
            problem = (
                f"{counted(tally['long'], 'row')} with more values than the table's {self.grid.width:,} "
                f"columns (the first is {quoted(long_rows[:1])})"
            )
            advice = "Put quotes around values that contain the separator"
            if tally["long"] > max(2, 0.05 * rows):
                raise InputError(f"The file has {problem}. {advice}, or set the separator or the header row.")
            notes.add(f"Left out {problem}. {advice}.")
        if not rows:
            raise InputError("The file has a header but no rows of data. Check the export, or set the header row.")
        if tally["empty"]:
            notes.add(f"Left out {counted(tally['empty'], 'empty row')}.")
        if tally["header"]:
            notes.add(f"Left out {counted(tally['header'], 'repeat')} of the header.")
        if tally["short"]:
            notes.add(f"Found {counted(tally['short'], 'row')} with too few values, and added gaps at the end.")
        if tally["quotes"]:
            notes.add("Some quotation marks are not paired, so each line was read as one row.")


def _rows_equal_to(columns: Sequence[pa.Array], cells: Row) -> np.ndarray:
    """Positions of the rows that hold just these cells. Most often the first column settles it."""
    positions = np.arange(len(columns[0]))
    for column, cell in zip(columns, cells + [""] * len(columns), strict=False):
        candidates = column if len(positions) == len(column) else column.take(positions)
        positions = positions[pc.equal(pc.utf8_trim(candidates, _SPACE), cell).to_numpy(zero_copy_only=False)]
        if not len(positions):
            break
    return positions


def _in_order(work: Callable[[int], Result], indices: Sequence[int]) -> Iterator[Result]:
    """Like map, on threads that run only a little ahead."""
    threads = min(pa.cpu_count(), 8)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for index in indices:
            try:
                pending.append(pool.submit(work, index))
            except RuntimeError as error:  # under a cap on memory, a thread cannot start
                raise MemoryError from error
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
