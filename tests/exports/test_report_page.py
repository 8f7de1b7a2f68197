"""The Report page's tabs and slides, against figures worked out from the table."""

import numpy as np
import pytest
from export_briefings import crowded, survey, survey_table
from page_driving import charts, menu, visit
from page_driving import open_app as open_app
from planted import normal_columns, study_of
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

from whatmatters.analysis.api import report_of
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.components.panels import presentation


def planted():
    """Of the variance, 9 parts are `big`, 3 are `small` and 3 are noise."""
    frame, random = normal_columns(["big", "small", "idle"], 1200)
    frame["big"] = np.sign(frame["big"])
    return frame.assign(y=3 * frame["big"] + 3**0.5 * (frame["small"] + random.normal(size=1200)))


@pytest.fixture
def tab(open_app):
    app = open_app(study_of(planted(), display_names={"big": "Plan"}), "Report")

    def tab(name):
        app.session_state["section"] = name
        return visit(app, "Report")

    return tab


def words(app):
    return " ".join(each.value for each in app.markdown).replace("\\", "").replace("\N{WORD JOINER}", "")


def test_the_first_screen_and_the_effects_hold_the_planted_numbers(tab):
    tiers, plan, *_ = charts(tab("Which way"))
    assert tiers.data[0].x == pytest.approx([0.75, 0.25, 0], abs=0.04)
    [explained] = [note.text for note in tiers.layout.annotations if note.text.startswith("Explained")]
    assert int(explained[-3:-1]) == pytest.approx(80, abs=4)
    pivot = planted().groupby("big")["y"].agg(["mean", "size"])
    assert plan.data[0].x == pytest.approx(list(pivot["mean"]))
    assert {str(size) for size in pivot["size"]} <= {note.text for note in plan.layout.annotations}


def test_the_other_tabs_agree_with_the_command(tab):
    report = report_of(study_of(planted()))
    expected, skill = report.frame(), report.to_dict()["skill"]
    table = tab("All the numbers").dataframe[0].value
    assert list(table["Driver"]) == ["Plan", "small", "idle"]
    shown = np.c_[table["Share"] / 100, table[["Importance", "From", "To", "Of its own"]]]
    np.testing.assert_allclose(shown, expected[["share", "importance", "low", "high", "own"]], atol=0.0005)
    assert "explain {value:.0%} ({low:.0%} to {high:.0%})".format(**skill) in words(tab("How far to trust it"))
    assert "idle: Any effect is small" in words(tab("Why not this column?"))


def test_a_linear_models_second_opinion_is_the_fit_of_a_line(open_app):
    frame = planted()[["big", "y"]][:150]
    app = open_app(study_of(frame, trees=3, probes=False), "Report")
    app.session_state["section"] = "Second opinion"
    explained, tier = visit(app, "Report").dataframe[0].value["Linear model"]
    assert (float(explained[:-1]), tier) == (pytest.approx(100 * frame["big"].corr(frame["y"]) ** 2, abs=4), "High")


def test_compare_two_gives_the_planted_ratio_under_the_display_name(tab):
    app = tab("Compare two")
    menu(app, "Is this one more important…").set_value("small")
    menu(app, "…than this one?").set_value("big")
    said = words(tab("Compare two"))
    assert "Plan matters more than small" in said
    assert float(said.partition("Plan is about ")[2].split()[0]) == pytest.approx(3, abs=0.5)


def test_what_to_fix_first_is_a_tab_for_a_survey_only(tab, open_app):
    assert "What to fix first" not in [each.label for each in tab("Which way").tabs]
    app = open_app(survey().study, "Report")
    app.session_state["section"] = "What to fix first"
    [points] = charts(visit(app, "Report"))[1].data
    assert sorted(points.x) == pytest.approx(sorted(survey_table().iloc[:, :5].mean()))


def test_present_shows_every_driver():
    slides = [chart for chart in presentation.slides_of(crowded()) if getattr(chart, "name", "") == "tiers"]
    drawn = [value for chart in slides for value in chart.spec["data"][0]["x"]]
    assert drawn[:30] == [verdict.share for verdict in crowded().shown]


@pytest.mark.parametrize("share", [0.1, 0.4])
def test_the_test_share_holds_out_what_scikit_learn_would(share):
    frame = planted()[:300]
    train, test = train_test_split(frame, test_size=share, random_state=0)
    forest = RandomForestRegressor(15, min_samples_leaf=8, random_state=0).fit(train.drop(columns="y"), train["y"])
    found = assessment(study_of(frame, test_share=share, model="sklearn-forest", probes=False))
    assert found.test_score == pytest.approx(forest.score(test.drop(columns="y"), test["y"]), abs=1e-6)
