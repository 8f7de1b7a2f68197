"""A fitted model as a `Predictor` of the study's outcome. It is asked, and never fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from ..errors import InputError
from ..running.run import Run
from ..stats.standard_error import mean_with_error
from ..study.dataset import dataset, features
from ..study.feature import Feature
from ..study.outcome import Outcome, is_yes
from ..study.own_model.fitted_model import FittedModel
from ..study.own_model.model_inputs import Inputs, fitted_of, model_inputs
from ..study.prepared import prepared
from ..study.settings import ROWS, SPLIT
from ..study.splitting.splits import Split
from ..study.study import Study, result
from ..tables.values.cells import clean_text, text_of
from ..text import listing
from ..trees.ensemble import Model
from .encoding import Encoder
from .predictor import Predictor
from .problem import Problem

# Chances are moved to the rows' own rate where that adds this much skill.
WORTH_LEVELLING, LEVELLING_ROUNDS, LEVELLING_ROWS = 0.03, 50, 10_000
OTHER_CODES_CHANCE = 0.001


class OwnEncoder(Encoder):
    """The model's own reading of its columns. It has a slot for each, ranked or not."""

    def __init__(self, inputs: Inputs, columns: Sequence[Feature]) -> None:
        self._inputs, self.width = inputs, len(columns)
        given = (values for _, values in inputs.frame.items())
        self.features = [replace(feature, given=values) for feature, values in zip(columns, given, strict=True)]
        self.slots = {name: [at] for at, name in enumerate(inputs.names)}
        self._option_slots = {}

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        return self._inputs.matrix(rows)

    def encoded(self, features: Sequence[Feature], rows: np.ndarray | None = None) -> np.ndarray:
        frame = pd.DataFrame({label: f.given for label, f in zip(self._inputs.frame, features, strict=True)})
        return self._inputs.reading.matrix(frame if rows is None else frame.iloc[rows])


@result(*ROWS, kind="rows")
def own_predictor(study: Study, run: Run) -> Predictor:
    """Its predictions are the model's own, in the outcome's order of classes or on its scale."""
    inputs, outcome = model_inputs(study, run), dataset(study).outcome
    model, places = inputs.reading.model, class_places(study)
    is_in_order = places == list(range(len(fitted_of(study.settings).classes)))
    if not is_in_order or (outcome.unit, outcome.offset, outcome.log_shift) != (1, 0, None):
        usual = outcome.values[outcome.usable]
        model = _InOutcomesTerms(model, outcome.without_rows(), places, float(usual.min()))
    return Predictor(OwnEncoder(inputs, features(study, inputs.names)), model)


@dataclass(frozen=True)
class _InOutcomesTerms:
    """A class that the model does not know has no chance. On a log scale, nothing is lower than the `least` seen."""

    model: Model
    outcome: Outcome
    places: list[int]
    least: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        answers, outcome = self.model(X), self.outcome
        if outcome.classes:
            return np.column_stack([answers, np.zeros(len(X))])[:, self.places]
        if outcome.log_shift is not None:
            floor = outcome.in_own_units(np.array(self.least))
            answers = np.log(np.maximum(answers, floor) + outcome.log_shift)
        return (answers - outcome.offset) / outcome.unit


@result(*ROWS)
def class_places(study: Study, run: Run) -> list[int]:
    """For each of the outcome's classes, its place among the model's, or −1."""
    model, classes = fitted_of(study.settings), dataset(study).outcome.classes
    named = _by_label(model, classes)
    if -1 not in named:
        return named
    if not has_codes(model):
        if len(named) - named.count(-1) < 2:
            raise _other_classes(study)
        return named
    return _as_the_rows_show(study, _usual_codes(study))


def _usual_codes(study: Study) -> list[int]:
    model, classes = fitted_of(study.settings), dataset(study).outcome.classes
    if len(classes) == len(model.classes) == 2:
        yes = [int(is_yes(name)) for name in classes]
        if sum(yes) == 1:
            return yes
    # As scikit-learn's LabelEncoder numbers them, with the classes that were too rare to keep.
    every = [*classes, *dict(dataset(study).outcome.rare_classes)]
    if len(every) != len(model.classes):
        raise _other_classes(study)
    numbers = pd.to_numeric(pd.Series(every), errors="coerce")
    return np.argsort(np.argsort(every if numbers.hasnans else numbers))[: len(classes)].tolist()


