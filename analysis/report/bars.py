"""The rows of the main chart, the same on the page and on a slide."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..study.settings import joined_name
from ..text import count, listing, one_format
from ..verdicts.tiers import TIER_LABELS, Tier, Verdict, Verdicts
from .names import Names

UNMEASURED, STAND_INS = "Not measured", "Stand-ins"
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
        return bool(self.verdict.stands_in_for) if self.verdict else self.heading == STAND_INS

    @property
    def label(self) -> str:
        return self.figure + " unstable" * bool(self.verdict and self.verdict.unstable)


def bars_of(judged: Verdicts, shown: Sequence[Verdict], names: Names, by_share: bool) -> list[Bar]:
    """One for each of `shown`. The rest share bars: other drivers, stand-ins, No evidence and the unmeasured."""
    drawn = {verdict.name for verdict in shown}
    rest = [verdict for verdict in judged.ranking if verdict.name not in drawn]
    groups: tuple[tuple[str, str, list[Verdict]], ...] = (
        ("Others", "more driver", [v for v in rest if v.tier != "none" and not v.stands_in_for]),
        (STAND_INS, "stand-in", [v for v in rest if v.stands_in_for]),
        (TIER_LABELS["none"], "column", [v for v in rest if v.tier == "none" and v.measured]),
        (UNMEASURED, "column", [v for v in rest if not v.measured]),
    )
    parts = [*([verdict] for verdict in shown), *(group for *_, group in groups if group)]
    bars = [_own_bar(judged, verdict, names, by_share) for verdict in shown]
    bars += [_shared_bar(heading, noun, group, names, by_share) for heading, noun, group in groups if group]
    if by_share:
        percents = _percents(judged)
        figures = [f"{total}%" if (total := sum(percents[v.name] for v in part)) else "<1%" for part in parts]
    else:
        written = one_format(bar.value for bar in bars)
        figures = [written(bar.value) if bar.verdict else "" for bar in bars]
    return [replace(bar, figure=text * (bar.heading != UNMEASURED)) for bar, text in zip(bars, figures, strict=True)]


def _shared_bar(heading: str, noun: str, group: list[Verdict], names: Names, by_share: bool) -> Bar:
    tier: Tier = "none" if group[0].tier == "none" else "low"
    value = sum(verdict.share for verdict in group) if by_share else 0.0
    if len(group) == 1:
        return Bar(names.short(group[0].name), _whom(group[0], names), heading, tier, value, value, value)
    listed = [names.short(name, 30) for v in group for name in (v.columns if tier == "none" else [v.name])]
    return Bar(count(len(listed), noun), fitted_listing(listed, DETAIL), heading, tier, value, value, value)


def _whom(verdict: Verdict, names: Names) -> str:
    followed = [names.short(name, 30) for name in verdict.stands_in_for]
    return f"stands in for {fitted_listing(followed, 32)}" if followed else ""


def _own_bar(judged: Verdicts, verdict: Verdict, names: Names, by_share: bool) -> Bar:
    v = verdict
    sizes = (v.share, v.share_low, v.share_high) if by_share else (v.importance, v.low, v.high)
    detail = _whom(verdict, names) or members_line(judged, verdict, names)
    return Bar(names.short(v.name), detail, TIER_LABELS[v.tier] if v.measured else UNMEASURED, v.tier, *sizes, v)


def _percents(judged: Verdicts) -> dict[str, int]:
    """Whole percents that sum to 100, the same on every chart. No evidence is rounded as one, under its first name."""
    tiered, others = judged.in_tier("high", "medium", "low"), judged.in_tier("none")
    exact = 100 * np.array([*(v.share for v in tiered), sum(v.share for v in others)])
    whole = np.floor(exact).astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: round(exact.sum()) - whole.sum()]] += 1
    first = [verdict.name for verdict in (*tiered, *(v for v in others if v.measured))]
    return defaultdict(int, zip(first, whole.tolist(), strict=False))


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
