"""Columns that arrive with types: a DataFrame or a Parquet file."""

from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api import types

from ..errors import InputError
from . import dates, limits
from .cells import Cells
from .columns import ColumnReader, RawColumn
from .names import tidy_names
from .notes import Notes, counted, quoted
from .numerals import spelled
from .table import Table


def table_from_frame(frame: pd.DataFrame, name: str = "table") -> Table:
    """Bring a DataFrame to the tidy form that `read_table` gives. The argument is not changed."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not {type(frame).__name__}.")
    _check_shape(*frame.shape)
    reader = ColumnReader()
    if index := [str(level) for level in frame.index.names if level is not None]:
        reader.notes.add(f"Left out the index ({quoted(index)}). To use it as a column, call reset_index().")
    names = tidy_names([_name_of(label) for label in frame.columns], reader.notes)
    originals = dict(zip(names, (column for _, column in frame.reset_index(drop=True).items()), strict=True))
    tidy = reader.frame({label: _raw(label, column, reader) for label, column in originals.items()})
    # Where nothing changed, hand back pandas' own view: it is copied if either side is written to later.
    columns = {
        label: originals[label]
        if column.dtype == originals[label].dtype and column.dtype.kind in "if"
        else column
        for label, column in zip(names, (column for _, column in tidy.items()), strict=True)
    }
    return Table(pd.DataFrame(columns, copy=False), reader.notes.sentences(), name)


def read_parquet(data: bytes, reader: ColumnReader) -> pd.DataFrame:
    try:
        table = _parquet_table(data)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeError) as error:
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from error
    names = tidy_names(table.column_names, reader.notes)
    columns = {
        name: _raw_from_arrow(name, table.column(position), reader) for position, name in enumerate(names)
    }
    del table
    return _without_empty_rows(reader.frame(columns), reader.notes)


def _parquet_table(data: bytes) -> pa.Table:
    metadata = pq.read_metadata(pa.BufferReader(data))
    schema = metadata.schema.to_arrow_schema()
    _check_shape(metadata.num_rows, len(schema))
    groups = (metadata.row_group(index) for index in range(metadata.num_row_groups))
    limits.check_bytes(sum(group.total_byte_size for group in groups), unpacked=True)
    # As dictionaries, repeated texts take no more memory than they do in the file.
    texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
    # pandas saves its unnamed row labels under such names.
    return table.select(
        [index for index, name in enumerate(schema.names) if not name.startswith("__index_level_")]
    )


def _raw_from_arrow(name: str, column: pa.ChunkedArray, reader: ColumnReader) -> RawColumn:
    if pa.types.is_dictionary(column.type) and column.type.value_type in (pa.string(), pa.large_string()):
        return Cells.of(column)
    return _raw(name, column.to_pandas(), reader)


def _without_empty_rows(frame: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    empty = np.ones(len(frame), bool)
    for _, column in frame.items():
        empty &= column.isna().to_numpy()
        if not empty.any():
            return frame
    if empty.all():
        raise InputError("The table has no values. Check the export that made it.")
    notes.add(f"Left out {counted(int(empty.sum()), 'empty row')}.")
    return table_from_frame(frame[~empty]).frame


def _check_shape(rows: int, columns: int) -> None:
    limits.check_shape(rows, columns)
    if not rows or not columns:
        raise InputError(f"The table has no {'rows' if columns else 'columns'}. Check the step that made it.")


def _name_of(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_name_of, label)))
    return "" if types.is_scalar(label) and pd.isna(label) else _text_of(label)


def _text_of(value: object) -> str:
    if isinstance(value, float | np.floating):
        return spelled(float(value))
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text.encode(errors="replace").decode()  # lone surrogates are not text


def cells_of(column: pd.Series) -> Cells:
    """Any column as texts."""
    if isinstance(column.dtype, pd.StringDtype):
        return Cells.of(pa.array(column, pa.large_string()))
    if column.dtype == object:
        # Cell by cell, since lists cannot be hashed and True would be taken for 1.
        gaps = column.isna().to_numpy()
        return Cells.of(pa.array([_text_of(value) for value in column], pa.large_string(), mask=gaps))
    codes, values = pd.factorize(column)
    if types.is_datetime64_any_dtype(values.dtype):
        values = values.astype("str")  # leaves out the time when all are at midnight
    texts = pa.array([_text_of(value) for value in values], pa.large_string())
    return Cells(texts, codes, np.bincount(codes + 1)[1:]).respelled(texts[:]).tidied()


def _raw(name: str, column: pd.Series, reader: ColumnReader) -> RawColumn:
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.chunked_array(pa.array(column)).to_pandas()
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype == object:
        column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    dtype = column.dtype

    if isinstance(dtype, pd.CategoricalDtype):
        return cells_of(column).as_category()
    if types.is_datetime64_any_dtype(dtype):
        if column.dt.tz is not None:
            reader.remark_on_time_zone(name)
        return column.dt.tz_localize(None).astype(dates.UNIT)
    if types.is_timedelta64_dtype(dtype):
        reader.notes.about(name, "Read the durations in {columns} as seconds.")
        return column.dt.total_seconds().to_numpy()
    if types.is_integer_dtype(dtype) and not column.hasnans and column.max() < 2**63:
        return column.to_numpy(np.int64)
    if types.is_integer_dtype(dtype) or types.is_float_dtype(dtype) or _holds_only_numbers(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    return cells_of(column)


def _holds_only_numbers(column: pd.Series) -> bool:
    return column.dtype == object and all(
        isinstance(value, Real | Decimal) and not isinstance(value, bool) and not isinstance(value, int)
        for value in column.dropna()
    )
