"""Is a column a rating? Every page, check and method asks here."""

import numpy as np

FEWEST_STEPS, MOST_STEPS = 3, 11


def is_rating(values: np.ndarray) -> bool:
    """Whether these numbers, or places on a scale, have about as many different values as a rating has."""
    return FEWEST_STEPS <= len(np.unique(values[np.isfinite(values)])) <= MOST_STEPS


def points_of(values: np.ndarray) -> np.ndarray:
    """The different values, rising. In a rating of whole numbers, one that nobody chose still has its place."""
    chosen = np.unique(values[np.isfinite(values)])
    is_whole = is_rating(chosen) and not (chosen % 1).any() and np.ptp(chosen) < MOST_STEPS
    # 1, 3, 5 and 0, 5, 10 skip numbers on purpose.
    return np.arange(chosen[0], chosen[-1] + 1) if is_whole and 1 in np.diff(chosen) else chosen


def looks_counted(values: np.ndarray, sizes: np.ndarray) -> bool:
    """A count of few values piles up at 0 or 1, and thins out before its last. `sizes` are the rows of each value."""
    return bool(values[sizes.argmax()] <= 1 and sizes[-1] < 0.05 * sizes.sum())
