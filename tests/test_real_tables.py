"""The traits of business tables, each against its planted truth."""

import numpy as np
import pandas as pd
import pytest
from planted import QUICK, drivers_table, normal_columns, study_of
from scipy.signal import lfilter
from sklearn import datasets

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.collinearity.association import association
from whatmatters.analysis.collinearity.families import families_in_use
from whatmatters.analysis.collinearity.halo import halo
from whatmatters.analysis.modelling.fitting import main_problem
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.prepared import main_split, prepared, refit_splits
from whatmatters.analysis.verdicts.tiers import verdicts

AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


def ranking(frame, **settings):
    return {verdict.name: verdict for verdict in verdicts(study_of(frame, **{"trees": 40, **settings})).ranking}


def tiered(frame, **settings):
    return [name for name, verdict in ranking(frame, **settings).items() if verdict.tier != "none"]


def test_shares_are_the_planted_parts_of_the_variance():
    frame, random = normal_columns(["a", "b", "c", "noise"], 3000)
    frame["y"] = frame[["a", "b", "c"]] @ np.sqrt([0.6, 0.3, 0.1]) + 0.5 * random.normal(size=3000)
    for model, slack in (("forest", 0.04), ("linear", 0.03)):
        found = ranking(frame, model=model, min_samples_leaf=3)
        assert [verdict.share for verdict in found.values()] == pytest.approx([0.6, 0.3, 0.1, 0], abs=slack)
        assert [found[name].tier for name in "abc"] == ["high", "high", "medium"]


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_long_category_counts_in_full_and_a_useless_one_does_not(classes):
    frame, random = normal_columns(["size"], 1800, classes)
    area, agent = random.integers(150, size=(2, 1800))
    y = random.normal(size=150)[area] + 0.6 * frame["size"] + 0.5 * random.normal(size=1800)
    frame = frame.assign(area=pd.Categorical(area), agent=pd.Categorical(agent))
    assert tiered(frame.assign(y=pd.qcut(y, classes).astype(str) if classes else y)) == ["area", "size"]


def test_no_row_is_encoded_with_its_own_or_a_held_out_outcome():
    frame, random = normal_columns(["y"], 2000)
    study = study_of(frame.assign(code=pd.Categorical(random.integers(700, size=2000))), probes=False)
    problem = main_problem(study)
    for X, y in ((problem.X_train, problem.y_train), (problem.X_test, problem.y_test)):
        assert abs(np.corrcoef(X[:, 0], y)[0, 1]) < 0.12


def rated(steps, seed=0):
    frame, random = normal_columns(["a", "b"], 600, seed)
    return frame.assign(y=pd.qcut(frame["a"] + random.normal(size=600), len(steps), labels=steps).astype(int))


def labelled(codes, seed=0):
    frame, random = normal_columns(list("abcdefgh"), 600, seed)
    kind = random.integers(len(codes), size=600)
    return (frame + random.normal(size=(len(codes), 8))[kind]).assign(y=np.array(codes)[kind])


def bundled(load):
    return load(as_frame=True).frame.rename(columns={"target": "y"})


@pytest.mark.parametrize(
    ("make", "task", "unclear"),
    [
        (lambda: rated(range(1, 11)), "regression", False),
        (lambda: rated(range(11)), "regression", False),
        (lambda: rated(range(1, 6)), "regression", False),
        (lambda: rated([5, 10, 20, 50]), "regression", False),
        (lambda: bundled(datasets.load_digits), "classification", False),
        (lambda: bundled(datasets.load_iris), "classification", True),
        (lambda: labelled(range(1, 21)), "classification", False),
        (lambda: labelled([1, 2, 3, 5, 6, 7]), "classification", True),
        (lambda: rated([1, 2, 3, 5, 6, 7]), "regression", True),
    ],
)
def test_a_rating_is_a_number_and_labels_are_classes(make, task, unclear):
    data = dataset(study_of(make()))
    assert (data.outcome.task, data.task_unclear) == (task, unclear)


