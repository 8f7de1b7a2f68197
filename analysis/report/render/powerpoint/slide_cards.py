"""Slides of text alone, with each statement or finding on a card."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pptx.enum.text import MSO_ANCHOR
from pptx.slide import Slide

from ...blocks import Section, Text
from ...colours import BAND, BLUE, GREY, ORANGE
from .slide_text import fitted
from .slides import BODY, Box, Deck, Paragraph, add_band, add_text

GUTTER, PADDING, GAP = 28, 7, 7
COLUMN = (BODY.width - GUTTER) / 2
TEXT_WIDTH = COLUMN - 26
SIZES = (20, 18, 17, 16, 15, 14, 13, 12)


@dataclass(frozen=True)
class Card:
    paragraphs: list[Paragraph]
    colour: str

    @cached_property
    def height(self) -> float:
        return sum(paragraph.height(TEXT_WIDTH) for paragraph in self.paragraphs) + 2 * PADDING


def add_cards(deck: Deck, section: Section) -> None:
    """Warnings first. Two columns of like height to a slide, in the largest type that needs no extra slide."""
    texts = sorted(section.texts, key=lambda block: not _warns(block))
    options = (_balanced([_card(block, size) for block in texts]) for size in SIZES)
    columns = min(options, key=lambda columns: (len(columns) + 1) // 2)
    for first in range(0, len(columns), 2):
        slide = deck.slide(f"{section.title}, continued" if first else section.gist or section.title)
        for side, cards in enumerate(columns[first : first + 2]):
            _add_column(slide, BODY.left + side * (COLUMN + GUTTER), cards)


def _warns(block: Text) -> bool:
    return bool(block.finding and block.finding.severity == "warning")


def _card(block: Text, size: float) -> Card:
    warns, finding = _warns(block), block.finding
    if not finding or (not warns and block.text.startswith(finding.title)):
        return Card([Paragraph(*fitted(block.text, [size], TEXT_WIDTH, 300))], GREY if finding or block.quiet else BLUE)
    title = fitted("Warning: " * warns + finding.title, [size], TEXT_WIDTH, 80, bold=True)
    message = fitted(block.text, [max(size - 2, 11)], TEXT_WIDTH, 270)
    return Card([Paragraph(*title, bold=True), Paragraph(*message, space_before=2)], ORANGE if warns else GREY)


def _balanced(cards: Sequence[Card]) -> list[list[Card]]:
    """The shortest columns that take no more slides than full ones would."""
    most = 2 * ((len(_flowed(cards, BODY.height)) + 1) // 2)
    heights = (*range(40, int(BODY.height), 8), BODY.height)
    return next(columns for height in heights if len(columns := _flowed(cards, height)) <= most)


def _flowed(cards: Sequence[Card], height: float) -> list[list[Card]]:
    columns: list[list[Card]] = []
    for card in cards:
        if not columns or sum(earlier.height + GAP for earlier in columns[-1]) + card.height > height:
            columns.append([])
        columns[-1].append(card)
    return columns


def _add_column(slide: Slide, left: float, cards: Sequence[Card]) -> None:
    top = BODY.top
    for card in cards:
        box = Box(left, top, COLUMN, card.height)
        add_band(slide, box, BAND)
        add_band(slide, box._replace(width=4), card.colour)
        add_text(slide, box._replace(left=left + 16, width=TEXT_WIDTH), card.paragraphs, MSO_ANCHOR.MIDDLE)
        top = box.bottom + GAP
