"""How the outcome differs across each driver's bands: as observed, and with the other drivers held equal."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..collinearity.families import FAMILY_SUFFIX
from ..modelling.fitting import FittedSplit, main_fit, main_problem, over_refits
from ..modelling.leaf_size import with_leaf_size
from ..running.run import Run
from ..stats.averages import Averages, observed
from ..stats.bands import Bands, bands_of
from ..study.dataset import dataset, features
from ..study.feature import Feature
from ..study.outcome import YES_WORDS, Outcome
from ..study.prepared import prepared
from ..study.settings import VERDICTS
from ..study.study import Study, result
from .tiers import Verdict, Verdicts, verdicts

MOST_MEMBERS, ROWS_TO_CHOOSE_BY = 6, 5000
# Held-out rows to predict, over all splits.
ROWS_PER_BAND, ROWS_PER_DRIVER = 240, 2400
# With this many held-out rows, drawn at random, one split serves.
ONE_SPLIT_ROWS, SPLITS = 1500, 5
MOST_SEARCHED = 20_000


@dataclass(frozen=True)
class Effect:
    """`column` is the member that speaks for a family, or the family itself where its members are the bands.

    `adjusted` is shaped as `observed.mean`. `overall` has one group: all of the rows.
    """

    driver: str
    column: str
    bands: Bands
    observed: Averages
    adjusted: np.ndarray
    overall: Averages


class _Subject(NamedTuple):
    """A driver's columns, those whose values make its bands, and the bands."""

    columns: tuple[str, ...]
    speakers: tuple[str, ...]
    bands: Bands


@result(*VERDICTS)
def effects(study: Study, run: Run) -> dict[str, Effect]:
    """By driver, for each that has a tier."""
    judged, data = verdicts(study, run.part(0, 0.1)), dataset(study)
    tiered, outcome, rows = judged.in_tier("high", "medium", "low"), data.outcome, data.rows
    if not tiered:
        return {}
    speakers = [_speakers(study, judged, verdict) for verdict in tiered]
    banded = [_as_one(features(study, names)) for names in speakers]
    subjects = tuple(
        _Subject(verdict.columns, names, bands_of(feature, rows))
        for verdict, names, feature in zip(tiered, speakers, banded, strict=True)
    )
    samples = _samples(with_leaf_size(study, run), run.part(0.1, 0.8), subjects)
    everyone, found = observed(outcome, rows, [np.arange(len(rows))]), {}
    for index, (verdict, subject, feature) in enumerate(zip(tiered, subjects, banded, strict=True)):
        run.step(0.8 + 0.2 * index / len(tiered), "Averaging the bands")
        members = subject.bands.members(feature, rows)
        seen = observed(outcome, rows, members)
        sample = _Sample(*(np.concatenate(part) for part in zip(*(split[index] for split in samples), strict=True)))
        adjusted = _adjusted(outcome, [rows[group] for group in members], seen, sample)
        column = subject.speakers[0] if len(subject.speakers) == 1 else verdict.name
        found[verdict.name] = Effect(verdict.name, column, subject.bands, seen, adjusted, everyone)
    return found


