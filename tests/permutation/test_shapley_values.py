"""Contributions against Shapley values worked out over every coalition, and the parts of the skill."""

from itertools import combinations
from math import comb

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score
from test_kernel_exactness import random_case

from whatmatters.analysis.importance.shares import contributions, skill_parts
from whatmatters.analysis.running.run import Run
from whatmatters.analysis.trees.ensemble import ensemble_of

ALONE = Run(jobs=1)

either_path = pytest.mark.parametrize("wrap", [lambda model: model, lambda model: model.__call__], ids=["trees", "any"])


def brute_force(model, X, background, weights, players):
    def worth(coalition):
        is_own = np.isin(range(X.shape[1]), [column for player in coalition for column in players[player]])
        mixed = np.where(is_own, X[:, None], background).reshape(-1, X.shape[1])
        return np.average(model(mixed).reshape(len(X), len(background), -1), axis=1, weights=weights)

    n = len(players)
    values = [
        sum(
            (worth([*others, player]) - worth(others)) / (n * comb(n - 1, size))
            for size in range(n)
            for others in combinations(set(range(n)) - {player}, size)
        )
        for player in range(n)
    ]
    return np.stack(values, axis=1)


def assert_unbiased(model, X, background, players):
    weights, copies = np.arange(len(background)) ** 2, 2000
    phi = contributions(
        model, np.tile(X, (copies, 1)), background, players, seed=0, run=ALONE, background_weights=weights
    )
    phi = phi.reshape(copies, len(X), *phi.shape[1:])
    errors = phi.mean(axis=0) - brute_force(model, X, background, weights, players)
    # Neighbouring rows share draws across trees, so the copies are not quite independent.
    assert (np.abs(errors) <= 8 * phi.std(axis=0) / np.sqrt(copies) + 1e-12).all()


@either_path
@pytest.mark.parametrize("seed", range(9))
def test_contributions_are_shapley_values(wrap, seed):
    model, X, _ = random_case(seed, [0, 2, 3][seed % 3], 5)
    assert_unbiased(wrap(ensemble_of(model)), X[:3], X[3:10], [[3], [0, 4], [2], [1]])


@either_path
def test_against_one_row_they_add_up_exactly_and_an_unused_column_gets_none(wrap):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 40)).astype(np.float32)
    forest = RandomForestRegressor(3, max_features=2, random_state=0).fit(X * (np.arange(40) > 0), X.sum(axis=1))
    phi = contributions(wrap(ensemble_of(forest)), X, X[:1], [[column] for column in range(40)], seed=0, run=ALONE)
    np.testing.assert_allclose(phi.sum(axis=(1, 2)), forest.predict(X) - forest.predict(X[:1]), atol=1e-12)
    assert not phi[:, 0].any()


@either_path
def test_only_the_seed_changes_them(wrap):
    model, X, _ = random_case(1, 2, 3)

    def run(seed, jobs):
        return contributions(
            wrap(ensemble_of(model)), np.tile(X, (9, 1)), X, [[0], [1], [2]], seed=seed, run=Run(jobs=jobs)
        )

    np.testing.assert_array_equal(run(0, 1), run(0, 3))
    assert (run(0, 1) != run(1, 1)).any()


def test_thousands_of_players():
    X = np.random.default_rng(0).normal(size=(40, 3000)).astype(np.float32)
    forest = RandomForestRegressor(2, max_depth=1, bootstrap=False, random_state=0).fit(X, X[:, 2900] > 0)
    phi = contributions(ensemble_of(forest), X, X, [[column] for column in range(3000)], seed=0, run=ALONE)
    assert phi.any(axis=(0, 2)).nonzero()[0].tolist() == [2900]


def test_players_must_divide_the_columns():
    with pytest.raises(ValueError, match="each column once"):
        contributions(np.sum, np.eye(2), np.eye(2), [[0], [0, 1]], seed=0, run=ALONE)


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_parts_add_up_to_the_skill(n_classes):
    model, X, y = random_case(2, n_classes, 3)
    trees, weights = ensemble_of(model), np.random.default_rng(0).exponential(size=len(y))
    truth = np.eye(n_classes)[y] if n_classes else y
    phi = contributions(trees, X, X[:9], [[0], [1, 2]], seed=0, run=ALONE)
    parts = skill_parts(phi, y, trees(X), np.average(truth, axis=0, weights=weights), weights)
    skill = r2_score(truth, trees(X), sample_weight=weights, multioutput="variance_weighted")
    assert np.average(parts, axis=0, weights=weights).sum() == pytest.approx(skill)


def test_noisy_contributions_leave_the_parts_unbiased():
    # With so many rows each gets one background row, which makes the noise as large as the values.
    rng = np.random.default_rng(0)
    X, slopes = rng.normal(size=(40_000, 4)).astype(np.float32), np.array([3.0, 2, 1, 0])
    y = X @ slopes + rng.normal(size=len(X)) * np.sqrt(6)
    phi = contributions(lambda X: X @ slopes, X, X, [[0], [1], [2], [3]], seed=0, run=ALONE)
    np.testing.assert_allclose(skill_parts(phi, y, X @ slopes, 0).mean(axis=0), slopes**2 / 20, atol=0.01)


def test_with_nothing_to_explain_every_part_is_zero():
    assert not skill_parts(np.ones((3, 2, 1)), np.ones(3), np.zeros(3), 1.0).any()
