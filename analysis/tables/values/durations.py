"""Durations and times of day, which become seconds: 00:04:31, 4:31, 1h 5m, PT4M31S."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import matches

_SECONDS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
_AMOUNT = r"\d+(?:\.\d+)?"
CLOCK = (
    r"^-?(?:(?P<days>\d+)(?: days?,? |d |\.))?"
    r"(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:[.,]\d+)?)$"
)
_MINUTES_FIRST = r"^-?(?P<minutes>\d{1,3}):(?P<seconds>[0-5]\d(?:[.,]\d+)?)$"
_HOURS_FIRST = r"^(?P<hours>\d{1,3}):(?P<minutes>[0-5]\d)$"
_WORDED = (
    rf"(?i)^P?(?:(?P<days>{_AMOUNT}) ?d(?:ays?)?,? ?)?T?(?:(?P<hours>{_AMOUNT}) ?h(?:rs?|ours?)?,? ?)?"
    rf"(?:(?P<minutes>{_AMOUNT}) ?m(?:ins?|inutes?)?,? ?)?(?:(?P<seconds>{_AMOUNT}) ?s(?:ecs?|econds?)?)?$"
)
_PAST_A_DAY = r"^(-?)PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S$"  # as an ods file gives it, among shorter ones on the clock
_SEVERAL_UNITS = r"(?i)^PT\d|\d ?[dhm][a-z]*,? ?\d+ ?[hms]"
_LENGTH_NAME = r"(?i)duration|length|elapsed|wait|spent|avg|average|pace|lap|handle|talk|dauer|dur[ée]e|mm:ss"
_HOURS_NAME = r"(?i)hours|hrs|h:mm|sleep|worked"


def read_durations(name: str, texts: pa.Array) -> tuple[np.ndarray, str] | None:
    """Seconds (NaN where a text is no duration) and how they were read, or None for a column of something else."""
    first = texts[:200]
    if not matches(first, r"(?i)\d[:dhms ]").any():
        return None
    is_length = bool(re.search(_LENGTH_NAME, name))
    if pc.any(pc.starts_with(texts, "PT")).as_py() and matches(texts, CLOCK).any():
        return seconds_of(pc.replace_substring_regex(texts, _PAST_A_DAY, r"\1\2:\3:\4"), CLOCK), ""
    if matches(first, _SEVERAL_UNITS).any() and matches(first, _WORDED).mean() >= 0.5:
        return seconds_of(texts, _WORDED), ""
    if matches(first, f"{CLOCK}|{_MINUTES_FIRST}").mean() < 0.5:
        return None
    if not is_length and len(texts) <= 48 and matches(texts, r"^\d\d?:(00|15|30|45)(:00)?$|^\D*$").all():
        return None  # a few slots of the day are levels
    seconds, short = seconds_of(texts, CLOCK), matches(texts, _MINUTES_FIRST)
    if not short.any():
        return seconds, ""
    within_a_day = matches(texts.filter(short), r"^([01]?\d|2[0-4]):\d\d$").all()
    if re.search(_HOURS_NAME, name) or (within_a_day and not is_length and np.isnan(seconds).all()):
        return np.where(short, seconds_of(texts, _HOURS_FIRST), seconds), " Two parts were taken for hours and minutes."
    return np.where(short, seconds_of(texts, _MINUTES_FIRST), seconds), " Two parts were taken for minutes and seconds."


def seconds_of(texts: pa.Array, form: str) -> np.ndarray:
    found = pc.extract_regex(pc.replace_substring_regex(texts, r"(\d),(\d)", r"\1.\2"), form)
    parts = dict(zip(found.type.names, found.flatten(), strict=True))
    total = np.zeros(len(texts))
    for part in [part for part in _SECONDS if part in parts]:
        digits = pc.if_else(pc.equal(parts[part], ""), "0", parts[part])
        total += digits.cast(pa.float64()).to_numpy(zero_copy_only=False) * _SECONDS[part]
    return np.where(matches(texts, r"\d"), np.where(matches(texts, "^-"), -total, total), np.nan)
