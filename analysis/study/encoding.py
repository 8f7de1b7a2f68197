"""Columns to the float32 matrix that trees take. Whatever is learned comes from training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from ..tables import column_kind, convert

LONG_CATEGORY = 12
MIN_LEVEL_ROWS = 10
GAP = "(missing)"


@dataclass(frozen=True)
class Feature:
    """One value per table row: numbers, days since 1970, or codes into `levels` (a gap is a level)."""

    name: str
    kind: Literal["number", "category", "date"]
    values: np.ndarray
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: pd.Series) -> "Feature":
        name, kind = str(column.name), column_kind(column)
        if kind == "number":
            return cls(name, "number", column.to_numpy())
        if kind == "date":
            return cls(name, "date", (column.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
        labels = convert(column, "category").cat if kind == "text" else column.cat
        codes, levels = labels.codes.to_numpy(), tuple(labels.categories)
        if (codes < 0).any():
            codes, levels = np.where(codes < 0, np.int32(len(levels)), codes), (*levels, GAP)
        return cls(name, "category", codes, levels)

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        """The values as floats, with infinities as gaps."""
        return finite(self.values[rows])

    def pooled_codes(self, rows: np.ndarray) -> np.ndarray:
        return level_map(self, rows)[self.values[rows]]


def finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), values, np.nan)


def level_map(feature: Feature, rows: np.ndarray) -> np.ndarray:
    """Each level's code. Unseen levels, and rare ones in a long category, share the last code."""
    sizes = np.bincount(feature.values[rows], minlength=len(feature.levels))
    kept = sizes >= (MIN_LEVEL_ROWS if np.count_nonzero(sizes) > LONG_CATEGORY else 1)
    return np.where(kept, np.cumsum(kept) - 1, kept.sum())


class Encoder:
    """`slots` gives each feature's matrix columns: one, or several for a date."""

    def __init__(self, features: Sequence[Feature], train: np.ndarray) -> None:
        self.features = list(features)
        self.slots: dict[str, list[int]] = {}
        self.width = 0
        self._parts = {feature.name: _learn(feature, train) for feature in features}
        for name, parts in self._parts.items():
            self.slots[name] = list(range(self.width, self.width + len(parts)))
            self.width += len(parts)

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        encoded = np.empty((len(rows), self.width), np.float32)
        for feature in self.features:
            self.fill(encoded, feature.name, feature.values[rows])
        return encoded

    def fill(self, encoded: np.ndarray, name: str, values: np.ndarray) -> None:
        """Write one feature's values into its columns of `encoded`."""
        for slot, part in zip(self.slots[name], self._parts[name], strict=True):
            encoded[:, slot] = part(values)

    def slots_of(self, names: Sequence[str]) -> list[int]:
        return [slot for name in names for slot in self.slots[name]]


def _learn(feature: Feature, train: np.ndarray) -> list[Callable[[np.ndarray], np.ndarray]]:
    if feature.kind == "category":
        return [level_map(feature, train).take]
    seen = feature.numbers(train)
    seen = seen[~np.isnan(seen)]
    if feature.kind == "date":
        calendar = [part for part in (_month, _weekday, _hour) if len(seen) and np.ptp(part(seen))]
        return [partial(_rank, np.unique(seen)), *calendar]
    return [_plain] if _fits_float32(seen) else [partial(_rank, np.unique(seen))]


def _fits_float32(seen: np.ndarray) -> bool:
    """Trees round to float32 and ignore steps under 1e-7. Ranks keep the order where that would lose it."""
    if not len(seen):
        return True
    size = float(np.abs(seen).max())
    if size > 1e30:
        return False
    low, high = np.quantile(seen[:2000], [0.1, 0.9])
    spread = (high - low) or np.ptp(seen)
    return bool(spread == 0 or spread > max(1e-4, max(abs(low), abs(high)) * 1e-4))


def _plain(values: np.ndarray) -> np.ndarray:
    return np.clip(finite(values), -1e30, 1e30)


def _rank(seen: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), np.searchsorted(seen, values), np.nan)


def _month(days: np.ndarray) -> np.ndarray:
    months = np.floor(np.nan_to_num(days)).astype("datetime64[D]").astype("datetime64[M]").astype(int)
    return np.where(np.isnan(days), np.nan, months % 12)


def _weekday(days: np.ndarray) -> np.ndarray:
    # 1970 began on a Thursday; Monday is 0, which keeps the weekend together.
    return (np.floor(days) + 3) % 7


def _hour(days: np.ndarray) -> np.ndarray:
    return np.floor(days % 1 * 24 + 1e-6)
