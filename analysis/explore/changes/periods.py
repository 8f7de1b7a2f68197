"""Two periods of one table. An earlier file is stacked on the later one, which makes it the same case."""

import hashlib
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError, nearest_name_hint
from ...running.run import Run
from ...stats.cuts import cut
from ...study.columns import check_names, feature
from ...study.dataset import dataset
from ...study.feature import GAP
from ...study.identifiers import unusable_columns
from ...study.related.other_rows import joined_for_comparing
from ...study.settings import ROWS
from ...study.study import Study, result
from ...study.time_at_risk.at_risk import check_not_duration
from ...tables import Table, column_kind
from ...text import listing
from .matching import joined, other_scales

FEWEST_ROWS = 30
MOST_PERIODS = 60
CALENDAR = {"Y": "%Y", "Q": "%Y Q%q", "M": "%Y-%m"}


class Periods(NamedTuple):
    """`members` are positions among the study's rows. `usual` is the pair to compare unless the user says."""

    members: dict[str, np.ndarray]
    usual: tuple[str, str]


def period_columns(study: Study) -> list[str]:
    """The study's own time comes first, and then the dates."""
    frame, unusable = study.table.frame, unusable_columns(study)
    names = [name for name in frame if name != study.settings.target and name not in unusable]
    return sorted(names, key=lambda name: (name != study.settings.time_by, column_kind(frame[name]) != "date"))


def has_dates(study: Study) -> bool:
    first = period_columns(study)[:1]
    return any(name == study.settings.time_by or column_kind(study.table.frame[name]) == "date" for name in first)


@result(*ROWS, kind="rows")
def periods_of(study: Study, run: Run, by: str) -> Periods:
    """Years, quarters and months of a date, or the values of another column. Also the two halves of a scale."""
    check_names(study, "the periods", [by])
    check_not_duration(study.settings, by)
    if by == study.settings.target:
        raise InputError(f'"{by}" is the target, so it cannot also tell the periods. Choose another column.')
    values, rows = feature(study, run, by), dataset(study).rows
    ways = []
    if values.kind == "date":
        days = pd.to_datetime(values.numbers(rows), unit="D")
        for unit, written in CALENDAR.items():
            codes, spans = pd.factorize(days.to_period(unit), sort=True)
            last = range(max(len(spans) - MOST_PERIODS, 0), len(spans))
            ways.append({spans[at].strftime(written): np.flatnonzero(codes == at) for at in last})
    for most in (MOST_PERIODS, 2) if values.is_ordered else (MOST_PERIODS,):
        found = cut(values, rows, 2, most)
        ways.append({label: members for label, members in zip(*found[:2], strict=True) if label != GAP})
    ways = [{label: members for label, members in way.items() if len(members) >= FEWEST_ROWS} for way in ways]
    if values.options or not (ways := [way for way in ways if len(way) > 1]):
        raise InputError(f'"{by}" does not make two periods of {FEWEST_ROWS} rows or more. Choose another column.')
    earlier, later = list(next((way for way in ways if _ends_evenly(way)), ways[0]))[-2:]
    return Periods({label: members for way in ways for label, members in way.items()}, (earlier, later))


def _ends_evenly(way: dict[str, np.ndarray]) -> bool:
    """One December should not be set against the whole of the next year."""
    sizes = [len(members) for members in way.values()][-2:]
    return 3 * min(sizes) >= max(sizes)


def period_rows(study: Study, by: str, chosen: tuple[str, ...]) -> dict[str, np.ndarray]:
    """The table rows of the earlier period, and then of the later."""
    periods, rows = periods_of(study, Run(), by), dataset(study).rows
    chosen = chosen or periods.usual
    if len(chosen) != 2:
        raise InputError("Name two different periods, the earlier one first.")
    for label in chosen:
        if label not in periods.members:
            raise InputError(f'"{by}" has no period "{label}". Choose from {listing(list(periods.members), 12)}.')
    if np.intersect1d(periods.members[chosen[0]], periods.members[chosen[1]]).size:
        raise InputError(f"{chosen[0]} and {chosen[1]} share rows. Choose two periods that do not overlap.")
    return {label: rows[periods.members[label]] for label in chosen}


class Stacked(Table):
    """The earlier table's rows and then the later one's, in the columns that both have.

    It costs nothing to make, as the rows are joined on first use. Its results go with its own fingerprint.
    """

    given: Table
    later: Table

    def __init__(self, earlier: Table, later: Table) -> None:
        own = {name: value for name, value in vars(later).items() if name != "frame"}
        tables = earlier, later, *(link.table for link in later.links)
        both = hashlib.sha256(" ".join(table.fingerprint for table in tables).encode()).hexdigest()
        vars(self).update(own, given=earlier, later=later, fingerprint=both)

    @cached_property
    def earlier(self) -> Table:
        return joined_for_comparing(self.given, self.later)

    @cached_property
    def frame(self) -> pd.DataFrame:  # type: ignore[override]
        columns = {}
        for name, later in self.later.frame.items():
            if name in self.earlier.frame:
                with suppress(InputError):
                    columns[name] = joined(self.earlier.frame[name], later, self.earlier)
        # So that a row that is in both tables is no duplicate.
        mark = "_" * (1 + max(map(len, self.later.frame)))
        return pd.DataFrame({**columns, mark: np.repeat([0, 1], [len(self.earlier.frame), len(self.later.frame)])})

    @property
    def starts(self) -> tuple[int, ...]:
        return 0, len(self.earlier.frame)

    def check_target(self, target: str) -> None:
        if target not in self.earlier.frame:
            hint = nearest_name_hint(target, self.earlier.frame)
            raise InputError(f'{self.earlier.name} has no column "{target}", so nothing can be compared. {hint}')
        if target not in self.frame:
            sides = [table.frame[target].dropna() for table in (self.earlier, self.later)]
            if ends := other_scales(*sides):
                raise InputError(
                    f'"{target}" runs from {ends[0]} in {self.earlier.name}, and from {ends[1]} now, so the scales '
                    "seem to differ. Put both files on one scale. To compare them as they are, stack them in one "
                    "file with a column for the period."
                )
            before, now = (side.iloc[0] for side in sides)
            raise InputError(
                f'In {self.earlier.name}, "{target}" holds another kind of values ("{before}", against "{now}" now). '
                "Write them alike in both files, or choose another file."
            )
