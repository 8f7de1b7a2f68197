"""The slides that rank the drivers in full."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide

from ...text import count, listing, width_of
from ...verdicts.tiers import TIER_LABELS
from ..bars import Bar
from ..briefing import Briefing
from ..caveats import TIER_RULE
from ..charts.look import BAND, BLUE, MUTED, PAPER, TIER_COLOURS
from ..reasons import own_part
from .fitting import fitted, height_of, label
from .native_charts import Scale, add_bars, colour_bars, round_scale, show_value_axis
from .slides import BODY, Box, Deck, Paragraph, add_band, add_fitted, add_text

MOST_ON_SLIDE = 16
TIER_WIDTH, WIDEST_NAMES, WIDEST_DETAIL, OWN = 92, 260, 220, 54
HEADING, AXIS = 20, 40
OWN_KEY = "Its own: how much of what it tells no other column could."


def add_tiers(deck: Deck, briefing: Briefing) -> None:
    """Long rankings go on over further slides, on the same scale."""
    bars = briefing.bars
    pages = ceil(len(bars) / MOST_ON_SLIDE)
    each = ceil(len(bars) / pages)
    scale = round_scale(min(0, *(bar.low for bar in bars)), max(0, *(bar.high for bar in bars)), 6)
    for page in range(pages):
        slide = deck.slide(_title(briefing) + (f" ({page + 1} of {pages})" if pages > 1 else ""))
        _add_page(slide, briefing, bars[page * each : (page + 1) * each], scale)


def _title(briefing: Briefing) -> str:
    tiers = [verdict.tier for verdict in briefing.leading]
    if not tiers:
        return f"No driver of {briefing.target} can be told from noise"
    sizes = listing([f"{tiers.count(tier)} {name}" for tier, name in TIER_LABELS.items() if tier in tiers])
    stand_ins = sum(bool(verdict.stands_in_for) for verdict in briefing.verdicts.ranking)
    also = f", plus {count(stand_ins, 'stand-in')}" * bool(stand_ins)
    return f"{count(len(tiers), 'driver')} of {briefing.names.target}: {sizes}{also}"


def _add_page(slide: Slide, briefing: Briefing, part: Sequence[Bar], scale: Scale) -> None:
    rule = f"{TIER_RULE} {OWN_KEY}" if briefing.leading else briefing.skill_sentence
    key, key_size = fitted(f"{rule} {briefing.tier_key}", (11, 10, 9), BODY.width, 50)
    key_height, start = height_of(key, key_size, BODY.width), BODY.top + HEADING - 12
    row = min(80, (BODY.bottom - key_height - 4 - AXIS - start) / len(part))
    rows = Box(BODY.left, start, BODY.width, row * len(part))
    size, indent = _name_column(part, 15 if row >= 28 else 12)
    add_tier_bands(slide, part, rows, size)
    own = [f"{each:.0%}" if bar.verdict and (each := own_part(bar.verdict)) is not None else "" for bar in part]
    details = min(
        WIDEST_DETAIL if row < 28 else 160 if row < 44 else 120, max(width_of(bar.detail, 11) for bar in part) + 8
    )
    columns = [
        ("Share" * briefing.by_share, [bar.label for bar in part], max(width_of(b.label, 12) for b in part) + 22, 12),
        ("Its own" * any(own), own, OWN, 12),
        ("", [bar.detail for bar in part], details, 11),
    ]
    box = Box(rows.right - sum(column[2] for column in columns), start, 0, row)
    plot = rows._replace(left=rows.left + indent, width=box.left - 24 - rows.left - indent)
    chart = add_tier_bars(slide, briefing, part, rows, plot, scale, size, intervals=True, below=AXIS)
    show_value_axis(chart, scale, briefing.size_axis, percent=briefing.by_share)
    for heading, texts, width, text_size in columns:
        box = box._replace(left=box.right, width=width)
        add_heading(slide, box, heading)
        for index, text in enumerate(texts):
            if text:
                add_fitted(slide, box._replace(top=start + index * row), text, (text_size, 10, 9))
    box = BODY._replace(top=BODY.bottom - key_height, height=key_height)
    add_text(slide, box, [Paragraph(key, key_size, MUTED)], MSO_ANCHOR.BOTTOM)


def add_heading(slide: Slide, under: Box, text: str, align: PP_ALIGN = PP_ALIGN.LEFT) -> None:
    if text:
        box = under._replace(top=under.top - HEADING, height=HEADING - 2)
        add_fitted(slide, box, text, (12, 10, 9), MUTED, align=align)


def add_tier_bands(slide: Slide, bars: Sequence[Bar], rows: Box, size: float) -> None:
    top, row = rows.top, rows.height / len(bars)
    for (heading, tier), run in groupby((bar.heading, bar.tier) for bar in bars):
        height = row * len(list(run))
        band = rows._replace(top=top + 1.5, height=height - 3)
        add_band(slide, band, BAND)
        add_band(slide, band._replace(width=5), TIER_COLOURS[tier])
        box = band._replace(left=band.left + 10, width=TIER_WIDTH - 10)
        add_fitted(
            slide, box, heading, (11,) if tier == "none" else (size, 12), MUTED if tier == "none" else BLUE, bold=True
        )
        top += height


def _name_column(bars: Sequence[Bar], size: float) -> tuple[float, float]:
    """The type size at which the names fit, and how far they push the bars in."""
    longest = max(width_of(bar.name or "x") for bar in bars)
    size = max(min(size, 11), min(size, int(WIDEST_NAMES / longest)))
    return size, TIER_WIDTH + min(WIDEST_NAMES, longest * size) + 16


def add_tier_bars(
    slide: Slide,
    briefing: Briefing,
    bars: Sequence[Bar],
    rows: Box,
    plot: Box,
    scale: Scale,
    size: float | None,
    *,
    intervals: bool = False,
    below: float = 0,
) -> Any:
    """One bar on each of the rows. A stand-in's is hollow. With no `size`, the names are left to the caller."""
    left = rows.left + TIER_WIDTH if size else plot.left - 2
    frame = Box(left, rows.top, plot.right + (20 if below else 2) - left, rows.height + below)
    row = rows.height / len(bars)
    names = [label(bar.name, size, WIDEST_NAMES) if size else bar.name for bar in bars]
    chart = add_bars(
        slide, briefing.finding_headline, frame, plot, names,
        {"Share" if briefing.by_share else "Importance": [bar.value for bar in bars]}, [BLUE], scale,
        name_size=size, gap=max(60, int(100 * (row - 26) / 26)),
        intervals=[(bar.low, bar.high) for bar in bars if intervals],
    )  # fmt: skip
    colours = [TIER_COLOURS[bar.tier] for bar in bars]
    colour_bars(chart, [PAPER if bar.is_stand_in else TIER_COLOURS[bar.tier] for bar in bars], colours)
    return chart
