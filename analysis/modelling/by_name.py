"""Encoded rows back as a frame, for a user's pipeline that chooses its columns by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..study.feature import GAP, Feature
from ..study.own_model.estimator import Estimator, is_catboost
from .problem import Problem


@dataclass(frozen=True)
class _Column:
    """A row's slots, mixed into one key, lead back to a value of the table. Without `keys`, the slot is the value."""

    name: str
    slots: list[int]
    keys: np.ndarray | None = None
    values: pd.Series | None = None

    def __call__(self, X: np.ndarray) -> pd.Series:
        if self.keys is None or self.values is None:
            return pd.Series(X[:, self.slots[0]], dtype=float)
        nearest = ((self.keys[1:] + self.keys[:-1]) / 2).searchsorted(_key(X[:, self.slots]))
        return self.values.take(nearest).reset_index(drop=True)


@dataclass(frozen=True)
class Decoder:
    """`absent` are columns that the pipeline names and this fit goes without. They are constant."""

    columns: tuple[_Column, ...]
    absent: tuple[str, ...]

    @classmethod
    def of(cls, problem: Problem, estimator: Estimator) -> "Decoder":
        encoder, rows = problem.encoder, np.concatenate(problem.split)
        X, columns = encoder.matrix(rows), []
        for feature in _wanted(problem, estimator):
            slots, values = encoder.slots[feature.name], _values(feature.at(rows), estimator)
            if values.dtype == float and np.array_equal(X[:, slots[0]], values.astype("float32"), equal_nan=True):
                columns.append(_Column(feature.name, slots))
            else:
                keys, firsts = np.unique(_key(X[:, slots]), return_index=True)
                columns.append(_Column(feature.name, slots, keys, values.take(firsts)))
        return cls(tuple(columns), tuple(name for name in estimator.named if name not in encoder.slots))

    def __call__(self, X: np.ndarray) -> pd.DataFrame:
        return self._whole({column.name: column(X) for column in self.columns})

    def training_rows(self, problem: Problem, estimator: Estimator) -> pd.DataFrame:
        """Not from their matrix, in which a long category's rows have the means of other rows."""
        features = (feature.at(problem.split.train) for feature in _wanted(problem, estimator))
        return self._whole({feature.name: _values(feature, estimator) for feature in features})

    def _whole(self, columns: dict[str, pd.Series]) -> pd.DataFrame:
        return pd.DataFrame(columns).assign(**dict.fromkeys(self.absent, 0))


def _wanted(problem: Problem, estimator: Estimator) -> Sequence[Feature]:
    """A fitted pipeline that passes other columns through may not cope with ones that it never had."""
    features = problem.encoder.features
    return [f for f in features if f.is_probe or f.name in estimator.seen or not estimator.seen] or features


def _key(slots: np.ndarray) -> np.ndarray:
    return (np.nan_to_num(slots.astype(float), nan=-np.pi) * np.log(np.arange(slots.shape[1]) + np.pi)).sum(axis=1)


def _values(feature: Feature, estimator: Estimator) -> pd.Series:
    if feature.kind == "date":
        return pd.Series(pd.to_datetime(feature.values, unit="D"))
    if feature.kind == "number":
        # CatBoost takes a category of whole numbers, but not of floats.
        is_level = is_catboost(estimator.unfitted) and feature.name in estimator.named
        return pd.Series(feature.values).astype(str).fillna(GAP) if is_level else pd.Series(feature.values, dtype=float)
    if feature.is_probe or (is_catboost(estimator.unfitted) and feature.name not in estimator.named):
        return pd.Series(feature.values, dtype=float)
    words = pd.Series(np.array(feature.levels, object)[feature.values], dtype=object)
    if set(feature.levels) == {"False", "True"}:
        return words == "True"
    words = words if is_catboost(estimator.unfitted) else words.mask(words == GAP)
    known = [level for level in feature.levels if level != GAP or is_catboost(estimator.unfitted)]
    return words.astype(pd.CategoricalDtype(known)) if feature.name in estimator.categories else words
