"""Bands, averages and their sentences, against pivot tables and planted effects."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted import normal_columns, study_of
from scipy import stats

from whatmatters.analysis.api import report_of
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.render.files import export
from whatmatters.analysis.report.render.terminal import report_text
from whatmatters.analysis.report.wording.shapes import turning_points
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.stats.averages import observed
from whatmatters.analysis.stats.bands import bands_of
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.feature import Feature
from whatmatters.analysis.verdicts.confirming import confirm


def effects_of(frame, **settings):
    """By driver: the JSON's effect, with its bands as a table."""
    document = json.loads(json.dumps(report_of(study_of(frame, **settings)).to_dict(), allow_nan=False))
    assert all((entry["effect"] is None) == (entry["tier"] == "none") for entry in document["ranking"])
    found = {entry["name"]: entry["effect"] for entry in document["ranking"] if entry["effect"]}
    return {name: {**each, "bands": pd.DataFrame(each["bands"]).set_index("label")} for name, each in found.items()}


def selected_by(label, values):
    """The rows that a reader would filter for."""
    if label == "(missing)":
        return np.isnan(values)
    ends = [float(word) for word in label.replace(",", "").replace("−", "-").split() if word[-1].isdigit()]
    if label.startswith("under"):
        return values < ends[0]
    if "under" in label or "or more" in label:
        return (values >= ends[0]) & (values < [*ends, np.inf][1])
    return (values >= ends[0]) & (values <= ends[-1])


KINDS_OF_NUMBER = {
    "smooth": lambda random, n: random.normal(size=n) * 10.0 ** random.integers(-8, 9),
    "far from zero": lambda random, n: 1e9 + random.random(n),
    "mostly zero": lambda random, n: random.exponential(size=n) * (random.random(n) < 0.2),
    "tied in the middle": lambda random, n: random.normal(size=n) * (random.random(n) < 0.5),
    "counts": lambda random, n: random.poisson(random.integers(1, 40), n).astype(float),
    "tenths": lambda random, n: random.integers(-9, 9, n) / 10,
    "near 2**64": lambda random, n: 2.0**64 - random.integers(1, 500, n) * 4096.0,
}


@pytest.mark.parametrize("kind", KINDS_OF_NUMBER)
def test_each_row_is_in_the_one_band_whose_label_describes_it(kind):
    random = np.random.default_rng(0)
    for n, most in zip(random.integers(10, 900, 24), [None, 3, 5] * 8, strict=True):
        values = np.where(random.random(n) < 0.05, np.nan, KINDS_OF_NUMBER[kind](random, n))
        feature, rows = Feature("x", "number", values), np.arange(n)
        bands = bands_of(feature, rows, most)
        members = bands.members(feature, rows)
        assert sorted(np.concatenate(members)) == list(rows)
        assert bands.ordered <= (most or 31)
        for label, group in zip(bands.labels, members, strict=True):
            assert len(group)
            described = selected_by(label, values)
            # A lone value is written to seven digits.
            assert list(np.flatnonzero(described)) == list(group) or not np.ptp(values[group])


def test_intervals_are_students_and_wilsons():
    frame, random = normal_columns(["x", "y"], 60)
    rows, some = np.arange(60), np.arange(5, 25)
    found = observed(dataset(study_of(frame)).outcome, rows, [some, some[:0]])
    assert (found.low[0, 0], found.high[0, 0]) == pytest.approx(
        stats.ttest_1samp(frame["y"][some], 0).confidence_interval()
    )
    assert np.isnan(found.mean[1, 0])
    frame["y"] = np.where(random.random(60) < 0.3, "yes", "no")
    found = observed(dataset(study_of(frame)).outcome, rows, [some])
    wilson = stats.binomtest(int((frame["y"][some] == "yes").sum()), 20).proportion_ci(method="wilson")
    assert (found.low[0, 1], found.high[0, 1]) == pytest.approx(wilson)


@pytest.mark.parametrize("as_classes", [False, True])
def test_weighted_intervals_hold_the_truth_as_often_as_they_say(as_classes):
    frame, random = normal_columns(["x", "y"], 60_000)
    frame = frame.assign(weight=random.choice([0.25, 4], len(frame)), y=frame["y"] > 0.5 if as_classes else frame["y"])
    rows, truth = np.arange(len(frame)), stats.norm.sf(0.5) if as_classes else 0
    found = observed(dataset(study_of(frame, weight_by="weight")).outcome, rows, np.split(rows, 600))
    assert np.mean((found.low[:, -1] < truth) & (truth < found.high[:, -1])) == pytest.approx(0.95, abs=0.025)
    assert found.mean[0, -1] == pytest.approx(np.average(frame["y"][:100], weights=frame["weight"][:100]))


