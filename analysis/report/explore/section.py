"""An answer as a reader gets it. Two kinds of figure serve all four questions, on the page and on slides."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...collinearity.families import families_in_use
from ...explore.pivot import Pivot
from ...explore.questions import Topic
from ...stats.sample import class_index
from ...study.dataset import dataset
from ...study.feature import GAP
from ...study.study import Study
from ...text import capital, one_format, shorten, width_of
from ..names import Names
from ..wording import leafless_footer, outcome_words

QUESTIONS: dict[Topic, str] = {
    "segments": "Is it the same for everyone?",
    "interactions": "What works together?",
    "short_list": "Which few are enough?",
    "change": "What changed?",
}
# A cell with fewer rows is not drawn, and no sentence quotes it.
FEWEST_ROWS = 5


class Mark(NamedTuple):
    """A bar from `start` to `end`, with the interval of its end."""

    end: float
    low: float
    high: float
    text: str
    colour: str
    start: float = 0.0

    @property
    def right(self) -> float:
        """Where its text begins."""
        return max(self.start, self.end, self.high)


class Panel(NamedTuple):
    heading: str
    caption: str
    marks: list[Mark]


@dataclass(frozen=True)
class Bars:
    """Panels side by side on one scale. Each has a mark for each of the `rows`."""

    name: str
    title: str
    rows: list[str]
    panels: list[Panel]
    axis: str
    is_percent: bool
    key: str
    numbers: pd.DataFrame

    @property
    def reach(self) -> tuple[float, float]:
        ends = [0.0, *(end for panel in self.panels for m in panel.marks for end in (m.start, m.end, m.low, m.high))]
        return min(ends), max(ends) if any(ends) else 1.0

    def right_end(self, width: float, size: float) -> float:
        """Of an axis so wide that leaves room for each mark's text, in type of this size."""
        low, high = self.reach
        marks = [mark for panel in self.panels for mark in panel.marks]
        rooms = [max(1 - (width_of(mark.text, size) + 10) / width, 0.3) for mark in marks]
        return max(high, *(low + (mark.right - low) / room for mark, room in zip(marks, rooms, strict=True)))


@dataclass(frozen=True)
class Lines:
    """A pivot, with its names as a reader sees them."""

    name: str
    title: str
    pivot: Pivot
    axis: str
    is_percent: bool
    written: Callable[[float], str]
    key: str = "Observed averages. Lines: 95% intervals."

    @property
    def drawn(self) -> np.ndarray:
        return self.pivot.rows >= min(FEWEST_ROWS, self.pivot.rows.max())

    @property
    def line_names(self) -> list[str]:
        by = self.pivot.by
        return [shorten(f"{shorten(by, 20)}: {label}" if by else label, 44) for label in self.pivot.by_labels]

    @property
    def numbers(self) -> pd.DataFrame:
        seen = self.pivot
        line, band = np.nonzero(seen.rows)
        return pd.DataFrame(
            {
                "Column": seen.column,
                "Band": [seen.labels[at] for at in band],
                "By": seen.by or "period",
                "Where": [seen.by_labels[at] for at in line],
                "Rows": seen.rows[line, band],
                **{
                    name: each[line, band]
                    for name, each in (("Observed", seen.mean), ("From", seen.low), ("To", seen.high))
                },
            }
        )


@dataclass(frozen=True)
class Section:
    """It leads with the `sentence` and the first figure. `tables` are by the name of their sheet."""

    topic: Topic
    sentence: str
    details: list[str] = field(default_factory=list)
    figures: list[Bars | Lines] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def question(self) -> str:
        return QUESTIONS[self.topic]


@dataclass(frozen=True)
class Voice:
    """How a study's columns and its outcome are spoken of."""

    names: Names
    target: str
    outcome: str
    is_chance: bool

    @classmethod
    def of(cls, study: Study) -> "Voice":
        names, outcome = Names(study, families_in_use(study)), dataset(study).outcome
        return cls(names, names.target, outcome_words(outcome, class_index(study), names), bool(outcome.classes))

    def name(self, name: str) -> str:
        return self.names.said(name, 40)

    def format_for(self, values: Iterable[float]) -> Callable[[float], str]:
        return one_format(values, self.is_chance)

    def lines(self, title: str, seen: Pivot) -> Lines:
        shown = replace(seen, column=self.name(seen.column), by=seen.by and self.name(seen.by))
        axis, written = capital(self.outcome.removeprefix("the ")), self.format_for(seen.mean[seen.rows >= FEWEST_ROWS])
        return Lines(f"{shown.column}-by-{shown.by or 'period'}", title, shown, axis, self.is_chance, written)


def bar_lines(section: Section) -> list[str]:
    """Its bars as text, a line for each panel."""
    return [
        f"{panel.heading} ({panel.caption}): " * bool(panel.heading)
        + "; ".join(f"{row} {mark.text}" for row, mark in zip(figure.rows, panel.marks, strict=True))
        for figure in section.figures
        if isinstance(figure, Bars)
        for panel in figure.panels
    ]


def footer_of(study: Study, section: Section) -> str:
    """A change is of other rows than the study's, and its own sentences count them."""
    if section.topic == "change":
        return f"{shorten(study.table.name, 40)} · target {Names(study, ()).target_spelled_out}"
    return leafless_footer(study)


def place(label: str) -> str:
    """A band, inside a sentence."""
    return "missing" if label == GAP else shorten(label, 32)
