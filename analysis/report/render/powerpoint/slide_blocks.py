"""Any figure or grid in a box on a slide."""

import numpy as np
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide

from ....text import width_of
from ...blocks import Bars, Figure, Grid, Heatmap, Lines, Points, cell_text
from ...colours import BAND, BLUE, DIVERGING, GREY, MUTED, PAPER
from .chart_parts import round_scale
from .native_charts import add_line_chart, add_point_chart
from .slide_bars import AXIS, LEGEND, add_bars
from .slide_text import fitted, height_of, label
from .slides import Box, Paragraph, add_band, add_fitted, add_table, fill_cell

# Up to here a heatmap's columns have room for names. Past it they are numbered.
MOST_NAMED = 8
MOST_GRID_ROWS, HEADER, GUTTER = 8, 28, 24


def add_picture(slide: Slide, block: Figure | Grid, room: Box) -> None:
    """With its key at the foot."""
    numbered = isinstance(block, Heatmap) and len(block.labels) > MOST_NAMED
    key = block.key + " Columns are numbered as the rows are." * numbered
    key, size = fitted(key, (11, 10, 9) if room.width > 500 else (10, 9, 8), room.width, 50)
    # At least two lines, so that neighbours line up.
    height = max(height_of(key, size, room.width), 26)
    add_fitted(
        slide, room._replace(top=room.bottom - height, height=height), key, [size], MUTED, anchor=MSO_ANCHOR.BOTTOM
    )
    room = room._replace(height=room.height - height - 2)
    match block:
        case Bars():
            add_bars(slide, block, room)
        case Lines():
            _add_lines(slide, block, room)
        case Points():
            _add_points(slide, block, room)
        case Heatmap():
            _add_heatmap(slide, block, room)
        case Grid():
            parts = block.parts(MOST_GRID_ROWS)
            width, row = (
                (room.width + GUTTER) / len(parts),
                min(70, (room.height - HEADER) / max(len(parts[0].table), 1)),
            )
            for at, part in enumerate(parts):
                _add_grid(slide, part, Box(room.left + at * width, room.top, width - GUTTER, row))


def _add_lines(slide: Slide, figure: Lines, room: Box) -> None:
    seen, drawn, frame = figure.pivot, figure.drawn, room._replace(height=room.height - 24)
    plot = Box(room.left + 76, room.top + LEGEND + 6, room.width - 86, frame.height - LEGEND - AXIS)
    add_line_chart(slide, figure, frame, plot, round_scale(seen.low[drawn].min(), seen.high[drawn].max(), 5))
    add_fitted(slide, plot._replace(top=frame.bottom, height=24), seen.column, (12, 11), MUTED, align=PP_ALIGN.CENTER)


def _add_points(slide: Slide, figure: Points, room: Box) -> None:
    frame, x, y = room._replace(top=room.top + 20, height=room.height - 20), figure.x, figure.y
    plot = Box(frame.left + 64, frame.top + 6, frame.width - 84, frame.height - 50)
    across, up = round_scale(x.low, x.high, 10), round_scale(y.low, y.high, 8)
    height = plot.height * (1 - up.place(y.usual))
    add_band(slide, plot._replace(width=plot.width * across.place(figure.shaded), height=height), BAND)
    add_fitted(slide, plot._replace(top=room.top, height=20), figure.corners[0], [14], bold=True)
    add_band(slide, plot._replace(left=plot.left + plot.width * across.place(x.usual), width=0.75), GREY)
    add_band(slide, plot._replace(top=plot.top + height, height=0.75), GREY)
    add_point_chart(slide, figure, frame, plot, across, up)


def _add_heatmap(slide: Slide, figure: Heatmap, room: Box) -> None:
    total = len(figure.labels)
    named, row = total <= MOST_NAMED, min(44, room.height / (total + 1))
    size = 13 if row >= 28 else 11 if row >= 20 else 10
    names = [f"{at}. " * (not named) + label(name, size, 220) for at, name in enumerate(figure.labels, 1)]
    indent = max(width_of(name, size) for name in names) + 16
    width = min(130, (room.width - indent) / total)
    table = add_table(slide, "Heatmap", room.left, room.top, [indent, *[width] * total], [row] * (total + 1))
    fill_cell(table.cell(0, 0), Paragraph("", size))
    for at, values in enumerate(figure.matrix.to_numpy(), 1):
        heading = Paragraph(label(figure.labels[at - 1], 11, width - 4), 11) if named else Paragraph(str(at), size)
        fill_cell(table.cell(0, at), heading, align=PP_ALIGN.CENTER)
        fill_cell(table.cell(at, 0), Paragraph(names[at - 1], size), margin=4)
        for column, value in enumerate(values, 1):
            cell = Paragraph(cell_text(value), min(size, int(width / 3.1)))
            fill_cell(table.cell(at, column), cell, PAPER if np.isnan(value) else _shade(value), PP_ALIGN.CENTER)


def _shade(association: float) -> str:
    stops = np.array([stop for stop, _ in DIVERGING], float)
    channels = np.array([list(bytes.fromhex(str(colour)[1:])) for _, colour in DIVERGING]).T
    return "#" + bytes(round(np.interp((association + 1) / 2, stops, channel)) for channel in channels).hex()


def _add_grid(slide: Slide, grid: Grid, row: Box) -> None:
    """`row` has the table's place and width, and the height of one row."""
    lines = [list(grid.table.columns), *grid.texts()]
    needs = np.clip([max(map(width_of, column)) for column in zip(*lines, strict=True)], 10, 60)
    widths, heights = (row.width * needs / needs.sum()).tolist(), [HEADER, *[row.height] * len(grid.table)]
    table = add_table(slide, grid.name, row.left, row.top, widths, heights)
    for at, line in enumerate(lines):
        for column, (name, text) in enumerate(zip(lines[0], line, strict=True)):
            text, size = fitted(text, (14, 13, 12, 11, 10, 9), widths[column] - 20, heights[at], bold=not at)
            paragraph = Paragraph(text, size) if at else Paragraph(text, size, PAPER, bold=True)
            align = PP_ALIGN.RIGHT if name in grid.formats else PP_ALIGN.LEFT
            paragraph = paragraph.within(widths[column] - 20)
            fill_cell(table.cell(at, column), paragraph, (PAPER, BAND)[at % 2] if at else BLUE, align, margin=10)