def under_a_halo(items=14, share=0.72, rows=900):
    random = np.random.default_rng(items)
    felt = np.sqrt(share) * random.normal(size=(rows, 1)) + np.sqrt(1 - share) * random.normal(size=(rows, items))
    frame = pd.DataFrame(np.clip(np.round(3 + felt), 1, 5).astype(int)).add_prefix("q")
    return frame.assign(y=frame["q0"] + 0.8 * frame["q1"] + random.normal(size=rows))


def test_under_a_halo_the_items_are_ranked_and_only_copies_make_a_family():
    frame = under_a_halo()
    worded = frame.assign(q5_again=frame["q5"], **{name: AGREEMENT[frame[name] - 1] for name in ("q0", "q2")})
    study = study_of(worded)
    assert (len(halo(study)), [family.columns for family in families_in_use(study)]) == (15, [("q5", "q5_again")])
    assert tiered(worded) == ["q0", "q1"]


def test_real_families_are_no_halo():
    study = study_of(bundled(datasets.load_breast_cancer))
    assert halo(study) == ()
    assert any({"mean radius", "mean area"} <= set(family.columns) for family in families_in_use(study))
    frame, random = normal_columns(["y"], 400)
    sensors = {f"sensor {index}": frame["y"] + 0.2 * random.normal(size=400) for index in range(8)}
    assert [len(family.columns) for family in families_in_use(study_of(frame.assign(**sensors)))] == [8]


@pytest.mark.parametrize("zeros", [0, 0.2])
def test_a_long_tail_goes_on_a_log_scale(zeros):
    frame, random = normal_columns(["a", "b", "noise"], 1200)
    y = np.exp(5 + frame["a"] + 0.6 * frame["b"] + 1.5 * random.normal(size=1200))
    frame["y"] = y.mask(y < y.quantile(zeros), 0)
    outcome = dataset(study_of(frame)).outcome
    assert (outcome.scale, dataset(study_of(frame, target_scale="plain")).outcome.scale) == ("log", "plain")
    np.testing.assert_allclose(outcome.in_own_units(outcome.values), frame["y"], atol=1e-6)
    assert tiered(frame) == ["a", "b"]


def test_a_wild_value_or_a_mild_skew_keeps_the_plain_scale():
    frame, random = normal_columns(["a"], 600)
    for y in (np.r_[999, 10 + frame["a"][1:]], random.exponential(size=600), random.poisson(0.3, 600) * 10):
        assert dataset(study_of(frame.assign(y=y), task="regression")).outcome.scale == "plain"


@pytest.mark.parametrize("model", ["forest", "sklearn-forest"])
def test_a_far_offset_changes_no_verdict(model):
    frame = drivers_table(300)
    near, far = (verdicts(study_of(frame.assign(y=frame["y"] + offset), model=model)) for offset in (0, 1e10))
    assert far.skill == pytest.approx(near.skill, abs=0.01)


def over_time(rows=800, seed=0):
    frame, random = normal_columns(["real"], rows, seed)
    slow = lfilter([0.25], [1, -0.97], random.normal(size=(3, rows)))
    frame = frame.assign(slow=slow[0], slower=slow[1], day=pd.date_range("2023-01-01", periods=rows))
    return frame.assign(y=frame["real"] + slow[2] + 0.3 * random.normal(size=rows))


def test_a_split_by_time_holds_out_stretches_with_a_margin_and_scores_the_latest_rows():
    study = study_of(over_time(), time_by="day")
    splits = refit_splits(study)
    assert {row // 200 for _, test in splits for row in test} == {0, 1, 2, 3}
    assert min(np.abs(train[:, None] - test).min() for train, test in splits) > 5
    assert 0.1 < verdicts(study).skill_ahead < 0.9
    assert tiered(over_time(), time_by="day") == ["real"]
    assert "slow" in tiered(over_time())


def test_a_date_in_parts_splits_as_the_date_does():
    frame = over_time().sample(frac=1, random_state=0)
    parts = frame.assign(year=frame["day"].dt.year, month=frame["day"].dt.month_name(), day=frame["day"].dt.day)
    whole, spelled = study_of(frame, time_by="day"), study_of(parts, time_by="year + month + day")
    np.testing.assert_array_equal(main_split(whole).test, main_split(spelled).test)
    assert dataset(spelled).real_columns == ("real", "slow", "slower")


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda frame: frame.assign(t=np.minimum(frame.index, 3)), {"time_by": "t"}, 'one moment of "t" holds 98%'),
        (lambda frame: frame.assign(w=[1e6] + [1] * 199), {"weight_by": "w"}, "worth only 1 row"),
        (lambda frame: frame.assign(g=np.minimum(frame.index, 5)), {"group_by": "g"}, 'one group of "g" holds 98%'),
        (lambda frame: frame.assign(t=frame.index, y=frame.index < 40), {"time_by": "t", "time_split": "forward"},
         "they all have the same y"),
    ],
)  # fmt: skip
def test_held_out_rows_that_cannot_tell_anything_get_a_message(change, settings, message):
    with pytest.raises(InputError, match=message):
        verdicts(study_of(change(drivers_table(200)), **settings))


