"""Score a random forest or extra trees on shuffled columns, through the kernel in walk.py."""

import numpy as np

from ...metrics import Metric, RowMeanMetric, Weights
from ...modelling.trees import Ensemble
from .lanes import MAX_LANES
from .orders import Shuffles, even_slices
from .sweep import Sweep
from .walk import MAX_GROUPS
from .workers import Workers

# ROC AUC needs every row's prediction at once: how many to hold, and how many to sort in one task.
HELD_PREDICTIONS = 40_000_000
SORTED_PREDICTIONS = 250_000
# Far above the rounding in a sum over trees.
NEAR_TIE = 1e-9


def forest_scores(
    ensemble: Ensemble,
    X: np.ndarray,
    y: np.ndarray,
    weights: Weights,
    metric: Metric,
    shuffles: Shuffles,
    workers: Workers,
) -> tuple[float, np.ndarray]:
    """The unshuffled score, and groups × repeats shuffled scores."""
    values, trees, groups = ensemble.readable(X), ensemble.trees, shuffles.groups
    donors = ensemble.readable(shuffles.donors(values))
    scorer = _SweepScorer(y, weights, metric, trees.leaves.shape[1], workers)
    at_once = scorer.shuffles_at_once
    baseline, scores = np.nan, np.empty((len(groups), shuffles.n_repeats))
    for repeats, orders in shuffles.batches(len(y), min(MAX_LANES, at_once), workers.advance):
        for part in even_slices(len(groups), min(MAX_GROUPS, at_once // len(orders))):
            sweep = Sweep(trees, values, donors, groups[part], orders)
            swept = scorer.score(sweep, share=sweep.n_shuffles / scores.size)
            scores[part, repeats] = swept[1:].reshape(-1, len(orders))
            baseline = float(swept[0])
    return baseline, scores


class _SweepScorer:
    """Reduces a sweep's predictions to scores, holding as few of them as the metric allows."""

    def __init__(self, y: np.ndarray, weights: Weights, metric: Metric, n_outputs: int, workers: Workers) -> None:
        self._y, self._weights, self._metric, self._workers = y, weights, metric, workers
        # Of two classes only the second is summed, and the first is one minus it.
        self._first_output = int(n_outputs == 2 and y.max() < 2)
        self._n_summed = n_outputs - self._first_output

    @property
    def shuffles_at_once(self) -> int:
        if isinstance(self._metric, RowMeanMetric):
            return MAX_GROUPS * MAX_LANES
        return HELD_PREDICTIONS // (len(self._y) * self._n_summed)

    def score(self, sweep: Sweep, share: float) -> np.ndarray:
        """The unshuffled score, then each shuffle's. `share` is the sweep's part of the whole job."""
        if isinstance(self._metric, RowMeanMetric):
            return self._by_blocks(self._metric, sweep, share)
        return self._all_rows_at_once(sweep, share)

    def _by_blocks(self, metric: RowMeanMetric, sweep: Sweep, share: float) -> np.ndarray:
        y = self._y
        weights = metric.term_weights(y, self._weights)

        def total(rows: slice) -> np.ndarray:
            predictions = self._for_metric(sweep.predict(rows, self._first_output))
            if self._first_output and metric.picks_a_class:
                # The last bit of the first class's own sum decides a near tie.
                is_close = (np.abs(predictions[..., 1] - 0.5) < NEAR_TIE).any(axis=0)
                if is_close.any():
                    predictions[:, is_close] = sweep.predict(rows.start + is_close.nonzero()[0], 0).transpose(1, 2, 0)
            self._workers.advance(share * (rows.stop - rows.start) / len(y))
            return metric.total(y[rows], predictions, None if weights is None else weights[rows])

        # The blocks, and the order in which they are added, are the same for any number of threads.
        totals = self._workers.map(total, sweep.blocks(self._n_summed))
        return metric.from_mean(y, sum(totals, start=np.zeros(1)) / len(y), self._weights)

    def _all_rows_at_once(self, sweep: Sweep, share: float) -> np.ndarray:
        y, workers = self._y, self._workers
        outputs = np.empty((self._n_summed, 1 + sweep.n_shuffles, len(y)))
        # Claim the memory in steps: the first block would touch all of it, too slowly to report progress.
        for part in even_slices(outputs.size, 1_000_000):
            outputs.reshape(-1)[part] = 0
            workers.advance()

        def predict(rows: slice) -> None:
            outputs[:, :, rows] = sweep.predict(rows, self._first_output)
            workers.advance(0.9 * share * (rows.stop - rows.start) / len(y))

        def score(shuffles: slice) -> np.ndarray:
            workers.advance(0.1 * share * (shuffles.stop - shuffles.start) / outputs.shape[1])
            return self._metric.score_many(y, self._for_metric(outputs[:, shuffles]), self._weights)

        list(workers.map(predict, sweep.blocks(self._n_summed)))
        parts = even_slices(outputs.shape[1], SORTED_PREDICTIONS // outputs[:, 0].size)
        return np.concatenate(list(workers.map(score, parts)))

    def _for_metric(self, outputs: np.ndarray) -> np.ndarray:
        """From the kernel's outputs × shuffles × rows."""
        if self._metric.task == "regression":
            return outputs[0]
        if self._first_output:
            outputs = np.concatenate([1 - outputs, outputs])
        return outputs.transpose(1, 2, 0)
