"""The observed outcome across two columns' bands."""

from dataclasses import dataclass, replace

import numpy as np

from ..stats.averages import observed
from ..stats.cuts import Cut, along
from ..stats.sample import class_index, clusters_of
from ..study.dataset import dataset, features
from ..study.study import Study


@dataclass(frozen=True)
class Pivot:
    """The arrays are `by_labels` × `labels`, in the target's own units. An empty cell has NaN."""

    column: str
    labels: tuple[str, ...]
    ordered: int
    by: str
    by_labels: tuple[str, ...]
    rows: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def only(self, lines: list[int]) -> "Pivot":
        arrays = {name: getattr(self, name)[lines] for name in ("rows", "mean", "low", "high")}
        return replace(self, by_labels=tuple(self.by_labels[at] for at in lines), **arrays)


def pivot(study: Study, column: str, by: str, lines: Cut, steps: Cut | None = None) -> Pivot:
    """Of all the study's rows, which `lines` cuts. So do the column's `steps`, if they are known already."""
    data = dataset(study)
    steps = steps or along(features(study, [column])[0], data.rows)
    cells, clusters = [], clusters_of(study, data.rows)
    for line in lines.members:
        inside = np.zeros(len(data.rows), bool)
        inside[line] = True
        cells += [step[inside[step]] for step in steps.members]
    seen, shape, index = observed(data.outcome, data.rows, cells, clusters), (len(lines.labels), -1), class_index(study)
    mean, low, high = (each[:, index].reshape(shape) for each in (seen.mean, seen.low, seen.high))
    return Pivot(column, steps.labels, steps.ordered, by, lines.labels, seen.rows.reshape(shape), mean, low, high)
