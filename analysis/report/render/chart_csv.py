"""A chart's numbers as a CSV for a spreadsheet."""

import re
from typing import Any

import pandas as pd

from .characters import printable

FORMULA_STARTS = ("=", "+", "-", "@")
SIGNED_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Without the index. The byte order mark is what makes Excel read UTF-8."""
    header = [_as_text(name) for name in frame.columns]
    return frame.map(_as_text).to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    """A CSV has no types, so only a leading apostrophe stops a spreadsheet from running text."""
    if not isinstance(cell, str) or SIGNED_NUMBER.fullmatch(cell):
        return cell
    text = printable(cell)
    return "'" + text if text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
