"""Impurity, permutation and drop-column: their sizes and their ranks."""

from collections.abc import Sequence

import pandas as pd

from ...metrics import Metric
from ...text import number
from ...verdicts.disagreement import DROP_COLUMN, IMPURITY, PERMUTATION, below_probe, ranks
from ..colours import BLUE, GREY, INK, MID_BLUE, MUTED, ORANGE, PALE_BLUE, PAPER
from ..render.plot_frame import (
    Chart,
    Spec,
    bars,
    framed,
    label_margin,
    name_axis,
    note,
    padded,
    plain,
    row_height,
    value_axis,
)
from ..wording import chart_footers, leads
from ..wording.abridging import abridged

BIG_MOVE = 3
PANEL_GAP = 0.035


def method_bars(
    table: pd.DataFrame,
    everything: pd.DataFrame,
    methods: Sequence[str],
    probes: tuple[str, ...],
    metric: Metric,
    footer: str,
) -> Chart:
    """`table` is the part of `everything` to draw. A method that it still lacks keeps its place."""
    names, weak, pitch = list(table.index), below_probe(table, probes), (1 + PANEL_GAP) / len(methods)
    change = "Rise" if metric.is_loss else "Drop"
    axis_titles = {
        IMPURITY: "Share of impurity removed",
        PERMUTATION: f"{change} in {metric.label}, shuffled",
        DROP_COLUMN: f"{change} in {metric.label}, refitted",
    }
    traces = []
    layout: Spec = {"yaxis": name_axis(names), "annotations": []}
    for index, method in enumerate(methods):
        suffix, start = str(index + 1) if index else "", index * pitch
        rows = "training" if method == IMPURITY else "test"
        heading = f"<b>{method}</b> · {rows} rows" if method in table else f"<b>{method}</b> · to come"
        layout["annotations"].append(note(heading, start, 1, colour=INK, xanchor="left", yanchor="bottom"))
        if method not in table:
            continue
        values = table[method]
        colours = [GREY if name in probes else PAPER if weak.at[name, method] else BLUE for name in names]
        marker = {
            "color": colours,
            "line": {"color": [GREY if n in probes else BLUE for n in names], "width": 1},
        }
        hover = [f"{name}: {number(value)}" for name, value in values.items()]
        traces.append(bars(names, values, colours, hover, name=method, xaxis=f"x{suffix}", marker=marker))
        traces.append(value_labels(names, values, xaxis=f"x{suffix}"))
        ends = padded(values.min(), values.max(), 0.25)
        layout[f"xaxis{suffix}"] = value_axis(
            axis_titles[method], domain=[start, min(start + pitch - PANEL_GAP, 1)], range=ends, anchor="y", nticks=5
        )
    key = " Grey: random probes. Hollow bar and ▽: no better than a probe." if table.index.isin(probes).any() else ""
    key += chart_footers.drawn_of(len(set(names) - set(probes)), len(set(everything.index) - set(probes)))
    key += abridged(names).key()
    for trace, method in zip(traces[1::2], table, strict=True):
        trace["text"] = [text + " ▽" * bool(low) for text, low in zip(trace["text"], weak[method], strict=True)]
    numbers = table.join(weak.add_suffix(" is below a probe")).rename_axis("column").reset_index()
    title = leads.methods_title(everything)
    return framed(
        "three-methods" if len(methods) == 3 else "two-methods", title, f"{footer}.{key}", traces, layout, numbers,
        plot_height=row_height(len(names)), left=label_margin(names), above=22,
    )  # fmt: skip


def value_labels(names: Sequence[str], values: pd.Series, **more: str) -> Spec:
    """Right of zero even for a negative bar, clear of the names."""
    return {
        "type": "scatter",
        "mode": "text",
        "x": values.clip(lower=0).tolist(),
        "y": [plain(name) for name in names],
        "text": ["\N{NO-BREAK SPACE}" + number(value) for value in values],
        "textposition": "middle right",
        "textfont": {"size": 12, "color": MUTED},
        "hoverinfo": "skip",
        "cliponaxis": False,
        **more,
    }


def rank_moves(table: pd.DataFrame, probes: tuple[str, ...], footer: str) -> Chart:
    """For a table of two methods or more."""
    places, methods, short = ranks(table), list(table.columns), abridged(table.index)
    traces, notes = [], []
    for name, row in places.iterrows():
        fall = row.iloc[1] - row.iloc[0]
        colour = GREY if name in probes else ORANGE if fall >= BIG_MOVE else BLUE if -fall >= BIG_MOVE else PALE_BLUE
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "x": list(range(len(methods))),
                "y": row.tolist(),
                "line": {"color": colour, "width": 2.5, "dash": "dot" if name in probes else "solid"},
                "marker": {"size": 9, "color": MID_BLUE if colour == PALE_BLUE else colour},
                "hovertext": [plain(f"{name}: rank {place}") for place in row],
                "hoverinfo": "text",
            }
        )
        label, ink = plain(short.short[str(name)]), MUTED if name in probes else INK
        notes.append(note(label, 0, int(row.iloc[0]), yref="y", xanchor="right", colour=ink, size=14))
        notes.append(note(label, 1, int(row.iloc[-1]), yref="y", xanchor="left", colour=ink, size=14))
    ticks = {
        "tickvals": list(range(len(methods))),
        "ticktext": methods,
        "range": [-0.06, len(methods) - 0.94],
    }
    layout = {
        "xaxis": value_axis("Rank by each method, strongest at the top", zeroline=False, **ticks),
        "yaxis": {"visible": False, "range": [len(places) + 0.5, 0.5], "fixedrange": True},
        "annotations": notes,
    }
    margin = max(label_margin(list(places.index)), 60)
    step = " to ".join(methods[:2]).lower()
    key = f"Orange falls {BIG_MOVE} or more places from {step}; dark blue rises as far."
    key += f" Ranks are among the {len(table)} drawn.{short.key()}"
    return framed(
        "rank-moves", leads.ranks_title(places), f"{footer}. {key}", traces, layout,
        places.rename_axis("column").reset_index(), plot_height=row_height(len(places)), left=margin, right=margin,
    )  # fmt: skip
