"""The forest kernel against scikit-learn, on seeded random forests and awkward tables."""

import numpy as np
import pytest
from sklearn import ensemble, inspection

from whatmatters.analysis.importance.permutation import permutation_importance
from whatmatters.analysis.importance.shuffling import general, kernel, sweep
from whatmatters.analysis.metrics import METRICS
from whatmatters.analysis.trees.ensemble import ensemble_of

pytestmark = [
    pytest.mark.filterwarnings("ignore:The number of unique classes"),
    pytest.mark.usefixtures("kernel_only"),
]

CLASSIFIERS = [ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier]
REGRESSORS = [ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor]


@pytest.fixture
def kernel_only(monkeypatch):
    monkeypatch.delattr(general, "general_scores")


def random_table(rng, n_rows, n_columns):
    """Columns in turn: few values, continuous, neighbouring float32 values, both signs of zero, vast."""
    steps = rng.integers(0, 6, (n_rows, n_columns), dtype=np.int32)
    kinds = [
        steps % 3,
        rng.normal(size=steps.shape),
        (np.float32(1000).view(np.int32) + steps).view(np.float32) * rng.choice([-1, 1], n_rows)[:, None],
        np.array([-0.0, 0.0, 1e-45, -1e-45, 1, -1])[steps],
        rng.normal(size=steps.shape) * 1e30,
    ]
    return np.column_stack([kinds[column % 5][:, column] for column in range(n_columns)]).astype(np.float32)


def random_case(seed, n_classes, n_columns=None):
    """A fitted forest and rows to score, holding every class. `n_classes` is 0 for regression."""
    rng = np.random.default_rng(seed)
    n_rows = int(rng.integers(40, 120)) + 2 * n_classes
    X = random_table(rng, 2 * n_rows, n_columns or int(rng.integers(1, 7)))
    signal = X[:, 0] + rng.normal(size=len(X))
    y = signal.argsort().argsort() * n_classes // len(X) if n_classes else signal
    y[:n_classes] = y[n_rows : n_rows + n_classes] = np.arange(n_classes)
    gaps = rng.random(X.shape) < rng.choice([0, 0.3], X.shape[1])
    gaps[:n_rows] &= rng.random(X.shape[1]) < 0.5  # Some columns have their first gap at test time.
    X[gaps] = np.nan
    options = {
        "n_estimators": int(rng.choice([1, 2, 4, 6, 10])),
        "min_samples_leaf": int(rng.choice([1, 1, 2, 3, 10])),
        "max_leaf_nodes": rng.choice([None, None, 9]),  # A limit grows the tree in another node order.
        "bootstrap": bool(rng.integers(2)),
        "random_state": seed,
    }
    if n_classes:
        options["class_weight"] = rng.choice([None, None, "balanced", "balanced_subsample"])
    model = (CLASSIFIERS if n_classes else REGRESSORS)[seed % 2](**options)
    return model.fit(X[:n_rows], y[:n_rows]), X[n_rows:], y[n_rows:]


def predict(model, X):
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)


def assert_equals_scikit_learn(model, X, y, names, **options):
    expected = inspection.permutation_importance(model, X, y, scoring=names, **options)
    together = permutation_importance(model, X, y, scoring=names, **options)
    assert list(together) == names
    for name in names:
        for result in together[name], permutation_importance(model, X, y, scoring=name, **options):
            np.testing.assert_allclose(result.importances, expected[name].importances, rtol=0, atol=1e-12)


def naive_importances(model, X, y, metric, groups, n_repeats):
    generator = np.random.RandomState(np.random.RandomState(0).randint(2**31))
    copies = [X.copy() for _ in groups]
    step = np.arange(len(X))
    scores = []
    for _ in range(n_repeats):
        generator.shuffle(step)
        for copy, columns in zip(copies, groups.values(), strict=True):
            copy[:, columns] = copy[step][:, columns]
        predictions = np.split(predict(model, np.concatenate(copies)), len(groups))
        scores.append([metric.score(y, part) for part in predictions])
    return metric.score(y, predict(model, X)) - np.transpose(scores)


