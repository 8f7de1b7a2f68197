"""An exposure or a duration, against planted truths, SciPy's Kaplan-Meier and sums in pandas."""

import json

import numpy as np
import pandas as pd
import pytest
from claim_checks import kinds_borne_out
from page_driving import menu, press, study_in
from page_driving import open_app as open_app
from planted import QUICK, study_of
from scipy.stats import CensoredData, ecdf

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.checks.likely_at_risk import check_likely_at_risk
from whatmatters.analysis.explore.changes.change import between_tables
from whatmatters.analysis.explore.changes.periods import Stacked
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.stats.survival import chances_by
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.renaming import with_new_names
from whatmatters.analysis.study.starting import validated
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.study.time_at_risk.at_risk_edits import with_duration
from whatmatters.analysis.study.time_at_risk.time_units import per_unit
from whatmatters.analysis.study.time_at_risk.watch import Watch
from whatmatters.analysis.tables import table_from_frame
from whatmatters.cli import main

FAST = {**QUICK, "min_samples_leaf": 60, "trees": 8}


def policies(rows=4000):
    """The young claim three times as often. A bonus goes with longer cover, and with nothing else."""
    random = np.random.default_rng(0)
    bonus, young = random.integers(1, 8, rows), random.integers(2, size=rows)
    years = random.gamma(2, 0.2 * bonus).round(2) + 0.01
    claims = random.poisson(0.05 * 3.0**young * years)
    return pd.DataFrame({"bonus": bonus, "young": young, "years": years, "claims": claims})


def subscriptions(rows=2000, seed=0, longest=(18, 48)):
    """Within 12 months, 53% on a monthly plan leave and 26% of the rest. Those with the app are only watched less."""
    random = np.random.default_rng(seed)
    monthly, app = random.integers(2, size=(2, rows))
    lasts, watched = random.exponential(40 / 2.5**monthly), random.uniform(1, np.where(app, *longest))
    months = np.minimum(lasts, watched).round(1)
    return pd.DataFrame({"monthly": monthly, "app": app, "months": months, "left": (lasts < watched) * 1})


def kaplan_meier(times, happened, at):
    return ecdf(CensoredData.right_censored(np.asarray(times), ~np.asarray(happened, bool))).cdf.evaluate(at)


def weighted_chance(study, chosen):
    data = dataset(study)
    rows = data.rows[np.asarray(chosen)[data.rows]]
    return data.outcome.mean(rows, data.outcome.values[rows])


def tiers(report):
    return {entry["name"]: entry["tier"] for entry in report["ranking"]}


def test_a_rate_is_a_sum_over_a_sum_and_longer_cover_is_no_driver():
    frame = policies()
    result = analyze(frame, "claims", exposure="years", who=True, **FAST)
    report, sums = result.to_dict(), frame.groupby("young").sum()
    assert tiers(report) == {"young": "high", "bonus": "none"}
    assert report["headline"].endswith("claims per year")
    bands = report["effects"]["young"]["bands"]
    assert [band["observed"] for band in bands] == pytest.approx(list(sums["claims"] / sums["years"]))
    assert all(band["low"] < rate < band["high"] for band, rate in zip(bands, (0.05, 0.15), strict=True))
    assert {"extremes", "size", "group"} <= kinds_borne_out(result.briefing)
    assert "typical_miss" not in kinds_borne_out(result.briefing)


def test_the_chance_in_time_is_kaplan_and_meiers_and_a_short_watch_does_not_protect():
    frame = subscriptions(seed=1)
    result = analyze(frame, "left", duration="months", who=True, **FAST)
    report = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert tiers(report) == {"monthly": "high", "app": "none"}
    assert report["horizon"] == 12 and report["headline"].endswith("left within 12 months")
    assert report["overall"] == pytest.approx(kaplan_meier(frame["months"], frame["left"], 12))
    for band, truth in zip(report["effects"]["monthly"]["bands"], (0.259, 0.528), strict=True):
        rows = frame[frame["monthly"] == int(band["label"])]
        assert band["rows"] == len(rows) and band["low"] < truth < band["high"]
        points = pd.DataFrame(report["over_time"]["monthly"]).query("label == @band['label']").set_index("time")
        assert list(points["observed"]) == pytest.approx(kaplan_meier(rows["months"], rows["left"], points.index))
        assert band["observed"] == pytest.approx(points["observed"][12])
    assert {"overall", "extremes", "over_time", "group"} <= kinds_borne_out(result.briefing)


