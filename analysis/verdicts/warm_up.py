"""Compile what a verdict needs, or load it from disk, before anyone is waiting for one."""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from ..importance.shares import contributions
from ..importance.shuffling.drops import score_drops
from ..metrics import METRICS
from ..running.run import QUIET, Run
from ..stats.broken_lines import Lines
from ..trees.binning import binned
from ..trees.builder import build_forest
from ..trees.ensemble import Ensemble, Trees, ensemble_of


def warm_up(run: Run = QUIET) -> None:
    """What a first chart needs comes first. Safe on a background thread beside real work.

    Numba compiles one function at a time, so before each `run` can make way for someone who waits for another.
    """
    X, y, alone = np.eye(2, dtype=np.float32), np.arange(2), Run(jobs=1)
    no_splits = np.empty(0, np.int32)
    model = Ensemble(Trees(no_splits, no_splits.view(np.float32), np.full((1, 2), 0.5), np.zeros(2, np.int64)), 2)
    steps: list[Callable[[], object]] = [
        # The box plots of any forest, then our own forest.
        lambda: score_drops(model, X, y, METRICS["brier_skill"], [[0]], repeats=1, seed=0, run=alone),
        lambda: model(X),
        lambda: binned(X),
        lambda: build_forest(binned(X), y, 2, None, n_trees=1, leaf=1, n_tried=1, seed=0, run=alone),
        # The Report, other models and other metrics.
        lambda: Lines.of([], 1).at(X),
        lambda: contributions(model, X, X, [[0], [1]], seed=0, run=alone),
        lambda: ensemble_of(RandomForestClassifier(1, bootstrap=False).fit(X, y)),
        lambda: METRICS["roc_auc"].score(y, X),
    ]
    for done, step in enumerate(steps):
        run.step(done / len(steps))
        step()
