"""The levels of the column that the user could change, and the one that the others are set against."""

from typing import NamedTuple

import numpy as np

from ...errors import InputError, nearest_name_hint
from ...running.run import Run
from ...stats.cuts import ALONG_BANDS, cut
from ...study.columns import check_names
from ...study.dataset import dataset, features
from ...study.feature import GAP, LONG_CATEGORY, MIN_LEVEL_ROWS, Feature
from ...study.guessing.name_words import words_of
from ...study.identifiers import is_free_text, unusable_columns
from ...study.settings import ROWS
from ...study.study import Study, result
from ...text import listing

# A level whose name has one of these words is the one where nothing was done. The clearest come first.
NOTHING_DONE = (
    "control", "ctrl", "placebo", "holdout", "untreated", "baseline", "none", "nothing", "no", "false", "off",
    "without", "not", "never", "non", "usual", "standard", "regular", "normal",
    "default", "current", "original", "old",
)  # fmt: skip
# As a whole name only. "A" is the first arm of an A/B test.
NOTHING_ALONE = ("0", "n", "a")
MOST_VALUES = 8


class Levels(NamedTuple):
    """`places` has each table row's level, or -1. Levels that are `left_out` are too rare, or too many."""

    labels: tuple[str, ...]
    places: np.ndarray
    usual_reference: int
    left_out: int

    def reference(self, label: str | None) -> int:
        if label is None:
            return self.usual_reference
        typed = [
            each.replace("−", "-").replace(",", "").casefold() for each in (label.removesuffix(".0"), *self.labels)
        ]
        if label not in self.labels and typed[0] not in typed[1:]:
            known = f"It has {listing([f'“{each}”' for each in self.labels], LONG_CATEGORY)}."
            raise InputError(f'The lever has no level "{label}". {nearest_name_hint(label, self.labels)} {known}')
        return self.labels.index(label) if label in self.labels else typed.index(typed[0], 1) - 1

    def as_feature(self, name: str) -> Feature:
        return Feature(name, "category", np.maximum(self.places, 0), self.labels, pooled=True)


def lever_columns(study: Study) -> list[str]:
    """Those that a menu offers. A column needs no tier, and may be one that the ranking leaves out."""
    settings, frame = study.settings, study.table.frame
    busy = {settings.target, *settings.in_roles(frame.columns)}
    return [name for name in frame if name not in busy and name not in unusable_columns(study)]


@result(*ROWS, kind="rows")
def levels_of(study: Study, run: Run, name: str) -> Levels:
    feature, rows = _checked(study, name), dataset(study).rows
    bands = cut(feature, rows, ALONG_BANDS, MOST_VALUES if feature.is_ordered else LONG_CATEGORY)
    kept = [at for at, members in enumerate(bands.members) if len(members) >= MIN_LEVEL_ROWS]
    # Nobody can set a column to "unknown". But beside a lone value, a blank is where nothing was done.
    kept = known if len(known := [at for at in kept if bands.labels[at] != GAP]) > 1 else kept
    if len(kept) < 2:
        raise InputError(
            f'"{name}" needs two levels with {MIN_LEVEL_ROWS} rows each to compare. Choose another column.'
        )
    places = np.full(len(study.table.frame), -1, np.int8)
    for place, at in enumerate(kept):
        places[rows[bands.members[at]]] = place
    labels, ordered = tuple(bands.labels[at] for at in kept), sum(at < bands.ordered for at in kept)
    sizes, values = [len(bands.members[at]) for at in kept], feature.values[rows]
    has_gaps = GAP in (*bands.labels, *feature.levels) and GAP not in labels
    every = len(bands.labels) if feature.is_ordered else len(np.unique(values))
    left_out = max(every - len(labels) - has_gaps, 0)
    return Levels(labels, places, _usual_reference(labels, ordered, sizes), left_out)


def _checked(study: Study, name: str) -> Feature:
    check_names(study, "the lever", [name])
    if name == study.settings.target:
        raise InputError(
            f'"{name}" is the target, so it cannot also be the lever. Choose a column that you can change.'
        )
    if name in study.settings.in_roles(study.table.frame.columns):
        raise InputError(f'"{name}" weighs or splits the rows, so it cannot also be the lever. Choose another column.')
    if is_free_text(study, name):
        raise InputError(f'"{name}" holds identifiers or free text, which have no levels. Choose another column.')
    [feature] = features(study, [name])
    if feature.ticks is not None:
        raise InputError(
            f'A row of "{name}" can hold several options, and a lever has one level in each row. Give the option a '
            "column of its own, or choose another column."
        )
    return feature


def _usual_reference(labels: tuple[str, ...], ordered: int, sizes: list[int]) -> int:
    """Where nothing was done. Failing that, a scale's lowest step, or the commonest level."""
    if GAP in labels:
        return labels.index(GAP)
    if ordered > 1:
        return labels.index("0") if "0" in labels else 0
    words = [words_of(label) for label in labels]
    named = [
        (NOTHING_DONE.index(word), len(words[at]), at) for at in range(len(labels)) for word in words[at]
        if word in NOTHING_DONE
    ]  # fmt: skip
    alone = [at for at, label in enumerate(labels) if label.casefold() in NOTHING_ALONE]
    return min(named)[2] if named else alone[0] if alone else int(np.argmax(sizes))
