"""`Ensemble` and `score_drops`, which the analysis calls directly, against scikit-learn."""

import pickle

import numpy as np
import pytest
from sklearn import ensemble, inspection
from sklearn.linear_model import Ridge
from test_kernel_exactness import predict, random_case

from whatmatters.analysis.importance.shuffling.drops import score_drops
from whatmatters.analysis.metrics import METRICS
from whatmatters.analysis.running.run import Run
from whatmatters.analysis.trees.ensemble import ensemble_of

pytestmark = pytest.mark.filterwarnings("ignore:The number of unique classes")

ALONE = Run(jobs=1)


@pytest.mark.parametrize("seed", range(24))
def test_an_ensemble_predicts_as_its_forest_does_to_the_bit(seed):
    model, X, _ = random_case(seed, [0, 2, 5][seed % 3])
    X = np.tile(X, (seed + 1, 1))
    copy = pickle.loads(pickle.dumps(ensemble_of(model)))
    assert np.shares_memory(copy.trees.splits, copy.trees.thresholds) or not copy.trees.splits.size
    np.testing.assert_array_equal(copy(X), predict(model, X))


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB")
@pytest.mark.parametrize("leaf", [2, 5000])
def test_out_of_bag(leaf):
    X, y = np.random.default_rng(0).normal(size=(1100, 3)), np.arange(1100) % 3
    model = ensemble.RandomForestClassifier(4, min_samples_leaf=leaf, oob_score=True, random_state=0).fit(X, y)
    in_bag = np.array([np.isin(np.arange(len(X)), rows) for rows in model.estimators_samples_])
    expected = np.where(in_bag.all(axis=0)[:, None], np.nan, model.oob_decision_function_)
    assert np.isnan(expected).any()
    np.testing.assert_allclose(ensemble_of(model).out_of_bag(X, in_bag), expected, atol=1e-15)


@pytest.mark.parametrize("seen", [[1], [0, 2], [0, 1, 3]])
def test_classes_that_training_lacked_get_zero(seen):
    X = np.random.default_rng(0).normal(size=(60, 2))
    model = ensemble.RandomForestClassifier(3, random_state=0).fit(X, np.resize(seen, 60))
    expected = np.zeros((60, 4))
    expected[:, seen] = model.predict_proba(X)
    np.testing.assert_array_equal(ensemble_of(model, 4)(X), expected)


def test_other_models_are_no_ensemble():
    assert ensemble_of(Ridge().fit(np.eye(2), [0, 1])) is None


either_path = pytest.mark.parametrize(
    "wrap", [lambda model: model, lambda model: model.__call__], ids=["kernel", "general"]
)


@either_path
@pytest.mark.parametrize(("key", "n_classes"), [("r2", 0), ("roc_auc", 2), ("balanced_accuracy", 3)])
@pytest.mark.parametrize("weighted", [False, True])
def test_drops_equal_scikit_learns(wrap, key, n_classes, weighted):
    model, X, y = random_case(5, n_classes, 3)
    weights = np.random.default_rng(0).exponential(size=len(y)) if weighted else None
    drops = score_drops(
        wrap(ensemble_of(model)), X, y, METRICS[key], [[0], [1], [2]], repeats=2, seed=4, run=ALONE, weights=weights
    )
    expected = inspection.permutation_importance(
        model, X, y, scoring=key, n_repeats=2, random_state=4, sample_weight=weights
    )
    np.testing.assert_allclose(drops, expected.importances, atol=1e-12)


@either_path
@pytest.mark.parametrize("groups", [[[0, 2], [1], [3]], [[2]]])
def test_replacements_take_the_place_of_other_rows(wrap, groups):
    model, X, y = random_case(1, 0, 4)
    replacements = np.random.default_rng(0).normal(size=(26, *X.shape)).astype(np.float32)
    replacements[:, ::7] = np.nan
    trees, metric = ensemble_of(model), METRICS["mae"]
    drops = score_drops(wrap(trees), X, y, metric, groups, repeats=26, seed=0, run=ALONE, replacements=replacements)
    scores = [
        [metric.score(y, trees(np.where(np.isin(range(4), columns), others, X))) for others in replacements]
        for columns in groups
    ]
    np.testing.assert_allclose(drops, metric.score(y, model.predict(X)) - np.array(scores), atol=1e-12)
