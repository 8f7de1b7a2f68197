"""Bars with intervals on a slide: PowerPoint's own charts, with bands and figures around them."""

from itertools import groupby

from pptx.enum.text import PP_ALIGN
from pptx.slide import Slide

from ....text import width_of
from ...blocks import MOST_IN_ROWS, Bars, Figure
from ...colours import BAND, BLUE, INK, MUTED, PALE_GREY
from .chart_parts import Scale, round_scale, show_value_axis
from .native_charts import add_bar_chart
from .slide_text import label
from .slides import Box, add_band, add_fitted

GROUPS, WIDEST_NAMES, WIDEST_DETAIL, GUTTER = 92, 260, 220, 14
HEADING, LEGEND, CAPTIONS, AXIS = 20, 24, 40, 40
UPRIGHT_NAMES, MOST_THIN_ROWS = 170, 24


def needs_a_slide(figure: Figure) -> bool:
    """Many bars with long names, which upright bars would cut."""
    rows = figure.rows if isinstance(figure, Bars) else []
    return MOST_IN_ROWS < len(rows) <= MOST_THIN_ROWS and any(width_of(each.name, 9) > UPRIGHT_NAMES for each in rows)


def add_bars(slide: Slide, figure: Bars, room: Box) -> None:
    is_crowded = not figure.wide and len(figure.rows) > MOST_IN_ROWS
    if is_crowded and not needs_a_slide(figure):
        _add_upright(slide, figure, room)
        return
    panels, grouped = figure.panels, bool(figure.rows[0].group)
    above = CAPTIONS if panels[0].caption else LEGEND if figure.second else HEADING * any(figure.headings)
    # Under half a slide's chart, a long title takes two lines.
    below = AXIS + 14 * (room.width < 500 and width_of(figure.axis, 11) > 220)
    row = min(80 if figure.wide else 110, (room.height - above - below) / len(figure.rows))
    rows = room._replace(top=room.top + above, height=row * len(figure.rows))
    size: float = 15 if row >= 28 and figure.wide else 12 if row >= 19 else min(10, int(row / 1.2))
    add_groups(slide, figure, rows, size)
    widest = int(room.width / 2) if is_crowded or figure.wordy else WIDEST_NAMES if figure.wide else 170
    size = max(min(size, 11), min(size, int(widest / max(width_of(each.name or "x") for each in figure.rows))))
    names = [each.name for each in figure.rows]
    longest = max(width_of(name, size) for name in names)
    if (wraps := longest > widest) and not (figure.wide or is_crowded):
        widest = 120
    left, indent = room.left + GROUPS * grouped, min(longest, widest) + 18
    # A chart's own labels would take the bars' room sooner than wrap.
    for at, name in enumerate(names * wraps):
        box = Box(left, rows.top + at * row, widest + 10, row)
        add_fitted(slide, box, name, (size, *range(min(int(size), 10), 6, -1)), align=PP_ALIGN.RIGHT)
    right = _add_figures(slide, figure, rows, min(size, 12))
    width, (low, high) = (right - left - indent - 10) / len(panels) - GUTTER, figure.reach
    # Without a column of figures, a mark's text follows its bar.
    has_texts = not figure.headings and any(mark.text for panel in panels for mark in panel.marks)
    steps = max(2, min(6, int(width / (width_of(f"{high:,.0f}", 11) + 40))))
    end = figure.right_end(width - 8, size - 1)
    scale = Scale(low, end, end - low) if has_texts else round_scale(low, high, steps)
    for at, panel in enumerate(panels):
        plot = Box(left + indent + at * (width + GUTTER), rows.top, width, rows.height)
        start, top = plot.left if at else plot.left - 7 if wraps else left, room.top if figure.second else rows.top
        has_axis = len(panels) == 1 and not has_texts
        frame = Box(start, top, plot.right + 20 * has_axis - start, rows.bottom + below * has_axis - top)
        chart = add_bar_chart(slide, figure, panel, frame, plot, scale, names, None if at or wraps else size)
        if has_axis:
            show_value_axis(chart, scale, figure.axis, figure.is_percent)
        for index, mark in enumerate(panel.marks * has_texts):
            after = plot.left + width * (mark.right - low) / (end - low) + 5
            box = Box(after, plot.top + index * row, max(plot.right + GUTTER - after, 20), row)
            add_fitted(slide, box, mark.text, (size - 1, 9, 8))
        if panel.caption:
            heading = plot._replace(top=room.top, height=22)
            add_fitted(slide, heading, label(panel.heading, 14, width - 12), [14], bold=True)
            add_fitted(slide, heading._replace(top=heading.bottom, height=16), panel.caption, (11, 10, 9, 8), MUTED)
    if not has_axis:
        under = Box(left + indent, rows.bottom, right - left - indent, 24)
        add_fitted(slide, under, figure.axis, (11, 10), MUTED, align=PP_ALIGN.CENTER)


