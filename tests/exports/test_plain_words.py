"""Sentences that a manager can read, in a deck that is short."""

from dataclasses import replace
from functools import cache
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from export_briefings import survey
from page_driving import open_app as open_app
from planted import drivers_table, study_of
from pptx import Presentation

from whatmatters.analysis.api import Report
from whatmatters.analysis.explore.questions import Unanswered
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.report.render.powerpoint.slide_text import fitted
from whatmatters.analysis.report.render.terminal import report_text
from whatmatters.analysis.report.sections.which_way import which_way
from whatmatters.analysis.report.wording.abridging import abridged
from whatmatters.analysis.report.wording.plain_words import in_words, unpadded
from whatmatters.analysis.saved import study_json
from whatmatters.analysis.text import percent, with_interval
from whatmatters.components.panels.presentation import slides_of


@cache
def staff_table():
    random = np.random.default_rng(0)
    late, income = random.random(900) < 0.3, random.integers(1000, 9000, 900)
    role = np.array(["Chief", *["Spy"] * 9, *random.choice(["Clerk", "Sales"], 890)])
    leaves = random.random(900) < 0.35 * late + 0.3 * (income < 3000) + 0.2 * (role == "Sales") + (role == "Spy")
    yes_or_no = {"OverTime": np.where(late, "Yes", "No"), "Attrition": np.where(leaves, "Yes", "No")}
    return pd.DataFrame({"MonthlyIncome": income, "job_role": role, **yes_or_no})


def staff(**settings):
    return Briefing.of(study_of(staff_table(), "Attrition", **settings))


def texts_of(briefing):
    return [slide.element.xpath(".//a:t/text()") for slide in Presentation(BytesIO(export("deck", briefing))).slides]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("no_of_special_requests", "number of special requests"),
        ("MonthlyIncome", "monthly income"),
        ("StreamingTV", "streaming TV"),
        ("Sepal.Length", "sepal length"),
        ("LOAN_AMOUNT", "loan amount"),
        *((name, name) for name in ("pH", "q5_1", "iPhone", "Northline", "Size (sq_ft)", "年齢")),
    ],
)
def test_a_name_reads_as_words(name, words):
    assert in_words(name) == words


def test_a_long_question_keeps_its_subject():
    assert unpadded("Which of the following museums have you visited?", 64) == "Which museums have you visited?"
    assert unpadded("Thinking of your trip, how happy were you with the waiting time?", 24) == "…with the waiting time?"


def test_letters_tell_stems_apart_only_where_the_items_are_the_same():
    def rests(second):
        first = [f"How satisfied were you with each of these - {item}" for item in ("Food", "Beds")]
        return [*abridged([*first, *(f"Please say how much each matters to you - {x}" for x in second)]).rests.values()]

    assert rests(["Pool", "View"]) == ["Food", "Beds", "Pool", "View"]
    assert len(set(rests(["Food", "Beds"]))) == 4


def test_sentences_with_and_without_typed_words():
    left = staff_table()["Attrition"] == "Yes"
    late, rest = (left[staff_table()["OverTime"] == answer] for answer in ("Yes", "No"))
    plain, typed = staff(), staff(rows_are="staff", outcome_words="leave")
    assert plain.curves_by_column["OverTime"].finding == (
        f"The attrition rate is higher with overtime: {late.mean():.0%}, against {rest.mean():.0%} without it"
    )
    curve, more = typed.curves_by_column["OverTime"], round(late.sum() - len(late) * left.mean())
    assert curve.finding == f"{late.mean():.0%} of staff with overtime leave, against {rest.mean():.0%} of the rest"
    assert curve.size == f"Of the {len(late)} staff with overtime, {more} more leave than at the overall rate."
    assert f"Overall, {left.mean():.0%} of the 900 staff leave." in texts_of(typed)[0]


def test_the_deck_has_words_and_the_json_and_the_workbook_have_names():
    said = " ".join(text for slide in texts_of(staff()) for text in slide)
    assert "monthly income" in said
    assert not any(machine in said for machine in ("MonthlyIncome", "job_role", "=", "· leaf size", "Its own"))
    assert "MonthlyIncome" in Report(staff()).to_dict()["effects"]
    sheets = pd.read_excel(BytesIO(export("excel", staff())), None, engine="calamine")
    assert "MonthlyIncome" in {*sheets["Ranking"]["Driver"]} & {*sheets["Effects"]["Column"]}


