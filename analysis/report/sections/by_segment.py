"""The segments side by side, in words and bars."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...explore.segments import Segment, Segments
from ...text import capital, count, listing, percent, shorten, verb
from ...verdicts.verdict import TIER_LABELS, Verdict
from ..blocks import Bars, Block, Grid, Json, Mark, Panel, Row, Section, Text
from ..colours import MID_BLUE, ORANGE, PALE_GREY
from ..wording.names import Names
from ..wording.pivots import Crossing, band_entries, by_members, either
from ..wording.segment_claims import averages_claim, difference_claim, leaders_claim, quotable, two_lines, way_claim
from .ranking import verdict_entry

MOST_PANELS, MOST_DRIVERS = 5, 8
# With more panels than this, there is no room to name a level.
ROOMY = 3
# The deck moves the charts of further differences to its appendix.
MAIN_DIFFERENCES = 2
FEW_ROWS = 200
ARROWS = {"up": "↑", "down": "↓"}


def segments_section(question: str, found: Segments, names: Names) -> Section:
    grid, averages = Grid("Segments", _table(found, names), only=("workbook",)), averages_claim(found, names)
    json = {"segments": [_segment(s, names) for s in found.segments], "segment_differences": _differences(found)}
    claims, details, shares, lines = [averages], list[str](), list[Block](), list[Block]()
    for each in found.differences:
        claim = difference_claim(each, found, names)
        text, said = f"{claim.text}.", [claim]
        if seen := two_lines(each):
            text, said = (crossing := Crossing(seen, names)).details(claim)
            lines.append(replace(crossing.lines(claim.text), appendix=len(lines) >= MAIN_DIFFERENCES))
        details.append(text)
        claims += said
    for part in np.array_split(range(len(found.ranked)), -(-len(found.ranked) // MOST_PANELS)) if found.drivers else []:
        segments = [found.ranked[at] for at in part]
        claims.append(leaders := leaders_claim(found, segments, names))
        shares.append(_bars(leaders.text, found, segments, names, grid.table))
    claims += [way_claim(push, names) for segment in found.ranked for push in segment.pushes.values()]
    blocks = [_averages(found, names), *map(Text, [*details, *_notes(found, names)]), *shares, *lines]
    return Section(question, f"{averages.text}. {_comparison(found, names)}.", [*blocks, grid], json, claims=claims)


def _comparison(found: Segments, names: Names) -> str:
    if len(found.ranked) < 2:
        return "Too few segments can be ranked to compare their drivers"
    if differing := [names.brief(each.pair.pivot.column) for each in found.differences if each.pair]:
        effects, differ = verb(differing, "effect", "effects"), verb(differing, "differs", "differ")
        return f"The {effects} of {listing(differing, 3)} {differ} by {names.brief(found.by)}"
    return "No driver clearly works differently" if found.drivers else "No driver shows inside any segment"


def _notes(found: Segments, names: Names) -> list[str]:
    by, judged = (
        names.brief(found.by),
        {names.place(found.by, s.name): s.verdicts for s in found.segments if s.verdicts},
    )
    reasons = [s.why_not for s in found.segments if s.why_not]
    unranked = {why: [names.place(found.by, s.name) for s in found.segments if s.why_not == why] for why in reasons}
    notes = [f"Not ranked where {by} is {either(labels)}: {why}." for why, labels in unranked.items()]
    weak = {name: bool(each.leading) for name, each in judged.items() if not each.has_skill}
    if empty := [name for name, has_drivers in weak.items() if not has_drivers]:
        notes.append(f"No driver shows clearly where {by} is {either(empty)}.")
    if faint := [name for name, has_drivers in weak.items() if has_drivers]:
        notes.append(f"Where {by} is {either(faint)}, the drivers show, but do not clearly predict {names.target}.")
    if not found.differences and len(judged) > 1 and min(segment.rows for segment in found.ranked) < FEW_ROWS:
        notes.append("In segments this small, only a large difference would show.")
    return notes


def _heading(found: Segments, segment: Segment, names: Names) -> str:
    """Bare numbers, or "Yes" and "No", need their column's name."""
    bare = all(len(each.name) <= 3 for each in found.segments) or any(e.name[0].isdigit() for e in found.segments)
    return f"{names.short(found.by, 18)}: {names.level(found.by, segment.name)}" if bare else segment.name


def _averages(found: Segments, names: Names) -> Bars:
    drawn = quotable(found)
    write = names.format_for([segment.average.value for segment in drawn])
    marks = [
        Mark(*s.average, f"{write(s.average.value)} · {count(s.rows, 'row')}")
        if any(s is each for each in drawn)
        else Mark(0, 0, 0, f"only {count(s.rows, 'row')}", PALE_GREY)
        for s in found.segments
    ]
    table = pd.DataFrame(
        [(s.name, s.rows, *s.average) for s in found.segments], columns=["Segment", "Rows", "Observed", "From", "To"]
    )
    rows, key = [Row(_heading(found, s, names)) for s in found.segments], "Lines: 95% intervals."
    title = f"{names.axis}, by {names.brief(found.by)}"
    return Bars(f"outcome-by-{found.by}", title, key, table, rows, [Panel(marks)], names.axis, names.is_chance)


