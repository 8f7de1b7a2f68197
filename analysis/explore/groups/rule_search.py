"""Search some rows for rules of up to three conditions under which the outcome is far from its average."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...running.run import Run
from ...stats.sample import Sample
from ...stats.standard_error import Error, critical, standard_error
from ...study.feature import MIN_LEVEL_ROWS, Feature
from .conditions import Condition, conditions_on

# Every pair of conditions is scored, so their number squared times the rows is bounded.
MOST_CONDITIONS, MOST_WORK = 800, 3e9
FEWEST_ROWS, SMALLEST_SHARE = 25, 0.01
# At a half, the score would be the clearest group's. Less than that prefers a smaller group that lies further out.
SIZE_POWER = 0.3
# The standard errors that are taken off each distance, since the best of many small groups is mostly luck.
CAUTION = 2.5
# The pairs that are offered a third condition, and the rules of each length that are looked at closely.
BEAM, SHORT_LIST = 60, 150
# What a score is multiplied by for each condition, and again for each cut that is less round.
PER_CONDITION, PER_FINE_CUT = 0.92, 0.985
# How often luck alone may give a rule a needless condition.
NEEDLESS = 0.1
# Two groups are near copies if they share more than this part of the smaller.
MOST_SHARED = 0.5
# The search draws in this share of a number's values at each end, so that a few wild ones make no group.
WILD = 0.005


class Sizes(NamedTuple):
    """Stems × conditions, of the rows that meet both. A score is their distance less `luck`, times the factor."""

    weights: np.ndarray
    luck: np.ndarray
    factors: np.ndarray


def gap_of(sample: Sample, inside: np.ndarray) -> tuple[float, Error]:
    """The mean of the rows `inside` less that of the others.

    Its error is never less than if both varied as the whole does, since a few rows can be all alike by luck.
    """
    if inside.all() or not inside.any():
        return 0.0, Error(np.inf, 1)
    one, other = (sample.weights * side / (sample.weights @ side) for side in (inside, ~inside))
    y, means = sample.y, (one @ sample.y, other @ sample.y)
    pulls = one * (y - means[0]) - other * (y - means[1])
    spread = np.average((y - np.average(y, weights=sample.weights)) ** 2, weights=sample.weights)
    sizes, units = zip(*(standard_error(pulls, sample.clusters, side) for side in (one, other)), strict=True)
    return float(means[0] - means[1]), Error(max(*sizes, np.sqrt(spread * (one @ one + other @ other))), min(units))


def _clarity(sample: Sample, inside: np.ndarray) -> float:
    gap, error = gap_of(sample, inside)
    return gap / error.size if error.size else 0.0


def are_near_copies(one: np.ndarray, other: np.ndarray) -> bool:
    return bool(np.count_nonzero(one & other) > MOST_SHARED * min(np.count_nonzero(one), np.count_nonzero(other)))


class RuleSearch:
    """A rule's score is its rows' mean distance from the average, times a power of their number."""

    def __init__(self, features: Sequence[Feature], rows: np.ndarray, sample: Sample, run: Run) -> None:
        y = sample.y if sample.outcome.classes else np.clip(sample.y, *np.quantile(sample.y, [WILD, 1 - WILD]))
        y = y if np.ptp(y) else sample.y
        self.average = float(np.average(y, weights=sample.weights))
        y = (y - self.average) / (np.ptp(y) or 1)
        self.sample, self.fewest = replace(sample, y=y), max(min(FEWEST_ROWS, len(y) / 5), SMALLEST_SHARE * len(y))
        offers = []
        for at, feature in enumerate(features):
            run.step(at / len(features), "Cutting the columns")
            offers.append(self._offer(feature, rows))
        self.bar = critical(np.inf, NEEDLESS / max(sum(len(conditions) for _, conditions, _ in offers), 1))
        room = int(min(MOST_CONDITIONS, np.sqrt(MOST_WORK / len(y))))
        kept = [(c, f) for _, conditions, f in sorted(offers, key=lambda each: -each[0]) for c in conditions][:room]
        self.conditions = [condition for condition, _ in kept]
        self.holds = np.array([c.holds(feature, sample.rows) for c, feature in kept], bool).reshape(-1, len(y))
        self.flags = self.holds.astype(np.float32)
        self.plainness = np.array([PER_CONDITION * PER_FINE_CUT**each.fine for each in self.conditions])

    def _offer(self, feature: Feature, rows: np.ndarray) -> tuple[float, list[Condition], Feature]:
        """A column's best score alone, and its conditions that hold for enough rows."""
        sample, scores = self.sample, {}
        for condition in conditions_on(feature, rows, sample):
            inside = condition.holds(feature, sample.rows)
            if self.fewest <= np.count_nonzero(inside) <= len(inside) - self.fewest:
                weights = sample.weights * inside
                scores[condition] = abs(weights @ sample.y) / np.sqrt(weights @ weights)
        return max(scores.values(), default=0.0), list(scores), feature

    def rules(self, sign: int) -> Iterator[list[Condition]]:
        """With a high outcome, or if `sign` is −1 a low one. The rows of earlier ones count as average."""
        taken, free = list[np.ndarray](), np.ones(len(self.sample.y), bool)
        while self.conditions:
            pruned = (self._pruned(rule) for rule in self._best(sign, free) if self._is_new(rule, taken))
            new = (rule for rule in pruned if rule and self._is_new(rule, taken))
            rule = next((each for each in new if sign * _clarity(self.sample, self._inside(each)) >= self.bar), None)
            if rule is None:
                return
            taken.append(self._inside(rule))
            free &= ~taken[-1]
            yield [self.conditions[at] for at in rule]

    def _inside(self, rule: Sequence[int]) -> np.ndarray:
        return np.asarray(self.holds[list(rule)].all(axis=0))

    def _is_new(self, rule: Sequence[int], taken: Sequence[np.ndarray]) -> bool:
        return not any(are_near_copies(self._inside(rule), each) for each in taken)

    def _sizes(self, stems: np.ndarray) -> Sizes:
        counts, weights = stems @ self.flags.T, self.sample.weights.astype(np.float32)
        totals, squares = ((stems * weights**power) @ self.flags.T if np.ptp(weights) else counts for power in (1, 2))
        worth = np.maximum(totals**2 / np.maximum(squares, 1e-12), 1)
        spread = 0.5 if self.sample.outcome.classes else float(self.sample.y.std())
        factors = (counts >= self.fewest) * worth**SIZE_POWER * self.plainness
        return Sizes(np.maximum(totals, 1e-12), CAUTION * spread / np.sqrt(worth), factors)

    @cached_property
    def _pair_sizes(self) -> Sizes:
        """The diagonal is of each condition alone."""
        sizes = self._sizes(self.flags)
        pairs, alone = np.triu(sizes.factors * self.plainness[:, None], 1), np.diag(sizes.factors.diagonal())
        return sizes._replace(factors=pairs + alone)

    def _scores(self, stems: np.ndarray, sizes: Sizes, sign: int, free: np.ndarray) -> np.ndarray:
        gaps = (stems * (free * self.sample.weights * self.sample.y).astype(np.float32)) @ self.flags.T / sizes.weights
        if self.sample.outcome.classes:
            # As an angle, so that from 7% down to 3% counts for more than from 27% to 23%.
            gaps = np.arcsin(np.sqrt(np.clip(self.average + gaps, 0, 1))) - np.arcsin(np.sqrt(self.average))
        return (sign * gaps - sizes.luck) * sizes.factors

    def _best(self, sign: int, free: np.ndarray) -> list[tuple[int, ...]]:
        pairs = _highest(self._scores(self.flags, self._pair_sizes, sign, free))
        scores = {tuple(dict.fromkeys(pair)): score for pair, score in pairs.items()}
        if stems := [rule for rule in scores if len(rule) == 2][:BEAM]:
            flags = np.array([self._inside(stem) for stem in stems], np.float32)
            triples = self._scores(flags, self._sizes(flags), sign, free)
            for (stem, third), score in _highest(triples * self.plainness[stems].prod(axis=1)[:, None]).items():
                scores.setdefault(tuple(sorted({*stems[stem], third})), score)
        return sorted(scores, key=lambda rule: -scores[rule])

    def _pruned(self, rule: tuple[int, ...]) -> tuple[int, ...]:
        """Without each condition that makes no clear difference among the rows that meet the others.

        One that rules out only a handful was chosen for just those rows, however clear it looks.
        """
        while rule:
            clarity = {}
            for at in rule:
                others = np.flatnonzero(self._inside([each for each in rule if each != at]))
                meets = self.holds[at, others]
                rules_out_enough = np.count_nonzero(~meets) >= min(MIN_LEVEL_ROWS, self.fewest)
                clarity[at] = abs(_clarity(self.sample.at(others), meets)) * rules_out_enough
            weakest = min(rule, key=clarity.__getitem__)
            if clarity[weakest] >= self.bar:
                break
            rule = tuple(at for at in rule if at != weakest)
        return rule


def _highest(scores: np.ndarray) -> dict[tuple[int, int], float]:
    flat = scores.ravel()
    places = np.flatnonzero((flat > 0) & (flat >= np.partition(flat, last := -min(SHORT_LIST, len(flat)))[last]))
    places = places[np.argsort(-flat[places], kind="stable")[:SHORT_LIST]]
    return {divmod(int(at), scores.shape[1]): float(flat[at]) for at in places}
