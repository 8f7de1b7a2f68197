"""The slides that show which way each driver pushes, and how much data lies where."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide

from ...text import listing, quantity, shorten
from ..briefing import Briefing
from ..charts.look import BLUE, MUTED, PALE_GREY
from ..curves import Curve
from .fitting import fitted, label, width_of
from .native_charts import TICK_SIZE, Measure, Scale, add_bars, add_line, label_bars, round_scale
from .slides import BODY, Box, Deck, add_band, add_fitted

MOST_ON_SLIDE = 3
GUTTER, SENTENCE, CAPTION, METHOD = 26, 74, 18, 38
# Excel's number for 1 January 1970. It has no dates before 1900.
EXCEL_EPOCH, FIRST_EXCEL_DAY = 25569, 400
YEAR = 365.2425


def add_directions(deck: Deck, briefing: Briefing) -> None:
    curves = briefing.curves
    if not curves:
        return
    for indices in np.array_split(range(len(curves)), ceil(len(curves) / MOST_ON_SLIDE)):
        part = [curves[index] for index in indices]
        names = [shorten(curve.column, 24) for curve in part]
        title = f"How the prediction of {shorten(briefing.target, 24)} moves with {listing(names)}"
        _add_panels(deck.slide(title), part)


def _add_panels(slide: Slide, curves: Sequence[Curve]) -> None:
    width = (BODY.width - GUTTER * (len(curves) - 1)) / len(curves)
    sizes = (17, 16, 15, 14, 13, 12, 11)[2 * (len(curves) > 2) :]
    size = min(fitted(curve.sentence, sizes, width, SENTENCE, bold=True)[1] for curve in curves)
    for index, curve in enumerate(curves):
        panel = BODY._replace(left=BODY.left + index * (width + GUTTER), width=width)
        add_band(slide, panel._replace(height=2), BLUE)
        sentence = panel._replace(top=panel.top + 8, height=SENTENCE)
        add_fitted(slide, sentence, curve.sentence, [size], bold=True, anchor=MSO_ANCHOR.TOP)
        method = panel._replace(top=panel.bottom - METHOD, height=METHOD)
        add_fitted(slide, method, curve.method, (10, 9), MUTED, anchor=MSO_ANCHOR.BOTTOM)
        top = sentence.bottom + CAPTION
        (_add_levels if curve.levels else _add_curve)(slide, curve, panel._replace(top=top, height=method.top - top))


def _add_caption(slide: Slide, under: Box, text: str, align: PP_ALIGN = PP_ALIGN.LEFT) -> None:
    box = under._replace(top=under.top - CAPTION, height=CAPTION)
    add_fitted(slide, box, label(text, TICK_SIZE, box.width), [TICK_SIZE], MUTED, align=align)


def _add_levels(slide: Slide, curve: Curve, room: Box) -> None:
    """A bar for each level's prediction and, beside it, one for its rows."""
    room = room._replace(height=min(room.height, 70 * len(curve.levels)))
    size = 13 if room.width > 300 else 11
    counts_width = max(width_of(f"{curve.rows.max():,}", 10) + 34, room.width * 0.2)
    frame = room._replace(width=room.width - counts_width)
    names = [label(level, size, frame.width * 0.46) for level in curve.levels]
    indent = max(width_of(name, size) for name in names) + 14
    plot = frame._replace(left=frame.left + indent, width=frame.width - indent)
    texts = [curve.value(index) for index in range(len(names))]
    scale = _with_room_for_labels(curve.values, max(width_of(text, size) for text in texts) + 10, plot.width)
    series = {curve.outcome: curve.values.tolist()}
    chart = add_bars(slide, curve.sentence, frame, plot, names, series, [BLUE], scale, name_size=size)
    label_bars(chart, "0%" if curve.is_chance else _quantity_format(curve.values), size)
    _add_caption(slide, frame, curve.outcome)
    counts = room._replace(left=frame.right, width=counts_width)
    plot = counts._replace(left=counts.left + 4, width=counts.width - 4)
    scale = _with_room_for_labels(curve.rows, width_of(f"{curve.rows.max():,}", 10) + 8, plot.width)
    chart = add_bars(slide, "Training rows", counts, plot, names, {"Rows": curve.rows.tolist()}, [PALE_GREY], scale)
    label_bars(chart, "#,##0", 10, MUTED)
    _add_caption(slide, plot, "Rows")


