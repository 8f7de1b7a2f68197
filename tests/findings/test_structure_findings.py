"""Drift, entities, leaks by a family, sparse identifiers, halos and better models."""

import re

import numpy as np
import pandas as pd
import pytest
from planted import drivers_table, normal_columns, study_of

from whatmatters.analysis.checks.better_model import better_model
from whatmatters.analysis.checks.date_parts import dates_in_parts
from whatmatters.analysis.checks.drift import check_drift
from whatmatters.analysis.checks.entities import check_entities
from whatmatters.analysis.checks.leaks import check_leaks
from whatmatters.analysis.checks.moving_together import check_halo
from whatmatters.analysis.checks.rows_and_columns import check_rare_levels
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.identifiers import ID_NUMBER, unusable_columns
from whatmatters.analysis.study.splitting.times import times_of
from whatmatters.analysis.text import quantity

TIME = pd.date_range("2021-10-03", periods=400, freq="37h")


@pytest.mark.parametrize(
    "parts",
    [
        {"year": TIME.year, "month": TIME.month, "day": TIME.day, "hour": TIME.hour},
        {"Année": TIME.year, "Mois": TIME.month, "Jour": TIME.day},
        {"YrSold": TIME.year % 100, "MoSold": TIME.month},
        {"arrival_year": TIME.year, "arrival_month": TIME.month_name(), "arrival_day_of_month": TIME.day},
        {"saleyear": TIME.year, "salemonth": TIME.strftime("%b")},
    ],
)
def test_a_date_in_parts_is_a_warning_whose_remedy_orders_the_rows(parts):
    frame = drivers_table(400).assign(**parts, y=lambda table: table["y"] + np.linspace(0, 5, 400))
    shuffled = frame.sample(frac=1, axis=1, random_state=0).sample(frac=1, random_state=0)
    study = study_of(shuffled)
    [finding] = check_drift(study, QUIET)
    assert (finding.severity, finding.remedy.changes) == ("warning", {"time_by": " + ".join(parts)})
    times = times_of(overruled(study, finding.remedy.changes))
    assert pd.Series(times, shuffled.index).sort_index().is_monotonic_increasing


@pytest.mark.parametrize(
    ("parts", "date"),
    [
        ({"YearBuilt": TIME.year, "MoSold": TIME.month}, []),
        ({"years": TIME.year % 100, "months": TIME.month}, []),
        ({"month": TIME.month, "day": TIME.day}, []),
        ({"yy": (TIME.year - 22) % 100, "mm": TIME.month}, []),
        ({"year": TIME.year, "month": TIME.month, "day": TIME.day_of_week + 1}, [["year", "month"]]),
    ],
)
def test_columns_that_spell_no_date(parts, date):
    assert dates_in_parts(study_of(drivers_table(400).assign(**parts))) == date


def test_the_figures_of_a_drift_match_a_weighted_pivot_table():
    frame, random = normal_columns(["x"], 400)
    frame = frame.assign(day=TIME, w=random.uniform(0.2, 3, 400), y=np.exp(np.linspace(3, 7, 400) + frame["x"]))
    study = study_of(frame, weight_by="w", target_scale="log")
    [finding] = check_drift(study, QUIET)
    stretches = re.findall(r"(\S+) from (\d+ \w+ \d+) to (\d+ \w+ \d+)", finding.message)
    assert len(stretches) == 2
    for said, first, last in stretches:
        rows = frame.set_index("day").loc[first:last]
        assert said == quantity(np.average(rows["y"], weights=rows["w"]))


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("order", ["sorted", "falling", "nearly", "two batches"])
def test_row_order_is_never_advised_for_a_file_sorted_by_its_target(order, classes):
    frame = drivers_table()
    frame = frame.assign(y=pd.qcut(frame["y"], 3, labels=list("abc")).astype(str)) if classes else frame
    frame = frame.sort_values("y", ascending=order != "falling", ignore_index=True)
    if order == "nearly":
        frame.loc[::15, "y"] = frame["y"][::15].sample(frac=1, random_state=0).to_numpy()
    if order == "two batches":
        frame = pd.concat([frame[::2], frame[1::2]])
    assert not list(check_drift(study_of(frame), QUIET))


