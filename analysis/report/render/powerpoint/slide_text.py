"""How much room text takes on a slide, in points. PowerPoint refits text only once someone edits it."""

import re
from collections.abc import Sequence

from ....text import shorten, width_of, wrap
from ..characters import one_line

LINE_SPACING = 1.2
INNER_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")


def height_of(text: str, size: float, width: float, bold: bool = False) -> float:
    return len(wrap(one_line(text), size, width, bold)) * size * LINE_SPACING


def fitted(text: str, sizes: Sequence[float], width: float, height: float, bold: bool = False) -> tuple[str, float]:
    """The largest size at which the text fits with its words whole. If it fits at none, its end is cut."""
    text = one_line(text)
    widest = max((width_of(word, 1, bold) for word in text.split()), default=0)
    if fitting := [size for size in sizes if height_of(text, size, width, bold) <= height]:
        return text, next((size for size in fitting if widest * size <= width), fitting[0])
    while len(text) > 1 and height_of(text + "…", sizes[-1], width, bold) > height:
        cut = text[: len(text) * 19 // 20]
        text = cut.rpartition(" ")[0] or cut
    return text.rstrip() + "…", sizes[-1]


def unbroken(text: str, size: float, width: float, bold: bool = False) -> str:
    """Text that wraps would break inside "Month-to-month" or 18-24. Text on one line keeps its plain hyphens."""
    wraps = width_of(text, size, bold) > width
    return INNER_HYPHEN.sub("\N{NON-BREAKING HYPHEN}", text) if wraps else text


def label(name: str, size: float, width: float) -> str:
    """A name on one line."""
    name = one_line(name)
    for most in range(min(len(name), 80), 5, -1):
        if width_of(short := shorten(name, most), size) <= width:
            return short
    return shorten(name, 5)