def test_a_stand_in_names_whom_it_follows_and_no_evidence_says_why():
    frame, random = normal_columns(["visits", "spend", "noise"], 2500)
    follower, relative = (0.55 * frame["visits"] + 0.835 * random.normal(size=2500) for _ in range(2))
    y = 1.8 * frame["visits"] + 0.8 * frame["spend"] + 0.8 * relative + random.normal(size=2500)
    frame = frame.assign(emails=follower, calls=relative, y=y)
    found = ranking(frame, min_samples_leaf=20, max_features=2, model="forest")
    assert {name: v.stands_in_for[0] for name, v in found.items() if v.stands_in_for} == {"emails": "visits"}
    assert (found["noise"].why_not, found["noise"].at_most < 0.01) == ("small", True)
    emails = ranking(frame, model="linear")["emails"]
    assert (emails.why_not, emails.carried_by[0]) == ("carried", "visits")
    few = frame[["visits", "spend"]].head(60).assign(y=frame["visits"] + 0.08 * frame["spend"] + 0.5 * frame["noise"])
    assert ranking(few, min_samples_leaf=3)["spend"].why_not == "few_rows"


def test_weights_reach_the_ranking_and_the_association():
    frame, random = normal_columns(["app", "branch"], 2000)
    young = random.random(2000) < 0.8
    frame = frame.assign(y=np.where(young, frame["app"], frame["branch"]), w=np.where(young, 0.25, 4.0))
    assert (tiered(frame, exclude="w")[0], tiered(frame, weight_by="w")[0]) == ("app", "branch")
    study = study_of(frame.assign(echo=frame["y"]), weight_by="w")
    rows = frame.iloc[main_split(study).train]
    repeated = rows.loc[rows.index.repeat((rows["w"] * 4).astype(int))]
    expected = repeated["branch"].corr(repeated["y"], "spearman")
    assert association(study).matrix.at["branch", "echo"] == pytest.approx(expected, abs=0.01)


def test_intervals_follow_the_effective_sample_size():
    frame = drivers_table(2000)
    even, uneven = (
        verdicts(study_of(frame.assign(w=w), weight_by="w", model="linear"))
        for w in ([1, 1.01] * 1000, [1e-4] * 1875 + [1] * 125)
    )
    assert uneven.skill_high - uneven.skill_low > 2.5 * (even.skill_high - even.skill_low)


