"""PowerPoint's own charts, each with a workbook that holds its numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.slide import Slide
from pptx.util import Pt
from xlsxwriter.utility import xl_col_to_name

from ...blocks import Bars, Lines, Panel, Points
from ...colours import GREY, GRID, INK, LINE_COLOURS, PALE_ORANGE, PAPER
from ..characters import one_line
from ..point_labels import sides_of
from .chart_parts import (
    NAMESPACES,
    TICK_SIZE,
    CategoryData,
    PointData,
    Scale,
    add_chart,
    add_whiskers,
    element_of,
    set_scale,
    show_axis,
    show_legend,
    show_value_axis,
)
from .slide_text import label
from .slides import Box, Paragraph, add_band, paint, set_font, tint, write

# A name, and a row for each category: its value and the two ends of its interval.
Series = tuple[str, np.ndarray]
MARKERS = (XL_MARKER_STYLE.CIRCLE, XL_MARKER_STYLE.SQUARE, XL_MARKER_STYLE.DIAMOND, XL_MARKER_STYLE.TRIANGLE)


def _add_series(
    slide: Slide, title: str, kind: XL_CHART_TYPE, frame: Box, plot: Box, names: Sequence[str], series: Sequence[Series]
) -> Any:
    """The workbook has the values first, and then the lengths of the whiskers."""
    data, whiskers = CategoryData(), {}
    data.categories = labels = [one_line(name) or "(blank)" for name in names]
    columns: list[Sequence[Any]] = [[None, *labels]]
    for name, figures in series:
        values = [None if np.isnan(value) else float(value) for value in figures[:, 0]]
        data.add_series(one_line(name), values)
        columns.append([one_line(name), *values])
    for at, (name, figures) in enumerate(series):
        if (reaches := np.nan_to_num((figures[:, 1:] - figures[:, :1]) * [-1, 1]).clip(0)).any():
            whiskers[at] = reaches.tolist(), [xl_col_to_name(len(columns) + side) for side in (0, 1)]
            columns += zip((f"{name}, interval below", f"{name}, interval above"), *reaches.tolist(), strict=True)
    data.columns = columns
    chart = add_chart(slide, title, kind, data, frame, plot)
    for at, whisker in whiskers.items():
        add_whiskers(chart, *whisker, at)
    return chart


def add_bar_chart(
    slide: Slide, figure: Bars, panel: Panel, frame: Box, plot: Box, scale: Scale, names: Sequence[str],
    name_size: float | None = None, *, upright: bool = False,
) -> Any:  # fmt: skip
    """One panel, with the value axis hidden. Names show if they have a size."""
    marks, panels = panel.marks, [panel, *filter(None, [figure.second])]
    series = [(each.heading or figure.axis, np.array([mark[:3] for mark in each.marks], float)) for each in panels]
    if floats := any(mark.start for mark in marks):
        # Each is stacked on a clear bar, and is in two parts as it may cross zero.
        lows, highs = np.sort([(mark.start, mark.end) for mark in marks]).T
        above, below = highs.clip(0) - lows.clip(0), lows.clip(max=0) - highs.clip(max=0)
        parts = {"Start": np.clip(0, lows, highs), "Above zero": above, "Below zero": below}
        series, panels = [(name, np.c_[part, part, part]) for name, part in parts.items()], [panel] * 3
    kind = XL_CHART_TYPE.COLUMN_CLUSTERED if upright else XL_CHART_TYPE.BAR_CLUSTERED
    kind = XL_CHART_TYPE.BAR_STACKED if floats else kind
    chart = _add_series(slide, figure.title, kind, frame, plot, names, series)
    gap = max(60, min(500, int(100 * (plot.height / len(marks) - 26) / 26))) if figure.rows[0].group else 50
    chart.plots[0].gap_width, chart.plots[0].vary_by_categories = gap, False
    for at, (drawn, each) in enumerate(zip(chart.series, panels, strict=True)):
        drawn.invert_if_negative = False
        if floats and not at:
            drawn.format.fill.background()
        elif each is figure.second:
            paint(drawn.format.fill, PALE_ORANGE)
        else:
            paint(drawn.format.fill, marks[0].colour)
            for point, mark in zip(drawn.points, marks, strict=True):
                paint(point.format.fill, PAPER if mark.hollow else mark.colour)
                if mark.hollow:
                    tint(point.format.line.color, mark.colour)
    # A bar does not inherit this from its series, and PowerPoint would draw a negative one white.
    for index in chart.element.xpath(".//c:dPt/c:idx"):
        index.addnext(parse_xml(f'<c:invertIfNegative {NAMESPACES} val="0"/>'))
    # A whisker would follow one of the parts of a floating bar, and not its end.
    for at, mark in enumerate(marks * floats):
        low, high = (plot.width * scale.place(end) for end in (mark.low, mark.high))
        if high > low:
            add_band(slide, Box(plot.left + low, plot.top + plot.height * (at + 0.5) / len(marks), high - low, 1), INK)
    set_scale(chart.value_axis, scale)
    chart.value_axis.visible = False
    axis = chart.category_axis
    axis.reverse_order, axis.major_tick_mark = not upright, XL_TICK_MARK.NONE
    axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW if name_size else XL_TICK_LABEL_POSITION.NONE
    set_font(axis.tick_labels.font, name_size or TICK_SIZE)
    tint(axis.format.line.color, GREY)
    # Or PowerPoint may leave out every other name.
    element_of(chart, "c:catAx/c:lblOffset").addnext(parse_xml(f'<c:tickLblSkip {NAMESPACES} val="1"/>'))
    if figure.second:
        show_legend(chart, 11 if frame.width > 230 else 9)
    return chart


def add_line_chart(slide: Slide, figure: Lines, frame: Box, plot: Box, scale: Scale) -> None:
    seen = figure.pivot
    figures = np.where(figure.drawn, [seen.mean, seen.low, seen.high], np.nan).transpose(1, 2, 0)
    series = list(zip(figure.line_names, figures, strict=True))
    chart = _add_series(slide, figure.title, XL_CHART_TYPE.LINE_MARKERS, frame, plot, seen.labels, series)
    for at, drawn in enumerate(chart.series):
        colour = LINE_COLOURS[at % len(LINE_COLOURS)]
        drawn.smooth, drawn.format.line.width = False, Pt(2.5 if seen.ordered else 1)
        tint(drawn.format.line.color, colour)
        if not seen.ordered:
            drawn.format.line.dash_style = MSO_LINE.ROUND_DOT
        _set_marker(drawn, MARKERS[at % len(MARKERS)], colour)
    set_scale(chart.value_axis, scale)
    show_value_axis(chart, scale, label(figure.axis, 11, plot.height), figure.is_percent)
    show_axis(chart.category_axis, "General")
    set_font(chart.category_axis.tick_labels.font, 12)
    chart.value_axis.has_major_gridlines = True
    tint(chart.value_axis.major_gridlines.format.line.color, GRID)
    show_legend(chart, 12)


def _set_marker(series: Any, style: XL_MARKER_STYLE, colour: str) -> None:
    series.marker.style, series.marker.size = style, 9
    paint(series.marker.format.fill, colour)
    tint(series.marker.format.line.color, colour)


def add_point_chart(slide: Slide, figure: Points, frame: Box, plot: Box, across: Scale, up: Scale) -> None:
    points, x, y = figure.points, figure.x, figure.y
    sides = dict(zip(points, sides_of(figure), strict=True))
    # A series for each colour, as LibreOffice ignores the colour of a single point.
    # It also loses a series that is followed by a longer one.
    commonest = Counter(point.colour for point in points).most_common()
    colours = {colour: [point for point in points if point.colour == colour] for colour, _ in commonest}
    data, rows = PointData(), list[tuple[Any, ...]]()
    for group in colours.values():
        series = data.add_series(one_line(y.name))
        for point in group:
            series.add_data_point(point.x, point.y)
        rows += [(one_line(x.name), one_line(y.name), "Name"), *((p.x, p.y, one_line(p.name)) for p in group)]
        rows.append((None, None, None))
    data.columns = list(zip(*rows, strict=True))
    chart = add_chart(slide, figure.title, XL_CHART_TYPE.XY_SCATTER, data, frame, plot)
    for drawn, (colour, group) in zip(chart.series, colours.items(), strict=True):
        _set_marker(drawn, XL_MARKER_STYLE.CIRCLE, colour)
        for mark, point in zip(drawn.points, group, strict=True):
            if side := sides[point]:
                write(mark.data_label.text_frame, [Paragraph(point.name, 12)])
                mark.data_label.text_frame.word_wrap = False
                mark.data_label.position = getattr(XL_LABEL_POSITION, side.upper())
    # Once one point has a label, python-pptx would have all the others show their values.
    for shown in chart.element.xpath(".//c:dLbls/c:showVal | .//c:dLbls/c:showLeaderLines"):
        shown.set("val", "0")
    for axis, along, scale in ((chart.category_axis, x, across), (chart.value_axis, y, up)):
        set_scale(axis, scale)
        show_axis(axis, scale.number_format(along.is_percent), along.name)
