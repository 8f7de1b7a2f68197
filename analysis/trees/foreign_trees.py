"""Check another library's trees, and recode them so that float32 and `<=` take each row that library's way."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from .ensemble import FIELDS, LEFT, RIGHT, TEST, THRESHOLD, Trees

# Below 2²⁴, so that float32 holds every code.
MAX_NODES = 5_000_000
MAX_DEPTH = 1_000
MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
# Over all columns: tests for a set of categories × the categories that they choose from.
MAX_SET_CELLS = 100_000_000
MAX_MEMBERS = 10_000_000
IN_SETS = "categories over all its splits"
# Ordering a column's categories takes the square of their count.
MAX_ORDERED = 1_000
MAX_CATEGORY = 2**31 - 1
# LightGBM's zero.
SPECK = float(np.float32(1e-35))


class Unwalkable(InputError):
    """A sound model, but of a kind that only its own library can run."""

    def __init__(self, what: str) -> None:
        super().__init__(f"This model {what}, which cannot be read from a file. Pass it to explain() in Python.")


class PastLimit(InputError):
    """A model too large to read."""


def require(is_sound: object, what: str) -> None:
    if not is_sound:
        raise InputError(f"The model file is damaged: {what}. Save the model again.")


@dataclass(frozen=True)
class ForeignTrees:
    """The nodes of all trees, end to end. Each tree starts with its root, and numbers its own nodes from 0."""

    sizes: np.ndarray  # [tree]
    score: np.ndarray  # [tree]: which score it adds to.
    children: np.ndarray  # [node, side]; −1 at a leaf.
    column: np.ndarray
    threshold: np.ndarray  # A number goes left if it is at most this.
    gap_goes_left: np.ndarray
    zero_is_gap: np.ndarray
    value: np.ndarray
    on_set: np.ndarray  # Whether the node tests for a set of categories instead.
    members: np.ndarray  # [node or category, pair]: the categories that go left.


class Coding(NamedTuple):
    """How a column's numbers become the codes that the recoded trees test. A gap stays a gap."""

    marks: np.ndarray  # Rising: the thresholds, or the categories that some set holds.
    codes: np.ndarray | None = None  # Of each category, and last of any other.
    zero_is_gap: bool = False

    def __call__(self, numbers: np.ndarray) -> np.ndarray:
        is_gap = np.isnan(numbers) | (self.zero_is_gap and np.abs(numbers) <= SPECK)
        if self.codes is None:
            return np.where(is_gap, np.nan, self.marks.searchsorted(numbers))
        whole = np.trunc(numbers)
        places = np.where(np.isin(whole, self.marks), self.marks.searchsorted(whole), -1)
        return np.where(is_gap, np.nan, self.codes[places])


