"""A LightGBM or XGBoost model that needs neither library: its trees, and how it reads a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError, nearest_name_hint
from ..tables.values.cells import clean
from .ensemble import Ensemble
from .foreign_trees import Coding

Levels = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Column:
    """One of a model's inputs."""

    name: str | None  # None if the model was fitted on an array.
    coding: Coding
    is_category: bool = False
    levels: Levels | None = None  # Those of a pandas category: the model knows each by its position.
    highest: float = np.inf  # The largest number or position in training.
    # XGBoost cuts the spelling of its levels short unless it is ASCII. Then only their count and its start are known.
    cut_levels: tuple[int, bytes] | None = None
    lost_levels: bool = False  # XGBoost before 3.1 kept no levels of a pandas category.

    @property
    def is_used(self) -> bool:
        return len(self.coding.marks) > 0


@dataclass(frozen=True, eq=False)
class Booster:
    """`ensemble(matrix(table))` is what the library predicts: a number for each row, or rows × classes chances.

    The classes are 0, 1 and so on, as neither library's files keep their labels.
    """

    library: str
    ensemble: Ensemble
    inputs: tuple[Column, ...]
    n_classes: int  # 0 for a number.
    precision: type = np.float64  # In which the library compares and adds.
    missing: float = np.nan  # One more number that stands for a gap.
    loose_levels: tuple[Levels, ...] = ()  # LightGBM lists levels in order, without saying whose they are.

    def __call__(self, table: pd.DataFrame | np.ndarray) -> np.ndarray:
        return self.ensemble(self.matrix(table))

    @property
    def names(self) -> tuple[str, ...] | None:
        names = tuple(column.name for column in self.inputs if column.name is not None)
        return names or None

    def columns_in(self, frame: pd.DataFrame) -> list[Any]:
        """The frame's name for each of the model's columns. A model without names takes all, in order."""
        if self.names is None:
            self._check_width(frame)
            return list(frame.columns)
        # LightGBM writes an underscore for a space.
        own = {str(name).replace(" ", "_"): name for name in frame} | {str(name): name for name in frame}
        if absent := [name for name in self.names if name not in own]:
            listed = ", ".join(f'"{name}"' for name in absent[:8]) + (", …" if len(absent) > 8 else "")
            spare = [name for name in own if name not in self.names]
            hint = nearest_name_hint(absent[0], spare) if spare else ""
            raise InputError(
                f"The model needs the column{'s' * (len(absent) > 1)} {listed}, which the table does not have."
                + f" {hint}" * hint.startswith("Did")
            )
        return [own[name] for name in self.names]

    def by_position(self) -> "Booster":
        return replace(self, inputs=tuple(replace(column, name=None) for column in self.inputs))

    def rounding_as_its_library(self) -> Ensemble:
        """For ties to fall the library's way. An ensemble adds in the precision of its start."""
        boosting = self.ensemble.boosting
        assert boosting
        return replace(self.ensemble, boosting=replace(boosting, start=boosting.start.astype(self.precision)))

    def bound_to(self, frame: pd.DataFrame) -> "Booster":
        """The model with what its file leaves open settled by this table, so that any few rows are read alike."""
        columns = [frame[name] for name in self.columns_in(frame)]
        if any(isinstance(values, pd.DataFrame) for values in columns):
            raise InputError("The table has two columns with the name of one that the model needs. Rename one.")
        owned = _owners(self.loose_levels, self.inputs, columns)
        inputs = tuple(
            replace(
                column, levels=owned.get(at, _levels(column, values) if self.library == "XGBoost" else column.levels)
            )
            for at, (column, values) in enumerate(zip(self.inputs, columns, strict=True))
        )
        return replace(self, inputs=inputs, loose_levels=())

    def matrix(self, table: pd.DataFrame | np.ndarray) -> np.ndarray:
        """Float32 codes for the ensemble, a column for each input. An array holds categories by their positions."""
        if isinstance(table, pd.DataFrame):
            pairs = zip(self.bound_to(table).inputs, self.columns_in(table), strict=True)
            columns: Any = [_numbers(column, table[name]) for column, name in pairs]
        else:
            self._check_width(table)
            columns = table.T
        codes = np.empty((len(table), len(self.inputs)), dtype=np.float32)
        for at, (column, values) in enumerate(zip(self.inputs, columns, strict=True)):
            with np.errstate(over="ignore"):
                numbers: np.ndarray = np.asarray(values, dtype=self.precision)
            is_gap = numbers == self.precision(self.missing)
            codes[:, at] = column.coding(np.where(is_gap, np.nan, numbers.astype(np.float64)))
        return codes

    def _check_width(self, table: pd.DataFrame | np.ndarray) -> None:
        if table.shape[1:] != (len(self.inputs),):
            raise InputError(
                f"The model takes {len(self.inputs)} columns by position, and the table has {table.shape[-1]}. "
                "Give it just those columns, in the order in which it was fitted."
            )


