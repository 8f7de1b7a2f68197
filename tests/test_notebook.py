"""Reports in a notebook, and tables that are not pandas'."""

import json
import re
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient
from pptx import Presentation

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.tables import table_from_frame

TAG, DOLLARS = '<img src="x">', "$5 to $9"
QUICK = {"trees": 8, "min_samples_leaf": 5}


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    size, level = rng.normal(size=300), rng.choice(["a", "b"], 300)
    y = 2 * size + 2 * (level == "a") + rng.normal(size=300)
    return pd.DataFrame({TAG: size, DOLLARS: level, "noise": rng.normal(size=300), "y": y})


@pytest.fixture(scope="module")
def report(frame):
    return analyze(frame, "y", **QUICK)


def test_the_example_notebook_runs_and_shows_the_answer(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / "docs" / "example.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
    assert re.search(r"High\s*sex", BeautifulSoup(outputs[0].data["text/html"], "lxml").get_text(), re.IGNORECASE)
    assert any("application/vnd.plotly.v1+json" in output.data for output in outputs)
    assert Presentation(tmp_path / "titanic" / "report.pptx").slides


def test_a_report_shows_its_bars_and_sentences_and_refers_to_nothing_outside(report):
    page, found = BeautifulSoup(report._repr_html_(), "lxml"), report.to_dict()
    assert {tag.name for tag in page.body.find_all()} <= {"div", "span", "b", "ul", "li", "code"}
    assert {name for tag in page.body.find_all() for name in tag.attrs} <= {"style", "title", "class"}
    for sentence in (found["headline"], *(effect["sentence"] for effect in found["effects"].values())):
        assert sentence in page.get_text()
    assert all(text.count("$") < 2 for text in page.strings)
    widths = [float(width) for width in re.findall(r"width: ([\d.]+)%; height: 16px", str(page))]
    first, second = (entry["share"] for entry in found["ranking"][:2])
    assert widths[1] / widths[0] == pytest.approx(second / first, abs=0.005)


def test_figures_draw_the_reports_numbers(report, frame):
    figures = report.figures()
    assert next(iter(figures)) == "tiers"
    assert figures["tiers"].data[0].x[0] == pytest.approx(report.ranking()[0]["share"])
    assert sorted(figures[f"effect-{DOLLARS}"].data[0].x) == pytest.approx(sorted(frame.groupby(DOLLARS)["y"].mean()))


def test_save_writes_the_exports_or_says_why_not(report, tmp_path):
    written = report.save(str(tmp_path / "new" / "folder"))
    assert {path.suffix for path in written if path.stat().st_size} == {".pptx", ".html", ".xlsx", ".py", ".json"}
    assert json.loads(written[-1].read_text())["settings"]["target"] == "y"
    with pytest.raises(InputError, match="a file has that name"):
        report.save(written[0])
    with pytest.raises(InputError, match="Cannot read the template"):
        report.save(tmp_path, template=tmp_path / "absent.pptx")


@pytest.mark.parametrize("convert", [pl.from_pandas, lambda frame: pl.from_pandas(frame).lazy(), pa.table])
def test_polars_and_arrow_give_the_ranking_of_pandas(convert, frame, report):
    assert analyze(convert(frame), "y", **QUICK).ranking() == report.ranking()


def test_polars_types_keep_their_meaning():
    steps = ["small", "big", "huge"]
    columns = {
        "size": pl.Series(["big", "small", None, "huge"], dtype=pl.Enum(steps)),
        "kind": pl.Series(["y", "x", "y", None], dtype=pl.Categorical),
        "long": [2**60 + 1, 2**60 + 2, None, 5],
        "day": [date(2024, 1, 2), None, date(2024, 3, 4), date(2024, 5, 6)],
        "price": [Decimal("1.50"), None, Decimal("2.25"), Decimal("3.00")],
        "flag": [True, None, False, True],
    }
    tidy = table_from_frame(pl.DataFrame(columns)).frame
    assert tidy["size"].cat.ordered and list(tidy["size"].cat.categories) == steps
    assert not tidy["kind"].cat.ordered
    assert tidy["long"].nunique() == 3 and tidy["flag"].nunique() == 2
    assert tidy["day"][2] == datetime(2024, 3, 4)
    assert tidy["price"].sum() == 6.75
    assert tidy.isna().sum().tolist() == [1] * 6


@pytest.mark.parametrize("table", [[1, 2], np.ones((3, 3)), "file.csv", pl.Series([1, 2])])
def test_what_is_no_table_gets_a_message(table):
    with pytest.raises(InputError, match="pandas, Polars or Arrow"):
        analyze(table, "y")


def test_an_arrow_table_with_a_repeated_name_gets_a_message():
    with pytest.raises(InputError, match="'x' 2 times"):
        analyze(pa.table([[1], [2]], names=["x", "x"]), "x")
