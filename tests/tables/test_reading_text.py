"""Delimited text as people save it reads like the clean file."""

import bz2
import gzip
import io
import zipfile

import pandas as pd
import pytest

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import ReadOptions, read_table
from whatmatters.analysis.tables.formats import delimited

CLEAN = "city,price,rooms\nKöln,1200.5,3\nSão Paulo,980.25,2\nKöln,15000,7\nOslo,720.75,1\n"
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)


def read(text, **options):
    return read_table(text.encode(), **options)


def said(table, words):
    return any(words in note for note in table.notes)


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def assert_clean(table):
    expected = pd.DataFrame(
        {
            "city": pd.Categorical(["Köln", "São Paulo", "Köln", "Oslo"]),
            "price": [1200.5, 980.25, 15000, 720.75],
            "rooms": [3, 2, 7, 1],
        }
    )
    pd.testing.assert_frame_equal(table.frame, expected)


SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace("São Paulo", '"São Paulo"').replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "spaces around values": CLEAN.replace(",", " , "),
    "space before a quote": CLEAN.replace(",", ", ").replace("15000", '"15,000"'),
    "split accents": CLEAN.replace("ö", "o\u0308", 1),
    "no-break space": CLEAN.replace(" ", "\xa0"),
    "title": "Flats, by city\n\n" + CLEAN,
    "title with separators": "Flats,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-01-31\nBy,Ana\n\n" + CLEAN,
    "details as wide as the table": "Made by,Ana,Sales\nFor,Bo,Board\n\n" + CLEAN,
    "comments": "# made by a script, version 2\n# do not edit\n" + CLEAN,
    "many blank lines first": "\n" * 500 + CLEAN,
    "group names": "place,flat,flat\n" + CLEAN,
    "units": HEADER + ",EUR,-\n" + BODY,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": HEADER + "\n,,\n  \n" + BODY + ",,\n\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "separator after rows only": HEADER + BODY.replace("\n", ",\n"),
    "total": CLEAN + "Total,17901.5,13\n",
    "footnote": CLEAN + "\nSource: the land registry\n",
    "files joined": HEADER + "".join(ROWS[:2]) + HEADER + "".join(ROWS[2:]),
    "lines quoted": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER[:-1], "---,---,---", *BODY.splitlines()]
    ),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_reads_like_the_clean_file(text):
    assert_clean(read(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_guesses_the_encoding(encoding, ending):
    assert_clean(read_table((CLEAN + ending).encode(encoding)))


@pytest.mark.parametrize("word", ["año", "€", "°C", "Größe", "’", "é", "½ × ¾"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_few_accents_survive(word, encoding, ending):
    assert list(read_table(f"{word},b\n1,5\n3,4{ending}".encode(encoding)).frame) == [word, "b"]


def test_an_accent_late_in_a_large_file_settles_the_encoding():
    table = read_table(("a,b\n" + "some words,1\n" * 100_000 + "año,2\n").encode("cp1252"))
    assert table.frame["a"].iloc[-1] == "año"


def test_other_encodings_are_given_by_name():
    data = "город,b\nОмск,1\nТула,2\n".encode("cp1251")
    assert list(read_table(data, encoding="cp1251").frame["город"]) == ["Омск", "Тула"]
    with pytest.raises(InputError, match="Set the encoding"):
        read_table(data, encoding="utf-8")


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(CLEAN.encode()),
        bz2.compress(CLEAN.encode()),
        zipped(**{"flats.csv": CLEAN, "__MACOSX/._flats.csv": "x" * 999, "README.txt": "x" * 999}),
    ],
    ids=["gzip", "bzip2", "zip"],
)
def test_unpacks(data):
    assert_clean(read_table(data))


def test_content_decides_the_format_and_the_name_is_the_base_name(tmp_path):
    path = tmp_path / "flats [1].xlsx"
    path.write_bytes(CLEAN.encode())
    frame, notes = table = read_table(path)
    assert_clean(table)
    assert (table.name, frame is table.frame, notes is table.notes) == ("flats [1].xlsx", True, True)


def test_rows_that_are_left_out_are_counted():
    table = read("Flats\n" + HEADER + "\n" + BODY + "Rio,1,200,3\n,,\nTotal,1,2\n")
    assert_clean(table)
    for words in ("1 row above", "2 empty rows", "1 row with more values", "1 row of totals"):
        assert said(table, words)


@pytest.mark.parametrize(
    "text",
    [
        "sex,n\nTotal,5\nmale,2\nfemale,3\nTotal,9\n",
        "name,a,b\nAl Day,1,2\nBo,3,5\nCy,5,9\nDi van Dam,,\n",
        "a,b\nNA,NA\n1,5\n3,4\nNA,NA\n",
        "a,b,c\nx,unknown,?\ny,1,5\nx,3,4\ny,9,1\n",
        "a,b\nx,pending\ny,1\nx,3\ny,9\n",
        "a,b,c\n,,z\nx,y,z\nu,v,w\nx,v,w\n",
        ",b,c\nx,y,z\nx,y,z\nu,v,w\nx,v,w\n",
        "name,name,v\nAl,Bo,ask\nCy,Di,3\nEd,Fy,4\nGil,Hy,5\n",
        "sex,size,v\nm,s,\nf,2,3\nf,3,3\nm,9,1\n",
        "a,b\nx,1\n\ny,ask\nz,3\nx,4\n",
        "size,n\nS,none\nM,4\nL,2\nS,1\n",
    ],
)
def test_odd_first_and_last_rows_are_data(text):
    table = read(text)
    assert (len(table.frame), table.used.header_row) == (4, 1)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,a\n2.5,3,b\n0.5,4,a\n",
        "1,5;2,5\n3,5;4,25\n1,0;7,5\n",
        "a,x\nb,x\na,y\n",
        "2024-01-01,5\n2024-01-02,6\n2024-01-03,4\n",
    ],
)
def test_no_header(text):
    table = read(text)
    assert (len(table.frame), table.frame.columns[0], table.used.header_row) == (3, "column 1", 0)


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2021", "id,1,2", "2024-01-01,2024-02-01,2024-03-01"])
def test_numbers_and_dates_as_names(header):
    assert list(read(header + "\n5,3,8\n9,1,4\n7,7,2\n").frame) == header.split(",")


