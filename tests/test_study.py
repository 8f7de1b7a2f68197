"""Settings, roles, encoding, splits and the leaf size."""

import json

import numpy as np
import pandas as pd
import pytest
from planted import as_classes, drivers_table, normal_columns, study_of

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.modelling import cost
from whatmatters.analysis.modelling.encoding import Encoder
from whatmatters.analysis.modelling.leaf_size import leaf_stops, recommended_leaf
from whatmatters.analysis.report.wording import chart_footers
from whatmatters.analysis.running.cache import RESULTS
from whatmatters.analysis.study import column_edits, identifiers
from whatmatters.analysis.study.dataset import dataset, features
from whatmatters.analysis.study.guessing.task import guess_from_values
from whatmatters.analysis.study.methods import Methods
from whatmatters.analysis.study.prepared import main_split, refit_splits
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.tables import table_from_frame


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("Strng", {}, 'Did you mean "strong"'),
        ("flat", {}, "same value in every row"),
        ("y", {"exclude": ["strong", "medium", "noise", "twin", "colour"]}, "No column is left"),
        ("y", {"exclude": "nois"}, 'Did you mean "noise"'),
        ("y", {"min_sample_leaf": 3}, 'Did you mean "min_samples_leaf"'),
        ("y", {"min_samples_leaf": 0}, "min_samples_leaf must be a whole number from 1"),
        ("y", {"seed": 1.5}, "seed must be a whole number"),
        ("y", {"metric": "accuracy"}, "is for classification"),
        ("y", {"task": "classification"}, "limit is 100 classes"),
        ("colour", {"task": "regression"}, "holds no numbers"),
        ("y", {"group_by": "colour"}, "at least 4 groups"),
        ("y", {"time_by": "colour"}, "dates or numbers"),
        ("y", {"time_by": "y"}, "is the target"),
        ("y", {"group_by": "noise", "time_by": "twin"}, "not both"),
        ("y", {"families": {"a": ["twin", "noise"], "b": ["twin", "medium"]}}, "in two families"),
        ("y", {"families": {"noise": ["twin", "strong"]}}, "name of a column"),
        ("y", {"model": "xgboost"}, "model must be one of blend, forest"),
        ("y", {"max_rows": "most"}, "whole number from 20 to 1,000,000,000 or all"),
        ("y", {"target_scale": "log"}, "below zero"),
        ("y", {"weight_by": "noise"}, "cannot be negative"),
        ("y", {"weight_by": "colour"}, "must be numbers"),
        ("y", {"gaps": {"noise": ["refused"]}}, "must be numbers, such as 99"),
        ("y", {"gaps": {"nois": [99]}}, 'Did you mean "noise"'),
        ("colour", {"top_boxes": 1}, "has no order"),
        ("y", {"families": 3}, "families must map"),
    ],
)
def test_bad_settings_say_what_to_change(target, settings, message):
    with pytest.raises(InputError, match=message):
        analyze(drivers_table(150).assign(flat=1), target, **settings)


def test_settings_survive_json_and_equal_choices_are_equal():
    settings = Settings(target="y", exclude=["b", "a"], families={"f": ["c", "d"]}, kinds={"c": "category"})
    settings = settings.changed(gaps={"c": [99.0, "n/a", 1.5]}, orders={"d": ["low", "high"]}, max_rows="all")
    assert Settings.from_dict(json.loads(json.dumps(settings.to_dict()))) == settings
    assert Settings(target="y", exclude=("a", "b")) == Settings(target="y", exclude=["b", "a", "b"])


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([0, 1] * 20, "classification"),
        ([-1, 7.5] * 20, "classification"),
        ([1, 2, 3] * 20, "classification"),
        ([5, 10, 20, 50] * 20, "regression"),
        ([9.99, 19.99, 29.99] * 20, "regression"),
        (list(range(8)), "regression"),
    ],
)
def test_task_is_judged_from_the_values(values, task):
    assert guess_from_values(pd.Series(values)).task == task


