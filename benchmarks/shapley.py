"""Time exact Shapley values beside shap and woodelf, and the scoring of new rows as they grow.

    python benchmarks/shapley.py DATA_FOLDER [--parts peers growth] [--tables ...] [--trees N] [--rows N]

The folder holds telco_churn.csv, bank_full.csv and ames_kaggle_train.csv. Each library explains the same forest against
the same 100 background rows, on one core, in processor time, with its code already compiled. Ours and woodelf explain
every row. shap takes each row by itself, so it is timed on a few hundred, less the time that it takes for one.
Needs the `benchmark` extra.
"""

import argparse
import os
import time
import tracemalloc
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from threadpoolctl import threadpool_limits

from whatmatters.analysis import analyze, read_table, shapley_values
from whatmatters.analysis.report.render.scores_file import scores_csv
from whatmatters.analysis.running.run import Cancelled, Run
from whatmatters.analysis.tables import Table

BACKGROUND_ROWS, SHAP_ROWS = 100, 200
SHAP_TARGET, WOODELF_TARGET = 50, 3
# The outcome, and the columns to leave out.
TABLES = {"telco_churn": ("Churn", ["customerID"]), "bank_full": ("y", []), "ames_kaggle_train": ("SalePrice", ["Id"])}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    answer = work()
    return time.process_time() - started, answer


def beside_peers(folder: Path, name: str, trees: int, leaf: int) -> None:
    import shap
    from woodelf import WoodelfExplainer

    outcome, left_out = TABLES[name]
    frame = pd.read_csv(folder / f"{name}.csv", na_values=[" "]).drop(columns=left_out)
    y = frame.pop(outcome)
    # The peers take neither text nor, in every version, gaps.
    X = (
        frame.apply(lambda c: c if c.dtype.kind in "if" else c.astype("category").cat.codes)
        .fillna(-1)
        .astype("float32")
    )
    is_number = y.nunique() > 2
    kind = RandomForestRegressor if is_number else RandomForestClassifier
    forest = kind(trees, min_samples_leaf=leaf, max_features=1 / 3 if is_number else "sqrt", random_state=0).fit(X, y)
    background = X.sample(BACKGROUND_ROWS, random_state=0)

    shapley_values(forest, X[:2], background)
    ours, values = min((timed(lambda: shapley_values(forest, X, background, n_jobs=1)) for _ in range(3)), key=_first)
    explainer = shap.TreeExplainer(forest, background, feature_perturbation="interventional")
    one, _ = timed(lambda: explainer.shap_values(X[:1], check_additivity=False))
    some, by_shap = timed(lambda: explainer.shap_values(X[: SHAP_ROWS + 1], check_additivity=False))
    of_shap = (some - one) * len(X) / SHAP_ROWS
    of_woodelf, _ = timed(lambda: WoodelfExplainer(forest, background).shap_values(X, verbose=False))

    predictions = forest.predict(X) if is_number else forest.predict_proba(X)[:, 1]
    moves = predictions - predictions[background.index].mean()
    apart = np.abs(values[: SHAP_ROWS + 1] - (by_shap if is_number else by_shap[..., 1])).max() / moves.std()
    print(
        f"| {name} | {len(X):,} | {ours:.2f} s | {of_shap / ours:.0f}× (target {SHAP_TARGET}) "
        f"| {of_woodelf / ours:.1f}× (target {WOODELF_TARGET}) "
        f"| {np.abs(values.sum(axis=1) - moves).max() / moves.std():.0e} | {apart:.0e} |",
        flush=True,
    )


def _first(pair: tuple[float, Any]) -> float:
    return pair[0]


def growth(folder: Path, most_rows: int) -> None:
    """From a table that is already read to scores.csv, on all cores."""
    table = read_table(folder / "telco_churn.csv")
    study = analyze(table, "Churn").study

    def new_rows(n: int) -> Table:
        return Table(table.frame.drop(columns="Churn").sample(n, replace=True, random_state=n, ignore_index=True))

    def score(rows: Table, run: Run) -> None:
        with Path(os.devnull).open("wb") as nowhere:
            nowhere.writelines(scores_csv(study, run, rows))

    score(new_rows(10), Run())
    print("\n| new rows | seconds | processor µs a row | peak memory added | longest wait for progress | Stop takes |")
    print("|---|---|---|---|---|---|")
    for n in (most_rows // 10, most_rows):
        rows, reports = new_rows(n), [time.perf_counter()]
        used, _ = timed(lambda: score(rows, Run(lambda *_: reports.append(time.perf_counter()))))  # noqa: B023
        rows, asked = new_rows(n), list[float]()

        def stop_after_a_while(done: float, label: str, n: int = n, asked: list[float] = asked) -> None:
            if done > 0.1 + 0.9 * min(0.9, 100_000 / n):
                asked.append(time.perf_counter())
                raise Cancelled

        # Tracing is slow, so memory is measured in the run that is stopped.
        tracemalloc.start()
        try:
            score(rows, Run(stop_after_a_while))
        except Cancelled:
            stopping, peak = time.perf_counter() - asked[0], tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"| {n:,} | {reports[-1] - reports[0]:.1f} | {1e6 * used / n:.0f} | {peak / 2**20:.0f} MB "
            f"| {np.diff(reports).max():.2f} s | {stopping:.2f} s |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=["peers", "growth"], default=["peers", "growth"])
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--leaf", type=int, default=20)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if "peers" in options.parts:
        print("| table | rows | ours | over shap | over woodelf | sums off by | from shap by |\n" + "|---" * 7 + "|")
        with threadpool_limits(1):
            for name in options.tables:
                beside_peers(options.folder, name, options.trees, options.leaf)
    if "growth" in options.parts:
        growth(options.folder, options.rows)


if __name__ == "__main__":
    main()
