"""Time exact Shapley values beside shap and woodelf, and the scoring of new rows as they grow.

    python benchmarks/shapley.py DATA_FOLDER [--parts peers growth] [--tables ...] [--trees N] [--leaf N] [--rows N]

The folder holds telco_churn.csv, bank_full.csv and ames_kaggle_train.csv. Each library explains the same forest against
the same 100 background rows, on one core, in processor time, with its code already compiled. Ours and woodelf explain
every row. shap takes each row by itself, so it is timed on a few hundred, less the time that it takes for one.
Needs the `benchmark` extra.
"""

import argparse
import os
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from threadpoolctl import threadpool_limits

from whatmatters.analysis import analyze, read_table, shapley_values
from whatmatters.analysis.report.render.scores_file import scores_csv
from whatmatters.analysis.running.run import Cancelled, Run
from whatmatters.analysis.study.study import Study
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
    ours, values = timed(lambda: shapley_values(forest, X, background, n_jobs=1))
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


def growth(folder: Path, most_rows: int) -> None:
    table = read_table(folder / "telco_churn.csv")
    study, frame = analyze(table, "Churn").study, table.frame.drop(columns="Churn")
    write_scores(study, Table(frame), Run())
    print("\n| new rows | time | processor time a row | memory added | longest wait for progress | Stop takes |")
    print("|---" * 6 + "|")
    for n in (most_rows // 10, most_rows):
        scoring(study, Table(frame.sample(n, replace=True, random_state=0, ignore_index=True)))


def write_scores(study: Study, rows: Table, run: Run) -> None:
    with Path(os.devnull).open("wb") as nowhere:
        nowhere.writelines(scores_csv(study, run, rows))


def scoring(study: Study, rows: Table) -> None:
    """From a table that is already read to scores.csv, on all cores."""
    process, moments, sizes = psutil.Process(), list[float](), list[int]()

    def note(done: float = 0, label: str = "") -> None:
        moments.append(time.perf_counter())
        sizes.append(process.memory_info().rss)

    note()
    used, _ = timed(lambda: write_scores(study, rows, Run(note)))
    note()
    asked = time.perf_counter() + min(1, (moments[-1] - moments[0]) / 4)

    def stop(done: float, label: str) -> None:
        if time.perf_counter() > asked:
            raise Cancelled

    with suppress(Cancelled):
        write_scores(study, rows, Run(stop))
    print(
        f"| {len(rows.frame):,} | {moments[-1] - moments[0]:.1f} s | {1e6 * used / len(rows.frame):.0f} µs "
        f"| {(max(sizes) - sizes[0]) / 2**20:.0f} MB | {np.diff(moments).max():.2f} s "
        f"| {time.perf_counter() - asked:.2f} s |",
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
