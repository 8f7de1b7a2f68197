"""LightGBM and XGBoost models, live and as files, against the libraries' own predictions."""

import gzip
import io
import json
import pickle
import re
import sys
from functools import partial
from itertools import combinations
from math import comb
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier

from whatmatters.analysis import InputError, shapley_values
from whatmatters.analysis.importance.shares import contributions
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.trees.model_files import booster_of, read_model_file

lightgbm, xgboost = pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")


def table(seed=0, n=400):
    rng = np.random.default_rng(seed)
    towns, effects = rng.integers(0, 40, n), np.random.default_rng(9).normal(size=40)
    X = pd.DataFrame(
        {
            "net pay": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
            "flag": rng.integers(0, 2, n),
            "town": pd.Categorical(np.where(rng.random(n) < 0.1, None, [f"t{town}" for town in towns])),
            "stars": pd.Categorical(rng.choice([1, 3, 5], n), ordered=True),
            "visits": rng.integers(-2, 3, n) * 1.0,
            "second": 1.7e9 + rng.integers(0, 60, n),  # Closer together than float32 can tell.
            "plan": pd.Categorical(rng.choice(["gold", "basic"], n), ["gold", "basic"]),
            "constant": 1.0,
        }
    )
    signal = X["net pay"].fillna(2) + 2 * effects[towns] + (X["visits"] == 0) + (X["second"] % 60) / 20
    return X, (signal + X["stars"].cat.codes + (X["plan"] == "gold") + rng.normal(size=n)).to_numpy()


X, SIGNAL = table()
OUTCOMES = {
    "number": np.exp(SIGNAL / 4),
    "share": 1 / (1 + np.exp(3 - SIGNAL)),
    "two": (np.median(SIGNAL) < SIGNAL) * 1,
    "three": pd.qcut(SIGNAL, 3, labels=False),
}
NEW, _ = table(1)
NEW.loc[::7, "visits"] = np.nan  # A column without gaps in training.


def light(outcome, **options):
    kind = lightgbm.LGBMClassifier if outcome in ("two", "three") else lightgbm.LGBMRegressor
    small = {"num_leaves": 8, "min_child_samples": 5, "min_data_per_group": 5, "cat_smooth": 1}
    return kind(**{"n_estimators": 6, "n_jobs": 1, "verbose": -1} | small | options), OUTCOMES[outcome]


def extreme(outcome, **options):
    kind = xgboost.XGBClassifier if outcome in ("two", "three") else xgboost.XGBRegressor
    return kind(**{"n_estimators": 6, "max_depth": 4, "n_jobs": 1, "enable_categorical": True} | options), OUTCOMES[
        outcome
    ]


def fitted(model_and_outcome, rows=X):
    model, y = model_and_outcome
    return model.fit(rows, y)


def predicted(model, rows):
    return model.predict_proba(rows) if is_classifier(model) else model.predict(rows)


def files_of(model, folder):
    if hasattr(model, "booster_"):
        return [model.booster_.model_to_string().encode(), json.dumps(model.booster_.dump_model()).encode()]
    model.save_model(folder / "model.json")
    return [(folder / "model.json").read_bytes()]


MODELS = [
    *[(light, "number", {"objective": name}) for name in ("l2", "l1", "huber", "quantile", "poisson", "tweedie")],
    *[(light, "share", {"objective": name}) for name in ("cross_entropy", "cross_entropy_lambda")],
    (light, "number", {"reg_sqrt": True}),
    (light, "number", {"zero_as_missing": True}),
    (light, "number", {"use_missing": False}),
    (light, "number", {"min_child_samples": 300}),
    (light, "two", {"sigmoid": 0.6}),
    (light, "two", {"boosting_type": "dart", "drop_rate": 0.5, "skip_drop": 0}),
    (light, "three", {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}),
    (light, "three", {"objective": "multiclassova"}),
    *[(extreme, "number", {"objective": name}) for name in ("reg:absoluteerror", "count:poisson", "reg:gamma")],
    (extreme, "share", {"objective": "reg:logistic"}),
    (extreme, "number", {"missing": 0, "base_score": 3}),
    (extreme, "number", {"gamma": 1e9}),
    (extreme, "two", {"max_cat_to_onehot": 100, "base_score": 0.2}),
    (extreme, "two", {"booster": "dart", "rate_drop": 0.5}),
    (extreme, "three", {"num_parallel_tree": 2, "subsample": 0.7}),
    (extreme, "three", {"objective": "multi:softmax", "grow_policy": "lossguide", "max_leaves": 6}),
]


