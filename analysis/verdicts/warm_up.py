"""Compile what a verdict needs, or load it from disk, before anyone is waiting for one."""

import numpy as np

from ..importance.shares import contributions
from ..importance.shuffling.drops import score_drops
from ..metrics import METRICS
from ..modelling.binning import binned
from ..modelling.builder import build_forest
from ..modelling.trees import Ensemble
from ..running.run import Run


def warm_up() -> None:
    """In the order in which the pages need it. Safe on a background thread beside real work."""
    X, y, run = np.eye(2, dtype=np.float32), np.arange(2), Run(jobs=1)
    forest = build_forest(binned(X), y, 2, None, n_trees=1, leaf=1, n_tried=1, seed=0, run=run)
    model = Ensemble(forest.trees, 2)
    model.out_of_bag(X, forest.in_bag)
    for metric in ("brier_skill", "roc_auc"):
        score_drops(model, X, y, METRICS[metric], [[0]], repeats=1, seed=0, run=run)
    contributions(model, X, X, [[0], [1]], seed=0, run=run)
