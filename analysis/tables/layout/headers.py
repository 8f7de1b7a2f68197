"""Where the table starts: titles, a header of one or more rows, and the rows of notes under it."""

import re
from dataclasses import dataclass, field, replace
from itertools import dropwhile, takewhile

import numpy as np

from ...errors import InputError
from ..notes import Notes, counted, quoted
from .footers import starts_a_table
from .head import RULE, Head, Row

# What a survey tool writes under a question that has no options.
_NO_OPTION = r"(?i)(open-ended )?response|answer|antwort|réponse|respuesta"
_TYPE = (
    r"(?i)[cdst]|discrete|continuous|nominal|ordinal|scale|categor(y|ical)|factor|binary|bool(ean)?|logical|object"
    r"|num(eric|ber)?|real|double|(u?int|float)\d*|(big|small)?int(eger)?|(decimal|numeric|n?(var)?char)(\(.*\))?"
    r"|str(ing)?|text|character|date|time|datetime.*|timestamp|<\w{3,4}>"
)
_ROLE = r"(?i)[cimw]|class|meta|ignore|weight|target|label|feature|input|output|predictor|id|key|none"
_COLUMN_NUMBER = r"(?i)[(\[-]?(?:(?:col(?:umn)?|sp(?:alte)?|гр)\.? ?)?(\d+)[)\].-]?(?: ?=.*)?"


@dataclass(frozen=True)
class Layout:
    header_row: int  # counted from 1; 0 if there is none
    names: Row
    first_data: int  # counted from 0
    labels: Row = field(default_factory=list)
    titles: list[Row] = field(default_factory=list)  # the filled rows above the header
    is_ruled: bool = False  # a line is drawn above or below the header


def find_layout(rows: list[Row], header_row: int | None, notes: Notes) -> Layout:
    """`rows` are the file's first rows, blank ones included, with their cells stripped."""
    if not any(map(any, rows)):
        raise InputError("The file is empty. Check the export that made it.")
    if header_row == 0:
        return Layout(0, [], 0)
    if header_row is not None and (header_row > len(rows) or not any(rows[header_row - 1])):
        raise InputError(f"Row {header_row} is empty or past the end. Set the header row to another.")

    layout = _around_column_numbers(rows, header_row, notes) or _layout(rows, header_row, notes)
    if not layout.header_row:
        return layout
    above, beside = rows[: layout.header_row - 1], rows[max(layout.header_row - 2, 0) : layout.first_data]
    is_ruled = any(re.fullmatch(RULE, "".join(row)) for row in beside)
    return replace(layout, titles=list(filter(any, above)), is_ruled=is_ruled)


def _around_column_numbers(rows: list[Row], header_row: int | None, notes: Notes) -> Layout | None:
    """A row that counts the columns is no part of the names, if the rows above it make a header without it."""
    candidates = range(header_row or 1, min(len(rows) - 1, (header_row or 0) + 30))
    at = next((at for at in candidates if _counting_cells(rows[at])), None)
    if at is None or not _are_column_numbers(Head(rows), at):
        return None
    others = rows[:at] + rows[at + 1 :]
    trial = _layout(others, header_row, Notes())
    if not (0 < trial.header_row <= at <= trial.first_data and 2 * sum(map(bool, trial.names)) > len(trial.names)):
        return None
    layout = _layout(others, header_row, notes)
    notes.add(f"Left out 1 row of column numbers below the header ({quoted(filter(None, rows[at]))}).")
    return replace(layout, first_data=layout.first_data + 1)


