"""Which values each shuffle puts in place of a row's own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Shuffles:
    """In each repeat, each group of columns in turn takes its values from other rows: the donors."""

    groups: list[list[int]]
    n_repeats: int
    generator: np.random.RandomState
    replacements: np.ndarray | None = None  # Repeats × rows × columns: donors that are not the table's own rows.

    def donors(self, table: Any) -> Any:
        return table if self.replacements is None else self.replacements.reshape(-1, table.shape[1])

    def batches(self, n_rows: int, size: int, checkpoint: Callable[[], None]) -> Iterator[tuple[slice, np.ndarray]]:
        """Ranges of repeats with each row's donor (repeats × rows), so that memory does not grow with repeats."""
        if self.replacements is None:
            n_donors, orders = n_rows, _row_orders(n_rows, self.generator)
        else:
            n_donors, orders = n_rows * self.n_repeats, (np.arange(at, at + n_rows) for at in count(0, n_rows))
        for repeats in even_slices(self.n_repeats, size):
            batch = np.empty((repeats.stop - repeats.start, n_rows), dtype=np.min_scalar_type(n_donors))
            for order in batch:
                checkpoint()
                order[:] = next(orders)
            yield repeats, batch


def _row_orders(n_rows: int, generator: np.random.RandomState) -> Iterator[np.ndarray]:
    """scikit-learn's orders: every column gets the same ones, and each repeat shuffles the one before."""
    step = np.arange(n_rows)
    order = np.arange(n_rows)
    while True:
        generator.shuffle(step)
        order = order[step]
        yield order


def even_slices(length: int, at_most: int) -> list[slice]:
    """The fewest slices of nearly equal size that cover `length`, none longer than `at_most` (or 1)."""
    count = -(-length // max(at_most, 1))
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]
