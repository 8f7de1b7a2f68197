"""The study that a table first opens as, and the check that a study can be used."""

from contextlib import suppress
from dataclasses import fields

from ..errors import InputError
from ..metrics import METRICS
from ..tables import Table
from ..text import count
from .columns import check_names, column
from .dataset import dataset
from .identifiers import unusable_columns
from .prepared import main_split
from .settings import Settings
from .study import Study
from .task import guess_from_values
from .weight_rule import looks_like_weights

TARGET_WORDS = ("target", "label", "outcome", "class", "y", "churn", "survived", "species", "price")
# These are often drivers too, so they count only as the last column.
LAST_WORDS = ("rating", "score", "satisfaction", "nps", "sales", "revenue", "profit", "demand")


def validated(study: Study) -> Study:
    """The study, once it is known that it can be split and scored. Raises InputError otherwise."""
    dataset(study).metric(study.settings)
    main_split(study)
    _check_families(study)
    return study


def with_task_of_metric(study: Study) -> Study:
    """Numbers that could be a rating or labels are whichever the chosen metric is for."""
    settings = study.settings
    if settings.metric is None or settings.task or settings.top_boxes:
        return study
    task = METRICS[settings.metric].task
    overrules = dataset(study).outcome.task != task == guess_from_values(column(study, settings.target)).task
    return study.changed(task=task) if overrules else study


def _check_families(study: Study) -> None:
    names = {*study.table.frame, *dataset(study).columns}
    for family in study.settings.families or ():
        check_names(study, "a family", family.columns)
        if family.name in names:
            raise InputError(f'"{family.name}" is the name of a column. Give the family a name of its own.')


def first_study(table: Table) -> Study:
    """A study on the likeliest target: a column named like one, else the last that will do."""
    names = list(reversed(table.frame.columns))
    unusable = unusable_columns(Study(table, Settings(target=names[0])))
    named = {name for name in names if name.casefold() in TARGET_WORDS + LAST_WORDS * (name == names[0])}
    # A survey's weights are often its last column.
    weights = {name for name in names if looks_like_weights(table.frame[name], table.labels.get(name, ""))}
    names.sort(key=lambda name: (name in unusable, name in weights, name not in named))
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
    """Each choice that still fits, on the same file read in another way."""
    carried = _with_same_target(study, table)
    wanted, target = study.settings.limited_to(set(table.frame)), carried.settings.target
    if target != wanted.target:
        wanted = wanted.retargeted(target)
    with suppress(InputError):
        return validated(Study(table, wanted))
    for field in fields(wanted):
        with suppress(InputError):
            carried = validated(carried.changed(**{field.name: getattr(wanted, field.name)}))
    return carried


def _with_same_target(study: Study, table: Table) -> Study:
    """By its name or, since another header row renames the columns, by its place."""
    before, after, names = list(study.table.frame), list(table.frame), [study.settings.target]
    if len(before) == len(after) and study.table.used.sheet == table.used.sheet:
        names.append(after[before.index(study.settings.target)])
    for name in names:
        with suppress(InputError):
            return validated(Study(table, Settings(target=name)))
    return first_study(table)
