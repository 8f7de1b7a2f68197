"""Permutation importance for the analysis's own models, whose arguments need no checking."""

import numpy as np

from ...metrics import Metric, Weights
from ...running.run import Run
from ...running.workers import Workers
from ...trees.ensemble import Ensemble, Model
from .arguments import draw_seed
from .general import general_scores
from .kernel import kernel_scores
from .orders import Shuffles
from .scorers import MetricScorer


def score_drops(
    model: Model,
    X: np.ndarray,
    y: np.ndarray,
    metric: Metric,
    groups: list[list[int]],
    *,
    repeats: int,
    seed: int,
    run: Run,
    weights: Weights = None,
    replacements: np.ndarray | None = None,
) -> np.ndarray:
    """Groups × repeats: the fall in the score when a group's columns are shuffled, as in `permutation_importance`.

    Weights stay with their rows. Given `replacements` (repeats × rows × columns), a group's columns take
    `replacements[repeat, row]` instead of another row's values.
    """
    if not groups:
        return np.empty((0, repeats))
    y = np.asarray(y, dtype=np.intp if metric.task == "classification" else np.float64)
    shuffles = Shuffles(groups, repeats, np.random.RandomState(draw_seed(seed)), replacements)
    scorers = {None: MetricScorer(metric, "predict" if metric.task == "regression" else "predict_proba", y, weights)}
    with Workers(run.jobs, run.step) as workers:
        if isinstance(model, Ensemble):
            baseline, scores = kernel_scores(model, X, scorers, shuffles, workers)[None]
        else:
            baseline, scores = general_scores(lambda method: model, X, scorers, shuffles, workers)[None]
    return baseline - scores
