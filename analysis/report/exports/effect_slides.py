"""The slides that show each driver's bands, and what to fix first."""

from collections.abc import Sequence

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide

from ...text import capital, listing, width_of
from ..abridging import abridged
from ..briefing import Briefing
from ..charts.effects import MOST_IN_ROWS
from ..charts.look import BAND, BLUE, GREY, INK, MID_BLUE, MUTED, ORANGE, PALE_ORANGE
from ..curves import ADJUSTED, OBSERVED, Curve
from ..explore.slides import add_pivot
from .fitting import fitted, height_of, label
from .native_charts import Measure, Point, add_bars, add_points, round_scale, show_legend, show_value_axis
from .slides import BODY, Box, Deck, Paragraph, add_band, add_fitted, add_table, fill_cell

GUTTER, LEGEND, AXIS, METHOD, CAVEAT = 30, 22, 38, 26, 20
PANEL = (BODY.width - GUTTER) / 2
SENTENCE_SIZES, SENTENCE_HEIGHT = (16, 15, 14, 13, 12), 64


def add_effects(deck: Deck, briefing: Briefing) -> None:
    strong = [verdict.name for verdict in briefing.shown if verdict.tier in ("high", "medium")]
    _add_slides(deck, briefing, strong, "How")


def add_weak_effects(deck: Deck, briefing: Briefing) -> None:
    _add_slides(deck, briefing, [verdict.name for verdict in briefing.shown if verdict.tier == "low"], "Appendix: how")


def _add_slides(deck: Deck, briefing: Briefing, drivers: Sequence[str], opening: str) -> None:
    for first in range(0, len(drivers), 2):
        curves = [briefing.curves_by_driver[name] for name in drivers[first : first + 2]]
        slide = deck.slide(f"{opening} {briefing.names.target} differs by {listing([c.column for c in curves])}")
        width = PANEL if curves[1:] else BODY.width
        fits = [fitted(curve.finding, SENTENCE_SIZES, width, SENTENCE_HEIGHT, bold=True) for curve in curves]
        size = min(size for _, size in fits)
        height = max(height_of(text, size, width, bold=True) for text, _ in fits)
        for index, curve in enumerate(curves):
            panel = BODY._replace(left=BODY.left + index * (width + GUTTER), width=width)
            add_band(slide, panel._replace(height=2), BLUE)
            sentence = panel._replace(top=panel.top + 8, height=height)
            add_fitted(slide, sentence, curve.finding, [size], bold=True, anchor=MSO_ANCHOR.TOP)
            if curve.caveat:
                add_fitted(slide, panel._replace(top=sentence.bottom, height=CAVEAT), curve.caveat, (13, 12, 11, 10))
            top = sentence.bottom + 4 + CAVEAT * any(each.caveat for each in curves)
            room = panel._replace(top=top, height=panel.bottom - METHOD - top)
            if curve.opposed:
                add_pivot(slide, curve.opposed, room)
            key = curve.opposed.key if curve.opposed else curve.method + _add_bands(slide, curve, room)
            method = panel._replace(top=panel.bottom - METHOD, height=METHOD)
            add_fitted(slide, method, key, (10, 9, 8), MUTED, anchor=MSO_ANCHOR.BOTTOM)


def _add_bands(slide: Slide, curve: Curve, room: Box) -> str:
    """Returns what the key must add."""
    upright, short = len(curve.labels) > MOST_IN_ROWS, abridged(curve.labels, 30)
    row = min(110, (room.height - LEGEND - AXIS) / len(curve.labels))
    size = 9 if upright else 12 if row >= 22 else 10
    names = [label(name, size, 170) for name in short.short.values()]
    widest = max(width_of(name, size) for name in names)
    low, high = min(0, curve.low.min(), curve.adjusted.min()), max(0, curve.high.max(), curve.adjusted.max())
    if upright:
        frame, scale = room, round_scale(low, high)
        below = 22 if widest * len(names) < room.width - 110 else widest + 14
        plot = Box(room.left + 70, room.top + LEGEND + 6, room.width - 76, room.height - LEGEND - 6 - below)
    else:
        beside = _add_figures(slide, curve, room, row, size)
        frame = room._replace(width=room.width - beside, height=LEGEND + row * len(names) + AXIS)
        plot = Box(frame.left + widest + 16, frame.top + LEGEND, frame.width - widest - 38, row * len(names))
        scale = round_scale(low, high, max(2, min(6, int(plot.width / (width_of(curve.written(high), 11) + 24)))))
    series = {OBSERVED: curve.observed.tolist(), ADJUSTED: curve.adjusted.tolist()}
    chart = add_bars(
        slide, curve.sentence, frame, plot, names, series,
        [MID_BLUE, PALE_ORANGE], scale, name_size=size, gap=45, upright=upright,
        intervals=list(zip(curve.low.tolist(), curve.high.tolist(), strict=True)),
    )  # fmt: skip
    title = label(capital(curve.outcome.removeprefix("the ")), 11, (plot.height if upright else frame.width) - 20)
    show_value_axis(chart, scale, title, percent=curve.is_chance)
    show_legend(chart, 11)
    return short.key() + f" {curve.band_sizes}" * upright


def _add_figures(slide: Slide, curve: Curve, room: Box, row: float, size: float) -> float:
    """Each band's observed average and rows, beside its bars. Returns their width."""
    columns = [[OBSERVED, *map(curve.written, curve.observed)], ["Rows", *(f"{rows:,}" for rows in curve.rows)]]
    widths = [max(width_of(texts[0], 10), *(width_of(text, size, True) for text in texts[1:])) + 8 for texts in columns]
    heights = [LEGEND, *[row] * len(curve.labels)]
    table = add_table(slide, "Averages", room.right - sum(widths), room.top, widths, heights)
    for column, (heading, *texts) in enumerate(columns):
        fill_cell(table.cell(0, column), Paragraph(heading, 10, MUTED), align=PP_ALIGN.RIGHT)
        for index, text in enumerate(texts, 1):
            figure = Paragraph(text, size, MUTED if column else INK, bold=not column)
            fill_cell(table.cell(index, column), figure, align=PP_ALIGN.RIGHT)
    return sum(widths)


def add_priorities(deck: Deck, briefing: Briefing) -> None:
    if not (found := briefing.priorities):
        return
    slide = deck.slide(found.sentence)
    frame = BODY._replace(top=BODY.top + 8, height=BODY.height - METHOD - 8)
    plot = Box(frame.left + 64, frame.top + 6, frame.width - 84, frame.height - 50)
    across, up = round_scale(*found.rating_range, 10), round_scale(0, found.top_share, 8)
    poor, usual = (
        plot.width * (x - across.low) / (across.high - across.low) for x in (found.poor_rating, found.usual_rating)
    )
    height = plot.height * (1 - found.usual_share / up.high)
    add_band(slide, plot._replace(width=poor, height=height), BAND)
    add_fitted(slide, plot._replace(top=frame.top - 20, height=20), "Fix first", [14], bold=True)
    add_band(slide, plot._replace(left=plot.left + usual, width=0.75), GREY)
    add_band(slide, plot._replace(top=plot.top + height, height=0.75), GREY)
    points = [
        Point(item.name, item.rating, item.share, ORANGE if item.fix_first else BLUE if item.is_driver else GREY, side)
        for item, side in zip(found.items, found.sides(), strict=True)
    ]
    axes = Measure(found.axis, across), Measure("Share of what is explained", up, percent=True)
    add_points(slide, found.sentence, frame, plot, points, *axes)
    add_fitted(slide, BODY._replace(top=frame.bottom, height=METHOD), found.key, (11, 10, 9), MUTED)
