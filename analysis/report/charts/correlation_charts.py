"""The heatmap, the dependence matrix and the copy experiment."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...collinearity.association import Association
from ...collinearity.dependence import Dependence
from ...importance.noisy_copy import NoisyCopy
from ...metrics import Metric
from ...text import number, percent, shorten
from ..blocks import Bars, Mark, Panel, Row
from ..colours import (
    BLUE,
    MID_BLUE,
    MUTED,
    ORANGE,
    PALE_BLUE,
    SEQUENTIAL,
)
from ..render.plot_frame import (
    Chart,
    bars,
    framed,
    value_axis,
)
from ..render.plots import chart_of, heat_axes, heat_trace
from ..sections.related import heatmap_of
from ..wording import chart_footers, leads
from ..wording.abridging import abridged
from ..wording.names import Names


def association_heatmap(related: Association, order: Sequence[str], footer: str, width: int) -> Chart:
    return chart_of(heatmap_of(related, order), footer, width)


def dependence_heatmap(found: Dependence, footer: str, most: int | None) -> Chart:
    predictors = list(found.by.sum().sort_values(ascending=False, kind="stable").index[:most])
    rows = list(found.skill.index)
    matrix = found.by[predictors]
    trace = heat_trace(matrix, SEQUENTIAL, 0, "Share")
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
    layout, sizes = heat_axes(rows, [short.short[n] for n in rows], predictors, [short.short[n] for n in predictors])
    layout["xaxis2"] = {**layout["xaxis"], "domain": [0.2, 1], "anchor": "y"}
    layout["xaxis"] = value_axis("Skill", domain=[0, 0.18], range=[0, 1.35], tickvals=[0, 0.5, 1])
    key = (
        "Bars: how much of a constant guess's error the other columns remove, on test rows. "
        "Cells: each predicting column's part in that."
    )
    key += chart_footers.drawn_of(len(rows), found.by.shape[1], "most related") + short.key()
    numbers = matrix.copy()
    numbers.insert(0, "(skill)", found.skill, allow_duplicates=True)
    numbers = numbers.reset_index(names="(column)", allow_duplicates=True)
    title = leads.dependence_title(found)
    return framed("dependence", title, f"{footer}. {key}", [skills, trace], layout, numbers, **sizes)


def copy_bars(copied: NoisyCopy, noise: float, metric: Metric, footer: str, names: Names) -> Chart:
    copied = replace(copied, column=names.short(copied.column))
    name = shorten(copied.column, 18)
    values = {
        f"{name}, no copy": copied.before,
        f"{name}, with copy": copied.original,
        "The copy": copied.copy,
        "Both, shuffled as one": copied.together,
    }
    colours = (PALE_BLUE, BLUE, ORANGE, MID_BLUE)
    marks = [Mark(v, v, v, number(v), colour) for v, colour in zip(values.values(), colours, strict=True)]
    numbers = pd.DataFrame(values.items(), columns=["what", "importance"])
    key = f"Noise {noise:g}; Spearman of the copy with the original {copied.correlation:.2f}."
    figure = Bars(
        "copy-experiment", leads.copy_title(copied), key, numbers, [*map(Row, values)], [Panel(marks)],
        leads.importance_axis(metric), span=(1.3 * copied.before,),
    )  # fmt: skip
    return chart_of(figure, footer)
