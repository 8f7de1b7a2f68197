"""A few of a column's bands, as the rows in each."""

from typing import NamedTuple

import numpy as np

from ..study.feature import LONG_CATEGORY, Feature
from .bands import MOST_BANDS, MOST_WHOLE_VALUES, bands_of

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


def finely(feature: Feature, rows: np.ndarray) -> Cut:
    """Hours and the like keep a band each."""
    return cut(feature, rows, MOST_BANDS, MOST_WHOLE_VALUES if feature.is_ordered else LONG_CATEGORY)
