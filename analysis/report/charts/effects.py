"""A driver's effect, band by band, and the items that are rated on one scale."""

from ...text import capital, percent, width_of
from ..abridging import abridged
from ..curves import ADJUSTED, OBSERVED, Curve
from ..explore.charts import chart_of
from ..priorities import Priorities
from .look import (
    BAND,
    BLUE,
    EDGE,
    GREY,
    INK,
    MID_BLUE,
    MUTED,
    NARROW,
    ORANGE,
    PAPER,
    Chart,
    Spec,
    framed,
    name_axis,
    note,
    padded,
    plain,
    row_height,
    value_axis,
)  # fmt: skip

# More bands than this stand side by side, as the hours of a day do.
MOST_IN_ROWS = 14
TEXT_POSITIONS = {"right": "middle right", "left": "middle left", "above": "top center", "below": "bottom center"}


def effect_chart(curve: Curve, footer: str) -> Chart:
    if curve.opposed:
        return chart_of(curve.opposed, footer, wide=False)
    upright = bool(curve.ordered) and len(curve.labels) > MOST_IN_ROWS
    along, across = ("x", "y") if upright else ("y", "x")
    keys, short = [plain(label) for label in curve.labels], abridged(curve.labels, 34)
    write = curve.written
    hover = [
        plain(f"{label}: {write(seen)} ({write(low)} to {write(high)}), {rows:,} rows. {ADJUSTED}: {write(adjusted)}")
        for label, rows, seen, low, high, adjusted in curve.table().itertuples(index=False)
    ]
    both = {along: keys, "hovertext": hover, "hoverinfo": "text", "cliponaxis": False}
    reach = {"array": (curve.high - curve.observed).tolist(), "arrayminus": (curve.observed - curve.low).tolist()}
    traces = [
        {
            **both, "type": "bar", "name": OBSERVED, across: curve.observed.tolist(), "width": 0.66,
            "orientation": "v" if upright else "h", "marker": {"color": MID_BLUE},
            f"error_{across}": {**reach, "color": INK, "thickness": 1.1, "width": 0},
        },
        {
            **both, "type": "scatter", "mode": "markers", "name": ADJUSTED, across: curve.adjusted.tolist(),
            "marker": {"symbol": "diamond", "size": 9, "color": ORANGE, "line": {"color": PAPER, "width": 1}},
        },
    ]  # fmt: skip
    ends = padded(min(curve.low.min(), curve.adjusted.min()), max(curve.high.max(), curve.adjusted.max()))
    ticks = {"tickformat": ".2~%"} if curve.is_chance else {"exponentformat": "SI", "minexponent": 5}
    layout: Spec = {
        f"{across}axis": value_axis(capital(curve.outcome.removeprefix("the ")), range=ends, nticks=6, **ticks),
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 12, "color": MUTED}},
    }
    labels, key = list(short.short.values()), curve.method + short.key()
    if upright:
        widest = max(width_of(label, 11) for label in labels)
        crowded = (widest + 3) * len(labels) > 460
        layout["xaxis"] = name_axis(
            curve.labels, downward=False, ticktext=list(map(plain, labels)), tickfont={"size": 11},
            tickangle=-90 * crowded, title=value_axis(curve.column)["title"],
        )  # fmt: skip
        key += f" {curve.band_sizes}"
        sizes: Spec = {"plot_height": 240, "left": 100, "below": 52 + int(widest) * crowded}
    else:
        layout["yaxis"] = name_axis(curve.labels, ticktext=list(map(plain, labels)), tickfont={"size": 13})
        figures, counts = list(map(write, curve.observed)), [f"{rows:,}" for rows in curve.rows]
        first, second = (max(width_of(text, 13) for text in texts) + 14 for texts in (figures, [*counts, "Rows"]))
        layout["annotations"] = [
            note("Rows", 1, 1, xanchor="right", yanchor="bottom", xshift=first + second, size=12),
            *(_figure(f"<b>{text}</b>", row, first, INK) for row, text in enumerate(figures)),
            *(_figure(text, row, first + second, MUTED) for row, text in enumerate(counts)),
        ]
        left = int(max(width_of(label, 13) for label in labels)) + EDGE + 10
        # The legend starts under the title where long names would push it into the figures.
        layout["legend"] |= {"xref": "container", "x": 0.02}
        sizes = {"plot_height": row_height(len(keys), 210, 21, 52), "left": left, "right": int(first + second) + EDGE}
    return framed(
        f"effect-{curve.column}", curve.finding, f"{footer}. {key}", traces, layout, curve.table(),
        subtitle=curve.caveat, above=30, width=NARROW, **sizes,
    )  # fmt: skip


def _figure(text: str, row: int, shift: float, colour: str) -> Spec:
    return note(text, 1, row, yref="y", xanchor="right", xshift=shift, colour=colour)


def priorities_chart(found: Priorities, footer: str) -> Chart:
    items, sides, (low, high) = found.items, found.sides(), found.rating_range
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [item.rating for item in items],
        "y": [item.share for item in items],
        "text": [plain(item.name) if side else "" for item, side in zip(items, sides, strict=True)],
        "textposition": [TEXT_POSITIONS[side or "right"] for side in sides],
        "textfont": {"size": 13, "color": [INK if item.is_driver else MUTED for item in items]},
        "marker": {"size": 11, "color": [ORANGE if i.fix_first else BLUE if i.is_driver else GREY for i in items]},
        "hovertext": [plain(f"{i.name}: rated {i.rating:.2f}, a share of {percent(i.share)}") for i in items],
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    dashed, top = (
        {"type": "line", "layer": "below", "line": {"color": GREY, "width": 1, "dash": "dash"}},
        found.top_share,
    )
    corner = {"x0": low, "x1": found.poor_rating, "y0": found.usual_share, "y1": top}
    layout = {
        "xaxis": value_axis(found.axis, range=[low, high], showgrid=False, zeroline=False, tickformat=".1f", nticks=7),
        "yaxis": value_axis("Share of what is explained", range=[-0.04 * top, top], tickformat=".1~%", showgrid=False),
        "shapes": [
            {"type": "rect", "layer": "below", "fillcolor": BAND, "line": {"width": 0}, **corner},
            {**dashed, "x0": found.usual_rating, "x1": found.usual_rating, "y0": 0, "y1": top},
            {**dashed, "x0": low, "x1": high, "y0": found.usual_share, "y1": found.usual_share},
        ],
        "annotations": [
            note("<b>Fix first</b>", 0, 1, xanchor="left", yanchor="top", xshift=6, yshift=-4, colour=INK),
            note("<b>Keep it up</b>", 1, 1, xanchor="right", yanchor="top", yshift=-4),
        ],
    }
    return framed(
        "what-to-fix-first", found.sentence, f"{footer}. {found.key}", [trace], layout, found.table(),
        plot_height=340, left=78,
    )  # fmt: skip
