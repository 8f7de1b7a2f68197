"""Results as text for a terminal."""

import re
import textwrap
from collections.abc import Container, Sequence
from typing import Any

from ...text import count, one_format
from ..blocks import Grid, Section, Text
from ..briefing import Briefing
from ..sections.contents import sections_of
from ..wording.abridging import abridged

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
    figures = ["missing", "distinct", "min", "max", "mean"]
    table = _table(["column", "kind", *figures], rows, figures, names.key())
    return "\n".join([printable(size), *_bullets(description["notes"]), "", *table])


def report_text(briefing: Briefing, since_saved: Sequence[str] = ()) -> str:
    """Tables come before sentences, and a sentence that two sections share is said once."""
    lines, said = [printable(briefing.footer)], set[str]()
    since = [Section("Since the saved study", "", [*map(Text, since_saved)])] * bool(since_saved)
    for section in (*sections_of(briefing, "terminal"), *since):
        texts = [f"{f.severity}, {f.code}: {b.text}" if (f := b.finding) else b.text for b in section.statements()]
        lines += ["", printable(section.title)]
        for grid in (block for block in section.blocks if isinstance(block, Grid)):
            lines += [*_table(list(grid.table), grid.texts(), grid.formats, grid.key), ""]
        lines += _bullets([text for text in texts if text not in said])
        said.update(texts)
    return "\n".join(lines)


def _table(header: list[str], rows: list[list[str]], figures: Container[str], key: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    specs = [f"{'>' if name in figures else '<'}{width}" for name, width in zip(header, widths, strict=True)]
    lines = [printable("  ".join(map(format, row, specs))).rstrip() for row in (header, *rows)]
    return [*lines, *textwrap.wrap(printable(key).strip(), WIDTH)]


def _bullets(items: Sequence[str]) -> list[str]:
    return [textwrap.fill(printable(item), WIDTH, initial_indent="- ", subsequent_indent="  ") for item in items]
