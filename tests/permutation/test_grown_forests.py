"""The project's forests are scikit-learn's, node for node. CI also runs this on the oldest supported release."""

import numpy as np
import pytest
from planted import as_classes, drivers_table, study_of
from sklearn import ensemble

from whatmatters.analysis.modelling.fitted import main_problem
from whatmatters.analysis.modelling.forest import grow_forest
from whatmatters.analysis.running.run import Run

NODE_ARRAYS = ("children_left", "children_right", "feature", "threshold", "missing_go_to_left", "value", "impurity")


@pytest.mark.parametrize("seed", range(36))
def test_a_grown_forest_equals_one_call_of_fit(seed):
    random = np.random.default_rng(seed)
    classes, extra = (0, 2, 4)[seed % 3], seed % 4 == 3
    frame = drivers_table(int(random.choice([40, 300, 4500])), seed)
    frame["medium"] = frame["medium"].mask(random.random(len(frame)) < random.choice([0, 0.2]))
    if classes:
        frame = as_classes(frame, "abcd"[:classes])
    leaf, trees = int(random.choice([1, 3, 20])), int(random.choice([5, 11]))
    tried, balanced = ("sqrt", "log2", 0.5, 1.0)[random.integers(4)], bool(classes and seed % 5 == 0)
    study = study_of(frame, min_samples_leaf=leaf, trees=trees, max_features=tried, seed=seed, balance_classes=balanced)
    problem = main_problem(study)

    ours = grow_forest(problem, study.settings, Run(jobs=2), extra_trees=extra)

    kind = getattr(ensemble, ("ExtraTrees" if extra else "RandomForest") + ("Classifier" if classes else "Regressor"))
    weights = {"class_weight": "balanced"} if balanced else {}
    theirs = kind(trees, min_samples_leaf=leaf, max_features=tried, random_state=seed, **weights)
    theirs.fit(problem.X_train, problem.y_train)
    for our_tree, their_tree in zip(ours.estimators_, theirs.estimators_, strict=True):
        splits = their_tree.tree_.children_left >= 0
        for name in NODE_ARRAYS:
            nodes = splits if name == "missing_go_to_left" else slice(None)
            np.testing.assert_array_equal(getattr(our_tree.tree_, name)[nodes], getattr(their_tree.tree_, name)[nodes])
    np.testing.assert_array_equal(ours.estimators_samples_, theirs.estimators_samples_)
    np.testing.assert_array_equal(ours.feature_importances_, theirs.feature_importances_)
    expected = theirs.predict_proba(problem.X_test) if classes else theirs.predict(problem.X_test)
    np.testing.assert_array_equal(problem.predict(ours, problem.X_test), expected)
