"""Why a column has no tier, or is not a driver of its own."""

from math import ceil, floor, log10

from ...text import listing, quantity
from ...verdicts.verdict import Verdict, Verdicts
from .about_a_model import NO_TIER
from .names import Names

NOT_MEASURED = "Not measured"
UNMEASURED = "Cannot be measured: in the held-out rows it is constant, or beyond all that the model learned from."


def reason(verdict: Verdict, judged: Verdicts, names: Names) -> str:
    """Empty for a driver of its own, and where nothing is a driver and the model has no skill."""
    if not verdict.measured:
        return UNMEASURED
    if verdict.stands_in_for:
        return f"Stands in for {names.listed(verdict.stands_in_for)}, and shows no clear part of its own."
    if verdict.why_not == "no_gain":
        return NO_TIER
    if verdict.why_not == "carried":
        return f"What it tells is already told by {names.listed(verdict.carried_by)}."
    if verdict.why_not == "small":
        return f"Any effect is small: at most {_gap([verdict], names)}, other things equal."
    if verdict.why_not and not set(verdict.columns).isdisjoint(judged.worth_a_look):
        return "Worth a look: the rows hint at a part of its own, but not clearly enough for a tier."
    if verdict.why_not:
        return "The rows are too few to tell whether it has a part of its own."
    return ""


def reason_lines(judged: Verdicts, names: Names) -> list[str]:
    """One sentence for each kind of reason."""

    def pairs(entries: list[tuple[str, tuple[str, ...]]], link: str) -> str:
        return listing([f"{names.said(name, 40)} ({link} {names.listed(by, 2)})" for name, by in entries], 4)

    lines = doubt_lines(judged, names)
    if following := [(v.name, v.stands_in_for) for v in judged.ranking if v.stands_in_for]:
        lines.append(f"Only standing in for another driver: {pairs(following, 'for')}.")
    if carried := [(v.name, v.carried_by) for v in judged.ranking if v.why_not == "carried"]:
        lines.append(f"No evidence, as other columns already tell the same: {pairs(carried, 'see')}.")
    if small := [verdict for verdict in judged.ranking if verdict.why_not == "small"]:
        listed = names.listed([verdict.name for verdict in small], 6)
        lines.append(f"No evidence, as any effect is small: {listed} (at most {_gap(small, names)}).")
    if idle := [verdict.name for verdict in judged.ranking if verdict.why_not == "no_gain"]:
        lines.append(f"No evidence, as the model does not clearly get worse without them: {names.listed(idle, 6)}.")
    looks = set(judged.worth_a_look)
    if unclear := [v.name for v in judged.ranking if v.why_not == "few_rows" and looks.isdisjoint(v.columns)]:
        lines.append(f"No evidence, as the rows are too few to tell: {names.listed(unclear, 6)}.")
    return lines


def doubt_lines(judged: Verdicts, names: Names) -> list[str]:
    """What just missed being a driver, and what may be the driver in another's place."""
    lines = [
        f"The rows cannot tell {names.said(name, 40)} from {names.listed(twins)}: either may be the driver."
        for name, twins in judged.twins.items()
    ]
    if judged.worth_a_look:
        lines.insert(0, f"Worth a look, though not clear enough for a tier: {names.listed(judged.worth_a_look)}.")
    return lines


def own_part(verdict: Verdict) -> float | None:
    """The part of a driver's importance that no other column can supply."""
    if verdict.tier == "none" or verdict.low <= 0:
        return None
    return min(max(verdict.own.value / verdict.importance, 0.0), 1.0)


def gap_of(verdict: Verdict, names: Names) -> float | None:
    """In the outcome's own units."""
    return verdict.gap_at_most[names.class_index] if verdict.gap_at_most else None


def _gap(verdicts: list[Verdict], names: Names) -> str:
    """Rounded up to two digits, so that it stays a bound."""
    gap = max(gap_of(verdict, names) or 0 for verdict in verdicts) * (100 if names.is_chance else 1)
    step = 10.0 ** (floor(log10(gap)) - 1) if gap else 1
    return quantity(ceil(gap / step) * step) + " points" * names.is_chance
