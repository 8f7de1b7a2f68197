"""The charts for stakeholders: the tiers, and each driver's direction."""

from itertools import groupby

import numpy as np
import pandas as pd

from ...text import number, shorten
from ...verdicts.tiers import TIER_LABELS
from ..briefing import Briefing
from ..curves import Curve
from .look import (
    BAND,
    BLUE,
    EDGE,
    INK,
    MUTED,
    NARROW,
    PALE_BLUE,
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
    text_width,
    value_axis,
)  # fmt: skip

TIER_COLUMN = 112


def tier_chart(briefing: Briefing) -> Chart:
    shown, aside = briefing.shown, briefing.aside_lines
    keys = [f"{index}. {briefing.name(verdict.name)}" for index, verdict in enumerate(shown)]
    names = [shorten(briefing.name(verdict.name), 34) for verdict in shown]
    members = [briefing.members_line(verdict) for verdict in shown]
    ticks = [
        plain(name) + (f'<br><span style="font-size:77%;opacity:0.7">{plain(line)}</span>' if line else "")
        for name, line in zip(names, members, strict=True)
    ]
    widths = [*(text_width(name, 15) for name in names), *(text_width(line, 11.5) for line in members)]
    left = int(max(widths)) + EDGE + 10
    hover = [f"{briefing.name(v.name)}: {number(v.importance)} ({number(v.low)} to {number(v.high)})" for v in shown]
    colours = [TIER_COLOURS[v.tier] for v in shown]
    trace = bars(keys, [v.importance for v in shown], colours, hover, width=0.58)
    # The half inside a dark bar needs a light line.
    inside = [PAPER if v.tier in ("high", "medium") and v.low > 0 else MUTED for v in shown]
    shapes = [
        {"type": "line", "x0": start, "x1": v.importance, "y0": row, "y1": row, "line": {"color": colour, "width": 1.3}}
        for row, v in enumerate(shown)
        for start, colour in ((v.low, inside[row]), (v.high, MUTED))
    ]
    notes = [
        note(_value_label(briefing, index), max(v.high, 0), index, xref="x", yref="y", xanchor="left", xshift=4)
        for index, v in enumerate(shown)
    ]
    start = 0
    for tier, run in groupby(verdict.tier for verdict in shown):
        end = start + len(list(run))
        shapes.append(_band(start, end))
        notes.append(_tier_label(TIER_LABELS[tier], (start + end - 1) / 2, INK if tier != "none" else MUTED))
        start = end
    slots = len(shown)
    for label, line in aside:
        notes.append(note(plain(line), 0, slots, yref="y", xanchor="left", xshift=6))
        notes.append(_tier_label(label, slots, MUTED))
        slots += 1
    ends = padded(
        min(v.low for v in shown),
        max(v.high for v in shown),
        0.2 if any(v.unstable for v in shown[:2]) else 0.1,
    )
    layout = {
        "xaxis": value_axis(briefing.importance_axis, range=ends, showgrid=False, zeroline=not aside),
        "yaxis": name_axis(keys, ticktext=ticks, tickfont={"size": 15}, range=[slots - 0.5, -0.5]),
        "annotations": notes,
        "shapes": shapes,
    }
    height = row_height(slots, 350, 36 if any(members) else 28, 58)
    footer = f"{briefing.footer}. {briefing.tier_key}"
    return framed(
        "tiers", briefing.headline, footer, [trace], layout, briefing.ranking_table(),
        plot_height=height, left=left, right=TIER_COLUMN + EDGE,
    )  # fmt: skip


def _value_label(briefing: Briefing, index: int) -> str:
    verdict = briefing.shown[index]
    if not verdict.measured:
        return "cannot be measured on this split"
    return number(verdict.importance) + (" <i>unstable</i>" if verdict.unstable else "")


def _band(start: int, end: int) -> Spec:
    place = {"x0": 0, "x1": 1, "y0": start - 0.44, "y1": end - 0.56}
    return {
        "type": "rect",
        "xref": "paper",
        "layer": "below",
        "fillcolor": BAND,
        "line": {"width": 0},
        **place,
    }


def _tier_label(label: str, row: float, colour: str) -> Spec:
    return note(f"<b>{label}</b>", 1, row, yref="y", xanchor="left", xshift=10, size=15, colour=colour)


def direction_chart(curve: Curve, footer: str) -> Chart:
    """The prediction above, and how many rows lie where below."""
    value_format = ".2~%" if curve.is_chance else ",.6~r" if np.abs(curve.values).max() < 1e9 else ".3~s"
    line = {"type": "scatter", "y": curve.values.tolist(), "hoverinfo": "x+y", "cliponaxis": False}
    data = {
        "type": "bar",
        "y": curve.rows.tolist(),
        "yaxis": "y2",
        "marker": {"color": PALE_GREY},
        "hoverinfo": "y",
    }
    below = 52
    if curve.levels:
        keys = [plain(level) for level in curve.levels]
        labels = [shorten(level, 20) for level in curve.levels]
        crowded = max(text_width(label, 13) for label in labels) * len(labels) > 440
        line |= {"x": keys, "mode": "markers", "marker": {"size": 13, "color": BLUE}}
        data |= {"x": keys, "width": 0.5}
        x_axis = name_axis(
            curve.levels, downward=False, ticktext=[plain(label) for label in labels], tickfont={"size": 13},
            tickangle=-30 if crowded else 0, title=value_axis(shorten(curve.column, 50))["title"],
        )  # fmt: skip
        below += int(0.5 * max(text_width(label, 13) for label in labels)) if crowded else 6
    else:
        line |= {
            "x": _places(curve, curve.grid),
            "mode": "lines+markers",
            "line": {"color": BLUE, "width": 3},
        }
        data |= {"x": _places(curve, (curve.edges[1:] + curve.edges[:-1]) / 2)}
        x_axis = value_axis(
            shorten(curve.column, 50),
            showgrid=False,
            zeroline=False,
            separatethousands=False,
            exponentformat="SI",
            minexponent=6,
            tickangle=0,
            nticks=7,
        )
        if not curve.is_date and len(curve.grid) <= 4:
            x_axis["tickvals"] = curve.grid.tolist()
    layout = {
        "xaxis": {**x_axis, "anchor": "y2"},
        "yaxis": value_axis(shorten(curve.outcome, 30), domain=[0.24, 1], tickformat=value_format, zeroline=False),
        "yaxis2": value_axis(domain=[0, 0.17], showticklabels=False, showgrid=False, zerolinecolor=PALE_BLUE),
        "annotations": [note("Rows", 0, 0.07, xanchor="right", xshift=-4, size=12)],
        "bargap": 0.08,
    }
    left = 52 + int(text_width("10.5%" if curve.is_chance else number(np.abs(curve.values).max())[:12], 13))
    return framed(
        f"direction-{curve.column}", curve.sentence, f"{footer}. {curve.method}", [line, data], layout,
        curve.table(), plot_height=240, left=left, below=below, width=NARROW, right=30,
    )  # fmt: skip


def _places(curve: Curve, values: np.ndarray) -> list:
    return pd.to_datetime(values, unit="D").strftime("%Y-%m-%d %H:%M").tolist() if curve.is_date else values.tolist()
