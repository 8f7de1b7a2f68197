"""How large a table may be. Each check names the limit and what to do about it."""

from ..errors import InputError

MAX_BYTES = 2_000_000_000  # of the file, and again of its contents once unpacked
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 250_000_000  # 2 GB as numbers
MAX_SHEET_CELLS = 50_000_000  # a worksheet is held whole, at several times the cost of a number per cell
MAX_NESTING = 20  # objects within objects, in JSON
MAX_CLASSES = 100
MAX_FILE_QUERY_SECONDS, MAX_SERVER_QUERY_SECONDS = 60, 300  # until a query's next rows
MAX_VALUE_BYTES = 50_000_000  # in a SQLite file
MAX_SQLITE_BYTES = 4_000_000_000  # an upload, and what its query sorts

_SHRINK = "Keep a sample of the rows, or only the columns that you need."


def check_bytes(size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        subject = "Once unpacked, the file" if unpacked else "The file"
        raise InputError(f"{subject} is larger than the limit of {MAX_BYTES / 1e9:g} GB. {_SHRINK}")


def check_result_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The query's rows are larger than the limit of {MAX_BYTES / 1e9:g} GB. {_SHRINK}")


def check_shape(rows: int, columns: int) -> None:
    """`rows` may be a count so far, so the messages give the limit and not the table's size."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,} columns. "
            "Keep only the columns that you need."
        )
    if rows > MAX_ROWS:
        raise InputError(f"The table is longer than the limit of {MAX_ROWS:,} rows. Keep a sample of them.")
    if rows * columns > MAX_CELLS:
        raise InputError(f"The table is larger than the limit of {MAX_CELLS:,} cells (rows × columns). {_SHRINK}")


def check_sheet(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet spans at least {rows:,} rows and {columns:,} columns, and the limit for a sheet is "
            f"{MAX_SHEET_CELLS:,} cells. Delete stray cells far from the table, or save it as CSV."
        )


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise too_nested()


def too_nested() -> InputError:
    return InputError(f"The JSON is nested deeper than the limit of {MAX_NESTING} levels. Export flatter records.")


def out_of_memory() -> InputError:
    return InputError(f"The table does not fit in the memory that is available. {_SHRINK}")
