"""What a report is made of: sections of a few kinds of block. All text is plain, and each output escapes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from math import ceil
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
import pandas as pd

from ..checks.finding import Finding
from ..explore.pivot import Pivot
from ..text import shorten, width_of
from .claims import Claim
from .colours import MID_BLUE

Json = dict[str, Any]
Output = Literal["page", "present", "deck", "html", "workbook", "terminal", "json"]
Outputs = tuple[Output, ...]
EVERYWHERE: Outputs = get_args(Output)
DRAWN: Outputs = ("page", "present", "deck", "html")
# A cell of a pivot with fewer rows is not drawn, and no sentence quotes it.
FEWEST_ROWS = 5
# A chart of half width stands more bars than this side by side, as the hours of a day do.
MOST_IN_ROWS = 14


@dataclass(frozen=True, kw_only=True)
class Block:
    """The deck moves `appendix` blocks to its end."""

    only: Outputs = EVERYWHERE
    appendix: bool = False

    @property
    def kind(self) -> str:
        """A page lays out neighbours of one kind together."""
        if isinstance(self, Text):
            return "finding" if self.finding else "aside" if self.quiet else "statement"
        return ("wide" if self.wide else "narrow") if isinstance(self, Figure) else "grid"

    def parts(self, most: int) -> Sequence[Self]:
        """One for each slide."""
        return [self]


@dataclass(frozen=True)
class Text(Block):
    """A statement, a `quiet` aside, or the message of a `finding`."""

    text: str
    finding: Finding | None = None
    quiet: bool = False


@dataclass(frozen=True)
class Grid(Block):
    """`name` is that of its sheet. `formats` has a specification such as ".1%" for each column of figures."""

    name: str
    table: pd.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)
    title: str = ""
    key: str = ""

    def texts(self) -> list[list[str]]:
        def written(name: str, value: Any) -> str:
            if isinstance(value, str) or pd.isna(value):
                return value if isinstance(value, str) else ""
            return format(value, f"z{self.formats[name]}").replace("-", "−") if name in self.formats else str(value)

        return [list(map(written, self.table.columns, row)) for row in self.table.itertuples(index=False)]

    def parts(self, most: int) -> list[Self]:
        return [replace(self, table=self.table[cut]) for cut in _cuts(len(self.table), most)]


@dataclass(frozen=True)
class Figure(Block):
    """`name` is a file's stem, `key` says how to read it, and `numbers` is what it draws.

    Figures whose `topic` has the same opening, as in ("The churn rate", "falls with age"), share slides.
    """

    name: str
    title: str
    key: str
    numbers: pd.DataFrame
    _: KW_ONLY
    subtitle: str = ""
    wide: bool = True
    topic: tuple[str, str] = ("", "")


class Mark(NamedTuple):
    """A bar from `start` to `end`, with the interval of its end and a `text` after it. A NaN end draws nothing."""

    end: float
    low: float
    high: float
    text: str = ""
    colour: str = MID_BLUE
    start: float = 0.0
    hollow: bool = False
    hover: str = ""

    @property
    def right(self) -> float:
        """Where its text begins."""
        return float(np.nanmax([self.start, self.end, self.high]))


class Panel(NamedTuple):
    marks: list[Mark]
    heading: str = ""
    caption: str = ""


class Row(NamedTuple):
    """Neighbours of one `group` share a band. `figures` go with the chart's `headings`, the main one first."""

    name: str
    figures: tuple[str, ...] = ()
    detail: str = ""
    group: str = ""


class Whole(NamedTuple):
    """The `share` of a whole that the bars divide, with words for it and for the rest."""

    share: float
    part: str
    rest: str


@dataclass(frozen=True)
class Bars(Figure):
    """Panels side by side on one scale, each with a mark for each row.

    A lone panel may have a `second` series, and then the two headings are the legend. `along` names the scale that
    the rows lie on, if they do. `span` is a range that the axis must hold. `wordy` names get more room.
    """

    rows: list[Row]
    panels: list[Panel]
    axis: str
    is_percent: bool = False
    headings: tuple[str, ...] = ()
    second: Panel | None = None
    whole: Whole | None = None
    along: str = ""
    span: tuple[float, ...] = ()
    wordy: bool = False

    @property
    def reach(self) -> tuple[float, float]:
        marks = [mark for panel in (*self.panels, self.second) if panel for mark in panel.marks]
        ends = np.nan_to_num([0.0, *self.span, *(end for m in marks for end in (m.start, m.end, m.low, m.high))])
        return float(ends.min()), float(ends.max()) if ends.any() else 1.0

    def right_end(self, width: float, size: float) -> float:
        """Of an axis so wide that leaves room for each mark's text, in type of this size."""
        low, high = self.reach
        marks = [mark for panel in self.panels for mark in panel.marks]
        rooms = [max(1 - (width_of(mark.text, size) + 10) / width, 0.3) for mark in marks]
        return max(high, *(low + (mark.right - low) / room for mark, room in zip(marks, rooms, strict=True)))

    def cut(self, rows: slice) -> Self:
        """Some rows, on the scale of all."""
        panels = [panel._replace(marks=panel.marks[rows]) for panel in self.panels]
        second = self.second and self.second._replace(marks=self.second.marks[rows])
        return replace(self, rows=self.rows[rows], panels=panels, second=second, span=self.reach)

    def parts(self, most: int) -> list[Self]:
        """Only rows in groups can be read apart."""
        if len(cuts := _cuts(len(self.rows), most)) == 1 or not self.rows[0].group:
            return [self]
        return [replace(self.cut(cut), title=f"{self.title} ({at} of {len(cuts)})") for at, cut in enumerate(cuts, 1)]


