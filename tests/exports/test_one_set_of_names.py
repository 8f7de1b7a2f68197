"""Every slide calls a column what the first one does, and keeps its words whole."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
from export_briefings import with_findings
from planted import normal_columns, study_of
from pptx import Presentation
from test_plain_words import staff, texts_of

from whatmatters.analysis.checks.finding import Finding
from whatmatters.analysis.phrases import named
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.report.render.powerpoint.slide_text import unbroken
from whatmatters.analysis.report.sections.contents import sections_of


def said(briefing):
    return " ".join(text for slide in texts_of(briefing) for text in slide)


def test_a_warning_has_words_for_the_audience_and_the_files_names_for_the_analyst():
    title = named("MonthlyIncome") + " is odd"
    briefing = with_findings(staff(), Finding("odd", "warning", title, title + " indeed.", ("MonthlyIncome",)))
    assert "Caution: Monthly income is odd" in said(briefing) and "MonthlyIncome" not in said(briefing)
    assert briefing.warnings[0].message == "MonthlyIncome is odd indeed."


def test_a_change_over_time_has_no_equals_sign_and_spells_its_dates():
    days, random = np.arange(400), np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), "x": random.random(400)})
    frame["y"] = np.where(random.random(400) < 0.1 + 0.7 * (days > 200), "won", "lost")
    [drift] = [each for each in Briefing.of(study_of(frame)).plain_warnings if each.code == "drift"]
    assert " 2020 to " in drift.message and "2020-" not in drift.message and "=" not in drift.message


def test_a_family_goes_by_its_carrier_on_every_slide():
    frame, random = normal_columns(["grade", "shift"], 600)
    frame["years"], frame["side"] = frame["grade"] + 0.5 * random.normal(size=600), frame.index % 2
    frame["tenure"] = frame["grade"] + 0.5 * random.normal(size=600)
    frame["y"] = 2 * frame["grade"] + frame["shift"] + random.normal(size=600)
    briefing = Briefing.of(study_of(frame, segment_by="side", short_list=True))
    first, *others = briefing.verdicts.ranking
    assert set(first.columns) == {"grade", "years", "tenure"}
    shaky = replace(briefing.verdicts, ranking=(replace(first, held=0.5), *others))
    text = said(replace(briefing, evidence=replace(briefing.evidence, verdicts=shaky)))
    assert "Less certain: grade " in text and "Grade (and related) comes first" in text
    assert "family" not in text and first.name not in text


def test_only_text_that_wraps_gets_hyphens_that_hold():
    text = "where contract is Month-to-month - or 18-24"
    assert unbroken(text, 12, 400) == text
    assert unbroken(text, 12, 100) == "where contract is Month\u2011to\u2011month - or 18\u201124"


def test_many_options_keep_their_typed_names():
    random, columns = np.random.default_rng(0), [f"tick{at}" for at in range(16)]
    frame = pd.DataFrame(np.eye(16, dtype=int)[random.integers(16, size=800)], columns=columns)
    frame["y"] = frame @ np.arange(16) + 5 * random.normal(size=800)
    typed = {name: f"{name} is what the customer chose to do at the till" for name in columns}
    briefing = Briefing.of(study_of(frame, display_names=typed))
    assert any(len(figure.rows) == 16 for each in sections_of(briefing, "deck") for figure in each.figures)
    shapes = [shape for slide in Presentation(BytesIO(export("deck", briefing))).slides for shape in slide.shapes]
    assert set(typed.values()) in [set(shape.chart.plots[0].categories) for shape in shapes if shape.has_chart]


def test_the_effects_footer_names_no_model():
    answer, effects = (each for each in sections_of(staff(), "page") if each.tab == "Which way" or each.lead)
    assert "forest" in answer.footer and "forest" not in effects.footer
