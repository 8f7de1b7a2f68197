import csv
import errno
import io
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from export_briefings import FILE_NAME, no_skill, odd

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.report.render import files
from whatmatters.analysis.report.render.chart_csv import csv_bytes
from whatmatters.analysis.report.render.files import EXPORTS, export, write_all
from whatmatters.analysis.saved import load_study

NAMES = ["report.pptx", "report.html", "report.xlsx", "reproduce.py", "study.json"]


def test_all_five_files_are_written_to_a_new_folder(tmp_path):
    folder = tmp_path / "new" / "年齢"
    assert write_all(no_skill(), folder) == [folder / name for name in NAMES]
    assert sorted(path.name for path in folder.iterdir() if path.stat().st_size) == sorted(NAMES)


@pytest.mark.parametrize("key", EXPORTS)
def test_a_preview_is_not_exported(key):
    with pytest.raises(InputError, match="preview"):
        export(key, replace(odd(), preview=True))


def test_a_preview_makes_no_folder(tmp_path):
    with pytest.raises(InputError, match="preview"):
        write_all(replace(odd(), preview=True), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="a file has that name"):
        write_all(no_skill(), tmp_path / "out")


def test_a_folder_in_place_of_a_file_stops_all_five(tmp_path):
    (tmp_path / "study.json").mkdir()
    with pytest.raises(InputError, match="a folder has that name"):
        write_all(no_skill(), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["study.json"]


def test_a_full_disk_leaves_the_old_files_as_they_were(tmp_path):
    (tmp_path / "report.pptx").write_text("old")

    def fill_up():
        yield b"a first piece"
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        write_all(no_skill(), tmp_path, {"scores.csv": fill_up()})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"report.pptx": "old"}


@pytest.mark.parametrize("locked", ["report.pptx", "report.xlsx", "study.json"])
def test_a_locked_file_leaves_all_of_the_old_ones(tmp_path, monkeypatch, locked):
    old = dict.fromkeys(set(NAMES) - {"report.html"}, "old")
    for name in old:
        (tmp_path / name).write_text("old")
    move = Path.replace

    def as_on_windows(source, destination):
        if locked in (source.name, destination.name):
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        return move(source, destination)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(files, "export", lambda *_: b"new")
    with pytest.raises(InputError, match=f"{locked}.*Close it"):
        write_all(no_skill(), tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == old
    monkeypatch.setattr(Path, "replace", move)
    write_all(no_skill(), tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(NAMES, "new")


def test_the_study_opens_again():
    data = export("study", odd())
    assert load_study(data).settings == odd().study.settings
    assert json.loads(data)["data"]["name"] == FILE_NAME


def test_the_heavy_libraries_load_late():
    code = "import sys, whatmatters.analysis.report.render.files\n"
    code += "print({'pptx', 'xlsxwriter', 'jinja2'} & set(sys.modules))"
    found = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert found.stdout.strip() == "set()"


def rows_of(frame):
    data = csv_bytes(frame)
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "\r1"])
def test_csv_formulas_stay_text(text, dtype):
    assert rows_of(pd.DataFrame({text: pd.Series([text], dtype=dtype)})) == [["'" + text], ["'" + text]]


def test_csv_keeps_numbers_gaps_and_ordinary_text():
    frame = pd.DataFrame([['年齢, "a"\nb', -0.5, -3], ["-7", None, 4]], columns=["name", "twin", "twin"])
    assert rows_of(frame) == [["name", "twin", "twin"], ['年齢, "a"\nb', "-0.5", "-3"], ["-7", "", "4"]]
    assert rows_of(frame[:0]) == [["name", "twin", "twin"]]
