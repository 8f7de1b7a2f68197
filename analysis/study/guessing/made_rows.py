"""Rows that oversampling made: SMOTE and its kin put each on the line between two rows of one class."""

from collections.abc import Hashable
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...running.run import Run
from ...tables import column_kind
from ..columns import column
from ..identifiers import identifying_columns
from ..settings import COLUMNS
from ..study import Study, result
from .between_rows import FEWEST_COLUMNS, GLANCE_ROWS, MOST_COLUMNS, Cloud

MOST_CLASSES, FEWEST_ROWS = 20, 20
MOST_GLANCED_COLUMNS, FEWEST_VALUES = 200, 10
# A class is oversampled if this share of its rows lies between two others, and that many times the share in another.
MADE_SHARE, CONTRAST = 0.15, 5
MOST_DECIMALS = 6


class Trial(NamedTuple):
    """`between` of the `tried` rows of a class lie between two others."""

    label: Hashable
    tried: int
    between: int

    @property
    def share(self) -> float:
        return self.between / (self.tried or 1)

    def stands_out_from(self, other: "Trial") -> bool:
        """One more row is granted to the other, since a few tried rows can show none by luck."""
        return self.share >= CONTRAST * (other.between + 1) / (other.tried + 1)


@result(*COLUMNS)
def oversampled_classes(study: Study, run: Run) -> tuple[Trial, ...]:
    sizes = column(study, study.settings.target).value_counts()
    if np.count_nonzero(sizes) > MOST_CLASSES or len(_measurements(study)) < FEWEST_COLUMNS:
        return ()
    found, sizes = [], sizes[sizes >= FEWEST_ROWS]
    for label, size in sizes.items():
        # Oversampling stops at about the size of a class that it leaves alone. That class shows what chance gives.
        peers = [other for other in sizes.index[sizes >= size / 2] if other != label]
        suspect = peers and (trial := _trial(study, run, label)).share >= MADE_SHARE
        if suspect and any(trial.stands_out_from(_trial(study, run, other)) for other in peers):
            found.append(trial)
    return tuple(found)


@result(*COLUMNS, kind="rows")
def made_rows(study: Study, run: Run) -> np.ndarray:
    """A flag for each row of the table."""
    target, trials = column(study, study.settings.target), oversampled_classes(study, run)
    made, untouched = np.zeros(len(target), bool), ~target.isin([trial.label for trial in trials]).to_numpy()
    for trial in trials:
        rows, values = _class_rows(study, trial.label)
        cloud = Cloud.of(values)
        # A mark tells made rows more surely than their lines do, if the rows without it show no oversampling.
        for marked in (_last_run(rows), _finer_digits(values, _values(study, np.flatnonzero(untouched)))):
            if MADE_SHARE <= marked.mean() < 1 and cloud.only(~marked).tried().mean() <= trial.share / 3:
                made[rows[marked]] = True
                break
        else:
            made[rows[cloud.between(run)]] = True
    return made


def _last_run(rows: np.ndarray) -> np.ndarray:
    """Oversamplers add a class's new rows in one block."""
    return rows[-1] - rows == np.arange(len(rows))[::-1]


def _finer_digits(values: np.ndarray, untouched: np.ndarray) -> np.ndarray:
    """The rows with more decimals than the other classes ever have."""

    def too_fine(numbers: np.ndarray, decimals: int) -> np.ndarray:
        # With room for a column that was once float32.
        return np.abs(numbers - numbers.round(decimals)) > 2e-7 * np.abs(numbers)

    marked = np.zeros(len(values), bool)
    for own, others in zip(values.T, untouched.T, strict=True):
        decimals = next((n for n in range(MOST_DECIMALS + 1) if not too_fine(others, n).any()), None)
        if decimals is not None:
            marked |= too_fine(own, decimals)
    return marked


@result(*COLUMNS)
def _trial(study: Study, run: Run, label: Hashable) -> Trial:
    values = _class_rows(study, label)[1]
    between = Cloud.of(values).tried() if len(values) >= FEWEST_ROWS else np.zeros(0, bool)
    return Trial(label, len(between), int(np.sum(between)))


def _class_rows(study: Study, label: Hashable) -> tuple[np.ndarray, np.ndarray]:
    """Their positions and measurements. A row with a gap was not made."""
    rows = np.flatnonzero(column(study, study.settings.target) == label)
    values = _values(study, rows)
    whole = ~np.isnan(values).any(axis=1)
    return rows[whole], values[whole]


def _values(study: Study, rows: np.ndarray) -> np.ndarray:
    values = np.array([column(study, name).to_numpy()[rows] for name in _measurements(study)], float).T
    # Numbers too large to square count as gaps.
    return np.where(np.abs(values) < 1e100, values, np.nan)


@result(*COLUMNS)
def _measurements(study: Study, run: Run) -> tuple[str, ...]:
    """The columns that are fine enough to show a line. Oversamplers copy categories and codes."""
    frame, skipped = study.table.frame, {study.settings.target, *identifying_columns(study)}
    numbers = (name for name in frame if name not in skipped and column_kind(column(study, name)) == "number")
    distinct = {}
    for name in islice(numbers, MOST_GLANCED_COLUMNS):
        glance = column(study, name).to_numpy()[:: len(frame) // GLANCE_ROWS + 1]
        if np.isfinite(glance).mean() >= 0.9 and (values := len(np.unique(glance))) >= FEWEST_VALUES:
            distinct[name] = values
    return tuple(sorted(distinct, key=lambda name: -distinct[name])[:MOST_COLUMNS])
