"""A fitted model is measured once, row by row. Resampling those rows then gives the spread that refits would."""

from collections.abc import Sequence

import numpy as np

from ..collinearity.relatives import Columns, Relatives
from ..importance.shares import PREDICTIONS, contributions, skill_parts
from ..importance.shuffling.general import rows_per_call
from ..importance.shuffling.orders import even_slices
from ..modelling.as_it_is import own_problem, scored_model
from ..modelling.problem import Problem
from ..running.run import Run
from ..stats.sample import clusters_of
from ..stats.standard_error import cluster_sums, critical
from ..study.dataset import dataset
from ..study.prepared import prepared
from ..study.settings import SPLIT
from ..study.study import Study, result
from ..trees.ensemble import Model
from .measures import MOST_ROWS, SHUFFLES, neighbours, some_rows

RESAMPLES = 200
# For each group, about this many shuffled rows in all. For the shares, about this many predictions.
SHUFFLED_ROWS, SHARE_PREDICTIONS, MOST_SHARE_ROUNDS = 16_000, 300_000, 6
SWAY_ROWS = 2000


def resampled(
    study: Study, run: Run, problem: Problem, drivers: Sequence[Columns], groups: Sequence[Columns], related: Relatives
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    """Resamples × the skill, each group's importance, each driver's own, and its part; and their `test_to_train`.

    `groups` begins with the `drivers`. The mean over the resamples is the figure on the rows themselves.
    """
    model, outcome, rows = scored_model(study), problem.outcome, problem.split.test
    random, n = np.random.default_rng([study.settings.seed, *b"resampling"]), len(rows)
    weights = outcome.weights_or_ones(rows)
    run.step(0.0, "Asking the model")
    predictions = _predicted(model, problem.X_test, run.part(0, 0.02))
    errors, guessing = (outcome.squared_errors(rows, each) for each in (predictions, outcome.constant_guess(rows, n)))

    def drops(columns: Columns, donors: np.ndarray, stage: Run) -> np.ndarray:
        """Weighted, by row. A row has a hand in its own rise in error, and in that of the rows that it lends to."""
        slots, X = problem.encoder.slots_of(columns), problem.X_test
        turn, row = np.nonzero(_differ(X[:, slots][donors], X[:, slots]))
        rises = np.zeros(donors.shape)
        for part in even_slices(len(row), rows_per_call(X)) if len(row) else ():
            stage.step(part.start / len(row))
            mixed = X[row[part]]
            mixed[:, slots] = X[donors[turn[part], row[part]][:, None], slots]
            rises[turn[part], row[part]] = outcome.squared_errors(rows[row[part]], model(mixed)) - errors[row[part]]
        apart = weights * (rises - np.average(rises.mean(axis=0), weights=weights))
        return weights * rises.mean(axis=0) + np.bincount(donors.ravel(), apart.ravel(), n) / len(donors)

    shuffles = int(np.clip(SHUFFLED_ROWS // n, 1, SHUFFLES))
    if problem.test_weights is None:
        donors = random.permuted(np.tile(np.arange(n), (shuffles, 1)), axis=1)
    else:
        donors = random.choice(n, (shuffles, n), p=weights / weights.sum())
    expected = related.expected({f.name: f for f in prepared(study).features}, rows) if related.relations else {}
    asked = [*((columns, None) for columns in groups), *expected.items()]
    found = [
        drops(
            columns,
            donors if values is None else neighbours(values, shuffles),
            run.part(0.02, 0.7, "Shuffling").nth(at, len(asked)),
        )
        for at, (columns, values) in enumerate(asked)
    ]
    among_alike = dict(zip(expected, found[len(groups) :], strict=True))
    own = [among_alike.get(driver, plain) for driver, plain in zip(drivers, found, strict=False)]
    parts = _parts(problem, model, drivers, predictions, guessing, random, run.part(0.7, 1, "Dividing the credit"))
    by_row = np.column_stack([weights * guessing, weights * (guessing - errors), *found[: len(groups)], *own, parts])
    units = cluster_sums(by_row, clusters_of(study, rows))
    counts = (np.bincount(random.integers(len(units), size=len(units)), minlength=len(units)) for _ in range(RESAMPLES))
    totals = np.array([units.sum(axis=0), *(each @ units for each in counts)])
    whole, *each = totals[:, 1:] / np.where(totals[:, :1] > 0, totals[:, :1], np.inf)
    figures = np.split(each - np.mean(each, axis=0) + whole, np.cumsum([1, len(groups), len(drivers)]), axis=1)
    # The spread of resamples is itself the error. Few groups or stretches of time widen it, as in a t test.
    widening = (critical(len(units)) / critical(RESAMPLES)) ** 2 * len(units) / max(len(units) - 1, 1)
    return figures[0][:, 0], figures[1], figures[2], figures[3], widening - 1 / RESAMPLES


def _differ(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return ((first != second) & ~(np.isnan(first) & np.isnan(second))).any(axis=-1)


def _predicted(model: Model, X: np.ndarray, run: Run) -> np.ndarray:
    blocks = []
    for part in even_slices(len(X), rows_per_call(X)):
        run.step(part.start / len(X))
        blocks.append(model(X[part]))
    return np.concatenate(blocks)


def _parts(
    problem: Problem,
    model: Model,
    drivers: Sequence[Columns],
    predictions: np.ndarray,
    guessing: np.ndarray,
    random: np.random.Generator,
    run: Run,
) -> np.ndarray:
    """Rows × drivers, weighted: each one's Shapley part of the error that the model removes."""
    X, players = problem.X_test, [problem.encoder.slots_of(driver) for driver in drivers]
    unranked = sorted(set(range(X.shape[1])).difference(*players))
    players += [unranked] * bool(unranked)
    some, weights = some_rows(problem, min(MOST_ROWS, max(1000, SHARE_PREDICTIONS // len(players))), random)
    rounds = int(np.clip(SHARE_PREDICTIONS // max(PREDICTIONS, len(some) * len(players)), 1, MOST_SHARE_ROUNDS))
    phi = sum(
        contributions(
            model, X[some], X, players, seed=int(random.integers(2**32)), background_weights=problem.test_weights,
            run=run.nth(at, rounds),
        )
        for at in range(rounds)
    )  # fmt: skip
    guess = problem.outcome.constant_guess(problem.split.test, 1)[0]
    parts = skill_parts(np.asarray(phi) / rounds, problem.y_test[some], predictions[some], guess, weights)
    weights = np.ones(len(some)) if weights is None else weights
    by_row = np.zeros((len(X), len(drivers)))
    by_row[some] = parts[:, : len(drivers)] * weights[:, None] * np.average(guessing[some], weights=weights)
    return by_row


@result(*SPLIT)
def sways(study: Study, run: Run) -> dict[str, float]:
    """By column, the share of the variation in the model's predictions that it has a hand in, for better or worse."""
    X, encoder = (problem := own_problem(study, most=SWAY_ROWS)).X_test, problem.encoder
    X, model = np.random.default_rng(study.settings.seed).permutation(X), scored_model(study)
    names, found = dataset(study).real_columns, {}
    before = model(X)
    for done, name in enumerate(names):
        run.step(done / len(names))
        mixed, slots = X.copy(), encoder.slots[name]
        mixed[:, slots] = np.roll(X[:, slots], 1, axis=0)
        moved = np.square(model(mixed) - before).sum() / len(X)
        found[name] = min(float(moved / (2 * before.var(axis=0).sum() or np.inf)), 1.0)
    return found
