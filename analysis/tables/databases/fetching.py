"""From a query's rows to a tidy frame, within the limits."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from datetime import timedelta
from decimal import Decimal
from types import NoneType
from typing import Any

import pandas as pd
import pyarrow as pa

from ...errors import InputError
from .. import limits
from ..formats.parquet import without_empty_rows
from ..frames import from_arrow, raw_column
from ..layout.column_names import tidy_names
from ..values.cells import EXACT_INTEGERS, Cells, text_of
from ..values.inference import ColumnReader, RawColumn

_BATCH_CELLS, _BATCH_BYTES = 200_000, 20_000_000
_ROWS_AT_HALF = 200_000  # of the bar: no database says how many rows are to come
_BINARY = {bytes, bytearray, memoryview}


def fetched_frame(
    header: Sequence[str],
    fetch: Callable[[int], Sequence[Sequence[Any]]],
    reader: ColumnReader,
    booleans: Collection[int] = (),
) -> pd.DataFrame:
    """`fetch` gives up to that many more rows. `booleans` are the places of columns that spell them 0 and 1."""
    limits.check_shape(0, len(header))
    names = tidy_names(header, reader.notes)
    chunks: dict[str, list[pa.Array]] = {name: [] for name in names}
    rows, size, wanted = 0, 0, 4
    while names and (batch := fetch(wanted)):
        rows += len(batch)
        limits.check_shape(rows, len(names))
        added = 1
        for name, values in zip(names, zip(*batch, strict=True), strict=True):
            chunk, weight = _chunk(name, values, reader)
            chunks[name].append(chunk)
            added += weight
        limits.check_result_bytes(size := size + added)
        # Batches grow only as far as their cells have proved small.
        wanted = max(min(4 * wanted, _BATCH_CELLS // len(names), len(batch) * _BATCH_BYTES // added), 1)
        reader.progress.reach(0.1 + 0.7 * rows / (rows + _ROWS_AT_HALF))
    if not rows:
        raise InputError("The query gave no rows. Check its conditions, or choose another table.")
    reader.settle_decimal([_first_texts(parts) for parts in chunks.values()], None)
    columns = {name: _column(name, chunks.pop(name), at in booleans, reader) for at, name in enumerate(names)}
    return without_empty_rows(reader.frame(columns), reader.notes)


def _chunk(name: str, values: Sequence[Any], reader: ColumnReader) -> tuple[pa.Array, int]:
    """Numbers, or else texts as a CSV file would hold them, and how many bytes they arrived as."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds & _BINARY:
        reader.notes.about(name, "Read the binary values in {columns} as codes.")
    if timedelta in kinds:
        reader.notes.about(name, "Read the durations in {columns} as seconds.")
    weight = sum(len(value) for value in values if type(value) in _BINARY) if kinds & _BINARY else 0
    if not kinds <= {int, float, str}:
        values = [_plain(value) for value in values]
        kinds = set(map(type, values)) - {NoneType}
    try:
        if kinds <= {int, float} or kinds == {str}:
            kind = pa.large_string() if str in kinds else pa.float64() if float in kinds else pa.int64()
            chunk = pa.array(values, kind)
            return chunk, chunk.nbytes + weight
    except (OverflowError, pa.ArrowInvalid, UnicodeEncodeError):  # as texts, long integers stay exact
        pass
    chunk = _texts(values)
    return chunk, chunk.nbytes + weight


def _plain(value: Any) -> int | float | str | None:
    if value is None or type(value) in (int, float, str):
        return value
    if isinstance(value, Decimal):
        is_long = value.is_finite() and value.copy_abs() >= EXACT_INTEGERS and value == value.to_integral_value()
        return f"{value.to_integral_value():f}" if is_long else float(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=_plain)
    if type(value) in _BINARY:
        return "#" + hashlib.blake2b(value, digest_size=8).hexdigest()
    return str(value)


def _texts(values: Sequence[Any], decimal: str = ".") -> pa.Array:
    texts = [None if value is None else text_of(value) for value in values]
    return pa.array(
        texts if decimal == "." else [text and text.replace(".", decimal) for text in texts], pa.large_string()
    )


def _first_texts(chunks: list[pa.Array]) -> list[str]:
    return [text for chunk in chunks[:4] if chunk.type == pa.large_string() for text in chunk.drop_null().to_pylist()]


def _column(name: str, chunks: list[pa.Array], is_boolean: bool, reader: ColumnReader) -> RawColumn:
    types = {chunk.type for chunk in chunks}
    if pa.large_string() in types:
        mark = reader.decimal.mark
        texts = [chunk if chunk.type == pa.large_string() else _texts(chunk.to_pylist(), mark) for chunk in chunks]
        return Cells.of(pa.chunked_array(texts))
    kind = pa.float64() if pa.float64() in types else pa.int64()
    numbers = from_arrow(pa.chunked_array([chunk.cast(kind, safe=False) for chunk in chunks]))
    if is_boolean and numbers.dropna().isin([0, 1]).all():
        numbers = numbers.astype("boolean")
    raw = raw_column(name, numbers, reader)
    return raw if isinstance(raw, Cells) else raw.copy()  # Arrow's memory is read-only
