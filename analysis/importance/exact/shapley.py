"""`shapley_values`: the kernel, for a user's own forest or boosted trees."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from ...errors import InputError
from ...running.warning_filters import kept_filters
from ...running.workers import Workers
from ...trees.ensemble import Ensemble
from ...trees.native_models import Native, as_estimator
from ..shuffling import arguments, kernel
from ..shuffling.orders import even_slices
from .tree_values import MOST_ROWS, tree_values

# Where there are fewer rows than this for each thread, they share out the trees' work poorly.
FEWEST_ROWS = 256


def shapley_values(
    estimator: Any,
    X: Any,
    background: Any,
    groups: Mapping[Any, Iterable[Hashable]] | None = None,
    *,
    n_jobs: int | None = -1,
) -> np.ndarray:
    """Exact interventional Shapley values: how far each column moves each row from the background's average.

    They are in a forest's predictions or probabilities, and in boosted trees' raw score, such as the log-odds.

    Args:
        estimator: A fitted forest or boosted model of scikit-learn, LightGBM or XGBoost.
        X: The rows to explain, as an array, or a pandas, Polars or Arrow table.
        background: The rows to compare them with, in the same columns. All are used; about 100 are enough.
        groups: `{name: columns}`, by name for a DataFrame and by position for an array. A group counts as one
            column. The groups come first in the result, then the other columns in their own order.
        n_jobs: Threads: −1 for every core, 1 for the caller's only. The result does not depend on it.

    Returns:
        Rows × columns, of the second of two classes. With more classes, rows × columns × classes.

    Raises:
        InputError: An argument cannot be used.
    """
    estimator = as_estimator(estimator)
    arguments.check_model(estimator)
    table = arguments.check_table(estimator, X)
    player_of = _players(table, groups)
    with kept_filters(), Workers(arguments.check_jobs(n_jobs)) as workers:
        ensemble, rows = _read(estimator, table)
        try:
            others = _read(estimator, arguments.check_table(estimator, background))[1]
        except InputError as error:
            raise InputError(str(error).replace("X must", "background must", 1)) from None
        scores = range(ensemble.n_scores) if ensemble.n_scores > 2 else [ensemble.n_scores - 1]

        def explained(part: slice) -> np.ndarray:
            return np.dstack([tree_values(ensemble, rows[part], others, player_of, s, workers.advance) for s in scores])

        size = int(np.clip(-(-len(rows) // workers.n_threads), FEWEST_ROWS, MOST_ROWS))
        values = np.concatenate(list(workers.map(explained, even_slices(len(rows), size))))
    return values if len(scores) > 1 else values[..., 0]


def _read(estimator: Any, table: arguments.Table) -> tuple[Ensemble, np.ndarray]:
    if read := kernel.for_kernel(estimator, table, lambda: None):
        return read
    kind = type(estimator.booster if isinstance(estimator, Native) else estimator).__name__
    raise InputError(
        f"estimator must be a forest or boosted trees with one output, not this {kind}. "
        "For any other model, use explain(model, frame, target).contributions()."
    )


def _players(table: arguments.Table, groups: Any) -> np.ndarray:
    player_of = np.full(table.shape[1], -1, np.int64)
    for player, (name, columns) in enumerate(zip(*arguments.resolve_groups(table, groups), strict=True)):
        if (player_of[columns] >= 0).any():
            raise InputError(f"groups must not overlap, and groups[{name!r}] has a column of an earlier one.")
        player_of[columns] = player
    alone = np.flatnonzero(player_of < 0)
    player_of[alone] = player_of.max() + 1 + np.arange(len(alone))
    return player_of
