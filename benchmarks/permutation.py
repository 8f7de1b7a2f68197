"""Time permutation importance beside its peers, and as tables grow.

    python benchmarks/permutation.py DATA_FOLDER [--parts peers boosted libraries growth] [--tables ...] [--metrics ...]

The folder holds titanic3.csv, telco_churn.csv and bank_full.csv. Every row is 100 trees (or rounds of boosting),
leaf size 20 and 20 shuffles of the test quarter, on two cores, with compiled code and worker processes already started.
Needs the `benchmark` extra, and scikit-learn 1.8 or later for its Brier skill scorer.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import inspection, metrics
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split

from whatmatters.analysis.importance.permutation import permutation_importance
from whatmatters.analysis.verdicts.warm_up import warm_up

CORES = 2
REPEATS = 20
PEER_TARGET = 15
BOOSTED_TARGET = 20
GROWTH_LIMIT = 15
PARTS = ["peers", "boosted", "libraries", "growth"]

# The outcome, the identifiers and leaks to leave out, and the speed-up to reach over scikit-learn.
TABLES = {
    "titanic3": ("survived", ["name", "boat", "body"], 100),
    "telco_churn": ("Churn", ["customerID"], 80),
    "bank_full": ("y", [], 30),
}
# scikit-learn's scorer, and a loss on probabilities that is the same work, for hidimstat.
SCORERS: dict[str, tuple[str, Callable[..., float]]] = {
    "brier_skill": ("d2_brier_score", lambda y, p: metrics.brier_score_loss(y, p[:, 1])),
    "roc_auc": ("roc_auc", lambda y, p: -metrics.roc_auc_score(y, p[:, 1])),
    "accuracy": ("accuracy", lambda y, p: -metrics.accuracy_score(y, p.argmax(axis=1))),
}


@dataclass(frozen=True)
class Case:
    model: Any
    X: np.ndarray | pd.DataFrame
    y: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, model: Any = None) -> "Case":
        train_X, test_X, train_y, test_y = train_test_split(X.astype(np.float32), y, random_state=0)
        if model is not None:
            return cls(model.fit(train_X, train_y), test_X, test_y)
        model = RandomForestClassifier(100, min_samples_leaf=20, random_state=0, n_jobs=CORES)
        # Peers spread whole shuffles over the cores, which serves them better than threads in each predict.
        return cls(model.fit(train_X, train_y).set_params(n_jobs=1), test_X, test_y)


def real_table(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray, list[bool]]:
    """The columns, the outcome, and which columns are categories that a histogram model can take as such."""
    outcome, left_out, _ = TABLES[name]
    frame = pd.read_csv(folder / f"{name}.csv", na_values=[" "]).drop(columns=left_out).dropna(subset=outcome)
    y = pd.factorize(frame.pop(outcome), sort=True)[0]
    columns = [column if column.dtype.kind in "if" else pd.factorize(column)[0] for _, column in frame.items()]
    X = np.column_stack(columns)
    # hidimstat refuses NaN, and every side must get the same table.
    X = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
    return X, y, [column.dtype.kind not in "if" and column.nunique() < 255 for _, column in frame.items()]


def generated_case(n_rows: int, n_columns: int) -> Case:
    """Five columns drive the outcome, and the rest are noise."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, n_columns), dtype=np.float32)
    signal = X[:, 0] + X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + X[:, 4] / 2
    return Case.fit(X, (signal + rng.standard_normal(n_rows) > 0).astype(int))


def ours(case: Case, metric: str) -> np.ndarray:
    return permutation_importance(
        case.model, case.X, case.y, scoring=metric, n_repeats=REPEATS, n_jobs=CORES
    ).importances


def with_scikit_learn(case: Case, metric: str) -> np.ndarray:
    return inspection.permutation_importance(
        case.model,
        case.X,
        case.y,
        scoring=SCORERS[metric][0],
        n_repeats=REPEATS,
        random_state=0,
        n_jobs=CORES,
    ).importances


def with_hidimstat(case: Case, metric: str) -> None:
    from hidimstat import PFI

    loss = SCORERS[metric][1]
    method = PFI(case.model, "predict_proba", loss, n_permutations=REPEATS, random_state=0, n_jobs=CORES)
    method.fit(case.X, case.y).importance(case.X, case.y)


