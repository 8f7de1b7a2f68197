"""The one way in for the page, the command and the API."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike, fsdecode
from pathlib import Path, PureWindowsPath
from typing import Any, cast

import pandas as pd

from ..errors import InputError
from . import limits
from .databases.addresses import Address, is_address, sqlite_path
from .databases.servers import read_server
from .databases.sqlite_files import is_sqlite_file, read_sqlite
from .formats import arff, nested, web_pages
from .formats.decoding import to_utf8
from .formats.delimited import read_delimited
from .formats.labelled import read_labelled
from .formats.parquet import read_parquet
from .formats.spreadsheets import read_workbook
from .formats.unpacking import load, unpack
from .frames import counted
from .layout.cross_tables import column_of_counts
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
    query: str | None = None,
    counts: str | None = None,
    progress: Callable[[float], object] | None = None,
    keep_cells: bool = False,
) -> Table:
    """Read a table from a local path or from bytes: text, a workbook, Parquet, JSON, ARFF, SPSS, Stata, SAS or SQLite.

    The content decides the format, and may be compressed. For `query`, see `read_query`.
    Each option left as None is guessed, and the result's notes say how.
    The result unpacks as `frame, notes`. Raises InputError, with what to change, if the file cannot be used.
    `progress` is called on this thread, several times a second, with the fraction done. It may raise to stop the read.
    With `keep_cells`, the result's `written` has each column's text as it was in the file.
    """
    markers = cast("tuple[str, ...] | None", missing)  # ReadOptions makes a tuple of it
    options = ReadOptions(
        sheet, header_row, separator, decimal, encoding, date_order, markers, footer_rows, query, counts
    )
    if not isinstance(source, bytes | bytearray | memoryview | str | PathLike):
        raise InputError(f"The source must be a path or the bytes of a file, not {type(source).__name__}.")
    reader = ColumnReader(options, keep_cells=keep_cells)
    work = partial(_read_within_memory, source, name, reader)
    return work() if progress is None else reader.progress.watch(work, progress)


def read_query(source: str | PathLike[str] | bytes, sql: str, **options: Any) -> Table:
    """The rows of one SELECT, as `read_table` would return them, with the same `options`.

    `source` is a SQLite file, as a path or as bytes, or a database's URL, which needs the `database` extra.
    The database is only read. The table keeps the query, and of the URL only the database's name.
    """
    table = read_table(source, query=sql or "", **options)
    check_queried(table)
    return table


def check_queried(table: Table) -> None:
    """A saved study's query is passed over on a file, which may be its export. One that is asked for now is not."""
    if table.used.query is None:
        raise InputError(f'A query needs a SQLite file or a database\'s URL, and "{table.name}" is neither.')


def _read_within_memory(source: str | PathLike[str] | bytes, name: str | None, reader: ColumnReader) -> Table:
    try:
        if not isinstance(source, str | PathLike):
            return _read(bytes(source), name or "table", reader)
        place = fsdecode(source)
        if is_address(place) and not sqlite_path(place):
            return _read_server(place, name, reader)
        path = Path(sqlite_path(place) or place)
        if is_sqlite_file(path):
            return _table(*read_sqlite(path, reader), name or str(path), reader)
        return _read(load(path), name or str(path), reader)
    except MemoryError:
        raise limits.out_of_memory() from None


def _read_server(url: str, name: str | None, reader: ColumnReader) -> Table:
    if (query := reader.options.query) is None:
        raise InputError("A URL is no file on this computer. Give a file's path or, for a database, a query (--query).")
    address = Address.of(url)
    frame = read_server(address, query, reader)
    return _table(frame, ReadOptions(decimal=reader.decimal.mark, query=query), (), name or address.name, reader)


def _read(data: bytes, name: str, reader: ColumnReader) -> Table:
    options = reader.options
    data, file_format = unpack(data, reader.notes)
    sheets: tuple[str, ...] = ()
    if file_format == "workbook":
        frame, used, sheets = read_workbook(data, reader)
    elif file_format == "sqlite":
        frame, used, sheets = read_sqlite(data, reader)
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
    return _table(frame, used, sheets, name, reader)


def _table(frame: pd.DataFrame, used: ReadOptions, sheets: tuple[str, ...], name: str, reader: ColumnReader) -> Table:
    options = reader.options
    used = replace(used, date_order=options.date_order or reader.date_order_used, missing=reader.markers)
    if used.header_row is not None:
        used = replace(used, footer_rows=options.footer_rows)
    for option in ("sheet", "header_row", "footer_rows", "separator", "encoding", "query"):
        if getattr(options, option) is not None and getattr(used, option) is None:
            reader.notes.add(f"Ignored the {option.replace('_', ' ')}, which this format does not have.")
    if options.counts is not None:
        reader.notes.offers["Count each line once"] = {"counts": None}
    elif counts := column_of_counts(frame):
        reader.notes.offers[f"Count each line as many times as {counts} says"] = {"counts": counts}
    # A Windows path splits at either kind of slash.
    name = PureWindowsPath(name).name or name
    offers = {words: replace(options, **changes) for words, changes in reader.notes.offers.items()}
    notes = reader.notes.sentences()
    table = Table(frame, notes, name, options, used, sheets, reader.labels, reader.tick_blocks, offers, reader.unjoined)
    written = {name: cells for name, cells in reader.written.items() if len(cells) == len(frame)}
    table = replace(table, untidied=reader.untidied, written=written)
    return table if options.counts is None else counted(table, options.counts)
