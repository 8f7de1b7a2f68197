"""JSON records and JSON Lines. Nested objects become columns such as usage.seats."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...errors import InputError
from .. import limits
from ..frames import check_has_table, tidied
from ..notes import quoted
from ..values.inference import ColumnReader

START = re.compile(rb'(\s*(//|```).*\n)*\s*(\[\s*)?\{\s*("[^"]*"\s*:|\})|\s*\[\s*(\[\s*["\d\]-]|\]\s*$)')
_SPACE = re.compile(r"(?:\s+|//.*|```.*)*")  # also the comments and fences around a document
_COUNT = " (count)"
_STUDY_FORMAT = "whatmatters-study"


def read_json(data: bytes, reader: ColumnReader) -> pd.DataFrame:
    try:
        documents = list(_documents(_without_half_pairs(data.decode()), reader))
    except RecursionError:
        raise limits.too_nested() from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is damaged or cut short at line {error.lineno}, character {error.colno}. Export it again."
        ) from error
    except ValueError as error:
        raise InputError("The JSON holds a number with thousands of digits. Export it as text.") from error
    if isinstance(documents[0], dict) and documents[0].get("format") == _STUDY_FORMAT:
        raise InputError("The file is a saved study, not a table. Open the table first, then load the study on it.")
    reader.notes.add("Read as JSON." if len(documents) == 1 else "Read as JSON Lines.")
    records = _records(documents[0], reader) if len(documents) == 1 else documents
    if not all(isinstance(record, dict) for record in records):
        raise InputError('The JSON is not a list of records. Export one object for each row, as in [{"a": 1}, …].')

    columns: dict[str, dict[int, Any]] = {}
    for row, record in enumerate(records):
        _flatten(record, "", row, columns, 1)
        if row % 1000 == 0:
            reader.progress.reach(0.3 + 0.4 * row / len(records))
            limits.check_shape(len(records), len(columns))
    for name in [name for name in columns if name + _COUNT in columns]:  # an empty list of objects counts 0
        columns[name + _COUNT] |= {row: 0 for row, value in columns[name].items() if value == ""}
        if all(value == "" for value in columns[name].values()):
            del columns[name]
    # An object that is null in some records leaves an empty column beside those of its parts.
    parents = {name.rsplit(".", cut)[0] for name in columns for cut in range(1, name.count(".") + 1)}
    columns = {name: values for name, values in columns.items() if values or name not in parents}
    check_has_table(len(records), len(columns))
    rows = range(len(records))
    frame = {name: pd.Series([*map(values.get, rows)], dtype=object) for name, values in columns.items()}
    return tidied(pd.DataFrame(frame), reader)


def _without_half_pairs(text: str) -> str:
    """Half of a surrogate pair, as where a text was cut within an emoji, is valid JSON but is not text."""
    escapes = r"\\(?i:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f]..)"
    return re.sub(escapes, lambda found: found[0] if found[1] else "\ufffd", text)


def _documents(text: str, reader: ColumnReader) -> Iterator[Any]:
    def on_object(record: dict[str, Any]) -> dict[str, Any]:
        reader.progress.reach(0.3 * position / len(text))  # also lets the thread that reports progress run
        return record

    decoder, position = json.JSONDecoder(object_hook=on_object), 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        document, position = decoder.raw_decode(text, position)
        yield document


def _records(document: Any, reader: ColumnReader) -> list[Any]:
    """The rows of one document: itself, the longest list in its wrapping, or one of pandas' layouts."""
    if isinstance(document, list):
        return document
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    parts = list(document.values())
    if len(parts) > 1 and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if len(parts) > 1 and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return _keyed_records(document, reader)
    if "schema" in document and isinstance(rows, list):
        return rows
    path, records = max(_lists(document, "", 1), key=lambda found: len(found[1]), default=("", [document]))
    if path:
        reader.notes.add(f'Took the records under "{path[:80]}".')
    return records


def _keyed_records(document: dict[str, dict[str, Any]], reader: ColumnReader) -> list[Any]:
    """Objects with the same keys: either rows of columns, or columns of rows, as pandas writes by default."""
    inner = next(iter(document.values()))
    turned = {key: {name: part[key] for name, part in document.items()} for key in inner}
    if all(map(str.isdigit, inner)):
        return list(turned.values())
    # A column holds one type of value. Where both ways do, a table is longer than it is wide.
    if not all(map(str.isdigit, document)) and (_mixed(document), len(document)) < (_mixed(turned), len(turned)):
        document = turned
    reader.notes.add(f'Took the keys {quoted(document)} for the rows, and put them in "key".')
    return [{"key": key} | part for key, part in document.items()]


def _mixed(columns: dict[str, dict[str, Any]]) -> float:
    """The share of the columns that hold values of several types."""
    types = ({type(value) for value in part.values()} - {type(None)} for part in columns.values())
    return sum(len(found) > 1 and found != {int, float} for found in types) / len(columns)


def _lists(wrapping: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    limits.check_nesting(depth)
    for key, value in wrapping.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + key, value


def _flatten(record: dict[str, Any], prefix: str, row: int, columns: dict[str, dict[int, Any]], depth: int) -> None:
    limits.check_nesting(depth)
    for key, value in record.items():
        name = prefix + key
        if isinstance(value, dict):
            _flatten(value, f"{name}.", row, columns, depth + 1)
            continue
        if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            name, value = name + _COUNT, len(value)
        elif isinstance(value, list):
            value = "; ".join(str(item) for item in value if item is not None)  # as a multi-select answer
        values = columns.setdefault(name, {})
        if value is not None:
            values[row] = value
