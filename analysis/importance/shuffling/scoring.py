"""From the `scoring` argument to scorers, with one of our metrics wherever one means the same."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier, is_regressor
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.pipeline import Pipeline

from ...errors import InputError, nearest_name_hint
from ...metrics import METRICS, SCIKIT_LEARN_SCORERS, Metric, RowMeanMetric, Weights
from ...study.own_model.estimator import library_of
from ...trees.native_models import Native
from .scorers import VOTES, CallableScorer, MetricScorer, NamedScorer, Scorer


def find_scorers(model: Any, scoring: Any, y: Any, outcome: np.ndarray, weights: Weights) -> dict[str | None, Scorer]:
    """The scorers by name. One given alone has the name None. `outcome` is `y` as an array."""
    if isinstance(scoring, list | tuple):
        if not scoring or not all(isinstance(name, str) for name in scoring) or len(set(scoring)) < len(scoring):
            raise InputError(
                f"scoring must list at least one name and none twice, not {scoring!r}. Callables go in a dict."
            )
        scoring = {name: name for name in scoring}
    if not isinstance(scoring, Mapping):
        return {None: _find_scorer(model, scoring, y, outcome, weights)}
    if not scoring or not all(isinstance(name, str) for name in scoring):
        raise InputError(f"scoring must have at least one key, and only text as keys, not {scoring!r}.")
    return {name: _find_scorer(model, each, y, outcome, weights) for name, each in scoring.items()}


def method_of(model: Any, name: str) -> Callable[[Any], Any]:
    if name != VOTES:
        return getattr(model, name)
    codes = np.arange(len(model.classes_))
    return lambda table: _class_codes(model, np.ravel(model.predict(table)))[:, np.newaxis] == codes


def _find_scorer(model: Any, scoring: Any, y: Any, outcome: np.ndarray, weights: Weights) -> Scorer:
    if callable(scoring):
        is_users_own = isinstance(model, Native) and library_of(scoring) != "sklearn"
        return CallableScorer(scoring, model.booster if is_users_own else model, y, weights)
    if metric := _find_metric(model, outcome, scoring):
        return MetricScorer(
            metric, _method_for(model, metric, scoring), _encode_outcome(model, outcome, metric), weights
        )
    if scoring is None:
        return CallableScorer(lambda model, *data, **options: model.score(*data, **options), model, y, weights)
    return NamedScorer(CallableScorer(get_scorer(scoring), model, y, weights))


def _method_for(model: Any, metric: Metric, scoring: str | None) -> str:
    """The method that scikit-learn's scorer would call."""
    if metric.task == "regression":
        return "predict"
    if isinstance(metric, RowMeanMetric) and metric.picks_a_class:
        return VOTES
    if scoring == "roc_auc" and len(model.classes_) == 2 and hasattr(model, "decision_function"):
        return "decision_function"
    if not hasattr(model, "predict_proba"):
        raise InputError(f'scoring "{scoring}" needs a model with predict_proba.')
    return "predict_proba"


def _find_metric(model: Any, y: np.ndarray, scoring: Any) -> Metric | None:
    """The metric that `scoring` stands for, or None if scikit-learn has to do the scoring."""
    name = _default_scoring(model) if scoring is None else scoring
    if name is None:
        return None
    if not isinstance(name, str):
        raise InputError(f"scoring must be None, a name, a callable, or a list or dict of several, not {scoring!r}.")
    metric = METRICS.get(name) or SCIKIT_LEARN_SCORERS.get(name)
    if metric is None:
        if name not in get_scorer_names():
            hint = nearest_name_hint(name, [*METRICS, *get_scorer_names()])
            raise InputError(f'scoring must name a metric or a scikit-learn scorer, not "{name}". {hint}')
        return None
    for_classes = metric.task == "classification"
    if y.ndim == 1 and (is_classifier(model) if for_classes else is_regressor(model)):
        return metric
    if name not in get_scorer_names() or (for_classes and is_regressor(model)):
        kind = "classifier" if for_classes else "regressor"
        raise InputError(f'scoring "{name}" needs a {kind} with one output.')
    return None


def _default_scoring(model: Any) -> str | None:
    while type(model) is Pipeline:
        model = model.steps[-1][1]
    if not hasattr(model, "score"):
        raise InputError("scoring must be given for a model that has no score method.")
    method = getattr(model.score, "__func__", None)
    return {ClassifierMixin.score: "accuracy", RegressorMixin.score: "r2"}.get(method)


def _encode_outcome(model: Any, y: np.ndarray, metric: Metric) -> np.ndarray:
    """`y` as the metric takes it: floats, or positions in `model.classes_` with unseen classes after them."""
    if metric.task == "regression":
        try:
            numbers = y.astype(np.float64)
        except (TypeError, ValueError):
            raise InputError(f"y must hold numbers to be scored by {metric.label}.") from None
        if not np.isfinite(numbers).all():
            raise InputError("y must have no missing or infinite values.")
        return numbers
    if pd.isna(y).any():
        raise InputError("y must have no missing values.")
    codes = _class_codes(model, y)
    if codes.min() >= len(model.classes_) and _is_text(y[0]) != _is_text(model.classes_[0]):
        example = model.classes_.tolist()[0]
        raise InputError(f"y must hold labels of the kind that the model was fitted on, such as {example!r}.")
    return codes


def _class_codes(model: Any, labels: np.ndarray) -> np.ndarray:
    positions, distinct = pd.factorize(labels)
    known = {label: code for code, label in enumerate(model.classes_)}
    return np.array([known.setdefault(label, len(known)) for label in distinct], dtype=np.intp)[positions]


def _is_text(label: object) -> bool:
    return isinstance(label, str)