@pytest.mark.parametrize(("make", "outcome", "options"), MODELS, ids=lambda part: getattr(part, "__name__", str(part)))
def test_a_model_and_its_files_predict_what_the_library_does(make, outcome, options, tmp_path):
    model = fitted(make(outcome, **options))
    expected, close = predicted(model, NEW), 1e-12 if make is light else 1e-5
    np.testing.assert_allclose(booster_of(model)(NEW), expected, rtol=close, atol=close)
    # As read from a CSV file: text and plain numbers, in another order, beside another column.
    plain = pd.read_csv(io.StringIO(NEW.to_csv())).iloc[:, ::-1]
    for data in files_of(model, tmp_path) if "missing" not in options else []:
        np.testing.assert_allclose(read_model_file(data)(plain), expected, rtol=close, atol=close)


def test_early_stopping_ends_where_the_library_does(tmp_path):
    y, held_out = OUTCOMES["two"], [(X[300:], OUTCOMES["two"][300:])]
    wrapped = extreme("two", n_estimators=40, learning_rate=1, early_stopping_rounds=3)[0]
    wrapped.fit(X[:300], y[:300], eval_set=held_out, verbose=False)
    native = wrapped.get_booster()
    of_native = native.predict(xgboost.DMatrix(NEW, enable_categorical=True))
    assert np.abs(of_native - wrapped.predict_proba(NEW)[:, 1]).max() > 0.01
    for booster in booster_of(native), read_model_file(bytes(native.save_raw("json"))):
        np.testing.assert_allclose(booster(NEW)[:, 1], of_native, atol=1e-6)
    for booster in booster_of(wrapped), read_model_file(*files_of(wrapped, tmp_path)):
        np.testing.assert_allclose(booster(NEW), wrapped.predict_proba(NEW), atol=1e-6)
    rows = lightgbm.Dataset(X[:300], y[:300])
    native = lightgbm.train(
        {"objective": "binary", "learning_rate": 1, "verbose": -1, "num_threads": 1, "early_stopping_round": 3},
        rows,
        valid_sets=[rows.create_valid(*held_out[0])],
        keep_training_booster=True,
    )
    assert native.best_iteration < native.current_iteration()
    np.testing.assert_allclose(booster_of(native)(NEW)[:, 1], native.predict(NEW), atol=1e-12)


def test_arrays_with_strange_categories_and_pruned_trees():
    def codes(frame):
        return frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column).to_numpy(float)

    rows, new, y = np.abs(codes(X)), codes(NEW), OUTCOMES["number"]
    new[:4, 2] = 77, np.nan, 3.5, 1e12
    for model in (
        light("number")[0].fit(rows, y, categorical_feature=[2]),
        extreme("number", feature_types=list("qqcqqqqq"))[0].fit(rows, y),
        extreme("number", tree_method="exact", gamma=3, enable_categorical=False)[0].fit(rows, y),
    ):
        assert booster_of(model).names is None
        np.testing.assert_allclose(booster_of(model)(new), model.predict(new), atol=1e-5)


def test_levels_that_xgboost_cuts_short_come_from_the_table():
    rows = X.assign(plan=pd.Categorical(X["plan"].map({"gold": "é1", "basic": "ab"}).astype(str)))
    model = fitted(extreme("number"), rows)
    np.testing.assert_allclose(booster_of(model)(rows.astype({"plan": str})), model.predict(rows), atol=1e-5)
    with pytest.raises(InputError, match='levels of "plan"'):
        booster_of(model)(X)


