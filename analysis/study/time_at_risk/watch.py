"""Rows that were each watched for some time, until an event came or the watch ended."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .time_units import round_times

# A suggested horizon is one at which this share of the rows would still be watched, and this share has had no event.
STILL_WATCHED, STILL_SPARED = 0.5, 1 / 3


class LifeTable(NamedTuple):
    """For each time at which some row's watch ended: the weight that had lasted so long, and that had the event."""

    times: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray

    @property
    def spared(self) -> np.ndarray:
        """Kaplan and Meier's chance of no event, up to and including each time."""
        return np.cumprod(np.maximum(1 - self.events / self.at_risk, 0))

    @property
    def watched(self) -> np.ndarray:
        """The chance of being watched up to each time, if no event came first."""
        left = (self.at_risk - self.events)[:-1]
        return np.cumprod(np.r_[1, self.at_risk[1:] / np.maximum(left, self.at_risk[1:])])


@dataclass(frozen=True)
class Watch:
    """The arrays have an entry for each of the table's `rows` that was watched, however briefly.

    Of those, `out_of_reach` are like rows that were hardly ever watched until the `horizon`.
    """

    rows: np.ndarray
    times: np.ndarray
    happened: np.ndarray
    weights: np.ndarray
    horizon: float = np.inf
    out_of_reach: int = 0

    def at(self, places: np.ndarray) -> "Watch":
        return replace(self, **{name: getattr(self, name)[places] for name in ("rows", "times", "happened", "weights")})

    @property
    def in_time(self) -> np.ndarray:
        """The event came within the horizon."""
        return self.happened & (self.times <= self.horizon)

    @property
    def lost(self) -> np.ndarray:
        """The watch ended before the horizon with no event, so nobody knows."""
        return ~self.happened & (self.times < self.horizon)

    def life_table(self) -> LifeTable:
        times, step = np.unique(self.times, return_inverse=True)
        at_risk = np.cumsum(np.bincount(step, self.weights)[::-1])[::-1]
        return LifeTable(times, at_risk, np.bincount(step, self.weights * self.happened))


def suggested_horizon(watch: Watch, name: str) -> float:
    """The longest round time that most rows were watched for, short of one by which nearly all had the event."""
    table = watch.life_table()
    fits = table.times[(table.watched >= STILL_WATCHED) & (np.r_[1, table.spared[:-1]] >= STILL_SPARED)]
    limit = float(max(fits[-1], table.times[table.times > 0][0]))
    # Where all watches end together, that end is the study's own horizon.
    if limit == table.times[-1] and not watch.happened[watch.times == limit].all():
        return limit
    return max((time for time in round_times(name, limit) if limit / 2 < time <= limit), default=limit)
