"""A SQLite file is read as its CSV would be, and its query reaches nothing else."""

import gzip
import json
import runpy
import sqlite3
import sys
import threading
from contextlib import closing

import pandas as pd
import pytest
from database_rows import ENDLESS, Stop, clean_csv, sqlite_bytes, stop_at_report
from page_driving import menu, open_app, press, study_in  # noqa: F401

from whatmatters.analysis import InputError, read_query, read_table
from whatmatters.analysis.tables import limits
from whatmatters.cli import main

DATA = sqlite_bytes(
    'CREATE TABLE "odd ""one" AS SELECT price, spend FROM customers',
    "CREATE VIEW paying AS SELECT * FROM customers WHERE paid",
    "CREATE TABLE nothing_yet (a, b)",
)


def test_a_table_and_a_query_give_the_clean_csv(tmp_path):
    (path := tmp_path / "shop #1?.db").write_bytes(DATA)
    wanted = read_table(clean_csv())
    for table in (read_table(DATA), read_table(gzip.compress(DATA)), read_query(path, "SELECT * FROM customers; -- a")):
        pd.testing.assert_frame_equal(table.frame, wanted.frame)
        assert table.fingerprint == wanted.fingerprint
    assert read_table(path).sheets == ("customers", 'odd "one', "paying", "nothing_yet")
    assert list(read_table(DATA, sheet='ODD "one').frame) == ["price", "spend"]
    assert len(read_table(DATA, sheet="paying").frame) == (wanted.frame["paid"] == "True").sum()


def test_loose_types_and_repeated_names():
    sql = """
        SELECT id, id, CASE WHEN id = 100 THEN 'n/a' WHEN id % 2 THEN id ELSE id + 0.5 END AS mixed, ';' AS "into",
        CAST(plan AS BLOB) AS picture, (SELECT count(*) FROM json_each(extra)) AS keys FROM customers
    """
    frame = read_query(DATA, sql).frame
    assert list(frame) == ["id", "id (2)", "mixed", "into", "picture", "keys"]
    assert frame["mixed"][:2].tolist() == [0.5, 1] and frame["mixed"].isna().sum() == 1
    assert frame["picture"].nunique() == 2 and set(frame["keys"]) == {1, 2}


def test_a_path_includes_the_log_of_an_open_database_and_leaves_no_file(tmp_path):
    (path := tmp_path / "live.db").write_bytes(DATA)
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        writer.execute("DELETE FROM customers WHERE id >= 100")
        assert len(read_table(path, sheet="customers").frame) == 100
    assert len(read_table(f"sqlite:///{path}").frame) == len(read_table(path.read_bytes()).frame) == 100
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT * FROM customers WHERE id < 0", "no rows"),
        ("SELECT * FROM custmers", 'Did you mean "customers"'),
        ("SELECT FROM", "refused the query: .*syntax error"),
        (" ", "Give the query"),
        ("DROP TABLE customers", "only ever read"),
        ("SELECT 1; DELETE FROM customers", "one statement"),
        ("WITH a AS (SELECT 1) UPDATE OR REPLACE customers SET id = 0", "only ever read"),
        ("ATTACH 'other.db' AS other", "only ever read"),
        ("VACUUM INTO 'copy.db'", "only ever read"),
        ("PRAGMA journal_mode = WAL", "only ever read"),
        ("SELECT load_extension('other.db')", "not authorized"),
        ("SELECT readfile('other.db')", "no such function"),
        ("SELECT zeroblob(100000000)", "limit of 50 MB"),
        (ENDLESS.format("i"), "limit of 5,000 rows"),
        (ENDLESS.format("zeroblob(100000)"), "rows are larger than the limit"),
        (ENDLESS.format("max(i)"), "limit of 0.2 seconds"),
    ],
)
def test_refusals_change_nothing(sql, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, limit in {"MAX_ROWS": 5000, "MAX_BYTES": 10**6, "MAX_FILE_QUERY_SECONDS": 0.2}.items():
        monkeypatch.setattr(limits, name, limit)
    for name in ("shop.db", "other.db"):
        (tmp_path / name).write_bytes(DATA)
    for source in ("shop.db", DATA):
        with pytest.raises(InputError, match=message):
            read_query(source, sql)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [DATA, DATA]


def test_other_files_and_tables_that_cannot_be_used():
    for read, message in [
        (lambda: read_table(DATA[:5000]), "damaged or cut short"),
        (lambda: read_table(DATA, sheet="nothing_yet"), "has no rows"),
        (lambda: read_table(DATA, sheet="payin"), 'Did you mean "paying"'),
        (lambda: read_query(clean_csv(), "SELECT 1"), "needs a SQLite file"),
    ]:
        with pytest.raises(InputError, match=message):
            read()


def test_stop_ends_an_endless_query():
    before = set(threading.enumerate())
    with pytest.raises(Stop):
        read_query(DATA, ENDLESS.format("max(i)"), progress=stop_at_report(2))
    for thread in set(threading.enumerate()) - before:
        thread.join(20)
        assert not thread.is_alive()


def test_the_study_and_the_script_keep_the_query(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.db").write_bytes(DATA)
    sql = "SELECT price, plan, spend FROM customers\nWHERE id >= 20 AND plan NOT LIKE '%\"$x'"
    quick = ["--trees", "5", "--min-samples-leaf", "5", "--json"]
    assert main(["report", "shop.db", "--query", sql, "--target", "spend", "--out", "out", *quick]) == 0
    first = json.loads(capsys.readouterr().out)
    assert first["ranking"][0]["name"] == "price" and first["rows"] < 100
    assert main(["report", "shop.db", "--study", "out/study.json", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["ranking"] == first["ranking"]
    monkeypatch.setattr(sys, "argv", ["reproduce.py", "shop.db"])
    assert runpy.run_path("out/reproduce.py")["main"]() == 0


def test_the_page_picks_a_table_or_runs_a_query(open_app):  # noqa: F811
    app = open_app(None).file_uploader[0].set_value(("shop.db", DATA, "application/octet-stream")).run()

    def query(sql):
        next(box for box in app.text_area if box.label == "Or a query").set_value(sql)
        return press(app, "Read the file again")

    assert list(study_in(query("SELECT price, spend FROM paying")).table.frame) == ["price", "spend"]
    before = study_in(app)
    assert study_in(query("SELECT nothing_here FROM paying")) is before and "no such column" in app.error[0].value
    query(before.table.requested.query)
    menu(app, "Table").set_value("paying")
    assert study_in(press(app, "Read the file again")).table.used.sheet == "paying"
