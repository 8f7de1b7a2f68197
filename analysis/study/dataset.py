"""Which rows and columns of the table a study uses, and why the others are left out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..metrics import METRICS, Metric, Task
from ..running.run import QUIET, Run
from ..tables import column_kind
from ..text import count, listing, quantity
from .columns import carried, check_names, column, feature, steps_of
from .feature import Feature
from .guessing.made_rows import made_rows
from .guessing.task import Guess, guess_from_scale, guess_from_table, guess_from_values
from .identifiers import CONSTANT, EMPTY, ROW_COUNTER, identifying_columns, left_out_at_first, unusable_columns
from .outcome import MIN_CLASS_ROWS, Outcome, read_outcome
from .own_model.model_inputs import NOT_USED, fitted_of, model_inputs
from .settings import COLUMNS, ROLES, ROWS, Settings
from .splitting.times import times_of
from .study import Study, result
from .time_at_risk.at_risk import check_together, outcome_at_risk, within_horizon

PROBES = ("random_cat", "random_num")
BY_CHOICE = "by choice"
ROLE_NAMES = {
    "exposure": "the exposure",
    "duration": "the duration",
    "weight_by": "the weights",
    "group_by": "the split by group",
    "time_by": "the split by time",
}
ROLE_REASONS = {
    "exposure": "used as the exposure",
    "duration": "used as the duration",
    "weight_by": "used as weights",
    "group_by": "used to split by group",
    "time_by": "used to split by time",
}
MIN_ROWS = 8
MOST_TELLING_COLUMNS = 200


@dataclass(frozen=True)
class Dataset:
    """`rows` are table positions, of those `available`. `columns` are the model's inputs, `probes` included."""

    outcome: Outcome
    rows: np.ndarray
    available: np.ndarray
    columns: tuple[str, ...]
    probes: tuple[str, ...]
    excluded: dict[str, str]
    duplicates_dropped: int
    made_dropped: int
    undated: int
    weightless: int
    # The target's numbers could be a rating or labels, and the user has not said which.
    task_unclear: bool

    @property
    def real_columns(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name not in self.probes)

    @property
    def available_rows(self) -> int:
        return len(self.available)

    @property
    def counted_rows(self) -> np.ndarray:
        """Those behind an observed figure. With a duration, that is also those whose outcome is unknown."""
        return self.outcome.watch.rows if self.outcome.watch else self.rows

    @property
    def skill_metric(self) -> Metric:
        return self.outcome.skill_metric

    def metric(self, settings: Settings) -> Metric:
        chosen = METRICS.get(settings.metric or "", self.skill_metric)
        if chosen.task != self.outcome.task:
            raise InputError(f"The metric {chosen.key} is for {chosen.task}, and this is {self.outcome.task}.")
        return chosen


@result(*ROWS, kind="rows")
def dataset(study: Study, run: Run) -> Dataset:
    settings, frame = study.settings, study.table.frame
    _check_roles(study)
    outcome, task_unclear = _outcome(study)
    excluded = _excluded(study)
    columns = [name for name in frame if name != settings.target and name not in excluded]
    if not set(columns) - set(settings.probe_columns):
        reasons = listing([f'"{name}" ({why})' for name, why in excluded.items()], 3)
        raise InputError(
            f"No column is left to explain the target. Left out: {reasons}. Put one back, or add columns."
            if excluded
            else "The table has no column besides the target. Add columns, or check the separator."
        )
    added = list(_added_probes(study)) if settings.probes and not settings.fitted else []
    probes = (*(name for name in columns if name in settings.probe_columns), *added)

    undated = outcome.usable & np.isnan(times_of(study)) if settings.time_by else np.zeros(len(frame), bool)
    rows = np.flatnonzero(outcome.usable & ~undated)
    with_outcome = len(rows)
    if settings.weight_by is not None:
        weights = _weights(column(study, settings.weight_by)) * (1 if outcome.weights is None else outcome.weights)
        outcome, rows = replace(outcome, weights=weights), rows[weights[rows] > 0]
    with_weight = len(rows)
    if settings.drop_made_rows:
        rows = rows[~made_rows(study, run)[rows]]
    not_made = len(rows)
    if settings.drop_duplicates:
        rows = rows[~pd.Series(row_hashes(study)[rows]).duplicated().to_numpy()]
    duplicates = not_made - len(rows)
    if settings.duration is not None:
        inputs = [feature(study, run, name) for name in columns if name not in probes]
        outcome, rows = within_horizon(study, outcome, rows, inputs)
    if len(rows) < MIN_ROWS:
        raise InputError(f"Only {count(len(rows), 'row')} can be used. At least {MIN_ROWS} are needed.")
    return Dataset(
        outcome=outcome,
        rows=_sample(rows, outcome, settings),
        available=rows,
        columns=(*columns, *added),
        probes=probes,
        excluded=excluded,
        duplicates_dropped=duplicates,
        made_dropped=with_weight - not_made,
        undated=int(undated.sum()),
        weightless=with_outcome - with_weight,
        task_unclear=task_unclear,
    )


