"""Bars with intervals, in Plotly."""

from itertools import groupby, pairwise
from math import isnan

from ...text import shorten, width_of, wrap
from ..blocks import MOST_IN_ROWS, Bars, Mark, Panel, Whole
from ..colours import BAND, BLUE, GREY, INK, MUTED, PALE_GREY, PAPER
from .plot_frame import EDGE, Drawing, Spec, legend, name_axis, note, padded, plain, row_height, ticks, value_axis

# Pixels: the least width of a chart, wide and not, and the room for the groups' headings and for the names.
WIDTHS, GROUPS, NAMES = {True: 1020, False: 560}, 124, 270
# Between two panels, as a share of the width of all.
GAP = 0.03
# With more rows than this, a detail goes after a bar that is shorter than this share of the longest.
MOST_TALL_ROWS, ROOMY = 9, 0.55
# In rows, counted down from the first bar.
STRIP = -1.05
BEFORE: Spec = {"yref": "y", "xanchor": "right", "xshift": -5}


def draw_bars(figure: Bars) -> Drawing:
    if figure.along and len(figure.rows) > MOST_IN_ROWS:
        return _upright(figure)
    rows, panels, grouped = figure.rows, figure.panels, bool(figure.rows[0].group)
    size, (low, high) = 15 if grouped else 14 if figure.wide else 13, figure.reach
    is_crowded = len(rows) > MOST_TALL_ROWS
    after = [r.detail * (is_crowded and m.high < ROOMY * high) for r, m in zip(rows, panels[0].marks, strict=True)]
    labels, widths, notes, shapes = [], [], [], []
    for row, beyond in zip(rows, after, strict=True):
        under = row.detail * (not beyond)
        lines = _lines(row.name, size, NAMES * (1.6 if figure.wordy else 1 if figure.wide else 2 / 3))
        more = _lines(under, 11.5, NAMES) * bool(under)
        small = [f'<span style="font-size:77%;opacity:0.75">{plain(line)}</span>' for line in more]
        labels.append("<br>".join([*map(plain, lines), *small]))
        widths += [*(width_of(line, size) for line in lines), *(width_of(line, 11.5) for line in more)]
    indent, right = 6, 0
    for column, heading in enumerate(figure.headings):
        texts = [plain(row.figures[column]) for row in rows]
        if column or not grouped:
            # The main figure is bold, and needs no heading.
            heading = plain(heading) * bool(column)
            right += int(max(width_of(text, 13) for text in (heading, *texts))) + 14
            notes += [note(heading, 1, 1, xanchor="right", yanchor="bottom", xshift=right, size=12)] * bool(heading)
            place, colour = {"yref": "y", "xanchor": "right", "xshift": right}, MUTED if column else INK
            notes += [note(t if column else f"<b>{t}</b>", 1, at, colour=colour, **place) for at, t in enumerate(texts)]
        else:
            indent, look = int(max(width_of(t, size, True) for t in texts)) + 16, {"colour": INK, "size": size}
            notes += [note(f"<b>{t}</b>", 0, at, **BEFORE, **look) for at, t in enumerate(texts)]
    for group, run in groupby(range(len(rows) * grouped), lambda at: rows[at].group):
        first, *_, last = 2 * list(run)
        shapes.append(_across(1, first - 0.44, last + 0.44, BAND))
        colour = MUTED if panels[0].marks[first].colour == PALE_GREY else INK
        notes.append(_beside(f"<b>{plain(group)}</b>", (first + last) / 2, right, size=15, colour=colour))
    if whole := figure.whole:
        shapes += _strip(whole)
        notes += [note(whole.part, 0, STRIP, **BEFORE), _beside(whole.rest, STRIP, right)]
        widths.append(width_of(whole.part, 13))
    left, right = int(max(widths)) + indent + EDGE + 4, right + GROUPS * grouped + EDGE
    share, has_ticks = (1 - GAP * (len(panels) - 1)) / len(panels), len(panels) == 1 and not whole
    width = share * max(WIDTHS[figure.wide] - left - right, 200)
    traces, layout = list[Spec](), _legend(figure)
    end = figure.right_end(width, 13)
    # The room for the bars' text is no reason to mark 120% on a rate's axis.
    to_all = (
        {"tickvals": [0, 0.2, 0.4, 0.6, 0.8, 1]} if figure.is_percent and not low and figure.reach[1] <= 1 < end else {}
    )
    for index, panel in enumerate(panels):
        axis, start = "x" + str(index + 1) * bool(index), index * (share + GAP)
        layout[f"xaxis{axis[1:]}"] = value_axis(
            figure.axis * (len(panels) == 1), domain=[start, min(start + share, 1)], anchor="y",
            range=padded(low, end, 0.02),
            showticklabels=has_ticks, showgrid=has_ticks and not grouped, zeroline=not whole, nticks=7,
            **ticks(figure.is_percent), **to_all,
        )  # fmt: skip
        marks, lines_drawn = _marks(figure, panel, axis, "y")
        traces, shapes = [*traces, *marks], [*shapes, *lines_drawn]
        for at, mark in enumerate(panel.marks):
            if text := " · ".join(filter(None, [mark.text, after[at]])):
                look = {"size": 12} if grouped else {"colour": INK}
                notes.append(note(plain(text), mark.right, at, xref=axis, yref="y", xanchor="left", xshift=4, **look))
        if panel.caption:
            heading, corner = plain(shorten(panel.heading, int(width / 8))), {"xanchor": "left", "yanchor": "bottom"}
            notes.append(note(f"<b>{heading}</b>", start, 1, yshift=17, colour=INK, size=14, **corner))
            notes.append(note(plain(panel.caption), start, 1, size=11.5, **corner))
    notes += [note(plain(figure.axis), 0.5, 0, yanchor="top", yshift=-4)] * (len(panels) > 1)
    ends = [len(rows) - 0.5, STRIP - 0.35 if whole else -0.5]
    layout["yaxis"] = name_axis(
        _keys(figure), ticktext=labels, tickfont={"size": size}, ticklabelstandoff=indent, range=ends
    )
    least = 38 if sum("<br>" in label for label in labels) > 1 else 30
    heights: tuple[float, float, float]
    heights = (370, least, 58) if grouped else (max(250, 26 * len(rows)), 22, 44) if figure.wide else (210, 21, 52)
    # A tall label may borrow from its neighbours.
    tallest = 1.25 * size * max((a + b).count("<br>") / 2 + 1 for a, b in pairwise([*labels, labels[-1]]))
    heights = (heights[0], max(heights[1], tallest), max(heights[2], tallest))
    above = 42 if panels[0].caption else 30 if figure.second else 20 if figure.headings[1:] else 6
    sizes = {"plot_height": row_height(len(rows) + bool(whole), *heights), "left": left, "right": right, "above": above}
    return traces, {**layout, "annotations": notes, "shapes": shapes}, {**sizes, "below": 18 * has_ticks + 34}


