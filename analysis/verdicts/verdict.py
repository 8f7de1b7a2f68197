"""What is said of each driver, and of them all."""

from dataclasses import dataclass, field
from typing import Literal

from ..collinearity.relatives import Columns
from ..stats.standard_error import Estimate

Tier = Literal["high", "medium", "low", "none"]
WhyNot = Literal["carried", "small", "few_rows", "no_gain"]
TIER_LABELS: dict[Tier, str] = {"high": "High", "medium": "Medium", "low": "Low", "none": "No evidence"}
HIGH_SHARE, MEDIUM_SHARE = 0.25, 0.05
STABLE_SHARE = 0.8


def tier_of(size: float, strongest: float) -> Tier:
    return "high" if size >= HIGH_SHARE * strongest else "medium" if size >= MEDIUM_SHARE * strongest else "low"


@dataclass(frozen=True)
class Verdict:
    """`importance` and `own` are falls in skill. `held` is the share of refits that, alone, give the same tier.

    The fields from `share` on are for the ranking's entries, not for their members. `confirmed` are the columns that
    matter in their own right, the largest part first. Without a tier, `why_not` says whether it is `carried_by`
    others, any effect is small, or the rows are too few to tell. `at_most` bounds its share, and `gap_at_most` the gap
    in outcome between its bands, for each class.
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
    gap_at_most: tuple[float, ...] = ()
    confirmed: Columns = ()

    @property
    def unstable(self) -> bool:
        return self.tier != "none" and self.held < STABLE_SHARE


@dataclass(frozen=True)
class Verdicts:
    """`ranking` holds each column once, in its family or alone. `members` has family members by themselves.

    `options` has a multi-select column's options by themselves. `skill_ahead` is the skill on the latest rows.
    Columns that are `worth_a_look` just missed being confirmed. The rows cannot tell a column from its `twins`.
    With `sure_highs`, High also took surer evidence than the other tiers. Those `of_a_model` say what a
    fitted model relies on, and confirm nothing.
    """

    ranking: tuple[Verdict, ...]
    members: dict[str, Verdict]
    skill: float
    skill_low: float
    skill_high: float
    leaf: int
    options: dict[str, tuple[Verdict, ...]] = field(default_factory=dict)
    skill_ahead: float | None = None
    worth_a_look: Columns = ()
    twins: dict[str, Columns] = field(default_factory=dict)
    order_is_close: bool = False
    # The next driver, if the order is close only between it and the last that the headline names.
    close_behind: str | None = None
    sure_highs: bool = False
    of_a_model: bool = False

    @property
    def has_skill(self) -> bool:
        return self.skill_low > 0

    @property
    def leading(self) -> list[Verdict]:
        """The drivers of their own: those with a tier that stand in for no other."""
        return [verdict for verdict in self.ranking if verdict.tier != "none" and not verdict.stands_in_for]

    @property
    def confirmed(self) -> list[str]:
        return [name for verdict in self.ranking for name in verdict.confirmed]

    def in_tier(self, *tiers: Tier) -> list[Verdict]:
        return [verdict for verdict in self.ranking if verdict.tier in tiers]

    def members_of(self, verdict: Verdict) -> list[Verdict]:
        """A family's members or a multi-select's options, in the table's order."""
        members = [self.members[name] for name in verdict.columns if name in self.members]
        return members or list(self.options.get(verdict.name, ()))

    def strongest_members(self, verdict: Verdict) -> list[str]:
        by_importance = sorted(verdict.columns, key=lambda name: -self.members.get(name, verdict).importance)
        return list(dict.fromkeys([*verdict.confirmed, *by_importance]))
