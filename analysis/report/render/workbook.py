"""report.xlsx: the results as tables."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from io import BytesIO
from math import ceil
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from ...text import decimals_for, width_of
from ..blocks import Grid, Heatmap, Section
from ..briefing import Briefing
from ..colours import BLUE, HEAT_BLUE, HEAT_ORANGE, PAPER
from ..sections.contents import sections_of
from .sheet_cells import write_cell

Row = Sequence[Any]

WIDEST_COLUMN, WIDEST_SENTENCE = 48, 100
LINE_HEIGHT, TALLEST_ROW = 15, 409


def workbook_bytes(briefing: Briefing) -> bytes:
    """Every sentence is on the first sheet, and each grid and heatmap has a sheet of its own."""
    file, sections = BytesIO(), sections_of(briefing, "workbook")
    with Workbook(file, {"in_memory": True}) as book:
        _sheet(book, "Summary", ["Item", "Statement"], _summary(briefing, sections), {"Statement": "0.000"})
        for block in (block for section in sections for block in section.blocks):
            if isinstance(block, Grid):
                _sheet(book, block.name, list(block.table), block.table.itertuples(index=False), _formats(block))
            elif isinstance(block, Heatmap):
                _heatmap(book, block)
    return file.getvalue()


def _summary(briefing: Briefing, sections: Sequence[Section]) -> Iterator[Row]:
    for section in sections:
        for block in section.statements():
            found = block.finding
            yield (
                (found.severity.capitalize(), f"{found.title}. {block.text}") if found else (section.title, block.text)
            )
    yield "Data", briefing.footer
    for section in sections:
        yield from ((b.name, b.key) for b in section.blocks if isinstance(b, Grid | Heatmap) and b.key)
    judged = briefing.verdicts
    yield from (("Skill", judged.skill), ("Skill, low", judged.skill_low), ("Skill, high", judged.skill_high))


def _formats(grid: Grid) -> dict[str, str]:
    """Figures without a format of their own get the decimals that tell them apart."""
    specs = {name: f",.{min(12, decimals_for(grid.table[name]))}f" for name in grid.table.select_dtypes(float)}
    specs |= {**dict.fromkeys(grid.table.select_dtypes(int), ",.0f"), **grid.formats}
    return {name: _excel_format(spec) for name, spec in specs.items()}


def _excel_format(spec: str) -> str:
    [(comma, decimals, kind)] = re.findall(r"(,?)\.(\d+)([f%])", spec)
    return f"{'#,##' * bool(comma)}0.{'0' * int(decimals)}".rstrip(".") + kind.strip("f")


def _heatmap(book: Workbook, figure: Heatmap) -> None:
    names = list(figure.matrix)
    sheet = _sheet(book, figure.name, ["Column", *names], figure.matrix.itertuples(), dict.fromkeys(names, "0.00"))
    sheet.freeze_panes(1, 1)
    scale: dict[str, Any] = {"type": "3_color_scale"}
    for end, value, colour in (("min", -1, HEAT_ORANGE), ("mid", 0, PAPER), ("max", 1, HEAT_BLUE)):
        scale |= {f"{end}_type": "num", f"{end}_value": value, f"{end}_color": colour}
    sheet.conditional_format(1, 1, len(names), len(names), scale)


def _sheet(book: Workbook, name: str, header: list[str], rows: Iterable[Row], formats: Mapping[str, str]) -> Worksheet:
    """A header row and plain rows, so that filters, pivots and pandas take the sheet as it is."""
    sheet, table = book.add_worksheet(name), [header, *rows]
    base = {"valign": "top", "text_wrap": True}
    heading = {**base, "bold": True, "font_color": PAPER, "bg_color": BLUE}
    dates = book.add_format({**base, "align": "left", "num_format": "yyyy-mm-dd"})
    lines = [1] * len(table)
    for column, (title, *values) in enumerate(zip(*table, strict=True)):
        numeric = title in formats and not any(isinstance(value, str) for value in values)
        align = {"align": "right"} if numeric else {"align": "left", "indent": 1}
        style = book.add_format({**base, **align, "num_format": formats.get(title, "General")})
        widest = WIDEST_SENTENCE if title in ("Statement", "Note") else WIDEST_COLUMN
        width = min(widest, max(_characters(value) for value in (title, *values)) + 3)
        sheet.set_column(column, column, width)
        write_cell(sheet, 0, column, title, book.add_format({**heading, **align}))
        for row, value in enumerate(values, 1):
            write_cell(sheet, row, column, value, dates if isinstance(value, datetime) else style)
        for row, value in enumerate((title, *values)):
            if isinstance(value, str):
                lines[row] = max(lines[row], sum(ceil(_characters(line) / (width - 3)) for line in value.split("\n")))
    for row, needed in enumerate(lines):
        if needed > 1:
            sheet.set_row(row, min(TALLEST_ROW, LINE_HEIGHT * needed))
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    if len(header) <= 20:
        sheet.fit_to_pages(1, 0)
    return sheet


def _characters(value: Any) -> int:
    """Excel measures widths in digits."""
    if isinstance(value, str):
        return max(1, ceil(width_of(value) / width_of("0")))
    return 0 if pd.isna(value) else 10 if isinstance(value, datetime) else 8
