"""The segments side by side, in words and bars."""

import numpy as np
import pandas as pd

from ...explore.pivot import Pivot
from ...explore.segments import Difference, Push, Segment, Segments
from ...text import capital, count, listing, percent, shorten, verb
from ...verdicts.tiers import TIER_LABELS, Verdict
from ..blocks import FEWEST_ROWS, Bars, Grid, Json, Mark, Panel, Row, Section, Text
from ..colours import MID_BLUE, ORANGE, PALE_GREY
from ..wording.names import Names
from ..wording.pivots import (
    LESS_ROOM,
    band_entries,
    contrast_sentence,
    lines_of,
    opposite_figure,
    opposite_sentence,
    place,
)
from .ranking import verdict_entry

MOST_PANELS, MOST_DRIVERS = 5, 8
# With more panels than this, there is no room to name a level.
ROOMY = 3
FEW_ROWS = 200
ARROWS = {"up": "↑", "down": "↓"}


def segments_section(question: str, found: Segments, names: Names) -> Section:
    by, ranked = names.brief(found.by), found.ranked
    small = [f"{place(s.name)} is not ranked: {s.why_not}." for s in found.segments if s.why_not]
    unclear = [place(s.name) for s in ranked if s.verdicts and not s.verdicts.has_skill]
    notes = small + [f"Nothing clearly predicts {names.target} where {by} is {listing(unclear)}."] * bool(unclear)
    grid = Grid("Segments", _table(found, names), only=("workbook",))
    json = {"segments": [_segment(s, names) for s in found.segments], "segment_differences": _differences(found)}
    if not found.drivers:
        why = "no driver shows inside any segment" if ranked else "its segments are too small to rank"
        return Section(question, f"There is nothing to compare by {by}: {why}.", [*map(Text, notes), grid], json)
    said = [_said(each, found, names) for each in found.differences]
    if len(ranked) < 2:
        sentence = f"Only one segment of {by} can be ranked, so there is nothing to compare."
    elif not said:
        sentence = f"No driver clearly works differently by {by}."
    else:
        lead, rest = (
            found.differences[0],
            [names.brief(each.driver) for each in found.differences[1:] if each.in_effect],
        )
        also = f" {listing(rest, 3)} also {verb(rest, 'differs', 'differ')}." if rest else ""
        sentence = f"{said[0]}.{also}" if lead.in_effect else f"No effect clearly differs by {by}, but {said[0]}."
    bars = [
        _bars(found, [ranked[at] for at in part], names, grid.table)
        for part in np.array_split(range(len(ranked)), -(-len(ranked) // MOST_PANELS))
    ]
    details, figures = [], []
    for each, words in zip(found.differences, said, strict=True):
        details.append(f"{words}." * (words not in sentence))
        if each.in_effect:
            seen = _two_lines(found, each)
            details[-1] = f"{details[-1]} {contrast_sentence(seen, names)}".strip()
            figures.append(opposite_figure(each.opposite, names) if each.opposite else lines_of(words, seen, names))
    if not said and ranked[1:] and min(segment.rows for segment in ranked) < FEW_ROWS:
        notes.append("In segments this small, only a large difference would show.")
    if names.is_chance and len(ranked) > 1:
        notes.append(f"{LESS_ROOM} That alone is not counted as a difference.")
    return Section(question, sentence, [*bars, *map(Text, [*filter(None, details), *notes]), *figures, grid], json)


def _two_lines(found: Segments, difference: Difference) -> Pivot:
    if difference.opposite:
        return difference.opposite.pivot
    seen = found.ranked[0].pushes[difference.driver].pivot
    return seen.only([seen.by_labels.index(name) for name in (difference.most, difference.least)])


def _said(difference: Difference, found: Segments, names: Names) -> str:
    if difference.opposite:
        return opposite_sentence(difference.opposite, names)
    driver, by = names.brief(difference.driver), names.brief(found.by)
    most, least = place(difference.most), place(difference.least)
    if difference.in_effect:
        return f"{driver} moves {names.target} more where {by} is {most} than where it is {least}"
    shares = {s.name: f"{verdict.share:.0%}" for s in found.ranked if (verdict := s.verdict(difference.driver))}
    return (
        f"{driver} has a larger share where {by} is {most} ({shares[difference.most]}) "
        f"than where it is {least} ({shares[difference.least]})"
    )


def highest_band(push: Push) -> str:
    solid = push.pivot.rows[push.line] >= FEWEST_ROWS
    return push.pivot.labels[int(np.where(solid, push.adjusted, -np.inf).argmax())]


def way_sentence(push: Push, names: Names) -> str:
    column = names.brief(push.pivot.column)
    return {
        "up": f"{capital(names.outcome)} rises with {column}.",
        "down": f"{capital(names.outcome)} falls with {column}.",
        "varies": f"Other things equal, {names.outcome} is highest where {column} is {place(highest_band(push))}.",
        "none": f"Other things equal, {column} has no clear direction.",
    }[push.way]


def _bars(found: Segments, segments: list[Segment], names: Names, table: pd.DataFrame) -> Bars:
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
        return f"{names.short(found.by, 18)}: {segment.name}" if bare else segment.name

    def caption(segment: Segment) -> str:
        judged = segment.verdicts
        explained = f"{percent(judged.skill)} explained" if judged and judged.has_skill else "no pattern"
        return f"{count(segment.rows, 'row')} · {explained}"

    key = f"↑ ↓: {names.outcome} rises or falls with the driver."
    key += " Top: where it is highest." * (len(segments) <= ROOMY)
    speakers = {name: push.pivot.column for segment in segments for name, push in segment.pushes.items()}
    if spoken := [names.brief(speakers[name]) for name in drivers if speakers.get(name, name) != name]:
        key += f" A family's arrow is for {listing(spoken).replace(' and ', ' or ')}."
    key += " Orange: the effect differs beyond chance. Grey: no evidence. Lines: 95% intervals."
    if hidden := len(found.drivers) - len(drivers):
        key += f" {count(hidden, 'weaker driver')} not shown."
    tags = {name: " (differs)" if in_effect else " (share differs)" for name, in_effect in marked.items()}
    rows = [Row(names.short(name, 30) + tags.get(name, "")) for name in drivers]
    panels = [Panel([mark(each, name) for name in drivers], heading(each), caption(each)) for each in segments]
    title, axis = f"What drives {names.target}, by {names.brief(found.by)}", "Share of what is explained in the segment"
    return Bars(f"drivers-by-{found.by}", title, key, table, rows, panels, axis, is_percent=True)


def _table(found: Segments, names: Names) -> pd.DataFrame:
    marked = {d.driver: "Opposite" if d.opposite else "Effect" if d.in_effect else "Share" for d in found.differences}
    rows: list[tuple[object, ...]] = []
    for segment in found.segments:
        if segment.verdicts is None:
            rows.append((segment.name, segment.rows, None, None, f"Not ranked: {segment.why_not}", *[None] * 5))
            continue
        for v in segment.verdicts.ranking:
            way = way_sentence(segment.pushes[v.name], names) if v.name in segment.pushes else None
            about = (segment.name, segment.rows, segment.verdicts.skill, names.full(v.name), TIER_LABELS[v.tier])
            rows.append((*about, v.share, v.share_low, v.share_high, way, marked.get(v.name)))
    header = ["Segment", "Rows", "Skill", "Driver", "Tier", "Share", "From", "To", "Direction", "Differs"]
    return pd.DataFrame(rows, columns=header)


def _segment(segment: Segment, names: Names) -> Json:
    def effect(verdict: Verdict) -> Json | None:
        if verdict.tier == "none" or (push := segment.pushes.get(verdict.name)) is None:
            return None
        bands = band_entries(push.pivot, push.line, adjusted=push.adjusted)
        return {"column": push.pivot.column, "sentence": way_sentence(push, names), "way": push.way, "bands": bands}

    judged = segment.verdicts
    return {
        "name": segment.name,
        "rows": segment.rows,
        "skill": judged and {"value": judged.skill, "low": judged.skill_low, "high": judged.skill_high},
        "ranking": [{**verdict_entry(verdict), "effect": effect(verdict)} for verdict in judged.ranking]
        if judged
        else [],
        "note": segment.why_not and f"Not ranked: {segment.why_not}.",
    }


def _differences(found: Segments) -> list[Json]:
    return [
        {
            "name": each.driver,
            "kind": "opposite" if each.opposite else "effect" if each.in_effect else "share",
            "segments": list(each.opposite.pivot.by_labels) if each.opposite else [each.most, each.least],
        }
        for each in found.differences
    ]