def test_a_segment_has_its_kaplan_meier_figure_and_one_of_newcomers_has_none():
    frame = subscriptions(900).assign(plan=lambda frame: np.where(frame["app"], "app", "web"))
    frame.loc[frame.query("months < 6").index[:30], "plan"] = "new"
    result = analyze(frame.drop(columns="app"), "left", duration="months", horizon=12, segment_by="plan", **FAST)
    found = {each.name: (each.rows, each.average.value) for each in result.briefing.answers["segments"].segments}
    for name, rows in frame[frame["plan"] != "new"].groupby("plan"):
        assert found.pop(name) == pytest.approx((len(rows), float(kaplan_meier(rows["months"], rows["left"], 12))))
    assert not found and "segment_averages" in kinds_borne_out(result.briefing)


@pytest.mark.parametrize("seed", range(5))
def test_with_ties_the_weights_give_kaplan_meier_and_a_weight_counts_as_copies(seed):
    frame = subscriptions(300, seed).assign(months=lambda frame: frame["months"] // 2, app=0, monthly=1)
    frame["same"], frame["weight"] = np.arange(300) == 0, np.random.default_rng(seed).integers(1, 4, 300)
    study, copies = (
        study_of(frame, "left", duration="months", horizon=5),
        frame.loc[frame.index.repeat(frame["weight"])],
    )
    everyone, exclude = np.ones(300, bool), ["weight"]
    plain, weighted = study.changed(exclude=exclude), study.changed(weight_by="weight")
    assert weighted_chance(plain, everyone) == pytest.approx(kaplan_meier(frame["months"], frame["left"], 5))
    assert weighted_chance(weighted, everyone) == pytest.approx(kaplan_meier(copies["months"], copies["left"], 5))


def test_an_interval_is_as_wide_as_greenwoods_and_wider_where_rows_are_copies():
    frame = subscriptions(1000)
    times, happened = frame["months"].to_numpy(), frame["left"].to_numpy(bool)
    watch, twice = Watch(np.arange(1000), times, happened, np.ones(1000)), np.repeat(np.arange(1000), 2)
    ends = ecdf(CensoredData.right_censored(times, ~happened)).cdf.confidence_interval()
    for [found] in (chances_by(watch, [12], None), chances_by(watch.at(twice), [12], twice)):
        assert found[1:] == pytest.approx([float(end.evaluate(12)) for end in ends], abs=0.002)


def test_newcomers_have_no_figure_even_if_the_last_of_them_had_the_event():
    def chance(happened):
        return chances_by(Watch(np.arange(10), np.arange(10.0), happened, np.ones(10)), [12], None)[0].value

    assert np.isnan(chance(np.arange(10) == 9)) and np.isnan(chance(np.arange(10) < 9))
    assert chance(np.arange(10) > 0) == 1


def test_a_watch_that_depends_on_the_columns_leaves_their_chance_level():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"start": random.uniform(0, 36, 8000), "restless": random.normal(size=8000)})
    lasts = random.exponential(30, 8000)
    watched = np.minimum(36 - frame["start"], random.exponential(25 / np.exp(0.8 * frame["restless"])))
    frame = frame.assign(months=np.minimum(lasts, watched), left=lasts < watched)
    study = study_of(frame, "left", duration="months", horizon=12)
    for chosen in (frame["start"] > 18, frame["start"] < 6, frame["restless"] > 0.5, frame["restless"] < -0.5):
        assert weighted_chance(study, chosen) == pytest.approx(1 - np.exp(-12 / 30), abs=0.04)
    [finding] = [each for each in table_findings(study) if each.code == "short_watch"]
    assert finding.evidence["rows"] == pytest.approx((frame["start"] > 24).sum(), rel=0.1)
    # The start is no driver where it splits the rows, and still tells who was watched.
    assert weighted_chance(study.changed(time_by="start"), frame["start"] > 18) == pytest.approx(0.33, abs=0.04)


