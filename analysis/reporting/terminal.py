"""Results as text for a terminal."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from ..study.dataset import dataset
from ..text import count, number, percent, quantity, shorten
from ..verdicts.tiers import TIER_LABELS, Verdict
from . import wording
from .briefing import NO_EVIDENCE, NOT_CAUSE
from .report import Report

WIDTH = 100


def printable(text: str) -> str:
    """A name must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def inspection_text(description: dict[str, Any]) -> str:
    def cell(value: Any) -> str:
        return "" if value is None else value if isinstance(value, str) else quantity(value)

    rows = [
        [
            shorten(c["name"], 40),
            c["kind"],
            f"{c['missing']:,}",
            f"{c['distinct']:,}",
            *map(cell, (c["min"], c["max"], c["mean"])),
        ]
        for c in description["columns"]
    ]
    size = f"{description['name']}: {count(description['rows'], 'row')}, {count(len(rows), 'column')}"
    table = _table(["column", "kind", "missing", "distinct", "min", "max", "mean"], rows)
    return "\n".join([printable(size), *_bullets(description["notes"]), "", *table])


def report_text(report: Report, since_saved: Sequence[str] = ()) -> str:
    judged, data = report.verdicts, dataset(report.study)
    skill = f"{number(judged.skill)} ({number(judged.skill_low)} to {number(judged.skill_high)})"
    sections = {
        "Families": [f"{v.name}: {', '.join(v.columns)}" for v in judged.ranking if len(v.columns) > 1],
        "Findings": [f"{finding.severity}, {finding.code}: {finding.message}" for finding in report.findings],
        "Left out": [f"{name} ({why})" for name, why in data.excluded.items()],
        "How the file was read": report.study.table.notes,
        "Since the saved study": since_saved,
    }
    lines = [
        printable(wording.footer(report.study, leaf=judged.leaf, refits=True)),
        f"Skill on unseen rows: {skill}. A constant guess scores 0, and a perfect model 1.",
        "",
        *_table(["driver", "tier", "importance", "interval", "tier held"], [_row(v) for v in judged.ranking]),
    ]
    for title, items in sections.items():
        lines += ["", title, *_bullets(items)] if items else []
    return "\n".join([*lines, "", *textwrap.wrap(f"{NOT_CAUSE} {NO_EVIDENCE}", WIDTH)])


def _row(verdict: Verdict) -> list[str]:
    name = shorten(verdict.name, 40)
    if not verdict.measured:
        return [name, "Cannot be measured on this split", "", "", ""]
    tier = TIER_LABELS[verdict.tier] + ", unstable" * verdict.unstable
    interval = f"{number(verdict.low)} to {number(verdict.high)}"
    return [name, tier, number(verdict.importance), interval, percent(verdict.held)]


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    """The first two columns are words, and the rest are figures."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return [
        printable("  ".join(f"{cell:{'<' if at < 2 else '>'}{widths[at]}}" for at, cell in enumerate(row))).rstrip()
        for row in (header, *rows)
    ]


def _bullets(items: Sequence[str]) -> list[str]:
    return [textwrap.fill(printable(item), WIDTH, initial_indent="- ", subsequent_indent="  ") for item in items]