def test_a_level_is_known_after_its_spaces_are_tidied():
    rows = X.assign(plan=X["plan"].cat.rename_categories([" gold  plan", "basic  plan"]))
    model, tidied = fitted(light("number"), rows), X.assign(plan=X["plan"].astype(str) + " plan")
    np.testing.assert_allclose(booster_of(model)(tidied), model.predict(rows), atol=1e-12)


def test_a_table_that_does_not_fit_is_told_why():
    booster = booster_of(fitted(light("number")))
    assert booster.columns_in(X) == list(X)
    with pytest.raises(InputError, match=r'needs the column "town".*Did you mean "Town"'):
        booster(X.rename(columns={"town": "Town"}))
    with pytest.raises(InputError, match='"visits" as numbers'):
        booster(X.assign(visits="many"))


def test_what_only_the_library_can_run(tmp_path):
    numbers = X[["flag", "visits"]]
    for model, why in (
        (light("number", linear_tree=True), "linear trees"),
        (light("number", objective=lambda y, guess: (guess - y, np.ones(len(y)))), "objective"),
        (extreme("number", booster="gblinear", max_depth=None), "gblinear"),
        (extreme("three", multi_strategy="multi_output_tree"), "several outputs"),
    ):
        assert booster_of(fitted(model, numbers)) is None
        for data in files_of(model[0], tmp_path):
            with pytest.raises(InputError, match=f"{why}.*explain"):
                read_model_file(data)


def test_other_files_are_told_how_to_save():
    model, compressed = fitted(extreme("two")), io.BytesIO()
    joblib.dump(model, compressed, compress=3)
    for data, what in (
        *((pickle.dumps(model, protocol), "pickle") for protocol in (0, 2, 5)),
        (compressed.getvalue(), "pickle"),
        (gzip.compress(pickle.dumps(model)), "pickle"),
        (bytes(model.get_booster().save_raw("ubj")), "binary format"),
        (b"CBM1....", "CatBoost"),
        (b"a,b\n1,2\n", "not a LightGBM or XGBoost"),
        (b"", "not a LightGBM or XGBoost"),
    ):
        with pytest.raises(InputError, match=f"{what}.*save_model"):
            read_model_file(data)


def damaged(data, rng):
    if rng.random() < 0.1:
        return data[: rng.integers(len(data))]
    if rng.random() < 0.2:
        at = rng.integers(len(data))
        return data[:at] + rng.bytes(rng.integers(2)) + data[at + rng.integers(1, 30) :]
    numbers = list(re.finditer(rb"-?\d[\d.]*([eE][-+]?\d+)?", data.partition(b"feature_importances")[0]))
    number = numbers[rng.integers(len(numbers))]
    odd = b"-1 0 1 2 3 7 -9 99 0.5 2147483648 99999999999999999999 1e38 1e999 NaN null [] [1] true".split()
    return data[: number.start()] + odd[rng.integers(len(odd))] + data[number.end() :]


def assert_safe_to_walk(ensemble):
    trees = ensemble.trees
    sizes = np.diff(trees.starts)
    own, size = np.concatenate([np.arange(size) for size in sizes])[:, None], sizes.repeat(sizes)[:, None]
    children, tests = trees.splits.reshape(-1, 4)[:, :2], trees.splits[2::4]
    assert np.where(children < 0, ~children <= size, (own < children) & (children < size)).all()
    assert ((tests >= 0) & (tests < 2 * ensemble.n_columns)).all()
    assert len(trees.leaves) == trees.starts[-1] + trees.n_trees and trees.n_trees % ensemble.n_scores == 0


