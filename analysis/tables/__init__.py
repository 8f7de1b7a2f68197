"""From a file or a DataFrame to a tidy table whose dtypes carry the kind of each column."""

from .frames import refreshed, table_from_frame
from .kinds import Kind, column_kind
from .options import ReadOptions
from .reading import read_query, read_table
from .surveys.multi_select import options_of
from .surveys.scales import scale_of, sorted_levels
from .table import Table, describe
from .values.conversion import convert

__all__ = [
    "Kind",
    "ReadOptions",
    "Table",
    "column_kind",
    "convert",
    "describe",
    "options_of",
    "read_query",
    "read_table",
    "refreshed",
    "scale_of",
    "sorted_levels",
    "table_from_frame",
]
