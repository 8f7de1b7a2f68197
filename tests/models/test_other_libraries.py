"""`permutation_importance` with other libraries' models and tables, and under scikit-learn's own tests."""

from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from sklearn import inspection
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.inspection.tests import test_permutation_importance as their_tests
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from test_boosters import NEW, OUTCOMES, X, extreme, fitted, light
from threadpoolctl import threadpool_limits

from whatmatters.analysis import InputError, permutation_importance, shapley_values
from whatmatters.analysis.importance.shuffling import general

catboost, polars = pytest.importorskip("catboost"), pytest.importorskip("polars")

ONCE = {"n_repeats": 1, "random_state": 0}
NUMBERS, TWO = X[["flag", "visits"]], OUTCOMES["two"]
# These two pin the words or the type of an error. Ours raises InputError.
ON_ERRORS = "test_permutation_importance_max_samples_error", "test_permutation_importance_no_weights_scoring_function"


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def assert_as_scikit_learn(model, X, y, scoring, like=None, like_X=None, close=1e-12, **options):
    ours = permutation_importance(model, X, y, scoring=scoring, **ONCE, **options)
    rows, y = X if like_X is None else like_X, np.asarray(y)
    theirs = inspection.permutation_importance(like or model, rows, y, scoring=scoring, **ONCE, **options)
    for name in scoring:
        assert np.abs(theirs[name].importances).max() > 0
        np.testing.assert_allclose(ours[name].importances, theirs[name].importances, atol=close)
    return ours[scoring[0]]


@pytest.mark.parametrize("name", [name for name in vars(their_tests) if name[:5] == "test_" and name not in ON_ERRORS])
def test_scikit_learns_own(name, monkeypatch):
    monkeypatch.setattr(their_tests, "permutation_importance", permutation_importance)
    test = getattr(their_tests, name)
    marks = [mark.args for mark in getattr(test, "pytestmark", []) if mark.name == "parametrize"]
    choices = [
        [dict(zip(names.split(", "), case if "," in names else [case], strict=True)) for case in cases]
        for names, cases in marks
    ]
    for chosen in product(*choices):
        test(**{name: value for part in chosen for name, value in part.items()})


def test_the_result_has_scikit_learns_keys_and_is_still_itself():
    model = LogisticRegression().fit(NUMBERS, TWO)
    result, theirs = (
        each(model, NUMBERS, TWO, **ONCE) for each in (permutation_importance, inspection.permutation_importance)
    )
    assert list(result) == list(theirs) and "names" not in result
    np.testing.assert_allclose(result["importances_mean"], theirs["importances_mean"])
    assert {result: 1}[result] and result != permutation_importance(model, NUMBERS, TWO, **ONCE)


@pytest.mark.parametrize("make", [light, extreme])
@pytest.mark.parametrize(
    ("outcome", "scoring"),
    [("two", ["roc_auc", "accuracy", "neg_log_loss"]), ("three", ["f1_macro", "neg_log_loss"]), ("number", ["r2"])],
)
def test_boosters_take_the_kernel_wrapped_or_native(make, outcome, scoring, monkeypatch):
    monkeypatch.delattr(general, "general_scores")
    model, y, close = fitted(make(outcome)), OUTCOMES[outcome], 1e-12 if make is light else 1e-6
    wrapped = assert_as_scikit_learn(model, X, y, scoring, close=close)
    native = model.booster_ if make is light else model.get_booster()
    of_native = permutation_importance(native, X, y, scoring=scoring[0], **ONCE)
    np.testing.assert_allclose(of_native.importances, wrapped.importances, atol=1e-12)


def test_boosters_that_the_kernel_cannot_walk():
    linear = fitted(light("two", linear_tree=True), NUMBERS)
    assert_as_scikit_learn(linear.booster_, NUMBERS, TWO, ["neg_log_loss"], like=linear)
    linear = fitted(extreme("three", booster="gblinear", max_depth=None, objective="multi:softmax"), NUMBERS)
    assert_as_scikit_learn(linear.get_booster(), NUMBERS, OUTCOMES["three"], ["accuracy"], like=linear)


