"""Which rows of two tables have the same key, however each spells it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...tables.join_records import Key
from ...tables.kinds import column_kind
from ...tables.values.cells import EXACT_INTEGERS, Cells, cells_of


class KeyColumn:
    """A column as its distinct texts."""

    def __init__(self, values: pd.Series) -> None:
        self.values = values

    @cached_property
    def exact(self) -> Cells:
        values = self.values
        if column_kind(values) == "category":
            levels = pa.array(values.cat.categories.astype("str"), pa.large_string())
            return Cells.counted(levels, values.cat.codes.to_numpy(np.int32))
        if column_kind(values) == "text":
            return cells_of(values)
        codes, distinct = pd.factorize(values.to_numpy())
        if distinct.dtype.kind == "f" and (np.abs(distinct) < EXACT_INTEGERS).all() and not (distinct % 1).any():
            distinct = distinct.astype(np.int64)
        texts = pa.array(distinct).cast(pa.large_string())
        if distinct.dtype.kind == "M":
            texts = pc.replace_substring_regex(texts, r"( 00:00:00)?\.0+$", "")
        return Cells.counted(texts, codes)

    @cached_property
    def loose(self) -> Cells:
        """Without letter case, and with "#007" as 7."""
        if column_kind(self.values) in ("number", "date"):
            return self.exact
        lower = pc.utf8_lower(self.exact.texts)
        return self.exact.respelled(pc.replace_substring_regex(lower, r"^#?0*(\d+)(\.0+)?$", r"\1"))

    @property
    def merges(self) -> bool:
        return len(self.loose.texts) < len(self.exact.texts)

    @property
    def is_unique(self) -> bool:
        return len(self.exact.texts) == self.exact.filled


class Codes(NamedTuple):
    """For each row of both tables, a number for its key, or -1 where a part of it is blank."""

    here: np.ndarray
    there: np.ndarray

    @property
    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each key, in each table."""
        keys = max(self.here.max(), self.there.max()) + 2
        return np.bincount(self.here + 1, minlength=keys)[1:], np.bincount(self.there + 1, minlength=keys)[1:]

    @property
    def matched(self) -> tuple[int, int]:
        here, there = self.sizes
        return int(here[there > 0].sum()), int(there[here > 0].sum())


class Keys:
    """The columns of two tables as keys, each spelled out once however often it is tried."""

    def __init__(self, here: pd.DataFrame, there: pd.DataFrame) -> None:
        self.here = {str(name): KeyColumn(values) for name, values in here.items()}
        self.there = {str(name): KeyColumn(values) for name, values in there.items()}

    def codes(self, on: Key, *, exactly: bool = False) -> Codes:
        first, *others = [_codes(self.here[ours], self.there[theirs], exactly) for ours, theirs in on]
        for part in others:
            both = first.astype(np.int64) * (part.max() + 1) + part
            first = np.where((first < 0) | (part < 0), -1, pd.factorize(both)[0])
        rows = len(self.here[on[0][0]].values)
        return Codes(first[:rows], first[rows:])


def _codes(here: KeyColumn, there: KeyColumn, exactly: bool) -> np.ndarray:
    """Spelling counts where it tells keys apart, as "aB" and "Ab" do in a list that has each key once."""
    sides = (here, there)
    exactly = exactly or (here.merges and there.merges) or any(side.merges and side.is_unique for side in sides)
    ours, theirs = (side.exact if exactly else side.loose for side in sides)
    places = pc.index_in(theirs.texts, ours.texts).fill_null(-1).to_numpy()
    places = np.where(places < 0, len(ours.texts) + np.arange(len(places)), places)
    return np.concatenate([ours.codes, theirs.spread(places, -1)])
