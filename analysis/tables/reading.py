"""The one way in for the page, the command and the API."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike, fsdecode
from pathlib import Path, PureWindowsPath
from typing import cast

from ..errors import InputError
from . import limits
from .formats import arff, nested, web_pages
from .formats.decoding import to_utf8
from .formats.delimited import read_delimited
from .formats.labelled import read_labelled
from .formats.parquet import read_parquet
from .formats.spreadsheets import read_workbook
from .formats.unpacking import load, unpack
from .options import DateOrder, ReadOptions
from .table import Table
from .values.inference import ColumnReader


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
    footer_rows: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Table:
    """Read a table from a local path or from bytes: text, a workbook, Parquet, JSON, ARFF, SPSS, Stata or SAS.

    The content decides the format, and may be compressed.
    Each option left as None is guessed, and the result's notes say how.
    The result unpacks as `frame, notes`. Raises InputError, with what to change, if the file cannot be used.
    `progress` is called on this thread, several times a second, with the fraction done. It may raise to stop the read.
    """
    markers = cast("tuple[str, ...] | None", missing)  # ReadOptions makes a tuple of it
    options = ReadOptions(sheet, header_row, separator, decimal, encoding, date_order, markers, footer_rows)
    if not isinstance(source, bytes | bytearray | memoryview | str | PathLike):
        raise InputError(f"The source must be a path or the bytes of a file, not {type(source).__name__}.")
    reader = ColumnReader(options)
    work = partial(_read_within_memory, source, name, reader)
    return work() if progress is None else reader.progress.watch(work, progress)


def _read_within_memory(source: str | PathLike[str] | bytes, name: str | None, reader: ColumnReader) -> Table:
    try:
        if isinstance(source, str | PathLike):
            return _read(load(Path(fsdecode(source))), name or fsdecode(source), reader)
        return _read(bytes(source), name or "table", reader)
    except MemoryError:
        raise limits.out_of_memory() from None


def _read(data: bytes, name: str, reader: ColumnReader) -> Table:
    options = reader.options
    data, file_format = unpack(data, reader.notes)
    sheets: tuple[str, ...] = ()
    if file_format == "workbook":
        frame, used, sheets = read_workbook(data, reader)
    elif file_format == "parquet":
        reader.notes.add("Read as Parquet.")
        frame, used = read_parquet(data, reader), ReadOptions(decimal=options.decimal)
    elif file_format == "text":
        data, encoding = to_utf8(data, options.encoding)
        used = ReadOptions(decimal=options.decimal, encoding=encoding)
        if nested.START.match(data):
            frame = nested.read_json(data, reader)
        elif arff.START.match(data):
            frame = arff.read_arff(data, reader)
        elif web_pages.is_markup(data):
            frame, used = web_pages.read_web_page(data, reader)
            used = replace(used, encoding=encoding)
        else:
            frame, used = read_delimited(data, encoding, reader)
    else:
        frame = read_labelled(data, file_format, reader)
        used = ReadOptions(decimal=options.decimal, encoding=None if file_format == "por" else options.encoding)
    used = replace(used, date_order=options.date_order or reader.date_order_used, missing=reader.markers)
    if used.header_row is not None:
        used = replace(used, footer_rows=options.footer_rows)
    for option in ("sheet", "header_row", "footer_rows", "separator", "encoding"):
        if getattr(options, option) is not None and getattr(used, option) is None:
            reader.notes.add(f"Ignored the {option.replace('_', ' ')}, which this format does not have.")
    # A Windows path splits at either kind of slash.
    name = PureWindowsPath(name).name or name
    offers = {words: replace(options, **changes) for words, changes in reader.notes.offers.items()}
    notes = reader.notes.sentences()
    return Table(frame, notes, name, options, used, sheets, reader.labels, reader.tick_blocks, offers, reader.unjoined)