def _layout(rows: list[Row], header_row: int | None, notes: Notes) -> Layout:
    head = Head(rows)
    top = header_row - 1 if header_row else head.first_row_of_table()
    if not header_row and head.filled[:top].any(axis=1).sum() > max(8, head.filled[top:].any(axis=1).sum()):
        first = Head(rows[:top]).first_row_of_table()  # so many titles may be the main table, above a wider one
        top = first if _end_of_table(rows, first) <= top else top
    if (end := _end_of_table(rows, top)) < len(rows):
        head = Head(rows[:end])
    if not header_row and top > 0 and _holds_options(head, top):
        top -= 1
    if titles := [" ".join(filter(None, row)) for row in rows[:top] if any(row)]:
        notes.add(f"Left out {counted(len(titles), 'row')} above the table ({quoted(titles, 2)}).")
    if _holds_options(head, top + 1):
        notes.add("Joined the two rows of the header, as question and option.")
        return Layout(top + 1, _joined(*head.cells[top : top + 2].tolist()), top + 2)
    if not header_row and not head.is_header(top):
        notes.add("Found no header, so the columns are numbered. If there is one, set the header row.")
        return Layout(0, [], top)
    return _below_header(head, top, notes)


def _end_of_table(rows: list[Row], top: int) -> int:
    """A second table must not sway the guesses about the first."""
    filled = [index for index in range(top + 1, len(rows)) if any(rows[index])]
    table = [rows[index] for index in filled]
    cuts = [cut for cut in range(1, len(filled)) if filled[cut] - filled[cut - 1] > 1][:5]
    return next((filled[cut] for cut in cuts if starts_a_table(table[:cut], table[cut:], rows[top])), len(rows))


def _below_header(head: Head, top: int, notes: Notes) -> Layout:
    names, labels, row = head.rows[top], Row(), top + 1
    while row < min(top + 5, len(head.rows) - 1) and head.filled[row].any():
        if kind := next((kind for kind, rule in _NOT_DATA.items() if rule(head, row)), None):
            notes.add(f"Left out 1 row of {kind} below the header ({quoted(filter(None, head.rows[row]))}).")
        elif labels and head.is_new(row).all() and head.misfits(row).sum() >= max(2, len(labels) / 2):
            notes.add(f"Left out a third row of the header ({quoted(head.rows[row])}).")
        elif not labels and _holds_labels(head, row):
            labels = head.rows[row]
            notes.add(f"Took the row below the header for labels ({quoted(filter(None, labels), 2)}).")
        else:
            break
        row += 1
    return Layout(top + 1, names, row, labels)


def _holds_options(head: Head, row: int) -> bool:
    """Whether the row holds the options of the questions above it, each of which may span several columns."""
    if row >= len(head.rows) - 1 or head.filled[row - 1].sum() < 2 or head.cells[row - 1, 0].endswith(":"):
        return False
    upper, lower, below = head.cells[row - 1], head.cells[row], head.cells[row + 1 :]
    continued = head.filled[row] & ~head.filled[row - 1] & (np.cumsum(head.filled[row - 1]) > 0)
    continued[1:] |= (upper[1:] == upper[:-1]) & (upper[1:] != "")
    spanned = continued | np.append(continued[1:], False)
    fillers = np.array([bool(re.fullmatch(_NO_OPTION, cell)) for cell in lower]) & head.is_new(row)
    ticks = head.filled[row] & spanned & ((below == lower) | (below == "")).all(axis=0) & (below == "").any(axis=0)
    if (head.value[row] & ~ticks).any() or (head.misfits(row) | fillers | ticks).sum() < 2:
        return False
    if not fillers.any() and (not continued.any() or _are_types(head, row) or head.has_unit_words(row)):
        return False
    # Under mere group names, a full row of different names needs no more.
    names = lower[head.filled[row] | head.filled[row - 1]].tolist()
    is_complete = all(names) and len(set(names)) == len(names)
    return bool(fillers.any() or ticks.any() or not is_complete or any(cell.endswith("?") for cell in upper))


def _joined(questions: Row, options: Row) -> Row:
    names, question = [], ""
    for own, option in zip(questions, options, strict=True):
        question = own or (question if option else "")
        adds_nothing = option == question or (question and re.fullmatch(_NO_OPTION, option))
        names.append(question if adds_nothing else " - ".join(filter(None, (question, option))))
    return names


