"""Queries on a PostgreSQL cluster that these tests start. Nothing connects anywhere else."""

import io
import json
import logging
import os
import runpy
import socket
import sys
import time
import zipfile
from urllib.parse import quote

import pandas as pd
import psycopg
import pytest
from database_rows import COLUMNS, ENDLESS, Stop, clean_csv, stop_at_report
from page_driving import open_app, press, study_in  # noqa: F401
from postgres_cluster import INITDB, PASSWORD, USER, running_cluster

from whatmatters.analysis import InputError, read_query, read_table
from whatmatters.analysis.tables import limits
from whatmatters.analysis.tables.databases.addresses import Address
from whatmatters.cli import main
from whatmatters.components.panels import database_form

SQL = "SELECT price, plan, spend FROM customers ORDER BY id"
MARK = PASSWORD[:3]  # the same however the password is escaped


@pytest.fixture(scope="module")
def owner():
    if INITDB is None:
        (pytest.fail if os.environ.get("WHATMATTERS_NEED_POSTGRES") else pytest.skip)("These tests need PostgreSQL.")
    with running_cluster() as port:
        login = {"host": "127.0.0.1", "port": port, "user": USER, "password": PASSWORD, "dbname": "postgres"}
        with psycopg.connect(**login, autocommit=True) as connection:
            connection.execute(f"CREATE TABLE customers ({COLUMNS}); CREATE SEQUENCE tickets")
            connection.execute("CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM customers RETURNING 1' LANGUAGE sql")
            with connection.cursor().copy("COPY customers FROM STDIN (FORMAT csv, HEADER)") as copy:
                copy.write(clean_csv())
            yield connection


@pytest.fixture
def place(owner):
    return f"127.0.0.1:{owner.info.port}/postgres"


@pytest.fixture
def url(place):
    return f"postgresql://{USER}:{PASSWORD}@{place}"


def refusal(source, sql=SQL):
    with pytest.raises(InputError) as caught:
        read_query(source, sql)
    assert caught.value.__cause__ is None and caught.value.__context__ is None
    assert MARK not in str(caught.value)
    return str(caught.value)


def test_typed_columns_give_the_clean_csv(url, place):
    escaped = quote(PASSWORD, safe="")
    for source in (url, f"postgres://{USER}:{escaped}@{place}", f"postgresql://{USER}@{place}?password={escaped}"):
        table = read_query(source, "SELECT * FROM customers WHERE zip NOT LIKE '%:x' ORDER BY id;")
        pd.testing.assert_frame_equal(table.frame, read_table(clean_csv()).frame)
        assert table.name == "postgres" and MARK not in repr(table)


def test_types_that_a_csv_lacks(url):
    sql = """
        SELECT id, id, id * interval '1 minute' AS wait, CASE WHEN id = 0 THEN 'infinity' ELSE joined END AS until,
        seen::timestamptz AS zoned, card::numeric AS card, ARRAY[zip, $$;$$] AS tags FROM customers ORDER BY 1
    """
    frame, wanted = read_query(url, sql).frame, read_table(clean_csv()).frame
    assert list(frame)[:2] == ["id", "id (2)"] and frame["wait"].tolist() == (60 * wanted["id"]).tolist()
    assert frame["until"].equals(wanted["joined"].mask(wanted["id"] == 0))
    assert frame["zoned"].equals(wanted["seen"]) and frame["card"].equals(wanted["card"])
    assert json.loads(frame["tags"][0]) == [wanted["zip"][0], ";"]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT * FROM customers WHERE false", "no rows"),
        ("SELECT pric FROM customers", 'column "pric" does not exist. Perhaps you meant'),
        ("SELECT wipe()", "only ever read"),
        ("SELECT nextval('tickets')", "only ever read"),
        ("SELECT 1; COMMIT; DELETE FROM customers", "one statement"),
        ("WITH gone AS (DELETE FROM customers RETURNING *) SELECT * FROM gone", "only ever read"),
        (ENDLESS.format("i"), "limit of 5,000 rows"),
        ("SELECT pg_sleep(60)", "limit of 1 seconds"),
    ],
)
def test_refusals_change_nothing(sql, message, url, owner, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 5000)
    monkeypatch.setattr(limits, "MAX_SERVER_QUERY_SECONDS", 1 if "sleep" in sql else 60)
    assert message in refusal(url, sql)
    assert owner.execute("SELECT count(*) FROM customers").fetchone() == (120,)


