"""The observed outcome across two columns' bands."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..stats.averages import observed
from ..stats.cuts import Cut, along, finely
from ..stats.sample import class_index, clusters_of
from ..stats.variance import explained_by
from ..study.dataset import dataset, features
from ..study.feature import GAP, MIN_LEVEL_ROWS
from ..study.study import Study

# A few bands hide something if finer ones explain this many times as much.
HIDES = 1.2
# Of two swings, the greater must be this many times the lesser to be called greater.
GREATER = 1.2
# A line that gives back this much of its swing, beyond its noise, does not go one way.
TURN = 0.25
# The correlation under which two lines of observed averages look opposite to a reader.
SEEN_OPPOSITE = -0.3
# In 95% margins. Among gaps as clear as this, the largest is the one to quote.
BEYOND_DOUBT = 3.0


class Corners(NamedTuple):
    """Four cells of a pivot. `clarity` is the `gap` between the two lines' steps, over its 95% margin."""

    lines: tuple[int, int]
    bands: tuple[int, int]
    gap: float
    clarity: float


@dataclass(frozen=True)
class Pivot:
    """The arrays are `by_labels` × `labels`, in the target's own units. An empty cell has NaN."""

    column: str
    labels: tuple[str, ...]
    ordered: int
    by: str
    by_labels: tuple[str, ...]
    rows: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    # Whether the column has more values than `labels` holds.
    is_partial: bool = False

    def only(self, lines: list[int]) -> "Pivot":
        arrays = {name: getattr(self, name)[lines] for name in ("rows", "mean", "low", "high")}
        return replace(self, by_labels=tuple(self.by_labels[at] for at in lines), **arrays)

    @property
    def least_rows(self) -> int:
        return max(min(MIN_LEVEL_ROWS, int(self.rows.max()) // 2), 1)

    @property
    def solid(self) -> np.ndarray:
        """The cells with rows enough to be drawn and quoted."""
        return self.rows >= self.least_rows

    @property
    def _valued(self) -> np.ndarray:
        """A swing is over the column's values, and a gap is none."""
        return self.solid & (np.array(self.labels) != GAP)

    def ends(self, line: int) -> tuple[int, int]:
        """The line's lowest band and its highest."""
        bands = np.flatnonzero(self._valued[line])
        return int(bands[self.mean[line, bands].argmin()]), int(bands[self.mean[line, bands].argmax()])

    def corners(self) -> Corners | None:
        """Where two lines most clearly fail to run side by side."""
        noise, solid, found = self.high / 2 - self.low / 2, self.solid, []
        for lines in combinations(range(len(self.by_labels)), 2):
            apart, doubt = np.diff(self.mean[list(lines)], axis=0)[0], np.hypot(*noise[list(lines)])
            for a, b in combinations(np.flatnonzero(solid[list(lines)].all(axis=0)).tolist(), 2):
                gap = abs(apart[a] - apart[b])
                found.append(Corners(lines, (a, b), gap, gap / (np.hypot(*doubt[[a, b]]) or 1e-300)))
        return max(found, key=lambda each: (min(each.clarity, BEYOND_DOUBT), each.gap), default=None)

    def swings_more(self, line: int, other: int) -> bool:
        """From lowest to highest: over each line's own bands, and over those that both have."""
        solid, lines = self._valued, (line, other)
        if (both := solid[line] & solid[other]).sum() < 2:
            return False
        swings = [[np.ptp(self.mean[at, both if shared else solid[at]]) for at in lines] for shared in (False, True)]
        return all(more > GREATER * less for more, less in swings)

    def by_swing(self, one: int, other: int) -> tuple[int, int]:
        """The line that swings more comes first. It gives way to any third that swings more still."""
        more, less = (other, one) if self.swings_more(other, one) else (one, other)
        for line in range(len(self.by_labels)) if self.swings_more(more, less) else ():
            more = line if self.swings_more(line, more) and self.swings_more(line, less) else more
        return more, less

    def turns(self, line: int) -> bool:
        """Whether the line clearly both rises and falls along the scale."""
        bands = np.flatnonzero(self.solid[line, : self.ordered])
        if len(bands) < 3:
            return False
        mean, noise = self.mean[line, bands], (self.high / 2 - self.low / 2)[line, bands]
        least = np.maximum(TURN * np.ptp(mean), np.hypot(noise, noise[:, None]))
        return all(np.triu(sign * (mean - mean[:, None]) > least).any() for sign in (1, -1))

    def opposed(self) -> bool:
        """Whether the first two lines run against each other."""
        if (both := self.solid[:2].all(axis=0)).sum() < 2:
            return False
        lines = self.mean[:2, both] / (np.abs(self.mean[:2, both]).max() or 1)
        # Each band counts by the root of its rows, so that one huge band does not decide alone.
        spread = np.cov(lines, aweights=np.sqrt(self.rows[:2, both].min(axis=0)))
        return bool(spread[0, 1] < SEEN_OPPOSITE * np.sqrt(spread[0, 0] * spread[1, 1]))


def steps_for(study: Study, column: str, lines: Cut) -> Cut:
    """A few bands of the column, unless they would hide a peak in these lines."""
    data, [feature] = dataset(study), features(study, [column])
    few, many = along(feature, data.rows), finely(feature, data.rows)
    line = lines.places(len(data.rows))
    inside = line >= 0
    if not len(few.labels) < len(many.labels) <= inside.sum() / (MIN_LEVEL_ROWS * len(lines.labels)):
        return few
    cells = [line, *((each.places(len(line)) + 1) * len(lines.labels) + line for each in (few, many))]
    alone, coarse, fine = (explained_by(codes[inside], data.outcome, data.rows[inside]) for codes in cells)
    luck = 3 * np.sqrt(2 * len(many.labels) * len(lines.labels)) / inside.sum() * (1 - fine)
    return many if fine - alone > HIDES * max(coarse - alone, 0) + luck else few


def pivot(study: Study, column: str, by: str, lines: Cut, steps: Cut | None = None) -> Pivot:
    """Of all the study's rows, which `lines` cuts. So do the column's `steps`, if they are known already."""
    data, steps = dataset(study), steps or steps_for(study, column, lines)
    cells, clusters = [], clusters_of(study, data.rows)
    for line in lines.members:
        inside = np.zeros(len(data.rows), bool)
        inside[line] = True
        cells += [step[inside[step]] for step in steps.members]
    seen, shape, index = observed(data.outcome, data.rows, cells, clusters), (len(lines.labels), -1), class_index(study)
    mean, low, high = (each[:, index].reshape(shape) for each in (seen.mean, seen.low, seen.high))
    [feature], rows = features(study, [column]), seen.rows.reshape(shape)
    is_partial = not (feature.is_ordered or feature.options) and sum(map(len, steps.members)) < len(data.rows)
    return Pivot(column, steps.labels, steps.ordered, by, lines.labels, rows, mean, low, high, is_partial)
