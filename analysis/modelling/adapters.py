"""From a user's model, or a file that holds one, to a `FittedModel`. No library is imported, and nothing is fitted."""

from collections.abc import Callable, Hashable
from functools import partial
from os import PathLike, fsdecode
from pathlib import Path, PureWindowsPath
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from ..errors import InputError
from ..study.own_model.estimator import is_fitted, library_of
from ..study.own_model.fitted_model import RAW_SCORES, FittedModel, Reading
from ..tables import Table, column_kind, convert
from ..text import gist_of
from ..trees.booster import Booster
from ..trees.ensemble import ensemble_of
from ..trees.model_files import MAX_BYTES, booster_of, read_model_file
from ..trees.native_models import Native, as_estimator


def fitted_model(model: Any) -> FittedModel:
    """Of an estimator, a pipeline, a native booster, or the path of a LightGBM or XGBoost file."""
    if isinstance(model, str | PathLike):
        return _from_path(Path(fsdecode(model)))
    name = type(model).__name__
    if isinstance(model, type) or not hasattr(model, "predict"):
        raise InputError(f"The model must be a fitted model or the path of a model's file, not {name}.")
    if hasattr(model, "fit") and not is_fitted(model):
        raise InputError(f"{name} is not fitted. Fit it first, or give it to analyze() as the kind of model to fit.")
    if library_of(model) == "sklearn" and hasattr(model, "best_estimator_"):
        return fitted_model(model.best_estimator_)
    if booster := booster_of(model):
        name = f"{booster.library} booster" if name == "Booster" else name
        return _of_booster(booster, name, tuple(getattr(model, "classes_", range(booster.n_classes))))
    model = as_estimator(model)
    name = f"{type(model[-1]).__name__} pipeline" if isinstance(model, Pipeline) else name
    classes, predict = _classes_and_predictions(model, name)
    inputs = _inputs_of(model)
    reading = partial(_read_by_library, model, name, predict, len(classes), inputs)
    return FittedModel(name, inputs, classes, _as_in_python, reading)


def from_file(data: bytes, name: str) -> FittedModel:
    booster = read_model_file(data)
    return _of_booster(booster, PureWindowsPath(name).name, tuple(range(booster.n_classes)))


def _from_path(path: Path) -> FittedModel:
    try:
        with path.expanduser().open("rb") as file:
            return from_file(file.read(MAX_BYTES + 1), path.name)
    except OSError as error:
        raise InputError(f'Cannot read the model "{path}": {error.strerror}.') from None


def _of_booster(booster: Booster, name: str, classes: tuple[Any, ...]) -> FittedModel:
    lists = [*booster.loose_levels, *(column.levels or () for column in booster.inputs)]
    words = frozenset(level for levels in lists for level in levels if isinstance(level, str) and level.strip())
    inputs, values_of = booster.names or len(booster.inputs), partial(_as_in_training, words)
    return FittedModel(name, inputs, classes, values_of, partial(_read_as_trees, booster))


def _as_in_python(table: Table, name: str) -> pd.Series:
    """What Python had of a file is the tidy frame."""
    return table.as_given(name) if table.used.missing is None else table.frame[name]


def _as_in_training(words: frozenset[str], table: Table, name: str) -> pd.Series:
    """A file's cells are its text where the model has such levels, and else the numbers that they spell."""
    given, tidy = table.as_given(name), table.frame[name]
    if table.used.missing is None or column_kind(given) != "category" or not words.isdisjoint(given.cat.categories):
        return given
    if column_kind(tidy) == "category" and set(tidy.cat.categories) <= {"True", "False"}:
        return convert(tidy, "number").map({0: False, 1: True}).astype("boolean")
    # As plain text: the order in which a file's levels were read is not the model's.
    return tidy if column_kind(tidy) == "number" else given.astype("str").where(tidy.notna())


def _read_as_trees(booster: Booster, frame: pd.DataFrame) -> Reading:
    assumed = tuple(at for at, column in enumerate(booster.inputs) if column.is_used and column.lost_levels)
    bound = booster.bound_to(frame.astype({frame.columns[at]: "category" for at in assumed}))
    levels = {at: column.levels for at, column in enumerate(bound.inputs) if column.is_used and column.levels}
    return Reading(bound.matrix, bound.ensemble, levels, assumed)


