"""The sentences of the further questions, on tables that once made them false."""

import numpy as np
import pandas as pd
import pytest
from claim_checks import claims_of, kinds_borne_out
from planted import QUICK, normal_columns
from scipy.special import expit
from sklearn.dummy import DummyRegressor
from test_answers import period, two_regions

from whatmatters.analysis import analyze
from whatmatters.analysis.report.sections.contents import sections_of
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.comparison import _points, compare


def checked(frame, **settings):
    """The JSON and the sentences by kind, all of which the rows bear out."""
    report, said = analyze(frame, "y", **{**QUICK, **settings}), {}
    earlier = settings.get("compare_with")
    kinds_borne_out(report.briefing, None if earlier is None else table_from_frame(earlier))
    for claim in claims_of(report.briefing):
        said.setdefault(claim.kind, []).append(claim.text)
    return report.to_dict(), said


def rentals(rows=2400):
    """Working days have two sharp peaks, days off a broad and lower one. The second year is 60% up at every hour."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"hr": np.arange(rows) % 24, "working": random.integers(2, size=rows)})
    frame["yr"], frame["damp"] = random.integers(2, size=rows), random.normal(size=rows)
    frame["damp"] -= 0.3 * frame["yr"]
    usual = np.where(frame["working"], 400 * frame["hr"].isin([8, 17]), 250 * frame["hr"].between(10, 18)) + 100
    return frame.assign(y=usual * (1 + 0.6 * frame["yr"]) - 25 * frame["damp"] + 10 * random.normal(size=rows))


def test_bands_hide_no_peak_and_a_small_shift_is_no_cause():
    frame = rentals()
    found, said = checked(frame, segment_by="working", period_by="yr")
    assert "makes more difference where working is yes" in said["swing"][0]
    hours = [next(e for e in s["ranking"] if e["name"] == "hr")["effect"] for s in found["segments"]]
    assert [(each["way"], len(each["bands"])) for each in hours] == [("varies", 24)] * 2
    assert [s["observed"] for s in found["segments"]] == pytest.approx(frame.groupby("working")["y"].mean().tolist())
    assert found["answers"]["segments"].startswith(said["segment_averages"][0])
    before, after = frame.groupby("yr")["y"].mean()
    assert f"rose {after / before - 1:.0%}, from {before:.0f} in yr 0 to {after:.0f} in yr 1" in said["change"][0]
    assert next(each for each in found["change"]["drivers"] if each["name"] == "damp")["clear"]
    assert said["cause"][0].endswith("none of it") and said["everywhere"] == ["It rose in all 24 groups by hr."]


@pytest.mark.parametrize(("rest", "word"), [(0, "mostly"), (2, "partly")])
def test_a_code_is_no_amount_and_the_words_follow_the_part_explained(rest, word):
    frame, random = normal_columns(["noise"], 1200)
    frame["month"] = 3 + frame.index % 2
    frame["season"] = np.where(random.random(1200) < 0.5 * (frame["month"] - 3), 2, random.choice([1, 3, 4], 1200))
    frame["y"] = 10 + 2 * (frame["season"] == 2) + rest * (frame["month"] - 3) + 0.3 * random.normal(size=1200)
    _, said = checked(frame, period_by="month", families={})
    assert said["cause"] == [f", {word} through a larger share where season is 2"]
    assert "in month 3 to" in said["change"][0]


def test_a_large_gap_in_a_rate_is_a_pair_and_a_difference_though_it_explains_little():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(2, size=(10_000, 3)), columns=["mailed", "bought", "new"])
    frame["y"] = random.random(10_000) < 0.1 + frame["mailed"] * (0.005 + 0.085 * frame["bought"])
    found, said = checked(frame, segment_by="bought", interactions=True, trees=3, min_samples_leaf=300)
    [pair] = found["interactions"]
    assert set(pair["names"]) == {"mailed", "bought"} and pair["strength"] < 0.005
    assert [each["name"] for each in found["segment_differences"] if each["kind"] == "effect"] == ["mailed"]
    assert " points where bought is yes" in said["contrast"][0]


def test_a_handful_of_rows_is_neither_the_top_nor_drawn():
    frame, random = normal_columns(["noise"], 1200)
    frame["side"] = np.where(frame.index % 2, "left", "right")
    frame["job"] = np.where(frame.index < 18, "rare", random.choice(["a", "b", "c"], 1200))
    worth = frame["job"].map({"a": 0, "b": 2, "c": 1, "rare": 6})
    frame["y"] = worth * np.where(frame["side"] == "left", 2, 1) + random.normal(size=1200)
    report = analyze(frame, "y", segment_by="side", **QUICK)
    assert all("where job is b, among" in c.text for c in claims_of(report.briefing) if c.kind == "top")
    assert {"top", "swing"} <= kinds_borne_out(report.briefing)
    [lines] = [f for s in sections_of(report.briefing, "page") for f in s.figures if f.name == "job-by-side"]
    assert lines.drawn.tolist() == [[label != "rare" for label in lines.pivot.labels]] * 2


def test_within_a_segment_other_things_equal_removes_what_a_related_column_does():
    frame, random = normal_columns(["age"], 3000)
    frame["side"] = np.where(frame.index % 2, "left", "right")
    frame["coached"] = np.where(random.random(3000) < expit(frame["age"]), "yes", "no")
    frame["y"] = (frame["coached"] == "yes") + 2 * frame["age"] + random.normal(size=3000)
    for segment in checked(frame, segment_by="side")[0]["segments"]:
        no, yes = next(each for each in segment["ranking"] if each["name"] == "coached")["effect"]["bands"]
        assert yes["observed"] - no["observed"] > 2.3
        assert yes["adjusted"] - no["adjusted"] == pytest.approx(1, abs=0.2)
        assert all(band["adjusted_low"] < band["adjusted"] < band["adjusted_high"] for band in (no, yes))


@pytest.mark.parametrize("seed", range(3))
def test_every_claim_of_the_questions_is_borne_out(seed):
    later = period(seed, price=2, wait=0.5, care=2.5, rows=500).join(two_regions(500)[["cut", "region"]])
    earlier = period(seed + 9, rows=500).join(later[["cut", "region"]])
    for frame in (earlier, later):
        frame["y"] += frame["cut"] * np.where(frame["region"] == "east", 3, -2)
        frame["w"] = 1 + frame.index % 3
        if seed == 2:
            frame["y"] = frame["y"] > 50
    weights = {"weight_by": "w"} if seed == 1 else {}
    _, said = checked(later, segment_by="region", follow_up=True, compare_with=earlier, **weights)
    assert {"segment_averages", "leaders", "contrast", "opposite", "short_list", "change"} <= said.keys()


def test_a_title_quotes_no_segment_of_a_few_rows():
    kind = pd.Series(["a"] * 45 + ["b"] * 35 + ["c"] * 4)
    frame = pd.DataFrame({"kind": kind, "x": np.random.default_rng(0).normal(size=84)})
    _, said = checked(frame.assign(y=frame["x"] + kind.map({"a": 10, "b": 20, "c": 1})), segment_by="kind")
    assert said["segment_averages"][0].endswith("where it is a")


def test_no_group_is_said_only_of_the_class_that_was_searched():
    at = np.arange(240)
    frame = pd.DataFrame({"x": at % 2, "y": np.where(at % 10 < 2, "part", np.where(at % 2, "full", "none"))})
    found, _ = checked(frame, who=True)
    assert not found["who"] and "“part”" in found["answers"]["who"]


def test_no_clear_pair_is_not_no_pair():
    found, _ = checked(period(0, rows=200), interactions=True)
    assert not found["interactions"] and "may exist" in found["answers"]["interactions"]


def test_a_gap_of_one_point_is_singular_and_its_ends_differ():
    assert _points(0.01, -0.02, 0.04) == "1 point (−2 to 4)"
    assert _points(0.03, 0.027, 0.033) == "3.0 points (2.7 to 3.3)"


def test_confirmed_drivers_of_a_model_without_skill_are_shown_and_compared():
    frame, random = normal_columns(["big", "small", "noise"], 1000)
    frame = frame.assign(side=frame.index % 2, y=2 * frame["big"] + frame["small"] + random.normal(size=1000))
    report = analyze(frame, "y", segment_by="side", model=DummyRegressor())
    assert not report.briefing.verdicts.has_skill
    assert compare(report.study, QUIET, "small", "big").winner == "big"
    assert "noise is not confirmed" in compare(report.study, QUIET, "big", "noise").detail
    [section] = [each for each in sections_of(report.briefing, "page") if "segments" in each.json]
    assert section.figures[1].title == "Big comes first in every segment of side"
    assert all(panel.marks[0].end > 0.6 for panel in section.figures[1].panels)
    assert "the drivers show, but do not clearly predict" in section.texts[-1].text


def test_a_swing_over_some_of_the_values_says_so():
    at = np.arange(1800)
    frame = pd.DataFrame({"state": [f"s{each % 60}" for each in at], "late": at // 60 % 2})
    frame["y"] = at % 60 % 7 * (1 + 3 * frame["late"]) + np.random.default_rng(0).normal(size=1800)
    _, said = checked(frame, segment_by="late")
    assert any(text.startswith("Among ") and "of its values, state" in text for text in said["swing"])
    assert said["top"] and all(text.endswith("of its values.") for text in said["top"])


@pytest.mark.parametrize("bend", [lambda size: -(size**2), lambda size: np.exp(size / 2)])
def test_a_bend_in_one_of_two_related_columns_is_no_pair(bend):
    frame, random = normal_columns(["size", "a", "b", "c"], 90)
    frame["twin"] = frame["size"] + 0.4 * random.normal(size=90)
    found, _ = checked(frame.assign(y=bend(frame["size"]) + 0.01 * random.normal(size=90)), interactions=True)
    assert not found["interactions"]


def test_a_difference_that_lies_in_the_blanks_is_no_larger_swing():
    frame, random = normal_columns(["x"], 1500)
    frame["side"], blank = frame.index % 2, random.random(1500) < 0.3
    frame["y"] = np.where(blank, -5 * frame["side"], frame["x"]) + 0.3 * random.normal(size=1500)
    _, said = checked(frame.assign(x=frame["x"].mask(blank)), interactions=True)
    assert "swing" not in said and "missing" in said["contrast"][0]


def test_a_swing_names_the_segment_where_it_is_widest_though_that_is_the_noisiest():
    frame, random = normal_columns(["x"], 1500)
    frame["shop"] = np.array(["small", "middle", "large"])[frame.index % 3]
    slope, noise = (np.array(each)[frame.index % 3] for each in ([1, 2, 4], [0.1, 0.1, 12]))
    _, said = checked(frame.assign(y=slope * frame["x"] + noise * random.normal(size=1500)), segment_by="shop")
    assert said["swing"][0].startswith("X makes more difference where shop is large")


def test_a_follow_up_question_stands_in_for_the_one_that_it_is_blank_with():
    frame, random = normal_columns(["amount", "noise"], 600)
    frame["brand"], smokes = random.choice(["a", "b", "c"], 600), random.random(600) < 0.3
    frame[["amount", "brand"]] = frame[["amount", "brand"]].where(pd.Series(smokes), axis=0)
    ranking = analyze(frame.assign(y=smokes), "y", **QUICK, families=[]).briefing.verdicts.ranking
    assert {verdict.name for verdict in ranking if verdict.tier != "none"} == {"amount", "brand"}
