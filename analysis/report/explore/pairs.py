"""What works together, and drivers that push opposite ways, in words."""

from itertools import combinations

import numpy as np
import pandas as pd

from ...explore.interactions import Interaction, Interactions
from ...explore.opposites import Opposite
from ...explore.pivot import Pivot
from ...text import capital, count, percent, verb
from .section import FEWEST_ROWS, Lines, Section, Voice, place

MOVES = {"up": "rises", "down": "falls"}
# In half-widths of its 95% interval. Above 1, as the gap is the largest of many.
CLEAR_GAP = 1.4
DOUBT = " These few averages leave room for doubt. It is clear over all rows, with other things equal."
LESS_ROOM = "Where a rate is already very low or high, the same push moves it by fewer points."


def pairs_section(found: Interactions, voice: Voice) -> Section:
    some = "" if len(found.columns) == found.available else f"strongest {len(found.columns)} of the "
    tested = f"Every pair of the {some}{count(found.available, 'column')} was tested."
    if voice.is_chance:
        tested += f" {LESS_ROOM} That alone makes no pair."
    if len(found.columns) < 2:
        return Section("interactions", "There is only one column, so there are no pairs.")
    if not found.pairs:
        sentence = (
            f"No two columns clearly work together: no pair tells more of {voice.target} than its two effects do apart."
        )
        return Section("interactions", sentence, [tested, "A weak pair can be missed, above all with few rows."])
    figures = [voice.lines(_title(pair, voice), pair.pivot) for pair in found.pairs]
    column, by = map(voice.name, found.pairs[0].names)
    others = f" {count(len(found.pairs) - 1, 'other pair')} {verb(found.pairs[1:], 'does', 'do')} too." * (
        len(found.pairs) > 1
    )
    details = [f"{_title(pair, voice)}. {contrast_sentence(pair.pivot, voice)}".strip() for pair in found.pairs]
    table = pd.DataFrame(
        [(*map(voice.names.full, pair.names), *pair.strength) for pair in found.pairs],
        columns=["Column", "Other", "Strength", "From", "To"],
    )
    return Section(
        "interactions",
        f"{column} and {by} work together: how {column} affects {voice.target} depends on {by}.{others}",
        [*details, tested],
        [*figures],
        {"Work together": table, "Work together, bands": pd.concat([figure.numbers for figure in figures])},
    )


def _title(pair: Interaction, voice: Voice) -> str:
    (column, by), (value, low, high) = map(voice.name, pair.names), map(percent, pair.strength)
    return f"{column} with {by} explains {value} more of {voice.target} than the two apart ({low} to {high})"


def contrast_sentence(seen: Pivot, voice: Voice) -> str:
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
    write = voice.format_for(seen.mean[solid])
    ends = [(write(seen.mean[at, start]), write(seen.mean[at, end])) for at in lines]
    first, second = (f"stays at {a}" if a == b else f"goes from {a} to {b}" for a, b in ends)
    one, other = (place(seen.by_labels[at]) for at in lines)
    wheres = (
        (f"where {voice.name(seen.by)} is {one}", f"where it is {other}") if seen.by else (f"in {one}", f"in {other}")
    )
    return (
        f'As {voice.name(seen.column)} goes from "{place(seen.labels[start])}" to "{place(seen.labels[end])}", '
        f"{voice.outcome} {first} {wheres[0]}, and {second} {wheres[1]}."
    ) + DOUBT * bool(max(corners.values()) < CLEAR_GAP)


def opposite_sentence(found: Opposite, voice: Voice) -> str:
    """With no full stop, as it also serves as a title."""
    seen = found.pivot
    column, by, (one, other) = voice.name(seen.column), voice.name(seen.by), map(place, seen.by_labels)
    if set(found.ways) != MOVES.keys():
        return f"{column} works one way where {by} is {one}, and the opposite way where it is {other}"
    first, second = (MOVES[way] for way in found.ways)
    return f"{capital(voice.outcome)} {first} with {column} where {by} is {one}, but {second} where it is {other}"


def opposite_figure(found: Opposite, voice: Voice) -> Lines:
    return voice.lines(opposite_sentence(found, voice), found.pivot)
