"""Excel and OpenDocument workbooks."""

import datetime
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ...errors import InputError, nearest_name_hint
from .. import limits
from ..layout.grid import Grid, grid_from_rows, read_grid
from ..layout.head import HEAD_ROWS
from ..layout.headers import Layout, find_layout
from ..notes import Notes, counted, quoted
from ..options import ReadOptions
from ..values.cells import spelled
from ..values.inference import ColumnReader
from .extent import Range, survey_sheets
from .formulas import uncalculated_columns

_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Sheet:
    """Rows of equal length, from the sheet's first row and from `first_column`."""

    rows: list[list[Any]]
    merged: list[Range]
    first_filled: int = 0
    first_column: int = 0


def read_workbook(data: bytes, reader: ColumnReader) -> tuple[pd.DataFrame, ReadOptions, tuple[str, ...]]:
    """The frame, the options that were used, and the names of all sheets."""
    options = reader.options
    with _parser_errors():
        merged_in_ods = survey_sheets(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
        sheet = _fullest_sheet(book) if options.sheet is None else _named_sheet(book, sheets, options.sheet)
        limits.check_sheet(sheet.total_height + 1, sheet.total_width + 1)
        name, rows = sheet.name, sheet.to_python(skip_empty_area=False)
        first_filled, first_column = sheet.start or (0, 0)
        merged = sheet.merged_cell_ranges or merged_in_ods.get(name, [])
        del sheet, book
    if not rows:
        raise InputError(f'Sheet "{name}" is empty. Choose another sheet, or check the export.')
    note = f"Read sheet {quoted([name])} of the workbook."
    if others := [other for other in sheets if other != name]:
        note += f" It also has {quoted(others)}."
    reader.notes.add(note)
    for row in rows:
        del row[:first_column]
    blank = partial(_blank_uncalculated, data, name, rows, first_column, reader.notes)
    frame, used = read_sheet(Sheet(rows, merged, first_filled, first_column), reader, blank)
    return frame, replace(used, sheet=name), sheets


def read_sheet(
    sheet: Sheet, reader: ColumnReader, mend: Callable[[Layout], None] | None = None
) -> tuple[pd.DataFrame, ReadOptions]:
    """`mend` may change the rows once the header is found."""
    rows, header_row = sheet.rows, reader.options.header_row
    head = rows[: max(sheet.first_filled, header_row or 0) + HEAD_ROWS]
    layout = find_layout([[_text(cell, ".").strip() for cell in row] for row in head], header_row, reader.notes)
    if filled := _fill_merged(sheet, layout.first_data):
        reader.notes.add(f"Repeated the values of merged cells in the {counted(filled, 'cell')} below them.")
    if mend:
        mend(layout)
    # Stored numbers have no decimal mark, so only numbers typed as text are evidence.
    width, body = len(rows[0]), head[layout.first_data :]
    typed = [[cell.strip() for row in body if isinstance(cell := row[index], str)] for index in range(width)]
    reader.settle_decimal(typed, None)

    step = max(_BLOCK_CELLS // width, 100)
    starts = range(layout.first_data, max(len(rows), layout.first_data + 1), step)
    blocks = [partial(_block, rows[start : start + step], width, reader.decimal.mark) for start in starts]
    return read_grid(blocks, layout, reader), ReadOptions(header_row=layout.header_row, decimal=reader.decimal.mark)


def _fill_merged(sheet: Sheet, first_data: int) -> int:
    """A cell that is merged down several rows speaks for each. Returns how many cells were filled."""
    rows, filled = sheet.rows, 0
    for (top, left), (bottom, _) in sheet.merged:
        if first_data <= top < len(rows) and 0 <= (column := left - sheet.first_column) < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                if row[column] == "" != rows[top][column] and any(cell != "" for cell in row):
                    row[column] = rows[top][column]
                    filled += 1
    return filled


def _blank_uncalculated(
    data: bytes, sheet: str, rows: list[list[Any]], first_column: int, notes: Notes, layout: Layout
) -> None:
    first = range(layout.first_data, min(len(rows), layout.first_data + 20))
    suspects = [
        index for index in range(len(rows[0])) if not any(row[index] for row in islice(rows, first.start, None))
    ]
    if not suspects:
        return
    with _parser_errors():
        found = uncalculated_columns(data, sheet, first)
    for index in (index for index in suspects if index + first_column in found):
        for row in rows[layout.first_data :]:
            row[index] = ""
        notes.about(
            "".join(layout.names[index : index + 1]) or f"column {index + 1}",
            "The formulas in {columns} were never calculated, so they have no values. "
            "Open the workbook in a spreadsheet, let it calculate, and save it again.",
        )


@contextmanager
def _parser_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without it.") from error
    except BaseException as error:  # a panic in the parser's Rust code is not an Exception
        raise InputError(
            "The file cannot be read as a workbook: it is damaged or cut short, has a password, or is another kind of "
            "document. Open it in a spreadsheet and save it as xlsx or CSV."
        ) from error


def _named_sheet(book: CalamineWorkbook, sheets: tuple[str, ...], name: str) -> CalamineSheet:
    alike = [sheet for sheet in sheets if sheet.strip().casefold() == name.strip().casefold()]
    if not alike:
        raise InputError(f'The workbook has no sheet "{name}". {nearest_name_hint(name, sheets)}')
    return book.get_sheet_by_name(name if name in sheets else alike[0])


def _fullest_sheet(book: CalamineWorkbook) -> CalamineSheet:
    """The visible sheet with the most filled cells; a hidden one only if those are empty."""

    def fullness(candidate: tuple[bool, CalamineSheet]) -> tuple[bool, float]:
        visible, sheet = candidate
        rows = sheet.to_python(nrows=HEAD_ROWS)
        filled = sum(cell != "" for row in rows for cell in row)
        return visible and filled > 0, filled * sheet.height / max(len(rows), 1)

    candidates = (
        (sheet.visible == SheetVisibleEnum.Visible, book.get_sheet_by_name(sheet.name))
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    )
    return max(candidates, key=fullness)[1]


def _block(rows: list[list[Any]], width: int, decimal: str) -> Grid:
    return grid_from_rows([[_text(cell, decimal) for cell in row] for row in rows], width)


def _text(cell: object, decimal: str) -> str:
    """A cell as a text file would hold it, so that both are judged by the same rules."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return spelled(cell).replace(".", decimal) if isinstance(cell, float) else str(cell)
