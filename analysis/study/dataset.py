"""Which rows and columns of the table a study uses, and why the others are left out."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError, nearest_name_hint
from ..metrics import METRICS, Metric
from ..running.run import Run
from ..tables import column_kind, convert
from ..text import count, listing
from .encoding import Feature
from .identifiers import EMPTY, ID_NUMBER, ROW_COUNTER, tracks_target, why_unusable
from .outcome import MIN_CLASS_ROWS, Outcome, read_outcome
from .settings import ROW_ORDER, ROWS_AND_ROLES, Settings
from .study import Study, result

PROBES = ("random_cat", "random_num")
BY_CHOICE = "by choice"
MIN_ROWS = 8


@dataclass(frozen=True)
class Dataset:
    """`rows` are positions in the table. `columns` are the model's inputs, probes included."""

    outcome: Outcome
    rows: np.ndarray
    available_rows: int
    columns: tuple[str, ...]
    excluded: dict[str, str]
    duplicates_dropped: int
    undated: int

    @property
    def real_columns(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name not in PROBES)

    @property
    def sampled(self) -> bool:
        return len(self.rows) < self.available_rows

    @property
    def skill_metric(self) -> Metric:
        return METRICS["brier_skill" if self.outcome.classes else "r2"]

    def metric(self, settings: Settings) -> Metric:
        chosen = METRICS.get(settings.metric or "", self.skill_metric)
        if chosen.task != self.outcome.task:
            raise InputError(f"The metric {chosen.key} is for {chosen.task}, and this is {self.outcome.task}.")
        return chosen


def column(study: Study, name: str) -> pd.Series:
    """A column of the table, in the kind that the user chose for it."""
    return _converted(study, Run(), name) if name in dict(study.settings.kinds) else study.table.frame[name]


@result("kinds")
def _converted(study: Study, run: Run, name: str) -> pd.Series:
    return convert(study.table.frame[name], dict(study.settings.kinds)[name])


@result("kinds")
def unusable_columns(study: Study, run: Run) -> dict[str, str]:
    reasons = {name: why_unusable(column(study, name)) for name in study.table.frame}
    # A budget can look like an ID. Losing a real driver costs more than keeping an ID.
    return {
        name: why
        for name, why in reasons.items()
        if why and not (why == ID_NUMBER and tracks_target(column(study, name), column(study, study.settings.target)))
    }


@result(*ROWS_AND_ROLES)
def dataset(study: Study, run: Run) -> Dataset:
    settings, frame = study.settings, study.table.frame
    _check_roles(study)
    outcome = read_outcome(column(study, settings.target), settings.task)
    excluded = _excluded(study)
    columns = [name for name in frame if name != settings.target and name not in excluded]
    if not set(columns) - set(PROBES):
        reasons = listing([f'"{name}" ({why})' for name, why in excluded.items()], 3)
        raise InputError(
            f"No column is left to explain the target. Left out: {reasons}. Put one back, or add columns."
            if excluded
            else "The table has no column besides the target. Add columns, or check the separator."
        )
    if settings.probes:
        columns += [name for name in PROBES if name not in frame]

    undated = outcome.usable & _undated(study)
    rows = np.flatnonzero(outcome.usable & ~undated)
    before = len(rows)
    if settings.drop_duplicates:
        rows = rows[~pd.Series(row_hashes(study)[rows]).duplicated().to_numpy()]
    if len(rows) < MIN_ROWS:
        raise InputError(f"Only {count(len(rows), 'row')} can be used. At least {MIN_ROWS} are needed.")
    chosen = _sample(rows, outcome, settings)
    return Dataset(outcome, chosen, len(rows), tuple(columns), excluded, before - len(rows), int(undated.sum()))


def features(study: Study, names: tuple[str, ...] | None = None) -> list[Feature]:
    """The model's inputs, as views of the table."""
    return [
        Feature.of(column(study, name)) if name in study.table.frame else _probes(study)[name]
        for name in (dataset(study).columns if names is None else names)
    ]


def compared_columns(study: Study) -> list[str]:
    """What makes two rows differ. A row counter does not; a customer's ID does."""
    unusable = unusable_columns(study)
    return [name for name in study.table.frame if name == study.settings.target or unusable.get(name) != ROW_COUNTER]


@result("kinds")
def row_hashes(study: Study, run: Run) -> np.ndarray:
    """Equal for identical rows."""
    return pd.util.hash_pandas_object(study.table.frame[compared_columns(study)], index=False).to_numpy()


@result("seed")
def _probes(study: Study, run: Run) -> dict[str, Feature]:
    # A stream of its own: a simulated table made from the same seed must not equal its probes.
    random = np.random.default_rng([study.settings.seed, *b"probes"])
    n = len(study.table.frame)
    return {
        "random_cat": Feature("random_cat", "category", random.integers(3, size=n, dtype=np.int8), tuple("abc")),
        "random_num": Feature("random_num", "number", random.standard_normal(n, dtype=np.float32)),
    }


def check_names(study: Study, role: str, wanted: Iterable[str | None]) -> None:
    names = study.table.frame.columns
    for name in wanted:
        if name is not None and name not in names:
            raise InputError(f'There is no column "{name}" for {role}. {nearest_name_hint(name, names)}')


def _check_roles(study: Study) -> None:
    settings = study.settings
    named: dict[str, Iterable[str | None]] = {
        "the target": [settings.target],
        "exclude": settings.exclude,
        "include": settings.include,
        "kinds": dict(settings.kinds),
        "the split by group": [settings.group_by],
        "the split by time": [] if settings.time_by == ROW_ORDER else [settings.time_by],
    }
    for role, wanted in named.items():
        check_names(study, role, wanted)
    if settings.target in (settings.group_by, settings.time_by):
        raise InputError(f'"{settings.target}" is the target, so it cannot also split the rows.')


def _excluded(study: Study) -> dict[str, str]:
    settings = study.settings
    reasons: dict[str | None, str] = {
        name: why for name, why in unusable_columns(study).items() if name not in settings.include or why == EMPTY
    }
    reasons.update(dict.fromkeys(settings.exclude, BY_CHOICE))
    reasons[settings.group_by] = "used to split by group"
    reasons[settings.time_by] = "used to split by time"
    return {name: reasons[name] for name in study.table.frame if name in reasons and name != settings.target}


def _undated(study: Study) -> np.ndarray:
    name = study.settings.time_by
    if name is None or name == ROW_ORDER:
        return np.zeros(len(study.table.frame), bool)
    times = column(study, name)
    if column_kind(times) not in ("date", "number"):
        raise InputError(f'A split by time needs dates or numbers, and "{name}" holds neither.')
    return times.isna().to_numpy()


def _sample(rows: np.ndarray, outcome: Outcome, settings: Settings) -> np.ndarray:
    if settings.max_rows is None or len(rows) <= settings.max_rows:
        return rows
    shuffled = np.random.default_rng(settings.seed).permutation(rows)
    if outcome.classes:
        # The first few rows of each class go first, so that no class is lost.
        labels = pd.Series(outcome.values[shuffled])
        spare = labels.groupby(labels).cumcount().to_numpy() >= MIN_CLASS_ROWS
        shuffled = shuffled[np.argsort(spare, kind="stable")]
    return np.sort(shuffled[: settings.max_rows])
