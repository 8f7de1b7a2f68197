"""scikit-learn's histogram boosting, which compares float64 and tests sets of categories, as an ensemble on codes."""

from typing import Any

import numpy as np

from .boosted_trees import Boosting, has_categories
from .ensemble import Ensemble
from .foreign_trees import ForeignTrees, recoded


def on_codes(model: Any, boosting: Boosting, table: Any) -> tuple[Ensemble, np.ndarray]:
    """An ensemble, and the table as the codes from which it predicts the same as the model."""
    read = model._preprocess_X(table, reset=False)
    is_categorical = model.is_categorical_ if has_categories(model) else np.zeros(read.shape[1], dtype=bool)
    column_of = np.argsort(~is_categorical, kind="stable")  # The model moves its categorical columns to the front.
    predictors = [tree for of_one_round in model._predictors for tree in of_one_round]
    nodes = np.concatenate([tree.nodes for tree in predictors])
    on_set = nodes["is_categorical"] > nodes["is_leaf"]
    sets = [
        tree.raw_left_cat_bitsets[tree.nodes["bitset_idx"][tree.nodes["is_categorical"] > tree.nodes["is_leaf"]]]
        for tree in predictors
    ]
    holder, category = np.unpackbits(np.concatenate(sets).view(np.uint8), axis=1, bitorder="little").nonzero()
    children = np.column_stack([nodes["left"], nodes["right"]]).astype(np.int64)
    foreign = ForeignTrees(
        sizes=np.array([len(tree.nodes) for tree in predictors]),
        score=np.arange(len(predictors)) % len(boosting.start),
        children=np.where(nodes["is_leaf"][:, np.newaxis], -1, children),
        column=column_of[nodes["feature_idx"]],
        threshold=np.where(on_set, 0, nodes["num_threshold"]),
        gap_goes_left=nodes["missing_go_to_left"] > 0,
        zero_is_gap=np.zeros(len(nodes), dtype=bool),
        value=nodes["value"],
        on_set=on_set,
        members=np.stack([np.flatnonzero(on_set)[holder], category]),
    )
    trees, codings = recoded(foreign, len(column_of), len(boosting.start))
    codes = np.empty(read.shape, dtype=np.float32)
    for column, values in zip(column_of, read.T, strict=True):
        codes[:, column] = codings[column](values)
    return Ensemble(trees, len(column_of), boosting), codes
