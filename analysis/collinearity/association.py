"""How strongly each pair of columns is related."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from ..running.run import Run
from ..stats.variance import between_groups
from ..study.dataset import dataset, features
from ..study.feature import LONG_CATEGORY, MIN_LEVEL_ROWS, Feature, level_map
from ..study.prepared import prepared
from ..study.settings import RELATED, SPLIT, Settings
from ..study.study import Study, result

SPEARMAN, CRAMER, RATIO = "Spearman", "Cramér's V", "correlation ratio"
MOST_ROWS, FEWEST_ROWS = 50_000, 1000
# Pairs × rows. The second bounds the pairs that have gaps, each of which is ranked afresh.
PAIR_BUDGET, RERANK_BUDGET = 5e8, 4e7
MIN_SHARED_ROWS = 10
ROWS_PER_LEVEL = 6
COPIES = 8
MOSTLY = 0.8


@dataclass(frozen=True)
class Association:
    """Signed between two numbers, and from 0 to 1 wherever a category takes part.

    A pair that is not `measured` counts as 0 in `matrix`, which is for arithmetic. Readers get `shown`.
    """

    matrix: pd.DataFrame
    measured: np.ndarray
    categories: frozenset[str]
    rows: int

    @property
    def shown(self) -> pd.DataFrame:
        return self.matrix.where(self.measured)

    def measure(self, a: str, b: str) -> str:
        return (SPEARMAN, RATIO, CRAMER)[(a in self.categories) + (b in self.categories)]

    def pairs(self, most: int) -> pd.DataFrame:
        """The strongest pairs first, of those that could be measured."""
        names, values = self.matrix.index, self.matrix.to_numpy()
        first, second = np.nonzero(np.triu(self.measured, 1))
        top = np.argsort(-np.abs(values[first, second]), kind="stable")[:most]
        rows = [
            (names[i], names[j], values[i, j], self.measure(names[i], names[j]))
            for i, j in zip(first[top], second[top], strict=True)
        ]
        return pd.DataFrame(rows, columns=["column", "other", "association", "measure"])

    def strongest_outside(self, columns: Collection[str]) -> tuple[str | None, float]:
        """The outside column that is closest to any of `columns`, and how close."""
        inside = self.matrix.index.isin(columns)
        outside = ~inside & self.measured[inside].any(axis=0)
        if not outside.any():
            return None, 0.0
        strength = np.where(outside, np.abs(self.matrix.to_numpy()[inside]).max(axis=0), -1)
        return self.matrix.index[strength.argmax()], float(strength.max())

    def by_strength(self) -> list[str]:
        """The columns of the strongest pairs first."""
        strength = np.abs(self.matrix.to_numpy() - np.eye(len(self.matrix))).max(axis=1)
        return list(self.matrix.index[np.argsort(-strength, kind="stable")])

    def most_related(self, most: int | None) -> list[str]:
        """The part of a wide table that is worth drawing, in the table's order."""
        chosen = set(self.by_strength()[:most])
        return [name for name in self.matrix.index if name in chosen]


def on_training_rows(settings: Settings) -> bool:
    return settings.associate_on == "training" or not settings.methods.seedless_families


@result(*SPLIT, kind="rows")
def association_rows(study: Study, run: Run) -> np.ndarray:
    """The same for every seed, so that the families are too. They are mixed, so that the first few are a sample."""
    data = dataset(study)
    most = int(np.clip(2 * PAIR_BUDGET / len(data.columns) ** 2, FEWEST_ROWS, MOST_ROWS))
    if not on_training_rows(study.settings):
        return np.random.default_rng(list(b"association")).permutation(data.available)[:most].copy()
    train = prepared(study).main.train
    return train if len(train) <= most else np.random.default_rng(study.settings.seed).permutation(train)[:most]


def association_weights(study: Study, rows: np.ndarray) -> np.ndarray | None:
    # Training rows may be a sample with more of the rare classes.
    return (prepared(study) if on_training_rows(study.settings) else dataset(study)).outcome.weights_of(rows)


@result(*SPLIT)
def association(study: Study, run: Run) -> Association:
    columns, rows = features(study, dataset(study).real_columns), association_rows(study)
    found = associate(columns, rows, run, association_weights(study, rows))
    if not study.settings.methods.doubts_rare_levels:
        return found
    # With most rows pooled as rare, a strong association is still there to see, but a weak one says nothing.
    pooled = np.array([_is_mostly_pooled(feature, rows) for feature in columns])
    hidden = (pooled[:, None] | pooled) & (found.matrix.abs().to_numpy() < RELATED)
    return replace(found, matrix=found.matrix.mask(hidden, 0.0), measured=found.measured & ~hidden)


