"""What is measured on each refit's held-out rows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..collinearity.relatives import Columns, Relatives
from ..importance.shares import contributions, skill_parts
from ..importance.shuffle import shuffle
from ..importance.shuffling.drops import score_drops
from ..modelling.fitting import FittedSplit
from ..modelling.problem import Problem
from ..running.run import Run
from ..study.methods import Methods

# Many rows average out the luck of a shuffle by themselves. The kernel does shuffles four at a time.
SHUFFLES, SHUFFLES_OF_MANY_ROWS, MANY_ROWS = 8, 4, 2000
SHUFFLES_IN_METRIC = 5
# For a driver's own importance, a row takes the values of the rows this many places from it.
NEIGHBOURS = np.array([-1, 1, -2, 2, -3, 3, -4, 4])
# Shares and own importance only size what the shuffle has found, so part of a large test set will do.
ENOUGH_ROWS, MOST_ROWS, MOST_SHARE_CELLS = 3000, 6000, 10_000_000


class Measured(NamedTuple):
    """`importance` is by group, NaN where a shuffle could change nothing. `own` and `parts` are by driver."""

    skill: float
    importance: np.ndarray
    own: np.ndarray
    parts: np.ndarray


@dataclass(frozen=True)
class Measure:
    """`groups` begins with the `drivers`."""

    drivers: tuple[Columns, ...]
    groups: tuple[Columns, ...]
    methods: Methods
    relatives: Relatives = field(compare=False)

    def __call__(self, fitted: FittedSplit, run: Run) -> Measured:
        problem = fitted.problem
        outcome, (train, test), predictions = problem.outcome, problem.split, fitted.model(problem.X_test)
        # The metric's constant guess is the held-out rows' own mean. Skill's is the training rows'.
        to_skill = outcome.guessing_error(test, test) / (outcome.guessing_error(test, train) or np.inf)
        in_skill = self.methods.importance_in_skill
        scale, repeats = (to_skill, _shuffles(len(test))) if in_skill else (1.0, SHUFFLES_IN_METRIC)
        varies = _varies(problem)
        # Where the rows decide who is a driver, the shuffle only sizes too.
        some = slice(None, None, max(1, len(test) // ENOUGH_ROWS) if self.methods.confirms else 1)
        drops = shuffle(fitted, self.groups, outcome.skill_metric, repeats, run.part(0, 0.6), some=some)
        drops = drops.mean(axis=1) * scale
        drops[[not varies[problem.encoder.slots_of(columns)].any() for columns in self.groups]] = np.nan
        related = {driver: drop * scale for driver, drop in self._own(fitted, run.part(0.6, 0.8)).items()}
        own = [related.get(driver, drop) for driver, drop in zip(self.drivers, drops, strict=False)]
        parts = self._parts(fitted, predictions, run.part(0.8, 1))
        return Measured(outcome.skill(test, predictions, train), drops, np.nan_to_num(own), parts)

    def _own(self, fitted: FittedSplit, run: Run) -> dict[Columns, float]:
        """Swap a driver only between rows where the other columns say the same of it."""
        problem, random = fitted.problem, np.random.default_rng(fitted.seed)
        if not self.relatives.relations:
            return {}
        some = random.permutation(len(problem.X_test))[: _enough(len(problem.X_test))]
        X, rows, encoder = problem.X_test[some], problem.split.test[some], problem.encoder
        expected = self.relatives.expected({f.name: f for f in encoder.features}, rows)
        replacements = np.tile(X, (_shuffles(len(X)), 1, 1))
        for driver, values in expected.items():
            donors = neighbours(values, len(replacements))
            for slot in encoder.slots_of(driver):
                replacements[:, :, slot] = X[donors, slot]
        drops = score_drops(
            fitted.model, X, problem.outcome.values[rows], problem.outcome.skill_metric,
            [encoder.slots_of(driver) for driver in expected], repeats=len(replacements), seed=fitted.seed, run=run,
            weights=problem.outcome.weights_of(rows), replacements=replacements,
        )  # fmt: skip
        return dict(zip(expected, drops.mean(axis=1), strict=True))

    def _parts(self, fitted: FittedSplit, predictions: np.ndarray, run: Run) -> np.ndarray:
        """Each driver's Shapley part of the skill."""
        problem = fitted.problem
        outcome, (train, test) = problem.outcome, problem.split
        if not outcome.guessing_error(test, train):
            return np.zeros(len(self.drivers))
        players = [problem.encoder.slots_of(driver) for driver in self.drivers]
        probes = sorted(set(range(problem.encoder.width)).difference(*players))
        most = min(_enough(len(test)), MOST_SHARE_CELLS // (len(players) * max(len(outcome.classes), 1)))
        some, weights = some_rows(problem, most, np.random.default_rng(fitted.seed))
        phi = contributions(
            fitted.model, problem.X_test[some], problem.X_train, [*players, *[probes] * bool(probes)],
            seed=fitted.seed, run=run, background_weights=problem.train_weights,
        )  # fmt: skip
        guess = outcome.constant_guess(train, 1)[0]
        parts = skill_parts(phi, problem.y_test[some], predictions[some], guess, weights)
        return np.average(parts, axis=0, weights=weights)[: len(players)]


def neighbours(values: np.ndarray, repeats: int) -> np.ndarray:
    """Repeats × rows: for each row, others with nearly its value."""
    own = np.arange(len(values))
    places = own + NEIGHBOURS[:repeats, None]
    places = np.where((places < 0) | (places >= len(own)), 2 * own - places, places) % len(own)
    order, donors = np.argsort(values, kind="stable"), np.empty_like(places)
    donors[:, order] = order[places]
    return donors


def _shuffles(rows: int) -> int:
    return SHUFFLES if rows < MANY_ROWS else SHUFFLES_OF_MANY_ROWS


def _enough(rows: int) -> int:
    return min(max(ENOUGH_ROWS, rows // 3), MOST_ROWS)


def some_rows(problem: Problem, most: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray | None]:
    """About `most` of the held-out rows, with weights that stand for all. Rows that the skill hangs on come first."""
    outcome, (train, test) = problem.outcome, problem.split
    if len(test) <= most:
        return np.arange(len(test)), problem.test_weights
    weights = outcome.weights_or_ones(test)
    stakes = np.sqrt(outcome.squared_errors(test, outcome.constant_guess(train, len(test))))
    stakes = weights * (stakes + stakes.mean() / 2)
    chances = np.minimum(most * stakes / stakes.sum(), 1)
    some = np.flatnonzero(random.random(len(test)) < chances)
    return some, weights[some] / chances[some]


def _varies(problem: Problem) -> np.ndarray:
    """By matrix column, whether held-out rows differ. To a tree, all values past the training range are one."""
    train, test = problem.X_train, problem.X_test
    seen = np.clip(test, np.fmin.reduce(train), np.fmax.reduce(train))
    gaps = np.isnan(seen)
    return (np.fmin.reduce(seen) < np.fmax.reduce(seen)) | (gaps.any(axis=0) & ~gaps.all(axis=0))
