"""Each row's prediction and what it is made of: for the table's rows from a model that did not see them, or new rows.

A prediction is in the target's own units, or the chance of the class of interest.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from ...errors import InputError
from ...importance.exact.row_values import (
    ASKED_BACKGROUND_ROWS,
    BACKGROUND_ROWS,
    Method,
    method_of,
    row_values,
    through_link,
)
from ...importance.shuffling.orders import even_slices
from ...modelling.as_it_is import class_places, own_predictor
from ...modelling.predictor import Predictor
from ...modelling.row_models import fold_models, folds, whole_model
from ...running.run import QUIET, Run
from ...running.workers import Workers
from ...stats.sample import class_index
from ...study.feature import Feature
from ...study.outcome import Outcome
from ...study.own_model.model_inputs import model_inputs
from ...study.prepared import prepared
from ...study.settings import FIT, VERDICTS, Family
from ...study.splitting.sampling import rows_per_refit
from ...study.study import Study, result
from ...tables import Table
from ...verdicts.tiers import drivers
from .new_rows import NewRows, matched_columns

SCORES, REASONS = (*FIT, "class_of_interest"), (*VERDICTS, "class_of_interest")
BLOCK_ROWS, BLOCK_CELLS = 16_000, 1_000_000


@dataclass(frozen=True)
class Unseen:
    """A prediction for every row of the table. Those of the rows in `checked` can be held against their outcomes."""

    predictions: np.ndarray
    checked: np.ndarray


@dataclass(frozen=True)
class Contributions:
    """For each row, its baseline plus its `values` (rows × drivers) is its prediction.

    `features` hold these rows' own values. `leads[row, driver]` is the feature that does most of that driver's work.
    Each fold's model has its own baseline, and `average` is the mean of those.
    """

    drivers: tuple[Family, ...]
    predictions: np.ndarray
    baselines: np.ndarray
    values: np.ndarray
    features: tuple[Feature, ...]
    leads: np.ndarray
    method: Method = "exact"
    average: float = np.nan


@dataclass(frozen=True)
class Scorer:
    predictor: Predictor
    outcome: Outcome
    index: int

    @property
    def method(self) -> Method:
        method = method_of(self.predictor.model, bool(self.outcome.classes))
        return "scaled" if method == "exact" and self.outcome.log_shift is not None else method

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.outcome.in_own_units(self._on_models_scale(X))

    def _on_models_scale(self, X: np.ndarray) -> np.ndarray:
        return np.reshape(self.predictor.model(X), (len(X), -1))[:, self.index].astype(float) + self.predictor.lift

    def of_table(self, rows: np.ndarray, run: Run = QUIET) -> np.ndarray:
        encoder, predictions = self.predictor.encoder, np.empty(len(rows))
        for part in even_slices(len(rows), _block_rows(encoder.width)) if len(rows) else ():
            run.step(part.start / len(rows), "Scoring rows")
            predictions[part] = self(encoder.matrix(rows[part]))
        return predictions

    def by_feature(self, X: np.ndarray, background: np.ndarray, checkpoint: Callable[[], None]) -> np.ndarray:
        """Rows × the encoder's features."""
        encoder, n = self.predictor.encoder, len(background)
        player_of = np.empty(encoder.width, np.int64)
        for player, feature in enumerate(encoder.features):
            player_of[encoder.slots[feature.name]] = player
        values = row_values(self.predictor.model, np.vstack([background, X]), n, player_of, self.index, checkpoint)
        if self.outcome.log_shift is None:
            return values[n:] * self.outcome.unit
        start = self._on_models_scale(background).mean(keepdims=True)
        return through_link(values[:, None], start, lambda sums: self.outcome.in_own_units(sums[:, 0]), n)[n:]


def scorers(study: Study, run: Run, lacking: tuple[str, ...] | None = None) -> list[Scorer]:
    """For the table's own rows, or for new rows that are `lacking` these columns, if any."""
    if study.settings.fitted:
        return [_as_it_is(study, run)]
    models = fold_models(study, run) if lacking is None else [whole_model(study, run, lacking)]
    return [Scorer(model, prepared(study).outcome, class_index(study)) for model in models]


def _as_it_is(study: Study, run: Run) -> Scorer:
    """A user's model already predicts in the target's units, and has its own order of classes."""
    predictor, outcome = own_predictor(study, run), prepared(study).outcome
    index = class_places(study)[class_index(study)] if outcome.classes else 0
    if index < 0:
        raise InputError(f'The model does not know the class "{outcome.classes[class_index(study)]}". Choose another.')
    plain = replace(outcome, unit=1.0, offset=0.0, log_shift=None)
    return Scorer(replace(predictor, model=model_inputs(study).reading.model), plain, index)


@result(*SCORES, kind="rows")
def unseen_scores(study: Study, run: Run) -> Unseen:
    models, dealt = scorers(study, run.part(0, 0.7)), folds(study)
    predictions, available = np.empty(len(dealt.of_row)), prepared(study).data.available
    for fold, scorer in enumerate(models):
        rows = np.flatnonzero(dealt.of_row == fold)
        stage = run.part(0.7, 1).nth(fold, len(models))
        predictions[rows] = scorer.of_table(rows, stage)
    return Unseen(predictions, available[dealt.fair[available]])


