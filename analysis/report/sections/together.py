"""What works together, in words and lines."""

from dataclasses import replace

import pandas as pd

from ...explore.interactions import Interaction, Interactions
from ...text import count, percent, verb
from ..blocks import Grid, Json, Section, Text
from ..wording.names import Names
from ..wording.pivots import (
    LESS_ROOM,
    contrast_sentence,
    line_entries,
    lines_of,
)


def pairs_section(question: str, found: Interactions, names: Names) -> Section:
    some = "" if len(found.columns) == found.available else f"strongest {len(found.columns)} of the "
    tested = f"Every pair of the {some}{count(found.available, 'column')} was tested."
    if names.is_chance:
        tested += f" {LESS_ROOM} That alone makes no pair."
    json = {"interactions": _interactions(found)}
    if len(found.columns) < 2:
        return Section(question, "There is only one column, so there are no pairs.", [], json)
    if not found.pairs:
        sentence = (
            f"No two columns clearly work together: no pair tells more of {names.target} than its two effects do apart."
        )
        return Section(
            question, sentence, [Text(tested), Text("A weak pair can be missed, above all with few rows.")], json
        )
    figures = [lines_of(_title(pair, names), pair.pivot, names) for pair in found.pairs]
    column, by = map(names.brief, found.pairs[0].names)
    others = f" {count(len(found.pairs) - 1, 'other pair')} {verb(found.pairs[1:], 'does', 'do')} too." * (
        len(found.pairs) > 1
    )
    details = [f"{_title(pair, names)}. {contrast_sentence(pair.pivot, names)}".strip() for pair in found.pairs]
    table = pd.DataFrame(
        [(*map(names.full, pair.names), *pair.strength) for pair in found.pairs],
        columns=["Column", "Other", "Strength", "From", "To"],
    )
    blocks = [
        replace(figures[0], wide=True),
        *map(Text, [*details, tested]),
        *figures[1:],
        Grid("Work together", table, only=("workbook",)),
        Grid("Work together, bands", pd.concat([figure.numbers for figure in figures]), only=("workbook",)),
    ]
    sentence = f"{column} and {by} work together: how {column} affects {names.target} depends on {by}.{others}"
    return Section(question, sentence, blocks, json)


def _title(pair: Interaction, names: Names) -> str:
    (column, by), (value, low, high) = map(names.brief, pair.names), map(percent, pair.strength)
    return f"{column} with {by} explains {value} more of {names.target} than the two apart ({low} to {high})"


def _interactions(found: Interactions) -> list[Json]:
    return [
        {"names": list(pair.names), "strength": value, "low": low, "high": high, "observed": line_entries(pair.pivot)}
        for pair in found.pairs
        for value, low, high in [pair.strength]
    ]
