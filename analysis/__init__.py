"""Which columns of a table really drive an outcome. Only the names in `__all__` are public."""

from .api import analyze, explain, open_dashboard
from .errors import InputError
from .importance.exact.shapley import shapley_values
from .importance.permutation import permutation_importance
from .tables import read_query, read_table

__all__ = [
    "InputError",
    "analyze",
    "explain",
    "open_dashboard",
    "permutation_importance",
    "read_query",
    "read_table",
    "shapley_values",
]