@result(*REASONS)
def row_contributions(study: Study, run: Run, rows: tuple[int, ...]) -> Contributions:
    """Of a few of the table's rows, by position, such as a page of a list."""
    [found] = contribution_blocks(study, run, np.array(rows, np.intp), len(rows))
    return found


@result(*REASONS, "display_names", kind="rows")
def new_rows(study: Study, run: Run, table: Table) -> NewRows:
    matched = matched_columns(study, table, run.part(0, 0.2))
    [scorer] = scorers(study, run.part(0.2, 0.5), matched.lacking)
    return NewRows.of(study, matched, scorer.predictor.encoder.features, run.part(0.5, 1, "Matching columns"))


def contribution_blocks(
    study: Study, run: Run, rows: np.ndarray | NewRows, block_rows: int | None = None
) -> Iterator[Contributions]:
    """Of positions in the table, or of new rows. The blocks come in order, and only a few are in memory at a time."""
    lacking = rows.lacking if isinstance(rows, NewRows) else None
    models, backgrounds = scorers(study, run.part(0, 0.05), lacking), _backgrounds(study, run.part(0.05, 0.05), lacking)
    features, ranked = models[0].predictor.encoder.features, tuple(drivers(study))
    if isinstance(rows, NewRows):
        features, places = list(rows.features), np.arange(len(rows.table.frame))
        model_of = np.zeros(len(places), np.int8)
    else:
        places, model_of = rows, folds(study).of_row[rows]

    def explained(part: slice) -> Contributions:
        own = [feature.at(places[part]) for feature in features]
        predictions, values = np.empty(len(places[part])), np.empty((len(places[part]), len(own)))
        for at in np.unique(model_of[part]).tolist():
            chosen = np.flatnonzero(model_of[part] == at)
            X = models[at].predictor.encoder.encoded(own, chosen)
            predictions[chosen] = models[at](X)
            values[chosen] = models[at].by_feature(X, backgrounds[at], workers.advance)
            workers.advance(len(chosen) / len(places))
        found = _by_driver(ranked, own, predictions, baselines[model_of[part]], values)
        return replace(found, method=method, average=float(baselines.mean()))

    baselines = np.array([model(background).mean() for model, background in zip(models, backgrounds, strict=True)])
    method = max((model.method for model in models), key=get_args(Method).index)
    size = block_rows or _block_rows(models[0].predictor.encoder.width)
    with Workers(run.jobs, run.part(0.05, 1, "Scoring rows").step) as workers:
        yield from workers.map(explained, even_slices(len(places), size) if len(places) else [slice(0)])


def _block_rows(width: int) -> int:
    return min(BLOCK_ROWS, BLOCK_CELLS // width + 1)


def _by_driver(
    ranked: tuple[Family, ...], own: Sequence[Feature], predictions: np.ndarray, usual: np.ndarray, values: np.ndarray
) -> Contributions:
    """A family's is the sum of its columns'. What a fitted model takes from an unranked one goes to the baseline."""
    left = {feature.name: at for at, feature in enumerate(own)}
    sums, leads = np.zeros((len(values), len(ranked))), np.zeros((len(values), len(ranked)), np.int32)
    for at, driver in enumerate(ranked):
        if members := [left.pop(name) for name in driver.columns if name in left]:
            sums[:, at] = values[:, members].sum(axis=1)
            leads[:, at] = np.take(members, (values[:, members] * sums[:, [at]]).argmax(axis=1))
    return Contributions(
        ranked, predictions, usual + values[:, list(left.values())].sum(axis=1), sums, tuple(own), leads
    )


@result(*SCORES)
def _backgrounds(study: Study, run: Run, lacking: tuple[str, ...] | None) -> list[np.ndarray]:
    """For each model, encoded rows that stand for the table."""
    ready, seed, found = prepared(study), study.settings.seed, []
    rows = np.random.default_rng(seed).permutation(ready.sampler.draw(seed))[: rows_per_refit(ready.data)]
    weights = ready.outcome.weights_or_ones(rows)
    for scorer in scorers(study, run, lacking):
        size = ASKED_BACKGROUND_ROWS if scorer.method == "estimated" else BACKGROUND_ROWS
        run.step(1.0)
        X = scorer.predictor.encoder.unseen_matrix(rows)
        found.append(X[_typical(scorer(X), weights, min(size, len(rows)))])
    return found


def _typical(predictions: np.ndarray, weights: np.ndarray, n: int) -> np.ndarray:
    """From each of `n` equal bands of the predictions, the row nearest its mean. Random rows would miss the average."""
    order = np.argsort(predictions, kind="stable")
    rising, shares = predictions[order], weights[order] / weights.sum()
    reached, edges = np.r_[0, shares.cumsum()], np.linspace(0, 1, n + 1)
    means = n * np.diff(np.interp(edges, reached, np.r_[0, (shares * rising).cumsum()]))
    firsts = (reached[:-1] + shares / 2).searchsorted(edges)
    nearest = ((rising[1:] + rising[:-1]) / 2).searchsorted(means)
    return order[nearest.clip(firsts[:-1], firsts[1:] - 1).clip(0, len(order) - 1)]
