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
from .fitting import fitted, height_of, label, width_of
from .native_charts import TICK_SIZE, Measure, Scale, add_bars, add_line, label_bars, round_scale
from .slides import BODY, Box, Deck, add_band, add_fitted

GUTTER, CAPTION, METHOD = 26, 18, 38
SENTENCE_SIZES, SENTENCE_HEIGHT = (17, 16, 15, 14), 68
# Characters. Longer numbers leave no room for the marks when three charts share a slide.
LONG_NUMBER = 8
# The least that a vertical axis covers, as a share of the widest curve's range.
LEAST_SPAN = 0.3
# Excel's number for 1 January 1970. It has no dates before 1900.
EXCEL_EPOCH, FIRST_EXCEL_DAY = 25569, 400
YEAR = 365.2425


def add_directions(deck: Deck, briefing: Briefing) -> None:
    curves = briefing.curves
    if not curves:
        return
    least_span = LEAST_SPAN * max(float(np.ptp(curve.values)) for curve in curves)
    most = 2 if any(map(_needs_room, curves)) else 3
    for indices in np.array_split(range(len(curves)), ceil(len(curves) / most)):
        part = [curves[index] for index in indices]
        names = [shorten(curve.column, 24) for curve in part]
        title = f"How the prediction moves with {listing(names)}"
        _add_panels(deck.slide(title), part, least_span)


def _panel_width(panels: int) -> float:
    return (BODY.width - GUTTER * (panels - 1)) / panels


def _needs_room(curve: Curve) -> bool:
    numbers = [curve.value(0), curve.value(-1), *(() if curve.levels else (curve.place(0), curve.place(-1)))]
    wordy = height_of(curve.sentence, SENTENCE_SIZES[-1], _panel_width(3), bold=True) > SENTENCE_HEIGHT
    return wordy or max(map(len, numbers)) > LONG_NUMBER


def _add_panels(slide: Slide, curves: Sequence[Curve], least_span: float) -> None:
    width = _panel_width(len(curves))
    size = min(fitted(curve.sentence, SENTENCE_SIZES, width, SENTENCE_HEIGHT, bold=True)[1] for curve in curves)
    height = max(height_of(curve.sentence, size, width, bold=True) for curve in curves)
    for index, curve in enumerate(curves):
        panel = BODY._replace(left=BODY.left + index * (width + GUTTER), width=width)
        add_band(slide, panel._replace(height=2), BLUE)
        sentence = panel._replace(top=panel.top + 8, height=height)
        add_fitted(slide, sentence, curve.sentence, [size], bold=True, anchor=MSO_ANCHOR.TOP)
        method = panel._replace(top=panel.bottom - METHOD, height=METHOD)
        add_fitted(slide, method, curve.method, (10, 9), MUTED, anchor=MSO_ANCHOR.BOTTOM)
        top = sentence.bottom + 8 + CAPTION
        room = panel._replace(top=top, height=method.top - top)
        if curve.levels:
            _add_levels(slide, curve, room)
        else:
            _add_curve(slide, curve, room, _value_scale(curve, least_span))


def _add_caption(slide: Slide, under: Box, text: str, align: PP_ALIGN = PP_ALIGN.LEFT) -> None:
    box = under._replace(top=under.top - CAPTION, height=CAPTION)
    add_fitted(slide, box, label(text, TICK_SIZE, box.width), [TICK_SIZE], MUTED, align=align)


def _add_levels(slide: Slide, curve: Curve, room: Box) -> None:
    """A bar for each level's prediction and, beside it, one for its rows."""
    room = room._replace(height=min(room.height, 90 * len(curve.levels)))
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


def _add_curve(slide: Slide, curve: Curve, room: Box, y_scale: Scale) -> None:
    """The curve, and under it a histogram placed on the same horizontal scale."""
    y = Measure(curve.outcome, curve.values, y_scale, y_scale.number_format(curve.is_chance))
    widest = "100%" if curve.is_chance else max((f"{end + y_scale.step / 3:,.0f}" for end in y_scale[:2]), key=len)
    decimals = y.number_format.partition(".")[2]
    overhang = max(_tick_width(curve) / 2 + 6, 18)
    indent = max(width_of(widest[:15] + "0" * len(decimals), TICK_SIZE) + 14, overhang, 38)
    frame = room._replace(height=room.height - 58)
    plot = Box(room.left + indent, room.top + 10, room.width - indent - overhang, frame.height - 34)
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


def _value_scale(curve: Curve, least_span: float) -> Scale:
    """A weak or flat curve must look it, not be stretched to fill the chart."""
    low, high = float(curve.values.min()), float(curve.values.max())
    spare = max(least_span - (high - low), 4 * (high - low) if curve.shape == "flat" else 0) / 2
    return round_scale(
        max(low - spare, 0 if low >= 0 else -np.inf), min(high + spare, 1 if curve.is_chance else np.inf), 7
    )


def _along(curve: Curve, width: float) -> tuple[Measure, np.ndarray]:
    """The horizontal axis and the histogram's edges, in the units that the chart holds."""
    grid, edges = curve.grid.astype(float), curve.edges.astype(float)
    days, date_format = np.ptp(edges), ""
    if curve.is_date and (days > 3 * YEAR or edges[0] + EXCEL_EPOCH < FIRST_EXCEL_DAY):
        grid, edges = 1970 + grid / YEAR, 1970 + edges / YEAR
    elif curve.is_date:
        grid, edges = grid + EXCEL_EPOCH, edges + EXCEL_EPOCH
        date_format = "yyyy-mm-dd" if days > 3 else "yyyy-mm-dd hh:mm"
    most_steps = int(np.clip(width / (_tick_width(curve) + 8) - 1, 2, 10))
    whole = (grid % 1 == 0).all() or date_format == "yyyy-mm-dd"
    scale = round_scale(edges[0], edges[-1], most_steps, 1 if whole else 0)
    ticks = date_format or scale.number_format()
    if not curve.is_date and edges[0] < grid[0] and grid[0] >= 0 and scale.step == 1:
        # Bars of whole numbers reach half a step past the curve. A 0/1 column must not show ticks at −1 and 2.
        ticks = f'[<{grid[0]:.0f}]"";[>{grid[-1]:.0f}]"";{ticks}'
    return Measure(curve.column, grid, scale, ticks), edges


def _tick_width(curve: Curve) -> float:
    if curve.is_date:
        return width_of("2000-00-00" if np.ptp(curve.edges) > 3 else "2000-00-00 00:00", TICK_SIZE)
    return max(width_of(quantity(end), TICK_SIZE) for end in (curve.edges[0], curve.edges[-1]))