@dataclass(frozen=True)
class Lines(Figure):
    """A pivot, with its names as a reader sees them."""

    pivot: Pivot
    axis: str
    is_percent: bool
    written: Callable[[float], str]

    @property
    def drawn(self) -> np.ndarray:
        return self.pivot.rows >= min(FEWEST_ROWS, self.pivot.rows.max())

    @property
    def line_names(self) -> list[str]:
        by = self.pivot.by
        # The title has a long name in full.
        return [f"{by}: " * (0 < len(by) <= 24) + shorten(label, 32) for label in self.pivot.by_labels]


class Point(NamedTuple):
    name: str
    x: float
    y: float
    colour: str
    hover: str = ""


class Measure(NamedTuple):
    """One axis of a chart of points. A line crosses it at `usual`."""

    name: str
    low: float
    high: float
    usual: float
    is_percent: bool = False


@dataclass(frozen=True)
class Points(Figure):
    """The first points have first claim on room for their names. The top left corner is shaded as far as `shaded`."""

    points: list[Point]
    x: Measure
    y: Measure
    shaded: float
    corners: tuple[str, str]


UNMEASURED = "?"


def cell_text(value: float) -> str:
    """A heatmap's cell. An empty one is 0."""
    return UNMEASURED if pd.isna(value) else "" if abs(value) < 0.005 else f"{value:.2f}".replace("-", "−")


@dataclass(frozen=True)
class Heatmap(Figure):
    """Values from −1 to 1, or gaps. The rows and the columns of `matrix` are the same, and go by `labels`."""

    matrix: pd.DataFrame
    labels: list[str]
    measure: str
    hover: Callable[[str, str], str]


@dataclass(frozen=True)
class Section:
    """`lead` is its finding, which takes the place of the first figure's title on a slide.

    `json` joins the report's own keys. The Report page puts sections of one `tab` together. `claims` are
    what its sentences assert. `gist` is the title of its slide of texts, if it has no lead.
    """

    title: str
    lead: str = ""
    blocks: Sequence[Block] = ()
    json: Json = field(default_factory=dict)
    appendix: bool = False
    footer: str = ""
    tab: str = ""
    claims: Sequence[Claim] = ()
    gist: str = ""

    @property
    def texts(self) -> list[Text]:
        return [block for block in self.blocks if isinstance(block, Text)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    def shown_in(self, output: Output, fill: Callable[[str], str]) -> "Section":
        """Its blocks for one output, with names for the references in its lead and its texts."""
        blocks = [replace(b, text=fill(b.text)) if isinstance(b, Text) else b for b in self.blocks if output in b.only]
        return replace(self, lead=fill(self.lead), blocks=blocks)

    def led(self) -> "Section":
        """With the lead as the first figure's title, so that the figure works alone."""
        if not (self.lead and self.figures):
            return self
        first, title = self.figures[0], self.lead.removesuffix(".")
        return replace(self, lead="", blocks=[replace(first, title=title) if b is first else b for b in self.blocks])

    def statements(self) -> list[Text]:
        """In words alone, for an output that draws nothing. A title that a sentence already gives is left out."""
        lines, said = [self.lead], " ".join([self.lead, *(block.text for block in self.texts)])
        for figure in self.figures:
            lines += [f"{figure.title}. {figure.subtitle}".strip()] * (figure.title not in said)
            lines += [
                f"{panel.heading} ({panel.caption}): " * bool(panel.caption)
                + "; ".join(
                    f"{row.name}{':' * figure.wordy} {m.text}"
                    for row, m in zip(figure.rows, panel.marks, strict=True) if m.text
                )
                for panel in figure.panels
            ] if isinstance(figure, Bars) else []  # fmt: skip
        return [*map(Text, filter(None, lines)), *self.texts]


def _cuts(rows: int, most: int) -> list[slice]:
    """As few and as even as can be."""
    each = ceil(rows / ceil(rows / most)) if rows else 1
    return [slice(start, start + each) for start in range(0, max(rows, 1), each)]
