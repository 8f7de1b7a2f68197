"""Score any model on shuffled columns, many shuffles to a predict call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer

from ...errors import InputError
from ...metrics import Metric, RowMeanMetric, Weights
from .arguments import Table
from .orders import Shuffles, even_slices
from .scoring import class_codes
from .workers import Workers

# The most that one predict call gets. Rows bound the wait between progress reports; cells bound memory.
STACK_ROWS = 20_000
STACK_CELLS = 4_000_000
ORDER_CELLS = 8_000_000

# Column positions, and the donor that each row takes their values from.
Shuffle = tuple[list[int], np.ndarray]


@dataclass(frozen=True)
class Stack:
    """Shuffled copies of a table, one below the other, built only as far as they are needed."""

    table: Table
    donors: Table
    shuffles: Sequence[Shuffle]
    checkpoint: Callable[[], None]

    def rows(self, rows: slice) -> Table:
        """These rows of every copy."""
        own = np.arange(len(self.table))[rows]
        every_copy = np.tile(own, len(self.shuffles))
        stacked = self.table.take(every_copy, axis=0)
        if isinstance(stacked, np.ndarray):
            for part, (columns, order) in zip(np.split(stacked, len(self.shuffles)), self.shuffles, strict=True):
                part[:, columns] = self.donors[order[rows, np.newaxis], columns]
            return stacked
        # A DataFrame is its own donor.
        sources: dict[int, np.ndarray] = {}
        for copy, (columns, order) in enumerate(self.shuffles):
            for column in columns:
                if column not in sources:
                    sources[column] = every_copy.copy()
                sources[column][copy * len(own) : (copy + 1) * len(own)] = order[rows]
        for column, source in sources.items():
            # As a Series, so that pandas does not infer another dtype.
            stacked.isetitem(
                column, cast(pd.DataFrame, self.table).iloc[:, column].take(source).set_axis(stacked.index)
            )
        if len(self.shuffles) > 1:
            return stacked.reset_index(drop=True)  # Steps that join on the index need it unique.
        return stacked

    def predict(self, method: Callable[[Table], Any]) -> np.ndarray:
        """Copies × rows × whatever the method gives for a row."""
        blocks = []
        for rows in even_slices(len(self.table), rows_per_call(self.table) // len(self.shuffles)):
            self.checkpoint()
            block = np.asarray(method(self.rows(rows)))
            blocks.append(block.reshape(len(self.shuffles), -1, *block.shape[1:]))
        return np.concatenate(blocks, axis=1)


def general_scores(
    score_stack: Callable[[Stack], Any],
    table: Table,
    plan: Shuffles,
    workers: Workers,
) -> tuple[float, np.ndarray]:
    """The unshuffled score, and groups × repeats shuffled scores."""
    n_rows, groups, n_repeats = len(table), plan.groups, plan.n_repeats

    def score(shuffles: Sequence[Shuffle]) -> Any:
        scores = score_stack(Stack(table, plan.donors(table), shuffles, workers.advance))
        workers.advance(len(shuffles) / (len(groups) * n_repeats + 1))
        return scores

    baseline = float(score([([], np.arange(n_rows))])[0])
    scores = np.empty((len(groups), n_repeats))
    for repeats, orders in plan.batches(n_rows, ORDER_CELLS // n_rows, workers.advance):
        shuffles = [(columns, order) for columns in groups for order in orders]
        stacks = (shuffles[part] for part in even_slices(len(shuffles), rows_per_call(table) // n_rows))
        scores[:, repeats] = np.concatenate(list(workers.map(score, stacks))).reshape(len(groups), -1)
    return baseline, scores


def rows_per_call(table: Table) -> int:
    return min(STACK_ROWS, STACK_CELLS // table.shape[1])


def stack_scorer(model: Any, y: Any, metric: Metric | None, scoring: Any) -> Callable[[Stack], Any]:
    """A function that gives one score for each copy in a stack."""
    if metric:
        return metric_scorer(y, None, metric, _prediction_method(model, metric, scoring))
    if isinstance(scoring, str):
        return _named_scorer(model, y, scoring)
    return _callable_scorer(model, y, scoring or (lambda model, table, y: model.score(table, y)))


def _prediction_method(model: Any, metric: Metric, scoring: Any) -> Callable[[Table], Any]:
    """The method that scikit-learn's scorer would call, in the shape that our metric takes."""
    if metric.task == "regression":
        return lambda table: np.ravel(model.predict(table))
    codes = np.arange(len(model.classes_))
    if isinstance(metric, RowMeanMetric) and metric.picks_a_class:
        return lambda table: class_codes(model, np.ravel(model.predict(table)))[:, np.newaxis] == codes
    if scoring == "roc_auc" and len(codes) == 2 and hasattr(model, "decision_function"):
        return lambda table: np.outer(model.decision_function(table), [-1, 1])
    if not hasattr(model, "predict_proba"):
        raise InputError(f'scoring "{scoring}" needs a model with predict_proba.')
    return model.predict_proba


def metric_scorer(
    y: np.ndarray, weights: Weights, metric: Metric, method: Callable[[Any], Any]
) -> Callable[[Stack], Any]:
    def score_stack(stack: Stack) -> np.ndarray:
        predictions = stack.predict(method)
        if np.isnan(predictions).any():
            raise InputError("model must predict a number for every row, but it gave NaN.")
        return metric.score_many(y, predictions, weights)

    return score_stack


def _named_scorer(model: Any, y: Any, name: str) -> Callable[[Stack], Any]:
    """Score by a scikit-learn scorer, which reads each copy's share of the stack's predictions."""
    scorer = get_scorer(name)

    def score_stack(stack: Stack) -> list[float]:
        predictions = cache(lambda method: stack.predict(getattr(model, method)))
        scores = []
        for copy in range(len(stack.shuffles)):
            stack.checkpoint()
            scores.append(scorer(_Replay(model, predictions, copy), stack.table, y))
        return scores

    return score_stack


def _callable_scorer(model: Any, y: Any, scorer: Callable[..., Any]) -> Callable[[Stack], Any]:
    """Score one copy at a time, because a callable may do anything with the model and the table."""

    def score_one(stack: Stack, shuffle: Shuffle) -> float:
        stack.checkpoint()
        score = scorer(model, Stack(stack.table, stack.donors, [shuffle], stack.checkpoint).rows(slice(None)), y)
        try:
            return float(score)
        except (TypeError, ValueError):
            raise InputError(f"scoring must return one number, not {type(score).__name__}.") from None

    return lambda stack: [score_one(stack, shuffle) for shuffle in stack.shuffles]


class _Replay:
    """Stands in for the model before a scorer, and answers with predictions already made."""

    def __init__(self, model: Any, predictions: Callable[[str], np.ndarray], copy: int) -> None:
        self._model, self._predictions, self._copy = model, predictions, copy

    def __sklearn_tags__(self) -> Any:
        return self._model.__sklearn_tags__()

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._model, name)
        if name not in ("predict", "predict_proba", "decision_function"):
            return attribute

        def replay(table: Table) -> np.ndarray:
            return self._predictions(name)[self._copy]

        replay.__name__ = name  # Scorers tell the kind of answer by it.
        return replay