def test_a_later_file_that_was_watched_less_has_not_changed():
    earlier, later = (table_from_frame(subscriptions(1500, seed, (most, most))) for seed, most in ((1, 60), (2, 16)))
    settings = study_of(later.frame, "left", duration="months", horizon=12, **FAST).settings
    assert not between_tables(Study(Stacked(earlier, later), settings), QUIET, ("before", "now")).clear
    lacking = table_from_frame(earlier.frame.drop(columns="months"))
    with pytest.raises(InputError, match='no numbers in "months"'):
        between_tables(Study(Stacked(lacking, later), settings), QUIET, ("before", "now"))


def test_what_is_known_only_later_is_named_and_does_not_move_the_weights():
    frame = subscriptions()
    frame = frame.assign(paid=frame["months"] * (20 + frame["app"]), reason=np.where(frame["left"], "price", "none"))
    study = study_of(frame, "left", duration="months")
    assert [each.columns for each in table_findings(study) if each.code == "known_later"] == [("reason",), ("paid",)]
    without = dataset(study.changed(exclude=["paid", "reason"])).outcome
    assert dataset(study).outcome.weights == pytest.approx(without.weights)


@pytest.mark.parametrize(
    ("name", "ends", "chosen", "event"),
    [
        ("status", (1, 2), None, "2"),
        ("status", ("Stayed", "Left"), None, "Left"),
        ("status", ("censored", "broke"), None, "broke"),
        ("censored", (1, 0), None, "0"),
        ("code", ("b", "a"), "a", "a"),
    ],
)
def test_the_event_is_told_by_its_words_or_chosen(name, ends, chosen, event):
    frame = subscriptions(300)
    frame[name] = frame.pop("left").map(dict(enumerate(ends)))
    outcome = dataset(study_of(frame, name, duration="months", class_of_interest=chosen)).outcome
    assert outcome.classes[outcome.class_index(None)] == event


def test_another_way_to_end_only_ends_the_watch():
    frame = subscriptions(600).assign(left=lambda frame: frame["left"] * (1 + (frame.index % 3 == 0)))
    study = study_of(frame, "left", duration="months", horizon=12)
    with pytest.raises(InputError, match=r"has 3 values: 0, 1 and 2. Choose the one that is the event"):
        dataset(study)
    newcomers = frame.assign(months=frame["months"] + 9 * (frame["left"] > 0))
    assert with_duration(study_of(newcomers, "left"), "months").settings.event != "0"
    for event in (1, 2):
        [found] = chances_by(dataset(study.changed(class_of_interest=event)).outcome.watch, [12], None)
        assert found.value == pytest.approx(kaplan_meier(frame["months"], frame["left"] == event, 12))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"duration": "minus"}, 'cannot be negative, and "minus" is −1 in row 3'),
        ({"exposure": "minus"}, "exposure cannot be negative"),
        ({"exposure": "zero"}, "No row has a value above zero"),
        ({"duration": "day"}, "holds dates"),
        ({"duration": "month"}, 'Did you mean "months"'),
        ({"duration": "left"}, "is the target"),
        ({"duration": "months", "horizon": 99}, "No row went without the event until 99.*such as 12"),
        ({"duration": "months", "horizon": 1e-6}, "Choose a longer horizon"),
        ({"duration": "months", "horizon": -1}, "above zero"),
        ({"duration": "months", "class_of_interest": "gone"}, 'is never "gone"'),
        ({"duration": "months", "time_by": "months"}, "cannot also split"),
        ({"duration": "months", "task": "regression"}, "clear the duration"),
        ({"duration": "months", "exposure": "app"}, "not both"),
        ({"exposure": "months", "weight_by": "months"}, "cannot also weigh"),
        ({"exposure": "months", "target_scale": "log"}, "no log scale"),
        ({"duration": "months", "segment_by": "months"}, "follows from the event"),
        ({"horizon": 12}, "needs a duration"),
    ],
)
def test_bad_input_gets_a_clear_message(settings, message):
    frame = subscriptions(300).assign(minus=np.r_[1, 1, -1, np.ones(297)], zero=0, day=pd.Timestamp("2024-01-01"))
    with pytest.raises(InputError, match=message):
        analyze(frame, "left", **settings)


