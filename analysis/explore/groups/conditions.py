"""The conditions that a rule can put on a column: those that a reader could set as a filter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...stats.bands import bands_of
from ...stats.sample import Sample
from ...study.feature import GAP, Feature

# A number is cut into this many bands, and then into that many. The coarser cuts are the rounder.
FEW_BANDS, MANY_BANDS = 5, 16
MOST_LISTED = 3
# Dates that span this many days are cut where a month begins.
YEAR = 365


@dataclass(frozen=True)
class Condition:
    """A number, a date or a scale's step from `low` to just under `high`; else one of the `levels`, or none of them.

    A scale's `levels` are those in its range. A multi-select's is its ticked option. A `fine` cut is less round.
    """

    column: str
    kind: Literal["number", "whole", "date", "steps", "levels", "option"]
    low: float = -np.inf
    high: float = np.inf
    levels: tuple[str, ...] = ()
    negated: bool = False
    fine: bool = False

    @property
    def is_range(self) -> bool:
        return self.kind not in ("levels", "option")

    def holds(self, feature: Feature, rows: np.ndarray) -> np.ndarray:
        if self.is_range:
            values = feature.numbers(rows).astype(float)
            return (values >= self.low) & (values < self.high)
        if feature.kind != "category":
            return np.isnan(feature.numbers(rows)) != self.negated
        if feature.ticks is not None:
            chosen = feature.ticks[:, feature.options.index(self.levels[0])].astype(bool)
        else:
            chosen = np.array([level in self.levels for level in feature.levels])
        return (chosen != self.negated)[feature.values[rows]]


def conditions_on(feature: Feature, rows: np.ndarray, sample: Sample) -> list[Condition]:
    """The cuts suit all the `rows`. Only the `sample`'s outcome is read, to put like levels together."""
    name = feature.name
    if feature.ticks is not None:
        return [Condition(name, "option", levels=(o,), negated=no) for o in feature.options for no in (False, True)]
    if feature.kind != "category":
        gaps = [Condition(name, "levels", levels=(GAP,), negated=no) for no in (False, True)]
        return _ranges(feature, rows) + gaps * bool(np.isnan(feature.numbers(rows)).any())
    labels, steps = bands_of(feature, rows).labels, feature.levels[: feature.steps]
    found = [Condition(name, "levels", levels=(label,)) for label in labels]
    if len(labels) < 3:
        return found
    if not steps:
        return [*found, *(replace(each, negated=True) for each in found), *_like_levels(feature, labels, sample)]
    found += [Condition(name, "steps", high=at + 1, levels=steps[:at]) for at in range(2, len(steps))]
    return found + [Condition(name, "steps", low=at + 1, levels=steps[at:]) for at in range(1, len(steps) - 1)]


def _ranges(feature: Feature, rows: np.ndarray) -> list[Condition]:
    coarse, fine = (bands_of(feature, rows, most).cuts for most in (FEW_BANDS, MANY_BANDS))
    values = np.unique(feature.numbers(rows).astype(float))
    values = values[~np.isnan(values)]
    if not fine:
        return []
    if feature.kind == "date" and np.ptp(values) >= YEAR:
        coarse, fine = (tuple(map(_start_of_month, cuts)) for cuts in (coarse, fine))
    whole = feature.kind == "number" and not (values % 1).any() and np.abs(values).max() < 1e15
    each, found = Condition(feature.name, "date" if feature.kind == "date" else "whole" if whole else "number"), []
    for cut in dict.fromkeys([*coarse, *fine]):
        cut_at = replace(each, fine=cut not in coarse)
        under, over = replace(cut_at, high=cut), replace(cut_at, low=cut)
        # A side with one value is called by it.
        found.append(replace(under, low=values[0], high=values[0] + 1) if whole and cut <= values[1] else under)
        found.append(replace(over, low=values[-1], high=values[-1] + 1) if whole and cut > values[-2] else over)
    return found


def _start_of_month(days: float) -> float:
    return float(np.datetime64(round(days) + 15, "D").astype("datetime64[M]").astype("datetime64[D]").astype(int))


def _like_levels(feature: Feature, labels: Sequence[str], sample: Sample) -> list[Condition]:
    """The two or three levels with the highest outcome, and those with the lowest."""
    codes, size = feature.values[sample.rows], len(feature.levels)
    totals = np.bincount(codes, sample.weights, size)
    means = np.bincount(codes, sample.weights * sample.y, size) / np.where(totals > 0, totals, 1)
    offered = set(labels)
    order = [at for at in np.argsort(means, kind="stable") if totals[at] and feature.levels[at] in offered]
    ends = [end for n in range(2, min(MOST_LISTED, len(order) - 2) + 1) for end in (order[:n], order[-n:])]
    return [Condition(feature.name, "levels", levels=tuple(feature.levels[at] for at in sorted(end))) for end in ends]


def merged(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """Two ends of one column's range become one condition, as do two levels that are ruled out."""
    kept: dict[object, Condition] = {}
    for each in conditions:
        joins = each.is_range or (each.negated and each.kind == "levels")
        first = kept.setdefault(key := (each.column, each.kind) if joins else each, each)
        if each.is_range:
            levels = tuple(level for level in first.levels if level in each.levels)
            kept[key] = replace(first, low=max(first.low, each.low), high=min(first.high, each.high), levels=levels)
        else:
            kept[key] = replace(first, levels=tuple(dict.fromkeys(first.levels + each.levels)))
    return tuple(kept.values())
