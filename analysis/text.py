"""One way to write numbers, counts and lists, shared by every message and chart."""

import re
from collections.abc import Callable, Iterable, Sequence
from math import ceil, floor, isfinite, log10
from unicodedata import east_asian_width

from .phrases import joined

# These get no thousands separator.
YEARS = (1800, 2100)
# Arial's widths as shares of the type size, rounded up in a few classes.
LETTER_WIDTHS = {
    **dict.fromkeys("ijlftI .,:;'|!/[]\\", 0.29),
    **dict.fromkeys('r()-"{}', 0.36),
    **dict.fromkeys("cksvxyzJ", 0.51),
    **dict.fromkeys("mwM%", 0.89),
    **dict.fromkeys("W@…—→", 1.02),
}
BOLD_WIDENING = 1.09
# Text whose letters are wider than this, such as Chinese, gets fewer of them.
WIDE_LETTER = 0.75
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
WORD_BREAK = re.compile(r"(?<=[ _/])(?=\S)|(?<=[a-z])(?=[A-Z])")


def number(value: float) -> str:
    """A score or an importance: three decimals, fewer as it grows."""
    size = abs(value)
    text = f"{value:.3g}" if size >= 1e12 else f"{value:,.{0 if size >= 100 else 1 if size >= 10 else 3}f}"
    return "0.000" if text == "-0.000" else text.replace("-", "−")


def quantity(value: float, span: float = 0.0) -> str:
    """A value in a column's own units, with digits enough to tell apart values that lie within `span`."""
    size = abs(value)
    digits = 4 if size >= 100 else 3
    if 0 < span < size:
        digits = min(12, max(digits, ceil(log10(size / span)) + 2))
    separated = 1000 <= size < 1e12 and not YEARS[0] <= value <= YEARS[1] and not 0 < span < 10
    text = f"{value:,.0f}" if separated else f"{value:.{digits}g}"
    return text.replace("-", "−")


def percent(share: float) -> str:
    return (f"{share:.1%}" if 0 < abs(share) < 0.095 else f"{share:.0%}").replace("-", "−")


def decimals_for(values: Iterable[float]) -> int:
    """Enough for three digits of the largest value, and two of the range that they span."""
    known = [value for value in values if isfinite(value)] or [0.0]
    size, span = max(map(abs, known)), max(known) - min(known)
    places = [digits - 1 - floor(log10(each)) for digits, each in ((3, size), (2, span)) if 0 < each < float("inf")]
    return max([0, *places]) if span > size * 1e-12 else max([0, *places[:1]])


def one_format(values: Iterable[float], percents: bool = False) -> Callable[[float], str]:
    """Writes any of `values` with the same decimals, as a table needs."""
    values = [value for value in values if isfinite(value)] or [0.0]
    size, span, decimals = max(map(abs, values)), max(values) - min(values), decimals_for(values)
    if percents:
        spec = f".{0 if span >= 0.05 or (not span and size >= 0.05) else 1 if (span or size) >= 0.005 else 2}%"
    elif size >= 1e15 or decimals > 8:
        spec = f".{min(16, max(2, 1 + ceil(log10(size / span)))) if span else 2}e"
    else:
        spec = f"{'' if YEARS[0] <= min(values) and max(values) <= YEARS[1] else ','}.{decimals}f"

    def write(value: float) -> str:
        text = format(value, f"z{spec}").replace("-", "−")
        # "0%" would say that it never happens.
        return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < value < 1 else text

    return write


def with_interval(value: float, low: float, high: float, write: Callable[[float], str]) -> str:
    """'3% (1% to 6%)', with more digits where an end would read like the value."""
    if write(value) in (write(low), write(high)):
        write = one_format([low, high], write(low).endswith("%"))
    return write(value) + f" ({write(low)} to {write(high)})" * (write(low) != write(high))


def dates_in_words(text: str) -> str:
    """2024-01-31 becomes 31 Jan 2024."""
    return DATE.sub(lambda day: f"{int(day[3])} {MONTHS[int(day[2]) - 1]} {day[1]}", text)


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listing(names: Sequence[str], most: int = 4) -> str:
    """'a, b and c', or 'a, b, c and 5 more'."""
    shown = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else list(names)
    return joined(" and ", [joined(", ", shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def verb(names: Sequence[object], singular: str, plural: str) -> str:
    return singular if len(names) == 1 else plural


def width_of(text: str, size: float = 1, bold: bool = False) -> float:
    """The room that text takes in Arial, in the units of `size`. Every chart and export measures with this."""
    return size * sum(map(_letter_width, text)) * (BOLD_WIDENING if bold else 1)


def _letter_width(letter: str) -> float:
    if letter.isascii() or letter in LETTER_WIDTHS:
        return LETTER_WIDTHS.get(letter, 0.75 if letter.isupper() else 0.58)
    return 1.05 if east_asian_width(letter) in "WF" else 0.75 if letter.isupper() else 0.7


def wrap(text: str, size: float, width: float, bold: bool = False) -> list[str]:
    """Lines that fit the width. Only a word that is wider than a line is broken."""
    lines, used, room = [""], 0.0, width / size / (BOLD_WIDENING if bold else 1)
    for word in text.split():
        pieces = [word] if width_of(word) <= room else list(word)
        for at, piece in enumerate(pieces):
            added = piece if at or not used else f" {piece}"
            if used and used + width_of(added) > room:
                lines, used, added = [*lines, ""], 0.0, piece
            lines[-1], used = lines[-1] + added, used + width_of(added)
    return lines


def shorten(name: str, most: int = 32) -> str:
    """To `most` letters. Whole words go from the middle, since long names tend to differ at their ends."""
    name = " ".join(name.split())
    most = max(4, min(most, int(most * WIDE_LETTER * len(name) / (width_of(name) or 1))))
    if len(name) <= most:
        return name
    breaks = [found.start() for found in WORD_BREAK.finditer(name)]
    end = min((at for at in breaks if len(name) - at <= most // 2), default=len(name))
    start = max((at for at in breaks if len(name[:at].rstrip()) < most - (len(name) - end)), default=0)
    if start + len(name) - end < most // 2 or not start:
        start, end = most - most // 3 - 1, len(name) - most // 3
    return name[:start].rstrip() + "…" + name[end:].lstrip()


def gist_of(error: Exception) -> str:
    """What another library said, to go inside a sentence of ours."""
    return shorten(str(error).strip().partition("\n")[0], 240).rstrip(".")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
