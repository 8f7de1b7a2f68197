"""Lay out blocks of rows for the kernel, and turn its sums into predictions."""

from math import prod

import numpy as np

from ...trees.ensemble import Ensemble, with_gaps_lowest
from .lanes import MAX_LANES, VECTOR_BYTES
from .orders import even_slices
from .walk import MAX_ROWS, Block, Scratch, walk

# Large blocks reuse more of each tree while it is in cache. Two things limit them: the bytes of their sums
# or values, and rows × trees, so that one ends soon enough to cancel.
BLOCK_BYTES = 8_000_000
BLOCK_WALKS = 25_000


class Sweep:
    """One pass over the rows, for up to MAX_GROUPS groups and MAX_LANES repeats."""

    def __init__(
        self, ensemble: Ensemble, values: np.ndarray, donors: np.ndarray, groups: list[list[int]], orders: np.ndarray
    ) -> None:
        self._ensemble, self._values, self._donors, self._orders = ensemble, values, donors, orders
        self._groups = [set(columns) for columns in groups]
        self._n_groups, self._n_repeats = len(groups), len(orders)
        self.n_shuffles = len(groups) * len(orders)
        bits = [0] * values.shape[1]
        for group, columns in enumerate(groups):
            for column in columns:
                bits[column] |= 1 << group
        self._groups_of = np.array(bits * 2, dtype=np.uint64).view(np.int64)
        self._columns = np.flatnonzero(self._groups_of[: len(bits)])
        self._slot_of = np.zeros(2 * len(bits), dtype=np.int64)
        self._slot_of.reshape(2, -1)[:, self._columns] = np.arange(len(self._columns))

    def blocks(self, n_outputs: int) -> list[slice]:
        row_sums = self.n_shuffles * n_outputs
        row_values = self._values.shape[1] + len(self._columns) * self._n_repeats
        n_rows = min(
            MAX_ROWS,
            BLOCK_BYTES // (8 * max(row_sums, row_values)),
            BLOCK_WALKS // self._ensemble.trees.n_trees,
        )
        return even_slices(len(self._values), n_rows)

    def predict(self, rows: slice | np.ndarray, first_output: int) -> np.ndarray:
        """Scores × (unshuffled, then groups × repeats) × rows: the model's own, to the bit."""
        block, terms = self._block(rows), self._ensemble.terms
        n_rows, n_outputs = len(block.own), self._ensemble.trees.leaves.shape[1] - first_output
        precision = np.result_type(terms[0][0])
        step = VECTOR_BYTES // precision.itemsize
        n_lanes = -(-self._n_repeats // step) * step
        own_sums, scratch = np.empty((n_rows, n_outputs), precision), self._scratch(n_rows)
        sums = _aligned(precision, n_rows, self._n_groups, n_outputs, n_lanes)
        scores = np.empty((len(terms), n_outputs, 1 + self.n_shuffles, n_rows), precision)
        for (start, trees), of_term in zip(terms, scores, strict=True):
            own_sums.fill(start)
            sums.fill(start)
            walk(trees, block, scratch, first_output, own_sums, sums)
            of_term[:, 0] = own_sums.T
            by_group = of_term[:, 1:].reshape(n_outputs, self._n_groups, self._n_repeats, n_rows)
            by_group[:] = sums[..., : self._n_repeats].transpose(2, 1, 3, 0)
        scores /= self._ensemble.divisor
        scores = scores.reshape(-1, *scores.shape[2:])
        if not (lines := self._ensemble.lines):
            return scores
        of_lines = lines.shuffled(self._values[rows], self._donors[self._orders[:, rows]], self._groups)
        return self._ensemble.mixed(scores, of_lines[first_output:])

    def _block(self, rows: slice | np.ndarray) -> Block:
        own = self._values[rows]
        n_columns = own.shape[1]
        sources = self._orders[:, rows].T.ravel()
        # Fetched a source row at a time, which misses the cache least, then laid out a column at a time.
        if len(self._columns) == n_columns:
            fetched = self._donors.take(sources, axis=0)
        else:
            fetched = self._donors.take(sources[:, np.newaxis].astype(np.intp) * n_columns + self._columns)
        shuffled = np.ascontiguousarray(fetched.T)
        # NaN fails `<=` and goes right. Splits that send it left read a copy in which it is −inf.
        with_gaps = np.flatnonzero(np.isnan(shuffled).any(axis=1))
        slot_of = self._slot_of.copy()
        slot_of[n_columns + self._columns[with_gaps]] = len(shuffled) + np.arange(len(with_gaps))
        overrun = np.zeros(MAX_LANES, dtype=np.float32)  # A vector load may read past the last repeat.
        return Block(
            own=with_gaps_lowest(own),
            shuffled=np.concatenate([shuffled, np.fmax(shuffled[with_gaps], -np.inf), overrun], axis=None),
            shuffled_at=slot_of * sources.size,
            groups_of=self._groups_of,
            n_repeats=self._n_repeats,
        )

    def _scratch(self, n_rows: int) -> Scratch:
        paths, turns, lefts, own_leaf = np.empty((4, n_rows), dtype=np.int64)
        staying = np.empty((n_rows, self._n_groups), dtype=np.int32)
        # No repeat is in two walkers, which bounds the lists. One more entry takes a write that is not kept.
        walking, forking, arrived = np.empty((3, n_rows * self.n_shuffles + 1), dtype=np.int64)
        return Scratch(paths, turns, lefts, own_leaf, staying, walking, forking, arrived)


def _aligned(precision: np.dtype, *shape: int) -> np.ndarray:
    """Starting on a cache line, so that no vector of lanes straddles two."""
    buffer = np.empty(prod(shape) + 16, precision)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + prod(shape)].reshape(shape)
