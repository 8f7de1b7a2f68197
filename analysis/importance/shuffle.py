"""Shuffle groups of a split's table columns, and see how far the score falls."""

from collections.abc import Sequence

import numpy as np

from ..metrics import Metric
from ..modelling.fitting import FittedSplit
from ..running.run import Run
from .shuffling.drops import score_drops


def shuffle(
    fitted: FittedSplit,
    groups: Sequence[Sequence[str]],
    metric: Metric,
    repeats: int,
    run: Run,
    *,
    some: slice | np.ndarray = slice(None),
    on_training_rows: bool = False,
) -> np.ndarray:
    """Groups × repeats, on `some` of the held-out rows or of the training rows."""
    problem = fitted.problem
    X, rows = (problem.X_train, problem.split.train) if on_training_rows else (problem.X_test, problem.split.test)
    X, rows = X[some], rows[some]
    weights, replacements = problem.outcome.weights_of(rows), None
    if weights is not None:
        # A row that counts for more also lends its values more often.
        replacements = X[
            np.random.default_rng(fitted.seed).choice(len(X), (repeats, len(X)), p=weights / weights.sum())
        ]
    return score_drops(
        fitted.model,
        X,
        problem.outcome.values[rows],
        metric,
        [problem.encoder.slots_of(names) for names in groups],
        repeats=repeats,
        seed=fitted.seed,
        run=run,
        weights=weights,
        replacements=replacements,
    )
