"""What the Data page says of each column, and how a table first opens."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..running.run import Run
from ..tables import Table, column_kind
from ..text import count, quantity, shorten
from .dataset import PROBES, check_names, column, dataset, unusable_columns
from .encoding import Feature
from .settings import ROW_ORDER, Settings
from .splits import main_split
from .study import Study, result

BARS = 14
SKETCH_ROWS = 50_000
TARGET_WORDS = ("target", "label", "outcome", "class", "y", "churn", "survived", "species", "price")


@result("kinds")
def column_overview(study: Study, run: Run) -> pd.DataFrame:
    rows = []
    for name in study.table.frame:
        values = column(study, name)
        bars, summary = _sketch(values.iloc[:: len(values) // SKETCH_ROWS + 1].dropna())
        rows.append((name, column_kind(values), int(values.isna().sum()), bars, summary))
    return pd.DataFrame(rows, columns=["column", "kind", "gaps", "distribution", "values"])


def _sketch(values: pd.Series) -> tuple[list[int], str]:
    kind = column_kind(values)
    if kind in ("category", "text"):
        sizes = values.value_counts()
        sizes = sizes[sizes > 0]
        return sizes.head(BARS).tolist(), ", ".join(shorten(level, 24) for level in sizes.index[:3]) + ", …" * (
            len(sizes) > 3
        )
    numbers = Feature.of(values).values.astype(float)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return [], ""
    low, high = numbers.min(), numbers.max()
    bins = min(BARS, len(np.unique(numbers)))
    bars = np.histogram((numbers / 2 - low / 2) / ((high / 2 - low / 2) or 1), bins)[0].tolist()
    if kind == "date":
        return bars, f"{values.min().date()} to {values.max().date()}"
    return bars, f"{quantity(low)} to {quantity(high)}"


def validated(study: Study) -> Study:
    """The study, once it is known that it can be split and scored. Raises InputError otherwise."""
    dataset(study).metric(study.settings)
    main_split(study)
    _check_families(study)
    return study


def _check_families(study: Study) -> None:
    names = study.table.frame.columns
    for family in study.settings.families or ():
        check_names(study, "a family", family.columns)
        if family.name in names:
            raise InputError(f'"{family.name}" is the name of a column. Give the family a name of its own.')


def first_study(table: Table) -> Study:
    """A study on the likeliest target: a column named like one, else the last that will do."""
    names = [name for name in reversed(table.frame.columns) if name not in PROBES] or list(table.frame)
    unusable = unusable_columns(Study(table, Settings(target=names[0])))
    names.sort(key=lambda name: (name in unusable, name.casefold() not in TARGET_WORDS))
    errors = []
    for name in names[:20]:
        try:
            return validated(Study(table, Settings(target=name)))
        except InputError as error:
            errors.append(error)
    size = f"{count(len(table.frame), 'row')} and {count(table.frame.shape[1], 'column')}"
    sheet = f' on the sheet "{table.used.sheet}"' if table.sheets else ""
    raise InputError(f"It has {size}{sheet}, and no column will do as a target. {errors[0]}")


def carried_over(study: Study, table: Table) -> Study:
    """The choices that still fit, on the same file read in another way."""
    try:
        return validated(Study(table, study.settings.limited_to(set(table.frame))))
    except InputError:
        return first_study(table)


def with_target(study: Study, target: str) -> Study:
    return Study(study.table, study.settings.retargeted(target))


def overruled(study: Study, changes: dict[str, Any]) -> Study:
    """Apply a remedy or flags. `exclude` and `include` add to those there, and a new split replaces the old."""
    changes = dict(changes)
    used = {**dict.fromkeys(changes.pop("include", ()), True), **dict.fromkeys(changes.pop("exclude", ()), False)}
    check_names(study, "exclude or include", used)
    if "group_by" in changes or "time_by" in changes:
        changes = {"group_by": None, "time_by": None, **changes}
    if "task" in changes:
        changes = {"metric": None, **changes}
    return with_columns(study, used).changed(**changes)


def with_columns(study: Study, used: dict[str, bool], kinds: dict[str, str] | None = None) -> Study:
    """Put columns in or leave them out, and overrule their kinds."""
    frame, settings = study.table.frame, study.settings
    chosen = {**dict(settings.kinds), **(kinds or {})}
    overruled = {name: kind for name, kind in chosen.items() if kind != column_kind(frame[name])}
    study = study.changed(kinds=overruled)
    if settings.target in (kinds or {}):
        study = study.changed(task=None, metric=None)
    unusable = unusable_columns(study)
    exclude = {*settings.exclude} - {*used} | {n for n, use in used.items() if not use and n not in unusable}
    include = {*settings.include} - {*used} | {n for n, use in used.items() if use and n in unusable}
    return study.changed(exclude=exclude, include=include)


def left_out(study: Study) -> list[str]:
    """The columns that the user could put back."""
    splitting = (study.settings.group_by, study.settings.time_by)
    return [name for name in dataset(study).excluded if name not in splitting]


def with_left_out(study: Study, names: list[str]) -> Study:
    before = set(left_out(study))
    return with_columns(study, {name: name in before for name in before ^ set(names)})


def time_columns(study: Study) -> list[str]:
    """What a split by time could use, dates first."""
    kinds = {name: column_kind(column(study, name)) for name in study.table.frame if name != study.settings.target}
    dates, numbers = ([name for name in kinds if kinds[name] == kind] for kind in ("date", "number"))
    return [*dates, ROW_ORDER, *numbers]
