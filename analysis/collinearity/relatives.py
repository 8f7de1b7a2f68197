"""How far the other columns predict each driver, by a straight-line fit on normal scores."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np
from scipy.sparse import csr_array, lil_array
from scipy.special import ndtri

from ..running.run import Run
from ..study.feature import LONG_CATEGORY, Feature
from ..study.prepared import prepared
from ..study.settings import SPLIT
from ..study.study import Study, result
from .association import association, association_rows, association_weights

MOST_ROWS = 4000
MOST_PREDICTORS = 30
# Weaker relations than these leave a driver's own importance the same as its plain one.
LEAST_ASSOCIATION, LEAST_EXPLAINED = 0.1, 0.05
GRID_POINTS = 200

Columns = tuple[str, ...]
Terms = Callable[[Feature, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Relation:
    """`explained` is the share of a driver's variance that others predict, and `credit` each one's part in that."""

    slopes: dict[str, np.ndarray]
    explained: float
    credit: dict[Columns, float]


@dataclass(frozen=True)
class Relatives:
    """Only drivers that the others do predict have a relation. `slopes` is those drivers × all the terms."""

    relations: dict[Columns, Relation]
    terms: dict[str, Terms]
    slopes: csr_array

    def expected(self, features: Mapping[str, Feature], rows: np.ndarray) -> dict[Columns, np.ndarray]:
        """For each such driver, what the other columns say that it is on these rows."""
        terms = np.vstack([term(features[name], rows).T for name, term in self.terms.items()], dtype=float)
        return dict(zip(self.relations, self.slopes @ terms, strict=True))


@result(*SPLIT)
def relatives(study: Study, run: Run, drivers: tuple[Columns, ...]) -> Relatives:
    ready, matrix = prepared(study), association(study, run).matrix
    rows, strength = association_rows(study)[:MOST_ROWS], matrix.abs().to_numpy()
    features = {feature.name: feature for feature in ready.features}
    home = {name: driver for driver in drivers for name in driver}
    least, most = max(LEAST_ASSOCIATION, 3.5 / np.sqrt(len(rows))), min(MOST_PREDICTORS, len(rows) // 10)
    predictors = {}
    for driver in drivers:
        inside = matrix.index.isin(driver)
        closeness = np.where(inside, 0, strength[inside].max(axis=0))
        if close := [matrix.index[at] for at in np.argsort(-closeness, kind="stable")[:most] if closeness[at] >= least]:
            predictors[driver] = close
    involved = {name for driver, close in predictors.items() for name in (*driver, *close)}
    terms = {name: _terms_of(features[name], rows) for name in involved}
    weights = association_weights(study, rows)
    root = np.sqrt(np.ones(len(rows)) / len(rows) if weights is None else weights / weights.sum())[:, None]
    values = {name: term(features[name], rows) * root for name, term in terms.items()}
    values = {name: each - root * (root * each).sum(axis=0) for name, each in values.items()}
    found = {driver: _relation(driver, close, values, home) for driver, close in predictors.items()}
    kept = {driver: relation for driver, relation in found.items() if relation.explained >= LEAST_EXPLAINED}
    used = {name: terms[name] for relation in kept.values() for name in relation.slopes}
    return Relatives(kept, used, _as_matrix([*kept.values()], {name: values[name].shape[1] for name in used}))


def _as_matrix(relations: Sequence[Relation], widths: Mapping[str, int]) -> csr_array:
    starts = dict(zip(widths, accumulate(widths.values(), initial=0), strict=False))
    matrix = lil_array((len(relations), sum(widths.values())))
    for row, relation in enumerate(relations):
        places = [starts[name] + at for name in relation.slopes for at in range(widths[name])]
        matrix[row, places] = np.concatenate([*relation.slopes.values()])
    return matrix.tocsr()


def _relation(
    driver: Columns, close: Sequence[str], values: Mapping[str, np.ndarray], home: Mapping[str, Columns]
) -> Relation:
    X, Y = (np.hstack([values[name] for name in names]) for names in (close, driver))
    (n, width), gram = X.shape, X.T @ X
    slopes = np.linalg.solve(gram + np.eye(width) / n, X.T @ Y)
    # Of a family or a category, the side that the others predict best.
    side = np.linalg.eigh(slopes.T @ gram @ slopes)[1][:, -1]
    slope, spread = slopes @ side, float(np.square(Y @ side).sum())
    parts = slope * (gram @ slope)
    explained = 1 - (1 - parts.sum() / (spread or np.inf)) * (n - 1) / max(n - width - 1, 1)
    cuts = np.cumsum([values[name].shape[1] for name in close])[:-1]
    credit: Counter[Columns] = Counter()
    for name, part in zip(close, np.split(parts, cuts), strict=True):
        credit[home[name]] += part.sum() / (parts.sum() or 1)
    return Relation(dict(zip(close, np.split(slope, cuts), strict=True)), float(explained), dict(credit.most_common()))


def _terms_of(feature: Feature, rows: np.ndarray) -> Terms:
    if feature.ticks is not None:
        return partial(_by_level, feature.ticks)
    if not feature.is_ordered:
        commonest = np.argsort(-np.bincount(feature.values[rows]), kind="stable")[:LONG_CATEGORY]
        return partial(_by_level, np.arange(len(feature.levels))[:, None] == commonest)
    numbers = feature.numbers(rows)
    grid, sizes = np.unique(numbers[~np.isnan(numbers)] / 2, return_counts=True)
    if not len(grid):
        return partial(_normal_scores, np.zeros(1), np.zeros(1))
    scores, step = ndtri((np.cumsum(sizes) - sizes / 2) / sizes.sum()), len(grid) // GRID_POINTS + 1
    return partial(_normal_scores, grid[::step], scores[::step])


def _by_level(flags: np.ndarray, feature: Feature, rows: np.ndarray) -> np.ndarray:
    return flags[feature.values[rows]]


def _normal_scores(grid: np.ndarray, scores: np.ndarray, feature: Feature, rows: np.ndarray) -> np.ndarray:
    # Halved, so that no difference between two values overflows.
    return np.nan_to_num(np.interp(feature.numbers(rows) / 2, grid, scores))[:, None]