def test_rows_without_a_time_at_risk_are_set_aside_and_counted():
    frame = policies(500)
    frame.loc[:3, ["years", "claims"]] = [[0, 0], [0, 2], [np.nan, 0], [np.inf, 0]]
    study = study_of(frame, "claims", exposure="years")
    [found] = [each for each in table_findings(study) if each.code.startswith("missing")]
    assert (found.severity, found.evidence["rows"], len(dataset(study).rows)) == ("warning", 4, 496)
    assert "such as 2 in row 2" in found.message
    frame = subscriptions(500).assign(months=lambda frame: frame["months"].where(frame["left"] | (frame.index > 20)))
    [found] = [each for each in table_findings(study_of(frame, "left", duration="months")) if "missing" in each.code]
    assert found.severity == "warning" and "All have the same left" in found.message


def offers(frame, target):
    return [(each.code, each.columns[0]) for each in check_likely_at_risk(study_of(frame, target), QUIET)]


def test_an_offer_needs_the_name_and_the_values():
    claims, leavers = policies(), subscriptions(600)
    for name in ("years", "Exposure", "policy_years", "HoursRun"):
        assert offers(claims.rename(columns={"years": name}), "claims") == [("likely_exposure", name)]
    for name in ("months", "futime", "days_to_churn", "tenure_months"):
        assert offers(leavers.rename(columns={"months": name}), "left") == [("likely_duration", name)]
    assert not offers(claims.rename(columns={"years": "years_of_school"}), "claims")
    assert not offers(claims.assign(years=claims["years"].to_numpy()[::-1]), "claims")
    assert not offers(leavers.assign(months=leavers["months"] + 20 * leavers["left"]), "left")
    assert not offers(leavers.assign(month=np.arange(600) % 12 + 1).drop(columns="months"), "left")
    # Whoever takes the time itself as the target is led to the event.
    study = study_of(leavers, "months", segment_by="left", title="How long")
    [finding] = check_likely_at_risk(study, QUIET)
    settings = validated(overruled(study, finding.remedy.changes)).settings
    assert (settings.target, settings.duration, settings.segment_by, settings.title) == ("left", "months", None, None)


def test_a_plain_time_is_offered_if_it_spreads_like_a_wait_and_not_like_a_clock():
    random, again = np.random.default_rng(0), np.arange(2000) % 2
    waits = pd.DataFrame({"again": again, "time": random.exponential(np.where(again, 290, 420))})
    assert offers(waits, "again") == [("likely_duration", "time")]
    assert not offers(waits.assign(time=random.uniform(0, np.where(again, 820, 1000))), "again")


def test_an_offer_is_for_the_time_that_belongs_to_the_event():
    frame, random = subscriptions(1000, longest=(60, 60)), np.random.default_rng(1)
    other = frame["months"] * random.uniform(0.7, 1, 1000)
    two = pd.DataFrame({"rtime": other, "dtime": frame["months"], "death": frame["left"], "app": frame["app"]})
    assert offers(two, "death") == [("likely_duration", "dtime")]
    assert offers(two.rename(columns={"dtime": "futime"}), "death") == [("likely_duration", "futime")]
    assert not offers(frame.assign(fever=(other < 10) * 1), "fever")
    loans = pd.DataFrame({"Time": random.integers(1, 13, 1000) * 6, "Status": random.choice(["good", "bad"], 1000)})
    loans["Debt"] = random.integers(2, size=1000) * loans["Time"] * random.integers(20, 90, 1000)
    assert not offers(loans, "Status") and not offers(loans, "Debt")
    danger = random.integers(1, 6, 1000)
    assert not offers(loans.assign(exposure=(danger + random.integers(2, size=1000)), danger=danger), "danger")


def findings(frame, target, code, **settings):
    return [each for each in table_findings(study_of(frame, target, **settings)) if each.code == code]


