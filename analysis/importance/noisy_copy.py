"""The experiment: append a noisy copy of a column, and watch the two share its importance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..modelling.fitting import FittedSplit, working_recipe
from ..modelling.learners import fit
from ..modelling.problem import Problem
from ..running.run import Run
from ..study.feature import Feature, level_map
from ..study.prepared import prepared
from ..study.settings import SCORING
from ..study.study import Study, result
from .assessment import assessment
from .shuffle import shuffle

NOISE_STOPS = (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3)


@dataclass(frozen=True)
class NoisyCopy:
    """Mean test importances: of the column before copying, then of each and of both shuffled as one."""

    column: str
    before: float
    original: float
    copy: float
    together: float
    correlation: float
    train_score: float
    test_score: float


@result(*SCORING)
def copy_experiment(study: Study, run: Run, column: str, noise: float) -> NoisyCopy:
    """Noise is uniform(0, noise) on a category's codes, and normal with `noise` deviations on a number."""
    ready, settings = prepared(study), study.settings
    data, split = ready.data, ready.main
    before = assessment(study, run.part(0, 0.4)).test.loc[column].mean()
    [original] = ready.features_of((column,))
    random = np.random.default_rng([settings.seed, *b"twin"])
    if original.kind == "category":
        values = level_map(original, split.train)[original.values].astype(float)
        noisy = values + random.uniform(0, noise, len(values))
    else:
        values = original.numbers(np.arange(len(original.values)))
        spread = np.nan_to_num(pd.Series(np.clip(values[split.train], -1e150, 1e150)).std())
        noisy = values + random.normal(0, noise * spread, len(values))
    # Longer than any name in the table, so it cannot clash with one.
    copy = max(data.columns, key=len) + " (copy)"
    problem = Problem([*ready.features, Feature(copy, "number", noisy)], ready.outcome, split)
    model, metric = fit(problem, working_recipe(study), run.part(0.4, 0.9)).model, data.metric(settings)
    fitted, groups = FittedSplit(problem, model, settings.seed), [[column], [copy], [column, copy]]
    means = shuffle(fitted, groups, metric, settings.shuffles, run.part(0.9, 1, "Shuffling")).mean(axis=1)
    pair = pd.DataFrame({"values": values[split.train], "noisy": noisy[split.train]})
    return NoisyCopy(
        column,
        before,
        original=means[0],
        copy=means[1],
        together=means[2],
        correlation=float(np.nan_to_num(pair.corr("spearman").iloc[0, 1], nan=1.0)),
        train_score=metric.as_reported(problem.y_train, model(problem.X_train), problem.train_weights),
        test_score=metric.as_reported(problem.y_test, model(problem.X_test), problem.test_weights),
    )
