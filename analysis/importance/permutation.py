"""Permutation importance: how far a model's score falls when a column, or a group of them, is shuffled."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from ..errors import InputError
from ..modelling.trees import ensemble_of
from .shuffling import arguments, forest, general
from .shuffling.orders import Shuffles
from .shuffling.scoring import encode_outcome, find_metric
from .shuffling.workers import Workers


@dataclass(frozen=True, eq=False)
class PermutationImportance:
    """`importances[i, r]` is `baseline`, the unshuffled score, minus the score with `names[i]` shuffled."""

    names: tuple[Any, ...]
    importances: np.ndarray
    baseline: float

    @property
    def importances_mean(self) -> np.ndarray:
        return self.importances.mean(axis=1)

    @property
    def importances_std(self) -> np.ndarray:
        """The spread over shuffles. It is no standard error: it ignores the luck of the rows and the fit."""
        return self.importances.std(axis=1)

    def frame(self) -> pd.DataFrame:
        """A long table with the columns name, repeat and importance."""
        n_repeats = self.importances.shape[1]
        return pd.DataFrame(
            {
                "name": [name for name in self.names for _ in range(n_repeats)],
                "repeat": np.tile(np.arange(n_repeats), len(self.names)),
                "importance": self.importances.ravel(),
            }
        )


def permutation_importance(
    model: Any,
    X: Any,
    y: Any,
    *,
    scoring: str | Callable[..., float] | None = None,
    n_repeats: int = 20,
    random_state: int | np.random.RandomState | None = 0,
    groups: Mapping[Any, Iterable[Hashable]] | None = None,
    n_jobs: int | None = -1,
    progress: Callable[[float], object] | None = None,
) -> PermutationImportance:
    """Shuffle each column of `X` in turn, and measure the fall in the model's score.

    Without `groups` the numbers are those of `sklearn.inspection.permutation_importance`, to rounding.
    Random forests and extra trees take a compiled kernel that gives the same numbers much sooner.

    Args:
        model: A fitted scikit-learn estimator or pipeline.
        X: An array or DataFrame. It is not changed.
        y: The outcome of each row.
        scoring: None for the model's own score, a key of `METRICS`, a scikit-learn scorer name, or a
            callable `(model, X, y) -> float`, which is called on this thread only.
        n_repeats: Shuffles of each column.
        random_state: The seed of the shuffles.
        groups: `{name: columns}`, by name for a DataFrame and by position for an array. A group's columns
            are shuffled with the same row order. Groups may overlap. The result has one row for each.
        n_jobs: Threads: −1 for every core, 1 for the caller's only. The result does not depend on it.
        progress: Called on this thread with the fraction done. It may raise to cancel.

    Raises:
        InputError: An argument cannot be used.
    """
    arguments.check_model(model)
    table = arguments.check_table(model, X)
    outcome = arguments.check_outcome(model, y, len(table))
    names, columns = arguments.resolve_groups(table, groups)
    n_repeats = arguments.check_repeats(n_repeats)
    n_threads = arguments.count_threads(n_jobs)
    if progress is not None and not callable(progress):
        raise InputError("progress must be None or a callable that takes the fraction done.")
    metric = find_metric(model, outcome, scoring)
    shuffles = Shuffles(columns, n_repeats, np.random.RandomState(arguments.draw_seed(random_state)))

    if metric:
        outcome = encode_outcome(model, outcome, metric)
    elif not isinstance(scoring, str):
        n_threads = 1  # The caller's own scoring code need not be thread-safe.
    # Models that predict in two threads at once can lose the caller's warning filters between them.
    with warnings.catch_warnings(), Workers(n_threads, progress) as workers:
        if metric and (ensemble := ensemble_of(model, checkpoint=workers.advance)):
            values = _as_the_forest_reads(model, table)
            baseline, scores = forest.forest_scores(ensemble, values, outcome, None, metric, shuffles, workers)
        else:
            scorer = general.stack_scorer(model, outcome if metric else y, metric, scoring)
            baseline, scores = general.general_scores(scorer, table, shuffles, workers)
    if progress:
        progress(1.0)
    return PermutationImportance(names, baseline - scores, baseline)


def _as_the_forest_reads(model: Any, table: arguments.Table) -> np.ndarray:
    try:
        return model._validate_X_predict(table)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table that the model can predict from. {error}") from error


def warm_up() -> None:
    """Compile the kernel, or load it from disk. Safe on a background thread beside a real call."""
    # Every forest and metric uses the same machine code, and ROC AUC uses all of it.
    X, y = np.eye(2), np.arange(2)
    model = RandomForestClassifier(n_estimators=1, bootstrap=False, random_state=0).fit(X, y)
    permutation_importance(model, X, y, scoring="roc_auc", n_repeats=1, n_jobs=1)
