"""One table as a clean CSV file, with a column of each type, and a way to stop a read."""

import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
COLUMNS = """
    id INTEGER, plan TEXT, price DECIMAL(8, 3), joined DATE, seen TIMESTAMP, paid BOOLEAN, visits INTEGER,
    card BIGINT, zip TEXT, extra JSON, spend FLOAT
"""


def clean_csv(n=120):
    random = np.random.default_rng(0)
    price, days = random.uniform(1, 9, n).round(3), pd.to_timedelta(random.integers(0, 400, n), "D")
    frame = pd.DataFrame({
        "id": np.arange(n),
        "plan": random.choice(["básico", "100% pro", None], n),
        "price": price,
        "joined": pd.Timestamp("2024-01-01") + days,
        "seen": pd.Timestamp("2024-01-01 08:30:15") + days[::-1],
        "paid": random.choice([True, False, None], n),
        "visits": pd.array([None] * 30 + random.integers(9, size=n - 30).tolist(), "Int64"),
        "card": 2**60 + random.integers(10**6, size=n),
        "zip": random.choice(["01234", "98765"], n),
        "extra": random.choice(['{"seats": 1}', '{"seats": 2, "é": null}'], n),
        "spend": (3 * price + random.normal(size=n)).round(2),
    })  # fmt: skip
    return frame.to_csv(index=False).encode()


def sqlite_bytes(*statements):
    """With the table `customers`, and what the statements add."""
    cells = pd.read_csv(io.BytesIO(clean_csv()), dtype=object).replace({"True": "1", "False": "0", np.nan: None})
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE customers ({COLUMNS})")
        database.executemany(
            f"INSERT INTO customers VALUES ({','.join('?' * cells.shape[1])})", cells.to_numpy().tolist()
        )
        for statement in statements:
            database.execute(statement)
        database.commit()
        return database.serialize()


class Stop(Exception):
    pass


def stop_at_report(number):
    reports = []

    def report(done):
        reports.append(done)
        if len(reports) == number:
            raise Stop

    return report