def test_the_terminal_leads_with_tier_share_and_direction():
    lines = [line.split() for line in report_text(staff()).splitlines() if line]
    assert lines[2] == ["driver", "tier", "share", "direction"]
    assert next(line for line in lines if line[0] == "MonthlyIncome")[-3:] == ["falls", "with", "it"]


def test_a_handful_of_rows_is_neither_the_top_level_nor_drawn():
    briefing = staff(effects_for=["job_role"])
    assert "highest where job role is Sales" in briefing.curves_by_column["job_role"].finding
    [figure] = [each for each in which_way(briefing).figures if each.name == "effect-job role"]
    assert [row.name for row in figure.rows] == ["Sales", "Clerk"] and "Spy" in figure.key
    assert len(Report(briefing).to_dict()["effects"]["job_role"]["bands"]) == 4


def test_an_interval_has_two_ends():
    assert with_interval(0.312, 0.3102, 0.3141, percent) == "31.20% (31.02% to 31.41%)"
    assert with_interval(0.3, 0.3, 0.3, percent) == "30%"


def test_the_appendix_is_one_tick_away():
    short, long = texts_of(staff()), texts_of(staff(appendix=True))
    assert len(short) <= 5 and long[: len(short)] == short
    assert all(slide[0].startswith("Appendix: ") for slide in long[len(short) :])
    assert {"Its own", "Leaf size"} <= {text for slide in long for text in slide}


def test_a_high_familys_other_members_are_in_the_short_deck():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(500, 7)), columns=[f"part{letter}" for letter in "abcdefg"])
    frame["y"] = frame.sum(axis=1) + 1.5 * random.normal(size=500)
    slides = texts_of(Briefing.of(study_of(frame, families={"Parts": list(frame)[:7]})))
    assert len(slides) <= 5
    assert all(any(f"as {name} rises" in text for slide in slides for text in slide) for name in list(frame)[:7])


def test_a_typed_name_is_never_cut():
    names = {"MonthlyIncome": "Gross monthly income before tax, with bonuses and allowances (in euros, 2023)"}
    briefing = staff(display_names=names, appendix=True)
    slides = texts_of(replace(briefing, study=briefing.study.changed(drivers=12)))
    assert names["MonthlyIncome"] in slides[0]
    assert not [text for slide in slides if "Appendix" not in slide[0] for text in slide if "…" in text]


def test_type_shrinks_before_a_word_breaks():
    assert fitted("1,234,567", (16, 10), 50, 60) == ("1,234,567", 10)


@pytest.mark.parametrize("topics", [["segments"], ["segments", "interactions"]])
def test_an_answer_with_no_chart_shares_a_slide_and_is_presented(topics):
    briefing = replace(survey(), answers={topic: Unanswered(f"Too few rows for {topic}.") for topic in topics})
    slides = texts_of(briefing)
    assert len(slides) == len(texts_of(survey())) + len(topics) - 1
    words = [each.statements() for each in slides_of(briefing) if hasattr(each, "statements")]
    for shown in (slides, [[block.text for block in slide] for slide in words]):
        assert any(all(f"rows for {topic}" in " ".join(slide) for topic in topics) for slide in shown)


def test_a_likely_leak_is_the_headline_until_one_click_accepts_it(open_app):
    study = study_of(drivers_table(200).assign(receipt=lambda frame: 2 * frame["y"]))
    assert Briefing.of(study).headline.startswith("Receipt may give away the answer for y")
    app = open_app(study, "Report")
    next(button for button in app.button if button.label == "Keep it").click().run()
    assert not [button for button in app.button if button.label == "Keep it"]
    accepted = Briefing.of(study.changed(accepted_leaks=["receipt"]))
    assert accepted.headline.startswith("Receipt matters most for y")
    assert [each.severity for each in accepted.findings if each.code == "leak"] == ["note"]
    assert '"receipt"' in study_json(accepted.study).partition("accepted_leaks")[2]


def test_labels_start_alike_among_names_in_camel_case():
    frame = drivers_table().set_axis(["livingArea", "age", "landValue", "lotSize", "centralAir", "y"], axis=1)
    names = Briefing.of(study_of(frame)).names
    assert [names.short(name) for name in ("livingArea", "age")] == ["Living area", "Age"]
