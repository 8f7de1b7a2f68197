"""Why a column has no tier, or is not a driver of its own."""

from math import ceil

from ...text import listing
from ...verdicts.tiers import Verdict, Verdicts
from .names import Names

NOT_MEASURED = "Not measured"
UNMEASURED = "Cannot be measured: in the held-out rows it is constant, or beyond all that the model learned from."


def reason(verdict: Verdict, names: Names) -> str:
    """Empty for a driver of its own, and where the model has no skill."""
    if not verdict.measured:
        return UNMEASURED
    if verdict.stands_in_for:
        return f"Stands in for {names.listed(verdict.stands_in_for)}, and adds next to nothing of its own."
    if verdict.why_not == "carried":
        return f"What it tells is already told by {names.listed(verdict.carried_by)}."
    if verdict.why_not == "small":
        return f"Too small to matter: its share is at most {_upper(verdict.at_most)}."
    if verdict.why_not == "few_rows":
        return f"Too few rows to tell: its share could be as much as {_upper(verdict.at_most)}."
    return ""


def reason_lines(judged: Verdicts, names: Names) -> list[str]:
    """One sentence for each kind of reason."""

    def pairs(entries: list[tuple[str, tuple[str, ...]]], link: str) -> str:
        return listing([f"{names.said(name, 40)} ({link} {names.listed(by, 2)})" for name, by in entries], 4)

    lines = []
    if following := [(v.name, v.stands_in_for) for v in judged.ranking if v.stands_in_for]:
        lines.append(f"Only standing in for another driver: {pairs(following, 'for')}.")
    if carried := [(v.name, v.carried_by) for v in judged.ranking if v.why_not == "carried"]:
        lines.append(f"No evidence, as other columns already tell the same: {pairs(carried, 'see')}.")
    for why, words in (("small", "any effect is small"), ("few_rows", "the rows are too few to tell")):
        if group := [verdict for verdict in judged.ranking if verdict.why_not == why]:
            bound = f"a share of at most {_upper(max(v.at_most for v in group))}{' each' * (len(group) > 1)}"
            lines.append(f"No evidence, as {words}: {names.listed([v.name for v in group], 6)} ({bound}).")
    return lines


def own_part(verdict: Verdict) -> float | None:
    """The part of a driver's importance that no other column can supply."""
    if verdict.tier == "none":
        return None
    return min(max(verdict.own.value / verdict.importance, 0.0), 1.0)


def _upper(share: float) -> str:
    """Rounded up, so that it stays a bound."""
    return f"{max(ceil(share * 1000), 1) / 10:g}%" if share < 0.01 else f"{ceil(share * 100)}%"
