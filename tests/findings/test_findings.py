"""Each check fires on a planted fault, its remedy clears it, and clean tables stay quiet."""

import numpy as np
import pandas as pd
import pytest
from planted import as_classes, drivers_table, normal_columns, study_of

from whatmatters.analysis.checks.findings import all_findings, table_findings
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.study.dataset import dataset
from whatmatters.samples import breast_cancer, diabetes, titanic, titanic_raw


def found(study, code, among=table_findings):
    return [finding for finding in among(study) if finding.code == code]


def cleared_by_remedy(study, code, among=table_findings):
    [finding] = found(study, code, among)
    after = found(overruled(study, finding.remedy.changes), code, among)
    assert not [other for other in after if other.severity == finding.severity]
    return finding


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [False, True])
def test_a_clean_table_raises_no_warning(seed, classes):
    frame, random = drivers_table(600, seed), np.random.default_rng(seed + 100)
    frame["age"] = random.integers(18, 80, 600)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(365, size=600), unit="D")
    frame["y"] += (frame["age"] - 50) / 12
    study = study_of(as_classes(frame) if classes else frame, min_samples_leaf=None, trees=30)
    assert [finding.code for finding in all_findings(study) if finding.severity == "warning"] == []


@pytest.mark.parametrize("sample", [breast_cancer, diabetes, titanic])
def test_clean_samples_raise_no_warning_about_the_table(sample):
    assert [finding.code for finding in table_findings(sample()) if finding.severity == "warning"] == []


def test_titanics_boat_and_body_are_leaks_and_stay_in():
    leaks = {finding.columns: finding for finding in found(titanic_raw(), "leak")}
    assert list(leaks) == [("boat",), ("body",)]
    assert leaks["body",].evidence == {"rows": 121}
    assert dataset(titanic_raw()).excluded == {"name": "identifier or free text"}


def test_numbered_states_are_offered_as_a_category_and_an_amount_is_not():
    frame, random = normal_columns(["x"], 600)
    numbers = random.integers(11, 50, 600)
    frame["y"] = frame["x"] + random.normal(size=50)[numbers]
    assert cleared_by_remedy(study_of(frame.assign(home_state=numbers)), "likely_codes").columns == ("home_state",)
    assert not found(study_of(frame.assign(state_tax=numbers, store=numbers + frame["x"])), "likely_codes")


def test_a_question_that_early_waves_lacked_is_named_only_if_its_later_blanks_mean_more():
    frame, random = normal_columns(["x", "first_birth"], 1200)
    frame["year"], childless = random.integers(2000, 2006, 1200), random.random(1200) < 0.3
    frame["first_birth"] = frame["first_birth"].mask(childless | (frame["year"] < 2003))
    finding = cleared_by_remedy(study_of(frame.assign(y=frame["x"] - 3 * childless)), "unrecorded")
    assert finding.columns == ("first_birth", "year")
    assert not found(study_of(frame.assign(y=frame["x"] + frame["year"])), "unrecorded")


@pytest.mark.parametrize("seed", range(3))
def test_the_log_of_a_target_with_a_huge_value_is_a_leak(seed):
    frame, random = normal_columns(["x", "log_pay"], 120, seed)
    frame.loc[::12, "log_pay"] += random.exponential(2, 10)
    study = study_of(frame.assign(y=np.exp(frame["log_pay"])), target_scale="plain")
    assert [finding.columns for finding in found(study, "leak")] == [("log_pay",)]


def test_gaps_can_leak():
    frame = as_classes(drivers_table())
    frame["refund"] = frame["noise"].where(frame["y"] == "yes")
    assert cleared_by_remedy(study_of(frame), "leak").columns == ("refund",)


def test_a_band_of_the_target_is_a_leak_but_a_driver_whose_groups_overlap_is_not():
    random = np.random.default_rng(0)
    twin = random.random(400) < 0.1
    weight = (7 - 2 * twin + random.normal(size=400)).round(1)
    frame = pd.DataFrame({"twin": twin, "band": np.where(weight <= 5.5, "low", "not low"), "y": weight})
    assert [leak.columns for leak in found(study_of(frame), "leak")] == [("band",)]


