"""Spreadsheet cells in which text stays text and numbers stay numbers."""

from datetime import datetime
from math import isfinite
from numbers import Real
from typing import Any

import pandas as pd
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from .characters import printable

FIRST_EXCEL_DATE = datetime(1900, 3, 1)


def write_cell(sheet: Worksheet, row: int, column: int, value: Any, style: Format) -> None:
    """XlsxWriter's own `write` would turn text into formulas and links."""
    if pd.isna(value):
        sheet.write_blank(row, column, None, style)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, Real) and isfinite(value):
        sheet.write_number(row, column, value, style)
    elif isinstance(value, datetime) and value >= FIRST_EXCEL_DATE:
        sheet.write_datetime(row, column, value, style)
    elif (text := printable(str(value))).startswith("<r>") and text.endswith("</r>"):
        # Even `write_string` takes this for its own markup, and would not escape it.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
