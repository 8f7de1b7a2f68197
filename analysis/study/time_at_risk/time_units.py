"""What a column's name says of its unit, for "per year" and "within 12 months"."""

from math import floor, log10

from ...text import count
from ..guessing.name_words import words_of

UNITS = {
    "second": ("seconds", "secs"),
    "minute": ("minutes", "mins"),
    "hour": ("hour", "hours", "hrs"),
    "day": ("day", "days"),
    "week": ("week", "weeks", "wks"),
    "month": ("month", "months", "mos", "mths"),
    "quarter": ("quarters",),
    "year": ("year", "years", "yrs"),
    "mile": ("miles", "mileage"),
    "kilometre": ("km", "kms", "kilometres", "kilometers"),
    "cycle": ("cycles",),
}
UNIT_OF = {word: unit for unit, words in UNITS.items() for word in words}
CUSTOMARY = {
    "hour": (1, 2, 4, 6, 12, 24, 48, 72),
    "day": (1, 2, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825, 3650),
    "week": (1, 2, 4, 8, 12, 26, 52, 104, 156, 260),
    "month": (1, 2, 3, 6, 12, 18, 24, 36, 48, 60, 120),
}
PEOPLE = {"population", "pop", "people"}
# Scaled by one of these, a column no longer counts single units.
SCALES = {"k", "thousand", "thousands", "million", "millions", "hundreds", "per", "log"}


def unit_of(name: str) -> str:
    """Such as "month", or empty."""
    words = words_of(name)
    return "" if _is_scaled(words) else next((UNIT_OF[word] for word in words if word in UNIT_OF), "")


def _is_scaled(words: list[str]) -> bool:
    return any(word in SCALES or word.isdigit() for word in words)


def per_unit(name: str) -> str:
    """ "per policy year" for policy_years. Empty if the name has no unit."""
    words, unit = words_of(name), unit_of(name)
    if unit:
        kind = [word for word in words[:1] if word not in UNIT_OF and words[1:] and words[-1] in UNIT_OF]
        return " ".join(["per", *(word for word in kind if word in ("person", "patient", "policy", "vehicle")), unit])
    if len(words) != 1:
        return ""
    if words[0] in PEOPLE:
        return "per person"
    if len(word := words[0]) < 5 or not word.endswith("s") or word.endswith(("ss", "us", "is")) or word in SCALES:
        return ""
    if word.endswith(("ches", "shes", "xes", "sses")):
        return f"per {word[:-2]}"
    return f"per {word[:-3]}y" if word.endswith("ies") else f"per {word[:-1]}"


def written_time(time: float) -> str:
    return f"{time:,.10g}"


def span_of(name: str, time: float) -> str:
    """ "12 months". Empty if the name has no unit."""
    unit = unit_of(name)
    return unit and (count(1, unit) if time == 1 else f"{written_time(time)} {unit}s")


def round_times(name: str, limit: float) -> tuple[float, ...]:
    """Those that a reader would choose, near the `limit`."""
    customary, power = CUSTOMARY.get(unit_of(name), ()), floor(log10(limit))
    if any(limit / 2 < time <= limit for time in customary):
        return tuple(map(float, customary))
    return tuple(float(f"{digit}e{power}") for digit in (1, 2, 3, 5, 6, 8))
