"""Codes for "no value", wild values, long tails, unclear tasks and weights."""

import numpy as np
import pandas as pd
import pytest
from planted import drivers_table, normal_columns, study_of

from whatmatters.analysis.checks.codes import check_codes, suggested_codes
from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.checks.target import check_scale, check_task, check_wild_values
from whatmatters.analysis.checks.weights import check_weights
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.study.columns import column, steps_of
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.verdicts.tiers import verdicts

N = 500


def with_codes(values, codes, share=0.06):
    values = np.array(values, float)
    marked = int(share * len(values))
    values[:marked] = np.resize(codes, marked)
    return values


def remedied(study, check):
    [finding] = check(study, QUIET)
    return finding, overruled(study, finding.remedy.changes)


@pytest.mark.parametrize("seed", range(5))
def test_codes_are_found_in_columns_of_every_shape(seed):
    random = np.random.default_rng(seed)
    planted = {
        "rating": (random.integers(1, 6, N), (98, 99)),
        "short codes": (random.integers(1, 5, N), (8, 9)),
        "seven steps": (random.integers(1, 8, N), (9,)),
        "both ends": (random.integers(0, 11, N), (-9, 77, 88)),
        "negative reasons": (random.integers(1, 6, N), (-2, -1)),
        "age": (random.integers(18, 86, N), (99,)),
        "temperature": (random.normal(5, 9, N).round(1), (-200,)),
        "rain": (random.gamma(1, 5, N).round(1), (999.9,)),
        "income": (random.lognormal(10, 0.6, N).round(), (-1, 9999999)),
        "days since": (random.geometric(0.1, N) - 1, (-1,)),
        "pressure": (random.normal(75, 12, N).round(), (0,)),
        "pulse": (random.normal(75, 12, N).round(), (0, 999)),
    }
    frame = pd.DataFrame({name: with_codes(*pair) for name, pair in planted.items()})
    study = study_of(frame.assign(y=random.normal(size=N)))
    assert {name: suggested_codes(study, name) for name in planted} == {n: pair[1] for n, pair in planted.items()}


@pytest.mark.parametrize("seed", range(5))
def test_real_values_are_not_taken_for_codes(seed):
    random = np.random.default_rng(seed)
    real = {
        "age": random.integers(18, 100, N),
        "two very old": with_codes(random.normal(55, 13, N).clip(18, 92).round(), (98, 99), 0.004),
        "capped percent": random.normal(88, 9, N).round().clip(0, 99),
        "count": random.poisson(1.2, N),
        "children": with_codes(random.poisson(1.2, N), (9,), 0.006),
        "digit": random.integers(10, size=N),
        "balanced scale": random.integers(-2, 3, N),
        "no middle": random.choice([-2, -1, 1, 2], N),
        "months late": random.choice(np.arange(-2, 7), N, p=[0.1, 0.2, 0.5, 0.1, 0.05, 0.02, 0.01, 0.01, 0.01]),
        "frost": random.normal(9, 4, N).round(),
        "price list": random.choice([19, 49, 99, 199, 999], N),
        "mortgage": with_codes(random.lognormal(5, 0.5, N).round(), (0,), 0.4),
        "wave": np.sin(random.integers(12, size=N) * np.pi / 6),
        "flag": random.choice([-1, 1], N),
    }
    study = study_of(pd.DataFrame(real).assign(y=random.normal(size=N)))
    assert {name: codes for name in real if (codes := suggested_codes(study, name))} == {}


def test_one_finding_names_every_code_and_its_remedy_uncovers_the_driver():
    random = np.random.default_rng(0)
    speed, by_phone = random.integers(1, 6, N), random.random(N) < 0.4
    y = np.where(by_phone & (random.random(N) < 0.2), 99, speed + random.integers(0, 5, N))
    study = study_of(pd.DataFrame({"speed": with_codes(speed, (98,)), "by_phone": by_phone, "y": y}))
    finding, cured = remedied(study, check_codes)
    assert (finding.severity, finding.evidence) == ("warning", {"y": (y == 99).sum(), "speed": 30})
    assert not [*check_wild_values(study, QUIET), *check_codes(cured, QUIET)]
    assert [verdict.name for verdict in verdicts(cured).ranking if verdict.tier != "none"] == ["speed"]
    assert [finding.severity for finding in check_codes(study.changed(gaps={"y": [99]}), QUIET)] == ["note"]


