"""CSV, TSV and other delimited text."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise

import pandas as pd

from .. import limits
from ..layout.grid import Grid, read_grid
from ..layout.head import HEAD_ROWS, Row
from ..layout.headers import Layout, find_layout
from ..options import MARK_NAMES, ReadOptions
from ..values.inference import ColumnReader
from .decoding import ENCODING_NAMES
from .records import guess_separator, parse_block, split_rows

BLOCK_BYTES = 1 << 20  # small enough for the processor's cache
_HEAD_BYTES = 1 << 20
_BLOCK_BYTES_PER_COLUMN = 8 << 10  # each column of each block has a fixed cost, so wide tables get more
_NO_SEPARATOR = "\x1f"  # with one column, a comma is part of the value


def read_delimited(data: bytes, encoding: str, reader: ColumnReader) -> tuple[pd.DataFrame, ReadOptions]:
    """The frame, and the options that were used. `data` is in UTF-8, and was in `encoding`."""
    options, notes = reader.options, reader.notes
    data, declared = _without_separator_line(data)
    head = _head(data, options.header_row or 0)
    if (inner := _without_line_quotes(data, head)) is not None:
        notes.add("Removed the quotes around each whole line.")
        data, head = inner, _head(inner, options.header_row or 0)

    below_titles = head.split("\n", min(max((options.header_row or 0) - 1, 0), len(head)))[-1]
    separator = options.separator or declared or guess_separator(below_titles)
    notes.add(_summary(encoding, separator, guessed=options.encoding is None))
    splitter = separator or _NO_SEPARATOR

    rows = split_rows(head, splitter)
    # Rows and lines differ where a quoted cell holds a line break.
    lines_above = [0, *accumulate(1 + "".join(row).count("\n") for row in rows)]
    given = options.header_row
    given = given and next((row for row, lines in enumerate(lines_above) if lines >= given), given)
    rows = [[cell.strip() for cell in row] for row in rows]
    limits.check_shape(0, max((sum(map(bool, row)) for row in rows), default=0))
    layout = find_layout(rows, given, notes)
    body = [row for row in rows[layout.first_data :] if any(row)]
    layout, width = _fit_header(layout, body)
    reader.settle_decimal([[row[i] for row in body if i < len(row)] for i in range(width)], separator)
    # Refuse at once what is plainly too large.
    limits.check_shape(data.count(b"\n") * len(rows) // lines_above[-1] // 2, min(width, limits.MAX_COLUMNS))

    def block(start: int, end: int) -> Grid:
        return parse_block(data[start:end], splitter, width)

    cuts = [_after_lines(data, 0, lines_above[layout.first_data])]
    while len(cuts) == 1 or cuts[-1] < len(data):
        cuts.append(_row_end(data, cuts[-1], cuts[-1] + max(BLOCK_BYTES, min(width, 2000) * _BLOCK_BYTES_PER_COLUMN)))
    frame = read_grid([partial(block, *span) for span in pairwise(cuts)], layout, reader)
    if _stops_within_a_row(data[cuts[-2] :], splitter, body):
        notes.add("The last line stops early, so the file may be cut short. If so, export it again.")
    if width == 1:
        notes.add("Found only one column. If there should be more, set the separator.")
    header_line = layout.header_row and lines_above[layout.header_row - 1] + 1
    return frame, ReadOptions(None, header_line, separator, reader.decimal.mark, encoding)


def _stops_within_a_row(block: bytes, separator: str, body: list[Row]) -> bool:
    """Whether the last line has no end, and leaves a quote open or is shorter than any row before it."""
    line = block[block.rfind(b"\n") + 1 :].decode()
    if not line.strip() or (line.count('"') % 2 and not block.count(b'"') % 2):  # the end of a cell of several lines
        return False
    cells = split_rows(line, separator)[0]
    is_open = line.count('"') % 2 == 1 and cells[-1].startswith('"')
    is_remark = len(cells) == 1 and not re.fullmatch(r"\w\S*", line)
    return is_open or (len(cells) < min(map(len, body[:-1]), default=0) and not is_remark)


def _without_separator_line(data: bytes) -> tuple[bytes, str | None]:
    """A first line such as sep=; names the separator. It stays as a blank line, so that lines keep their numbers."""
    declared = re.match(r'(?i)"?sep=([^\w"\r\n\0])"?\W*?(?=\r?\n)', data[:1000].decode(errors="ignore"))
    if not declared:
        return data, None
    data, mark = data[len(declared[0].encode()) :], declared[1]
    return (data, mark) if mark.isascii() else (data.replace(mark.encode(), b"\t"), "\t")


def _summary(encoding: str, separator: str | None, *, guessed: bool) -> str:
    summary = f"Read as {ENCODING_NAMES.get(encoding, encoding)} text"
    if separator:
        summary += f", separated by {MARK_NAMES.get(separator, repr(separator))}s"
    return summary + (". If letters look wrong, set the encoding." if guessed and encoding == "cp1252" else ".")


def _after_lines(data: bytes, position: int, lines: int) -> int:
    for _ in range(lines):
        position = data.find(b"\n", position) + 1 or len(data)
        if position == len(data):
            break
    return position


def _row_end(data: bytes, start: int, near: int) -> int:
    """The first line end from `near` that is not inside a quoted cell, given that a row begins at `start`."""
    first = end = _after_lines(data, min(near, len(data)), 1)
    quotes = data.count(b'"', start, end) if data.find(b'"', start, end) >= 0 else 0
    for _ in range(1000):
        if quotes % 2 == 0:
            return end
        previous, end = end, _after_lines(data, end, 1)
        quotes += data.count(b'"', previous, end)
    return first  # a stray quote, as in 12" pizza


def _head(data: bytes, lines_above: int) -> str:
    first_text = re.search(rb'[^\s,;|"]', data)
    top = max(_after_lines(data, 0, lines_above), first_text.start() if first_text else 0)
    near = max(min(_after_lines(data, top, HEAD_ROWS), top + _HEAD_BYTES), _after_lines(data, top, 10))
    return data[: _row_end(data, 0, max(near - 1, 0))].decode()


def _without_line_quotes(data: bytes, head: str) -> bytes | None:
    """A spreadsheet that opened the file as one column saves each line as one quoted cell."""
    if '"' not in head or guess_separator(head) is not None:
        return None
    cells = [row[0] for row in split_rows(head, _NO_SEPARATOR) if row]
    separator = guess_separator("\n".join(cells))
    if separator in (None, " ") or separator not in cells[0]:
        return None
    return "\n".join("".join(row) for row in split_rows(data.decode(), _NO_SEPARATOR)).encode()


def _fit_header(layout: Layout, body: list[Row]) -> tuple[Layout, int]:
    """The layout and the number of columns, where the header and the rows differ in length."""
    names = layout.names
    lengths = Counter(map(len, body))
    usual = max(lengths, key=lambda length: (lengths[length], -length), default=0)
    if not names:
        return layout, max(lengths, default=1) if len(lengths) > 2 else max(usual, 1)
    first_cells = {row[0] for row in body}
    if set(lengths) == {len(names) + 1} and len(first_cells) == len(body) and any(row[-1] for row in body):
        return replace(layout, names=["", *names]), usual  # R writes no name above its row names
    return layout, max(len(names), usual if len(lengths) == 1 else 0)
