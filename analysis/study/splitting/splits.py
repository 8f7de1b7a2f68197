"""Training and held-out rows: at random, by group or by time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from ...errors import InputError
from ...text import percent
from ..columns import column
from ..dataset import Dataset
from ..feature import Feature
from ..settings import ROW_ORDER, Settings
from ..study import Study
from .time_blocks import time_blocks
from .times import times_of

# The share of distinct rows in a bootstrap sample.
REFIT_SHARE = 0.632
FIRST_CUTOFF, LAST_CUTOFF = 0.55, 0.8
MIN_GROUPS = 4
# A large moment can still be learned from, and the rest scored. A large group is held out now and then.
GIANT_GROUP, GIANT_MOMENT = 0.75, 0.95


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Splitter:
    """Each array has an entry per table row. With `groups` they decide, else `times`, else chance.

    A training row is left out where the group that it lies `near` is held out. Where the latest rows are held out,
    `stretches` of time still count as one in an interval.
    """

    classes: np.ndarray | None = None
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    near: np.ndarray | None = None
    stretches: np.ndarray | None = None

    @property
    def clusters(self) -> np.ndarray | None:
        return self.stretches if self.groups is None else self.groups

    @property
    def independent_rows(self) -> bool:
        return self.groups is None and self.times is None

    @property
    def looks_ahead(self) -> bool:
        """Whether the latest rows are the ones held out."""
        return self.groups is None and self.times is not None

    def split(self, rows: np.ndarray, test_share: float, seed: int) -> Split:
        if self.groups is not None:
            return _by_group(rows, self.groups[rows], None if self.near is None else self.near[rows], test_share, seed)
        if self.times is not None:
            return _by_time(rows, self.times[rows], test_share)
        return _at_random(rows, None if self.classes is None else self.classes[rows], test_share, seed)

    def resplits(self, draw: Callable[[int], np.ndarray], n: int, seed: int) -> list[Split]:
        """`n` different splits, each of the rows that `draw` gives for its seed: fresh ones, or rolling cut-offs."""
        shares = np.linspace(FIRST_CUTOFF, LAST_CUTOFF, n) if self.looks_ahead else np.full(n, REFIT_SHARE)
        seeds = np.random.SeedSequence(seed).generate_state(n).tolist()
        splits = [self.split(draw(each), 1 - share, each) for share, each in zip(shares, seeds, strict=True)]
        if not self.looks_ahead:
            return splits
        # Cut-offs alone share nearly all their rows, and all of them when time is as coarse as a year.
        random = np.random.default_rng(seed)
        return [
            Split(_some(random, train, REFIT_SHARE), _some(random, test, 1 - REFIT_SHARE)) for train, test in splits
        ]

    def can_split(self, rows: np.ndarray) -> bool:
        labels = self.times if self.groups is None else self.groups
        return labels is None or bool(np.ptp(labels[rows]))


def splitter_for(study: Study, data: Dataset, inputs: Sequence[Feature]) -> Splitter:
    settings, outcome = study.settings, data.outcome
    if settings.time_by is not None:
        times = times_of(study)
        if settings.methods.refuses_blind_splits:
            _check_no_giant(times[data.rows], "time", f'one moment of "{settings.time_by}"', GIANT_MOMENT)
        blocks = time_blocks(times, data.rows, outcome, inputs)
        if blocks is None or settings.time_split == "forward":
            return Splitter(times=times, stretches=blocks[0] if blocks else None)
        return Splitter(None, blocks[0], times, blocks[1])
    if settings.group_by is not None:
        codes, _ = pd.factorize(column(study, settings.group_by))
        # A row that names no group is a group of its own.
        groups = np.where(codes < 0, -1 - np.arange(len(codes)), codes)
        if len(np.unique(groups[data.rows])) < MIN_GROUPS:
            raise InputError(
                f'A split by group needs at least {MIN_GROUPS} groups, and "{settings.group_by}" has fewer.'
            )
        if settings.methods.refuses_blind_splits:
            _check_no_giant(groups[data.rows], "group", f'one group of "{settings.group_by}"', GIANT_GROUP)
        return Splitter(groups=groups)
    return Splitter(classes=outcome.values if outcome.classes else None)


def _check_no_giant(labels: np.ndarray, way: str, giant: str, most: float) -> None:
    if (share := np.unique(labels, return_counts=True)[1].max() / len(labels)) > most:
        raise InputError(
            f"A split by {way} cannot tell anything here: {giant} holds {percent(share)} of the rows. "
            "Choose a finer column, or another split."
        )


def sorted_by_target(data: Dataset) -> bool:
    """Each class is in one run of rows, or the number never turns."""
    steps = np.diff(data.outcome.values[data.rows])
    if data.outcome.classes:
        return bool(np.count_nonzero(steps) < len(data.outcome.classes))
    return bool((steps >= 0).all() or (steps <= 0).all())


def describe_split(settings: Settings) -> str:
    if settings.time_by is None:
        return "random split" if settings.group_by is None else f"split by group ({settings.group_by})"
    return "split by row order" if settings.time_by == ROW_ORDER else f"split by time ({settings.time_by})"


def _at_random(rows: np.ndarray, classes: np.ndarray | None, test_share: float, seed: int) -> Split:
    held_out = max(2, ceil(test_share * len(rows)))
    if classes is not None:
        sizes = np.unique(classes, return_counts=True)[1]
        if sizes.min() < 2 or min(held_out, len(rows) - held_out) < len(sizes):
            classes = None
    return Split(*train_test_split(rows, test_size=held_out, stratify=classes, random_state=seed))


def _some(random: np.random.Generator, rows: np.ndarray, share: float) -> np.ndarray:
    return np.sort(random.permutation(rows)[: max(2, round(share * len(rows)))])


def _by_group(rows: np.ndarray, groups: np.ndarray, near: np.ndarray | None, test_share: float, seed: int) -> Split:
    shuffled = np.random.default_rng(seed).permutation(np.unique(groups))
    chosen = shuffled[: max(1, round(test_share * len(shuffled)))]
    held_out = np.isin(groups, chosen)
    apart = ~held_out & (near is None or ~np.isin(near, chosen))
    return Split(rows[apart if apart.any() else ~held_out], rows[held_out])


def _by_time(rows: np.ndarray, times: np.ndarray, test_share: float) -> Split:
    """Cut between two moments, never through one."""
    moments, sizes = np.unique(times, return_counts=True)
    if len(moments) < 2:
        raise InputError("A split by time needs more distinct moments. Choose a finer column, or another split.")
    earlier = np.cumsum(sizes)[:-1] / len(rows)
    later = times > moments[np.abs(earlier - (1 - test_share)).argmin()]
    return Split(rows[~later], rows[later])
