"""Find a date that is spread over columns such as year, month, day and hour."""

import re
from collections import defaultdict
from itertools import takewhile

import numpy as np

from ..running.run import QUIET
from ..study.columns import feature
from ..study.guessing.name_words import words_of
from ..study.splitting.times import times_of
from ..study.study import Study

# Largest first.
PARTS = {
    "year": "year|yr|yy|yyyy|jahr|annee|an|ano|anno|jaar",
    "month": "month|mo|mon|mnth|mth|mm|monat|mois|mes|mese|maand",
    "day": "day|dy|dd|dom|mday|tag|jour|dia|giorno|dag",
    "hour": "hour|hr|hh|stunde|heure|hora|ora|uur",
    "minute": "minute|minuto|minuut",
}
RANGES = {"month": (0, 12), "day": (1, 31), "hour": (0, 24), "minute": (0, 59)}
FILLERS = re.compile(r"\b(of (the )?(year|month|day)|date|name|num|number|no)\b")
# Run together, as in "saleyear". The short spellings would be found inside other words.
JOINED = re.compile(r"(?<=\w)(year|month|day|hour)\b|\b(year|month|day|hour)(?=\w\w)")


def dates_in_parts(study: Study) -> list[list[str]]:
    """Each date's columns, largest part first. They must be named alike, so YearBuilt never joins MoSold."""
    by_stem: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for name in study.table.frame:
        text = FILLERS.sub("", " ".join(words_of(name)))
        words = JOINED.sub(r" \g<0> ", text).split()
        for part, spellings in PARTS.items():
            stem = tuple(word for word in words if not re.fullmatch(spellings, word))
            if len(stem) == len(words) - 1 and _can_be(study, name, part):
                by_stem[stem].setdefault(part, name)
    dates = []
    for found in by_stem.values():
        names = [found[part] for part in takewhile(found.__contains__, list(PARTS)["year" not in found :])]
        if len(names) > 1 and ("year" in found or _in_order(study, names)):
            dates.append(names)
    return dates


def _can_be(study: Study, name: str, part: str) -> bool:
    values = feature(study, QUIET, name)
    if name == study.settings.target or " + " in name or values.kind == "date" or not values.is_ordered:
        return False
    numbers = values.numbers(np.arange(len(values.values)))
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or (numbers % 1).any():
        return False
    low, high = numbers.min(), numbers.max()
    if part == "year":
        # Two digits that run from 99 to 00 would sort wrongly.
        return bool((low >= 1800 and high <= 2200) or (low >= 0 and high <= 99 and high - low < 50))
    # A day that never passes 7 is a weekday.
    return bool(RANGES[part][0] <= low and high <= RANGES[part][1] and (part != "day" or high > 7))


def _in_order(study: Study, names: list[str]) -> bool:
    """With no year, only the file's order can show that the rows are all of one."""
    return not (np.diff(times_of(study.changed(time_by=" + ".join(names), group_by=None))) < 0).any()