def test_stop_cancels_the_query_on_the_server(url, owner):
    def is_running():
        return owner.execute("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'").fetchone() == (1,)

    stop = stop_at_report(1)
    with pytest.raises(Stop):
        read_query(url, "SELECT pg_sleep(200)", progress=lambda done: is_running() and stop(done))
    assert any(time.sleep(0.05) or not is_running() for _ in range(400))


def test_no_failure_shows_the_password(url, place, caplog, monkeypatch, capsys):
    caplog.set_level(logging.DEBUG)
    assert "refused the login" in refusal(f"postgresql://{USER}:{MARK}wrong@{place}")
    assert "refused the login" in refusal(f"postgresql://{USER}@{place}?password={MARK}wrong")
    assert 'option "***"' in refusal(f"postgresql://{USER}@{place}?password=a&{MARK}=b")
    assert 'database "postgres_2" does not exist' in refusal(f"{url}_2")
    assert "knows no database" in refusal(url.replace("postgresql", "postgersql", 1))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "could not be opened" in refusal(f"postgresql://a:{PASSWORD}@127.0.0.1:{closed.getsockname()[1]}/b")
    assert main(["inspect", url]) == 2
    with pytest.raises(SystemExit):
        main(["inspect", "a.csv", url])
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    assert 'pip install ".[database]"' in refusal(url)
    assert MARK not in caplog.text + capsys.readouterr().err


@pytest.mark.parametrize("password", ["a@b", "a/b@c/d", "12/x?y", "a:b#c", "@", "é [x]", "a?b=c", "50%"])
def test_no_piece_of_a_password_passes_for_the_host_or_the_name(password):
    address = Address.of(f"postgresql://ana:{password}@db.test:5432/shop?sslmode=require")
    assert address.url == f"postgresql://ana:{quote(password, safe='')}@db.test:5432/shop?sslmode=require"
    assert address.name == "shop"


@pytest.mark.parametrize(
    "text",
    ["postgresql:/a:{}@h/d", "a:{}@h/d", "host=h password={}", "postgresql://a:{}/d", "postgresql://a:{}@b?c=d@h/d"],
)
def test_a_misspelled_url_is_not_repeated(text, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    assert "URL" in refusal(text.format(MARK))


def test_exports_keep_the_query_and_not_the_password(url, tmp_path, monkeypatch, capsys):
    quick = ["--trees", "5", "--min-samples-leaf", "5"]
    assert main(["report", url, "--query", SQL, "--target", "spend", "--out", str(tmp_path), *quick]) == 0
    for path in tmp_path.iterdir():
        parts = [path.read_bytes()]
        if path.suffix in (".pptx", ".xlsx"):
            archive = zipfile.ZipFile(io.BytesIO(parts[0]))
            parts = [archive.read(name) for name in archive.namelist() if name.endswith(".xml")]
        assert not any(secret.encode() in part for part in parts for secret in (PASSWORD[:5], quote(PASSWORD[:4])))
    assert json.loads((tmp_path / "study.json").read_text())["reading"]["query"] == SQL
    monkeypatch.setattr(sys, "argv", ["reproduce.py", url])
    assert runpy.run_path(str(tmp_path / "reproduce.py"))["main"]() == 0
    assert MARK not in "".join(capsys.readouterr())


def run_query(app, sql):
    next(box for box in app.text_area if box.label == "Query").set_value(sql)
    return press(app, "Run the query")


def test_the_page_keeps_the_work_when_a_query_fails(open_app, place, monkeypatch):  # noqa: F811
    monkeypatch.setattr(database_form, "is_shared", lambda: False)
    app = open_app(None)
    app.text_input(key="database-url").set_value(f"postgresql://{USER}@{place}")
    app.text_input(key="database-password").set_value(PASSWORD)
    before = study_in(run_query(app, SQL))
    assert list(before.table.frame) == ["price", "plan", "spend"]
    assert MARK not in repr(app.session_state["workspace"])
    assert study_in(run_query(app, "SELECT wipe()")) is before and "unchanged" in app.error[0].value


def test_on_a_shared_dashboard_only_its_owner_names_the_database(open_app, url, monkeypatch):  # noqa: F811
    monkeypatch.setattr(database_form, "is_shared", lambda: True)
    app = open_app(None)
    assert not app.text_input and not app.text_area
    monkeypatch.setenv(database_form.DATABASE_VARIABLE, url)
    assert not app.run().text_input
    assert len(study_in(run_query(app, SQL)).table.frame) == 120
