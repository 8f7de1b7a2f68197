"""A title says no more than the pivot table's shape."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from claim_checks import kinds_borne_out
from planted import study_of
from test_plain_words import texts_of

from whatmatters.analysis.explore.groups.conditions import Condition
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.sections.contents import sections_of
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.report.wording.readings import caveat_of, reading_of
from whatmatters.analysis.report.wording.rule_words import rule_said


def finding(x, effect):
    frame = pd.DataFrame({"dose": x, "y": effect + np.random.default_rng(0).normal(size=len(x))})
    briefing = Briefing.of(study_of(frame, effects_for=["dose"]))
    kinds_borne_out(briefing)
    return briefing.curves_by_column["dose"].finding.replace("dose", "x")


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ([3, 0.8, 1], "is highest where x is 1:"),
        ([3, 2, 1], "falls as x rises:"),
        ([0, 3, 6, 6, 6, 6], "rises as x rises, then levels off from 3 on:"),
        ([0, 2, 9, 10, 11, 12], "rises as x rises:"),
        ([0, 0, 0, 0, 3, 6], "rises as x rises, mainly from 5 on:"),
        ([0, 1, 2, 3, 4, 5], "rises as x rises:"),
    ],
)
def test_codes_and_steps_are_no_steady_trend(means, words):
    x = np.arange(120 * len(means)) % len(means)
    assert finding(x + 1, np.array(means)[x]).startswith(f"The average y {words}")


def test_many_numbered_states_are_no_trend():
    x = np.arange(1600) % 40
    frame = pd.DataFrame({"y": np.array([8, 7, 7.2, 3, 3.3, 3.6, 2, 2.3])[x // 5] + np.sin(np.arange(1600))})
    for name, words in (("state", "is highest where state is"), ("dose", "falls as dose rises")):
        assert words in Briefing.of(study_of(frame.assign(**{name: x}))).curves_by_column[name].finding


def test_a_gap_that_changes_sign_within_its_margin_is_not_said_to_narrow():
    x = np.arange(400) % 2
    curve = Briefing.of(study_of(pd.DataFrame({"dose": x, "y": 10 * x + np.sin(np.arange(400))}))).curves[0]
    adjusted = np.array([7.0, 3.0])
    curve = replace(curve, adjusted=adjusted, adjusted_low=adjusted - 4, adjusted_high=adjusted + 4)
    assert "the gap is no longer clear" in caveat_of(curve, reading_of(curve)).text


def test_a_straight_line_on_a_skewed_column_has_no_threshold():
    x = np.random.default_rng(1).lognormal(size=2000)
    assert finding(x, 3 * x).startswith("The average y rises as x rises:")


def test_a_band_keeps_its_open_end():
    x = np.arange(800) % 40 / 10
    assert re.search(r"peaks where x is [\d.]+ to under [\d.]+:", finding(x, -3 * abs(x - 2.2)))


def test_a_rise_that_is_half_given_back_names_its_stretch():
    x = np.repeat(np.arange(6), [100, 100, 100, 100, 100, 12])
    noise = np.random.default_rng(0).normal(size=len(x)) - (-1.0) ** np.arange(len(x))
    assert "rises as x goes from 1 to 5:" in finding(x + 1, np.array([0, 0.25, 0.5, 0.75, 1, 0.4])[x] - noise)


def test_a_flag_reads_as_yes_or_no_and_a_code_does_not():
    x = np.arange(60) % 2
    frame = pd.DataFrame({"member": x, "sex": x, "children": np.arange(60) % 3, "released": np.where(x, "Yes", "No")})
    names = Names(study_of(frame.assign(y=np.arange(60.0))).changed(target="released"), as_words=True)
    rule = [Condition(name, "whole", 1, 2) for name in ("member", "sex", "children")]
    assert rule_said(rule, names) == "member is yes and sex is 1 and children is 1"
    assert names.outcome == "the share that were released"


def test_a_level_with_a_stop_is_quoted():
    x = np.arange(200) % 2
    assert "where x is “1. Own”:" in finding(np.where(x, "1. Own", "2. Rent"), 2 * x)


def test_a_title_says_that_a_gap_reverses():
    random = np.random.default_rng(0)
    student = random.random(1500) < 0.4
    debt = random.normal(size=1500) + student
    frame = pd.DataFrame({"student": np.where(student, "Yes", "No"), "debt": debt})
    frame["y"] = 2 * debt - student + random.normal(size=1500)
    titles = [slide[0] for slide in texts_of(Briefing.of(study_of(frame, families={})))]
    assert any("is higher with student (the reverse, other things equal)" in title for title in titles)


def test_one_chart_serves_both_a_difference_between_segments_and_a_pair():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"side": random.choice(["a", "b"], 600), "dose": random.integers(3, size=600)})
    frame["y"] = frame["dose"] * np.where(frame["side"] == "a", 3, 1) + random.normal(size=600)
    briefing = Briefing.of(study_of(frame, segment_by="side", interactions=True))
    assert sum(each.name == "dose-by-side" for part in sections_of(briefing, "html") for each in part.figures) == 2
    titles = [slide[0] for slide in texts_of(briefing)]
    assert sum("work together" in title or "makes more difference" in title for title in titles) == 1


def test_a_second_finding_does_not_read_as_part_of_the_first_ones_last_clause():
    frame = pd.DataFrame({"speed": np.arange(720) % 6 + 1, "size": np.arange(720) // 6 % 5})
    frame["y"] = 4 * frame["speed"].clip(upper=3) + frame["size"] + np.random.default_rng(0).normal(size=720)
    titles = [slide[0] for slide in texts_of(Briefing.of(study_of(frame)))]
    assert "The average y rises as speed rises, then levels off from 3 on, and rises as size rises" in titles
