"""The one way in for the page, the command and the API."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fsdecode
from pathlib import Path, PureWindowsPath
from typing import cast

from ..errors import InputError
from . import limits
from .columns import ColumnReader
from .delimited import read_delimited
from .options import DateOrder, ReadOptions
from .parquet import read_parquet
from .table import Table
from .unpacking import load, unpack
from .workbook import read_workbook


def read_table(
    source: str | PathLike[str] | bytes,
    *,
    name: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    date_order: DateOrder | None = None,
    missing: Sequence[str] | None = None,
) -> Table:
    """Read delimited text, a workbook or Parquet, plain or compressed, from a local path or from bytes.

    The content decides the format. Each option left as None is guessed, and the result's notes say how.
    The result unpacks as `frame, notes`. Raises InputError, with what to change, if the file cannot be used.
    """
    markers = cast("tuple[str, ...] | None", missing)  # ReadOptions makes a tuple of it
    options = ReadOptions(sheet, header_row, separator, decimal, encoding, date_order, markers)
    try:
        if isinstance(source, bytes | bytearray | memoryview):
            return _read(bytes(source), name or "table", options)
        if isinstance(source, str | PathLike):
            return _read(load(Path(fsdecode(source))), name or fsdecode(source), options)
    except MemoryError:
        raise limits.out_of_memory() from None
    raise InputError(f"The source must be a path or the bytes of a file, not {type(source).__name__}.")


def _read(data: bytes, name: str, options: ReadOptions) -> Table:
    reader = ColumnReader(options)
    data, file_format = unpack(data, reader.notes)
    sheets: tuple[str, ...] = ()
    if file_format == "workbook":
        frame, used, sheets = read_workbook(data, reader)
    elif file_format == "parquet":
        reader.notes.add("Read as Parquet.")
        frame, used = read_parquet(data, reader), ReadOptions(decimal=options.decimal)
    else:
        frame, used = read_delimited(data, reader)
    used = replace(used, date_order=reader.date_order_used, missing=reader.markers)
    for option in ("sheet", "header_row", "separator", "encoding"):
        if getattr(options, option) is not None and getattr(used, option) is None:
            reader.notes.add(f"Ignored the {option.replace('_', ' ')}, which this format does not have.")
    # A Windows path splits at either kind of slash.
    return Table(frame, reader.notes.sentences(), PureWindowsPath(name).name or name, options, used, sheets)