def _add_upright(slide: Slide, figure: Bars, room: Box) -> None:
    names, scale = [label(row.name, 9, UPRIGHT_NAMES) for row in figure.rows], round_scale(*figure.reach)
    widest = max(width_of(name, 9) for name in names)
    below = 22 if widest * len(names) < room.width - 110 else widest + 14
    plot = Box(room.left + 70, room.top + LEGEND + 4, room.width - 76, room.height - LEGEND - 4 - below)
    chart = add_bar_chart(slide, figure, figure.panels[0], room, plot, scale, names, 9, upright=True)
    show_value_axis(chart, scale, figure.axis, figure.is_percent)


def _add_figures(slide: Slide, figure: Bars, rows: Box, size: float) -> float:
    """The rows' figures, then their details, at the right. Returns where they begin."""
    row, right = rows.height / len(figure.rows), rows.right
    if details := max(width_of(each.detail, 11) for each in figure.rows):
        right -= (width := min(WIDEST_DETAIL if row < 28 else 160 if row < 44 else 120, details + 8)) + 14
        for at, each in enumerate(figure.rows):
            add_fitted(slide, Box(right + 14, rows.top + at * row, width, row), each.detail, (11, 10, 9))
    elif figure.rows[0].group:
        right -= 12
    for column, heading in reversed(list(enumerate(figure.headings))):
        texts = [each.figures[column] for each in figure.rows]
        if not column:
            texts = [f"{mark.text} {text}".strip() for text, mark in zip(texts, figure.panels[0].marks, strict=True)]
        right -= (width := max(width_of(heading, 11), *(width_of(text, size, True) for text in texts)) + 10)
        add_heading(slide, Box(right, rows.top, width, 0), heading, PP_ALIGN.RIGHT, 11)
        for at, text in enumerate(texts):
            box = Box(right, rows.top + at * row, width, row)
            add_fitted(slide, box, text, [size], MUTED if column else INK, bold=not column, align=PP_ALIGN.RIGHT)
    return right


def add_heading(slide: Slide, under: Box, text: str, align: PP_ALIGN = PP_ALIGN.LEFT, size: float = 12) -> None:
    add_fitted(
        slide, under._replace(top=under.top - HEADING, height=HEADING - 2), text, (size, 10, 9), MUTED, align=align
    )


def add_groups(slide: Slide, figure: Bars, rows: Box, size: float) -> None:
    top, row = rows.top, rows.height / len(figure.rows)
    keys = [(each.group, mark.colour) for each, mark in zip(figure.rows, figure.panels[0].marks, strict=True)]
    for (group, colour), run in groupby(key for key in keys if key[0]):
        band = rows._replace(top=top + 1.5, height=row * len(list(run)) - 3)
        add_band(slide, band, BAND)
        add_band(slide, band._replace(width=5), colour)
        box, is_faint = band._replace(left=band.left + 10, width=GROUPS - 10), colour == PALE_GREY
        add_fitted(slide, box, group, (11,) if is_faint else (size, 12), MUTED if is_faint else BLUE, bold=True)
        top = band.bottom + 1.5
