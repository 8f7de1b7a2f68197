"""The three kinds of scorer. Each gives one score for each shuffled copy of a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ...metrics import Metric, Weights

# From the name of a model's method to what it gives, as copies × rows × whatever it gives for a row.
Answers = Callable[[str], np.ndarray]
# One more method: rows × classes, largest for the class that `predict` gives.
VOTES = "votes"


@dataclass(frozen=True)
class MetricScorer:
    """One of our metrics, with `y` as the metric takes it."""

    metric: Metric
    method: str
    y: np.ndarray
    weights: Weights

    def predictions(self, answers: Answers) -> np.ndarray:
        given = answers(self.method)
        if self.method == "decision_function":
            return np.stack([-given, given], axis=-1)
        return given.reshape(len(given), -1) if self.metric.task == "regression" else given

    def score(self, answers: Answers, n_copies: int, checkpoint: Callable[[], None]) -> np.ndarray:
        predictions = self.predictions(answers)
        if np.isnan(predictions).any():
            raise InputError("model must predict a number for every row, but it gave NaN.")
        return self.metric.score_many(self.y, predictions, self.weights)


@dataclass(frozen=True)
class CallableScorer:
    """`(model, X, y) -> score`. It may do anything with the model and the table, so it gets a copy at a time."""

    function: Callable[..., Any]
    model: Any
    y: Any
    weights: Weights

    def score_one(self, model: Any, table: Any) -> Any:
        if self.weights is None:
            return self.function(model, table, self.y)
        try:
            return self.function(model, table, self.y, sample_weight=self.weights)
        except TypeError as error:
            if "sample_weight" not in str(error):
                raise
            raise InputError(f"scoring must accept sample_weight when that is given: {error}.") from error


@dataclass(frozen=True)
class NamedScorer:
    """One of scikit-learn's own. It only asks the model for predictions, so it can get ones already made."""

    inner: CallableScorer

    def score(self, answers: Answers, n_copies: int, checkpoint: Callable[[], None]) -> np.ndarray:
        scores = np.empty(n_copies)
        for copy in range(n_copies):
            checkpoint()
            scores[copy] = self.inner.score_one(_Replay(self.inner.model, answers, copy), None)
        return scores


Scorer = MetricScorer | NamedScorer | CallableScorer


class _Replay:
    """Stands in for the model before a scorer, and answers with predictions already made."""

    def __init__(self, model: Any, answers: Answers, copy: int) -> None:
        self._model, self._answers, self._copy = model, answers, copy

    def __sklearn_tags__(self) -> Any:
        return self._model.__sklearn_tags__()

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._model, name)
        if name not in ("predict", "predict_proba", "decision_function"):
            return attribute

        def replay(table: Any) -> Any:
            given, classes = self._answers(name)[self._copy], getattr(self._model, "classes_", None)
            if name == "predict_proba" and isinstance(classes, list) and np.ndim(classes[0]):
                ends = np.cumsum([len(of_output) for of_output in classes])
                return np.split(given, ends[:-1], axis=1) if given.shape[1] == ends[-1] else given
            return given

        replay.__name__ = name  # Scorers tell the kind of answer by it.
        return replay
