"""A survey's columns are codes, and their labels are whole questions. Every page and sentence stays readable."""

from dataclasses import replace

import pytest
from export_briefings import QUICK, STEM, survey, survey_table
from page_driving import charts, visit
from page_driving import open_app as open_app

from whatmatters.analysis.explore.segments import suggested_columns
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.render.point_labels import sides_of
from whatmatters.analysis.report.sections.fix_first import fix_first
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.starting import first_study
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame

QUESTION = "How likely are you to recommend our hotel to a friend or colleague?"
ITEMS = {"q1": "food", "q2": "beds", "q3": "pool", "q4": "lift", "q5": "view"}


def coded(frame=None, target_label=QUESTION, **settings):
    frame = (survey_table() if frame is None else frame).rename(columns={item: code for code, item in ITEMS.items()})
    labels = {code: f"{STEM} {item}?" for code, item in ITEMS.items()}
    labels |= {"hour": "When did you arrive? (Please choose one)", "y": target_label}
    return Study(replace(table_from_frame(frame), labels=labels), Settings(target="y", **QUICK, **settings))


def test_the_working_charts_show_labels_and_no_codes(open_app):
    app = open_app(coded(families={"q1 + q3": ["q1", "q3"]}))
    for page in ("Model", "Importance", "Correlation", "Groups"):
        first, *others = charts(visit(app, page))
        assert {*ITEMS.values(), "When did you arrive?"} <= set(first.layout.yaxis.ticktext)
        assert not any(code in figure.to_json() for figure in (first, *others) for code in ITEMS)
    assert others[0].layout.yaxis.ticktext == ("<b>food + pool</b>", "food", "pool")


def test_a_long_question_is_spelled_out_in_the_headline_and_is_the_answer_after_that():
    briefing = Briefing.of(coded())
    assert f"most for “{QUESTION}”" in briefing.headline and QUESTION in briefing.footer
    assert briefing.curves_by_driver["q1"].sentence.startswith("The average answer rises as food rises")
    assert "where “When did you arrive?” is" in briefing.curves_by_driver["hour"].sentence


@pytest.mark.parametrize("label", [QUESTION, "Will you return?"])
def test_a_class_of_a_question_reads_as_a_share(label):
    frame = survey_table().assign(y=lambda table: (table["y"] > 6).map({True: "yes", False: "no"}))
    sentence = Briefing.of(coded(frame, label)).curves_by_driver["q1"].sentence
    assert sentence.startswith("The share answering “yes” rises")


def test_only_an_instruction_is_dropped_and_names_stay_distinct():
    columns = ["Price (check in)?", "Used? [Select all that apply]", "Size (cm)", "a", "b", "y"]
    frame = survey_table().iloc[:, :6].set_axis(columns, axis=1)
    study = Study(table_from_frame(frame), Settings(target="y", display_names={"a": "Size (cm)"}))
    assert [Names(study, ()).full(name) for name in columns[:3]] == ["Price (check in)?", "Used?", "Size (cm)"]
    assert len(set(Names(study).labels(columns))) == len(columns)


def test_who_people_are_is_suggested_before_what_they_think():
    frame = survey_table().drop(columns="hour").assign(trip=["work", "leisure"] * 200)
    assert suggested_columns(Study(table_from_frame(frame), Settings(target="y", **QUICK)))[0] == "trip"


def test_every_item_on_the_fix_first_chart_is_named():
    assert None not in sides_of(fix_first(survey()).figures[0])


@pytest.mark.parametrize(
    ("columns", "target"), [(["price", "wait", "rating"], "rating"), (["rating", "price", "wait"], "price")]
)
def test_a_rating_is_the_likely_target_only_as_the_last_column(columns, target):
    frame = survey_table()[["food", "beds", "y"]].set_axis(columns, axis=1)
    assert first_study(table_from_frame(frame)).settings.target == target