def _outcome(study: Study) -> tuple[Outcome, bool]:
    """With whether its task is unclear."""
    settings = study.settings
    task, scale = _as_predicted(study) if settings.fitted else (settings.task, settings.target_scale)
    if settings.exposure is not None or settings.duration is not None:
        return outcome_at_risk(study), False
    guess = Guess(task) if task else _guessed_task(study)
    # A step that nobody chose still has its place on the scale.
    target, steps = column(study, settings.target), dict(settings.orders).get(settings.target)
    steps = steps or steps_of(study, settings.target)
    outcome = read_outcome(target, guess.task, steps, scale, settings.top_boxes)
    return outcome, guess.unclear and not settings.top_boxes


def _as_predicted(study: Study) -> tuple[Task, str]:
    """A fitted model decides the task, and is judged in the units that it predicts unless the user says otherwise."""
    settings, model = study.settings, fitted_of(study.settings)
    model_inputs(study)
    if settings.exposure is not None or settings.duration is not None:
        cure = (
            "Clear the exposure. If it predicts a rate, make the rate the target and weigh the rows by the exposure."
            if settings.exposure
            else "Clear the duration, and use a target that says whether the event came in the time that it predicts."
        )
        raise InputError(f"{model.name} is held against the target as it is. {cure}")
    if ("classification" if settings.top_boxes else settings.task) not in (None, model.task):
        raise InputError(f"{model.name} predicts {'classes' if model.classes else 'a number'}, so that is the task.")
    return model.task, settings.target_scale or "plain"


def features(study: Study, names: Iterable[str] | None = None) -> list[Feature]:
    """The model's inputs, or the named columns."""
    return [
        feature(study, QUIET, name) if name in study.table.frame else _added_probes(study)[name]
        for name in (dataset(study).columns if names is None else names)
    ]


def compared_columns(study: Study) -> list[str]:
    """What makes two rows differ. An ID does not: a copy is often given a new one."""
    if study.settings.methods.copies_ignore_ids:
        ids = set(identifying_columns(study))
    else:
        ids = {name for name, why in unusable_columns(study).items() if why == ROW_COUNTER}
    return [name for name in study.table.frame if name == study.settings.target or name not in ids]


@result(*COLUMNS, kind="rows")
def row_hashes(study: Study, run: Run) -> np.ndarray:
    """Equal for identical rows."""
    frame = study.table.frame.assign(**carried(study))
    return pd.util.hash_pandas_object(frame[compared_columns(study)], index=False).to_numpy()


@result(*COLUMNS)
def _guessed_task(study: Study, run: Run) -> Guess:
    """From every column, so that leaving one out cannot change the task."""
    target = study.settings.target
    if not study.settings.methods.task_from_table:
        return guess_from_values(column(study, target))
    if len(steps := steps_of(study, target)) > 2:
        is_settled = target in dict(study.settings.orders) or not study.settings.methods.keeps_other
        return Guess("regression") if is_settled else guess_from_scale(column(study, target), steps)
    names = [name for name in study.table.frame if name != target and name not in unusable_columns(study)]
    others = (feature(study, run, name) for name in names[:MOST_TELLING_COLUMNS])
    return guess_from_table(column(study, target), others, knows_counts=study.settings.methods.counts_are_numbers)


