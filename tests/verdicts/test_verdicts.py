"""Intervals, tiers, comparisons, and second opinions, against planted truths."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from planted import QUICK, as_classes, drivers_table, normal_columns, odd_tables, study_of
from scipy import stats

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.importance.drop_column import drop_column_importance
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.wording.caveats import tier_rule
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.prepared import refit_splits
from whatmatters.analysis.verdicts.comparison import compare, ratio_range
from whatmatters.analysis.verdicts.disagreement import disagreements, method_table
from whatmatters.analysis.verdicts.refits import Refits
from whatmatters.analysis.verdicts.second_opinion import second_opinion
from whatmatters.analysis.verdicts.tiers import judge, verdicts


def refits_like(skill, importance=None, ratio=0.58):
    """Each driver's own importance, and its part of the skill, are its importance."""
    return Refits(skill, importance or {}, ratio, importance, importance, {})


def tiers(judged):
    return {verdict.name: verdict.tier for verdict in judged.ranking}


@pytest.mark.parametrize("labels", [None, ("no", "yes"), ("low", "middle", "top")])
def test_planted_drivers_get_their_tiers(labels):
    frame = drivers_table(1200)
    judged = verdicts(study_of(as_classes(frame, labels) if labels else frame, trees=30))
    assert tiers(judged) == {"strong + twin": "high", "medium": "medium", "noise": "none", "colour": "none"}
    assert set(judged.members) == {"strong", "twin"}
    assert judged.ranking[0].held == 1


def test_the_interval_is_nadeau_and_bengios():
    values = np.random.default_rng(0).normal(1, 0.2, 15)
    scale = stats.sem(values) * np.sqrt(1 + 15 * 0.5)
    assert refits_like(values, ratio=0.5).interval(values)[1:] == pytest.approx(
        stats.t.interval(0.95, 14, values.mean(), scale)
    )


def test_a_driver_on_a_boundary_is_unstable():
    frame = normal_columns(["a", "b", "y"])[0]
    study = study_of(frame.assign(y=frame.sum(axis=1)))
    wobble = np.resize([0.01, -0.01], 15)
    judged = judge(study, QUIET, refits_like(0.5 + wobble, {("a",): np.ones(15), ("b",): 0.25 + wobble}))
    assert [(v.tier, v.held, v.unstable) for v in judged.ranking] == [("high", 1, False), ("high", 8 / 15, True)]


def test_by_the_shuffle_alone_high_ends_with_the_last_sure_driver():
    study = study_of(normal_columns(["a", "b", "c", "d", "y"])[0], guesses=2)
    wobble = np.resize([1.0, -1.0], 15)
    sizes = {("a",): 1 + wobble / 99, ("b",): 0.8 + wobble / 3, ("c",): 0.6 + wobble / 99, ("d",): 0.5 + wobble / 5}
    judged = judge(study, QUIET, refits_like(0.5 + wobble / 99, sizes))
    assert tiers(judged) == {"a": "high", "b": "high", "c": "high", "d": "medium"}
    # Every refit put it in High, so none put it in its tier. The stated rule says why it is there.
    assert judged.ranking[3].held == 0
    assert "very clear evidence" in tier_rule(study, judged)


def test_by_the_shuffle_alone_the_bar_for_evidence_rises_with_the_number_of_columns():
    wobble = np.resize([1.0, -1.0], 15)
    for width, tier in ((5, "medium"), (200, "none")):
        names = [f"x{index}" for index in range(width)]
        sizes = {(name,): wobble / 99 for name in names} | {("x0",): np.ones(15), ("x1",): 0.1 + wobble / 22}
        study = study_of(normal_columns([*names, "y"], 60)[0], families={}, guesses=2)
        assert tiers(judge(study, QUIET, refits_like(0.5 + wobble / 99, sizes)))["x1"] == tier