def with_rfpimp(case: Case, metric: str) -> None:
    """rfpimp shuffles once in a call, so each core makes its share of the calls."""
    Parallel(CORES)(delayed(rfpimp_calls)(case, SCORERS[metric][0], REPEATS // CORES) for _ in range(CORES))


def rfpimp_calls(case: Case, scoring: str, count: int) -> None:
    import rfpimp

    scorer = metrics.get_scorer(scoring)
    X, y = pd.DataFrame(case.X).add_prefix("x"), pd.Series(case.y)
    for _ in range(count):
        rfpimp.importances(case.model, X, y, n_samples=-1, metric=lambda model, X, y, _: scorer(model, X.to_numpy(), y))


PEERS: dict[str, Callable[[Case, str], Any]] = {
    "scikit-learn": with_scikit_learn,
    "hidimstat": with_hidimstat,
    "rfpimp": with_rfpimp,
}


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    """The median seconds of the runs that fit in a second and a half, and the result."""
    seconds: list[float] = []
    while sum(seconds) < 1.5:
        start = time.perf_counter()
        result = run()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def compare_with_peers(folder: Path, tables: list[str], metric_keys: list[str], peers: list[str]) -> None:
    tiny = generated_case(200, 5)
    tiny.model.estimators_ = tiny.model.estimators_[:2]
    for peer in peers:  # Start their worker processes and finish their imports.
        PEERS[peer](tiny, "accuracy")
    print_header("table", "metric", "ours", "peer", "its time", "speed-up", "target", "largest difference")
    for name in tables:
        case = Case.fit(*real_table(folder, name)[:2])
        for metric in metric_keys:
            for peer in peers:
                # Ours is timed again beside each peer, in case the machine's load drifts.
                our_seconds, importances = timed(partial(ours, case, metric))
                seconds, theirs = timed(partial(PEERS[peer], case, metric))
                speed_up = seconds / our_seconds
                target = TABLES[name][2] if peer == "scikit-learn" else PEER_TARGET
                print_row(
                    name,
                    metric,
                    f"{our_seconds:.3f} s",
                    peer,
                    f"{seconds:.2f} s",
                    f"{speed_up:.0f}×",
                    f"{target}×" + ("" if speed_up >= target else ", missed"),
                    "other shuffles" if theirs is None else f"{np.abs(importances - theirs).max():.0e}",
                )


def scikit_learns_boosting(folder: Path, name: str) -> Iterator[tuple[str, Case]]:
    histograms = partial(HistGradientBoostingClassifier, early_stopping=False, random_state=0)
    X, y, is_category = real_table(folder, name)
    yield "HistGradientBoosting", Case.fit(X, y, histograms())
    yield "the same, with categories", Case.fit(X, y, histograms(categorical_features=is_category))
    yield "GradientBoosting", Case.fit(X, y, GradientBoostingClassifier(min_samples_leaf=20, random_state=0))


def other_libraries(folder: Path, name: str) -> Iterator[tuple[str, Case]]:
    """Each library's defaults, on an array of codes and on a DataFrame with categories."""
    from lightgbm import LGBMClassifier
    from xgboost import XGBClassifier

    X, y, is_category = real_table(folder, name)
    frame = pd.DataFrame(X).astype(dict.fromkeys(np.flatnonzero(is_category), int))
    frame = frame.astype(dict.fromkeys(np.flatnonzero(is_category), "category")).add_prefix("x")
    train_X, test_X, train_y, test_y = train_test_split(frame, y, random_state=0)
    # One thread each, as for the forest: scikit-learn spreads the columns over the cores.
    for label, make in (
        ("LightGBM", partial(LGBMClassifier, n_jobs=1, verbose=-1)),
        ("XGBoost", partial(XGBClassifier, n_jobs=1, enable_categorical=True)),
    ):
        yield label, Case.fit(X, y, make())
        yield "the same, with categories", Case(make().fit(train_X, train_y), test_X, test_y)


def compare_boosted(
    cases: Callable[[Path, str], Iterator[tuple[str, Case]]], folder: Path, tables: list[str], metric_keys: list[str]
) -> None:
    with_scikit_learn(Case.fit(np.eye(8), np.arange(8) % 2, GradientBoostingClassifier(n_estimators=1)), "accuracy")
    print_header("table", "model", "metric", "ours", "scikit-learn", "speed-up", "target", "largest difference")
    for name in tables:
        for label, case in cases(folder, name):
            ours(case, "accuracy")  # XGBoost's float32 sums have a kernel of their own to compile.
            for metric in metric_keys:
                our_seconds, importances = timed(partial(ours, case, metric))
                seconds, theirs = timed(partial(with_scikit_learn, case, metric))
                speed_up = seconds / our_seconds
                print_row(
                    name,
                    label,
                    metric,
                    f"{our_seconds:.3f} s",
                    f"{seconds:.2f} s",
                    f"{speed_up:.0f}×",
                    f"{BOOSTED_TARGET}×" + ("" if speed_up >= BOOSTED_TARGET else ", missed"),
                    f"{np.abs(importances - theirs).max():.0e}",
                )


def growth_pairs() -> Iterator[tuple[str, Case, Case]]:
    small, large = generated_case(10_000, 20), generated_case(100_000, 20)
    tenth = Case(large.model, large.X[: len(small.X)], large.y[: len(small.y)])
    yield "2,500 → 25,000 rows scored, same forest", tenth, large
    yield "10,000 → 100,000 rows, refitted, so deeper trees", small, large
    narrow, middling, wide = (generated_case(4_000, n_columns) for n_columns in (10, 100, 1_000))
    yield "10 → 100 columns, refitted", narrow, middling
    yield "100 → 1,000 columns, refitted", middling, wide


def measure_growth(metric_keys: list[str]) -> None:
    print_header("change", "metric", "before", "after", "growth", "limit")
    for change, *cases in growth_pairs():
        for metric in metric_keys:
            before, after = (timed(partial(ours, case, metric))[0] for case in cases)
            print_row(
                change,
                metric,
                f"{before:.3f} s",
                f"{after:.3f} s",
                f"{after / before:.1f}×",
                f"{GROWTH_LIMIT}×" + ("" if after / before <= GROWTH_LIMIT else ", missed"),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--metrics", nargs="+", choices=SCORERS, default=["brier_skill", "roc_auc"])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    missing = [f"{name}.csv" for name in options.tables if not (options.folder / f"{name}.csv").is_file()]
    if missing and options.parts != ["growth"]:
        parser.error(f"{options.folder} has no {', '.join(missing)}")
    warnings.simplefilter("ignore", RuntimeWarning)  # hidimstat's t-test, on columns of no importance.
    warm_up()
    if "peers" in options.parts:
        compare_with_peers(options.folder, options.tables, options.metrics, options.peers)
    if "boosted" in options.parts:
        compare_boosted(scikit_learns_boosting, options.folder, options.tables, options.metrics)
    if "libraries" in options.parts:
        compare_boosted(other_libraries, options.folder, options.tables, options.metrics)
    if "growth" in options.parts:
        measure_growth(options.metrics)


if __name__ == "__main__":
    main()
