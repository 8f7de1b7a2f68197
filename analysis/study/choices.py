"""What the Data page offers for weights, top boxes, codes for "no value" and orders, and those edits."""

from collections.abc import Sequence

import pandas as pd

from ..errors import InputError
from ..running.run import QUIET, Run
from ..tables import column_kind
from ..tables.surveys.off_scale import is_off_scale
from ..tables.surveys.question_stems import LOOSE, question_of, stem_of
from .columns import column, steps_of
from .guessing.rating_rule import MOST_STEPS, is_rating, points_of
from .settings import COLUMNS
from .study import Study, result

MOST_TOP_BOXES = 3
MOST_ORDERED_LEVELS = 60
OFFERED_CODES = 12


def weight_columns(study: Study) -> list[str]:
    names = [name for name in study.table.frame if name != study.settings.target]
    return [name for name in names if column_kind(column(study, name)) == "number"]


@result(*COLUMNS)
def top_box_counts(study: Study, run: Run) -> tuple[int, ...]:
    """How many top steps of the target could stand against the rest. Empty if it is no rating."""
    steps = len(target_steps(study))
    return tuple(range(1, min(MOST_TOP_BOXES, steps - 1) + 1)) if steps > 2 else ()


@result(*COLUMNS)
def target_steps(study: Study, run: Run) -> tuple[str, ...]:
    """Those of a worded scale, or of a rating in numbers, lowest first."""
    values = column(study, study.settings.target)
    if column_kind(values) == "number" and is_rating(numbers := values.to_numpy(float)):
        return tuple(map(_as_text, points_of(numbers)))
    return dict(study.settings.orders).get(study.settings.target) or steps_of(study, study.settings.target)


@result(*COLUMNS)
def grid_of(study: Study, run: Run, name: str) -> tuple[str, ...]:
    """The columns that have the same answers as this one, itself included, as the file was read."""
    frame, labels = study.table.frame, study.table.labels
    answers = _answers(frame[name])

    def stem(other: str) -> str | None:
        return question_of(labels.get(other, ""), other) or stem_of("", other, LOOSE)

    def is_alike(other: str) -> bool:
        # Numbers are the same in any rating, so they need a name in common too.
        if column_kind(frame[other]) == "number" and not (stem(name) and stem(other) == stem(name)):
            return False
        others = _answers(frame[other]) if column_kind(frame[other]) == column_kind(frame[name]) else set()
        return 2 * len(answers & others) > len(answers | others)

    return tuple(other for other in frame if other == name or (answers and is_alike(other)))


def _answers(values: pd.Series) -> set[object]:
    """Empty unless they are few."""
    if column_kind(values) == "category":
        levels = values.cat.categories
        return {level for level in levels if not is_off_scale(level)} if len(levels) <= MOST_ORDERED_LEVELS else set()
    distinct = values.dropna().unique() if column_kind(values) == "number" else ()
    return set(distinct) if len(distinct) <= MOST_STEPS + OFFERED_CODES // 2 else set()


def codes_of(study: Study, name: str) -> list[str]:
    return [_as_text(code) for code in dict(study.settings.gaps).get(name, ())]


@result(*COLUMNS)
def likely_codes(study: Study, run: Run, name: str) -> tuple[str, ...]:
    """A code is at one end of a range, or else common."""
    values = column(study, name).dropna()
    if column_kind(values) in ("category", "text"):
        return tuple(map(str, values.value_counts().index[:MOST_ORDERED_LEVELS]))
    distinct, half = values.drop_duplicates(), OFFERED_CODES // 2
    return tuple(dict.fromkeys(map(_as_text, [*distinct.nlargest(half), *distinct.nsmallest(half)])))


def with_codes(study: Study, name: str, codes: Sequence[str], grid: Sequence[str] = ()) -> Study:
    """The other columns of a `grid` gain and lose the same codes, and keep those that are their own."""
    gaps, dropped = dict[str, Sequence[float | str]](study.settings.gaps), set(codes_of(study, name)) - set(codes)
    for each in {name, *grid}:
        kept = dict.fromkeys([*(code for code in codes_of(study, each) if code not in dropped), *codes])
        gaps[each] = [_as_number(code) if column_kind(column(study, each)) == "number" else code for code in kept]
    return study.changed(gaps={key: values for key, values in gaps.items() if values})


@result(*COLUMNS)
def orderable_levels(study: Study, run: Run, name: str) -> tuple[str, ...]:
    """Those of its whole grid. Empty for a column that is no category, or has too many levels to order by hand."""
    values = column(study, name)
    if column_kind(values) != "category" or len(values.cat.categories) > MOST_ORDERED_LEVELS:
        return ()
    grid = [column(study, each) for each in (name, *grid_of(study, run, name))]
    return tuple(dict.fromkeys(level for each in grid if each.dtype == "category" for level in each.cat.categories))


def with_order(study: Study, name: str, steps: Sequence[str], grid: Sequence[str] = ()) -> Study:
    """With no steps, the column has no order. The other columns of a `grid` get the same."""
    if len(steps) == 1:
        raise InputError("An order needs at least two levels. With none, the column has no order.")
    target = study.settings.target
    if target in (name, *grid) and not (steps and (steps_of(study, target) or target_steps(study))):
        study = study.changed(task=None, top_boxes=None, metric=None)
    return study.changed(orders={**dict(study.settings.orders), **dict.fromkeys((name, *grid), steps)})


def with_target_reversed(study: Study) -> Study:
    """The items that share its answers turn with it."""
    target = study.settings.target
    grid = grid_of(study, QUIET, target) if steps_of(study, target) else ()
    return with_order(study.changed(class_of_interest=None), target, target_steps(study)[::-1], grid)


def _as_number(code: str) -> float | str:
    """What is no number stays as it is, for the column to refuse."""
    try:
        return float(code)
    except ValueError:
        return code


def _as_text(value: object) -> str:
    text = str(value)
    return text if isinstance(value, str) else text.removesuffix(".0").removesuffix(" 00:00:00")
