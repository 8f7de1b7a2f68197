"""CSV, TSV and other delimited text."""

import codecs
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import pairwise

import pandas as pd

from . import limits
from .columns import ColumnReader
from .decoding import ENCODING_NAMES, to_utf8, wrong_encoding
from .grid import Grid, read_grid
from .layout import HEAD_ROWS, Layout, Row, find_layout
from .options import MARK_NAMES, ReadOptions
from .records import count_byte, guess_separator, parse_block, split_records

BLOCK_BYTES = 8 << 20
_HEAD_BYTES = 1 << 20
_BLOCK_BYTES_PER_COLUMN = 16 << 10  # each column of each block has a fixed cost, so wide tables get more


def read_delimited(data: bytes, reader: ColumnReader) -> tuple[pd.DataFrame, ReadOptions]:
    """The frame, and the options that were used."""
    data, encoding = to_utf8(data, reader.options.encoding)
    try:
        return _read(data, encoding, reader)
    except UnicodeDecodeError as error:
        raise wrong_encoding(encoding) from error


def _read(data: bytes, encoding: str, reader: ColumnReader) -> tuple[pd.DataFrame, ReadOptions]:
    options, notes = reader.options, reader.notes
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    head = _head(data, start, options.header_row or 0)
    if (inner := _without_line_quotes(data, start, head)) is not None:
        notes.add("Removed the quotes around each whole line.")
        data, start, head = inner, 0, _head(inner, 0, options.header_row or 0)

    declared = re.match(r'(?i)"?sep=([^\w"\r\n])"?\W*?\r?\n', head)
    if declared:
        head = "\n" + head[declared.end() :]
    below_titles = head.split("\n", max((options.header_row or 0) - 1, 0))[-1]
    separator = options.separator or (declared and declared[1]) or guess_separator(below_titles)
    notes.add(_summary(encoding, separator, guessed=options.encoding is None))
    # With one column there is no separator, and a comma is part of the value.
    splitter = separator or "\x1f"

    records = split_records(head, splitter)
    rows = [[cell.strip() for cell in row] for row in records.rows]
    limits.check_shape(0, max((sum(map(bool, row)) for row in rows), default=0))
    layout = find_layout(rows, options.header_row and _row_at(records.last_lines, options.header_row), notes)
    body = [row for row in rows[layout.first_data :] if any(row)]
    layout, width = _fit_header(layout, body)
    reader.settle_decimal([[row[i] for row in body if i < len(row)] for i in range(width)], separator)

    lines_above = [0, *records.last_lines]
    grid = _grid(data, _after_lines(data, start, lines_above[layout.first_data]), splitter, layout, width)
    frame = read_grid(grid, reader)
    if width == 1:
        notes.add("Found only one column. If there should be more, set the separator.")
    header_line = layout.header_row and lines_above[layout.header_row - 1] + 1
    return frame, ReadOptions(None, header_line, separator, reader.decimal.mark, encoding)


def _summary(encoding: str, separator: str | None, *, guessed: bool) -> str:
    summary = f"Read as {ENCODING_NAMES.get(encoding, encoding)} text"
    if separator:
        summary += f", separated by {MARK_NAMES.get(separator, repr(separator))}s"
    return summary + (". If letters look wrong, set the encoding." if guessed and encoding == "cp1252" else ".")


def _row_at(last_lines: list[int], line: int) -> int:
    """Rows and lines differ where a quoted cell holds a line break."""
    return next((row for row, last in enumerate(last_lines, 1) if last >= line), line)


def _after_lines(data: bytes, position: int, lines: int) -> int:
    for _ in range(lines):
        position = data.find(b"\n", position) + 1 or len(data)
        if position == len(data):
            break
    return position


def _row_end(data: bytes, start: int, near: int) -> int:
    """The first line end from `near` that is not inside a quoted cell, given that a row begins at `start`."""
    first = end = _after_lines(data, min(near, len(data)), 1)
    quotes = count_byte(data, '"', start, end) if data.find(b'"', start, end) >= 0 else 0
    for _ in range(1000):
        if quotes % 2 == 0:
            return end
        previous, end = end, _after_lines(data, end, 1)
        quotes += data.count(b'"', previous, end)
    return first  # a stray quote, as in 12" pizza


def _head(data: bytes, start: int, lines_above: int) -> str:
    first_text = re.compile(rb'[^\s,;|"]').search(data, start)
    top = max(_after_lines(data, start, lines_above), first_text.start() if first_text else start)
    near = max(min(_after_lines(data, top, HEAD_ROWS), top + _HEAD_BYTES), _after_lines(data, top, 10))
    return data[start : _row_end(data, start, max(near - 1, start))].decode()


def _without_line_quotes(data: bytes, start: int, head: str) -> bytes | None:
    """A spreadsheet that opened the file as one column saves each line as one quoted cell."""
    if '"' not in head or guess_separator(head) is not None:
        return None
    cells = [row[0] for row in split_records(head, "\x1f").rows if row]
    separator = guess_separator("\n".join(cells))
    if separator in (None, " ") or separator not in cells[0]:
        return None
    return "\n".join("".join(row) for row in split_records(data[start:].decode(), "\x1f").rows).encode()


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


def _grid(data: bytes, start: int, separator: str, layout: Layout, width: int) -> Grid:
    size = max(BLOCK_BYTES, min(width * _BLOCK_BYTES_PER_COLUMN, 4 * BLOCK_BYTES))
    cuts = [start]
    while len(data) - cuts[-1] > 1.5 * size and (cut := _row_end(data, cuts[-1], cuts[-1] + size)) < len(data):
        cuts.append(cut)
    cuts.append(len(data))
    blocks = [partial(parse_block, data, begin, end, separator, width) for begin, end in pairwise(cuts)]
    lines = count_byte(data, "\n", start, len(data) - 1) + 1
    return Grid(layout, blocks, width, lines, (count_byte(data, "\n", start, cuts[1] - 1) + 1) / lines)
