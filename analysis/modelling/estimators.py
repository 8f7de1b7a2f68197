"""The learners that scikit-learn's estimators are behind."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from joblib import effective_n_jobs
from scipy.special import expit, softmax
from sklearn import config_context, ensemble
from sklearn.base import is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from ..errors import InputError
from ..running.run import Run
from ..running.warning_filters import kept_filters
from ..study.own_model.estimator import is_catboost
from ..text import gist_of
from ..trees.ensemble import ensemble_of
from .by_name import Decoder
from .problem import Fitted, Problem

if TYPE_CHECKING:
    from .recipe import Recipe

BATCH_SECONDS, BOOSTING_ROUNDS = 0.25, 60
# Below this many cells a tree is mostly Python overhead, and threads only slow it.
THREADED_CELLS = 20_000
MOST_LEVELS = 30
Prepare = Callable[[np.ndarray], Any] | None


def forest(extra_trees: bool, problem: Problem, weights: np.ndarray | None, recipe: Recipe, run: Run) -> Fitted:
    """The same forest as one call of `fit` with this seed, grown in batches so that it can be cancelled."""
    X, classes = problem.X_train, problem.outcome.classes
    kind = ("ExtraTrees" if extra_trees else "RandomForest") + ("Classifier" if classes else "Regressor")
    cores = effective_n_jobs(run.jobs) if X.size >= THREADED_CELLS else 1
    model = getattr(ensemble, kind)(
        min_samples_leaf=recipe.leaf,
        max_features=recipe.columns_tried(X.shape[1]),
        random_state=recipe.seed,
        warm_start=True,
        n_jobs=cores,
    )
    started, grown = time.perf_counter(), 0
    while grown < recipe.trees:
        run.step(grown / recipe.trees, f"Growing trees: {grown} of {recipe.trees}")
        rounds = int(BATCH_SECONDS * grown / (time.perf_counter() - started + 1e-3) / cores)
        model.n_estimators = grown = min(recipe.trees, grown + cores * max(1, rounds))
        with config_context(skip_parameter_validation=True), kept_filters():
            model.fit(X, problem.y_train, weights)
    in_bag = np.zeros((recipe.trees, len(X)), bool)
    for drawn, rows in zip(in_bag, model.estimators_samples_, strict=True):
        drawn[rows] = True
    return _fitted(model, problem)._replace(impurity=model.feature_importances_, in_bag=in_bag)


def boosting(problem: Problem, weights: np.ndarray | None, recipe: Recipe, run: Run) -> Fitted:
    kind = (
        ensemble.HistGradientBoostingClassifier if problem.outcome.classes else ensemble.HistGradientBoostingRegressor
    )
    model = kind(
        max_iter=BOOSTING_ROUNDS,
        max_leaf_nodes=12,
        min_samples_leaf=recipe.leaf,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=recipe.seed,
    )
    # Its binning fails on a column that is empty in the training rows.
    X = np.where(np.isnan(problem.X_train).all(axis=0), np.float32(0), problem.X_train)
    return _one_class(problem) or _fitted(model.fit(X, problem.y_train, weights), problem)


def linear(problem: Problem, weights: np.ndarray | None, recipe: Recipe, run: Run) -> Fitted:
    if constant := _one_class(problem):
        return constant
    terms, n_classes = _Terms.of(problem.X_train, problem.encoder.code_slots), len(problem.outcome.classes)
    model = LogisticRegression(max_iter=300) if n_classes else RidgeCV(np.logspace(-1, 4, 11))
    with warnings.catch_warnings():
        # A model that stops short still gives an opinion, and its score is shown beside it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(terms(problem.X_train), problem.y_train, weights)
    seen = model.classes_ if n_classes else None
    return Fitted(_Linear(terms, np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_), seen, n_classes))


def users_own(problem: Problem, weights: np.ndarray | None, recipe: Recipe, run: Run) -> Fitted:
    model, name = recipe.model.copy(), recipe.model.name
    prefix, last = (f"{model.steps[-1][0]}__", model[-1]) if isinstance(model, Pipeline) else ("", model)
    if is_catboost(last):
        # It would print each round, and write a folder of logs.
        noisy = {"verbose", "silent", "logging_level", "verbose_eval"}.isdisjoint(last.get_params())
        last.set_params(allow_writing_files=False, **{"verbose": False} if noisy else {})
    if ("Classifier" in type(last).__name__ if is_catboost(last) else is_classifier(model)) != bool(
        problem.outcome.classes
    ):
        wanted = "classes, which needs a classifier" if problem.outcome.classes else "a number, which needs a regressor"
        raise InputError(f"The target is {wanted}, and {name} is none. Choose another model, or set the task.")
    if problem.outcome.classes and not hasattr(model, "predict_proba"):
        raise InputError(f"{name} gives no probabilities. Choose a model that has predict_proba.")
    unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, recipe.seed))
    if weights is not None and not has_fit_parameter(last, "sample_weight"):
        raise InputError(
            f'{name} takes no row weights. Choose another model, or clear weight_by and use max_rows="all".'
        )
    X: Any = problem.X_train
    prepare: Prepare = None
    if recipe.model.by_name:
        prepare = decoder = Decoder.of(problem, recipe.model)
        X = decoder.training_rows(problem, recipe.model)
    elif not (is_catboost(model) or get_tags(model).input_tags.allow_nan):
        prepare = partial(_filled, _medians(X))
        X = prepare(X)
    options = {} if weights is None else {f"{prefix}sample_weight": weights}
    try:
        fitted = _one_class(problem) or _fitted(model.fit(X, problem.y_train, **options), problem, prepare)
        if recipe.model.by_name:
            # A level that only the test rows have is the commonest fault.
            fitted.model(problem.X_test)
    except MemoryError:
        raise
    except Exception as error:
        why = gist_of(error)
        raise InputError(
            f"{name} cannot be refitted on this table: {why}. To take it as it is, use explain()."
        ) from error
    return fitted


def _filled(medians: np.ndarray, X: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(X), medians, X)


def _fitted(model: Any, problem: Problem, prepare: Prepare = None) -> Fitted:
    n_classes = len(problem.outcome.classes)
    trees = ensemble_of(model, n_classes or None) if prepare is None else None
    return Fitted(trees or _Estimator(model, n_classes, prepare))


def _one_class(problem: Problem) -> Fitted | None:
    """Most classifiers refuse training rows that are all of one class."""
    if problem.outcome.classes and not np.ptp(problem.y_train):
        return Fitted(_Constant(problem.outcome.class_shares(problem.split.train)))
    return None


def _medians(X: np.ndarray) -> np.ndarray:
    return np.nanmedian(np.where(np.isnan(X).all(axis=0), np.float32(0), X), axis=0)


def _for_every_class(probabilities: np.ndarray, seen: np.ndarray, n_classes: int) -> np.ndarray:
    """A class that the training rows lacked gets no chance."""
    every = np.zeros((len(probabilities), n_classes))
    every[:, seen] = probabilities
    return every


@dataclass(frozen=True)
class _Constant:
    shares: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.tile(self.shares, (len(X), 1))


@dataclass(frozen=True)
class _Estimator:
    """`prepare` fills the gaps for an estimator that takes none, or makes a frame for one that reads names."""

    estimator: Any
    n_classes: int
    prepare: Prepare

    def __call__(self, X: np.ndarray) -> np.ndarray:
        X = X if self.prepare is None else self.prepare(X)
        if not self.n_classes:
            return np.ravel(self.estimator.predict(X))
        return _for_every_class(self.estimator.predict_proba(X), self.estimator.classes_, self.n_classes)


@dataclass(frozen=True)
class _Terms:
    """Standardised numbers, a flag for each one's gaps, and a flag for each common level."""

    numbers: np.ndarray
    ends: np.ndarray
    medians: np.ndarray
    spreads: np.ndarray
    gappy: np.ndarray
    level_columns: np.ndarray
    level_codes: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, coded: list[int]) -> _Terms:
        numbers = np.setdiff1d(np.arange(X.shape[1]), coded)
        values = X[:, numbers].astype(float)
        medians, gaps = _medians(values), np.isnan(values)
        filled = np.where(gaps, medians, values)
        # One wild value would otherwise carry a straight line far from every outcome.
        low, high = np.quantile(filled, [0.01, 0.99], axis=0)
        reach = np.where(high > low, high - low, np.ptp(filled, axis=0))
        ends = np.array([low - reach, high + reach])
        spreads = filled.clip(*ends).std(axis=0)
        common = [(at, code) for at in coded for code in np.argsort(-np.bincount(X[:, at].astype(int)))[:MOST_LEVELS]]
        levels = np.array(common, int).reshape(-1, 2).T
        return cls(numbers, ends, medians, np.where(spreads > 0, spreads, 1), numbers[gaps.any(axis=0)], *levels)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        standard = np.nan_to_num((X[:, self.numbers].clip(*self.ends) - self.medians) / self.spreads, copy=False)
        return np.hstack([standard, np.isnan(X[:, self.gappy]), X[:, self.level_columns] == self.level_codes])


@dataclass(frozen=True)
class _Linear:
    terms: _Terms
    slopes: np.ndarray
    start: np.ndarray
    seen: np.ndarray | None
    n_classes: int

    def __call__(self, X: np.ndarray) -> np.ndarray:
        sums = self.terms(X) @ self.slopes.T + self.start
        return sums[:, 0] if self.seen is None else self.linked(sums)

    def by_column(self, X: np.ndarray) -> np.ndarray:
        """Rows × sums × columns."""
        terms = self.terms(X)
        holds = np.r_[self.terms.numbers, self.terms.gappy, self.terms.level_columns][:, None] == np.arange(X.shape[1])
        return np.stack([terms @ (slopes[:, None] * holds) for slopes in self.slopes], axis=1)

    def linked(self, sums: np.ndarray) -> np.ndarray:
        if self.seen is None:
            return sums
        chances = expit(np.hstack([-sums, sums])) if len(self.seen) == 2 else softmax(sums, axis=1)
        return _for_every_class(chances, self.seen, self.n_classes)
