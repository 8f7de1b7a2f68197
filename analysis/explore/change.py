"""What changed? The change in the average outcome, parted into each driver's mix and the rest."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import exprel

from ..errors import InputError
from ..running.run import Run
from ..stats.additive import Additive, critical
from ..stats.cuts import Cut
from ..stats.pair_search import Rule
from ..stats.sample import ANSWERS, Sample, clusters_of
from ..stats.terms import room_for_columns, terms_of
from ..study.dataset import dataset, features
from ..study.feature import Feature
from ..study.identifiers import CONSTANT, EMPTY
from ..study.outcome import Outcome
from ..study.settings import ROLES, Family
from ..study.study import Study, result
from ..tables import column_kind
from ..text import count
from ..verdicts.refits import Estimate
from ..verdicts.tiers import drivers
from .contrast import Contrast, differing
from .matching import on_one_footing
from .mix import Move, mixes_of, move_of
from .periods import FEWEST_ROWS, Stacked, period_rows
from .pivot import Pivot, pivot

Shift = Literal["same", "stronger", "weaker", "reversed"]
# The three kinds of false alarm together stay well under one chance in twenty.
TOTAL_CHANCE, MIX_CHANCE = 0.015, 0.005
RULE = Rule(chance=0.01, least=0.002, most=8)
ROWS_TO_CHOOSE_BY = 3000
# Two periods must have this much of a column's range or levels in common for its part to be told from time's.
LEAST_OVERLAP = 0.02


@dataclass(frozen=True)
class DriverChange:
    """`mix` is the part of the change that came from the driver's values moving. Beyond chance, it has a `move`.

    Unless the effect is the same, `pivot` has a line for each period. `growth` is its later size over its earlier.
    """

    name: str
    mix: Estimate
    move: Move | None
    effect: Shift = "same"
    growth: float = 1.0
    pivot: Pivot | None = None

    @property
    def clear(self) -> bool:
        return self.move is not None


class Columns(NamedTuple):
    """Those that could not be compared: `apart` have no values in common, or are of another kind."""

    new: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    apart: tuple[str, ...] = ()
    weakest: int = 0


@dataclass(frozen=True)
class Change:
    """In the target's own units. The drivers' mixes and the `rest` add up to the `total`, which may be `clear`."""

    labels: tuple[str, str]
    rows: tuple[int, int]
    before: float
    after: float
    total: Estimate
    clear: bool
    drivers: tuple[DriverChange, ...]
    rest: Estimate
    columns: Columns
    # What was measured, with no rows. Two tables together can have steps or top boxes that the later one lacks.
    outcome: Outcome
    class_index: int

    @property
    def found(self) -> bool:
        return self.clear or any(driver.clear or driver.effect != "same" for driver in self.drivers)


@result(*ANSWERS)
def between_periods(study: Study, run: Run, by: str, periods: tuple[str, ...]) -> Change:
    """With no `periods`, the last two."""
    return _change(study, run, period_rows(study, by, periods), _without(drivers(study), by))


@result(*ANSWERS)
def between_tables(study: Study, run: Run, names: tuple[str, str]) -> Change:
    """The study's table is `Stacked`. Its later table decides the task, the scale, the families and what is used."""
    table, settings = study.table, study.settings
    assert isinstance(table, Stacked)
    table.check_target(settings.target)
    later, shared = Study(table.later, settings), set(table.frame)
    data, roles = dataset(later), {role: settings.columns_of(role, table.later.frame.columns) for role in ROLES}
    if lacking := [name for name in roles["weight_by"] if name not in shared]:
        raise InputError(f'{names[0]} has no weights "{lacking[0]}". Add them, or compare without weights.')
    # A column that has become constant may be just what changed.
    settled = [name for name, why in data.excluded.items() if why in (CONSTANT, EMPTY) and name in shared]
    used = [name for name in (*data.real_columns, *settled) if name in shared]
    if not used:
        raise InputError(f"{names[0]} has none of the columns that this study uses. Choose another file.")
    both = Study(table, settings).changed(
        **{key: [pair for pair in getattr(settings, key) if pair[0] in shared] for key in ("kinds", "gaps")},
        **{role: None for role, columns in roles.items() if not shared >= set(columns)},
        task=data.outcome.task,
        target_scale=data.outcome.scale if data.outcome.classes or _fits_scale(table, later) else "plain",
        orders=(),
        exclude=shared - {*used, settings.target},
        include=used,
        max_rows=None,
    )
    both = on_one_footing(both, table.earlier, later, names)
    rows = dataset(both).rows
    sides = dict(zip(names, np.split(rows, [rows.searchsorted(len(table.earlier.frame))]), strict=True))
    for name, side in sides.items():
        if len(side) < FEWEST_ROWS:
            raise InputError(f"{name} has {count(len(side), 'usable row')}. At least {FEWEST_ROWS} are needed.")
    ranked = [*drivers(later), *(Family(name, (name,)) for name in settled)]
    found = _change(both, run, sides, _without(ranked, *(set(table.later.frame) - set(dataset(both).real_columns))))
    before, after = list(table.earlier.frame), list(table.later.frame)
    return replace(
        found,
        columns=found.columns._replace(
            new=tuple(name for name in after if name not in before),
            gone=tuple(name for name in before if name not in after),
            apart=(*found.columns.apart, *(name for name in after if name in before and name not in shared)),
        ),
    )


