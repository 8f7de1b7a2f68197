"""What the cells of a column are taken to mean."""

import numpy as np
import pandas as pd
import pytest

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import ReadOptions, column_kind, convert, read_table


def read(values, separator="\t", **options):
    lines = [f"{index}{separator}{value}" for index, value in enumerate(values)]
    table = read_table("\n".join([f"row{separator}x", *lines]).encode(), **options)
    return table.frame["x"], " ".join(table.notes)


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000.000"], [1234.5, 12, 1e6]),
        (["1 234,5", "1\u202f000", "3"], [1234.5, 1000, 3]),
        (["1'234.5", "2"], [1234.5, 2]),
        (["12,34,567", "2.5"], [1234567, 2.5]),
        (["$1,200.50", "-$3", "($4.25)", "$ 5"], [1200.5, -3, -4.25, 5]),
        (["1,5 €", "EUR 2"], [1.5, 2]),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25]),
        (["12%", "0.5 %"], [12, 0.5]),
        (["−1.5", "2.5-", "+3", "1e3", ".5"], [-1.5, -2.5, 3, 1000, 0.5]),
        (["inf", "-Infinity", "1e300"], [np.inf, -np.inf, 1e300]),
        (["0", "0.5", "00.25"], [0, 0.5, 0.25]),
        (["1", "?", "N/A", "#N/A", "", "NULL", "-", "None", "2"], [1, *[np.nan] * 7, 2]),
        ([f"{weight} kg" for weight in range(50, 70)], list(range(50, 70))),
        (["9007199254740993", "1"], [9007199254740993, 1]),
    ],
)
def test_numbers(texts, numbers):
    np.testing.assert_array_equal(read(texts)[0].to_numpy(), np.array(numbers), strict=True)


@pytest.mark.parametrize(
    ("texts", "separator", "guess", "other_mark", "other"),
    [
        (["1.234", "5.678"], ",", 1.234, ",", 1234),
        (["1,234", "5,678"], "\t", 1234, ",", 1.234),
        (["1,234", "5,678"], ";", 1.234, ".", 1234),
        (["1.234", "987", "12.500"], ";", 1234, ".", 1.234),
    ],
)
def test_ambiguous_numbers_get_a_note(texts, separator, guess, other_mark, other):
    column, notes = read(texts, separator)
    assert column[0] == guess
    assert "ambiguous" in notes and "decimal mark" in notes
    column, notes = read(texts, separator, decimal=other_mark)
    assert column[0] == other
    assert "ambiguous" not in notes


def test_another_column_settles_the_decimal_mark():
    frame, notes = read_table(b"a;b\n1.234;0,5\n5.678;1,25\n")
    assert frame["a"].tolist() == [1234, 5678]
    assert "ambiguous" not in " ".join(notes)


def test_stray_words_and_infinities_are_counted():
    column, notes = read([*range(100), "pending", "101-105", "about 100", "inf"])
    assert (column_kind(column), column.isna().sum()) == ("number", 3)
    assert "3 values among the numbers" in notes and "infinity" in notes


@pytest.mark.parametrize(
    "texts",
    [
        ["007", "120", "007"],
        ["None", "Brick", "-"],
        ["0", "1", "2"] * 30 + ["3+"] * 2,
        [*map(str, range(1, 17))] * 5 + [*"ABCDEF"] * 3,
        ["1.2.10", "1.3.11", "2.1.12"],
        ["12345678901234567890123", "12345678901234567890124"],
        [*"abcdefghij"],
        [f"shop {index % 3000}" for index in range(9000)],
        [f"I agree with this to degree {index % 5}." for index in range(50)],
    ],
    ids=lambda texts: texts[-1],
)
def test_categories_keep_their_levels(texts):
    column, _ = read(texts)
    assert (column_kind(column), column.tolist()) == ("category", texts)


def test_identifiers_and_remarks_are_text():
    assert read([f"C-{index}" for index in range(50)])[0].dtype == "str"
    remarks = [f"The nest was seen on day {index}." for index in range(6)]
    assert read(remarks + remarks[:1] * 20)[0].dtype == "str"


