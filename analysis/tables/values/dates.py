"""Dates in the orders and spellings that exports use."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..options import DateOrder
from .cells import matches

UNIT = "datetime64[us]"
ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_AFTERNOON = r"p\.? ?m\.?|nachm\.|μ\.μ\.|下午|午後|오후"
_HALF = rf"{_AFTERNOON}|a\.? ?m\.?|vorm\.|π\.μ\.|上午|午前|오전"
# An offset, a name such as EST or Europe/Paris, or both. Not just any word, which could mean "in the afternoon".
_OFFSET = r"(?:utc|gmt)? ?[-+−]\d\d?(?::?\d\d)?"
_ZONE_NAME = r"z|utc|[a-z]{1,2}t|[a-z]{2,3}[sd]t|mes?z|msk|wib|wita|[a-z]+/[-a-z_/]+|\([^()]{3,}\)|\[[^\]]+\]"
ZONED = rf"(?i):\d\d(\.\d+)? ?({_HALF})? ?({_OFFSET}|({_OFFSET})? ?({_ZONE_NAME}))$"

_MONTHS = (
    *("jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?"),
    *("aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"),
)
_MONTH = "|".join(_MONTHS)
_MONTH_STARTS = pa.array([month[:3] for month in _MONTHS], pa.large_string())
_BEFORE_TIME = r"(?:t|,? (?:at )?|:)"
_TIME = (
    rf"(?:{_BEFORE_TIME}(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>{_HALF})?"
    rf" ?(?:{_OFFSET})? ?(?:{_ZONE_NAME})?)?$"
)
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = rf"(?P<name>{_MONTH})\.?"
_MARK = r"(?:[-/]|\. ?)"

# Forms that can be read in one way only.
_PLAIN_FORMS = (
    rf"^(?P<year>\d{{4}})(?:{_MARK}|年)(?P<month>\d\d?)(?:{_MARK}|月){_DAY}日?{_TIME}",
    rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}{_TIME}",
    rf"^(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}{_TIME}",
    rf"^{_NAME}[-/ ](?P<year>\d{{4}})$",
    r"^(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)$",
    r"^(?P<month>\d\d)/(?P<year>(?:19|20)\d\d)$",
)
_ORDERED_FORMS: dict[DateOrder, str] = {
    "dmy": rf"^(?P<day>\d\d?){_MARK}(?P<month>\d\d?){_MARK}{_YEAR}{_TIME}",
    "mdy": rf"^(?P<month>\d\d?){_MARK}(?P<day>\d\d?){_MARK}{_YEAR}{_TIME}",
    "ymd": rf"^(?P<year>\d\d){_MARK}(?P<month>\d\d?){_MARK}(?P<day>\d\d?){_TIME}",
}
_FORMS = (*_PLAIN_FORMS, *_ORDERED_FORMS.values())
# With the time written once, since each use compiles the pattern anew.
_ANY_FORM = "(?i)(?:{days}){time}|{months}".format(
    days="|".join(form.removesuffix(_TIME) for form in _FORMS if form.endswith(_TIME)),
    time=_TIME,
    months="|".join(form for form in _FORMS if not form.endswith(_TIME)),
)
_VERSION = r"^(\d\.\d\d?|\d\d\.\d)\.\d\d?$"  # 1.2.10 is seldom a date


def date_shaped(texts: pa.Array) -> np.ndarray:
    return matches(texts, _ANY_FORM)


def mostly_dates(texts: pa.Array) -> bool:
    """A quick look at the first texts, to spare other columns the parsing."""
    first = texts[:200]
    if not matches(first, r"\d.*\d.*\d").any():
        return False
    return bool((date_shaped(first) & ~matches(first, _VERSION)).mean() >= 0.3)


def needs_order(texts: pa.Array) -> np.ndarray:
    return matches(texts, "(?i)" + _ORDERED_FORMS["dmy"])


def possible_orders(texts: pa.Array, preferred: DateOrder | None = None) -> list[DateOrder]:
    """The orders that make real dates of the most texts; none if the order plays no part."""
    texts = pc.utf8_lower(texts.filter(needs_order(texts)))
    if not len(texts):
        return []
    days = pc.unique(pc.replace_substring_regex(texts, rf"{_BEFORE_TIME}\d\d?:.*", ""))
    valid = {order: (~np.isnat(_parse(days, form))).sum() for order, form in _ORDERED_FORMS.items()}
    best = [order for order, count in valid.items() if count == max(valid.values())]
    if preferred in best:
        return [preferred]
    # Two-digit years seldom come first, so that order must fit better than the others.
    return [order for order in best if order != "ymd"] or best


def parse_dates(texts: pa.Array, order: DateOrder) -> np.ndarray:
    """NaT where a text is no date. Times stay as the clock showed them, whatever their zone."""
    try:
        return texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        texts = pc.utf8_lower(texts)
    dates = np.full(len(texts), "NaT", UNIT)
    for form in (_ORDERED_FORMS[order], *_PLAIN_FORMS):
        chosen = np.isnat(dates) & matches(texts, form)
        if chosen.any():
            dates[chosen] = _parse(texts.filter(chosen), form)
        if not np.isnat(dates).any():
            break
    return dates


def _parse(texts: pa.Array, form: str) -> np.ndarray:
    found = pc.extract_regex(texts, form)
    parts = dict(zip(found.type.names, found.flatten(), strict=True))

    def number(part: str, default: int) -> np.ndarray:
        if part not in parts:
            return np.full(len(texts), float(default))
        digits = pc.if_else(pc.equal(parts[part], ""), None, parts[part])
        return digits.cast(pa.float64()).fill_null(default).to_numpy()

    year, month, day = number("year", 2000), number("month", 0), number("day", 1)
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)  # as strptime does
    if "name" in parts:
        month = pc.index_in(pc.utf8_slice_codeunits(parts["name"], 0, 3), _MONTH_STARTS).to_numpy() + 1.0
    hour, minute, second = number("hour", 0), number("minute", 0), number("second", 0)
    if "half" in parts:
        hour = np.where(matches(parts["half"], "."), hour % 12 + 12 * matches(parts["half"], f"^({_AFTERNOON})"), hour)

    months = ((year - 1970) * 12 + month - 1).astype("i8").astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("i8").astype("timedelta64[D]")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    real &= (hour <= 24) & (minute < 60) & (second < 61)
    clock = np.round((hour * 3600 + minute * 60 + second) * 1e6).astype("i8").astype("timedelta64[us]")
    return np.where(real, days + clock, np.datetime64("NaT", "us"))


def beyond_the_calendar(moments: np.ndarray) -> np.ndarray:
    days = moments.astype("datetime64[D]")
    return (days < np.datetime64("0001-01-01")) | (days > np.datetime64("9999-12-31"))


def dates_from_numbers(numbers: pd.Series) -> pd.Series:
    """Years, spreadsheet day numbers, 20240131 or Unix time, told apart by their size."""
    numbers = numbers.where(np.isfinite(numbers))
    typical = numbers.median()
    if 1000 <= typical <= 2500 or 1e7 <= typical < 3e7:
        digits = numbers.where((numbers % 1 == 0) & numbers.between(1000, 1e8)).astype("Int64").astype("str")
        dates = pd.to_datetime(digits, format="%Y" if typical <= 2500 else "%Y%m%d", errors="coerce")
        return dates.astype(UNIT)
    if 2500 < typical < 1e5:
        seconds = ((numbers - 25569) * 86400).round()  # spreadsheets' day 25569 is 1 January 1970
    elif typical >= 1e8:
        seconds = numbers / 1000 if typical >= 1e11 else numbers
    else:
        seconds = numbers * np.nan
    # Past the year 9999, a number is no date.
    micros = (seconds.where(seconds.between(-9e9, 253_402_300_799)) * 1e6).round()
    return pd.Series(micros.to_numpy(float).astype(UNIT), numbers.index)
