"""One way to write numbers, counts and lists, shared by every message and chart."""

from collections.abc import Sequence
from math import ceil, log10
from unicodedata import east_asian_width

# These get no thousands separator.
YEARS = (1800, 2100)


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


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listing(names: Sequence[str], most: int = 4) -> str:
    """'a, b and c', or 'a, b, c and 5 more'."""
    shown = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else list(names)
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def verb(names: Sequence[object], singular: str, plural: str) -> str:
    return singular if len(names) == 1 else plural


def cells(text: str) -> int:
    """How much room text takes: Chinese, Japanese and Korean characters are twice as wide."""
    return len(text) if text.isascii() else sum(2 if east_asian_width(c) in "WF" else 1 for c in text)


def shorten(name: str, most: int = 32) -> str:
    """Cut from the middle, since long names tend to differ at their ends."""
    name = " ".join(name.split())
    if cells(name) <= most:
        return name
    most = max(4, most * len(name) // cells(name))
    tail = most // 3
    return name[: most - tail - 1].rstrip() + "…" + name[-tail:].lstrip()


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
