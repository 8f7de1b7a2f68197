"""Train against test: at one leaf size, and across all of them."""

from collections.abc import Sequence
from math import log10

import numpy as np
import pandas as pd

from ...importance.assessment import Assessment
from ...text import capital
from ..colours import BLUE, GREY, INK, LINE_COLOURS, ORANGE, PALE_BLUE, PALE_GREY, PALE_ORANGE
from ..render.plot_frame import (
    NARROW,
    Chart,
    Spec,
    framed,
    label_margin,
    legend,
    name_axis,
    note,
    padded,
    plain,
    row_height,
    value_axis,
)
from ..wording import chart_footers, leads
from ..wording.abridging import abridged


def box_range(assessed: Assessment, order: Sequence[str]) -> tuple[float, float]:
    values = np.hstack([assessed.train.loc[order], assessed.test.loc[order]])
    return float(values.min()), float(values.max())


def train_test_boxes(assessed: Assessment, order: Sequence[str], footer: str, ends: list[float] | None = None) -> Chart:
    """`order` and the axis's `ends` come from the caller, so that they can stay still while the leaf size moves."""
    order = list(order)
    sides = (
        ("Train", assessed.train, ORANGE, PALE_ORANGE, "x"),
        ("Test", assessed.test, BLUE, PALE_BLUE, "x2" if assessed.has_training_rows else "x"),
    )[not assessed.has_training_rows :]
    traces = []
    for side, values, line, fill, axis in sides:
        real, probes = [n for n in order if n not in assessed.probes], [n for n in order if n in assessed.probes]
        traces.append(_boxes(side, values.loc[real], line, fill, axis))
        if probes:
            traces.append(_boxes(f"{side} probes", values.loc[probes], GREY, PALE_GREY, axis))
    ends, title = ends or padded(*box_range(assessed, order)), leads.importance_axis(assessed.metric)
    stripes = name_axis(order, showgrid=True, gridcolor=value_axis()["gridcolor"], griddash="dot")
    layout = {
        "xaxis": value_axis(title, domain=[0, 0.485], range=ends),
        "xaxis2": value_axis(title, domain=[0.515, 1], range=ends, anchor="y"),
        "yaxis": stripes,
        "annotations": [
            note("<b>Training rows</b>", 0, 1, colour=ORANGE, size=14, xanchor="left", yanchor="bottom"),
            note("<b>Test rows</b>", 0.515, 1, colour=BLUE, size=14, xanchor="left", yanchor="bottom"),
        ],
    }
    if not assessed.has_training_rows:
        layout = {"xaxis": value_axis(title, range=ends), "yaxis": stripes}
    long = {side.lower(): values.loc[order].stack() for side, values, *_ in sides}
    numbers = pd.DataFrame(long).rename_axis(["column", "shuffle"]).reset_index()
    key = " Grey: random probes." if len(traces) > 2 else ""
    columns = len(assessed.order) - len(assessed.probes)
    # On a line of its own, since a phone shows the chart as wide as its longest line.
    key += (
        "\n"
        + chart_footers.drawn_of(sum(name not in assessed.probes for name in order), columns)
        + abridged(order).key()
    )
    # As long as each other, so that the footer keeps its lines and the chart its size.
    boxes = f"{chart_footers.PREVIEW}: still settling." if assessed.settling else "The boxes span shuffles."
    return framed(
        "train-and-test", leads.agreement_title(assessed), f"{footer}. {boxes}{key}", traces,
        layout, numbers, plot_height=max(row_height(len(order), 310), 200), left=label_margin(order), above=20,
    )  # fmt: skip


def _boxes(name: str, values: pd.DataFrame, line: str, fill: str, axis: str) -> Spec:
    return {
        "type": "box",
        "name": name,
        "orientation": "h",
        "x": values.to_numpy().ravel().tolist(),
        "y": [plain(column) for column in values.index for _ in values.columns],
        "xaxis": axis,
        "line": {"color": line, "width": 1.6},
        "fillcolor": fill,
        "marker": {"color": line, "size": 3.5},
        "width": 0.6,
        "hoverinfo": "x",
        "xhoverformat": ",.3f",
    }


def score_curve(stops: Sequence[Assessment], all_stops: Sequence[int], current: int, footer: str) -> Chart:
    metric = stops[0].metric
    numbers = pd.DataFrame(
        [(a.leaf, a.train_score, a.test_score, a.constant_score) for a in stops],
        columns=["min_samples_leaf", "Train", "Test", "Constant guess"],
    )
    styles = {"Train": (ORANGE, "dash"), "Test": (BLUE, "solid"), "Constant guess": (GREY, "dot")}
    traces = [_line(name, numbers["min_samples_leaf"], numbers[name], *style) for name, style in styles.items()]
    layout = _across_leaves(all_stops, current, capital(metric.label))
    return framed(
        "score-by-leaf-size", leads.score_curve_title(stops), footer, traces, layout, numbers,
        plot_height=240, left=78, above=50, width=NARROW,
    )  # fmt: skip


def importance_curve(
    stops: Sequence[Assessment],
    all_stops: Sequence[int],
    current: int,
    order: Sequence[str],
    on_train: bool,
    footer: str,
) -> Chart:
    means = pd.DataFrame({a.leaf: (a.train if on_train else a.test).mean(axis=1) for a in stops})
    probes, short = stops[0].probes, abridged(order, 18)
    key = chart_footers.drawn_of(sum(name not in probes for name in order), len(means) - len(probes)) + short.key()
    named = dict(zip([name for name in order if name not in probes][:5], LINE_COLOURS, strict=False))
    traces = []
    for rank, name in enumerate(order):
        colour, dash = (GREY, "dot") if name in probes else (named.get(name, PALE_BLUE), "solid")
        line = _line(short.short[name], means.columns, means.loc[name], colour, dash)
        line["marker"]["symbol"] = ("circle", "square", "diamond", "triangle-up", "x")[rank % 5]
        thin = {} if name in named else {"mode": "lines", "showlegend": name in probes[-1:]}
        traces.append({**line, **thin, "legendrank": rank})
    side = "train" if on_train else "test"
    layout = _across_leaves(all_stops, current, f"Importance ({stops[0].metric.label}, {side})")
    numbers = means.loc[list(order)].rename_axis("column").add_prefix("leaf ").reset_index()
    return framed(
        "importance-by-leaf-size", leads.importance_curve_title(means, side), f"{footer}.{key}", traces[::-1], layout,
        numbers, plot_height=240, left=78, above=50, width=NARROW,
    )  # fmt: skip


def _line(name: str, x: Sequence[int], y: Sequence[float], colour: str, dash: str) -> Spec:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": plain(name),
        "x": list(x),
        "y": list(y),
        "line": {"color": colour, "dash": dash, "width": 2},
        "marker": {"size": 6},
        "hoverinfo": "name+y",
        "yhoverformat": ",.3f",
    }


def _across_leaves(stops: Sequence[int], current: int, y_title: str) -> Spec:
    ends = [log10(min(*stops, current)) - 0.06, log10(max(*stops, current)) + 0.06]
    ticks = [stop for stop in stops if len(stops) < 10 or str(stop).rstrip("0") in ("1", "2", "5")]
    marker = {"type": "line", "x0": current, "x1": current, "y0": 0, "y1": 1, "yref": "paper"}
    return {
        "xaxis": value_axis(
            f"Leaf size (the line marks {current})", type="log", tickvals=ticks, range=ends, showgrid=False
        ),
        "yaxis": value_axis(y_title),
        "shapes": [{**marker, "line": {"color": INK, "width": 1.2}}],
        **legend(12, y=1.02),
    }
