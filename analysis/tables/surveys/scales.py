"""Ordered scales: categories whose levels run from lowest to highest."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from ..notes import Notes
from ..values.cells import cells_of
from .ranges import band_ranks
from .scale_words import is_rating, rating_ranks

MOST_STEPS = 150  # enough for ages in years
MOST_POINTS = 12  # of a scale that has words at only some of its numbers
_OFF_SCALE = re.compile(
    r"(\W*\d+\W+)?(i |i'm |i am )?("
    r"(do|does|did|have|can|could|would) ?(not|n'?t|'t) "
    r"(know|say|apply|use|used|tried|remember|recall|choose|answer)\b.*"
    r"|(prefer|(would |'d )?rather) not\b.*|(declined?|refused?)( to .*)?|(not sure|unsure)(\W+\w.*)?"
    r"|no (opinion|answer|response|experience|basis)\b.*|not (applicable|answered|asked|stated|used|relevant)\b.*"
    r"|(n/?a|dk)\b.*|unknown|missing|skipped|other( \(.*)?"
    r"|wei(ß|ss) nicht|keine angabe|ne sa(is|it) pas|no sabe\b.*|[-?.])"
)
_NUMBERED = (
    re.compile(r"[(\[]?(?P<number>[-+]?\d+)(?:[)\]]?(?: ?[-=:.] ?| )\(?(?P<words>[^\W\d][^()]*)\)?)?"),
    re.compile(r"(?P<words>[^\W\d][^()]*?)(?: ?[-=:] ?| \(| )(?P<number>\d+)\)?"),
)


def scale_of(column: pd.Series) -> tuple[str, ...] | None:
    """The levels that are on the column's scale, lowest first, or None if it is no ordered scale.

    An ordered category keeps its own order. Levels such as "Don't know" are off the scale, and are not listed.
    """
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if not column.dtype.ordered and len(column.dtype.categories) > MOST_STEPS:
        return None
    levels = tuple(map(str, column.dtype.categories.tolist()))
    if not column.dtype.ordered:
        return implied_scale(levels)
    steps = tuple(level for level in levels if not is_off_scale(level))
    return steps if len(steps) > 1 else None


def sorted_levels(column: pd.Series) -> pd.Series:
    """The column with no order of its own: levels sorted by value if all are numbers, else by their characters."""
    if not isinstance(column.dtype, pd.CategoricalDtype) or not column.cat.ordered:
        return column
    return cells_of(column).as_category().set_axis(column.index).rename(column.name)


def in_order(name: str, column: pd.Series, notes: Notes) -> pd.Series:
    """A category as an ordered one, if its levels spell a scale. Levels that are off the scale come last."""
    steps = scale_of(column)
    if steps is None:
        return column
    levels = column.dtype.categories
    others = [level for level in levels.tolist() if level not in steps]
    if not column.dtype.ordered:
        notes.about(name, "Put the levels of {columns} in order, from lowest to highest.")
        order = np.array([*map(levels.tolist().index, (*steps, *others))])
        codes = np.append(np.argsort(order), -1)[column.array.codes]
        column = pd.Series(pd.Categorical.from_codes(codes, levels[order], ordered=True))
    if others:
        template = "Kept {values} in {columns} off the scale ({examples})."
        notes.about(name, template, int(column.isin(others).sum()), others)
    return column


def is_off_scale(level: str) -> bool:
    return bool(_OFF_SCALE.fullmatch(_plain(level)))


def sounds_ordered(levels: Sequence[str]) -> bool:
    """Whether levels that come with numbers of their own are steps, and not just named codes."""
    steps = [_plain(level) for level in levels if not is_off_scale(level)]
    ends_rated = len(steps) > 2 and is_rating(steps[0]) and is_rating(steps[-1])
    return ends_rated or (len(steps) > 2 and 2 * sum(map(is_rating, steps)) > len(steps))


def implied_scale(levels: Sequence[str]) -> tuple[str, ...] | None:
    return (
        _implied_scale(tuple(levels)) if len(levels) <= MOST_STEPS and max(map(len, levels), default=0) < 120 else None
    )


@lru_cache(256)  # the items of a survey share their levels
def _implied_scale(levels: tuple[str, ...]) -> tuple[str, ...] | None:
    steps = [level for level in levels if not is_off_scale(level)]
    plain = [_plain(step) for step in steps]
    if len(steps) < 2:
        return None
    ranks = band_ranks(plain) or _numbered_ranks(plain, len(steps) < len(levels)) or rating_ranks(plain)
    return tuple(step for _, step in sorted(zip(ranks, steps, strict=True))) if ranks else None


def _numbered_ranks(levels: Sequence[str], beside_no_answer: bool) -> list[float] | None:
    """Numbers with words at some or all of them: "1 - Very poor", 2, 3."""
    found = [match for level in levels if (match := _NUMBERED[0].fullmatch(level) or _NUMBERED[1].fullmatch(level))]
    ranks = [float(match["number"]) for match in found]
    if len(set(ranks)) < max(len(levels), 3) or max(ranks) - min(ranks) > 2 * len(ranks) + 4:
        return None
    words = [match["words"] for match in sorted(found, key=lambda match: float(match["number"]))]
    if all(words):
        is_counted = len({word.removesuffix("s") for word in words}) == 1  # 1 star, 2 stars
        is_counted &= all(level[0].isdigit() and " " in level for level in levels)
        return ranks if is_counted or sounds_ordered(words) or implied_scale(words) else None
    if not any(words):
        return ranks if beside_no_answer and not any(re.match(r"0\d", level) for level in levels) else None
    if len(ranks) > MOST_POINTS or not (words[0] or words[-1]):
        return None
    # A lone "about 5" is a slip among numbers.
    labelled = [match for match in found if match["words"]]
    is_label = is_rating(labelled[0]["words"]) or re.search(r"[-=:(]", labelled[0][0])
    return ranks if len(labelled) > 1 or is_label else None


def _plain(level: str) -> str:
    return level.lower().replace("’", "'").replace("–", "-").replace("—", "-").replace("_", " ").rstrip(". ") or level
