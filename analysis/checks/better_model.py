"""Whether another kind of model clearly beats the study's own."""

from typing import NamedTuple

import numpy as np

from ..modelling.fitting import FittedSplit, over_refits
from ..modelling.leaf_size import with_leaf_size
from ..modelling.learners import fit, learner_of
from ..modelling.problem import Problem
from ..modelling.recipe import Recipe
from ..phrases import named, phrase
from ..running.library_threads import one_openmp_thread
from ..running.run import Run
from ..stats.sample import clusters_of
from ..stats.standard_error import mean_with_error
from ..study.outcome import Outcome
from ..study.prepared import prepared, refit_splits
from ..study.settings import FIT
from ..study.splitting.splits import Split
from ..study.study import Study, result
from ..text import percent
from .finding import Finding, Remedy


class Rival(NamedTuple):
    label: str
    strength: str
    slow: bool = False


RIVALS = {
    "linear": Rival("a linear model", "It suits drivers whose effects are steady and add up."),
    "boosting": Rival("gradient boosting", "It can pick up finer patterns.", slow=True),
}
MARGIN = 0.05
CHANCE = 0.02
FEWEST_TEST_ROWS, MOST_TEST_ROWS = 30, 5000
# The rivals learn from a part of a larger table's rows, and the study's model from all, which can only favour it.
ROWS, SHARE_OF_ROWS, MOST_CELLS = 2500, 0.15, 500_000
# Boosting grows its trees anew for each class.
MOST_BOOSTED_CLASSES = 6
TIMID = 0.01


@result(*FIT)
def better_model(study: Study, run: Run) -> tuple[Finding, ...]:
    ready, random = prepared(study), np.random.default_rng(study.settings.seed)
    outcome, (train, test) = ready.outcome, refit_splits(study)[0]
    test = test[_some(len(test))]
    own = learner_of(study.settings.model)
    if not own.rivals or len(test) < FEWEST_TEST_ROWS or not np.ptp(outcome.values[test]):
        return ()
    [ours] = over_refits(with_leaf_size(study, run), run.part(0, 0.5), _held_out_predictions, which=slice(1))
    if (skill := outcome.skill(test, ours, train)) > 1 - MARGIN:
        return ()

    most = min(max(ROWS, int(SHARE_OF_ROWS * len(train))), MOST_CELLS // (len(ready.features) + len(outcome.classes)))
    problem = Problem(ready.features, outcome, Split(random.permutation(train)[:most], test))
    skills, clusters = {}, clusters_of(study, test)
    for name in own.rivals:
        if RIVALS[name].slow and not _boosting_may_help(outcome, test, ours):
            continue
        recipe = Recipe.of(with_leaf_size(study.changed(model=name), run).settings, outcome)
        # On so few rows, more threads only wait for each other.
        with one_openmp_thread():
            theirs = fit(problem, recipe, run.part(0.5, 1)).model(problem.X_test)
        gains = outcome.squared_errors(test, ours) - outcome.squared_errors(test, theirs)
        if outcome.skill(test, theirs, train) >= max(skill, 0) + MARGIN and _beyond_noise(
            gains, outcome, test, clusters
        ):
            skills[name] = outcome.skill(test, theirs, train)
    if not skills:
        return ()
    best = max(skills, key=skills.__getitem__)
    label, strength, _ = RIVALS[best]
    message = phrase(
        "On the same test rows, {} explains {} of the differences in {}, and the {} {}. {}",
        label,
        percent(skills[best]),
        named(study.settings.target),
        own.name,
        percent(skill) if skill > 0 else "none",
        strength,
    )
    remedy, evidence = Remedy(f"Use {label}", {"model": best}), {"skill": skills[best], "forest_skill": skill}
    return (Finding("better_model", "note", "Another model explains more", message, (), evidence, remedy),)


def _some(n_rows: int) -> slice:
    return slice(None, None, n_rows // MOST_TEST_ROWS + 1)


def _held_out_predictions(fitted: FittedSplit, run: Run) -> np.ndarray:
    X = fitted.problem.X_test
    return fitted.model(X[_some(len(X))])


def _boosting_may_help(outcome: Outcome, rows: np.ndarray, predictions: np.ndarray) -> bool:
    """Boosting is slow to try. It wins where the forest is timid, so that stretching its predictions adds skill."""
    truth = np.eye(len(outcome.classes))[outcome.values[rows]] if outcome.classes else outcome.values[rows]
    spread = predictions - predictions.mean(axis=0)
    if len(outcome.classes) > MOST_BOOSTED_CLASSES or (overlap := (spread * (truth - predictions)).sum()) <= 0:
        return False
    return bool(overlap**2 >= TIMID * (spread**2).sum() * ((truth - truth.mean(axis=0)) ** 2).sum())


def _beyond_noise(gains: np.ndarray, outcome: Outcome, rows: np.ndarray, clusters: np.ndarray | None) -> bool:
    """A paired t test, in which the rows of one group or stretch of time count as one."""
    gain, error = mean_with_error(gains, outcome.weights_or_ones(rows), clusters)
    return gain >= error.margin(CHANCE)
