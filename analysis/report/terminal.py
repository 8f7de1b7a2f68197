"""Results as text for a terminal."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from ..api import Report
from ..study.dataset import dataset
from ..text import count, number, one_format
from .abridging import abridged
from .briefing import Briefing
from .caveats import NO_EVIDENCE, NOT_CAUSE
from .explore.section import bar_lines
from .tabulation import as_text, ranking_table

WIDTH = 100


def printable(text: str) -> str:
    """A name must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def inspection_text(description: dict[str, Any]) -> str:
    def cells(*values: Any) -> list[str]:
        write = one_format(value for value in values if isinstance(value, float | int))
        return ["" if value is None else value if isinstance(value, str) else write(value) for value in values]

    names = abridged([c["name"] for c in description["columns"]], 40)
    rows = [
        [
            names.short[c["name"]],
            c["kind"],
            f"{c['missing']:,}",
            f"{c['distinct']:,}",
            *cells(c["min"], c["max"], c["mean"]),
        ]
        for c in description["columns"]
    ]
    size = f"{description['name']}: {count(description['rows'], 'row')}, {count(len(rows), 'column')}"
    table = _table(["column", "kind", "missing", "distinct", "min", "max", "mean"], rows)
    return "\n".join(
        [
            printable(size),
            *_bullets(description["notes"]),
            "",
            *table,
            *textwrap.wrap(printable(names.key()).strip(), WIDTH),
        ]
    )


def report_text(report: Report, since_saved: Sequence[str] = ()) -> str:
    briefing, judged, data = report.briefing, report.verdicts, dataset(report.study)
    sections = {
        "In words": [briefing.headline, briefing.skill_sentence, *briefing.basis],
        "Which way": [curve.sentence for curve in briefing.curves_by_driver.values()],
        "What to fix first": [briefing.priorities.sentence] if briefing.priorities else [],
        **{each.question: [each.sentence, *bar_lines(each), *each.details] for each in briefing.sections},
        "Why not this column?": briefing.reasons,
        "Families": [f"{v.name}: {', '.join(v.columns)}" for v in judged.ranking if len(v.columns) > 1],
        "Findings": [f"{finding.severity}, {finding.code}: {finding.message}" for finding in briefing.findings],
        "Left out": [f"{name} ({why})" for name, why in data.excluded.items()],
        "How the file was read": report.study.table.notes,
        "Since the saved study": since_saved,
    }
    skill = f"Skill on unseen rows: {number(judged.skill)} ({number(judged.skill_low)} to {number(judged.skill_high)})."
    lines = [
        printable(briefing.footer),
        f"{skill} A constant guess scores 0, and a perfect model 1.",
        "",
        *_ranking(briefing),
    ]
    for title, items in sections.items():
        lines += ["", title, *_bullets(items)] if items else []
    return "\n".join([*lines, "", *textwrap.wrap(f"{NOT_CAUSE} {NO_EVIDENCE}", WIDTH)])


def _ranking(briefing: Briefing) -> list[str]:
    table, ranking = as_text(ranking_table(briefing)), briefing.verdicts.ranking
    rows = [
        [
            briefing.names.short(verdict.name, 40),
            tier + ", unstable" * verdict.unstable + ", stand-in" * bool(verdict.stands_in_for),
            *(share, importance, low and f"{low} to {high}", own, held),
        ]
        for verdict, (_, tier, share, importance, low, high, own, held, *_) in zip(
            ranking, table.to_numpy(), strict=True
        )
    ]
    key = printable(briefing.names.key(verdict.name for verdict in ranking)).strip()
    header = ["driver", "tier", "share", "importance", "interval", "own", "tier held"]
    return [*_table(header, rows), *textwrap.wrap(key, WIDTH)]


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    """The first two columns are words, and the rest are figures."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return [
        printable("  ".join(f"{cell:{'<' if at < 2 else '>'}{widths[at]}}" for at, cell in enumerate(row))).rstrip()
        for row in (header, *rows)
    ]


def _bullets(items: Sequence[str]) -> list[str]:
    return [textwrap.fill(printable(item), WIDTH, initial_indent="- ", subsequent_indent="  ") for item in items]
