"""The command's flags for related tables."""

import argparse
import sys
from dataclasses import asdict, replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analysis.running.run import Run
    from .analysis.tables import Table
    from .analysis.tables.join_records import SavedJoin


class _OfTheLastJoin(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, options: Any, value: Any, flag: str | None = None) -> None:
        if not options.join:
            parser.error(f"{flag} goes after the --join FILE that it is for")
        last = options.join[-1]
        last[self.const] = [*last.get("on", ()), value] if self.const == "on" else value


def add_join_flags(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("related tables; each --join-… is for the --join before it").add_argument
    add(
        "--join",
        metavar="FILE",
        action="append",
        type=lambda file: {"file": file},
        help="add its columns; repeat for more",
    )
    for flag, field, takes, help in (
        ("on", "on", "KEY", "a column of both, or HERE=THERE; repeat for a key in parts. Default: the likeliest"),
        ("cutoff", "cutoff", "WHEN", "only its rows before this date, or before this date column of the main table"),
        ("date", "dated_by", "COLUMN", "the column that dates its rows"),
        ("rows", "rows", "WAY", 'several rows with one key become a "summary", or the "latest" is taken'),
        ("name", "name", "WORDS", 'what its rows are, such as "order lines"'),
        ("sheet", "sheet", "NAME", "of a workbook, or a SQLite file's table"),
    ):
        add(f"--join-{flag}", metavar=takes, action=_OfTheLastJoin, const=field, help=help)


def with_joins(table: "Table", given: list[dict[str, Any]], saved: "tuple[SavedJoin, ...]", run: "Run") -> "Table":
    """A saved study's joins come first, each with the file of its name or else the next one. Flags overrule them."""
    from .analysis.errors import InputError
    from .analysis.report.render.terminal import printable
    from .analysis.study.related.joining import joined
    from .analysis.tables import ReadOptions, read_table
    from .analysis.tables.join_records import Join, paired
    from .analysis.text import listing, verb

    places = paired(saved, [PureWindowsPath(flags["file"]).name for flags in given])
    if lacking := [each.file for each, at in zip(saved, places, strict=True) if at is None]:
        those = verb(lacking, "that file", "those files")
        raise InputError(f"The study joins {listing(lacking, 9)}. Give {those} again, with --join.")
    before = dict(zip(places, saved, strict=True))
    for at in dict.fromkeys([*places, *range(len(given))]):
        assert at is not None
        flags, (reading, join) = (
            dict(given[at]),
            (before[at].reading, before[at].join) if at in before else (ReadOptions(), Join()),
        )
        reading = replace(reading, sheet=flags.pop("sheet", reading.sheet))
        other = read_table(flags.pop("file"), progress=lambda done: run.step(done, "Reading"), **asdict(reading))
        if "on" in flags:
            flags |= {"on": [_pair(text, other) for text in flags["on"]], "through": None}
        table = joined(table, [(other, Join.from_dict(join.to_dict() | flags))], run)
        print("\r\033[K" * sys.stderr.isatty() + printable(table.links[-1].sentences[0]), file=sys.stderr)
    return table


def _pair(text: str, other: "Table") -> tuple[str, str]:
    """A name may hold "=" too."""
    if text in other.frame or "=" not in text:
        return text, text
    there = max((name for name in other.frame if text.endswith(f"={name}")), key=len, default=text.split("=")[-1])
    return text[: -len(there) - 1], there
