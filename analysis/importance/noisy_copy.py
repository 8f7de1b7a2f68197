"""The experiment: append a noisy copy of a column, and watch the two share its importance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..modelling.forest import Problem, grow_forest
from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.encoding import Feature, level_map
from ..study.settings import SCORING
from ..study.splits import main_split
from ..study.study import Study, result
from .assessment import assessment, quoted, shuffle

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
    data, settings, split = dataset(study), study.settings, main_split(study)
    before = assessment(study, run.part(0, 0.4)).test.loc[column].mean()
    [original] = features(study, (column,))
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
    problem = Problem.of([*features(study), Feature(copy, "number", noisy)], data.outcome, split)
    forest, metric = grow_forest(problem, settings, run.part(0.4, 0.9)), data.metric(settings)
    groups = {"original": [column], "copy": [copy], "together": [column, copy]}
    means = shuffle(forest, problem, groups, metric, settings, run.part(0.9, 1, "Shuffling")).mean(axis=1)
    pair = pd.DataFrame({"values": values[split.train], "noisy": noisy[split.train]})
    return NoisyCopy(
        column,
        before,
        original=means[0],
        copy=means[1],
        together=means[2],
        correlation=float(np.nan_to_num(pair.corr("spearman").iloc[0, 1], nan=1.0)),
        train_score=quoted(metric, problem.y_train, problem.predict(forest, problem.X_train)),
        test_score=quoted(metric, problem.y_test, problem.predict(forest, problem.X_test)),
    )