def _as_the_rows_show(study: Study, usual: list[int]) -> list[int]:
    """The usual codes, unless the model's chances clearly go with the classes under others, as where 1 is "bad"."""
    inputs, rows = model_inputs(study), dataset(study).rows
    rows = rows[:: len(rows) // LEVELLING_ROWS + 1]
    chances, seen = inputs.reading.model(inputs.matrix(rows)), dataset(study).outcome.values[rows]
    # Centred, so that a model which overrates a class is matched all the same.
    above = chances - chances.mean(axis=0)
    best = linear_sum_assignment(np.eye(len(usual))[seen].T @ above, maximize=True)[1]
    gains = above[np.arange(len(rows)), best[seen]] - above[np.arange(len(rows)), np.array(usual)[seen]]
    gain, error = mean_with_error(gains, np.ones(len(rows)), None)
    return best.tolist() if gain > error.margin(OTHER_CODES_CHANCE) else usual


def has_codes(model: FittedModel) -> bool:
    return [_spelled(label) for label in model.classes] in ([*map(str, range(len(model.classes)))], ["False", "True"])


def guessed_codes(study: Study) -> dict[int, str]:
    """What the model's codes were taken to mean, where the table has words or other numbers for its classes."""
    model, classes = fitted_of(study.settings), dataset(study).outcome.classes
    places = class_places(study)
    return {} if places == _by_label(model, classes) else dict(sorted(zip(places, classes, strict=True)))


def _by_label(model: FittedModel, classes: Sequence[str]) -> list[int]:
    labels = [_spelled(label) for label in model.classes]
    known = {label.casefold(): at for at, label in enumerate(labels)} | {label: at for at, label in enumerate(labels)}
    if sorted(known) == ["0", "1"]:
        known |= {"false": known["0"], "true": known["1"]}
    elif {"false", "true"} <= known.keys():
        known |= {"0": known["false"], "1": known["true"]}
    return [known.get(name, known.get(name.casefold(), -1)) for name in classes]


def _spelled(label: Any) -> str:
    return clean_text(text_of(label))


def _other_classes(study: Study) -> InputError:
    model, target = fitted_of(study.settings), study.settings.target
    return InputError(
        f"{model.name} predicts the classes {listing([*map(_spelled, model.classes)], 6)}, and "
        f'"{target}" has {listing(dataset(study).outcome.classes, 6)}. Choose the target that it was trained on.'
    )


def rows_in_use(study: Study) -> np.ndarray:
    return prepared(study).sampler.draw(study.settings.seed)


def own_problem(
    study: Study, rows: np.ndarray | None = None, outcome: Outcome | None = None, most: int | None = None
) -> Problem:
    """Every row is a test row. The constant guess, which the model is held against, comes from the same rows."""
    rows = rows_in_use(study) if rows is None else rows
    if most and len(rows) > most:
        rows = np.random.default_rng(study.settings.seed).permutation(rows)[:most]
    return Problem((), outcome or prepared(study).outcome, Split(rows, rows), own_predictor(study).encoder)


@dataclass(frozen=True)
class Levelled:
    """Each class's odds times one factor, which keeps the order of the rows."""

    model: Model
    factors: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return _times_odds(self.model(X), self.factors)


def _times_odds(chances: np.ndarray, factors: np.ndarray) -> np.ndarray:
    odds = chances * factors
    return odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-300)


@result(*SPLIT)
def scored_model(study: Study, run: Run) -> Model:
    """A model that was trained on balanced classes overrates the rare one, and could lose to a constant guess."""
    model, outcome, rows = own_predictor(study, run).model, prepared(study).outcome, rows_in_use(study)
    if not outcome.classes:
        return model
    rows = rows[:: len(rows) // LEVELLING_ROWS + 1]
    chances, wanted = model(own_predictor(study).encoder.matrix(rows)), outcome.class_shares(rows)
    factors = np.ones(len(wanted))
    for _ in range(LEVELLING_ROUNDS):
        reached = outcome.mean(rows, _times_odds(chances, factors))
        factors *= np.clip(wanted / np.maximum(reached, 1e-12), 0.1, 10)
    gains = outcome.squared_errors(rows, chances) - outcome.squared_errors(rows, _times_odds(chances, factors))
    # On few rows the rate differs by luck, and fitting it gains about one row's error.
    least = max(WORTH_LEVELLING, 4 / len(rows)) * outcome.guessing_error(rows, rows)
    return Levelled(model, factors) if outcome.mean(rows, gains) >= least else model
