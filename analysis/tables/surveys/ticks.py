"""Multi-select answers as a block of tick columns, where a blank means "no"."""

import re
from collections.abc import Mapping
from itertools import groupby

import pandas as pd

from ..kinds import column_kind
from ..notes import Notes

# A question and one of its options, as survey tools join them.
_WORDED = (r"(.+) [-–] .+", r"(.+?) ?\[.+\]", r"(.+?) \(choice=.+\)", r"(.+?[?:]):? .+", r"(.+)___\w+", r"(.+\?)/.+")
_CODED = (r"(?i)([a-z]{1,3}\d+[a-z]?)(?:[_./].+|[rc]\d+)", r"(?i)(q\d+)[a-z]")
_LOOSE = (r"(.+?)[_./ ]?\d+", r"(.+?)[_./].+")
_TICKED_OR_NOT = r"(?i)yes|no|true|false|(not |un)?(selected|checked|ticked|mentioned|chosen|quoted)|[01]"
_NEGATIVE = r"(?i)no|false|0|(not |un)(selected|checked|ticked|mentioned|chosen|quoted)"


def fill_tick_blocks(
    columns: dict[str, pd.Series], labels: Mapping[str, str], notes: Notes
) -> dict[str, tuple[str, ...]]:
    """Each question's tick columns. In `columns`, ticks and blanks become "Yes" and "No"."""
    blocks: dict[str, tuple[str, ...]] = {}
    for forms in (_WORDED, _CODED, _LOOSE):
        taken = {name for block in blocks.values() for name in block}
        stems = {name: None if name in taken else _stem(labels.get(name, ""), name, forms) for name in columns}
        for question, run in groupby(columns, stems.get):
            names = list(run)
            if not question or len(names) < 2 or question in blocks:
                continue
            if len(block := _block(names, columns, forms, notes)) > 1:
                blocks[question] = block
    # With no question in the header, each tick may repeat its column's name.
    for is_tick, run in groupby(columns, lambda name: _repeats_name(name, columns[name])):
        if is_tick and len(names := list(run)) > 1 and (block := _block(names, columns, _LOOSE, notes)):
            blocks[", ".join(block[:3]) + (", …" if len(block) > 3 else "")] = block
    return blocks


def _repeats_name(name: str, column: pd.Series) -> bool:
    return (
        isinstance(column.dtype, pd.CategoricalDtype)
        and len(column.dtype.categories) == 1
        and name in column.dtype.categories
    )


def _stem(label: str, name: str, forms: tuple[str, ...]) -> str | None:
    texts = (label[:1000], name[:1000]) if forms is _WORDED else (name[:200],)
    stem = next((match[1] for text in texts for form in forms if (match := re.fullmatch(form, text))), None)
    return stem and stem.removesuffix(" - Selected Choice")


def _block(names: list[str], columns: dict[str, pd.Series], forms: tuple[str, ...], notes: Notes) -> tuple[str, ...]:
    values = {name: _few_values(columns[name]) for name in names}
    single = [name for name in names if len(values[name]) == 1 and not re.fullmatch(_NEGATIVE, values[name][0])]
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
        if forms is not _LOOSE
        and 0 < len(values[name]) <= 2
        and all(re.fullmatch(_TICKED_OR_NOT, value) for value in values[name])
        and (forms is _WORDED or column_kind(columns[name]) == "category" or name[0] in "Qq")
    )
    return block if len(block) >= len(names) - 1 else ()


def _few_values(column: pd.Series) -> list[str]:
    """The different values as texts, or three of them if there are more."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.categories[:3].tolist()
    values = pd.unique(column.to_numpy()[:50])
    values = values if len(values) > 3 else pd.unique(column.to_numpy())
    return [str(value).removesuffix(".0") for value in values[:4] if not pd.isna(value)][:3]
