"""How much room text takes on a slide, in points. PowerPoint refits text only once someone edits it."""

from collections.abc import Sequence
from unicodedata import east_asian_width

from ...text import shorten
from .characters import one_line

LINE_SPACING = 1.2
BOLD_WIDENING = 1.09
# Arial's widths as shares of the type size, rounded up in a few classes.
WIDTHS = {
    **dict.fromkeys("ijlftI .,:;'|!/[]\\", 0.29),
    **dict.fromkeys('r()-"{}', 0.36),
    **dict.fromkeys("cksvxyzJ", 0.51),
    **dict.fromkeys("mwM%", 0.89),
    **dict.fromkeys("W@…—→", 1.02),
}


def width_of(text: str, size: float, bold: bool = False) -> float:
    return size * sum(map(_share, text)) * (BOLD_WIDENING if bold else 1)


def _share(character: str) -> float:
    if east_asian_width(character) in "WF":
        return 1.05
    return WIDTHS.get(character, 0.75 if character.isupper() else 0.58 if character.isascii() else 0.7)


def height_of(text: str, size: float, width: float, bold: bool = False) -> float:
    lines, used = 1, 0.0
    for word in one_line(text).split():
        length = width_of(word, size, bold)
        if used and used + length > width:
            lines, used = lines + 1, 0.0
        broken, rest = divmod(used + length, width)
        lines, used = lines + int(broken), rest + 0.3 * size
    return lines * size * LINE_SPACING


def fitted(text: str, sizes: Sequence[float], width: float, height: float, bold: bool = False) -> tuple[str, float]:
    """The largest size at which the text fits. If none does, its end is cut."""
    text = one_line(text)
    for size in sizes:
        if height_of(text, size, width, bold) <= height:
            return text, size
    while len(text) > 1 and height_of(text + "…", sizes[-1], width, bold) > height:
        text = text[: len(text) * 19 // 20]
    return text.rstrip() + "…", sizes[-1]


def label(name: str, size: float, width: float) -> str:
    """A name on one line."""
    name = one_line(name)
    for most in range(min(len(name), 80), 5, -1):
        if width_of(short := shorten(name, most), size) <= width:
            return short
    return shorten(name, 5)
