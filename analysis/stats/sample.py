"""The rows that a question is tested on, with the outcome as one number for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..study.outcome import Outcome
from ..study.prepared import prepared
from ..study.settings import VERDICTS
from ..study.splitting.sampling import Sampler
from ..study.study import Study
from .standard_error import Error, standard_error

# What an answer depends on. With classes, each speaks of the class of interest.
ANSWERS = (*VERDICTS, "class_of_interest")


@dataclass(frozen=True)
class Sample:
    """`y` is the model's number, or 1 for the class `index`. Rows of one cluster may share their errors."""

    outcome: Outcome
    index: int
    rows: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray | None

    @classmethod
    def of(cls, study: Study, rows: np.ndarray | None = None, index: int | None = None) -> "Sample":
        """All the study's rows or the given ones. Of a huge number, as many as one refit draws, whatever the seed."""
        ready = prepared(study)
        sampler = Sampler.of(ready.data if rows is None else replace(ready.data, rows=rows), bounded=True)
        return cls.whole(study, sampler.reweighted(ready.data.outcome), sampler.draw(0), index)

    @classmethod
    def whole(cls, study: Study, outcome: Outcome, rows: np.ndarray, index: int | None = None) -> "Sample":
        """Every one of the rows, however many."""
        index, weights = class_index(study) if index is None else index, outcome.weights_or_ones(rows)
        y = (outcome.values[rows] == index if outcome.classes else outcome.values[rows]).astype(float)
        return cls(outcome, index, rows, y, weights / weights.mean(), clusters_of(study, rows))

    @classmethod
    def joined(cls, study: Study, parts: Sequence["Sample"]) -> "Sample":
        """Each part's weights come to its number of rows."""
        rows, y = np.concatenate([part.rows for part in parts]), np.concatenate([part.y for part in parts])
        weights = np.concatenate([part.weights / part.weights.mean() for part in parts])
        return cls(prepared(study).data.outcome, parts[0].index, rows, y, weights, clusters_of(study, rows))

    def at(self, places: np.ndarray | slice) -> "Sample":
        clusters = None if self.clusters is None else self.clusters[places]
        return replace(self, rows=self.rows[places], y=self.y[places], weights=self.weights[places], clusters=clusters)

    def at_most(self, n: int) -> "Sample":
        return self if len(self.y) <= n else self.at(self.some(n))

    def some(self, n: int) -> np.ndarray:
        """The positions of up to `n` rows."""
        return np.sort(np.random.default_rng(0).permutation(len(self.y))[:n])

    @property
    def outcomes(self) -> np.ndarray:
        """Rows × the numbers that tell all of the outcome: `y`, or of more than two classes a flag for each."""
        labels = self.outcome.values[self.rows]
        return (labels[:, None] == np.unique(labels)) * 1.0 if len(self.outcome.classes) > 2 else self.y[:, None]

    @property
    def in_own_units(self) -> np.ndarray:
        """Rows × a flag for each class, or × the one number as the table has it."""
        values, classes = self.outcome.values[self.rows][:, None], self.outcome.classes
        return (values == np.arange(len(classes))) * 1.0 if classes else self.outcome.in_own_units(values)

    def design_of(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The weights and the clusters of some rows."""
        return self.weights[places], None if self.clusters is None else self.clusters[places]

    def error_of(self, pulls: np.ndarray) -> Error:
        """The standard error of an estimate, from how far each row pulls it."""
        return standard_error(pulls, self.clusters, self.weights)


def class_index(study: Study) -> int:
    outcome = prepared(study).data.outcome
    return outcome.class_index(study.settings.class_of_interest) if outcome.classes else 0


def clusters_of(study: Study, rows: np.ndarray) -> np.ndarray | None:
    """The groups, or the stretches of time, whose rows may share their luck."""
    groups = prepared(study).splitter.clusters
    return None if groups is None else np.unique(groups[rows], return_inverse=True)[1]
