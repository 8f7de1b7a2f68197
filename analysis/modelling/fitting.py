"""One fitted split is the unit of work and of caching. Measures read it, so a new measure costs no fit."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ..running.cache import RESULTS, Key
from ..running.run import Run
from ..study.feature import Feature
from ..study.outcome import Outcome
from ..study.prepared import Prepared, prepared, refit_splits
from ..study.settings import FIT
from ..study.splitting.splits import Split
from ..study.study import Study, key_of, result
from ..trees.ensemble import Model
from .as_it_is import own_problem, scored_model
from .learners import fit, learner_of
from .predictor import Predictor
from .problem import Fitted, Problem
from .recipe import Recipe

Measured = TypeVar("Measured")
# Of a fitted model's rows, which are all test rows, the working pages shuffle this many.
WORKING_ROWS = 2500


@dataclass(frozen=True)
class FittedSplit:
    problem: Problem
    model: Model
    seed: int

    @property
    def predictor(self) -> Predictor:
        return Predictor(self.problem.encoder, self.model)


def main_problem(study: Study) -> Problem:
    if study.settings.fitted:
        return own_problem(study, most=WORKING_ROWS)
    ready = prepared(study)
    return Problem(ready.features, ready.outcome, ready.main)


def working_recipe(study: Study) -> Recipe:
    """For the working pages, where classes may be balanced."""
    settings = study.settings
    recipe, model = Recipe.of(settings, prepared(study).outcome), learner_of(settings.model_in_use).tuned_as
    return replace(recipe, model=model or recipe.model, balance_classes=settings.balance_classes)


@result(*FIT, "balance_classes", kind="models")
def main_fit(study: Study, run: Run) -> Fitted:
    if study.settings.fitted:
        return Fitted(scored_model(study, run))
    return fit(main_problem(study), working_recipe(study), run)._replace(in_bag=None)


def refit_recipe(study: Study, leaf: int | None = None) -> Recipe:
    ready = prepared(study)
    recipe = Recipe.of(study.settings, ready.outcome, leaf)
    return recipe.for_refits(len(refit_splits(study)[0].train), len(ready.features))


def over_refits(
    study: Study,
    run: Run,
    measure: Callable[[FittedSplit, Run], Measured],
    label: str = "Refitting",
    which: slice = slice(None),
) -> list[Measured]:
    """`measure` of each of the study's refits. It is part of the key, so make it a frozen dataclass.

    Each split's model and measure are kept as they finish, so a cancelled run loses only those under way.
    Class weights play no part: they distort the probabilities that are scored.
    """
    assert isinstance(measure, Hashable)
    refits, key = numbered(refit_splits(study))[which], key_of(study, FIT, __name__)
    return over_splits(prepared(study), refit_recipe(study), refits, measure, run, label, key)


class Refit(NamedTuple):
    """`number` sets its seed. With `columns`, the model gets only those."""

    number: int
    split: Split
    columns: Collection[str] | None = None


def numbered(splits: Sequence[Split]) -> list[Refit]:
    return [Refit(number, split) for number, split in enumerate(splits)]


def over_splits(
    ready: Prepared,
    recipe: Recipe,
    refits: Sequence[Refit],
    measure: Callable[[FittedSplit, Run], Measured],
    run: Run,
    label: str = "Refitting",
    key: Key | None = None,
) -> list[Measured]:
    """The one refit loop, on all cores or on a cluster. With a `key`, models and measures are cached under it."""

    def kept(*what: Hashable) -> Any:
        return key and RESULTS.get((*key, *what))

    measured = {refit.number: kept(refit.number, measure) for refit in refits}
    pending = [(refit, kept(refit.number)) for refit in refits if measured[refit.number] is None]

    def keep(index: int, output: tuple[Model | None, Measured]) -> None:
        number, (model, measured[number]) = pending[index][0].number, output
        if key and model is not None:
            RESULTS.put((*key, number), model, "models")
        if key:
            RESULTS.put((*key, number, measure), measured[number])

    run.map(partial(_refit, ready.features, ready.outcome, recipe, measure), pending, label, keep)
    return list(measured.values())


def _refit(
    inputs: Sequence[Feature],
    outcome: Outcome,
    recipe: Recipe,
    measure: Callable[[FittedSplit, Run], Measured],
    item: tuple[Refit, Model | None],
    run: Run,
) -> tuple[Model | None, Measured]:
    """The model if it is new, and its measure."""
    (number, split, columns), kept = item
    inputs = [feature for feature in inputs if columns is None or feature.name in columns]
    problem, seed = Problem(inputs, outcome, split), (recipe.seed + number) % 2**32
    model = kept or fit(problem, replace(recipe, seed=seed), run.part(0, 0.6)).model
    return None if kept else model, measure(FittedSplit(problem, model, seed), run.part(0.6, 1))
