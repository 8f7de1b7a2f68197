"""Weighing whether a column of texts holds values with a few slips, or levels and codes."""

import numpy as np
import pyarrow.compute as pc

from ..surveys.scales import MOST_STEPS, implied_scale
from .cells import NO_VALUE, Cells, matches
from .numerals import BOUND

FEW_NUMBERS = 12  # so few distinct numbers may be the levels of a scale
DATE_NAME = r"(?i)(\b|_)(date|datum|fecha|day|when|time(stamp)?|created)(\b|_)|(?-i:Date)|_(at|on|dt)$"
UNIT = r" (\p{L}[\p{L}/²³]*|°[CF])$|(kg|km|cm|mm|ml|mg|lbs?|°[CF]?)$"


def only_strays_besides(cells: Cells, parsed: np.ndarray, *, surely_values: bool = False) -> bool:
    """Whether the texts that did not parse are slips among values, rather than levels or codes."""
    if parsed.all() or not parsed.any():
        return bool(parsed.any())
    strays = ~parsed & ~matches(cells.texts, NO_VALUE)
    with_digits = strays & matches(cells.texts, r"\d")
    if parsed.sum() <= FEW_NUMBERS and (cells.counts[with_digits] > 1).any():  # 0, 1, 2, 3+
        return False
    if matches(cells.texts.filter(with_digits), r"^[A-Z]+-?\d|^\d+[A-Z]+$").sum() > 20:  # 536365, C536379
        return False
    count = cells.count(strays)
    share = count / (count + cells.count(parsed))
    few_words_among_many_values = strays.sum() <= 5 and parsed.sum() > 20 and share <= 0.5
    if surely_values and strays.sum() <= 2 and not with_digits.any() and share <= 0.5:  # 8.5M, 512k, Varies
        return True
    return bool(share <= 0.05 or (count <= 2 and share <= 0.2) or few_words_among_many_values)


def is_scale(cells: Cells, numeric: np.ndarray) -> bool:
    """Whether the texts among the numbers are steps too, as in "1 - Poor", 2, 3 or 19, 20, "More than 20"."""
    # Among many numbers, only an open end shows a scale: "10-15" there is a slip.
    sign = r"\d" if numeric.sum() <= FEW_NUMBERS else BOUND
    if len(cells.texts) > MOST_STEPS or not matches(cells.texts, sign)[~numeric].any():
        return False
    steps = implied_scale(cells.texts.to_pylist()) or ()
    return not matches(cells.texts, r"^-?\d*[.,]\d\d?$").any() and not {
        *cells.texts.filter(~numeric).to_pylist()
    }.isdisjoint(steps)


def has_unit(cells: Cells) -> bool:
    """Whether many different numbers all carry one unit, as in "72 kg"."""
    if len(cells.texts) <= FEW_NUMBERS or matches(cells.texts[:200], rf"^-?[\d.,]+(?:{UNIT})").mean() < 0.8:
        return False
    with_unit = cells.texts.filter(matches(cells.texts, r"^-?\d"))
    return len(pc.unique(pc.replace_substring_regex(with_unit, r"^[-\d., ]+", ""))) == 1


def may_be_serial_dates(values: np.ndarray) -> bool:
    """Day numbers of a spreadsheet, or 20240131, from 1950 to 2060."""
    known = values[~np.isnan(values)]
    spans = ((18_000, 59_000), (19_500_101, 20_601_231))
    return len(known) > 0 and any(low <= known.min() and known.max() <= high for low, high in spans)
