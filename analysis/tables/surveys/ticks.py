"""Multi-select answers as a block of tick columns, where a blank means "no"."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import groupby

import pandas as pd

from ..kinds import column_kind
from ..notes import Notes
from .off_scale import is_off_scale
from .question_stems import CODED, LOOSE, WORDED, stem_of
from .scale_words import is_rating_word

TICKED_OR_NOT = r"(?i)yes|no|true|false|(not |un)?(selected|checked|ticked|mentioned|chosen|quoted)|[01]"
UNTICKED = r"(?i)no|false|0|(not |un)(selected|checked|ticked|mentioned|chosen|quoted)"
_MARK = (
    r"(?i)[^n]|\W+|[\d.]+|yes|true|on|ja|oui|s[iíì]|sim|tak|да|wahr|vrai"
    r"|selected|checked|ticked|marked|mentioned|chosen|quoted|ausgewählt|genannt|coché|marcad[oa]|selecc?ionad[oa]"
)
_RESULT = r"(?i)(negati|positi|négati)\w*|neg|pos|(ab)?normal|absent|(not |un|non-?)(detected|reactive)|nein|non|não"


def fill_tick_blocks(
    columns: dict[str, pd.Series], labels: Mapping[str, str], notes: Notes
) -> dict[str, tuple[str, ...]]:
    """Each question's tick columns. In `columns`, ticks and blanks become "Yes" and "No"."""
    blocks: dict[str, tuple[str, ...]] = {}
    for forms in (WORDED, CODED, LOOSE):
        taken = {name for block in blocks.values() for name in block}
        stems = {name: None if name in taken else stem_of(labels.get(name, ""), name, forms) for name in columns}
        for question, run in groupby(columns, stems.get):
            names = list(run)
            if not question or len(names) < 2 or question in blocks:
                continue
            if len(block := _block(names, columns, labels, forms, notes)) > 1:
                blocks[question] = block
    # With no question in the header, each tick may repeat its column's name.
    for is_tick, run in groupby(columns, lambda name: _repeats_name(name, columns[name])):
        if is_tick and len(names := list(run)) > 1 and (block := _block(names, columns, labels, LOOSE, notes)):
            blocks[", ".join(block[:3]) + (", …" if len(block) > 3 else "")] = block
    return blocks


def _repeats_name(name: str, column: pd.Series) -> bool:
    return (
        isinstance(column.dtype, pd.CategoricalDtype)
        and len(column.dtype.categories) == 1
        and name in column.dtype.categories
    )


def _block(
    names: list[str], columns: dict[str, pd.Series], labels: Mapping[str, str], forms: tuple[str, ...], notes: Notes
) -> tuple[str, ...]:
    values = {name: few_values(columns[name]) for name in names}
    only = {name: values[name][0] for name in names if len(values[name]) == 1}
    single = _ticks(only, labels)
    # One column may hold what was typed beside "Other".
    misfits = sum(len(values[name]) > 1 for name in names)
    if sum(columns[name].hasnans for name in single) > max(1, misfits):
        block = tuple(name for name in names if name in single or not values[name])
        for name in block:
            ticked = columns[name].notna().to_numpy("i1")
            answers = pd.Categorical.from_codes(ticked, pd.Index(["No", "Yes"])).remove_unused_categories()
            columns[name] = pd.Series(answers)
            notes.about(name, 'Read {columns} as tick boxes, where a blank means "No".')
        return block
    # Full columns are weaker evidence, so the names must be those of a survey.
    block = tuple(
        name
        for name in names
        if forms is not LOOSE
        and 0 < len(values[name]) <= 2
        and all(re.fullmatch(TICKED_OR_NOT, value) for value in values[name])
        and (forms is WORDED or column_kind(columns[name]) == "category" or name[0] in "Qq")
    )
    return block if len(block) >= len(names) - 1 else ()


def _ticks(only: Mapping[str, str], labels: Mapping[str, str]) -> list[str]:
    """Of columns with one value, those where it is a mark or the option's own name. A result is neither."""
    uses = Counter(only.values())
    marked = {
        name
        for name, value in only.items()
        if re.fullmatch(_MARK, value) or value.casefold() in f"{name} {labels.get(name, '')}".casefold()
    }
    named = {name: value for name, value in only.items() if uses[value] == 1 and not re.fullmatch(_RESULT, value)}
    # "Other" and "Fast" are options too, but only beside one that is plainly an option.
    if not marked and all(is_rating_word(value.lower()) or is_off_scale(value) for value in named.values()):
        return []
    return [name for name, value in only.items() if name in (*marked, *named) and not re.fullmatch(UNTICKED, value)]


def few_values(column: pd.Series) -> list[str]:
    """The different values as texts, or three of them if there are more."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.categories[:3].tolist()
    values = pd.unique(column.to_numpy()[:50])
    values = values if len(values) > 3 else pd.unique(column.to_numpy())
    return [str(value).removesuffix(".0") for value in values[:4] if not pd.isna(value)][:3]
