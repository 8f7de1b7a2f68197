"""Read the JSON that XGBoost's `save_model` writes."""

import json
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from . import links
from .boosted_trees import Boosting
from .booster import Booster, Column
from .ensemble import Ensemble
from .foreign_trees import MAX_CLASSES, MAX_COLUMNS, Coding, ForeignTrees, Unwalkable, check_limit, recoded, require


def _log(base: np.ndarray) -> np.ndarray:
    return np.log(base, dtype=np.float64).astype(np.float32)


def _logit(base: np.ndarray) -> np.ndarray:
    return -_log(1 / base - 1)


PLAIN = "squarederror", "linear", "squaredlogerror", "pseudohubererror", "absoluteerror", "quantileerror"
# Each objective's link, and what turns its `base_score` into a score.
LINKS: dict[str, tuple[Callable[..., np.ndarray] | None, Callable[..., np.ndarray]]] = {
    **{f"reg:{loss}": (None, np.asarray) for loss in PLAIN},
    **dict.fromkeys(["rank:pairwise", "rank:ndcg", "rank:map", "binary:logitraw"], (None, np.asarray)),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"], (links.exp, _log)),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], (links.softmax, np.asarray)),
    "binary:logistic": (links.two_chances, _logit),
    "reg:logistic": (links.chance, _logit),
}


def from_xgboost_json(model: dict[str, Any], stops_at_best: bool | None = None) -> Booster:
    """XGBoost's scikit-learn models stop at the best round, and a native booster does not. A file says which it is."""
    learner = model["learner"]
    sizes, attributes, booster = learner["learner_model_param"], learner["attributes"], learner["gradient_booster"]
    objective, n_columns, n_scores = (
        learner["objective"]["name"],
        int(sizes["num_feature"]),
        int(sizes["num_class"]) or 1,
    )
    check_limit(n_columns, MAX_COLUMNS, "columns")
    check_limit(n_scores, MAX_CLASSES, "classes")
    if booster["name"] == "gblinear":
        raise Unwalkable("is linear (gblinear)")
    if objective not in LINKS:
        raise Unwalkable("has an unusual objective")
    forest = booster.get("gbtree", booster)["model"]
    trees, scores = forest["trees"], forest["tree_info"]
    if int(sizes.get("num_target", 1)) > 1 or any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in trees):
        raise Unwalkable("has several outputs")
    require(n_scores > 1 if objective.startswith("multi:") else n_scores == 1, "its classes do not fit its objective")
    weights = booster["weight_drop"] if booster["name"] == "dart" else [1] * len(trees)
    n_trees = int(forest["gbtree_model_param"]["num_trees"])
    require(n_trees == len(trees) == len(scores) == len(weights), "some trees are missing")
    if "best_iteration" in attributes and ("scikit_learn" in attributes if stops_at_best is None else stops_at_best):
        per_round = n_scores * int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
        n_trees = (int(attributes["best_iteration"]) + 1) * per_round
    require(0 < n_trees <= len(trees), "it has no trees, or fewer than its best round")
    foreign = _foreign_trees(trees[:n_trees], scores[:n_trees], weights[:n_trees])
    walkable, codings = recoded(foreign, n_columns, n_scores)

    link, to_score = LINKS[objective]
    base = np.array(json.loads(sizes["base_score"]), dtype=np.float32)
    start = np.broadcast_to(to_score(base), n_scores).astype(np.float64)
    require(np.isfinite(start).all(), "its base score is out of range")
    names: list[str | None] = [str(name) for name in learner.get("feature_names", [])]
    names = names or [None] * n_columns
    kinds = learner.get("feature_types") or ["float"] * n_columns
    levels = forest.get("cats", {}).get("enc") or [{"values": []}] * n_columns
    is_distinct = names[0] is None or len(set(names)) == n_columns
    require(is_distinct and len(names) == len(kinds) == len(levels) == n_columns, "its lists of columns differ")
    inputs = tuple(map(_column, names, codings, kinds, levels))
    if "cats" not in forest and names[0] is not None:
        inputs = tuple(replace(column, lost_levels=column.is_category) for column in inputs)
    ensemble = Ensemble(walkable, n_columns, Boosting(start, link))
    n_classes = 2 if objective == "binary:logistic" else n_scores * (n_scores > 1)
    return Booster("XGBoost", ensemble, inputs, n_classes, np.float32)


def _column(name: str | None, coding: Coding, kind: str, levels: dict[str, Any]) -> Column:
    if not levels["values"]:
        return Column(name, coding, kind == "c")
    if "offsets" not in levels:
        return Column(name, coding, True, tuple(map(int, levels["values"])))
    spelling, offsets = bytes(byte % 256 for byte in levels["values"]), levels["offsets"]
    require(offsets == sorted(offsets) and (offsets[0], offsets[-1]) == (0, len(spelling)), "its levels are cut short")
    if not spelling.isascii():
        return Column(name, coding, True, cut_levels=(len(offsets) - 1, spelling))
    return Column(name, coding, True, tuple(spelling[start:end].decode() for start, end in pairwise(offsets)))


def _foreign_trees(trees: list[dict[str, Any]], scores: list[int], weights: list[float]) -> ForeignTrees:
    sizes = np.array([int(tree["tree_param"]["num_nodes"]) for tree in trees], dtype=np.int64)

    def listed(key: str, dtype: type, lengths: np.ndarray) -> np.ndarray:
        require([len(tree[key]) for tree in trees] == lengths.tolist(), "a tree's lists differ in length")
        return np.fromiter(chain.from_iterable(tree[key] for tree in trees), dtype)

    children = np.column_stack([listed(key, np.int64, sizes) for key in ("left_children", "right_children")])
    # A split's threshold, which a number must be below to go left, or a leaf's value.
    numbers, on_set = listed("split_conditions", np.float32, sizes), listed("split_type", bool, sizes)
    n_sets, n_held = (np.array([len(tree[key]) for tree in trees]) for key in ("categories_nodes", "categories"))
    nodes, first, lengths = (listed(f"categories_{key}", np.int64, n_sets) for key in ("nodes", "segments", "sizes"))
    owner = np.arange(len(trees)).repeat(n_sets)
    require(((nodes >= 0) & (nodes < sizes[owner])).all(), "a set of categories has no split")
    is_inside = (first >= 0) & (lengths >= 0) & (lengths <= n_held[owner] - first)
    require(is_inside.all() and lengths.sum() <= n_held.sum(), "a set of categories is out of range")
    holder = np.arange(len(nodes)).repeat(lengths)
    places = ((n_held.cumsum() - n_held)[owner] + first - (lengths.cumsum() - lengths))[holder] + np.arange(len(holder))
    nodes += (sizes.cumsum() - sizes)[owner]
    require(np.isin(np.flatnonzero(on_set & (children[:, 0] > 0)), nodes).all(), "a split has no set of categories")
    return ForeignTrees(
        sizes=sizes,
        score=np.fromiter(scores, np.int64),
        children=np.where(on_set[:, np.newaxis], children[:, ::-1], children),  # XGBoost sends its sets right.
        column=listed("split_indices", np.int64, sizes),
        threshold=np.where(on_set, 0, np.nextafter(numbers, np.float32(-np.inf))).astype(np.float64),
        gap_goes_left=listed("default_left", bool, sizes) ^ on_set,
        zero_is_gap=np.zeros(len(numbers), dtype=bool),
        value=(numbers * np.fromiter(weights, np.float32).repeat(sizes)).astype(np.float64),
        on_set=on_set,
        members=np.stack([nodes[holder], listed("categories", np.int64, n_held)[places]]),
    )
