"""The same customer, patient or site in many rows."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ..phrases import each_named, named, phrase
from ..running.run import Run
from ..stats.variance import explained_by, numbers_explained_by
from ..study.columns import column
from ..study.dataset import dataset, features
from ..study.feature import GAP, Feature
from ..study.outcome import Outcome
from ..study.parents import MIN_ENTITIES
from ..study.study import Study
from ..tables import column_kind
from ..text import count, listing, verb
from .finding import Finding, Remedy

MANY_ENTITIES = 50
ALIKE, VERY_ALIKE = 0.1, 0.3
# A column gives an entity away if this much of its variance lies between entities.
TELLING = 0.5
MOST_ROWS = 100_000
MOST_CANDIDATES = 60
MOST_COMPARED = 200
# The mean of the lowest nine tenths of squared standard normal values.
TRIMMED_MEAN = 0.623


class Entity(NamedTuple):
    """Ordered so that the likeliest is the greatest. `fixed` are the other columns that never change within one."""

    serious: bool
    alike: float
    name: str
    fixed: list[str]


def check_entities(study: Study, run: Run) -> Iterator[Finding]:
    """An entity shows in two ways: its rows share an outcome, and other columns hardly change within it."""
    data, settings = dataset(study), study.settings
    if settings.group_by is not None or settings.time_by is not None:
        return
    # Leaving an ID out does not stop the model from recognising its rows.
    taken = (settings.target, settings.weight_by, settings.exposure, settings.duration)
    names = [name for name in study.table.frame if name not in taken]
    names = [name for name in names if column_kind(column(study, name)) in ("number", "category")]
    candidates = ((f, *coded) for f in features(study, names) if (coded := _entity_codes(f, data.rows[:MOST_ROWS])))
    found = []
    for index, (feature, rows, codes) in enumerate(islice(candidates, MOST_CANDIDATES)):
        run.step(index / MOST_CANDIDATES, "Looking for repeated entities")
        if entity := _as_entity(study, feature, rows, codes):
            found.append(entity)
    if not found:
        return
    serious, alike, name, fixed = max(found)
    values = column(study, name).iloc[data.rows]
    also = (
        phrase(", and {} never {} among them", listing(each_named(fixed), 3), verb(fixed, "changes", "change"))
        if fixed
        else ""
    )
    cost = (
        phrase(
            "That gives up {} as a driver, and whatever it explains. If it is a driver like any other, as an area or a "
            "product is, change nothing.",
            named(name),
        )
        if name in data.columns
        else "The model will then explain less, as it can no longer recognise them."
    )
    message = phrase(
        "{} has {} with about {} rows each. Rows that share one have a similar {}{}. If each is one customer, "
        "patient or site, and the answer must hold for new ones, split by it. {}",
        named(name),
        count(values.nunique(), "value"),
        f"{values.count() / values.nunique():.0f}",
        named(settings.target),
        also,
        cost,
    )
    remedy, title = Remedy("Split by " + named(name), {"group_by": name}), "Rows repeat by " + named(name)
    yield Finding(
        "repeated_entity", "warning" if serious else "note", title, message, (name,), {"alike": alike}, remedy
    )


def _as_entity(study: Study, feature: Feature, rows: np.ndarray, codes: np.ndarray) -> Entity | None:
    data = dataset(study)
    alike = explained_by(codes, data.outcome, rows)
    if alike < ALIKE:
        return None
    others = features(study, [name for name in data.real_columns[:MOST_COMPARED] if name != feature.name])
    own = [other for other in others if _fixed_within(other.values[rows], codes)]
    # IDs that were given out in some order look like a measurement, but for a fact of each that jumps between them.
    facts = (np.nan_to_num(other.numbers(rows)) for other in own if other.is_ordered and len(own) >= 2)
    if feature.is_ordered and all(_is_gradual(y, codes) for y in chain([_varying(data.outcome, rows, codes)], facts)):
        return None
    fixed = [other.name for other in own]
    many = codes.max() + 1 >= MANY_ENTITIES
    if len(fixed) >= 2 or (fixed and (many or alike >= VERY_ALIKE)):
        return Entity(True, alike, feature.name, fixed)
    if not many:
        return None
    # A category's effect is credited to itself, unless the model can tell its levels by other columns.
    credited = not feature.is_ordered and feature.name in data.columns
    serious = alike >= VERY_ALIKE and (not credited or any(_is_telling(other, rows, codes) for other in others))
    return Entity(serious, alike, feature.name, fixed)


def _entity_codes(feature: Feature, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The rows that name an entity and their codes, if the column could be an ID that repeats."""
    if feature.kind == "category":
        if len(feature.levels) < MIN_ENTITIES or feature.steps or feature.options:
            return None
        named = (feature.values[rows] != len(feature.levels) - 1) | (feature.levels[-1] != GAP)
    else:
        if (np.nan_to_num(feature.numbers(rows[:200])) % 1).any():
            return None
        named = np.isfinite(feature.values[rows])
    if named.mean() < 0.8:
        return None
    codes = pd.factorize(feature.values[rows[named]], sort=True)[0]
    sizes = np.bincount(codes)
    repeats = sizes[sizes > 1].sum() >= 0.7 * len(codes) and sizes.max() <= 0.25 * len(codes)
    return (rows[named], codes) if len(sizes) >= MIN_ENTITIES and repeats else None


def _varying(outcome: Outcome, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The outcome, or the flags of the class that differs most between the codes."""
    y, sizes = outcome.values[rows], np.bincount(codes)
    flags = (y == label for label in np.unique(y))
    return max(flags, key=lambda each: (np.bincount(codes, each) / sizes).var()) if outcome.classes else y


def _is_gradual(y: np.ndarray, codes: np.ndarray) -> bool:
    """Rows of one age are alike too, but so are neighbouring ages, bar a few steps. Neighbouring IDs are not."""
    sizes = np.bincount(codes)
    means = np.bincount(codes, y) / sizes
    # A value with few rows says little.
    ranks = rankdata((means - y.mean()) * np.sqrt(sizes)) - (len(means) + 1) / 2
    if not ranks.any():
        return False
    trend = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]
    neighbourly = (ranks[1:] * ranks[:-1]).sum() / (ranks**2).sum()
    if max(abs(trend), neighbourly) > 3 / np.sqrt(len(ranks)):
        return True
    within = ((y - means[codes]) ** 2).sum() / (len(y) - len(sizes))
    expected = within * (1 / sizes[1:] + 1 / sizes[:-1]) + 2 * (y.var() - within)
    jumps = np.sort(np.diff(means) ** 2 / expected)
    # Where each value has a level of its own, the jumps are as large as expected all along, not just in a few places.
    return bool(jumps[: int(0.9 * len(jumps))].mean() < TRIMMED_MEAN / 2)


def _fixed_within(values: np.ndarray, codes: np.ndarray) -> bool:
    """A column with many values, yet only one for each entity."""
    own = pd.factorize(values, use_na_sentinel=False)[0]
    last = np.zeros(codes.max() + 1, own.dtype)
    last[codes] = own
    return bool(np.bincount(own).max() <= 0.7 * len(own) and (last[codes] == own).mean() >= 0.99)


def _is_telling(other: Feature, rows: np.ndarray, codes: np.ndarray) -> bool:
    return other.is_ordered and numbers_explained_by(codes, rankdata(np.nan_to_num(other.numbers(rows)))) >= TELLING
