"""Each metric against scikit-learn's, and on the rows that a split by time or group can leave."""

import numpy as np
import pytest
from sklearn import metrics

from whatmatters.analysis.metrics import METRICS

pytestmark = pytest.mark.filterwarnings("error")

FOR_CLASSES = [key for key, metric in METRICS.items() if metric.task == "classification"]
FOR_NUMBERS = [key for key, metric in METRICS.items() if metric.task == "regression"]


def one_hot(y):
    return np.eye(y.max() + 1)[y]


REFERENCES = {
    "brier_skill": lambda y, p, w=None: metrics.r2_score(
        one_hot(y), p, sample_weight=w, multioutput="variance_weighted"
    ),
    "accuracy": lambda y, p, w=None: metrics.accuracy_score(y, p.argmax(axis=1), sample_weight=w),
    "balanced_accuracy": lambda y, p, w=None: metrics.balanced_accuracy_score(y, p.argmax(axis=1), sample_weight=w),
    "roc_auc": lambda y, p, w=None: metrics.roc_auc_score(one_hot(y), p, sample_weight=w),
    "log_loss": lambda y, p, w=None: -metrics.log_loss(y, p, sample_weight=w),
    "r2": lambda y, p, w=None: metrics.r2_score(y, p, sample_weight=w),
    "mae": lambda y, p, w=None: -metrics.mean_absolute_error(y, p, sample_weight=w),
    "rmse": lambda y, p, w=None: -metrics.root_mean_squared_error(y, p, sample_weight=w),
}


@pytest.mark.parametrize("key", FOR_CLASSES)
@pytest.mark.parametrize("n_classes", [2, 5])
def test_classes_with_ties_and_zeros(key, n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=200)
    probabilities = rng.multinomial(4, np.full(n_classes, 1 / n_classes), size=200) / 4
    assert METRICS[key].score(y, probabilities) == pytest.approx(REFERENCES[key](y, probabilities), abs=1e-12)


@pytest.mark.parametrize("key", FOR_NUMBERS)
def test_numbers(key):
    y, predictions = np.random.default_rng(0).normal(size=(2, 50))
    assert METRICS[key].score(y, predictions) == pytest.approx(REFERENCES[key](y, predictions), abs=1e-12)


@pytest.mark.parametrize("key", FOR_CLASSES)
@pytest.mark.parametrize("y", [[0, 0, 0], [1, 1, 1], [0, 2, 2], [0, 1, 7], [7, 7, 7], [1]])
@pytest.mark.parametrize("n_classes", [1, 2, 3])
def test_missing_and_unseen_classes_stay_finite(key, y, n_classes):
    probabilities = np.eye(n_classes)[np.arange(len(y)) % n_classes]
    assert np.isfinite(METRICS[key].score(y, probabilities))


@pytest.mark.parametrize("key", FOR_CLASSES)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_an_unseen_class_has_probability_zero(key, n_classes):
    y = np.arange(40) % (n_classes + 1)
    probabilities = np.random.default_rng(0).dirichlet(np.ones(n_classes), size=40)
    padded = np.column_stack([probabilities, np.zeros(40)])
    assert METRICS[key].score(y, probabilities) == pytest.approx(REFERENCES[key](y, padded))


def test_with_nothing_to_explain_scores_are_neutral():
    assert METRICS["r2"].score([0.1] * 3, [0.1, 0.2, 0.3]) == 0
    assert METRICS["r2"].score([5], [5]) == 1
    assert METRICS["brier_skill"].score([1, 1], [[0.2, 0.8]] * 2) == 0
    assert METRICS["roc_auc"].score([1, 1], [[0.2, 0.8], [0.6, 0.4]]) == 0.5


@pytest.mark.parametrize("key", METRICS)
@pytest.mark.parametrize("n_classes", [2, 4])
def test_weights(key, n_classes):
    rng = np.random.default_rng(0)
    y, weights = rng.integers(n_classes, size=200), rng.exponential(50, 200) * (rng.random(200) < 0.8)
    predictions = rng.multinomial(4, np.full(n_classes, 1 / n_classes), size=200) / 4
    predictions = predictions[:, 0] if key in FOR_NUMBERS else predictions
    expected = REFERENCES[key](y, predictions, weights)
    assert METRICS[key].score(y, predictions, weights) == pytest.approx(expected, abs=1e-12)
    is_loss = key in ("log_loss", "mae", "rmse")
    assert METRICS[key].as_reported(y, predictions, weights) == pytest.approx(-expected if is_loss else expected)


@pytest.mark.parametrize("key", METRICS)
@pytest.mark.parametrize("kept", [[0], [0, 2], [1, 2]])
def test_a_row_without_weight_might_as_well_be_absent(key, kept):
    rng = np.random.default_rng(0)
    y, predictions = np.arange(30) % 3, rng.dirichlet(np.ones(3), size=30)
    predictions, weights = predictions[:, 0] if key in FOR_NUMBERS else predictions, np.isin(y, kept)
    assert METRICS[key].score(y, predictions, weights) == pytest.approx(
        METRICS[key].score(y[weights], predictions[weights])
    )
