"""Joins, against a plain loop over the rows; and the same join in the command, the study, the script and the page."""

import json
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from page_driving import open_app as open_app
from page_driving import press, says, study_in, upload

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.checks.joins import check_joins
from whatmatters.analysis.collinearity.families import families_in_use
from whatmatters.analysis.explore.changes.periods import Stacked
from whatmatters.analysis.explore.scores.new_rows import matched_columns
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.saved import study_json
from whatmatters.analysis.study.related import trials
from whatmatters.analysis.study.related.joining import joined, proposed
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.tables.join_records import Join
from whatmatters.cli import main

START = pd.Timestamp("2024-01-01")


def days(random, n):
    return START + pd.to_timedelta(random.integers(0, 30, n), "D")


def shop(n=120):
    random = np.random.default_rng(0)
    lines = pd.DataFrame({"order_id": random.integers(1, n + 1, 3 * n), "product_id": random.integers(1, 31, 3 * n)})
    lines = lines.assign(id=np.arange(1, 3 * n + 1), quantity=random.integers(1, 9, 3 * n), added=days(random, 3 * n))
    orders = pd.DataFrame({"id": np.arange(1, n + 1), "noise": random.random(n).round(3), "sent": days(random, n)})
    size = orders["id"].map(lines.groupby("order_id")["quantity"].sum()).fillna(0)
    products = pd.DataFrame({"id": np.arange(1, 31), "kilos": random.random(30).round(2)})
    return orders.assign(freight=(size + random.normal(size=n)).round(2)), lines, products


def join(here, there, names=("orders.csv", "lines.csv"), **choices):
    tables = [table_from_frame(frame, name) for frame, name in zip((here, there), names, strict=True)]
    return joined(tables[0], [(tables[1], Join.from_dict(choices))])


@pytest.mark.parametrize("cutoff", [None, "2024-01-15", "sent"])
def test_summaries_equal_a_loop_over_the_rows(cutoff):
    random = np.random.default_rng(1)
    here = pd.DataFrame({"k": random.integers(0, 25, 60), "sent": days(random, 60)}).mask(random.random((60, 2)) < 0.1)
    there = pd.DataFrame({"k": random.integers(3, 30, 200), "at": days(random, 200), "v": random.normal(size=200)})
    there = there.assign(c=random.choice(["a", "b", "c"], 200)).mask(random.random((200, 4)) < 0.1)
    table, counted = join(here, there, on="k", cutoff=cutoff), set()
    pd.testing.assert_frame_equal(table.frame[["k", "sent"]], table_from_frame(here).frame)
    for (key, sent), got in zip(here.to_numpy(), table.frame.iloc[:, 2:].to_numpy(), strict=True):
        end = there["at"].max() if cutoff is None else sent if cutoff == "sent" else pd.Timestamp(cutoff)
        rows = there[(there["k"] == key) & ((there["at"] < end) | (cutoff is None))]
        counted |= set(rows.index)
        total, commonest = rows["v"].sum(min_count=min(len(rows), 1)), min(rows["c"].mode(), default=np.nan)
        wanted = [len(rows), total, rows["v"].mean(), commonest, (end - rows["at"].max()).days]
        assert list(got) == pytest.approx([np.nan] * 5 if pd.isna(key) or pd.isna(end) else wanted, nan_ok=True)
    match, used = table.links[0].match, there["k"].isin(here["k"].dropna()).sum()
    assert (match.matched, match.unused) == (here["k"].isin(there["k"].dropna()).sum(), 200 - used)
    assert match.late == used - len(counted)


def test_one_row_for_each_key_adds_its_columns_and_a_copy_changes_nothing():
    _, lines, products = shop()
    listed = pd.concat([products[2:], products[5:6]]).assign(quantity=1.5)
    table = join(lines, listed, ("lines.csv", "products.csv"))
    assert list(table.frame) == [*lines, "kilos", "quantity (products)"]
    np.testing.assert_array_equal(table.frame["kilos"], lines["product_id"].map(products[2:].set_index("id")["kilos"]))
    assert f"{(lines['product_id'] > 2).sum()} of 360 rows have a match. The rest stay" in table.notes[0]


