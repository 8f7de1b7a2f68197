"""The table's columns as the user has set them: their kinds, their codes for "no value" and their order."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError, nearest_name_hint
from ..running.run import QUIET, Run
from ..tables import Table, column_kind, convert, options_of, scale_of, sorted_levels
from ..tables.frames import taken_apart
from ..tables.surveys.comment_phrases import FEWEST_ROWS, Vocabulary, reads_like_comments, vocabulary_of
from ..text import listing
from .feature import Feature
from .parents import carried_columns
from .settings import COLUMNS, Settings
from .study import Study, result


def column(study: Study, name: str) -> pd.Series:
    settings = study.settings
    if any(name == changed for changed, _ in (*settings.kinds, *settings.gaps, *settings.orders)):
        return _changed(study, QUIET, name)
    return _as_read(study, name)


def _as_read(study: Study, name: str) -> pd.Series:
    values = carried(study).get(name, study.table.frame[name])
    return values if study.settings.methods.full_categories else sorted_levels(values)


def carried(study: Study) -> dict[str, pd.Series]:
    """The columns that `fill_down` changes, with their new values."""
    return {} if study.settings.fill_down is None else _carried(study)


@result("fill_down", kind="rows")
def _carried(study: Study, run: Run) -> dict[str, pd.Series]:
    assert study.settings.fill_down is not None
    check_names(study, "carrying values down", [study.settings.fill_down])
    return carried_columns(study.table, study.settings.fill_down)


@result(*COLUMNS, kind="rows")
def _changed(study: Study, run: Run, name: str) -> pd.Series:
    settings, values = study.settings, _as_read(study, name)
    if kind := dict(settings.kinds).get(name):
        values = convert(values, kind, study.table.used if settings.methods.converts_as_read else None)
    if codes := dict(settings.gaps).get(name):
        values = without_codes(values, codes)
    if steps := dict(settings.orders).get(name):
        values = convert(values, "category")
        levels = list(values.cat.categories)
        if len(set(steps) & set(levels)) < min(2, len(levels)):
            raise InputError(f'The order of "{name}" must list two or more of its levels: {listing(levels, 12)}.')
        values = values.cat.reorder_categories(list(dict.fromkeys([*(s for s in steps if s in levels), *levels])))
    return values


def without_codes(values: pd.Series, codes: Iterable[float | str]) -> pd.Series:
    kind, texts = column_kind(values), pd.Series([str(code).strip() for code in codes])
    if kind in ("category", "text"):
        if kind == "text":
            return values.mask(values.isin(texts))
        return values.cat.set_categories(values.cat.categories.difference(pd.Index(texts), sort=False))
    try:
        marked = pd.to_numeric(texts) if kind == "number" else pd.to_datetime(texts, format="ISO8601")
    except ValueError:
        like = "numbers, such as 99" if kind == "number" else "dates, such as 9999-12-31"
        raise InputError(f'The codes for "no value" in "{values.name}" must be {like}.') from None
    # A column that was once float32 holds −999.9 only roughly.
    return values.mask(values.isin([*marked, *(marked.astype("float32").astype(float) if kind == "number" else ())]))


def steps_of(study: Study, name: str) -> tuple[str, ...]:
    """The levels on a column's scale, lowest first. Empty if it is no ordered scale."""
    values, chosen = column(study, name), dict(study.settings.orders).get(name)
    if column_kind(values) != "category" or (chosen is None and not study.settings.methods.full_categories):
        return ()
    steps = scale_of(values) if chosen is None else chosen
    return tuple(step for step in steps or () if step in values.cat.categories)


@result(*COLUMNS, kind="rows")
def feature(study: Study, run: Run, name: str) -> Feature:
    values = column(study, name)
    if name in study.settings.comments:
        if not (found := vocabulary(study, run, name, True)).phrases:
            raise InputError(
                f'"{name}" has no word or phrase that {FEWEST_ROWS} rows share, apart from names and addresses, so it '
                "cannot be read as comments."
            )
        return Feature.of_comments(values, found)
    is_text = column_kind(values) == "text" and name != study.settings.target
    if is_text and study.settings.methods.reads_comments and (found := vocabulary(study, run, name, False)).phrases:
        return Feature.of_comments(values, found)
    if steps := steps_of(study, name):
        values = values.cat.reorder_categories(list(dict.fromkeys([*steps, *values.cat.categories])))
        return replace(Feature.of(values), steps=len(steps), off_scale_apart=study.settings.methods.off_scale_apart)
    plain = Feature.of(values)
    if not study.settings.methods.full_categories:
        return replace(plain, pooled=True)
    if plain.kind == "category" and (ticked := options_of(values)) is not None:
        ticks = np.zeros((len(plain.levels), ticked.shape[1]), bool)
        ticks[plain.values] = ticked.to_numpy()
        # An option must not go by the name of a column.
        options = [option + " (option)" * (f"{name}: {option}" in study.table.frame) for option in ticked.columns]
        return replace(plain, options=tuple(options), ticks=ticks)
    return plain


@result(*COLUMNS)
def vocabulary(study: Study, run: Run, name: str, asked_for: bool) -> Vocabulary:
    """Unless it is `asked_for`, only of a column that reads like comments."""
    values = column(study, name)
    is_words = column_kind(values) in ("text", "category")
    if is_words and (asked_for or (reads_like_comments(values) and options_of(values) is None)):
        return vocabulary_of(values)
    return Vocabulary((), frozenset())


def with_named_columns(table: Table, settings: Settings) -> Table:
    """The table with no columns joined, if a choice names one that became part of a multi-select."""
    if table.unjoined is None:
        return table
    kept, every = set(table.frame), set(table.unjoined)
    is_named = settings.target in every - kept or settings.limited_to(kept) != settings.limited_to(every)
    return taken_apart(table) if is_named else table


def check_names(study: Study, role: str, wanted: Iterable[str | None]) -> None:
    names = study.table.frame.columns
    for name in wanted:
        if name is not None and name not in names:
            raise InputError(f'There is no column "{name}" for {role}. {nearest_name_hint(name, names)}')
