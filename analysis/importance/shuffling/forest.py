"""Score a random forest or extra trees on shuffled columns, through the kernel in walk.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

from ...errors import InputError
from ...metrics import Metric, RowMeanMetric
from .arguments import Table
from .lanes import MAX_LANES
from .orders import even_slices, order_batches
from .trees import Trees, copy_trees
from .walk import MAX_GROUPS, MAX_LEAVES, MAX_ROWS, predict_block
from .workers import Workers

TREE_OF_FOREST = {
    RandomForestClassifier: DecisionTreeClassifier,
    RandomForestRegressor: DecisionTreeRegressor,
    ExtraTreesClassifier: ExtraTreeClassifier,
    ExtraTreesRegressor: ExtraTreeRegressor,
}

# Limits on a block of rows: its running sums should stay in cache, and it should end soon enough to cancel.
BLOCK_SUMS = 100_000
BLOCK_WALKS = 50_000
# ROC AUC needs every row's prediction at once: how many to hold, and how many to sort in one task.
HELD_PREDICTIONS = 40_000_000
SORTED_PREDICTIONS = 250_000


def suits_kernel(model: Any) -> bool:
    """Exact types only, because a subclass may predict in some other way."""
    tree_type = TREE_OF_FOREST.get(type(model))
    return (
        tree_type is not None
        and model.n_outputs_ == 1
        and all(
            type(tree) is tree_type and tree.tree_.node_count < 2 * MAX_LEAVES for tree in model.estimators_
        )
    )


def forest_scores(
    model: Any,
    table: Table,
    y: np.ndarray,
    metric: Metric,
    groups: list[list[int]],
    n_repeats: int,
    seed: int,
    workers: Workers,
) -> tuple[float, np.ndarray]:
    """The unshuffled score, and groups × repeats shuffled scores."""
    values = _as_the_forest_reads(model, table)
    second_class_only = _second_class_is_enough(model, y, metric)
    trees = copy_trees(model, int(second_class_only), workers.advance)

    def arrange(outputs: np.ndarray) -> np.ndarray:
        """From the kernel's outputs × shuffles × rows to what a metric takes."""
        if metric.task == "regression":
            return outputs[0]
        if second_class_only:
            outputs = np.concatenate([1 - outputs, outputs])
        return outputs.transpose(1, 2, 0)

    shuffles_at_once = MAX_GROUPS * MAX_LANES
    if not isinstance(metric, RowMeanMetric):
        shuffles_at_once = HELD_PREDICTIONS // (len(y) * trees.leaves.shape[1])
    scores = np.empty((len(groups), n_repeats))
    batches = order_batches(len(y), seed, n_repeats, min(MAX_LANES, shuffles_at_once), workers.advance)
    for repeats, orders in batches:
        for part in even_slices(len(groups), min(MAX_GROUPS, shuffles_at_once // len(orders))):
            sweep = Sweep.of(trees, values, groups[part], orders)
            share = scores[part, repeats].size / scores.size
            if isinstance(metric, RowMeanMetric):
                swept = _score_by_blocks(sweep, y, metric, arrange, workers, share)
            else:
                swept = _score_whole(sweep, y, metric, arrange, workers, share)
            scores[part, repeats] = swept[1:].reshape(-1, len(orders))
    return float(swept[0]), scores


def _as_the_forest_reads(model: Any, table: Table) -> np.ndarray:
    try:
        return np.ascontiguousarray(model._validate_X_predict(table))
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table that the model can predict from. {error}") from error


def _second_class_is_enough(model: Any, y: np.ndarray, metric: Metric) -> bool:
    """One minus the second class's probability gives the first's, but not to the bit that settles a tie."""
    if metric.task == "regression" or len(model.classes_) != 2 or y.max() > 1:
        return False
    return not (isinstance(metric, RowMeanMetric) and metric.picks_a_class)


@dataclass(frozen=True)
class Sweep:
    """One pass over the rows, for as many groups and repeats as the kernel takes at once."""

    trees: Trees
    values: np.ndarray
    orders: np.ndarray
    n_groups: int
    columns: np.ndarray
    groups_of: np.ndarray

    @classmethod
    def of(cls, trees: Trees, values: np.ndarray, groups: list[list[int]], orders: np.ndarray) -> "Sweep":
        bits = [0] * values.shape[1]
        for group, columns in enumerate(groups):
            for column in columns:
                bits[column] |= 1 << group
        groups_of = np.array(bits, dtype=np.uint64).view(np.int64)
        return cls(trees, values, orders, len(groups), np.flatnonzero(groups_of), groups_of)

    @property
    def n_shuffles(self) -> int:
        return self.n_groups * len(self.orders)

    def blocks(self) -> list[slice]:
        n_outputs, n_trees = self.trees.leaves.shape[1], len(self.trees.starts) - 1
        n_rows = min(MAX_ROWS, BLOCK_SUMS // (self.n_shuffles * n_outputs), BLOCK_WALKS // n_trees)
        return even_slices(len(self.values), n_rows)

    def predict(self, rows: slice) -> np.ndarray:
        sources = self.orders[:, rows].T[:, np.newaxis, :].astype(np.intp) * self.values.shape[1]
        shuffled = self.values.take(sources + self.columns[:, np.newaxis])
        slot_of = np.cumsum(self.groups_of != 0) - 1
        return predict_block(*self.trees, self.values[rows], shuffled, self.groups_of, slot_of, self.n_groups)


def _score_by_blocks(
    sweep: Sweep,
    y: np.ndarray,
    metric: RowMeanMetric,
    arrange: Callable[[np.ndarray], np.ndarray],
    workers: Workers,
    share: float,
) -> np.ndarray:
    weights = metric.row_weights(y) if metric.row_weights else None

    def total(rows: slice) -> np.ndarray:
        predictions = arrange(sweep.predict(rows))
        workers.advance(share * (rows.stop - rows.start) / len(y))
        return metric.total(y[rows], predictions, None if weights is None else weights[rows])

    # Blocks are the same, and are added in the same order, for any number of threads.
    return metric.from_mean(y, sum(workers.map(total, sweep.blocks()), start=np.zeros(1)) / len(y))


def _score_whole(
    sweep: Sweep,
    y: np.ndarray,
    metric: Metric,
    arrange: Callable[[np.ndarray], np.ndarray],
    workers: Workers,
    share: float,
) -> np.ndarray:
    outputs = np.empty((sweep.trees.leaves.shape[1], 1 + sweep.n_shuffles, len(y)))

    def predict(rows: slice) -> None:
        outputs[:, :, rows] = sweep.predict(rows)
        workers.advance(0.8 * share * (rows.stop - rows.start) / len(y))

    def score(shuffles: slice) -> np.ndarray:
        workers.advance(0.2 * share * (shuffles.stop - shuffles.start) / outputs.shape[1])
        return metric.score_many(y, arrange(outputs[:, shuffles]))

    list(workers.map(predict, sweep.blocks()))
    parts = even_slices(outputs.shape[1], SORTED_PREDICTIONS // outputs[:, 0].size)
    return np.concatenate(list(workers.map(score, parts)))