def test_identifiers_are_judged_by_values_not_names():
    random, n = np.random.default_rng(0), 400
    columns = {
        "age": (np.arange(n), identifiers.ROW_COUNTER),
        "shuffled": (random.permutation(n) + 1000, identifiers.ROW_COUNTER),
        "filtered": (np.sort(random.choice(10 * n, n, replace=False)), identifiers.ID_NUMBER),
        "account": (random.integers(10**8, 10**9, n), identifiers.ID_NUMBER),
        "code": ([f"C-{i:x}z" for i in range(n)], identifiers.FREE_TEXT),
        "flat": (["a"] * n, identifiers.CONSTANT),
        "blank": ([np.nan] * n, identifiers.EMPTY),
        "id": (random.integers(18, 90, n), None),
        "price": (np.round(random.lognormal(14.8, 0.25, n)), None),
        "sorted price": (np.sort(np.round(random.lognormal(12, 0.5, n))), None),
        "ticked": (["x", None] * (n // 2), None),
    }
    frame = table_from_frame(pd.DataFrame({name: values for name, (values, _) in columns.items()})).frame
    assert {name: identifiers.why_unusable(frame[name], Methods()) for name in frame} == {
        k: v[1] for k, v in columns.items()
    }


def test_a_left_out_column_can_be_put_back_and_a_kind_overruled():
    study = study_of(drivers_table(100).assign(row=range(100), code=[1, 2, 10, 20] * 25))
    assert column_edits.left_out(study) == ["row"]
    swapped = column_edits.with_left_out(study, ["noise"])
    assert (swapped.settings.exclude, swapped.settings.include) == (("noise",), ("row",))
    assert column_edits.with_left_out(swapped, ["row"]) == study
    [code] = features(column_edits.with_columns(study, {}, {"code": "category"}), ("code",))
    assert code.levels == ("1", "2", "10", "20")


def test_encoding_learns_from_training_rows_only():
    levels = [f"common {i}" for i in range(13) for _ in range(10)] + ["rare"] * 3 + [None] * 12 + ["unseen"] * 40
    study = study_of(
        pd.DataFrame({"shop": levels, "y": np.arange(len(levels)) % 7.5}), probes=False, categories="codes"
    )
    train = np.arange(len(levels) - 40)
    codes = Encoder(features(study), dataset(study).outcome, train).matrix(np.arange(len(levels)))[:, 0]
    code = dict(zip(levels, codes, strict=True))
    assert code["unseen"] == code["rare"] != code[None]
    assert len(set(code.values())) == 13 + 2


@pytest.mark.parametrize("disguise", [lambda x: x * 1e300, lambda x: x * 1e-12, lambda x: x + 1.7e9])
def test_a_driver_is_found_beyond_float32(disguise):
    frame = drivers_table().drop(columns="twin")
    plain, disguised = (assessment(study_of(f)) for f in (frame, frame.assign(strong=disguise(frame["strong"]))))
    assert disguised.test.loc["strong"].mean() == pytest.approx(plain.test.loc["strong"].mean(), rel=0.05)


@pytest.mark.parametrize("scale", [1e-12, 1e200])
def test_the_targets_scale_changes_no_skill(scale):
    frame = drivers_table()
    scaled = assessment(study_of(frame.assign(y=frame["y"] * scale)))
    assert scaled.test_skill == pytest.approx(assessment(study_of(frame)).test_skill, abs=0.01)


def test_a_date_is_one_feature_with_calendar_parts():
    frame, random = normal_columns(["noise"], 700)
    frame["day"] = pd.date_range("2023-01-01", periods=700)
    frame["y"] = 3 * (frame["day"].dt.day_of_week >= 5) + random.normal(size=700)
    found = assessment(study_of(frame))
    assert found.order[0] == "day"
    assert found.test_skill > 0.5


def test_probes_differ_from_a_table_made_with_the_same_seed():
    study = study_of(drivers_table(seed=0), seed=0)
    [probe] = features(study, ("random_num",))
    assert study.table.frame.corrwith(pd.Series(probe.values), numeric_only=True).abs().max() < 0.15


@pytest.mark.parametrize("seed", range(5))
def test_splits_keep_groups_whole_and_time_in_order(seed):
    frame, random = normal_columns(["x", "y"], 200, seed)
    frame = frame.assign(who=random.integers(30, size=200), when=random.integers(40, size=200))
    for role, name in (("group_by", "who"), ("time_by", "when")):
        study = study_of(frame, seed=seed, time_split="forward", **{role: name})
        assert name not in dataset(study).columns
        for train, test in [main_split(study), *refit_splits(study)]:
            assert role == "time_by" or sorted([*train, *test]) == list(range(200))
            assert not set(frame[name][train]) & set(frame[name][test])
            assert role == "group_by" or frame["when"][train].max() < frame["when"][test].min()


def test_the_recommendation_ignores_test_rows_and_follows_the_noise():
    frame, random = normal_columns(["x", "z"], 800)
    clean = frame.assign(y=np.sin(4 * frame["x"]) + 0.02 * random.normal(size=800))
    noisy = frame.assign(y=frame["x"] + 3 * random.normal(size=800))
    studies = [study_of(table, trees=40) for table in (clean, noisy)]
    small, large = map(recommended_leaf, studies)
    assert small <= 5 < 30 <= large
    spoiled = clean.copy()
    spoiled.loc[main_split(studies[0]).test, "y"] = random.normal(size=200) * 50
    assert recommended_leaf(study_of(spoiled, trees=40)) == small
    assert leaf_stops(studies[0]) == (1, 2, 3, 5, 7, 10, 15, 20, 30, 50)


def test_results_are_cached_under_only_what_they_depend_on():
    study = study_of(drivers_table())
    first = assessment(study)
    assert assessment(study.changed(title="New", families={})) is first
    assert not assessment(study.changed(seed=1)).test.equals(first.test)
    RESULTS.forget(study.table.fingerprint)
    again = assessment(study)
    assert again is not first
    assert again.test.equals(first.test)


def test_a_preview_is_a_labelled_sample_that_keeps_every_class():
    frame = as_classes(drivers_table(60_000))
    frame.loc[:3, "y"] = "rare"
    study = study_of(frame, trees=500)
    preview = cost.preview_of(study)
    data = dataset(preview)
    assert len(data.rows) < 10_000
    assert set(data.outcome.values[data.rows]) == {0, 1, 2}
    assert f"PREVIEW from {len(data.rows):,} of 60,000 rows" in chart_footers.footer(preview, preview=True)
    assert cost.preview_of(study_of(drivers_table(), trees=100)) is None
