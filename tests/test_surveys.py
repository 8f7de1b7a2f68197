"""From a survey's columns to its answer: the top of a scale, grids, withheld answers and IDs."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from page_driving import open_app as open_app
from page_driving import picker, press, says, study_in
from planted import study_of

from whatmatters.analysis import analyze, read_table
from whatmatters.analysis.checks.codes import check_codes
from whatmatters.analysis.checks.direction import check_direction
from whatmatters.analysis.checks.target import check_task
from whatmatters.analysis.errors import InputError
from whatmatters.analysis.explore.changes.change import between_tables
from whatmatters.analysis.explore.questions import about_tables
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study import choices
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.study.columns import column, feature, steps_of
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.identifiers import unusable_columns
from whatmatters.analysis.study.overview import top_of_scale
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.ratings import ratings
from whatmatters.components.widgets.controls import with_label

AGREE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
QUICK = {"trees": 10, "min_samples_leaf": 10}


def answers(levels, sizes):
    values = np.repeat(levels, sizes)
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(values)), "y": values})


def grid(levels=AGREE, names=("Views - Bus", "Views - Tram", "y")):
    return pd.DataFrame(np.random.default_rng(0).choice(levels, (200, len(names))), columns=names)


def test_where_code_1_is_the_best_the_satisfied_are_the_top(tmp_path):
    labels = {1: "Very satisfied", 2: "Fairly satisfied", 3: "Not very satisfied", 4: "Not at all satisfied"}
    codes = 4 - pd.DataFrame(np.random.default_rng(0).binomial(3, [0.8, 0.2, 0.5, 0.6], (300, 4)), columns=[*"abcy"])
    pyreadstat.write_sav(codes, tmp_path / "f.sav", variable_value_labels=dict.fromkeys(codes, labels))
    study = Study(read_table(tmp_path / "f.sav"), Settings(target="y"))
    assert ratings(study).averages == pytest.approx((5 - codes[[*"abc"]].mean()).to_dict())
    assert (
        top_of_scale(study) == "The top answer is “Very satisfied” (4), and the bottom is “Not at all satisfied” (1)."
    )
    boxed = study.changed(top_boxes=2)
    np.testing.assert_array_equal(dataset(boxed).outcome.values, codes["y"] <= 2)
    assert top_of_scale(boxed) == "Counted as top: “Very satisfied” and “Fairly satisfied”."
    assert not list(check_direction(study, QUIET))


def test_a_scale_keeps_its_length_when_nobody_chose_a_step():
    outcome = dataset(study_of(answers(AGREE, [40, 0, 60, 120, 80]))).outcome
    assert (outcome.steps, outcome.values.mean()) == (AGREE, pytest.approx(1100 / 300))
    stars = study_of(answers([1, 2, 3, 5], 20), top_boxes=2)
    assert (dataset(stars).outcome.classes[1], dataset(stars).outcome.values.sum()) == ("top: 4 or 5", 20)
    assert dataset(choices.with_target_reversed(stars)).outcome.values.sum() == 40


def test_a_target_with_other_keeps_its_rows_and_offers_the_scale():
    study = study_of(answers(["Liberal", "Moderate", "Conservative", "Other"], 30))
    assert (len(dataset(study).outcome.classes), len(dataset(study).rows)) == (4, 120)
    assert len(dataset(study.changed(guesses=2)).rows) == 90
    [finding] = check_task(study)
    assert len(dataset(overruled(study, finding.remedy.changes)).rows) == 90


@pytest.mark.parametrize(
    ("frame", "severity"),
    [
        (grid().astype(pd.CategoricalDtype(AGREE[::-1], ordered=True)), "warning"),
        (grid(["Very calm", "Somewhat calm", "Neither calm nor lively", "Somewhat lively", "Very lively"]), "note"),
    ],
)
def test_a_doubtful_direction_is_reversed_for_the_whole_grid_in_one_click(frame, severity):
    study = study_of(frame)
    [finding] = check_direction(study, QUIET)
    assert finding.severity == severity
    for turned in (overruled(study, finding.remedy.changes), choices.with_target_reversed(study)):
        assert [steps_of(turned, name) for name in frame] == [steps_of(study, name)[::-1] for name in frame]
        assert not list(check_direction(turned, QUIET))


def test_an_order_or_a_code_reaches_a_whole_grid_and_nothing_else():
    metals, numbers = ["tin", "iron", "gold"], grid([1, 2, 3, 4, 99], ["q2_1", "q2_2", "rooms"])
    study = study_of(grid(metals, ["a", "b"]).join(numbers).join(grid()), gaps={"q2_2": [4]})
    assert (choices.grid_of(study, QUIET, "a"), choices.grid_of(study, QUIET, "q2_1")) == (("a", "b"), ("q2_1", "q2_2"))
    assert steps_of(choices.with_order(study, "a", metals, ("a", "b")), "b") == tuple(metals)
    coded = choices.with_codes(study, "q2_1", ["99"], ("q2_1", "q2_2"))
    assert [column(coded, name).max() for name in numbers] == [4, 3, 99]
    assert choices.with_codes(coded, "q2_1", [], ("q2_1", "q2_2")).settings == study.settings


def test_withheld_answers_are_offered_as_gaps_in_any_question():
    frame = grid(["Single", "Season", "Refused"], ["ticket"]).assign(
        loan=np.resize(["Approved", "Refused", "Withdrawn"], 200),
        job=np.resize(["cook", "nurse", "unknown", "Other"], 200),
        y=np.resize(["Yes", "No", "No", "Don't know"], 200),
    )
    study = study_of(frame)
    [finding] = check_codes(study, QUIET)
    assert (finding.severity, finding.evidence) == (
        "warning",
        {"y": 50, "ticket": (frame["ticket"] == "Refused").sum()},
    )
    cured = overruled(study, finding.remedy.changes)
    assert (dataset(cured).outcome.classes, list(check_codes(cured, QUIET))) == (("No", "Yes"), [])


def test_a_level_called_missing_is_the_gap():
    frame = answers([1.0, 2.0, 3.5], 40).assign(region=np.resize(["north", "(missing)", None, "south"], 120))
    frame["y"] += 9 * (frame["region"] == "north")
    region = feature(study_of(frame), QUIET, "region")
    assert np.bincount(region.values)[region.levels.index("(missing)")] == 60
    assert analyze(frame, "y", **QUICK).to_dict()["ranking"][0]["name"] == "region"


def test_an_id_that_runs_downwards_in_bursts_is_an_id():
    random = np.random.default_rng(0)
    ids = 3_292_000_000 - np.cumsum(random.integers(1, 50, 300) * np.where(np.arange(300) < 20, 900, 1) * 7)
    prices = np.sort(random.lognormal(15, 0.4, 300).round())[::-1]
    study = study_of(pd.DataFrame({"id": ids, "price": prices, "y": random.normal(size=300)}))
    assert unusable_columns(study) == {"id": "ID number"}
    assert unusable_columns(study.changed(guesses=2)) == {}


def test_the_items_of_a_grid_are_told_apart_by_their_first_words(open_app):
    question = "Which of the following museums have you visited? Please select all that apply."
    frame = grid(["x", ""], [f"{question} - {museum}" for museum in ("Glass", "Harbour", "Railway")])
    study = study_of(frame.assign(y=np.arange(200) % 7))
    assert [with_label(study)(name).split(" · ") for name in frame] == [
        [museum, question] for museum in ("Glass", "Harbour", "Railway")
    ]
    shown = open_app(study.changed(**QUICK)).dataframe[0].value["column"].tolist()
    assert shown == [*map(with_label(study), frame), "y"]
    assert Names(study, [(question, tuple(frame))]).full(question) == question.partition(" Please")[0]


def test_answers_that_are_off_a_scale_stay_apart_in_the_model():
    frame = grid([*AGREE, "Unknown", "Refused"], ["view", "other"])
    frame["y"] = frame["view"].map({"Unknown": 5, "Refused": -5}).fillna(0) + np.random.default_rng(1).normal(size=200)
    truth = 1 - 1 / frame["y"].var()
    assert analyze(frame, "y", **QUICK).to_dict()["skill"]["value"] == pytest.approx(truth, abs=0.15)


def test_a_target_whose_labels_are_not_understood_is_offered_the_other_way():
    dutch = ["Helemaal eens", "Eens", "Oneens", "Helemaal oneens"]
    study = study_of(answers(dutch, 30).astype({"y": pd.CategoricalDtype(dutch, ordered=True)}))
    [finding] = check_direction(study, QUIET)
    assert steps_of(overruled(study, finding.remedy.changes), "y")[-1] == "Helemaal eens"
    assert not list(check_direction(study_of(answers([*"12345", "Don't know"], 30)), QUIET))


def compared(before, now, **settings):
    question = about_tables(study_of(now, **settings), table_from_frame(before))
    return between_tables(question.study, QUIET, ("before", "now"))


POOR = ("Poor", "Fair", "Good", "Excellent")
METALS = ["tin", "iron", "silver", "gold"]


def declared(sizes):
    frame = answers(METALS, sizes)
    return frame.assign(y=pd.Categorical(frame["y"], list(frame["y"].unique()), ordered=True))


@pytest.mark.parametrize(
    ("before", "now", "settings", "means"),
    [
        (answers(AGREE, [50, 10, 20, 40, 30]), answers(AGREE, [0, 35, 40, 50, 25]), {}, (44 / 15, 515 / 150)),
        (answers(POOR, [30, 10, 10, 10]), answers(POOR, [0, 20, 20, 20]), {}, (2, 3)),
        (answers(POOR, [30, 10, 10, 10]), answers(POOR, [0, 20, 20, 20]), {"orders": {"y": POOR[:0:-1]}}, (3, 2)),
        (answers(POOR, [10, 10, 10, 30]), answers(POOR, [20, 20, 20, 0]), {"top_boxes": 2}, (2 / 3, 1 / 3)),
        (declared([30, 10, 10, 10]), declared([0, 20, 20, 20]), {}, (2, 3)),
        (answers([1, 2, 3, 4, 5], 12), answers([1, 2, 3, 4], 15), {"top_boxes": 2}, (0.4, 0.25)),
        (answers(["no", "yes"], [42, 18]), answers(["No", "Yes"], [42, 18]), {}, (0.3, 0.3)),
        (answers([0, 1], [42, 18]), answers(["No", "Yes"], [42, 18]), {}, (0.3, 0.3)),
        (answers(["N", "Y"], [42, 18]), answers([0, 1], [42, 18]), {}, (0.3, 0.3)),
        (answers([False, True], [42, 18]), answers(["No", "Yes"], [42, 18]), {}, (0.3, 0.3)),
        (answers(["car", "bus"], 30), answers(["car", "bus", "tram"], [27, 27, 6]), {}, (0, 0.1)),
    ],
)
def test_two_tables_get_one_set_of_answers(before, now, settings, means):
    change = compared(before, now, **settings)
    assert ((change.before, change.after), change.rows) == (pytest.approx(means), (len(before), len(now)))


@pytest.mark.parametrize(
    ("before", "now", "named"),
    [
        (["Stayed", "Left"], ["No", "Yes"], "Left"),
        (["No", "Churned"], ["No", "Yes"], "Churned"),
        ([1, 2], ["No", "Yes"], "Yes"),
        ([*AGREE, "Whatever"], AGREE, "Whatever"),
        (["Strongly disagree", "Somewhat disagree", "Neutral", "Somewhat agree", "Strongly agree"], AGREE, "Somewhat"),
        (POOR, [1, 2, 3, 4], "Poor"),
    ],
)
def test_answers_that_cannot_be_matched_are_named(before, now, named):
    with pytest.raises(InputError, match=named):
        compared(answers(before, 30), answers(now, 30))


def test_a_change_in_a_tiny_target_is_strict_json():
    frame = answers([0.001, 0.0011, 0.0013], 40).assign(wave=["W1", "W2"] * 60)
    frame["y"] += frame["x"] / 1e4
    change = json.loads(json.dumps(analyze(frame, "y", period_by="wave", **QUICK).to_dict(), allow_nan=False))["change"]
    assert change["before"] == pytest.approx(frame["y"][::2].mean())


def test_the_data_page_names_the_top_and_changes_a_grid_or_one_of_its_items(open_app):
    frame = grid()
    app = open_app(study_of(frame, **QUICK))
    assert says(app, "The top answer is “Strongly agree”")
    assert says(press(app, "Reverse it"), "The top answer is “Strongly disagree”")
    picker(app, "Codes").set_value(["Neutral"]).run()
    assert dict(study_in(app).settings.gaps) == dict.fromkeys(frame, ("Neutral",))
    app.checkbox("whole-grid").uncheck().run()
    press(app, "Reverse it", 1)
    assert [steps_of(study_in(app), name)[-1] for name in frame] == [AGREE[0], AGREE[0], AGREE[-1]]


@pytest.mark.parametrize(
    ("levels", "settings", "words"), [([1, 2, 3, 4, 5], {"top_boxes": 2}, "y “4 or 5”"), (POOR, {}, "y (1 to 4)")]
)
def test_a_change_is_worded_on_the_scale_of_both_tables(levels, settings, words):
    report = analyze(answers(levels[:-1], 30), "y", compare_with=answers(levels, 30), **QUICK, **settings)
    assert words in report.to_dict()["answers"]["change"]
