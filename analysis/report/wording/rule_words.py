"""A rule's conditions, in words that a reader can set as a filter."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil, isfinite

import numpy as np

from ...explore.groups.conditions import Condition
from ...study.feature import GAP
from ...text import YEARS, dates_in_words
from .names import Names, level_said
from .pivots import either


def rule_in_full(conditions: Sequence[Condition]) -> str:
    """With the file's own names and levels."""
    return " and ".join(f"{each.column} {condition_words(each)}" for each in conditions)


def rule_said(conditions: Sequence[Condition], names: Names) -> str:
    def said(condition: Condition) -> str:
        words = condition_words(condition, partial(_said, condition.kind))
        if words.startswith("is "):
            words = f"is {names.level(condition.column, words.removeprefix('is '))}"
        return dates_in_words(f"{names.brief(condition.column)} {words}")

    return " and ".join(map(said, conditions))


def _said(kind: str, level: str) -> str:
    """Unquoted, an option such as "not working" would run into the words before it."""
    said = level_said(level, 40)
    return f"“{said}”" if kind == "option" and " " in said and not said.startswith("“") else said


def _in_full(level: str) -> str:
    return "missing" if level == GAP else level


def condition_words(condition: Condition, called: Callable[[str], str] = _in_full) -> str:
    """What follows the column's name."""
    levels, low, high = [*map(called, condition.levels)], condition.low, condition.high
    match condition.kind:
        case "option":
            return f"{'does not include' if condition.negated else 'includes'} {levels[0]}"
        case "levels" | "steps":
            if condition.negated:
                return f"is not {levels[0]}" if len(levels) == 1 else f"is neither {' nor '.join(levels)}"
            is_run = condition.kind == "steps" and len(levels) > 2
            return f"is {levels[0]} to {levels[-1]}" if is_run else f"is {either(levels)}"
        case "date":
            if not isfinite(high):
                return f"is {_moment(low)} or later"
            return f"is {_moment(low)} to before {_moment(high)}" if isfinite(low) else f"is before {_moment(high)}"
    if condition.kind == "whole":
        low, high = (ceil(end) if isfinite(end) else end for end in (low, high))
    if not isfinite(low):
        return f"is under {_exact(high)}"
    if not isfinite(high):
        return f"is {_exact(low)} or more"
    if condition.kind == "whole":
        return f"is {_exact(low)}" + f" to {_exact(high - 1)}" * (high - 1 > low)
    return f"is {_exact(low)} to under {_exact(high)}"


def _exact(value: float) -> str:
    return f"{value + 0.0:{'' if YEARS[0] <= value <= YEARS[1] else ','}.15g}".replace("-", "−")


def _moment(days: float) -> str:
    return str(np.datetime64(round(days * 86400), "s")).replace("T", " ").removesuffix(" 00:00:00")


def outcome_is(figure: str, names: Names) -> str:
    """Of some rows: "56% leave", or "the churn rate is 56%"."""
    is_plain = names.they_do and names.outcome.startswith("the share") and names.outcome.endswith(names.they_do)
    return f"{figure} {names.they_do}" if is_plain else f"{names.outcome} is {figure}"