@pytest.mark.parametrize("seed", range(8))
def test_a_cut_that_parts_the_classes_is_a_leak_however_few_rows_are_held_out(seed):
    days = np.r_[np.arange(30) ** 1.5, np.full(20, 182)]
    frame = pd.DataFrame({"clean": days, "y": np.where(days < 182, "yes", "no")})
    assert [leak.columns for leak in found(study_of(frame, seed=seed), "leak")] == [("clean",)]


def test_a_sum_can_leak():
    frame, _ = normal_columns(["a", "b", "c", "other"])
    frame["y"] = frame["a"] + frame["b"] + 0.05 * frame["c"]
    assert cleared_by_remedy(study_of(frame), "leak").columns == ("a", "b", "c")


def test_two_honest_measurements_that_separate_classes_are_no_leak():
    frame, _ = normal_columns(["length", "depth"])
    assert not found(study_of(frame.assign(y=frame["length"] > frame["depth"])), "leak")


def test_an_identifier_can_be_put_back():
    assert cleared_by_remedy(study_of(drivers_table().assign(n=range(600))), "identifier").columns == ("n",)


def test_rows_set_aside_are_counted():
    frame = as_classes(drivers_table())
    frame.loc[:6, "y"] = [None] * 5 + ["lone", "other"]
    study = study_of(frame)
    assert found(study, "missing_target")[0].evidence == {"rows": 5}
    assert found(study, "rare_class")[0].evidence == {"rows": 2}
    assert len(dataset(study).rows) == 593
    infinite = drivers_table().assign(y=lambda table: table["y"].mask(table.index < 3, np.inf))
    assert found(study_of(infinite), "missing_target")[0].evidence == {"rows": 3}


def test_copied_rows_are_found_but_chance_matches_are_not():
    frame = drivers_table()
    study = study_of(pd.concat([frame, frame.head(200)]).sample(frac=1, random_state=0).assign(n=range(800)))
    cleared_by_remedy(study, "duplicate_rows")
    assert len(dataset(study.changed(drop_duplicates=True)).rows) == 600
    assert not found(study_of(frame[["strong", "medium", "y"]] > 0), "duplicate_rows")


@pytest.mark.parametrize("spell", [lambda who: who + 500, lambda who: np.char.add("c", who.astype(str))])
@pytest.mark.parametrize("left_out", [[], ["who"]])
def test_repeated_entities_call_for_a_group_split(spell, left_out):
    frame, random = normal_columns(["x"], 800)
    who = random.integers(100, size=800)
    frame = frame.assign(who=spell(who), y=frame["x"] + random.normal(size=100)[who] + 0.5 * random.normal(size=800))
    frame["habit"] = random.normal(size=100)[who] + 0.3 * random.normal(size=800)
    finding = cleared_by_remedy(study_of(frame, exclude=left_out), "repeated_entity")
    assert (finding.columns, finding.severity) == (("who",), "warning")


