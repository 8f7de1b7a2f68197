"""The slides for a reviewer: train against test, families, the heatmap and the settings."""

from math import ceil

import numpy as np
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN

from ...text import listing, number, width_of
from .. import appendix, wording
from ..abridging import abridged
from ..briefing import Briefing
from ..charts.collinearity import CATEGORY_MARK, DIVERGING
from ..charts.look import BAND, BLUE, INK, MUTED, ORANGE, PAPER
from ..tabulation import settings_text
from .fitting import fitted, height_of, label
from .native_charts import add_bars, round_scale, show_grid, show_legend, show_value_axis
from .slides import BODY, Box, Deck, Paragraph, add_fitted, add_table, fill_cell

MOST_BARS, MOST_FAMILIES = 12, 7
# Up to here a heatmap's columns have room for names. Past it they are numbered.
MOST_NAMED = 8
KEY = BODY._replace(top=BODY.bottom - 28, height=28)


def add_train_against_test(deck: Deck, briefing: Briefing) -> None:
    assessed = appendix.train_and_test(briefing)
    slide = deck.slide(f"Appendix: {_continued(wording.agreement_title(assessed))}")
    order = assessed.strongest(MOST_BARS)
    short = abridged(order, 44)
    names = [label(short.short[name] + " (noise)" * (name in assessed.probes), 12, 240) for name in order]
    sides = {"Training rows": assessed.train, "Test rows": assessed.test}
    means = {side: values.loc[order].mean(axis=1).tolist() for side, values in sides.items()}
    values = [0, *(value for side in means.values() for value in side)]
    scale = round_scale(min(values), max(values), 10)
    frame = BODY._replace(top=BODY.top - 8, height=KEY.top - BODY.top + 8)
    indent = max(width_of(name, 12) for name in names) + 20
    plot = Box(frame.left + indent, frame.top + 26, frame.width - indent - 24, frame.height - 68)
    chart = add_bars(
        slide, "Train against test", frame, plot, names, means, [ORANGE, BLUE], scale, name_size=12, gap=50
    )
    show_value_axis(chart, scale, wording.importance_axis(assessed.metric))
    show_grid(chart)
    show_legend(chart, 12)
    key = (
        f"One model, with {assessed.metric.label} {number(assessed.train_score)} on training rows and "
        f"{number(assessed.test_score)} on test rows. Bars: means over shuffles of each column alone."
    )
    probes = len(assessed.probes)
    key += wording.drawn_of(len(order) - probes, len(assessed.order) - probes) + short.key()
    key += " Those marked as noise are random, and show what nothing looks like." * bool(probes)
    add_fitted(slide, KEY, key, (11, 10), MUTED, anchor=MSO_ANCHOR.BOTTOM)


