"""The main chart: each driver's share and tier."""

from collections.abc import Sequence
from itertools import groupby

from ...text import number, percent, shorten, width_of, wrap
from ..bars import Bar
from ..briefing import Briefing
from ..reasons import own_part
from ..tabulation import ranking_table
from .look import (
    BAND,
    EDGE,
    INK,
    MUTED,
    PALE_GREY,
    PAPER,
    TIER_COLOURS,
    Chart,
    Spec,
    bars,
    framed,
    name_axis,
    note,
    padded,
    plain,
    row_height,
    value_axis,
)  # fmt: skip

TIER_COLUMN, NAME_COLUMN = 124, 270
MOST_TALL_ROWS, ROOMY = 9, 0.55
# In rows, counted down from the first bar.
STRIP = -1.05


def tier_chart(briefing: Briefing, rows: Sequence[Bar] = (), title: str = "") -> Chart:
    """`rows` are a part of the briefing's bars, drawn on the scale of the whole."""
    rows, everything = rows or briefing.bars, briefing.bars
    keys = [f"{index}. {bar.name}" for index, bar in enumerate(rows)]
    # A crowded chart keeps its rows to one line, wherever a short bar leaves room for the detail.
    reach = ROOMY * max(bar.high for bar in everything)
    under = ["" if len(rows) > MOST_TALL_ROWS and bar.high < reach else bar.detail for bar in rows]
    names = [
        wrap(shorten(b.name, 34) if line else b.name, 15, NAME_COLUMN) for b, line in zip(rows, under, strict=True)
    ]
    ticks = [
        "<br>".join(map(plain, lines))
        + f'<br><span style="font-size:77%;opacity:0.75">{plain(line)}</span>' * bool(line)
        for lines, line in zip(names, under, strict=True)
    ]
    widths = [*(width_of(line, 15) for lines in names for line in lines), *(width_of(line, 11.5) for line in under)]
    colours = [TIER_COLOURS[bar.tier] for bar in rows]
    marker = {
        "color": [PAPER if bar.is_stand_in else colour for bar, colour in zip(rows, colours, strict=True)],
        "line": {"color": colours, "width": [2 * bar.is_stand_in for bar in rows]},
    }
    trace = bars(keys, [bar.value for bar in rows], colours, list(map(_hover, rows)), width=0.58, marker=marker)
    shapes, notes = [], []
    for row, bar in enumerate(rows):
        # The half inside a dark bar needs a light line.
        inside = PAPER if bar.tier in ("high", "medium") and bar.low >= 0 and not bar.is_stand_in else MUTED
        for start, colour in ((bar.low, inside), (bar.high, MUTED)) if bar.verdict else ():
            line = {"color": colour, "width": 1.3}
            shapes.append({"type": "line", "x0": start, "x1": bar.value, "y0": row, "y1": row, "line": line})
        notes.append(note(f"<b>{plain(bar.figure)}</b>", 0, row, yref="y", xanchor="right", colour=INK, size=15))
        after = ["<i>unstable</i>" * bool(bar.verdict and bar.verdict.unstable), plain(bar.detail) * (not under[row])]
        if text := " · ".join(filter(None, after)):
            notes.append(note(text, max(bar.high, 0), row, xref="x", yref="y", xanchor="left", xshift=4, size=12))
    start = 0
    for heading, run in groupby(bar.heading for bar in rows):
        end = start + len(list(run))
        shapes.append(_across(0, 1, start - 0.44, end - 0.56, BAND))
        colour = MUTED if rows[start].tier == "none" else INK
        notes.append(_beside(f"<b>{heading}</b>", (start + end - 1) / 2, size=15, colour=colour))
        start = end
    if briefing.by_share:
        (explained, unexplained), skill = briefing.explained, briefing.verdicts.skill
        shapes.append(_across(0, 1, STRIP - 0.09, STRIP + 0.09, PALE_GREY))
        shapes.append(_across(0, skill, STRIP - 0.09, STRIP + 0.09, INK))
        notes += [note(explained, 0, STRIP, yref="y", xanchor="right", xshift=-5), _beside(unexplained, STRIP)]
        widths.append(width_of(explained, 13))
    room = 0.14 if any("unstable" in bar.label and bar.high > reach for bar in everything) else 0.03
    indent = int(max(width_of(bar.figure, 15, bold=True) for bar in rows)) + 16
    ends = padded(min(bar.low for bar in everything), max(bar.high for bar in everything), room)
    top = STRIP - 0.35 if briefing.by_share else -0.5
    figures = not briefing.by_share
    layout = {
        "xaxis": value_axis(briefing.size_axis, range=ends, showgrid=False, zeroline=figures, showticklabels=figures),
        "yaxis": name_axis(
            keys, ticktext=ticks, tickfont={"size": 15}, ticklabelstandoff=indent, range=[len(rows) - 0.5, top]
        ),
        "annotations": notes,
        "shapes": shapes,
    }
    two_lines = sum("<br>" in tick for tick in ticks)
    height = row_height(len(rows) + briefing.by_share, 370, 38 if two_lines > 1 else 30, 58)
    return framed(
        "tiers", title or briefing.headline, f"{briefing.footer}. {briefing.tier_key}", [trace], layout,
        ranking_table(briefing), plot_height=height, left=int(max(widths)) + indent + EDGE, right=TIER_COLUMN + EDGE,
        below=52 if figures else 34,
    )  # fmt: skip


def _hover(bar: Bar) -> str:
    if not (verdict := bar.verdict):
        return f"{bar.heading}: {bar.detail}"
    if (own := own_part(verdict)) is None:
        return f"{bar.name}: {number(verdict.importance)} ({number(verdict.low)} to {number(verdict.high)})"
    share = f"{percent(verdict.share)} ({percent(verdict.share_low)} to {percent(verdict.share_high)})"
    return f"{bar.name}: a share of {share}. Of what it tells, {own:.0%} is its own."


def _across(left: float, right: float, top: float, bottom: float, colour: str) -> Spec:
    place = {"x0": left, "x1": right, "y0": top, "y1": bottom}
    return {"type": "rect", "xref": "paper", "layer": "below", "fillcolor": colour, "line": {"width": 0}, **place}


def _beside(text: str, row: float, **look: object) -> Spec:
    return note(text, 1, row, yref="y", xanchor="left", xshift=10, **look)