def test_a_survey_keeps_its_scales_its_options_and_its_codes():
    random = np.random.default_rng(0)
    step, ticks = random.integers(5, size=600), random.random((600, 3)) < 0.5
    travel = [";".join(np.array(["Bus", "Ferry", "Car"])[row]) or "Walk" for row in ticks]
    helpful = np.where(random.random(600) < 0.1, "Don't know", AGREEMENT[step])
    y = np.clip(np.round(0.6 * step + 1.5 * ticks[:, 1] + 0.4 * random.normal(size=600)), 0, 4).astype(int)
    frame = pd.DataFrame({"helpful": helpful, "travel": travel, "size": random.choice(list("SML"), 600)})
    study = study_of(
        frame.assign(age=[30, 50, 99] * 200, y=AGREEMENT[y]), orders={"size": list("SML")}, gaps={"age": 99}
    )

    scale, size, age = prepared(study).features_of(("helpful", "size", "age"))
    everyone = np.arange(600)
    np.testing.assert_array_equal(scale.numbers(everyone), np.where(helpful == "Don't know", np.nan, step + 1))
    np.testing.assert_array_equal(size.numbers(everyone), frame["size"].map({"S": 1, "M": 2, "L": 3}))
    np.testing.assert_array_equal(age.numbers(everyone), [30, 50, np.nan] * 200)
    np.testing.assert_array_equal(dataset(study).outcome.values, y + 1)
    top = dataset(study.changed(top_boxes=2)).outcome
    assert top.classes[top.class_index(None)] == "top: Agree or Strongly agree"
    np.testing.assert_array_equal(top.values == top.class_index(None), y >= 3)

    judged = verdicts(study)
    [travel] = [verdict for verdict in judged.ranking if verdict.name == "travel"]
    assert max(judged.members_of(travel), key=lambda option: option.importance).name == "travel: Ferry"
    assert (travel.tier, len(judged.members_of(travel))) == ("high", 4)


def test_the_users_own_random_num_is_ranked_beside_a_probe():
    frame = drivers_table().rename(columns={"medium": "random_num"})
    assert "random_num" in tiered(frame)
    assert dataset(study_of(frame)).probes == ("random_cat", "random_num_")


def test_row_order_in_a_file_sorted_by_its_target_gets_a_warning():
    study = study_of(drivers_table(200).sort_values("y"), time_by="(row order)")
    [finding] = [finding for finding in table_findings(study) if finding.code == "drift"]
    assert (finding.severity, finding.title) == ("warning", "The file is sorted by y")


def test_uneven_years_are_split_forward_and_an_hour_beside_a_date_stays():
    years = np.repeat(np.arange(2018, 2025), [6, 6, 6, 12, 30, 180, 360])
    assert tiered(drivers_table().assign(year=years), time_by="year") == ["strong + twin", "medium"]
    hourly = drivers_table(240).assign(date=pd.date_range("2024-01-01", periods=10).repeat(24), hour=[*range(24)] * 10)
    assert dataset(study_of(hourly, time_by="date + hour")).excluded == {"date": "used to split by time"}


def test_a_step_that_nobody_chose_keeps_its_place():
    steps = np.random.default_rng(0).integers(1, 4, 120)
    study = study_of(drivers_table(120).assign(y=AGREEMENT[steps]), orders={"y": AGREEMENT.tolist()})
    np.testing.assert_array_equal(dataset(study).outcome.values, steps + 1)
    np.testing.assert_array_equal(dataset(study.changed(top_boxes=2)).outcome.values, steps == 3)
    with pytest.raises(InputError, match="two or more of its levels"):
        dataset(study.changed(orders={"y": ["agree", "disagree"]}))


def test_columns_that_are_all_but_empty_make_no_family_and_no_failure():
    for seed in range(4):
        frame = drivers_table(300, seed)
        frame = frame.assign(few=frame["noise"].where(frame.index < 6) + frame["medium"], w=1.0)
        assert [family.name for family in families_in_use(study_of(frame, weight_by="w"))] == ["strong + twin"]
    unseen = frame.assign(y=frame["y"].mask(frame.index < 6))
    assert tiered(unseen, families={"pair": ["strong", "few"]})[0] == "pair"


def test_a_wild_input_does_not_wreck_the_linear_model():
    frame = drivers_table(300)
    assert (
        verdicts(study_of(frame.assign(noise=frame["noise"].mask(frame.index == 0, 1e9)), model="linear")).skill > 0.8
    )


def test_a_class_without_weight_is_not_the_one_spoken_of():
    frame = drivers_table(200)
    outcome = dataset(study_of(frame.assign(w=(frame["colour"] != "red") * 1), "colour", weight_by="w")).outcome
    assert outcome.classes[outcome.class_index(None)] != "red"


def test_a_metric_for_classes_keeps_a_rating_as_classes():
    assert analyze(rated(range(1, 6)), "y", metric="accuracy", **QUICK).to_dict()["task"] == "classification"
