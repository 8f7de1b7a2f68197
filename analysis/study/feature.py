"""A column as arrays, in the form that models and measures read."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..tables import column_kind, convert
from ..tables.surveys.comment_phrases import Vocabulary

LONG_CATEGORY = 12
MIN_LEVEL_ROWS = 10
GAP, NO_PHRASE = "(missing)", "(no common phrase)"
EMPTY = {"number": "float64", "category": "category", "date": "datetime64[us]"}


@dataclass(frozen=True)
class Feature:
    """One value per table row: numbers, days since 1970, or codes into `levels` (a gap is a level).

    The first `steps` levels of an ordered scale are on it, lowest first. In a multi-select column, a level is a
    whole answer, and `ticks[level, option]` says which of the `options` it holds. Comments are a multi-select
    with a `vocabulary`. Their levels list phrases, so that nothing downstream can quote a row.
    """

    name: str
    kind: Literal["number", "category", "date"]
    values: np.ndarray
    levels: tuple[str, ...] = ()
    steps: int = 0
    options: tuple[str, ...] = ()
    ticks: np.ndarray | None = None
    # Whether the model gets plain codes with the rare levels pooled, however many levels there are.
    pooled: bool = False
    off_scale_apart: bool = False
    is_probe: bool = False
    # For a user's fitted model: the values in the form in which it learned them.
    given: pd.Series | None = None
    vocabulary: Vocabulary | None = None

    @classmethod
    def of(cls, column: pd.Series) -> "Feature":
        name, kind = str(column.name), column_kind(column)
        if kind == "number":
            return cls(name, "number", column.to_numpy())
        if kind == "date":
            return cls(name, "date", (column.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
        labels = convert(column, "category").cat
        codes, levels = labels.codes.to_numpy(), tuple(labels.categories)
        if GAP in levels:  # the file's own word for a gap is the same as ours
            codes = np.where(codes < 0, codes.dtype.type(levels.index(GAP)), codes)
        elif (codes < 0).any():
            # pandas keeps a code spare in the type that it chooses.
            codes, levels = np.where(codes < 0, codes.dtype.type(len(levels)), codes), (*levels, GAP)
        return cls(name, "category", codes, levels)

    @classmethod
    def of_comments(cls, column: pd.Series, vocabulary: Vocabulary, blanks: bool | None = None) -> "Feature":
        """With `blanks`, or by default with enough of them, the last option is to have written nothing."""
        codes, texts = pd.factorize(column.astype("str"))
        blanks = bool((codes < 0).sum() >= MIN_LEVEL_ROWS) if blanks is None else blanks
        options = (*vocabulary.labels, *[GAP] * blanks)
        ticks = np.pad(vocabulary.ticks(texts), ((0, 1), (0, int(blanks))))  # the last row serves the gaps
        ticks[-1, -1] = blanks
        packed = np.packbits(ticks, axis=1)
        _, firsts, level = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
        ticks = ticks[firsts]
        starts = np.r_[0, np.cumsum(ticks.sum(axis=1))]
        listed = pa.LargeListArray.from_arrays(starts, pa.array(options, pa.large_string()).take(np.nonzero(ticks)[1]))
        levels = tuple(
            each or NO_PHRASE for each in pc.binary_join(listed, pa.scalar("; ", pa.large_string())).to_pylist()
        )
        return cls(str(column.name), "category", level[codes], levels, 0, options, ticks, vocabulary=vocabulary)

    @property
    def is_ordered(self) -> bool:
        return self.kind != "category" or self.steps > 0

    @property
    def option_names(self) -> tuple[str, ...]:
        """What a multi-select column's options are called among other columns. Phrases are too many to judge alone."""
        return () if self.vocabulary else tuple(f"{self.name}: {option}" for option in self.options)

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        """The values as floats, or a scale's steps from 1. Infinities, and levels off the scale, are gaps."""
        return self.as_numbers(self.values[rows])

    def as_numbers(self, values: np.ndarray) -> np.ndarray:
        return np.where(values < self.steps, values + 1.0, np.nan) if self.steps else finite(values)

    def on(self, column: pd.Series) -> "Feature":
        """The same column in another table. Known levels keep their codes, and new ones come after them."""
        if self.vocabulary and self.ticks is not None:
            new = Feature.of_comments(column, self.vocabulary, GAP in self.options)
            assert new.ticks is not None
            codes, distinct = pd.factorize(pd.Index([*self.levels, *new.levels]))
            both = np.vstack([self.ticks, new.ticks])[np.unique(codes, return_index=True)[1]]
            return replace(self, values=codes[len(self.levels) + new.values], levels=tuple(distinct), ticks=both)
        other = Feature.of(convert(column, self.kind) if column.notna().any() else column.astype(EMPTY[self.kind]))
        given = None if self.given is None else column
        if self.kind != "category":
            return replace(self, values=other.values, given=given)
        levels, ticks = tuple(dict.fromkeys([*self.levels, *other.levels])), self.ticks
        if ticks is not None:
            chosen = [re.compile(rf"(?<!\w){re.escape(option)}(?!\w)") for option in self.options]
            ticks = np.vstack([ticks, *([bool(each.search(new)) for each in chosen] for new in levels[len(ticks) :])])
        codes = pd.Index(levels).get_indexer(other.levels)[other.values]
        return replace(self, values=codes, levels=levels, ticks=ticks, given=given)

    def at(self, rows: np.ndarray) -> "Feature":
        """The same column in a table of only these rows."""
        return replace(self, values=self.values[rows], given=None if self.given is None else self.given.iloc[rows])


def finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), values, np.nan)


def level_map(feature: Feature, rows: np.ndarray) -> np.ndarray:
    """Each level's code, and one more for any new level. That, and rare ones in a long category, share the last."""
    sizes = np.bincount(feature.values[rows], minlength=len(feature.levels) + 1)
    kept = sizes >= (MIN_LEVEL_ROWS if np.count_nonzero(sizes) > LONG_CATEGORY else 1)
    return np.where(kept, np.cumsum(kept) - 1, kept.sum())
