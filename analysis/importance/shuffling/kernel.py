"""Score a model made of trees on shuffled columns, through the kernel in walk.py."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from ...errors import InputError
from ...metrics import RowMeanMetric
from ...running.workers import Workers
from ...trees.boosted_trees import ON_HISTOGRAMS, boosting_of
from ...trees.booster import Booster
from ...trees.ensemble import Ensemble, ensemble_of
from ...trees.foreign_trees import PastLimit
from ...trees.histogram_models import on_codes
from ...trees.model_files import booster_of
from .containers import Table, as_given, for_numpy, take_rows
from .lanes import MAX_LANES
from .orders import Shuffles, even_slices
from .scorers import VOTES, Answers, MetricScorer, NamedScorer
from .sweep import Sweep
from .walk import MAX_GROUPS

# Some scores need every row's prediction at once: how many to hold, and how many to score in one task.
HELD_PREDICTIONS = 40_000_000
SCORED_PREDICTIONS = 250_000
# Far above the rounding in a sum over trees.
NEAR_TIE = 1e-9
CHECKED_ROWS = 64


def for_kernel(model: Any, table: Table, checkpoint: Callable[[], None]) -> tuple[Ensemble, np.ndarray] | None:
    """An ensemble and values from which it predicts as the model does from the table, if there is one."""
    if booster := booster_of(model):
        return _for_booster(booster, model, table)
    table = for_numpy(table)
    try:
        if type(model) in ON_HISTOGRAMS and (boosting := boosting_of(model)):
            return on_codes(model, boosting, table)
    except PastLimit:
        return None
    except (TypeError, ValueError) as error:
        raise _unreadable(error) from error
    if not (ensemble := ensemble_of(model, checkpoint=checkpoint)):
        return None
    try:
        if ensemble.boosting:
            return ensemble, validate_data(model, table, dtype=np.float32, reset=False)
        return ensemble, model._validate_X_predict(table)
    except (TypeError, ValueError) as error:
        raise _unreadable(error) from error


def _for_booster(booster: Booster, model: Any, table: Table) -> tuple[Ensemble, np.ndarray] | None:
    """The library has the last word on how a table is read, so it predicts a few rows first."""
    rows = np.linspace(0, len(table) - 1, CHECKED_ROWS).astype(np.intp)
    try:
        expected = (model.predict_proba if booster.n_classes else model.predict)(as_given(take_rows(table, rows)))
    except Exception as error:  # Each library has errors of its own.
        raise _unreadable(error) from error
    values = for_numpy(table)
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu":
        values = values.astype(np.float32)  # As both libraries do.
    try:
        ensemble, codes = booster.rounding_as_its_library(), booster.by_position().matrix(values)
    except InputError:
        return None
    agrees = np.allclose(booster.ensemble(codes[rows]), expected, rtol=1e-4, atol=1e-5 * np.abs(expected).max())
    return (ensemble, codes) if agrees else None


def _unreadable(error: Exception) -> InputError:
    return InputError(f"X must be a table that the model can predict from. {error}")


def kernel_scores(
    ensemble: Ensemble,
    X: np.ndarray,
    scorers: Mapping[Any, MetricScorer | NamedScorer],
    shuffles: Shuffles,
    workers: Workers,
    classes: np.ndarray | None = None,
) -> dict[Any, tuple[float, np.ndarray]]:
    """For each scorer, the unshuffled score and groups × repeats shuffled scores. All share one walk."""
    values, groups = ensemble.readable(X), shuffles.groups
    donors = ensemble.readable(shuffles.donors(values))
    scorer = _SweepScorer(ensemble, len(X), list(scorers.values()), classes, workers)
    at_once = scorer.shuffles_at_once
    baselines, scores = np.empty(len(scorers)), np.empty((len(scorers), len(groups), shuffles.n_repeats))
    for repeats, orders in shuffles.batches(len(X), min(MAX_LANES, at_once), workers.advance):
        for part in even_slices(len(groups), min(MAX_GROUPS, at_once // len(orders))):
            sweep = Sweep(ensemble, values, donors, groups[part], orders)
            swept = scorer.score(sweep, share=sweep.n_shuffles / scores[0].size)
            baselines, scores[:, part, repeats] = swept[:, 0], swept[:, 1:].reshape(len(scorers), -1, len(orders))
    return {name: (float(baselines[number]), scores[number]) for number, name in enumerate(scorers)}


class _SweepScorer:
    """Reduces a sweep's predictions to scores, holding as few of them as the scorers allow."""

    def __init__(
        self,
        ensemble: Ensemble,
        n_rows: int,
        scorers: list[MetricScorer | NamedScorer],
        classes: np.ndarray | None,
        workers: Workers,
    ) -> None:
        self._ensemble, self._n_rows, self._classes, self._workers = ensemble, n_rows, classes, workers
        self._n_scorers = len(scorers)
        self._by_blocks = {
            number: (scorer, scorer.metric, scorer.metric.term_weights(scorer.y, scorer.weights))
            for number, scorer in enumerate(scorers)
            if isinstance(scorer, MetricScorer) and isinstance(scorer.metric, RowMeanMetric)
        }
        self._at_once = {number: scorer for number, scorer in enumerate(scorers) if number not in self._by_blocks}
        # Of a forest's two classes only the second is summed, and the first is one minus it.
        self._first_output = int(
            ensemble.trees.leaves.shape[1] == 2
            and all(isinstance(scorer, MetricScorer) and scorer.y.max() < 2 for scorer in scorers)
        )
        self._n_summed = ensemble.n_scores - self._first_output

    @property
    def shuffles_at_once(self) -> int:
        return HELD_PREDICTIONS // (self._n_rows * self._n_summed) if self._at_once else MAX_GROUPS * MAX_LANES

    def score(self, sweep: Sweep, share: float) -> np.ndarray:
        """Scorers × (unshuffled, then each shuffle). `share` is the sweep's part of the whole job."""
        workers, n_copies = self._workers, 1 + sweep.n_shuffles
        precision = np.result_type(self._ensemble.terms[0][0])
        held = np.empty((self._n_summed, n_copies, self._n_rows if self._at_once else 0), precision)
        # Claim the memory in steps: the first block would touch all of it, too slowly to report progress.
        for part in even_slices(held.size, 1_000_000):
            held.reshape(-1)[part] = 0
            workers.advance()
        walking_share = 0.9 * share if self._at_once else share

        def walk(rows: slice) -> np.ndarray:
            outputs = sweep.predict(rows, self._first_output)
            if self._at_once:
                held[:, :, rows] = outputs
            totals = self._totals(sweep, rows, outputs)
            workers.advance(walking_share * (rows.stop - rows.start) / self._n_rows)
            return totals

        def score_held(copies: slice) -> list[np.ndarray]:
            answers, count = self._answers(held[:, copies]), copies.stop - copies.start
            workers.advance((share - walking_share) * count / n_copies)
            return [scorer.score(answers, count, workers.advance) for scorer in self._at_once.values()]

        # The blocks, and the order in which they are added, are the same for any number of threads.
        scores = sum(workers.map(walk, sweep.blocks(self._n_summed)), start=np.zeros((self._n_scorers, n_copies)))
        for number, (scorer, metric, _) in self._by_blocks.items():
            scores[number] = metric.from_mean(scorer.y, scores[number] / self._n_rows, scorer.weights)
        if self._at_once:
            parts = even_slices(n_copies, SCORED_PREDICTIONS // held[:, 0].size)
            scores[list(self._at_once)] = np.concatenate(list(workers.map(score_held, parts)), axis=1)
        return scores

    def _totals(self, sweep: Sweep, rows: slice, outputs: np.ndarray) -> np.ndarray:
        answers, totals = self._answers(outputs), np.zeros((self._n_scorers, outputs.shape[1]))
        for number, (scorer, metric, weights) in self._by_blocks.items():
            predictions = scorer.predictions(answers)
            if self._first_output and metric.picks_a_class:
                # The last bit of the first class's own sum decides a near tie.
                close = (np.abs(outputs[0] - 0.5) < NEAR_TIE).any(axis=0).nonzero()[0]
                if len(close):
                    predictions[:, close] = sweep.predict(rows.start + close, 0).transpose(1, 2, 0)
            totals[number] = metric.total(scorer.y[rows], predictions, None if weights is None else weights[rows])
        return totals

    def _answers(self, outputs: np.ndarray) -> Answers:
        """What the model's methods would give, from the kernel's scores × copies × rows."""
        if self._first_output:
            outputs = np.concatenate([1 - outputs, outputs])
        return cache(lambda method: self._answer(outputs.transpose(1, 2, 0), method))

    def _answer(self, scores: np.ndarray, method: str) -> np.ndarray:
        boosting, is_single = self._ensemble.boosting, scores.shape[-1] == 1
        if method == "predict" and self._classes is not None:
            return self._classes[self._answer(scores, VOTES).argmax(axis=-1)]
        if method == VOTES:
            return np.dstack([np.full_like(scores, boosting.cutoff), scores]) if boosting and is_single else scores
        if method == "decision_function":
            return scores[..., 0] if is_single else scores
        predictions = self._ensemble.linked(scores)
        return predictions[..., 0] if method == "predict" else predictions