def test_ids_given_out_in_order_of_size_are_an_entity_and_an_age_with_its_bands_is_none():
    frame, random = normal_columns(["x"], 800)
    who = random.integers(100, size=800)
    frame = frame.assign(who=who, father=who // 4, y=who / 30 + frame["x"] + random.normal(size=800))
    assert not found(study_of(frame.assign(born=2000 - who)), "repeated_entity")
    with_facts = frame.assign(children=random.integers(1, 9, 100)[who])
    assert cleared_by_remedy(study_of(with_facts), "repeated_entity").columns == ("who",)


def test_a_measurement_with_popular_values_is_no_entity():
    frame, random = normal_columns(["x"], 1200)
    width = random.integers(20, 130, 1200)
    assert not found(
        study_of(frame.assign(width=width, y=width / 30 + random.normal(size=130)[width] + frame["x"])),
        "repeated_entity",
    )


def test_drift_is_a_warning_with_dates_and_a_note_without():
    frame = drivers_table()
    frame["y"] += np.linspace(0, 4, 600)
    assert cleared_by_remedy(study_of(frame), "drift").severity == "note"
    dated = frame.assign(day=pd.date_range("2022-01-01", periods=600)).sample(frac=1, random_state=0)
    finding = cleared_by_remedy(study_of(dated), "drift")
    assert (finding.severity, finding.remedy.changes) == ("warning", {"time_by": "day"})


def test_small_samples():
    assert found(study_of(drivers_table(40)), "small_sample")[0].evidence == {"rows": 40}
    frame = drivers_table()
    assert found(study_of(frame.assign(y=frame["y"].rank() <= 12)), "small_sample")[0].evidence == {"rows": 12}


def test_accuracy_hides_a_rare_outcome():
    frame = drivers_table()
    study = study_of(frame.assign(y=frame["y"].rank() <= 36), metric="accuracy")
    assert cleared_by_remedy(study, "imbalance", all_findings).evidence == {"share": 0.06}


def test_overfitting_is_cured_by_the_recommended_leaf():
    assert cleared_by_remedy(titanic().changed(trees=30), "overfit", all_findings).severity == "warning"


@pytest.mark.parametrize("seed", range(8))
def test_a_copy_of_a_long_tailed_target_is_a_leak(seed):
    frame, random = normal_columns(["noise"], 400, seed)
    y = random.lognormal(0, 1.5, 400)
    assert found(study_of(frame.assign(euros=0.92 * y, y=y)), "leak")[0].columns == ("euros",)


def test_a_relabelled_target_with_many_small_classes_is_a_leak():
    frame, random = normal_columns(["noise"], 400)
    y = random.permutation(400) % 40
    study = study_of(frame.assign(code=[f"k{7 * label % 40}" for label in y], y=[f"c{label}" for label in y]))
    assert found(study, "leak")[0].columns == ("code",)
    assert found(study.changed(categories="codes"), "rare_levels")[0].columns == ("code",)


def test_an_amount_that_is_zero_when_absent_can_leak():
    frame = as_classes(drivers_table())
    frame["refund"] = frame["noise"].abs().where((frame["y"] == "yes") & (frame["medium"] > 0.5), 0)
    assert "refund is not 0" in cleared_by_remedy(study_of(frame), "leak").message


def test_drivers_that_resemble_identifiers_are_kept_or_warned_of():
    random = np.random.default_rng(0)
    area = np.sort(random.choice(np.arange(500, 3500), 300, replace=False))
    budget, account = random.integers(10**6, 9 * 10**6, (2, 300))
    y = area / 1000 + budget / 2e6 + random.normal(size=300)
    study = study_of(
        pd.DataFrame({"area": area, "budget": budget, "account": account, "year": range(1700, 2000), "y": y})
    )
    assert dataset(study).real_columns == ("area", "budget")
    assert {f.columns: f.severity for f in found(study, "identifier")} == {("year",): "warning", ("account",): "note"}


def test_a_small_panel_calls_for_a_group_split():
    random, who = np.random.default_rng(0), np.repeat(np.arange(40), 8)
    y = random.normal(size=40)[who] + 0.3 * random.normal(size=320)
    frame = pd.DataFrame({"patient": [f"p{index}" for index in who], "age": random.normal(50, 9, 40)[who], "y": y})
    assert cleared_by_remedy(study_of(frame), "repeated_entity").severity == "warning"


def test_survey_answers_that_match_and_dates_of_birth_are_no_warning():
    frame, random = normal_columns(["mood"], 400)
    answers = {name: (frame["mood"] + 0.7 * random.normal(size=400)).round().clip(-2, 2) for name in "abcdy"}
    born = pd.Timestamp("1970-01-01") + pd.to_timedelta((frame["mood"] * 5000).round(), unit="D")
    assert not found(study_of(pd.DataFrame(answers)), "duplicate_rows")
    assert [f.severity for f in found(study_of(pd.DataFrame({**answers, "born": born})), "drift")] == ["note"]
