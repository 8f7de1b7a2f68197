"""Parquet files."""

from collections import Counter
from functools import partial
from json import JSONDecodeError
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import InputError
from .. import limits
from ..frames import check_has_table, from_arrow, raw_column, table_from_frame
from ..layout.column_names import tidy_names
from ..notes import Notes, counted, quoted
from ..values.cells import Cells, clean_text
from ..values.inference import ColumnReader, RawColumn


def read_parquet(data: bytes, reader: ColumnReader) -> pd.DataFrame:
    try:
        columns = _columns(data, reader)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeError, JSONDecodeError) as error:
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from error
    return without_empty_rows(reader.frame(columns), reader.notes)


def _columns(data: bytes, reader: ColumnReader) -> dict[str, RawColumn]:
    # Old 96-bit timestamps would wrap round as nanoseconds, beyond the years 1677 to 2262.
    opened = partial(pq.ParquetFile, coerce_int96_timestamp_unit="us")
    file = opened(pa.BufferReader(data))
    # pandas saves its unnamed row labels under such names.
    fields = [field for field in file.schema_arrow if not field.name.startswith("__index_level_")]
    check_has_table(file.metadata.num_rows, len(fields))
    groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
    limits.check_bytes(sum(group.total_byte_size for group in groups), unpacked=True)

    # As dictionaries, repeated texts take no more memory than they do in the file.
    texts = {field.name for field in fields if field.type in (pa.string(), pa.large_string())}
    file = opened(pa.BufferReader(data), read_dictionary=list(texts))
    columns: dict[str, RawColumn] = {}
    described = file.schema_arrow.pandas_metadata or {}
    saved = {entry.get("field_name"): entry for entry in described.get("columns", ())}
    seen: Counter[str] = Counter()
    for name, field in zip(tidy_names([field.name for field in fields], reader.notes), fields, strict=True):
        # One column at a time, so that the table is never in memory twice.
        namesakes = file.read([field.name])
        column = namesakes.column(namesakes.schema.get_all_field_indices(field.name)[seen[field.name]])
        seen[field.name] += 1
        reader.progress.reach(0.1 + 0.7 * len(columns) / len(fields))
        if field.type in (pa.string(), pa.large_string()):
            columns[name] = Cells.of(column)
        else:
            raw = raw_column(name, _as_saved(_series(name, column), saved.get(field.name, {})), reader)
            columns[name] = raw if isinstance(raw, Cells) else raw.copy()  # Arrow's memory is read-only
    # pandas saves row labels that merely count as a description, with no column.
    for index in described.get("index_columns", ()):
        if isinstance(index, dict) and index["name"] is not None and (name := clean_text(str(index["name"]))):
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == file.metadata.num_rows:
                columns.setdefault(name, np.array(numbers, np.int64))
    return columns


def _series(name: str, column: pa.ChunkedArray) -> pd.Series:
    try:
        return from_arrow(column)
    except (ValueError, OverflowError) as error:  # a time of day, or a date within a structure, that Python lacks
        raise InputError(
            f"The column {quoted([name])} holds a value that cannot be read ({error}). Export the table without it."
        ) from error


def _as_saved(column: pd.Series, entry: dict[str, Any]) -> pd.Series:
    """Parquet itself remembers only categories of texts."""
    if entry.get("pandas_type") != "categorical" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    return column.astype(pd.CategoricalDtype(ordered=bool(entry["metadata"]["ordered"])))


def without_empty_rows(frame: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    empty = np.ones(len(frame), bool)
    for _, column in frame.items():
        empty &= column.isna().to_numpy()
        if not empty.any():
            return frame
    if empty.all():
        raise InputError("The table has no values. Check the export that made it.")
    notes.add(f"Left out {counted(int(empty.sum()), 'empty row')}.")
    return table_from_frame(frame[~empty]).frame
