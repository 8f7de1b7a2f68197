"""The chance of an event by some time, from rows that were watched for different times (Kaplan and Meier)."""

from collections.abc import Sequence

import numpy as np

from ..study.prepared import prepared
from ..study.study import Study
from ..study.time_at_risk.watch import Watch
from .averages import Averages, rows_worth, wilson
from .standard_error import UNKNOWN, Estimate, standard_error, worth_of

NEARLY_ALL = 0.8


def chances_by(watch: Watch, times: Sequence[float] | np.ndarray, clusters: np.ndarray | None) -> list[Estimate]:
    """With 95% intervals. Unknown beyond the longest watch, unless nearly all were seen to have the event."""
    if not len(watch.rows):
        return [UNKNOWN] * len(times)
    table, found = watch.life_table(), []
    place, left, spared = table.times.searchsorted(watch.times), table.at_risk - table.events, table.spared
    left = np.where(left > 1e-9 * table.at_risk, left, np.inf)
    usual = np.cumsum(table.events / table.at_risk / left)
    # The last of some newcomers may happen to have the event, which would take their curve to 100%.
    all_had_it = spared[-1] < 1e-9 and table.events.sum() >= NEARLY_ALL * table.at_risk[0]
    for time in times:
        last = int(table.times.searchsorted(time, "right")) - 1
        chance = float(1 - spared[last]) if last >= 0 else 0.0
        if time > table.times[-1] and not all_had_it:
            found.append(UNKNOWN)
            continue
        # Their squares add up to Greenwood's variance.
        came = watch.happened & (place <= last)
        pulls = (1 - chance) * watch.weights * (came / left[place] - usual[np.minimum(place, last)] * (last >= 0))
        error, known = standard_error(pulls, clusters, watch.weights), watch.weights[came | (watch.times >= time)]
        most = np.inf if 0 < chance < 1 else worth_of(known)
        found.append(wilson(chance, rows_worth(chance, error, most)))
    return found


def observed_in_time(watch: Watch, groups: Sequence[np.ndarray], clusters: np.ndarray | None) -> Averages:
    """Within the horizon. Each group holds positions in the watch, and has NaN if none of it was watched so long."""
    events = np.array([
        chances_by(watch.at(group), [watch.horizon], None if clusters is None else clusters[group])[0]
        for group in groups
    ])  # fmt: skip
    sizes, totals = np.array([len(group) for group in groups]), np.array([watch.weights[g].sum() for g in groups])
    return Averages(sizes, totals, *np.stack([1 - events[:, [0, 2, 1]].T, events.T], axis=2))


def watched_clusters(study: Study, watch: Watch) -> np.ndarray | None:
    """As `clusters_of`. Stretches of time are cut on the rows with a known outcome, and the others join the next."""
    ready = prepared(study)
    groups, times, rows = ready.splitter.clusters, ready.splitter.times, watch.rows
    if groups is None:
        return None
    if times is not None:
        known = ready.data.rows[np.argsort(times[ready.data.rows])]
        rows = known[np.minimum(times[known].searchsorted(times[rows]), len(known) - 1)]
    return np.unique(groups[rows], return_inverse=True)[1]
