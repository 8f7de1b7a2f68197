"""How the outcome differs across each driver's bands: as observed, and with the other drivers held equal."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..errors import InputError
from ..running.run import Run
from ..stats.averages import Averages, Z, gap_errors, observed
from ..stats.bands import Bands, bands_of
from ..stats.sample import Sample, clusters_of
from ..stats.survival import observed_in_time, watched_clusters
from ..stats.variance import explained_by
from ..study.calendar_parts import cycles_of
from ..study.columns import check_names
from ..study.dataset import dataset, features
from ..study.feature import Feature
from ..study.identifiers import is_free_text
from ..study.outcome import YES_WORDS
from ..study.settings import SPLIT, VERDICTS
from ..study.study import Study, result
from ..study.time_at_risk.at_risk import check_not_duration
from ..study.time_at_risk.watch import Watch
from .adjusting import Adjusted, Adjuster
from .over_time import Course, course_of
from .responses import Responder
from .telling_phrases import telling
from .tiers import verdicts
from .verdict import Verdict, Verdicts

MOST_MEMBERS, ROWS_TO_CHOOSE_BY, MOST_SEARCHED = 6, 5000, 20_000


@dataclass(frozen=True)
class Effect:
    """Of a `column` of the `driver`, or of the family itself where its members are the bands.

    `overall` has one group: all of the rows. `held_equal` are the columns that the `adjusted` figures hold equal.
    """

    driver: str
    column: str
    bands: Bands
    observed: Averages
    gap_errors: np.ndarray
    adjusted: Adjusted
    overall: Averages
    held_equal: tuple[str, ...]
    course: Course | None = None
    # Of comments, bands × classes: 1 or -1 for a phrase that goes with a higher or a lower outcome, and else 0.
    ways: np.ndarray | None = None
    # Of a number or a date: the median value in each band that lies on the scale.
    centres: tuple[float, ...] = ()


@result(*VERDICTS)
def effects(study: Study, run: Run) -> dict[str, Effect]:
    """By column, in the ranking's order: each confirmed column, and one for a driver with a tier that has none."""
    judged, found = verdicts(study, run.part(0, 0.1)), {}
    subjects = [(v, names) for v in judged.in_tier("high", "medium", "low") for names in _speakers(study, judged, v)]
    for index, (verdict, names) in enumerate(subjects):
        run.step(0.1 + 0.9 * index / len(subjects), "Holding other things equal")
        effect = _effect(study, run, verdict.name, names)
        found[effect.column] = effect
    return found


@result(*VERDICTS)
def effect_of(study: Study, run: Run, name: str) -> Effect:
    """Of any column of the table, tier or not."""
    check_subject(study, name)
    home = (verdict.name for verdict in verdicts(study, run).ranking if name in verdict.columns)
    return effects(study, run).get(name) or _effect(study, run, next(home, name), (name,))


def check_subject(study: Study, name: str) -> None:
    check_names(study, "an effect", [name])
    check_not_duration(study.settings, name)
    if name == study.settings.target:
        raise InputError(f'"{name}" is the target, so it has no effect on itself. Choose another column.')
    if is_free_text(study, name) and not _has_phrases(study, name):
        raise InputError(f'"{name}" holds identifiers or free text, which have no bands. Choose another column.')


def _has_phrases(study: Study, name: str) -> bool:
    return name in dataset(study).columns and features(study, [name])[0].vocabulary is not None


@result(*VERDICTS, kind="rows")
def _adjuster(study: Study, run: Run) -> Adjuster | Responder:
    if (judged := verdicts(study, run)).of_a_model:
        return Responder(study)
    equal = [name for verdict in judged.leading for names in _speakers(study, judged, verdict) for name in names]
    return Adjuster(features(study, equal), Sample.of(study, index=0))


