"""One set of levels, steps and classes for two files, or a message that names how they differ."""

from collections.abc import Sequence

import pandas as pd

from ...errors import InputError
from ...stats.sample import class_index
from ...study.columns import column, steps_of
from ...study.dataset import dataset
from ...study.guessing.rating_rule import looks_counted
from ...study.outcome import TOP
from ...study.study import Study
from ...tables import Table, column_kind, convert
from ...tables.surveys.off_scale import is_off_scale, on_scale
from ...tables.surveys.scales import MOST_STEPS, implied_scale
from ...text import listing

SAME_ANSWER = dict.fromkeys(("y", "true", "t", "1"), "yes") | dict.fromkeys(("n", "false", "f", "0"), "no")
_SHORT_TOPS, _LONG_TOPS = (4, 5, 6, 7, 10), (7, 10, 100)


def joined(earlier: pd.Series, later: pd.Series, source: Table) -> pd.Series:
    """In the later column's kind and spelling."""
    if other_scales(earlier, later):
        raise InputError("The scales differ.")
    if column_kind(later) == "number" and column_kind(earlier) == "category":
        earlier = _respelled(earlier, ["0", "1"])
    earlier = convert(earlier, column_kind(later), source.used)
    if isinstance(later.dtype, pd.CategoricalDtype):
        earlier = _respelled(earlier, list(later.cat.categories))
        levels = list(dict.fromkeys([*later.cat.categories, *earlier.cat.categories]))
        earlier, later = (side.cat.set_categories(levels, ordered=False) for side in (earlier, later))
    return pd.concat([earlier, later], ignore_index=True)


def other_scales(*sides: pd.Series) -> list[str]:
    """The ends of each, if they are numbered in different ways. A count thins out, where a scale just stops."""
    points = [_points(side) for side in sides]
    if any(len(each) < 2 for each in points):
        return []
    short, long = sorted(points, key=lambda each: each.index[-1])
    first, last = short.index[[0, -1]]
    is_usual = first <= 1 and last in _SHORT_TOPS and long.index[-1] in _LONG_TOPS and (long.index > last).sum() > 1
    is_longer = is_usual and short.iloc[-1] >= 5 and not looks_counted(short.index.to_numpy(), short.to_numpy())
    # Counted from 0 in one file, and from 1 in the other.
    ends_are_full = min(short.iloc[0] / short.sum(), long.iloc[-1] / long.sum()) >= 0.1
    is_shifted = first == 0 and last <= 10 and list(short.index + 1) == list(long.index) and ends_are_full
    return [f"{each.index[0]:g} to {each.index[-1]:g}" for each in points] if is_longer or is_shifted else []


def _points(side: pd.Series) -> pd.Series:
    """The rows at each number, rising. Empty unless all the answers are whole numbers that a rating could have."""
    is_few = side.dtype == "category" and len(side.cat.categories) <= MOST_STEPS
    if not (is_few or (column_kind(side) == "number" and side.between(0, _LONG_TOPS[-1]).sum() == side.count())):
        return pd.Series()
    sizes = side.value_counts()
    if is_few:
        sizes = sizes[(sizes > 0) & sizes.index.isin(on_scale(list(sizes.index)))]
    numbers = pd.to_numeric(sizes.index.astype(object), errors="coerce")
    return sizes.set_axis(numbers).sort_index() if (numbers % 1 == 0).all() else pd.Series()


def spelling_key(level: str) -> str:
    return " ".join(level.casefold().replace("_", " ").replace("–", "-").split())


def _respelled(earlier: pd.Series, later: list[str]) -> pd.Series:
    """Where a level differs from just one later level only in its case and spacing, or as yes does from 1."""
    sides = list(earlier.cat.categories), later
    keys = [list(map(spelling_key, side)) for side in sides]
    answers = [[SAME_ANSWER.get(key, key) for key in side] for side in keys]
    if all(key in ("yes", "no") or is_off_scale(key) for side in answers for key in side):
        keys = answers
    own, theirs = (
        pd.Series(side, key, dtype=object)[~pd.Index(key).duplicated(False)]
        for side, key in zip(sides, keys, strict=True)
    )
    both = own.index.intersection(theirs.index)
    return earlier.cat.rename_categories(dict(zip(own[both], theirs[both], strict=True)))


