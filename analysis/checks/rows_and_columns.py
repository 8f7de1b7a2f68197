"""Columns that are left out or hard to learn from, and rows that are too few."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..phrases import each_named, named, phrase
from ..running.run import Run
from ..study.columns import column
from ..study.dataset import dataset, features
from ..study.feature import LONG_CATEGORY, MIN_LEVEL_ROWS, Feature
from ..study.guessing.name_words import names_codes
from ..study.identifiers import EMPTY, ROW_COUNTER, tracks_target, unusable_columns
from ..study.prepared import main_split
from ..study.study import Study
from ..tables import column_kind
from ..text import count, listing, verb
from .finding import Finding, Remedy

FEW_ROWS, FEW_CLASS_ROWS = 100, 30


def check_identifiers(study: Study, run: Run) -> Iterator[Finding]:
    excluded, by_reason = dataset(study).excluded, defaultdict(list)
    for name, why in unusable_columns(study).items():
        if excluded.get(name) != why:
            continue
        values = column(study, name)
        # Years and ages also count up, but not from 0 or 1.
        if why == ROW_COUNTER and values.min() > 1 and tracks_target(values, column(study, study.settings.target)):
            message = phrase(
                "{} counts up like a row counter, so it is left out. Yet the target moves with it.", named(name)
            )
            remedy = Remedy("Put it back", {"include": (name,)})
            yield Finding(
                "identifier", "warning", named(name) + " is left out, but may matter", message, (name,), {}, remedy
            )
        else:
            by_reason[why].append(name)
    for why, names in by_reason.items():
        message = phrase(
            "{} {} left out, judged by the values: {}.", listing(each_named(names)), verb(names, "is", "are"), why
        )
        remedy = Remedy(f"Put {verb(names, 'it', 'them')} back", {"include": tuple(names)})
        title = phrase("{} {} left out", listing(each_named(names), 3), verb(names, "is", "are"))
        yield Finding("identifier", "note", title, message, tuple(names), {}, None if why == EMPTY else remedy)


def check_likely_codes(study: Study, run: Run) -> Iterator[Finding]:
    """Fewer codes get a band each, and so come to no harm."""
    for name in filter(names_codes, dataset(study).real_columns):
        values = column(study, name).dropna()
        if column_kind(values) != "number" or name in dict(study.settings.kinds) or (values % 1).any():
            continue
        if LONG_CATEGORY < (codes := values.nunique()) <= len(values) / MIN_LEVEL_ROWS:
            message = phrase(
                "{} is read as an amount. If its {} numbers only name places or kinds, that blurs what each one does.",
                named(name),
                f"{codes:,}",
            )
            remedy = Remedy("Read it as a category", {"kinds": {**dict(study.settings.kinds), name: "category"}})
            yield Finding("likely_codes", "note", named(name) + " may hold codes", message, (name,), {}, remedy)


def check_rare_levels(study: Study, run: Run) -> Iterator[Finding]:
    data = dataset(study)
    long = [f for f in features(study, data.real_columns) if len(f.levels) > LONG_CATEGORY and not f.is_ordered]
    if pooled := [f.name for f in long if f.pooled and _mostly_under(MIN_LEVEL_ROWS, f, main_split(study).train)]:
        yield _rare_levels(pooled, f"that the model meets under {MIN_LEVEL_ROWS} times, and lumps with the others")
    if lone := [f.name for f in long if not f.pooled and not f.options and _mostly_under(3, f, data.rows)]:
        yield _rare_levels(lone, "that occurs only once or twice, which is too seldom to learn from")


def _mostly_under(least: int, feature: Feature, rows: np.ndarray) -> bool:
    sizes = np.bincount(feature.values[rows])
    return bool(np.count_nonzero(sizes) > LONG_CATEGORY and sizes[sizes < least].sum() > len(rows) / 2)


def _rare_levels(names: list[str], rarity: str) -> Finding:
    message = phrase(
        "In {}, most rows have a value {}. So {} may matter more than the ranking shows. To find out, merge the "
        "values into broader groups.",
        listing(each_named(names)),
        rarity,
        verb(names, "it", "they"),
    )
    return Finding(
        "rare_levels", "note", "Mostly rare values in " + listing(each_named(names), 3), message, tuple(names)
    )


def check_sample_size(study: Study, run: Run) -> Iterator[Finding]:
    data = dataset(study)
    n, consequence = len(data.rows), "Intervals will be wide, and real drivers may show no evidence."
    sizes = np.bincount(data.outcome.values[data.rows]) if data.outcome.classes else np.array([n])
    if n < FEW_ROWS or n < len(data.real_columns):
        message = f"There are only {count(n, 'row')} for {count(len(data.real_columns), 'column')}. {consequence}"
        yield Finding("small_sample", "warning", f"Only {count(n, 'row')}", message, (), {"rows": n})
    elif sizes.min() < FEW_CLASS_ROWS:
        label, size = data.outcome.classes[sizes.argmin()], int(sizes.min())
        message = f"Only {count(size, 'row')} have the outcome “{label}”, too few to tell much about what drives it."
        # Among many classes, one thin one leaves the overall ranking sound.
        serious = np.sort(sizes)[-2] < FEW_CLASS_ROWS
        title = f"Only {count(size, 'row')} with the outcome “{label}”"
        yield Finding("small_sample", "warning" if serious else "note", title, message, (), {"rows": size})
