"""The four follow-up questions, against planted truths, pivot tables and plain least squares."""

import numpy as np
import pandas as pd
import pytest
from planted import normal_columns, study_of
from scipy.special import expit
from scipy.stats import kstest
from sklearn.linear_model import LogisticRegression

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.explore.changes.change import between_periods
from whatmatters.analysis.explore.changes.periods import periods_of
from whatmatters.analysis.explore.enough import _worth, keeping_only, short_list
from whatmatters.analysis.explore.interactions import interactions_among
from whatmatters.analysis.explore.opposites import opposites
from whatmatters.analysis.explore.questions import about_short_list, about_tables, asked, attempt, with_follow_up
from whatmatters.analysis.explore.segments import segment_rows, segments, suggested_columns
from whatmatters.analysis.running.run import QUIET, Cancelled, Run
from whatmatters.analysis.stats.additive import Additive
from whatmatters.analysis.stats.sample import Sample
from whatmatters.analysis.study.column_edits import with_columns
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.prepared import refit_splits
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.comparison import compare
from whatmatters.analysis.verdicts.tiers import verdicts
from whatmatters.samples import SAMPLES


def pairs_in(study):
    found = interactions_among(study, QUIET, dataset(study).real_columns)
    return {frozenset(pair.names): pair for pair in found.pairs}


def change_between(earlier, later, **settings):
    _, study, args = about_tables(study_of(later, **settings), table_from_frame(earlier))
    return attempt(study, QUIET, *args)


def two_regions(rows=900):
    """A unit of `cut` adds 2 in the east and takes away 1 in the west. A third region has 12 rows."""
    frame, random = normal_columns(["cut", "age", "noise"], rows, 3)
    frame["region"] = np.where(frame.index < 12, "isle", random.choice(["east", "west"], rows))
    frame["y"] = np.where(frame["region"] == "east", 2, -1) * frame["cut"] + frame["age"] + random.normal(size=rows)
    return frame


def period(seed, price=-2.0, wait=0.0, care=1.0, rows=900):
    frame, random = normal_columns(["price", "wait", "care", "style", "noise"], rows, seed)
    frame["wait"] += wait
    effects = price * frame["price"] - 2 * frame["wait"] + care * frame["care"] + frame["style"]
    return frame.assign(y=50 + effects + random.normal(size=rows))


def test_the_additive_model_is_weighted_least_squares_or_logistic_regression():
    frame, random = normal_columns("ab", 400)
    frame = frame.assign(w=random.uniform(0.2, 3, 400), y=random.random(400) < expit(frame["a"] - frame["b"]))
    sample, X = Sample.of(study_of(frame, weight_by="w")), frame[["a", "b"]].to_numpy()
    root = np.sqrt(sample.weights)
    slopes = np.linalg.lstsq(np.c_[np.ones(400), X] * root[:, None], sample.y * root)[0]
    assert Additive([X], sample).slopes == pytest.approx(slopes[1:])
    assert Additive([X[:, :1]], sample).gain(X[:, 1:]).slopes == pytest.approx(slopes[2:])
    chances = LogisticRegression(C=1e6).fit(X, sample.y, sample.weights).predict_proba(X)[:, 1]
    assert Additive([X], sample, odds=True).residuals == pytest.approx(sample.y - chances, abs=0.005)


@pytest.mark.parametrize("trouble", ["uneven noise", "weights", "groups"])
def test_useless_terms_pass_no_more_often_than_they_should(trouble):
    frame, random = normal_columns("xy", 600)
    shop = random.integers(40, size=600)
    settings = {"weights": {"weight_by": "w"}, "groups": {"group_by": "shop"}}.get(trouble, {})
    sample = Sample.of(study_of(frame.assign(w=np.exp(frame["x"]), shop=shop), **settings))
    chances = []
    for _ in range(200):
        terms, noise = random.normal(size=(600, 3)), random.normal(size=600)
        if trouble == "groups":
            terms, noise = terms[shop], noise + random.normal(size=40)[shop]
        y = noise * (np.abs(terms[:, 0]) if trouble == "uneven noise" else 1)
        chances.append(Additive([], Sample(**{**vars(sample), "y": y})).gain(terms).p)
    assert np.mean(np.less(chances, 0.05)) < 0.08
    assert kstest(chances, "uniform").statistic < 0.2


