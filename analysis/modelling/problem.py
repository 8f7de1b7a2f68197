"""The encoded rows of one split, and what a learner makes of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..study.feature import Feature
from ..study.outcome import Outcome
from ..study.splitting.splits import Split
from ..trees.binning import Bins, binned
from ..trees.ensemble import Model
from .encoding import Encoder


class Fitted(NamedTuple):
    """`impurity` is by matrix column, and `in_bag` is trees × training rows. Only some models have them."""

    model: Model
    impurity: np.ndarray | None = None
    in_bag: np.ndarray | None = None


class Problem:
    """The training rows are encoded only when asked for, as a model that is already fitted does not need them."""

    def __init__(
        self, features: Sequence[Feature], outcome: Outcome, split: Split, encoder: Encoder | None = None
    ) -> None:
        self.outcome, self.split = outcome, split
        self.encoder = encoder or Encoder(features, outcome, split.train)
        self.X_test = self.encoder.matrix(split.test)
        self.y_train, self.y_test = (outcome.values[rows] for rows in split)
        self.train_weights, self.test_weights = (outcome.weights_of(rows) for rows in split)
        # Not cached_property, which before Python 3.12 makes all threads' instances share one lock.
        self._X_train: np.ndarray | None = None
        self._bins: Bins | None = None

    @property
    def X_train(self) -> np.ndarray:
        if self._X_train is None:
            self._X_train = self.encoder.training_matrix()
        return self._X_train

    @property
    def bins(self) -> Bins:
        if self._bins is None:
            self._bins = binned(self.X_train)
        return self._bins

    def test_skill(self, model: Model) -> float:
        return self.outcome.skill(self.split.test, model(self.X_test), self.split.train)
