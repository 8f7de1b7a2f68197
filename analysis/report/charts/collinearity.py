"""The heatmap, the dependence matrix and the copy experiment."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...collinearity.association import Association
from ...collinearity.dependence import Dependence
from ...importance.noisy_copy import NoisyCopy
from ...metrics import Metric
from ...text import number, percent, shorten, width_of
from .. import wording
from ..abridging import abridged
from .look import (
    BAND,
    BLUE,
    EDGE,
    HEAT_BLUE,
    HEAT_ORANGE,
    INK,
    MID_BLUE,
    MUTED,
    ORANGE,
    PALE_BLUE,
    PALE_ORANGE,
    WIDE,
    Chart,
    Spec,
    bars,
    framed,
    label_margin,
    name_axis,
    padded,
    plain,
    row_height,
    value_axis,
)  # fmt: skip

DIVERGING = [[0, HEAT_ORANGE], [0.3, PALE_ORANGE], [0.5, BAND], [0.7, PALE_BLUE], [1, HEAT_BLUE]]
SEQUENTIAL = [[0, BAND], [0.35, PALE_BLUE], [1, HEAT_BLUE]]
MOST_WITH_VALUES = 22
MOST_WITH_HOVER = 100
CATEGORY_MARK = " ◇"


def association_heatmap(related: Association, order: Sequence[str], footer: str, width: int = WIDE) -> Chart:
    order = list(order)
    matrix = related.matrix.loc[order, order]
    short = abridged(order, 26)
    labels = [short.short[name] + CATEGORY_MARK * (name in related.categories) for name in order]
    has_categories = not related.categories.isdisjoint(order)
    trace = _heatmap(matrix, DIVERGING, -1, "Association" if has_categories else "Spearman")
    if len(order) <= MOST_WITH_HOVER:
        trace["hovertext"] = [
            [plain(f"{a} and {b}: {matrix.at[a, b]:.2f} ({related.measure(a, b)})") for b in order] for a in order
        ]
        trace["hoverinfo"] = "text"
    key = "Spearman between numbers."
    if has_categories:
        key += " ◇ marks a category: Cramér's V with another, the correlation ratio with a number; neither has a sign."
    if len(order) < len(related.matrix):
        key += f" The {len(order)} most related of {len(related.matrix):,} columns."
    layout, sizes = _grid(order, labels, order, labels)
    numbers = matrix.reset_index(names="(column)", allow_duplicates=True)
    title = wording.association_title(related)
    return framed("correlation", title, f"{footer}. {key}{short.key()}", [trace], layout, numbers, width=width, **sizes)


def dependence_heatmap(found: Dependence, footer: str, most: int | None) -> Chart:
    predictors = list(found.by.sum().sort_values(ascending=False, kind="stable").index[:most])
    rows = list(found.skill.index)
    matrix = found.by[predictors]
    trace = _heatmap(matrix, SEQUENTIAL, 0, "Share")
    trace["xaxis"] = "x2"
    hover = [f"{name}: {percent(skill)} predicted" for name, skill in found.skill.items()]
    labels = {"text": [f"{skill:.2f}" for skill in found.skill], "textposition": "outside"}
    skills = bars(
        rows,
        found.skill,
        MID_BLUE,
        hover,
        textfont={"size": 12, "color": MUTED},
        constraintext="none",
        **labels,
    )
    short = abridged([*rows, *predictors], 26)
    layout, sizes = _grid(rows, [short.short[n] for n in rows], predictors, [short.short[n] for n in predictors])
    layout["xaxis2"] = {**layout["xaxis"], "domain": [0.2, 1], "anchor": "y"}
    layout["xaxis"] = value_axis("Skill", domain=[0, 0.18], range=[0, 1.35], tickvals=[0, 0.5, 1])
    key = (
        "Bars: how much of a constant guess's error the other columns remove, on test rows. "
        "Cells: each predicting column's part in that."
    )
    key += wording.drawn_of(len(rows), found.by.shape[1], "most related") + short.key()
    numbers = matrix.copy()
    numbers.insert(0, "(skill)", found.skill, allow_duplicates=True)
    numbers = numbers.reset_index(names="(column)", allow_duplicates=True)
    title = wording.dependence_title(found)
    return framed("dependence", title, f"{footer}. {key}", [skills, trace], layout, numbers, **sizes)


def _heatmap(matrix: pd.DataFrame, scale: list, lowest: float, scale_title: str) -> Spec:
    trace = {
        "type": "heatmap",
        "z": np.round(matrix.to_numpy(), 4).tolist(),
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
    text = f"{value:.2f}".replace("-", "−")
    return "" if abs(value) < 0.005 else text if columns <= 12 else text.replace("0.", ".").replace("1.00", "1")


def _grid(rows: list[str], row_labels: list[str], columns: list[str], column_labels: list[str]) -> tuple[Spec, Spec]:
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


def copy_bars(copied: NoisyCopy, noise: float, metric: Metric, footer: str) -> Chart:
    name = shorten(copied.column, 18)
    values = {
        f"{name}, no copy": copied.before,
        f"{name}, with copy": copied.original,
        "The copy": copied.copy,
        "Both, shuffled as one": copied.together,
    }
    names, sizes = list(values), list(values.values())
    trace = bars(
        names, sizes, [PALE_BLUE, BLUE, ORANGE, MID_BLUE], [f"{n}: {number(v)}" for n, v in values.items()],
        text=[number(value) if value >= 0 else "" for value in sizes], textposition="outside",
    )  # fmt: skip
    ends = padded(min(sizes), max(1.2 * copied.before, *sizes), 0.1)
    layout = {"xaxis": value_axis(wording.importance_axis(metric), range=ends), "yaxis": name_axis(names)}
    numbers = pd.DataFrame({"what": names, "importance": sizes})
    key = f"Noise {noise:g}; Spearman of the copy with the original {copied.correlation:.2f}."
    return framed(
        "copy-experiment", wording.copy_title(copied), f"{footer}. {key}", [trace], layout, numbers,
        plot_height=200, left=label_margin(names),
    )  # fmt: skip