def test_a_planted_pair_is_found_alone_with_its_strength_and_a_pivot_table():
    frame = two_regions().query("region != 'isle'").reset_index(drop=True)
    frame["twin"] = frame["cut"] + 0.6 * np.random.default_rng(0).normal(size=len(frame))
    [(names, pair)] = pairs_in(study_of(frame)).items()
    assert names == {"cut", "region"}
    assert pair.strength.low < 1.5**2 / frame["y"].var() < pair.strength.high + 0.02
    assert pair.pivot.rows.sum() == len(frame)
    assert (pair.pivot.mean * pair.pivot.rows).sum(axis=1) == pytest.approx(frame.groupby("region")["y"].sum())


def test_on_titanic_sex_works_with_class():
    study = SAMPLES["titanic"].study()
    seen = pairs_in(study)[frozenset(["sex", "pclass"])].pivot
    expected = study.table.frame.pivot_table("survived", seen.by, seen.column, observed=True)
    assert seen.mean == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("scale", ["plain", "odds", "chances", "log"])
def test_effects_that_add_up_show_no_pair(scale):
    frame, random = normal_columns("abcd", 4000, 5)
    frame = frame.add(1.3 * random.normal(size=4000), axis=0) / 1.6
    total = frame["a"] - frame["b"] + frame["c"] ** 2 + 1.5 * (frame["d"] > 0.4)
    y = {
        "plain": total + random.normal(size=4000),
        "odds": random.random(4000) < expit(1.5 * total - 3),
        "chances": random.random(4000) < 0.02 + 0.48 * expit(3 * frame[["a", "b"]]).sum(axis=1),
        "log": np.exp(total + random.normal(size=4000)),
    }[scale]
    assert not pairs_in(study_of(frame.assign(y=y)))


def test_segments_give_each_its_own_ranking_and_direction_and_say_which_is_too_small():
    frame = two_regions()
    study = study_of(frame)
    found = segments(study, QUIET, "region")
    east, isle, west = found.segments
    assert {each.name: each.rows for each in found.segments} == frame["region"].value_counts().to_dict()
    assert isle.verdicts is None and "under 50 rows" in isle.why_not
    assert (east.pushes["cut"].way, west.pushes["cut"].way) == ("up", "down")
    assert east.verdict("cut").share == pytest.approx(0.8, abs=0.1)
    assert west.verdict("cut").share == pytest.approx(0.5, abs=0.15)
    assert [(each.driver, bool(each.opposite)) for each in found.differences if each.in_effect] == [("cut", True)]
    assert suggested_columns(study)[0] == "region"
    assert opposites(study)["cut"].ways == ("up", "down")


def test_bands_of_a_number_hold_every_row_and_a_curve_is_no_difference_between_them():
    frame, random = normal_columns(["a", "b"], 700)
    frame["near"] = (frame["a"] + 0.7 * random.normal(size=700)).mask(frame.index < 20)
    study = study_of(frame.assign(y=frame["a"] ** 2 + frame["b"] + 0.5 * random.normal(size=700)))
    found = segments(study, QUIET, "near")
    assert [bool(each.verdicts) for each in found.segments] == [True, True, True, False]
    assert sum(each.rows for each in found.segments) == 700
    assert not [each for each in found.differences if each.in_effect]
    assert not opposites(study)


@pytest.mark.parametrize(("by", "message"), [("y", "is the target"), ("regoin", "region"), ("flat", "same value")])
def test_a_column_that_makes_no_segments_is_refused(by, message):
    with pytest.raises(InputError, match=message):
        segment_rows(study_of(two_regions(100).assign(flat="x")), QUIET, by)


