"""SPSS, Stata, SAS, JSON, ARFF and the corners of Parquet."""

import datetime
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import convert, limits, read_table, scale_of, table_from_frame

ANSWERS = pd.DataFrame(
    {
        "fun": [3, 1, 2, 3, 1, 2],
        "nps": [0, 5, 10, 7, 5, 9],
        "land": [2, 1, 2, 3, 1, 1],
        "kids": [0, 1, 2, 3, 0, 1],
        "age": [20, 35, 99, 41, 50, 63],
        "day": [datetime.date(2024, 1, day) for day in range(1, 7)],
    }
)
LABELS = {"fun": "Was it fun?", "age": "Âge"}
VALUES = {
    "fun": {1: "Not at all", 2: "So so", 3: "Very much"},
    "nps": {0: "Not likely", 10: "Very likely"},
    "land": {1: "Wales", 2: "Cuba", 3: "Mali"},
    "kids": {0: "None"},
    "age": {99: "Refused"},
}


def written(path, kind, frame=ANSWERS, **options):
    getattr(pyreadstat, f"write_{kind}")(frame, str(path / "file"), **options)
    return (path / "file").read_bytes()


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_labels_and_value_labels(tmp_path, kind):
    table = read_table(written(tmp_path, kind, column_labels=LABELS, variable_value_labels=VALUES))
    frame = table.frame
    assert table.labels == LABELS
    assert scale_of(frame["fun"]) == ("Not at all", "So so", "Very much")
    assert scale_of(frame["nps"]) == ("0 - Not likely", *"123456789", "10 - Very likely")
    assert (scale_of(frame["land"]), frame["land"][0], frame["day"][1]) == (None, "Cuba", pd.Timestamp("2024-01-02"))
    pd.testing.assert_frame_equal(frame[["kids", "age"]], ANSWERS[["kids", "age"]])


def test_what_spss_declares_missing_or_ordinal(tmp_path):
    declared = {"missing_ranges": {"age": [{"lo": 90, "hi": 99}]}, "variable_measure": {"land": "ordinal"}}
    frame, notes = read_table(written(tmp_path, "sav", variable_value_labels=VALUES, compress=True, **declared))
    assert (frame["age"].isna().tolist().index(True), scale_of(frame["land"])) == (2, ("Wales", "Cuba", "Mali"))
    assert "1 value that the file declares missing" in " ".join(notes)


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_limits_and_damage_in_labelled_files(tmp_path, monkeypatch, kind):
    numbers = ANSWERS.drop(columns="day")
    data = written(tmp_path, kind, numbers)
    pd.testing.assert_frame_equal(read_table(data).frame, numbers)
    with pytest.raises(InputError, match="damaged"):
        read_table(data[:150])
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    with pytest.raises(InputError, match="5 rows"):
        read_table(data)


FLAT = pd.DataFrame({"n": [1, 2, 3], "a.b": [0.5, None, 1.25], "a.c.d": ["x", "y", "x"]})
RECORDS = [
    {"n": 1, "a": {"b": 0.5, "c": {"d": "x"}}},
    {"n": 2, "a": {"c": {"d": "y"}}},
    {"n": 3, "a": {"b": 1.25, "c": {"d": "x"}}},
]
JSON = {
    "records": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "lines": "\r\n\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "wrapped": json.dumps({"links": [{"next": 2}], "result": {"rows": RECORDS}}).encode(),
    "lists": json.dumps(FLAT.to_dict("list")).encode(),
    **{layout: FLAT.to_json(orient=layout).encode() for layout in ("columns", "split")},
}


@pytest.mark.parametrize("data", JSON.values(), ids=JSON)
def test_json_layouts(data):
    pd.testing.assert_frame_equal(read_table(data).frame, table_from_frame(FLAT).frame)


def test_lists_and_null_objects_in_json():
    records = [{"tags": ["a", "b"], "items": [{}, {}], "who": None}, {"tags": ["b"], "items": [], "who": {"age": 4}}]
    frame = read_table(json.dumps(records).encode()).frame
    assert frame.fillna({"who.age": 0}).to_dict("list") == {
        "tags": ["a; b", "b"],
        "items (count)": [2, 0],
        "who.age": [0, 4],
    }


