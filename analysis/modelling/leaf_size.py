"""The slider's stops, and the leaf size to recommend among them."""

from dataclasses import replace

import numpy as np

from ..running.run import Run
from ..study.prepared import Prepared, main_split, prepared
from ..study.settings import MODEL
from ..study.splitting.splits import Split
from ..study.study import Study, result
from ..trees.ensemble import Ensemble
from .learners import fit, learner_of
from .problem import Fitted, Problem
from .recipe import Recipe

STOPS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500)
FEWEST_LEAVES = 9
# More leaves than this in each of 100 trees take gigabytes.
MOST_LEAVES = 100_000
SEARCH_CELLS = 80_000
# For a model that is not searched, as in scikit-learn's boosting.
USUAL_LEAF = 20
VALIDATION_SPLITS = 3
NOISE_ERRORS = 2.0
MOST_SKILL_LOST = 0.025
NEGLIGIBLE_SHARE = 0.02


def leaf_stops(study: Study) -> tuple[int, ...]:
    n = len(main_split(study).train)
    return tuple(stop for stop in STOPS if n / MOST_LEAVES <= stop <= max(2, n / FEWEST_LEAVES))


def with_leaf_size(study: Study, run: Run) -> Study:
    """The study with a definite leaf size: the user's, or else the recommended one."""
    if study.settings.min_samples_leaf is not None:
        return study
    return study.changed(min_samples_leaf=recommended_leaf(study, run))


@result(*MODEL)
def recommended_leaf(study: Study, run: Run) -> int:
    """The largest leaf whose score is within noise of the best. The test rows play no part."""
    ready, stops = prepared(study), leaf_stops(study)
    if (forest := learner_of(study.settings.model_in_use).leaf_from) is None:
        return min(USUAL_LEAF, max(1, len(ready.main.train) // 12))
    outcome, recipe = ready.outcome, replace(Recipe.of(study.settings, ready.outcome, stops[0]), model=forest)
    rows = _search_rows(ready, recipe)
    if ready.splitter.independent_rows or not ready.splitter.can_split(rows):
        splits = [Split(rows, rows[:0])]
    else:
        splits = ready.splitter.resplits(lambda seed: rows, VALIDATION_SPLITS, recipe.seed)
    problems = [Problem(ready.features, outcome, split) for split in splits]
    stops = tuple(stop for stop in reversed(stops) if stop <= max(stops[0], len(rows) / FEWEST_LEAVES))

    guessing = outcome.guessing_error(rows, rows)
    errors: dict[int, np.ndarray] = {}

    def passes(leaf: int) -> bool:
        """Whether its score is within noise of the best so far."""
        if leaf not in errors:
            trial, done = replace(recipe, leaf=leaf, trees=min(recipe.trees, 100)), len(errors) / planned
            stage = run.part(done, done + 1 / planned, f"Choosing a leaf size: trying {leaf}")
            errors[leaf] = _row_errors(problems, [fit(problem, trial, stage) for problem in problems])
        return _within_noise(errors[leaf], min(errors.values(), key=np.mean), guessing)

    stride = study.settings.methods.leaf_stride
    coarse = stops[(len(stops) - 1) % stride :: stride]
    planned = len(coarse) + stride - 1
    for leaf in coarse:
        # Smaller leaves cost the most, so stop once the score has clearly turned down.
        if not passes(leaf) and stops.index(leaf) - stops.index(min(errors, key=lambda at: errors[at].mean())) >= 3:
            break
    largest = stops.index(next(filter(passes, coarse)))
    return next(filter(passes, stops[max(0, largest - stride + 1) :]))


def _search_rows(ready: Prepared, recipe: Recipe) -> np.ndarray:
    train = ready.main.train
    most = max(1000, int(SEARCH_CELLS / recipe.cells_per_row(len(ready.features))))
    return train if len(train) <= most else np.random.default_rng(recipe.seed).permutation(train)[:most]


def _within_noise(errors: np.ndarray, best: np.ndarray, guessing: float) -> bool:
    extra = errors - best
    # Capped, or a few outliers would pass a real loss off as noise.
    noise = min(NOISE_ERRORS * extra.std() / np.sqrt(len(extra)), MOST_SKILL_LOST * guessing)
    # With many rows the noise vanishes, yet a loss this small still changes no ranking.
    negligible = NEGLIGIBLE_SHARE * min(best.mean(), guessing - best.mean())
    return bool(extra.mean() <= max(noise, negligible))


def _row_errors(problems: list[Problem], forests: list[Fitted]) -> np.ndarray:
    """One squared error for each row that a forest did not learn from, times the row's weight."""
    outcome = problems[0].outcome
    if len(problems[0].split.test):
        scored = np.concatenate([problem.split.test for problem in problems])
        predictions = [forest.model(problem.X_test) for problem, forest in zip(problems, forests, strict=True)]
        rows, position, uses = np.unique(scored, return_inverse=True, return_counts=True)
        errors = np.bincount(position, outcome.squared_errors(scored, np.concatenate(predictions))) / uses
    else:
        rows = problems[0].split.train
        errors = outcome.squared_errors(rows, _out_of_bag(problems[0], forests[0]))
    weights = outcome.weights_of(rows)
    return errors if weights is None else errors * weights / weights.mean()


def _out_of_bag(problem: Problem, forest: Fitted) -> np.ndarray:
    assert isinstance(forest.model, Ensemble) and forest.in_bag is not None
    predictions = forest.model.out_of_bag(problem.X_train, forest.in_bag)
    return np.where(np.isnan(predictions), problem.outcome.constant_guess(problem.split.train, 1), predictions)