def test_the_short_list_holds_the_true_drivers_and_can_be_kept():
    frame, random = normal_columns("abcdefgh", 600)
    study = study_of(frame.assign(y=2 * frame["c"] - 1.3 * frame["f"] + random.normal(size=600)))
    found = short_list(study)
    assert found.names == ["c", "f"]
    assert found.enough.skill.value == pytest.approx(5.69 / 6.69, abs=0.06)
    assert [length.kept for length in found.lengths] == [1, 2, 3, 4, 8]
    assert dataset(keeping_only(study, found)).real_columns == ("c", "f")


def test_keeping_the_short_list_keeps_its_promise_its_leaf_size_and_its_comparison():
    frame, random = normal_columns("abcde", 400)
    study = study_of(frame.assign(y=2 * frame["c"] - frame["a"] + random.normal(size=400)), min_samples_leaf=None)
    found = short_list(study)
    kept = keeping_only(study, found)
    assert (verdicts(kept).skill, verdicts(study).skill) == pytest.approx((found.promised.value, found.whole.value))
    assert kept.settings.min_samples_leaf == verdicts(study).leaf
    _, about, args = about_short_list(kept)
    assert attempt(about, QUIET, *args) == found and len(found.order) == 5
    assert about_short_list(with_columns(kept, {"b": True})).study.settings.exclude == ("d", "e")


def test_a_column_that_shines_only_on_held_out_rows_does_not_lift_the_short_list():
    """With the outcome of one refit's held-out rows changed, that refit orders the drivers as before."""

    frame, random = normal_columns("abc", 200)
    study = study_of(frame.assign(y=frame["a"] + random.normal(size=200)))
    held_out = frame.index.isin(refit_splits(study)[0].test)
    rigged = study_of(study.table.frame.assign(y=lambda table: table["y"].mask(held_out, 3 * table["c"])))
    assert _worth(rigged)[0] == pytest.approx(_worth(study)[0])
    assert _worth(rigged)[1:, 2].mean() > _worth(study)[1:, 2].mean() + 0.1


def test_a_family_is_not_set_against_its_own_member():
    frame, random = normal_columns("abc", 300)
    study = study_of(frame.assign(y=frame["a"] + frame["c"] + random.normal(size=300)), families={"Pair": ["a", "b"]})
    for sides in (("Pair", "a"), ("a", "Pair")):
        found = compare(study, QUIET, *sides)
        assert (found.winner, found.answer) == (None, "a is part of Pair.")


def test_a_change_is_parted_into_mix_and_effects_and_odd_columns_are_named():
    earlier = period(1).assign(fax=np.arange(900) % 3, day=pd.date_range("2020-01-01", periods=900))
    later = period(2, price=2, wait=0.5, care=2.5).assign(app=earlier["fax"], day=earlier["day"] + pd.Timedelta("900D"))
    found = change_between(earlier, later)
    by_name = {driver.name: driver for driver in found.drivers}
    assert (found.before, found.after) == pytest.approx((earlier["y"].mean(), later["y"].mean()))
    assert by_name["wait"].mix.value == pytest.approx(-2 * (later["wait"].mean() - earlier["wait"].mean()), abs=0.08)
    assert [name for name, driver in by_name.items() if driver.clear] == ["wait"]
    assert by_name["wait"].move[2:] == pytest.approx((earlier["wait"].mean(), later["wait"].mean()))
    effects = {name: driver.effect for name, driver in by_name.items() if driver.effect != "same"}
    assert effects == {"price": "reversed", "care": "stronger"}
    assert sum(driver.mix.value for driver in found.drivers) + found.rest.value == pytest.approx(found.total.value)
    assert found.columns[:3] == (("app",), ("fax",), ("day",))
    assert {d.name: d.effect for d in change_between(period(1), period(2, care=0)).drivers}["care"] == "weaker"


