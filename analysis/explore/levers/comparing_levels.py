"""The difference between two levels of a lever, and the rows that it holds for."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...stats.cuts import across
from ...stats.sample import Sample
from ...stats.standard_error import Error, Estimate, standard_error
from ...study.feature import MIN_LEVEL_ROWS, Feature
from ...verdicts.adjusting import MOST_UNLIKE, Overlap, Standing, standing

# The figure is for all the rows, unless that makes its variance this many times what the best part of them has.
# Where a few rows would have to stand in for all, that is less affordable.
COST_OF_ALL, COST_WITH_FEW, FEW_ROWS = 2.0, 1.25, 100
# A part must be this much of all the rows, or of one of the two levels' rows.
LEAST_PART, LEAST_OF_A_LEVEL = 0.25, 0.6
# However many the rows, the models may miss about this share of what they adjust for.
MISFIT = 0.02
# Of naming some group for which the difference is larger, when it is the same for all.
FALSE_GROUP = 0.02
# Two groups' differences must be this far apart, beside the larger of them.
LEAST_APART = 0.2
ROWS_IN_A_GROUP = 25


class Gap(NamedTuple):
    """The outcome `at` a level, less that at the reference. All are in units of the comparison's `scale`."""

    value: float
    error: Error
    at: float
    pulls: np.ndarray
    # The variance that the pulls leave out.
    unseen: float


class Part(NamedTuple):
    label: str
    rows: int
    difference: Estimate


class ForWhom(NamedTuple):
    """The difference in each band of a column. Those of the `ends` are apart beyond chance."""

    column: str
    parts: tuple[Part, ...]
    ends: tuple[int, int]


class Comparison:
    """Of levels, by their `overlaps` on a sample."""

    def __init__(self, sample: Sample, overlaps: dict[int, Overlap]) -> None:
        self.sample, self._overlaps = sample, overlaps
        y = sample.in_own_units[:, sample.index]
        # The square of a huge amount overflows.
        self.scale = float(np.abs(y).max()) or 1.0
        self._y = y / self.scale

    @classmethod
    def plain(cls, sample: Sample, places: np.ndarray) -> "Comparison":
        """With nothing held equal."""
        alike = np.ones(len(places))
        nothing = np.broadcast_to(0.0, (len(places), sample.index + 1))
        return cls(sample, {int(at): Overlap(np.flatnonzero(places == at), alike, nothing) for at in np.unique(places)})

    def estimate(self, gap: Gap) -> Estimate:
        most = float(np.ptp(self._y))
        return Estimate(*(self.scale * float(np.clip(end, -most, most)) for end in gap.error.around(gap.value)))

    def comparable(self, level: int, reference: int) -> np.ndarray | None:
        """Flags the rows that could well have had either (Crump, Hotz, Imbens and Mitnik). None if hardly any could."""
        if not {level, reference} <= self._overlaps.keys():
            return None
        sides, shares = (
            [self._overlaps[at] for at in (level, reference)],
            self.sample.weights / self.sample.weights.sum(),
        )
        with np.errstate(divide="ignore"):
            costs = 1 / sides[0].chances + 1 / sides[1].chances
        steps, places = np.unique(costs, return_inverse=True)
        known, sizes = np.isfinite(steps), np.bincount(places, shares)
        if not known.any():
            return None
        steps, sizes = steps[known], sizes[known]
        variances = np.cumsum(sizes * steps) / np.cumsum(sizes) ** 2
        # The model alone speaks for the rows that one level has none like, which `standing` charges for.
        unlike = 1 - sizes.sum()
        of_all = variances[-1] + (unlike / 2) ** 2 / (shares @ shares)
        allowed = COST_OF_ALL if len(shares) / variances[-1] >= FEW_ROWS else COST_WITH_FEW
        if unlike <= MOST_UNLIKE and of_all <= allowed * variances.min():
            return np.ones(len(shares), bool)
        among = costs <= steps[variances.argmin()]
        inside = [among[side.group] for side in sides]
        if shares @ among < LEAST_PART and max(each.mean() for each in inside) < LEAST_OF_A_LEVEL:
            return None
        has_rows = all(each.any() for each in inside)
        is_enough = has_rows and min(self._standing(at, among).worth for at in (level, reference)) >= MIN_LEVEL_ROWS
        return among if is_enough else None

    def gap(self, level: int, reference: int, among: np.ndarray) -> Gap:
        first, second = sides = [self._standing(at, among) for at in (level, reference)]
        pulls, unseen = first.pulls - second.pulls, sum(max(s.usual - s.pulls @ s.pulls, 0) for s in sides)
        plain = [np.average(self._y[side.shares > 0], weights=self.sample.weights[side.shares > 0]) for side in sides]
        unseen += (MISFIT * (plain[0] - plain[1] - first.value + second.value)) ** 2
        if self.sample.outcome.classes:
            # Where nothing happened, the next row could still have been an event.
            unseen += sum(1 / (side.worth + 2) ** 2 for side in sides)
        error = min((standard_error(pulls, self.sample.clusters, s.shares) for s in sides), key=lambda e: e.units)
        error = error._replace(size=float(np.sqrt(error.size**2 + unseen)))
        return Gap(first.value - second.value, error, first.value, pulls, unseen)

    def _standing(self, level: int, among: np.ndarray) -> Standing:
        group, chances, expected = self._overlaps[level]
        guess = expected[:, self.sample.index] / self.scale
        return standing(self.sample, self._y, guess, group[among[group]], chances, among)

    def for_whom(self, level: int, reference: int, among: np.ndarray, columns: Sequence[Feature]) -> ForWhom | None:
        """The column across whose bands the difference varies most clearly, paying for every pair that was tried."""
        found = []
        for feature in columns:
            bands, parts = across(feature, self.sample.rows), list[tuple[Part, Gap]]()
            for label, members in zip(bands.labels, bands.members, strict=True):
                inside = among & (np.bincount(members, minlength=len(among)) > 0)
                if min(inside[self._overlaps[at].group].sum() for at in (level, reference)) >= ROWS_IN_A_GROUP:
                    gap = self.gap(level, reference, inside)
                    parts.append((Part(label, int(inside.sum()), self.estimate(gap)), gap))
            gaps = [gap for _, gap in parts]
            pairs = list(combinations(sorted(range(len(gaps)), key=lambda at: -abs(gaps[at].value)), 2))
            clear = {(a, b): self._apart(gaps[a], gaps[b], FALSE_GROUP / len(columns) / len(pairs)) for a, b in pairs}
            if apart := {(a, b): abs(gaps[a].value - gaps[b].value) for a, b in pairs if clear[a, b] > 1}:
                whom = ForWhom(feature.name, tuple(part for part, _ in parts), max(apart, key=apart.__getitem__))
                found.append((max(clear.values()), whom))
        return max(found, key=lambda each: each[0])[1] if found else None

    def _apart(self, larger: Gap, smaller: Gap, chance: float) -> float:
        """As a multiple of what luck exceeds with this chance."""
        if (apart := abs(larger.value - smaller.value)) <= max(LEAST_APART * abs(larger.value), 1e-9):
            return 0.0
        size = standard_error(larger.pulls - smaller.pulls, self.sample.clusters).size
        size = float(np.sqrt(size**2 + larger.unseen + smaller.unseen))
        return apart / (Error(size, min(larger.error.units, smaller.error.units)).margin(chance) or 1e-300)
