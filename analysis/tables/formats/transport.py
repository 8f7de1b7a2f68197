"""SAS transport files, which state neither how many tables nor how many rows they hold."""

import re
from typing import Any

from ..notes import Notes, counted

_RECORD = 80  # bytes. Each header starts a record, and spaces fill a table's last one


def first_table(data: bytes, notes: Notes) -> bytes:
    """The parser would take the next table's headers for rows."""
    starts = _headers(data, b"MEMB")
    if len(starts) < 2:
        return data
    notes.add(f"Read the first of the file's {counted(len(starts), 'table')}. To read another, export it alone.")
    return data[: starts[1]]


def ends_within_a_row(data: bytes, about: Any) -> bool:
    width = sum(about.variable_storage_width.values())
    rows_start = max(_headers(data, b"OBS"), default=0) + _RECORD
    left_over = (len(data) - rows_start) % max(width, 1)
    return bool(len(data) % _RECORD or data[len(data) - left_over :].strip(b" \0"))


def _headers(data: bytes, kind: bytes) -> list[int]:
    found = re.finditer(re.escape(b"HEADER RECORD*******" + kind), data)
    return [match.start() for match in found if match.start() % _RECORD == 0]
