"""A chart's numbers as a CSV for a spreadsheet."""

import re
from typing import Any

import pandas as pd

from .characters import printable

FORMULA_STARTS = ("=", "+", "-", "@")
SIGNED_NUMBER = re.compile(r"-[$€£]?[0-9.,]*[0-9]([eE][-+]?[0-9]+)?%?")


def csv_bytes(frame: pd.DataFrame, first: bool = True, separator: str = ",", decimal: str = ".") -> bytes:
    """Without the index. A file's `first` piece has the header, and the byte order mark that makes Excel read UTF-8."""
    header, guarded = [_as_text(name) for name in frame.columns], frame.copy(deep=False)
    for at, (_, column) in enumerate(frame.items()):
        if column.dtype.kind == "O":
            texts = {cell: _as_text(cell) for cell in column.unique().tolist()}
            if any(text != cell for cell, text in texts.items() if isinstance(cell, str)):
                guarded.isetitem(at, column.astype(object).map(_as_text))
    text = guarded.to_csv(index=False, header=first and header, lineterminator="\r\n", sep=separator, decimal=decimal)
    return text.encode("utf-8-sig" if first else "utf-8")


def _as_text(cell: Any) -> Any:
    """A CSV has no types, so only a leading apostrophe stops a spreadsheet from running text."""
    if not isinstance(cell, str) or SIGNED_NUMBER.fullmatch(cell):
        return cell
    text = printable(cell)
    return "'" + text if text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
