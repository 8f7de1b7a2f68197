"""What a report has besides its table: totals, footnotes and further tables."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..notes import counted, quoted
from ..values.cells import MISSING
from ..values.durations import CLOCK, seconds_of
from ..values.inference import ColumnReader
from ..values.numerals import Numerals
from .head import Head, Row

SPACE = " \t\r\n\f\xa0\0"
WINDOW = 50  # rows that are looked at on each side of a blank one, and at the end
_NEIGHBOURS = 20  # rows that a row of totals is first compared with
_MOST_SUMS = 5  # columns that are added up to test a row of totals
_MOST_BREAKS = 10  # blank stretches that are looked at, from each end
_EXCUSE = r"(?i)pending|refused|absent|closed|free|varies|error|(not?|see|ask|on|to be)\b.*"
_TOTAL = r"(?i)((grand |sub)?totals?|totale|totaal|sum|summe|gesamt|average|mean|合计|合計|итого)( \w+)?:?"


def trim_report(table: pa.Table, rows: np.ndarray, names: Row, reader: ColumnReader) -> np.ndarray:
    """`rows`, the positions of the rows that are not blank, without those that are no part of the table."""
    notes, decimal, all_rows = reader.notes, reader.decimal.mark, len(rows)
    if (given := reader.options.footer_rows) is not None:
        if given >= len(rows) > 0:
            raise InputError(f"The table has only {counted(len(rows), 'row')}. Set fewer footer rows.")
        if given:
            notes.add(f"Left out {counted(given, 'footer row')}, as set.")
        return rows[: len(rows) - given]
    breaks = (np.flatnonzero(np.diff(rows) > 1) + 1).tolist()
    for cut in sorted({*breaks[:_MOST_BREAKS], *breaks[-_MOST_BREAKS:]}):
        above, below = _cells(table, rows[max(cut - WINDOW, 0) : cut]), _cells(table, rows[cut : cut + WINDOW])
        is_footer = len(rows) - cut < WINDOW and cut in breaks[:5] and _are_remarks(above, below)
        if is_footer or starts_a_table(above, below, names):
            first = quoted([" ".join(filter(None, below[0]))])
            what = "of notes below the table" if is_footer else "below the table, where another table starts"
            advice = "" if is_footer else " To read that one, set the header row."
            notes.add(f"Left out {counted(len(rows) - cut, 'row')} {what} ({first}).{advice}")
            rows = rows[:cut]
            break
    if footer := _footer(table, rows, decimal):
        notes.add(f"Left out {counted(len(footer), 'row')} of totals or notes below the table ({quoted(footer)}).")
        rows = rows[: -len(footer)]
    for place, order in (("below", rows[::-1]), ("at the top of", rows)):
        if len(rows) > 5 and _adds_up(table, order, decimal):
            notes.add(f"Left out 1 row of totals {place} the table.")
            return rows[rows != order[0]]
    if len(rows) > 2 and (label := _total_label(*_cells(table, rows[: -WINDOW - 1 : -1]))):
        footer_rows = all_rows - len(rows) + 1
        notes.add(
            f"Kept the last row, {quoted([label])}, since its figures do not show it to be a total. "
            f"If it is one, set the footer rows to {footer_rows}."
        )
        notes.offers[f"Leave out the last row, {quoted([label])}, as a total"] = {"footer_rows": footer_rows}
    return rows


def _cells(table: pa.Table, rows: np.ndarray) -> list[Row]:
    span = table.slice(rows.min(), rows.max() + 1 - rows.min()).take(rows - rows.min()) if len(rows) else table[:0]
    return [[cell.strip(SPACE) for cell in row] for row in zip(*span.to_pydict().values(), strict=True)]


def starts_a_table(above: list[Row], below: list[Row], names: Row) -> bool:
    """Whether the rows below a blank one have a header of their own, perhaps under a title."""
    titles = next((index for index, row in enumerate(below[:6]) if sum(map(bool, row)) > 1), None)
    if titles is None or len(above) < 3 or len(below) < titles + 2:
        return False
    header, *body = below[titles : titles + 6]
    if list(filter(None, header)) == list(filter(None, names)) or header in above:
        return False
    first, both = Head(above), Head([*above, header, *body])
    at, width = len(above), min(len(first.of_values), len(both.of_values))
    if (both.word[at] != both.filled[at]).any() or (both.cells[:at] == both.cells[at])[:, both.word[at]].any():
        return False
    extents = [max(index for index, cell in enumerate(row) if cell) for row in (header, *body, *above)]
    own, others = extents[: len(body) + 1], extents[len(body) + 1 :]
    other_width = own[0] == max(own) and own[0] not in others and (len(body) > 1 or both.value[at + 1].any())
    over_values = int((both.word[at, :width] & first.of_values[:width]).sum())
    shares_a_name = bool(set(filter(None, header)) & set(names))
    # One word in a column of numbers may be a slip, unless it is capitalised as the names are.
    like_names = at >= 5 and all(cell[0].isupper() and not cell.isupper() for cell in header if cell)
    like_names &= not any(re.fullmatch(_EXCUSE, cell) for cell in header)
    return bool(other_width or (over_values and over_values + (titles > 0 or shares_a_name or like_names) > 1))


def _are_remarks(above: list[Row], below: list[Row]) -> bool:
    """Whether the last rows, set off by a blank one, are all sparse and begin with words."""
    usual = np.median([sum(map(bool, row)) for row in above])
    known = {cell for row in above for cell in row}
    starts = [next(filter(None, row)) for row in below]
    sparse = all(sum(map(bool, row)) <= usual / 2 for row in below)
    worded = sum(bool(re.search(r"[^\W\d]{2}.*[ :]|[ :].*[^\W\d]{2}|^[^\W\d]{4,}$", start)) for start in starts)
    return bool(sparse and len(above) > 1 and known.isdisjoint(starts) and 2 * worded >= len(below))


def _footer(table: pa.Table, positions: np.ndarray, decimal: str) -> list[str]:
    """The labels of the last rows, as far up as they are named totals, or lone lines from a footnote on."""
    rows = _cells(table, positions[-WINDOW:])
    labels: list[str] = []
    sure = 0
    for position in range(len(rows) - 1, 1, -1):
        (column, label), *others = [(column, cell) for column, cell in enumerate(rows[position]) if cell] or [(0, "")]
        is_total = bool(_total_label(*rows[position::-1])) and _is_summary(
            table, positions[: len(positions) - len(labels)], column, decimal
        )
        if others and not is_total:
            break
        labels.append(label)
        if is_total or _is_footnote(label, column, rows[:position]):
            sure = len(labels)
        elif not re.search(r"[^\W\d]", label):
            break
    return labels[:sure][::-1]


def _total_label(row: Row, *above: Row) -> str:
    """The row's only word, if it could name a total. But "Average" is also a rating, and "Mean Girls" a film."""
    (column, label), *others = [(column, cell) for column, cell in enumerate(row) if cell] or [(0, "")]
    is_new = all(label != other[column] for other in above)
    return label if re.fullmatch(_TOTAL, label) and is_new and not any(_is_word(cell) for _, cell in others) else ""