def test_a_code_among_words_hides_a_scale():
    answers = np.resize(["Agree", "Disagree", "99", "Strongly agree", "Strongly disagree"], 600)
    finding, cured = remedied(study_of(drivers_table().assign(answer=answers)), check_codes)
    assert finding.evidence == {"answer": 120}
    assert steps_of(cured, "answer") == ("Strongly disagree", "Disagree", "Agree", "Strongly agree")


@pytest.mark.parametrize("wild", [{137: 999}, {3: -4000.5, 590: 123456.75}, {0: 1e300}])
def test_wild_values_are_named_with_their_rows_and_set_aside(wild):
    frame = drivers_table()
    frame.loc[list(wild), "y"] = list(wild.values())
    study = study_of(frame)
    finding, cured = remedied(study, check_wild_values)
    assert all(f"in row {row + 1}" in finding.message for row in wild)
    assert set(range(600)) - set(dataset(cured).rows) == set(wild)
    assert not [*check_codes(study, QUIET), *check_wild_values(cured, QUIET)]


def test_a_wild_value_is_set_aside_whatever_its_digits():
    frame = drivers_table(60)
    for value in np.random.default_rng(0).uniform(500, 9000, 10):
        _, cured = remedied(study_of(frame.assign(y=frame["y"].mask(frame.index == 5, value))), check_wild_values)
        assert np.flatnonzero(column(cured, "y").isna()).tolist() == [5]


@pytest.mark.parametrize("seed", range(4))
def test_an_ordinary_tail_is_not_wild(seed):
    frame, random = normal_columns(["x"], 800, seed)
    for y in random.lognormal(0, 1.8, 800), random.exponential(size=800), random.poisson(0.05, 800) * 250:
        assert not list(check_wild_values(study_of(frame.assign(y=y), task="regression"), QUIET))


def test_a_log_scale_is_announced_undone_and_offered_again():
    frame, random = normal_columns(["x"], 501)
    frame["y"] = np.exp(5 + frame["x"] + random.normal(size=501))
    chosen, plain = remedied(study_of(frame), check_scale)
    assert chosen.evidence == pytest.approx({"median": frame["y"].median(), "max": frame["y"].max()})
    assert dataset(plain).outcome.scale == "plain"
    _, logged = remedied(plain, check_scale)
    assert dataset(logged).outcome.scale == "log"
    assert not [*check_scale(logged, QUIET), *check_scale(study_of(drivers_table(), target_scale="plain"), QUIET)]


def test_an_unclear_task_offers_the_other_one_outside_the_data_page():
    frame, random = normal_columns(["x"], 300)
    study = study_of(frame.assign(y=random.choice([1, 2, 3, 5, 6, 7], 300)))
    [finding] = check_task(study)
    other = overruled(study, finding.remedy.changes)
    assert dataset(other).outcome.task != dataset(study).outcome.task
    assert not list(check_task(other))
    assert finding not in table_findings(study)


@pytest.mark.parametrize(
    ("name", "mean", "spread", "suggested"),
    [
        ("weight", 1, 0.5, True),
        ("WGT_2024", 1, 0.1, True),
        ("Pondération", 1, 0.5, True),
        ("pspwght", 1, 0.5, True),
        ("SurveyWeight", 2400, 0.6, True),
        ("weight", 75, 0.2, False),
        ("wt", 3.2, 0.3, False),
        ("Item_Weight", 1, 0.5, False),
        ("Weight (kg)", 1, 0.5, False),
        ("final weight", 110, 0.1, False),
        ("growth", 1, 0.5, False),
    ],
)
def test_weights_need_both_the_name_and_the_values(name, mean, spread, suggested):
    values = np.random.default_rng(0).lognormal(0, spread, 100)
    study = study_of(drivers_table(100).assign(**{name: mean * values / values.mean()}))
    assert [finding.remedy.changes for finding in check_weights(study, QUIET)] == [{"weight_by": name}] * suggested


def test_rows_without_a_weight_are_counted():
    study = study_of(drivers_table(100).assign(w=[0, 0, np.nan] + [1.5] * 97), weight_by="w")
    assert [(f.code, f.evidence) for f in check_weights(study, QUIET)] == [("missing_weight", {"rows": 3})]
