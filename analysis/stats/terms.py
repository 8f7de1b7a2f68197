"""A column as the terms of a regression: a broken line for a number, and a flag for each level of a category."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..study.calendar_parts import cycles_of
from ..study.feature import Feature
from .level_means import LevelMeans
from .sample import Sample

MOST_COLUMNS, ROWS_PER_COLUMN = 30, 15
COARSE_LEVELS, FINE_LEVELS = 8, 30
FEWEST_ROWS, ROWS_PER_FLAG = 5, 40
TAIL = 0.01


@dataclass(frozen=True)
class Terms:
    """Rows × terms. `fine` follows the column's own effect closely. `coarse` is centred, to multiply with others.

    An ordered column also has a straight `line`. A long category's last `n_means` fine terms are its levels' outcomes.
    A date's last fine terms are its `cycles`: a flag for each month, weekday and hour.
    """

    fine: np.ndarray
    coarse: np.ndarray
    line: np.ndarray | None = None
    n_means: int = 0
    cycles: tuple[int, ...] = ()

    def at(self, places: np.ndarray | slice) -> "Terms":
        line = None if self.line is None else self.line[places]
        return replace(self, fine=self.fine[places], coarse=self.coarse[places], line=line)

    @property
    def smooth_and_cycles(self) -> list[np.ndarray]:
        """The fine terms in parts."""
        return np.hsplit(self.fine, self.fine.shape[1] - np.cumsum(self.cycles[::-1], dtype=int)[::-1])

    @classmethod
    def of_groups(cls, group: np.ndarray) -> "Terms":
        flags = whitened(group[:, None] == np.unique(group))
        return cls(flags, flags)


def room_for_columns(sample: Sample) -> int:
    return int(np.clip(len(sample.y) // ROWS_PER_COLUMN, 2, MOST_COLUMNS))


def terms_of(features: Sequence[Feature], sample: Sample) -> dict[str, Terms]:
    """With few rows for each column, the lines get fewer bends. A column that does not vary is left out."""
    n = len(sample.y)
    pieces = 2 if n < 300 else 3
    refinement = int(np.clip(n // (8 * pieces * max(len(features), 1)), 1, 3))
    found = {
        feature.name: _line(feature.numbers(sample.rows).astype(float), pieces, refinement)
        if feature.is_ordered
        else _flags(feature, sample)
        for feature in features
    }
    for date in (feature for feature in features if feature.kind == "date"):
        cycles = [_flags(cycle, sample, FINE_LEVELS).fine for cycle in cycles_of(date, sample.rows)]
        cycles = [flags for flags in cycles if flags.shape[1] > 1]
        fine = np.hstack([found[date.name].fine, *cycles])
        found[date.name] = replace(found[date.name], fine=fine, cycles=tuple(flags.shape[1] for flags in cycles))
    return {name: terms for name, terms in found.items() if terms.coarse.shape[1]}


def whitened(columns: np.ndarray) -> np.ndarray:
    """The same span less the constant, as uncorrelated columns of variance 1."""
    centred = columns - columns.mean(axis=0)
    sizes, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = sizes > 1e-9
    return centred @ (axes[:, kept] / np.sqrt(sizes[kept]))


def to_axes(gram: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """What turns columns with these products into orthonormal axes, less any that is tiny beside their `lengths`."""
    scale = 1 / np.sqrt(np.where(lengths > 0, lengths, np.inf))
    sizes, axes = np.linalg.eigh(gram * scale * scale[:, None])
    kept = sizes > 1e-8
    return scale[:, None] * axes[:, kept] / np.sqrt(sizes[kept])


def product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def _line(values: np.ndarray, pieces: int, refinement: int) -> Terms:
    gaps = np.isnan(values)
    # Halved, so that no difference between two values overflows.
    values = values / 2
    known = np.sort(values[~gaps]) if not gaps.all() else np.zeros(1)
    coarse = knots_of(known, pieces)
    fine = np.unique([known[0], known[-1], *coarse, *knots_of(known, pieces * refinement)])
    line = np.interp(values, fine, np.arange(len(fine)))
    line = np.where(gaps, line[~gaps].mean(), line) if len(fine) > 1 else gaps * 1.0
    return Terms(_hats(values, fine, gaps), whitened(_hats(values, coarse, gaps)), line[:, None])


def knots_of(known: np.ndarray, pieces: int) -> np.ndarray:
    """Evenly spaced by rows, short of the extremes. Where one value holds most rows, by the other rows."""
    distinct, sizes = np.unique(known, return_counts=True)
    if len(distinct) <= pieces + 1:
        return distinct
    below = np.cumsum(np.minimum(sizes, max(1, (len(known) - sizes.max()) // pieces)))
    return np.unique(distinct[np.searchsorted(below, np.linspace(TAIL, 1 - TAIL, pieces + 1) * below[-1])])


def _hats(values: np.ndarray, knots: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    place = np.where(gaps, 0, np.interp(values, knots, np.arange(len(knots))))
    hats = np.maximum(1 - np.abs(place[:, None] - np.arange(1, len(knots))), 0)
    return np.column_stack([hats, gaps]) if gaps.any() else hats


def _flags(feature: Feature, sample: Sample, fewest: int = COARSE_LEVELS) -> Terms:
    codes = feature.values[sample.rows]
    sizes = np.bincount(codes, minlength=len(feature.levels)) if feature.ticks is None else feature.ticks[codes].sum(0)
    # In comments, the commonest words say the least.
    most = (
        max(len(codes) // ROWS_PER_COLUMN, fewest)
        if feature.vocabulary
        else np.clip(len(codes) // ROWS_PER_FLAG, fewest, FINE_LEVELS)
    )
    common = np.argsort(-sizes, kind="stable")[:most]
    common = common[sizes[common] >= FEWEST_ROWS]
    flags = (codes[:, None] == common if feature.ticks is None else feature.ticks[:, common][codes]).astype(float)
    fine = flags
    # Another column's flags can single out a few leftover rows, whose means would then give their own folds away.
    is_long = np.count_nonzero(sizes) > len(common) + 1 and len(codes) - sizes[common].sum() >= ROWS_PER_FLAG
    if feature.ticks is None and not feature.steps and is_long:
        means = LevelMeans.for_each_output(feature, sample.outcome, sample.rows)
        # Beside its level's flag, the mean of the other folds would give a row's own fold away.
        unflagged = ~np.isin(codes, common)
        fine = np.column_stack([flags, *(each.cross_fitted * unflagged for each in means)])
    return Terms(fine, whitened(flags[:, :COARSE_LEVELS]), n_means=fine.shape[1] - flags.shape[1])
