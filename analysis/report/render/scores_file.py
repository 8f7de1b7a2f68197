"""scores.csv: new rows with their predictions and reasons. It is the only export that holds rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import pandas as pd

from ...explore.scores.row_scores import REASONS, contribution_blocks, new_rows
from ...running.run import QUIET, Run
from ...study.study import Study, result
from ...tables import Table
from ..wording.names import Names
from ..wording.row_reasons import scores_of, unlike_sentence
from .chart_csv import csv_bytes

FILE_NAME = "scores.csv"
UNLIKE = "unlike_in"
PREVIEW_ROWS = 1000


@dataclass(frozen=True)
class ScoredFile:
    """`first_rows` are as `scored_blocks` gives them. `unlike` is the sentence that counts the unfamiliar rows."""

    csv: bytes
    first_rows: pd.DataFrame
    predictions: np.ndarray
    unlike: str


@result(*REASONS, "display_names", kind="rows")
def scored_file(study: Study, run: Run, table: Table) -> ScoredFile:
    """For a download, which must be whole in memory."""
    csv, predictions = BytesIO(), list[np.ndarray]()
    for block in scored_blocks(study, run, table):
        if not predictions:
            first_rows = block.head(PREVIEW_ROWS).copy()
        csv.write(_piece(block, not predictions, table))
        predictions.append(block["prediction"].to_numpy())
    return ScoredFile(csv.getvalue(), first_rows, np.concatenate(predictions), unlike_in(study, table))


def _piece(block: pd.DataFrame, first: bool, table: Table) -> bytes:
    """With the file's own semicolons and decimal comma, or the spreadsheet that saved it would not open this."""
    decimal = table.used.decimal or "."
    return csv_bytes(block, first, ";" if decimal == "," or table.used.separator == ";" else ",", decimal)


def unlike_in(study: Study, table: Table) -> str:
    return unlike_sentence(new_rows(study, QUIET, table), Names(study))


def scored_blocks(study: Study, run: Run, table: Table) -> Iterator[pd.DataFrame]:
    """The table's own columns, then "prediction", the reasons, and the columns in which a row is unlike any seen."""
    rows, names, start = new_rows(study, run.part(0, 0.05), table), Names(study), 0
    given = _as_written(table)
    for found in contribution_blocks(study, run.part(0.05, 1), rows):
        part = slice(start, start := start + len(found.predictions))
        unlike = np.full(len(found.predictions), "", object)
        for name, flags in rows.unlike.items():
            unlike[flags[part]] += f"; {names.full(name)}"
        ours = scores_of(found, names).assign(**{UNLIKE: pd.Series(unlike, dtype="str").str[2:]})
        own = given.iloc[part].rename(columns={name: f"{name} (in the file)" for name in ours})
        yield pd.concat([own, ours.set_axis(own.index)], axis=1)


def _as_written(table: Table) -> pd.DataFrame:
    """The file's own text. Where it stores numbers instead, whole ones beside gaps must not become 7.0."""
    tidy = table.frame if table.unjoined is None else table.unjoined
    frame = pd.DataFrame({name: table.written.get(str(name), values) for name, values in tidy.items()}, copy=False)
    gappy = [name for name, values in frame.items() if values.dtype.kind == "f" and values.hasnans]
    whole = [name for name in gappy if (frame[name].dropna() % 1 == 0).all() and frame[name].abs().max() < 2**53]
    return frame.astype(dict.fromkeys(whole, "Int64"))


def scores_csv(study: Study, run: Run, table: Table) -> Iterator[bytes]:
    """In pieces, so that a long file need not be in memory."""
    for at, block in enumerate(scored_blocks(study, run, table)):
        yield _piece(block, not at, table)
