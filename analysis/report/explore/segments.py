"""The segments side by side, in words and bars."""

import numpy as np
import pandas as pd

from ...explore.pivot import Pivot
from ...explore.segments import Difference, Push, Segment, Segments
from ...text import capital, count, listing, percent, shorten, verb
from ...verdicts.tiers import TIER_LABELS
from ..charts.look import MID_BLUE, ORANGE, PALE_GREY
from .pairs import LESS_ROOM, contrast_sentence, opposite_figure, opposite_sentence
from .section import FEWEST_ROWS, Bars, Lines, Mark, Panel, Section, Voice, place

MOST_PANELS, MOST_DRIVERS = 5, 8
# With more panels than this, there is no room to name a level.
ROOMY = 3
FEW_ROWS = 200
ARROWS = {"up": "↑", "down": "↓"}


def segments_section(found: Segments, voice: Voice) -> Section:
    by, ranked = voice.name(found.by), found.ranked
    small = [f"{place(s.name)} is not ranked: {s.why_not}." for s in found.segments if s.why_not]
    unclear = [place(s.name) for s in ranked if s.verdicts and not s.verdicts.has_skill]
    notes = small + [f"Nothing clearly predicts {voice.target} where {by} is {listing(unclear)}."] * bool(unclear)
    tables = {"Segments": _table(found, voice)}
    if not found.drivers:
        why = "no driver shows inside any segment" if ranked else "its segments are too small to rank"
        return Section("segments", f"There is nothing to compare by {by}: {why}.", notes, [], tables)
    said = [_said(each, found, voice) for each in found.differences]
    if len(ranked) < 2:
        sentence = f"Only one segment of {by} can be ranked, so there is nothing to compare."
    elif not said:
        sentence = f"No driver clearly works differently by {by}."
    else:
        lead, rest = found.differences[0], [voice.name(each.driver) for each in found.differences[1:] if each.in_effect]
        also = f" {listing(rest, 3)} also {verb(rest, 'differs', 'differ')}." if rest else ""
        sentence = f"{said[0]}.{also}" if lead.in_effect else f"No effect clearly differs by {by}, but {said[0]}."
    figures: list[Bars | Lines] = [
        _bars(found, [ranked[at] for at in part], voice)
        for part in np.array_split(range(len(ranked)), -(-len(ranked) // MOST_PANELS))
    ]
    details = []
    for each, words in zip(found.differences, said, strict=True):
        details.append(f"{words}." * (words not in sentence))
        if each.in_effect:
            seen = _two_lines(found, each)
            details[-1] = f"{details[-1]} {contrast_sentence(seen, voice)}".strip()
            figures.append(opposite_figure(each.opposite, voice) if each.opposite else voice.lines(words, seen))
    if not said and ranked[1:] and min(segment.rows for segment in ranked) < FEW_ROWS:
        notes.append("In segments this small, only a large difference would show.")
    if voice.is_chance and len(ranked) > 1:
        notes.append(f"{LESS_ROOM} That alone is not counted as a difference.")
    return Section("segments", sentence, [*filter(None, details), *notes], figures, tables)


def _two_lines(found: Segments, difference: Difference) -> Pivot:
    if difference.opposite:
        return difference.opposite.pivot
    seen = found.ranked[0].pushes[difference.driver].pivot
    return seen.only([seen.by_labels.index(name) for name in (difference.most, difference.least)])


def _said(difference: Difference, found: Segments, voice: Voice) -> str:
    if difference.opposite:
        return opposite_sentence(difference.opposite, voice)
    driver, by = voice.name(difference.driver), voice.name(found.by)
    most, least = place(difference.most), place(difference.least)
    if difference.in_effect:
        return f"{driver} moves {voice.target} more where {by} is {most} than where it is {least}"
    shares = {s.name: f"{verdict.share:.0%}" for s in found.ranked if (verdict := s.verdict(difference.driver))}
    return (
        f"{driver} has a larger share where {by} is {most} ({shares[difference.most]}) "
        f"than where it is {least} ({shares[difference.least]})"
    )


def highest_band(push: Push) -> str:
    solid = push.pivot.rows[push.line] >= FEWEST_ROWS
    return push.pivot.labels[int(np.where(solid, push.adjusted, -np.inf).argmax())]


def way_sentence(push: Push, voice: Voice) -> str:
    column = voice.name(push.pivot.column)
    return {
        "up": f"{capital(voice.outcome)} rises with {column}.",
        "down": f"{capital(voice.outcome)} falls with {column}.",
        "varies": f"Other things equal, {voice.outcome} is highest where {column} is {place(highest_band(push))}.",
        "none": f"Other things equal, {column} has no clear direction.",
    }[push.way]


def _bars(found: Segments, segments: list[Segment], voice: Voice) -> Bars:
    marked = {each.driver: each.in_effect for each in found.differences}
    kept = sorted(found.drivers, key=lambda name: name not in marked)[:MOST_DRIVERS]
    drivers = [name for name in found.drivers if name in kept]

    def mark(segment: Segment, driver: str) -> Mark:
        verdict, push = segment.verdict(driver), segment.pushes.get(driver)
        if verdict is None or not (segment.verdicts and segment.verdicts.has_skill):
            return Mark(0, 0, 0, "–", PALE_GREY)
        way = ARROWS.get(push.way, "") if push else ""
        if push and push.way == "varies" and len(segments) <= ROOMY:
            way = f"· top: {shorten(highest_band(push), 18)}"
        colour = ORANGE if marked.get(driver) else PALE_GREY if verdict.tier == "none" else MID_BLUE
        return Mark(verdict.share, verdict.share_low, verdict.share_high, f"{verdict.share:.0%} {way}".strip(), colour)

    def heading(segment: Segment) -> str:
        """Bare numbers, or "Yes" and "No", need their column's name."""
        bare = all(len(each.name) <= 3 for each in segments)
        return f"{voice.names.short(found.by, 18)}: {segment.name}" if bare else segment.name

    def caption(segment: Segment) -> str:
        judged = segment.verdicts
        explained = f"{percent(judged.skill)} explained" if judged and judged.has_skill else "no pattern"
        return f"{count(segment.rows, 'row')} · {explained}"

    key = f"↑ ↓: {voice.outcome} rises or falls with the driver."
    key += " Top: where it is highest." * (len(segments) <= ROOMY)
    speakers = {name: push.pivot.column for segment in segments for name, push in segment.pushes.items()}
    if spoken := [voice.name(speakers[name]) for name in drivers if speakers.get(name, name) != name]:
        key += f" A family's arrow is for {listing(spoken).replace(' and ', ' or ')}."
    key += " Orange: the effect differs beyond chance. Grey: no evidence. Lines: 95% intervals."
    if hidden := len(found.drivers) - len(drivers):
        key += f" {count(hidden, 'weaker driver')} not shown."
    tags = {name: " (differs)" if in_effect else " (share differs)" for name, in_effect in marked.items()}
    return Bars(
        f"drivers-by-{found.by}",
        f"What drives {voice.target}, by {voice.name(found.by)}",
        [voice.names.short(name, 30) + tags.get(name, "") for name in drivers],
        [Panel(heading(segment), caption(segment), [mark(segment, name) for name in drivers]) for segment in segments],
        "Share of what is explained in the segment",
        True,
        key,
        _table(found, voice),
    )


def _table(found: Segments, voice: Voice) -> pd.DataFrame:
    marked = {d.driver: "Opposite" if d.opposite else "Effect" if d.in_effect else "Share" for d in found.differences}
    rows: list[tuple[object, ...]] = []
    for segment in found.segments:
        if segment.verdicts is None:
            rows.append((segment.name, segment.rows, None, None, f"Not ranked: {segment.why_not}", *[None] * 5))
            continue
        for v in segment.verdicts.ranking:
            way = way_sentence(segment.pushes[v.name], voice) if v.name in segment.pushes else None
            about = (segment.name, segment.rows, segment.verdicts.skill, voice.names.full(v.name), TIER_LABELS[v.tier])
            rows.append((*about, v.share, v.share_low, v.share_high, way, marked.get(v.name)))
    header = ["Segment", "Rows", "Skill", "Driver", "Tier", "Share", "From", "To", "Direction", "Differs"]
    return pd.DataFrame(rows, columns=header)
