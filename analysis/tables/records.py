"""Splitting delimited text into rows and cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from .grid import Block, block_from_rows
from .layout import Row

# The module's default refuses a cell of more than 128 kB.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


@dataclass(frozen=True)
class Records:
    rows: list[Row]
    last_lines: list[int]  # for each row, the line on which it ends
    stray_quotes: bool = False


def split_records(text: str, separator: str) -> Records:
    """The tolerant, slower parser, for the first rows and for blocks that are not a clean rectangle."""
    if separator == " ":
        text = re.sub(r"(?m)^ +| +(?=\r?$)", "", text.replace("\t", " "))
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    for escape in (None, "\\") if '\\"' in text and separator != "\\" else (None,):
        reader = csv.reader(io.StringIO(text), strict=True, escapechar=escape, **dialect)
        try:
            numbered = [(row, reader.line_num) for row in reader]
        except csv.Error:
            continue
        return Records([row for row, _ in numbered], [line for _, line in numbered])
    # A quote that never closes would swallow the rows after it, so confine each to its line.
    lines = text.removesuffix("\n").split("\n")
    rows = [
        next(csv.reader([line], quoting=csv.QUOTE_NONE if line.count('"') % 2 else csv.QUOTE_MINIMAL, **dialect))
        for line in lines
    ]
    return Records(rows, list(range(1, len(rows) + 1)), any(line.count('"') % 2 for line in lines))


def guess_separator(text: str) -> str | None:
    """The mark that splits the most rows into the same number of cells, if any does."""
    if re.fullmatch(r"[^,;|\t\n]+(\n-?[\d.]+(,\d+)?\r?)+\s*", text):  # one column with decimal commas
        return None
    scores = {}
    # On a tie the comma loses, because it also occurs in numbers and names.
    for separator, bonus in (("\t", 0.03), (";", 0.02), ("|", 0.01), (",", 0.0)):
        if separator in text:
            lengths = [len(row) for row in split_records(text, separator).rows if any(row)]
            split = Counter(length for length in lengths if length > 1)
            if split.total() >= len(lengths) / 2 > 0:
                length, count = max(split.items(), key=lambda item: item[::-1])
                titles = lengths.index(length)
                scores[separator] = (count + split.total()) / len(lengths) + bonus + 0.05 * (titles == 0)
    if scores:
        return max(scores, key=scores.__getitem__)
    rows = [row for row in split_records(text, " ").rows if row]
    aligned = len(rows) > 1 and len(rows[-1]) > 1 and all(len(row) == len(rows[-1]) for row in rows[1:])
    if aligned and len(rows[0]) > 1 and any(re.fullmatch(r"-?[\d.]+", cell) for cell in rows[-1]):
        return " "
    return None


def count_byte(data: bytes, character: str, start: int, end: int) -> int:
    """Several times faster than bytes.count, and lets other threads run."""
    view = np.frombuffer(data, np.uint8)[start : max(end, 0)]
    step = 1 << 18
    return sum(int(np.count_nonzero(view[at : at + step] == ord(character))) for at in range(0, len(view), step))


def parse_block(data: bytes, start: int, end: int, separator: str, width: int, fractions: Collection[int]) -> Block:
    for as_numbers in (fractions, ()) if fractions else ((),):
        if (block := _parse_rectangle(data, start, end, separator, width, as_numbers)) is not None:
            return block
    records = split_records(data[start:end].decode(), separator)
    rows, long_rows, short_rows = [], [], 0
    for row in records.rows:
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            long_rows.append(separator.join(row))
        else:
            short_rows += len(row) < width and any(cell.strip() for cell in row[1:])
            rows.append(row if len(row) == width else (row + [""] * width)[:width])
    return Block(block_from_rows(rows, width).columns, short_rows, long_rows, records.stray_quotes)


def _parse_rectangle(
    data: bytes, start: int, end: int, separator: str, width: int, as_numbers: Collection[int]
) -> Block | None:
    """Arrow's fast parser, where each line is a row of the right length."""
    has_quotes = data.find(b'"', start, end) >= 0
    # Arrow takes a quote after a space for part of the value.
    if separator == " " or (has_quotes and f'{separator} "'.encode() in data[start : start + 100_000]):
        return None
    types = {str(index): pa.float64() if index in as_numbers else pa.string() for index in range(width)}
    piece = max(1 << 20, width << 12)  # small enough for the processor's cache
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(data).slice(start, end - start)),
            arrow_csv.ReadOptions(column_names=list(types), use_threads=False, block_size=piece),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=types, null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    if any(np.isnan(columns[index].to_numpy()).any() for index in as_numbers):
        return None  # "nan" is a marker, to be counted
    if has_quotes and table.num_rows != count_byte(data, "\n", start, end - 1) + 1:
        return None
    return Block(columns)
