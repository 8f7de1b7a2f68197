"""Headers of several rows, and what reports add around their table."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from whatmatters.analysis.tables import read_table

RANDOM = np.random.default_rng(0)
SHOPS = pd.DataFrame(
    {
        "town": pd.Categorical(RANDOM.choice(["Ayr", "Bath", "Cork"], 24)),
        "staff": RANDOM.integers(2, 40, 24),
        "sales": RANDOM.uniform(100, 900, 24).round(2),
        "open": pd.Categorical(RANDOM.choice(["day", "night"], 24)),
    }
)
HEADER, BODY = SHOPS.to_csv(index=False, lineterminator="\n").split("\n", 1)
TABLE = f"{HEADER}\n{BODY}"
SUMS = f",{SHOPS['staff'].sum()},{SHOPS['sales'].sum():.2f},\n"
LONG = "".join(f"2024-01-{day % 28 + 1:02d},{day}\n" for day in range(300))
WIDE = "".join(f"w{week},{week},2,3,4,5\n" for week in range(8))

AROUND = {
    "1 row of totals below": TABLE + SUMS,
    "1 row of totals at the top": f"{HEADER}\nTotal{SUMS}{BODY}",
    "Left out 1 row of totals": TABLE + "All shops" + SUMS,
    "third row of the header": f"{HEADER}\nWhich town?,How many?,How much?,When?\nQ1,Q2,Q3,Q4\n{BODY}",
    "1 row of totals": TABLE + ",9000,250000,\n",
    "301 rows below the table": f"{TABLE}{SUMS}\nday,visits\n{LONG}",
    "10 rows below the table": f"{TABLE}\n\nBy week\nweek,a,b,c,d,e\n{WIDE}",
    "3 rows below the table": f"{TABLE},,,\nregion,shops,rent,tax\nNorth,3,5,1\nSouth,4,6,2\n",
    "3 rows of notes": f"{TABLE}\nConfidential\nPrinted on May 3, 2025\nPage 1 of 1\n",
    "3 rows of totals or notes": f"{TABLE}Source: the tills\nUnaudited\nAcme\n",
    "1 row with more values": f"{HEADER}\n,,,,,stray\n{BODY}",
    "1 row of types": f"{HEADER}\nvarchar(20),int,float64,string\n{BODY}",
    "1 row of roles": f"{HEADER}\nd,c,c,day night\nmeta,,,class\n{BODY}",
    "1 row of column numbers": f"{HEADER}\n(1),(2),(3),(4)\n{BODY}",
    "1 row of units": f"{HEADER}\nA,1,2,3\n,(people),(EUR),\n{BODY}",
}


def read(text, **options):
    return read_table(text.encode(), **options)


@pytest.mark.parametrize(("note", "text"), AROUND.items(), ids=AROUND)
def test_what_is_not_data_is_left_out_and_counted(note, text):
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, SHOPS)
    assert note in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (TABLE + ",12,300.5,\n", 25),
        (TABLE + f"Derry,{SHOPS['staff'].sum()},300.5,\n", 25),
        (TABLE + "\nAyr,,,\n", 25),
        (f"{TABLE}\n{TABLE}", 48),
        (TABLE + "\nDerry,unknown,tbc,dawn\n" + BODY, 49),
        (TABLE.replace("\n", "\n\n"), 24),
        ("a,b,c,d,e\n1,2,3,4,5\n" + "2,2,5,1,3\n4,1,1,5,2\n" * 6, 13),
        ("a,b\n" + "1,0\n0,1\n0,0\n" * 4 + "4,9\n", 13),
        ("page,views\n" + "a,1\nb,5\n" * 4 + "\nDevice,Users\nphone,3\ndesk,9\n", 8),
        ("Name,Views\n" + "A,1\nB,5\n" * 4 + "\nCy,Pending\nDi,3\nEd,9\n", 11),
    ],
    ids=range(10),
)
def test_where_the_table_ends(text, rows):
    assert len(read(text).frame) == rows


def test_a_row_of_codes_and_a_row_of_questions():
    questions = "Where is the shop?,How many work there?,Sales last week,When is it open?"
    imports = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(4))
    for text in (f"{HEADER}\n{questions}\n{BODY}", f"Shops\n\n{HEADER}\n{questions}\n{imports}\n{BODY}"):
        table = read(text)
        pd.testing.assert_frame_equal(table.frame, SHOPS)
        assert table.labels == dict(zip(SHOPS, questions.split(","), strict=True))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Where?,Size,,Hours\n,Staff,Sales,", ["Where?", "Size - Staff", "Size - Sales", "Hours"]),
        ("A,B,C,D\nResponse,Open-Ended Response,In euros,Response", ["A", "B", "C - In euros", "D"]),
        ("Then,Then,Now,Now\nx,y,x,y", ["Then - x", "Then - y", "Now - x", "Now - y"]),
        ("A poll\n\n,2023,,2024\nTown,Staff,Sales,Staff", ["Town", "2023 - Staff", "2023 - Sales", "2024 - Staff"]),
    ],
)
def test_a_row_of_questions_and_a_row_of_options(header, names):
    table = read(f"{header}\n{BODY}")
    pd.testing.assert_frame_equal(table.frame, SHOPS.set_axis(names, axis=1))
    assert read(f"{header}\n{BODY}", header_row=table.used.header_row).fingerprint == table.fingerprint


def test_a_survey_of_words_alone():
    rows = ["Tea,,Agree,Agree", ",Milk,Disagree,Agree", "Tea,Milk,Agree,Disagree"] * 4
    table = read("\n".join(["Drinks,,The cafe is,", "Tea,Milk,clean,cheap", *rows]))
    assert (len(table.frame), list(table.frame)[3]) == (12, "The cafe is - cheap")
    assert table.tick_blocks == {"Drinks": ("Drinks - Tea", "Drinks - Milk")}


def test_merged_cells_and_times_in_a_workbook():
    book = xlsxwriter.Workbook(buffer := io.BytesIO())
    sheet, lap = book.add_worksheet(), book.add_format({"num_format": "mm:ss"})
    sheet.merge_range("B1:E1", "Laps by team")
    sheet.merge_range("B3:B4", "team")
    sheet.merge_range("C3:D3", "lap")
    sheet.write_row("C4", ["best", "count"])
    for team, top in (("red", 4), ("blue", 7)):
        sheet.merge_range(top, 1, top + 2, 1, team)
    sheet.write_column("C5", [(61 + 7 * index) / 86400 for index in range(6)], lap)
    sheet.write_column("D5", [5, 3, 8, 1, 9, 4])
    book.close()
    assert read_table(buffer.getvalue()).frame.to_dict("list") == {
        "team": ["red"] * 3 + ["blue"] * 3,
        "lap - best": [61, 68, 75, 82, 89, 96],
        "lap - count": [5, 3, 8, 1, 9, 4],
    }


def test_formulas_that_were_never_calculated():
    plain = openpyxl.Workbook()
    zeroed = xlsxwriter.Workbook(with_zeros := io.BytesIO())
    zeroed.add_worksheet("cover")
    sheet = zeroed.add_worksheet("data")
    for index, row in enumerate([["a", "twice", "zero"], *([n, f"=A{n}*2", 0] for n in range(2, 9))]):
        plain.active.append(row)
        sheet.write_row(index, 0, row)
    plain.save(with_blanks := io.BytesIO())
    zeroed.close()
    for buffer in (with_blanks, with_zeros):
        frame, notes = read_table(buffer.getvalue())
        assert (frame["twice"].isna().all(), frame["zero"].tolist()) == (True, [0] * 7)
        assert 'formulas in "twice" were never calculated' in " ".join(notes)


def test_a_separator_line_may_name_any_character():
    pd.testing.assert_frame_equal(read("sep=§\n" + TABLE.replace(",", "§")).frame, SHOPS)


@pytest.mark.parametrize(
    "numbers", ["1,2,3,4", "[1],[2],[3],[4]", "-1-,-2-,-3-,-4-", "Col 1,Col 2,Col 3,Col 4", "A,1,2,3=1+2"]
)
@pytest.mark.parametrize("header", [HEADER, "Where?,Size,,Hours", "A poll\n\nTown,Size,,Hours\n,Staff,Sales,"])
def test_a_row_of_column_numbers_leaves_the_names_alone(header, numbers):
    table = read(f"{header}\n{numbers}\n{BODY}")
    pd.testing.assert_frame_equal(table.frame, read(f"{header}\n{BODY}").frame)
    assert (len(table.frame), "1 row of column numbers" in " ".join(table.notes)) == (24, True)


def test_numbers_that_are_names_or_data_stay():
    assert list(read(f"Shops\n0,1,2,3\n{BODY}").frame) == ["0", "1", "2", "3"]
    assert len(read("grade,x,y,z\nA,1,2,3\n" + "B,2,2,1\nA,3,1,1\n" * 4).frame) == 9


FILMS = SHOPS.drop(columns="open").to_csv(index=False, lineterminator="\n")
MEANS = f"{SHOPS['staff'].mean():.1f},{SHOPS['sales'].mean():.0f}"


@pytest.mark.parametrize(
    "last", ["Average,31,158", "Mean Girls,12,300.5", "Total Recall,39,950", "Sum 41,9000,50", "Average,no,tbc"]
)
def test_a_label_alone_does_not_make_a_total(last):
    table = read(f"{FILMS}{last}\nSource: the tills\n")
    assert len(table.frame) == 25
    assert "set the footer rows to 2" in " ".join(table.notes)
    assert [offer.footer_rows for offer in table.offers.values()] == [2]
    assert len(read(f"{FILMS}{last}\nSource: the tills\n", footer_rows=2).frame) == 24


@pytest.mark.parametrize(
    "last", [f"Average,{MEANS}", f"Total{SUMS[:-2]}\nMean,{MEANS}", "Total,9000,50", "\nAverage,3,4"]
)
def test_figures_or_a_gap_above_show_a_total(last):
    assert len(read(FILMS + last).frame) == 24
    assert len(read(FILMS + last, footer_rows=0).frame) > 24


@pytest.mark.parametrize("values", ["1:00:01 2:00:00 0:10:00 3:10:01", "1.5 5.2 -2.9 3.9", "-1 -5 -3 -9"])
def test_totals_of_durations_and_of_rounded_or_negative_numbers(values):
    rows = zip(["Al", "Bo", "Cy", "Total"], values.split(), strict=True)
    assert len(read("who,worked\n" + "\n".join(map(",".join, rows))).frame) == 3
