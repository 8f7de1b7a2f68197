"""Boosted trees in the kernel, against scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.linear_model import Ridge
from test_kernel_exactness import assert_equals_scikit_learn, kernel_only, predict  # noqa: F401
from test_shapley_values import assert_unbiased
from threadpoolctl import threadpool_limits

from whatmatters.analysis.importance.permutation import permutation_importance
from whatmatters.analysis.importance.shuffling.kernel import for_kernel
from whatmatters.analysis.trees.ensemble import ensemble_of

pytestmark = pytest.mark.usefixtures("kernel_only")

SMALL = {"max_iter": 4, "min_samples_leaf": 3, "random_state": 0}
FEW = {"n_estimators": 4, "random_state": 0}
NAMES = {
    0: ["r2", "neg_median_absolute_error"],
    2: ["accuracy", "roc_auc", "neg_log_loss", "average_precision"],
    3: ["balanced_accuracy", "roc_auc_ovr", "neg_log_loss", "f1_macro"],
}

each_model = pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        *[(ensemble.HistGradientBoostingClassifier(**SMALL), n_classes) for n_classes in (2, 3)],
        *[
            (ensemble.HistGradientBoostingRegressor(loss, quantile=0.7, **SMALL), 0)
            for loss in ("squared_error", "quantile", "poisson", "gamma")
        ],
        *[(ensemble.GradientBoostingClassifier(subsample=0.8, **FEW), n_classes) for n_classes in (2, 3)],
        (ensemble.GradientBoostingClassifier(loss="exponential", init="zero", **FEW), 2),
        (ensemble.GradientBoostingRegressor(loss="huber", **FEW), 0),
    ],
)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def table_for(model, n_classes):
    """One column's values differ only beyond float32. Models that allow them get gaps and infinities."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(240, 3))
    signal = X @ [1, 1, 0.5] + rng.normal(size=240)
    X[:, 1] = 1 + X[:, 1] * 1e-10
    if hasattr(model, "max_iter"):
        X[signal > 1.5, 0] = X[200:220, 2] = np.nan
        X[::31, 2], X[::37, 2] = np.inf, -np.inf
    return X, signal.argsort().argsort() * n_classes // 240 if n_classes else np.exp(signal / 3)


@each_model
def test_importances_equal_scikit_learns(model, n_classes):
    X, y = table_for(model, n_classes)
    X = pd.DataFrame(X)  # scikit-learn's function refuses infinities in an array.
    model.fit(X[:160], y[:160])
    assert_equals_scikit_learn(model, X[160:], y[160:], NAMES[n_classes], n_repeats=2, random_state=0)


@each_model
def test_an_ensemble_predicts_as_its_model_does(model, n_classes):
    X, y = table_for(model, n_classes)
    X = X.astype(np.float32)
    copy = pickle.loads(pickle.dumps(ensemble_of(model.fit(X[:160], y[:160]))))
    np.testing.assert_allclose(copy(X), predict(model, X), rtol=1e-14)


@pytest.mark.parametrize("seed", range(6))
def test_categorical_splits(seed):
    rng = np.random.default_rng(seed)
    n_levels = [2, 7, 255][seed % 3]
    codes = rng.integers(n_levels, size=(6000 if n_levels > 9 else 300, 2))
    frame = pd.DataFrame({"number": rng.normal(size=len(codes)), "place": codes[:, 0], "kind": codes[:, 1] % 5})
    y = rng.normal(size=n_levels)[codes[:, 0]] + frame["kind"] % 2 + frame["number"]
    frame["place"] = frame["place"].map("p{}".format).mask(rng.random(len(frame)) < 0.1 * (seed > 2))
    frame = frame.astype({"place": "category", "kind": "category"})
    model = ensemble.HistGradientBoostingRegressor(**SMALL).fit(frame, y)
    assert any(tree.nodes["is_categorical"].any() for (tree,) in model._predictors)
    frame["place"] = frame["place"].cat.add_categories("new")
    frame.loc[:9, "place"], frame.loc[10:19, "kind"] = "new", np.nan

    trees, values = for_kernel(model, frame, lambda: None)

    np.testing.assert_array_equal(trees(values), model.predict(frame))
    assert_equals_scikit_learn(model, frame[:100], y[:100], ["r2"], n_repeats=1, random_state=0)
    assert ensemble_of(model) is None


@pytest.mark.parametrize(
    "model", [ensemble.HistGradientBoostingClassifier(max_iter=1), ensemble.GradientBoostingClassifier(**FEW)]
)
def test_a_score_of_zero_falls_as_the_model_has_it(model):
    X = np.zeros((4, 1))
    model.fit(X, [0, 1, 0, 1])
    assert not model.decision_function(X).any()
    assert permutation_importance(model, X, [0, 1, 1, 1]).baseline == model.score(X, [0, 1, 1, 1])


@pytest.mark.parametrize("seen", [[0, 2], [0, 1, 3]])
def test_classes_that_training_lacked_get_zero(seen):
    X = np.random.default_rng(0).normal(size=(60, 2)).astype(np.float32)
    model = ensemble.HistGradientBoostingClassifier(**SMALL).fit(X, np.resize(seen, 60))
    expected = np.zeros((60, 4))
    expected[:, seen] = model.predict_proba(X)
    np.testing.assert_allclose(ensemble_of(model, 4)(X), expected, rtol=1e-14)


def test_trees_added_to_another_model_are_no_ensemble():
    assert ensemble_of(ensemble.GradientBoostingRegressor(init=Ridge(), **FEW).fit(np.eye(3), [0, 1, 2])) is None


@pytest.mark.parametrize("loss", ["squared_error", "poisson"])
def test_contributions_are_shapley_values(loss):
    model = ensemble.HistGradientBoostingRegressor(loss, learning_rate=0.5, **SMALL)
    X, y = table_for(model, 0)
    assert_unbiased(ensemble_of(model.fit(X, y)), X[:3], X[3:10], [[0], [1], [2]])
