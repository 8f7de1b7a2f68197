"""`inspect` and `report`: from the flags to the text that is printed."""

import argparse
import json
import sys
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from ..analysis.api import report_of
from ..analysis.errors import InputError
from ..analysis.explore.scores.new_rows import matched_columns, read_to_score
from ..analysis.modelling.adapters import fitted_model
from ..analysis.report.render.files import read_template, write_all
from ..analysis.report.render.scores_file import FILE_NAME, scores_csv, unlike_in
from ..analysis.report.render.terminal import inspection_text, printable, report_text
from ..analysis.report.wording.all_rows import time_on_all_rows
from ..analysis.running.run import Run
from ..analysis.saved import load_study_file
from ..analysis.study.column_edits import overruled, with_parents_together
from ..analysis.study.columns import with_named_columns
from ..analysis.study.own_model.with_model import with_model, with_training_rows
from ..analysis.study.related.joining import joined
from ..analysis.study.settings import ALL_ROWS, DECLARED, Settings
from ..analysis.study.study import Study
from ..analysis.tables import ReadOptions, Table, describe, read_table
from ..analysis.tables.join_records import Join, SavedJoin, paired
from ..analysis.tables.reading import check_queried
from ..analysis.text import listing, verb
from .console import progress_bar


def inspect(options: argparse.Namespace) -> str:
    description = describe(_joined(_read(options.file, options, ReadOptions()), options))
    return _as_json(description) if options.json else inspection_text(description)


def report(options: argparse.Namespace) -> str:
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

    to_score = options.score and read_to_score(study, partial(_read_as, options.score, keep_cells=True))
    if study.settings.max_rows == ALL_ROWS and (forecast := time_on_all_rows(study)):
        print(f"On this machine, all rows take {forecast}.", file=sys.stderr)
    with progress_bar() as show:
        if to_score:  # checked first, so that no report is wasted
            to_score = matched_columns(study, to_score, Run(show, options.cluster)).table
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
    if options.template is None:
        return None
    if options.out is None:
        raise InputError("A template is for the deck. Say where to write it, with --out.")
    return read_template(options.template)


def _setting_flags(options: argparse.Namespace, table: Table) -> dict[str, Any]:
    flags = {name: value for name in DECLARED if (value := getattr(options, name, None)) is not None}
    gaps = _codes("--gap", flags.pop("gaps", []), table)
    return {**flags, "gaps": gaps} if gaps else flags


def _codes(flag: str, pairs: list[str], table: Table) -> dict[str, list[str]]:
    gaps: dict[str, list[str]] = {}
    for pair in pairs:
        # A name or a value may hold "=" too.
        name = max((name for name in table.frame if pair.startswith(f"{name}=")), key=len, default=pair.split("=")[0])
        if name == pair:
            raise InputError(f'{flag} takes COLUMN=VALUE, such as "age=99", not "{pair}".')
        gaps.setdefault(name, []).append(pair[len(name) + 1 :])
    return gaps


def _read(file: str, options: argparse.Namespace, defaults: ReadOptions) -> Table:
    flags = {field.name: value for field in fields(defaults) if (value := getattr(options, field.name)) is not None}
    table = _read_as(file, replace(defaults, **flags))
    if options.query and file == options.file:
        check_queried(table)
    return table


def _read_as(file: str, reading: ReadOptions, keep_cells: bool = False) -> Table:
    with progress_bar() as show:
        progress = partial(show, label="Reading") if show else None
        return read_table(file, progress=progress, keep_cells=keep_cells, **asdict(reading))


def _joined(table: Table, options: argparse.Namespace, saved: tuple[SavedJoin, ...] = ()) -> Table:
    with progress_bar() as show:
        return _with_joins(table, options.join or [], saved, Run(show)) if options.join or saved else table


def _as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def _with_joins(table: Table, given: list[dict[str, Any]], saved: tuple[SavedJoin, ...], run: Run) -> Table:
    """A saved study's joins come first, each with the file of its name or else the next one. Flags overrule them."""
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
        if "gaps" in flags:
            flags["gaps"] = _codes("--join-gap", flags["gaps"], other)
        table = joined(table, [(other, Join.from_dict(join.to_dict() | flags))], run)
        print("\r\033[K" * sys.stderr.isatty() + printable(table.links[-1].sentences[0]), file=sys.stderr)
    return table


def _pair(text: str, other: Table) -> tuple[str, str]:
    """A name may hold "=" too."""
    if text in other.frame or "=" not in text:
        return text, text
    there = max((name for name in other.frame if text.endswith(f"={name}")), key=len, default=text.split("=")[-1])
    return text[: -len(there) - 1], there