def test_names_become_unique_and_non_empty():
    long = "x" * 500
    table = read(f"a,a,,a (2), b ,{long}\n1,9,3,4,5,6\n")
    assert list(table.frame) == ["a", "a (3)", "column 3", "a (2)", "b", long]


def test_row_names_of_r_do_not_shift_the_columns():
    frame = read('"x" "y"\n"a" 1 5\n"b" 3 4\n'.replace(" ", "\t")).frame
    assert frame.to_dict("list") == {"column 1": ["a", "b"], "x": [1, 3], "y": [5, 4]}


def test_short_rows_get_gaps():
    table = read("a,b,c\n1,5,3\n4,5\n6,2,8\n")
    assert table.frame["c"].isna().tolist() == [False, True, False]
    assert said(table, "1 row with too few")


def test_a_quote_that_never_closes_swallows_no_rows():
    table = read('a,b\n1,"big\n2,small\n3,"tall\n4,12" wide\n')
    assert table.frame["a"].tolist() == [1, 2, 3, 4]
    assert said(table, "not paired")


def test_quotes_escaped_with_a_backslash():
    assert read('a,b\n1,"say \\"hi\\", then"\n2,x\n').frame["b"][0] == 'say "hi", then'


def test_one_column():
    assert read("price\n1.5\n2.5\n").frame.to_dict("list") == {"price": [1.5, 2.5]}
    assert read("price\n1,5\n2,5\n3,25\n").frame.to_dict("list") == {"price": [1.5, 2.5, 3.25]}
    assert read("city\nNew York\nLa Paz\n").frame.shape == (2, 1)


def test_each_guess_can_be_overruled():
    table = read("x:y\na:b\n1,5:-999\n2,5:NA\n", header_row=2, separator=":", decimal=",", missing=["-999"])
    assert table.frame["a"].tolist() == [1.5, 2.5]
    assert table.frame["b"].isna()[0]
    assert table.requested == ReadOptions(header_row=2, separator=":", decimal=",", missing=("-999",))
    assert len(read(CLEAN, header_row=0).frame) == 5


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_options_used_give_the_same_table_again(text):
    assert_clean(read(text, **vars(read(text).used)))


@pytest.mark.parametrize("odd", ["1.5,2", "nan,2", ",2", "oops,2", ",", "a,b", "1.5,007", "1.5,2,3", " 1.5 ,x"])
def test_one_odd_row_deep_in_a_numeric_file(monkeypatch, odd):
    rows = [f"{index}.25,{index}\n" for index in range(12_000)]
    rows[8000] = odd + "\n"
    text = "a,b\n" + "".join(rows)
    whole = read(text)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1000)
    in_blocks = read(text)
    assert (in_blocks.fingerprint, in_blocks.notes) == (whole.fingerprint, whole.notes)
    assert in_blocks.frame["a"].iloc[-1] == 11_999.25


def test_blocks_do_not_show(monkeypatch):
    rows = [f'{index / 8},{index + 1000},"two\nlines",{index},{index % 7}\n' for index in range(900)]
    rows[800] = "oops,0123,x,NA,3\n"
    rows[400] = "\n"
    text = "a,b,c,d,e\n" + "".join(rows) + "Total,,,,\n"
    whole = read(text)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 300)
    in_blocks = read(text)
    pd.testing.assert_frame_equal(in_blocks.frame, whole.frame)
    assert in_blocks.notes == whole.notes
    assert (len(whole.frame), whole.frame["b"][0], whole.frame["a"].isna().sum()) == (899, "1000", 1)
