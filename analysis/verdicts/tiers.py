"""An interval and a tier for each family and column."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..collinearity.families import families_in_use
from ..modelling.leaf_size import with_leaf_size
from ..running.run import Run
from ..study.dataset import dataset
from ..study.prepared import REFITS
from ..study.settings import VERDICTS, Family
from ..study.study import Study, result
from .refits import Columns, Refits, refits

Tier = Literal["high", "medium", "low", "none"]
TIER_LABELS: dict[Tier, str] = {"high": "High", "medium": "Medium", "low": "Low", "none": "No evidence"}
HIGH_SHARE, MEDIUM_SHARE = 0.25, 0.05
STABLE_SHARE = 0.8
# Below this an importance is rounding error.
TINY = 1e-9


@dataclass(frozen=True)
class Verdict:
    """`held` is the share of refits that, taken alone, fall in the same tier."""

    name: str
    columns: Columns
    importance: float
    low: float
    high: float
    tier: Tier
    held: float
    measured: bool = True

    @property
    def unstable(self) -> bool:
        return self.tier != "none" and self.held < STABLE_SHARE


@dataclass(frozen=True)
class Verdicts:
    """`ranking` holds each column once, in its family or alone. `members` has family members by themselves."""

    ranking: tuple[Verdict, ...]
    members: dict[str, Verdict]
    skill: float
    skill_low: float
    skill_high: float
    leaf: int

    @property
    def has_skill(self) -> bool:
        return self.skill_low > 0

    def in_tier(self, *tiers: Tier) -> list[Verdict]:
        return [verdict for verdict in self.ranking if verdict.tier in tiers]

    def strongest_members(self, verdict: Verdict) -> list[str]:
        return sorted(verdict.columns, key=lambda name: -self.members.get(name, verdict).importance)


def drivers(study: Study) -> list[Family]:
    """What gets ranked: the families, and each other column as a family of one."""
    families = families_in_use(study)
    grouped = {name for family in families for name in family.columns}
    return [
        *families,
        *(Family(name, (name,)) for name in dataset(study).real_columns if name not in grouped),
    ]


def refits_of(study: Study, run: Run) -> Refits:
    """Keyed by columns, so that renaming a family costs no refit."""
    families = sorted(family.columns for family in families_in_use(study))
    alone = [(name,) for name in dataset(study).real_columns]
    groups = dict.fromkeys([*families, *alone, *(driver.columns for driver in drivers(study))])
    return refits(study, run, tuple(groups))


@result(*VERDICTS)
def verdicts(study: Study, run: Run) -> Verdicts:
    start = 0.0 if study.settings.min_samples_leaf else 0.25
    study = with_leaf_size(study, run.part(0, start))
    families_in_use(study, run.part(start, start + 0.02))
    return judge(study, refits_of(study, run.part(start + 0.02, 1)))


def judge(study: Study, fits: Refits) -> Verdicts:
    skill, skill_low, skill_high = fits.interval(fits.skill)
    ranked = drivers(study)
    values = np.nan_to_num([fits.importance[driver.columns] for driver in ranked])
    strongest = values[values.mean(axis=1).argmax()].mean()

    def verdict(name: str, columns: Columns) -> Verdict:
        each = fits.importance[columns]
        measured = ~np.isnan(each)
        if measured.sum() <= REFITS / 2:
            return Verdict(name, columns, 0.0, 0.0, 0.0, "none", 1.0, measured=False)
        mean, low, high = fits.interval(each)
        if skill_low <= 0:
            return Verdict(name, columns, mean, low, high, "none", 1.0)
        tier = _tier(mean, strongest) if low > TINY else "none"
        # A refit counts as "no evidence" when an interval of the same width around it would reach zero.
        each_tier = [
            _tier(value, top) if tier != "none" or value > mean - low + TINY else "none"
            for value, top in zip(each[measured], values.max(axis=0)[measured], strict=True)
        ]
        return Verdict(name, columns, mean, low, high, tier, each_tier.count(tier) / len(each_tier))

    ranking = sorted((verdict(*driver) for driver in ranked), key=lambda v: -v.importance)
    grouped = [name for driver in ranked if len(driver.columns) > 1 for name in driver.columns]
    members = {name: verdict(name, (name,)) for name in grouped if (name,) in fits.importance}
    return Verdicts(tuple(ranking), members, skill, skill_low, skill_high, study.settings.min_samples_leaf or 0)


def _tier(importance: float, strongest: float) -> Tier:
    if importance <= TINY:
        return "none"
    return (
        "high"
        if importance >= HIGH_SHARE * strongest
        else "medium"
        if importance >= MEDIUM_SHARE * strongest
        else "low"
    )