def _lines(name: str, size: float, width: float) -> list[str]:
    """A long word takes more room, up to a point, sooner than be broken."""
    longest = max((width_of(word, size) for word in name.split()), default=0)
    return wrap(name, size, min(max(width, longest + 1), 1.5 * width))


def _upright(figure: Bars) -> Drawing:
    widest = max(width_of(row.name, 11) for row in figure.rows)
    crowded = (widest + 3) * len(figure.rows) > 460
    traces, shapes = _marks(figure, figure.panels[0], "y", "x")
    names = name_axis(
        _keys(figure), downward=False, ticktext=[plain(row.name) for row in figure.rows], tickfont={"size": 11},
        tickangle=-90 * crowded, title=value_axis(figure.along)["title"],
    )  # fmt: skip
    values = value_axis(figure.axis, range=padded(*figure.reach), nticks=6, **ticks(figure.is_percent))
    sizes = {"plot_height": 240, "left": 100, "above": 30, "below": 52 + int(widest) * crowded}
    return traces, {**(legend(12) if figure.second else {}), "xaxis": names, "yaxis": values, "shapes": shapes}, sizes


def _keys(figure: Bars) -> list[str]:
    """Rows are numbered, as two long names can shorten alike."""
    return [f"row {at}" for at in range(len(figure.rows))]


