"""The slides on how far to trust the answer: the caveats, then every finding."""

from collections.abc import Sequence
from typing import NamedTuple

from pptx.enum.text import MSO_ANCHOR
from pptx.slide import Slide

from ...checks.finding import Finding
from ...text import count, percent
from ..briefing import Briefing
from ..charts.look import BAND, BLUE, GREY, MUTED, ORANGE
from .fitting import fitted
from .slides import BODY, Box, Deck, Paragraph, add_band, add_fitted, add_text

GUTTER, HEADING, PADDING, GAP = 28, 26, 7, 7
COLUMN = (BODY.width - GUTTER) / 2
TEXT_WIDTH = COLUMN - 26
SIZES = (16, 15, 14, 13, 12)


class Card(NamedTuple):
    paragraphs: list[Paragraph]
    colour: str

    @property
    def height(self) -> float:
        return sum(paragraph.height(TEXT_WIDTH) for paragraph in self.paragraphs) + 2 * PADDING


Column = tuple[str, list[Card]]


def add_trust(deck: Deck, briefing: Briefing) -> None:
    """Two columns to a slide, in the largest type that needs no extra slide."""
    columns = min((_columns(briefing, size) for size in SIZES), key=lambda columns: (len(columns) + 1) // 2)
    for first in range(0, len(columns), 2):
        slide = deck.slide(_title(briefing) if not first else "How far to trust it, continued")
        for side, column in enumerate(columns[first : first + 2]):
            _add_column(slide, BODY.left + side * (COLUMN + GUTTER), column)


def _title(briefing: Briefing) -> str:
    judged = briefing.verdicts
    skill = f"{percent(judged.skill)} less error than" if judged.has_skill else "not clearly better than"
    warnings = f", with {count(len(briefing.warnings), 'warning')}" if briefing.warnings else ""
    return f"How far to trust it: {skill} a constant guess{warnings}"


def _columns(briefing: Briefing, size: float) -> list[Column]:
    caveats = [Card([Paragraph(*fitted(line, [size], TEXT_WIDTH, 300))], BLUE) for line in briefing.trust]
    findings = [_finding_card(finding, size) for finding in briefing.evidence.findings]
    nothing = Card([Paragraph("The checks found nothing to report.", size)], GREY)
    return [*_flowed("The model and its limits", caveats), *_flowed("Findings", findings or [nothing])]


def _finding_card(finding: Finding, size: float) -> Card:
    title = fitted(
        ("Warning: " if finding.severity == "warning" else "") + finding.title, [size], TEXT_WIDTH, 80, bold=True
    )
    message = fitted(finding.message, [max(size - 2, 11)], TEXT_WIDTH, 270)
    paragraphs = [Paragraph(*title, bold=True), Paragraph(*message, space_before=2)]
    return Card(paragraphs, ORANGE if finding.severity == "warning" else GREY)


def _flowed(heading: str, cards: Sequence[Card]) -> list[Column]:
    columns: list[Column] = [(heading, [])]
    for card in cards:
        if sum(earlier.height + GAP for earlier in columns[-1][1]) + card.height > BODY.height - HEADING:
            columns.append((f"{heading}, continued", []))
        columns[-1][1].append(card)
    return columns


def _add_column(slide: Slide, left: float, column: Column) -> None:
    heading, cards = column
    add_fitted(slide, Box(left, BODY.top, COLUMN, HEADING - 4), heading, [14], MUTED, bold=True)
    top = BODY.top + HEADING
    for card in cards:
        box = Box(left, top, COLUMN, card.height)
        add_band(slide, box, BAND)
        add_band(slide, box._replace(width=4), card.colour)
        add_text(slide, box._replace(left=left + 16, width=TEXT_WIDTH), card.paragraphs, MSO_ANCHOR.MIDDLE)
        top = box.bottom + GAP
