"""Splitting delimited text into rows and cells. Odd quoting is first rewritten, so that it needs no other parser."""

import csv
import io
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from ..layout.grid import Grid, grid_from_rows
from ..layout.head import Row
from ..values.cells import matches

# The module's default refuses a cell of more than 128 kB.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


def split_rows(text: str, separator: str) -> list[Row]:
    """Rows of any length, for a few lines at a time."""
    return _cells(_standard(text.encode(), separator)[0].decode(), separator)


def _cells(standard: str, separator: str) -> list[Row]:
    return list(csv.reader(io.StringIO(standard), delimiter=separator))


def guess_separator(text: str) -> str | None:
    """The mark that splits the most rows into the same number of cells, if any does."""
    if re.fullmatch(r"[^,;|\t\n]+(\n-?[\d.]+(,\d+)?\r?)+\s*", text):  # one column with decimal commas
        return None
    scores = {}
    text = re.sub(r"(?m)^[-=_+ ]{3,}\r?$", "", text)  # a rule says nothing of the separator
    # On a tie the comma loses, because it also occurs in numbers and names.
    for separator, bonus in (("\t", 0.03), (";", 0.02), ("|", 0.01), (",", 0.0)):
        if separator in text:
            lengths = [len(row) for row in split_rows(text, separator) if any(row)]
            split = Counter(length for length in lengths if length > 1)
            if split.total() >= len(lengths) / 2 > 0:
                length, count = max(split.items(), key=lambda item: item[::-1])
                titles = lengths.index(length)
                scores[separator] = (count + split.total()) / len(lengths) + bonus + 0.05 * (titles == 0)
    if scores:
        return max(scores, key=scores.__getitem__)
    rows = [row for row in split_rows(text, " ") if row]
    aligned = len(rows) > 1 and len(rows[-1]) > 1 and all(len(row) == len(rows[-1]) for row in rows[1:])
    if aligned and len(rows[0]) > 1 and any(re.fullmatch(r"-?[\d.]+", cell) for cell in rows[-1]):
        return " "
    return None


def parse_block(text: bytes, separator: str, width: int) -> Grid:
    text, stray_quotes = _standard(text, separator)
    uneven: dict[int, Row] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = _cells(row.text, separator)[0]
        return "skip"

    types = {str(index): pa.string() for index in range(width)}
    table = arrow_csv.read_csv(
        pa.BufferReader(text or b"\n"),
        arrow_csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(text) + 1),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
    )
    if not uneven:
        return Grid(table, stray_quotes=stray_quotes)
    padded = grid_from_rows([(row + [""] * width)[:width] for row in uneven.values()], width).table
    places = np.concatenate([np.delete(np.arange(len(table) + len(padded)), list(uneven)), list(uneven)])
    return Grid(
        pa.concat_tables([table, padded]).take(np.argsort(places)),
        [at for at, row in uneven.items() if len(row) < width and "".join(row[1:]).strip()],
        {at: separator.join(row) for at, row in uneven.items() if "".join(row[width:]).strip()},
        stray_quotes,
    )


def _standard(text: bytes, separator: str) -> tuple[bytes, bool]:
    """The text as standard CSV, and whether it had quotes that never close."""
    if separator == " ":  # columns that are aligned
        text = re.sub(rb'(?m)("[^"\n]*")|^ +| +(?=\r?$)|( ) *', rb"\1\2", text.replace(b"\t", b" "))
    mark = rf"\x{ord(separator):02x}"
    quoted, rest = '"(?:[^"]|"")*"', rf"[^{mark}\n]*"
    strict = rf'{quoted} *\r?| *(?:[^" {mark}\n]{rest})?'
    if b'"' not in text or _consist_of(strict, mark, [text]).all():
        return text, False
    text = re.sub(rf"(?m)(?:^|(?<={mark})) *({quoted})".encode(), rb"\1", text)  # spaces before a quote
    for candidate in (text, re.sub(rb'\\(?:(")|(\\))', rb"\1\1\2", text)):  # quotes escaped with a backslash
        if _consist_of(strict, mark, [candidate]).all():
            return candidate, False
    # A quote that never closes would swallow the rows after it, so on its line quotes are plain characters.
    lines = text.split(b"\n")
    strays = np.flatnonzero(~_consist_of(rf'(?:{quoted})?(?:[^"{mark}]{rest})?', mark, lines))
    for index in strays:
        lines[index] = re.sub(rf"[^{mark}\r]+".encode(), rb'"\g<0>"', lines[index].replace(b'"', b'""'))
    return b"\n".join(lines), len(strays) > 0


def _consist_of(cell: str, mark: str, texts: list[bytes]) -> np.ndarray:
    return matches(pa.array(texts, pa.large_binary()), rf"^(?:(?:{cell})[{mark}\n])*(?:{cell})$")
