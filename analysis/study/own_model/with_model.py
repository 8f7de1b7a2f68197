"""A study with a fitted model, and without."""

from contextlib import suppress
from dataclasses import replace

from ...errors import InputError
from ...tables import Table
from ...tables.frames import taken_apart
from ..column_edits import with_columns
from ..dataset import dataset
from ..settings import COLUMNS, Settings
from ..starting import first_study, validated
from ..study import Study
from .fitted_model import FittedModel
from .model_inputs import NOT_USED, fitted_of, input_names

MOST_TARGETS_TRIED = 20
OF_BOTH_TABLES = (*COLUMNS, "fitted", "target_scale", "top_boxes", "weight_by", "seed")


def with_model(study: Study, model: FittedModel) -> Study:
    """Columns that the reader joined come apart again, as the model knows each."""
    return Study(taken_apart(study.table), study.settings.changed(fitted=model))


def with_model_and_its_target(study: Study, model: FittedModel) -> Study:
    """Where the target was only a guess: if the model reads that column, it predicts one that it does not read."""
    study = with_model(study, model)
    table, target = study.table, study.settings.target
    if isinstance(model.inputs, tuple) and target in (read := input_names(model, table, target)):
        unread = table.frame.drop(columns=list(read))
        for name in _likeliest_first(replace(table, frame=unread, untidied={}))[:MOST_TARGETS_TRIED]:
            with suppress(InputError):
                return validated(Study(table, study.settings.retargeted(name)))
    return study


def _likeliest_first(table: Table) -> list[str]:
    names = list(reversed(table.frame.columns))
    with suppress(InputError):
        names = [first_study(table).settings.target, *names] if names else []
    return names


def with_training_rows(study: Study, rows: Table | None) -> Study:
    study = study.changed(fitted=replace(fitted_of(study.settings), trained_on=rows and taken_apart(rows)))
    on_training_rows(study)
    return study


def on_training_rows(study: Study) -> Study | None:
    """The same model on the rows that it learned from, if those were given."""
    if (rows := fitted_of(study.settings).trained_on) is None:
        return None
    shared = {name: getattr(study.settings, name) for name in OF_BOTH_TABLES}
    try:
        return validated(Study(rows, Settings.from_dict(shared).limited_to(set(rows.frame))))
    except InputError as error:
        raise InputError(f"The training rows cannot be used. {error}") from None


def of_the_rows(study: Study) -> Study:
    """For what is asked of the rows and not of a fitted model: every column counts, and the outcome stays the same."""
    if study.settings.fitted is None:
        return study
    outcome = dataset(study).outcome
    return study.changed(fitted=None, task=outcome.task, target_scale=outcome.scale)


def on_the_same_columns(study: Study) -> Study:
    """Of the rows, but with just the columns that are ranked for the fitted model."""
    if study.settings.fitted is None:
        return study
    unused = [name for name, why in dataset(study).excluded.items() if why == NOT_USED]
    used = dict.fromkeys(unused, False) | dict.fromkeys(dataset(study).real_columns, True)
    return with_columns(of_the_rows(study), used)