def test_one_spelling_of_yes_and_no():
    assert read(["Yes", "YES", "no", "Yes", "NO", "no"])[0].cat.categories.tolist() == ["Yes", "no"]
    assert read(["TRUE", "true", "False"])[0].tolist() == ["True", "True", "False"]


@pytest.mark.parametrize(
    "spellings",
    [
        ["Male", "male", "MALE"],
        ["PayPal", "paypal", "Paypal"],
        ["New York", "New york", "ＮＥＷ ＹＯＲＫ"],
        ["Été", "été."],
    ],
)
def test_a_word_typed_in_several_ways_is_one_level(spellings):
    column, notes = read([*spellings[::-1], spellings[0], "other"])
    assert column.tolist() == [spellings[0]] * (len(spellings) + 1) + ["other"]
    assert "Merged levels" in notes


@pytest.mark.parametrize("codes", [["a", "A", "b"], ["AA", "Aa", "aa"], ["AABB", "AaBb", "aaBB", "aabb"]])
def test_codes_that_differ_in_case_stay_apart_with_a_note(codes):
    column, notes = read(codes)
    assert column.tolist() == codes
    assert "kept apart" in notes


def test_missing_markers_replace_the_defaults():
    assert read(["NA", "EU", "x", ""], missing=["x"])[0].isna().tolist() == [False, False, True, True]
    assert read(["1.5", "-999.0"], missing=["-999"])[0].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m-%d-%y", "%d %b %Y"),
        *("%d-%b-%y", "%B %d, %Y", "%d%b%Y", "%A, %d %B %Y", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ"),
        *("%Y-%m-%d %H:%M:%S.%f+02:00", "%m/%d/%Y %I:%M:%S %p", "%d/%m/%Y %H:%M"),
    ],
)
def test_dates(form):
    moments = pd.Series(pd.to_datetime(["2024-02-01 00:05", "1999-12-31 12:30", "2024-02-29 23:59"]))
    column, notes = read(moments.dt.strftime(form))
    assert column.tolist() == (moments if "%M" in form else moments.dt.normalize()).tolist()
    assert "ambiguous" not in notes


def test_ambiguous_dates_get_a_note():
    column, notes = read(["03/02/2024", "04/05/2024"])
    assert column[0] == pd.Timestamp("2024-03-02")
    assert "ambiguous" in notes and "date order" in notes
    column, notes = read(["03/02/2024", "04/05/2024"], date_order="dmy")
    assert column[0] == pd.Timestamp("2024-02-03")
    assert "ambiguous" not in notes


def test_dates_with_few_digits():
    assert read(["1/2/24", "3/4/24"], date_order="dmy")[0][0] == pd.Timestamp("2024-02-01")


def test_another_column_settles_the_date_order():
    table = read_table(b"a,b\n03/02/2024,30/01/2024\n04/05/2024,01/01/2024\n")
    assert (table.frame["a"][0], table.used.date_order) == (pd.Timestamp("2024-02-03"), "dmy")


def test_an_impossible_date_is_a_counted_gap():
    column, notes = read(["2024-02-30", *(f"2024-01-{day:02d}" for day in range(1, 20))])
    assert column.isna().tolist() == [True] + [False] * 19
    assert "1 value among the dates" in notes


def test_convert_numbers_to_levels_in_numeric_order():
    levels = convert(pd.Series([10, 2, np.nan, 1.5], index=[5, 6, 7, 8], name="x"), "category")
    assert levels.cat.categories.tolist() == ["1.5", "2", "10"]
    assert (levels.name, levels[5], levels.isna()[7]) == ("x", "10", True)
    np.testing.assert_array_equal(convert(levels, "number"), [10, 2, np.nan, 1.5])


