"""Grow a forest in batches, so that it reports progress and can be cancelled."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn import config_context
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from ..running.run import Run
from ..study.encoding import Encoder, Feature
from ..study.outcome import Outcome
from ..study.settings import Settings
from ..study.splits import Split
from .sibling_trees import SiblingTrees

FORESTS = (RandomForestClassifier, RandomForestRegressor, ExtraTreesClassifier, ExtraTreesRegressor)
BATCH_SECONDS = 0.25
# Below this many cells a tree is mostly Python overhead, and threads only slow it.
THREADED_CELLS = 20_000


@dataclass(frozen=True)
class Problem:
    """The encoded rows of one split."""

    outcome: Outcome
    split: Split
    encoder: Encoder
    X_train: np.ndarray
    X_test: np.ndarray

    @classmethod
    def of(cls, features: Sequence[Feature], outcome: Outcome, split: Split) -> "Problem":
        encoder = Encoder(features, split.train)
        return cls(outcome, split, encoder, encoder.matrix(split.train), encoder.matrix(split.test))

    @property
    def y_train(self) -> np.ndarray:
        return self.outcome.values[self.split.train]

    @property
    def y_test(self) -> np.ndarray:
        return self.outcome.values[self.split.test]

    def predict(self, model: Any, X: np.ndarray) -> np.ndarray:
        """Numbers, or a probability for every class, also one that the training rows lack."""
        if not self.outcome.classes:
            return _answers(model, "predict", X)
        probabilities = np.zeros((len(X), len(self.outcome.classes)))
        probabilities[:, model.classes_] = _answers(model, "predict_proba", X)
        return probabilities

    def test_skill(self, model: Any) -> float:
        return self.outcome.skill(self.split.test, self.predict(model, self.X_test), self.split.train)


def _answers(model: Any, method: str, X: np.ndarray) -> Any:
    if not isinstance(model, FORESTS):
        return getattr(model, method)(X)
    # The forest's own loop rewrites the process's warning filters for each tree, which other threads then see.
    return sum(getattr(tree, method)(X, check_input=False) for tree in model.estimators_) / len(model.estimators_)


def max_features(settings: Settings, outcome: Outcome) -> str | float:
    return settings.max_features or ("sqrt" if outcome.classes else 1.0)


def grow_forest(problem: Problem, settings: Settings, run: Run, *, extra_trees: bool = False) -> Any:
    """The same forest as one call of scikit-learn's `fit` with this seed."""
    assert settings.min_samples_leaf is not None, "settle the leaf size first"
    X, y = problem.X_train, problem.y_train
    if problem.outcome.classes:
        forest = (ExtraTreesClassifier if extra_trees else RandomForestClassifier)()
        forest.class_weight = _balanced_weights(y) if settings.balance_classes else None
    else:
        forest = (ExtraTreesRegressor if extra_trees else RandomForestRegressor)()
    cores = effective_n_jobs(run.jobs) if X.size >= THREADED_CELLS else 1
    forest.set_params(
        min_samples_leaf=settings.min_samples_leaf,
        max_features=max_features(settings, problem.outcome),
        random_state=settings.seed,
        warm_start=True,
        n_jobs=cores,
    )
    run.step(0.0, f"Growing trees: 0 of {settings.trees}")
    started, grown = time.perf_counter(), min(cores, settings.trees)
    _refit_to(forest, X, y, grown)
    # What class weights do to the bootstrap differs between releases of scikit-learn, so that is left to it.
    extend_to = partial(_refit_to, forest, X, y) if forest.class_weight else SiblingTrees(forest, X, y).extend_to
    while grown < settings.trees:
        run.step(grown / settings.trees, f"Growing trees: {grown} of {settings.trees}")
        rounds = int(BATCH_SECONDS * grown / (time.perf_counter() - started + 1e-3) / cores)
        grown = min(settings.trees, grown + cores * max(1, rounds))
        extend_to(grown)
    # Threads would add the trees up in any order, and the last digit would vary.
    return forest.set_params(n_jobs=None, warm_start=False)


def _refit_to(forest: Any, X: np.ndarray, y: np.ndarray, total: int) -> None:
    forest.n_estimators = total
    with config_context(skip_parameter_validation=True), warnings.catch_warnings():
        forest.fit(X, y)


def _balanced_weights(y: np.ndarray) -> dict[int, float]:
    """What "balanced" means, spelled out: scikit-learn warns of the preset under `warm_start`."""
    classes, sizes = np.unique(y, return_counts=True)
    return {int(label): len(y) / (len(classes) * size) for label, size in zip(classes, sizes, strict=True)}
