"""Levels that name a stretch of numbers: "18-29", "Under $25,000", "More than 20 years"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from ..values.numerals import MULTIPLIERS

Band = tuple[float, float]

_DAYS = {"sec": 1 / 86400, "min": 1 / 1440, "hour": 1 / 24, "hr": 1 / 24, "day": 1, "week": 7, "month": 30}
_DAYS |= {"year": 360, "yr": 360, "wk": 7, "mth": 30, "mo": 30}  # so that 12 months end where 1 year begins
_TIME = "|".join(_DAYS) + r"(?=s?\b)"  # "mo" is a month, but "more" is not
_SPELLED = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AMOUNT = re.compile(
    r"(?P<minus>(?:^|(?<=[(\[<>=])|(?<=to )|(?<=, ))-)?[$€£¥₹]?"
    r"(?P<digits>\d{1,3}(?:[,. ']\d{3})+(?!\d)|\d+(?:[.,]\d+)?)"
    rf"(?: ?(?P<multiplier>{'|'.join(MULTIPLIERS)})\b)?(?P<plus> ?\+)?(?: ?(?P<unit>{_TIME})[a-z]*)?"
)
_BELOW = (
    r"<|≤|\b(under|below|up to|at most|(less|fewer|younger|lower|shorter)|before|unter|bis zu|moins|menos)\b|^bis\b"
)
_ABOVE = r">|≥|\+|\b(over|above|at least|more|older|greater|higher|longer|plus|after|and up|über|ab|mehr|más)\b"
_RANGE = r"#[^#]*(-|\b(to|and|or|under|less than|through|bis|à|a)\b|\.\.|<)[^#]*#|^[(\[]#, ?#[)\]]$"
_NO_UNIT = rf"\(.*|{_BELOW}|{_ABOVE}|\b(to|and|or|but|than|through|old|ago|bis|und|oder|et|ou|de|[àaoye](?= ))\b"


def band_of(level: str) -> Band | None:
    """The lowest and highest number that a level stands for. `level` is in lower case."""
    if level in ("none", "never"):
        return 0.0, 0.0
    level = re.sub(rf"\b({'|'.join(_SPELLED)})\b", lambda word: str(_SPELLED.index(word[0])), level)
    level = re.sub(rf"\ban? (?={_TIME})", "1 ", level) if not re.search(r"\d", level) else level
    level = re.sub(r"^([(\[][^,]+),(?! )", r"\1, ", level)
    amounts = list(_AMOUNT.finditer(level))
    shape = _AMOUNT.sub(lambda amount: "#+" if amount["plus"] else "#", level)
    if re.search(r"[a-z]#", shape):  # a code, such as B12
        return None
    if len(amounts) == 2 and re.search(_RANGE, shape):
        high = _value(amounts[1], amounts[1])
        # In "1-2 years" and "25-50k", both ends share what follows the second.
        low = _value(amounts[0], amounts[1])
        low = low if low <= high else _value(amounts[0], amounts[0])
        return (low, high) if low < high else None
    if len(amounts) != 1:
        return None
    value = _value(amounts[0], amounts[0])
    if re.search(_BELOW, shape):
        return -math.inf, value
    if re.search(_ABOVE, shape):
        return value, math.inf
    return (value, value) if re.fullmatch(r"#( ?[^\W\d]+| ?%| ago| old)?", shape) else None


def _value(amount: re.Match[str], lender: re.Match[str]) -> float:
    digits = amount["digits"]
    grouped = re.fullmatch(r"[1-9]\d{0,2}([,. ']\d{3})+", digits)
    number = float(
        re.sub(r"\D", "", digits) if grouped else re.sub(r"[ ']|[,.](?=.*[,.])", "", digits).replace(",", ".")
    )
    number *= MULTIPLIERS.get(amount["multiplier"] or lender["multiplier"], 1)
    return number * _DAYS.get(amount["unit"] or lender["unit"], 1) * (-1 if amount["minus"] else 1)


def band_ranks(levels: Sequence[str]) -> list[float] | None:
    """Ranks, if the levels are bands that do not overlap. Bare numbers alone may be codes, so they are no scale."""
    if all(re.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?|none|never", level) for level in levels):
        return None
    # Beside "Less than 1 year", a bare 14 is in years.
    units = {amount["unit"] for level in levels for amount in _AMOUNT.finditer(level)} - {None}
    unit = f" {units.pop()}" if len(units) == 1 else ""
    found = [band_of(level + unit if re.search(r"\d\+?$", level) else level) for level in levels]
    bands = [band for band in found if band]
    if len(bands) < len(levels) or len(set(bands)) < len(bands):
        return None
    if all(low == high for low, high in bands) and not all(re.search(_TIME, level) for level in levels):
        return None
    if (0, 0) in bands:  # "None" comes before "Less than 5"
        bands = [(0 if low == -math.inf and high > 0 else low, high) for low, high in bands]
    rising = sorted(bands)
    if any(earlier[1] > later[0] for earlier, later in pairwise(rising)):
        return None
    is_unbroken = all(later[0] - earlier[1] <= 1 for earlier, later in pairwise(rising))
    return [float(rising.index(band)) for band in bands] if _share_a_unit(levels, is_unbroken) else None


def _share_a_unit(levels: Sequence[str], is_unbroken: bool) -> bool:
    """Grams cannot be set against kilograms, am against pm, nor 400m against 5k."""
    # Unbroken bands may each have a name, as in "0-6 detractor", and the first may be singular: "1 person".
    units = [_units(level) for level in levels if not (is_unbroken and re.fullmatch(r"1 \D+", level))]
    different = set[str]().union(*units)
    is_named = is_unbroken and len(different) == len(levels) > 2 and all(len(own) == 1 for own in units)
    if any(re.search("[$€£¥₹]", level) for level in levels):
        different.discard("m")  # millions
        if different & {"c", "cent", "p"}:
            return False
    elif different == {"m"} and any(re.search(r"\d ?k\b", level) for level in levels):
        return any(re.search(r"(?<!\d)\d\d? ?m\b", level) for level in levels)
    periods = {period for level in levels for period in re.findall(rf"(?:\b(?:a|per|each) |/)({_TIME})", level)}
    return is_named or (len(different) < 2 and len(periods) < 2)


def _units(level: str) -> set[str]:
    """The word after each amount. All lengths of time are one unit, since they are converted."""
    amounts, units = list(_AMOUNT.finditer(level)), set()
    for amount, end in zip(amounts, [*(later.start() for later in amounts[1:]), len(level)], strict=False):
        after = re.split(r"/|\b(?:a|per|each) ", level[amount.end() : end])[0]
        words = re.findall(r"[^\W\d]+", re.sub(_NO_UNIT, " ", after).replace(".", ""))
        if amount["unit"] or (words and re.match(_TIME, words[0])):
            units.add("time")
        elif words or amount["multiplier"] == "m":
            units.add(re.sub(r"(?<=..)e?s$|(?<=..)e$", "", words[0]) if words else "m")
    return units