def _fits_scale(table: Stacked, later: Study) -> bool:
    """A log scale cannot hold an earlier value below zero."""
    values = table.frame[later.settings.target]
    return column_kind(values) != "number" or not (values < 0).any()


def _without(ranked: list[Family], *columns: str) -> list[Family]:
    kept = [Family(name, tuple(each for each in members if each not in columns)) for name, members in ranked]
    return [driver for driver in kept if driver.columns]


def _change(study: Study, run: Run, sides: dict[str, np.ndarray], ranked: list[Family]) -> Change:
    run.step(0.0, "Comparing")
    samples = [Sample.of(study, rows).at_most(30_000) for rows in sides.values()]
    sample, is_later = Sample.joined(study, samples), np.repeat([0, 1], [len(each.y) for each in samples])
    every = features(study, [name for driver in ranked for name in driver.columns])
    comparable = [feature for feature in every if _overlap(feature, *(each.rows for each in samples))]
    chosen = _strongest(comparable, samples, run.part(0, 0.3))[: room_for_columns(sample)]
    terms = terms_of(chosen, sample)
    ranked = _without(ranked, *(feature.name for feature in every if feature.name not in terms))

    before, after, total, clear = _averages(study, sample, list(sides.values()))
    to_own_units = _own_units_per_unit(sample, before, after)
    mixes, rest_error = mixes_of(terms, ranked, is_later, sample)
    # Choosing the strongest of many columns favours those that differ by chance.
    rule = RULE._replace(chance=RULE.chance * len(chosen) / max(len(comparable), 1))
    shifted = differing(terms, terms, is_later, sample, rule, run.part(0.3, 0.9))
    all_rows = dataset(study).rows
    lines = Cut(tuple(sides), [all_rows.searchsorted(rows) for rows in sides.values()], 0)
    found = []
    for driver, (mix, error, mover) in zip(ranked, mixes, strict=True):
        moved = abs(mix) > max(critical(sample, MIX_CHANCE / len(ranked)) * error, 1e-9 * np.std(sample.y))
        move = move_of(features(study, [mover])[0], sample, is_later) if moved else None
        each = DriverChange(driver.name, _estimate(sample, mix * to_own_units, error * to_own_units), move)
        if name := next((name for name in shifted if name in driver.columns), None):
            run.step(0.9, "Comparing")
            contrast = Contrast(features(study, [name])[0], driver.columns, terms, is_later, sample)
            earlier, later = contrast.sizes(0, 1)
            effect: Shift = "reversed" if contrast.opposed() else "stronger" if later > earlier else "weaker"
            each = replace(each, effect=effect, growth=later / (earlier or np.inf), pivot=pivot(study, name, "", lines))
        found.append(each)
    found.sort(key=lambda each: (not each.clear, -abs(each.mix.value)))
    rest = _estimate(sample, total.value - sum(each.mix.value for each in found), rest_error * to_own_units)
    if sample.outcome.log_shift is not None:
        # An average of amounts is less sure than one of their logarithms.
        rest = Estimate(rest.value, *(rest.value + end - total.value for end in total[1:]))
    apart = tuple(feature.name for feature in every if not any(feature is each for each in comparable))
    (first, first_rows), (second, second_rows) = sides.items()
    return Change(
        (first, second), (len(first_rows), len(second_rows)), before, after, total, clear, tuple(found), rest,
        Columns(apart=apart, weakest=len(comparable) - len(chosen)), sample.outcome.without_rows(), sample.index,
    )  # fmt: skip


