"""Other things equal is the average outcome if every row were in the band."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from planted import QUICK, drivers_table, normal_columns, study_of
from scipy.special import expit

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.stats.averages import observed
from whatmatters.analysis.stats.bands import bands_of
from whatmatters.analysis.stats.sample import Sample, clusters_of
from whatmatters.analysis.study.dataset import dataset, features
from whatmatters.analysis.verdicts.adjusting import Adjuster


def figures(frame, name, equal, **settings):
    """The observed and the adjusted averages."""
    study = study_of(frame, **settings)
    data, [feature] = dataset(study), features(study, [name])
    members = bands_of(feature, data.rows).members(feature, data.rows)
    seen = observed(data.outcome, data.rows, members, clusters_of(study, data.rows))
    return seen, Adjuster(features(study, [name, *equal]), Sample.of(study)).adjusted([name], members, seen)


def confounded(seed, expected, rows=3000):
    """`expected` gives a row's expected outcome from its risk and its flag. Also returns the truth for each flag."""
    frame, random = normal_columns(["risk"], rows, seed)
    flag = random.random(rows) < expit(-1.5 - frame["risk"])
    truth = np.array([expected(frame["risk"].to_numpy(), level).mean() for level in (0, 1)])
    return frame.assign(flag=flag * 1), expected(frame["risk"].to_numpy(), flag.to_numpy()), truth, random


SHAPES = {
    "protective": lambda risk, flag: expit(-0.8 + 1.8 * risk - 2 * flag),
    "overriding": lambda risk, flag: np.where(flag, 0.95, expit(-1.8 + 1.6 * risk)),
    "multiplying": lambda risk, flag: np.exp(0.5 * risk + 0.7 * flag),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_hold_the_truth_where_the_plain_average_does_not(shape):
    held, errors = [], []
    for seed in range(20):
        frame, mean, truth, random = confounded(seed, SHAPES[shape])
        y = random.gamma(4, mean / 4) if shape == "multiplying" else (random.random(len(mean)) < mean) * 1
        seen, found = figures(frame.assign(y=y), "flag", ["risk"])
        held += list((found.low[:, -1] <= truth) & (truth <= found.high[:, -1]))
        errors.append([found.mean[:, -1] - truth, seen.mean[:, -1] - truth])
    adjusted, plain = np.abs(np.mean(errors, axis=0)).max(axis=1)
    assert np.mean(held) >= 0.875 and adjusted < plain / 3


def test_weights_say_whom_the_figure_is_for():
    frame, random = normal_columns(["noise"], 6000)
    young = random.random(6000) < 0.8
    flag = random.random(6000) < np.where(young, 0.7, 0.3)
    y = 5 * young + flag * np.where(young, 4, 0) + random.normal(size=6000)
    frame = frame.assign(young=young, flag=flag, y=y, w=np.where(young, 0.25, 4.0))
    assert figures(frame, "flag", ["young"], weight_by="w")[1].mean[:, 0] == pytest.approx([1, 1.8], abs=0.2)


def test_intervals_count_groups_and_not_rows():
    random, clinic = np.random.default_rng(0), np.arange(2000) // 50
    frame = pd.DataFrame({"clinic": pd.Categorical(clinic), "private": clinic % 2, "age": random.normal(size=2000)})
    frame["y"] = frame["age"] + random.normal(0, 3, 40)[clinic] + random.normal(size=2000)
    by_clinic = frame.groupby(["private", "clinic"], observed=True)["y"].mean().groupby("private").sem()
    for found in figures(frame, "private", ["age"], group_by="clinic"):
        assert (found.high - found.mean)[:, 0] == pytest.approx(2.093 * by_clinic.to_numpy(), rel=0.1)


@pytest.mark.parametrize("way", ["blocks", "forward"])
def test_intervals_count_stretches_of_time(way):
    frame, random = normal_columns(["x"], 2000)
    frame = frame.assign(day=range(2000), late=np.arange(2000) >= 1000, y=np.repeat(random.normal(size=40), 50) > 0)
    plain, in_time = (
        figures(frame, "late", [], **settings)[0] for settings in ({}, {"time_by": "day", "time_split": way})
    )
    assert ((in_time.high - in_time.low) > 4 * (plain.high - plain.low)).all()


def test_there_is_no_figure_where_no_rows_compare_and_one_for_the_rows_that_do():
    random = np.random.default_rng(0)
    online = random.random(3000) < 0.75
    support = np.where(online, random.choice(["with", "without"], 3000), "offline")
    frame = pd.DataFrame({"online": online, "support": support, "copy": online})
    frame["y"] = 3 * online - (support == "with") + random.normal(size=3000)
    found = figures(frame, "support", ["online"])[1]
    assert found.share == pytest.approx(online.mean())
    assert found.mean[:, 0] == pytest.approx([np.nan, 2, 3], abs=0.1, nan_ok=True)
    assert np.isnan(figures(frame, "copy", ["online"])[1][:3]).all()


def test_any_column_can_be_looked_up():
    frame = drivers_table()
    report = analyze(frame, "y", **QUICK, effects_for=["twin", "colour"], exclude=["colour"]).to_dict()
    json.dumps(report, allow_nan=False)
    assert report["overall"] == pytest.approx(frame["y"].mean())
    assert list(report["effects"]) == ["strong", "medium", "twin", "colour"]
    bands = {band["label"]: band for band in report["effects"]["colour"]["bands"]}
    assert {label: band["observed"] for label, band in bands.items()} == pytest.approx(
        dict(frame.groupby("colour")["y"].mean())
    )
    assert all(band["adjusted_low"] < report["overall"] < band["adjusted_high"] for band in bands.values())
    for wrong, message in (("color", 'Did you mean "colour"'), ("y", "is the target")):
        with pytest.raises(InputError, match=message):
            analyze(frame, "y", effects_for=[wrong])


def test_luck_that_groups_share_does_not_hide_a_gap_within_them():
    frame, random = normal_columns(["x"], 1500)
    group = random.integers(12, size=1500)
    frame = frame.assign(group=pd.Categorical(group), y=frame["x"] + random.normal(0, 2, 12)[group])
    report = analyze(frame.assign(y=frame["y"] + random.normal(size=1500)), "y", **QUICK, group_by="group").to_dict()
    assert "rises" in report["effects"]["x"]["sentence"]


@pytest.mark.parametrize(("strays", "has_figure"), [(2, False), (6, True)])
def test_a_stray_row_or_two_do_not_stand_for_most_of_the_table(strays, has_figure):
    frame, random = normal_columns(["x", "tax"], 500)
    rank = frame["tax"].rank()
    frame["town"] = np.where((rank > 420) | rank.isin(range(20, 20 + 60 * strays, 60)), "yes", "no")
    frame["y"] = frame["tax"] + frame["x"] + 0.3 * random.normal(size=500)
    town = analyze(frame, "y", **QUICK, effects_for=["town"], families=[]).to_dict()["effects"]["town"]["bands"][0]
    assert (town["label"], town["adjusted"] is not None) == ("yes", has_figure)


def test_a_reversal_is_said_though_the_end_bands_have_no_figure():
    frame, random = normal_columns(["limit"], 1500)
    frame["income"] = frame["limit"] + 0.6 * random.normal(size=1500)
    frame["y"] = 3 * frame["limit"] - frame["income"] + 0.3 * random.normal(size=1500)
    effect = analyze(frame, "y", **QUICK).to_dict()["effects"]["income"]
    assert effect["bands"][0]["adjusted"] is None
    assert re.search("rises.*the gap between .* and .* reverses", effect["sentence"])