def on_one_footing(both: Study, earlier: Table, later: Study, names: tuple[str, str]) -> Study:
    """`both` with the steps that the two tables share, and the later's class of interest."""
    target, outcome = both.settings.target, dataset(later).outcome
    orders = {name: _shared_steps(both, later, earlier, name) for name in (*both.settings.include, target)}
    is_scale = both.settings.top_boxes or not outcome.classes
    _check_same_answers(both, later, earlier, names, orders[target] if is_scale else ())
    # The top boxes of both tables may go by another name than the later's own.
    level = outcome.classes[class_index(later)] if outcome.classes else None
    both = both.changed(orders={name: steps for name, steps in orders.items() if steps}, class_of_interest=level)
    return both.changed(class_of_interest=None) if level and is_scale and level.startswith(TOP) else both


def _shared_steps(both: Study, later: Study, earlier: Table, name: str) -> tuple[str, ...]:
    """The later file's scale, with any steps that only the earlier has."""
    steps = dict(later.settings.orders).get(name) or steps_of(later, name)
    if not steps or not (extra := _only_earlier(both, later, name, steps)):
        return steps
    declared = earlier.frame[name]
    orders = [implied_scale([*steps, *extra]) or ()]
    if declared.dtype == "category" and declared.cat.ordered:
        levels = _respelled(declared, list(column(later, name).astype("category").cat.categories)).cat.categories
        orders.append(tuple(level for level in levels if level in (*steps, *extra)))
    if all(step.lstrip("-").isdigit() for step in (*steps, *extra)):
        orders.append(tuple(sorted([*steps, *extra], key=int)))
    fitting = (way for order in orders for way in (order, order[::-1]) if tuple(s for s in way if s in steps) == steps)
    return next(fitting, steps)


def _only_earlier(both: Study, later: Study, name: str, steps: Sequence[str] = ()) -> list[str]:
    known = {*steps, *convert(column(later, name), "category").cat.categories}
    sizes = convert(column(both, name), "category").value_counts(sort=False)
    return [str(level) for level in sizes.index[sizes > 0] if level not in known and not is_off_scale(str(level))]


def _check_same_answers(
    both: Study, later: Study, earlier: Table, names: tuple[str, str], steps: Sequence[str]
) -> None:
    """Refuse a target whose earlier answers would be dropped, or seem to go by other names.

    `steps` are the shared ones, where the target is taken as a scale.
    """
    target = later.settings.target
    now, stacked = column(later, target), both.table.frame[target].iloc[: len(earlier.frame)]
    if column_kind(now) == "number" and column_kind(both.table.frame[target]) == "number":
        lost = earlier.frame[target][stacked.isna()].dropna().astype("str").unique()
        codes = dict(later.settings.gaps).get(target, ())
        before, after = [level for level in lost if not is_off_scale(level) and level not in codes], []
        differs = bool(before)
    else:
        before, seen = _only_earlier(both, later, target), set(convert(stacked, "category").dropna().unique())
        chosen = convert(now, "category").dropna().unique()
        after = [level for level in chosen if level not in seen and not is_off_scale(level)]
        # An end of a scale can fall out of use. Inner steps that replace each other were reworded.
        reworded = all(set(side) & set(steps[1:-1]) for side in (before, after))
        differs = (reworded or not set(before) <= set(steps)) if steps else bool(before and after)
    if differs:
        sides = [f"only {name} has {_quoted(own)}" for name, own in zip(names, (before, after), strict=True) if own]
        raise InputError(
            f'The answers to "{target}" differ: {", and ".join(sides)}. '
            "Word them alike in both files, or mark them as gaps."
        )


def _quoted(levels: Sequence[str]) -> str:
    return listing([f'"{level}"' for level in levels], 6)
