"""Arrays, and pandas, Polars and Arrow tables, as the model is to get them."""

from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd

from ...tables.frames import as_pandas

Table: TypeAlias = np.ndarray | pd.DataFrame | nw.DataFrame


def as_table(X: Any, model: Any) -> Table:
    """A Polars or Arrow table stays one if the model reads it, as its steps may be written for that library."""
    if isinstance(X, pd.DataFrame):
        return X
    frame = nw.from_native(X, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        return np.asarray(X)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    try:
        model.predict(frame.head(2).to_native())
    except Exception:  # Each library has errors of its own.
        return as_pandas(frame)
    return frame


def as_column(y: Any) -> Any:
    if isinstance(y, pd.Series | pd.DataFrame):
        return y
    column = nw.from_native(y, pass_through=True, allow_series=True)
    column = column.collect() if isinstance(column, nw.LazyFrame) else column
    return column.to_numpy() if isinstance(column, nw.Series | nw.DataFrame) else y


def as_given(table: Table) -> Any:
    return table.to_native() if isinstance(table, nw.DataFrame) else table


def for_numpy(table: Table) -> np.ndarray | pd.DataFrame:
    return as_pandas(table) if isinstance(table, nw.DataFrame) else table


def take_rows(table: Table, rows: np.ndarray) -> Table:
    return table[rows] if isinstance(table, nw.DataFrame) else table.take(rows, axis=0)


def with_values_from(frame: Any, donor: Any, sources: dict[int, np.ndarray]) -> Table:
    """The frame, which may be changed, with each column of `sources` taken from those rows of the donor."""
    if isinstance(frame, nw.DataFrame):
        return frame.with_columns(donor.get_column(donor.columns[column])[rows] for column, rows in sources.items())
    for column, rows in sources.items():
        # As a Series, so that pandas does not infer another dtype.
        frame.isetitem(column, donor.iloc[:, column].take(rows).set_axis(frame.index))
    return frame
