"""SPSS, Stata and SAS files, whose columns and values come with labels."""

import codecs
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError
from .. import limits
from ..frames import check_has_table, tidied
from ..notes import counted
from ..progress import Progress
from ..surveys.value_labels import with_value_labels
from ..values.cells import clean_text, text_of
from ..values.inference import MARKED_MISSING, ColumnReader
from . import transport
from .date_codes import as_displayed

PROGRAMS = {"sav": "SPSS", "por": "SPSS portable", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS transport"}
_ICONV_NAMES = {"utf-8-sig": "utf-8", "mac-roman": "macintosh", "mac-cyrillic": "maccyrillic"}  # unlike Python's


class _WatchedFile(io.BytesIO):
    """The parser reads as it goes, so its place in the file is its progress."""

    def __init__(self, data: bytes, progress: Progress) -> None:
        super().__init__(data)
        self._size, self._progress = len(data), progress

    def read(self, size: int | None = -1) -> bytes:
        self._progress.note(0.7 * self.tell() / self._size)
        return super().read(size)


def read_labelled(data: bytes, file_format: str, reader: ColumnReader) -> pd.DataFrame:
    reader.notes.add(f"Read as {PROGRAMS[file_format]} data.")
    if file_format == "xport":
        data = transport.first_table(data, reader.notes)
    _, about = _parse(io.BytesIO(data), file_format, reader, metadataonly=True)
    limits.check_shape(stated := about.number_rows or 0, about.number_columns)
    # Some files do not state their length, so stop just past the limits.
    most = min(limits.MAX_ROWS, limits.MAX_CELLS // max(about.number_columns, 1)) + 1
    kept_codes = {"user_missing": True} if file_format == "sav" else {}
    rows = 0 if stated else min(most, 8 * len(data) // max(about.number_columns, 1) + 1)
    frame, about = _parse(_WatchedFile(data, reader.progress), file_format, reader, row_limit=rows, **kept_codes)
    check_has_table(*frame.shape)
    if len(frame) < stated or _lacks_its_end(data, file_format, about):
        reader.notes.add(f"The file is cut short after {counted(len(frame), 'row')}. For the rest, export it again.")

    columns = {}
    for name, column in frame.items():
        reader.progress.reach(0.7)
        columns[name] = _column(name, column.infer_objects(), about, file_format, reader)
    return tidied(pd.DataFrame(columns, copy=False), reader, about.column_labels)


def _parse(file: io.BytesIO, file_format: str, reader: ColumnReader, **options: Any) -> tuple[pd.DataFrame, Any]:
    import pyreadstat  # slow to import

    if reader.options.encoding and file_format != "por":
        name = codecs.lookup(reader.options.encoding).name.replace("_", "-")
        options["encoding"] = _ICONV_NAMES.get(name, name).upper()
    try:
        # Its own conversion knows few formats, wraps durations at a day, and runs before gaps can be masked.
        return getattr(pyreadstat, f"read_{file_format}")(file, disable_datetime_conversion=True, **options)
    except MemoryError:
        raise
    except Exception as error:  # damage surfaces as many types
        raise InputError(
            f"The {PROGRAMS[file_format]} file cannot be read: it is damaged or cut short, or its text is in another "
            "encoding. Export it again, or set the encoding."
        ) from error


def _lacks_its_end(data: bytes, file_format: str, about: Any) -> bool:
    if file_format == "xport":
        return transport.ends_within_a_row(data, about)
    if file_format == "por":
        return b"Z" not in data[-10:]
    return data.startswith(b"<stata_dta>") and b"</stata_dta>" not in data[-100:]


def _column(name: str, column: pd.Series, about: Any, file_format: str, reader: ColumnReader) -> pd.Series:
    if about.readstat_variable_types[name] == "float":  # single precision, in which 0.1 is 0.10000000149
        column = pd.Series(pa.array(column.to_numpy(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy())
    # Stata's own gaps, .a to .z, may have labels too. Their keys are letters.
    is_numeric = column.dtype.kind in "if"
    given = about.variable_value_labels.get(name, {})
    labels = {code: label for code, label in given.items() if isinstance(code, str) != is_numeric}
    if file_format == "dta" and name in about.variable_to_label and not given:
        reader.notes.about(name, "The file lacks the value labels that it names for {columns}. It may be cut short.")
    column = _without_declared_gaps(name, column, about.missing_ranges.get(name, ()), reader)
    column = _without_marked_gaps(name, column, labels, reader)
    shown = as_displayed(column, about.original_variable_types[name], file_format)
    if labels and shown is column:
        return with_value_labels(name, column, labels, about.variable_measure.get(name), reader.notes)
    return shown


def _without_declared_gaps(name: str, column: pd.Series, spans: Any, reader: ColumnReader) -> pd.Series:
    declared = np.zeros(len(column), bool)
    for span in spans if column.dtype.kind == "f" or column.dtype == "str" else ():
        declared |= column.between(span["lo"], span["hi"]).to_numpy()
    if declared.any():
        template = "Read {values} that the file declares missing ({examples}) as gaps, in {columns}."
        reader.notes.about(name, template, int(declared.sum()), map(text_of, column[declared].unique()[:5]))
    return column.mask(declared)


def _without_marked_gaps(name: str, column: pd.Series, labels: Mapping[Any, str], reader: ColumnReader) -> pd.Series:
    """A marker that the caller typed may name a code or its label."""
    if not (markers := reader.options.missing):
        return column
    codes = pd.to_numeric(markers, errors="coerce") if column.dtype.kind in "if" else markers
    marked = column.isin([*codes, *(code for code in labels if clean_text(labels[code]) in markers)]) & column.notna()
    if marked.any():
        examples = [labels.get(code) or text_of(code) for code in column[marked].unique()]
        reader.notes.about(name, MARKED_MISSING, int(marked.sum()), examples)
    return column.mask(marked)
