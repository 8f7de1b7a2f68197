"""Does a column go with the outcome, given some others? Shah and Peters' covariance measure, on its bands."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..modelling.encoding import Encoder
from ..running.run import Run
from ..stats.additive import Additive, Gain
from ..stats.sample import Sample
from ..stats.standard_error import Estimate
from ..stats.terms import Terms, product
from ..study.feature import Feature
from ..trees.binning import binned
from ..trees.builder import build_forest
from ..trees.ensemble import Ensemble

FOLDS, TREES, MOST_LEARNED_ROWS, LEAVES = 3, 10, 6000, 120
# A part that is this likely to be nothing needs no forest. Nor does one that is this many times all the misfit.
HOPELESS, BEYOND_MISFIT = 0.3, 2
CLEAR_Z = 2


class OwnPart(NamedTuple):
    """`p` is the chance of so large a part from a useless column. `size` is its share of the outcome's variance.

    `explained` is the share that the others have.
    """

    p: float
    size: Estimate
    explained: float


NO_PART = OwnPart(1.0, Estimate(0.0, 0.0, 0.0), 0.0)


class Given:
    """An additive model of some columns on a sample, with the products of those of the `pairs` that it holds."""

    def __init__(self, rows: "Rows", names: Collection[str], *, odds: bool = True) -> None:
        self._rows, self.names = rows, list(names)
        held = [(name,) for name in names] + [pair for pair in rows.pairs if set(pair) <= set(names)]
        blocks = [rows.held(*each) if len(each) == 1 else rows.joint(*each) for each in held]
        self._owners = [each for each, block in zip(held, blocks, strict=True) for _ in range(block.shape[1])]
        self._fit = Additive(blocks, rows.sample, odds=odds and rows.multiplies)

    def own_part(self, name: str, misfit: float | None = None) -> OwnPart:
        """Given the model's other columns. A part that could be the model's `misfit` must outlast a forest."""
        others, fit = [other for other in self.names if other != name], self._fit
        if name in self.names:
            fit = fit.without(np.array([name in owner for owner in self._owners]))
        fits = self._rows.for_each_class(fit)
        part, fit = min(((self._rows.part(each, name, others), each) for each in fits), key=lambda pair: pair[0].p)
        # A pair's product may only resemble that of two others, and then it hides its own misfit.
        paired = misfit is not None and any(name in pair for pair in self._rows.pairs)
        if others and part.p < HOPELESS and (paired or part.size.value < BEYOND_MISFIT * (misfit or 0)):
            part = self._rows.part(fit.less(self._rows.by_forest(fit, others)), name, others)
        return part._replace(p=min(part.p * len(fits), 1.0))

    def misfit(self) -> float:
        """The share of the outcome's variance that a forest finds in what this model leaves."""
        fit = max(self._rows.for_each_class(self._fit), key=lambda each: np.var(each.residuals))
        return fit.less(self._rows.by_forest(fit, self.names)).explained - fit.explained if self.names else 0.0


@dataclass(frozen=True)
class Rows:
    """The columns as terms on a sample. A column of one of the `pairs` may also act together with the other."""

    features: Mapping[str, Feature]
    terms: Mapping[str, Terms]
    sample: Sample
    pairs: Sequence[tuple[str, str]]

    @property
    def multiplies(self) -> bool:
        """Effects on the odds of two classes, or on a rate, multiply rather than add."""
        outcome = self.sample.outcome
        return len(outcome.classes) == 2 or (outcome.is_rate and self.sample.y.min() >= 0)

    def for_each_class(self, fit: Additive) -> list[Additive]:
        return [fit.for_outcome(y) for y in self.sample.outcomes.T] if len(self.sample.outcome.classes) > 2 else [fit]

    def held(self, name: str) -> np.ndarray:
        """Levels' means that tell nothing are left out. Beside another column's flags they would give folds away."""
        terms, outcomes = self.terms[name], self.sample.outcomes
        if not terms.n_means:
            return terms.fine
        means, centred = terms.fine[:, -terms.n_means :], outcomes - outcomes.mean(axis=0)
        tell = means.T @ centred > CLEAR_Z * np.sqrt(means.T**2 @ centred**2)
        return terms.fine if tell.any() else terms.fine[:, : -terms.n_means]

    def joint(self, first: str, second: str) -> np.ndarray:
        return product(self.terms[first].coarse, self.terms[second].coarse)

    def part(self, fit: Additive, name: str, others: Sequence[str]) -> OwnPart:
        """The best of a few shapes, paying for each that was tried."""
        feature, terms = self.features[name], self.terms[name]
        if terms.line is not None:
            smooth, *cycles = terms.smooth_and_cycles
            shapes = [*{shape.shape[1]: shape for shape in (smooth, terms.coarse, terms.line)}.values(), *cycles]
        elif terms.n_means:
            earlier = _earlier_in_level(feature.values[self.sample.rows], fit.residuals, self.sample.clusters)
            # Rows of a level can only be alike. They look unlike where another column has levelled their sum.
            shapes = [terms.fine[:, : -terms.n_means], earlier * (fit.gain(earlier).slopes > 0)]
        else:
            shapes = [terms.fine]
        shapes += [self.joint(*pair) for pair in self.pairs if name in pair and set(pair) <= {name, *others}]
        gains: list[Gain] = [fit.gain(shape) for shape in shapes]
        largest = max(gains, key=lambda gain: gain.size)
        size = fit.interval(largest) if largest.size else NO_PART.size
        return OwnPart(min(gain.p for gain in gains) * len(gains), size, fit.explained)

    def by_forest(self, fit: Additive, others: Sequence[str]) -> np.ndarray:
        """What the others still tell of the rest, by steps and together. No row's own cluster has a say in it."""
        sample, rest = self.sample, fit.residuals
        encoder = Encoder([self.features[name] for name in others], sample.outcome, sample.rows)
        X = np.column_stack([encoder.training_matrix(), _ranks(fit.sums)]).astype(np.float32)
        units = np.arange(len(X)) if sample.clusters is None else sample.clusters
        folds, told = (np.random.default_rng(0).permutation(units.max() + 1) % FOLDS)[units], np.zeros(len(X))
        bins = binned(X)
        for fold in range(FOLDS):
            train = np.flatnonzero(folds != fold)
            train = train[:: len(train) // MOST_LEARNED_ROWS + 1]
            if len(train) and np.ptp(rest[train]):
                forest = build_forest(
                    bins._replace(codes=bins.codes[train]), rest[train], 0, sample.weights[train], n_trees=TREES,
                    leaf=max(10, len(train) // LEAVES), n_tried=max(2, X.shape[1] // 2), seed=fold, run=Run(jobs=1),
                )  # fmt: skip
                told[folds == fold] = Ensemble(forest.trees, X.shape[1])(X[folds == fold])
        return told


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(values), values)


def _earlier_in_level(codes: np.ndarray, rest: np.ndarray, clusters: np.ndarray | None) -> np.ndarray:
    """For a long category: the rest in the level's earlier rows, which a row's own luck cannot have touched."""
    units = np.arange(len(codes)) if clusters is None else clusters
    cells = pd.DataFrame({"rest": rest, "rows": 1.0}).groupby([codes, units])
    sums = cells.sum()
    earlier = (sums.groupby(level=0).cumsum() - sums).to_numpy()[cells.ngroup()]
    return earlier[:, :1] / (earlier[:, 1:] + 3)
