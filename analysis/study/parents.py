"""Exports that give an order's or a patient's fields on only one of its rows."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from ..tables import Table, column_kind, convert

MIN_ENTITIES = 20
# Slack for rows that were entered twice, and for parents that lack a value.
NEARLY_ALL, MOST = 0.95, 0.8


def is_given_once(key: pd.Series) -> bool:
    """Whether the key too stands on a parent's first row only. Otherwise a gap in it is a row with no parent."""
    return bool(key.hasnans and key.nunique() >= NEARLY_ALL * key.count())


def parent_codes(key: pd.Series, starts: tuple[int, ...] = (0,)) -> np.ndarray:
    """Each row's parent, or -1. Each of the `starts` begins another file, whose parents are its own."""
    codes = np.full(len(key), -1)
    for start, end in zip(starts, [*starts[1:], len(key)], strict=True):
        part = key.iloc[start:end]
        own = np.cumsum(part.notna().to_numpy()) - 1 if is_given_once(part) else pd.factorize(part)[0]
        codes[start:end] = np.where(own < 0, -1, own + codes.max() + 1)
    return codes


def parent_columns(filled: Mapping[str, np.ndarray], codes: np.ndarray) -> list[str]:
    """Those that most parents fill in once, and those that are filled only beside them or on first rows."""
    known = codes >= 0
    several = np.bincount(codes[known]) > 1
    among = known & np.append(several, False)[codes]
    heads, once = np.zeros(len(codes), bool), {}
    for name, rows in filled.items():
        uses = np.bincount(codes[rows & among], minlength=len(several))[several]
        if uses.any() and (uses == 1).sum() >= NEARLY_ALL * np.count_nonzero(uses):
            once[name] = rows & among
            if np.count_nonzero(uses) >= MOST * len(uses):
                heads |= rows
    heads = heads if heads.any() else first_rows(codes)
    return [name for name, rows in once.items() if heads[rows].mean() >= NEARLY_ALL]


def first_rows(codes: np.ndarray) -> np.ndarray:
    return ~pd.Series(codes).duplicated().to_numpy() & (codes >= 0)


def gappy(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """The filled rows of each column that has gaps."""
    return {str(name): values.notna().to_numpy() for name, values in frame.items() if values.hasnans}


def carried_down(values: pd.Series, codes: np.ndarray) -> pd.Series:
    """A gap takes its parent's value from the nearest row above, or else below."""
    places = pd.Series(np.arange(len(values))).where(values.notna().to_numpy()).groupby(codes)
    source = places.ffill().fillna(places.bfill()).where(codes >= 0).fillna(pd.Series(np.arange(len(values))))
    return values.iloc[source.to_numpy(int)].set_axis(values.index)


def carried_columns(table: Table, key: str, known: Collection[str] = ()) -> dict[str, pd.Series]:
    """The parents' columns with their gaps filled, and the key if it is given once.

    A few new rows cannot show which columns those are, so they come with the `known` ones.
    """
    frame, codes = table.frame, parent_codes(table.frame[key], table.starts)
    filled = gappy(frame)
    names = [key] * bool(key in filled and (codes[~filled.pop(key)] >= 0).any())
    names += [name for name in filled if name in known] if known else parent_columns(filled, codes)
    carried = {name: carried_down(frame[name], codes) for name in names}
    if key in carried and column_kind(frame[key]) == "text":
        carried[key] = convert(carried[key], "category")
    return carried
