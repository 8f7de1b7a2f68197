"""Any DataFrame becomes tidy, and a tidy table describes itself."""

import datetime
import json
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import column_kind, convert, describe, read_table, refreshed, table_from_frame

DAY = pd.Timestamp("2024-01-31")
COLUMNS = {
    "bool": (pd.Series([True, False]), "category", "True"),
    "nullable bool": (pd.Series([True, None], dtype="boolean"), "category", "True"),
    "nullable int": (pd.Series([1, None], dtype="Int8"), "float64", 1),
    "unsigned": (pd.Series([1, 2], dtype="uint8"), "int64", 1),
    "float32": (pd.Series([0.5, 2], dtype="float32"), "float64", 0.5),
    "whole floats": (pd.Series([1.0, 2.0]), "int64", 1),
    "sparse": (pd.Series(pd.arrays.SparseArray([0.5, 0])), "float64", 0.5),
    "decimal": (pd.Series([Decimal("1.234"), None]), "float64", 1.234),
    "numbers as text": (pd.Series(["1.5", " "]), "float64", 1.5),
    "mixed": (pd.Series([1, "a"]), "category", "1"),
    "lists": (pd.Series([[1], [2, 3]]), "category", "[1]"),
    "bytes": (pd.Series([b"a", b"b"]), "category", "a"),
    "numbered levels": (pd.Series(pd.Categorical([2.0, 10.0], [10.0, 5.0, 2.0])), "category", "2"),
    "levels that look alike": (pd.Series(pd.Categorical([1, "1"])), "category", "1"),
    "intervals": (pd.Series(pd.cut([1, 5], [0, 2, 9])), "category", "(0, 2]"),
    "arrow int": (pd.Series([1, None], dtype="int64[pyarrow]"), "float64", 1),
    "arrow text": (pd.Series(["a", None], dtype=pd.ArrowDtype(pa.string())), "category", "a"),
    "arrow date": (pd.Series([DAY.date(), None], dtype="date32[pyarrow]"), "datetime64[us]", DAY),
    "date objects": (pd.Series([datetime.date(2024, 1, 31), None]), "datetime64[us]", DAY),
    "zoned": (pd.Series([DAY, None], dtype="M8[ns]").dt.tz_localize("Asia/Seoul"), "datetime64[us]", DAY),
    "period": (pd.Series(pd.period_range(DAY, periods=2)), "datetime64[us]", DAY),
    "timedelta": (pd.Series(pd.to_timedelta(["90s", None])), "float64", 90),
}


@pytest.mark.parametrize(("column", "dtype", "first"), COLUMNS.values(), ids=COLUMNS)
def test_each_dtype(column, dtype, first):
    tidy = table_from_frame(pd.DataFrame({"x": column})).frame
    assert (str(tidy["x"].dtype), tidy["x"][0]) == (dtype, first)
    pd.testing.assert_frame_equal(table_from_frame(tidy).frame, tidy)


def test_names_and_index():
    frame = pd.DataFrame([[1, 2, 3, 4]] * 2, columns=[0, 0, None, " a "], index=pd.Index(["r", "r"], name="id"))
    table = table_from_frame(frame)
    assert list(table.frame) == ["0", "0 (2)", "column 3", "a"]
    assert isinstance(table.frame.index, pd.RangeIndex)
    assert "reset_index" in table.notes[0]
    nested = pd.DataFrame([[1, 2]], columns=pd.MultiIndex.from_tuples([("a", "mean"), ("b", "")]))
    assert list(table_from_frame(nested).frame) == ["a mean", "b"]


def test_the_argument_and_the_table_do_not_change_each_other():
    frame = pd.DataFrame({"x": [0.5, 1.5], "y": [" a", "b"], "z": [1, 2]}, index=[7, 8])
    before = frame.copy()
    tidy = table_from_frame(frame).frame
    tidy.loc[0, "x"] = 9.0
    pd.testing.assert_frame_equal(frame, before)
    frame.loc[7, "z"] = 9
    assert tidy["z"][0] == 1


def test_tidy_numbers_are_not_copied_and_chosen_categories_stay():
    frame = read_table(b"x,y\n0.5,10\n1.5,2\n").frame
    frame["y"] = convert(frame["y"], "category")
    again = table_from_frame(frame).frame
    assert np.shares_memory(again["x"].to_numpy(), frame["x"].to_numpy())
    pd.testing.assert_frame_equal(again, frame)


@pytest.mark.parametrize("frame", [pd.DataFrame(), pd.DataFrame({"a": []}), np.zeros((2, 2))])
def test_refuses_what_is_no_table(frame):
    with pytest.raises(InputError):
        table_from_frame(frame)


def test_fingerprint_follows_names_kinds_values_and_order():
    frames = [
        {"a": [1, 2]},
        {"b": [1, 2]},
        {"a": [2, 1]},
        {"a": [1, None]},
        {"a": pd.Categorical([1, 2])},
        {"a": ["ab", "c"]},
        {"a": ["a", "bc"]},
        {"a": [2**60, 0]},
        {"a": [2**60 + 1, 0]},
    ]
    assert len({table_from_frame(pd.DataFrame(frame)).fingerprint for frame in frames}) == len(frames)


def test_fingerprint_does_not_change_between_versions():
    assert read_table(b"a,b,c\n1.5,x,2024-01-31\n,y,\n").fingerprint[:16] == "d9e733bf49adfa3d"


def test_describe_is_strict_json():
    table = read_table(b"x,big,day,kind,none\n1,1e308,2024-01-31,a,\ninf,1e308,,a,\n3,1e308,2024-02-01,b,\n")
    summary = json.loads(json.dumps(describe(table), allow_nan=False))
    x, big, day, kind, none = summary["columns"]
    assert (
        x.items() >= {"name": "x", "kind": "number", "missing": 0, "distinct": 3, "min": 1, "max": 3, "mean": 2}.items()
    )
    assert (x["label"], x["ordered"], x["levels"], kind["levels"]) == (None, False, None, ["a", "b"])
    assert (big["mean"], day["min"], day["max"], day["missing"]) == (1e308, "2024-01-31", "2024-02-01", 1)
    assert (kind["distinct"], none["missing"], none["mean"]) == (2, 3, None)
    assert (summary["rows"], summary["read_as"]["separator"], summary["read_as"]["sheet"]) == (3, ",", None)
    assert column_kind(table.frame["none"]) == "number"


def test_refreshed_follows_changes_to_the_frame():
    codes = ["NA", *(f"c{index}" for index in range(29))]
    text = "code;x;y\nThe code;How big;How old\n" + "".join(f"{code};{index},5;7\n" for index, code in enumerate(codes))
    table = read_table(text.encode(), missing=[], name="sizes")
    before, snapshot = table.fingerprint, refreshed(table)
    table.frame["size"] = ["small", "large"] * 15
    table.frame.loc[1, "x"] = 99.0
    assert refreshed(table).fingerprint != before
    fresh = refreshed(replace(table, frame=table.frame.drop(index=2)))
    assert snapshot.fingerprint == before != fresh.fingerprint
    assert (fresh.frame["x"][1], fresh.frame["code"][2], column_kind(fresh.frame["size"])) == (99, "c2", "category")
    assert fresh.labels["x"] == "How big"
    assert (fresh.name, fresh.notes, fresh.labels, fresh.used) == ("sizes", table.notes, table.labels, table.used)
