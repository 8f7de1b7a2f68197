"""What `permutation_importance` promises on either path: results, seeds, threads, progress and errors."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.importance.permutation import permutation_importance
from whatmatters.analysis.importance.shuffling import kernel, walk
from whatmatters.analysis.running import workers
from whatmatters.analysis.verdicts.warm_up import warm_up

RNG = np.random.default_rng(0)
X = RNG.normal(size=(3000, 3)).astype(np.float32)
Y = (X[:, 0] + RNG.normal(size=len(X)) > 0).astype(int)
FRAME = pd.DataFrame(X, columns=["signal", "noise", "more noise"])
FOREST = RandomForestClassifier(4, min_samples_leaf=30, random_state=0).fit(X, Y)
NAMED_FOREST = RandomForestClassifier(4, min_samples_leaf=30, random_state=0).fit(FRAME, Y)
BOOSTED = HistGradientBoostingClassifier(max_iter=1).fit(X[:50], Y[:50])

either_path = pytest.mark.parametrize("model", [FOREST, make_pipeline(FOREST)], ids=["kernel", "general"])
either_reduction = pytest.mark.parametrize("scoring", ["brier_skill", "roc_auc"])


def test_result():
    result = permutation_importance(NAMED_FOREST, FRAME, Y, n_repeats=4)
    assert result.names == ("signal", "noise", "more noise")
    assert result.baseline == pytest.approx(NAMED_FOREST.score(FRAME, Y))
    assert result.importances.shape == (3, 4)
    assert result.importances_mean[0] > 5 * result.importances_mean[1:].max()
    by_name = result.frame().groupby("name", sort=False)
    np.testing.assert_allclose(by_name["importance"].mean(), result.importances_mean)
    np.testing.assert_allclose(by_name["importance"].std(ddof=0), result.importances_std)
    assert by_name["repeat"].max().tolist() == [3, 3, 3]


@either_path
def test_a_group_of_one_is_that_column(model):
    alone = permutation_importance(model, X, Y)
    grouped = permutation_importance(model, X, Y, groups={"last": [2], "pair": [0, 2], "first": [0, 0]})
    assert alone.names == (0, 1, 2)
    assert grouped.names == ("last", "pair", "first")
    np.testing.assert_array_equal(grouped.importances[[2, 0]], alone.importances[[0, 2]])


@either_path
@either_reduction
def test_only_the_seed_changes_the_result(model, scoring):
    def run(**options):
        return permutation_importance(model, X, Y, scoring=scoring, n_repeats=5, **options).importances

    np.testing.assert_array_equal(run(n_jobs=1), run(n_jobs=3))
    np.testing.assert_array_equal(run(random_state=np.random.RandomState(0)), run())
    assert (run(random_state=1) != run()).any()


@either_path
def test_any_layout_of_x_is_read_and_left_alone(model):
    expected = permutation_importance(model, X, Y, n_repeats=2).importances
    frozen_y = np.broadcast_to(Y, Y.shape)
    for table in (X.copy(), np.asfortranarray(X), X.astype(float), X.repeat(2, axis=1)[:, ::2]):
        table.flags.writeable = False
        result = permutation_importance(model, table, frozen_y, n_repeats=2)
        np.testing.assert_array_equal(result.importances, expected)
    from_lists = permutation_importance(model, X.tolist(), Y.tolist(), n_repeats=2)
    np.testing.assert_array_equal(from_lists.importances, expected)


@either_path
@either_reduction
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_rises_to_one_on_the_callers_thread(model, scoring, n_jobs, monkeypatch):
    monkeypatch.setattr(workers, "QUIET_SECONDS", 0)
    fractions, callers, thread_names = [], set(), set()

    def progress(fraction):
        fractions.append(fraction)
        callers.add(threading.current_thread())
        thread_names.update(thread.name for thread in threading.enumerate())

    permutation_importance(model, X, Y, scoring=scoring, n_jobs=n_jobs, progress=progress)
    assert fractions == sorted(fractions)
    assert fractions[0] == 0 and fractions[-2] == pytest.approx(1) and fractions[-1] == 1
    assert callers == {threading.current_thread()}
    assert any(name.startswith("whatmatters-pool") for name in thread_names) == (n_jobs > 1)


@either_path
def test_progress_counts_the_sampled_rows_only(model, monkeypatch):
    monkeypatch.setattr(workers, "QUIET_SECONDS", 0)
    fractions = []
    permutation_importance(model, X, Y, max_samples=0.5, n_jobs=1, progress=fractions.append)
    assert fractions == sorted(fractions) and any(0.1 < fraction < 0.4 for fraction in fractions)


@either_path
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_raising_in_progress_cancels(model, n_jobs, monkeypatch):
    monkeypatch.setattr(workers, "QUIET_SECONDS", 0)

    def progress(fraction):
        if fraction > 0:
            raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        permutation_importance(model, X, Y, n_repeats=1_000_000, n_jobs=n_jobs, progress=progress)
    assert set(threading.enumerate()) <= before


@either_reduction
def test_memory_does_not_grow_with_rows_times_shuffles(scoring, monkeypatch):
    monkeypatch.setattr(kernel, "HELD_PREDICTIONS", 200_000)
    warm_up()
    tracemalloc.start()
    try:
        permutation_importance(FOREST, X, Y, scoring=scoring, n_repeats=400, n_jobs=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < X.size * 400 * 8 / 4


def test_warm_up_compiles_all_that_a_call_needs_and_is_safe_beside_one():
    with ThreadPoolExecutor() as pool:
        warming = pool.submit(warm_up)
        permutation_importance(FOREST, X, Y, n_repeats=1)
        warming.result()
    permutation_importance(RandomForestRegressor(1, max_depth=2, random_state=0).fit(X, Y), X[:1], Y[:1], n_repeats=1)
    # XGBoost's float32 sums have a walk of their own, which the analysis never needs.
    assert [str(signature[-1].dtype) for signature in walk.walk.signatures].count("float64") == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": RandomForestClassifier()}, "model must be fitted"),
        ({"model": "forest"}, "model must be a fitted"),
        ({"X": X[:, 0]}, "X must be rows × columns"),
        ({"X": X[:0], "y": Y[:0]}, "X must be rows × columns"),
        ({"X": [[1, 2, 3], [1]]}, "X must have the same number"),
        ({"X": X[:, :2]}, "X must have the 3 columns"),
        ({"X": sparse.csr_array(X)}, "X must be dense"),
        ({"X": np.full_like(X, np.inf)}, "X must .* infinity"),
        ({"X": np.full(X.shape, "text")}, "X must be a table that the model"),
        ({"model": NAMED_FOREST, "X": FRAME.iloc[:, ::-1]}, "X must .* feature names"),
        ({"y": Y[1:]}, "y must have a value for each"),
        ({"y": None}, "y must"),
        ({"y": np.where(Y, 1, np.nan)}, "y must have no missing"),
        ({"y": Y.astype(str)}, "y must hold labels"),
        ({"y": np.column_stack([Y, Y])}, "y must"),
        ({"model": LinearRegression().fit(X, Y), "y": np.where(Y, "a", "b")}, "y must hold numbers"),
        ({"scoring": "acuracy"}, 'scoring must .* Did you mean "accuracy"'),
        ({"scoring": 3}, "scoring must be None, a name"),
        *[({"scoring": names}, "scoring must list") for names in ([], ["f1", "f1"], [len])],
        *[({"scoring": names}, "scoring must have") for names in ({}, {1: "f1"})],
        ({"scoring": ["f1", "acuracy"]}, 'Did you mean "accuracy"'),
        *[({"sample_weight": weights}, "sample_weight must") for weights in (Y[1:], -Y, 0 * Y, Y + np.nan, "heavy")],
        ({"sample_weight": np.arange(3000) == 7, "max_samples": 1}, "sample_weight must be above zero"),
        ({"sample_weight": Y, "scoring": lambda model, X, y: 1}, "scoring must accept sample_weight"),
        *[({"max_samples": count}, "max_samples must") for count in (0, 3001, 1.5, 1e-9, True, None, np.nan)],
        ({"model": BOOSTED, "X": np.full(X.shape, "text")}, "X must be a table that the model"),
        ({"scoring": "mae"}, "needs a regressor"),
        ({"model": LinearRegression().fit(X, Y), "scoring": "roc_auc"}, "needs a classifier"),
        ({"model": SVC().fit(X[:20], Y[:20]), "scoring": "log_loss"}, "needs a model with predict_proba"),
        ({"scoring": lambda model, X, y: [1, 2]}, "scoring must return one number"),
        ({"n_repeats": 0}, "n_repeats must"),
        ({"n_repeats": 2.5}, "n_repeats must"),
        ({"n_jobs": 0}, "n_jobs must"),
        ({"random_state": -1}, "random_state must"),
        ({"progress": True}, "progress must"),
        ({"groups": {}}, "groups must"),
        ({"groups": [[0, 1]]}, "groups must"),
        ({"groups": {"empty": []}}, "at least one column"),
        ({"groups": {"far": [3]}}, "positions from 0 to 2"),
        ({"groups": {"mask": [True, False, True]}}, "positions from 0 to 2"),
        ({"model": NAMED_FOREST, "X": FRAME, "groups": {"typo": ["signl"]}}, 'Did you mean "signal"'),
    ],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        permutation_importance(**{"model": FOREST, "X": X, "y": Y, **changes})
