"""The blend of our forest and an additive model."""

from dataclasses import replace

import numpy as np
import pytest
from planted import as_classes, drivers_table, normal_columns, study_of
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.importance.shares import contributions
from whatmatters.analysis.importance.shuffling.drops import score_drops
from whatmatters.analysis.modelling.fitting import main_problem
from whatmatters.analysis.modelling.learners import fit
from whatmatters.analysis.modelling.recipe import Recipe
from whatmatters.analysis.running.run import QUIET


def fitted(frame, **settings):
    study = study_of(frame, **settings)
    problem = main_problem(study)
    return problem, fit(problem, Recipe.of(study.settings, problem.outcome), QUIET).model


def test_with_many_weak_drivers_it_does_as_well_as_a_logistic_regression():
    frame, random = normal_columns([f"x{index}" for index in range(20)], 2400)
    frame["y"] = random.random(2400) < expit(0.4 * frame.sum(axis=1))
    (problem, blend), (_, forest) = fitted(frame), fitted(frame, model="forest")
    straight = problem.test_skill(LogisticRegression().fit(problem.X_train, problem.y_train).predict_proba)
    assert problem.test_skill(blend) > straight - 0.02 > problem.test_skill(forest) + 0.05


def test_where_effects_do_not_add_up_it_does_as_well_as_the_forest():
    frame, random = normal_columns(["a", "b"], 1500)
    frame["y"] = (frame["a"] > 0) * (frame["b"] > 0) * 4 + 0.3 * random.normal(size=1500)
    (problem, blend), (_, forest) = fitted(frame), fitted(frame, model="forest")
    assert blend.lines_share < 0.1
    assert problem.test_skill(blend) > problem.test_skill(forest) - 0.01


@pytest.mark.parametrize("labels", [None, ("no", "yes"), ("low", "middle", "top")])
def test_shuffles_by_look_up_equal_those_by_prediction(labels):
    frame = drivers_table(400)
    frame["medium"] = frame["medium"].mask(frame.index % 9 == 0)
    problem, model = fitted(as_classes(frame, labels) if labels else frame)
    model = replace(model, lines_share=0.6)
    arguments = problem.X_test, problem.y_test, problem.outcome.skill_metric, [[0, 3], [1], [4]]
    quick, slow = (score_drops(each, *arguments, repeats=3, seed=1, run=QUIET) for each in (model, model.__call__))
    assert model.lines is not None and quick == pytest.approx(slow, abs=1e-9)


@pytest.mark.parametrize("labels", [None, ("no", "yes")])
def test_its_contributions_are_those_of_sampled_orders(labels):
    frame = drivers_table(800)
    problem, model = fitted(as_classes(frame, labels) if labels else frame)
    players = [[slot] for slot in range(problem.encoder.width)]
    quick, again, slow = (
        contributions(each, problem.X_test, problem.X_train, players, seed=seed, run=QUIET)
        for seed, each in enumerate((model, model, model.__call__))
    )
    # Each has noise of its own, which a product of two leaves out.
    assert np.sum(quick * slow, axis=(0, 2))[:2] == pytest.approx(np.sum(quick * again, axis=(0, 2))[:2], rel=0.1)


def test_the_working_pages_show_the_forest():
    blend, forest = (assessment(study_of(drivers_table(), model=model)) for model in ("blend", "forest"))
    assert blend.test.equals(forest.test) and blend.test_score == forest.test_score
