"""Exact Shapley values, against enumeration of every coalition through the model's own predictions."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.linear_model import LinearRegression

from whatmatters.analysis import InputError, shapley_values
from whatmatters.analysis.importance.exact import tree_values


def enumerated(predict, X, background, players):
    """Rows × players × outputs."""
    own, others = X.loc[X.index.repeat(len(background))], pd.concat([background] * len(X))
    n = len(players)
    coalitions = [each for size in range(n + 1) for each in combinations(range(n), size)]
    mixes = [others.assign(**{name: own[name].array for at in each for name in players[at]}) for each in coalitions]
    answers = predict(pd.concat(mixes)).reshape(len(mixes), len(X), len(background), -1).mean(axis=2)
    worth, values = dict(zip(coalitions, answers, strict=True)), np.zeros((len(X), n, answers.shape[-1]))
    for each in coalitions:
        for player in each:
            without = tuple(other for other in each if other != player)
            values[:, player] += (worth[each] - worth[without]) / (n * comb(n - 1, len(without)))
    return values


def table(n_classes=0, gaps=True, categories=False, rows=400):
    random = np.random.default_rng(n_classes)
    X = pd.DataFrame(random.normal(size=(rows, 5)).round(1), columns=list("abcde"))
    y = X.a * X.b + np.sin(2 * X.c) + X.d * (X.e > 0) + 0.3 * random.normal(size=rows)
    X = X.mask(random.random(X.shape) < 0.1 * gaps)
    for name in "de" * categories:
        codes = random.integers(14, size=rows)
        X[name], y = pd.Categorical([f"level {code}" for code in codes]), y + random.normal(size=14)[codes]
    return X, pd.qcut(y, n_classes, labels=False) if n_classes else y


def assert_exact(model, predict, X, groups=None, players=None, n_background=20, tolerance=1e-10):
    rows, background = X.iloc[-6:], X.iloc[:n_background]
    truth = enumerated(predict, rows, background, players or [[name] for name in X])
    assert np.abs(truth).max() > 0.01
    values = shapley_values(model, rows, background, groups)
    assert values == pytest.approx(truth if truth.shape[2] > 2 else truth[..., -1], abs=tolerance)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting"])
def test_the_values_are_those_of_enumeration(kind, n_classes):
    X, y = table(n_classes, gaps=kind != "GradientBoosting", categories=kind.startswith("Hist"))
    size = {"max_iter" if kind.startswith("Hist") else "n_estimators": 4}
    model = getattr(ensemble, kind + ("Classifier" if n_classes else "Regressor"))(random_state=0, **size).fit(X, y)
    scores = "decision_function" if "Boosting" in kind else "predict_proba"
    assert_exact(model, getattr(model, scores if n_classes else "predict"), X)


def test_a_group_is_one_player_and_the_background_may_be_long():
    X, y = table()
    model = ensemble.RandomForestRegressor(3, random_state=0).fit(X, y)
    assert_exact(model, model.predict, X, {"pair": ["e", "a"], "one": "c"}, ["ea", "c", "b", "d"], n_background=150)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_other_libraries_with_categories_and_gaps(library):
    X, y = table(2, categories=True)
    if library == "lightgbm":
        options = {"min_data_per_group": 3, "min_child_samples": 3, "cat_smooth": 1, "verbose": -1}
        model, raw = pytest.importorskip(library).LGBMClassifier(n_estimators=4, **options), {"raw_score": True}
    else:
        model = pytest.importorskip(library).XGBClassifier(n_estimators=4, enable_categorical=True)
        raw = {"output_margin": True}
    model.fit(X, y)
    assert_exact(model, lambda rows: model.predict(rows, **raw), X, tolerance=1e-6)


def test_a_path_may_hold_more_players_than_a_word_has_bits():
    """The tree is a chain that pays for the first column that is set, so only columns that differ can matter."""
    X = pd.DataFrame(np.eye(101, 100)).add_prefix("x")
    model = ensemble.RandomForestRegressor(1, bootstrap=False).fit(X, np.r_[1.1 ** -np.arange(100), 0])
    assert model.estimators_[0].get_depth() == 100
    players = [[f"x{at}"] for at in (3, 40, 70, 90, 99)]
    rows, background = X.iloc[[70, 99]].assign(x90=1.0), X.iloc[[3, 40, 99, 100]]
    values = shapley_values(model, rows, background)
    truth = enumerated(model.predict, rows, background, players)[..., 0]
    assert values[:, [3, 40, 70, 90, 99]] == pytest.approx(truth, abs=1e-12)
    assert np.abs(values).sum() == pytest.approx(np.abs(truth).sum())


def test_deep_wide_trees_sum_to_the_prediction_whatever_the_blocks_and_threads(monkeypatch):
    random = np.random.default_rng(0)
    X, y = random.random((600, 40)) < 0.1, random.normal(size=600)
    model = ensemble.RandomForestRegressor(2, random_state=0).fit(X, y)
    values, predictions = shapley_values(model, X, X[:30], n_jobs=2), model.predict(X)
    assert values.sum(axis=1) == pytest.approx(predictions - predictions[:30].mean(), abs=1e-10)
    monkeypatch.setattr(tree_values, "MOST_ROWS", 7)
    assert np.array_equal(shapley_values(model, X[:20], X[:30], n_jobs=1), values[:20])


def test_trees_with_no_split_give_nothing():
    X, y = table()
    assert not shapley_values(ensemble.RandomForestRegressor(2).fit(X, 0 * y), X, X[:5]).any()


def test_bad_arguments_are_named():
    X, y = table(gaps=False)
    model = ensemble.RandomForestRegressor(2).fit(X, y)
    for message, arguments in {
        "background must have the 5 columns": (model, X, X.iloc[:, 1:]),
        "background must be rows": (model, X, X[:0]),
        "must not overlap": (model, X, X, {"one": ["a", "b"], "two": ["b"]}),
        "not this LinearRegression": (LinearRegression().fit(X, y), X, X),
        "must be fitted": (ensemble.RandomForestRegressor(), X, X),
    }.items():
        with pytest.raises(InputError, match=message):
            shapley_values(*arguments)
