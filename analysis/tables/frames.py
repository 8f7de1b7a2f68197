"""DataFrames, whose columns arrive with types."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from ..errors import InputError
from . import dates, limits
from .cells import Cells
from .columns import ColumnReader, RawColumn
from .names import tidy_names
from .notes import quoted
from .numerals import spelled
from .table import Table


def table_from_frame(frame: pd.DataFrame, name: str = "table") -> Table:
    """Bring a DataFrame to the tidy form that `read_table` gives. The argument is not changed."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not {type(frame).__name__}.")
    check_has_table(*frame.shape)
    reader = ColumnReader()
    if index := [str(level) for level in frame.index.names if level is not None]:
        reader.notes.add(f"Left out the index ({quoted(index)}). To use it as a column, call reset_index().")
    names = tidy_names([_name_of(label) for label in frame.columns], reader.notes)
    originals = dict(zip(names, (column for _, column in frame.reset_index(drop=True).items()), strict=True))
    tidy = reader.frame({label: raw_column(label, column, reader) for label, column in originals.items()})
    # Where nothing changed, hand back pandas' own view: it is copied if either side is written to later.
    columns = {
        label: originals[label] if column.dtype == originals[label].dtype and column.dtype.kind in "if" else column
        for label, column in zip(names, (column for _, column in tidy.items()), strict=True)
    }
    return Table(pd.DataFrame(columns, copy=False), reader.notes.sentences(), name)


def check_has_table(rows: int, columns: int) -> None:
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
    # Encoding again merges values that are spelled alike, such as 1 and "1".
    return Cells.of(texts.dictionary_encode().take(pa.array(codes, mask=codes < 0)))


def raw_column(name: str, column: pd.Series, reader: ColumnReader) -> RawColumn:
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
    if types.is_integer_dtype(dtype) or types.is_float_dtype(dtype) or _holds_only_fractions(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    return cells_of(column)


def _holds_only_fractions(column: pd.Series) -> bool:
    """Integers are left to go by way of text, which keeps long ones exact."""
    return column.dtype == object and all(isinstance(value, float | Decimal) for value in column.dropna())
