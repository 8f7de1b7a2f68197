"""Compile what a verdict needs, or load it from disk, before anyone is waiting for one."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from ..importance.shares import contributions
from ..importance.shuffling.drops import score_drops
from ..metrics import METRICS
from ..running.run import Run
from ..stats.broken_lines import Lines
from ..trees.binning import binned
from ..trees.builder import build_forest
from ..trees.ensemble import ensemble_of


def warm_up() -> None:
    """In the order in which the pages need it. Safe on a background thread beside real work."""
    X, y, run = np.eye(2, dtype=np.float32), np.arange(2), Run(jobs=1)
    model = ensemble_of(RandomForestClassifier(1, bootstrap=False).fit(X, y))
    assert model is not None
    score_drops(model, X, y, METRICS["brier_skill"], [[0]], repeats=1, seed=0, run=run)
    model(X)
    build_forest(binned(X), y, 2, None, n_trees=1, leaf=1, n_tried=1, seed=0, run=run)
    contributions(model, X, X, [[0], [1]], seed=0, run=run)
    Lines.of([], 1).at(X)
    METRICS["roc_auc"].score(y, X)
