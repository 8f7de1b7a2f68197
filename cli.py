"""The `whatmatters` command: the dashboard, `inspect` and `report`."""

import argparse
import json
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from .join_flags import add_join_flags, with_joins

if TYPE_CHECKING:
    from .analysis.tables import ReadOptions, Table
    from .analysis.tables.join_records import SavedJoin

BAD_INPUT = 2
INTERRUPTED = 130
# For a console whose code page lacks these.
PLAIN_SIGNS = str.maketrans({"−": "-", "→": "->", "…": "...", "·": "|", "×": "x", "²": "2"})

# The help's groups, each with the stages whose settings it lists.
GROUPS = {
    "what to explain": ("target",),
    "wording and files": ("wording",),
    "rows and columns": ("columns", "rows"),
    "further questions": ("answers",),
    "the model and its test": ("split", "model", "leaf", "scoring", "families", "tiers"),
}
ABOUT_THE_TARGET = (
    "target",
    "task",
    "target_scale",
    "top_boxes",
    "exposure",
    "duration",
    "horizon",
    "class_of_interest",
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # A misplaced URL would be repeated, with its password.
        message = re.sub(r"(?is)(:/|password=|pwd=).*", r"\1…", message)
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see --help)\n")


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("--") and arguments[0] not in ("--help", "--version")):
        return serve(arguments)
    with _starting():
        options = parser(with_settings=arguments[0] == "report").parse_args(arguments)
        # Late, so that --help does not wait for scikit-learn.
        from .analysis.errors import InputError
        from .analysis.report.render.terminal import printable

    # A terminal that cannot show a name must not lose the whole result.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _print(options.command(options))
    except (InputError, MemoryError) as error:
        print(f"whatmatters: {printable(str(error)) or 'Out of memory. Try --max-rows.'}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


@contextmanager
def _starting() -> Iterator[None]:
    """Ctrl-C ends the process at once. As an exception it would reach a library half imported, which may rename it."""
    usual = signal.getsignal(signal.SIGINT)
    if usual is not signal.default_int_handler or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _print(text: str) -> int:
    if not (sys.stdout.encoding or "utf").lower().startswith("utf"):
        text = text.translate(PLAIN_SIGNS)
    try:
        print(text, flush=True)
    except OSError as error:
        # Or Python would fail again as it flushes on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            print(f"whatmatters: The result could not be written: {error.strerror}.", file=sys.stderr)
            return BAD_INPUT
    return 0


def parser(with_settings: bool = True) -> Parser:
    """The settings' flags need the analysis, which is slow to import."""
    from importlib.metadata import version

    top = Parser(
        prog="whatmatters",
        description="Which columns of a table really drive an outcome. With no command it serves the dashboard, "
        "and Streamlit's options, such as --server.port 8600, pass through.",
    )
    top.add_argument("--version", action="version", version=version("whatmatters"))
    commands = top.add_subparsers(required=True, metavar="{inspect,report}")
    inspecting = commands.add_parser("inspect", help="say how a file is read", allow_abbrev=False)
    inspecting.set_defaults(command=inspect)
    usage = "%(prog)s FILE --target COLUMN [--out FOLDER] [options]"
    reporting = commands.add_parser("report", help="rank what drives a target", usage=usage, allow_abbrev=False)
    reporting.set_defaults(command=report)

    groups = {title: reporting.add_argument_group(title).add_argument for title in GROUPS}
    if with_settings:
        _add_settings({stage: groups[title] for title, stages in GROUPS.items() for stage in stages})
    add = groups["what to explain"]
    add("--study", metavar="STUDY.JSON", type=Path, help="start from a saved study; other flags overrule it")
    add = groups["further questions"]
    add("--compare-with", metavar="FILE", help="an earlier table, read as FILE is: say what changed since")
    add("--score", metavar="FILE", help="new rows, read as FILE is: add scores.csv, with reasons, to --out")
    add = groups["wording and files"]
    add("--out", metavar="FOLDER", type=Path, help="write the deck, HTML, workbook, script and study here")
    add("--template", metavar="FILE.PPTX", type=Path, help="make the deck in this company template (or .potx)")
    add = groups["the model and its test"]
    add("--fitted", metavar="MODEL_FILE", dest="model_file", help="explain this LightGBM or XGBoost model as it is")
    add("--trained-on", metavar="FILE", help="the fitted model's training rows, read as FILE is")
    add("--cluster", metavar="ADDRESS", help="send the refits, and so the data, to this Dask scheduler")

    for command in (inspecting, reporting):
        formats = "text, a workbook, Parquet, JSON, ARFF, SPSS, Stata, SAS or SQLite; with --query, a database's URL"
        command.add_argument("file", metavar="FILE", help=formats)
        command.add_argument("--query", metavar="SQL", help="a SELECT on the SQLite file or the database")
        command.add_argument("--json", action="store_true", help="print strict JSON")
        add = command.add_argument_group("to overrule how the file is read").add_argument
        add("--sheet", metavar="NAME", help="of a workbook, or a SQLite file's table")
        add("--header-row", metavar="N", type=int, help="counted from 1; 0 for no header")
        add("--footer-rows", metavar="N", type=int, help="how many of the last rows are no data; 0 for none")
        add("--separator", metavar="MARK", help='such as ";" or tab')
        add("--counts", metavar="COLUMN", help="in a cross-table, how many rows each line stands for")
        add("--decimal", metavar="MARK", help='"." or ","')
        add("--encoding", metavar="NAME")
        add("--date-order", choices=["dmy", "mdy", "ymd"])
        add("--missing", metavar="TEXT", action="append", help="replaces the default markers; repeat for more")
        add_join_flags(command)
    return top


def _add_settings(adders: dict[str, Callable[..., Any]]) -> None:
    from .analysis.study import rules
    from .analysis.study.settings import DECLARED, DEFAULTS

    for name, (stage, rule, help, takes, flag) in DECLARED.items():
        if takes is None:
            continue
        options: dict[str, Any] = {"metavar": takes}
        if rule is rules.yes_or_no:
            options = {"action": "store_const", "const": True}
        elif isinstance(rule, rules.Choice):
            options = {"choices": rule.options}
        elif isinstance(rule, rules.Between):
            options["type"] = _whole_number_or_word
        elif rule is rules.above_zero:
            options["type"] = float
        elif DEFAULTS[name] == ():
            options["action"], help = "append", f"{help} Repeat for more."
        default = f" Default: {DEFAULTS[name]}." if type(DEFAULTS[name]) in (int, str) else ""
        add = adders["target" if name in ABOUT_THE_TARGET else stage]
        add(flag or f"--{name.replace('_', '-')}", dest=name, help=help + default, **options)


def _whole_number_or_word(text: str) -> int | str:
    """The setting's own rule says what is wrong with a word."""
    try:
        return int(text)
    except ValueError:
        return text


def _setting_flags(options: argparse.Namespace, table: "Table") -> dict[str, Any]:
    from .analysis.errors import InputError
    from .analysis.study.settings import DECLARED

    flags = {name: value for name in DECLARED if (value := getattr(options, name, None)) is not None}
    gaps: dict[str, list[str]] = {}
    for pair in flags.pop("gaps", ()):
        # A name or a value may hold "=" too.
        name = max((name for name in table.frame if pair.startswith(f"{name}=")), key=len, default=pair.split("=")[0])
        if name == pair:
            raise InputError(f'--gap takes COLUMN=VALUE, such as "age=99", not "{pair}".')
        gaps.setdefault(name, []).append(pair[len(name) + 1 :])
    return {**flags, "gaps": gaps} if gaps else flags


def serve(arguments: list[str]) -> int:
    with _starting():
        from streamlit.web.cli import main as streamlit

    return streamlit(["run", str(Path(__file__).with_name("app.py")), *arguments], prog_name="whatmatters")


def inspect(options: argparse.Namespace) -> str:
    from .analysis.report.render.terminal import inspection_text
    from .analysis.tables import ReadOptions, describe

    description = describe(_joined(_read(options.file, options, ReadOptions()), options))
    return _as_json(description) if options.json else inspection_text(description)


def report(options: argparse.Namespace) -> str:
    from .analysis.api import report_of
    from .analysis.errors import InputError
    from .analysis.modelling.adapters import fitted_model
    from .analysis.report.render.files import write_all
    from .analysis.report.render.scores_file import FILE_NAME, checked_rows, scores_csv, unlike_in
    from .analysis.report.render.terminal import printable, report_text
    from .analysis.report.wording.all_rows import time_on_all_rows
    from .analysis.running.run import Run
    from .analysis.saved import load_study_file
    from .analysis.study.column_edits import overruled, with_parents_together
    from .analysis.study.columns import with_named_columns
    from .analysis.study.settings import ALL_ROWS, Settings
    from .analysis.study.study import Study
    from .analysis.study.with_model import with_model, with_training_rows
    from .analysis.tables import ReadOptions

    if options.target is None and options.study is None:
        raise InputError("Name the column to explain with --target, or give a saved study with --study.")
    if options.score and options.out is None:
        raise InputError("The scores go in a file, scores.csv. Say where to write it, with --out.")
    if options.trained_on and not options.model_file:
        raise InputError("Training rows are those of a fitted model. Give the model, with --fitted.")
    template, model = _template(options), options.model_file and fitted_model(options.model_file)
    saved = load_study_file(options.study) if options.study else None
    table = _read(options.file, options, saved.reading if saved else ReadOptions())
    table = _joined(table, options, saved.joins if saved else ())
    earlier = _read(options.compare_with, options, table.requested) if options.compare_with else None
    flags = _setting_flags(options, table)
    if saved:
        if options.target not in (None, saved.settings.target):
            saved = saved.about(options.target)
        study, changes = saved.applied_to(table)
        # A comparison that is asked for now takes the place of the saved one.
        if earlier or "period_by" in flags:
            study = study.changed(period_by=None, periods=(), earlier_file=None)
        study = overruled(study, flags)
    else:
        settings = Settings.from_dict(flags)
        study, changes = with_parents_together(Study(with_named_columns(table, settings), settings), flags), []
    study = with_model(study, model) if model else study
    if options.trained_on:
        study = with_training_rows(study, _read(options.trained_on, options, table.requested))
    table, earlier = study.table, earlier and with_named_columns(earlier, study.settings)
    if earlier is None and (name := study.settings.earlier_file):
        print(printable(f"The study compares with {name}. Give that file again, with --compare-with."), file=sys.stderr)

    # Checked first, so that no analysis is wasted.
    to_score = checked_rows(study, _read(options.score, options, table.requested)) if options.score else None
    if study.settings.max_rows == ALL_ROWS and (forecast := time_on_all_rows(study)):
        print(f"On this machine, all rows take {forecast}.", file=sys.stderr)
    with _progress() as show:
        result = report_of(study, Run(show, options.cluster), earlier)
        scores = {FILE_NAME: scores_csv(result.study, Run(show), to_score)} if to_score else {}
        written = write_all(replace(result.briefing, template=template), options.out, scores) if options.out else []
    if to_score:
        print(printable(unlike_in(result.study, to_score)), file=sys.stderr)
    if written:
        print(f"Wrote {', '.join(path.name for path in written)} to {options.out}", file=sys.stderr)

    moves = saved.moves(result.verdicts, table) if saved else []
    changes += saved.why_moved(result.verdicts, table) if saved else []
    if options.json:
        since = {"since_saved": {"changes": changes, "moves": [asdict(move) for move in moves]}} if saved else {}
        return _as_json({**result.to_dict(), "notes": list(table.notes), **since})
    return report_text(result.briefing, [*changes, *map(str, moves)])


def _template(options: argparse.Namespace) -> bytes | None:
    """Checked first, so that no analysis is wasted."""
    from .analysis.errors import InputError
    from .analysis.report.render.files import read_template

    if options.template is None:
        return None
    if options.out is None:
        raise InputError("A template is for the deck. Say where to write it, with --out.")
    return read_template(options.template)


def _read(file: str, options: argparse.Namespace, defaults: "ReadOptions") -> "Table":
    from .analysis.tables.reading import check_queried, read_table

    flags = {field.name: value for field in fields(defaults) if (value := getattr(options, field.name)) is not None}
    # Each line to score gets one score, whatever it stands for.
    flags |= {"counts": None} if file == getattr(options, "score", None) != options.file else {}
    with _progress() as show:
        progress = partial(show, label="Reading") if show else None
        table = read_table(file, progress=progress, **asdict(replace(defaults, **flags)))
    if options.query and file == options.file:
        check_queried(table)
    return table


def _joined(table: "Table", options: argparse.Namespace, saved: "tuple[SavedJoin, ...]" = ()) -> "Table":
    from .analysis.running.run import Run

    with _progress() as show:
        return with_joins(table, options.join or [], saved, Run(show)) if options.join or saved else table


def _as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


@contextmanager
def _progress() -> Iterator[Callable[..., None] | None]:
    try:
        yield _show_progress if sys.stderr.isatty() else None
    finally:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr)


def _show_progress(fraction: float, label: str) -> None:
    line = f"{'#' * round(20 * fraction):.<20} {fraction:4.0%} {label}"
    print(f"\r\033[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
