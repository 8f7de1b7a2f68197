"""The command's flags. Nothing slow is imported until the settings' flags are needed."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from .console import BAD_INPUT

# The help's groups, each with the stages whose settings it lists.
GROUPS = {
    "what to explain": ("target",),
    "wording and files": ("wording",),
    "rows and columns": ("columns", "rows"),
    "further questions": ("answers",),
    "the model and its test": ("split", "model", "leaf", "scoring", "families", "tiers"),
}
ABOUT_THE_TARGET = {
    "target", "task", "target_scale", "top_boxes", "exposure", "duration", "horizon", "class_of_interest",
}  # fmt: skip


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # A misplaced URL would be repeated, with its password.
        message = re.sub(r"(?is)(:/|password=|pwd=).*", r"\1…", message)
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see --help)\n")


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
    inspecting.set_defaults(command="inspect")
    usage = "%(prog)s FILE --target COLUMN [--out FOLDER] [options]"
    reporting = commands.add_parser("report", help="rank what drives a target", usage=usage, allow_abbrev=False)
    reporting.set_defaults(command="report")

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
        _add_join_flags(command)
    return top


def _add_settings(adders: dict[str, Callable[..., Any]]) -> None:
    from ..analysis.study import rules
    from ..analysis.study.settings import DECLARED, DEFAULTS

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


class _OfTheLastJoin(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, options: Any, value: Any, flag: str | None = None) -> None:
        if not options.join:
            parser.error(f"{flag} goes after the --join FILE that it is for")
        last = options.join[-1]
        last[self.const] = [*last.get(self.const, ()), value] if self.const in ("on", "gaps") else value


def _add_join_flags(command: argparse.ArgumentParser) -> None:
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
        ("cutoff", "cutoff", "WHEN", "only its rows before this date or number, or this column of the main table"),
        ("date", "dated_by", "COLUMN", "the column of dates or numbers that dates its rows"),
        ("gap", "gaps", "COLUMN=VALUE", 'a value that means "no value" in one of its columns; repeat for more'),
        ("rows", "rows", "WAY", 'several rows with one key become a "summary", or the "latest" is taken'),
        ("name", "name", "WORDS", 'what its rows are, such as "order lines"'),
        ("sheet", "sheet", "NAME", "of a workbook, or a SQLite file's table"),
    ):
        add(f"--join-{flag}", metavar=takes, action=_OfTheLastJoin, const=field, help=help)
