"""The scores that importance is measured in.

For classes, `y` holds integer codes and `predictions` is rows × classes probabilities, column k for code k.
A code beyond the last column is a class that the model never saw, and has probability zero.
Predictions may carry leading axes, so that one call scores many shuffles.
`weights` are scikit-learn's `sample_weight`: one for each row, on any scale, or None.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .compiled import compiled

Task = Literal["classification", "regression"]
Weights: TypeAlias = np.ndarray | None


@dataclass(frozen=True)
class Metric:
    """A score, signed so that larger is better: losses are negative."""

    key: str
    label: str
    task: Task
    is_loss: bool

    def score(self, y: ArrayLike, predictions: ArrayLike, weights: ArrayLike | None = None) -> float:
        truth = np.asarray(y, dtype=np.intp if self.task == "classification" else np.float64)
        row_weights = None if weights is None else np.asarray(weights, dtype=np.float64)
        return float(self.score_many(truth, np.asarray(predictions)[np.newaxis], row_weights)[0])

    def as_reported(self, y: ArrayLike, predictions: ArrayLike, weights: ArrayLike | None = None) -> float:
        """The score as people quote it, with a loss positive."""
        score = self.score(y, predictions, weights)
        return abs(score) if self.is_loss else score

    def score_many(self, y: np.ndarray, predictions: np.ndarray, weights: Weights = None) -> np.ndarray:
        """One score for each entry along the first axis of `predictions`."""
        raise NotImplementedError


@dataclass(frozen=True)
class RowMeanMetric(Metric):
    """A function of the mean of one term per row, so it can be summed a block of rows at a time."""

    row_term: Callable[[np.ndarray, np.ndarray], np.ndarray]
    from_mean: Callable[[np.ndarray, np.ndarray, Weights], np.ndarray]
    classes_count_equally: bool = False

    @property
    def picks_a_class(self) -> bool:
        """Whether only the likeliest class matters, so that a model needs no probabilities."""
        return self.row_term is _is_correct

    def term_weights(self, y: np.ndarray, weights: Weights) -> Weights:
        """What each row's term is multiplied by. The mean is 1."""
        if self.classes_count_equally:
            totals = np.bincount(y, weights)
            weights = (1 if weights is None else weights) / np.where(totals, totals, 1)[y]
        return None if weights is None else weights / weights.mean()

    def total(self, y: np.ndarray, predictions: np.ndarray, term_weights: Weights) -> np.ndarray:
        terms = self.row_term(y, predictions)
        return (terms if term_weights is None else terms * term_weights).sum(axis=-1, dtype=np.float64)

    def score_many(self, y: np.ndarray, predictions: np.ndarray, weights: Weights = None) -> np.ndarray:
        return self.from_mean(y, self.total(y, predictions, self.term_weights(y, weights)) / len(y), weights)


@dataclass(frozen=True)
class RocAuc(Metric):
    """Macro one-vs-rest over the classes present. With nothing to tell apart it is 0.5."""

    def score_many(self, y: np.ndarray, predictions: np.ndarray, weights: Weights = None) -> np.ndarray:
        present = np.flatnonzero(np.bincount(y, weights))
        n_classes = predictions.shape[-1]
        chance = np.full(len(predictions), 0.5)
        if len(present) < 2:
            return chance
        if n_classes == 2 and present[-1] == 1:
            present = present[1:]
        areas = (_area(y == code, predictions[..., code], weights) if code < n_classes else chance for code in present)
        return sum(areas, start=np.zeros(len(predictions))) / len(present)


def _area(is_positive: np.ndarray, scores: np.ndarray, weights: Weights) -> np.ndarray:
    positives, negatives = (
        np.ascontiguousarray(scores.compress(side, axis=-1), dtype=np.float64) for side in (is_positive, ~is_positive)
    )
    if weights is not None:
        sides = weights[is_positive], weights[~is_positive]
        return np.array([_weight_of_pairs_in_order(*pair, *sides) for pair in zip(positives, negatives, strict=True)])
    positives.sort()
    negatives.sort()
    shares = np.empty(len(positives))
    _share_of_pairs_in_order(positives, negatives, shares)
    return shares


def _weight_of_pairs_in_order(
    positives: np.ndarray, negatives: np.ndarray, positive_weights: np.ndarray, negative_weights: np.ndarray
) -> float:
    rising, order = positives.argsort(), negatives.argsort()
    positives, negatives = positives[rising], negatives[order]
    weight_below = np.concatenate([[0], negative_weights[order].cumsum()])
    halves = weight_below[negatives.searchsorted(positives)] + weight_below[negatives.searchsorted(positives, "right")]
    return np.average(halves, weights=positive_weights[rising]) / (2 * weight_below[-1])


