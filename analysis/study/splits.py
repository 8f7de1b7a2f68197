"""Training and held-out rows: at random, by group or by time."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from ..errors import InputError
from ..running.run import Run
from .dataset import column, dataset
from .encoding import Feature
from .settings import ROW_ORDER, SPLIT, Settings
from .study import Study, result

# The share of distinct rows in a bootstrap sample.
REFIT_SHARE = 0.632
FIRST_CUTOFF, LAST_CUTOFF = 0.55, 0.8
MIN_GROUPS = 4


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Splitter:
    """At most one of the arrays is set. Each has an entry per table row."""

    classes: np.ndarray | None = None
    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    @property
    def independent_rows(self) -> bool:
        return self.groups is None and self.times is None

    def split(self, rows: np.ndarray, test_share: float, seed: int) -> Split:
        if self.times is not None:
            return _by_time(rows, self.times[rows], test_share)
        if self.groups is not None:
            return _by_group(rows, self.groups[rows], test_share, seed)
        return _at_random(rows, None if self.classes is None else self.classes[rows], test_share, seed)

    def resplits(self, rows: np.ndarray, n: int, seed: int) -> list[Split]:
        """`n` different splits: fresh draws, or rolling cut-offs in time."""
        shares = np.full(n, REFIT_SHARE) if self.times is None else np.linspace(FIRST_CUTOFF, LAST_CUTOFF, n)
        seeds = np.random.SeedSequence(seed).generate_state(n)
        splits = [self.split(rows, 1 - share, int(seed)) for share, seed in zip(shares, seeds, strict=True)]
        if self.times is None:
            return splits
        # Cut-offs alone share nearly all their rows, and all of them when time is as coarse as a year.
        random = np.random.default_rng(seed)
        return [
            Split(_some(random, train, REFIT_SHARE), _some(random, test, 1 - REFIT_SHARE)) for train, test in splits
        ]

    def can_split(self, rows: np.ndarray) -> bool:
        labels = self.times if self.groups is None else self.groups
        return labels is None or bool(np.ptp(labels[rows]))


@result(*SPLIT)
def splitter(study: Study, run: Run) -> Splitter:
    settings, outcome = study.settings, dataset(study).outcome
    if settings.time_by == ROW_ORDER:
        return Splitter(times=np.arange(len(study.table.frame)))
    if settings.time_by is not None:
        return Splitter(times=Feature.of(column(study, settings.time_by)).values)
    if settings.group_by is not None:
        codes, _ = pd.factorize(column(study, settings.group_by))
        # A row that names no group is a group of its own.
        groups = np.where(codes < 0, -1 - np.arange(len(codes)), codes)
        if len(np.unique(groups[dataset(study).rows])) < MIN_GROUPS:
            raise InputError(
                f'A split by group needs at least {MIN_GROUPS} groups, and "{settings.group_by}" has fewer.'
            )
        return Splitter(groups=groups)
    return Splitter(classes=outcome.values if outcome.classes else None)


@result(*SPLIT)
def main_split(study: Study, run: Run) -> Split:
    return splitter(study).split(dataset(study).rows, study.settings.test_share, study.settings.seed)


def describe_split(settings: Settings) -> str:
    if settings.time_by is not None:
        return "split by row order" if settings.time_by == ROW_ORDER else f"split by time ({settings.time_by})"
    return "random split" if settings.group_by is None else f"split by group ({settings.group_by})"


def _at_random(rows: np.ndarray, classes: np.ndarray | None, test_share: float, seed: int) -> Split:
    held_out = max(2, ceil(test_share * len(rows)))
    if classes is not None:
        sizes = np.unique(classes, return_counts=True)[1]
        if sizes.min() < 2 or min(held_out, len(rows) - held_out) < len(sizes):
            classes = None
    return Split(*train_test_split(rows, test_size=held_out, stratify=classes, random_state=seed))


def _some(random: np.random.Generator, rows: np.ndarray, share: float) -> np.ndarray:
    return np.sort(random.permutation(rows)[: max(2, round(share * len(rows)))])


def _by_group(rows: np.ndarray, groups: np.ndarray, test_share: float, seed: int) -> Split:
    shuffled = np.random.default_rng(seed).permutation(np.unique(groups))
    held_out = np.isin(groups, shuffled[: max(1, round(test_share * len(shuffled)))])
    return Split(rows[~held_out], rows[held_out])


def _by_time(rows: np.ndarray, times: np.ndarray, test_share: float) -> Split:
    """Cut between two moments, never through one."""
    moments, sizes = np.unique(times, return_counts=True)
    if len(moments) < 2:
        raise InputError("A split by time needs more distinct moments. Choose a finer column, or another split.")
    earlier = np.cumsum(sizes)[:-1] / len(rows)
    later = times > moments[np.abs(earlier - (1 - test_share)).argmin()]
    return Split(rows[~later], rows[later])
