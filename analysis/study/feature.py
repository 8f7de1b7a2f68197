"""A column as arrays, in the form that models and measures read."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ..tables import column_kind, convert

LONG_CATEGORY = 12
MIN_LEVEL_ROWS = 10
GAP = "(missing)"
EMPTY = {"number": "float64", "category": "category", "date": "datetime64[us]"}


@dataclass(frozen=True)
class Feature:
    """One value per table row: numbers, days since 1970, or codes into `levels` (a gap is a level).

    The first `steps` levels of an ordered scale are on it, lowest first. In a multi-select column, a level is a
    whole answer, and `ticks[level, option]` says which of the `options` it holds.
    """

    name: str
    kind: Literal["number", "category", "date"]
    values: np.ndarray
    levels: tuple[str, ...] = ()
    steps: int = 0
    options: tuple[str, ...] = ()
    ticks: np.ndarray | None = None
    # Whether the model gets plain codes with the rare levels pooled, however many levels there are.
    pooled: bool = False
    off_scale_apart: bool = False
    is_probe: bool = False

    @classmethod
    def of(cls, column: pd.Series) -> "Feature":
        name, kind = str(column.name), column_kind(column)
        if kind == "number":
            return cls(name, "number", column.to_numpy())
        if kind == "date":
            return cls(name, "date", (column.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
        labels = convert(column, "category").cat
        codes, levels = labels.codes.to_numpy(), tuple(labels.categories)
        if GAP in levels:  # the file's own word for a gap is the same as ours
            codes = np.where(codes < 0, codes.dtype.type(levels.index(GAP)), codes)
        elif (codes < 0).any():
            # pandas keeps a code spare in the type that it chooses.
            codes, levels = np.where(codes < 0, codes.dtype.type(len(levels)), codes), (*levels, GAP)
        return cls(name, "category", codes, levels)

    @property
    def is_ordered(self) -> bool:
        return self.kind != "category" or self.steps > 0

    @property
    def option_names(self) -> tuple[str, ...]:
        """What a multi-select column's options are called among other columns."""
        return tuple(f"{self.name}: {option}" for option in self.options)

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        """The values as floats, or a scale's steps from 1. Infinities, and levels off the scale, are gaps."""
        return self.as_numbers(self.values[rows])

    def as_numbers(self, values: np.ndarray) -> np.ndarray:
        return np.where(values < self.steps, values + 1.0, np.nan) if self.steps else finite(values)

    def on(self, column: pd.Series) -> "Feature":
        """The same column in another table. Known levels keep their codes, and new ones come after them."""
        other = Feature.of(convert(column, self.kind) if column.notna().any() else column.astype(EMPTY[self.kind]))
        if self.kind != "category":
            return replace(self, values=other.values)
        levels, ticks = tuple(dict.fromkeys([*self.levels, *other.levels])), self.ticks
        if ticks is not None:
            chosen = [re.compile(rf"(?<!\w){re.escape(option)}(?!\w)") for option in self.options]
            ticks = np.vstack([ticks, *([bool(each.search(new)) for each in chosen] for new in levels[len(ticks) :])])
        codes = pd.Index(levels).get_indexer(other.levels)[other.values]
        return replace(self, values=codes, levels=levels, ticks=ticks)

    def at(self, rows: np.ndarray) -> "Feature":
        """The same column in a table of only these rows."""
        return replace(self, values=self.values[rows])


def finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), values, np.nan)


def level_map(feature: Feature, rows: np.ndarray) -> np.ndarray:
    """Each level's code, and one more for any new level. That, and rare ones in a long category, share the last."""
    sizes = np.bincount(feature.values[rows], minlength=len(feature.levels) + 1)
    kept = sizes >= (MIN_LEVEL_ROWS if np.count_nonzero(sizes) > LONG_CATEGORY else 1)
    return np.where(kept, np.cumsum(kept) - 1, kept.sum())