def _owners(lists: Sequence[Levels], inputs: Sequence[Column], columns: Sequence[pd.Series]) -> dict[int, Levels]:
    """The column of each list of levels: the likeliest choice that keeps their order."""
    if not lists:
        return {}
    categories = [at for at, values in enumerate(columns) if isinstance(values.dtype, pd.CategoricalDtype)]
    if len(categories) == len(lists):  # LightGBM's own rule.
        return dict(zip(categories, lists, strict=True))
    seen = [set(_spellings(values.dropna().unique()[:100])) for values in columns]
    is_text = [not pd.api.types.is_numeric_dtype(values) for values in columns]
    totals = np.zeros((len(lists) + 1, len(columns) + 1))
    totals[1:] = -np.inf
    for row, levels in enumerate(lists, start=1):
        spelled = set(_spellings(levels))
        for at, column in enumerate(inputs):
            fit = 2.0 * column.is_category + is_text[at] - 8 * (len(levels) <= column.highest < np.inf)
            fit += 2 * len(spelled & seen[at]) / max(len(seen[at]), 1)
            totals[row, at + 1] = max(totals[row, at], totals[row - 1, at] + fit)
    owned, end = {}, len(columns) + 1
    for row in range(len(lists), 0, -1):
        end = int(totals[row, :end].argmax())
        owned[end - 1] = lists[row - 1]
    return owned


def _levels(column: Column, values: pd.Series) -> Levels | None:
    is_category = isinstance(values.dtype, pd.CategoricalDtype)
    if column.levels is None and column.cut_levels:
        count, start = column.cut_levels
        levels = tuple(values.astype("category").cat.categories)
        if len(levels) != count or not "".join(map(str, levels)).encode().startswith(start):
            raise InputError(
                f'XGBoost did not save the levels of "{values.name}" in full, as some are not plain ASCII. '
                f"The table must have the same {count} levels as in training, in the same order."
            )
        return levels
    if column.levels is None and column.is_category and is_category:
        return tuple(values.cat.categories)  # A model that kept no levels reads a category's own positions.
    return column.levels


def _numbers(column: Column, values: pd.Series) -> np.ndarray:
    if not column.is_used:
        return np.zeros(len(values))
    if column.levels is None:
        try:
            return values.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            raise InputError(
                f'The model reads "{values.name}" as numbers, and keeps no levels to turn its text into them. '
                "Give the column as it was encoded for training."
            ) from None
    at, distinct = pd.factorize(values)
    positions = np.append(_positions(column.levels, distinct), -1)[at]
    return np.where(positions < 0, np.nan, positions)


def _positions(levels: Levels, values: Any) -> np.ndarray:
    """−1 for a value that is no level. A file and a table may spell one level as 1, 1.0 and " 1"."""
    exact, spelled = ({level: at for at, level in enumerate(each)} for each in (levels, _spellings(levels)))
    pairs = zip(values, _spellings(values), strict=True)
    return np.array([exact.get(value, spelled.get(spelling, -1)) for value, spelling in pairs], dtype=np.int64)


def _spellings(values: Any) -> list[str]:
    texts = pa.array([str(value).encode(errors="replace") for value in values], pa.large_string())
    return [text.removesuffix(".0") for text in clean(texts).to_pylist()]
