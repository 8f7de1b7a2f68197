"""From a file or a DataFrame to a tidy table whose dtypes carry the kind of each column."""

from .choices import options_of
from .conversion import convert
from .frames import refreshed, table_from_frame
from .kinds import Kind, column_kind
from .options import ReadOptions
from .reading import read_table
from .scales import scale_of, sorted_levels
from .table import Table, describe

__all__ = [
    "Kind",
    "ReadOptions",
    "Table",
    "column_kind",
    "convert",
    "describe",
    "options_of",
    "read_table",
    "refreshed",
    "scale_of",
    "sorted_levels",
    "table_from_frame",
]
