"""Changing a column's kind when the user overrules the guess."""

from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..kinds import Kind, column_kind
from ..options import ReadOptions
from . import dates
from .cells import Cells, cells_of, matches
from .durations import read_durations
from .numerals import Numerals, narrowed, scaled_amounts


def convert(series: pd.Series, kind: Kind, options: ReadOptions | None = None) -> pd.Series:
    """The column as another kind. Values that do not convert become gaps; if none does, that is an error.

    Pass the table's `used` as `options`. Its date order and decimal mark hold unless the values rule them out.
    """
    options = options or ReadOptions()
    if kind not in get_args(Kind):
        raise InputError(f'The kind of a column must be "number", "category", "date" or "text", not {kind!r}.')
    current = column_kind(series)
    if current == kind and not pd.api.types.is_bool_dtype(series):
        return series
    if kind == "category":
        result = cells_of(series).as_category()
    elif kind == "text":
        result = cells_of(series).as_text()
    elif kind == "date":
        result = dates.dates_from_numbers(series) if current == "number" else _dates(cells_of(series), options)
    elif current == "date":
        result = pd.Series(narrowed((series.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")))
    else:
        result = _numbers(str(series.name), cells_of(series), options)
    if result.isna().all() and series.notna().any():
        raise InputError(
            f'No value of "{series.name}" can be read as a {kind} '
            f'(the first is "{series.dropna().iloc[0]}"). Choose another kind.'
        )
    return result.set_axis(series.index).rename(series.name)


def _numbers(name: str, cells: Cells, options: ReadOptions) -> pd.Series:
    if matches(cells.texts, r"(?i)^(yes|no|true|false)$").all():
        values = matches(cells.texts, r"(?i)^(yes|true)$").astype(np.float64)
    elif durations := read_durations(name, cells.texts):
        values = durations[0]
    else:
        texts, factors = scaled_amounts(cells.texts)
        numerals = Numerals.of(texts)
        values = numerals.values(numerals.proven_mark() or options.decimal or ".") * factors
    return pd.Series(narrowed(cells.spread(values, np.nan)))


def _dates(cells: Cells, options: ReadOptions) -> pd.Series:
    if cells.filled and matches(cells.texts, r"^\d+$").all():
        numbers = pc.cast(cells.texts, pa.float64()).to_numpy()
        return dates.dates_from_numbers(pd.Series(cells.spread(numbers, np.nan)))
    orders = dates.possible_orders(cells.texts, options.date_order)
    return pd.Series(cells.spread(dates.parse_dates(cells.texts, orders[-1] if orders else "ymd"), "NaT"))
