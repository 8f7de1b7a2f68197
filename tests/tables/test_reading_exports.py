"""Exports with a shape of their own: forms' times, printed lists, web pages, JSON, ods and ARFF."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import read_table, table_from_frame

RANDOM = np.random.default_rng(0)
ORDERS = pd.DataFrame(
    {
        "plant": pd.Categorical(RANDOM.choice(["Ayr", "Köln"], 30)),
        "late": RANDOM.integers(2, 40, 30),
        "value": RANDOM.uniform(100, 900, 30).round(2),
    }
)
PAGES = [[list(map(str, row)) for row in ORDERS[start : start + 10].to_numpy()] for start in (0, 10, 20)]


def said(table, words):
    return words in " ".join(table.notes)


@pytest.mark.parametrize("word", ["night", "shift", "(PM)"])
def test_a_word_after_a_time_is_not_dropped_as_a_zone(word):
    texts = [f"2024-03-0{day} 8:00 {word}" for day in range(1, 7)]
    assert read_table("\n".join(["at", *texts]).encode(), separator=",", header_row=1).frame["at"].tolist() == texts


@pytest.mark.parametrize(
    ("form", "is_zoned"),
    [
        ("2024/03/01 {h}:00:07 {H}M GMT+5:30", True),
        ("2024/03/01 {h}:00:07 {H}M EST", True),
        ("2024/03/01 {h}:00:07\u202f{half}.\xa0m. GMT-5", True),
        ("2024/03/01 {h}:00:07 {half}.m.", False),
        ("3/1/2024 {clock}:00:07 CEST", True),
        ("2024-03-01 {clock}:00:07 -0700 PDT", True),
        ("2024-03-01 {clock}:00:07 Europe/Paris", True),
        ("March 1, 2024 at {h}:00:07 {H}M UTC+01:00", True),
        ("Fri Mar 01 2024 {clock}:00:07 GMT-0500 (Eastern Standard Time)", True),
    ],
)
def test_times_keep_their_clock_whatever_the_zone(form, is_zoned):
    hours = [13, 0, 12, 9]
    halves = ["p", "a", "p", "a"]
    texts = [
        form.format(h=hour % 12 or 12, clock=f"{hour:02}", half=half, H=half.upper())
        for hour, half in zip(hours, halves, strict=True)
    ]
    table = read_table(pd.DataFrame({"at": texts, "y": hours}).to_csv(index=False).encode())
    assert table.frame["at"].tolist() == [pd.Timestamp(2024, 3, 1, hour, 0, 7) for hour in hours]
    assert said(table, "time zone") == is_zoned


def framed(row):
    return "|" + "|".join(cell.rjust(8) for cell in row) + "|"


RULE, CROSSED = "-" * 28, "+--------+--------+--------+"
PRINTED = {
    "pages": lambda n, rows: [f"\f05.03.2024  Orders  {n}", RULE, framed(ORDERS), RULE, *map(framed, rows), RULE],
    "page ends": lambda n, rows: [CROSSED, framed(ORDERS), CROSSED, *map(framed, rows), CROSSED, f"Page {n}", ""],
    "a rule for each row": lambda n, rows: [f"{framed(row)}\n{CROSSED}" for row in [ORDERS] * (n == 1) + rows],
    "no frame": lambda n, rows: ["Orders", " | ".join(ORDERS), CROSSED[1:-1], *map(" | ".join, rows)],
    "tabs": lambda n, rows: ["Orders", f"Page {n}", "", "\t".join(ORDERS), *map("\t".join, rows), ""],
    "commas": lambda n, rows: [f"Orders of week {n},,", ",".join(ORDERS), "-----,----,-----", *map(",".join, rows)],
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("page", PRINTED.values(), ids=PRINTED)
def test_a_list_laid_out_for_printing(page, end):
    text = "\n".join(line for number, rows in enumerate(PAGES, 1) for line in page(number, rows))
    table = read_table(text.replace("\n", end).encode())
    pd.testing.assert_frame_equal(table.frame, ORDERS)
    assert said(table, "rules and page titles")


def test_a_row_above_a_repeated_header_is_no_title_unless_it_looks_like_one():
    body = ORDERS.to_csv(index=False)
    assert len(read_table(f"Orders\n{body}{body}".encode()).frame) == 60
    assert len(read_table(f"{body}Ayr,,\n{body}".encode()).frame) == 61


PAGE = ORDERS.to_html(index=False)


@pytest.mark.parametrize(
    "data",
    [
        PAGE.encode("utf-16"),
        f"<div>{PAGE}</div>".encode("cp1252"),
        f"<!-- made --><style>td {{}}</style><table><tr><td>Menu<tr><td>{PAGE}</table>".encode(),
        f'<html><meta charset="latin-1"><body>{PAGE.replace("</td>", "&nbsp;<script>1</script>")}'.encode(),
    ],
    ids=range(4),
)
def test_a_web_pages_table(data):
    table = read_table(data, name="export.xls")
    pd.testing.assert_frame_equal(table.frame, ORDERS)
    assert not said(table, "cut short")


def test_spans_and_breaks_in_a_web_page():
    page = """<table><tr><td colspan=3>Sales<tr><th>area<th>shop<br>name<th>sum
    <tr><td rowspan=2>North<td>a<td>1,200.5<tr><td>b<td>7<tr><td>South<td>c<td>9</table>"""
    assert read_table(page.encode()).frame.to_dict("list") == {
        "area": ["North", "North", "South"],
        "shop name": ["a", "b", "c"],
        "sum": [1200.5, 7, 9],
    }
    assert list(read_table(b"<DATE>,<CLOSE>\n1,2\n3,5\n").frame) == ["<DATE>", "<CLOSE>"]


@pytest.mark.parametrize("orient", ["columns", "index"])
@pytest.mark.parametrize("frame", [ORDERS, ORDERS[:2], ORDERS[["late", "value"]]], ids=["long", "wide", "numbers"])
def test_pandas_json_with_a_named_index(frame, orient):
    named = frame.rename(index="order {}".format).rename_axis("key")
    expected = table_from_frame(named.reset_index())
    assert read_table(named.to_json(orient=orient).encode()).fingerprint == expected.fingerprint


def test_json_with_a_schema_or_a_fence():
    assert read_table(ORDERS[:2].to_json(orient="table", index=False).encode()).frame.shape == (2, 3)
    fenced = f"```json\n// orders\n{ORDERS.to_json(orient='records')}\n```\n"
    pd.testing.assert_frame_equal(read_table(fenced.encode()).frame, ORDERS)


def test_half_an_emoji():
    records = [{"said \ud83d": "great \ud83d"}, {"said \ud83d": "😀 \\ud83d"}]
    assert read_table(json.dumps(records).encode()).frame.to_dict("list") == {"said �": ["great �", "😀 \\ud83d"]}
    assert table_from_frame(pd.DataFrame({"x": ["a \ud83d", "b"]}, dtype=object)).frame["x"][1] == "b"


def test_merged_cells_and_long_durations_in_ods():
    def cell(kind, **attributes):
        return TableCell(valuetype=kind, **attributes)

    rows = [
        [cell("string", stringvalue="area"), cell("string", stringvalue="took")],
        [cell("string", stringvalue="N", numberrowsspanned=2), cell("time", timevalue="PT02H00M07S")],
        [CoveredTableCell(), cell("time", timevalue="PT30H00M07S")],
        [cell("string", stringvalue="S"), cell("time", timevalue="PT100H30M00S")],
        [TableCell(), cell("time", timevalue="PT00H01M00S")],
    ]
    book, sheet = OpenDocumentSpreadsheet(), Table(name="waits")
    sheet.addElement(TableRow(numberrowsrepeated=2))
    for cells in rows:
        sheet.addElement(row := TableRow())
        for each in (TableCell(numbercolumnsrepeated=2), *cells):
            row.addElement(each)
    book.spreadsheet.addElement(sheet)
    book.write(buffer := io.BytesIO())
    frame = read_table(buffer.getvalue()).frame
    assert frame["area"].dropna().tolist() == ["N", "N", "S"]
    assert frame["took"].tolist() == [7207, 108_007, 361_800, 60]


def test_arff_with_tabs_comments_and_weights():
    head = "@relation r % it's\n@attribute a{x\t'y, %z'} % two\n@attribute\tn\treal [0, 9]\n@data % rows\n"
    table = read_table(f"{head}x\t1 % first\n% none\n'y, %z' , 2, {{0.5}}\n\nx 3 {{4}}\n{{1 4}}, {{2}}\n".encode())
    assert table.frame.to_dict("list") == {
        "a": ["x", "y, %z", "x", "x"],
        "n": [1, 2, 3, 4],
        "row weight": [1, 0.5, 4, 2],
    }
    for row, fault in (("x", "too few or too many values"), ("w,1", "not among"), ("x,one", "no number")):
        with pytest.raises(InputError, match=f"row 2 .*{fault}"):
            read_table(f"{head}x,1\n{row}".encode())


@pytest.mark.parametrize(
    "column",
    [
        pa.array([19_723, 2**31 - 1, -(2**31)], pa.date32()),
        pa.array([19_723 * 86_400_000, 2**63 - 1, -(2**62)], pa.timestamp("ms")),
        pa.array([19_723 * 86_400_000_000, 2**63 - 1, -(2**62)], pa.timestamp("us", "UTC")),
        pa.array([19_723 * 86_400_000 - 3_600_000, 2**62, -(2**62)], pa.timestamp("ms", "Europe/Paris")),
    ],
    ids=lambda column: str(column.type),
)
def test_a_parquet_date_out_of_range_is_a_gap(column):
    pq.write_table(pa.table({"until": column, "y": [1, 2, 3]}), buffer := io.BytesIO())
    table = read_table(buffer.getvalue())
    assert table.frame["until"].tolist() == [pd.Timestamp("2024-01-01"), pd.NaT, pd.NaT]
    assert said(table, "2 values outside the years 1 to 9999")


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [
        ("a,b,c\n1,2,3\n4,5,6\n7,8", True),
        ("a,b,c\n1,2,3\n4,5,6\n7", True),
        ('a,b\n1,"x y"\n2,"z"\n3,"he sa', True),
        (PAGE[:-200], True),
        ("a,b,c\n1,2,3\n4,5,6", False),
        ("a,b,c\n1,2,3\n4,5\n7,8", False),
        ('a,b\n1,"x"\n2,"two\nlines"', False),
        ("a,b,c\n1,2,3\n4,5,6\n7,8,9\nSource: the tills", False),
    ],
    ids=range(8),
)
def test_text_that_is_cut_short_says_so(text, is_cut):
    assert said(read_table(text.encode()), "cut short") == is_cut


def test_a_date_out_of_range_within_a_structure_names_its_column():
    column = pa.array([{"until": 2**62}, {"until": 1}], pa.struct({"until": pa.timestamp("us")}))
    pq.write_table(pa.table({"plan": column}), buffer := io.BytesIO())
    with pytest.raises(InputError, match='"plan" holds a value'):
        read_table(buffer.getvalue())
