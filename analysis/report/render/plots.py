"""Any figure as an interactive chart."""

import textwrap

import numpy as np
import pandas as pd

from ...text import shorten, width_of
from ..blocks import Bars, Figure, Heatmap, Lines, Points, cell_text
from ..colours import BAND, DIVERGING, GREY, INK, LINE_COLOURS, MUTED
from .plot_bars import draw_bars
from .plot_frame import (
    EDGE,
    NARROW,
    WIDE,
    Chart,
    Drawing,
    Spec,
    framed,
    legend,
    name_axis,
    note,
    plain,
    row_height,
    ticks,
    value_axis,
)
from .point_labels import sides_of

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x")
TEXT_POSITIONS = {"right": "middle right", "left": "middle left", "above": "top center", "below": "bottom center"}
MOST_WITH_VALUES, MOST_WITH_HOVER = 22, 100


def chart_of(figure: Figure, footer: str, width: int | None = None) -> Chart:
    width = width or (WIDE if figure.wide else NARROW)
    match figure:
        case Bars():
            traces, layout, sizes = draw_bars(figure)
        case Lines():
            traces, layout, sizes = _lines(figure, width)
        case Points():
            traces, layout, sizes = _points(figure)
        case Heatmap():
            traces, layout, sizes = _associations(figure)
    return framed(
        figure.name, figure.title, f"{footer}. {figure.key}", traces, layout, figure.numbers, width=width,
        subtitle=figure.subtitle, **sizes,
    )  # fmt: skip


