"""The native boosters of LightGBM, XGBoost and CatBoost, with the methods of a scikit-learn estimator."""

import json
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from ..study.own_model.estimator import is_catboost, library_of
from . import links

NATIVE_TYPES = {("lightgbm", "Booster"), ("xgboost", "Booster"), ("catboost", "CatBoost")}


class Native(BaseEstimator):
    def __init__(self, booster: Any) -> None:
        self.booster = booster

    @property
    def column_names(self) -> tuple[str, ...] | int:
        """Or only their count, if it was fitted on an array."""
        if library_of(self.booster) == "xgboost":
            return tuple(self.booster.feature_names or ()) or self.booster.num_features()
        names = self.booster.feature_names_ if is_catboost(self.booster) else self.booster.feature_name()
        return len(names) if all(name in (str(at), f"Column_{at}") for at, name in enumerate(names)) else tuple(names)

    def fit(self, X: Any, y: Any) -> None:
        raise NotImplementedError("A native booster is fitted by its own library.")

    def __sklearn_is_fitted__(self) -> bool:
        return not is_catboost(self.booster) or self.booster.is_fitted()

    def _predict(self, X: Any, **options: Any) -> np.ndarray:
        if library_of(self.booster) != "xgboost":
            return self.booster.predict(X, **options)
        from xgboost import DMatrix

        return self.booster.predict(DMatrix(X, enable_categorical=True), **options)


class NativeRegressor(RegressorMixin, Native):
    def predict(self, X: Any) -> np.ndarray:
        return self._predict(X)


class NativeClassifier(ClassifierMixin, Native):
    def __init__(self, booster: Any, classes: np.ndarray) -> None:
        self.booster, self.classes = booster, classes

    @property
    def classes_(self) -> np.ndarray:
        return self.classes

    def predict_proba(self, X: Any) -> np.ndarray:
        if is_catboost(self.booster):
            return self._predict(X, prediction_type="Probability")
        if library_of(self.booster) == "xgboost" and _objective(self.booster)[0] == "multi:softmax":
            return links.softmax(self._predict(X, output_margin=True))  # Its own prediction is only the class.
        chances = self._predict(X)
        return chances if chances.ndim == 2 else np.column_stack([1 - chances, chances])

    def predict(self, X: Any) -> np.ndarray:
        return self.classes[self.predict_proba(X).argmax(axis=1)]


def as_estimator(model: Any) -> Any:
    """A native booster as a classifier or a regressor, by its objective. Any other model is returned as it is."""
    if (library_of(model), type(model).__name__) not in NATIVE_TYPES:
        return model
    if is_catboost(model):
        is_on_chances = model.is_fitted() and model.get_all_params()["loss_function"].startswith("CrossEntropy")
        classes = np.arange(2) if is_on_chances else np.asarray(model.classes_ if model.is_fitted() else [])
    else:
        objective, n_scores = _objective(model)
        classes = np.arange(2 if objective in ("binary", "binary:logistic") else n_scores * (n_scores > 1))
    return NativeClassifier(model, classes) if len(classes) else NativeRegressor(model)


def _objective(booster: Any) -> tuple[str, int]:
    if library_of(booster) == "lightgbm":
        head = booster.dump_model(num_iteration=1)
        return head.get("objective", "").partition(" ")[0], head["num_class"]
    learner = json.loads(booster.save_config())["learner"]
    return learner["objective"]["name"], int(learner["learner_model_param"]["num_class"])