@result("seed", "probe_columns", kind="rows")
def _added_probes(study: Study, run: Run) -> dict[str, Feature]:
    # A stream of its own: a simulated table made from the same seed must not equal its probes.
    random, frame = np.random.default_rng([study.settings.seed, *b"probes"]), study.table.frame
    drawn = (
        Feature(PROBES[0], "category", random.integers(3, size=len(frame), dtype=np.int8), tuple("abc")),
        Feature(PROBES[1], "number", random.standard_normal(len(frame), dtype=np.float32)),
    )
    added = {}
    for probe in drawn:
        name = probe.name
        while name in frame and name not in study.settings.probe_columns:
            name += "_"
        if name not in frame:
            added[name] = replace(probe, name=name, is_probe=True)
    return added


def _check_roles(study: Study) -> None:
    settings = study.settings
    check_names(study, "the target", [settings.target])
    for name in ("exclude", "include"):
        check_names(study, name, getattr(settings, name))
    for name in ("kinds", "gaps", "orders"):
        check_names(study, name, dict(getattr(settings, name)))
    check_together(settings)
    for role in ROLES:
        names = settings.columns_of(role, study.table.frame.columns)
        check_names(study, ROLE_NAMES[role], names)
        if settings.target in names:
            job = "weigh" if role == "weight_by" else "split"
            raise InputError(f'"{settings.target}" is the target, so it cannot also {job} the rows.')


def _excluded(study: Study) -> dict[str, str]:
    settings, frame = study.settings, study.table.frame
    reasons = {
        name: why for name, why in left_out_at_first(study).items() if name not in settings.include or why == EMPTY
    }
    reasons.update(dict.fromkeys(settings.exclude, BY_CHOICE))
    for role in ROLES:
        names = settings.columns_of(role, frame.columns)
        # The hour after a date, or after its three parts, comes round again every day, so it can still be a driver.
        is_date = bool(names) and column_kind(column(study, names[0])) == "date"
        reasons.update(dict.fromkeys(names[: 1 if is_date else 3], ROLE_REASONS[role]))
    if settings.fitted:
        # What the model uses is ranked, even an ID or the column of a split.
        used, kept = model_inputs(study).used, (EMPTY, CONSTANT, *ROLE_REASONS.values())
        reasons = {name: reasons[name] if reasons.get(name) in kept else NOT_USED for name in frame if name not in used}
        reasons |= dict.fromkeys(used.intersection(settings.exclude), BY_CHOICE)
    return {name: reasons[name] for name in frame if name in reasons and name != settings.target}


def _weights(values: pd.Series) -> np.ndarray:
    """Scaled to a mean of 1, with 0 for a row that has none."""
    if column_kind(values) != "number":
        raise InputError(f'Weights must be numbers, and "{values.name}" holds none. Choose another column.')
    weights = np.nan_to_num(values.to_numpy(float), nan=0, posinf=0, neginf=-1)
    if (negative := np.flatnonzero(weights < 0)).size:
        raise InputError(
            f'Weights cannot be negative, and "{values.name}" is {quantity(values.iloc[negative[0]])} in row '
            f"{negative[0] + 1:,} ({count(len(negative), 'row')} in all). Correct them, or mark them as gaps."
        )
    if not weights.any():
        raise InputError(f'No row has a weight above zero in "{values.name}". Choose another column.')
    weights /= weights.max()
    if (worth := weights.sum() ** 2 / np.square(weights).sum()) < min(MIN_ROWS, np.count_nonzero(weights) / 2):
        raise InputError(
            f'The weights in "{values.name}" are so uneven that the table is worth only {count(round(worth), "row")}. '
            f"Check the largest, in row {weights.argmax() + 1:,}, or choose another column."
        )
    return weights / weights[weights > 0].mean()


def _sample(rows: np.ndarray, outcome: Outcome, settings: Settings) -> np.ndarray:
    if not isinstance(settings.max_rows, int) or len(rows) <= settings.max_rows:
        return rows
    shuffled = np.random.default_rng(settings.seed).permutation(rows)
    if outcome.classes:
        # The first few rows of each class go first, so that no class is lost.
        labels = pd.Series(outcome.values[shuffled])
        spare = labels.groupby(labels).cumcount().to_numpy() >= MIN_CLASS_ROWS
        shuffled = shuffled[np.argsort(spare, kind="stable")]
    return np.sort(shuffled[: settings.max_rows])