def _is_summary(table: pa.Table, rows: np.ndarray, label_column: int, decimal: str) -> bool:
    """Whether more than its label shows that the last of `rows` sums up the others."""
    *above, last = _cells(table, rows[-WINDOW:])
    figures = _figures(pa.array(last), decimal)
    head = Head(above)
    lacks_words = head.word[head.body].all(axis=0) & (np.array(last) == "")
    is_set_off = rows[-1] - rows[-2] > 1 and (len(rows) < 3 or rows[-2] - rows[-3] == 1)
    if head.of_values[label_column] or is_set_off or lacks_words.any() or sum(map(bool, last)) == 1:
        return True
    # Totals may stand below each other, and only the rows above them all were added up.
    first = len(rows) - 1 - sum(1 for _ in takewhile(lambda row: re.fullmatch(_TOTAL, row[label_column]), above[::-1]))
    fitting = []
    # A report may list only its largest rows, so a total can be more than their sum. "Total Recall" is a film.
    may_exceed = re.fullmatch(r"(?i)(?!average|mean)(grand )?\S+", last[label_column])
    for column in np.flatnonzero(np.isfinite(figures))[:_MOST_SUMS]:
        parts = _figures(table.column(int(column)).take(rows[:first]).combine_chunks(), decimal)
        parts, figure = parts[np.isfinite(parts)], figures[column]
        if len(parts) < 2:
            continue
        rounding = 0.51 / 10 ** len(last[column].partition(decimal)[2].rstrip("% €)"))
        with np.errstate(over="ignore", invalid="ignore"):
            if 0.999 * parts.sum() > parts.max() > 0 and 0.999 <= figure / parts.sum() < (
                np.inf if may_exceed else 1.001
            ):
                return True
            is_sum = np.isclose(figure, parts.sum(), 1e-3, rounding * (1 + np.sqrt(len(parts))))
            fits = is_sum or abs(figure - parts.mean()) < rounding
        if not (fits and figure in parts):  # any row might hold such a figure
            fitting.append(fits)
    return 2 * sum(fitting) > len(fitting)


