from typing import Literal

import pandas as pd

from ..errors import InputError

Kind = Literal["number", "category", "date", "text"]


def column_kind(series: pd.Series) -> Kind:
    if isinstance(series.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(series.dtype):
        return "category"
    if pd.api.types.is_datetime64_any_dtype(series.dtype):
        return "date"
    return "number" if pd.api.types.is_numeric_dtype(series.dtype) else "text"


def convert(series: pd.Series, kind: Kind) -> pd.Series:
    if column_kind(series) == kind:
        return series
    if kind == "category":
        levels = series.astype("category")
        return levels.cat.rename_categories([str(v).removesuffix(".0") for v in levels.cat.categories])
    texts = series.astype("str")
    if kind == "text":
        return texts
    result = (
        pd.to_numeric(texts, errors="coerce") if kind == "number" else pd.to_datetime(texts, errors="coerce")
    )
    if result.isna().all():
        raise InputError(f'No value of "{series.name}" can be read as a {kind}.')
    return result