def _bars(title: str, found: Segments, segments: list[Segment], names: Names, table: pd.DataFrame) -> Bars:
    marked = {each.driver: each.in_effect for each in found.differences}
    # A row of 0% in every segment tells nothing. The family of the column that makes the segments gives one.
    seen = {v.name for s in found.ranked if s.verdicts for v in s.verdicts.ranking if round(v.share, 2)} | {*marked}
    visible = [name for name in found.drivers if name in seen] or found.drivers
    kept = sorted(visible, key=lambda name: name not in marked)[:MOST_DRIVERS]
    drivers = [name for name in found.drivers if name in kept]

    def mark(segment: Segment, driver: str) -> Mark:
        verdict, push = segment.verdict(driver), segment.pushes.get(driver)
        if verdict is None or not (verdict.confirmed or (segment.verdicts and segment.verdicts.has_skill)):
            return Mark(0, 0, 0, "–", PALE_GREY)
        way = ARROWS.get(push.way, "") if push else ""
        if push and push.way == "varies" and push.top is not None and len(segments) <= ROOMY:
            way = f"· top: {shorten(names.level(push.pivot.column, push.pivot.labels[push.top]), 18)}"
        colour = ORANGE if marked.get(driver) else PALE_GREY if verdict.tier == "none" else MID_BLUE
        return Mark(verdict.share, verdict.share_low, verdict.share_high, f"{verdict.share:.0%} {way}".strip(), colour)

    def caption(segment: Segment) -> str:
        judged = segment.verdicts
        explained = f"{percent(judged.skill)} explained" if judged and judged.has_skill else "little explained"
        return f"{count(segment.rows, 'row')} · {explained}"

    key = f"↑ ↓: {names.outcome} rises or falls with the driver, other things equal."
    key += " Top: where it is highest." * (len(segments) <= ROOMY)
    speakers = {name: push.pivot.column for segment in segments for name, push in segment.pushes.items()}
    if spoken := [names.brief(speakers[name]) for name in drivers if speakers.get(name, name) != name]:
        key += f" Among related columns, the arrow is for {either(spoken)}."
    key += " Orange: the effect differs beyond chance. Grey: no evidence. Lines: 95% intervals."
    if hidden := len(found.drivers) - len(drivers):
        key += f" {count(hidden, 'weaker driver')} not shown."
    tags = {name: " · differs" if in_effect else " · share differs" for name, in_effect in marked.items()}
    rows = [Row(capital(by_members(name, found.confirmed[name], names)) + tags.get(name, "")) for name in drivers]
    panels = [
        Panel([mark(each, name) for name in drivers], _heading(found, each, names), caption(each)) for each in segments
    ]
    axis = "Share of what is explained in the segment"
    return Bars(f"drivers-by-{found.by}", title, key, table, rows, panels, axis, is_percent=True)


def _table(found: Segments, names: Names) -> pd.DataFrame:
    marked = {d.driver: "Opposite" if d.opposite else "Effect" if d.in_effect else "Share" for d in found.differences}
    rows: list[tuple[object, ...]] = []
    for segment in found.segments:
        if segment.verdicts is None:
            rows.append(
                (
                    segment.name,
                    segment.rows,
                    segment.average.value,
                    None,
                    None,
                    f"Not ranked: {segment.why_not}",
                    *[None] * 5,
                )
            )
            continue
        for v in segment.verdicts.ranking:
            way = way_claim(segment.pushes[v.name], names).text if v.name in segment.pushes else None
            about = (segment.name, segment.rows, segment.average.value, segment.verdicts.skill, names.full(v.name))
            rows.append((*about, TIER_LABELS[v.tier], v.share, v.share_low, v.share_high, way, marked.get(v.name)))
    header = ["Segment", "Rows", "Observed", "Skill", "Driver", "Tier", "Share", "From", "To", "Direction", "Differs"]
    return pd.DataFrame(rows, columns=header)


def _segment(segment: Segment, names: Names) -> Json:
    def effect(verdict: Verdict) -> Json | None:
        if verdict.tier == "none" or (push := segment.pushes.get(verdict.name)) is None:
            return None
        adjusted = {key: getattr(push, key) for key in ("adjusted", "adjusted_low", "adjusted_high")}
        bands, sentence = band_entries(push.pivot, push.line, **adjusted), way_claim(push, names).text
        return {"column": push.pivot.column, "sentence": sentence, "way": push.way, "bands": bands}

    judged = segment.verdicts
    return {
        "name": segment.name,
        "rows": segment.rows,
        **dict(zip(("observed", "low", "high"), segment.average, strict=True)),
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
            "segments": list(each.opposite.pivot.by_labels if each.opposite else each.ends),
        }
        for each in found.differences
    ]
