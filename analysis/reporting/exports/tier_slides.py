"""The slides that rank the drivers: the answer, and the tiers in full."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import Any

from pptx.enum.text import MSO_ANCHOR
from pptx.slide import Slide

from ...text import count, listing, number, shorten
from ...verdicts.tiers import TIER_LABELS, Verdict
from ..briefing import NOT_CAUSE, TIER_RULE, Briefing
from ..charts.look import BAND, BLUE, INK, MUTED, ORANGE, PALE_ORANGE, TIER_COLOURS
from .fitting import fitted, height_of, label, width_of
from .native_charts import Scale, add_bars, colour_bars, round_scale, show_value_axis
from .slides import BODY, Box, Deck, Paragraph, add_band, add_fitted, add_text

MOST_IN_ANSWER, MOST_ON_SLIDE = 5, 15
TIER_WIDTH, WIDEST_NAMES, DIRECTION = 100, 210, 350
HEADING, AXIS, ASIDE = 20, 40, 28


def add_answer(deck: Deck, briefing: Briefing) -> None:
    """The one slide that must work alone."""
    slide = deck.slide(briefing.headline)
    strong = [verdict for verdict in briefing.shown if verdict.tier in ("high", "medium")]
    start = _add_caution(slide, briefing) + HEADING
    # Fewer drivers, sooner than a sentence that is cut short.
    for most in range(MOST_IN_ANSWER, 0, -1):
        top = (strong or briefing.shown)[:most]
        caveats = _caveats(briefing, top)
        caveats_height = _height(caveats, BODY.width)
        row = min(104, (BODY.bottom - caveats_height - 10 - start) / len(top))
        options = ([_direction(briefing, verdict, size) for verdict in top] for size in (16, 15, 14, 13, 12))
        directions = next((each for each in options if max(_height(one, DIRECTION) for one in each) <= row - 6), None)
        if directions:
            break
    rows = Box(BODY.left, start, BODY.width, row * len(top))
    beside = Box(BODY.right - DIRECTION - 10, start, DIRECTION, row)
    _add_bands(slide, top, rows, 16)
    # Without their intervals, bars of mere noise would look like an answer.
    ends = [0, *(end for v in top for end in ((v.importance,) if strong else (v.low, v.high)))]
    scale = Scale(min(ends), max(ends) or 0.01, max(ends) - min(ends) or 0.01)
    _, plot = _add_chart(slide, briefing, top, rows, beside.left - 20, scale, 17, intervals=not strong)
    _add_heading(slide, plot, "How much it matters" if strong else "Importance, with its interval")
    _add_heading(slide, beside, "Which way it pushes, other things equal" if briefing.curves else "")
    for index, verdict in enumerate(top):
        paragraphs = directions[index] if directions else _direction(briefing, verdict, 12)
        add_text(slide, beside._replace(top=start + index * row), paragraphs, MSO_ANCHOR.MIDDLE)
    box = BODY._replace(top=BODY.bottom - caveats_height, height=caveats_height)
    add_text(slide, box, caveats, MSO_ANCHOR.BOTTOM)


def _height(paragraphs: Sequence[Paragraph], width: float) -> float:
    return sum(paragraph.height(width) for paragraph in paragraphs)


def _direction(briefing: Briefing, verdict: Verdict, size: float) -> list[Paragraph]:
    curve = briefing.curves_by_driver.get(verdict.name)
    paragraphs = [Paragraph(f"{curve.sentence}." if curve else _no_direction(verdict), size)]
    if members := briefing.members_line(verdict):
        paragraphs.append(Paragraph(f"Family: {members}", 11, MUTED, space_before=2))
    return paragraphs


def _no_direction(verdict: Verdict) -> str:
    if not verdict.measured:
        return "Cannot be measured on this split."
    return "Not told apart from noise." if verdict.tier == "none" else "No direction is drawn for it."


def _add_caution(slide: Slide, briefing: Briefing) -> float:
    """Returns where the room under it begins."""
    if not briefing.warnings:
        return BODY.top
    width = BODY.width - 28
    titles = [shorten(finding.title, 90) for finding in briefing.warnings]
    more = f"; and {len(titles) - 3} more" if titles[3:] else ""
    text, size = fitted(f"Caution: {'; '.join(titles[:3])}{more}.", (14, 13, 12), width, 44, bold=True)
    box = BODY._replace(top=BODY.top - 6, height=height_of(text, size, width, bold=True) + 12)
    add_band(slide, box, PALE_ORANGE)
    add_band(slide, box._replace(width=5), ORANGE)
    inside = Box(box.left + 16, box.top, width, box.height)
    add_text(slide, inside, [Paragraph(text, size, bold=True)], MSO_ANCHOR.MIDDLE)
    return box.bottom + 8


def _caveats(briefing: Briefing, top: Sequence[Verdict]) -> list[Paragraph]:
    others = [v for v in briefing.verdicts.in_tier("high", "medium") if v not in top]
    others = others or [v for v in briefing.verdicts.in_tier("low") if v not in top]
    lines = [briefing.skill_sentence, NOT_CAUSE]
    if any(verdict.unstable for verdict in top) and briefing.stability_sentence:
        lines.insert(0, briefing.stability_sentence)
    if others:
        names = [shorten(briefing.name(verdict.name), 28) for verdict in others]
        tiers = " or ".join(dict.fromkeys(TIER_LABELS[verdict.tier] for verdict in others))
        lines.insert(0, f"Other drivers ({tiers}): {listing(names, 4)}.")
    return [Paragraph(line, 13, MUTED if line == NOT_CAUSE else INK, space_before=3) for line in lines]


def add_tiers(deck: Deck, briefing: Briefing) -> None:
    """Long rankings go on over further slides, on the same scale."""
    shown = briefing.shown
    pages = ceil(len(shown) / MOST_ON_SLIDE)
    each = ceil(len(shown) / pages)
    low, high = min(0, *(v.low for v in shown)), max(0, *(v.high for v in shown))
    for page in range(pages):
        slide = deck.slide(_tiers_title(briefing) + (f" ({page + 1} of {pages})" if pages > 1 else ""))
        part = shown[page * each : (page + 1) * each]
        _add_tier_page(slide, briefing, part, round_scale(low, high, 7), last=page == pages - 1)


def _tiers_title(briefing: Briefing) -> str:
    judged, target = briefing.verdicts, shorten(briefing.target)
    sizes = [(len(judged.in_tier(tier)), TIER_LABELS[tier]) for tier in ("high", "medium", "low")]
    if not (tiered := sum(size for size, _ in sizes)):
        return f"No driver of {target} can be told from noise"
    return f"{count(tiered, 'driver')} of {target}: {listing([f'{size} {tier}' for size, tier in sizes if size])}"


def _add_tier_page(slide: Slide, briefing: Briefing, part: Sequence[Verdict], scale: Scale, last: bool) -> None:
    key, key_size = fitted(
        f"{TIER_RULE if briefing.verdicts.has_skill else briefing.skill_sentence} {briefing.tier_key}",
        (11, 10),
        BODY.width,
        50,
    )
    key_height = height_of(key, key_size, BODY.width)
    aside = briefing.aside_lines if last else []
    start = BODY.top + HEADING - 8
    row = min(60, (BODY.bottom - key_height - 6 - (ASIDE + 2) * len(aside) - AXIS - start) / len(part))
    rows, size = Box(BODY.left, start, BODY.width, row * len(part)), 15 if row >= 28 else 12
    _add_bands(slide, part, rows, size)
    members = [briefing.members_line(verdict) for verdict in part]
    members_width = (
        min(160 if row >= 25 else 230, max(width_of(line, 11) for line in members) + 20) if any(members) else 0
    )
    figures = [_figure(verdict) for verdict in part]
    figures_width = max(width_of(figure, 12) for figure in figures) + 16
    beside = Box(rows.right - members_width - figures_width, start, figures_width, row)
    chart, _ = _add_chart(slide, briefing, part, rows, beside.left - 24, scale, size, intervals=True, below=AXIS)
    show_value_axis(chart, scale, briefing.importance_axis)
    if members_width:
        _add_heading(slide, Box(beside.right, start, members_width, 0), "Family members")
    for index, (figure, line) in enumerate(zip(figures, members, strict=True)):
        box = beside._replace(top=start + index * row)
        add_fitted(slide, box, figure, [12])
        if line:
            add_fitted(slide, box._replace(left=box.right, width=members_width - 6), line, (11, 10, 9), MUTED)
    for index, (heading, line) in enumerate(aside):
        box = Box(BODY.left + 12, rows.bottom + AXIS + 2 + index * ASIDE, TIER_WIDTH + 12, ASIDE)
        add_fitted(slide, box, heading, (size, 13, 12), MUTED, bold=True)
        add_fitted(
            slide, box._replace(left=box.right + 12, width=BODY.right - box.right - 12), line, (13, 12, 11), MUTED
        )
    box = BODY._replace(top=BODY.bottom - key_height, height=key_height)
    add_text(slide, box, [Paragraph(key, key_size, MUTED)], MSO_ANCHOR.BOTTOM)


def _figure(verdict: Verdict) -> str:
    if not verdict.measured:
        return "cannot be measured"
    return number(verdict.importance) + (" unstable" if verdict.unstable else "")


def _add_heading(slide: Slide, under: Box, text: str) -> None:
    if text:
        box = under._replace(top=under.top - HEADING, height=HEADING - 2)
        add_fitted(slide, box, text, (12, 10, 9), MUTED)


def _add_bands(slide: Slide, verdicts: Sequence[Verdict], rows: Box, size: float) -> None:
    top, row = rows.top, rows.height / len(verdicts)
    for tier, run in groupby(verdict.tier for verdict in verdicts):
        height = row * len(list(run))
        band = rows._replace(top=top + 1.5, height=height - 3)
        add_band(slide, band, BAND)
        add_band(slide, band._replace(width=5), TIER_COLOURS[tier])
        box = band._replace(left=band.left + 12, width=TIER_WIDTH - 12)
        add_fitted(slide, box, TIER_LABELS[tier], (size, 12), MUTED if tier == "none" else BLUE, bold=True)
        top += height


def _add_chart(
    slide: Slide,
    briefing: Briefing,
    verdicts: Sequence[Verdict],
    rows: Box,
    right: float,
    scale: Scale,
    size: float,
    *,
    intervals: bool,
    below: float = 0,
) -> tuple[Any, Box]:
    """One bar on each of the rows, and the box that the bars fill."""
    names = [briefing.name(verdict.name) for verdict in verdicts]
    size = max(min(size, 12), min(size, int(WIDEST_NAMES / max(width_of(name, 1) for name in [*names, "x"]))))
    names = [label(name, size, WIDEST_NAMES) for name in names]
    left = rows.left + TIER_WIDTH
    start = left + max(width_of(name, size) for name in names) + 22
    plot = Box(start, rows.top, right - start, rows.height)
    frame = Box(left, rows.top, right + 20 - left, rows.height + below)
    chart = add_bars(
        slide, briefing.finding_headline, frame, plot, names, {"Importance": [v.importance for v in verdicts]},
        [BLUE], scale, name_size=size, gap=80,
        intervals=[(v.low, v.high) for v in verdicts if intervals],
    )  # fmt: skip
    colour_bars(chart, [TIER_COLOURS[verdict.tier] for verdict in verdicts])
    return chart, plot
