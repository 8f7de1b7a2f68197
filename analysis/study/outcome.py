"""The target column, as classes or as a number."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import skew

from ..errors import InputError
from ..metrics import METRICS, RowMeanMetric, Task
from ..tables import column_kind, convert
from ..tables.limits import MAX_CLASSES
from ..text import listing, quantity
from .guessing.rating_rule import points_of
from .time_at_risk.watch import Watch

MIN_CLASS_ROWS = 3
# Past this many spreads from zero, squares of the target lose the digits that tell its values apart.
FAR_FROM_ZERO = 1e5
LONG_TAIL_SKEW = 2.0
YES_WORDS = {"1", "yes", "y", "true"}
TOP = "top: "


@dataclass(frozen=True)
class Outcome:
    """`values` has one entry per table row: a class code or a number. Only `usable` rows hold one."""

    task: Task
    values: np.ndarray
    usable: np.ndarray
    missing: int
    classes: tuple[str, ...] = ()
    rare_classes: tuple[tuple[str, int], ...] = ()
    # A number's value is (its logarithm, if `log_shift` is set; less `offset`) over `unit`.
    unit: float = 1.0
    offset: float = 0.0
    log_shift: float | None = None
    # The names of the steps, where the number is a place on an ordered scale, counted from 1.
    steps: tuple[str, ...] = ()
    # How much each table row counts. None if all count the same.
    weights: np.ndarray | None = None
    # The number is for each unit of an exposure, which is in the weights.
    is_rate: bool = False
    # With a duration: the second class is an event within the horizon, and the weights make up for the rows lost.
    watch: Watch | None = None

    @property
    def skill_metric(self) -> RowMeanMetric:
        metric = METRICS["brier_skill" if self.classes else "r2"]
        assert isinstance(metric, RowMeanMetric)
        return metric

    @property
    def scale(self) -> str:
        return "plain" if self.log_shift is None else "log"

    def in_own_units(self, values: np.ndarray) -> np.ndarray:
        """From the model's numbers back to the table's."""
        values = values * self.unit + self.offset
        return values if self.log_shift is None else np.maximum(np.exp(values) - self.log_shift, 0)

    def without_rows(self) -> "Outcome":
        none = np.empty(0, int)
        bare = replace(self, weights=self.weights_of(none), watch=self.watch and self.watch.at(none))
        return replace(bare, values=np.empty(0), usable=np.empty(0, bool))

    def weights_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.weights is None else self.weights[rows]

    def weights_or_ones(self, rows: np.ndarray) -> np.ndarray:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows]

    def seen(self, rows: np.ndarray | slice, index: int) -> np.ndarray:
        """What a pivot table would average: whether each row has the class `index`, or the table's own number."""
        return self.values[rows] == index if self.classes else self.in_own_units(self.values[rows])

    def mean(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Of `values`, which has an entry for each of the rows."""
        return np.average(values, axis=0, weights=self.weights_of(rows))

    def class_shares(self, rows: np.ndarray) -> np.ndarray:
        sizes = np.bincount(self.values[rows], self.weights_of(rows), len(self.classes))
        return sizes / sizes.sum()

    def constant_guess(self, learn_from: np.ndarray, n: int) -> np.ndarray:
        """The best prediction that ignores every column, for `n` rows."""
        if self.classes:
            return np.tile(self.class_shares(learn_from), (n, 1))
        return np.full(n, self.mean(learn_from, self.values[learn_from]))

    def squared_errors(self, rows: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        return self.skill_metric.row_term(self.values[rows], predictions)

    def guessing_error(self, rows: np.ndarray, learn_from: np.ndarray) -> float:
        return float(self.mean(rows, self.squared_errors(rows, self.constant_guess(learn_from, len(rows)))))

    def skill(self, rows: np.ndarray, predictions: np.ndarray, learn_from: np.ndarray) -> float:
        """The share of a constant guess's squared error that the predictions remove."""
        guessing = self.guessing_error(rows, learn_from)
        return float(1 - self.mean(rows, self.squared_errors(rows, predictions)) / guessing) if guessing else 0.0

    def class_index(self, wanted: str | None) -> int:
        """The class to speak of: the one asked for, else a "yes", else the rarest."""
        if self.watch:
            return 1
        if wanted in self.classes:
            return self.classes.index(wanted)
        yes = [at for at, name in enumerate(self.classes) if is_yes(name)]
        shares = self.class_shares(np.flatnonzero(self.usable))
        return yes[0] if yes else int(np.where(shares > 0, shares, np.inf).argmin())


def is_yes(name: str) -> bool:
    """Of a class."""
    return name.casefold() in YES_WORDS or name.startswith(TOP)


def read_outcome(
    column: pd.Series,
    task: Task,
    steps: tuple[str, ...] = (),
    scale: str | None = "plain",
    top_boxes: int | None = None,
) -> Outcome:
    """`steps` are those of an ordered scale. With no `scale`, a long tail chooses the logarithm."""
    name, kind = column.name, column_kind(column)
    if kind == "date":
        raise InputError(f'The target "{name}" holds dates. Choose a column of numbers or classes.')
    if steps and (top_boxes or task == "regression"):
        column = pd.Series(pd.Index(steps).get_indexer(column) + 1.0, name=name).replace(0, np.nan)
    elif kind == "number":
        column = column.where(np.isfinite(column))
    if column.nunique() < 2:
        state = "is empty" if column.isna().all() else "has the same value in every row"
        raise InputError(f'The target "{name}" {state}, so there is nothing to explain. Choose another.')
    if top_boxes:
        return _classes(_top_against_rest(column, steps, top_boxes))
    return _classes(column) if task == "classification" else replace(_numbers(column, scale), steps=steps)


def _top_against_rest(column: pd.Series, steps: tuple[str, ...], boxes: int) -> pd.Series:
    if column_kind(column) != "number":
        raise InputError(f'Top boxes need a rating, and "{column.name}" has no order. Order its levels first.')
    values = np.arange(1, len(steps) + 1) if steps else points_of(column.to_numpy(float))
    if boxes >= len(values):
        raise InputError(f'"{column.name}" has {len(values)} steps, so at most {len(values) - 1} can be top boxes.')
    names = steps[-boxes:] if steps else [quantity(value) for value in values[-boxes:]]
    top = TOP + (" or ".join(names) if boxes <= 2 else f"{names[0]} to {names[-1]}")
    if not (column >= values[-boxes]).any():
        raise InputError(f'In "{column.name}", nobody chose {listing(names)}. Take more top boxes.')
    codes = np.where(column.isna(), -1, column >= values[-boxes])
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(["the rest", top])), name=column.name)