@pytest.mark.parametrize(("start", "stop"), [("tstart", "tstop"), ("age_entry", "age"), ("t1", "t2")])
def test_stretches_from_a_start_to_a_stop_are_not_read_in_silence(start, stop):
    whole = subscriptions(300).query("months > 1").assign(begun=0.0)
    halves = whole.assign(months=whole["months"] / 2, left=0), whole.assign(begun=whole["months"] / 2)
    frame = pd.concat(halves).sort_index(kind="stable").rename(columns={"begun": start, "months": stop})
    [finding] = findings(frame, "left", "late_entry", duration=stop, exclude=[start])
    assert (finding.columns, finding.evidence["rows"]) == ((start, stop), len(whole))
    assert ("likely_duration", stop) not in offers(frame, "left")
    in_days = whole.assign(days=100 + 30 * whole["months"], age_at_entry=20 + whole.index % 50)
    assert not findings(in_days, "left", "late_entry", duration="days")


def test_the_time_until_another_event_is_known_only_later():
    frame = subscriptions(600)
    frame["relapse"], frame["rtime"] = (
        frame.index % 2,
        (frame["months"] * np.random.default_rng(1).uniform(size=600) ** 3).round(1),
    )
    assert [each.columns for each in findings(frame, "left", "known_later", duration="months")] == [
        ("rtime", "relapse")
    ]


def test_codes_that_seem_the_wrong_way_round_are_questioned():
    frame = subscriptions(600).assign(months=lambda frame: frame["months"] + 20 * (1 - frame["left"]))
    frame["status"] = 2 - frame.pop("left")
    [finding] = findings(frame, "status", "other_event", duration="months")
    assert (finding.severity, finding.remedy.changes) == ("warning", {"class_of_interest": "1"})
    assert findings(frame, "status", "likely_duration")[0].remedy.changes["class_of_interest"] == "1"
    assert not findings(frame.assign(status=3 - frame["status"]), "status", "other_event", duration="months")


def test_a_count_is_a_number_and_earlier_releases_keep_their_labels():
    frame = policies().assign(claims=lambda frame: frame["claims"].clip(0, 2))
    assert dataset(study_of(frame, "claims")).outcome.task == "regression"
    assert dataset(study_of(frame.rename(columns={"claims": "y"}))).outcome.task == "regression"
    assert dataset(study_of(frame, "claims", guesses=2)).outcome.task == "classification"
    assert dataset(study_of(frame.assign(y=frame.index % 3))).outcome.task == "classification"


def test_the_choices_follow_their_columns_and_go_with_the_target():
    settings = study_of(subscriptions(50), "left", duration="months", horizon=6).settings
    assert with_new_names(settings, {"months": "m"}).duration == "m"
    for without in (settings.retargeted("app"), settings.limited_to({"left", "app"})):
        assert (without.duration, without.horizon) == (None, None)
    names = ("Holders", "policy_years", "km", "service", "miles_1000")
    assert [*map(per_unit, names)] == ["per holder", "per policy year", "per kilometre", "", ""]


def test_the_command_takes_a_horizon_and_its_saved_study_keeps_it(tmp_path, capsys):
    subscriptions(600).to_csv(path := tmp_path / "plans.csv", index=False)
    flags = ["--target", "left", "--duration", "months", "--horizon", "7.5", "--trees", "5", "--min-samples-leaf", "40"]
    assert main(["report", str(path), *flags, "--out", str(tmp_path)]) == 0
    assert "within 7.5 months" in capsys.readouterr().out
    assert main(["report", str(path), "--study", str(tmp_path / "study.json"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["horizon"] == 7.5


def test_one_click_takes_the_duration_and_a_refused_horizon_loses_nothing(open_app):
    app = press(open_app(study_of(subscriptions(600), "left", **FAST)), "Explain the chance within 12 months")
    app.number_input[0].set_value(6.0).run()
    app.number_input[0].set_value(99.0).run()
    assert "shorter horizon" in app.error[0].value and study_in(app).settings.horizon == 6
    menu(app, "Duration, for an event").select("").run()
    assert not app.exception and study_in(app).settings.duration is None