@pytest.mark.parametrize(
    ("values", "error", "points"),
    [
        ([1, 2, 3, 4], 0.1, [0, 3]),
        ([9, 6, 6.3, 1], 0.01, [0, 3]),
        ([4, 1, 0, 1, 4], 0.1, [0, 2, 4]),
        ([2, 1, 5, 3, 8, 4], 0.1, [1, 2, 3, 4, 5]),
        ([2, 1, 5, 3, 8, 7], 0.8, [1, 4]),
        ([1, 2, 1, 2, 1], 1, []),
    ],
)
def test_only_real_turns_count(values, error, points):
    assert turning_points(np.array(values, float), np.full(len(values), error)) == points


@pytest.mark.parametrize("rows", [1500, 6400])
def test_a_steep_effect_is_not_shrunk(rows):
    frame, random = normal_columns("abcd", rows)
    frame["late"] = random.choice(3, rows, p=[0.75, 0.13, 0.12])
    frame["y"] = np.where(random.random(rows) < np.array([0.1, 0.35, 0.7])[frame["late"]], "yes", "no")
    effect = effects_of(frame, min_samples_leaf=100)["late"]
    pivot = (frame["y"] == "yes").groupby(frame["late"]).agg(["size", "mean"])
    np.testing.assert_allclose(effect["bands"][["rows", "observed"]], pivot)
    np.testing.assert_allclose(effect["bands"]["adjusted"], pivot["mean"], atol=0.03)
    low, high = pivot["mean"][[0, 2]]
    assert effect["sentence"] == f"The y rate rises as late rises: {low:.0%} at 0, against {high:.0%} at 2."
    other = Briefing.of(study_of(frame, min_samples_leaf=100, class_of_interest="no")).curves[0]
    np.testing.assert_allclose(other.observed, 1 - pivot["mean"])


def test_a_gap_that_another_column_makes_is_said_to_be_so():
    frame, random = normal_columns(["size", "noise"], 2000)
    frame["plan"] = np.where(frame["size"] + random.normal(size=2000) > 0, "gold", "basic")
    frame["y"] = 4 * frame["size"] - 2 * (frame["plan"] == "gold") + random.normal(size=2000)
    effect = effects_of(frame, families={}, max_features=1.0)["plan"]
    gap = effect["bands"].loc["gold"] - effect["bands"].loc["basic"]
    assert gap["observed"] > 2
    assert gap["adjusted"] == pytest.approx(-2, abs=0.7)
    assert "Other things equal, the gap reverses" in effect["sentence"]


def test_a_gap_is_not_said_to_close_between_bands_that_never_showed_it():
    frame, random = normal_columns(["noise"], 400)
    frame["apps"] = random.integers(4, size=400)
    frame["y"] = frame["apps"] + frame["noise"] / 2 + random.normal(size=400)
    curve = Briefing.of(study_of(frame, min_samples_leaf=40)).curves_by_column["apps"]
    adjusted = np.array([np.nan, 65.8, 77.2, np.nan])
    figures = {"adjusted": adjusted, "adjusted_low": adjusted - 9, "adjusted_high": adjusted + 9}
    assert replace(curve, observed=np.array([58.7, 68.0, 66.0, 70.6]), **figures).caveat == ""


@pytest.mark.parametrize(
    ("name", "means", "said"),
    [
        ("senior_citizen", [0, 1], "is higher with senior citizen"),
        ("is_active", [1, 0], "is higher where is active is no"),
        ("sex", [0, 1], "is higher where sex is 1"),
        ("store_type", [0, 1.1, 1, 2, 3, 5], "is highest where store type is 5"),
        ("visits", [0, 1.1, 1, 2, 3, 5], "rises as visits rises"),
    ],
)
def test_flags_read_as_yes_and_no_and_codes_as_no_trend(name, means, said):
    codes = np.arange(600) % len(means)
    noise = np.random.default_rng(0).normal(size=600)
    y = np.array(means)[codes] + noise - pd.Series(noise).groupby(codes).transform("mean")
    study = study_of(pd.DataFrame({name: codes, "y": y}), min_samples_leaf=40, trees=10)
    assert said in Briefing.of(study).curves[0].finding


def test_a_driver_is_not_lost_to_a_column_that_holds_it_and_adds_nothing():
    random = np.random.default_rng(3)
    names = random.integers(8, size=600)
    frame = pd.DataFrame({"name": [f"name {each}" for each in names], "group": np.where(names < 4, "a", "b")})
    frame["y"] = 0.35 * (names < 4) + random.normal(size=600)
    assert list(confirm(study_of(frame), QUIET, ["name"]).confirmed) == ["group"]


def test_peaks_are_named_and_nothing_is_rented_when_closed():
    frame, random = normal_columns(["warmth"], 2400)
    frame["Hour"], frame["open"] = (
        np.arange(2400) % 24,
        np.where(frame["warmth"] + random.normal(size=2400) > 2, "No", "Yes"),
    )
    rush = sum(height * np.exp(-((frame["Hour"] - at) ** 2) / 4) for at, height in ((8, 600), (18, 900)))
    frame["y"] = (300 + rush - 90 * frame["warmth"] + 50 * random.normal(size=2400)).clip(0) * (frame["open"] == "Yes")
    found = effects_of(frame)
    means = frame.groupby("Hour")["y"].mean()
    assert f"peaks where Hour is 8:00 and 18:00: {means[8]:,.0f} and {means[18]:,.0f}," in found["Hour"]["sentence"]
    assert list(found["open"]["bands"].loc["No", ["observed", "adjusted"]]) == [0, 0]
    assert all(effect["bands"].to_numpy().min() >= 0 for effect in found.values())


