"""The dendrogram, and each family beside its members."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from ...metrics import Metric
from ...text import number, shorten
from ..colours import BLUE, GREY, INK, ORANGE, PALE_BLUE
from ..render.plot_frame import (
    NARROW,
    Chart,
    bars,
    framed,
    label_margin,
    name_axis,
    padded,
    plain,
    row_height,
    value_axis,
)
from ..wording import leads
from ..wording.abridging import abridged
from ..wording.names import Names
from .method_charts import value_labels

MOST_MEMBERS = 8


def dendrogram(
    linkage: np.ndarray, names: Sequence[str], total: int, threshold: float, title: str, footer: str
) -> Chart:
    """`names` are the ones drawn, of `total` columns."""
    lone_leaf: dict[str, list] = {"leaves": [0], "icoord": [], "dcoord": []}
    tree = hierarchy.dendrogram(linkage, no_plot=True) if len(linkage) else lone_leaf
    order = [names[leaf] for leaf in tree["leaves"]]
    lines: dict[bool, tuple[list, list]] = {True: ([], []), False: ([], [])}
    for places, distances in zip(tree["icoord"], tree["dcoord"], strict=True):
        x, y = lines[bool(max(distances) <= 1 - threshold + 1e-9)]
        x += [*(float(1 - distance) for distance in distances), None]
        # SciPy puts leaves at 5, 15, 25 and so on.
        y += [*(float(place - 5) / 10 for place in places), None]
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": x,
            "y": y,
            "line": {"color": BLUE if joined else GREY, "width": 2.6 if joined else 1.1},
            "hoverinfo": "x",
        }
        for joined, (x, y) in lines.items()
    ]
    cut = {"type": "line", "x0": threshold, "x1": threshold, "y0": 0, "y1": 1, "yref": "paper"}
    layout = {
        "xaxis": value_axis("Weakest association in the branch", range=[1.01, -0.02], zeroline=False),
        "yaxis": name_axis(order, type="linear", tickvals=list(range(len(order))), tickfont={"size": 13, "color": INK}),
        "shapes": [{**cut, "line": {"color": ORANGE, "width": 1.6, "dash": "dash"}}],
    }
    members = [[name] for name in names]
    for first, second, *_ in linkage:
        members.append(members[int(first)] + members[int(second)])
    joined_names = [", ".join(group) for group in members[len(names) :]]
    numbers = pd.DataFrame({"columns": joined_names, "weakest association": 1 - linkage[:, 2]})
    key = "Branches left of the dashed line are suggested families."
    key += " A branch joins at its weakest pair, whatever its sign."
    if len(names) < total:
        key += f" Shows {len(names)} of {total:,} columns, the most related first."
    key += abridged(order).key()
    return framed(
        "dendrogram", title, f"{footer}. {key}", traces, layout,
        numbers, plot_height=row_height(len(order), 300, 17), left=label_margin(order), width=NARROW,
    )  # fmt: skip


def family_bars(importance: pd.DataFrame, metric: Metric, footer: str, most_rows: int | None, called: Names) -> Chart:
    """`importance` is what `family_importance` gives. A family's name leaves out the stem of its members."""
    families = [called.short(name, 200) for name in importance["family"]]
    importance = importance.assign(family=families, column=called.labels(importance["column"]))
    whole = importance[importance["column"].isna()].sort_values("importance", ascending=False, kind="stable")
    rows: list[tuple[str, float, bool]] = []
    shown = 0
    for family, value in zip(whole["family"], whole["importance"], strict=True):
        members = importance[(importance["family"] == family) & importance["column"].notna()]
        members = members.nlargest(MOST_MEMBERS if most_rows else len(members), "importance")
        if most_rows and rows and len(rows) + 1 + len(members) > most_rows:
            break
        shown += 1
        rows += [
            (family, value, True),
            *((n, v, False) for n, v in zip(members["column"], members["importance"], strict=True)),
        ]
    names, values, is_family = zip(*rows, strict=True)
    hover = [f"{name}{', as one' if one else ' alone'}: {number(value)}" for name, value, one in rows]
    trace = bars(names, values, [BLUE if one else PALE_BLUE for one in is_family], hover, width=0.72)
    # A family's name starts with a member's, which is no stem.
    short = abridged([name for name, _, one in rows if not one], 28)
    labels = [shorten(name, 28) if one else short.short[name] for name, _, one in rows]
    ticks = [f"<b>{plain(label)}</b>" if one else plain(label) for label, one in zip(labels, is_family, strict=True)]
    layout = {
        "xaxis": value_axis(leads.importance_axis(metric), range=padded(min(values), max(values), 0.2)),
        "yaxis": name_axis(names, ticktext=ticks, tickfont={"size": 13}),
    }
    key = "Bold: a family shuffled as one. Under it: its members, each alone."
    if len(rows) < len(importance):
        key += f" The strongest members of {shown} of {len(whole)} families."
    key += short.key()
    left, traces = label_margin(labels) + 12, [trace, value_labels(names, pd.Series(values))]
    return framed(
        "families", leads.families_title(importance), f"{footer}. {key}", traces, layout, importance,
        plot_height=row_height(len(rows), 300, 17), left=left, width=NARROW,
    )  # fmt: skip