def recoded(foreign: ForeignTrees, n_columns: int, n_scores: int) -> tuple[Trees, list[Coding]]:
    """Trees that are safe to walk, in equal runs for each score, and each column's coding.

    A test for a set becomes a binary search for the run of codes that go the same way. The search ends at the split's
    two children, which so have several parents. Leaves that nothing reaches keep one more leaf than splits.
    """
    _check_sizes(foreign, n_columns, n_scores)
    n_trees, roots = len(foreign.sizes), foreign.sizes.cumsum() - foreign.sizes
    tree_of = np.arange(n_trees).repeat(foreign.sizes)
    children = foreign.children + roots[tree_of, np.newaxis]
    nodes = _reached(foreign, roots, tree_of, children)
    place_of = np.argsort(np.argsort(foreign.score, kind="stable"))[tree_of]
    nodes = nodes[np.argsort(place_of[nodes], kind="stable")]
    is_leaf = foreign.children[nodes, LEFT] < 0
    forks, tips = nodes[~is_leaf], nodes[is_leaf]
    require(((foreign.column[forks] >= 0) & (foreign.column[forks] < n_columns)).all(), "a split has no column")
    require(not np.isnan(foreign.threshold[forks]).any(), "a threshold is not a number")
    require((np.abs(foreign.value[tips]) < np.finfo(np.float32).max).all(), "a leaf's value is not a finite number")

    codings, cut_at, cuts, starts_left = _cuts(foreign, forks, n_columns)
    counts = np.bincount(cut_at, minlength=len(forks))
    check_limit(len(cuts), MAX_NODES, "tests in its trees")
    firsts = counts.cumsum() - counts
    starts = np.append(0, np.bincount(place_of[forks][cut_at], minlength=n_trees).cumsum())
    number = np.zeros(len(tree_of), dtype=np.int64)
    number[forks] = firsts - starts[place_of[forks]]
    number[tips] = ~(np.arange(len(tips)) - place_of[tips].searchsorted(place_of[tips]))
    leaves = np.zeros((starts[-1] + n_trees, 1))
    leaves[starts[place_of[tips]] + place_of[tips] + ~number[tips], 0] = foreign.value[tips]

    node, first, first_run_side = forks[cut_at], firsts[cut_at], 1 - starts_left[cut_at]
    lengths = np.unique(counts)
    searches = np.concatenate([_binary_search(0), *map(_binary_search, lengths.tolist())], axis=1)
    search_at = (lengths.cumsum() - lengths)[lengths.searchsorted(counts)]
    boundary, *onward = searches[:, search_at[cut_at] + np.arange(len(cuts)) - first]
    splits = np.empty((len(cuts), FIELDS), dtype=np.int32)
    for side, child in zip((LEFT, RIGHT), onward, strict=True):
        exits = number[children[node, first_run_side ^ (~child & 1)]]  # Runs take turns.
        splits[:, side] = np.where(child < 0, exits, number[node] + child)
    run_of_gap = first_run_side ^ ~foreign.gap_goes_left[node]
    splits[:, TEST] = foreign.column[node] + n_columns * (run_of_gap <= boundary)
    splits.view(np.float32)[:, THRESHOLD] = cuts[first + boundary]
    return Trees(splits.reshape(-1), splits.reshape(-1).view(np.float32), leaves, starts), codings


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise PastLimit(f"This model has more than {limit:,} {what}, which is the limit.")


