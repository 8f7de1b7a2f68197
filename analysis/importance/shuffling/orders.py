"""The row orders of the shuffles."""

from collections.abc import Callable, Iterator

import numpy as np


def row_orders(n_rows: int, seed: int) -> Iterator[np.ndarray]:
    """For each repeat, the row that each row takes its shuffled values from.

    These are scikit-learn's: every column gets the same orders, and each repeat shuffles the one before.
    """
    generator = np.random.RandomState(seed)
    step = np.arange(n_rows)
    order = np.arange(n_rows)
    while True:
        generator.shuffle(step)
        order = order[step]
        yield order


def order_batches(
    n_rows: int, seed: int, n_repeats: int, batch_size: int, checkpoint: Callable[[], None]
) -> Iterator[tuple[slice, np.ndarray]]:
    """Ranges of repeats with their orders (repeats × rows), so that memory does not grow with repeats."""
    orders = row_orders(n_rows, seed)
    for repeats in even_slices(n_repeats, batch_size):
        batch = np.empty((repeats.stop - repeats.start, n_rows), dtype=np.min_scalar_type(n_rows))
        for order in batch:
            checkpoint()
            order[:] = next(orders)
        yield repeats, batch


def even_slices(length: int, at_most: int) -> list[slice]:
    """The fewest slices of nearly equal size that cover `length`, none longer than `at_most` (or 1)."""
    count = -(-length // max(at_most, 1))
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]