def _adds_up(table: pa.Table, rows: np.ndarray, decimal: str) -> bool:
    """Whether the first of `rows` holds the sums of the others. One sum is enough if the row has no name."""
    candidate, *near = _cells(table, rows[:_NEIGHBOURS])
    unnamed = any(
        re.fullmatch(rf"{_TOTAL}|\W*", cell) and all(row[column] not in ("", cell) for row in near)
        for column, cell in enumerate(candidate[:3])
    ) and not any(_is_word(cell) and not re.fullmatch(_TOTAL, cell) for cell in candidate)
    texts = pa.array([cell for row in (candidate, *near) for cell in row])
    totals, *window = _numbers(texts, decimal).reshape(len(near) + 1, -1)
    needed = 1 if unnamed else np.clip(np.isfinite(totals).sum(), 2, 3)
    # The neighbours rule out most columns, which spares adding them up.
    sizes = np.abs(np.nan_to_num(window, posinf=0, neginf=0)) / len(near)
    possible = np.abs(totals) / len(near) > (sizes.max(axis=0) if unnamed else 0.99 * sizes.sum(axis=0))
    equal = beyond = 0
    for column in np.flatnonzero(possible)[:_MOST_SUMS] if possible.sum() >= needed else ():
        parts = np.nan_to_num(_numbers(table.column(int(column)).take(rows[1:]).combine_chunks(), decimal))
        with np.errstate(over="ignore", invalid="ignore"):
            ratio = totals[column] / (parts.sum() or np.nan) if np.count_nonzero(parts) > 3 else np.nan
        equal += abs(ratio - 1) < 1e-3
        beyond += 1 < ratio < 100 and parts.min() >= 0  # a report may list only its largest rows
    return bool(equal >= needed or (unnamed and beyond > 1 and len(rows) > 10))


def _numbers(texts: pa.Array, decimal: str) -> np.ndarray:
    return Numerals.of(pc.utf8_trim_whitespace(texts)).values(decimal)


def _figures(texts: pa.Array, decimal: str) -> np.ndarray:
    """Numbers, and the seconds of durations."""
    return np.fmin(_numbers(texts, decimal), seconds_of(pc.utf8_trim_whitespace(texts), CLOCK))


def _is_word(cell: str) -> bool:
    return cell not in MISSING and bool(re.match(r"[^\W\d]{4}", cell))


def _is_footnote(cell: str, column: int, above: Sequence[Row]) -> bool:
    """A lone remark under rows that are fuller, rather than a row with only its first value."""
    full = [row for row in above if sum(map(bool, row)) > 1]
    if len(full) <= len(above) / 2 or column > min(next(i for i, text in enumerate(row) if text) for row in full):
        return False
    if cell.startswith(("```", "#", "*", "(", "©", "\x1a")) or re.match(r"[^\W\d][\w ]*: ", cell):
        return cell not in MISSING and not any(row[column][:1] == cell[0] and not cell[0].isalpha() for row in full)
    return cell.count(" ") > max(row[column].count(" ") for row in full) + 1
