"""One multi-select that a file writes twice, or spreads over columns of one name."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations, groupby, takewhile

import numpy as np
import pandas as pd

from ..notes import Notes
from ..values.cells import cells_of
from .multi_select import options_of
from .ticks import TICKED_OR_NOT, UNTICKED, few_values

_REPEAT = re.compile(r" \(\d+\)$|\.\d+$")  # as we number a repeated name, and as pandas does
_JOINED = "Joined the repeats of {columns} into one list of options for each row."
_LEFT_OUT = "Left out {columns}, which only lists what the tick columns beside it say."


def is_about_joining(note: str) -> bool:
    return note.endswith(tuple(template.partition("}")[2] for template in (_JOINED, _LEFT_OUT)))


def join_repeated(columns: dict[str, pd.Series], notes: Notes) -> None:
    """In `columns`, the slots of one list become one column: "Bus; Ferry"."""
    for stem, run in groupby(list(columns), lambda name: _REPEAT.sub("", name)):
        names = list(run)
        if names[0] == stem and names[1:] and (joined := _joined([columns[name] for name in names])) is not None:
            columns[stem] = joined
            for name in names[1:]:
                del columns[name]
            notes.about(stem, _JOINED)


def _joined(slots: Sequence[pd.Series]) -> pd.Series | None:
    """Slots are filled from the left, some further than others, and no row names an option twice."""
    slots = [slot for slot in slots if slot.notna().any()]
    if len(slots) < 2 or not all(isinstance(slot.dtype, pd.CategoricalDtype | pd.StringDtype) for slot in slots):
        return None
    filled = np.column_stack([slot.notna() for slot in slots])
    if (filled[:, 1:] > filled[:, :-1]).any() or (filled[:, 0] == filled[:, -1]).all():
        return None
    texts = [slot.astype("str") for slot in slots]
    if any((first == second).any() for first, second in combinations(texts, 2)):
        return None
    joined = texts[0]
    for text in texts[1:]:
        joined += ("; " + text).fillna("")
    joined = cells_of(joined).as_category()
    return None if options_of(joined) is None else joined


def drop_summaries(
    columns: dict[str, pd.Series], blocks: Mapping[str, tuple[str, ...]], notes: Notes
) -> dict[str, tuple[str, ...]]:
    """The tick blocks, with those that follow a column which lists their ticks. That column leaves `columns`."""
    names, blocks = list(columns), dict(blocks)
    for at, name in enumerate(names[:-2]):
        if not names[at + 1].startswith(name) or columns[name].dtype.kind != "O":
            continue
        ticks = {
            tick: tick[len(name) :].strip(" -–_/.:[]")
            for tick in takewhile(re.compile(rf"{re.escape(name)}[\W_]").match, names[at + 1 :])
            if all(re.fullmatch(TICKED_OR_NOT, value) for value in few_values(columns[tick]))
        }
        if len(ticks) > 1 and _lists(columns[name], {option: columns[tick] for tick, option in ticks.items()}):
            blocks = {question: block for question, block in blocks.items() if ticks.keys().isdisjoint(block)}
            blocks[name] = tuple(ticks)
            del columns[name]
            notes.about(name, _LEFT_OUT)
    return blocks


def _lists(summary: pd.Series, ticks: Mapping[str, pd.Series]) -> bool:
    """Whether each row's summary names just its ticked options, and some name several."""
    longest_first = "|".join(map(re.escape, sorted(ticks, key=len, reverse=True)))
    codes, texts = pd.factorize(summary)
    named = [*({*re.findall(rf"(?<!\w)(?:{longest_first})(?!\w)", text)} for text in texts), set()]
    for option, column in ticks.items():
        cells = cells_of(column)
        ticked = cells.spread(np.array([not re.fullmatch(UNTICKED, v) for v in cells.texts.to_pylist()], bool), False)
        if (np.array([option in options for options in named])[codes] != ticked).any():
            return False
    return max(map(len, named)) > 1