def _check_sizes(foreign: ForeignTrees, n_columns: int, n_scores: int) -> None:
    n_nodes = int(foreign.sizes.sum())
    check_limit(n_nodes, MAX_NODES, "nodes")
    require(n_columns > 0, "it has no columns")
    require(len(foreign.sizes) and foreign.sizes.min() > 0, "it has no trees, or an empty one")
    fields = foreign.column, foreign.threshold, foreign.gap_goes_left, foreign.value, foreign.on_set
    is_even = all(field.shape == (n_nodes,) for field in fields) and foreign.children.shape == (n_nodes, 2)
    require(is_even, "a tree's lists differ in length")
    expected = np.arange(n_scores).repeat(len(foreign.sizes) // n_scores)
    require(np.array_equal(np.sort(foreign.score), expected) and len(expected), "its trees do not fit its classes")
    require(len(foreign.score) == len(foreign.sizes), "some trees are missing")
    node, category = foreign.members
    check_limit(len(node), MAX_MEMBERS, IN_SETS)
    require(((node >= 0) & (node < n_nodes)).all() and foreign.on_set[node].all(), "a set of categories has no split")
    require(((category >= 0) & (category <= MAX_CATEGORY)).all(), "a category is out of range")


def _reached(foreign: ForeignTrees, roots: np.ndarray, tree_of: np.ndarray, children: np.ndarray) -> np.ndarray:
    """The nodes that a root leads to, each before its children. Pruning may have left other leaves behind."""
    is_fork = (foreign.children != -1).any(axis=1)
    own = foreign.children[is_fork]
    require(((own > 0) & (own < foreign.sizes[tree_of[is_fork], np.newaxis])).all(), "a branch leads out of its tree")
    # With one parent at most, and none for a root, the descent cannot come round.
    require(np.bincount(children[is_fork].ravel(), minlength=1).max() <= 1, "two branches lead to one node")
    levels = [roots]
    while len(levels[-1]):
        check_limit(len(levels) - 1, MAX_DEPTH, "levels in a tree")
        levels.append(children[levels[-1][is_fork[levels[-1]]]].ravel())
    nodes = np.concatenate(levels)
    require(is_fork[nodes].sum() == len(own), "some branches form a loop")
    return nodes


def _cuts(
    foreign: ForeignTrees, forks: np.ndarray, n_columns: int
) -> tuple[list[Coding], np.ndarray, np.ndarray, np.ndarray]:
    """The codings; the fork and the code after which the side changes, in order; and whether code 0 goes left."""
    codings, starts_left = [Coding(np.empty(0))] * n_columns, np.ones(len(forks), dtype=np.int64)
    nothing: np.ndarray = np.empty(0, dtype=np.int64)
    cut_at, cuts, n_cells = [nothing], [nothing], 0
    members = foreign.members[:, (foreign.children[foreign.members[0], LEFT] >= 0)]
    members_of = _places_of_each(foreign.column[members[0]])
    row_of = np.zeros(len(foreign.column), dtype=np.int64)
    for column, at in _places_of_each(foreign.column[forks]).items():
        nodes = forks[at]
        if np.ptp(2 * foreign.on_set[nodes] + foreign.zero_is_gap[nodes]):
            raise Unwalkable("reads one column in two ways")
        if not foreign.on_set[nodes[0]]:
            marks, ranks = np.unique(foreign.threshold[nodes], return_inverse=True)
            codings[column] = Coding(marks, zero_is_gap=bool(foreign.zero_is_gap[nodes[0]]))
            cut_at.append(at)
            cuts.append(ranks)
            continue
        holders, categories = members[:, members_of.get(column, [])]
        marks, places = np.unique(categories, return_inverse=True)
        check_limit(n_cells := n_cells + len(at) * len(marks), MAX_SET_CELLS, IN_SETS)
        row_of[nodes] = np.arange(len(at))
        goes_left = np.zeros((len(at), len(marks) + 1), dtype=bool)
        goes_left[row_of[holders], places] = True
        # Where other categories always go the way of a gap, they need no code.
        order = _alike_together(
            goes_left if foreign.gap_goes_left[nodes].any() or not len(marks) else goes_left[:, :-1]
        )
        codes = np.full(len(marks) + 1, np.nan)
        codes[order] = np.arange(len(order))
        codings[column], goes_left = Coding(marks, codes), goes_left[:, order]
        changes = goes_left[:, 1:] != goes_left[:, :-1]
        # A split that sends every code one way still needs a test, for the gaps.
        rows, after = np.column_stack([changes, ~changes.any(axis=1)]).nonzero()
        starts_left[at] = goes_left[:, 0]
        cut_at.append(at[rows])
        cuts.append(after)
    order = np.argsort(np.concatenate(cut_at), kind="stable")
    return codings, np.concatenate(cut_at)[order], np.concatenate(cuts)[order], starts_left


def _places_of_each(keys: np.ndarray) -> dict[int, np.ndarray]:
    order = np.argsort(keys, kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, firsts[1:]), strict=False))


def _alike_together(goes_left: np.ndarray) -> np.ndarray:
    """An order of the categories in which each is followed by the one that most often goes its way: fewer runs."""
    sides = np.ascontiguousarray(np.packbits(goes_left, axis=0).T)
    rest = np.arange(len(sides))
    if len(sides) > MAX_ORDERED:
        return rest
    order, last = [], int(np.bitwise_count(sides ^ sides[0]).sum(axis=1).argmax())
    while len(rest):
        last = rest[np.bitwise_count(sides[rest] ^ sides[last]).sum(axis=1).argmin()]
        order.append(last)
        rest = rest[rest != last]
    return np.array(order)


def _binary_search(n_boundaries: int) -> np.ndarray:
    """[boundary tested, left child, right child] × tests. A child is a later test, or ~run."""
    tests: list[list[int]] = []

    def search(first_run: int, last_run: int) -> int:
        if first_run == last_run:
            return ~first_run
        number, boundary = len(tests), (first_run + last_run) // 2
        tests.append([boundary])
        tests[number] += [search(first_run, boundary), search(boundary + 1, last_run)]
        return number

    search(0, n_boundaries)
    return np.array(tests, dtype=np.int64).reshape(-1, 3).T