def test_the_latest_row_before_the_cut_off():
    here = pd.DataFrame({"k": [1, 1, 1, 2], "at": pd.to_datetime(["2024-01-01", "2024-02-02", "2024-04-01", None])})
    there = pd.DataFrame({"k": [1, 1, 2], "from": pd.to_datetime(["2024-03-01", "2024-01-01", "2024-01-01"])})
    table = join(here, there.assign(rate=[0.3, 0.1, 0.5]), on="k", rows="latest", cutoff="at")
    np.testing.assert_array_equal(table.frame["rate"], [np.nan, 0.1, 0.3, np.nan])


@pytest.mark.parametrize(
    ("ours", "theirs", "spelled"),
    [
        ("id", "order_id", int),
        ("OrderNo", "order_no", "{:05d}".format),
        ("cust_ref", "CustomerID", "#{}".format),
        ("Nummer", "auftrag", float),
    ],
)
def test_the_key_is_found_under_other_names_and_spellings(ours, theirs, spelled):
    orders, lines, _ = shop()
    here, there = orders.rename(columns={"id": ours}), lines.assign(order_id=lines["order_id"].map(spelled))
    link = join(here, there.rename(columns={"order_id": theirs}), ("table", "table")).links[0]
    assert (link.join.on, link.match.unused) == (((ours, theirs),), 0)


def test_a_bare_id_that_repeats_is_the_key_however_many_other_columns_agree():
    random = np.random.default_rng(4)
    people = pd.DataFrame({"id": range(60), "chol": random.integers(100, 900, 60), "stage": random.integers(1, 5, 60)})
    people["chol"] = people["chol"] // 10
    visits = pd.concat([people, *(people.assign(chol=people["chol"] + 100 * n) for n in (1, 2))])
    assert join(people, visits, ("trial.csv", "visits.csv")).links[0].join.on == (("id", "id"),)


