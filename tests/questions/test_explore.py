"""The follow-up answers in the JSON, the command, the exports, the saved study and on the page."""

import json
import sys
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import plotly.graph_objects as go
import pytest
from planted import QUICK, odd_tables, study_of
from pptx import Presentation
from streamlit.testing.v1 import AppTest
from test_answers import period, two_regions

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.explore import questions
from whatmatters.analysis.explore.changes.periods import Stacked
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.report.render.plots import chart_of
from whatmatters.analysis.report.sections.contents import sections_of
from whatmatters.analysis.report.sections.further import QUESTIONS
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.tables import table_from_frame
from whatmatters.cli import main
from whatmatters.components.session.work_store import WorkStore
from whatmatters.components.session.workspace import Work, Workspace
from whatmatters.components.shell import PAGES
from whatmatters.components.widgets.escaping import literal

HOSTILE = "=1+1 <b>west</b>"
LATER = two_regions(500).replace({"region": {"west": HOSTILE}})
EARLIER = LATER.assign(age=LATER["age"] - 1, y=LATER["y"] - 2 * LATER["age"] + 1)


@pytest.fixture(scope="module")
def report():
    return analyze(LATER, "y", segment_by="region", follow_up=True, compare_with=EARLIER, **QUICK)


def answered(report):
    return [section for section in sections_of(report.briefing, "page") if section.title in QUESTIONS.values()]


def test_the_json_has_each_answer(report):
    found = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    [pair] = found["interactions"]
    assert set(pair["names"]) == {"cut", "region"} and 0 < pair["low"] < pair["strength"] < pair["high"]
    assert set(found["enough"]["names"]) == {"cut", "region", "age"} and found["enough"]["skill"] > 0.4
    segments = {each["name"]: each for each in found["segments"]}
    assert (segments["isle"]["skill"], segments["isle"]["ranking"]) == (None, [])
    for name, sign in (("east", 1), (HOSTILE, -1)):
        bands = next(each for each in segments[name]["ranking"] if each["name"] == "cut")["effect"]["bands"]
        assert sum(band["rows"] for band in bands) == segments[name]["rows"]
        assert all(sign * (bands[-1][key] - bands[0][key]) > 2 for key in ("observed", "adjusted"))
    assert found["change"]["before"] == pytest.approx(EARLIER["y"].mean())
    assert [each["name"] for each in found["change"]["drivers"] if each["effect"] == "reversed"] == ["age"]


def test_unasked_there_are_no_answers_and_still_no_one_direction_for_all():
    found = analyze(LATER, "y", **QUICK).to_dict()
    effects = {entry["name"]: entry["effect"] for entry in found["ranking"]}
    assert not {"segments", "interactions", "enough", "change"} & found.keys()
    assert "falls with cut where region is =1+1" in effects["cut"]["sentence"]
    assert "but rises where it is east" in effects["cut"]["sentence"]
    assert effects["age"]["opposite"] is None and "rises as age rises" in effects["age"]["sentence"]


def test_the_deck_the_page_and_the_workbook_have_all_four_and_keep_text_as_text(report):
    sentences = [section.lead.removesuffix(".") for section in answered(report)]
    deck = Presentation(BytesIO(export("deck", report.briefing)))
    slides = [slide for slide in deck.slides if slide.shapes.title.text in sentences]
    charts = [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]
    assert len(slides) == 4 and all(any(shape.has_chart for shape in slide.shapes) for slide in slides)
    for chart in charts:
        assert b"<f>" not in ZipFile(BytesIO(chart.part.chart_workbook.xlsx_part.blob)).read("xl/worksheets/sheet1.xml")
    page = export("html", report.briefing).decode()
    assert all(f"<h2>{question}</h2>" in page for question in [each.title for each in answered(report)])
    assert "<b>west" not in page
    sheets = pd.read_excel(BytesIO(export("excel", report.briefing)), None, engine="calamine")
    assert {"Work together", "Short list"} < sheets.keys() and HOSTILE in set(sheets["Segments"]["Segment"])
    parts = sheets["What changed"]["Change"]
    assert parts.iloc[:-1].sum() == pytest.approx(parts.iloc[-1])


