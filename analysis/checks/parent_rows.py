"""An order's or a patient's fields, given on only one of its rows."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..phrases import each_named, named, phrase
from ..running.run import Run
from ..stats.variance import explained_by
from ..study.column_edits import parent_split
from ..study.dataset import dataset
from ..study.identifiers import GLANCE_ROWS
from ..study.parents import MOST, NEARLY_ALL, first_rows, gappy, is_given_once, parent_codes, parent_columns
from ..study.study import Study
from ..tables import column_kind
from ..text import listing, verb
from .entities import MOST_CANDIDATES, MOST_COMPARED, VERY_ALIKE
from .finding import Finding, Remedy

FEWEST_PARENTS = 8
# Of the rows, at least this many are not a parent's first.
LATER_ROWS = 0.1


class Parents(NamedTuple):
    key: str
    columns: list[str]
    number: int
    on_first: bool


def check_parent_rows(study: Study, run: Run) -> Iterator[Finding]:
    if study.settings.fill_down is not None or not (found := _parents(study, run)):
        return
    key, target, split = named(found.key), study.settings.target, parent_split(study, found.key)
    blank = [found.key] * is_given_once(study.table.frame[found.key]) + found.columns
    message = phrase(
        "{} {} filled in on only {} of each {}, so its other rows count as gaps.",
        listing(each_named(blank)),
        verb(blank, "is", "are"),
        "the first row" if found.on_first else "one row",
        key,
    )
    message += " Carry the values down to those rows"
    message += phrase(", and keep each {} on one side of every split.", key) if split else "."
    if target in found.columns:
        message += phrase(" Each {} then counts once for each of its rows.", key)
    remedy = Remedy("Carry down and split" if split else "Carry down", {"fill_down": found.key, **split})
    title = phrase("Values stand on one row of each {}", key)
    yield Finding(
        "parent_rows", "warning", title, message, (found.key, *found.columns), {"parents": found.number}, remedy
    )


def _parents(study: Study, run: Run) -> Parents | None:
    """Of several keys the one that carries the most, and then the first."""
    frame = study.table.frame
    filled = {name: rows for name, rows in gappy(frame).items() if rows.mean() <= 1 - LATER_ROWS}
    glances = {np.flatnonzero(rows)[:GLANCE_ROWS].tobytes() for rows in islice(filled.values(), MOST_COMPARED)}
    patterns = [rows for each in sorted(glances) if len(rows := np.frombuffer(each, int)) >= FEWEST_PARENTS]
    names = (name for name in frame.columns[:MOST_COMPARED] if name != study.settings.target)
    keys = (name for name in names if _tells_apart(frame[name], patterns)) if patterns else ()
    found = []
    for index, key in enumerate(islice(keys, MOST_CANDIDATES)):
        run.step(index / MOST_CANDIDATES, "Looking for parent rows")
        if parents := _under(study, key, {name: rows for name, rows in filled.items() if name != key}):
            found.append(parents)
    return max(found, key=lambda parents: len(parents.columns), default=None)


def _tells_apart(values: pd.Series, patterns: list[np.ndarray]) -> bool:
    """Whether it could be a key that differs on each of the rows where some column is filled."""
    if column_kind(values) == "number" and (values.iloc[:GLANCE_ROWS].dropna() % 1).any():
        return False
    plain = values.cat.codes.to_numpy() if column_kind(values) == "category" else values.array
    return any(len(pd.unique(plain[rows])) >= NEARLY_ALL * len(rows) for rows in patterns)


def _under(study: Study, key: str, filled: dict[str, np.ndarray]) -> Parents | None:
    values = study.table.frame[key]
    codes = parent_codes(values)
    sizes, first = np.bincount(codes[codes >= 0]), first_rows(codes)
    if (sizes > 1).sum() < FEWEST_PARENTS or (codes >= 0).mean() < MOST or first.mean() > 1 - LATER_ROWS:
        return None
    columns = parent_columns(filled, codes)
    whole = [name for name in columns if filled[name].sum() >= MOST * len(sizes)]
    if is_given_once(values):
        if not _opens_blocks(study, key, codes, whole):
            return None
    elif not any(_is_a_parents(filled[name], first, sizes) for name in whole):
        return None
    return Parents(key, columns, len(sizes), all(first[filled[name]].mean() >= NEARLY_ALL for name in columns))


def _is_a_parents(filled: np.ndarray, first: np.ndarray, sizes: np.ndarray) -> bool:
    """In a panel of a few waves, a change or a follow-up is also filled once, but never in the first."""
    is_panel = sizes.max() == 2 or np.bincount(sizes).max() >= MOST * len(sizes)
    return not is_panel or bool(first[filled].mean() >= 0.5 / sizes.mean())


def _opens_blocks(study: Study, key: str, codes: np.ndarray, beside: list[str]) -> bool:
    """A claim's number and amount are also blank together, in rows that have nothing to do with the one above."""
    frame, data = study.table.frame, dataset(study)
    if codes[0] < 0:
        return False
    if frame.columns[0] == key:
        return bool(beside) or column_kind(frame[key]) != "number"
    is_serial = column_kind(frame[key]) in ("text", "category") or frame[key].dropna().is_monotonic_increasing
    if not beside or not is_serial:
        return False
    nothing_shared = study.settings.target in beside
    return not nothing_shared and explained_by(codes[data.rows], data.outcome, data.rows) >= VERY_ALIKE