def test_a_key_that_is_nearly_unique_takes_the_part_that_completes_it():
    players = pd.DataFrame({"player": [f"p{n % 38}" for n in range(40)], "season": np.arange(40) // 10})
    table = join(pd.concat([players] * 3), players.assign(fee=np.arange(40) / 7))
    np.testing.assert_allclose(table.frame["fee"], np.tile(np.arange(40) / 7, 3))


@pytest.mark.parametrize("cutoff", [12, "until"])
def test_a_cut_off_in_numbers_with_codes_and_kinds(cutoff):
    random = np.random.default_rng(5)
    here = pd.DataFrame({"k": range(30), "until": 12})
    there = pd.DataFrame({"k": np.arange(300) % 30, "day": np.arange(300) // 15, "ward": random.integers(1, 4, 300)})
    there["level"] = np.where(random.random(300) < 0.1, -999, random.integers(1, 50, 300))
    plain = Study(join(here.assign(y=random.random(30)), there, on="k"), Settings(target="y"))
    codes, late = check_joins(plain, QUIET)
    assert "-999 in level" in codes.message and "whatever their day" in late.message
    choices = {"dated_by": "day", "gaps": {"level": -999}, "kinds": {"ward": "category"}}
    table = join(here, there, on="k", cutoff=cutoff, **choices)
    early = there[there["day"] < 12].replace(-999, np.nan).groupby("k")
    np.testing.assert_allclose(table.frame["average level in lines"], early["level"].mean())
    np.testing.assert_allclose(table.frame["days since the last of the lines"], 12 - early["day"].max())
    assert "commonest ward in lines" in table.frame
    made = table.links[0].join
    assert Join.from_dict(json.loads(json.dumps(made.to_dict()))) == made


def test_an_earlier_table_is_joined_only_where_the_file_speaks_for_it():
    orders, lines, _ = shop()
    before, now, name = table_from_frame(orders[:60]), orders[60:], "total quantity in lines"
    stacked = Stacked(before, join(now, lines, on={"id": "order_id"}))
    np.testing.assert_array_equal(stacked.frame[name], join(orders, lines).frame[name])
    assert name not in Stacked(before, join(now, lines[lines["order_id"] > 55], on={"id": "order_id"})).frame
    assert name not in Stacked(table_from_frame(now), join(now, lines, on={"id": "order_id"})).frame


def test_new_rows_are_joined_and_may_have_no_match_where_some_had_none():
    orders, lines, _ = shop()
    study = Study(join(orders, lines), Settings(target="freight"))
    whole = study.table.frame

    def matched(rows):
        return matched_columns(study, table_from_frame(rows.drop(columns="freight")), QUIET).table.frame

    for rows in (whole.index[:9], whole.index[~whole["id"].isin(lines["order_id"])][:1]):
        for name in ("number of lines", "average quantity in lines", "days since the last of the lines"):
            np.testing.assert_allclose(matched(orders.loc[rows])[name], whole.loc[rows, name])
    with pytest.raises(InputError, match="No new row has a match"):
        matched(orders.assign(id=orders["id"] + 1000))


def test_letter_case_counts_only_where_it_tells_keys_apart():
    here, values = pd.DataFrame({"code": ["aB", "cD", "aB"]}), [1.5, 2.5]
    sloppy = join(here, pd.DataFrame({"code": ["AB", "CD"], "v": values}))
    assert sloppy.frame["v"].tolist() == [1.5, 2.5, 1.5]
    assert "letter case" in sloppy.notes[-1] + sloppy.links[0].sentences[0]
    exact = join(here, pd.DataFrame({"code": ["Ab", "aB"], "v": values}))
    np.testing.assert_array_equal(exact.frame["v"], [2.5, np.nan, 2.5])


def test_a_key_in_parts():
    random = np.random.default_rng(2)
    here = pd.DataFrame({"store": random.integers(1, 6, 300), "day": days(random, 300)})
    there = here.drop_duplicates().assign(rain=lambda frame: random.random(len(frame)))
    table = join(here, there)
    assert set(table.links[0].join.on) == {("store", "store"), ("day", "day")}
    np.testing.assert_array_equal(table.frame["rain"], here.merge(there, how="left")["rain"])


def test_a_chain_through_a_summary_and_its_removal():
    orders, lines, products = shop()
    first = join(orders, lines)
    table = joined(first, [(table_from_frame(products, "products.csv"), Join())])
    kilos = lines["product_id"].map(products.set_index("id")["kilos"]).groupby(lines["order_id"]).sum()
    assert table.links[1].join.through == "lines"
    np.testing.assert_allclose(table.frame["total kilos in lines"], orders["id"].map(kilos).fillna(0))
    assert trials.without_join(table, 1).fingerprint == first.fingerprint
    assert list(trials.without_join(table, 0).frame) == list(orders)
    for families in (None, {}):
        study = Study(first.main, Settings(target="freight", families=families))
        study = trials.on_table(trials.on_table(study, first), table)
        assert set(dict(families_in_use(study))["lines"]) == set(table.links[0].columns)


def test_tables_that_share_only_attributes_get_no_key():
    random = np.random.default_rng(3)
    tables = [{"age": random.integers(20, 70, n), "sex": random.choice(["f", "m"], n)} for n in (200, 300)]
    assert proposed(*(table_from_frame(pd.DataFrame(each)) for each in tables)) is None


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"on": {"id": "order"}}, 'lines.csv has no column "order" for the key. Did you mean "order_id"'),
        ({"on": {"noise": "id"}}, "No row matches: in orders.csv, noise holds values such as"),
        ({"on": 3}, "must be a column"),
        ({"key": "id"}, 'A join has no "key"'),
        ({"cutoff": "soon"}, "a date column of orders.csv: sent"),
        ({"cutoff": "2020-01-01"}, "Choose a later cut-off"),
        ({"dated_by": "quantity", "cutoff": "sent"}, "Give a number such as 365"),
        ({"gaps": {"amount": 99}}, 'no column "amount"'),
        ({"through": "products"}, "no earlier summary"),
    ],
)
def test_refusals(choices, message):
    with pytest.raises(InputError, match=message):
        join(*shop()[:2], **choices)


