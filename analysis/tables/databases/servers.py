"""A query on a database server, in a transaction that is read-only where it can be and is never committed."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from ...errors import InputError
from .. import limits
from ..values.inference import ColumnReader
from .addresses import EXAMPLE, Address
from .fetching import fetched_frame
from .statements import READ_ONLY, bare, one_select, too_slow

CONNECT_SECONDS = 10
INSTALL = 'In the checkout, run: pip install ".[database]"'
_READ_ONLY_MODE = {
    **dict.fromkeys(("postgresql", "oracle"), "SET TRANSACTION READ ONLY"),
    **dict.fromkeys(("mysql", "mariadb"), "START TRANSACTION READ ONLY"),
}
_WRITE_REFUSED = "25006"  # SQLSTATE


def read_server(address: Address, query: str, reader: ColumnReader) -> pd.DataFrame:
    sql, connected = one_select(query), False
    reader.notes.add("Read the rows of a query.")
    if not re.search(r"(?i)\border\s+by\b", bare(sql)):
        reader.notes.add("Without ORDER BY, the rows may come in another order next time, which moves the figures.")
    try:
        with _engine(address).connect() as connection:
            connected = True
            return _read(connection, sql, reader)
    except (InputError, MemoryError) as error:
        message = str(error) or str(limits.out_of_memory())
    except Exception as error:  # each driver has errors of its own
        message = _explained(error, address, connected)
    # Out here it has no context: a driver's error can hold the password.
    raise InputError(message)


def _engine(address: Address) -> Any:
    try:
        import sqlalchemy
    except ImportError:
        raise InputError(f"A database server needs SQLAlchemy. {INSTALL}") from None
    url = sqlalchemy.make_url(address.url)
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.drivername.startswith("postgresql+psycopg"):
        url = url.set(query={"connect_timeout": str(CONNECT_SECONDS), **url.query})
    try:
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except sqlalchemy.exc.NoSuchModuleError:
        kind = address.without_secrets(address.scheme)
        raise InputError(f'SQLAlchemy knows no database "{kind}". Install its dialect, or write {EXAMPLE}.') from None
    except ImportError as error:
        advice = INSTALL if url.drivername == "postgresql+psycopg" else "Install it with pip."
        raise InputError(f"This database needs the driver {error.name or url.get_driver_name()}. {advice}") from None


def _read(connection: Any, sql: str, reader: ColumnReader) -> pd.DataFrame:
    driver = connection.connection.driver_connection
    reader.progress.on_stop = partial(_cancel, driver)
    reader.progress.reach(0.1)
    if read_only := _READ_ONLY_MODE.get(connection.dialect.name):
        connection.exec_driver_sql(read_only)
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {limits.MAX_SERVER_QUERY_SECONDS * 1000:.0f}")
    if connection.dialect.driver == "psycopg":
        from psycopg.types.string import TextLoader

        # As texts, since Python has no date for "infinity".
        connection.exec_driver_sql("SET LOCAL DateStyle = ISO")
        for kind in ("date", "timestamp", "timestamptz", "time", "json", "jsonb"):
            driver.adapters.register_loader(kind, TextLoader)
    # Without parameters, "%" and ":" mean what they mean to the database.
    with connection.execution_options(stream_results=True, no_parameters=True).exec_driver_sql(sql) as result:
        return fetched_frame([str(key) for key in result.keys()], result.fetchmany, reader)  # noqa: SIM118


def _cancel(driver: Any) -> None:
    """Where a driver cannot cancel, the read ends with the database's next answer."""
    with suppress(Exception):
        driver.cancel()


def _explained(error: Exception, address: Address, connected: bool) -> str:
    cause = getattr(error, "orig", None) or error
    first, *rest = address.without_secrets(str(cause)).strip().splitlines() or [type(cause).__name__]
    said = first.rpartition("FATAL:")[2].rpartition("failed: ")[2].strip().rstrip(".")
    if not connected and re.search(r"(?i)password|authentic|log[io]n|access denied|\brole\b", said):
        return f"The database refused the login: {said}. Check the user and the password."
    if not connected:
        return f"The database could not be opened: {said}. Check the host, the port and the database's name."
    if "statement timeout" in said:
        return str(too_slow(limits.MAX_SERVER_QUERY_SECONDS))
    if getattr(cause, "sqlstate", None) == _WRITE_REFUSED:
        return READ_ONLY
    if getattr(error, "connection_invalidated", False):
        return f"The database broke off the connection: {said}. Try again."
    hints = [line.removeprefix("HINT:").strip() for line in rest if line.startswith("HINT:")]
    return " ".join([f"The database refused the query: {first.rstrip('.')}.", *hints])