@pytest.mark.parametrize("seed", range(90))
def test_predictions_equal_the_forests_to_the_bit(seed):
    model, X, _ = random_case(seed, n_classes=[0, 2, 3, 12, 100][seed % 5])
    rng = np.random.default_rng(seed)
    # Values on each threshold, and on either side of it.
    tree = model.estimators_[0].tree_
    for column, threshold in zip(tree.feature, tree.threshold.astype(np.float32), strict=True):
        if column >= 0 and np.isfinite(threshold):
            X[rng.integers(len(X), size=3), column] = np.nextafter(threshold, np.float32([-np.inf, threshold, np.inf]))
    groups = [list(rng.permutation(X.shape[1])[: rng.integers(1, 4)]) for _ in range(rng.integers(1, 5))]
    orders = np.array([rng.permutation(len(X)) for _ in range(rng.integers(1, 25))])
    copies = [X]
    for columns in groups:
        for order in orders:
            copies.append(X.copy())
            copies[-1][:, columns] = X[order][:, columns]
    X, rows = np.ascontiguousarray(X), slice(0, min(len(X), 256))

    outputs = sweep.Sweep(ensemble_of(model), X, X, groups, orders).predict(rows, 0)

    expected = predict(model, np.concatenate(copies)).reshape(len(copies), len(X), -1)
    np.testing.assert_array_equal(outputs.transpose(1, 2, 0), expected[:, rows])


@pytest.mark.parametrize("seed", range(12))
def test_two_classes(seed):
    names = ["accuracy", "balanced_accuracy", "roc_auc", "neg_log_loss", "neg_brier_score"]
    assert_equals_scikit_learn(*random_case(seed, 2), names, n_repeats=3, random_state=seed)


@pytest.mark.parametrize(("seed", "n_classes"), [(0, 3), (1, 3), (2, 4), (3, 9), (4, 100)])
def test_many_classes(seed, n_classes):
    names = ["accuracy", "balanced_accuracy", "roc_auc_ovr", "neg_log_loss"]
    assert_equals_scikit_learn(*random_case(seed, n_classes, 2), names, n_repeats=2, random_state=seed)


@pytest.mark.parametrize("seed", range(8))
def test_regression(seed):
    names = ["r2", "neg_mean_absolute_error", "neg_root_mean_squared_error", "neg_mean_squared_error"]
    assert_equals_scikit_learn(*random_case(seed, 0), names, n_repeats=3, random_state=seed)


def test_ties_that_only_rounding_settles():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 4, (600, 4)).astype(np.float32), rng.integers(0, 2, 600)
    model = ensemble.RandomForestClassifier(6, random_state=0).fit(X, y)
    probabilities = model.predict_proba(np.indices([4] * 4).reshape(4, -1).T)
    gaps = np.diff(np.unique(probabilities[:, 1]))
    assert gaps.min() < 1e-15 and (np.abs(probabilities[:, 1] - 0.5) < 1e-15).any()
    assert_equals_scikit_learn(model, X, y, ["accuracy", "roc_auc"], n_repeats=5, random_state=0)


def test_a_tie_between_two_classes_is_settled_by_both_sums():
    X, y = np.arange(4.0)[:, None], np.array([0, 1, 1, 1])
    model = ensemble.RandomForestClassifier(1, min_samples_leaf=4, bootstrap=False, random_state=0).fit(X, y)
    model.estimators_[0].tree_.value[:] = [np.nextafter(0.5, 0), 0.5]
    assert permutation_importance(model, X, y).baseline == model.score(X, y) == 0.75