REFUSED = {
    "saved study": b'{"format": "whatmatters-study", "ranking": [{"name": "a"}]}',
    "limit of 20 levels": b'{"a":' * 21 + b"1" + b"}" * 21,
    "nested deeper": b'{"a":' * 100_000,
    "line 2": b'{"a": 1}\n{"a": }',
    "not a list of records": b"[[1, 2], [3, 4]]",
    "no columns": b"[{}, {}]",
    "5,000 columns": json.dumps([{f"k{index}": 1} for index in range(6000)]).encode(),
    "ARFF file cannot be read at row 1": b"@relation r\n@attribute a {x,y}\n@data\nz\n",
}


@pytest.mark.parametrize(("message", "data"), REFUSED.items(), ids=REFUSED)
def test_refusals(message, data):
    with pytest.raises(InputError, match=message):
        read_table(data)


def test_arff():
    head = "% é\n@RELATION r\n@ATTRIBUTE\t'a b' {1,2}\n@attribute n INTEGER\n"
    dense = head + "@attribute d date \"yyyy-MM-dd\"\n@attribute s string\n@data\n2,?,2024-01-31,'é, x'\n1,4,?,y\n"
    frame = read_table(dense.encode()).frame
    assert frame.iloc[0].dropna().to_dict() == {"a b": "2", "d": pd.Timestamp("2024-01-31"), "s": "é, x"}
    sparse = read_table(f"{head}@data\n{{0 2}}\n{{1 7}}\n".encode()).frame
    assert sparse.to_dict("list") == {"a b": ["2", "1"], "n": [0, 7]}


def parquet(table, **options):
    pq.write_table(table, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def test_parquet_keeps_a_named_range_index_and_integer_categories():
    columns = {"zone": pd.Categorical([10, 2, None]), "stars": pd.Categorical([3, 1, 2], ordered=True)}
    frame = read_table(pd.DataFrame(columns, pd.RangeIndex(5, 11, 2, name="week")).to_parquet()).frame
    assert (frame["week"].tolist(), frame["zone"].cat.categories.tolist()) == ([5, 7, 9], ["2", "10"])
    assert scale_of(frame["stars"]) == ("1", "2", "3")


def test_dates_far_from_today():
    days = [datetime.datetime(1500, 1, 2), datetime.datetime(9999, 12, 31)]
    table = pa.table({"x": days})
    for data in (
        parquet(table, use_deprecated_int96_timestamps=True, store_schema=False),
        parquet(table.cast(pa.schema({"x": pa.date32()}))),
        parquet(table.cast(pa.schema({"x": pa.timestamp("ms", "UTC")}))),
        b"x\n02/01/1500\n31/12/9999\n",
        b'[{"x": "1500-01-02"}, {"x": "9999-12-31T00:00:00Z"}]',
    ):
        column = read_table(data).frame["x"]
        assert column.tolist() == days
    assert convert(column, "number")[1] == (days[1] - datetime.datetime(1970, 1, 1)).days
    for numbers in ([45322, 45323, 2958465], [20240131, 20240201, 99991231]):
        assert convert(pd.Series(numbers), "date")[2] == days[1]


@pytest.mark.parametrize("numbers", [[2**64 - 1, 2**64 - 2, 1], [2**64 - 1, 2**64 - 2, None], [2**62 + 1, 2**62, None]])
def test_long_integers_lose_no_digits(numbers):
    frame = pd.DataFrame({"x": pd.array(numbers, "UInt64"), "y": [1, 2, 3]})
    records = json.dumps([{"x": number, "y": 1} for number in numbers])
    files = (frame.to_csv(index=False).encode(), frame.to_parquet(), records.encode())
    frames = (frame, frame.astype(object), frame.astype("uint64[pyarrow]"))
    for table in (*map(read_table, files), *map(table_from_frame, frames)):
        assert table.frame["x"].tolist()[:2] == [str(number) for number in numbers[:2]]
        assert "lose digits" in " ".join(table.notes)
    assert np.isin(read_table(f"x\n{2**63 - 1}\n{-(2**63)}\n".encode()).frame["x"], [2**63 - 1, -(2**63)]).all()