def _numbers(column: pd.Series, scale: str | None) -> Outcome:
    try:
        values = convert(column, "number").to_numpy(float)
    except InputError:
        raise InputError(f'The target "{column.name}" holds no numbers. Set the task to classes.') from None
    usable, shift = np.isfinite(values), None
    if not np.ptp(values[usable] / 2):
        raise InputError(f'The target "{column.name}" holds only one number. Set the task to classes.')
    if scale == "log" or (scale is None and has_long_tail(values[usable])):
        if values[usable].min() < 0:
            raise InputError(f'"{column.name}" has values below zero, which a log scale cannot hold. Keep it plain.')
        shift = _log_shift(values[usable])
        values = np.log(values + shift)
    spread, middle = np.ptp(values[usable] / 2), np.median(values[usable][:10_000])
    offset = float(middle) if abs(middle) > FAR_FROM_ZERO * spread else 0.0
    # Trees treat a tiny spread as none.
    unit = 1.0 if 1e-3 <= spread <= 1e15 else float(10.0 ** np.floor(np.log10(spread)))
    values = np.where(usable, (values - offset) / unit, 0.0)
    return Outcome("regression", values, usable, int((~usable).sum()), unit=unit, offset=offset, log_shift=shift)


def has_long_tail(values: np.ndarray) -> bool:
    """Judged without the very largest values, so that a wild one or two do not decide it."""
    if values.min() < 0:
        return False
    body = np.sort(values[:: len(values) // 100_000 + 1])
    body = body[: -max(3, len(body) // 200)]
    if len(np.unique(body)) <= 20:
        return False
    plain = skew((body - body[0]) / np.ptp(body))
    return bool(plain >= LONG_TAIL_SKEW and abs(skew(np.log(body + _log_shift(body)))) <= plain / 2)


def _log_shift(values: np.ndarray) -> float:
    """What is added first, so that a zero lies just below the small amounts and not at minus infinity."""
    return 0.0 if values.min() > 0 else float(np.quantile(values[values > 0], 0.05))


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
