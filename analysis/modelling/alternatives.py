"""The models that verdicts can be refitted with."""

import warnings
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from ..running.run import Run
from ..study.settings import Settings
from .forest import Problem, grow_forest

RANDOM_FOREST = "Random forest"
OTHER_MODELS = EXTRA_TREES, BOOSTING, LINEAR = "Extra trees", "Gradient boosting", "Linear model"


def fit_model(name: str, problem: Problem, settings: Settings, run: Run) -> Any:
    if name in (RANDOM_FOREST, EXTRA_TREES):
        return grow_forest(problem, settings, run, extra_trees=name == EXTRA_TREES)
    run.step(0.0)
    if problem.outcome.classes and np.ptp(problem.y_train) == 0:
        return DummyClassifier().fit(problem.X_train, problem.y_train)
    model = _boosting(problem, settings) if name == BOOSTING else _linear(problem)
    with warnings.catch_warnings():
        # A model that stops short still gives an opinion, and its score is shown beside it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(problem.X_train, problem.y_train)


def _boosting(problem: Problem, settings: Settings) -> Any:
    kind = HistGradientBoostingClassifier if problem.outcome.classes else HistGradientBoostingRegressor
    model = kind(
        max_iter=60,
        max_leaf_nodes=12,
        min_samples_leaf=min(20, max(1, len(problem.X_train) // 10)),
        l2_regularization=1.0,
        early_stopping=False,
        random_state=settings.seed,
    )
    # Its binning fails on a column that is empty in the training rows.
    filled = np.flatnonzero(~np.isnan(problem.X_train).all(axis=0))
    return make_pipeline(make_column_transformer(("passthrough", filled)), model)


def _linear(problem: Problem) -> Any:
    encoder = problem.encoder
    categories = encoder.slots_of([f.name for f in encoder.features if f.kind == "category"])
    numbers = make_pipeline(
        FunctionTransformer(np.float64),
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )
    levels = OneHotEncoder(handle_unknown="ignore", max_categories=30, sparse_output=False)
    model = LogisticRegression(max_iter=300) if problem.outcome.classes else RidgeCV(np.logspace(-1, 4, 11))
    return make_pipeline(make_column_transformer((levels, categories), remainder=numbers), model)
