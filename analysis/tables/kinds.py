"""The four kinds of column, which the dtype carries."""

from typing import Literal

import pandas as pd
from pandas.api import types

Kind = Literal["number", "category", "date", "text"]


def column_kind(series: pd.Series) -> Kind:
    if isinstance(series.dtype, pd.CategoricalDtype) or types.is_bool_dtype(series.dtype):
        return "category"
    if types.is_datetime64_any_dtype(series.dtype):
        return "date"
    return "number" if types.is_numeric_dtype(series.dtype) else "text"
