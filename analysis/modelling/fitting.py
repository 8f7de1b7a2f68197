"""One fitted split is the unit of work and of caching. Measures read it, so a new measure costs no fit."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from ..running.cache import RESULTS
from ..running.run import Run
from ..study.feature import Feature
from ..study.outcome import Outcome
from ..study.prepared import prepared, refit_splits
from ..study.settings import FIT
from ..study.splits import Split
from ..study.study import Study, key_of, result
from ..trees.ensemble import Model
from .learners import fit
from .problem import Problem
from .recipe import Fitted, Recipe

Measured = TypeVar("Measured")


@dataclass(frozen=True)
class FittedSplit:
    problem: Problem
    model: Model
    seed: int


def main_problem(study: Study) -> Problem:
    ready = prepared(study)
    return Problem(ready.features, ready.outcome, ready.main)


def working_recipe(study: Study) -> Recipe:
    """For the working pages, where classes may be balanced."""
    settings = study.settings
    return replace(Recipe.of(settings, prepared(study).outcome), balance_classes=settings.balance_classes)


@result(*FIT, "balance_classes", kind="models")
def main_fit(study: Study, run: Run) -> Fitted:
    return fit(main_problem(study), working_recipe(study), run)._replace(in_bag=None)


def over_refits(
    study: Study,
    run: Run,
    measure: Callable[[FittedSplit, Run], Measured],
    label: str = "Refitting",
    first: int | None = None,
) -> list[Measured]:
    """`measure` of each refit, or of the `first` few.

    The measure is part of the key and may travel to a cluster: make it a frozen dataclass.
    Each split's model and measure are kept as they finish, so a cancelled run loses only those under way.
    Class weights play no part: they distort the probabilities that are scored.
    """
    ready, splits, key = prepared(study), refit_splits(study)[:first], key_of(study, FIT, __name__)
    assert isinstance(measure, Hashable)
    measured: list[Any] = [RESULTS.get((*key, number, measure)) for number in range(len(splits))]
    pending = [(n, split, RESULTS.get((*key, n))) for n, split in enumerate(splits) if measured[n] is None]

    def keep(index: int, output: tuple[Model | None, Measured]) -> None:
        number, (model, measured[number]) = pending[index][0], output
        if model is not None:
            RESULTS.put((*key, number), model, "models")
        RESULTS.put((*key, number, measure), measured[number])

    recipe = Recipe.of(study.settings, ready.outcome).for_refits(len(splits[0].train), len(ready.features))
    task = partial(_refit, ready.features, ready.outcome, recipe, measure)
    run.map(task, pending, label, keep)
    return measured


def _refit(
    inputs: Sequence[Feature],
    outcome: Outcome,
    recipe: Recipe,
    measure: Callable[[FittedSplit, Run], Measured],
    item: tuple[int, Split, Model | None],
    run: Run,
) -> tuple[Model | None, Measured]:
    """The model if it is new, and its measure."""
    number, split, kept = item
    problem, seed = Problem(inputs, outcome, split), (recipe.seed + number) % 2**32
    model = kept or fit(problem, replace(recipe, seed=seed), run.part(0, 0.6)).model
    return None if kept else model, measure(FittedSplit(problem, model, seed), run.part(0.6, 1))