def _with_room_for_labels(values: np.ndarray, label_width: float, width: float) -> Scale:
    low, high = min(float(values.min()), 0), max(float(values.max()), 0)
    sides = (low < 0) + (high > 0)
    room = ((high - low) or 1) * label_width / max(width - sides * label_width, width / 5)
    return Scale(low - room * (low < 0), high + room * (high > 0 or low == 0), (high - low) or 1)


def _quantity_format(values: np.ndarray) -> str:
    """As many digits as the sentence gives the largest value."""
    text = quantity(np.abs(values).max())
    if "e" in text:
        return "0.00E+00"
    size = np.abs(values).max() or 1
    decimals = max(0, (3 if size >= 100 else 2) - int(np.floor(np.log10(size))))
    return ("#,##0" if "," in text else "0") + ("." + "0" * decimals if decimals else "")


def _add_curve(slide: Slide, curve: Curve, room: Box) -> None:
    """The curve, and under it a histogram placed on the same horizontal scale."""
    y_scale = round_scale(curve.values.min(), curve.values.max(), 7, _least_step(curve))
    y = Measure(curve.outcome, curve.values, y_scale, y_scale.number_format(curve.is_chance))
    widest = "100%" if curve.is_chance else max((f"{end + y_scale.step / 3:,.0f}" for end in y_scale[:2]), key=len)
    decimals = y.number_format.partition(".")[2]
    indent = max(width_of(widest[:15] + "0" * len(decimals), TICK_SIZE) + 14, 38)
    frame = room._replace(height=room.height - 58)
    plot = Box(room.left + indent, room.top + 10, room.width - indent - 28, frame.height - 34)
    x, edges = _along(curve, plot.width)
    add_line(slide, curve.sentence, frame, plot, x, y)
    _add_caption(slide, frame, curve.outcome)
    span = x.scale.high - x.scale.low
    left, right = (plot.left + plot.width * (edge - x.scale.low) / span for edge in (edges[0], edges[-1]))
    below = room._replace(left=room.left + 34, width=room.width - 34, top=frame.bottom, height=38)
    bars = Box(left, below.top + 2, right - left, below.height - 4)
    bins = [f"{start:g} to {end:g}" for start, end in zip(curve.edges, curve.edges[1:], strict=False)]
    if curve.is_date:
        bins = [f"from {np.datetime64(int(day * 1440), 'm')}".replace("T", " ") for day in curve.edges[:-1]]
    tallest = max(float(curve.rows.max()), 1)
    add_bars(
        slide, "Training rows", below, bars, bins, {"Rows": curve.rows.tolist()}, [PALE_GREY],
        Scale(0, tallest, tallest), gap=8, upright=True,
    )  # fmt: skip
    add_fitted(slide, below._replace(left=room.left, width=34), "Rows", [10], MUTED)
    _add_caption(slide, plot._replace(top=below.bottom + CAPTION + 2), curve.column, PP_ALIGN.CENTER)


def _least_step(curve: Curve) -> float:
    """A flat curve must look flat, not be stretched to fill the chart."""
    return float(np.ptp(curve.values)) * 2 if curve.shape == "flat" else 0


def _along(curve: Curve, width: float) -> tuple[Measure, np.ndarray]:
    """The horizontal axis and the histogram's edges, in the units that the chart holds."""
    grid, edges = curve.grid.astype(float), curve.edges.astype(float)
    days, date_format = np.ptp(edges), ""
    if curve.is_date and (days > 3 * YEAR or edges[0] + EXCEL_EPOCH < FIRST_EXCEL_DAY):
        grid, edges = 1970 + grid / YEAR, 1970 + edges / YEAR
    elif curve.is_date:
        grid, edges = grid + EXCEL_EPOCH, edges + EXCEL_EPOCH
        date_format = "yyyy-mm-dd" if days > 3 else "yyyy-mm-dd hh:mm"
    tick = width_of(date_format or max(map(quantity, (grid[0], grid[-1])), key=len), TICK_SIZE) + 12
    whole = (grid % 1 == 0).all() or date_format == "yyyy-mm-dd"
    # Histogram bars of whole numbers reach half a step past the curve, into the margin.
    reach = grid if whole and width * 0.5 / max(np.ptp(grid), 1) <= 4 else edges
    scale = round_scale(reach[0], reach[-1], int(np.clip(width / tick - 1, 1, 10)), 1 if whole else 0)
    return Measure(curve.column, grid, scale, date_format or scale.number_format()), edges
