"""The published walkthrough, through the code that the pages use."""

from itertools import combinations

import pandas as pd
import pytest
import rfpimp
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestClassifier

from whatmatters.analysis.collinearity.association import association
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.importance.drop_column import drop_column_importance, score_change
from whatmatters.analysis.importance.noisy_copy import copy_experiment
from whatmatters.analysis.modelling.fitting import main_problem
from whatmatters.analysis.report.wording import leads
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.verdicts.disagreement import below_probe, disagreements, method_table
from whatmatters.analysis.verdicts.tiers import verdicts
from whatmatters.samples import titanic


def published(value):
    return pytest.approx(value, abs=0.00051)


def test_leaf_1_overfits():
    found = assessment(titanic())
    train, test = found.train.mean(axis=1), found.test.mean(axis=1)
    assert [found.train_score, found.test_score] == published([1.0, 0.814])
    assert list(found.impurity[["random_num", "random_cat"]]) == published([0.193, 0.041])
    assert found.impurity.rank(ascending=False)["random_num"] == 3
    assert train["random_num"] == published(0.108)
    assert list(test[["random_num", "sex", "pclass"]]) == published([-0.006, 0.214, 0.060])
    assert "disagree" in leads.agreement_title(found)


def test_leaf_20_agrees():
    found = assessment(titanic().changed(min_samples_leaf=20))
    columns = ["sex", "pclass", "random_num"]
    assert [found.train_score, found.test_score] == published([0.810, 0.832])
    assert list(found.train.mean(axis=1)[columns]) == published([0.207, 0.031, 0.008])
    assert list(found.test.mean(axis=1)[columns]) == published([0.235, 0.036, -0.003])
    assert "importances agree" in leads.agreement_title(found)


def test_a_copy_of_sex_splits_its_importance():
    study = titanic().changed(min_samples_leaf=20)
    exact, noisy, drowned = (copy_experiment(study, QUIET, "sex", noise) for noise in (0, 1, 3))
    assert [exact.train_score, exact.test_score] == published([0.794, 0.802])
    assert [exact.original, exact.copy] == published([0.026, 0.048])
    assert noisy.copy > noisy.original
    assert drowned.original > 0.15 > drowned.copy


def training_frame(study):
    problem = main_problem(study)
    return problem, pd.DataFrame(problem.X_train, columns=dataset(study).columns)


def test_spearman_is_published_and_scipys():
    ours = association(titanic()).matrix
    assert [ours.at["pclass", "fare"], ours.at["sibsp", "parch"]] == published([-0.710, 0.447])
    numbers = ["pclass", "age", "sibsp", "parch", "fare"]
    rows = training_frame(titanic())[1]
    for first, second in combinations(numbers, 2):
        theirs = spearmanr(rows[first], rows[second], nan_policy="omit").statistic
        assert ours.at[first, second] == ours.at[second, first] == pytest.approx(theirs, abs=1e-4)


def test_drop_column_equals_rfpimp():
    # rfpimp refits with seed 999.
    study = titanic().changed(min_samples_leaf=20, seed=999, trees=20)
    problem, train = training_frame(study)
    test = pd.DataFrame(problem.X_test, columns=train.columns)
    forest = RandomForestClassifier(20, min_samples_leaf=20)
    theirs = rfpimp.dropcol_importances(forest, train, problem.y_train, test, problem.y_test)["Importance"]
    ours = drop_column_importance(study, QUIET, tuple(train))
    assert ours.to_dict() == pytest.approx(theirs.to_dict())
    assert score_change(study, QUIET, ("sex",)).loss == pytest.approx(theirs["sex"])


def test_impurity_is_fooled_and_the_cause_is_named():
    study = titanic()
    found = assessment(study)
    table = method_table(found, found.order, None)
    assert below_probe(table, found.probes).loc["pclass"].tolist() == [True, False]
    assert disagreements(study, found, table).set_index("column").at["random_num", "cause"] == "many distinct values"
    assert "random_num" in leads.negative_note(table)


def test_verdicts():
    judged = verdicts(titanic().changed(min_samples_leaf=10, exclude=["random_cat", "random_num"]))
    top = [(verdict.name, verdict.tier) for verdict in judged.ranking[:3]]
    assert top == [("sex", "high"), ("pclass + fare", "high"), ("age", "medium")]
    assert [verdict.importance for verdict in judged.ranking[:3]] == pytest.approx([0.42, 0.17, 0.034], rel=0.2)