def _lines(figure: Lines, width: int) -> Drawing:
    seen, traces = figure.pivot, []
    for at, (name, drawn) in enumerate(zip(figure.line_names, figure.drawn, strict=True)):
        colour, nudge = LINE_COLOURS[at % len(LINE_COLOURS)], 0.05 * (at - (len(seen.by_labels) - 1) / 2)
        # Gaps lie off a scale, so no line reaches them.
        bands = np.flatnonzero(drawn)
        for part in (bands[bands < (seen.ordered or len(drawn))], bands[bands >= (seen.ordered or len(drawn))]):
            mean, low, high = (each[at, part] for each in (seen.mean, seen.low, seen.high))
            hover = [
                plain(f"{name}, {seen.labels[band]}: {figure.written(value)} ({seen.rows[at, band]:,} rows)")
                for band, value in zip(part, mean, strict=True)
            ]
            reach = {"array": (high - mean).tolist(), "arrayminus": (mean - low).tolist()}
            traces.append({
                "type": "scatter", "mode": "lines+markers", "name": plain(name), "x": (part + nudge).tolist(),
                "y": mean.tolist(), "showlegend": bool(len(part) and part[0] == bands[0]), "cliponaxis": False,
                "line": {"color": colour, **({"width": 2.5} if seen.ordered else {"width": 1.2, "dash": "dot"})},
                "marker": {"size": 9, "symbol": SYMBOLS[at % len(SYMBOLS)]}, "hovertext": hover, "hoverinfo": "text",
                "error_y": {**reach, "color": colour, "thickness": 1.1, "width": 0},
            })  # fmt: skip
    letters = int(1.25 * width / len(seen.labels))
    spaced = (shorten(label.replace("_", " "), 2 * letters) for label in seen.labels)
    labels = [textwrap.wrap(label, letters, break_long_words=False) for label in spaced]
    legend_rows = 1 + int(sum(width_of(name, 13) + 50 for name in figure.line_names) // (9 * width))
    layout = {
        "xaxis": value_axis(
            seen.column, tickvals=list(range(len(labels))), ticktext=["<br>".join(map(plain, each)) for each in labels],
            range=[-0.5, len(labels) - 0.5], showgrid=False, zeroline=False, tickangle=0,
        ),
        "yaxis": value_axis(shorten(figure.axis, 36), zeroline=False, nticks=6, **ticks(figure.is_percent)),
        **legend(13),
    }  # fmt: skip
    sizes = {"plot_height": 240, "left": 84, "above": 10 + 22 * legend_rows, "below": 38 + 16 * max(map(len, labels))}
    return [trace for trace in traces if trace["x"]], layout, sizes


def _points(figure: Points) -> Drawing:
    points, sides, x, y = figure.points, sides_of(figure), figure.x, figure.y
    trace = {
        "type": "scatter", "mode": "markers+text", "x": [p.x for p in points], "y": [p.y for p in points],
        "text": [plain(point.name) if side else "" for point, side in zip(points, sides, strict=True)],
        "textposition": [TEXT_POSITIONS[side or "right"] for side in sides],
        "textfont": {"size": 13, "color": [MUTED if point.colour == GREY else INK for point in points]},
        "marker": {"size": 11, "color": [point.colour for point in points]},
        "hovertext": [plain(point.hover or point.name) for point in points], "hoverinfo": "text", "cliponaxis": False,
    }  # fmt: skip
    dashed = {"type": "line", "layer": "below", "line": {"color": GREY, "width": 1, "dash": "dash"}}
    corner = {"x0": x.low, "x1": figure.shaded, "y0": y.usual, "y1": y.high}
    left, right = (f"<b>{plain(text)}</b>" for text in figure.corners)
    layout = {
        "xaxis": value_axis(
            x.name, range=[x.low, x.high], showgrid=False, zeroline=False, nticks=7, **ticks(x.is_percent)
        ),
        "yaxis": value_axis(y.name, range=[y.low - 0.04 * y.high, y.high], showgrid=False, **ticks(y.is_percent)),
        "shapes": [
            {"type": "rect", "layer": "below", "fillcolor": BAND, "line": {"width": 0}, **corner},
            {**dashed, "x0": x.usual, "x1": x.usual, "y0": y.low, "y1": y.high},
            {**dashed, "x0": x.low, "x1": x.high, "y0": y.usual, "y1": y.usual},
        ],
        "annotations": [
            note(left, 0, 1, xanchor="left", yanchor="top", xshift=6, yshift=-4, colour=INK),
            note(right, 1, 1, xanchor="right", yanchor="top", yshift=-4),
        ],
    }
    return [trace], layout, {"plot_height": 340, "left": 78}


def _associations(figure: Heatmap) -> Drawing:
    matrix, order = figure.matrix, list(figure.matrix)
    trace = heat_trace(matrix, DIVERGING, -1, figure.measure)
    if len(order) <= MOST_WITH_HOVER:
        said = matrix.map(lambda value: "could not be measured" if pd.isna(value) else f"{value:.2f}")
        hover = [[plain(f"{a} and {b}: {said.at[a, b]} ({figure.hover(a, b)})") for b in order] for a in order]
        trace |= {"hovertext": hover, "hoverinfo": "text"}
    return [trace], *heat_axes(order, figure.labels, order, figure.labels)


def heat_trace(matrix: pd.DataFrame, scale: list, lowest: float, scale_title: str) -> Spec:
    trace = {
        "type": "heatmap",
        "z": matrix.round(4).astype(object).where(matrix.notna(), None).to_numpy().tolist(),
        "x": [plain(name) for name in matrix.columns],
        "y": [plain(name) for name in matrix.index],
        "zmin": lowest,
        "zmax": 1,
        "colorscale": scale,
        "hoverinfo": "x+y+z",
        "colorbar": {
            "title": {"text": scale_title, "side": "right", "font": {"size": 12, "color": MUTED}},
            "thickness": 10,
            "outlinewidth": 0,
            "x": 1,
            "y": 1,
            "yanchor": "top",
            "len": 170,
            "lenmode": "pixels",
            "tickfont": {"size": 12, "color": MUTED},
        },
    }
    if len(matrix.columns) <= MOST_WITH_VALUES:
        text = [[_cell(value, len(matrix.columns)) for value in row] for row in matrix.to_numpy()]
        size = 13 if len(matrix.columns) <= 12 else 11
        trace |= {
            "text": text,
            "texttemplate": "%{text}",
            "textfont": {"size": size, "color": INK},
            "xgap": 2,
            "ygap": 2,
        }
    return trace


def _cell(value: float, columns: int) -> str:
    text = cell_text(value)
    return text if columns <= 12 else text.replace("0.", ".").replace("1.00", "1")


def heat_axes(
    rows: list[str], row_labels: list[str], columns: list[str], column_labels: list[str]
) -> tuple[Spec, Spec]:
    size = 13 if max(len(rows), len(columns)) <= 25 else 10
    font = {"size": size, "color": INK}
    # Past about a hundred names, every one cannot be written; hovering still gives each.
    every = len(columns) // 100 + 1
    angle, reach = (-40, 0.68) if len(columns) <= 25 else (-90, 1.0)
    x_axis = name_axis(columns, downward=False, tickangle=angle, tickfont=font, ticklabelstandoff=0)
    x_axis |= {
        "tickvals": x_axis["tickvals"][::every],
        "ticktext": [plain(t) for t in column_labels[::every]],
    }
    y_axis = name_axis(rows, tickfont=font)
    y_axis |= {"tickvals": y_axis["tickvals"][::every], "ticktext": [plain(t) for t in row_labels[::every]]}
    longest = max((width_of(label, size) for label in column_labels), default=0)
    sizes = {
        "plot_height": max(180, min(row_height(len(rows), 320, 19 if size == 13 else 12), 1300)),
        "left": int(max(width_of(label, size) for label in row_labels)) + EDGE + 8,
        "right": 84,
        "below": max(54, int(longest * reach) + 26),
    }
    return {"xaxis": x_axis, "yaxis": y_axis}, sizes
