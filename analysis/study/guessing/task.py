"""Is the target a quantity, or do its numbers only name classes?"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...metrics import Task
from ...tables import column_kind
from ...tables.surveys.off_scale import is_other
from ..feature import Feature
from .name_words import words_of
from .rating_rule import is_rating

MOST_CODES, MOST_CODES_WITHOUT_EVIDENCE = 30, 10
ROWS_PER_CLASS = 5
MOST_ROWS = 5000
# Of all that tells the target's values apart in the other columns, the share that follows their order.
IN_ORDER, OUT_OF_ORDER = 0.7, 0.4
COUNT_WORDS = {
    "count", "counts", "n", "num", "nb", "number", "times", "claims", "accidents", "incidents", "faults", "failures",
    "defects", "errors", "visits", "calls", "cases", "deaths", "events", "complaints", "orders", "purchases",
    "admissions", "injuries", "crashes", "children", "kids", "arrests", "tickets", "returns", "numclaims",
}  # fmt: skip
# In a count of rare events, each value has at most this share of the rows of the one before.
THINNING = 0.35


class Guess(NamedTuple):
    task: Task
    unclear: bool = False


def guess_from_values(column: pd.Series) -> Guess:
    """Numbers are classes when they look like codes: two values, or 0 or 1 counting up to a few."""
    if column_kind(column) != "number":
        return Guess("classification")
    values = np.sort(column[np.isfinite(column)].unique())
    codes = 0 < len(values) <= MOST_CODES_WITHOUT_EVIDENCE and values[0] in (0, 1) and (np.diff(values) == 1).all()
    is_classes = len(values) == 2 or (codes and len(column) >= ROWS_PER_CLASS * len(values))
    return Guess("classification" if is_classes else "regression")


def guess_from_scale(column: pd.Series, steps: tuple[str, ...]) -> Guess:
    """As a number, the target would lose the rows that answered "Other"."""
    has_other = any(is_other(level) for level in column.cat.categories if level not in steps)
    return Guess("classification", unclear=True) if has_other else Guess("regression")


def guess_from_table(column: pd.Series, others: Iterable[Feature], *, knows_counts: bool = True) -> Guess:
    """Rows with neighbouring ratings are alike in the other columns. Rows with neighbouring labels are not."""
    if column_kind(column) != "number":
        return Guess("classification")
    rows = np.flatnonzero(np.isfinite(column))
    values = np.sort(column.iloc[rows].unique()).astype(float)
    if not 2 < len(values) <= MOST_CODES or (values % 1).any() or len(rows) < ROWS_PER_CLASS * len(values):
        return Guess("classification" if len(values) == 2 else "regression")
    if values[0] < -1 or values[0] > 3 or np.ptp(values) >= 1.5 * len(values):
        return Guess("regression")
    sizes = column.iloc[rows].value_counts().sort_index().to_numpy() * (knows_counts and values[0] == 0)
    if sizes.any() and COUNT_WORDS & set(words_of(str(column.name))):
        return Guess("regression")
    rows = np.random.default_rng(0).choice(rows, min(len(rows), MOST_ROWS), replace=False)
    in_order = _share_in_order(column.to_numpy(float)[rows], [_signals(other, rows) for other in others])
    if sizes.any() and (sizes[1:3] <= THINNING * sizes[:2]).all() and (sizes[3:] <= sizes[2]).all():
        # Labels can thin out too, but then their order means nothing.
        is_labels = in_order is not None and in_order <= OUT_OF_ORDER
        return Guess("classification") if is_labels else Guess("regression", unclear=len(values) == 3)
    skips = bool((np.diff(values) > 1).any()) and is_rating(values)
    if len(values) == 3:
        # Any three kinds can be put in some order.
        return Guess("classification" if values[0] <= 1 else "regression", (in_order or 0) >= IN_ORDER)
    if in_order is None:
        return Guess("regression" if len(values) > 4 or values[0] > 1 else "classification", is_rating(values))
    follows_order = in_order >= (IN_ORDER + OUT_OF_ORDER) / 2
    return Guess("regression" if follows_order else "classification", skips or OUT_OF_ORDER < in_order < IN_ORDER)


def _signals(feature: Feature, rows: np.ndarray) -> np.ndarray:
    if feature.is_ordered:
        return pd.Series(feature.numbers(rows)).rank(pct=True).fillna(0.5).to_numpy()[:, None]
    codes = feature.values[rows]
    return codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:8]


def _share_in_order(y: np.ndarray, signals: list[np.ndarray]) -> float | None:
    """The part of the spread between the values' rows that a straight trend takes. None if there is no spread."""
    X = np.hstack([np.empty((len(y), 0)), *signals])
    X = X[:, X.std(axis=0) > 0]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    _, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if len(sizes) < 3:
        return None
    ranks = pd.Series(y).rank().to_numpy()
    between = ((np.eye(len(sizes))[codes].T @ X) ** 2 / sizes[:, None]).sum(axis=0)
    trend = ((ranks - ranks.mean()) @ X) ** 2 / (len(y) * ranks.var())
    # By chance, each has one unit for each degree of freedom.
    telling = between > len(sizes) - 1 + 4 * np.sqrt(2 * (len(sizes) - 1))
    return float((trend[telling] - 1).sum() / (between[telling] - len(sizes) + 1).sum()) if telling.any() else None
