"""Rows that hold a stretch of time, from a start to a stop. A duration would count each from 0."""

import numpy as np

from ..phrases import named, phrase
from ..study.columns import column
from ..study.guessing.name_words import words_of
from ..study.study import Study
from ..tables import column_kind
from ..text import count
from .finding import Finding

START_WORDS = ("start", "entry", "enter", "begin")
STOP_WORDS = ("stop", "exit", "end")
NEARLY_ALL, FEWEST_LATE = 0.99, 5


def late_entry(study: Study, name: str) -> Finding | None:
    """If the column `name` is where each row's stretch stops, and another is where it starts."""
    stops = column(study, name).to_numpy(float)
    for other in study.table.frame:
        if other in (name, study.settings.target) or column_kind(cells := column(study, other)) != "number":
            continue
        starts = cells.to_numpy(float)
        late = (starts > 0) & ~np.isnan(stops)
        if late.sum() < FEWEST_LATE or np.mean(starts[late] <= stops[late]) < NEARLY_ALL:
            continue
        if _are_named_a_pair(other, name) or _follow_on(starts, stops, late):
            message = phrase(
                "In {}, {} is above 0. If that is when their watch began, a chance by {} would count time in which "
                "nobody watched, and be too low. Replace the two with their difference, and use that as the exposure.",
                count(int(late.sum()), "row"), named(other), named(name),
            )  # fmt: skip
            title = phrase("Rows seem to run from {} to {}", named(other), named(name))
            return Finding("late_entry", "warning", title, message, (other, name), {"rows": int(late.sum())})
    return None


def _are_named_a_pair(start: str, stop: str) -> bool:
    """As tstart and tstop, or ageentry and age. An age at entry is no start of days."""

    def without(name: str, ends: tuple[str, ...]) -> set[str]:
        words = {word.removesuffix(next((end for end in ends if word.endswith(end)), "")) for word in words_of(name)}
        return words - {"", "at", "of", "time"}

    is_start = any(word.endswith(START_WORDS) for word in words_of(start))
    return is_start and without(start, START_WORDS) <= without(stop, STOP_WORDS)


def _follow_on(starts: np.ndarray, stops: np.ndarray, late: np.ndarray) -> bool:
    """Most begin where the row before them stopped."""
    return bool(np.mean((starts == np.roll(stops, 1))[late] & (starts < stops)[late]) > 0.75)
