"""A few bands of a column, and the observed outcome across two columns' bands."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..study.dataset import dataset, features
from ..study.feature import Feature
from ..study.study import Study
from ..verdicts.averages import observed
from ..verdicts.bands import bands_of
from .sample import class_index

ALONG_BANDS, ALONG_LEVELS = 5, 8
ACROSS_BANDS, ACROSS_LEVELS = 3, 6


class Cut(NamedTuple):
    """`members` are positions among the rows that were cut. The first `ordered` bands lie on a scale."""

    labels: tuple[str, ...]
    members: list[np.ndarray]
    ordered: int

    def places(self, n_rows: int) -> np.ndarray:
        """Each row's band, or -1. A row that ticked several options is in the last."""
        places = np.full(n_rows, -1)
        for at, members in enumerate(self.members):
            places[members] = at
        return places

    def flags(self, n_rows: int, some: np.ndarray) -> np.ndarray:
        """Bands × `some` of the rows: whether the row is in the band."""
        return np.array([np.bincount(members, minlength=n_rows)[some] > 0 for members in self.members])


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


def cut(feature: Feature, rows: np.ndarray, most_bands: int, most_levels: int) -> Cut:
    """Up to `most_levels` values keep a band each. Past that, a scale is cut and a category keeps its commonest."""
    if not feature.is_ordered:
        bands = bands_of(feature, rows)
        members = bands.members(feature, rows)
        kept = np.sort(np.argsort([-len(each) for each in members], kind="stable")[:most_levels])
        return Cut(tuple(bands.labels[at] for at in kept), [members[at] for at in kept], 0)
    numbers = feature.numbers(rows)
    if len(np.unique(numbers[~np.isnan(numbers)])) <= most_levels:
        bands = bands_of(feature, rows, most_levels)
        return Cut(bands.labels, bands.members(feature, rows), bands.ordered)
    places = np.arange(len(rows))
    scale = Feature(feature.name, "number" if feature.steps else feature.kind, numbers)
    bands = bands_of(scale, places, most_bands)
    members, labels = bands.members(scale, places), list(bands.labels)
    for at in range(bands.ordered if feature.steps else 0):
        ends = (feature.levels[int(end) - 1] for end in (numbers[members[at]].min(), numbers[members[at]].max()))
        labels[at] = " to ".join(dict.fromkeys(ends))
    return Cut(tuple(labels), members, bands.ordered)


def across(feature: Feature, rows: np.ndarray) -> Cut:
    return cut(feature, rows, ACROSS_BANDS, ACROSS_LEVELS)


def along(feature: Feature, rows: np.ndarray) -> Cut:
    return cut(feature, rows, ALONG_BANDS, ALONG_LEVELS)


def pivot(study: Study, column: str, by: str, lines: Cut, steps: Cut | None = None) -> Pivot:
    """Of all the study's rows, which `lines` cuts. So do the column's `steps`, if they are known already."""
    data = dataset(study)
    steps = steps or along(features(study, [column])[0], data.rows)
    cells = []
    for line in lines.members:
        inside = np.zeros(len(data.rows), bool)
        inside[line] = True
        cells += [step[inside[step]] for step in steps.members]
    seen, shape, index = observed(data.outcome, data.rows, cells), (len(lines.labels), -1), class_index(study)
    mean, low, high = (each[:, index].reshape(shape) for each in (seen.mean, seen.low, seen.high))
    return Pivot(column, steps.labels, steps.ordered, by, lines.labels, seen.rows.reshape(shape), mean, low, high)
