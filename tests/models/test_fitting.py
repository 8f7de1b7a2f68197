"""Learners, the fitted split as the unit of work, declared settings, and samples of a huge table."""

import numpy as np
import pytest
from planted import QUICK, as_classes, drivers_table, normal_columns, study_of
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from whatmatters.analysis import InputError, analyze
from whatmatters.analysis.api import report_of
from whatmatters.analysis.collinearity.families import families_in_use
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.importance.by_family import family_importance
from whatmatters.analysis.modelling import fitting
from whatmatters.analysis.modelling.learners import fit
from whatmatters.analysis.modelling.recipe import Recipe
from whatmatters.analysis.report.wording import chart_footers
from whatmatters.analysis.report.wording.all_rows import sampling_sentence
from whatmatters.analysis.running.run import QUIET, Cancelled, Run
from whatmatters.analysis.study.prepared import prepared, refit_splits
from whatmatters.analysis.study.settings import DECLARED, MODELS, UndeclaredSetting
from whatmatters.analysis.study.splitting import sampling
from whatmatters.analysis.study.study import result
from whatmatters.analysis.verdicts.tiers import verdicts


@pytest.fixture
def fits(monkeypatch):
    """The seeds of the fits that have finished."""
    seeds = []

    def counted(problem, recipe, run):
        fitted = fit(problem, recipe, run)
        seeds.append(recipe.seed)
        return fitted

    monkeypatch.setattr(fitting, "fit", counted)
    return seeds


def test_a_family_a_metric_or_a_tier_rule_fits_nothing(fits):
    study = study_of(drivers_table(seed=301))
    verdicts(study), assessment(study)
    assert len(fits) == 15 + 1
    edited = study.changed(families={"pair": ["medium", "noise"]}, metric="mae", size_by="shuffle")
    assert "pair" in [verdict.name for verdict in verdicts(edited).ranking]
    assessment(edited), family_importance(edited, QUIET, families_in_use(edited))
    assert len(fits) == 15 + 1


def test_a_cancelled_run_keeps_its_finished_splits(fits):
    def stop_after_six(fraction, label):
        if label == "Refitting: 6 of 15 done":
            raise Cancelled

    study = study_of(drivers_table(seed=302))
    with pytest.raises(Cancelled):
        verdicts(study, Run(stop_after_six, jobs=1))
    assert fits == list(range(6))
    verdicts(study)
    assert sorted(fits) == list(range(15))


def test_a_result_is_cached_under_the_settings_that_it_declares_and_can_read_no_other():
    calls = []

    @result("seed")
    def setting_of(study, run, name):
        calls.append(name)
        return getattr(study.settings, name)

    study = study_of(drivers_table(20), seed=1)
    studies = [study, study.changed(trees=3), study.changed(seed=2)]
    assert ([setting_of(each, QUIET, "seed") for each in studies], len(calls)) == ([1, 1, 2], 2)
    for name in DECLARED.keys() - {"seed", "target"}:
        with pytest.raises(UndeclaredSetting, match=name):
            setting_of(study, QUIET, name)


@pytest.mark.parametrize("seed", range(6))
def test_scikit_learns_forests_are_those_of_one_call_of_fit(seed):
    classes, extra = seed % 2, seed >= 4
    frame = as_classes(drivers_table(400, seed), "abc") if classes else drivers_table(400, seed)
    model = "extra-trees" if extra else "sklearn-forest"
    study = study_of(frame, model=model, seed=seed, balance_classes=seed == 3)
    problem = fitting.main_problem(study)
    kind = getattr(ensemble, ("ExtraTrees" if extra else "RandomForest") + ("Classifier" if classes else "Regressor"))
    weights = {"class_weight": "balanced"} if seed == 3 else {}
    theirs = kind(15, min_samples_leaf=8, random_state=seed, **weights).fit(problem.X_train, problem.y_train)
    expected = theirs.predict_proba(problem.X_test) if classes else theirs.predict(problem.X_test)
    np.testing.assert_allclose(fitting.main_fit(study).model(problem.X_test), expected, atol=1e-12)


@pytest.mark.parametrize("model", [*MODELS, make_pipeline(StandardScaler(), Ridge())], ids=str)
def test_every_learner_follows_the_row_weights(model):
    frame, random = normal_columns(["x"], 600)
    counts_more = random.random(600) < 0.5
    frame["x"] = np.sign(frame["x"])
    frame = frame.assign(y=np.where(counts_more, 2, -2) * frame["x"], weight=np.where(counts_more, 9, 1))
    study = study_of(frame, model=model, task="regression", weight_by="weight", probes=False, min_samples_leaf=30)
    predicted = fitting.main_fit(study).model(np.array([[-1], [1]], np.float32))
    assert predicted == pytest.approx([-1.6, 1.6], abs=0.15)


def test_an_estimator_gives_a_verdict_and_is_left_unfitted():
    frame, model = as_classes(drivers_table(400)), LogisticRegression()
    frame["noise"] = frame["noise"].mask(frame["noise"] > 1)
    report = analyze(frame, "y", model=model, **QUICK).to_dict()
    assert [entry["name"] for entry in report["ranking"] if entry["tier"] != "none"] == ["strong + twin", "medium"]
    assert (report["model"], hasattr(model, "coef_")) == ("LogisticRegression", False)


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("y", {"model": LogisticRegression()}, "needs a regressor"),
        ("colour", {"model": SVC()}, "no probabilities"),
        ("y", {"model": KNeighborsRegressor(), "weight_by": "w"}, "takes no row weights"),
        ("y", {"model": Ridge}, "model must be one of"),
    ],
)
def test_an_estimator_that_will_not_do_gets_a_message(target, settings, message):
    with pytest.raises(InputError, match=message):
        analyze(drivers_table(100).assign(w=[1, 2] * 50), target, **settings)


def test_each_refit_of_a_huge_table_draws_its_own_rows_with_enough_of_a_rare_class(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 2000)
    frame, random = normal_columns(["risk", "noise"], 40_000, seed=303)
    frame["y"] = random.random(len(frame)) < np.where(frame["risk"] > 2.3, 0.4, 0.0005)
    study = study_of(frame, min_samples_leaf=5)
    drawn = [np.concatenate(split) for split in refit_splits(study)]
    assert {(len(set(rows)), frame["y"][rows].sum()) for rows in drawn} == {(2000, 100)}
    assert prepared(study).outcome.class_shares(drawn[0])[1] == pytest.approx(frame["y"].mean())

    report, seen = report_of(study).to_dict(), len(set(np.concatenate(drawn)))
    assert (report["rows"], report["sampled_from"]) == (seen, 40_000)
    assert seen > 20_000
    assert f"{seen:,} of 40,000 rows, in 15 samples of 2,000" in chart_footers.footer(study, refits=True)
    assert [(entry["name"], entry["tier"]) for entry in report["ranking"]] == [("risk", "high"), ("noise", "none")]

    on_all = study.changed(max_rows="all")
    assert (sampling_sentence(on_all), sum(map(len, refit_splits(on_all)[0]))) == (None, 40_000)


def test_refits_keep_their_trees_where_few_splits_would_try_each_column():
    recipe = Recipe("forest", trees=100, leaf=50, max_features="sqrt", seed=0)
    assert recipe.for_refits(rows=5000, width=20).trees == 33
    assert recipe.for_refits(rows=400, width=200).trees == 100
