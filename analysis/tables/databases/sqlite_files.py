"""A SQLite file's table, or a query on it. The query can read that one file, and writes none."""

import sqlite3
import time
from contextlib import closing, suppress
from functools import partial
from os.path import isfile
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import InputError, nearest_name_hint
from .. import limits
from ..formats.unpacking import SQLITE
from ..notes import quoted
from ..options import ReadOptions
from ..values.inference import ColumnReader
from .fetching import fetched_frame
from .statements import READ_ONLY, one_select, too_slow

_JOURNAL = slice(18, 20)  # in the header
_WRITE_AHEAD = b"\2\2"
_STEPS_BETWEEN_LOOKS = 2000
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_TABLES = r"""
    SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
"""


def is_sqlite_file(path: Path) -> bool:
    return _header(path).startswith(SQLITE)


def _header(path: Path) -> bytes:
    with suppress(OSError):
        if isfile(path):  # a look at a pipe would use up its start
            with path.open("rb") as file:
                return file.read(100)
    return b""


def read_sqlite(source: Path | bytes, reader: ColumnReader) -> tuple[pd.DataFrame, ReadOptions, tuple[str, ...]]:
    """The frame, the options that were used, and the names of all tables and views."""
    watch, options, tables = _Watch(reader), reader.options, dict[str, str]()
    try:
        with closing(_connect(source, reader)) as database:
            database.set_progress_handler(watch.should_stop, _STEPS_BETWEEN_LOOKS)
            tables = dict(database.execute(_TABLES).fetchall())
            table = None if options.query else _chosen(database, tables, options.sheet)
            sql = one_select(options.query) if options.query else f"SELECT * FROM {_identifier(str(table))}"
            note = f"Read the table {quoted([table])} of the database." if table else "Read the rows of a query."
            if table and (others := [other for other in tables if other != table]):
                note += f" It also has {quoted(others)}."
            reader.notes.add(note)
            booleans = _booleans(database, sql)
            database.execute("PRAGMA query_only = ON")
            cursor = database.execute(sql)
            if table and not database.execute(f"{sql} LIMIT 1").fetchone():
                raise InputError(f'The table "{table}" has no rows. Choose another table, or check the export.')
            header = [column[0] for column in cursor.description or ()]
            frame = fetched_frame(header, partial(watch.fetch, cursor), reader, booleans)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        reader.progress.reach(0)
        raise _explained(error, watch, list(tables)) from None
    return frame, ReadOptions(sheet=table, decimal=reader.decimal.mark, query=sql), tuple(tables)


def _connect(source: Path | bytes, reader: ColumnReader) -> sqlite3.Connection:
    if isinstance(source, Path):
        # In place, with what its log holds. Where there is no log, SQLite would make one.
        is_at_rest = _header(source)[_JOURNAL] == _WRITE_AHEAD and not isfile(f"{source.resolve()}-wal")
        database = sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro&immutable={is_at_rest:d}", uri=True)
    else:
        if source[_JOURNAL] == _WRITE_AHEAD:  # which a database in memory cannot be
            source = source[: _JOURNAL.start] + b"\1\1" + source[_JOURNAL.stop :]
            reader.notes.add('If a program had the database open, its latest changes are in a "-wal" file, not here.')
        database = sqlite3.connect(":memory:")
        database.deserialize(source)
    database.text_factory = partial(str, encoding="utf-8", errors="replace")
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.MAX_VALUE_BYTES)
    database.set_authorizer(_allowed)
    # A large sort would spill to disk. In memory it needs a bound, which SQLite sets for the whole process.
    for pragma in ("temp_store = MEMORY", f"hard_heap_limit = {limits.MAX_SQLITE_BYTES}", "cell_size_check = ON"):
        database.execute(f"PRAGMA {pragma}")
    return database


def _allowed(action: int, _: str | None, function: str | None, *__: str | None) -> int:
    is_unsafe = action == sqlite3.SQLITE_FUNCTION and function in _UNSAFE_FUNCTIONS
    return sqlite3.SQLITE_DENY if is_unsafe or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


class _Watch:
    """Ends a query that nobody waits for, or that is too long about its next rows."""

    def __init__(self, reader: ColumnReader) -> None:
        self._progress, self._since = reader.progress, time.monotonic()

    @property
    def is_late(self) -> bool:
        return time.monotonic() - self._since > limits.MAX_FILE_QUERY_SECONDS

    def should_stop(self) -> bool:
        return self._progress.stopped or self.is_late

    def fetch(self, cursor: sqlite3.Cursor, rows: int) -> list[Any]:
        self._since = time.monotonic()
        return cursor.fetchmany(rows)


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _chosen(database: sqlite3.Connection, tables: dict[str, str], wanted: str | None) -> str:
    """Unless one is named, the table with the most cells. A view may take any time to count."""
    if not tables:
        raise InputError("The database has no tables. Check the export that made it.")
    if wanted is not None:
        if not (alike := [name for name in tables if name.casefold() == wanted.strip().casefold() or name == wanted]):
            raise InputError(f'The database has no table "{wanted}". {nearest_name_hint(wanted, tables)}')
        return wanted if wanted in tables else alike[0]

    def cells(name: str) -> int:
        if tables[name] == "view":
            return 1
        try:
            width = len(database.execute(f"SELECT * FROM {_identifier(name)} LIMIT 0").description)
            return 2 * width * database.execute(f"SELECT count(*) FROM {_identifier(name)}").fetchone()[0]
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                raise
            return -1  # it needs an extension

    return max(tables, key=cells)


def _booleans(database: sqlite3.Connection, sql: str) -> list[int]:
    """Only a view tells the declared types of a query's columns."""
    try:
        database.execute(f'CREATE TEMP VIEW "(query)" AS {sql}')
        declared = database.execute('PRAGMA temp.table_info("(query)")').fetchall()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        return []  # the query itself will say what is wrong
    return [place for place, _, kind, *_ in declared if kind.upper().startswith("BOOL")]


def _explained(error: Exception, watch: _Watch, tables: list[str]) -> BaseException:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    if code == sqlite3.SQLITE_INTERRUPT:
        # Ctrl-C reaches Python inside the progress handler, where SQLite swallows it.
        return too_slow(limits.MAX_FILE_QUERY_SECONDS) if watch.is_late else KeyboardInterrupt()
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or isinstance(error, UnicodeDecodeError):
        return InputError("The SQLite file is damaged or cut short. Copy or export it again.")
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH):
        return InputError(READ_ONLY)
    if code == sqlite3.SQLITE_TOOBIG:
        most = f"{limits.MAX_VALUE_BYTES / 1e6:g} MB"
        return InputError(f"A value is larger than the limit of {most}. Leave its column out, with a query.")
    missing = str(error).partition("no such table: ")[2]
    hint = nearest_name_hint(missing, tables) if missing and tables else ""
    return InputError(f"The database refused the query: {str(error).rstrip('.')}. {hint}".strip())