@pytest.mark.parametrize(
    ("values", "kind", "first"),
    [
        (["007", "x"], "number", 7),
        (["yes", "no"], "number", 1),
        ([True, False], "category", "True"),
        ([1.0, 2.0], "text", "1"),
        (pd.to_datetime(["2024-01-31"]), "category", "2024-01-31"),
        (["31/01/2024", "x"], "date", pd.Timestamp("2024-01-31")),
        ([45322], "date", pd.Timestamp("2024-01-31")),
        ([20240131], "date", pd.Timestamp("2024-01-31")),
        ([1706659200], "date", pd.Timestamp("2024-01-31")),
        ([2024], "date", pd.Timestamp("2024-01-01")),
    ],
)
def test_convert(values, kind, first):
    converted = convert(pd.Series(values), kind)
    assert (column_kind(converted), converted[0]) == (kind, first)


@pytest.mark.parametrize(("values", "kind"), [(["a"], "number"), (["a"], "date"), ([0.5], "date"), ([1], "colour")])
def test_convert_refuses_when_nothing_converts(values, kind):
    with pytest.raises(InputError, match=kind):
        convert(pd.Series(values, name="x"), kind)


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["$1.1M", "$270K", "$0", "-$2.5bn", "($3k)"], [1.1e6, 270e3, 0, -2.5e9, -3e3]),
        (["1,5 Mn €", "12k €", "800 €"], [1.5e6, 12e3, 800]),
        (["2 million", "1.25 billion", "7"], [2e6, 1.25e9, 7]),
        (["10,000+", "5+", "1,000,000+", "0"], [1e4, 5, 1e6, 0]),
        (["1M+", "500K+", "depends", "depends", "10K+"], [1e6, 5e5, np.nan, np.nan, 1e4]),
        ([*(f"{tenth}.5" for tenth in range(20)), "<0.5", "> 20"], [*np.arange(20) + 0.5, 0.5, 20]),
        (["00:04:31", "1:00:00", "26:10:05.5", "-0:00:07"], [271, 3600, 94205.5, -7]),
        (["4:31", "59:07", "1:02:03"], [271, 3547, 3723]),
        (["08:17", "23:59"], [29820, 86340]),
        (["1h 5m", "45s", "2m 3s", "PT4M31S", "1d 2h"], [3900, 45, 123, 271, 93600]),
        (["0 days 00:04:31", "2 days 01:00:00"], [271, 176400]),
    ],
    ids=lambda values: str(values[0]),
)
def test_amounts_and_durations(texts, numbers):
    np.testing.assert_array_equal(read(texts)[0], numbers)


@pytest.mark.parametrize(
    "texts",
    [
        ["1B", "2B", "12B"],
        ["3M", "6M", "12M"],
        ["08:00", "12:30"],
        ["16:9", "4:3"],
        ["400m", "800m", "5K", "21.1K"],
        ["401k", "403b", "457b"],
        ["5K", "10K", "5K", "10K", "Marathon", "Marathon"],
    ],
)
def test_labels_that_look_like_amounts_or_durations(texts):
    assert read(texts)[0].tolist() == texts


def test_amounts_that_could_be_labels_are_one_change_of_kind_away():
    column, notes = read(["12M", "5K", "3B"])
    assert "change the kind to number" in notes
    assert convert(column, "number").tolist() == [12e6, 5e3, 3e9]


def test_only_a_real_mix_of_currencies_gets_a_note():
    assert "mix of currencies" in read(["5 €", "CHF 7", "9 €"])[1]
    assert "mix of currencies" not in read(["$5", "USD 7", "US$9", "4"])[1]


def test_convert_follows_the_date_order_and_the_decimal_mark():
    days, numbers = pd.Series(["03/02/01", "soon"]), pd.Series(["1.234", "n"])
    for order, day in (("dmy", "2001-02-03"), ("mdy", "2001-03-02"), ("ymd", "2003-02-01")):
        used = read_table(b"a\n1\n", date_order=order).used
        assert convert(days, "date", used)[0] == pd.Timestamp(day)
    assert [convert(numbers, "number", ReadOptions(decimal=mark))[0] for mark in ".,"] == [1.234, 1234]
