"""The target column, as classes or as a number."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..metrics import Task
from ..tables import column_kind, convert
from ..tables.limits import MAX_CLASSES
from ..text import listing

MIN_CLASS_ROWS = 3
MOST_CODED_CLASSES = 10
YES_WORDS = {"1", "yes", "y", "true"}


@dataclass(frozen=True)
class Outcome:
    """`values` has one entry per table row: a class code or a number. Only `usable` rows hold one."""

    task: Task
    values: np.ndarray
    usable: np.ndarray
    missing: int
    classes: tuple[str, ...] = ()
    rare_classes: tuple[tuple[str, int], ...] = ()
    # Numbers are divided by this power of ten: trees treat a tiny spread as none.
    unit: float = 1.0

    def class_shares(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.values[rows], minlength=len(self.classes)) / len(rows)

    def constant_guess(self, learn_from: np.ndarray, n: int) -> np.ndarray:
        """The best prediction that ignores every column, for `n` rows."""
        if self.classes:
            return np.tile(self.class_shares(learn_from), (n, 1))
        return np.full(n, self.values[learn_from].mean())

    def squared_errors(self, rows: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        if self.classes:
            return ((predictions - np.eye(len(self.classes))[self.values[rows]]) ** 2).sum(axis=1)
        return (predictions - self.values[rows]) ** 2

    def skill(self, rows: np.ndarray, predictions: np.ndarray, learn_from: np.ndarray) -> float:
        """The share of a constant guess's squared error that the predictions remove."""
        guessing = self.squared_errors(rows, self.constant_guess(learn_from, len(rows))).mean()
        return float(1 - self.squared_errors(rows, predictions).mean() / guessing) if guessing else 0.0

    def class_index(self, wanted: str | None) -> int:
        """The class to speak of: the one asked for, else a "yes", else the rarest."""
        if wanted in self.classes:
            return self.classes.index(wanted)
        yes = [index for index, name in enumerate(self.classes) if name.casefold() in YES_WORDS]
        return yes[0] if yes else int(self.class_shares(np.flatnonzero(self.usable)).argmin())


def guess_task(column: pd.Series) -> Task:
    """Numbers are classes only when they look like codes: two values, or 0 or 1 counting up to a few."""
    if column_kind(column) != "number":
        return "classification"
    values = np.sort(column[np.isfinite(column)].unique())
    codes = 0 < len(values) <= MOST_CODED_CLASSES and values[0] in (0, 1) and (np.diff(values) == 1).all()
    return "classification" if len(values) == 2 or (codes and len(column) >= 5 * len(values)) else "regression"


def read_outcome(column: pd.Series, task: Task | None) -> Outcome:
    name, kind = column.name, column_kind(column)
    if kind == "date":
        raise InputError(f'The target "{name}" holds dates. Choose a column of numbers or classes.')
    if kind == "number":
        column = column.where(np.isfinite(column))
    if column.nunique() < 2:
        state = "is empty" if column.isna().all() else "has the same value in every row"
        raise InputError(f'The target "{name}" {state}, so there is nothing to explain. Choose another.')
    return _classes(column) if (task or guess_task(column)) == "classification" else _numbers(column)


def _numbers(column: pd.Series) -> Outcome:
    try:
        values = convert(column, "number").to_numpy(float)
    except InputError:
        raise InputError(f'The target "{column.name}" holds no numbers. Set the task to classes.') from None
    usable = np.isfinite(values)
    spread = np.ptp(values[usable] / 2)
    if not spread:
        raise InputError(f'The target "{column.name}" holds only one number. Set the task to classes.')
    unit = 1.0 if 1e-3 <= spread <= 1e15 else 10.0 ** np.floor(np.log10(spread))
    return Outcome("regression", np.where(usable, values / unit, 0.0), usable, int((~usable).sum()), unit=unit)


def _classes(column: pd.Series) -> Outcome:
    name = column.name
    if (distinct := column.nunique()) > MAX_CLASSES:
        cure = "Set the task to a number" if column_kind(column) == "number" else "Choose another target"
        raise InputError(
            f'The target "{name}" has {distinct:,} distinct values, and the limit is {MAX_CLASSES} classes. {cure}.'
        )
    labels = convert(column, "category")
    sizes = labels.value_counts(sort=False)
    kept = sizes.index[sizes >= MIN_CLASS_ROWS]
    rare = sizes[(sizes > 0) & (sizes < MIN_CLASS_ROWS)]
    if len(kept) < 2:
        raise InputError(
            f'The target "{name}" needs two classes with at least {MIN_CLASS_ROWS} rows each. '
            f"Too small: {listing(list(rare.index))}. Add rows, or choose another target or task."
        )
    codes = labels.cat.set_categories(list(kept)).cat.codes.to_numpy(np.int32)
    rare_classes = tuple((str(label), int(size)) for label, size in rare.items())
    return Outcome("classification", codes, codes >= 0, int(labels.isna().sum()), tuple(kept), rare_classes)
