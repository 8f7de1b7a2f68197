"""What is said of segments: their own averages, their drivers, and where those differ."""

from collections.abc import Sequence
from math import hypot

from ...explore.pivot import Pivot
from ...explore.pushes import Push
from ...explore.segments import FEWEST_ROWS, OTHERS, Difference, Segment, Segments
from ...stats.bands import enough_rows
from ...study.feature import MIN_LEVEL_ROWS
from ...text import capital
from ..claims import Band, Claim
from .names import Names
from .pivots import MOVES, Crossing, by_members, either, opposite_claim


def quotable(found: Segments) -> list[Segment]:
    least = enough_rows(sum(segment.rows for segment in found.segments))
    return [segment for segment in found.segments if segment.rows >= least] or list(found.segments)


def averages_claim(found: Segments, names: Names) -> Claim:
    """The highest segment against the lowest. Small ones are quoted only for want of others."""
    named = [segment for segment in found.segments if segment.name != OTHERS]
    by_size = ([segment for segment in named if segment.rows >= least] for least in (FEWEST_ROWS, MIN_LEVEL_ROWS))
    solid = sorted(next((each for each in by_size if each[1:]), quotable(found)), key=lambda s: s.average.value)
    top, bottom, by = solid[-1], solid[0], names.brief(found.by)
    high, low, write = top.average, bottom.average, names.format_for([s.average.value for s in quotable(found)])
    text = f"{capital(names.outcome)} is {write(high.value)} where {by} is {names.place(found.by, top.name)}"
    if top is not bottom:
        is_clear = high.value - low.value > hypot(high.value - high.low, low.high - low.value)
        text += f", {'against' if is_clear else 'and'} {write(low.value)} "
        text += f"where it is {names.place(found.by, bottom.name)}"
        text += ", a gap that chance could give" * (not is_clear)
    bands = Band(found.by, top.name), Band(found.by, bottom.name)
    return Claim("segment_averages", text, (found.by,), bands, {"highest": high.value, "lowest": low.value})


def two_lines(difference: Difference) -> Pivot | None:
    if difference.opposite or not difference.pair:
        return difference.opposite.pivot if difference.opposite else None
    seen = difference.pair.pivot
    return seen.only([seen.by_labels.index(name) for name in difference.ends])


def difference_claim(difference: Difference, found: Segments, names: Names) -> Claim:
    if difference.opposite:
        return opposite_claim(difference.opposite, names)
    if seen := two_lines(difference):
        return Crossing(seen, names).finding()
    driver, (most, least) = difference.driver, difference.ends
    shares = {s.name: verdict.share for s in found.ranked if (verdict := s.verdict(driver))}
    text = (
        f"{capital(by_members(driver, found.confirmed[driver], names))} is a larger part of the story where "
        f"{names.brief(found.by)} is {names.place(found.by, most)} ({shares[most]:.0%}) "
        f"than where it is {names.place(found.by, least)} ({shares[least]:.0%})"
    )
    bands = Band(found.by, most), Band(found.by, least)
    return Claim("larger_share", text, (driver,), bands, {"more": shares[most], "less": shares[least]})


def leaders_claim(found: Segments, segments: Sequence[Segment], names: Names) -> Claim:
    """Who has the longest bar, in each segment where its interval clears the other bars."""
    led, by = dict[str, list[str]](), names.brief(found.by)
    for segment in segments:
        if (judged := segment.verdicts) and (tiered := judged.in_tier("high", "medium", "low")):
            # A driver with no tier here has a bar too, wherever the segment can be predicted.
            bars = [each for each in judged.ranking if each.name in found.drivers] if judged.has_skill else tiered
            first = max(tiered, key=lambda verdict: verdict.share)
            # A large share of next to nothing, with no direction, is no lead.
            shows = judged.has_skill or ((push := segment.pushes.get(first.name)) and push.way != "none")
            if shows and all(first.share_low > other.share for other in bars if other is not first):
                led.setdefault(first.name, []).append(segment.name)
    called = [by_members(driver, found.confirmed[driver], names) for driver in led]
    wheres = [either([names.place(found.by, label) for label in labels]) for labels in led.values()]
    if not led:
        text = f"No one driver comes clearly first in these segments of {by}"
    elif len(led) == 1 and len(next(iter(led.values()))) == len(segments) == len(found.segments):
        text = f"{capital(called[0])} comes first in every segment of {by}"
    else:
        text = f"{capital(called[0])} comes first where {by} is {wheres[0]}"
        text += "".join(
            f", and {name} where it is {where}" for name, where in zip(called[1:2], wheres[1:], strict=False)
        )
    return Claim("leaders", text, tuple(led), tuple(Band(found.by, label) for each in led.values() for label in each))


def way_claim(push: Push, names: Names) -> Claim:
    crossing, outcome = Crossing(push.pivot, names), names.outcome
    if push.way in MOVES:
        cells = {
            str(band): (push.line, band) for band in range(push.pivot.ordered) if push.pivot.solid[push.line, band]
        }
        return crossing.claim(
            "one_way", f"Other things equal, {outcome} {MOVES[push.way]} with {crossing.column}.", cells
        )
    if push.way == "none" or (top := push.top) is None:
        return crossing.claim("no_way", f"No clear direction shows for {crossing.column}.", {})
    place = names.place(push.pivot.column, push.pivot.labels[top])
    text = f"{capital(outcome)} is highest where {crossing.column} is {place}"
    rows = push.pivot.rows[push.line]
    if push.pivot.is_partial:
        text += f", among {(rows >= push.least_rows).sum()} of its values"
    elif ((rows > 0) & (rows < push.least_rows)).any():
        text += f", among values with {push.least_rows} rows or more"
    return crossing.claim("top", f"{text}.", {"top": (push.line, top)})