def test_two_samples_of_one_population_show_no_change():
    frame = pd.concat([period(seed, rows=200).assign(wave=seed) for seed in range(12)], ignore_index=True)
    study = study_of(frame)
    assert sum(between_periods(study, QUIET, "wave", (str(at), str(at + 1))).found for at in range(11)) <= 1


def test_a_change_follows_weights_new_levels_and_a_log_scale():
    def sales(seed, plans):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame({"plan": random.choice(plans, 1500), "w": random.uniform(0.5, 2, 1500) * seed})
        return frame.assign(y=np.exp(3 + (frame["plan"] != "basic") + 0.3 * random.normal(size=1500)))

    earlier, later = sales(1, ["basic", "basic", "old"]), sales(9, ["basic", "new", "plus"])
    found = change_between(earlier, later, weight_by="w", target_scale="log")
    assert [found.before, found.after] == pytest.approx([np.average(t["y"], weights=t["w"]) for t in (earlier, later)])
    assert found.drivers[0].mix.value == pytest.approx(found.total.value, rel=0.15)


def test_an_earlier_table_that_cannot_be_compared_says_why():
    later = period(2, rows=100)
    assert 'no column "y"' in change_between(later.rename(columns={"y": "Y"}), later).why
    assert "another kind" in change_between(later.assign(y=["low", "high"] * 50), later).why
    assert "At least 30" in change_between(later.head(12), later).why
    assert "none of the columns" in change_between(later[["y"]], later).why
    assert not change_between(later, later, drop_duplicates=True).found


def test_dates_make_calendar_periods_of_which_the_last_two_are_compared():
    frame = period(1, rows=540).assign(day=pd.date_range("2024-01-01", periods=270).repeat(2))
    study, quarter = study_of(frame), frame["day"].dt.quarter
    assert {"2024 Q1", "2024-02"} < periods_of(study, QUIET, "day").members.keys()
    found = between_periods(study, QUIET, "day", ())
    assert found.labels == ("2024 Q2", "2024 Q3")
    assert [found.before, found.after] == pytest.approx(frame.groupby(quarter)["y"].mean()[[2, 3]].tolist())
    assert (
        periods_of(study_of(frame.assign(day=frame["day"] - pd.Timedelta("20D"))), QUIET, "day").usual[0] == "2024 Q2"
    )
    for periods, message in ((("2024 Q1", "2024-02"), "share rows"), (("2023", "2024 Q1"), "no period")):
        with pytest.raises(InputError, match=message):
            between_periods(study, QUIET, "day", periods)


def test_each_question_reports_progress_and_can_be_stopped():
    study = study_of(two_regions(300), segment_by="region", follow_up=True, period_by="region", seed=5)
    opposites(study)

    def stop(fraction, label):
        raise Cancelled

    assert [question.topic for question in asked(with_follow_up(study, "interactions", False))] == [
        "segments", "short_list", "change",
    ]  # fmt: skip
    for _, about, args in asked(study):
        with pytest.raises(Cancelled):
            attempt(about, Run(stop), *args)


def test_opposite_ways_are_claimed_only_where_a_pivot_table_shows_them():
    frame, random = normal_columns(["cut", "size"], 2000)
    frame["region"] = np.where(frame.index % 2, "north", "south")
    frame["size"] = 0.5 * frame["cut"] + 0.87 * frame["size"]
    own = np.where(frame["region"] == "north", 1, -1) * frame["cut"] + random.normal(0, 0.5, 2000)
    hidden = frame.assign(y=own + 4 * frame["size"])
    assert (hidden.groupby("region").apply(lambda part: part["cut"].corr(part["y"])) > 0.2).all()
    assert "cut" not in opposites(study_of(hidden))
    assert "cut" in opposites(study_of(frame.assign(y=own)))
    [difference] = [each for each in segments(study_of(hidden), QUIET, "region").differences if each.in_effect]
    assert (difference.driver, difference.opposite) == ("cut", None)