@pytest.mark.parametrize("effect", [lambda age: (age - 45) ** 2 / 200, lambda age: 6 * np.isin(age, (30, 65))])
@pytest.mark.parametrize("spell", [lambda age: age, lambda age: np.where(age == 79, "79+", age.astype(str))])
def test_an_age_is_no_entity(effect, spell):
    frame, random = normal_columns(["x"], 1500)
    age = random.integers(18, 80, 1500)
    frame = frame.assign(age=spell(age), born=2024 - age, decade=age // 10, y=effect(age) + frame["x"])
    assert not list(check_entities(study_of(frame), QUIET))


def test_a_category_that_is_simply_a_driver_gets_a_note_with_the_cost_of_a_split():
    frame, random = normal_columns(["size"], 1000)
    area = random.integers(80, size=1000)
    frame = frame.assign(area=[f"P{code}" for code in area], y=random.normal(size=80)[area] + frame["size"])
    [finding] = check_entities(study_of(frame), QUIET)
    assert finding.severity == "note"
    assert "gives up area as a driver" in finding.message
    assert not list(check_rare_levels(study_of(frame), QUIET))


def test_values_seen_once_or_twice_are_rare():
    study = study_of(drivers_table().assign(ticket=[f"t{row // 2}" for row in range(600)]))
    assert [finding.columns for finding in check_rare_levels(study, QUIET)] == [("ticket",)]


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("labels", [np.array(["low", "mid", "top"]), np.array([1.5, 20, 33])])
def test_flags_that_together_fix_the_target_are_one_leak(drop_first, labels):
    frame, random = normal_columns(["x"], 600)
    pattern = random.integers(9, size=600)
    flags = pd.get_dummies(pattern, prefix="kind", drop_first=drop_first)
    honest = pd.get_dummies(random.integers(4, size=600), prefix="shop")
    study = study_of(pd.concat([frame, flags, honest], axis=1).assign(y=labels[pattern % 3]))
    [finding] = check_leaks(study, QUIET)
    assert finding.columns == tuple(flags)
    assert dataset(overruled(study, finding.remedy.changes)).real_columns == ("x", *honest)


def test_a_total_on_a_log_scale_still_leaks():
    frame = np.exp(1.5 * normal_columns(["parts", "labour", "other"])[0])
    study = study_of(frame.assign(y=frame["parts"] + frame["labour"]), target_scale="log")
    assert [finding.columns for finding in check_leaks(study, QUIET)] == [("parts", "labour")]


@pytest.mark.parametrize("seed", range(3))
def test_sparse_shuffled_identifiers_are_left_out_and_amounts_are_not(seed):
    random, n = np.random.default_rng(seed), 900
    columns = {
        "record": random.choice(15_000, n, replace=False),
        "batches": random.permutation(np.cumsum(random.choice([1, 2, 90], n))),
        "account": random.choice(900_000, n, replace=False) + 100_000,
        "price": random.lognormal(12, 0.5, n).round(),
        "income": random.integers(20_000, 90_000, n),
        "mileage": random.integers(9000, size=n),
        "bent": random.choice(15_000, n, replace=False),
    }
    study = study_of(pd.DataFrame(columns).assign(y=abs(columns["bent"] - 7500) / 2000 + random.normal(size=n)))
    assert unusable_columns(study) == dict.fromkeys(["record", "batches", "account"], ID_NUMBER)
    assert unusable_columns(study.changed(guesses=1)) == {}


def test_a_halo_names_its_items():
    frame, random = normal_columns(["mood"], 300)
    items = {f"q{at}": (3 + frame["mood"] + 0.7 * random.normal(size=300)).round().clip(1, 5) for at in range(8)}
    [finding] = check_halo(study_of(pd.DataFrame(items).assign(y=frame["mood"])))
    assert finding.columns == tuple(items)
    assert not list(check_halo(study_of(drivers_table())))


@pytest.mark.parametrize(
    ("effect", "offered"),
    [
        (lambda X: X.sum(axis=1), ["linear"]),
        (lambda X: np.cos(2 * X).sum(axis=1), ["boosting"]),
        (lambda X: 3.0 * (X["a"] > 0), []),
        (lambda X: 0.0, []),
    ],
)
def test_a_better_model_is_offered_only_where_there_is_one(effect, offered):
    frame, random = normal_columns(list("abcdef"), 1200)
    study = study_of(
        frame.assign(y=effect(frame) + 0.5 * random.normal(size=1200)), model="forest", max_features=0.6, trees=30
    )
    assert [finding.remedy.changes["model"] for finding in better_model(study)] == offered
    assert not better_model(study.changed(model="extra-trees"))


@pytest.mark.parametrize("keys", [["strong"], ["band"], ["colour", "strong"], ["band", "medium"]])
@pytest.mark.parametrize("rising", [True, False])
def test_a_file_that_is_merely_sorted_does_not_drift(keys, rising):
    frame = drivers_table().assign(band=lambda table: pd.qcut(table["strong"], 3, labels=list("abc")).astype(str))
    assert not list(check_drift(study_of(frame.sort_values(keys, ascending=rising)), QUIET))


def test_drift_shows_through_a_sorted_column_and_along_one_that_counts_time():
    frame = drivers_table().assign(y=lambda table: table["y"] + np.linspace(0, 5, 600))
    batches = frame.assign(y=frame["y"] + 4 * (frame["colour"] == "red")).sort_values("colour", kind="stable")
    for table in (batches, frame.assign(week=frame.index // 12), frame.assign(serial=1000 + 7 * frame.index)):
        assert [finding.title for finding in check_drift(study_of(table), QUIET)] == ["y changes down the file"]