def _estimate(sample: Sample, value: float, error: float) -> Estimate:
    margin = critical(sample) * error
    return Estimate(float(value), float(value - margin), float(value + margin))


def _overlap(feature: Feature, *sides: np.ndarray) -> bool:
    if feature.ticks is not None:
        return True
    if feature.kind == "category":
        first, second = (np.bincount(feature.values[rows], minlength=len(feature.levels)) / len(rows) for rows in sides)
        return bool(np.minimum(first, second).sum() >= LEAST_OVERLAP)
    known = [values[~np.isnan(values)] for values in map(feature.numbers, sides)]
    if not all(map(len, known)):
        return False
    lows, highs = np.transpose([np.quantile(v, [LEAST_OVERLAP, 1 - LEAST_OVERLAP], method="nearest") for v in known])
    return bool(lows.max() <= highs.min())


def _strongest(columns: list[Feature], samples: list[Sample], run: Run) -> list[Feature]:
    """By what each explains alone, in whichever period that is more."""
    fits, sizes = [Additive([], sample.at_most(ROWS_TO_CHOOSE_BY)) for sample in samples], {}
    for done, feature in enumerate(columns):
        run.step(done / len(columns), "Comparing")
        gains = [fit.gain(each.fine).size for fit in fits for each in terms_of([feature], fit.sample).values()]
        sizes[feature.name] = max(gains, default=0.0)
    return sorted(columns, key=lambda feature: -sizes[feature.name])


def _averages(study: Study, sample: Sample, sides: list[np.ndarray]) -> tuple[float, float, Estimate, bool]:
    """Of every row, in the target's own units: before, after, the change, and whether it is beyond chance."""
    outcome, means, pulls = sample.outcome, [], []
    for sign, rows in zip((-1, 1), sides, strict=True):
        values = outcome.values[rows] == sample.index if outcome.classes else outcome.in_own_units(outcome.values[rows])
        weights = np.ones(len(rows)) if outcome.weights is None else outcome.weights[rows]
        means.append(float(weights / weights.sum() @ values))
        pulls.append(sign * weights / weights.sum() * (values - means[-1]) / outcome.unit)
    rows = np.concatenate(sides)
    error = replace(sample, clusters=clusters_of(study, rows)).error_of(np.concatenate(pulls)) * outcome.unit
    change = means[1] - means[0]
    clear = bool(abs(change) > critical(sample, TOTAL_CHANCE) * error)
    return means[0], means[1], _estimate(sample, change, error), clear


def _own_units_per_unit(sample: Sample, before: float, after: float) -> float:
    """On a log scale, the logarithmic mean of the two averages, by which parts of a ratio become amounts."""
    unit, shift = sample.outcome.unit, sample.outcome.log_shift
    if shift is None:
        return unit
    ratio = np.log((after + shift) / (before + shift))
    return float(unit * (before + shift) * exprel(ratio))
