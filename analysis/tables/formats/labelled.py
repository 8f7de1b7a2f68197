"""SPSS, Stata and SAS files, whose columns and values come with labels."""

import io
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from .. import limits
from ..frames import check_has_table, tidied
from ..progress import Progress
from ..surveys.scales import MOST_POINTS, implied_scale, is_off_scale, sounds_ordered
from ..values.cells import clean_text, text_of
from ..values.inference import ColumnReader

PROGRAMS = {"sav": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS transport"}


class _WatchedFile(io.BytesIO):
    """The parser reads as it goes, so its place in the file is its progress."""

    def __init__(self, data: bytes, progress: Progress) -> None:
        super().__init__(data)
        self._size, self._progress = len(data), progress

    def read(self, size: int | None = -1) -> bytes:
        self._progress.note(0.7 * self.tell() / self._size)
        return super().read(size)


def read_labelled(data: bytes, file_format: str, reader: ColumnReader) -> pd.DataFrame:
    _, about = _parse(io.BytesIO(data), file_format, reader, metadataonly=True)
    limits.check_shape(about.number_rows or 0, about.number_columns)
    # Some files do not state their length, so stop just past the limits.
    most = min(limits.MAX_ROWS, limits.MAX_CELLS // max(about.number_columns, 1)) + 1
    kept_codes = {"user_missing": True} if file_format == "sav" else {}
    rows = 0 if about.number_rows else min(most, 8 * len(data) // max(about.number_columns, 1) + 1)
    frame, about = _parse(_WatchedFile(data, reader.progress), file_format, reader, row_limit=rows, **kept_codes)
    check_has_table(*frame.shape)
    reader.notes.add(f"Read as {PROGRAMS[file_format]} data.")

    columns = {}
    for name, column in frame.items():
        reader.progress.reach(0.7)
        column = _without_declared_gaps(name, column, about.missing_ranges.get(name, ()), reader)
        if value_labels := about.variable_value_labels.get(name):
            column = _with_value_labels(column, value_labels, about.variable_measure.get(name))
        columns[name] = column
    return tidied(pd.DataFrame(columns, copy=False), reader, about.column_labels)


def _parse(file: io.BytesIO, file_format: str, reader: ColumnReader, **options: Any) -> tuple[pd.DataFrame, Any]:
    import pyreadstat  # slow to import

    try:
        return getattr(pyreadstat, f"read_{file_format}")(file, encoding=reader.options.encoding, **options)
    except MemoryError:
        raise
    except Exception as error:  # damage surfaces as many types
        raise InputError(
            f"The {PROGRAMS[file_format]} file cannot be read: it is damaged, or its text is in another encoding. "
            "Export it again, or set the encoding."
        ) from error


def _without_declared_gaps(name: str, column: pd.Series, spans: Any, reader: ColumnReader) -> pd.Series:
    declared = np.zeros(len(column), bool)
    for span in spans if column.dtype.kind == "f" or column.dtype == "str" else ():
        declared |= column.between(span["lo"], span["hi"]).to_numpy()
    if declared.any():
        template = "Read {values} that the file declares missing ({examples}) as gaps, in {columns}."
        reader.notes.about(name, template, int(declared.sum()), map(text_of, column[declared].unique()[:5]))
    return column.mask(declared)


def _with_value_labels(column: pd.Series, given: Mapping[Any, str], measure: str | None) -> pd.Series:
    """A category in the order of its codes, unless the labels name only a few values of a quantity."""
    column = column.infer_objects()
    codes = sorted(column.dropna().unique())
    labels = {code: text for code, label in given.items() if (text := clean_text(label))}
    steps = [code for code in codes if not is_off_scale(labels.get(code, ""))]
    named = [code for code in steps if code in labels and labels[code] != text_of(code)]
    if not named or (len(steps) > MOST_POINTS and len(named) < 0.8 * len(steps)):
        return column
    is_numeric = column.dtype.kind in "if"
    if is_numeric and len(named) < len(steps) and not any(label_code > steps[0] for label_code in labels):
        return column  # a count whose 0 is called "None"
    # Numbers stay in sight where some have no label, or share one.
    repeats = Counter(labels.get(code) for code in codes)
    partly = is_numeric and len(named) < 0.8 * len(steps)

    def level(code: Any) -> str:
        text, label = text_of(code), labels.get(code)
        if label is None or label.startswith(text):
            return text if label is None else label
        return f"{text} - {label}" if (partly and code in named) or repeats[label] > 1 else label

    levels = [level(code) for code in codes]
    words = [labels[code] for code in named]
    is_scale = measure == "ordinal" or sounds_ordered(words) or bool(implied_scale(levels))
    texts = column.map(dict(zip(codes, levels, strict=True)))
    return texts.astype(pd.CategoricalDtype(list(dict.fromkeys(levels)), ordered=is_numeric and is_scale))