def test_a_model_without_skill_gives_no_tiers_and_says_why():
    study = study_of(normal_columns(["a", "b", "y"])[0])
    briefing = Briefing.of(study)
    assert set(tiers(briefing.verdicts).values()) == {"none"}
    assert briefing.warnings[0].code == "no_skill"
    assert briefing.headline == "These columns do not clearly predict y"
    assert compare(study, QUIET, "a", "b").winner is None


def test_a_group_split_stops_an_entitys_fingerprint_from_counting():
    frame, random = normal_columns(["x"], 900)
    who = random.integers(90, size=900)
    frame = frame.assign(who=who, badge=random.normal(size=90)[who])
    frame["y"] = 1.5 * frame["x"] + random.normal(size=90)[who] + 0.3 * random.normal(size=900)
    assert tiers(verdicts(study_of(frame, exclude=["who"], min_samples_leaf=2)))["badge"] != "none"
    assert tiers(verdicts(study_of(frame, group_by="who", min_samples_leaf=2))) == {"x": "high", "badge": "none"}


def test_a_column_that_is_constant_in_the_latest_rows_cannot_be_measured():
    frame = drivers_table().assign(day=pd.date_range("2020-01-01", periods=600), year=np.arange(600) // 300)
    report = analyze(frame, "y", time_by="day", time_split="forward", **QUICK).to_dict()
    [year] = [entry for entry in report["ranking"] if entry["name"] == "year"]
    assert not year["measured"]
    assert "Cannot be measured" in year["note"]


def test_comparing_two():
    frame, random = normal_columns(["big", "small", "equal", "noise"], 1500)
    frame["y"] = 2 * frame["big"] + frame["small"] + frame["equal"] + 0.5 * random.normal(size=1500)
    study = study_of(frame, min_samples_leaf=3)
    clear = compare(study, QUIET, "small", "big")
    assert clear.winner == "big"
    # Shuffling costs twice the squared coefficient, so the true ratio is 4. A forest shrinks the weaker driver.
    assert 3 < clear.ratio.low < clear.ratio.value < clear.ratio.high < 10
    assert compare(study, QUIET, "small", "equal").winner is None
    with_noise = compare(study, QUIET, "big", "noise")
    assert (with_noise.winner, with_noise.ratio) == ("big", None)
    assert "noise is not clear of zero" in with_noise.detail


def test_a_ratio_is_withheld_until_twins_are_grouped():
    study = study_of(drivers_table())
    apart = compare(study.changed(families={}), QUIET, "strong", "medium")
    assert (apart.ratio, apart.to_group) == (None, ("strong", "twin"))
    assert compare(study, QUIET, "strong + twin", "medium").ratio.low > 2


def test_at_each_end_of_a_ratios_range_the_difference_just_touches_zero():
    random = np.random.default_rng(0)
    a, b, fits = random.normal(3, 0.2, 15), random.normal(1, 0.1, 15), refits_like(np.zeros(15))
    low, high = ratio_range(fits, a, b)
    assert [fits.interval(a - low * b)[1], fits.interval(a - high * b)[2]] == pytest.approx([0, 0], abs=1e-9)


def test_a_twin_is_named_as_the_cause_of_disagreement():
    frame = drivers_table()
    study = study_of(frame.assign(twin=frame["strong"] * 2))
    found = assessment(study)
    table = method_table(found, found.order, drop_column_importance(study, QUIET, tuple(found.order)))
    assert disagreements(study, found, table).set_index("column").at["strong", "cause"] == "a correlated twin"


@pytest.mark.parametrize("classes", [False, True])
def test_only_the_linear_model_misses_a_u_shape(classes):
    frame, random = normal_columns(["line", "bowl"], 400)
    frame["y"] = 1.5 * frame["line"] + frame["bowl"].abs() * 2.5 + 0.5 * random.normal(size=400)
    frame = frame.assign(gappy=frame["line"].where(frame.index < 1), word=random.choice(["a", "b", None], 400))
    opinions = second_opinion(study_of(as_classes(frame) if classes else frame, min_samples_leaf=3))
    assert [tiers(judged)["line"] for judged in opinions.values()] == ["high"] * 4
    assert [tiers(judged)["bowl"] for judged in opinions.values()] == ["high", "high", "high", "low"]


def check_contract(frame, report):
    json.dumps(report, allow_nan=False)
    ranked = [column for entry in report["ranking"] for column in entry["columns"]]
    assert len({*ranked, *report["excluded"]}) == len(ranked) + len(report["excluded"]) == frame.shape[1] - 1
    sizes = [(entry["tier"] != "none", entry["share"]) for entry in report["ranking"]]
    assert sizes == sorted(sizes, reverse=True)
    has_shares = report["skill"]["low"] > 0 or any(entry["confirmed"] for entry in report["ranking"])
    assert sum(share for _, share in sizes) == pytest.approx(float(has_shares))
    assert report["skill"]["low"] <= report["skill"]["value"] <= report["skill"]["high"] <= 1
    assert all(entry["low"] <= entry["importance"] <= entry["high"] for entry in report["ranking"])


@pytest.mark.parametrize("name", odd_tables())
def test_odd_tables_get_a_ranking(name):
    frame = odd_tables()[name]
    before = frame.copy()
    check_contract(frame, analyze(frame, "y", trees=5).to_dict())
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("seed", range(40))
def test_random_small_tables_get_a_ranking_or_a_message(seed):
    random = np.random.default_rng(seed)
    n = int(random.choice([9, 12, 30, 80]))
    makers = [
        lambda: random.normal(size=n),
        lambda: random.integers(random.integers(2, 9), size=n),
        lambda: random.choice(["a", "b", "c", "None"], n, p=[0.6, 0.3, 0.05, 0.05]),
        lambda: random.random(n) < 0.3,
        lambda: random.choice([np.inf, -1e200, 0, 1, 2.5], n),
        lambda: pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=n), unit="D"),
    ]
    columns = {name: makers[random.integers(len(makers))]() for name in list("abcde")[: random.integers(2, 6)]}
    frame = pd.DataFrame({**columns, "y": makers[random.integers(5)]()})
    frame = frame.mask(random.random(frame.shape) < random.choice([0, 0.1, 0.4]))
    split = [{}, {}, {"group_by": "a"}, {"time_by": "a"}][seed % 4]
    try:
        report = analyze(frame, "y", trees=4, **split).to_dict()
    except InputError as error:
        # A refusal must be about the table, not about an argument that our own code passed on.
        assert re.search("The target|can be used|A split by|No column is left|cannot tell anything", str(error))
    else:
        check_contract(frame, report)


