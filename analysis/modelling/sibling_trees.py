"""Grow a forest's later trees with scikit-learn's own builder, without checking the same rows again for each.

Those checks hold the GIL, and on a small table they take longer than the tree. The builder is private to
scikit-learn, so requirements.txt bounds its version and tests compare whole forests at both ends.
"""

from copy import copy
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.tree._classes import CRITERIA_CLF, CRITERIA_REG, DENSE_SPLITTERS
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

LARGEST_INT = np.iinfo(np.int32).max


class SiblingTrees:
    """Extends a forest that has been fitted on `X` and `y`, with no weights and no limit but the leaf size."""

    def __init__(self, forest: Any, X: np.ndarray, y: np.ndarray) -> None:
        self.forest, self.first, self.X = forest, forest.estimators_[0], X
        self.classifies = hasattr(forest, "classes_")
        self.y = np.ascontiguousarray(forest.classes_.searchsorted(y) if self.classifies else y, float)[:, None]
        gaps = np.isnan(X).any(axis=0)
        self.gaps = gaps if gaps.any() else None

    def extend_to(self, total: int) -> None:
        forest = self.forest
        seeds = np.random.RandomState(forest.random_state).randint(LARGEST_INT, size=total)[len(forest.estimators_) :]
        forest.estimators_ += Parallel(forest.n_jobs, require="sharedmem")(delayed(self._grow)(s) for s in seeds)
        forest.n_estimators = total

    def _grow(self, seed: int) -> Any:
        tree, (rows, columns) = copy(self.first), self.X.shape
        tree.random_state = int(seed)
        random, times_drawn = np.random.RandomState(seed), None
        if self.forest.bootstrap:
            times_drawn = np.bincount(random.randint(0, rows, rows), minlength=rows).astype(float)
            random.seed(seed)
        classes, leaf = self.first.tree_.n_classes, tree.min_samples_leaf
        criterion = (
            CRITERIA_CLF[tree.criterion](1, classes) if self.classifies else CRITERIA_REG[tree.criterion](1, rows)
        )
        splitter = DENSE_SPLITTERS[tree.splitter](criterion, tree.max_features_, leaf, 0.0, random, None)
        builder = DepthFirstTreeBuilder(
            splitter,
            min_samples_split=2 * leaf,
            min_samples_leaf=leaf,
            min_weight_leaf=0.0,
            max_depth=LARGEST_INT,
            min_impurity_decrease=0.0,
        )
        tree.tree_ = Tree(columns, classes, 1)
        builder.build(tree.tree_, self.X, self.y, times_drawn, self.gaps)
        return tree
