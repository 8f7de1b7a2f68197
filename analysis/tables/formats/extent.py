"""The size of a workbook's sheets, found before they are loaded.

The parser allocates the whole rectangle that a sheet spans, and ends the process if it cannot. One stray cell
in a far corner is enough, in a file of a few kilobytes.
"""

import io
import re
import zipfile
from typing import IO
from xml.parsers import expat

import numpy as np

from .. import limits
from .unpacking import ZIP

_XML_BYTES_PER_CELL = 30
_MEMORY_PER_CELL = 100  # what the parser needs while it loads a sheet
_PIECE = 1 << 20


Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell, and of its last


def survey_sheets(data: bytes) -> dict[str, list[Range]]:
    """Refuses a sheet that is too large. Returns the merged cells of each ods sheet, which the parser does not give."""
    merged: dict[str, list[Range]] = {}
    if not data.startswith(ZIP):  # an xls sheet is small by design
        return merged
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            cells = member.file_size // _XML_BYTES_PER_CELL
            with archive.open(member) as xml:
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                    cells = max(cells, _xlsx_cells(xml))
                elif member.filename == "content.xml":
                    extent = _OdsExtent(xml)
                    cells, merged = max(cells, extent.cells), extent.merged
            np.empty(cells * _MEMORY_PER_CELL, np.uint8)  # raises MemoryError under a cap; touches no memory
    return merged


def _xlsx_cells(xml: IO[bytes]) -> int:
    piece = xml.read(_PIECE)
    if stated := re.search(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"', piece):
        rows, columns = int(stated[2]), column_number(stated[1])
        if rows * columns <= limits.MAX_SHEET_CELLS and len(piece) == _PIECE:
            return rows * columns
    # The stated size counts cells that are only formatted, so go by those with content.
    rows = columns = 0
    while piece:
        if found := re.findall(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*><(?!/)', piece):
            rows = max(rows, int(found[-1][1]))
            columns = max(columns, *map(column_number, {letters for letters, _ in found}))
            limits.check_sheet(rows, columns)
        piece = xml.read(_PIECE)
    return rows * columns


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


class _OdsExtent:
    """An ods file states no size and gives no addresses: positions follow from counts of repeats."""

    def __init__(self, xml: IO[bytes]) -> None:
        self._row = self._column = self._width = 0
        self._spans: list[int] = []
        self.merged: dict[str, list[Range]] = {}
        self._ranges: list[Range] = []
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._visit
        parser.ParseFile(xml)
        self.cells = sum(self._spans)

    def _visit(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                if down := attributes.get("table:number-rows-spanned"):
                    top, left = self._row - 1, self._column - 1
                    self._ranges.append(((top, left), (top + int(down) - 1, left)))
                self._width = max(self._width, self._column)
                limits.check_sheet(self._row, self._width)
                self._spans[-1] = self._row * self._width
        elif tag == "table:table-row":
            self._row += int(attributes.get("table:number-rows-repeated", 1))
            self._column = 0
        elif tag == "table:table":
            self._row = self._width = 0
            self._spans.append(0)
            self._ranges = self.merged.setdefault(attributes.get("table:name", ""), [])
