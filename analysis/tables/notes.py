"""What the reader tells the user, with like remarks about many columns merged into one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .surveys.question_stems import items_first


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def quoted(texts: Iterable[str], most: int = 3) -> str:
    """A short list, such as: "a", "b", "c" and 4 more."""
    items = list(dict.fromkeys(texts))
    shown = [f'"{text if len(text) <= 40 else text[:39] + "…"}"' for text in items[:most]]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


@dataclass
class _Remark:
    columns: list[str] = field(default_factory=list)
    examples: Counter[str] = field(default_factory=Counter)
    count: int = 0


class Notes:
    def __init__(self) -> None:
        self._remarks: dict[str, _Remark | None] = {}
        self.offers: dict[str, dict[str, Any]] = {}  # for a button's words, the options of another reading

    def add(self, sentence: str) -> None:
        self._remarks[sentence] = None

    def about(self, column: str, template: str, count: int = 0, examples: Iterable[str] = ()) -> None:
        """Remark on a column. The template may hold {columns}, {values} (a count) and {examples}."""
        remark = self._remarks[template] = self._remarks.get(template) or _Remark()
        remark.columns.append(column)
        remark.examples.update(list(examples))
        remark.count += count

    def sentences(self) -> list[str]:
        return [
            template.format(
                columns=quoted(map(items_first(remark.columns).get, remark.columns, remark.columns)),
                values=counted(remark.count, "value"),
                examples=quoted(remark.examples),
            )
            if remark
            else template
            for template, remark in self._remarks.items()
        ]