def _speakers(study: Study, judged: Verdicts, verdict: Verdict) -> tuple[str, ...]:
    """All of a block of flags. Else the member that names the family, or the one that parts the outcome best."""
    if len(verdict.columns) == 1 or _is_block(study, verdict.columns):
        return verdict.columns
    if (head := verdict.name.removesuffix(FAMILY_SUFFIX)) in verdict.columns:
        return (head,)
    data = dataset(study)
    rows = data.rows[:: len(data.rows) // ROWS_TO_CHOOSE_BY + 1]

    def parting(feature: Feature) -> float:
        seen = observed(data.outcome, rows, bands_of(feature, rows).members(feature, rows))
        apart = np.abs(seen.mean - np.average(seen.mean, axis=0, weights=seen.weight)).sum(axis=1)
        return float(apart @ seen.weight)

    return (max(features(study, judged.strongest_members(verdict)[:MOST_MEMBERS]), key=parting).name,)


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


class _Sample(NamedTuple):
    """Some rows of each band, and what the model expects of each from the other drivers alone."""

    band: np.ndarray
    rows: np.ndarray
    expected: np.ndarray


def _samples(study: Study, run: Run, subjects: tuple[_Subject, ...]) -> list[list[_Sample]]:
    ready = prepared(study)
    if len(ready.main.test) < ONE_SPLIT_ROWS or not ready.splitter.independent_rows:
        return over_refits(study, run, _FromTheOthers(subjects, SPLITS), "Holding other things equal", slice(SPLITS))
    model = main_fit(study.changed(balance_classes=False), run).model
    return [_FromTheOthers(subjects, 1)(FittedSplit(main_problem(study), model, study.settings.seed), run)]


@dataclass(frozen=True)
class _FromTheOthers:
    """Predicts held-out rows with the driver's values taken from random training rows."""

    subjects: tuple[_Subject, ...]
    splits: int

    def __call__(self, fitted: FittedSplit, run: Run) -> list[_Sample]:
        problem, random = fitted.problem, np.random.default_rng(fitted.seed)
        encoder, (train, test) = problem.encoder, problem.split
        by_name = {feature.name: feature for feature in encoder.features}
        # Training rows come last, and serve only a band that has no held-out row.
        pool = np.concatenate([random.permutation(side)[:MOST_SEARCHED] for side in (test, train)])
        held_out = min(len(test), MOST_SEARCHED)
        chosen = []
        for subject in self.subjects:
            feature = _as_one([by_name[name].at(pool) for name in subject.speakers])
            members = subject.bands.members(feature, np.arange(len(pool)))
            most = max(2, min(ROWS_PER_BAND, ROWS_PER_DRIVER // len(members)) // self.splits)
            chosen.append([group[: min(most, np.searchsorted(group, held_out) or most)] for group in members])
        weights = problem.train_weights
        donors = random.choice(train, ROWS_PER_BAND, p=None if weights is None else weights / weights.sum())
        needed, places = np.unique(
            np.concatenate([group for groups in chosen for group in groups]), return_inverse=True
        )
        encoded = encoder.matrix(np.concatenate([donors, pool[needed]]))
        X = encoded[len(donors) + places]
        ends = np.cumsum([sum(map(len, groups)) for groups in chosen])[:-1]
        for subject, groups, part in zip(self.subjects, chosen, np.split(X, ends), strict=True):
            # Every band takes the same donors, so that their luck cancels between bands.
            turns, slots = (
                np.concatenate([np.arange(len(group)) for group in groups]),
                encoder.slots_of(subject.columns),
            )
            part[:, slots] = encoded[: len(donors), slots][turns]
        expected = np.split(fitted.model(X).reshape(len(X), -1), ends)
        return [
            _Sample(np.repeat(np.arange(len(groups)), list(map(len, groups))), pool[np.concatenate(groups)], each)
            for groups, each in zip(chosen, expected, strict=True)
        ]


def _adjusted(outcome: Outcome, members: list[np.ndarray], seen: Averages, sample: _Sample) -> np.ndarray:
    """The observed average, less what the other drivers expect of the band beyond the average band."""
    if outcome.classes:
        y, whole = np.eye(len(outcome.classes))[outcome.values[sample.rows]], seen.mean
    else:
        y = outcome.values[sample.rows, None]
        whole = np.array([[outcome.mean(rows, outcome.values[rows])] for rows in members])
    weights = np.ones(len(y)) if outcome.weights is None else outcome.weights[sample.rows]
    sizes = np.bincount(sample.band, weights, len(members))[:, None]
    y_mean, expected = (
        np.column_stack([np.bincount(sample.band, weights * each, len(members)) for each in values.T])
        / np.maximum(sizes, 1e-300)
        for values in (y, sample.expected)
    )
    # A regression estimator: the sample's luck shows in its outcomes, which are known for all of the band's rows.
    apart = y - y_mean[sample.band]
    slope = weights @ (apart * (sample.expected - expected[sample.band])) / np.maximum(weights @ apart**2, 1e-300)
    expected = expected + np.clip(slope, 0, 1) * (whole - y_mean)
    usual = np.average(expected, axis=0, weights=seen.weight * (sizes[:, 0] > 0))
    expected = np.where(sizes > 0, expected, usual)
    if outcome.classes:
        return _standardised(seen.mean, *(np.clip(chance, 1e-9, 1 - 1e-9) for chance in (expected, usual)))
    shift, added = (expected - usual) * outcome.unit, outcome.log_shift
    adjusted = seen.mean - shift if added is None else (seen.mean + added) * np.exp(-shift) - added
    ends = np.array([[outcome.values[rows].min(), outcome.values[rows].max()] for rows in members])
    return np.clip(adjusted, *np.hsplit(outcome.in_own_units(ends), 2))


def _standardised(rate: np.ndarray, expected: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """A rate moves towards 0, or towards 1, by a ratio, so it never gets there. All or none stays as it is."""
    moved = np.where(expected > usual, rate * usual / expected, 1 - (1 - rate) * (1 - usual) / (1 - expected))
    return np.where((rate > 0) & (rate < 1), moved, rate)
