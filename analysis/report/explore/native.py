"""Two more of PowerPoint's own charts: a waterfall, and lines with intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pptx.enum.chart import XL_CHART_TYPE, XL_MARKER_STYLE
from pptx.enum.dml import MSO_LINE
from pptx.slide import Slide
from pptx.util import Pt
from xlsxwriter.utility import xl_col_to_name

from ..charts.look import BLUE, INK, LINE_COLOURS
from ..exports import native_charts as native
from ..exports.characters import one_line
from ..exports.fitting import label
from ..exports.slides import Box, add_band, paint, set_font, tint
from .section import Lines, Mark

MARKERS = (XL_MARKER_STYLE.CIRCLE, XL_MARKER_STYLE.SQUARE, XL_MARKER_STYLE.DIAMOND, XL_MARKER_STYLE.TRIANGLE)


def add_floating_bars(
    slide: Slide,
    title: str,
    frame: Box,
    plot: Box,
    names: list[str],
    marks: Sequence[Mark],
    scale: native.Scale,
    size: float | None,
) -> None:
    """Each is stacked on a clear bar, and is in two parts as it may cross zero."""
    lows, highs = np.sort([(mark.start, mark.end) for mark in marks]).T
    series = {
        "Start": np.clip(0, lows, highs).tolist(),
        "Above zero": (np.maximum(highs, 0) - np.maximum(lows, 0)).tolist(),
        "Below zero": (np.minimum(lows, 0) - np.minimum(highs, 0)).tolist(),
    }
    chart = native.add_bars(slide, title, frame, plot, names, series, [BLUE] * 3, scale, name_size=size, gap=55)
    chart.element.xpath(".//c:barChart/c:grouping")[0].set("val", "stacked")
    chart.plots[0].overlap = 100
    chart.series[0].format.fill.background()
    for part in (1, 2):
        native.colour_bars(chart, [mark.colour for mark in marks], series=part)
    # A whisker would follow one of the parts, and not the bar's end.
    for index, mark in enumerate(marks):
        low, high = (plot.width * (end - scale.low) / (scale.high - scale.low) for end in (mark.low, mark.high))
        if high > low:
            add_band(
                slide, Box(plot.left + low, plot.top + plot.height * (index + 0.5) / len(marks), high - low, 1), INK
            )


def add_lines(slide: Slide, title: str, frame: Box, plot: Box, figure: Lines, scale: native.Scale) -> None:
    seen, data = figure.pivot, native.CategoryData()
    data.categories = labels = [one_line(name) or "(blank)" for name in seen.labels]
    names, values = list(map(one_line, figure.line_names)), np.where(figure.drawn, seen.mean, None)  # type: ignore[call-overload]
    reaches = np.where(figure.drawn, [seen.mean - seen.low, seen.high - seen.mean], 0).transpose(1, 2, 0)
    columns: list[Sequence[Any]] = [[None, *labels]]
    for name, line in zip(names, values.tolist(), strict=True):
        data.add_series(name, line)
        columns.append([name, *line])
    for name, reach in zip(names, reaches.tolist(), strict=True):
        columns += zip((f"{name}, interval below", f"{name}, interval above"), *reach, strict=True)
    data.columns = columns
    chart = native.add_chart(slide, title, XL_CHART_TYPE.LINE_MARKERS, data, frame, plot)
    for at, drawn in enumerate(chart.series):
        colour, first = LINE_COLOURS[at % len(LINE_COLOURS)], 1 + len(names) + 2 * at
        drawn.smooth, drawn.format.line.width = False, Pt(2.5 if seen.ordered else 1)
        tint(drawn.format.line.color, colour)
        if not seen.ordered:
            drawn.format.line.dash_style = MSO_LINE.ROUND_DOT
        drawn.marker.style, drawn.marker.size = MARKERS[at % len(MARKERS)], 9
        paint(drawn.marker.format.fill, colour)
        tint(drawn.marker.format.line.color, colour)
        native.add_whiskers(chart, reaches[at].tolist(), [xl_col_to_name(first), xl_col_to_name(first + 1)], at)
    native.set_scale(chart.value_axis, scale)
    native.show_value_axis(chart, scale, label(figure.axis, 11, plot.height), figure.is_percent)
    native.show_axis(chart.category_axis, "General")
    set_font(chart.category_axis.tick_labels.font, 12)
    native.show_grid(chart)
    native.show_legend(chart, 12)
