"""Checks on the arguments of `permutation_importance`."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ...errors import InputError, nearest_name_hint
from .containers import Table, as_table


def check_model(model: Any) -> None:
    if isinstance(model, type) or not hasattr(model, "fit"):
        raise InputError("model must be a fitted scikit-learn estimator or pipeline, or a native booster.")
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise InputError("model must be fitted: call its fit method first.") from None


def check_table(model: Any, X: Any) -> Table:
    if issparse(X):
        raise InputError("X must be dense: pass X.toarray().")
    try:
        table = as_table(X, model)
    except InputError:
        raise
    except ValueError:
        raise InputError("X must have the same number of values in every row.") from None
    if len(table.shape) != 2 or 0 in table.shape:
        raise InputError(f"X must be rows × columns, with at least one of each, not shape {table.shape}.")
    # A pipeline may pick its columns from a DataFrame by name, and ignore the rest.
    may_select = not isinstance(table, np.ndarray) and hasattr(model, "steps")
    expected = getattr(model, "n_features_in_", None) or table.shape[1]
    if table.shape[1] != expected and not may_select:
        raise InputError(f"X must have the {expected} columns that the model knows, not {table.shape[1]}.")
    return table


def check_outcome(model: Any, y: Any, n_rows: int) -> np.ndarray:
    """`y` as an array, flat if it has one column. None, for a model that needs no outcome, has no axes."""
    outcome = np.asarray(y)
    if y is None and not (is_classifier(model) or is_regressor(model)):
        return outcome
    if outcome.shape[:1] != (n_rows,):
        raise InputError(f"y must have a value for each of X's {n_rows} rows, not shape {outcome.shape}.")
    if outcome.shape[1:] == (1,):
        return outcome[:, 0]
    if outcome.ndim > 1 and getattr(model, "n_outputs_", None) == 1:
        raise InputError(f"y must be one column for a model with one output, not shape {outcome.shape}.")
    return outcome


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    try:
        weights = np.asarray(sample_weight, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("sample_weight must hold numbers.") from None
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight must have a value for each of X's {n_rows} rows, not shape {weights.shape}.")
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise InputError("sample_weight must have no negative, missing or infinite values.")
    if not weights.any():
        raise InputError("sample_weight must be above zero for at least one of the rows that are scored.")
    return weights


def count_samples(max_samples: Any, n_rows: int) -> int:
    is_share = isinstance(max_samples, Real) and not isinstance(max_samples, Integral) and 0 < float(max_samples) <= 1
    count = int(max_samples * n_rows) if is_share else max_samples
    if not _is_integer(count) or not 1 <= count <= n_rows:
        allowed = f"a whole number from 1 to X's {n_rows} rows, or a share up to 1.0 that leaves a row"
        raise InputError(f"max_samples must be {allowed}, not {max_samples!r}.")
    return int(count)


def check_repeats(n_repeats: Any) -> int:
    if not _is_integer(n_repeats) or n_repeats < 1:
        raise InputError(f"n_repeats must be a whole number of at least 1, not {n_repeats!r}.")
    return int(n_repeats)


def check_jobs(n_jobs: Any) -> int:
    if n_jobs is None:
        return 1
    if not _is_integer(n_jobs) or n_jobs == 0:
        raise InputError(f"n_jobs must be a number of threads, or -1 for every core, not {n_jobs!r}.")
    return int(n_jobs)


def draw_seed(random_state: Any) -> int:
    """The seed of the shuffles, drawn as scikit-learn draws it."""
    try:
        return int(check_random_state(random_state).randint(2**31))
    except ValueError:
        allowed = "None, a RandomState or an integer from 0 to 2**32 - 1"
        raise InputError(f"random_state must be {allowed}, not {random_state!r}.") from None


def resolve_groups(table: Table, groups: Any) -> tuple[tuple[Hashable, ...], list[list[int]]]:
    """The name and column positions of each thing to shuffle."""
    columns = list(range(table.shape[1]) if isinstance(table, np.ndarray) else table.columns)
    if groups is None:
        return tuple(columns), [[position] for position in range(len(columns))]
    if not isinstance(groups, Mapping) or not groups:
        raise InputError("groups must be None or {name: columns} with at least one group.")
    positions: dict[Hashable, list[int]] = {}
    for position, column in enumerate(columns):
        positions.setdefault(column, []).append(position)
    if not isinstance(table, pd.DataFrame):  # Polars and Arrow name columns only by text, so a number is a position.
        positions |= {position: [position] for position in range(len(columns))}
    resolved = []
    for name, members in groups.items():
        listed = [members] if isinstance(members, str) or not isinstance(members, Iterable) else list(members)
        if not listed:
            raise InputError(f"groups[{name!r}] must list at least one column.")
        for member in listed:
            # True equals 1, so a boolean mask would pass for positions.
            is_mask = isinstance(member, bool | np.bool_) and not isinstance(columns[0], bool | np.bool_)
            if is_mask or not isinstance(member, Hashable) or member not in positions:
                raise InputError(f"groups[{name!r}] must list {_what_to_list(table, member)}")
        resolved.append(sorted({position for member in listed for position in positions[member]}))
    return tuple(groups), resolved


def _what_to_list(table: Table, mistake: object) -> str:
    if not isinstance(table, np.ndarray):
        hint = nearest_name_hint(str(mistake), map(str, table.columns))
        return f"column names of X, not {mistake!r}. {hint}"
    return f"column positions from 0 to {table.shape[1] - 1}, not {mistake!r}."


def _is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
