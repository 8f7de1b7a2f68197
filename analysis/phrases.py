"""Text that refers to columns, so that a reader's names for them can be filled in when it is shown."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import LiteralString, NamedTuple


class Reference(NamedTuple):
    name: str


class Phrase(str):
    """Reads as plain text with the columns' own names. The references lie beside the text, so no text can forge one.

    Build it with `named`, `phrase`, `+`, `joined` and `listing`. Anything else, such as an f-string, gives plain text.
    """

    parts: tuple[str | Reference, ...]

    def __new__(cls, *parts: str | Reference) -> "Phrase":
        made = super().__new__(cls, "".join(part if isinstance(part, str) else part.name for part in parts))
        made.parts = tuple(each for part in parts for each in (part.parts if isinstance(part, Phrase) else [part]))
        return made

    def __add__(self, other: str) -> "Phrase":
        return Phrase(self, other)

    def __radd__(self, other: str) -> "Phrase":
        return Phrase(other, self)


def named(name: str) -> str:
    """A reference to a column or a family."""
    return Phrase(Reference(name))


def phrase(template: LiteralString, *values: str) -> str:
    """Each value takes the place of a `{}`, and keeps its references. The values are never parsed."""
    first, *pieces = template.split("{}")
    return Phrase(first, *(part for pair in zip(values, pieces, strict=True) for part in pair))


def each_named(names: Iterable[str]) -> list[str]:
    return [named(name) for name in names]


def joined(separator: str, texts: Iterable[str]) -> str:
    """As `str.join`, which would lose the references."""
    return reduce(lambda first, second: first + separator + second, list(texts) or [""])


def filled(text: str, called: Callable[[str], str]) -> str:
    parts = text.parts if isinstance(text, Phrase) else [text]
    return "".join(part if isinstance(part, str) else called(part.name) for part in parts)
