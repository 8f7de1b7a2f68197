"""Parquet files."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from . import limits
from .cells import Cells
from .columns import ColumnReader, RawColumn
from .frames import check_has_table, raw_column, table_from_frame
from .names import tidy_names
from .notes import Notes, counted


def read_parquet(data: bytes, reader: ColumnReader) -> pd.DataFrame:
    try:
        columns = _columns(data, reader)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeError) as error:
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from error
    return _without_empty_rows(reader.frame(columns), reader.notes)


def _columns(data: bytes, reader: ColumnReader) -> dict[str, RawColumn]:
    file = pq.ParquetFile(pa.BufferReader(data))
    # pandas saves its unnamed row labels under such names.
    fields = [field for field in file.schema_arrow if not field.name.startswith("__index_level_")]
    check_has_table(file.metadata.num_rows, len(fields))
    groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
    limits.check_bytes(sum(group.total_byte_size for group in groups), unpacked=True)

    # As dictionaries, repeated texts take no more memory than they do in the file.
    texts = {field.name for field in fields if field.type in (pa.string(), pa.large_string())}
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=list(texts))
    columns: dict[str, RawColumn] = {}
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
            raw = raw_column(name, column.to_pandas(), reader)
            columns[name] = raw if isinstance(raw, Cells) else raw.copy()  # Arrow's memory is read-only
    return columns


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
