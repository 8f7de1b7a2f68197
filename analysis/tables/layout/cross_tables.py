"""A cross-table in long form: a line for each combination, and a column that says how many cases have it."""

from math import prod

import numpy as np
import pandas as pd

from ...errors import InputError, nearest_name_hint
from .. import limits
from ..kinds import column_kind

NAMES = {"freq", "frequency", "frequencies", "n", "count", "counts", "number", "anzahl", "effectif", "frecuencia"}
MOST_LEVELS, MOST_LINES = 12, 100_000
# The share of all combinations that must have a line. Those with no case are often left out.
FEWEST_LISTED = 0.25


def column_of_counts(frame: pd.DataFrame) -> str | None:
    """By its name, and by lines that differ in a few coarse columns and never repeat."""
    names = [name for name in frame if name.casefold() in NAMES and column_kind(frame[name]) == "number"]
    if len(names) != 1 or frame.shape[1] < 3 or len(frame) > MOST_LINES:
        return None
    counts, others = frame[names[0]].to_numpy(float), frame.drop(columns=names)
    if not _are_counts(counts).all() or not 2 * len(frame) <= counts.sum() <= limits.MAX_ROWS:
        return None
    levels = others.nunique(dropna=False)
    # R writes each line's number in front.
    others, levels = (others.iloc[:, 1:], levels[1:]) if levels.iloc[0] == len(frame) else (others, levels)
    is_grid = len(levels) > 1 and levels.max() <= MOST_LEVELS and len(frame) >= FEWEST_LISTED * prod(levels.tolist())
    return names[0] if is_grid and not others.duplicated().any() else None


def one_row_each(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Each line as many times as the column says, and without it. A line's own number would then name its class."""
    if name not in frame:
        raise InputError(f'There is no column "{name}" for the counts. {nearest_name_hint(name, frame.columns)}')
    if column_kind(frame[name]) != "number":
        raise InputError(f'Counts must be numbers, and "{name}" holds none. Choose another column.')
    counts, others = frame[name].fillna(0).to_numpy(float), frame.drop(columns=name)
    if (odd := np.flatnonzero(~_are_counts(counts))).size:
        raise InputError(
            f'Counts must be whole numbers from 0, and "{name}" is {counts[odd[0]]:g} in row {odd[0] + 1:,}. '
            "Use it as row weights instead."
        )
    if not counts.any() or others.columns.empty:
        raise InputError(f'Counting by "{name}" leaves nothing. Choose another column.')
    limits.check_shape(int(counts.sum()), others.shape[1])
    if others.shape[1] > 1 and others.iloc[:, 0].tolist() == list(range(1, len(others) + 1)):
        others = others.iloc[:, 1:]
    return others.take(np.repeat(np.arange(len(others)), counts.astype(int))).reset_index(drop=True)


def _are_counts(values: np.ndarray) -> np.ndarray:
    return np.isfinite(values) & (values >= 0) & (np.floor(values) == values)
