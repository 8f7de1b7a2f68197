"""With a duration: each band's chance of the event, within the horizon and as time goes by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..stats.survival import chances_by
from ..study.time_at_risk.watch import Watch

# The shares whose time of arrival a sentence may give.
MILESTONES = (0.5, 0.25, 0.1, 0.05, 0.01)
# Into how many steps the horizon is cut: the first of these that gives whole ones, else four.
STEPS = (6, 5, 4, 7, 9, 11)
MOST_STEPS = 12


class Course(NamedTuple):
    """`chances` is bands × `times` × (value, low, high), and `watched` counts the rows that lasted until each time.

    `reached` is bands × milestones, with NaN where the band never came so far before its `longest` watch ended.
    """

    times: np.ndarray
    chances: np.ndarray
    watched: np.ndarray
    reached: np.ndarray
    longest: np.ndarray


def course_of(watch: Watch, groups: Sequence[np.ndarray], clusters: np.ndarray | None) -> Course:
    times, bands = _times(watch), [watch.at(group) for group in groups]
    chances = [
        chances_by(b, times, None if clusters is None else clusters[g]) for b, g in zip(bands, groups, strict=True)
    ]
    watched = [(band.times >= times[:, None]).sum(axis=1) for band in bands]
    longest = [band.times.max(initial=0) for band in bands]
    return Course(times, np.array(chances), np.array(watched), np.array([*map(_reached, bands)]), np.array(longest))


def _times(watch: Watch) -> np.ndarray:
    """Even steps that meet the horizon, and go on beyond it while a tenth of the rows are still watched."""
    horizon = watch.horizon
    steps = next((n for n in STEPS if horizon % n == 0), 4)
    if horizon in (1, 2, 3) and not (watch.times % 1).any():
        steps = int(horizon)
    beyond = int(np.quantile(watch.times, 0.9) / horizon * steps)
    if beyond <= steps <= MOST_STEPS / 2 and horizon % (2 * steps) == 0:
        steps = beyond = 2 * steps
    return np.arange(np.clip(beyond, steps, MOST_STEPS) + 1) * horizon / steps


def _reached(band: Watch) -> np.ndarray:
    table = band.life_table()
    return np.r_[table.times, np.nan][np.searchsorted(1 - table.spared, np.array(MILESTONES) - 1e-9)]