def _continued(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def add_families(deck: Deck, briefing: Briefing) -> None:
    """Only when the tier chart has had to abridge a family."""
    why = {note.family.name: note.why for note in briefing.evidence.families}
    families = [verdict for verdict in briefing.shown if verdict.name in why]
    said = " ".join(f"{bar.name} {bar.detail}" for bar in briefing.bars if bar.verdict)
    if all(briefing.names.short(column) in said for verdict in families for column in verdict.columns):
        return
    widths = (200, 452, 220)
    for first in range(0, len(families), MOST_FAMILIES):
        part = families[first : first + MOST_FAMILIES]
        slide = deck.slide("Appendix: related columns are judged together, as families")
        row = min(90, (BODY.height - 28) / len(part))
        table = add_table(slide, "Families", BODY.left, BODY.top, widths, [28, *[row] * len(part)])
        for column, heading in enumerate(("Family", "Members, strongest first", "What they share")):
            fill_cell(table.cell(0, column), Paragraph(heading, 13, PAPER, bold=True), BLUE, margin=10)
        for index, family in enumerate(part, 1):
            members = sorted(family.columns, key=lambda name: -briefing.verdicts.members[name].importance)
            names = [briefing.names.short(name, 40) for name in members]
            lines = (listing(names, most) for most in range(min(len(names), 60), 1, -1))
            line = next((line for line in lines if height_of(line, 11, widths[1] - 20) <= row), listing(names, 2))
            for column, text in enumerate((briefing.names.short(family.name), line, why[family.name])):
                paragraph = Paragraph(*fitted(text, (14, 12, 11), widths[column] - 20, row))
                fill_cell(table.cell(index, column), paragraph, BAND if index % 2 else PAPER, margin=10)


def add_heatmap(deck: Deck, briefing: Briefing) -> None:
    related, order = appendix.heatmap(briefing)
    if len(order) < 2:
        return
    short = abridged(order, 34)
    slide = deck.slide(f"Appendix: {wording.association_title(related)}")
    named, top = len(order) <= MOST_NAMED, BODY.top - 8
    row = min(44, (KEY.top - 4 - top) / (len(order) + 1))
    size = 13 if row >= 28 else 11 if row >= 20 else 10
    names = [
        ("" if named else f"{index}. ")
        + label(short.short[name], size, 210)
        + CATEGORY_MARK * (name in related.categories)
        for index, name in enumerate(order, 1)
    ]
    indent = max(width_of(name, size) for name in names) + 16
    width = min(130, (BODY.width - indent) / len(order))
    table = add_table(slide, "Heatmap", BODY.left, top, [indent, *[width] * len(order)], [row] * (len(order) + 1))
    fill_cell(table.cell(0, 0), Paragraph("", size))
    for index, (name, values) in enumerate(zip(order, related.matrix.loc[order, order].to_numpy(), strict=True), 1):
        heading = label(short.short[name], 11, width - 4) if named else str(index)
        fill_cell(table.cell(0, index), Paragraph(heading, 11 if named else size), align=PP_ALIGN.CENTER)
        fill_cell(table.cell(index, 0), Paragraph(names[index - 1], size), margin=4)
        for column, value in enumerate(values, 1):
            text = "" if abs(value) < 0.005 else f"{value:.2f}".replace("-", "−")
            figure = Paragraph(text, min(size, int(width / 3.1)))
            fill_cell(table.cell(index, column), figure, _shade(value), PP_ALIGN.CENTER)
    key = "Spearman between numbers."
    if not related.categories.isdisjoint(order):
        key += " ◇ marks a category: Cramér's V with another, the correlation ratio with a number; neither has a sign."
    if len(order) < len(related.matrix):
        key += f" The {len(order)} most related of {len(related.matrix):,} columns."
    if not named:
        key += " Columns are numbered as the rows are."
    key += short.key()
    add_fitted(slide, KEY, key, (11, 10), MUTED, anchor=MSO_ANCHOR.BOTTOM)


def _shade(association: float) -> str:
    stops = np.array([stop for stop, _ in DIVERGING], float)
    channels = np.array([list(bytes.fromhex(str(colour)[1:])) for _, colour in DIVERGING]).T
    return "#" + bytes(round(np.interp((association + 1) / 2, stops, channel)) for channel in channels).hex()


def add_settings(deck: Deck, briefing: Briefing) -> None:
    slide = deck.slide("Appendix: the settings behind these results")
    settings = settings_text(briefing)
    half = ceil(len(settings) / 2)
    row, widths = min(48, (KEY.top - BODY.top) / half), (190, 234)
    for side, part in enumerate((settings[:half], settings[half:])):
        left = BODY.right - sum(widths) if side else BODY.left
        table = add_table(slide, "Settings", left, BODY.top, widths, [row] * len(part))
        table.first_row = False
        for index, (name, value) in enumerate(part):
            for column, (text, colour) in enumerate(((name, MUTED), (value, INK))):
                text, size = fitted(text, (14, 12, 10), widths[column] - 20, row)
                fill_cell(
                    table.cell(index, column), Paragraph(text, size, colour), PAPER if index % 2 else BAND, margin=10
                )
    key = "To rerun this study, export its Python script or its study.json, which hold every setting."
    add_fitted(slide, KEY, key, [11], MUTED, anchor=MSO_ANCHOR.BOTTOM)
