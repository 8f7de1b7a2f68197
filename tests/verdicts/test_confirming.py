"""Who is named as a driver, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from planted import normal_columns, study_of
from scipy.special import expit
from scipy.stats import kstest, pearsonr

from whatmatters.analysis import analyze
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.stats.additive import Additive
from whatmatters.analysis.stats.sample import Sample
from whatmatters.analysis.verdicts.confirming import confirm
from whatmatters.analysis.verdicts.effects import effects
from whatmatters.analysis.verdicts.tiers import verdicts


def confirmed(frame, **settings):
    return set(confirm(study_of(frame, **settings), QUIET, ()).confirmed)


def related(random, base, closeness):
    return closeness * base + np.sqrt(1 - closeness**2) * random.normal(size=len(base))


def test_a_family_names_the_members_that_carry_it_and_each_gets_an_effect():
    random = np.random.default_rng(0)
    mood = random.normal(size=1500)
    frame = pd.DataFrame({name: related(random, mood, 0.87) for name in ("support", "security", "backup", "films")})
    frame["y"] = frame["support"] - 0.7 * frame["security"] + 0.5 * random.normal(size=1500)
    report = analyze(frame, "y", trees=15, min_samples_leaf=10).to_dict()
    [family] = report["ranking"]
    assert (len(family["columns"]), set(family["confirmed"])) == (4, {"support", "security"})
    assert set(report["effects"]) == {"support", "security"}
    assert family["effect"] == report["effects"][family["effect"]["column"]]
    assert report["headline"] == "Support and security matter most for y"
    assert {member["name"] for member in family["members"] if member["tier"] != "none"} == {"support", "security"}


@pytest.mark.parametrize("seed", range(3))
def test_a_column_that_only_echoes_a_step_or_a_product_is_not_confirmed(seed):
    frame, random = normal_columns(["a", "b"], 3000, seed)
    step, both = (frame["a"] > 0.37) * 1.0, frame["a"] * frame["b"]
    frame = frame.assign(echo=step + random.normal(0, 0.8, 3000), mirror=both + random.normal(0, 1.5, 3000))
    assert confirmed(frame.assign(y=2 * step + frame["b"] + 0.6 * both + random.normal(size=3000))) == {"a", "b"}


def test_columns_that_act_only_together_are_confirmed():
    frame, random = normal_columns(["a", "b", "c", "d", "e"], 800)
    assert confirmed(frame.assign(y=frame["a"] * frame["b"] + random.normal(size=800))) == {"a", "b"}


def test_three_drivers_are_found_among_far_more_columns_than_rows():
    frame, random = normal_columns([f"g{index}" for index in range(400)], 150)
    y = frame[["g0", "g1", "g2"]].sum(axis=1) + 0.5 * random.normal(size=150) > 0
    assert confirmed(frame.assign(y=y)) == {"g0", "g1", "g2"}


def test_a_driver_of_one_class_among_several_is_confirmed():
    frame, random = normal_columns(["a", "b", "noise"], 900)
    y = np.where(frame["b"] + random.normal(0, 0.5, 900) > 1.6, "rare", np.where(frame["a"] > 0, "up", "down"))
    assert confirmed(frame.assign(y=y)) == {"a", "b"}


def test_a_weak_driver_is_named_where_no_row_can_be_predicted():
    frame, random = normal_columns(["age"], 12_000)
    mailed = random.random(12_000) < 0.5
    frame = frame.assign(
        mailed=mailed, y=(random.random(12_000) < 0.006 + 0.012 * mailed) * random.gamma(2, 50, 12_000)
    )
    briefing = Briefing.of(study_of(frame, min_samples_leaf=5, model="forest"))
    assert not briefing.verdicts.has_skill
    assert [(v.name, v.tier, v.share) for v in briefing.leading] == [("mailed", "high", 1)]
    assert "no_skill" not in [finding.code for finding in briefing.findings]
    assert briefing.curves[0].observed == pytest.approx(frame.groupby("mailed")["y"].mean().to_numpy()[::-1])


def test_of_two_copies_one_is_named_with_its_twin():
    frame, random = normal_columns(["celsius", "noise"], 600)
    frame = frame.assign(feels=frame["celsius"] + random.normal(0, 0.01, 600), y=frame["celsius"] + frame["noise"] * 0)
    briefing = Briefing.of(study_of(frame.assign(y=frame["y"] + random.normal(size=600))))
    [(named, [twin])] = briefing.verdicts.twins.items()
    assert {named, twin} == {"celsius", "feels"} and briefing.verdicts.confirmed == [named]
    assert any("cannot tell" in line and twin in line for line in briefing.reasons)


def test_copies_of_a_long_category_do_not_confirm_each_other():
    random = np.random.default_rng(0)
    customer = random.integers(0, 90, 800)
    copies = {
        name: [f"{name} {code}" for code in random.permutation(90)[customer]] for name in ("id", "name", "street")
    }
    y = 0.5 * random.normal(size=90)[customer] + random.normal(size=800)
    assert len(confirmed(pd.DataFrame({**copies, "y": y}), include=list(copies))) == 1


def test_nothing_is_named_in_nearly_all_tables_without_a_driver():
    named = 0
    for seed in range(40):
        frame, random = normal_columns(list("abcd"), 400, seed)
        luck = random.normal(size=400)
        frame["shop"] = pd.Categorical(random.integers(60, size=400))
        frame["rare"] = random.random(400) < 0.03
        named += bool(confirmed(frame.assign(y=[luck, luck > 1.6, np.exp(2 * luck) * (luck > 1)][seed % 3])))
    assert named <= 2


def test_a_trait_of_groups_is_not_confirmed_by_their_luck():
    named = {None: 0, "clinic": 0}
    for seed in range(8):
        frame, random = normal_columns(["age"], 1200, seed)
        clinic = np.arange(1200) // 40
        y = frame["age"] + random.normal(size=30)[clinic] + random.normal(size=1200)
        frame = frame.assign(private=clinic % 2, clinic=pd.Categorical(clinic), y=y)
        for by in named:
            named[by] += "private" in confirmed(frame, group_by=by, exclude=["clinic"])
    assert named[None] >= 3 and named["clinic"] == 0


def test_who_is_a_driver_does_not_depend_on_the_seed():
    frame, random = normal_columns(list("abcdef"), 400)
    frame["y"] = random.random(400) < expit(frame @ np.array([1, 0.45, 0.35, 0.3, 0.2, 0]))
    assert len({frozenset(verdicts(study_of(frame, seed=seed)).confirmed) for seed in range(3)}) == 1


def test_small_is_said_only_of_a_gap_that_a_pivot_table_bears_out():
    frame, random = normal_columns(["strong"], 6000)
    frame = frame.assign(idle=random.choice(["a", "b"], 6000), scarce=random.random(6000) < 0.021)
    frame["y"] = random.random(6000) < expit(frame["strong"] - 1)
    found = {verdict.name: verdict for verdict in verdicts(study_of(frame, min_samples_leaf=50)).ranking}
    assert (found["idle"].why_not, found["scarce"].why_not) == ("small", "few_rows")
    assert np.ptp(frame.groupby("idle")["y"].mean()) < found["idle"].gap_at_most[1] < 0.25 * frame["y"].mean()


def test_every_tier_follows_the_stated_rule():
    frame, random = normal_columns(list("abcde"), 300)
    ranking = verdicts(study_of(frame.assign(y=frame @ [1, 0.7, 0.55, 0.4, 0.2] + random.normal(size=300)))).leading
    parts = np.array([verdict.share for verdict in ranking]) / ranking[0].share
    assert [verdict.tier for verdict in ranking] == list(
        np.select([parts >= 0.25, parts >= 0.05], ["high", "medium"], "low")
    )


def test_the_headline_says_when_the_order_is_close():
    frame, random = normal_columns(["a", "b"], 900)
    luck = random.normal(size=900)
    headlines = [Briefing.of(study_of(frame.assign(y=frame @ [1, b] + luck))).headline for b in (1, 0.3)]
    assert ["close" in headline for headline in headlines] == [True, False]


@pytest.mark.parametrize("odds", [False, True])
def test_dropping_terms_from_a_fit_is_fitting_without_them(odds):
    frame, random = normal_columns(list("abc"), 2000)
    X = np.column_stack([frame, frame["a"] + frame["b"]])
    sample = Sample.of(study_of(frame.assign(y=random.random(2000) < expit(X[:, 0] + 0.1 * X[:, 2]))))
    quick = Additive([X], sample, odds=odds).without(np.array([False, False, True, False]))
    exact = Additive([X[:, :2]], sample, odds=odds)
    assert quick.residuals == pytest.approx(exact.residuals, abs=0.02 if odds else 1e-9)
    assert quick.gain(X[:, 2:3]).p == pytest.approx(exact.gain(X[:, 2:3]).p, rel=0.3 if odds else 1e-6)


def test_a_useless_columns_chance_is_uniform():
    frame, random = normal_columns(["a"], 500)
    fit = Additive([frame.to_numpy()], Sample.of(study_of(frame.assign(y=frame["a"] + random.normal(size=500)))))
    assert kstest([fit.gain(random.normal(size=(500, 1))).p for _ in range(300)], "uniform").pvalue > 0.01


@pytest.mark.parametrize(
    ("unit", "span", "acts", "peak"),
    [
        ("D", 1000, lambda date: date.dt.day_of_week == 5, "Saturday"),
        ("D", 4000, lambda date: date.dt.month == 7, "July"),
        ("h", 2000, lambda date: date.dt.hour == 8, "8:00–8:59"),
    ],
)
def test_a_date_that_acts_by_a_cycle_is_confirmed_and_shown_by_it(unit, span, acts, peak):
    frame, random = normal_columns(["x"], 1200)
    frame["date"] = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(span, size=1200), unit=unit)
    frame["y"] = 3 * acts(frame["date"]) + frame["x"] + random.normal(size=1200)
    effect = effects(study_of(frame))["date"]
    assert effect.bands.labels[effect.observed.mean.argmax()] == peak
    assert effect.observed.mean.max() == pytest.approx(frame["y"][acts(frame["date"])].mean())


def test_a_shape_that_only_trees_see_is_confirmed_on_unseen_rows():
    frame, random = normal_columns(["a", "b", "c", "noise"], 2500)
    odd = (frame["a"] > 0) ^ (frame["b"] > 0) ^ (frame["c"] > 0)
    judged = verdicts(study_of(frame.assign(y=odd + random.normal(0, 0.1, 2500)), min_samples_leaf=3, trees=30))
    assert set(judged.confirmed) == {"a", "b", "c"}


@pytest.mark.parametrize("rows", [15, 20, 30])
def test_an_obvious_driver_is_confirmed_on_a_few_rows(rows):
    for seed in range(4):
        frame, random = normal_columns(list("abcdef"), rows, seed)
        assert "a" in confirmed(frame.assign(y=3 * frame["a"] + 0.5 * random.normal(size=rows)))


def test_others_are_not_said_to_tell_what_a_regression_finds_to_be_a_columns_own():
    for seed in range(6):
        frame, random = normal_columns(["a"], 200, seed)
        frame["b"] = related(random, frame["a"], 0.45)
        frame["y"] = frame["a"] + 0.22 * frame["b"] + random.normal(size=200)
        rests = [each - np.polyval(np.polyfit(frame["a"], each, 1), frame["a"]) for each in (frame["b"], frame["y"])]
        assert "b" not in confirm(study_of(frame), QUIET, ()).told or pearsonr(*rests).pvalue > 0.005