@pytest.mark.parametrize(
    "name", ["one feature", "only text", "extreme numbers", "ten rows", "dates", "nearly all gaps"]
)
def test_odd_tables_get_sentences_and_valid_charts(name):
    frame = odd_tables()[name]
    earlier = frame.sample(frac=1, replace=True, random_state=0) if len(frame) > 30 else None
    by = [column for column in frame if column != "y"][-1]
    report = analyze(frame, "y", segment_by=by, follow_up=True, compare_with=earlier, **{**QUICK, "trees": 4})
    json.dumps(report.to_dict(), allow_nan=False)
    assert len(answered(report)) == 3 + (earlier is not None)
    for section in answered(report):
        assert (
            section.lead.endswith(".")
            and "nan" not in " ".join([section.lead, *(each.text for each in section.texts)]).split()
        )
        assert all(go.Figure(chart_of(figure, section.footer).spec).data for figure in section.figures)


def test_a_saved_study_asks_for_the_earlier_file_again(tmp_path, capsys):
    earlier, later, study = (str(tmp_path / name) for name in ("q1.csv", "q2.csv", "study.json"))
    period(1, rows=200).to_csv(earlier, index=False)
    period(2, price=2, rows=200).to_csv(later, index=False)
    flags = ["--target", "y", "--trees", "6", "--min-samples-leaf", "8", "--compare-with", earlier]
    assert main(["report", later, *flags, "--out", str(tmp_path)]) == 0
    assert "The effect of price reversed" in " ".join(capsys.readouterr().out.split())
    assert main(["report", later, "--study", study, "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["change"] is None and "q1.csv" in printed.err and "--compare-with" in printed.err
    assert main(["report", later, "--study", study, "--segment-by", "prize"]) == 2
    assert "price" in capsys.readouterr().err
    with pytest.raises(InputError, match="not both"):
        analyze(LATER, "y", period_by="region", compare_with=EARLIER)


def test_forgetting_the_work_forgets_the_comparison():
    study, earlier, store = study_of(period(4, rows=100)), table_from_frame(period(5, rows=100)), WorkStore()
    # Someone else has the same later table, so only the comparison's own results go.
    mine, theirs = Workspace(Work(study, compared=earlier)), Workspace(Work(study))
    store.keep("me", mine)
    store.keep("them", theirs)
    _, both, args = questions.about_tables(study, earlier)
    questions.attempt(both, QUIET, *args)
    assert isinstance(both.table, Stacked) and questions.attempt.ready(both, *args)
    store.forget("me", mine)
    assert questions.attempt.ready(both, *args) is None and dataset.ready(study)


def test_each_tab_answers_and_adds_itself_to_the_report(report, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    (tmp_path / "entry.py").write_text("from whatmatters.app import main\nmain()\n")
    app = AppTest.from_file(str(tmp_path / "entry.py"), default_timeout=60)
    app.session_state["workspace"] = space = Workspace(Work(study_of(LATER), compared=table_from_frame(EARLIER)))
    app.run().switch_page(str(PAGES["Explore"]))
    for section in answered(report):
        for act in (lambda: None, lambda: app.toggle[0].set_value(True)):
            act()
            app.session_state["question"] = section.title
            app.run()
        assert not app.exception and not app.error and app.toggle[0].value
        assert f"**{literal(section.lead)}**" in [each.value for each in app.markdown]
    assert space.work.study.settings == report.study.settings
    app.session_state["question"] = QUESTIONS["short_list"]
    next(button for button in app.run().button if button.label == "Keep only these").click()
    app.session_state["question"] = QUESTIONS["short_list"]
    app.run()
    app.session_state["worker"].follow([])
    assert space.work.study.settings.exclude == ("noise",)
    assert any("for all the columns" in each.value for each in app.markdown)
    next(button for button in app.button if button.label == "Put the others back").click()
    app.session_state["question"] = QUESTIONS["short_list"]
    app.run()
    app.session_state["worker"].follow([])
    assert space.work.study.settings.exclude == space.work.study.settings.spared == ()
