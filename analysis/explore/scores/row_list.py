"""The table's rows as a list: what each is called, which match a search, and in what order they come."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from ...errors import InputError
from ...running.run import Run
from ...stats.sample import class_index
from ...study.columns import column
from ...study.dataset import dataset
from ...study.identifiers import GLANCE_ROWS, identifying_columns
from ...study.settings import ROWS
from ...study.study import Study, result
from ...tables import Table, column_kind
from .row_scores import REASONS, SCORES, Contributions, new_rows, row_contributions, unseen_scores

Order = Literal["highest", "lowest", "surprising", "highest actual", "lowest actual", "id"]
ID_WORD = re.compile(r"(?<![A-Za-z])(?i:id|key|number|no)\b|[a-z](ID|Id|Number)\b")
# Longer text than this, on average, is a comment and no name.
LONGEST_NAME = 40
PAGE_ROWS = 50


@result(*ROWS)
def id_columns(study: Study, run: Run) -> list[str]:
    """The one that best names a row, if any does."""

    def merit(name: str) -> tuple[bool, bool, bool]:
        values = column(study, name).iloc[:GLANCE_ROWS]
        is_name = values.nunique() >= 0.9 * len(values) and as_ids(values).str.len().mean() <= LONGEST_NAME
        return is_name, bool(ID_WORD.search(name)), column_kind(values) == "text"

    merits = {name: merit(name) for name in identifying_columns(study) if name != study.settings.target}
    fitting = sorted((name for name in merits if merits[name][0]), key=merits.__getitem__, reverse=True)
    return fitting[:1] or [*filter(None, [study.settings.group_by])]


def as_ids(values: pd.Series) -> pd.Series:
    """Text, with no decimals or separators in a number."""
    return values.astype("str").str.removesuffix(".0" * (column_kind(values) == "number")).fillna("")


def ids_of(study: Study) -> pd.Series:
    """Without such a column, each row's number from 1."""
    names = id_columns(study)
    return column(study, names[0]) if names else pd.Series(np.arange(len(study.table.frame)) + 1, name="Row")


@result(*SCORES, kind="rows")
def listed_rows(study: Study, run: Run, order: Order, search: str) -> np.ndarray:
    """Positions in the table. A row whose ID is just what was searched for comes first."""
    if not (words := search.casefold().split()):
        return _in_order(study, run, order)
    rows, ids = listed_rows(study, run, order, ""), _searched_ids(study, run)
    found = np.all([_holding(study, ids, word) for word in words], axis=0)
    rows = rows[found[rows]]
    return rows[np.argsort((ids.iloc[rows] != " ".join(words)).to_numpy(), kind="stable")]


@result(*REASONS)
def page_of_rows(study: Study, run: Run, order: Order, search: str, page: int) -> tuple[np.ndarray, Contributions]:
    """Reasons are worked out for one page at a time, so a long table is no slower. Pages count from 1."""
    rows = listed_rows(study, run.part(0, 0.5), order, search)[(page - 1) * PAGE_ROWS : page * PAGE_ROWS].copy()
    return rows, row_contributions(study, run.part(0.5, 1), tuple(rows.tolist()))


def _in_order(study: Study, run: Run, order: Order) -> np.ndarray:
    if order == "id":
        return ids_of(study).sort_values(kind="stable").index.to_numpy()
    keys, outcome = unseen_scores(study, run).predictions, dataset(study).outcome
    sign = 1 if order.startswith("lowest") else -1
    if order in ("highest", "lowest"):
        return np.argsort(sign * keys, kind="stable")
    y = outcome.seen(slice(None), class_index(study)) * 1
    return np.lexsort((sign * keys, sign * (np.abs(y - keys) if order == "surprising" else y), ~outcome.usable))


@result(*ROWS, kind="rows")
def _searched_ids(study: Study, run: Run) -> pd.Series:
    return as_ids(ids_of(study)).str.casefold()


def _holding(study: Study, ids: pd.Series, word: str) -> np.ndarray:
    """Anywhere in the ID, or at the start of a word of any category: "male" must not find "female"."""
    found, start = ids.str.contains(word, regex=False).to_numpy(copy=True), re.compile(rf"(?<!\w){re.escape(word)}")
    for name in study.table.frame:
        if column_kind(values := column(study, name)) == "category" and name != ids.name:
            levels = [level for level in values.cat.categories if start.search(str(level).casefold())]
            found |= values.isin(levels).to_numpy() if levels else False
    return found


@result(*REASONS, "display_names")
def why_unscored(study: Study, run: Run, table: Table) -> str:
    """Empty if the new rows can be scored."""
    try:
        new_rows(study, run, table)
    except InputError as error:
        return str(error)
    return ""
