"""The columns that a file is sorted by."""

import numpy as np
import pandas as pd

from ..study.dataset import dataset, features
from ..study.feature import Feature
from ..study.guessing.name_words import words_of
from ..study.identifiers import identifying_columns, unusable_columns
from ..study.study import Study
from .date_parts import PARTS

# To sort by one of these is to put the rows in order of time.
TIME_WORDS = {*"|".join(PARTS.values()).split("|"), "date", "time", "timestamp", "period", "wave", "week", "quarter"}
MOST_KEYS, MOST_COLUMNS, GLANCE_ROWS = 3, 200, 2000


def sorted_runs(study: Study) -> np.ndarray:
    """For each row in use, the number of its run: the rows that tie in the columns that the file is sorted by."""
    rows = dataset(study).rows
    skipped = {study.settings.target, *unusable_columns(study), *identifying_columns(study)}
    names = [name for name in study.table.frame if name not in skipped and TIME_WORDS.isdisjoint(words_of(name))]
    keys, runs = [f for f in features(study, names[:MOST_COLUMNS]) if f.kind != "date"], np.zeros(len(rows), int)
    for _ in range(MOST_KEYS):
        likely = (key for key in keys if _in_order(key, rows[:GLANCE_ROWS], runs[:GLANCE_ROWS]))
        starts = [_starts(key, rows, runs) for key in likely if _in_order(key, rows, runs)]
        finest = max(starts, key=np.count_nonzero, default=None)
        if finest is None or finest.sum() <= runs[-1] + 1:
            break
        runs = np.cumsum(finest) - 1
    return runs


def _starts(key: Feature, rows: np.ndarray, runs: np.ndarray) -> np.ndarray:
    codes = pd.factorize(key.values[rows])[0]
    return np.r_[True, (np.diff(codes) != 0) | (np.diff(runs) != 0)]


def _in_order(key: Feature, rows: np.ndarray, runs: np.ndarray) -> bool:
    """Within each run. A category's levels can come in any order, but each only once."""
    if key.kind == "category":
        firsts = (runs * len(key.levels) + key.values[rows])[_starts(key, rows, runs)]
        return len(pd.unique(firsts)) == len(firsts) <= len(rows) / 5
    steps = np.diff(key.numbers(rows).astype(float))[np.diff(runs) == 0]
    return not ((steps > 0).any() and (steps < 0).any())
