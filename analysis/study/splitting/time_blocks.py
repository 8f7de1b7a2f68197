"""Cut a period into stretches that are long enough to be held out as if they were independent."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.signal import correlate

from ..feature import Feature
from ..outcome import Outcome

FEWEST_MOMENTS, LARGEST_MOMENT = 6, 0.25
FEWEST_BLOCKS, MOST_BLOCKS = 20, 60
# A block is this many times as long as the errors stay correlated.
BLOCK_MEMORIES = 4
FADED = 0.2
MOST_ROWS, MOST_COLUMNS = 50_000, 30


def time_blocks(
    times: np.ndarray, rows: np.ndarray, outcome: Outcome, inputs: Sequence[Feature]
) -> tuple[np.ndarray, np.ndarray] | None:
    """For each table row, its block and the block that it lies close to (else its own). None if time is too coarse."""
    _, moment, sizes = np.unique(times[rows], return_inverse=True, return_counts=True)
    if len(sizes) < FEWEST_MOMENTS or sizes.max() > LARGEST_MOMENT * len(rows):
        return None
    in_order = rows[np.argsort(moment, kind="stable")]
    memory = _memory(in_order[:: len(rows) // MOST_ROWS + 1], outcome, inputs)
    n_blocks = int(np.clip(1 / (BLOCK_MEMORIES * memory), FEWEST_BLOCKS, MOST_BLOCKS))
    # Rows of one moment share their place, so no cut goes through a moment.
    place = ((np.cumsum(sizes) - sizes / 2) / len(rows) * n_blocks)[moment]
    margin, inside = min(memory * n_blocks, 0.25), place % 1
    own, near = np.zeros((2, len(times)), np.int8)
    own[rows] = place
    near[rows] = own[rows] + (inside > 1 - margin) - (inside < margin)
    return own, near


def _memory(rows: np.ndarray, outcome: Outcome, inputs: Sequence[Feature]) -> float:
    """The share of the period after which the errors of a straight-line fit have forgotten each other."""
    y = outcome.values[rows] == outcome.class_index(None) if outcome.classes else outcome.values[rows]
    ranks = pd.DataFrame(
        {at: each.numbers(rows) for at, each in enumerate(inputs) if each.is_ordered}, range(len(rows))
    )
    X, y = ranks.rank(pct=True).fillna(0.5).to_numpy(float) - 0.5, pd.Series(y).rank().to_numpy()
    y = y - y.mean()
    X = X[:, np.argsort(-np.abs(y @ X))[: min(MOST_COLUMNS, len(rows) // 10)]]
    # Fitted on the steps from row to row, or a wandering column would take the slow part of the errors by chance.
    errors = y - X @ np.linalg.lstsq(np.diff(X, axis=0), np.diff(y))[0]
    errors -= errors.mean()
    likeness = correlate(errors, errors)[len(errors) - 1 :]
    return max(int(np.argmax(likeness <= FADED * likeness[0])), 1) / len(rows)
