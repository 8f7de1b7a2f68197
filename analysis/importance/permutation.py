"""Permutation importance: how far a model's score falls when a column, or a group of them, is shuffled."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing
from sklearn.utils.random import sample_without_replacement

from ..errors import InputError
from ..running.warning_filters import kept_filters
from ..running.workers import Workers
from ..trees.native_models import as_estimator
from .shuffling import arguments, general, kernel
from .shuffling.containers import as_column, take_rows
from .shuffling.orders import Shuffles
from .shuffling.scorers import CallableScorer
from .shuffling.scoring import find_scorers, method_of

KEYS = "importances_mean", "importances_std", "importances"

OneScorer = str | Callable[..., float] | None
SeveralScorers = list[str] | tuple[str, ...] | Mapping[str, OneScorer] | Callable[..., dict[str, float]]


@dataclass(frozen=True, eq=False)
class PermutationImportance(Mapping[str, np.ndarray]):
    """`importances[i, r]` is `baseline`, the unshuffled score, minus the score with `names[i]` shuffled.

    It also has the keys of scikit-learn's result.
    """

    names: tuple[Any, ...]
    importances: np.ndarray
    baseline: float

    __eq__, __hash__ = object.__eq__, object.__hash__  # A mapping's own would compare arrays.

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in KEYS:
            raise KeyError(key)
        return getattr(self, key)

    def __iter__(self) -> Iterator[str]:
        return iter(KEYS)

    def __len__(self) -> int:
        return len(KEYS)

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


@overload
def permutation_importance(
    model: Any, X: Any, y: Any, *, scoring: OneScorer = None, **options: Any
) -> PermutationImportance: ...
@overload
def permutation_importance(
    model: Any, X: Any, y: Any, *, scoring: SeveralScorers, **options: Any
) -> dict[str, PermutationImportance]: ...
def permutation_importance(  # type: ignore[misc]  # The overloads leave out what does not change the result's type.
    model: Any,
    X: Any,
    y: Any,
    *,
    scoring: OneScorer | SeveralScorers = None,
    n_repeats: int = 20,
    random_state: int | np.random.RandomState | None = 0,
    groups: Mapping[Any, Iterable[Hashable]] | None = None,
    n_jobs: int | None = -1,
    progress: Callable[[float], object] | None = None,
    sample_weight: ArrayLike | None = None,
    max_samples: int | float = 1.0,
) -> PermutationImportance | dict[str, PermutationImportance]:
    """Shuffle each column of `X` in turn, and measure the fall in the model's score.

    Without `groups` the numbers are those of `sklearn.inspection.permutation_importance`, to rounding.
    Forests and boosted trees take a compiled kernel that gives the same numbers much sooner.

    Args:
        model: A fitted scikit-learn estimator or pipeline, or a native LightGBM, XGBoost or CatBoost booster.
        X: An array, or a pandas, Polars or Arrow table. It is not changed.
        y: The outcome of each row.
        scoring: None for the model's own score, a key of `METRICS`, a scikit-learn scorer name, or a
            callable `(model, X, y) -> float`, which is called on this thread only. For several scores of the
            same shuffles: a list or tuple of names, `{name: scorer}`, or a callable that returns a dict.
        n_repeats: Shuffles of each column.
        random_state: The seed of the shuffles.
        groups: `{name: columns}`, by name for a DataFrame and by position for an array. A group's columns
            are shuffled with the same row order. Groups may overlap. The result has one row for each.
        n_jobs: Threads: −1 for every core, 1 for the caller's only. The result does not depend on it.
        progress: Called on this thread with the fraction done. It may raise to cancel.
        sample_weight: Each row's weight in the score. Weights stay with their rows.
        max_samples: The number of rows, or as a float their share, to draw once and shuffle. As in
            scikit-learn, the unshuffled score is still that of all rows.

    Returns:
        The importances, or with several scores a dict of them by name.

    Raises:
        InputError: An argument cannot be used.
    """
    model, y = as_estimator(model), as_column(y)
    arguments.check_model(model)
    table = arguments.check_table(model, X)
    outcome = arguments.check_outcome(model, y, len(table))
    names, columns = arguments.resolve_groups(table, groups)
    n_repeats = arguments.check_repeats(n_repeats)
    jobs = arguments.check_jobs(n_jobs)
    if progress is not None and not callable(progress):
        raise InputError("progress must be None or a callable that takes the fraction done.")
    weights = arguments.check_weights(sample_weight, len(table))
    n_samples = arguments.count_samples(max_samples, len(table))
    scorers: Any = find_scorers(model, scoring, y, outcome, weights)
    generator = np.random.RandomState(arguments.draw_seed(random_state))

    has_callable = any(isinstance(scorer, CallableScorer) for scorer in scorers.values())
    if has_callable:
        jobs = 1  # The caller's own scoring code need not be thread-safe.
    with kept_filters(), Workers(jobs, progress) as workers:
        score: Callable[..., dict[Any, tuple[float, np.ndarray]]]
        if not has_callable and (read := kernel.for_kernel(model, table, workers.advance)):
            ensemble, table = read
            score = partial(kernel.kernel_scores, ensemble, classes=getattr(model, "classes_", None))
        else:
            score = partial(general.general_scores, partial(method_of, model))
        of_all_rows = None
        if n_samples < len(table):
            with workers.uncounted():
                of_all_rows = score(table, scorers, Shuffles([[]], 1, np.random.RandomState(0)), workers)
            rows = sample_without_replacement(len(table), n_samples, random_state=generator)
            table, weights = take_rows(table, rows), arguments.check_weights(_take(weights, rows), n_samples)
            scorers = find_scorers(model, scoring, _take(y, rows), outcome[rows] if outcome.ndim else outcome, weights)
        scores = score(table, scorers, Shuffles(columns, n_repeats, generator), workers)
    if progress:
        progress(1.0)
    results = {
        name: PermutationImportance(names, baseline - scores[name][1], baseline)
        for name, (baseline, _) in (of_all_rows or scores).items()
    }
    return results.get(None) or results


def _take(values: Any, rows: np.ndarray) -> Any:
    return None if values is None else _safe_indexing(values, rows)
