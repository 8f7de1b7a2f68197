"""The guesses about a file that a caller can overrule."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Literal

from ..errors import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]

MARK_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space", ".": "point"}
_MARKS_BY_NAME = {name: mark for mark, name in MARK_NAMES.items()} | {"\\t": "\t"}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means "guess"."""

    sheet: str | None = None
    header_row: int | None = None  # counted from 1; 0 means that there is no header
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    missing: tuple[str, ...] | None = None  # replaces the default markers; a blank is always a gap
    footer_rows: int | None = None  # how many of the last filled rows are no data
    query: str | None = None  # for a database; a SQLite file's table can be named as the `sheet` instead
    counts: str | None = None  # the column that says how many rows each line stands for

    def __post_init__(self) -> None:
        for field, checked in _CHECKS.items():
            if (value := getattr(self, field)) is not None:
                object.__setattr__(self, field, checked(value))


def _sheet(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f"The sheet must be given by its name, not {value!r}.")
    return value


def _counts(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f"The counts must be given by their column's name, not {value!r}.")
    return value


def _query(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError("Give the query as text, such as: SELECT * FROM customers")
    return value.encode(errors="replace").decode().strip()


def _count(meaning: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"{meaning}, not {value!r}.")
    return int(value)


def _separator(value: object) -> str:
    mark = _MARKS_BY_NAME.get(value.lower(), value) if isinstance(value, str) else ""
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0':
        raise InputError(f'The separator must be one punctuation mark, "tab" or "space", not {value!r}.')
    return mark


def _decimal(value: object) -> str:
    mark = _MARKS_BY_NAME.get(value.lower(), value) if isinstance(value, str) else ""
    if mark not in (".", ","):
        raise InputError(f'The decimal mark must be "." or ",", not {value!r}.')
    return mark


def _encoding(value: object) -> str:
    try:
        # Encoding a letter also turns away codecs that are not for text, such as zlib.
        "a".encode(value)  # type: ignore[arg-type]
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"The encoding {value!r} is not known. Try utf-8, utf-16, cp1252, cp1250 or shift_jis."
        ) from None
    return str(value)


def _date_order(value: object) -> str:
    if not isinstance(value, str) or value.lower() not in ("dmy", "mdy", "ymd"):
        raise InputError(f'The date order must be "dmy", "mdy" or "ymd", not {value!r}.')
    return value.lower()


def _missing(value: object) -> tuple[str, ...]:
    markers = [value] if isinstance(value, str) else value
    if not isinstance(markers, list | tuple) or not all(isinstance(marker, str) for marker in markers):
        raise InputError(f'The missing markers must be a list of texts, such as ["?", "-999"], not {value!r}.')
    return tuple(dict.fromkeys(marker.strip() for marker in markers))


_CHECKS: dict[str, Callable[[object], object]] = {
    "sheet": _sheet,
    "header_row": partial(_count, "The header row must be a row number from 1, or 0 for no header"),
    "footer_rows": partial(_count, "The footer rows must be a number of rows, or 0 for none"),
    "separator": _separator,
    "decimal": _decimal,
    "encoding": _encoding,
    "date_order": _date_order,
    "missing": _missing,
    "query": _query,
    "counts": _counts,
}
