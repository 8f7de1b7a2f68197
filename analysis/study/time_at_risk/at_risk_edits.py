"""The user's choice of an exposure, a duration or an event. An empty name clears it."""

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from ...tables import convert
from ..column_edits import overruled
from ..columns import column
from ..study import Study
from .at_risk import event_levels, likely_event, sounds_like_event, time_at_risk

# A target with more values than this is no list of the ways in which a watch can end.
MOST_ENDS = 4
# How often a row with the event has the shorter time of a pair, where only the values say that it is an event.
SHORTER = 0.65


def with_exposure(study: Study, name: str) -> Study:
    return overruled(study, {"exposure": name or None})


def with_duration(study: Study, name: str) -> Study:
    """Of several ways to end, one is taken as the event, for the user to see and to change."""
    if not name:
        return study.changed(duration=None, horizon=None, class_of_interest=None)
    event, levels = study.settings.event, event_levels(study)
    if event is None and 2 <= len(levels) <= MOST_ENDS:
        event = event_among(levels, column(study, study.settings.target), time_at_risk(study, name, "duration"))
    return with_event(overruled(study, {"duration": name}), event)


def with_event(study: Study, event: str | None) -> Study:
    """The user's words were for the class that was of interest."""
    is_other = study.settings.class_of_interest not in (None, event)
    return study.changed(class_of_interest=event, outcome_words=None if is_other else study.settings.outcome_words)


def event_among(levels: tuple[str, ...], cells: pd.Series, times: np.ndarray) -> str:
    """Of two, by their words, or the clearly sooner of codes such as 1 and 2. Of more, a common one that is soonest."""
    if len(levels) == 2:
        event = likely_event(levels, str(cells.name))
        return (None if "0" in levels else sooner_code(levels, event, cells, times)) or event
    ends = pd.Series(times).groupby(convert(cells, "category").to_numpy()).agg(["size", "median"])
    # Where most are newcomers, those with no event end soonest.
    events = [level for level in ends.index if level != "0" and sounds_like_event(level) >= 0]
    ends = ends.loc[events] if events else ends
    return str(ends["median"][ends["size"] >= ends["size"].max() / 5].fillna(np.inf).idxmin())


def sooner_code(levels: tuple[str, ...], event: str, cells: pd.Series, times: np.ndarray) -> str | None:
    """The other of two codes, if its rows end clearly sooner than those with the `event`."""
    others, known = [level for level in levels if level != event], cells.notna().to_numpy() & ~np.isnan(times)
    if len(others) != 1 or not all(map(str.isdigit, levels)) or cells[known].nunique() < 2:
        return None
    shorter, is_clear = how_often_shorter(times[known], (convert(cells, "category") != event).to_numpy()[known])
    return others[0] if is_clear and shorter >= SHORTER else None


def how_often_shorter(times: np.ndarray, happened: np.ndarray) -> tuple[float, bool]:
    """Of a row with the event and one without, the first. With whether that is clearly not half of the time."""
    test = mannwhitneyu(times[~happened], times[happened])
    return float(test.statistic / happened.sum() / (~happened).sum()), bool(test.pvalue < 0.001)
