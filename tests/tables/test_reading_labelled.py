"""Dates, durations, gaps, encodings and cuts in SPSS, Stata and SAS files."""

import datetime
import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import read_table

DAYS = pd.Series(pd.to_datetime(["2024-01-01", "2024-07-01", None, "1955-07-01"])).dt.as_unit("us")
SPSS_SECONDS = (DAYS - datetime.datetime(1582, 10, 14)).dt.total_seconds()
SAS_SECONDS = (DAYS - datetime.datetime(1960, 1, 1)).dt.total_seconds()


@pytest.fixture
def written(tmp_path):
    def write(kind, columns, **options):
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(columns), str(tmp_path / "file"), **options)
        return (tmp_path / "file").read_bytes()

    return write


def stata(frame, **options):
    frame.to_stata(buffer := io.BytesIO(), write_index=False, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("kind", "stored", "formats"),
    [
        ("sav", SPSS_SECONDS, ["MOYR8", "QYR8", "WKYR10", "EDATE10", "DATETIME23.2", "YMDHMS20"]),
        ("dta", SAS_SECONDS / 86400, ["%td", "%tdnn/dd/CCYY", "%-tdDD/NN/CCYY", "%d"]),
        ("dta", SAS_SECONDS * 1000, ["%tc", "%tcDDmonCCYY_HH:MM", "%tC"]),
        ("xport", SAS_SECONDS / 86400, ["DATE9.", "MONYY7.", "DDMMYYP10.", "E8601DA10.", "WORDDATE18."]),
        ("xport", SAS_SECONDS, ["DATETIME20.", "DTDATE9.", "E8601DT19."]),
    ],
)
def test_dates_in_any_display_format(written, kind, stored, formats):
    named = {f"c{at}": form for at, form in enumerate(formats)}
    frame = read_table(written(kind, dict.fromkeys([*named, "plain"], stored), variable_format=named)).frame
    for name in named:
        pd.testing.assert_series_equal(frame[name], DAYS, check_names=False)
    assert frame["plain"][0] == stored[0]


def test_stata_periods_agree_with_pandas():
    units = ["tw", "tm", "tq", "th", "td", "tc"]
    days = DAYS + pd.Timedelta(days=75)
    data = stata(pd.DataFrame(dict.fromkeys(units, days)), convert_dates={unit: unit for unit in units})
    pd.testing.assert_frame_equal(read_table(data).frame, pd.read_stata(io.BytesIO(data)).astype("datetime64[us]"))


@pytest.mark.parametrize(
    ("kind", "form", "per_second"),
    [("sav", "DTIME11", 1), ("sav", "TIME8", 1), ("dta", "%tcHH:MM:SS", 1000), ("xport", "TIME8.", 1)],
)
def test_durations_do_not_wrap_at_a_day(written, kind, form, per_second):
    seconds = pd.DataFrame({"wait": [7207, 360_007, -60], "lag": [7207, 61, 0]})
    data = written(kind, seconds * float(per_second), variable_format=dict.fromkeys(seconds, form))
    pd.testing.assert_frame_equal(read_table(data).frame, seconds)


def test_gaps_among_dates(written):
    columns = {"d": [SPSS_SECONDS[0], 99.0, 1e300], "t": [60.0, 356_400.0, 70.0]}
    declared = {"missing_ranges": {"d": [99], "t": [356_400]}, "variable_format": {"d": "ADATE10", "t": "TIME8"}}
    frame, notes = read_table(written("sav", columns, **declared))
    assert frame.isna().to_dict("list") == {"d": [False, True, True], "t": [False, True, False]}
    assert (frame["d"][0], frame["t"][2]) == (DAYS[0], 70)
    assert "1 value outside the years 1 to 9999" in " ".join(notes)


def test_single_precision_reads_as_it_was_typed():
    frame = pd.DataFrame({"x": [0.1, 2.7, None, 1234.56], "y": [1, 2, 3, 4]})
    pd.testing.assert_frame_equal(read_table(stata(frame.astype({"x": np.float32}))).frame, frame)


def test_a_label_on_one_of_statas_own_gaps(written):
    labels = {"variable_value_labels": {"kids": {0: "None", "a": "Refused"}}, "missing_user_values": {"kids": ["a"]}}
    kids = read_table(written("dta", {"kids": [0, 1, 2, "a"]}, **labels)).frame["kids"]
    assert kids.fillna(-1).tolist() == [0, 1, 2, -1]


@pytest.mark.parametrize("marker", ["9", "9.0", "Other"])
@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_a_typed_marker_names_a_code_or_a_label(written, kind, marker):
    data = written(kind, {"by": [1, 9, 2, 1]}, variable_value_labels={"by": {1: "Bus", 2: "N/A", 9: "Other"}})
    assert read_table(data).frame["by"].notna().all()
    by = read_table(data, missing=[marker]).frame["by"]
    assert (by.isna().tolist(), set(by.cat.categories)) == ([False, True, False, False], {"Bus", "N/A"})


def test_a_typed_marker_counts_in_any_declared_category():
    data = pd.DataFrame({"by": pd.Categorical(["Bus", "Other", "Bus"]), "y": [1, 2, 3]}).to_parquet()
    assert read_table(data, missing=["Other"]).frame["by"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("encoding", "word"), [("latin-1", "café"), ("windows_1250", "łódź"), ("mac_roman", "café"), ("euc_kr", "서울")]
)
def test_encodings_go_by_pythons_names(encoding, word):
    data = stata(pd.DataFrame({"town": ["wxyzw", "b"]})).replace(b"wxyzw", word.encode(encoding).ljust(5, b"\0"))
    assert read_table(data, encoding=encoding).frame["town"][0] == word


def test_a_portable_file_is_read_and_a_catalogue_is_named(written):
    columns = {"AGE": [20, 35, 41], "SCORE": [0.5, 2.7, 1.1]}
    pd.testing.assert_frame_equal(read_table(written("por", columns)).frame, pd.DataFrame(columns))
    with pytest.raises(InputError, match="SAS catalogue"):
        read_table(bytes(12) + b"\xc2\xea\x81\x63" + bytes(1000))


@pytest.mark.parametrize("version", [5, 8])
def test_the_first_of_two_transport_tables(written, version):
    first, second = (
        written("xport", {name: [1, 2, 3] for name in names}, file_format_version=version) for names in ("ab", "xyz")
    )
    frame, notes = read_table(first + second[240:])
    assert frame.to_dict("list") == {"a": [1, 2, 3], "b": [1, 2, 3]}
    assert "first of the file's 2 tables" in " ".join(notes)


@pytest.mark.parametrize("kind", ["sav", "zsav", "por", "xport", "dta", "old dta"])
def test_a_file_cut_short_says_so(written, kind):
    frame = pd.DataFrame({"a": np.arange(300) / 7, "b": "north", "c": np.arange(300) % 2})
    if kind == "old dta":
        data = stata(frame, value_labels={"c": {0: "Bus", 1: "Tram"}})
    else:
        data = written(kind.lstrip("z"), frame, **{"compress": True} if kind == "zsav" else {})
    assert "cut short" not in " ".join(read_table(data).notes)
    for length in (len(data) // 160 * 80, len(data) // 2 + 3, len(data) - (90 if kind == "por" else 15)):
        try:
            said = " ".join(read_table(data[:length]).notes)
        except InputError as error:
            said = str(error)
        assert "cut short" in said, length
