"""One column's effect in each of several groups of rows, with the other drivers held equal."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from ..running.run import Run
from ..stats.additive import Additive, Gain
from ..stats.cuts import along
from ..stats.pair_search import Rule, search
from ..stats.sample import Sample
from ..stats.standard_error import Estimate
from ..stats.terms import Terms
from ..study.feature import Feature

Way = Literal["up", "down", "varies", "none"]
CLEAR = 0.01
MOST_HELD_EQUAL, ROWS_PER_HELD = 10, 30
FEWEST_ROWS = 20
# A curve goes one way if this much of all its movement is left from end to end.
STEADY = 0.75
# Of two opposite effects, the lesser must be this large beside the greater.
LEAST_OPPOSITE = 0.15


def differing(
    terms: Mapping[str, Terms], tested: Collection[str], group: np.ndarray, sample: Sample, rule: Rule, run: Run
) -> dict[str, Estimate]:
    """The columns whose effect differs between the groups, beyond chance, with the strength of each."""
    every: dict[str | None, Terms] = {None: Terms.of_groups(group), **{name: terms[name] for name in terms}}
    found = search(every, [(name, None) for name in tested], sample, rule, run)
    return {str(name): strength for (name, _), strength in found.items()}


@dataclass(frozen=True)
class Contrast:
    """`group` numbers each row of the sample. `own` are the columns of the feature's driver, which stay free."""

    feature: Feature
    own: Collection[str]
    terms: Mapping[str, Terms]
    group: np.ndarray
    sample: Sample

    @cached_property
    def _within(self) -> dict[int, tuple[Additive, Gain]]:
        codes, sizes = np.unique(self.group[self.group >= 0], return_counts=True)
        alone = replace(self.sample, clusters=None)
        fits = {int(code): self._others(self.group == code, alone) for code in codes[sizes >= FEWEST_ROWS]}
        coarse = self.terms[self.feature.name].coarse
        return {code: (fit, fit.gain(coarse[self.group == code])) for code, fit in fits.items()}

    def _others(self, inside: np.ndarray, sample: Sample) -> Additive:
        others = [each.coarse for name, each in self.terms.items() if name not in self.own]
        most = min(MOST_HELD_EQUAL, int(inside.sum()) // ROWS_PER_HELD)
        return Additive([each[inside] for each in others[:most]], sample.at(inside))

    def curve(self, code: int) -> np.ndarray:
        """That group's effect, at every row's value."""
        return self.terms[self.feature.name].coarse @ self._within[code][1].slopes

    def way(self, code: int) -> Way:
        """Up or down if a steady slope tells most of it, or it never turns. Categories only vary."""
        if code not in self._within:
            return "none"
        fit, whole = self._within[code]
        if self.feature.is_ordered and not np.isnan(values := self.feature.numbers(fit.sample.rows)).all():
            ranks = np.searchsorted(known := np.sort(values), values) + np.searchsorted(known, values, "right")
            slope = fit.gain(np.where(np.isnan(values), 0, ranks - ranks[~np.isnan(values)].mean())[:, None])
            if slope.p < CLEAR and (slope.size >= whole.size / 2 or self._never_turns(code)):
                return "up" if slope.slopes[0] > 0 else "down"
        return "varies" if whole.p < CLEAR else "none"

    def _never_turns(self, code: int) -> bool:
        inside = (self.group == code) & ~np.isnan(self.feature.numbers(self.sample.rows))
        _, bands, sizes = np.unique(self._bands[inside], return_inverse=True, return_counts=True)
        steps = np.diff(np.bincount(bands, self.curve(code)[inside]) / sizes)
        return bool(abs(steps.sum()) > STEADY * np.abs(steps).sum())

    def sizes(self, first: int, second: int) -> tuple[float, float]:
        """The standard deviations of two groups' effects, over the values that both groups have."""
        weights = self._shared(first, second)
        if not weights.any() or not {first, second} <= self._within.keys():
            return 0.0, 0.0
        spreads = np.sqrt(np.cov([self.curve(first), self.curve(second)], aweights=weights, ddof=0).diagonal())
        return float(spreads[0]), float(spreads[1])

    def opposed(self) -> tuple[int, int] | None:
        """The two groups whose effects are most clearly opposite, if any are. Each is tested on the other's rows."""
        pairs, chances = list(combinations(self._within, 2)), {}
        for pair in pairs:
            weights, sizes = self._shared(*pair), self.sizes(*pair)
            if min(sizes) <= LEAST_OPPOSITE * max(sizes):
                continue
            if np.cov([self.curve(code) for code in pair], aweights=weights, ddof=0)[0, 1] > -0.5 * np.prod(sizes):
                continue
            shared, tests = replace(self.sample, weights=weights), []
            for code, other in (pair, pair[::-1]):
                inside = (self.group == code) & (weights > 0)
                tests.append(self._others(inside, shared).gain(self.curve(other)[inside, None]))
            if all(test.slopes[0] < 0 and test.p * len(pairs) < 0.05 for test in tests):
                chances[pair] = max(test.p for test in tests)
        return min(chances, key=chances.__getitem__, default=None)

    @cached_property
    def _bands(self) -> np.ndarray:
        return along(self.feature, self.sample.rows).places(len(self.group)) + 1

    def _shared(self, first: int, second: int) -> np.ndarray:
        """Weights under which both groups have the same mix of the column's bands."""
        bands, weights = self._bands, np.zeros(len(self.group))
        sides = [self.sample.weights * (self.group == code) for code in (first, second)]
        totals = [np.bincount(bands, side) / (side.sum() or 1) for side in sides]
        for side, total in zip(sides, totals, strict=True):
            weights += side * (np.minimum(*totals) / np.maximum(total, 1e-300))[bands]
        return weights
