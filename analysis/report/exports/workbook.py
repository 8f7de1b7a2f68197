"""report.xlsx: the results as tables."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from io import BytesIO
from math import ceil
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from ...collinearity.association import association
from ...text import decimals_for, width_of
from ...verdicts.tiers import TIER_LABELS
from .. import tabulation
from ..briefing import Briefing
from ..charts.look import BLUE, HEAT_BLUE, HEAT_ORANGE, PAPER
from .cells import write_cell

Row = Sequence[Any]

SCORE, SHARE, WHOLE = "0.000", "0%", "#,##0"
WIDEST_COLUMN, WIDEST_SENTENCE = 48, 100
LINE_HEIGHT, TALLEST_ROW = 15, 409
# A wider matrix takes long to write and cannot be read.
MOST_CORRELATED = 250
MOST_PAIRS = 200
EFFECTS_KEY = "Observed is {} in the band, From and To its 95% interval, and Adjusted the same with other things equal."


def workbook_bytes(briefing: Briefing) -> bytes:
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        ranking = tabulation.ranking_table(briefing)
        scores = {**dict.fromkeys(tabulation.SCORES, SCORE), "Share": "0.0%"}
        _sheet(book, "Summary", ["Item", "Statement"], _summary(briefing), {"Statement": SCORE})
        _sheet(book, "Ranking", list(ranking), ranking.itertuples(index=False), {**scores, "Tier held": SHARE})
        _families(book, briefing)
        _effects(book, briefing)
        if briefing.priorities:
            items = briefing.priorities.table()
            formats = {"Average rating": "0.00", "Share": "0.0%"}
            _sheet(book, "Ratings", list(items), items.itertuples(index=False), formats)
        _answers(book, briefing)
        _correlations(book, briefing)
        findings = [
            (found.severity.capitalize(), found.title, found.message, ", ".join(found.columns), found.code)
            for found in briefing.findings
        ]
        _sheet(book, "Findings", ["Severity", "Finding", "Statement", "Columns", "Code"], findings)
        _sheet(book, "Settings", ["Setting", "Value"], _settings(briefing))
    return file.getvalue()


def _summary(briefing: Briefing) -> list[Row]:
    judged = briefing.verdicts
    return [
        ("Answer", briefing.headline),
        ("Data", briefing.footer),
        *(("Warning", f"{finding.title}. {finding.message}") for finding in briefing.warnings),
        *(("Effect", curve.sentence) for curve in briefing.curves_by_driver.values()),
        *([("Ratings", f"{briefing.priorities.sentence}.")] if briefing.priorities else []),
        *((each.question, sentence) for each in briefing.sections for sentence in (each.sentence, *each.details)),
        *(("Trust", sentence) for sentence in briefing.trust),
        ("Ranking", tabulation.ranking_key(briefing)),
        *(("Effects", EFFECTS_KEY.format(curve.outcome)) for curve in briefing.curves[:1]),
        ("Correlations", _correlation_key(briefing)),
        ("Skill", judged.skill),
        ("Skill, low", judged.skill_low),
        ("Skill, high", judged.skill_high),
    ]


def _correlation_key(briefing: Briefing) -> str:
    key = "Spearman between numbers, Cramér's V between categories, and the correlation ratio between the two kinds."
    if (columns := len(association(briefing.study).matrix)) > MOST_CORRELATED:
        key += f" The {MOST_CORRELATED} most related of {columns:,} columns."
    return f"{key} Pairs lists the strongest, {MOST_PAIRS} at most."


def _families(book: Workbook, briefing: Briefing) -> None:
    judged, rows = briefing.verdicts, []
    notes = {note.family.name: note for note in briefing.evidence.families}
    for family in (verdict for verdict in judged.ranking if verdict.name in notes):
        note = notes[family.name]
        whole = (TIER_LABELS[family.tier], family.importance) if family.measured else ("Cannot be measured", None)
        outside = (briefing.name(note.neighbour), note.neighbour_strength) if note.neighbour else (None, None)
        for member in sorted((judged.members[name] for name in family.columns), key=lambda v: -v.importance):
            alone = member.importance if member.measured else None
            rows.append((briefing.name(family.name), *whole, briefing.name(member.name), alone, note.why, *outside))
    header = [
        "Family",
        "Tier",
        "Importance",
        "Member",
        "Member alone",
        "Why a family",
        "Closest outside",
        "Association",
    ]
    _sheet(book, "Families", header, rows, {"Importance": SCORE, "Member alone": SCORE, "Association": "0.00"})


def _effects(book: Workbook, briefing: Briefing) -> None:
    table = tabulation.effects_table(briefing)
    figures = "0.0%" if any(curve.is_chance for curve in briefing.curves) else _number_format(table["Observed"])
    formats = {**dict.fromkeys(["Observed", "From", "To", "Adjusted"], figures), "Rows": WHOLE}
    _sheet(book, "Effects", list(table), table.itertuples(index=False), formats)


def _answers(book: Workbook, briefing: Briefing) -> None:
    for section in briefing.sections:
        for name, table in section.tables.items():
            figures = {column: table[column].dropna() for column in table.select_dtypes(float)}
            formats = {column: _number_format(values) for column, values in figures.items()} | {"Rows": WHOLE}
            _sheet(book, name, list(table), table.itertuples(index=False), formats)


def _number_format(values: Iterable[float]) -> str:
    return f"{WHOLE}.{'0' * min(12, decimals_for(values))}".rstrip(".")


def _correlations(book: Workbook, briefing: Briefing) -> None:
    related = association(briefing.study)
    kept = related.most_related(MOST_CORRELATED)
    names = [briefing.name(name) for name in kept]
    rows = [(name, *values) for name, values in zip(names, related.matrix.loc[kept, kept].to_numpy(), strict=True)]
    sheet = _sheet(book, "Correlations", ["Column", *names], rows, dict.fromkeys(names, "0.00"))
    sheet.freeze_panes(1, 1)
    scale: dict[str, Any] = {"type": "3_color_scale"}
    for end, value, colour in (("min", -1, HEAT_ORANGE), ("mid", 0, PAPER), ("max", 1, HEAT_BLUE)):
        scale |= {f"{end}_type": "num", f"{end}_value": value, f"{end}_color": colour}
    sheet.conditional_format(1, 1, len(names), len(names), scale)
    pairs = [
        (briefing.name(first), briefing.name(second), value, measure)
        for first, second, value, measure in related.pairs(MOST_PAIRS).itertuples(index=False)
    ]
    _sheet(book, "Pairs", ["Column", "Other", "Association", "Measure"], pairs, {"Association": "0.00"})


def _settings(briefing: Briefing) -> list[Row]:
    """In words first, then as `analyze` and `read_table` take them."""
    study = briefing.study
    arguments = {"analyze": study.settings.to_dict(), "read_table": asdict(study.table.requested)}
    exact = [
        (
            f"{function}: {name}",
            value if isinstance(value, str | float | int) else json.dumps(value, ensure_ascii=False),
        )
        for function, values in arguments.items()
        for name, value in values.items()
        if value is not None
    ]
    return [*tabulation.settings_table(briefing), *exact]


def _sheet(
    book: Workbook, name: str, header: list[str], rows: Iterable[Row], formats: Mapping[str, str] | None = None
) -> Worksheet:
    """A header row and plain rows, so that filters, pivots and pandas take the sheet as it is."""
    sheet, table = book.add_worksheet(name), [header, *rows]
    base = {"valign": "top", "text_wrap": True}
    heading = {**base, "bold": True, "font_color": PAPER, "bg_color": BLUE}
    dates = book.add_format({**base, "align": "left", "num_format": "yyyy-mm-dd"})
    lines = [1] * len(table)
    for column, (title, *values) in enumerate(zip(*table, strict=True)):
        numeric = formats and title in formats and not any(isinstance(value, str) for value in values)
        align = {"align": "right"} if numeric else {"align": "left", "indent": 1}
        style = book.add_format({**base, **align, "num_format": (formats or {}).get(title, "General")})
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
