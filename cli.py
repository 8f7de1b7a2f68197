"""The `whatmatters` command: the dashboard, `inspect` and `report`."""

import argparse
import json
import os
import shutil
import sys
from dataclasses import asdict, fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from .analysis.tables import ReadOptions, Table

BAD_INPUT = 2
SETTING_FLAGS = (
    "target", "task", "exclude", "include", "group_by", "time_by", "min_samples_leaf", "seed", "trees", "max_rows",
)  # fmt: skip


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see --help)\n")


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("--") and arguments[0] not in ("--help", "--version")):
        return serve(arguments)
    options = parser().parse_args(arguments)
    # Late, so that --help does not wait for scikit-learn.
    from .analysis.errors import InputError
    from .analysis.reporting.terminal import printable

    # A terminal that cannot show a name must not lose the whole result.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(options.command(options), flush=True)
    except (InputError, MemoryError) as error:
        print(f"whatmatters: {printable(str(error)) or 'Out of memory. Try --max-rows.'}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def parser() -> Parser:
    top = Parser(
        prog="whatmatters",
        description="Which columns of a table really drive an outcome. With no command it serves the dashboard, "
        "and Streamlit's options, such as --server.port 8600, pass through.",
    )
    top.add_argument("--version", action="version", version=version("whatmatters"))
    commands = top.add_subparsers(required=True, metavar="{inspect,report}")
    inspecting = commands.add_parser("inspect", help="say how a file is read", allow_abbrev=False)
    inspecting.set_defaults(command=inspect)
    reporting = commands.add_parser("report", help="rank what drives a target", allow_abbrev=False)
    reporting.set_defaults(command=report)

    add = reporting.add_argument
    add("--target", metavar="COLUMN", help="the column to explain; not needed with --study")
    add("--task", choices=["classification", "regression"], help="default: judged from the target's values")
    add("--exclude", metavar="COLUMN", action="append", help="leave a column out; repeat for more")
    add("--include", metavar="COLUMN", action="append", help="put back a column that is left out by default")
    split = reporting.add_mutually_exclusive_group()
    split.add_argument("--group-by", metavar="COLUMN", help="keep each group's rows on one side of every split")
    split.add_argument("--time-by", metavar="COLUMN", help='test on the latest rows; or "(row order)"')
    add("--min-samples-leaf", metavar="N", type=int, help="default: the recommended leaf size")
    add("--seed", metavar="N", type=int, help="default: 0")
    add("--trees", metavar="N", type=int, help="default: 100")
    add("--max-rows", metavar="N", type=int, help="use a sample of this many rows")
    add("--study", metavar="STUDY.JSON", type=Path, help="start from a saved study; other flags overrule it")
    add("--out", metavar="FOLDER", type=Path, help="write the deck, HTML, workbook, script and study here")
    add("--cluster", metavar="ADDRESS", help="send the refits, and so the data, to this Dask scheduler")

    for command in (inspecting, reporting):
        command.add_argument("file", metavar="FILE", help="CSV, TSV, xlsx, xls, ods or Parquet; also gzip or zip")
        command.add_argument("--json", action="store_true", help="print strict JSON")
        add = command.add_argument_group("to overrule how the file is read").add_argument
        add("--sheet", metavar="NAME")
        add("--header-row", metavar="N", type=int, help="counted from 1; 0 for no header")
        add("--separator", metavar="MARK", help='such as ";" or tab')
        add("--decimal", metavar="MARK", help='"." or ","')
        add("--encoding", metavar="NAME")
        add("--date-order", choices=["dmy", "mdy", "ymd"])
        add("--missing", metavar="TEXT", action="append", help="replaces the default markers; repeat for more")
    return top


def serve(arguments: list[str]) -> int:
    from streamlit.web.cli import main as streamlit

    return streamlit(["run", str(Path(__file__).with_name("app.py")), *arguments], prog_name="whatmatters")


def inspect(options: argparse.Namespace) -> str:
    from .analysis.reporting.terminal import inspection_text
    from .analysis.tables import ReadOptions, describe

    description = describe(_read(options, ReadOptions()))
    return _as_json(description) if options.json else inspection_text(description)


def report(options: argparse.Namespace) -> str:
    from .analysis.errors import InputError
    from .analysis.reporting.briefing import Briefing
    from .analysis.reporting.exports.files import write_all
    from .analysis.reporting.report import report_of
    from .analysis.reporting.saved import load_study_file
    from .analysis.reporting.terminal import report_text
    from .analysis.running.run import Run
    from .analysis.study.editing import overruled
    from .analysis.study.settings import Settings
    from .analysis.study.study import Study
    from .analysis.tables import ReadOptions

    if options.target is None and options.study is None:
        raise InputError("Name the column to explain with --target, or give a saved study with --study.")
    saved = load_study_file(options.study) if options.study else None
    table = _read(options, saved.reading if saved else ReadOptions())
    flags = {name: value for name in SETTING_FLAGS if (value := getattr(options, name)) is not None}
    if saved:
        if options.target not in (None, saved.settings.target):
            saved = saved.about(options.target)
        study, changes = saved.applied_to(table)
        study = overruled(study, flags)
    else:
        study, changes = Study(table, Settings.from_dict(flags)), []

    run = Run(_show_progress if sys.stderr.isatty() else None, options.cluster)
    try:
        result = report_of(study, run.part(0, 0.9 if options.out else 1))
        written = write_all(Briefing.of(study, run.part(0.9, 1)), options.out) if options.out else []
    finally:
        if run.listener:
            print("\r\033[K", end="", file=sys.stderr)
    if written:
        print(f"Wrote {', '.join(path.name for path in written)} to {options.out}", file=sys.stderr)

    moves = saved.moves(result.verdicts) if saved else []
    if options.json:
        since = {"since_saved": {"changes": changes, "moves": [asdict(move) for move in moves]}} if saved else {}
        return _as_json({**result.to_dict(), "notes": list(table.notes), **since})
    return report_text(result, [*changes, *map(str, moves)])


def _read(options: argparse.Namespace, defaults: "ReadOptions") -> "Table":
    from .analysis.tables import read_table

    flags = {field.name: value for field in fields(defaults) if (value := getattr(options, field.name)) is not None}
    return read_table(options.file, **asdict(replace(defaults, **flags)))


def _as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def _show_progress(fraction: float, label: str) -> None:
    line = f"{'#' * round(20 * fraction):.<20} {fraction:4.0%} {label}"
    print(f"\r\033[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
