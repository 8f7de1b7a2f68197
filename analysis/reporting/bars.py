"""The rows of the main chart, the same on the page and on a slide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..study.settings import joined_name
from ..text import count, listing, one_format
from ..verdicts.tiers import TIER_LABELS, Tier, Verdict, Verdicts
from .names import Names

UNMEASURED = "Not measured"
DETAIL = 46


@dataclass(frozen=True)
class Bar:
    """`heading` is the tier in words. A bar that sums several drivers has no `verdict`, and no interval."""

    name: str
    detail: str
    heading: str
    tier: Tier
    value: float
    low: float
    high: float
    verdict: Verdict | None = None
    figure: str = ""

    @property
    def is_stand_in(self) -> bool:
        return bool(self.verdict and self.verdict.stands_in_for)

    @property
    def label(self) -> str:
        return self.figure + " unstable" * bool(self.verdict and self.verdict.unstable)


def bars_of(judged: Verdicts, shown: Sequence[Verdict], names: Names, by_share: bool) -> list[Bar]:
    """One for each of `shown`, then one each for the other drivers, for No evidence and for the unmeasured."""
    bars = [_own_bar(judged, verdict, names, by_share) for verdict in shown]
    drawn = {verdict.name for verdict in shown}
    rest = [verdict for verdict in judged.ranking if verdict.name not in drawn]
    groups: tuple[tuple[str, Tier, str, list[Verdict]], ...] = (
        ("Others", "low", "more driver", [v for v in rest if v.tier != "none"]),
        (TIER_LABELS["none"], "none", "column", [v for v in rest if v.tier == "none" and v.measured]),
        (UNMEASURED, "none", "column", [v for v in rest if not v.measured]),
    )
    for heading, tier, noun, group in groups:
        if group:
            names_of = [name for v in group for name in (v.columns if tier == "none" else [v.name])]
            value = sum(verdict.share for verdict in group) if by_share else 0.0
            detail = fitted_listing([names.short(name, 30) for name in names_of], DETAIL)
            name, detail = (count(len(names_of), noun), detail) if group[1:] else (names.short(group[0].name), "")
            bars.append(Bar(name, detail, heading, tier, value, value, value))
    if by_share:
        figures = _percents(judged, bars)
    else:
        written = one_format(bar.value for bar in bars)
        figures = [written(bar.value) if bar.verdict else "" for bar in bars]
    return [replace(bar, figure=text * (bar.heading != UNMEASURED)) for bar, text in zip(bars, figures, strict=True)]


def _own_bar(judged: Verdicts, verdict: Verdict, names: Names, by_share: bool) -> Bar:
    v = verdict
    sizes = (v.share, v.share_low, v.share_high) if by_share else (v.importance, v.low, v.high)
    detail = members_line(judged, verdict, names)
    if verdict.stands_in_for:
        detail = "stands in for " + fitted_listing([names.short(name, 30) for name in verdict.stands_in_for], 32)
    return Bar(names.short(v.name), detail, TIER_LABELS[v.tier] if v.measured else UNMEASURED, v.tier, *sizes, v)


def _percents(judged: Verdicts, bars: list[Bar]) -> list[str]:
    """Whole percents that sum to 100. They are rounded over the whole ranking, so that every chart agrees."""
    tiered = [verdict for verdict in judged.ranking if verdict.tier != "none"]
    exact = 100 * np.array([*(v.share for v in tiered), sum(v.share for v in judged.in_tier("none"))])
    whole = np.floor(exact).astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: round(exact.sum()) - whole.sum()]] += 1
    left = {verdict.name: int(percent) for verdict, percent in zip(tiered, whole, strict=False)}
    own = [left.pop(bar.verdict.name, 0) for bar in bars if bar.verdict]
    summed = [whole[-1] if bar.tier == "none" else sum(left.values()) for bar in bars if not bar.verdict]
    return [f"{percent}%" if percent else "<1%" for percent in (*own, *summed)]


def members_line(judged: Verdicts, verdict: Verdict, names: Names) -> str:
    """A family's members, strongest first, unless its name already lists them."""
    if len(verdict.columns) == 1 or names.short(verdict.name) == joined_name(map(names.short, verdict.columns)):
        return ""
    return fitted_listing([names.short(column, 24) for column in judged.strongest_members(verdict)], DETAIL)


def fitted_listing(names: list[str], room: int) -> str:
    """As many names as fit."""
    for most in range(min(len(names), 12), 1, -1):
        if len(line := listing(names, most)) <= room:
            return line
    return names[0] + f" and {len(names) - 1} more" * (len(names) > 1)
