"""From a file or a DataFrame to a tidy table whose dtypes carry the kind of each column."""

from .kinds import Kind, column_kind, convert
from .options import ReadOptions
from .reading import read_table, table_from_frame
from .table import Table, describe

__all__ = [
    "Kind",
    "ReadOptions",
    "Table",
    "column_kind",
    "convert",
    "describe",
    "read_table",
    "table_from_frame",
]
