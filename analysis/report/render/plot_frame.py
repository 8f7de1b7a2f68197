"""The one look of every Plotly chart: type, title, footer and axes."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from plotly.io.json import to_json_plotly

from ...text import width_of, wrap
from ..colours import GREY, GRID, INK, MUTED, PAPER
from ..wording.abridging import abridged

Spec = dict[str, Any]
# Traces, a layout, and the sizes that `framed` takes.
Drawing = tuple[list[Spec], Spec, Spec]

# Fonts that the reader's machine has: a saved picture cannot carry a web font.
FONT = "Helvetica Neue, Helvetica, Arial, sans-serif"
LABEL_SIZE = 14
EDGE = 18
# Characters on a line of the title, for a chart of full and of half width.
WIDE, NARROW = 84, 58
TITLE_LETTER = 9.8


@dataclass(frozen=True)
class Chart:
    """`name` is a file stem, and `numbers` is what the chart draws. Below `least_width` pixels, text would collide."""

    name: str
    title: str
    spec: Spec
    numbers: pd.DataFrame
    least_width: int
    footer: str

    def to_json(self) -> str:
        # A plain dict, since Plotly's validation would double a slider step. The tests validate each chart.
        return to_json_plotly(self.spec, engine="json")

    def enlarged(self, factor: float) -> "Chart":
        """Larger type and margins, for a room."""
        return replace(self, spec=_scaled(self.spec, factor))


def plain(text: str) -> str:
    """Plotly renders tags and entities in any text."""
    return html.escape(text, quote=False)


def label_margin(names: Sequence[str]) -> int:
    return int(max((width_of(name, LABEL_SIZE) for name in abridged(names).short.values()), default=0)) + EDGE + 12


def value_axis(title: str = "", **more: Any) -> Spec:
    return {
        "title": {"text": plain(title), "font": {"size": 13, "color": MUTED}, "standoff": 8},
        "gridcolor": GRID,
        "zerolinecolor": MUTED,
        "zerolinewidth": 1.2,
        "tickfont": {"size": 13, "color": MUTED},
        "exponentformat": "none",
        "separatethousands": True,
        "fixedrange": True,
        **more,
    }


def name_axis(names: Sequence[str], *, downward: bool = True, **more: Any) -> Spec:
    """One slot for each name. Traces refer to a slot as `plain(name)`."""
    keys = [plain(name) for name in names]
    short = {} if "ticktext" in more else abridged(names).short
    ends = [-0.5, len(keys) - 0.5]
    return {
        "type": "category",
        "categoryorder": "array",
        "categoryarray": keys,
        "tickmode": "array",
        "tickvals": keys,
        "ticktext": [plain(short.get(name, name)) for name in names],
        "range": ends[::-1] if downward else ends,
        "ticklabelstandoff": 6,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
        **more,
    }


def ticks(is_percent: bool) -> Spec:
    return {"tickformat": ".2~%"} if is_percent else {"exponentformat": "SI", "minexponent": 5}


def legend(size: float, **more: Any) -> Spec:
    """Above the plot."""
    place = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", **more}
    return {"showlegend": True, "legend": {**place, "font": {"size": size, "color": MUTED}}}


def note(text: str, x: Any, y: Any, **more: Any) -> Spec:
    """An annotation in paper coordinates unless told otherwise. `text` is markup."""
    font = {"size": more.pop("size", 13), "color": more.pop("colour", MUTED)}
    return {"text": text, "x": x, "y": y, "xref": "paper", "yref": "paper", "showarrow": False, "font": font, **more}


def framed(
    name: str,
    title: str,
    footer: str,
    traces: list[Spec],
    layout: Spec,
    numbers: pd.DataFrame,
    *,
    plot_height: float,
    left: int,
    right: int = EDGE,
    above: int = 6,
    below: int = 52,
    width: int = WIDE,
    subtitle: str = "",
) -> Chart:
    """Add the title and footer, with room reserved so that nothing is clipped or moves."""
    room = width * TITLE_LETTER - 2 * EDGE
    title_lines, more_lines, footer_lines = (
        [plain(line) for part in text.split("\n") for line in wrap(part, size, room, bold) if line]
        for text, size, bold in ((title, 17, True), (subtitle, 14, False), (footer, 11.5, False))
    )
    top = 22 + 23 * len(title_lines) + 19 * len(more_lines) + above
    bottom = below + 15 * len(footer_lines) + 12
    more = note(
        "<br>".join(more_lines), 0, 1, size=14, colour=INK, xanchor="left", yanchor="bottom", align="left",
        xshift=EDGE - left - 2, yshift=above,
    )  # fmt: skip
    footnote = note(
        "<br>".join(footer_lines), 0, 0, size=11.5, xanchor="left", yanchor="top", align="left",
        xshift=EDGE - left, yshift=-below,
    )  # fmt: skip
    frame = {
        "template": {"layout": {}},
        "height": int(plot_height + top + bottom),
        "margin": {"l": left, "r": right, "t": top, "b": bottom, "autoexpand": False},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "font": {"family": FONT, "size": LABEL_SIZE, "color": INK},
        "title": {
            "text": "<br>".join(title_lines),
            "font": {"size": 17, "weight": 700},
            "xref": "container",
            "yref": "container",
            "x": 0,
            "y": 1,
            "xanchor": "left",
            "yanchor": "top",
            "pad": {"l": EDGE, "t": 16 if len(title_lines) == 1 else 29},
        },
        "showlegend": False,
        "hovermode": "closest",
        "dragmode": False,
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": GREY, "font": {"color": INK, "family": FONT}},
        **layout,
        "annotations": [*layout.get("annotations", ()), *[more] * bool(subtitle), footnote],
    }
    return Chart(name, title, {"data": traces, "layout": frame}, numbers, round(width * TITLE_LETTER), footer)


def bars(names: Sequence[str], values: Sequence[float], colours: Any, hover: Sequence[str], **more: Any) -> Spec:
    return {
        "type": "bar",
        "orientation": "h",
        "y": [plain(name) for name in names],
        "x": [float(value) for value in values],
        "marker": {"color": colours},
        "width": 0.62,
        "hovertext": [plain(text) for text in hover],
        "hoverinfo": "text",
        "cliponaxis": False,
        **more,
    }


def padded(low: float, high: float, room: float = 0.05) -> list[float]:
    """An axis range that holds zero, with `room` to spare on the right for labels."""
    low, high = min(low, 0.0), max(high, 0.0)
    span = (high - low) or 0.01
    return [float(low - 0.03 * span), float(max(high, low + span) + room * span)]


def row_height(rows: int, room: float = 330, least: float = 22, most: float = 44) -> float:
    return rows * min(most, max(least, room / max(rows, 1)))


def _scaled(value: Any, factor: float, key: str = "") -> Any:
    if isinstance(value, dict):
        return {inner: _scaled(item, factor, inner) for inner, item in value.items()}
    if isinstance(value, list):
        return [_scaled(item, factor) for item in value]
    return (
        round(value * factor)
        if key in ("size", "height", "l", "r", "t", "b", "xshift", "yshift", "standoff", "ticklabelstandoff")
        else value
    )