@pytest.mark.parametrize("key", METRICS)
@pytest.mark.parametrize(("n_columns", "n_groups", "n_repeats"), [(6, 5, 50), (70, 128, 2)])
def test_overlapping_groups_equal_a_naive_loop(key, n_columns, n_groups, n_repeats):
    metric = METRICS[key]
    model, X, y = random_case(n_groups, 2 + n_groups % 2 if metric.task == "classification" else 0, n_columns)
    rng = np.random.default_rng(0)
    groups = {name: list(rng.permutation(n_columns)[: rng.integers(1, 5)]) for name in range(n_groups)}
    result = permutation_importance(model, X, y, scoring=key, groups=groups, n_repeats=n_repeats)
    expected = naive_importances(model, X, y, metric, groups, n_repeats)
    np.testing.assert_allclose(result.importances, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("key", [key for key, metric in METRICS.items() if metric.task == "classification"])
@pytest.mark.parametrize(("fitted", "scored"), [([0, 1], [0, 1, 2]), ([0, 1, 2], [0, 2]), ([0], [0, 1]), ([0, 1], [1])])
@pytest.mark.filterwarnings("error")
def test_classes_missing_from_either_side(key, fitted, scored):
    rng = np.random.default_rng(0)
    X, y = random_table(rng, 60, 2), rng.choice(scored, 60)
    model = ensemble.RandomForestClassifier(3, random_state=0).fit(X, rng.choice(fitted, 60))
    result = permutation_importance(model, X, y, scoring=key, n_repeats=2)
    expected = naive_importances(model, X, y, METRICS[key], {0: [0], 1: [1]}, 2)
    assert np.isfinite(result.importances).all()
    np.testing.assert_allclose(result.importances, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("key", ["accuracy", "balanced_accuracy", "roc_auc", "brier_skill"])
def test_small_memory_limits_change_nothing(key, monkeypatch):
    model, X, y = random_case(3, 2, 5)
    expected = permutation_importance(model, X, y, scoring=key, n_repeats=7)
    monkeypatch.setattr(sweep, "BLOCK_BYTES", 1)
    monkeypatch.setattr(kernel, "HELD_PREDICTIONS", 3 * len(X))
    monkeypatch.setattr(kernel, "SCORED_PREDICTIONS", 1)
    result = permutation_importance(model, X, y, scoring=key, n_repeats=7)
    np.testing.assert_allclose(result.importances, expected.importances, rtol=0, atol=1e-12)


@pytest.mark.parametrize("key", METRICS)
def test_a_column_that_no_tree_tests_is_exactly_zero(key):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(700, 3)), rng.integers(0, 2, 700)
    kind = CLASSIFIERS[0] if METRICS[key].task == "classification" else REGRESSORS[0]
    model = kind(3, min_samples_leaf=5, random_state=0).fit(X * [1, 0, 1], y)
    importances = permutation_importance(model, X, y, scoring=key, n_repeats=30).importances
    assert importances[0].any() and not importances[1].any()


def test_trees_without_a_split():
    X, y = np.arange(6.0)[:, None], np.array([0, 0, 0, 0, 0, 1])
    some = ensemble.RandomForestClassifier(10, random_state=0).fit(X, y)
    assert {tree.tree_.node_count for tree in some.estimators_} == {1, 3}
    assert_equals_scikit_learn(some, X, y, ["neg_log_loss"], n_repeats=3, random_state=0)
    none = ensemble.RandomForestClassifier(3, min_samples_leaf=500, random_state=0).fit(X, y)
    assert not permutation_importance(none, X, y, scoring="log_loss").importances.any()


def test_monotonic_constraints():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 2)), rng.integers(0, 2, 100)
    model = ensemble.RandomForestClassifier(4, monotonic_cst=[1, 0], random_state=0).fit(X, y)
    names = ["accuracy", "roc_auc", "neg_log_loss"]
    assert_equals_scikit_learn(model, X, y, names, n_repeats=2, random_state=0)


@pytest.mark.parametrize(
    ("n_classes", "names"),
    [
        (0, ["r2", "neg_root_mean_squared_error", "explained_variance"]),
        (2, ["balanced_accuracy", "roc_auc", "neg_brier_score"]),
        (2, ["f1", "average_precision"]),
        (3, ["accuracy", "roc_auc_ovr", "neg_log_loss", "f1_macro"]),
    ],
)
@pytest.mark.parametrize("max_samples", [1.0, 35])
def test_weights_and_samples(n_classes, names, max_samples):
    model, X, y = random_case(4, n_classes, 2)
    weights = np.random.default_rng(0).exponential(size=len(y)) * (np.arange(len(y)) % 5 > 0)
    assert_equals_scikit_learn(
        model, X, y, names, n_repeats=2, random_state=1, sample_weight=weights, max_samples=max_samples
    )


def test_several_scorers_share_one_walk(monkeypatch):
    walk, walks = sweep.walk, []
    monkeypatch.setattr(sweep, "walk", lambda *arguments: walks.append(walk(*arguments)))
    permutation_importance(*random_case(4, 2, 2), scoring=["accuracy", "roc_auc", "f1", "log_loss"], n_repeats=2)
    assert len(walks) == 1