@pytest.mark.parametrize(("make", "outcome"), [(light, "three"), (extreme, "two")])
def test_a_damaged_file_is_refused_or_safe(make, outcome, tmp_path, tries=60):
    rng, n_refused = np.random.default_rng(0), 0
    for data in files_of(fitted(make(outcome, n_estimators=1, max_depth=3)), tmp_path):
        for _ in range(tries):
            try:
                booster = read_model_file(damaged(data, rng))
                assert_safe_to_walk(booster.ensemble)
                assert np.isfinite(booster(NEW[:20])).all()
            except InputError:
                n_refused += 1
    assert n_refused > tries / 3


def test_a_file_is_read_without_its_library(tmp_path, monkeypatch):
    files = [data for make in (light, extreme) for data in files_of(fitted(make("two")), tmp_path)]
    for library in "lightgbm", "xgboost":
        monkeypatch.setitem(sys.modules, library, None)
    assert [read_model_file(data)(X).shape for data in files] == [(len(X), 2)] * 3
    for path in (Path(__file__).parents[2] / "analysis").rglob("*.py"):
        assert not re.search(r"^(import|from) (lightgbm|xgboost|catboost|polars)", path.read_text("utf-8"), re.M)


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        ({"left_children": [0, -1, -1]}, "out of its tree"),
        ({"left_children": [3, -1, -1]}, "out of its tree"),
        ({"left_children": [2, -1, -1]}, "two branches"),
        ({"left_children": [-1, 1, -1], "right_children": [-1, 2, -1]}, "loop"),
        ({"split_indices": [8, 0, 0]}, "no column"),
        ({"split_conditions": [1, np.nan, 0]}, "not a finite number"),
        ({"default_left": [0]}, "differ in length"),
    ],
)
def test_damage_is_named(damage, why):
    model = json.loads(fitted(extreme("two", n_estimators=1, max_depth=1)).get_booster().save_raw("json"))
    model["learner"]["gradient_booster"]["model"]["trees"][0] |= damage
    with pytest.raises(InputError, match=why):
        read_model_file(json.dumps(model).encode())


def by_enumeration(raw_scores, row, background, players):
    """The library itself scores every mix of the row and the background."""
    teams = [team for size in range(len(players) + 1) for team in combinations(range(len(players)), size)]
    copies = row.iloc[[0] * len(background)].set_axis(background.index)
    mixes = [background.assign(**{name: copies[name] for at in team for name in players[at]}) for team in teams]
    means = raw_scores(pd.concat(mixes)).reshape(len(teams), len(background), -1).mean(axis=1, dtype=float)
    worth, n = dict(zip(teams, means, strict=True)), len(players)
    return np.array(
        [
            sum(
                (worth[tuple(sorted({*team, at}))] - worth[team]) / (n * comb(n - 1, len(team)))
                for team in teams
                if at not in team
            )
            for at in range(n)
        ]
    )


@pytest.mark.parametrize("make", [light, extreme])
@pytest.mark.parametrize("outcome", ["number", "three"])
def test_shapley_values_and_shares_against_enumeration(make, outcome):
    model, row, background = fitted(make(outcome)), NEW[:1], NEW[1:9]
    players = [["town"], ["net pay", "plan"], ["visits", "stars"], ["flag", "second", "constant"]]
    raw_scores = partial(model.predict, **{"raw_score" if make is light else "output_margin": True})
    expected = by_enumeration(raw_scores, row, background, players)
    for each in model, model.booster_ if make is light else model.get_booster():
        values = shapley_values(each, row, background, dict(enumerate(players)))
        np.testing.assert_allclose(values.reshape(expected.shape), expected, atol=1e-5)
    booster, places = booster_of(model), [[X.columns.get_loc(name) for name in names] for names in players]
    rows = booster.matrix(row).repeat(2000, axis=0)
    sampled = contributions(booster.ensemble, rows, booster.matrix(background), places, seed=0, run=QUIET)
    expected = by_enumeration(partial(predicted, model), row, background, players)
    np.testing.assert_allclose(sampled.mean(axis=0), expected, atol=0.05 * np.abs(expected).max())
