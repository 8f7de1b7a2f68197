"""A share, an interval and a tier for each family and column."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..collinearity.families import families_in_use
from ..collinearity.halo import halo
from ..modelling.leaf_size import with_leaf_size
from ..running.run import Run
from ..stats.standard_error import Estimate
from ..study.prepared import REFITS, prepared
from ..study.settings import VERDICTS, Family
from ..study.study import Study, result
from .credit import WhyNot, carriers, is_stand_in, why_not
from .refits import TAIL, Columns, Refits, refits, skill_on_latest_rows

Tier = Literal["high", "medium", "low", "none"]
TIER_LABELS: dict[Tier, str] = {"high": "High", "medium": "Medium", "low": "Low", "none": "No evidence"}
HIGH_SHARE, MEDIUM_SHARE = 0.25, 0.05
STABLE_SHARE = 0.8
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


@dataclass(frozen=True)
class Verdict:
    """`importance` and `own` are falls in skill. `held` is the share of refits that, alone, give the same tier.

    The fields from `share` on are for the ranking's entries, not for their members. Without a tier, `why_not` says
    whether it is `carried_by` others, its share is small (`at_most`), or the rows are too few to tell.
    """

    name: str
    columns: Columns
    importance: float
    low: float
    high: float
    tier: Tier
    held: float
    measured: bool = True
    share: float = 0.0
    share_low: float = 0.0
    share_high: float = 0.0
    own: Estimate = field(default=Estimate(0.0, 0.0, 0.0))
    stands_in_for: tuple[str, ...] = ()
    why_not: WhyNot | None = None
    carried_by: tuple[str, ...] = ()
    at_most: float = 0.0

    @property
    def unstable(self) -> bool:
        return self.tier != "none" and self.held < STABLE_SHARE


@dataclass(frozen=True)
class Verdicts:
    """`ranking` holds each column once, in its family or alone. `members` has family members by themselves.

    `options` has a multi-select column's options by themselves. `skill_ahead` is the skill on the latest rows.
    """

    ranking: tuple[Verdict, ...]
    members: dict[str, Verdict]
    skill: float
    skill_low: float
    skill_high: float
    leaf: int
    options: dict[str, tuple[Verdict, ...]] = field(default_factory=dict)
    skill_ahead: float | None = None

    @property
    def has_skill(self) -> bool:
        return self.skill_low > 0

    def in_tier(self, *tiers: Tier) -> list[Verdict]:
        return [verdict for verdict in self.ranking if verdict.tier in tiers]

    def members_of(self, verdict: Verdict) -> list[Verdict]:
        """A family's members or a multi-select's options, in the table's order."""
        members = [self.members[name] for name in verdict.columns if name in self.members]
        return members or list(self.options.get(verdict.name, ()))

    def strongest_members(self, verdict: Verdict) -> list[str]:
        return sorted(verdict.columns, key=lambda name: -self.members.get(name, verdict).importance)


def drivers(study: Study) -> list[Family]:
    """What gets ranked: the families, and each other column as a family of one."""
    families = families_in_use(study)
    grouped = {name for family in families for name in family.columns}
    return [*families, *(Family(name, (name,)) for name in prepared(study).data.real_columns if name not in grouped)]


def refits_of(study: Study, run: Run) -> Refits:
    return refits(study, run, tuple(sorted(driver.columns for driver in drivers(study))))


@result(*VERDICTS)
def verdicts(study: Study, run: Run) -> Verdicts:
    start = 0.0 if study.settings.min_samples_leaf else 0.25
    study = with_leaf_size(study, run.part(0, start))
    families_in_use(study, run.part(start, start + 0.02))
    judged, splitter = judge(study, refits_of(study, run.part(start + 0.02, 0.99))), prepared(study).splitter
    if splitter.times is None:
        return judged
    ahead = judged.skill if splitter.looks_ahead else skill_on_latest_rows(study, run.part(0.99, 1))
    return replace(judged, skill_ahead=ahead)


