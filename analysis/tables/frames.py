"""DataFrames, whose columns arrive with types."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from narwhals.exceptions import NarwhalsError
from pandas.api import types

from ..errors import InputError
from . import limits
from .layout.column_names import tidy_names
from .layout.cross_tables import one_row_each
from .notes import quoted
from .surveys.repeats import is_about_joining
from .surveys.scales import MOST_POINTS
from .table import Table
from .values import dates
from .values.cells import EXACT_INTEGERS, cells_of, clean_text, text_of
from .values.inference import MARKED_MISSING, ColumnReader, RawColumn


def as_pandas(frame: Any) -> pd.DataFrame:
    """A Polars or Arrow table, under its column names. A lazy one is collected."""
    if isinstance(frame, pd.DataFrame):
        return frame
    try:
        table = nw.from_native(frame).lazy().collect().to_arrow()
    except TypeError:
        raise InputError(f"The table must be a pandas, Polars or Arrow table, not {type(frame).__name__}.") from None
    except NarwhalsError as error:
        raise InputError(f"The table cannot be used. {error}") from None
    return pd.DataFrame({name: from_arrow(table[name]) for name in table.column_names}, copy=False)


def table_from_frame(frame: Any, name: str = "table") -> Table:
    """Bring a DataFrame to the tidy form that `read_table` gives. The argument is not changed."""
    reader = ColumnReader()
    tidy = tidied(as_pandas(frame), reader)
    notes, blocks = reader.notes.sentences(), reader.tick_blocks
    return Table(tidy, notes, name, tick_blocks=blocks, unjoined=reader.unjoined, untidied=reader.untidied)


def counted(table: Table, name: str) -> Table:
    """A cross-table with each line as many times as the column says."""
    if table.used.counts == name:
        return table
    frame = one_row_each(table.frame, name)
    note = f'Made {len(frame):,} rows of {len(table.frame):,} lines, each as many times as "{name}" says.'
    requested, used = replace(table.requested, counts=name), replace(table.used, counts=name)
    notes = [*table.notes, note]
    return replace(table, frame=frame, notes=notes, requested=requested, used=used, unjoined=None, written={})


def refreshed(table: Table) -> Table:
    """A tidy snapshot of what `table.frame` holds now. A table that was not changed keeps its fingerprint."""
    labels = {name: label for name, label in table.labels.items() if name in table.frame}
    reader = ColumnReader(table.requested, labels=labels)
    frame = tidied(table.frame, reader)
    known = {
        question: kept
        for question, block in table.tick_blocks.items()
        if len(kept := tuple(name for name in block if name in frame and frame[name].nunique() <= 2)) > 1
    }
    unjoined = table.unjoined if table.unjoined is not None and _is_as_read(table) else reader.unjoined
    return replace(table, frame=frame, labels=labels, tick_blocks=known | reader.tick_blocks, unjoined=unjoined)


def _is_as_read(table: Table) -> bool:
    assert table.unjoined is not None
    return tidied(table.unjoined, ColumnReader(table.requested, labels=table.labels)).equals(table.frame)


def taken_apart(table: Table) -> Table:
    """With the repeats and summaries of its multi-selects as columns of their own."""
    if table.unjoined is None:
        return table
    reader = ColumnReader(table.requested, labels=table.labels, joins=False)
    frame = tidied(table.unjoined, reader)
    notes = [note for note in table.notes if not is_about_joining(note)]
    untidied = {name: (frame[name], given) for name, (_, given) in table.untidied.items() if name in frame}
    return replace(table, frame=frame, notes=notes, tick_blocks=reader.tick_blocks, unjoined=None, untidied=untidied)


def tidied(frame: pd.DataFrame, reader: ColumnReader, labels: Sequence[str | None] = ()) -> pd.DataFrame:
    check_has_table(*frame.shape)
    if index := [str(level) for level in frame.index.names if level is not None]:
        reader.notes.add(f"Left out the index ({quoted(index)}). To use it as a column, call reset_index().")
    names = tidy_names([name_of(label) for label in frame.columns], reader.notes)
    if labels:
        reader.keep_labels(names, labels)
    originals = dict(zip(names, (column for _, column in frame.reset_index(drop=True).items()), strict=True))
    tidy = reader.frame({label: raw_column(label, column, reader) for label, column in originals.items()})
    # Where nothing changed, hand back pandas' own view: it is copied if either side is written to later.
    columns = {
        label: originals[label] if column.dtype == originals[label].dtype and column.dtype.kind in "if" else column
        for label, column in zip(map(str, tidy), (column for _, column in tidy.items()), strict=True)
    }
    reader.untidied = {label: (columns.get(label, given), given) for label, given in originals.items()}
    return pd.DataFrame(columns, copy=False)


def check_has_table(rows: int, columns: int) -> None:
    limits.check_shape(rows, columns)
    if not rows or not columns:
        raise InputError(f"The table has no {'rows' if columns else 'columns'}. Check the step that made it.")


def name_of(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(name_of, label)))
    return "" if types.is_scalar(label) and pd.isna(label) else text_of(label)


def from_arrow(column: pa.ChunkedArray) -> pd.Series:
    """Integers beside gaps stay integers, which keeps long ones exact."""
    integers = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    return column.to_pandas(types_mapper=integers.get, date_as_object=False)


def raw_column(name: str, column: pd.Series, reader: ColumnReader) -> RawColumn:
    if isinstance(column.dtype, pd.ArrowDtype):
        column = from_arrow(pa.chunked_array(pa.array(column)))
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype == object:
        column = _typed(column)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    dtype = column.dtype

    if isinstance(dtype, pd.CategoricalDtype):
        return _category(_without_marked_levels(name, column, reader))
    if types.is_datetime64_any_dtype(dtype):
        if column.dt.tz is not None:
            reader.remark_on_time_zone(name)
            column = _within_the_calendar(name, column, reader).dt.tz_localize(None)
        return _within_the_calendar(name, column, reader).astype(dates.UNIT)
    if types.is_timedelta64_dtype(dtype):
        reader.notes.about(name, "Read the durations in {columns} as seconds.")
        return column.dt.total_seconds().to_numpy()
    if types.is_integer_dtype(dtype) and not column.hasnans and column.max() < 2**63:
        return column.to_numpy(np.int64)
    if types.is_integer_dtype(dtype) and np.abs(column.to_numpy(np.float64, na_value=0)).max() >= EXACT_INTEGERS:
        return cells_of(column)  # as floats they would lose digits
    if types.is_integer_dtype(dtype) or types.is_float_dtype(dtype) or _holds_only_fractions(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    return cells_of(column)


def _typed(column: pd.Series) -> pd.Series:
    """Python's numbers as floats, whatever the decimal mark, unless an integer among them is too long for that."""
    if types.infer_dtype(column) not in ("integer", "floating", "mixed-integer-float", "integer-na"):
        try:
            return column.infer_objects()
        except UnicodeEncodeError:  # half of a surrogate pair, which is mended cell by cell
            return column
    is_long = any(isinstance(value, int | np.integer) and abs(int(value)) >= EXACT_INTEGERS for value in column)
    return column if is_long else column.astype("Float64")


