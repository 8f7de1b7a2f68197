"""A web page's table, which many programs export under the name of a workbook."""

import re
from typing import Any

import pandas as pd

from ...errors import InputError
from .. import limits
from ..notes import counted
from ..options import ReadOptions
from ..values.inference import ColumnReader
from .spreadsheets import Sheet, read_sheet
from .unpacking import SAVE_AS

_ROWS = "tr|*/tr"  # not those of a table within the table
_WIDEST_SPAN = 1000  # as in a browser


def is_markup(data: bytes) -> bool:
    """A CSV file can start with a name such as <DATE>, so an unknown tag counts only if a table follows."""
    if re.match(rb"(?i)\s*<(!doctype|html|\?xml|table|head|meta)\b", data):
        return True
    return bool(re.match(rb"\s*<[!\w]", data) and re.search(rb"(?i)<table\b", data) and re.search(rb"(?i)<tr\b", data))


def read_web_page(data: bytes, reader: ColumnReader) -> tuple[pd.DataFrame, ReadOptions]:
    """`data` is in UTF-8, whatever the page says of itself."""
    from lxml import etree  # slow to import

    page = etree.fromstring(data, etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True))
    tables = [] if page is None else [table for table in page.iter("table") if table.xpath(f"boolean({_ROWS})")]
    if not tables:
        raise InputError(f"The file is a web page with no table, or XML, which cannot be read. {SAVE_AS}")
    etree.strip_elements(page, "script", "style", with_tail=False)
    for element in page.iter("br", "p", "div"):
        element.tail = " " + (element.tail or "")
    which = "the table" if len(tables) == 1 else f"the largest of the {counted(len(tables), 'table')}"
    reader.notes.add(f"Read {which} of a web page.")
    if len(re.findall(rb"(?i)</table", data)) < len(tables):
        reader.notes.add("The file is cut short within a table. For the rest, export it again.")
    largest = max(tables, key=lambda table: table.xpath("count(tr/*)+count(*/tr/*)"))
    return read_sheet(_sheet(largest.xpath(_ROWS), reader), reader)


def _sheet(lines: list[Any], reader: ColumnReader) -> Sheet:
    """As in a worksheet, a cell that spans others has its text in the first, and the rest are blank."""
    rows, merged, width = list[list[str]](), [], 1
    covered_until: dict[int, int] = {}
    for top, line in enumerate(lines):
        reader.progress.reach(0.05)
        rows.append(row := list[str]())
        for cell in line.iterchildren("td", "th"):
            while covered_until.get(len(row), -1) >= top:
                row.append("")
            left, across, down = len(row), min(_span(cell, "colspan"), _WIDEST_SPAN), _span(cell, "rowspan")
            row += [" ".join("".join(cell.itertext()).split()), *[""] * (across - 1)]
            if down > 1:
                merged.append(((top, left), (top + down - 1, left + across - 1)))
                covered_until |= dict.fromkeys(range(left, left + across), top + down - 1)
            if len(row) > width:
                limits.check_sheet(len(lines), width := len(row))
    return Sheet([row + [""] * (width - len(row)) for row in rows], merged)


def _span(cell: Any, attribute: str) -> int:
    given = cell.get(attribute, "").strip()
    return max(int(given[:9]), 1) if given.isdecimal() else 1
