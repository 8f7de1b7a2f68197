"""The slider's stops, and the leaf size to recommend among them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.settings import FOREST_SHAPE
from ..study.splits import Split, main_split, splitter
from ..study.study import Study, result
from .cost import cost_per_row
from .forest import Problem, grow_forest

STOPS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500)
FEWEST_LEAVES = 9
# More leaves than this in each of 100 trees take gigabytes.
MOST_LEAVES = 100_000
SEARCH_COST = 80_000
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


@result(*FOREST_SHAPE)
def recommended_leaf(study: Study, run: Run) -> int:
    """The largest leaf whose score is within noise of the best. The test rows play no part."""
    rows = _search_rows(study)
    cutter, outcome = splitter(study), dataset(study).outcome
    if cutter.independent_rows or not cutter.can_split(rows):
        splits = [Split(rows, rows[:0])]
    else:
        splits = cutter.resplits(rows, VALIDATION_SPLITS, study.settings.seed)
    problems = [Problem.of(features(study), outcome, split) for split in splits]
    stops = leaf_stops(study)
    stops = tuple(stop for stop in reversed(stops) if stop <= max(stops[0], len(rows) / FEWEST_LEAVES))

    guessing = outcome.squared_errors(rows, outcome.constant_guess(rows, len(rows))).mean()
    errors: dict[int, np.ndarray] = {}
    for index, leaf in enumerate(stops):
        settings = replace(study.settings, min_samples_leaf=leaf, trees=min(study.settings.trees, 100))
        stage = run.part(index / len(stops), (index + 1) / len(stops), f"Choosing a leaf size: trying {leaf}")
        errors[leaf] = _row_errors(problems, [grow_forest(problem, settings, stage) for problem in problems])
        best = min(errors, key=lambda stop: errors[stop].mean())
        # Smaller leaves cost the most, so stop once the score has clearly turned down.
        if index - stops.index(best) >= 3 and not _within_noise(errors[leaf], errors[best], guessing):
            break
    return max(leaf for leaf in errors if _within_noise(errors[leaf], errors[best], guessing))


def _search_rows(study: Study) -> np.ndarray:
    train = main_split(study).train
    most = max(1000, int(SEARCH_COST / cost_per_row(study)))
    return train if len(train) <= most else np.random.default_rng(study.settings.seed).permutation(train)[:most]


def _within_noise(errors: np.ndarray, best: np.ndarray, guessing: float) -> bool:
    extra = errors - best
    # Capped, or a few outliers would pass a real loss off as noise.
    noise = min(NOISE_ERRORS * extra.std() / np.sqrt(len(extra)), MOST_SKILL_LOST * guessing)
    # With many rows the noise vanishes, yet a loss this small still changes no ranking.
    negligible = NEGLIGIBLE_SHARE * min(best.mean(), guessing - best.mean())
    return bool(extra.mean() <= max(noise, negligible))


def _row_errors(problems: list[Problem], forests: list[Any]) -> np.ndarray:
    """One squared error for each row that a forest did not learn from."""
    outcome = problems[0].outcome
    if not len(problems[0].split.test):
        return outcome.squared_errors(problems[0].split.train, _out_of_bag(problems[0], forests[0]))
    rows = np.concatenate([problem.split.test for problem in problems])
    predictions = [problem.predict(f, problem.X_test) for problem, f in zip(problems, forests, strict=True)]
    _, position, uses = np.unique(rows, return_inverse=True, return_counts=True)
    return np.bincount(position, outcome.squared_errors(rows, np.concatenate(predictions))) / uses


def _out_of_bag(problem: Problem, forest: Any) -> np.ndarray:
    X, classes = problem.X_train, problem.outcome.classes
    guess = problem.outcome.constant_guess(problem.split.train, len(X)).reshape(len(X), -1)
    total, votes = np.zeros_like(guess), np.zeros((len(X), 1))
    outputs = forest.classes_ if classes else np.zeros(1, int)
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        unseen = np.flatnonzero(np.bincount(drawn, minlength=len(X)) == 0)
        total[np.ix_(unseen, outputs)] += tree.tree_.predict(X[unseen]).reshape(len(unseen), len(outputs))
        votes[unseen] += 1
    predictions = np.where(votes > 0, total / np.maximum(votes, 1), guess)
    return predictions if classes else predictions[:, 0]