def _legend(figure: Bars) -> Spec:
    """It starts under the title, where long names would push it into the figures."""
    return legend(12, xref="container", x=0.02) if figure.second else {}


def _marks(figure: Bars, panel: Panel, axis: str, along: str) -> tuple[list[Spec], list[Spec]]:
    """The traces and the lines of one panel. Its values lie on `axis`, and its rows on `along`."""
    across, marks = axis[0], panel.marks

    def trace(series: Panel, **more: object) -> Spec:
        hover = [m.hover or f"{row.name}: {m.text}" for row, m in zip(figure.rows, series.marks, strict=True)]
        return {
            along: _keys(figure), across: [float(m.end - m.start) for m in series.marks], f"{across}axis": axis,
            "name": plain(series.heading), "hovertext": list(map(plain, hover)), "hoverinfo": "text",
            "cliponaxis": False, **more,
        }  # fmt: skip

    def line(values: tuple[float, float], places: tuple[float, float], colour: str, **look: object) -> Spec:
        ends = {f"{across}0": values[0], f"{across}1": values[1], f"{along}0": places[0], f"{along}1": places[1]}
        return {"type": "line", f"{across}ref": axis, "line": {"color": colour, "width": 1.2, **look}, **ends}

    outline = {"color": [mark.colour for mark in marks], "width": [2 * mark.hollow for mark in marks]}
    fill = {"color": [PAPER if mark.hollow else mark.colour for mark in marks], "line": outline}
    way, starts = "h" if across == "x" else "v", [mark.start for mark in marks]
    traces = [trace(panel, type="bar", orientation=way, base=starts, width=0.62, marker=fill)]
    lines = [
        line((end, mark.end), (at, at), _interval_colour(mark, end))
        for at, mark in enumerate(marks)
        for end in (mark.low, mark.high)
        if mark.low < mark.high
    ]
    if any(starts):
        steps = [(at, a.end) for at, (a, b) in enumerate(pairwise(marks)) if a.end in (b.start, b.end)]
        lines += [line((end, end), (at + 0.31, at + 0.69), GREY, dash="dot") for at, end in steps]
    if second := figure.second:
        diamond = {
            "symbol": "diamond",
            "size": 9,
            "color": second.marks[0].colour,
            "line": {"color": PAPER, "width": 1},
        }
        traces.append(trace(second, type="scatter", mode="markers", marker=diamond))
        known = [(at, m) for at, m in enumerate(second.marks) if not isnan(m.end) and m.low < m.high]
        lines += [line((m.low, m.high), (at + 0.16, at + 0.16), m.colour) for at, m in known]
    return traces, lines


def _interval_colour(mark: Mark, end: float) -> str:
    """The half of an interval that lies inside a dark bar needs a light line."""
    is_inside = min(mark.start, mark.end) <= end <= max(mark.start, mark.end)
    return PAPER if mark.colour == BLUE and is_inside and not mark.hollow else INK


def _strip(whole: Whole) -> list[Spec]:
    return [_across(end, STRIP - 0.09, STRIP + 0.09, colour) for end, colour in ((1, PALE_GREY), (whole.share, INK))]


def _across(right: float, top: float, bottom: float, colour: str) -> Spec:
    place = {"x0": 0, "x1": right, "y0": top, "y1": bottom}
    return {"type": "rect", "xref": "paper", "layer": "below", "fillcolor": colour, "line": {"width": 0}, **place}


def _beside(text: str, row: float, shift: int, **look: object) -> Spec:
    return note(text, 1, row, yref="y", xanchor="left", xshift=shift + 10, **look)