def judge(study: Study, fits: Refits) -> Verdicts:
    settings, ranked, skill = study.settings, drivers(study), fits.interval(fits.skill)
    sizes = {driver.columns: fits.importance[driver.columns] for driver in ranked}
    by_shuffle = _Scale(fits, sizes, _tail(study, len(ranked)) if skill.low > 0 else None, frozenset(halo(study)))
    by_share = settings.size_by == "share" and skill.low > 0
    scale = replace(by_shuffle, sizes=fits.parts) if by_share else by_shuffle
    ranking = [scale.verdict(name, columns, scale.sizes[columns]) for name, columns in ranked]
    if skill.low > 0:
        ranking = _with_credit(_with_shares(ranking, fits), fits, scale.under_halo)
    ranking.sort(key=lambda v: (v.tier == "none", -v.share, -v.importance) if by_share else (-v.importance,))
    if by_share:
        ranking = _without_doubtful_highs(ranking, scale)

    def alone(name: str) -> Verdict:
        return by_shuffle.verdict(name, (name,), fits.importance[(name,)])

    members = {name: alone(name) for driver in ranked if len(driver.columns) > 1 for name in driver.columns}
    options = {f.name: tuple(map(alone, f.option_names)) for f in prepared(study).features if f.options}
    leaf = settings.min_samples_leaf or 0
    return Verdicts(tuple(ranking), members, skill.value, skill.low, min(skill.high, 1.0), leaf, options)


def _tail(study: Study, n_drivers: int) -> float:
    """How often a useless column may pass."""
    if not study.settings.methods.rising_bar:
        return TAIL
    return min(TAIL if prepared(study).splitter.near is None else TIME_TAIL, FALSE_DISCOVERIES / n_drivers)


@dataclass(frozen=True)
class _Scale:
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

    def verdict(self, name: str, columns: Columns, sizes: np.ndarray) -> Verdict:
        each = self.fits.importance[columns]
        measured = ~np.isnan(each)
        if measured.sum() <= REFITS / 2:
            return Verdict(name, columns, 0.0, 0.0, 0.0, "none", 1.0, measured=False)
        mean, low, high = self.fits.interval(each)
        if self.tail is None:
            return Verdict(name, columns, mean, low, high, "none", 1.0)
        margin, (strongest, tops) = mean - self.fits.interval(each, self.tail).low, self._strongest
        tier = _tier(sizes[measured].mean(), strongest) if self.is_evident(columns, self.tail, OWN_TAIL) else "none"
        # A refit counts as "no evidence" when an interval of the same width around it would reach zero.
        each_tier = [
            _tier(size, top) if value > TINY + margin * (tier == "none") else "none"
            for value, size, top in zip(each[measured], sizes[measured], tops[measured], strict=True)
        ]
        return Verdict(name, columns, mean, low, high, tier, each_tier.count(tier) / len(each_tier))


def _tier(size: float, strongest: float) -> Tier:
    return "high" if size >= HIGH_SHARE * strongest else "medium" if size >= MEDIUM_SHARE * strongest else "low"


def _without_doubtful_highs(ranking: list[Verdict], scale: _Scale) -> list[Verdict]:
    """Luck that is large enough for a tier can be large enough for High. So High ends with the last sure driver."""
    highs = [at for at, verdict in enumerate(ranking) if verdict.tier == "high"]
    last = max((at for at in highs if scale.is_evident(ranking[at].columns, *SURE_TAILS)), default=0)
    return [
        replace(v, tier="medium", held=1 - v.held) if at in highs and at > last else v for at, v in enumerate(ranking)
    ]


def _with_shares(ranking: list[Verdict], fits: Refits) -> list[Verdict]:
    """A part below zero, which only overfitting gives, counts as none."""
    parts = np.maximum([fits.interval(fits.parts[verdict.columns] * verdict.measured) for verdict in ranking], 0)
    shares = np.minimum(parts / (parts[:, 0].sum() or np.inf), 1).tolist()
    return [
        replace(verdict, share=share, share_low=low, share_high=high, own=fits.interval(fits.own[verdict.columns]))
        for verdict, (share, low, high) in zip(ranking, shares, strict=True)
    ]


def _with_credit(ranking: list[Verdict], fits: Refits, under_halo: frozenset[str]) -> list[Verdict]:
    tiered = {v.columns: v for v in ranking if v.tier != "none"}
    following = {c for c, v in tiered.items() if is_stand_in(v.importance, v.own, fits.relations.get(c))}
    # An item under a halo has a tier only for what it shows of its own.
    following = {columns for columns in following if not under_halo.issuperset(columns)}
    # Two that each follow the other are a family that was not made, and neither is the lesser.
    leading = {columns: verdict.name for columns, verdict in tiered.items() if columns not in following}

    def credited(verdict: Verdict) -> Verdict:
        others = carriers(fits.relations.get(verdict.columns), leading)
        if verdict.columns in following:
            return replace(verdict, stands_in_for=others)
        if verdict.tier != "none" or not verdict.measured:
            return verdict
        return replace(
            verdict, why_not=why_not(others, verdict.share_high), carried_by=others, at_most=verdict.share_high
        )

    return [credited(verdict) for verdict in ranking]
