"""An answer's figures as interactive charts."""

import textwrap
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...study.study import Study
from ...text import shorten, width_of
from ..charts.look import (
    EDGE,
    GREY,
    INK,
    LINE_COLOURS,
    MUTED,
    NARROW,
    WIDE,
    Chart,
    Spec,
    framed,
    name_axis,
    note,
    plain,
    row_height,
    value_axis,
)  # fmt: skip
from .section import Bars, Lines, Panel, Section, footer_of

# Pixels: the least that a wide chart's panels share, and the gap between two as a share of that.
PLOT_WIDTH, GAP = 820, 0.03
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x")


def charts_of(study: Study, section: Section) -> list[tuple[Chart, bool]]:
    """Each with whether it takes the full width. After the first, lines go two abreast."""
    footer = footer_of(study, section)
    widths = [(figure, not at or isinstance(figure, Bars)) for at, figure in enumerate(section.figures)]
    return [(chart_of(figure, footer, wide=wide), wide) for figure, wide in widths]


def slide_charts(study: Study, section: Section) -> list[Chart]:
    """Shown alone, the first must carry the answer in its title."""
    leading = [replace(figure, title=section.sentence.removesuffix(".")) for figure in section.figures[:1]]
    return [chart_of(figure, footer_of(study, section)) for figure in (*leading, *section.figures[1:])]


def chart_of(figure: Bars | Lines, footer: str, *, wide: bool = True) -> Chart:
    footer = f"{footer}. {figure.key}"
    return _bars(figure, footer) if isinstance(figure, Bars) else _lines(figure, footer, WIDE if wide else NARROW)


def _ticks(is_percent: bool) -> Spec:
    return {"tickformat": ".2~%"} if is_percent else {"exponentformat": "SI", "minexponent": 5}


def _bars(figure: Bars, footer: str) -> Chart:
    panels, left = figure.panels, int(max(map(width_of, figure.rows, [14] * len(figure.rows)))) + EDGE + 12
    share = (1 - GAP * (len(panels) - 1)) / len(panels)
    width, (low, high) = share * (PLOT_WIDTH + 200 - left), figure.reach
    ends = [low - 0.02 * (high - low), figure.right_end(width - 8, 13)]
    traces, notes, layout = [], [], dict[str, Spec]()
    for at, panel in enumerate(panels):
        suffix, start = str(at + 1) * bool(at), at * (share + GAP)
        traces += [{**trace, "xaxis": f"x{suffix}"} for trace in _marks(figure, panel)]
        layout[f"xaxis{suffix}"] = value_axis(
            domain=[start, min(start + share, 1)], range=ends, anchor="y", showticklabels=len(panels) == 1,
            showgrid=len(panels) == 1, **_ticks(figure.is_percent),
        )  # fmt: skip
        if panel.heading:
            heading = plain(shorten(panel.heading, int(width / 8)))
            notes += [
                note(f"<b>{heading}</b>", start, 1, xanchor="left", yanchor="bottom", yshift=17, colour=INK, size=14),
                note(plain(panel.caption), start, 1, xanchor="left", yanchor="bottom", size=11.5),
            ]
    below = 22 * (len(panels) == 1)
    notes.append(note(plain(figure.axis), 0.5, 0, yanchor="top", yshift=-below - 4))
    # Rows are numbered, as two long names can shorten alike.
    axis = name_axis(list(map(str, range(len(figure.rows)))), ticktext=list(map(plain, figure.rows)))
    return framed(
        figure.name, figure.title, footer, traces, {**layout, "yaxis": axis, "annotations": notes}, figure.numbers,
        plot_height=row_height(len(figure.rows), 250), left=left, above=42 if panels[0].heading else 6,
        below=below + 30,
    )  # fmt: skip


def _marks(figure: Bars, panel: Panel) -> list[Spec]:
    marks, rows = panel.marks, list(map(str, range(len(panel.marks))))
    hover = {"hovertext": [plain(f"{row}: {m.text}") for row, m in zip(figure.rows, marks, strict=True)]}
    reach = {"array": [m.high - m.end for m in marks], "arrayminus": [m.end - m.low for m in marks]}
    steps = [
        (a.end, rows[at], rows[at + 1])
        for at, (a, b) in enumerate(pairwise(marks))
        if a.end and a.end in (b.start, b.end)
    ]
    common = {"type": "scatter", "y": rows, "hoverinfo": "skip", "cliponaxis": False}
    return [
        {
            **common, "mode": "lines", "line": {"color": GREY, "width": 1, "dash": "dot"},
            "x": [x for end, *_ in steps for x in (end, end, None)],
            "y": [y for _, *ys in steps for y in (*ys, None)],
        },
        {
            "type": "bar", "orientation": "h", "y": rows, "x": [m.end - m.start for m in marks], "width": 0.62,
            "base": [m.start for m in marks], "marker": {"color": [m.colour for m in marks]}, **hover,
            "hoverinfo": "text",
        },
        {
            **common, "mode": "markers", "x": [m.end for m in marks], "marker": {"opacity": 0},
            "error_x": {**reach, "color": INK, "thickness": 1.1, "width": 0},
        },
        {
            **common, "mode": "text", "x": [m.right for m in marks], "textposition": "middle right",
            "text": [f"\N{NO-BREAK SPACE} {plain(m.text)}" for m in marks], "textfont": {"size": 13, "color": INK},
        },
    ]  # fmt: skip


def _lines(figure: Lines, footer: str, width: int) -> Chart:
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
    labels = [textwrap.wrap(shorten(label, 2 * letters), letters, break_long_words=False) for label in seen.labels]
    legend_rows = 1 + int(sum(width_of(name, 13) + 50 for name in figure.line_names) // (9 * width))
    layout = {
        "xaxis": value_axis(
            seen.column, tickvals=list(range(len(labels))), ticktext=["<br>".join(map(plain, each)) for each in labels],
            range=[-0.5, len(labels) - 0.5], showgrid=False, zeroline=False, tickangle=0,
        ),
        "yaxis": value_axis(shorten(figure.axis, 36), zeroline=False, nticks=6, **_ticks(figure.is_percent)),
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 13, "color": MUTED}},
    }  # fmt: skip
    return framed(
        figure.name, figure.title, footer, [trace for trace in traces if trace["x"]], layout, figure.numbers,
        plot_height=240, left=84, above=10 + 22 * legend_rows, below=38 + 16 * max(map(len, labels)), width=width,
    )  # fmt: skip