def test_findings_on_a_poor_match_and_on_dates():
    orders, lines, _ = shop()

    def found(there, **choices):
        study = Study(join(orders, there, on={"id": "order_id"}, **choices), Settings(target="freight"))
        return [(finding.code, finding.severity) for finding in check_joins(study, QUIET)]

    assert found(lines) == [("join_cutoff", "warning")]
    assert found(lines, cutoff="sent") == []
    assert found(lines.assign(order_id=lines["order_id"] + 100), cutoff="sent") == [("unmatched_rows", "warning")]


def test_the_command_its_study_its_script_and_analyze_agree(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    orders, lines, products = shop()
    for name, frame in (("orders", orders), ("lines", lines), ("products", products)):
        frame.to_csv(f"{name}.csv", index=False)

    def report(*flags):
        assert main(["report", "orders.csv", "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    flags = "--join lines.csv --join-on id=order_id --join-gap quantity=99 --join-cutoff 2024-01-29 --join products.csv"
    first = report(*flags.split(), "--target", "freight", "--trees", "10", "--min-samples-leaf", "5", "--out", "out")
    assert (first["ranking"][0]["name"], first["ranking"][0]["tier"]) == ("lines", "high")
    assert first["joins"][0]["gaps"] == {"quantity": ["99"]}
    assert "total quantity in lines" in first["ranking"][0]["confirmed"]
    assert main(["report", "orders.csv", "--study", "out/study.json", "--join", "products.csv"]) == 2
    assert "The study joins lines.csv. Give that file again" in capsys.readouterr().err
    again = report("--study", "out/study.json", "--join", "products.csv", "--join", "lines.csv")
    assert (again["ranking"], again["since_saved"]) == (first["ranking"], {"changes": [], "moves": []})

    asked = [
        {"table": lines, "name": "lines", "on": {"id": "order_id"}, "cutoff": pd.Timestamp("2024-01-29")},
        products,
    ]
    assert analyze(orders, "freight", join=asked, trees=10, min_samples_leaf=5).ranking() == first["ranking"]
    monkeypatch.setattr(sys, "argv", ["reproduce.py", "orders.csv", "--join", "lines.csv", "--join", "products.csv"])
    assert runpy.run_path("out/reproduce.py")["main"]() == 0


def test_the_page_shows_the_match_first_and_a_saved_study_asks_for_the_file(open_app):
    orders, lines, _ = shop()
    start = Study(table_from_frame(orders, "orders.csv"), Settings(target="freight", trees=5, min_samples_leaf=5))
    app, text = open_app(start), lines.to_csv(index=False)

    def opened(widget):
        app.session_state["related-tables"] = True
        return widget.run()

    opened(opened(app).file_uploader[1].set_value(("lines.csv", text.encode(), "text/plain")))
    assert says(app, f"{lines['order_id'].nunique()} of 120 rows have a match.")
    key = next(box for box in app.multiselect if box.label == "Key in this table")
    assert says(opened(key.set_value(["noise"])), "No row matches")
    assert study_in(app) == start
    opened(app.multiselect(key.key).set_value(["id"]))
    made = study_in(opened(next(button for button in app.button if button.label == "Add 5 columns").click()))
    assert made.table.frame.shape == (120, 9)
    assert study_in(press(app, "Undo")) == start

    assert says(upload(app, "study.json", study_json(made)), "The study joins lines.csv.")
    assert study_in(upload(app, "lines of May.csv", text)).table.fingerprint == made.table.fingerprint
    assert app.session_state["workspace"].work.saved_notes == ()
