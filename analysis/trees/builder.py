"""Our own random forest: scikit-learn's method, on histograms."""

from math import ceil
from typing import NamedTuple

import numpy as np

from ..running.run import Run
from ..running.workers import Workers
from .binning import Bins
from .ensemble import FIELDS, Trees
from .growing import Grown, Scratch, Targets, grow_trees

# All of a tree's weights fit above a bin's count, and times the target they still fit in 63 bits.
WEIGHT_BITS, TARGET_BITS = 38, 24
# Rows × columns tried × trees in one call: about a tenth of a second, after which it can be cancelled.
BATCH_CELLS = 4_000_000


class Forest(NamedTuple):
    trees: Trees
    impurity: np.ndarray  # [column], adding up to 1.
    in_bag: np.ndarray  # [tree, row]


def build_forest(
    bins: Bins,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None,
    *,
    n_trees: int,
    leaf: int,
    n_tried: int,
    seed: int,
    run: Run,
    bootstrap: bool = True,
) -> Forest:
    """`y` holds class codes, or numbers if `n_classes` is 0. The trees do not depend on the number of cores."""
    n_rows, n_columns = bins.codes.shape
    centre = 0.0 if n_classes else float(np.median(y))
    spread = 1.0 if n_classes else float(np.abs(y - centre).max()) or 1.0
    targets = _targets(y, n_classes, weights, centre, spread)
    n_sums, most_leaves = n_classes if n_classes > 2 else 1, max(1, n_rows // leaf)
    in_bag = np.empty((n_trees, n_rows), bool)
    gains = np.zeros((n_trees, n_columns))
    seeds = np.random.SeedSequence(seed).generate_state(n_trees, np.uint64)

    def grow(batch: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        size = batch.stop - batch.start
        splits, starts = np.empty(FIELDS * size * most_leaves, np.int32), np.empty(size + 1, np.int64)
        leaves = np.empty((size * most_leaves, n_sums))
        grown = Grown(splits, splits.view(np.float32), leaves, starts, gains[batch], in_bag[batch])
        scratch = Scratch.of(n_rows, n_columns, n_sums, most_leaves)
        grow_trees(bins, targets, seeds[batch], leaf, n_tried, bootstrap, scratch, grown)
        return splits[: FIELDS * starts[-1]], leaves[: starts[-1] + size], np.diff(starts)

    parts = []
    run.step(0.0, f"Growing trees: 0 of {n_trees}")
    with Workers(run.jobs) as workers:
        cores = workers.n_threads
        size = max(1, min(BATCH_CELLS // (n_rows * (n_tried + n_sums + 2)), ceil(n_trees / cores)))
        size = ceil(n_trees / (cores * ceil(n_trees / size / cores)))
        batches = [slice(start, min(start + size, n_trees)) for start in range(0, n_trees, size)]
        for batch, part in zip(batches, workers.map(grow, batches), strict=True):
            parts.append(part)
            run.step(batch.stop / n_trees, f"Growing trees: {batch.stop} of {n_trees}")

    splits, leaves, sizes = map(np.concatenate, zip(*parts, strict=True))
    leaves = leaves * (spread / 2**TARGET_BITS) + centre
    if n_classes == 2:
        leaves = np.hstack([1 - leaves, leaves])
    trees = Trees(splits, splits.view(np.float32), leaves, np.concatenate([[0], np.cumsum(sizes)]))
    return Forest(trees, _shares(_shares(gains).sum(axis=0)), in_bag)


def _targets(y: np.ndarray, n_classes: int, weights: np.ndarray | None, centre: float, spread: float) -> Targets:
    heaviest = 2 ** (WEIGHT_BITS - len(y).bit_length())
    relative = np.ones(len(y)) if weights is None else weights / weights.max()
    whole = np.maximum(np.rint(relative * heaviest), 1)
    value = 1.0 if n_classes > 2 else (y - centre) / spread
    return Targets(
        weights=whole.astype(np.int64),
        amounts=np.rint(whole * value * 2**TARGET_BITS).astype(np.int64),
        sum_of=(1 + y if n_classes > 2 else np.ones(len(y))).astype(np.uint8),
        labels=y.astype(np.float64),
    )


def _shares(gains: np.ndarray) -> np.ndarray:
    totals = gains.sum(axis=-1, keepdims=True)
    return np.divide(gains, totals, out=np.zeros_like(gains), where=totals > 0)
