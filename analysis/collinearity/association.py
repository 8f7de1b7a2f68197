"""How strongly each pair of columns is related, on the training rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..running.run import Run
from ..study.feature import Feature, level_map
from ..study.prepared import prepared
from ..study.settings import SPLIT
from ..study.study import Study, result

SPEARMAN, CRAMER, RATIO = "Spearman", "Cramér's V", "correlation ratio"
MOST_ROWS, FEWEST_ROWS = 50_000, 1000
# Pairs × rows. The second bounds the pairs that have gaps, each of which is ranked afresh.
PAIR_BUDGET, RERANK_BUDGET = 5e8, 4e7
MIN_SHARED_ROWS = 10
ROWS_PER_LEVEL = 6
COPIES = 8


@dataclass(frozen=True)
class Association:
    """Signed between two numbers, and from 0 to 1 wherever a category takes part."""

    matrix: pd.DataFrame
    categories: frozenset[str]
    rows: int

    def measure(self, a: str, b: str) -> str:
        return (SPEARMAN, RATIO, CRAMER)[(a in self.categories) + (b in self.categories)]

    def pairs(self, most: int) -> pd.DataFrame:
        """The strongest pairs first."""
        names, values = self.matrix.index, self.matrix.to_numpy()
        first, second = np.triu_indices(len(names), 1)
        top = np.argsort(-np.abs(values[first, second]), kind="stable")[:most]
        rows = [
            (names[i], names[j], values[i, j], self.measure(names[i], names[j]))
            for i, j in zip(first[top], second[top], strict=True)
        ]
        return pd.DataFrame(rows, columns=["column", "other", "association", "measure"])

    def strongest_outside(self, columns: Collection[str]) -> tuple[str | None, float]:
        """The outside column that is closest to any of `columns`, and how close."""
        inside = self.matrix.index.isin(columns)
        if inside.all() or not inside.any():
            return None, 0.0
        strength = np.where(inside, -1, np.abs(self.matrix.to_numpy()[inside]).max(axis=0))
        return self.matrix.index[strength.argmax()], float(strength.max())

    def by_strength(self) -> list[str]:
        """The columns of the strongest pairs first."""
        strength = np.abs(self.matrix.to_numpy() - np.eye(len(self.matrix))).max(axis=1)
        return list(self.matrix.index[np.argsort(-strength, kind="stable")])

    def most_related(self, most: int | None) -> list[str]:
        """The part of a wide table that is worth drawing, in the table's order."""
        chosen = set(self.by_strength()[:most])
        return [name for name in self.matrix.index if name in chosen]


def association_rows(study: Study) -> np.ndarray:
    ready = prepared(study)
    train, width = ready.main.train, len(ready.features)
    most = int(np.clip(2 * PAIR_BUDGET / width**2, FEWEST_ROWS, MOST_ROWS))
    return train if len(train) <= most else np.random.default_rng(study.settings.seed).permutation(train)[:most]


@result(*SPLIT)
def association(study: Study, run: Run) -> Association:
    ready, rows = prepared(study), association_rows(study)
    return associate(ready.features_of(ready.data.real_columns), rows, run, ready.outcome.weights_of(rows))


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
    return Association(pd.DataFrame(matrix, names, names), frozenset(names[at] for at in category_at), len(distinct))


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
    return np.where(enough, np.nan_to_num(matrix.to_numpy()), 0.0)


def _cramers_v(counts: sparse.csr_array, levels: np.ndarray, n: int) -> np.ndarray:
    """Bergsma's bias-corrected V of one category against all. `counts` holds their tables side by side."""
    own = counts.shape[0]
    own_sizes = counts.sum(axis=1) / len(levels)
    by_level = (counts.power(2).T @ (1 / own_sizes)) / counts.sum(axis=0)
    phi_squared = np.add.reduceat(by_level, np.cumsum(levels) - levels) - 1
    corrected = np.maximum(phi_squared - (own - 1) * (levels - 1) / max(n - 1, 1), 0)
    smaller = np.minimum(own - (own - 1) ** 2 / max(n - 1, 1), levels - (levels - 1) ** 2 / max(n - 1, 1)) - 1
    return np.sqrt(np.divide(corrected, smaller, out=np.zeros(len(levels)), where=smaller > 1e-9))


def _correlation_ratio(
    indicator: sparse.csr_array, centred: np.ndarray, present: np.ndarray, copies: float
) -> np.ndarray:
    sizes = indicator @ present
    between = ((indicator @ centred) ** 2 / np.maximum(sizes, 1)).sum(axis=0)
    total = (centred**2).sum(axis=0)
    # With a row or two to a level, any number seems to follow the category.
    enough = (total > 0) & (sizes.sum(axis=0) >= copies * ROWS_PER_LEVEL * np.count_nonzero(sizes, axis=0))
    return np.sqrt(np.divide(between, total, out=np.zeros(len(total)), where=enough))
