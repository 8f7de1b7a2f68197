"""One list of sections reaches every output, and names are filled in where text refers to a column."""

import json
from dataclasses import replace
from io import BytesIO

import pandas as pd
import pytest
from export_briefings import survey, survey_table
from page_driving import charts, visit
from page_driving import open_app as open_app
from planted import QUICK, as_classes, drivers_table
from pptx import Presentation

from whatmatters.analysis import analyze
from whatmatters.analysis.api import Report
from whatmatters.analysis.phrases import each_named, filled, named, phrase
from whatmatters.analysis.report.blocks import EVERYWHERE, Bars, Grid, Mark, Panel, Row, Section, Text
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.report.render.terminal import report_text
from whatmatters.analysis.report.sections import contents
from whatmatters.analysis.text import listing
from whatmatters.components.panels.presentation import slides_of

LEAD = "Guests agree on beds"


def agreement(briefing):
    table, nan = pd.DataFrame({"Who": ["Families", "Couples"], "Agree": [0.25, 0.75]}), float("nan")
    marks = [Mark(share, share - 0.1, share + 0.1, f"{share:.0%}") for share in table["Agree"]]
    second = Panel([Mark(0.3, 0.2, 0.4), Mark(nan, nan, nan)], "Last year")
    bars = Bars("agree", "Who agrees", "", table, [*map(Row, table["Who"])], [Panel(marks)], "Share", second=second)
    blocks = [bars, Text("Few were asked"), Grid("Agreement", table, {"Agree": ".0%"}, "By group", appendix=True)]
    return Section("Agreement", "Guests agree on " + named("beds"), blocks, {"agreement": 0.75})


def test_a_new_section_is_one_function_and_one_line(monkeypatch, open_app):
    monkeypatch.setattr(contents, "SECTIONS", [*contents.SECTIONS, (agreement, EVERYWHERE)])
    briefing = replace(survey(), study=survey().study.changed(appendix=True))
    assert Report(briefing).to_dict()["agreement"] == 0.75
    assert all(text in report_text(briefing) for text in (LEAD, "Few were asked", "Couples 75%", "Families    25%"))
    page = export("html", briefing).decode()
    assert all(text in page for text in (LEAD, "Few were asked", '"x":[0.25,0.75]', ">75%</td>"))
    sheets = pd.read_excel(BytesIO(export("excel", briefing)), None, engine="calamine")
    assert {LEAD, "Few were asked"} <= set(sheets["Summary"]["Statement"])
    assert list(sheets["Agreement"]["Agree"]) == [0.25, 0.75]

    slides = {slide.shapes.title.text: slide for slide in Presentation(BytesIO(export("deck", briefing))).slides}
    [chart] = [shape.chart for shape in slides[LEAD].shapes if shape.has_chart]
    assert [series.values for series in chart.series] == [(0.25, 0.75), (0.3, None)]
    assert list(slides)[-1] == "Appendix: By group"
    assert list(slides_of(briefing))[-1].title == LEAD

    app = open_app(briefing.study, "Report")
    app.session_state["section"] = "Agreement"
    app = visit(app, "Report")
    assert f"**{LEAD}**" in [each.value for each in app.markdown]
    assert charts(app)[-1].data[0].x == (0.25, 0.75) and list(app.dataframe[0].value["Agree"]) == [25, 75]


def test_what_to_fix_first_is_in_the_json():
    found = json.loads(json.dumps(Report(survey()).to_dict(), allow_nan=False))["fix_first"]
    assert [item["name"] for item in found["items"] if item["fix_first"]] == ["food"]
    assert {i["name"]: i["rating"] for i in found["items"]} == pytest.approx(dict(survey_table().iloc[:, :5].mean()))


def test_only_the_columns_are_renamed_when_they_are_called_as_ordinary_words():
    frame = drivers_table(200).rename(columns={"y": "outcome", "strong": "driver"})
    frame = frame.assign(time=frame["outcome"] * 2)
    names = {"outcome": "Lap time", "driver": "Pilot", "time": "Clock"}
    report = analyze(frame, "outcome", display_names=names, **QUICK)
    [leak] = [finding for finding in report.briefing.findings if finding.code == "leak"]
    assert (leak.title, leak.remedy.label) == ("Clock may give the answer away", "Leave out Clock")
    assert "of the differences in Lap time. If that is known only after the outcome" in leak.message
    assert "an honest driver" in leak.message
    assert report.to_dict()["findings"][0]["message"].startswith("time alone explains")


def test_no_text_can_forge_a_reference():
    text = phrase("{} is {} in {}", named("{}"), "a {} {0} a", listing(each_named(["a", "b"])))
    assert text == "{} is a {} {0} a in a and b"
    assert filled("a: " + text, lambda name: f"<{name}>") == "a: <{}> is a {} {0} a in <a> and <b>"


@pytest.mark.parametrize(
    ("settings", "hints"),
    [
        ({"class_of_interest": "Yess"}, ["yes"]),
        ({"display_names": {"strog": "Strength"}}, ["strong"]),
        ({"class_of_interest": "no", "display_names": {"y": "Sale", "Pair": "Both", "noise": "Luck"}}, []),
    ],
)
def test_a_mistyped_name_gets_a_finding_with_the_nearest_one(settings, hints):
    frame, families = as_classes(drivers_table(200)), {"Pair": ["strong", "twin"]}
    found = analyze(frame, "y", families=families, exclude=["noise"], **settings, **QUICK).to_dict()["findings"]
    said = [finding["message"].rpartition(". ")[2] for finding in found if finding["code"] == "unknown_name"]
    assert said == [f'Did you mean "{hint}"?' for hint in hints]