def test_refits_differ_even_when_time_is_two_years():
    frame = drivers_table(300).assign(year=np.repeat([2023, 2024], [200, 100]))
    study = study_of(frame, time_by="year", min_samples_leaf=None)
    assert len({tuple(test) for _, test in refit_splits(study)}) == 15
    assert {name: tier for name, tier in tiers(verdicts(study)).items() if name != "medium"} == {
        "strong + twin": "high", "noise": "none", "colour": "none",
    }  # fmt: skip


def test_a_trend_past_the_training_range_cannot_be_measured():
    frame = drivers_table(300).assign(day=pd.date_range("2020-01-01", periods=300), users=np.arange(300) * 10.5)
    briefing = Briefing.of(
        study_of(frame.assign(y=frame["y"] + frame["users"] / 1000), time_by="day", time_split="forward")
    )
    assert [verdict.name for verdict in briefing.verdicts.ranking if not verdict.measured] == ["users"]
    assert "Cannot be measured on this split: users" in briefing.tier_key
    assert any("cannot follow a trend" in sentence for sentence in briefing.trust)


def test_a_member_is_pointed_to_its_family():
    answer = compare(study_of(drivers_table(), families={"Pair": ["strong", "twin"]}), QUIET, "strong", "medium")
    assert (answer.to_group, answer.detail.endswith("Compare Pair instead.")) == ((), True)
