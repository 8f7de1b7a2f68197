"""The study that a table first opens as, and the check that a study can be used."""

from contextlib import suppress
from dataclasses import fields
from pathlib import PurePath

from ..errors import InputError
from ..metrics import METRICS
from ..tables import Table
from ..text import count
from .columns import check_names, column
from .dataset import dataset
from .guessing.task import guess_from_values
from .guessing.weight_rule import looks_like_weights
from .identifiers import unusable_columns
from .prepared import main_split
from .renaming import with_new_names
from .settings import Settings
from .study import Study

TARGET_WORDS: tuple[str, ...] = ("target", "label", "outcome", "class", "y", "churn", "survived", "species", "price")
TARGET_WORDS += ("churned", "attrition", "exited", "converted", "died", "fraud", "spam")
# These are often drivers too, so they count only as the last column.
LAST_WORDS = ("rating", "score", "satisfaction", "nps", "sales", "revenue", "profit", "demand")
# These say who or when. A table that ends with one tends to begin with its outcome.
ABOUT_THE_ROW = ("sex", "gender", "age", "subject", "country", "year", "month", "day", "hour", "date")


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
    """A study on the likeliest target: a column named like one or like the file, else the last that will do."""
    names = list(reversed(table.frame.columns))
    unusable = unusable_columns(Study(table, Settings(target=names[0])))
    named = {name for name in names if name.casefold() in TARGET_WORDS + LAST_WORDS * (name == names[0])}
    about = {name for name in names if name.casefold() in ABOUT_THE_ROW}
    titled = {name for name in names if name.casefold() == PurePath(table.name).stem.casefold()} - about
    if names[0] in about and not named:
        names.reverse()
    # A survey's weights are often its last column.
    weights = {name for name in names if looks_like_weights(table.frame[name], table.labels.get(name, ""))}
    surest = named if any(name.casefold() in TARGET_WORDS for name in named) else titled or named
    names.sort(key=lambda name: (name in unusable, name in weights, name not in surest, name in about))
    errors = []
    for name in names[:20]:
        try:
            return validated(Study(table, Settings(target=name)))
        except InputError as error:
            errors.append(error)
    size = f"{count(len(table.frame), 'row')} and {count(table.frame.shape[1], 'column')}"
    place = "in the table" if table.used.query else "on the sheet"
    sheet = f' {place} "{table.used.sheet}"' if table.used.sheet else ""
    raise InputError(f"It has {size}{sheet}, and no column will do as a target. {errors[0]}")


def carried_over(study: Study, table: Table, target_in_view: str) -> tuple[Study, bool]:
    """Each choice that still fits, on the same file read in another way, and whether all of them did.

    The target in view differs from the study's after a reading that had no such column. It then outranks a guess.
    """
    wanted = with_new_names(study.settings, _renamed_by_header(study.table, table))
    targets = [wanted.target, target_in_view]
    if target_in_view != study.settings.target == first_study(study.table).settings.target:
        targets.reverse()
    carried = _on_first_usable(table, targets)
    fitting, target = wanted.limited_to(set(table.frame)), carried.settings.target
    if target != wanted.target:
        fitting = fitting.retargeted(target)
    try:
        carried = validated(Study(table, fitting))
    except InputError:
        for field in fields(fitting):
            with suppress(InputError):
                carried = validated(carried.changed(**{field.name: getattr(fitting, field.name)}))
    return carried, carried.settings == wanted


def _renamed_by_header(before: Table, after: Table) -> dict[str, str]:
    """Another header row gives the same columns new names."""
    same_rows = (before.used.sheet, before.used.query) == (after.used.sheet, after.used.query)
    same_columns = same_rows and before.frame.shape[1] == after.frame.shape[1]
    return dict(zip(before.frame, after.frame, strict=True)) if same_columns else {}


def _on_first_usable(table: Table, targets: list[str]) -> Study:
    for name in targets:
        with suppress(InputError):
            return validated(Study(table, Settings(target=name)))
    return first_study(table)
