"""Ordered scales: categories whose levels run from lowest to highest."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from ..notes import Notes
from ..values.cells import cells_of
from .languages import in_english
from .off_scale import is_off_scale, on_scale, plain
from .question_stems import question_of
from .ranges import band_ranks
from .scale_words import is_calendar, is_rating_word, leaves_no_room, rating_ranks, rises, unchosen_step, wider_ranks

MOST_STEPS = 150  # enough for ages in years
MOST_POINTS = 12  # of a scale that has words at only some of its numbers
_NUMBERED = (
    re.compile(r"[(\[]?(?P<number>[-+]?\d+)(?:[)\]]?(?: ?[-=:.] ?| )\(?(?P<words>[^\W\d][^()]*)\)?)?"),
    re.compile(r"(?P<words>[^\W\d][^()]*?)(?: ?[-=:] ?| \(| )(?P<number>\d+)\)?"),
)


def scale_of(column: pd.Series) -> tuple[str, ...] | None:
    """The levels that are on the column's scale, lowest first, or None if it is no ordered scale.

    An ordered category keeps its own order, and steps that nobody chose.
    Levels such as "Don't know" are off the scale, and are not listed.
    """
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if not column.dtype.ordered and len(column.dtype.categories) > MOST_STEPS:
        return None
    levels = tuple(map(str, column.dtype.categories.tolist()))
    if not column.dtype.ordered:
        return implied_scale(levels)
    steps = rated_part(levels)
    return steps if len(steps) > 1 else None


@lru_cache(256)
def rated_part(levels: tuple[str, ...]) -> tuple[str, ...]:
    """The steps among levels in a declared order. After "Very poor" to "Very good", "Never used it" is none."""
    steps = tuple(on_scale(levels))
    if len(steps) > MOST_POINTS or implied_scale(steps):
        return steps
    texts = [in_english(plain(step)) for step in steps]
    for end in range(len(steps) - 1, 2, -1):
        if is_rating_word(texts[end]):
            break
        if leaves_no_room(texts[:end], texts[end]) and implied_scale(steps[:end]):
            return steps[:end]
    return steps


def sorted_levels(column: pd.Series) -> pd.Series:
    """The column with no order of its own: levels sorted by value if all are numbers, else by their characters."""
    if not isinstance(column.dtype, pd.CategoricalDtype) or not column.cat.ordered:
        return column
    return cells_of(column).as_category().set_axis(column.index).rename(column.name)


def put_in_order(columns: dict[str, pd.Series], labels: Mapping[str, str], notes: Notes) -> None:
    """In `columns`, each category whose levels spell a scale becomes ordered. Levels that are off it come last."""
    scales = {name: steps for name, column in columns.items() if (steps := scale_of(column))}
    questions = {name: question_of(labels.get(name, ""), name) or name for name in scales}
    grids = defaultdict(set)
    for name, steps in scales.items():
        scales[name] = steps if columns[name].cat.ordered else _with_unchosen(steps)
        grids[questions[name]].add(scales[name])
    for name, steps in scales.items():
        column, levels = columns[name], columns[name].dtype.categories.tolist()
        others = [level for level in levels if level not in steps]
        if not column.cat.ordered:
            # The items of one question have the same steps.
            shared = [each for each in grids[questions[name]] if {*each} >= {*steps}]
            steps = max(sorted(shared), key=len)
            notes.about(name, "Put the levels of {columns} in order, from lowest to highest.")
            if unchosen := [step for step in steps if step not in levels]:
                notes.about(name, "Kept a place for {examples} in {columns}, which nobody chose.", examples=unchosen)
            order = [*steps, *others]
            codes = np.array([*map(order.index, levels), -1])[column.array.codes]
            columns[name] = pd.Series(pd.Categorical.from_codes(codes, pd.Index(order, dtype="str"), ordered=True))
        if others:
            template = "Kept {values} in {columns} off the scale ({examples})."
            notes.about(name, template, int(column.isin(others).sum()), others)


@lru_cache(256)
def _with_unchosen(steps: tuple[str, ...]) -> tuple[str, ...]:
    """With the steps that the others prove: a number between two, or "Disagree" beside "Agree"."""
    texts = [plain(step) for step in steps]
    if len(steps) > MOST_POINTS or band_ranks(texts):
        return steps
    if _numbered_ranks(texts, True):
        named = {pair[0]: step for step, pair in zip(steps, map(_numbered, texts), strict=True) if pair}
        # 1, 3, 5 skips numbers on purpose, and so does a code of 9 after worded steps from 1 to 4.
        strides = np.diff(sorted(named))
        if strides.min() > 1 or (strides.max() > 2 and not any(map(str.isdigit, texts))):
            return steps
        rising = tuple(named.get(number, str(number)) for number in range(min(named), max(named) + 1))
        return rising if rising[0] == steps[0] else rising[::-1]
    added = unchosen_step(texts)
    model = max(steps, key=lambda step: step.count(" "))
    return (implied_scale([*steps, _in_case_of(model, added)]) if added else None) or steps


def _in_case_of(model: str, text: str) -> str:
    if model.isupper() or model.islower():
        return text.upper() if model.isupper() else text
    return text.title() if model.istitle() else text.capitalize()


def lowest_first(steps: Sequence[str]) -> tuple[str, ...] | None:
    """Steps that came in some order, in the one that their labels give. None if the labels give no direction."""
    steps, texts = tuple(steps), [plain(step) for step in steps]
    if len(steps) < 2:
        return None
    # A week or a year may start anywhere, and bare numbers have no words to doubt.
    if is_calendar(texts) or all(text.lstrip("-").isdigit() for text in texts):
        return steps
    implied = implied_scale(steps) or ()
    if len(implied) == len(steps) and {implied[0], implied[-1]} != {steps[0], steps[-1]}:
        return implied
    ends = [(_numbered(text) or (0, text))[1] for text in (texts[0], texts[-1])]
    rising = None if band_ranks(texts) else rises(*ends)
    if rising is None and len(implied) == len(steps) and implied_scale(steps, widely=False):
        rising = implied[0] == steps[0]
    return None if rising is None else steps if rising else steps[::-1]


def sounds_ordered(levels: Sequence[str]) -> bool:
    """Whether levels that come with numbers of their own are steps, and not just named codes."""
    steps = [plain(level) for level in levels if not is_off_scale(level)]
    ends_rated = len(steps) > 2 and is_rating_word(steps[0]) and is_rating_word(steps[-1])
    return ends_rated or (len(steps) > 2 and 2 * sum(map(is_rating_word, steps)) > len(steps))


def implied_scale(levels: Sequence[str], *, widely: bool = True) -> tuple[str, ...] | None:
    """`widely` also tries translations, and pairs of words that are not known as opposites."""
    is_short = len(levels) <= MOST_STEPS and max(map(len, levels), default=0) < 120
    return _implied_scale(tuple(levels), widely) if is_short else None


@lru_cache(256)  # the items of a survey share their levels
def _implied_scale(levels: tuple[str, ...], widely: bool) -> tuple[str, ...] | None:
    steps = on_scale(levels)
    texts = [plain(step) for step in steps]
    if len(steps) < 2:
        return None
    ranks = band_ranks(texts) or _numbered_ranks(texts, len(steps) < len(levels)) or rating_ranks(texts)
    if not ranks and widely and 2 < len(steps) <= MOST_POINTS:
        ranks = wider_ranks(texts)
    return tuple(step for _, step in sorted(zip(ranks, steps, strict=True))) if ranks else None


def _numbered(level: str) -> tuple[int, str] | None:
    match = _NUMBERED[0].fullmatch(level) or _NUMBERED[1].fullmatch(level)
    return (int(match["number"]), match["words"] or "") if match else None


def _numbered_ranks(levels: Sequence[str], beside_no_answer: bool) -> list[float] | None:
    """Numbers with words at some or all of them: "1 - Very poor", 2, 3. The words give the direction."""
    found = [pair for level in levels if (pair := _numbered(level))]
    numbers = [number for number, _ in found]
    if len(set(numbers)) < max(len(levels), 3) or max(numbers) - min(numbers) > 2 * len(numbers) + 4:
        return None
    words = [text for _, text in sorted(found)]
    labelled = [(level, text) for level, (_, text) in zip(levels, found, strict=True) if text]
    if all(words):
        is_counted = len({word.removesuffix("s") for word in words}) == 1  # 1 star, 2 stars
        is_counted &= all(level[0].isdigit() and " " in level for level in levels)
        is_scale = is_counted or sounds_ordered(words) or bool(implied_scale(words))
    elif not labelled:
        is_scale = beside_no_answer and not any(re.match(r"0\d", level) for level in levels)
    else:
        # A lone "about 5" is a slip among numbers.
        is_label = len(labelled) > 1 or is_rating_word(labelled[0][1]) or bool(re.search(r"[-=:(]", labelled[0][0]))
        is_scale = is_label and len(numbers) <= MOST_POINTS and bool(words[0] or words[-1])
    if not is_scale:
        return None
    falls = all((words[0], words[-1])) and not is_calendar(words) and rises(words[0], words[-1]) is False
    return [float(-number if falls else number) for number in numbers]
