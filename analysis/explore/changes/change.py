"""What changed? The change in the average outcome, parted into each driver's mix and the rest."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import exprel

from ...errors import InputError
from ...running.run import Run
from ...stats.additive import Additive
from ...stats.cuts import Cut
from ...stats.pair_search import rule_for
from ...stats.sample import ANSWERS, Sample, clusters_of
from ...stats.standard_error import Error, Estimate, standard_error
from ...stats.terms import room_for_columns, terms_of
from ...study.columns import feature as feature_of
from ...study.dataset import dataset, features
from ...study.feature import Feature
from ...study.identifiers import CONSTANT, EMPTY
from ...study.outcome import Outcome
from ...study.settings import ROLES, Family
from ...study.study import Study, result
from ...tables import column_kind
from ...text import count
from ...verdicts.tiers import drivers, verdicts
from ..contrast import Contrast, differing
from ..pivot import Pivot, pivot
from .matching import on_one_footing
from .mix import Move, mixes_of, move_of
from .periods import FEWEST_ROWS, Stacked, period_rows

Shift = Literal["same", "stronger", "weaker", "reversed"]
# The three kinds of false alarm together stay well under one chance in twenty.
TOTAL_CHANCE, MIX_CHANCE, EFFECT_CHANCE = 0.015, 0.005, 0.01
ROWS_TO_CHOOSE_BY = 3000
# Two periods must have this much of a column's range or levels in common for its part to be told from time's.
LEAST_OVERLAP = 0.02


@dataclass(frozen=True)
class DriverChange:
    """`mix` is the part of the change that came from the driver's values moving. Beyond chance, it has a `move`.

    Unless the effect is the same, `pivot` has a line for each period, and `strength` says how much it differs.
    """

    name: str
    mix: Estimate
    move: Move | None
    effect: Shift = "same"
    pivot: Pivot | None = None
    strength: float = 0.0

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
    """In the target's own units. The drivers' mixes and the `rest` add up to the `total`, which may be `clear`.

    `by` is the column that tells the periods, and is empty for two files. `across` has both periods over the bands of
    the strongest column. An amount starts from zero, so that it can change by a percentage.
    """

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
    is_amount: bool
    across: Pivot | None
    by: str
    dated: bool = False

    @property
    def found(self) -> bool:
        return self.clear or any(driver.clear or driver.effect != "same" for driver in self.drivers)


@result(*ANSWERS)
def between_periods(study: Study, run: Run, by: str, periods: tuple[str, ...]) -> Change:
    """With no `periods`, the last two."""
    sides, confirmed = period_rows(study, by, periods), _confirmed(study, run.part(0, 0.5))
    found = _change(study, run.part(0.5, 1), by, sides, _without(drivers(study), by), confirmed)
    return replace(found, dated=feature_of(study, run, by).kind == "date")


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
    if lacking := [name for name in (*roles["exposure"], *roles["duration"]) if name not in shared]:
        raise InputError(f'{names[0]} has no numbers in "{lacking[0]}", so its {settings.target} cannot be compared.')
    # A column that has become constant may be just what changed.
    settled = [name for name, why in data.excluded.items() if why in (CONSTANT, EMPTY) and name in shared]
    used = [name for name in (*data.real_columns, *settled) if name in shared]
    if not used:
        raise InputError(f"{names[0]} has none of the columns that this study uses. Choose another file.")
    both = Study(table, settings).changed(
        **{key: [pair for pair in getattr(settings, key) if pair[0] in shared] for key in ("kinds", "gaps")},
        **{role: None for role, columns in roles.items() if not shared >= set(columns)},
        task=data.outcome.task,
        horizon=data.outcome.watch and data.outcome.watch.horizon,
        target_scale=data.outcome.scale if data.outcome.classes or _fits_scale(table, later) else "plain",
        orders=(),
        fill_down=settings.fill_down if settings.fill_down in shared else None,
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
    ranked = _without(ranked, *(set(table.later.frame) - set(dataset(both).real_columns)))
    found = _change(both, run.part(0.5, 1), "", sides, ranked, _confirmed(later, run.part(0, 0.5)))
    before, after = list(table.earlier.frame), list(table.later.frame)
    return replace(
        found,
        columns=found.columns._replace(
            new=tuple(name for name in after if name not in before),
            gone=tuple(name for name in before if name not in after),
            apart=(*found.columns.apart, *(name for name in after if name in before and name not in shared)),
        ),
    )


def _confirmed(study: Study, run: Run) -> list[str]:
    """Only to choose who speaks for a family."""
    return verdicts(study, run).confirmed if any(driver.columns[1:] for driver in drivers(study)) else []


def _fits_scale(table: Stacked, later: Study) -> bool:
    """A log scale cannot hold an earlier value below zero."""
    values = table.frame[later.settings.target]
    return column_kind(values) != "number" or not (values < 0).any()


def _without(ranked: list[Family], *columns: str) -> list[Family]:
    kept = [Family(name, tuple(each for each in members if each not in columns)) for name, members in ranked]
    return [driver for driver in kept if driver.columns]


def _change(
    study: Study, run: Run, by: str, sides: dict[str, np.ndarray], ranked: list[Family], confirmed: list[str]
) -> Change:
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
    mixes, rest_error = mixes_of(terms, ranked, confirmed, is_later, sample)
    # Choosing the strongest of many columns favours those that differ by chance.
    rule = rule_for(sample, EFFECT_CHANCE * len(chosen) / max(len(comparable), 1))
    shifted = differing(terms, terms, is_later, sample, rule, run.part(0.3, 0.9))
    all_rows = dataset(study).rows
    lines = Cut(tuple(sides), [all_rows.searchsorted(rows) for rows in sides.values()], 0)
    found = []
    for driver, (mix, error, mover) in zip(ranked, mixes, strict=True):
        moved = abs(mix) > max(error.margin(MIX_CHANCE / len(ranked)), 1e-9 * np.std(sample.y))
        move = move_of(features(study, [mover])[0], sample, is_later) if moved else None
        each = DriverChange(driver.name, _times(error, to_own_units).around(mix * to_own_units), move)
        if name := next((name for name in shifted if name in driver.columns), None):
            run.step(0.9, "Comparing")
            contrast = Contrast(features(study, [name])[0], driver.columns, terms, is_later, sample)
            earlier, later = contrast.sizes(0, 1)
            effect: Shift = "reversed" if contrast.opposed() else "stronger" if later > earlier else "weaker"
            each = replace(each, effect=effect, pivot=pivot(study, name, by, lines), strength=shifted[name].value)
        found.append(each)
    found.sort(key=lambda each: (not each.clear, -abs(each.mix.value)))
    rest = _times(rest_error, to_own_units).around(total.value - sum(each.mix.value for each in found))
    if sample.outcome.log_shift is not None:
        # An average of amounts is less sure than one of their logarithms.
        rest = Estimate(rest.value, *(rest.value + end - total.value for end in total[1:]))
    apart = tuple(feature.name for feature in every if not any(feature is each for each in comparable))
    outcome = sample.outcome
    is_amount = not (outcome.classes or outcome.steps) and bool(
        outcome.in_own_units(outcome.values[all_rows]).min() >= 0
    )
    (first, first_rows), (second, second_rows) = sides.items()
    return Change(
        (first, second), (len(first_rows), len(second_rows)), before, after, total, clear, tuple(found), rest,
        Columns(apart=apart, weakest=len(comparable) - len(chosen)), outcome.without_rows(), sample.index, is_amount,
        pivot(study, chosen[0].name, by, lines) if chosen else None, by,
    )  # fmt: skip


def _times(error: Error, unit: float) -> Error:
    return error._replace(size=error.size * unit)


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
    outcome, means, pulls, shares = sample.outcome, [], [], []
    for sign, rows in zip((-1, 1), sides, strict=True):
        values, weights = outcome.seen(rows, sample.index), outcome.weights_or_ones(rows)
        shares.append(weights / weights.sum())
        means.append(float(shares[-1] @ values))
        pulls.append(sign * shares[-1] * (values - means[-1]))
    error = standard_error(np.concatenate(pulls), clusters_of(study, np.concatenate(sides)), np.concatenate(shares))
    change = means[1] - means[0]
    return means[0], means[1], error.around(change), bool(abs(change) > error.margin(TOTAL_CHANCE))


def _own_units_per_unit(sample: Sample, before: float, after: float) -> float:
    """On a log scale, the logarithmic mean of the two averages, by which parts of a ratio become amounts."""
    unit, shift = sample.outcome.unit, sample.outcome.log_shift
    if shift is None:
        return unit
    ratio = np.log((after + shift) / (before + shift))
    return float(unit * (before + shift) * exprel(ratio))
