"""Tiers by the shuffle alone. They propose drivers for the rows to confirm, and in older releases they decide."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..study.prepared import prepared
from ..study.study import Study
from .refits import TAIL, Columns, Refits
from .verdict import Tier, Verdict, tier_of

# However many columns there are, at most this many useless ones should get a tier, on average.
FALSE_DISCOVERIES = 0.5
# A few stretches of time say less than their spread suggests, so they must clear a stricter bar.
TIME_TAIL = 0.01
# Under a halo every item follows the mood, so it must also show something of its own, with this much doubt at most.
OWN_TAIL = 0.1
# The same two for High, which is what reaches a headline.
SURE_TAILS = (0.001, 0.01)
# Below this an importance is rounding error.
TINY = 1e-9


def tail_for(study: Study, n_drivers: int) -> float:
    """How often a useless column may pass."""
    if not study.settings.methods.rising_bar:
        return TAIL
    return min(TAIL if prepared(study).splitter.near is None else TIME_TAIL, FALSE_DISCOVERIES / n_drivers)


@dataclass(frozen=True)
class Scale:
    """The shuffle decides whether there is a tier, and the drivers' `sizes` which. With no `tail` there is none."""

    fits: Refits
    sizes: dict[Columns, np.ndarray]
    tail: float | None
    under_halo: frozenset[str]

    @cached_property
    def _strongest(self) -> tuple[float, np.ndarray]:
        """Over all refits, and in each."""
        values = np.nan_to_num([*self.sizes.values()])
        return values.mean(axis=1).max(), values.max(axis=0)

    def is_evident(self, columns: Columns, tail: float, own_tail: float) -> bool:
        own = self.fits.own.get(columns) if self.under_halo.issuperset(columns) else None
        shuffled = self.fits.interval(self.fits.importance[columns], tail)
        return shuffled.low > TINY and (own is None or self.fits.interval(own, own_tail).low > 0)

    def verdict(self, name: str, columns: Columns) -> Verdict:
        each = self.fits.importance[columns]
        if np.count_nonzero(~np.isnan(each)) <= len(each) / 2:
            return Verdict(name, columns, 0.0, 0.0, 0.0, "none", 1.0, measured=False)
        found = Verdict(name, columns, *self.fits.interval(each), "none", 1.0)
        return found if self.tail is None else self.tiered(found, self.is_evident(columns, self.tail, OWN_TAIL))

    def tiered(self, verdict: Verdict, has_tier: bool) -> Verdict:
        sizes = self.sizes.get(verdict.columns, self.fits.importance[verdict.columns])
        size = sizes[~np.isnan(self.fits.importance[verdict.columns][: len(sizes)])].mean()
        return self.placed(verdict, tier_of(size, self._strongest[0]) if has_tier else "none")

    def placed(self, verdict: Verdict, tier: Tier) -> Verdict:
        """In this tier, with the share of refits that alone would put it there."""
        each = self.fits.importance[verdict.columns]
        sizes, margin = self.sizes.get(verdict.columns, each), verdict.importance - self._low(each)
        # A refit has no evidence when an interval of the same width around it would reach zero. A confirmed
        # driver's evidence is the rows', and a stand-in's is as wide as its importance is unsure.
        least = -np.inf if verdict.confirmed else TINY + margin * bool(tier == "none" or verdict.stands_in_for)
        each_tier = [
            tier_of(size, top) if value > least else "none"
            for value, size, top in zip(each, sizes, self._strongest[1], strict=False)
            if not np.isnan(value)
        ]
        return replace(verdict, tier=tier, held=each_tier.count(tier) / len(each_tier))

    def _low(self, each: np.ndarray) -> float:
        return self.fits.interval(each, self.tail or TAIL).low

    def without_doubtful_highs(self, ranking: list[Verdict]) -> list[Verdict]:
        """Luck that is large enough for a tier can be large enough for High. So High ends with the last sure driver."""
        highs = [at for at, verdict in enumerate(ranking) if verdict.tier == "high"]
        last = max((at for at in highs if self.is_evident(ranking[at].columns, *SURE_TAILS)), default=0)
        return [self.placed(v, "medium") if at in highs and at > last else v for at, v in enumerate(ranking)]
