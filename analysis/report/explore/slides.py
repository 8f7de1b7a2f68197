"""An answer's slides, with PowerPoint's own charts."""

from collections.abc import Sequence
from dataclasses import replace

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide

from ...text import width_of
from ..briefing import Briefing
from ..charts.look import MUTED
from ..exports.fitting import label
from ..exports.native_charts import Scale, add_bars, colour_bars, round_scale
from ..exports.slides import BODY, Box, Deck, Paragraph, add_fitted, add_text
from .native import add_floating_bars, add_lines
from .section import Bars, Lines, Panel, Section

CAPTION, HEADINGS, LEGEND, AXIS, KEY, GUTTER = 24, 40, 26, 24, 28, 14
DETAIL_SIZES, MOST_DETAILS = (14, 13, 12, 11), 110


def add_sections(deck: Deck, briefing: Briefing) -> None:
    # Opposite ways are already drawn among the drivers' effects.
    drawn = {curve.finding for curve in briefing.curves}
    for section in briefing.sections:
        further = [figure for figure in section.figures[1:] if figure.title not in drawn]
        _add_section(deck, replace(section, figures=[*section.figures[:1], *further]))


def _add_section(deck: Deck, section: Section) -> None:
    """The first slide has the sentence, the first figure and the details. Each further figure has a slide."""
    slide = deck.slide(section.sentence.removesuffix("."))
    add_fitted(slide, BODY._replace(height=CAPTION), _caption(section), (15, 13, 11), MUTED, bold=True)
    room = BODY._replace(top=BODY.top + CAPTION + 4, height=BODY.height - CAPTION - 4)
    details = _details(section.details, MOST_DETAILS if section.figures else room.height, 14 if section.figures else 20)
    height = sum(each.height(room.width) for each in details)
    if details:
        add_text(
            slide, room._replace(top=room.bottom - height if section.figures else room.top, height=height), details
        )
    for at, figure in enumerate(section.figures):
        if at:
            _add_figure(deck.slide(figure.title), figure, BODY)
        else:
            _add_figure(slide, figure, room._replace(height=room.height - height - 6))


def _caption(section: Section) -> str:
    return "  ".join([section.question, *(figure.title for figure in section.figures[:1])])


def _details(lines: Sequence[str], room: float, largest: float) -> list[Paragraph]:
    """As many as fit. The workbook and the page have them all."""
    for kept in range(len(lines), 0, -1):
        for size in (largest, *DETAIL_SIZES[1:]):
            paragraphs = [Paragraph(line, size, space_before=size / 4) for line in lines[:kept]]
            if sum(each.height(BODY.width) for each in paragraphs) <= room:
                return paragraphs
    return []


def _add_figure(slide: Slide, figure: Bars | Lines, room: Box) -> None:
    add_fitted(slide, room._replace(top=room.bottom - KEY, height=KEY), figure.key, (10, 9, 8), MUTED)
    room = room._replace(height=room.height - KEY)
    if isinstance(figure, Bars):
        _add_panels(slide, figure, room)
    else:
        add_pivot(slide, figure, room)


def _add_panels(slide: Slide, figure: Bars, room: Box) -> None:
    above = HEADINGS * bool(figure.panels[0].heading)
    row = min(64, (room.height - above - AXIS) / len(figure.rows))
    size = 14 if row >= 26 else 12 if row >= 19 else 10
    names = [label(name, size, 270) for name in figure.rows]
    indent = max(width_of(name, size) for name in names) + 18
    width = (room.width - indent) / len(figure.panels) - GUTTER
    low, high = figure.reach[0], figure.right_end(width - 8, size - 1)
    scale = Scale(low, high, high - low)
    for at, panel in enumerate(figure.panels):
        plot = Box(room.left + indent + at * (width + GUTTER), room.top + above, width, row * len(names))
        frame = plot if at else plot._replace(left=room.left, width=indent + width)
        _add_marks(slide, figure.title, frame, plot, names, panel, scale, None if at else size)
        for index, mark in enumerate(panel.marks):
            left = plot.left + width * (mark.right - low) / (high - low) + 5
            box = Box(left, plot.top + index * row, max(plot.right + GUTTER - left, 20), row)
            add_fitted(slide, box, mark.text, (size - 1, 9, 8))
        if above:
            heading = plot._replace(top=room.top, height=22)
            add_fitted(slide, heading, label(panel.heading, 14, width - 12), [14], bold=True)
            add_fitted(slide, heading._replace(top=heading.bottom, height=16), panel.caption, (11, 10, 9, 8), MUTED)
    under = Box(room.left + indent, plot.bottom, room.width - indent, AXIS)
    add_fitted(slide, under, figure.axis, (11, 10), MUTED, anchor=MSO_ANCHOR.MIDDLE, align=PP_ALIGN.CENTER)


def _add_marks(
    slide: Slide, title: str, frame: Box, plot: Box, names: list[str], panel: Panel, scale: Scale, size: float | None
) -> None:
    marks, colours = panel.marks, [mark.colour for mark in panel.marks]
    if any(mark.start for mark in marks):
        add_floating_bars(slide, title, frame, plot, names, marks, scale, size)
        return
    series, intervals = {panel.heading or "Value": [m.end for m in marks]}, [(m.low, m.high) for m in marks]
    chart = add_bars(
        slide, title, frame, plot, names, series, colours[:1], scale, name_size=size, gap=55, intervals=intervals
    )
    colour_bars(chart, colours)


def add_pivot(slide: Slide, figure: Lines, room: Box) -> None:
    seen, drawn = figure.pivot, figure.drawn
    frame = room._replace(height=room.height - AXIS)
    plot = Box(room.left + 76, room.top + LEGEND + 4, room.width - 86, frame.height - LEGEND - 40)
    scale = round_scale(seen.low[drawn].min(), seen.high[drawn].max(), 5)
    add_lines(slide, figure.title, frame, plot, figure, scale)
    add_fitted(slide, plot._replace(top=frame.bottom, height=AXIS), seen.column, (12, 11), MUTED, align=PP_ALIGN.CENTER)