def _within_the_calendar(name: str, column: pd.Series, reader: ColumnReader) -> pd.Series:
    """Python's dates end with the year 9999. A database may write "infinity" as a date far beyond."""
    moments = (column if column.dt.tz is None else column.dt.tz_convert(None)).to_numpy()
    beyond = dates.beyond_the_calendar(moments)
    if beyond.any():
        reader.notes.about(name, "Turned {values} outside the years 1 to 9999 into gaps, in {columns}.", beyond.sum())
    return column.mask(beyond)


def _without_marked_levels(name: str, column: pd.Series, reader: ColumnReader) -> pd.Series:
    """A declared level such as "N/A" is meant, so only the markers that the caller typed count."""
    levels = [level for level in column.cat.categories if text_of(level).strip() in (reader.options.missing or ())]
    if count := int(column.isin(levels).sum()):
        reader.notes.about(name, MARKED_MISSING, count, map(text_of, levels))
    return column.cat.remove_categories(levels) if count else column


def _category(column: pd.Series) -> pd.Series:
    levels = cells_of(column).as_category()
    if not column.cat.ordered:
        return levels
    # Levels are respelled as texts, so each takes its place from the rows that hold it.
    places = pd.Series(column.cat.codes.to_numpy()).groupby(levels, observed=True).min()
    order = {place: str(level) for level, place in places.items()}
    if len(column.cat.categories) <= MOST_POINTS:  # a step that nobody chose keeps its place
        order = {place: clean_text(text_of(level)) for place, level in enumerate(column.cat.categories)} | order
    steps = pd.Index([order[place] for place in sorted(order) if order[place]], dtype="str").unique()
    return levels.cat.set_categories(steps, ordered=True)


def _holds_only_fractions(column: pd.Series) -> bool:
    """Integers are left to go by way of text, which keeps long ones exact."""
    return column.dtype == object and all(isinstance(value, float | Decimal) for value in column.dropna())