def _effect(study: Study, run: Run, driver: str, names: tuple[str, ...]) -> Effect:
    data, adjuster, feature = dataset(study), _adjuster(study, run), _as_one(features(study, names))
    feature = _clearest(study, feature) if feature.kind == "date" else feature
    feature, ways = telling(study, feature) if feature.vocabulary else (feature, None)
    bands, clusters = bands_of(feature, data.counted_rows), clusters_of(study, data.rows)
    members = bands.members(feature, data.rows)
    seen = observed(data.outcome, data.rows, members, clusters)
    effect = Effect(
        driver=driver,
        column=names[0] if len(names) == 1 else driver,
        bands=bands,
        observed=seen,
        gap_errors=gap_errors(data.outcome, data.rows, members, clusters, seen),
        adjusted=adjuster.adjusted(names, bands.members(feature, adjuster.sample.rows), seen),
        overall=overall(study, run),
        ways=ways,
        centres=_centres(feature, bands, data.counted_rows),
        held_equal=tuple(name for name in adjuster.columns if name not in names),
    )
    return _in_time(study, effect, feature, data.outcome.watch) if data.outcome.watch else effect


def _centres(feature: Feature, bands: Bands, rows: np.ndarray) -> tuple[float, ...]:
    members = bands.members(feature, rows)[: bands.ordered] if bands.cuts else []
    return tuple(float(np.quantile(feature.numbers(rows[each]), 0.5, method="lower")) for each in members)


def _in_time(study: Study, effect: Effect, feature: Feature, watch: Watch) -> Effect:
    """Observed on every row that was watched, also those whose watch ended before the horizon."""
    members, clusters = effect.bands.members(feature, watch.rows), watched_clusters(study, watch)
    seen = observed_in_time(watch, members, clusters)
    adjusted = effect.adjusted if effect.held_equal else Adjusted(seen.mean, seen.low, seen.high)
    errors, course = (seen.high - seen.low) / 2 / Z, course_of(watch, members, clusters)
    return replace(effect, observed=seen, gap_errors=errors, adjusted=adjusted, course=course)


@result(*SPLIT)
def overall(study: Study, run: Run) -> Averages:
    data = dataset(study)
    if watch := data.outcome.watch:
        return observed_in_time(watch, [np.arange(len(watch.rows))], watched_clusters(study, watch))
    return observed(data.outcome, data.rows, [np.arange(len(data.rows))], clusters_of(study, data.rows))


def _speakers(study: Study, judged: Verdicts, verdict: Verdict) -> list[tuple[str, ...]]:
    """A block of flags as one. Else each confirmed column, or failing those the one that parts the outcome best."""
    if len(verdict.columns) == 1 or _is_block(study, verdict.columns):
        return [verdict.columns]
    if judged.of_a_model:
        first, *others = judged.strongest_members(verdict)
        return [(name,) for name in (first, *(name for name in others if judged.members[name].tier == "high"))]
    if verdict.confirmed:
        return [(name,) for name in verdict.confirmed]
    members = features(study, judged.strongest_members(verdict)[:MOST_MEMBERS])
    return [(max(members, key=partial(_parting, study)).name,)]


def _parting(study: Study, feature: Feature) -> float:
    data = dataset(study)
    rows = data.rows[:: len(data.rows) // ROWS_TO_CHOOSE_BY + 1]
    return explained_by(bands_of(feature, rows).place(feature, rows) + np.intp(1), data.outcome, rows)


def _clearest(study: Study, date: Feature) -> Feature:
    """A date is banded by time or, where that shows more, by month, weekday or hour."""
    return max([date, *cycles_of(date, dataset(study).rows)], key=partial(_parting, study))


def _is_block(study: Study, columns: tuple[str, ...]) -> bool:
    """Tick boxes of one question, or flags of which a row has at most one."""
    rows, members = dataset(study).rows[:MOST_SEARCHED], features(study, columns)
    if any(set(columns) <= set(block) for block in study.table.tick_blocks.values()):
        return all(_ticked(feature.at(rows)).any() for feature in members)
    if len(columns) < 3 or any(len(np.unique(feature.values[rows])) != 2 for feature in members):
        return False
    return bool(np.sum([_ticked(feature.at(rows)) for feature in members], axis=0).max() == 1)


def _ticked(feature: Feature) -> np.ndarray:
    if feature.kind != "category":
        return feature.values == 1
    return np.array([level.casefold() in YES_WORDS for level in feature.levels])[feature.values]


def _as_one(members: list[Feature]) -> Feature:
    """A block of flags becomes a multi-select in which each row is its own answer."""
    if len(members) == 1:
        return members[0]
    ticks = np.column_stack([_ticked(feature) for feature in members])
    return Feature("", "category", np.arange(len(ticks)), ("",) * len(ticks), 0, tuple(f.name for f in members), ticks)
