"""How reading scales, and how it compares with pandas.read_csv.

Run from the project's root:  python -m benchmarks.reading
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from whatmatters.analysis.tables import read_table


def numeric_table(rows: int) -> pa.Table:
    """40 columns of fractions and 10 of whole numbers."""
    random = np.random.default_rng(0)
    fractions = {f"x{index}": random.normal(size=rows).round(5) for index in range(40)}
    return pa.table(fractions | {f"n{index}": random.integers(0, 1000, rows) for index in range(10)})


def mixed_table(rows: int) -> pa.Table:
    """An identifier, a date, 8 categories and 10 columns of numbers with gaps."""
    random = np.random.default_rng(0)
    columns = {
        "id": pa.array([f"C{index:08d}" for index in range(rows)]),
        "day": pa.array(np.datetime64("2020-01-01") + random.integers(0, 1500, rows)),
    }
    for index in range(8):
        levels = pa.array([f"level {level}" for level in range(2 + 5 * index)])
        columns[f"c{index}"] = levels.take(random.integers(0, len(levels), rows))
    for index in range(10):
        columns[f"x{index}"] = pa.array(random.normal(size=rows).round(3), mask=random.random(rows) < 0.05)
    return pa.table(columns)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(path: Path, repeats: int) -> tuple[float, float]:
    """The best times of read_table and pandas. They take turns, so that a busy machine slows both."""
    times = [[seconds(partial(read, path)) for read in (read_table, pd.read_csv)] for _ in range(repeats)]
    ours, theirs = np.min(times, axis=0)
    return ours, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description="Time read_table on clean CSV files.")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the larger file; the smaller has a tenth")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    print(f"{os.cpu_count()} cores, pandas {pd.__version__}, pyarrow {pa.__version__}\n")
    print("| table | rows | MB | read_table | pandas.read_csv | ratio to pandas | ratio to the smaller |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for label, make in (("50 numeric columns", numeric_table), ("20 mixed columns", mixed_table)):
            smaller = None
            for rows in (arguments.rows // 10, arguments.rows):
                arrow_csv.write_csv(make(rows), path)
                ours, theirs = compare(path, arguments.repeats)
                smaller = smaller or ours
                print(
                    f"| {label} | {rows:,} | {path.stat().st_size / 1e6:.0f} | {ours:.2f} s | {theirs:.2f} s "
                    f"| {ours / theirs:.2f} | {ours / smaller:.1f} |"
                )


if __name__ == "__main__":
    main()
