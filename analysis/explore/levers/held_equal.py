"""What to hold equal when a lever's levels are compared, and whether they look randomised without that."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...running.run import Run
from ...stats.additive import Additive
from ...stats.pair_search import Rule, search
from ...stats.sample import Sample
from ...stats.screening import Screen
from ...stats.terms import FINE_LEVELS, product, room_for_columns, terms_of
from ...stats.variance import numbers_explained_by
from ...study.feature import Feature

# A column is held equal if it tells this clearly of the outcome or of the lever, given those before it.
WORTH_HOLDING = 0.05
ROWS_PER_TERM, MOST_HELD = 8, 40
PAIRS, MOST_PAIRED, ROWS_FOR_PAIRS = Rule(chance=0.05, least=0.001, most=4, strict=False), 12, 8000
# The place of a step is chosen from the rows, so its test must be strict.
STEP = 0.002
# Levels look randomised unless the columns differ between them by more than luck gives this often.
UNEVEN = 0.02
MOST_CELLS, FEWEST_ROWS = 1_000_000, 2000


class Candidates:
    """The columns that come before the lever. `places` has its level for each of the sample's rows."""

    def __init__(self, columns: Sequence[Feature], sample: Sample, places: np.ndarray) -> None:
        self._whole, self._places = sample, places
        self._some = some = sample.some(max(FEWEST_ROWS, MOST_CELLS // max(len(columns), 1)))
        self._sample, self._features = sample.at(some), {feature.name: feature for feature in columns}
        self._terms = terms_of(columns, self._sample)
        self._flags = (places[some, None] == np.unique(places[some])[1:]) * 1.0
        if self._flags.shape[1] > 1:
            self._flags = np.c_[1 - self._flags.sum(axis=1), self._flags]

    @property
    def names(self) -> list[str]:
        return list(self._terms)

    def uneven(self) -> bool:
        """Whether any column differs between the levels beyond chance, or they all do together."""
        # A steady drift over many levels is faint in each one alone.
        drift = [[self._places[self._some] * 1.0]] * (self._flags.shape[1] > 1)
        return bool(self._terms) and any(map(self._differ, [list(self._flags.T), *drift]))

    def _differ(self, flags: Sequence[np.ndarray]) -> bool:
        chances = []
        for flag in flags:
            fit = Additive([], replace(self._sample, y=flag))
            each = min(fit.gain(terms.coarse).p for terms in self._terms.values()) * len(self._terms)
            plainest = [terms.coarse if terms.line is None else terms.line for terms in self._terms.values()]
            together = np.hstack(plainest)
            has_room = together.shape[1] * ROWS_PER_TERM <= len(flag)
            chances += [each, fit.gain(together).p if has_room else 1.0]
        return bool(chances) and min(chances) * len(chances) < UNEVEN

    def chosen(self, run: Run) -> list[str]:
        """Those that tell of the lever, then those that tell of the outcome (Belloni, Chernozhukov and Hansen)."""
        if not self._terms:
            return []
        of_lever = self._forward(self._flags, run.part(0, 0.5))
        return list(dict.fromkeys([*of_lever, *self._forward(self._sample.y[:, None], run.part(0.5, 1))]))

    def _forward(self, outcomes: np.ndarray, run: Run) -> list[str]:
        screen, found = Screen(self._terms, outcomes, self._sample.weights), list[str]()
        room, bar = screen.spare_rows * (1 - 1 / ROWS_PER_TERM), -np.log(min(WORTH_HOLDING, 1 / len(self._terms)))
        while len(found) < MOST_HELD // 2 and screen.spare_rows > room:
            run.step(1 - 0.8 ** len(found), "Finding what to hold equal")
            name, surprise = max(screen.surprise().items(), key=lambda pair: pair[1])
            if surprise < bar or name in found:
                break
            screen.add(name)
            found.append(name)
        return found

    def beyond_lines(self, names: Sequence[str], groups: Sequence[np.ndarray], run: Run) -> list[np.ndarray]:
        """More to hold equal, with a value for each row of the whole sample: what an additive model would miss.

        That is pairs and sharp steps of the named columns, and each level's excess in each row's group. To hold that
        equal is to compare within the groups (Mundlak).
        """
        sample, features = self._whole, [self._features[name] for name in names]
        terms, some = terms_of(features, sample), sample.some(ROWS_FOR_PAIRS)
        few = {name: terms[name].at(some) for name in list(terms)[: min(MOST_PAIRED, room_for_columns(sample))]}
        fit, found = Additive([each.fine for each in terms.values()], sample), list[np.ndarray]()
        for at, y in enumerate([sample.y, self._places * 1.0]):
            part, fit = run.nth(at, 2, "Looking at columns together"), fit.for_outcome(y)
            for first, second in search(few, list(combinations(few, 2)), fit.sample.at(some), PAIRS, part):
                joint = product(terms[first].coarse, terms[second].coarse)
                found.append(joint @ fit.gain(joint).slopes)
            scales = (each.numbers(sample.rows) for each in features if each.is_ordered)
            found += [step for values in scales if fit.gain((step := _step(values, fit))[:, None]).p < STEP]
        for level in np.unique(self._places)[1:] if groups else ():
            excess = fit.for_outcome((self._places == level) * 1.0).residuals
            for codes in (np.unique(each, return_inverse=True)[1] for each in groups):
                found.append((np.bincount(codes, excess * sample.weights) / np.bincount(codes, sample.weights))[codes])
        return found


def _step(values: np.ndarray, fit: Additive) -> np.ndarray:
    """Flags the values past the one up to which the errors pile up most, as they do where a line meets a step."""
    distinct, places = np.unique(values, return_inverse=True)
    return (values > distinct[np.abs(np.bincount(places, fit.residuals * fit.sample.weights).cumsum()).argmax()]) * 1.0


def are_mixed(groups: np.ndarray, places: np.ndarray) -> bool:
    """Whether most rows are in a group with several levels. Otherwise there is little to compare within the groups."""
    return bool((pd.Series(places).groupby(groups).transform("nunique") > 1).mean() >= 0.5)


def varies_with(groups: np.ndarray, places: np.ndarray) -> bool:
    """Whether the levels' shares differ beyond chance between groups that are mixed."""
    codes, flags = np.unique(groups, return_inverse=True)[1], ((places == at) * 1.0 for at in np.unique(places))
    return are_mixed(codes, places) and any(numbers_explained_by(codes, flag) for flag in flags)


def has_many_levels(feature: Feature) -> bool:
    """More than get a flag each."""
    return not feature.is_ordered and feature.ticks is None and len(feature.levels) > FINE_LEVELS
