"""How long a join takes, against the verdict on the table that it gives.

Run from the project's root:  python -m benchmarks.joins
"""

import argparse
import os
import time

import numpy as np
import pandas as pd

from whatmatters.analysis.study.related.joining import joined
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import Table, table_from_frame
from whatmatters.analysis.tables.join_records import Join
from whatmatters.analysis.verdicts.tiers import verdicts


def tables(rows: int) -> tuple[Table, Table]:
    """Customers, and ten times as many orders in no order. The key is text, under two names and in two cases."""
    random, n = np.random.default_rng(0), rows // 10
    buyer, amount = random.integers(n, size=rows), random.gamma(2, 20, rows).round(2)

    def days(size: int, start: str) -> np.ndarray:
        return np.datetime64(start) + random.integers(0, 700, size)

    customers = {
        "id": [f"C{each:07d}" for each in range(n)],
        "reviewed": days(n, "2023-01-01"),
        "plan": random.choice(["basic", "plus", "pro"], n),
        "age": random.integers(18, 80, n),
        "value": np.bincount(buyer, amount, n) + random.normal(0, 100, n),
    }
    orders = {
        "customer_id": [f"c{each:07d}" for each in buyer],
        "placed": days(rows, "2022-01-01"),
        "channel": random.choice(["app", "phone", "shop", "web"], rows),
        "items": random.integers(1, 9, rows),
        "amount": amount,
        "paid": amount + random.normal(0, 5, rows),
    }
    return table_from_frame(pd.DataFrame(customers), "customers"), table_from_frame(pd.DataFrame(orders), "orders")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a join, its search for the key included, and then the verdict.")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the larger table; the smaller has a tenth")
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter

    # So that no verdict is timed with its kernels still to be loaded.
    verdicts(Study(tables(5000)[0], Settings(target="value")))
    customers, orders = tables(arguments.rows)
    print(f"{os.cpu_count()} cores, {len(customers.frame):,} customers and {len(orders.frame):,} orders\n")
    print("| join | columns added | join | verdict | ratio |\n|---|---|---|---|---|")
    for label, table, other, join, target in (
        ("orders summarised for each customer", customers, orders, Join(), "value"),
        ("the same, each with its own cut-off", customers, orders, Join(cutoff="reviewed"), "value"),
        ("customers looked up for each order", orders, customers, Join(), "paid"),
    ):
        start = clock()
        made = joined(table, [(other, join)])
        middle = clock()
        verdicts(Study(made, Settings(target=target)))
        joining, judging = middle - start, clock() - middle
        added = len(made.links[0].columns)
        print(f"| {label} | {added} | {joining:.2f} s | {judging:.1f} s | {joining / judging:.2f} |", flush=True)


if __name__ == "__main__":
    main()
