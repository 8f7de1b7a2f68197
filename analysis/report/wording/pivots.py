"""A column's averages within the bands of another: in words, as lines and as JSON."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...explore.opposites import Opposite
from ...explore.pivot import Pivot
from ...study.feature import GAP
from ...text import capital, shorten
from ..blocks import FEWEST_ROWS, Json, Lines
from .names import Names

MOVES = {"up": "rises", "down": "falls"}
# In half-widths of its 95% interval. Above 1, as the gap is the largest of many.
CLEAR_GAP = 1.4
DOUBT = " These few averages leave room for doubt. It is clear over all rows, with other things equal."
LESS_ROOM = "Where a rate is already very low or high, the same push moves it by fewer points."


def place(label: str) -> str:
    """A band, inside a sentence."""
    return "missing" if label == GAP else shorten(label, 32)


def lines_of(title: str, seen: Pivot, names: Names) -> Lines:
    seen = replace(seen, column=names.brief(seen.column), by=seen.by and names.brief(seen.by))
    by, cells = seen.by or "period", zip(*np.nonzero(seen.rows), strict=True)
    figures = (seen.rows, seen.mean, seen.low, seen.high)
    numbers = pd.DataFrame(
        [(seen.column, seen.labels[b], by, seen.by_labels[a], *(each[a, b] for each in figures)) for a, b in cells],
        columns=["Column", "Band", "By", "Where", "Rows", "Observed", "From", "To"],
    )
    key, written = "Observed averages. Lines: 95% intervals.", names.format_for(seen.mean[seen.rows >= FEWEST_ROWS])
    return Lines(f"{seen.column}-by-{by}", title, key, numbers, seen, names.axis, names.is_chance, written, wide=False)


def band_entries(seen: Pivot, line: int, **more: np.ndarray) -> list[Json]:
    figures = {"observed": seen.mean[line], "low": seen.low[line], "high": seen.high[line], **more}
    return [
        {"label": label, "rows": int(seen.rows[line, at]), **{key: float(each[at]) for key, each in figures.items()}}
        for at, label in enumerate(seen.labels)
        if seen.rows[line, at]
    ]


def line_entries(seen: Pivot) -> list[Json]:
    return [{"name": name, "bands": band_entries(seen, line)} for line, name in enumerate(seen.by_labels)]


def contrast_sentence(seen: Pivot, names: Names) -> str:
    """The four cells in which the lines most clearly fail to run side by side."""
    noise, solid, corners = (seen.high - seen.low) / 2, seen.rows >= FEWEST_ROWS, {}
    for lines in combinations(range(len(seen.by_labels)), 2):
        for bands in combinations(range(len(seen.labels)), 2):
            if solid[cells := np.ix_(lines, bands)].all():
                gap = np.diff(np.diff(seen.mean[cells]), axis=0).item()
                corners[lines, bands] = abs(gap) / (np.hypot.reduce(noise[cells].ravel()) or 1e-300)
    if not corners:
        return ""
    lines, (start, end) = max(corners, key=corners.__getitem__)
    write = names.format_for(seen.mean[solid])
    ends = [(write(seen.mean[at, start]), write(seen.mean[at, end])) for at in lines]
    first, second = (f"stays at {a}" if a == b else f"goes from {a} to {b}" for a, b in ends)
    one, other = (place(seen.by_labels[at]) for at in lines)
    wheres = (
        (f"where {names.brief(seen.by)} is {one}", f"where it is {other}") if seen.by else (f"in {one}", f"in {other}")
    )
    return (
        f'As {names.brief(seen.column)} goes from "{place(seen.labels[start])}" to "{place(seen.labels[end])}", '
        f"{names.outcome} {first} {wheres[0]}, and {second} {wheres[1]}."
    ) + DOUBT * bool(max(corners.values()) < CLEAR_GAP)


def opposite_sentence(found: Opposite, names: Names) -> str:
    """With no full stop, as it also serves as a title."""
    seen = found.pivot
    column, by, (one, other) = names.brief(seen.column), names.brief(seen.by), map(place, seen.by_labels)
    if set(found.ways) != MOVES.keys():
        return f"{column} works one way where {by} is {one}, and the opposite way where it is {other}"
    first, second = (MOVES[way] for way in found.ways)
    return f"{capital(names.outcome)} {first} with {column} where {by} is {one}, but {second} where it is {other}"


def opposite_figure(found: Opposite, names: Names) -> Lines:
    return lines_of(opposite_sentence(found, names), found.pivot, names)
