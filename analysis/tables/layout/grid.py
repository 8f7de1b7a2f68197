"""From rows of text cells to a frame. Text files and worksheets share this path."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...running.workers import Workers
from .. import limits
from ..notes import counted, quoted
from ..progress import Progress
from ..values.cells import Cells
from ..values.inference import MARKED_MISSING, ColumnReader, RawColumn
from ..values.numerals import narrowed, plain_numbers
from .column_names import tidy_names
from .footers import SPACE, trim_report
from .head import Row
from .headers import Layout
from .printed import rules_and_titles

Result = TypeVar("Result")


@dataclass
class Grid:
    """Consecutive rows of texts, and the positions of those that had too few or too many."""

    table: pa.Table
    short_rows: list[int] = field(default_factory=list)
    long_rows: dict[int, str] = field(default_factory=dict)
    stray_quotes: bool = False

    def extend(self, more: "Grid") -> None:
        self.short_rows += [len(self.table) + at for at in more.short_rows]
        self.long_rows |= {len(self.table) + at: text for at, text in more.long_rows.items()}
        self.stray_quotes |= more.stray_quotes
        self.table = pa.concat_tables([self.table, more.table])


def grid_from_rows(rows: Sequence[Row], width: int) -> Grid:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return Grid(pa.table({str(index): pa.array(column, pa.string()) for index, column in enumerate(columns)}))


def read_grid(blocks: Sequence[Callable[[], Grid]], layout: Layout, reader: ColumnReader) -> pd.DataFrame:
    """`blocks` make the rows below the header."""
    limits.check_shape(0, sum(map(bool, layout.names)))
    texts, rows = _data(blocks, layout, reader)
    width, written = len(texts), dict(texts) if reader.keep_cells else {}
    # Each column's texts are dropped once it is read, so that the table is not in memory twice.
    read = _on_threads(lambda index: _column(texts.pop(index), rows, reader), width, reader.progress, 0.4, 0.8)
    given, labels = ((row + [""] * width)[:width] for row in (layout.names, layout.labels))
    kept = [index for index, (column, markers) in enumerate(read) if given[index] or markers or not _is_empty(column)]
    if len(kept) < width:
        reader.notes.add(f"Left out {counted(width - len(kept), 'empty column')} with no name.")
    limits.check_shape(len(rows), len(kept))

    names = tidy_names([given[index] for index in kept], reader.notes, remark_on_blanks=layout.header_row > 0)
    reader.keep_labels(names, [labels[index] for index in kept])
    columns = {}
    for name, index in zip(names, kept, strict=True):
        columns[name], markers = read[index]
        if written:
            reader.written[name] = pd.Series(pd.array(written.pop(index).take(rows), dtype="str"))
        if markers:
            reader.notes.about(name, MARKED_MISSING, markers.total(), markers)
        if index in reader.decimal.doubts and isinstance(columns[name], np.ndarray):
            reader.remark_on_ambiguous_number(name, reader.decimal.doubts[index])
    del read
    return reader.frame(columns)


def _data(
    blocks: Sequence[Callable[[], Grid]], layout: Layout, reader: ColumnReader
) -> tuple[dict[int, pa.ChunkedArray], np.ndarray]:
    """The columns, and the positions of the rows that are data. The other rows are counted in notes."""
    grid, *others = _on_threads(lambda index: blocks[index](), len(blocks), reader.progress, 0.05, 0.4)
    for other in others:
        grid.extend(other)
    table, notes = grid.table, reader.notes
    is_data = np.ones(len(table), bool)
    empty = _rows_equal_to(table, [])
    is_data[empty] = False
    repeats = _rows_equal_to(table, layout.names) if any(map(str.isalpha, "".join(layout.names))) else empty[:0]
    if len(printed := rules_and_titles(table, np.flatnonzero(is_data), repeats, layout)):
        notes.add(f"Left out {counted(len(printed), 'row')} of rules and page titles.")
        is_data[printed] = False
    rows = trim_report(table, np.flatnonzero(is_data), layout.names, reader)
    is_data[:] = False
    is_data[rows] = True
    is_data[[at for at in empty.tolist() if at in grid.long_rows]] = True  # their values lie past the last column
    long_rows = [text for at, text in grid.long_rows.items() if is_data[at]]
    is_data[list(grid.long_rows)] = False
    repeats = repeats[is_data[repeats]]
    is_data[repeats] = False
    rows = np.flatnonzero(is_data)

    if long_rows:
        problem = (
            f"{counted(len(long_rows), 'row')} with more values than the table's {table.num_columns:,} "
            f"columns (the first is {quoted(long_rows[:1])})"
        )
        advice = "Put quotes around values that contain the separator"
        if len(long_rows) > max(2, 0.05 * len(rows)):
            raise InputError(f"The file has {problem}. {advice}, or set the separator or the header row.")
        notes.add(f"Left out {problem}. {advice}.")
    if not len(rows):
        raise InputError("The file has a header but no rows of data. Check the export, or set the header row.")
    limits.check_shape(len(rows), sum(map(bool, layout.names)))
    if blank := sum(at not in grid.long_rows for at in empty.tolist()):
        notes.add(f"Left out {counted(blank, 'empty row')}.")
    if len(repeats):
        notes.add(f"Left out {counted(len(repeats), 'repeat')} of the header.")
    if short := int(is_data[grid.short_rows].sum()):
        notes.add(f"Found {counted(short, 'row')} with too few values, and added gaps at the end.")
    if grid.stray_quotes:
        notes.add("Some quotation marks are not paired, so each line was read as one row.")
    return dict(enumerate(table.columns)), rows


def _rows_equal_to(table: pa.Table, cells: Row) -> np.ndarray:
    """Positions of the rows that hold just these cells. Most often the first column settles it."""
    same = np.ones(len(table), bool)
    for column, cell in zip(table.columns, cells + [""] * table.num_columns, strict=False):
        same[same] = pc.equal(pc.utf8_trim(column if same.all() else column.filter(same), SPACE), cell).to_numpy()
        if not same.any():
            break
    return np.flatnonzero(same)


def _column(chunks: pa.ChunkedArray, rows: np.ndarray, reader: ColumnReader) -> tuple[RawColumn, Counter[str]]:
    """Plain numbers, with a count of the gap markers among them, or else the texts."""
    texts = chunks.combine_chunks()
    if texts.nbytes > 1 << 20:
        pa.default_memory_pool().release_unused()  # the texts of the columns before this one
    texts = texts if len(rows) == len(texts) else texts.take(rows)
    first = {text.strip() for text in texts[:16].to_pylist()}.difference(reader.markers)
    if any(re.search(r"(?i)[b-dg-hj-mo-su-xz]|\d-\d", text) for text in first):  # in no number, nor inf or nan
        return Cells.of(texts), Counter()
    filled = pc.binary_length(texts).to_numpy().astype(bool)
    markers = Counter[str]()
    values = plain_numbers(texts if filled.all() else pc.if_else(filled, texts, None), reader.decimal.mark)
    if values is None or (np.isnan(values) & filled).any():
        trimmed = pc.ascii_trim_whitespace(texts)
        gaps = pc.is_in(trimmed, pa.array(["", *reader.markers], pa.string()))
        found = pc.value_counts(trimmed.filter(gaps)).to_pylist()
        markers.update({item["values"]: item["counts"] for item in found if item["values"]})
        values = plain_numbers(pc.if_else(gaps, None, trimmed), reader.decimal.mark)
    return (Cells.of(texts), Counter()) if values is None else (narrowed(values.copy()), markers)


def _is_empty(column: RawColumn) -> bool:
    return not column.filled if isinstance(column, Cells) else bool(np.isnan(column).all())


def _on_threads(
    work: Callable[[int], Result], count: int, progress: Progress, start: float, end: float
) -> list[Result]:
    def step(index: int) -> Result:
        progress.reach(start + (end - start) * index / count)
        return work(index)

    with Workers(min(pa.cpu_count(), 8)) as workers:
        return list(workers.map(step, range(count)))
