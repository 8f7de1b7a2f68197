"""Read what LightGBM's `save_model` and `dump_model` write."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import links
from .boosted_trees import Boosting
from .booster import Booster, Column
from .ensemble import Ensemble
from .foreign_trees import (
    IN_SETS,
    MAX_CLASSES,
    MAX_COLUMNS,
    MAX_MEMBERS,
    MAX_NODES,
    ForeignTrees,
    Unwalkable,
    check_limit,
    recoded,
    require,
)

# The bits of a split's `decision_type`. The two above them say what counts as a gap.
ON_SET, GAP_GOES_LEFT = 1, 2
GAPS = NO_GAPS, ZEROS, NANS = range(3)

LINKS: dict[str, Callable[..., np.ndarray] | None] = {
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair", "quantile", "mape", "lambdarank", "rank_xendcg"]),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], links.exp),
    "binary": links.two_chances,
    "multiclass": links.softmax,
    "multiclassova": links.chance,
    "cross_entropy": links.chance,
    "cross_entropy_lambda": links.softplus,
}


def from_lightgbm_text(text: str) -> Booster:
    body, end, tail = text.replace("\r\n", "\n").partition("\nend of trees")
    require(end, "it ends before its last tree does")
    head, *trees = (dict(line.partition("=")[::2] for line in part.split("\n")) for part in body.split("\nTree="))
    require(len(head.get("tree_sizes", "").split()) in (0, len(trees)), "some trees are missing")
    if any(tree.get("is_linear", "0") != "0" for tree in trees):
        raise Unwalkable("has linear trees")
    # Without its end, a file would lose its levels in silence.
    require("\nend of parameters" in tail, "its end is missing")
    levels = tail.partition("\nend of parameters")[2].strip().removeprefix("pandas_categorical:")
    ranges = [
        (not info.startswith("["), max(map(float, info.strip("[]").split(":")))) if info != "none" else (False, np.inf)
        for info in head["feature_infos"].split(" ")
    ]
    head |= {"feature_names": head["feature_names"].split(" "), "average_output": "average_output" in head}  # type: ignore[dict-item]
    return _booster(head | {"pandas_categorical": json.loads(levels or "null")}, ranges, trees)


def from_lightgbm_json(model: dict[str, Any]) -> Booster:
    infos = [model["feature_infos"].get(name, {}) for name in model["feature_names"]]
    ranges = [(bool(info.get("values")), float(info.get("max_value", np.inf))) for info in infos]
    trees, n_words = [], 0
    for tree in model["tree_info"]:
        trees.append(_as_in_text(tree["tree_structure"]))
        check_limit(n_words := n_words + trees[-1]["cat_threshold"].count(" "), MAX_MEMBERS, IN_SETS)
    return _booster(model, ranges, trees)


def _as_in_text(root: dict[str, Any]) -> dict[str, str]:
    names = "split_feature", "threshold", "decision_type", "left_child", "right_child", "leaf_value", "cat_threshold"
    lists: dict[str, list[Any]] = {name: [] for name in names} | {"cat_boundaries": [0]}
    forks = []

    def number(node: dict[str, Any]) -> int:
        if "leaf_const" in node:
            raise Unwalkable("has linear trees")
        if "leaf_value" in node:
            lists["leaf_value"].append(node["leaf_value"])
            return -len(lists["leaf_value"])
        forks.append(node)
        return len(forks) - 1

    number(root)
    for node in forks:
        threshold, on_set = node["threshold"], ["<=", "=="].index(node["decision_type"])
        if on_set:
            word, bit = np.divmod(np.array(str(threshold).split("||"), dtype=np.uint32), 32)
            check_limit(len(lists["cat_threshold"]) + int(word.max()), MAX_MEMBERS, IN_SETS)
            words = np.zeros(word.max() + 1, dtype=np.uint32)
            np.bitwise_or.at(words, word, 1 << bit)
            lists["cat_threshold"] += words.tolist()
            lists["cat_boundaries"].append(len(lists["cat_threshold"]))
            threshold = len(lists["cat_boundaries"]) - 2
        gaps = ["None", "Zero", "NaN"].index(node["missing_type"])
        lists["decision_type"].append(on_set | GAP_GOES_LEFT * bool(node["default_left"]) | gaps << 2)
        lists["split_feature"].append(node["split_feature"])
        lists["threshold"].append(threshold)
        lists["left_child"].append(number(node["left_child"]))
        lists["right_child"].append(number(node["right_child"]))
    return {name: " ".join(map(str, values)) for name, values in lists.items()} | {"num_leaves": str(len(forks) + 1)}


def _booster(head: dict[str, Any], ranges: list[tuple[bool, float]], trees: list[dict[str, str]]) -> Booster:
    names, n_scores = [str(name) for name in head["feature_names"]], int(head["num_tree_per_iteration"])
    check_limit(len(names), MAX_COLUMNS, "columns")
    check_limit(n_scores, MAX_CLASSES, "classes")
    require(len(set(names)) == len(ranges) == int(head["max_feature_idx"]) + 1, "its lists of columns differ")
    objective, *options = head.get("objective", "custom").split(" ")
    if objective not in LINKS:
        raise Unwalkable("has an objective of its own")
    require(
        n_scores > 1 if objective.startswith("multiclass") else n_scores == 1, "its classes do not fit its objective"
    )
    link: Callable[..., np.ndarray] | None
    link = links.signed_square if "sqrt" in options and not LINKS[objective] else LINKS[objective]
    if objective in ("binary", "multiclassova"):
        slope = float(dict(option.split(":") for option in options)["sigmoid"])
        require(0 < slope < np.inf, "its sigmoid is not a positive number")
        link = partial(links.two_chances if objective == "binary" else links.chance, slope=slope)
    require(trees, "it has no trees")
    walkable, codings = recoded(_foreign_trees(trees, n_scores), len(names), n_scores)
    if head["average_output"]:
        walkable.leaves[:] /= len(trees) // n_scores
    levels = tuple(map(tuple, head.get("pandas_categorical") or ()))
    is_plain = all(isinstance(level, str | int | float) for each in levels for level in each)
    require(is_plain and len(levels) <= len(names), "its levels do not fit its columns")
    has_names = not all(re.fullmatch(rf"Column_{at}", name) for at, name in enumerate(names))
    inputs = tuple(
        Column(name if has_names else None, coding, is_category, highest=highest)
        for name, coding, (is_category, highest) in zip(names, codings, ranges, strict=True)
    )
    ensemble = Ensemble(walkable, len(names), Boosting(np.zeros(n_scores), link))
    n_classes = 2 if objective == "binary" else n_scores * (n_scores > 1)
    return Booster("LightGBM", ensemble, inputs, n_classes, loose_levels=levels)


def _foreign_trees(trees: list[dict[str, str]], n_scores: int) -> ForeignTrees:
    """Each tree's splits, and then its leaves."""

    def listed(key: str, dtype: type, lengths: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        words = [tree.get(key, "").split() for tree in trees]
        counts = np.array([len(each) for each in words])
        require(lengths is None or (counts == lengths).all(), "a tree's lists differ in length")
        return np.array([word for each in words for word in each], dtype=dtype), counts

    n_leaves = np.array([int(tree["num_leaves"]) for tree in trees], dtype=np.int64)
    check_limit(2 * int(n_leaves.sum()) - len(trees), MAX_NODES, "nodes")
    values, n_forks = listed("leaf_value", np.float64, n_leaves)[0], n_leaves - 1
    column, kind, left, right = (
        listed(key, np.int32, n_forks)[0] for key in ("split_feature", "decision_type", "left_child", "right_child")
    )
    threshold, on_set, gaps = listed("threshold", np.float64, n_forks)[0], kind & ON_SET > 0, kind >> 2
    require(np.isin(gaps, GAPS).all(), "a split is of no known kind")
    tree_of = np.arange(len(trees)).repeat(n_forks)
    forks = np.arange(len(tree_of)) + (n_leaves.cumsum() - n_leaves)[tree_of]
    children, own_forks = np.column_stack([left, right]), n_forks[tree_of, np.newaxis]
    require((children < own_forks).all(), "a branch leads out of its tree")

    # A set's threshold is the number of its run of 32-bit words.
    (bounds, n_bounds), (words, n_words) = listed("cat_boundaries", np.int64), listed("cat_threshold", np.uint32)
    owner, number = tree_of[on_set], threshold[on_set]
    require(((number >= 0) & (number < n_bounds[owner] - 1)).all(), "a split has no set of categories")
    at = (n_bounds.cumsum() - n_bounds)[owner] + number.astype(np.int64)
    first, lengths = bounds[at], bounds[at + 1] - bounds[at]
    is_inside = (first >= 0) & (lengths >= 0) & (bounds[at + 1] <= n_words[owner])
    require(is_inside.all() and lengths.sum() <= len(words), "a set of categories is out of range")
    check_limit(len(words), MAX_MEMBERS, IN_SETS)
    holder = np.arange(len(at)).repeat(lengths)
    place = np.arange(len(holder)) - (lengths.cumsum() - lengths)[holder]
    held = words[((n_words.cumsum() - n_words)[owner] + first)[holder] + place]
    check_limit(int(np.bitwise_count(held).sum()), MAX_MEMBERS, IN_SETS)
    word, bit = np.divmod(np.flatnonzero(np.unpackbits(held.astype("<u4").view(np.uint8), bitorder="little")), 32)

    def spread(of_forks: np.ndarray, of_leaves: Any = 0) -> np.ndarray:
        is_fork = np.zeros(len(forks) + len(values), dtype=bool)
        is_fork[forks] = True
        of_nodes = np.empty((len(is_fork), *of_forks.shape[1:]), dtype=of_forks.dtype)
        of_nodes[is_fork], of_nodes[~is_fork] = of_forks, of_leaves
        return of_nodes

    return ForeignTrees(
        sizes=n_forks + n_leaves,
        score=np.arange(len(trees)) % n_scores,
        children=spread(np.where(children < 0, own_forks + ~children, children), -1),
        column=spread(column),
        threshold=spread(threshold),
        # A split that knows no gaps reads one as zero.
        gap_goes_left=spread(~on_set & np.where(gaps == NO_GAPS, threshold >= 0, kind & GAP_GOES_LEFT > 0)),
        zero_is_gap=spread(~on_set & (gaps == ZEROS)),
        value=spread(np.zeros(len(forks)), values),
        on_set=spread(on_set),
        members=np.stack([forks[on_set][holder[word]], 32 * place[word] + bit]),
    )
