"""Columns to the float32 matrix that models take. Whatever is learned comes from training rows."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..stats.level_means import LevelMeans
from ..study.calendar_parts import PARTS
from ..study.feature import LONG_CATEGORY, MIN_LEVEL_ROWS, Feature, finite, level_map
from ..study.outcome import Outcome

Part = Callable[[Feature], np.ndarray]


class Encoder:
    """`slots` gives each feature's matrix columns: one, or several for a date, a multi-select and some categories."""

    # The slots that were learned from the outcome, each with what the training rows get in it.
    _cross_fitted: Sequence[tuple[int, np.ndarray]] = ()

    def __init__(self, features: Sequence[Feature], outcome: Outcome, train: np.ndarray) -> None:
        self.features, self._train = list(features), train
        self.slots: dict[str, list[int]] = {}
        self.width = 0
        self._parts = {feature.name: _learn(feature, outcome, train) for feature in features}
        for name, parts in self._parts.items():
            self.slots[name] = list(range(self.width, self.width + len(parts)))
            self.width += len(parts)
        parts_in_order = enumerate(part for parts in self._parts.values() for part in parts)
        self._cross_fitted = [(at, part.cross_fitted) for at, part in parts_in_order if isinstance(part, LevelMeans)]
        self._option_slots = {
            option: [slot] for f in features for option, slot in zip(f.option_names, self.slots[f.name], strict=False)
        }

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        """For rows that the model does not learn from."""
        return self.encoded(self.features, rows)

    def encoded(self, features: Sequence[Feature], rows: np.ndarray | None = None) -> np.ndarray:
        """Of the same columns in any table."""
        encoded = np.empty((len(features[0].values if rows is None else rows), self.width), np.float32)
        for whole in features:
            feature = whole if rows is None else whole.at(rows)
            for slot, part in zip(self.slots[feature.name], self._parts[feature.name], strict=True):
                encoded[:, slot] = part(feature)
        return encoded

    def training_matrix(self) -> np.ndarray:
        """No row's encoding has seen that row's own outcome."""
        encoded = self.matrix(self._train)
        for slot, values in self._cross_fitted:
            encoded[:, slot] = values
        return encoded

    def unseen_matrix(self, rows: np.ndarray) -> np.ndarray:
        """The same, for any rows."""
        encoded = self.matrix(rows)
        for slot, values in self._cross_fitted:
            _, here, there = np.intersect1d(rows, self._train, return_indices=True)
            encoded[here, slot] = values[there]
        return encoded

    def slots_of(self, names: Sequence[str]) -> list[int]:
        """Of features, or of a multi-select's options."""
        return [slot for name in names for slot in self.slots.get(name) or self._option_slots[name]]

    @property
    def code_slots(self) -> list[int]:
        """The matrix columns whose numbers only name a level."""
        coded = [f.name for f in self.features if not f.is_ordered and not f.options]
        return self.slots_of([name for name in coded if not isinstance(self._parts[name][0], LevelMeans)])


def _learn(feature: Feature, outcome: Outcome, train: np.ndarray) -> list[Part]:
    if feature.steps:
        # Off the scale, "Refused" and "Unknown" would be one gap. All but one of them get a flag.
        sizes = np.bincount(feature.values[train])[feature.steps :]
        off_scale = feature.steps + np.flatnonzero(sizes >= MIN_LEVEL_ROWS)
        return [_steps, *(partial(_is_level, code) for code in off_scale[1:] if feature.off_scale_apart)]
    if feature.ticks is not None:
        return [partial(_ticked, option) for option in range(len(feature.options))]
    if feature.kind == "category":
        if feature.pooled or np.count_nonzero(np.bincount(feature.values[train])) <= LONG_CATEGORY:
            return [partial(_coded, level_map(feature, train))]
        return [*LevelMeans.for_each_output(feature, outcome, train)]
    seen = feature.numbers(train)
    seen = seen[~np.isnan(seen)]
    if feature.kind == "date":
        calendar = [partial(_of_date, part) for part in PARTS if len(seen) and np.ptp(part(seen))]
        return [partial(_rank, np.unique(seen)), *calendar]
    return [_plain] if _fits_float32(seen) else [partial(_rank, np.unique(seen))]


def _fits_float32(seen: np.ndarray) -> bool:
    """Trees round to float32 and ignore steps under 1e-7. Ranks keep the order where that would lose it."""
    if not len(seen):
        return True
    size = float(np.abs(seen).max())
    if size > 1e30:
        return False
    some = np.sort(seen[:2000])
    # np.quantile gives the same, at several times the cost.
    low, high = np.interp([0.1 * (len(some) - 1), 0.9 * (len(some) - 1)], np.arange(len(some)), some)
    spread = (high - low) or np.ptp(seen)
    return bool(spread == 0 or spread > max(1e-4, max(abs(low), abs(high)) * 1e-4))


def _steps(feature: Feature) -> np.ndarray:
    return feature.as_numbers(feature.values)


def _is_level(code: int, feature: Feature) -> np.ndarray:
    return feature.values == code


def _ticked(option: int, feature: Feature) -> np.ndarray:
    assert feature.ticks is not None
    return feature.ticks[:, option].take(feature.values)


def _coded(codes: np.ndarray, feature: Feature) -> np.ndarray:
    return codes.take(feature.values, mode="clip")


def _plain(feature: Feature) -> np.ndarray:
    return np.clip(finite(feature.values), -1e30, 1e30)


def _rank(seen: np.ndarray, feature: Feature) -> np.ndarray:
    return np.where(np.isfinite(feature.values), np.searchsorted(seen, feature.values), np.nan)


def _of_date(part: Callable[[np.ndarray], np.ndarray], feature: Feature) -> np.ndarray:
    return part(feature.values)
