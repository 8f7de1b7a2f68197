"""Workbooks and Parquet, and random tables through every format."""

import gzip
import io
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import read_table, table_from_frame
from whatmatters.analysis.tables.formats import spreadsheets as workbook


def random_table(seed):
    """A tidy frame with one column that has no gaps, so that no row is empty."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([3, 10, 40]))
    words = ["None", "año", 'say "hi"', "a,b", "c;d", "e|f", "x y", "€uro"]
    makers = [
        lambda: random.normal(0, 10.0 ** random.integers(5), rows).round(2),
        lambda: random.integers(-5, 10**6, rows).astype(float),
        lambda: random.choice(words, rows),
        lambda: random.choice(["yes", "no"], rows),
        lambda: random.choice(["True", "False"], rows),
        lambda: random.choice(["007", "010", "0420"], rows),
        lambda: np.array([f"id-{number}" for number in random.permutation(rows)]),
        lambda: np.datetime64("2020-01-01", "us") + random.integers(0, 2000, rows).astype("m8[D]"),
        lambda: np.datetime64("2020-01-01", "us") + random.integers(0, 10**6, rows).astype("m8[m]"),
    ]
    columns = {"size (m²)": pd.Series(random.integers(1, 99, rows) + 0.25)}
    for position in range(random.integers(1, 8)):
        column = pd.Series(makers[random.integers(len(makers))]())
        column = column.mask((random.random(rows) < random.choice([0, 0.3])) & (column.index > 0))
        if column.dtype == "str" and column.nunique() <= 20:
            column = column.astype("category")
        elif column.dtype == float and (column % 1 == 0).all():
            column = column.astype("int64")
        columns[f"{random.choice(words)} {position}"] = column
    return pd.DataFrame(columns)


def as_csv(frame, encoding="utf-8", **options):
    return frame.to_csv(index=False, **options).encode(encoding)


def as_sheet(frame, engine):
    buffer = io.BytesIO()
    frame.to_excel(buffer, index=False, engine=engine)
    return buffer.getvalue()


def as_xls(frame):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet, dated = book.add_sheet("data"), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for row, values in enumerate([list(frame), *frame.astype(object).to_numpy()]):
        for column, value in enumerate(values):
            if pd.notna(value):
                sheet.write(row, column, value, *([dated] if isinstance(value, pd.Timestamp) else []))
    book.save(buffer)
    return buffer.getvalue()


def as_xlsx(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


WRITERS = {
    "csv": as_csv,
    "european csv": partial(as_csv, encoding="cp1252", sep=";", decimal=",", lineterminator="\r\n"),
    "utf-16 tsv": partial(as_csv, encoding="utf-16", sep="\t", na_rep="#N/A"),
    "quoted pipes": partial(as_csv, encoding="utf-8-sig", sep="|", quoting=1, na_rep="?"),
    "gzip": lambda frame: gzip.compress(as_csv(frame)),
    "xlsx": partial(as_sheet, engine="openpyxl"),
    "ods": partial(as_sheet, engine="odf"),
    "xls": as_xls,
    "parquet": lambda frame: frame.to_parquet(),
}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_random_tables_come_back_unchanged(write, seed):
    frame = random_table(seed)
    table = read_table(write(frame))
    pd.testing.assert_frame_equal(table.frame, frame, check_exact=True)
    assert table.fingerprint == table_from_frame(frame).fingerprint
    table.frame.iloc[0] = table.frame.iloc[1]  # the frame can be written to


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_damaged_files_give_a_table_or_a_message(write):
    random = np.random.default_rng(0)
    data = write(random_table(1))
    for length in random.integers(1, len(data), 8):
        try:
            assert len(read_table(data[:length]).frame)
        except InputError as error:
            assert str(error).endswith(".")


def test_finds_the_sheet_and_the_table_on_it():
    rows = [[], [None, "Sales"], [], [None, "a", "b"], *([None, index, index % 2 == 0] for index in range(9))]
    data = as_xlsx(about=[["Read me"], ["first"]], data=rows, hidden=[[1, 2, 3]] * 50)
    table = read_table(data)
    assert (table.used.sheet, table.used.header_row, table.sheets) == ("data", 4, ("about", "data", "hidden"))
    assert table.frame.to_dict("list") == {"a": list(range(9)), "b": ["True", "False"] * 4 + ["True"]}
    assert read_table(data, header_row=4).fingerprint == table.fingerprint
    assert read_table(data, sheet="About").frame.shape == (1, 1)
    with pytest.raises(InputError, match='Did you mean "data"'):
        read_table(data, sheet="dta")


def test_stored_numbers_are_never_ambiguous():
    frame, notes = read_table(as_xlsx(data=[["a", "b"], [1.234, "2,5"], [5.678, 1.125]]))
    assert frame.to_dict("list") == {"a": [1.234, 5.678], "b": [2.5, 1.125]}
    assert "ambiguous" not in " ".join(notes)


def test_a_long_sheet_loses_no_rows_between_blocks(monkeypatch):
    monkeypatch.setattr(workbook, "_BLOCK_CELLS", 1)
    data = as_xlsx(data=[["a", "b"], *([index, "x"] for index in range(420))])
    assert read_table(data).frame["a"].tolist() == list(range(420))


def test_an_empty_workbook_says_so():
    with pytest.raises(InputError, match="empty"):
        read_table(as_xlsx(data=[]))


def test_parquet_keeps_named_indexes_and_categories():
    frame = pd.DataFrame({"id": [5, 9, 7], "grade": pd.Categorical(["1", "2", "1"]), "tags": [[1], [2], [1]]})
    table = read_table(frame.set_index("id").to_parquet())
    assert (list(table.frame), table.frame["grade"].tolist()) == (["grade", "tags", "id"], ["1", "2", "1"])
    assert list(read_table(frame.set_axis([8, 1, 3]).to_parquet()).frame) == list(frame)