def test_a_callable_gets_the_native_booster_and_scikit_learns_gets_an_estimator():
    model = fitted(light("two"), NUMBERS)
    scoring = {"own": lambda booster, X, y: roc_auc_score(y, booster.predict(X)), "theirs": get_scorer("roc_auc")}
    results = permutation_importance(model.booster_, NUMBERS, TWO, scoring=scoring, **ONCE)
    np.testing.assert_allclose(results["own"].importances, results["theirs"].importances, atol=1e-12)


def test_a_table_that_the_library_refuses_gets_a_message():
    with pytest.raises(InputError, match="predict from"):
        permutation_importance(fitted(extreme("two")), NEW.iloc[:, ::-1], TWO)


@pytest.mark.parametrize(("kind", "loss"), [("CatBoostClassifier", "Logloss"), ("CatBoostRegressor", "RMSE")])
def test_catboost_wrapped_or_native(kind, loss):
    rows, y = X[["net pay", "plan"]], np.where(TWO, "yes", "no") if loss == "Logloss" else OUTCOMES["number"]
    options = {"iterations": 4, "thread_count": 1, "verbose": 0, "allow_writing_files": False, "loss_function": loss}
    wrapped = getattr(catboost, kind)(**options).fit(rows, y, cat_features=["plan"])
    scoring = ["roc_auc", "accuracy"] if loss == "Logloss" else ["r2"]
    for model in wrapped, catboost.CatBoost(options).fit(rows, y, cat_features=["plan"]):
        assert_as_scikit_learn(model, rows, y, scoring, like=wrapped)


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(3, random_state=0),
        MultiOutputClassifier(LogisticRegression()),
        ClassifierChain(LogisticRegression()),
    ],
)
def test_roc_auc_of_several_outputs(model):
    y = np.column_stack([TWO, NUMBERS["flag"], 1 - TWO])
    assert_as_scikit_learn(model.fit(NUMBERS, y), NUMBERS, y, ["roc_auc", "average_precision"])


@pytest.mark.parametrize("library", ["polars", "arrow"])
def test_polars_and_arrow_tables(library):
    frame, labels = X[["net pay", "flag", "plan"]].fillna({"net pay": 0}), np.where(TWO, "yes", "no")
    table = polars.from_pandas(frame) if library == "polars" else pa.Table.from_pandas(frame)
    as_column = polars.Series if library == "polars" else lambda values: pa.chunked_array([values])
    by_name = make_column_transformer((OneHotEncoder(), ["plan"]), ("passthrough", ["net pay"]))
    for model, y in (
        (make_pipeline(by_name, LogisticRegression()), labels),
        (HistGradientBoostingClassifier(max_iter=3), labels),
        (light("two")[0], labels),
        (extreme("two")[0], TWO),
    ):
        model.fit(frame, y)
        result = assert_as_scikit_learn(model, table, as_column(y), ["roc_auc"], like_X=frame, max_samples=0.5)
        assert result.names == tuple(frame)
        if not hasattr(model, "steps"):
            values = [
                shapley_values(model, rows[:5], rows[5:20], {"both": ["flag", "plan"]}) for rows in (table, frame)
            ]
            np.testing.assert_array_equal(*values)
    assert permutation_importance(model, table, y, groups={"both": ["flag", 2]}).names == ("both",)


def test_steps_written_for_polars_get_polars():
    step = FunctionTransformer(lambda table: table.select(polars.col("visits").abs(), "flag"))
    model = make_pipeline(step, LogisticRegression()).fit(polars.from_pandas(NUMBERS), TWO)
    plain = NUMBERS[["visits", "flag"]].abs()
    table = polars.from_pandas(NUMBERS[["visits", "flag"]]).lazy()
    assert_as_scikit_learn(model, table, TWO, ["neg_log_loss"], like=model[-1], like_X=plain)
