"""Our forest builder, against scikit-learn's trees and forests."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from whatmatters.analysis.metrics import METRICS
from whatmatters.analysis.running.run import Cancelled, Run
from whatmatters.analysis.trees.binning import GAP_BIN, binned
from whatmatters.analysis.trees.builder import build_forest
from whatmatters.analysis.trees.ensemble import Ensemble


def table(seed, rows, classes, distinct=None, gaps=0.0):
    random = np.random.default_rng(seed)
    X = (
        random.normal(size=(rows, 6))
        if distinct is None
        else random.integers(distinct, size=(rows, 6)) * 3.0 / distinct
    )
    y = X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=rows)
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
    X[:, :3][random.random((rows, 3)) < gaps] = np.nan
    return X.astype(np.float32), y, random


def grow(X, y, classes, weights=None, **options):
    options = {"n_trees": 30, "leaf": 5, "n_tried": 2, "seed": 0, "run": Run(jobs=1), **options}
    forest = build_forest(binned(X), y, classes, weights, **options)
    return Ensemble(forest.trees, X.shape[1]), forest


@pytest.mark.parametrize("seed", range(36))
def test_one_tree_on_few_values_is_scikit_learns(seed):
    classes, gaps = (0, 2, 5)[seed % 3], (0, 0.15)[seed % 2]
    X, y, random = table(seed, 900, classes, distinct=(3, 12, 200)[seed // 12], gaps=gaps)
    # Uneven weights leave classes no tied splits, between which either builder may choose.
    weights = random.uniform(0.2, 3, len(y)) if classes or seed % 4 else None
    leaf = int(random.choice([12, 25, 60]))
    ours, forest = grow(X, y, classes, weights, n_trees=1, leaf=leaf, n_tried=6, bootstrap=False)
    theirs = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(min_samples_leaf=leaf).fit(X, y, weights)
    np.testing.assert_allclose(ours(X), theirs.predict_proba(X) if classes else theirs.predict(X), atol=1e-6)
    np.testing.assert_allclose(forest.impurity, theirs.feature_importances_, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_unseen_values_and_gaps_go_where_scikit_learn_sends_them(seed):
    X, y, random = table(seed, 600, 0, distinct=15)
    ours, _ = grow(X, y, 0, n_trees=1, leaf=20, n_tried=6, bootstrap=False)
    unseen = np.where(random.random((300, 6)) < 0.2, np.nan, random.uniform(-1, 4, (300, 6))).astype(np.float32)
    np.testing.assert_allclose(ours(unseen), DecisionTreeRegressor(min_samples_leaf=20).fit(X, y).predict(unseen))


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_a_forest_has_scikit_learns_skill_size_and_out_of_bag_score(classes):
    X, y, _ = table(classes, 4000, classes, gaps=0.05)
    train, test, metric = slice(2000), slice(2000, None), METRICS["brier_skill" if classes else "r2"]
    ours, forest = grow(X[train], y[train], classes, n_trees=80, leaf=10)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    theirs = kind(80, min_samples_leaf=10, max_features=2, oob_score=True, random_state=0).fit(X[train], y[train])
    predicted = theirs.predict_proba(X[test]) if classes else theirs.predict(X[test])
    assert metric.score(y[test], ours(X[test])) == pytest.approx(metric.score(y[test], predicted), abs=0.01)
    out_of_bag = theirs.oob_decision_function_ if classes else theirs.oob_prediction_
    assert metric.score(y[train], ours.out_of_bag(X[train], forest.in_bag)) == pytest.approx(
        metric.score(y[train], out_of_bag), abs=0.015
    )
    assert len(forest.trees.leaves) == pytest.approx(sum(tree.get_n_leaves() for tree in theirs), rel=0.03)
    assert forest.in_bag.mean() == pytest.approx(1 - 1 / np.e, abs=0.005)
    np.testing.assert_allclose(forest.impurity, theirs.feature_importances_, atol=0.03)


def test_the_seed_alone_decides_the_trees():
    X, y, _ = table(0, 1500, 3, gaps=0.1)
    one, three, other = (grow(X, y, 3, run=Run(jobs=jobs), seed=seed)[1] for jobs, seed in ((1, 0), (3, 0), (1, 1)))
    for ours, same in zip((*one.trees, one.impurity), (*three.trees, three.impurity), strict=True):
        assert ours.tobytes() == same.tobytes()
    assert one.trees.splits.tobytes() != other.trees.splits.tobytes()


def test_a_far_offset_changes_no_tree():
    X, y, _ = table(0, 800, 0)
    y = y.round(2)
    np.testing.assert_allclose(grow(X, y + 1e10, 0, leaf=20)[0](X) - 1e10, grow(X, y, 0, leaf=20)[0](X), atol=1e-4)


def test_growing_reports_progress_and_can_be_cancelled():
    X, y, _ = table(0, 20_000, 2)
    seen = []

    def stop_early(fraction, label):
        seen.append(fraction)
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        grow(X, y, 2, n_trees=2000, run=Run(stop_early, jobs=2))
    assert 0 < seen[-1] < 0.1


@pytest.mark.parametrize("seed", range(12))
def test_bins_keep_the_order_and_never_part_equal_values(seed):
    random = np.random.default_rng(seed)
    n = int(random.choice([1, 40, 255, 256, 5000]))
    columns = [np.arange(n), random.lognormal(0, 3, n), random.normal(size=n).round(2) * (random.random(n) < 0.3)]
    X = np.column_stack([*columns, np.full(n, np.nan), np.full(n, 7), random.uniform(-1e30, 1e30, n)]).astype("f4")
    X[random.random(X.shape) < 0.1 * (seed % 2)] = np.nan
    bins = binned(X)
    for at, (values, codes) in enumerate(zip(X.T, bins.codes.T, strict=True)):
        filled = ~np.isnan(values)
        np.testing.assert_array_equal(codes == GAP_BIN, ~filled)
        values, codes = values[filled], codes[filled]
        assert ((bins.lowest[at, codes] <= values) & (values <= bins.highest[at, codes])).all()
        assert (bins.highest[at, : bins.counts[at]][:-1] < bins.lowest[at, 1 : bins.counts[at]]).all()
        assert min(len(np.unique(values)), 200) <= len(np.unique(codes)) == bins.counts[at]
