"""From the `scoring` argument to one of our metrics, where one means the same."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier, is_regressor
from sklearn.metrics import get_scorer_names
from sklearn.pipeline import Pipeline

from ...errors import InputError, nearest_name_hint
from ...metrics import METRICS, SCIKIT_LEARN_SCORERS, Metric


def find_metric(model: Any, y: np.ndarray, scoring: Any) -> Metric | None:
    """The metric that `scoring` stands for, or None if scikit-learn has to do the scoring."""
    if callable(scoring):
        return None
    name = _default_scoring(model) if scoring is None else scoring
    if name is None:
        return None
    if not isinstance(name, str):
        raise InputError(f"scoring must be None, one name or a callable, not {scoring!r}.")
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


def encode_outcome(model: Any, y: np.ndarray, metric: Metric) -> np.ndarray:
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
    codes = class_codes(model, y)
    if codes.min() >= len(model.classes_) and _is_text(y[0]) != _is_text(model.classes_[0]):
        example = model.classes_.tolist()[0]
        raise InputError(f"y must hold labels of the kind that the model was fitted on, such as {example!r}.")
    return codes


def class_codes(model: Any, labels: np.ndarray) -> np.ndarray:
    positions, distinct = pd.factorize(labels)
    known = {label: code for code, label in enumerate(model.classes_)}
    return np.array([known.setdefault(label, len(known)) for label in distinct], dtype=np.intp)[positions]


def _is_text(label: object) -> bool:
    return isinstance(label, str)
