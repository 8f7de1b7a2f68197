"""A driver's effect inside one segment: as observed, and with the other drivers held equal."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..stats.averages import observed
from ..stats.bands import enough_rows
from ..stats.cuts import Cut
from ..stats.sample import Sample, class_index, clusters_of
from ..study.dataset import dataset, features
from ..study.feature import MIN_LEVEL_ROWS
from ..study.study import Study
from ..verdicts.adjusting import Adjuster
from .contrast import Way
from .pivot import Pivot


class Push(NamedTuple):
    """The segment is the pivot's `line`. The adjusted figures go with its bands, and are NaN where rows cannot tell."""

    way: Way
    pivot: Pivot
    line: int
    adjusted: np.ndarray
    adjusted_low: np.ndarray
    adjusted_high: np.ndarray

    @property
    def least_rows(self) -> int:
        return max(MIN_LEVEL_ROWS, enough_rows(int(self.pivot.rows.sum())))

    @property
    def top(self) -> int | None:
        """The highest of the bands that have `least_rows`, unless it is not clearly above any of the others."""
        seen, bands = self.pivot, np.flatnonzero(self.pivot.rows[self.line] >= self.least_rows)
        if len(bands) < 2:
            return None
        top = int(bands[seen.mean[self.line, bands].argmax()])
        return top if seen.low[self.line, top] > seen.mean[self.line, bands].min() else None


@dataclass(frozen=True)
class Within:
    """`members` are the segment's positions among the study's rows. The `equal` columns are held equal."""

    study: Study
    members: np.ndarray
    equal: tuple[str, ...]

    @cached_property
    def _adjuster(self) -> Adjuster:
        rows = dataset(self.study).rows[self.members]
        return Adjuster(features(self.study, self.equal), Sample.of(self.study, rows, index=0))

    def adjusted(self, column: str, family: Collection[str], steps: Cut) -> list[np.ndarray]:
        """The figures and the ends of their intervals. A column that is not confirmed speaks for its whole family."""
        data, adjuster = dataset(self.study), self._adjuster
        rows, sampled = data.rows[self.members], data.rows.searchsorted(adjuster.sample.rows)
        every, some = ([*map(np.flatnonzero, steps.flags(len(data.rows), at))] for at in (self.members, sampled))
        seen = observed(data.outcome, rows, every, clusters_of(self.study, rows))
        found = adjuster.adjusted([column] if column in self.equal else family, some, seen)
        return [each[:, class_index(self.study)] for each in (found.mean, found.low, found.high)]
