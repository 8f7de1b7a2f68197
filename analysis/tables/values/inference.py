"""Deciding what each column is: numbers, dates, a category or text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..notes import Notes
from ..options import MARK_NAMES, DateOrder, ReadOptions
from ..progress import Progress
from ..surveys.repeats import drop_summaries, join_repeated
from ..surveys.scales import put_in_order
from ..surveys.ticks import fill_tick_blocks
from . import dates
from .cells import EXACT_INTEGERS, MISSING, Cells, clean, matches
from .durations import read_durations
from .numerals import (
    BOUND,
    LEADING_ZERO,
    OTHER_MARK,
    SIGNS,
    DecimalGuess,
    Numerals,
    currencies,
    guess_decimal,
    may_be_labels,
    narrowed,
    scaled_amounts,
    surely_amounts,
)
from .slips import DATE_NAME, FEW_NUMBERS, UNIT, has_unit, is_scale, may_be_serial_dates, only_strays_besides
from .words import read_words

# Texts still to be understood, numbers still to be checked for gap markers, or a finished column.
RawColumn: TypeAlias = Cells | np.ndarray | pd.Series

MARKED_MISSING = "Read {values} marked {examples} as missing, in {columns}."
_MOST_KEPT_SPELLINGS = 10_000


@dataclass
class ColumnReader:
    """Reads the columns of one table under the conventions that they share."""

    options: ReadOptions = field(default_factory=ReadOptions)
    notes: Notes = field(default_factory=Notes)
    decimal: DecimalGuess = field(default_factory=lambda: DecimalGuess(".", False, {}))
    day_first_locale: bool = False
    date_order_used: DateOrder | None = None
    progress: Progress = field(default_factory=Progress)
    labels: dict[str, str] = field(default_factory=dict)
    tick_blocks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    joins: bool = True  # whether repeats and summaries become part of a multi-select
    unjoined: pd.DataFrame | None = None
    untidied: dict[str, tuple[pd.Series, pd.Series]] = field(default_factory=dict)
    keep_cells: bool = False
    written: dict[str, pd.Series] = field(default_factory=dict)

    @property
    def markers(self) -> tuple[str, ...]:
        return MISSING if self.options.missing is None else self.options.missing

    @cached_property
    def _numeric_markers(self) -> dict[str, float]:
        """Markers such as -999, which stand for a gap however the number is written."""
        numbers = Numerals.of(pa.array(self.markers, pa.string())).values(self.decimal.mark)
        return {marker: number for marker, number in zip(self.markers, numbers, strict=True) if not np.isnan(number)}

    def settle_decimal(self, first_cells: Sequence[Sequence[str]], separator: str | None) -> None:
        """Fix the file's decimal mark from the first cells of each column, unless the caller gave it."""
        given = self.options.decimal
        self.decimal = DecimalGuess(given, True, {}) if given else guess_decimal(first_cells, separator)
        self.day_first_locale = separator == ";" or self.decimal.mark == ","
        if self.decimal.mark == ",":
            self.notes.add("Read numbers with a decimal comma.")

    def keep_labels(self, names: Sequence[str], labels: Sequence[str | None]) -> None:
        tidy = clean(pa.array([label or "" for label in labels], pa.large_string())).to_pylist()
        self.labels = {name: label for name, label in zip(names, tidy, strict=True) if label and label != name}

    def frame(self, columns: dict[str, RawColumn]) -> pd.DataFrame:
        """Empties `columns` as it goes, so that raw and finished columns are not all held at once."""
        orders, spelled = {}, {}
        for name, column in columns.items():
            if isinstance(column, Cells):
                if self.keep_cells and name not in self.written:
                    self.written[name] = column.as_text()
                if len(column.texts) <= _MOST_KEPT_SPELLINGS:
                    spelled[name] = (column.written or column).as_category()
                columns[name] = column = self._without_markers(name, column)
                if dates.mostly_dates(column.texts):
                    orders[name] = dates.possible_orders(column.texts)
        finished: dict[str, pd.Series] = {}
        for name in list(columns):
            self.progress.reach(0.8 + 0.2 * len(finished) / (len(finished) + len(columns)))
            finished[name] = self._column(name, columns.pop(name), orders)
        whole = dict(finished)
        if self.joins:
            join_repeated(finished, self.notes)
        self.tick_blocks = fill_tick_blocks(finished, self.labels, self.notes)
        if self.joins:
            self.tick_blocks = drop_summaries(finished, self.tick_blocks, self.notes)
        self.unjoined = pd.DataFrame(whole, copy=False) if len(finished) < len(whole) else None
        self.labels = {name: label for name, label in self.labels.items() if name in finished}
        ticks = {name: whole[name] for block in self.tick_blocks.values() for name in block if name in whole}
        put_in_order(finished, self.labels, self.notes)
        self.untidied = {name: (finished.get(name, given), given) for name, given in (spelled | ticks).items()}
        return pd.DataFrame(finished, copy=False)

    def _column(self, name: str, column: RawColumn, orders: Mapping[str, list[DateOrder]]) -> pd.Series:
        if isinstance(column, pd.Series):
            return column
        if isinstance(column, np.ndarray):
            return self._finish_numbers(name, column)
        if not column.filled:
            return self._finish_numbers(name, np.full(len(column.codes), np.nan))
        found = self._dates(name, column, orders) if name in orders else None
        if found is None:
            found = self._numbers(name, column)
        if found is None:
            found = self._durations(name, column)
        return read_words(name, column, self.notes) if found is None else found

    def _without_markers(self, name: str, cells: Cells) -> Cells:
        marked = pc.is_in(cells.texts, pa.array(self.markers, cells.texts.type)).to_numpy(zero_copy_only=False)
        if marked.any():
            self.notes.about(name, MARKED_MISSING, cells.count(marked), cells.examples(marked))
            cells = cells.without(marked)
        # Weka puts values in single quotes, and ="007" keeps a spreadsheet from dropping zeros.
        for wrapping in (r"^'([^']+)'$", r'^="([^"]+)"$'):
            if cells.filled and matches(cells.texts[:1], wrapping).all() and matches(cells.texts, wrapping).all():
                self.notes.about(name, "Removed the quotes around the values of {columns}.")
                return cells.respelled(pc.replace_substring_regex(cells.texts, wrapping, r"\1"))
        return cells

    def _durations(self, name: str, cells: Cells) -> pd.Series | None:
        found = read_durations(name, cells.texts)
        if found is None or not only_strays_besides(cells, ~np.isnan(found[0])):
            return None
        seconds, remark = found
        template = "Read the times in {columns} (as in {examples}) as seconds." + remark
        self.notes.about(name, template, examples=cells.examples(~np.isnan(seconds))[:1])
        self._remark_on_strays(name, cells, np.isnan(seconds), "times")
        return self._finish_numbers(name, cells.spread(seconds, np.nan))

    def _numbers(self, name: str, cells: Cells) -> pd.Series | None:
        if not matches(cells.texts, r"(?i)^\W*(\w{0,3}\W*\d|inf)|[^ -~]").any():
            return None
        unit = has_unit(cells)
        if (
            not unit
            and len(cells.texts) > 1000
            and Numerals.of(scaled_amounts(cells.texts[:1000])[0]).numeric.mean() < 0.2
        ):
            return None
        texts, factors = scaled_amounts(cells.texts)
        amounts = texts is not cells.texts
        if amounts and may_be_labels(cells.texts):
            template = "Kept {examples} in {columns} as labels. If they are amounts, change the kind to number."
            self.notes.about(name, template, examples=cells.examples(factors > 1))
            return None
        numerals = Numerals.of(pc.replace_substring_regex(texts, UNIT, "") if unit and not amounts else texts)
        if numerals.numeric.any() and not numerals.numeric.all():
            if is_scale(cells, numerals.numeric):
                return None
            numerals = self._with_bounds(name, cells, numerals)
        proven = self.options.decimal or numerals.proven_mark()
        mark = proven or self.decimal.mark
        numeric = numerals.fits[mark] if self.options.decimal else numerals.numeric
        if not only_strays_besides(
            cells, numeric, surely_values=bool((factors > 1).any()) and surely_amounts(cells.texts)
        ):
            return None

        if not matches(cells.texts, r"[^-\d]")[numeric].any():
            if matches(cells.texts, LEADING_ZERO).any():
                self.notes.about(name, "Kept the codes in {columns} as labels, because of their leading zeros.")
                return None
            if (np.abs(numerals.values(mark)) >= EXACT_INTEGERS).any():
                return self._long_integers(name, cells)

        if not proven and not self.decimal.proven and numerals.ambiguous.any():
            self.remark_on_ambiguous_number(name, cells.examples(numerals.ambiguous)[0])
        if mark != self.decimal.mark:
            self.notes.about(name, f"Read {{columns}} with a decimal {MARK_NAMES[mark]}.")
        if signed := cells.examples(numeric & matches(cells.texts, UNIT if unit and not amounts else SIGNS)):
            template = "Dropped the currency, percent or unit signs in {columns} (as in {examples})."
            self.notes.about(name, template, examples=signed[:1])
            if len(mixed := currencies(cells.texts.filter(numeric))) > 1:
                template = "Found a mix of currencies ({examples}) in {columns}. Convert them to one, or leave it out."
                self.notes.about(name, template, examples=mixed)
        values = numerals.values(mark)
        if (other := numeric & ~numerals.fits[mark]).any():
            template = "Read {values} in {columns} with the other decimal mark ({examples})."
            self.notes.about(name, template, cells.count(other), cells.examples(other))
            values = np.where(other, numerals.values(OTHER_MARK[mark]), values)
        if amounts:
            shortened = cells.examples(numeric & matches(cells.texts, r"\d ?[^\W\d]|\+$"))
            self.notes.about(name, "Read amounts such as {examples} in {columns} as numbers.", examples=shortened[:1])
            values = np.where(factors > 1, (values * factors).round(6), values)
        self._remark_on_strays(name, cells, ~numeric, "numbers")
        return self._finish_numbers(name, cells.spread(values, np.nan))

    def _with_bounds(self, name: str, cells: Cells, numerals: Numerals) -> Numerals:
        """Among many different numbers, "<0.5" and "90 or older" count as the number that they name."""
        bounds = ~numerals.numeric & matches(cells.texts, BOUND)
        if not bounds.any() or numerals.numeric.sum() <= max(FEW_NUMBERS, 4 * bounds.sum()):
            return numerals
        template = "Read {values} such as {examples} in {columns} as the limit that they name."
        self.notes.about(name, template, cells.count(bounds), cells.examples(bounds))
        limits = pc.replace_substring_regex(cells.texts, BOUND, r"\1\2")
        return Numerals.of(pc.if_else(pa.array(bounds), limits, numerals.bare))

    def _long_integers(self, name: str, cells: Cells) -> pd.Series | None:
        try:
            if cells.filled == len(cells.codes):
                return pd.Series(cells.spread(cells.texts.cast(pa.int64()).to_numpy(), 0))
        except pa.ArrowInvalid:
            pass
        self.notes.about(name, "Kept the codes in {columns} as labels, because numbers would lose digits.")
        return None

    def _finish_numbers(self, name: str, values: np.ndarray) -> pd.Series:
        for marker, number in self._numeric_markers.items():
            marked = values == number
            if marked.any():
                self.notes.about(name, MARKED_MISSING, int(marked.sum()), [marker])
                values = np.where(marked, np.nan, values)
        values = narrowed(values)
        if values.dtype == np.float64 and not np.isfinite(values).all():
            if infinite := int(np.isinf(values).sum()):
                self.notes.about(name, "Found infinity in {columns} ({values}).", infinite)
            if np.isnan(values).all():
                self.notes.about(name, "Found no values in {columns}.")
        if re.search(DATE_NAME, name) and may_be_serial_dates(values):
            template = "The numbers in {columns} may stand for dates. If so, change the kind to date."
            self.notes.about(name, template)
        return pd.Series(values, copy=False)

    def _dates(self, name: str, cells: Cells, orders: Mapping[str, list[DateOrder]]) -> pd.Series | None:
        order, sure = self._date_order(name, cells, orders)
        values = dates.parse_dates(cells.texts, order)
        failed = np.isnat(values)
        if not only_strays_besides(cells, ~failed):
            if self.options.date_order and orders[name] and order not in orders[name]:
                template = f"The values of {{columns}} are not dates with the {dates.ORDER_NAMES[order]}. "
                self.notes.about(name, template + "Check the date order.")
            return None
        if orders[name]:
            self.date_order_used = self.date_order_used or order
            template = f"Read the dates in {{columns}} {dates.ORDER_NAMES[order]}."
            if not sure:
                template += " They are ambiguous ({examples}): if that is wrong, set the date order."
            self.notes.about(name, template, examples=cells.examples(dates.needs_order(cells.texts))[-1:])
        if matches(cells.texts[:200], dates.ZONED).any():
            self.remark_on_time_zone(name)
        self._remark_on_strays(name, cells, failed, "dates")
        return pd.Series(cells.spread(values, "NaT"))

    def _date_order(self, name: str, cells: Cells, orders: Mapping[str, list[DateOrder]]) -> tuple[DateOrder, bool]:
        """The order, and whether the caller, the column or the other columns settle it."""
        if self.options.date_order:
            return self.options.date_order, True
        if len(orders[name]) == 1:
            return orders[name][0], True
        elsewhere = {possible[0] for possible in orders.values() if len(possible) == 1} & set(orders[name])
        if len(elsewhere) == 1:
            return elsewhere.pop(), True
        first = cells.texts[:200]
        if matches(first, r"^\d+/0?1/").all() != matches(first, r"^0?1/").all():  # the first of each month
            return "dmy" if matches(first, r"^0?1/").all() else "mdy", False
        return "dmy" if self.day_first_locale or not matches(first, "/").any() else "mdy", False

    def remark_on_ambiguous_number(self, name: str, example: str) -> None:
        self.notes.about(
            name,
            "Numbers such as {examples} in {columns} are ambiguous. They were read with a decimal "
            f"{MARK_NAMES[self.decimal.mark]}: if that is wrong, set the decimal mark.",
            examples=[example],
        )

    def remark_on_time_zone(self, name: str) -> None:
        self.notes.about(name, "Kept the clock times in {columns} and dropped the time zone.")

    def _remark_on_strays(self, name: str, cells: Cells, strays: np.ndarray, kind: str) -> None:
        if strays.any():
            template = f"Turned {{values}} among the {kind} of {{columns}} into gaps ({{examples}})."
            self.notes.about(name, template, cells.count(strays), cells.examples(strays))
