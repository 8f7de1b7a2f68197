"""A chart's numbers as a CSV for a spreadsheet."""

from typing import Any

import pandas as pd

from .characters import printable

FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Without the index. The byte order mark is what makes Excel read UTF-8."""
    cells = frame.astype({name: object for name, dtype in frame.dtypes.items() if dtype == "category"})
    header = [_as_text(name) for name in frame.columns]
    return cells.map(_as_text).to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    """A CSV has no types, so only a leading apostrophe stops a spreadsheet from running text."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return "'" + text if text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
