"""Formulas that no spreadsheet has calculated, as in an xlsx file that a program wrote."""

import io
import re
import zipfile
from xml.etree import ElementTree

from .extent import column_number
from .unpacking import ZIP

_LOOKED_AT = 4 << 20  # bytes of the sheet
_FORMULA = rb'c r="([A-Z]{1,3})(\d+)"[^>]*>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v>([^<]*))?'


def uncalculated_columns(data: bytes, sheet: str, rows: range) -> set[int]:
    """The columns, counted from 0, in which most of `rows` hold formulas and none holds a result."""
    if not data.startswith(ZIP):
        return set()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return set()
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        ids = {
            value for tag in book.iterfind(".//{*}sheet") if tag.get("name") == sheet for value in tag.attrib.values()
        }
        target = next(link.attrib["Target"] for link in links if link.get("Id") in ids)
        with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as xml:
            start = xml.read(_LOOKED_AT)
    # A writer that stores 0 in place of a result also asks for everything to be calculated on opening.
    asks = any(tag.get("fullCalcOnLoad") in ("1", "true") for tag in book.iterfind("{*}calcPr"))
    results: dict[int, list[bytes]] = {}
    for letters, row, result in re.findall(_FORMULA, start):
        if int(row) - 1 in rows:
            results.setdefault(column_number(letters) - 1, []).append(result)
    blanks = {b"", b"0"} if asks else {b""}
    return {column for column, found in results.items() if set(found) <= blanks and 2 * len(found) > len(rows)}