def _classes_and_predictions(model: Any, name: str) -> tuple[tuple[Any, ...], Callable[[Any], Any]]:
    classes = getattr(model, "classes_", None)
    if classes is None or not len(classes):
        return ((0, 1), model.predict_proba) if hasattr(model, "predict_proba") else ((), model.predict)
    if np.ndim(classes[0]):
        raise InputError(f"{name} predicts several targets. Explain a model of one.")
    if not hasattr(model, "predict_proba"):
        raise InputError(f"{name} gives no probabilities. Wrap it in scikit-learn's CalibratedClassifierCV.")
    return tuple(classes), model.predict_proba


def _inputs_of(model: Any) -> tuple[Hashable, ...] | int | None:
    first = model
    while isinstance(first, Pipeline):
        first = next(step for _, step in first.steps if step not in (None, "passthrough"))
    if isinstance(first, Native) or library_of(first) == "catboost":
        return (first if isinstance(first, Native) else Native(first)).column_names
    if not hasattr(first, "feature_names_in_"):
        return getattr(first, "n_features_in_", None)
    names = tuple(first.feature_names_in_)
    if isinstance(first, ColumnTransformer):
        # The table need not have a column that the pipeline drops.
        chosen = [np.atleast_1d(columns) for _, step, columns in first.transformers_ if step != "drop"]
        if set(kept := [label for columns in chosen for label in columns.tolist()]) <= set(names):
            return tuple(label for label in names if label in kept)
    return names


def _read_by_library(
    model: Any, name: str, predict: Callable[[Any], Any], n_classes: int, inputs: Any, frame: pd.DataFrame
) -> Reading:
    books = [_Codebook(values.iloc[:0]) for _, values in frame.items()]

    def matrix(rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([book.codes(values) for book, (_, values) in zip(books, rows.items(), strict=True)])

    def ask(by_name: bool, X: np.ndarray) -> np.ndarray:
        codes = zip(frame, books, X.T.astype(np.intp), strict=True)
        rows = pd.concat({label: book.values.take(at).reset_index(drop=True) for label, book, at in codes}, axis=1)
        return _asked(name, predict, rows if by_name else rows.to_numpy(), n_classes)

    # Its own word on a few rows comes first, as trees in our form would not notice a column of the wrong kind.
    predictions, few = partial(ask, not isinstance(inputs, int)), matrix(frame.head(20))
    try:
        predictions(few)
    except InputError as error:
        if inputs is not None:
            raise
        # A model that says nothing of its columns may want an array.
        try:
            (predictions := partial(ask, False))(few)
        except InputError:
            raise error from None
    if _is_exact_in_float32(model, frame) and (trees := ensemble_of(model)):
        return Reading(lambda rows: rows.to_numpy(np.float32, na_value=np.nan).copy("C"), trees, {})
    return Reading(matrix, predictions, {})


def _is_exact_in_float32(model: Any, frame: pd.DataFrame) -> bool:
    """scikit-learn's trees round to it themselves, but its boosting on histograms does not."""
    are_numbers = all(pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes)
    return are_numbers and hasattr(model, "estimators_")


def _asked(name: str, predict: Callable[[Any], Any], rows: Any, n_classes: int) -> np.ndarray:
    try:
        answers = np.asarray(predict(rows), dtype=float).reshape(len(rows), -1)
    except MemoryError:
        raise
    except Exception as error:
        why = gist_of(error)
        raise InputError(f"{name} cannot predict these rows: {why}. Give the columns as it learned them.") from error
    if n_classes and (answers.min() < 0 or answers.max() > 1 + 1e-6):
        raise InputError(f"{name} gives raw scores and not chances. {RAW_SCORES}")
    if answers.shape[1] != (n_classes or 1):
        raise InputError(f"{name} gives {answers.shape[1]} numbers for a row. Explain a model of one target.")
    if not np.isfinite(answers).all():
        raise InputError(f"{name} gives no number for some of these rows. Leave them out, or fill their gaps.")
    return answers if n_classes else answers[:, 0]


class _Codebook:
    """Numbers a column's values as they come, so that a model gets back just what it was given, in the same type."""

    def __init__(self, values: pd.Series) -> None:
        self.values, self._lock = values, Lock()

    def codes(self, values: pd.Series) -> np.ndarray:
        with self._lock:
            known = self.values
            if isinstance(known.dtype, pd.CategoricalDtype) and known.dtype != values.dtype:
                new = pd.Index(values.dropna().unique().tolist()).difference(known.cat.categories)
                known = known.cat.add_categories(new)
                values = values.astype(object).astype(known.dtype)
            both = pd.concat([known, values], ignore_index=True)
            codes, _ = pd.factorize(both, use_na_sentinel=False)
            self.values = both.iloc[np.unique(codes, return_index=True)[1]]
        return codes[len(known) :].astype(np.float32)
