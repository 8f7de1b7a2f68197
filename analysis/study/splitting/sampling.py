"""On a huge table each refit draws a sample of its own, with enough of every class."""

from dataclasses import dataclass, replace

import numpy as np

from ..dataset import Dataset
from ..outcome import Outcome

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 60_000, 10_000, 6_000_000
# Each class gets at least this part of an even share of the sample, if it has the rows.
LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Sampler:
    """Draws `quotas[i]` of the rows in `strata[i]`."""

    strata: tuple[np.ndarray, ...]
    quotas: tuple[int, ...]

    @classmethod
    def of(cls, data: Dataset, bounded: bool) -> "Sampler":
        rows, outcome = data.rows, data.outcome
        most = rows_per_refit(data)
        if not bounded or len(rows) <= most:
            return cls((rows,), (len(rows),))
        labels = outcome.values[rows]
        strata = [rows[labels == code] for code in np.unique(labels)] if outcome.classes else [rows]
        sizes = np.array([len(stratum) for stratum in strata])
        least = np.minimum(sizes, int(LEAST_SHARE * most / len(sizes)))
        quotas = np.maximum(np.rint(sizes * most / len(rows)), least).astype(int)
        quotas[quotas.argmax()] += most - quotas.sum()
        return cls(tuple(strata), tuple(quotas.tolist()))

    @property
    def size(self) -> int:
        return sum(self.quotas)

    @property
    def fractions(self) -> np.ndarray:
        return np.array(self.quotas) / [len(stratum) for stratum in self.strata]

    @property
    def samples(self) -> bool:
        return bool(self.fractions.min() < 1)

    def draw(self, seed: int) -> np.ndarray:
        if not self.samples:
            return self.strata[0]
        random = np.random.default_rng([seed, *b"sample"])
        drawn = [random.choice(rows, n, replace=False) for rows, n in zip(self.strata, self.quotas, strict=True)]
        return np.sort(np.concatenate(drawn))

    def reweighted(self, outcome: Outcome) -> Outcome:
        """With weights under which a sample's classes have their shares in the whole table."""
        fractions = self.fractions
        if fractions.max() <= 1.01 * fractions.min():
            return outcome
        weights = np.ones(len(outcome.values)) if outcome.weights is None else outcome.weights.copy()
        for stratum, fraction in zip(self.strata, fractions, strict=True):
            weights[stratum] *= fractions.min() / fraction
        return replace(outcome, weights=weights)


def rows_per_refit(data: Dataset) -> int:
    return int(np.clip(round(MOST_CELLS / len(data.columns), -3), FEWEST_ROWS, MOST_ROWS))
