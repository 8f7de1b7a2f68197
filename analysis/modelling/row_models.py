"""The models that score rows: one for each fold of the table, which it did not see, and one for new rows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from ..running.run import Run
from ..study.dataset import row_hashes
from ..study.prepared import Prepared, prepared
from ..study.settings import FIT, SPLIT
from ..study.splitting.splits import Split
from ..study.study import Study, result
from .fitting import FittedSplit, Refit, over_splits
from .leaf_size import with_leaf_size
from .predictor import Predictor
from .recipe import Recipe

FOLDS = 5


@dataclass(frozen=True)
class Folds:
    """`of_row` covers every row of the table, used or not. `fair` is False where the model learned from later rows."""

    of_row: np.ndarray
    learned_from: tuple[np.ndarray, ...]
    fair: np.ndarray


@result(*SPLIT, kind="rows")
def folds(study: Study, run: Run) -> Folds:
    """A group stays in one fold. Where the latest rows are held out, a fold is scored from those before it.

    A user's fitted model scores all rows, as one fold.
    """
    ready, seed = prepared(study), study.settings.seed
    splitter, pool = ready.splitter, ready.sampler.draw(seed)
    if study.settings.fitted:
        return Folds(np.zeros(len(study.table.frame), np.int8), (), np.ones(len(study.table.frame), bool))
    if splitter.looks_ahead:
        of_row = _stretches(ready, pool)
        learned = [pool[of_row[pool] < fold if fold else of_row[pool] > 0] for fold in range(of_row.max() + 1)]
        return Folds(of_row, tuple(learned), of_row > 0)
    units = _units(study, ready)
    fold_of = _dealt(units, pool, ready.outcome.values * splitter.independent_rows, seed)
    of_row, learned = fold_of[units], []
    # The rows at the edge of a stretch of time are nearly those of the next.
    edges = of_row[pool] if splitter.near is None else fold_of.take(splitter.near[pool], mode="clip")
    for fold in range(of_row.max() + 1):
        others = of_row[pool] != fold
        learned.append(pool[apart if (apart := others & (edges != fold)).any() else others])
    return Folds(of_row, tuple(learned), np.ones(len(of_row), bool))


def _units(study: Study, ready: Prepared) -> np.ndarray:
    """For each row, a number from 0 that it shares with the rows that would give its outcome away."""
    groups, times, used = ready.splitter.groups, ready.splitter.times, ready.data.rows
    if groups is not None and times is not None:
        # Only the rows in use were given a stretch of time.
        in_order = used[np.argsort(times[used])]
        return groups[in_order.take(times[in_order].searchsorted(times), mode="clip")].astype(np.intp)
    if groups is None and not study.settings.drop_duplicates:
        return np.arange(len(study.table.frame))
    return np.unique(row_hashes(study) if groups is None else groups, return_inverse=True)[1]


def _dealt(units: np.ndarray, pool: np.ndarray, outcomes: np.ndarray, seed: int) -> np.ndarray:
    """Each unit's fold. Dealt in order of outcome, the folds have the same average."""
    places = np.full(units.max() + 1, np.inf)
    places[units[pool]] = outcomes[pool]
    shuffled = np.random.default_rng([seed, *b"folds"]).permutation(len(places))
    fold_of = np.empty(len(places), np.int8)
    fold_of[shuffled[np.argsort(places[shuffled], kind="stable")]] = np.arange(len(places)) % FOLDS
    return fold_of


def _stretches(ready: Prepared, pool: np.ndarray) -> np.ndarray:
    """Cut between moments. Undated rows go with the latest."""
    assert ready.splitter.times is not None
    known = np.sort(ready.splitter.times[pool])
    cuts = np.unique(known[np.arange(1, FOLDS) * len(known) // FOLDS].clip(known[known > known[0]][0]))
    return cuts.searchsorted(ready.splitter.times, "right").astype(np.int8)


@result(*FIT, kind="models")
def fold_models(study: Study, run: Run) -> list[Predictor]:
    models = _predictors(study, run, folds(study).learned_from)
    lift = _lift(study, models)
    return [replace(model, lift=lift) for model in models]


@result(*FIT, kind="models")
def whole_model(study: Study, run: Run, without: tuple[str, ...]) -> Predictor:
    ready = prepared(study)
    lift = 0.0 if ready.outcome.log_shift is None else fold_models(study, run.part(0, 0.8))[0].lift
    [model] = _predictors(study, run.part(0.8 * bool(lift), 1), (ready.sampler.draw(study.settings.seed),), without)
    return replace(model, lift=lift)


def _lift(study: Study, models: list[Predictor]) -> float:
    """One factor for all rows, with which their unseen predictions come to the outcome's total."""
    ready = prepared(study)
    if (outcome := ready.outcome).log_shift is None:
        return 0.0
    rows = ready.sampler.draw(study.settings.seed)
    predicted, of_row = np.empty(len(rows)), folds(study).of_row[rows]
    for fold in np.unique(of_row):
        predicted[of_row == fold] = models[fold].model(models[fold].encoder.matrix(rows[of_row == fold]))
    logs, weights = outcome.unit * np.array([outcome.values[rows], predicted]), outcome.weights_of(rows)
    return float(np.subtract(*logsumexp(logs, axis=1, b=weights)) / outcome.unit)


def _predictors(
    study: Study, run: Run, learned_from: tuple[np.ndarray, ...], without: tuple[str, ...] = ()
) -> list[Predictor]:
    """Without the probes, which would only add noise to a score."""
    study, ready = with_leaf_size(study, run.part(0, 0.2)), prepared(study)
    columns = tuple(name for name in ready.data.real_columns if name not in without)
    refits = [Refit(at, Split(rows, rows[:1]), columns) for at, rows in enumerate(learned_from)]
    return over_splits(ready, Recipe.of(study.settings, ready.outcome), refits, _predictor, run.part(0.2, 1), "Fitting")


def _predictor(fitted: FittedSplit, run: Run) -> Predictor:
    return fitted.predictor
