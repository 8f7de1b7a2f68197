"""Bad input and tables past a limit get one message that names the cause."""

import gzip
import io
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import ReadOptions, limits, read_table, reading, table_from_frame

TABLE = pd.DataFrame(np.arange(400).reshape(100, 4) % 7, columns=list("abcd"))
CSV = TABLE.to_csv(index=False).encode()


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", data)
    return buffer.getvalue()


def as_xlsx(frame):
    buffer = io.BytesIO()
    frame.to_excel(buffer, index=False)
    return buffer.getvalue()


BAD_FILES = {
    "is empty": b"",
    "empty": b" \n\n",
    "no rows": b"a,b\n",
    "PDF": b"%PDF-1.7 ...",
    "pickle": pickle.dumps(TABLE),
    "JSON is damaged": b'[{"a": 1}, {"a": ',
    "web page": b"<!DOCTYPE html><table></table>",
    "not text": np.random.default_rng(0).bytes(5000),
    "Set the encoding": bytes(5000),
    "damaged": gzip.compress(CSV)[:40],
    "Parquet file is damaged": TABLE.to_parquet()[:-30],
    "more values": b"a,b\n" + b"1,2\n3,4\n5,6,7\n" * 20,
}


@pytest.mark.parametrize(("message", "data"), BAD_FILES.items(), ids=BAD_FILES)
def test_bad_files(message, data):
    with pytest.raises(InputError, match=message):
        read_table(data)


def test_a_path_is_one_local_file(tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV)
    for source in (tmp_path / "*.csv", (tmp_path / "a.csv").as_uri()):
        with pytest.raises(InputError, match="no file"):
            read_table(source)
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"sheet": 1},
            {"header_row": -1},
            {"header_row": "2"},
            {"header_row": True},
            {"header_row": 10**30},
        ),
        *({"separator": ";;"}, {"separator": '"'}, {"decimal": ";"}, {"encoding": "klingon"}),
        *({"encoding": "zlib"}, {"date_order": "ydm"}, {"missing": [1]}),
    ],
    ids=str,
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", " ")):
        read_table(CSV, **options)


def test_options_take_the_spellings_of_flags_and_json():
    assert ReadOptions(separator="tab") == ReadOptions(separator="\\t") == ReadOptions(separator="\t")
    assert ReadOptions(missing=["?"]) == ReadOptions(missing="?") == ReadOptions(missing=("?",))


@pytest.mark.parametrize(
    ("limit", "size", "message"),
    [("MAX_ROWS", 100, "rows"), ("MAX_COLUMNS", 4, "columns"), ("MAX_CELLS", 400, "cells")],
)
@pytest.mark.parametrize(
    "read",
    [
        lambda: read_table(CSV),
        lambda: read_table(CSV + b"\n" * 50),
        lambda: read_table(as_xlsx(TABLE)),
        lambda: read_table(TABLE.to_parquet()),
        lambda: table_from_frame(TABLE),
    ],
    ids=["csv", "blank lines", "xlsx", "parquet", "frame"],
)
def test_a_table_at_a_limit_is_read_and_one_past_it_is_refused(monkeypatch, read, limit, size, message):
    monkeypatch.setattr(limits, limit, size)
    assert read().frame.shape == (100, 4)
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(InputError, match=f"{size - 1} {message}"):
        read()


@pytest.mark.parametrize(("pack", "message"), [(bytes, "The file"), (gzip.compress, "unpacked"), (zipped, "unpacked")])
def test_the_limit_on_bytes(monkeypatch, pack, message):
    monkeypatch.setattr(limits, "MAX_BYTES", len(CSV) - 1)
    with pytest.raises(InputError, match=message):
        read_table(pack(CSV))


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused_but_formatting_there_is_not():
    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 5]):
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    book.save(formatted := io.BytesIO())
    assert read_table(formatted.getvalue()).frame.shape == (1, 2)
    book.active["XFD1048576"] = 1
    book.save(filled := io.BytesIO())
    with pytest.raises(InputError, match="limit for a sheet"):
        read_table(filled.getvalue())


def test_a_far_cell_in_an_ods_sheet_is_refused():
    TABLE.head(2).to_excel(small := io.BytesIO(), engine="odf", index=False)
    far_cell = (
        b'<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="1000"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
    )
    with zipfile.ZipFile(small) as source, zipfile.ZipFile(far := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</table:table>", far_cell))
    with pytest.raises(InputError, match="limit for a sheet"):
        read_table(far.getvalue())


def test_an_option_of_another_format_gets_a_note():
    assert "Ignored the sheet" in read_table(CSV, sheet="data").notes[-1]


def test_running_out_of_memory_is_a_message(monkeypatch):
    monkeypatch.setattr(reading, "read_delimited", lambda *_: np.empty(2**59))
    with pytest.raises(InputError, match="memory"):
        read_table(CSV)
