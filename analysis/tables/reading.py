import io
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .kinds import column_kind, convert
from .options import ReadOptions
from .table import Table


def read_table(source: str | PathLike[str] | bytes, *, name: str | None = None, **options: Any) -> Table:
    requested = ReadOptions(**options)
    try:
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
        gaps = ["", " ", "?", "NA", "N/A"]
        frame = pd.read_csv(
            io.BytesIO(data), sep=None, engine="python", na_values=gaps, keep_default_na=False
        )
    except Exception as error:
        raise InputError(f"The file cannot be read: {error}") from error
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    return Table(table_from_frame(frame).frame, [], name, requested, requested)


def table_from_frame(frame: pd.DataFrame, name: str = "table") -> Table:
    frame = frame.reset_index(drop=True).rename(columns=str)
    for label, column in frame.items():
        if column.dtype == bool:
            frame[label] = convert(column.astype("str"), "category")
        elif column_kind(column) == "text":
            if column.str.fullmatch(r"\d{4}-\d\d-\d\d").all():
                frame[label] = convert(column, "date")
            elif column.nunique() <= max(20, 0.9 * column.count()):
                frame[label] = convert(column, "category")
    return Table(frame, [], name)