def test_on_a_log_scale_averages_are_still_the_weighted_amounts():
    frame, random = normal_columns(["noise"], 900)
    frame["band"], frame["weight"] = random.integers(4, size=900), random.uniform(0.2, 3, 900)
    frame["y"] = np.exp(5 + frame["band"] + random.normal(size=900)) * (random.random(900) < 0.95)
    bands = effects_of(frame, target_scale="log", weight_by="weight")["band"]["bands"]
    pivot = [np.average(part["y"], weights=part["weight"]) for _, part in frame.groupby("band")]
    np.testing.assert_allclose(bands["observed"], pivot)
    np.testing.assert_allclose(bands["adjusted"], pivot, rtol=0.15)


def test_gaps_scales_options_and_long_categories():
    frame, random = normal_columns(["income"], 1500)
    steps, ways = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"], ["Bus", "Ferry", "Train", "Walk"]
    step, ticks, shop = random.integers(4, size=1500), random.random((1500, 4)) < 0.45, random.integers(30, size=1500)
    frame["income"] = frame["income"].mask(random.random(1500) < 0.2)
    frame["liked"] = np.where(random.random(1500) < 0.05, "Don't know", np.array(steps)[step])
    frame["travel"] = [";".join(np.array(ways)[row]) or None for row in ticks]
    frame["shop"] = np.where(frame.index < 3, "tiny", [f"s{number}" for number in shop])
    frame["y"] = 3 * frame["income"].isna() - step + 2 * ticks[:, 1] + shop / 8 + 9 * (frame.index < 3)
    found = effects_of(frame)
    assert f"income is missing: {frame['y'][frame['income'].isna()].mean():.2f}" in found["income"]["sentence"]
    assert found["income"]["bands"].index[-1] == "(missing)"
    assert list(found["liked"]["bands"].index) == [*steps, "Don't know"]
    assert dict(found["travel"]["bands"]["observed"]) == pytest.approx(
        {way: frame["y"][ticks[:, at]].mean() for at, way in enumerate(ways)}
    )
    assert f"against {frame['y'][~ticks[:, 1]].mean():.2f} for the rest" in found["travel"]["sentence"]
    order = list(frame[3:].groupby("shop")["y"].mean().sort_values(ascending=False).index)
    assert list(found["shop"]["bands"].index) == order[:5] + order[-5:]


def test_a_family_speaks_through_its_telling_member_and_flags_are_options():
    frame, random = normal_columns(["age"], 700)
    kind = random.integers(4, size=700)
    flags = pd.get_dummies(kind, prefix="contract_type", dtype=int)
    frame = frame.join(flags).assign(guess=frame["age"] + 0.7 * random.normal(size=700), y=frame["age"] + kind)
    found = effects_of(frame, families={"Life": ["guess", "age"], "Contract": list(flags)})
    assert found["Life"]["column"] == "age"
    pivot = frame["y"].groupby(kind).mean().rename("contract_type_{}".format)
    assert dict(found["Contract"]["bands"]["observed"]) == pytest.approx(dict(pivot))


def test_no_headline_is_only_a_familys_name():
    frame, random = normal_columns(["mood"], 300)
    items = {f"measure_{number}": frame["mood"] + 0.2 * random.normal(size=300) for number in range(5)}
    briefing = Briefing.of(study_of(pd.DataFrame({**items, "y": frame["mood"]}), accepted_leaks=list(items)))
    assert briefing.verdicts.ranking[0].name.endswith(" family")
    assert briefing.headline.lower().count("measure ") == 3
    assert briefing.headline.endswith("and 2 related columns matter most for y")


def test_an_open_ended_date_and_huge_integers_reach_the_exports():
    random = np.random.default_rng(0)
    days = (pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(1500, size=300), "D")).strftime("%Y-%m-%d")
    running, huge = random.random(300) < 0.3, random.integers(3, size=300, dtype=np.uint64)
    frame = pd.DataFrame({"ends": np.where(running, "9999-12-31", days), "code": np.uint64(2**64 - 1) - huge * 2**20})
    report = report_of(study_of(frame.assign(y=3 * running + huge + random.normal(size=300) / 4)))
    curves = report.briefing.curves_by_driver
    assert (curves["ends"].labels[-1], curves["ends"].rows[-1]) == ("9999-12-31", running.sum())
    assert list(curves["code"].rows) == list(np.bincount(huge.astype(int))[::-1])
    assert "31 Dec 9999" in report_text(report.briefing)
    assert all(export(kind, report.briefing).startswith(b"PK") for kind in ("deck", "excel"))
