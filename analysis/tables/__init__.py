"""From a file or a DataFrame to a tidy table whose dtypes carry the kind of each column."""

from .conversion import convert
from .frames import table_from_frame
from .kinds import Kind, column_kind
from .options import ReadOptions
from .reading import read_table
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
