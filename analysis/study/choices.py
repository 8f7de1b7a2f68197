"""What the Data page offers for weights, top boxes, codes for "no value" and orders, and those edits."""

from collections.abc import Sequence

from ..errors import InputError
from ..running.run import Run
from ..tables import column_kind
from .columns import column, steps_of
from .rating_rule import is_rating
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
    values, steps = column(study, study.settings.target), len(steps_of(study, study.settings.target))
    if column_kind(values) == "number" and is_rating(values.to_numpy(float)):
        steps = values.nunique()
    return tuple(range(1, min(MOST_TOP_BOXES, steps - 1) + 1)) if steps > 2 else ()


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


def with_codes(study: Study, name: str, codes: Sequence[str]) -> Study:
    is_number = column_kind(column(study, name)) == "number"
    gaps = {**dict(study.settings.gaps), name: [_as_number(code) if is_number else code for code in codes]}
    return study.changed(gaps={key: values for key, values in gaps.items() if values})


@result(*COLUMNS)
def orderable_levels(study: Study, run: Run, name: str) -> tuple[str, ...]:
    """Empty for a column that is no category, or that has too many levels to order by hand."""
    values = column(study, name)
    levels = tuple(values.cat.categories) if column_kind(values) == "category" else ()
    return levels if len(levels) <= MOST_ORDERED_LEVELS else ()


def with_order(study: Study, name: str, steps: Sequence[str]) -> Study:
    """With no steps, the column has no order."""
    if len(steps) == 1:
        raise InputError("An order needs at least two levels. With none, the column has no order.")
    if name == study.settings.target and not (steps and steps_of(study, name)):
        study = study.changed(task=None, top_boxes=None, metric=None)
    return study.changed(orders={**dict(study.settings.orders), name: steps})


def _as_number(code: str) -> float | str:
    """What is no number stays as it is, for the column to refuse."""
    try:
        return float(code)
    except ValueError:
        return code


def _as_text(value: object) -> str:
    text = str(value)
    return text if isinstance(value, str) else text.removesuffix(".0").removesuffix(" 00:00:00")