@compiled
def _share_of_pairs_in_order(positives: np.ndarray, negatives: np.ndarray, shares: np.ndarray) -> None:
    """Merge each pair of sorted rows. A tie counts as half."""
    n_positives, n_negatives = positives.shape[1], negatives.shape[1]
    for shuffle in range(len(positives)):
        below = not_above = halves = 0
        for position in range(n_positives):
            score = positives[shuffle, position]
            while not_above < n_negatives and negatives[shuffle, not_above] <= score:
                not_above += 1
            if not_above and negatives[shuffle, not_above - 1] == score:
                while negatives[shuffle, below] < score:
                    below += 1
            else:
                below = not_above
            halves += below + not_above
        shares[shuffle] = halves / (2 * n_positives * n_negatives)


def _is_correct(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    if probabilities.shape[-1] == 2:  # Several times faster than argmax along so short an axis.
        return (probabilities[..., 1] > probabilities[..., 0]) == y
    return probabilities.argmax(axis=-1) == y


def _log_likelihood(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    n_classes = probabilities.shape[-1]
    if n_classes == 2:  # As scikit-learn's scorer does, read the second class only.
        of_truth = np.where(y == 1, probabilities[..., 1], 1 - probabilities[..., 1])
    else:
        of_truth = probabilities[..., np.arange(len(y)), np.minimum(y, n_classes - 1)]
    tiny = np.finfo(np.result_type(of_truth, np.float32)).eps
    return np.log(np.clip(of_truth * (y < n_classes), tiny, 1 - tiny))


def _brier(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    n_classes = probabilities.shape[-1]
    if n_classes == 2 and y.max() < 2:  # The two classes' errors are equal.
        return 2 * np.square(probabilities[..., 1] - y)
    errors = (y >= n_classes).astype(np.float64)
    for code in range(n_classes):
        errors = errors + np.square(probabilities[..., code] - (y == code))
    return errors


def _scikit_learn_brier(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return _brier(y, probabilities) / (2 if probabilities.shape[-1] == 2 else 1)


def _squared_error(y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return np.square(predictions - y)


def _absolute_error(y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return np.abs(predictions - y)


def _itself(y: np.ndarray, mean: np.ndarray, weights: Weights) -> np.ndarray:
    return mean


def _negated(y: np.ndarray, loss: np.ndarray, weights: Weights) -> np.ndarray:
    return -loss


def _negated_root(y: np.ndarray, squared_error: np.ndarray, weights: Weights) -> np.ndarray:
    return -np.sqrt(squared_error)


def _share_removed(error: np.ndarray, error_of_constant: float) -> np.ndarray:
    if error_of_constant == 0:  # scikit-learn's rule for R² on a constant outcome.
        return np.where(error == 0, 1.0, 0.0)
    return 1 - error / error_of_constant


def _brier_skill(y: np.ndarray, brier: np.ndarray, weights: Weights) -> np.ndarray:
    totals = np.bincount(y, weights)
    return _share_removed(brier, 1 - np.square(totals / totals.sum()).sum())


def _r2(y: np.ndarray, squared_error: np.ndarray, weights: Weights) -> np.ndarray:
    variance = np.average(np.square(y - np.average(y, weights=weights)), weights=weights)
    # The variance of equal values can round to a speck above zero.
    return _share_removed(squared_error, variance if np.ptp(y if weights is None else y[weights != 0]) else 0)


METRICS: dict[str, Metric] = {
    metric.key: metric
    for metric in (
        RowMeanMetric("brier_skill", "Brier skill", "classification", False, _brier, _brier_skill),
        RowMeanMetric("accuracy", "accuracy", "classification", False, _is_correct, _itself),
        RowMeanMetric(
            "balanced_accuracy",
            "balanced accuracy",
            "classification",
            False,
            _is_correct,
            _itself,
            classes_count_equally=True,
        ),
        RocAuc("roc_auc", "ROC AUC", "classification", False),
        RowMeanMetric("log_loss", "log loss", "classification", True, _log_likelihood, _itself),
        RowMeanMetric("r2", "R²", "regression", False, _squared_error, _r2),
        RowMeanMetric("mae", "MAE", "regression", True, _absolute_error, _negated),
        RowMeanMetric("rmse", "RMSE", "regression", True, _squared_error, _negated_root),
    )
}

# Scorers that scikit-learn names otherwise, and two close relatives that the kernel can serve as well.
SCIKIT_LEARN_SCORERS: dict[str, Metric] = {
    "d2_brier_score": METRICS["brier_skill"],
    "roc_auc_ovr": METRICS["roc_auc"],
    "neg_log_loss": METRICS["log_loss"],
    "neg_mean_absolute_error": METRICS["mae"],
    "neg_root_mean_squared_error": METRICS["rmse"],
    "neg_brier_score": RowMeanMetric("brier", "Brier score", "classification", True, _scikit_learn_brier, _negated),
    "neg_mean_squared_error": RowMeanMetric("mse", "MSE", "regression", True, _squared_error, _negated),
}
