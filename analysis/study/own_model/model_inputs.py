"""The table's columns that a fitted model takes, and those among them that can move its predictions."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import InputError, nearest_name_hint
from ...running.run import Run
from ...tables import Table
from ...tables.frames import name_of
from ...tables.limits import MAX_CLASSES
from ...tables.values.cells import clean_text
from ...text import count, listing, verb
from ..settings import ROLES, Settings
from ..study import Study, result
from .fitted_model import FittedModel, Reading

NOT_USED = "the model does not use it"
TRIED_VALUES, TRIED_CELLS, FEWEST_TRIED_ROWS, MOST_TRIED_ROWS = 50, 20_000_000, 100, 1000


@dataclass(frozen=True)
class Inputs:
    """`frame` has the `names` of the table under the model's own labels, with their values as it learned them."""

    names: tuple[str, ...]
    frame: pd.DataFrame
    reading: Reading
    used: frozenset[str]

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        return self.reading.matrix(self.frame.iloc[rows])


def fitted_of(settings: Settings) -> FittedModel:
    if isinstance(settings.fitted, str):
        raise InputError(
            f"The study explains the model {settings.fitted}, and holds only its name. "
            "Give that model again, with --fitted or explain()."
        )
    assert settings.fitted is not None
    return settings.fitted


@result("fitted", "top_boxes", *ROLES, kind="rows")
def model_inputs(study: Study, run: Run) -> Inputs:
    model, settings, table = fitted_of(study.settings), study.settings, study.table
    in_roles = settings.in_roles(table.frame.columns)
    names = input_names(model, table, settings.target, in_roles)
    reading = model.reading(frame := _frame_for(model, table, names))
    if reading.assumed and model.trained_on is not None and set(names) <= set(model.trained_on.frame):
        reading = model.reading(_frame_for(model, model.trained_on, names))
    used = frozenset(name for name, moves in zip(names, _move_predictions(frame, reading), strict=True) if moves)
    if settings.target in used:
        raise InputError(f'{model.name} reads "{settings.target}", so that is not what it predicts. Change the target.')
    if model.classes and not settings.top_boxes and (distinct := table.frame[settings.target].nunique()) > MAX_CLASSES:
        raise InputError(
            f'{model.name} predicts {len(model.classes)} classes, and "{settings.target}" has {distinct:,} distinct '
            "values. Choose the target that it was trained on."
        )
    if not used:
        raise InputError(f"{model.name} predicts the same whatever the columns hold, so there is nothing to explain.")
    return Inputs(names, frame, reading, used)


def _frame_for(model: FittedModel, table: Table, names: Sequence[str]) -> pd.DataFrame:
    labels = model.inputs if isinstance(model.inputs, tuple) else names
    return pd.DataFrame({label: model.values_of(table, name) for label, name in zip(labels, names, strict=True)})


def input_names(model: FittedModel, table: Table, target: str, in_roles: Sequence[str] = ()) -> tuple[str, ...]:
    """The table's name for each of the model's inputs."""
    if isinstance(model.inputs, tuple):
        return _by_name(model.name, model.inputs, list(table.frame))
    others = tuple(name for name in table.frame if name != target)
    spare = tuple(name for name in others if name not in in_roles)
    if model.inputs not in (None, len(others), len(spare)):
        raise InputError(
            f"{model.name} knows its {count(int(model.inputs or 0), 'column')} only by position, and the table has "
            f"{len(others):,} besides the target. Give just those and the target, in the order of its training."
        )
    return others if model.inputs == len(others) else spare


def _by_name(model: str, labels: Sequence[Hashable], names: Sequence[str]) -> tuple[str, ...]:
    # LightGBM writes an underscore for a space, even for one that our reader trims.
    loosely = {name.replace(" ", "_").strip("_"): name for name in names}
    wanted = [clean_text(name_of(label)) for label in labels]
    found = [name if name in names else loosely.get(name.replace(" ", "_").strip("_"), "") for name in wanted]
    if missing := [name for name, match in zip(wanted, found, strict=True) if not match]:
        hint = nearest_name_hint(missing[0], [name for name in names if name not in found])
        quoted = listing([f'"{name}"' for name in missing], 8)
        raise InputError(
            f"{model} needs the {verb(missing, 'column', 'columns')} {quoted}, which the table does not have. "
            + (hint if hint.startswith("Did") else "Give it the columns that it was trained on.")
        )
    return tuple(found)


def _move_predictions(frame: pd.DataFrame, reading: Reading) -> list[bool]:
    """A pipeline may drop a column that it takes, and trees may never split on one. So each is tried."""
    random, width = np.random.default_rng(0), frame.shape[1]
    size = int(np.clip(TRIED_CELLS // width**2, FEWEST_TRIED_ROWS, MOST_TRIED_ROWS))
    some = frame.iloc[np.resize(random.permutation(len(frame))[:size], size)].reset_index(drop=True)
    X = reading.matrix(some)
    # A row for each of a column's values, so that a rare one is tried too.
    firsts = [np.flatnonzero(~column.duplicated().to_numpy()) for _, column in frame.items()]
    rows, places = np.unique(
        [np.resize(random.permutation(each), TRIED_VALUES) for each in firsts], return_inverse=True
    )
    before, donors, moves = reading.model(X), reading.matrix(frame.iloc[rows]), []
    for at, others in enumerate(places.reshape(width, -1)):
        changed = X.copy()
        changed[:, at] = np.resize(donors[others, at], size)
        moves.append(_differ(reading.model(changed), before) or _moves_beyond_the_range(some, at, reading, before))
    return moves


def _moves_beyond_the_range(rows: pd.DataFrame, at: int, reading: Reading, before: np.ndarray) -> bool:
    """To a tree, all the IDs or dates that come after its training rows are one value."""
    values = rows.iloc[:, at]
    if values.dtype.kind not in "if" or not np.isfinite(size := float(values.abs().max())):
        return False
    changed = rows.copy()
    changed.isetitem(at, pd.Series(np.linspace(-1, 2, len(rows)) * (size or 1)).astype(values.dtype))
    # A model may refuse a number that it never saw.
    with suppress(InputError), np.errstate(all="ignore"):
        return _differ(reading.model(reading.matrix(changed)), before)
    return False


def _differ(first: np.ndarray, second: np.ndarray) -> bool:
    """Beyond what a sum in another order can give."""
    return bool(np.abs(first - second).max() > 1e-12 * np.abs(second).max())
