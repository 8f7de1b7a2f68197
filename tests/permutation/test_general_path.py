"""Models and scorers that the kernel does not take, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

from whatmatters.analysis.importance.permutation import permutation_importance
from whatmatters.analysis.importance.shuffling import general

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 3))
NUMBERS = X[:, 0] + X[:, 1] / 2 + RNG.normal(size=80)
TWO = (NUMBERS > 0).astype(int)
THREE = np.array(["low", "mid", "high"])[np.digitize(NUMBERS, [-0.5, 0.5])]


class Contrary(RandomForestClassifier):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


def assert_equals_scikit_learn(model, X, y, scoring, **options):
    options |= {"scoring": scoring, "n_repeats": 3, "random_state": 7}
    expected = inspection.permutation_importance(model, X, y, **options)
    result = permutation_importance(model, X, y, **options)
    if "importances" in expected:
        expected, result = {"": expected}, {"": result}
    assert list(result) == list(expected)
    for name in expected:
        np.testing.assert_allclose(result[name].importances, expected[name].importances, rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize(
    ("model", "y", "scoring"),
    [
        *[(LogisticRegression(), TWO, name) for name in (None, "roc_auc", "neg_log_loss", "average_precision")],
        *[(LogisticRegression(), THREE, name) for name in (None, "roc_auc_ovr", "roc_auc_ovo", "f1_macro")],
        *[(SVC(), TWO, name) for name in ("balanced_accuracy", "roc_auc", "f1")],
        *[(LinearRegression(), NUMBERS, name) for name in (None, "neg_median_absolute_error")],
        (LinearRegression(), NUMBERS[:, None], "neg_root_mean_squared_error"),
        (LogisticRegression(), TWO, "r2"),
        (LogisticRegression(), TWO, make_scorer(fbeta_score, beta=2)),
        (LinearRegression(), NUMBERS, lambda model, X, y: model.predict(X)[:5].sum()),
        (GridSearchCV(LogisticRegression(), {"C": [1]}, scoring="roc_auc", cv=2), TWO, None),
        (KMeans(2, random_state=0), None, None),
        (RandomForestClassifier(3, random_state=0), TWO, make_scorer(fbeta_score, beta=2)),
        (Contrary(3, random_state=0), TWO, "roc_auc"),
        *[(RandomForestRegressor(3, random_state=0), X[:, :2], name) for name in (None, "r2")],
        (RandomForestClassifier(3, random_state=0), (X[:, :2] > 0).astype(int), "accuracy"),
    ],
)
def test_equals_scikit_learn(model, y, scoring):
    assert_equals_scikit_learn(model.fit(X, y), X, y, scoring)


def two_scores(model, X, y, sample_weight=None):
    return {"score": model.score(X, y, sample_weight), "first": model.predict(X)[0]}


@pytest.mark.parametrize(
    ("model", "y", "scoring"),
    [
        (LogisticRegression(), TWO, ("balanced_accuracy", "roc_auc", "f1")),
        (LogisticRegression(), TWO.tolist(), {"f2": make_scorer(fbeta_score, beta=2), "loss": "neg_log_loss"}),
        (LinearRegression(), pd.Series(NUMBERS, index=np.arange(80)[::-1]), two_scores),
        (RandomForestRegressor(2, random_state=0), X[:, :2], None),
    ],
)
@pytest.mark.parametrize("max_samples", [1.0, 0.6])
def test_weights_samples_and_several_scorers(model, y, scoring, max_samples):
    frame, weights = pd.DataFrame(X, columns=["a", "b", "c"]), np.arange(80) % 4
    assert_equals_scikit_learn(model.fit(frame, y), frame, y, scoring, sample_weight=weights, max_samples=max_samples)


@pytest.mark.parametrize("scoring", [None, "f1", lambda model, X, y: model.score(X, y)])
def test_a_pipeline_sees_the_frames_own_dtypes(scoring):
    frame = pd.DataFrame(
        {
            "text": THREE,
            "objects": pd.Series(THREE[::-1], dtype=object),
            "category": pd.Categorical(TWO),
            "count": pd.array(np.arange(80) % 5, dtype="Int64"),
            "number": X[:, 0],
        }
    ).set_axis(np.arange(80)[::-1] // 2)
    encoder = make_column_transformer((OneHotEncoder(), list(frame)[:3]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression()).fit(frame, TWO)
    before, transform, seen = frame.copy(), encoder.transform, []
    encoder.transform = lambda table: seen.append(table.dtypes) or transform(table)

    result = permutation_importance(model, frame, TWO, scoring=scoring, n_repeats=2)

    assert all(dtypes.equals(frame.dtypes) for dtypes in seen)
    pd.testing.assert_frame_equal(frame, before)
    expected = inspection.permutation_importance(
        model, frame.reset_index(drop=True), TWO, scoring=scoring, n_repeats=2, random_state=0
    )
    np.testing.assert_allclose(result.importances, expected.importances, atol=1e-12)


@pytest.mark.parametrize("scoring", ["r2", "neg_median_absolute_error"])
def test_shuffles_share_predict_calls_of_bounded_size(scoring, monkeypatch):
    model = LinearRegression().fit(X, NUMBERS)
    predict, sizes = model.predict, []
    model.predict = lambda table: sizes.append(table.size) or predict(table)
    stacked = permutation_importance(model, X, NUMBERS, scoring=[scoring, "mae"], n_repeats=5)[scoring]
    assert len(sizes) == 2

    sizes.clear()
    monkeypatch.setattr(general, "STACK_CELLS", 100)
    monkeypatch.setattr(general, "ORDER_CELLS", 200)
    in_pieces = permutation_importance(model, X, NUMBERS, scoring=scoring, n_repeats=5)
    assert max(sizes) <= 100
    np.testing.assert_allclose(in_pieces.importances, stacked.importances, atol=1e-12)


@pytest.mark.parametrize("scoring", ["brier_skill", "accuracy", "roc_auc"])
def test_groups_agree_with_the_kernel(scoring):
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = RandomForestClassifier(5, random_state=0).fit(frame, THREE)
    options = {"scoring": scoring, "groups": {"b + a": ["b", "a"], "a": ["a"], "all": frame.columns}}
    by_kernel = permutation_importance(model, frame, THREE, **options)
    in_general = permutation_importance(make_pipeline(model), frame, THREE, **options)
    np.testing.assert_allclose(in_general.importances, by_kernel.importances, atol=1e-12)