def _is_mostly_pooled(feature: Feature, rows: np.ndarray) -> bool:
    if feature.is_ordered:
        return False
    sizes = np.bincount(feature.values[rows])
    return bool(np.count_nonzero(sizes) > LONG_CATEGORY and sizes[sizes < MIN_LEVEL_ROWS].sum() > MOSTLY * len(rows))


def associate(columns: Sequence[Feature], rows: np.ndarray, run: Run, weights: np.ndarray | None = None) -> Association:
    distinct, worth = rows, len(rows)
    if weights is not None:
        # Each row is repeated in proportion to its weight, yet chance goes by what the rows are worth.
        worth, size = (
            int(weights.sum() ** 2 / (weights**2).sum()),
            min(COPIES * len(distinct), max(len(distinct), MOST_ROWS // 2)),
        )
        rows = rows[np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) * weights.sum() / size)]
    copies = len(rows) / worth
    is_category = np.array([not feature.is_ordered for feature in columns])
    category_at, number_at = np.flatnonzero(is_category), np.flatnonzero(~is_category)
    numbers = pd.DataFrame({at: columns[at].numbers(rows) for at in number_at.tolist()}, index=range(len(rows)))
    pooled = (level_map(columns[at], distinct)[columns[at].values[rows]] for at in category_at.tolist())
    codes = [np.unique(each, return_inverse=True)[1] for each in pooled]
    matrix = np.zeros((len(columns), len(columns)))
    run.step(0.0, "Correlating the numbers")
    if len(number_at):
        matrix[np.ix_(number_at, number_at)] = _spearman(numbers, copies)
    if codes:
        ranks = numbers.rank().to_numpy()
        present = (~np.isnan(ranks)).astype(float)
        centred = np.nan_to_num(ranks - (present.sum(axis=0) + 1) / 2)
        indicators = [sparse.csr_array((np.ones(len(rows)), (c, np.arange(len(rows))))) for c in codes]
        all_levels = sparse.vstack(indicators).T.tocsr()
        levels = np.array([indicator.shape[0] for indicator in indicators])
        for index, (at, indicator) in enumerate(zip(category_at, indicators, strict=True)):
            run.step(0.5 + index / len(codes) / 2, "Relating the categories")
            matrix[at, category_at] = _cramers_v(indicator @ all_levels, levels, worth)
            matrix[at, number_at] = matrix[number_at, at] = _correlation_ratio(indicator, centred, present, copies)
    matrix = np.clip((matrix + matrix.T) / 2, -1, 1)
    np.fill_diagonal(matrix, 1.0)
    names = [feature.name for feature in columns]
    categories = frozenset(names[at] for at in category_at)
    return Association(pd.DataFrame(np.nan_to_num(matrix), names, names), ~np.isnan(matrix), categories, len(distinct))


def _spearman(numbers: pd.DataFrame, copies: float) -> np.ndarray:
    # Late, since it loads matplotlib.
    from rfpimp import feature_corr_matrix

    present = numbers.notna().to_numpy(np.float32)
    gappy = int((present.min(axis=0) == 0).sum())
    if gappy * numbers.size <= RERANK_BUDGET:
        matrix = feature_corr_matrix(numbers)
    else:
        matrix = feature_corr_matrix(numbers.rank(), method="pearson")
    enough = present.T @ present >= min(copies * MIN_SHARED_ROWS, len(numbers))
    return np.where(enough, matrix.to_numpy(), np.nan)


def _cramers_v(counts: sparse.csr_array, levels: np.ndarray, n: int) -> np.ndarray:
    """Bergsma's bias-corrected V of one category against all. `counts` holds their tables side by side."""
    own = counts.shape[0]
    own_sizes = counts.sum(axis=1) / len(levels)
    by_level = (counts.power(2).T @ (1 / own_sizes)) / counts.sum(axis=0)
    phi_squared = np.add.reduceat(by_level, np.cumsum(levels) - levels) - 1
    corrected = np.maximum(phi_squared - (own - 1) * (levels - 1) / max(n - 1, 1), 0)
    smaller = np.minimum(own - (own - 1) ** 2 / max(n - 1, 1), levels - (levels - 1) ** 2 / max(n - 1, 1)) - 1
    return np.sqrt(np.divide(corrected, smaller, out=np.full(len(levels), np.nan), where=smaller > 1e-9))


def _correlation_ratio(
    indicator: sparse.csr_array, centred: np.ndarray, present: np.ndarray, copies: float
) -> np.ndarray:
    sizes = indicator @ present
    between = between_groups(sizes, indicator @ centred)
    total = (centred**2).sum(axis=0)
    # With a row or two to a level, any number seems to follow the category.
    levels = np.count_nonzero(sizes, axis=0)
    enough = (total > 0) & (levels > 1) & (sizes.sum(axis=0) >= copies * ROWS_PER_LEVEL * levels)
    return np.sqrt(np.divide(between, total, out=np.full(len(total), np.nan), where=enough))