def _holds_labels(head: Head, row: int) -> bool:
    """Whether the row words the names above it: it is unlike the data wherever that can be told."""
    if head.value[row].any() or len(set(head.cells[row][head.word[row]])) < 2:
        return False
    if row + 1 < len(head.rows) and _are_import_ids(head, row + 1):
        return True
    if (head.word[row] & ~head.is_new(row)).any():
        return False
    if head.of_values.any() and not head.word[row][head.of_values].any():
        return False
    misfits = head.misfits(row)
    is_worded = sum(" " in cell for cell in head.cells[row][misfits]) > max(1, misfits.sum() / 2)
    over_values = (misfits & head.of_values).sum()
    return bool(is_worded or head.of_values[head.word[row]].all() or over_values > max(2, head.of_values.sum() - 1))


def _all_match(head: Head, row: int, pattern: str) -> bool:
    return all(re.fullmatch(pattern, cell) for cell in head.cells[row] if cell)


def _are_import_ids(head: Head, row: int) -> bool:
    return bool(head.filled[row].any()) and _all_match(head, row, r"""\{["']ImportId["'].*""")


def _are_types(head: Head, row: int) -> bool:
    if head.value[row].any() or not head.misfits(row).any() or head.filled[row].sum() < 2:
        return False
    # In place of a type, Orange may list a column's levels.
    return all(
        re.fullmatch(_TYPE, cell) or (" " in cell and column[-1] in cell.split() and cell not in column)
        for cell, *column in head.cells[row : row + 4].T.tolist()
        if cell
    )


def _are_roles(head: Head, row: int) -> bool:
    is_new = (head.is_new(row) == head.word[row]).all() and head.word[row].any()
    return bool(is_new and _all_match(head, row, _ROLE) and (_are_types(head, row - 1) or head.misfits(row).any()))


def _counting_cells(row: Row) -> list[str]:
    """The cells that count up from 0 or 1, after any that are lettered. Empty for any other row."""
    cells = [cell for cell in row if cell]
    numbered = list(dropwhile(lambda cell: len(cell) == 1 and cell.isalpha(), cells))
    found = takewhile(bool, (re.fullmatch(_COLUMN_NUMBER, cell) for cell in numbered))
    numbers = [match[1] for match in found if match]
    counts = len(numbers) > 2 and numbers in ([str(first + n) for n in range(len(numbered))] for first in (0, 1))
    return numbered if counts else []


def _are_column_numbers(head: Head, row: int) -> bool:
    """The same numbers could be a row of data, unless they are out of place in their columns."""
    cells, below = head.cells[row, head.filled[row]], head.cells[row + 1 :, head.filled[row]]
    small = np.array([[bool(re.fullmatch(r"\d?\d?|\w", cell)) for cell in line] for line in below])
    of_words = (head.word[row + 1 :] == head.filled[row + 1 :]).all(axis=0) & head.word[row + 1 :].any(axis=0)
    foreign = ~small.any(axis=0) & (len(below) >= 5)
    among_letters = head.word[row, head.filled[row]] & (small & (below != "")).any(axis=0)
    is_long = len(_counting_cells(head.rows[row])) > 7 and not (below == cells).all(axis=1).any()
    among_words = (of_words[head.filled[row]] & ~among_letters).any()
    return bool(len(cells) and ("(" in cells[-1] or among_words or foreign.mean() > 0.5 or is_long))


def _are_units(head: Head, row: int) -> bool:
    if head.value[row].any() or (head.word[row] & ~head.is_new(row) & ~head.of_values).any():
        return False
    # Units that are not known by name are short, and only columns of numbers have them.
    words = head.cells[row][head.word[row]]
    unknown = len(set(words)) > 1 and head.of_values[head.word[row]].all()
    return head.has_unit_words(row) or bool(unknown and max(map(len, words)) < 12)


_NOT_DATA = {
    "import IDs": _are_import_ids,
    "types": _are_types,
    "roles": _are_roles,
    "dashes": lambda head, row: _all_match(head, row, r"[-=_+: ]+"),
    "units": _are_units,
}
