"""report.pptx: a short deck with native charts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from pptx.enum.text import MSO_ANCHOR

from ...blocks import Block, Figure, Grid, Lines, Section
from ...briefing import Briefing
from ...colours import BLUE, MUTED
from ...sections.contents import sections_of, sharing_slides
from ...wording.chart_footers import footer
from .answer_slide import add_answer
from .slide_bars import needs_a_slide
from .slide_blocks import MOST_GRID_ROWS, add_picture
from .slide_cards import add_cards
from .slide_text import fitted, height_of
from .slides import BODY, Deck, Paragraph, add_band, add_fitted, add_text

MOST_ROWS, GUTTER, CAPTION, SUBTITLE, MOST_DETAILS = 16, 30, 24, 20, 110
# A picture needs less space under the title than text does.
PICTURE = BODY._replace(top=BODY.top - 8, height=BODY.height + 8)


def deck_bytes(briefing: Briefing) -> bytes:
    leafless = footer(briefing.study.changed(min_samples_leaf=None), refits=True)
    deck = Deck(briefing.headline, leafless, briefing.template)
    answer, *rest = sections_of(briefing, "deck")
    # The ranking needs a slide of its own only for drivers that the first does not name with their shares.
    room = add_answer(deck, briefing)
    if room + 1 == len(briefing.leading) or room >= sum(verdict in briefing.leading for verdict in briefing.shown):
        answer = replace(answer, blocks=[block for block in answer.blocks if block.appendix])
    main, appendix, drawn = list[Section](), list[Section](), set[str]()
    # A difference between segments can also be the pair that works together, whose own slide draws it.
    leading = {each.figures[0].name: each.figures[0] for each in rest if each.lead and each.figures}
    for section in (replace(answer, lead=""), *rest):
        # Opposite ways can be both a driver's effect and a difference between segments.
        blocks = [block for block in section.blocks if not (isinstance(block, Lines) and block.title in drawn)]
        blocks = [b for b in blocks if not isinstance(b, Lines) or b.topic[0] or leading.get(b.name, b) is b]
        drawn |= {figure.title for figure in section.figures}
        if section.appendix:
            appendix.append(replace(section, blocks=blocks))
        else:
            main.append(replace(section, blocks=[block for block in blocks if not block.appendix]))
            appendix.append(replace(section, lead="", gist="", blocks=[block for block in blocks if block.appendix]))
    for section in sharing_slides(main):
        _add_section(deck, section)
    deck.prefix, deck.footer = "Appendix: ", briefing.footer
    for section in appendix if briefing.study.settings.appendix else ():
        _add_section(deck, section)
    return deck.to_bytes()


def _add_section(deck: Deck, section: Section) -> None:
    """A lead shares its slide with the first picture and the texts. Without one, the texts follow as cards."""
    pictures = [part for block in section.blocks for part in _parts(block) if isinstance(part, Figure | Grid)]
    if section.lead:
        _add_lead(deck, section, pictures.pop(0) if pictures else None)
    for opening, run in groupby(pictures, lambda block: block.topic[0] if isinstance(block, Figure) else ""):
        if opening:
            for is_alone, alike in groupby((block for block in run if isinstance(block, Figure)), needs_a_slide):
                figures, most = list(alike), 1 if is_alone else 2
                for first in range(0, len(figures), most):
                    _add_side_by_side(deck, opening, figures[first : first + most])
        else:
            for picture in run:
                add_picture(deck.slide(picture.title or section.title), picture, PICTURE)
    if section.texts and not section.lead:
        add_cards(deck, section)


def _parts(block: Block) -> Sequence[Block]:
    """A grid of two columns goes on beside itself."""
    return block.parts(MOST_GRID_ROWS if isinstance(block, Grid) and block.table.shape[1] > 2 else MOST_ROWS)


def _add_lead(deck: Deck, section: Section, picture: Figure | Grid | None) -> None:
    slide, caption = deck.slide(section.lead.removesuffix(".")), f"{section.title}  {picture.title if picture else ''}"
    add_fitted(slide, BODY._replace(height=CAPTION), caption, (15, 13, 11), MUTED, bold=True)
    room = BODY._replace(top=BODY.top + CAPTION + 4, height=BODY.height - CAPTION - 4)
    details = _details([each.text for each in section.texts], *((MOST_DETAILS, 14) if picture else (room.height, 20)))
    height = sum(each.height(room.width) for each in details)
    if details:
        add_text(slide, room._replace(top=room.bottom - height if picture else room.top, height=height), details)
    if picture:
        add_picture(slide, picture, room._replace(height=room.height - height - 6))


def _details(lines: Sequence[str], room: float, largest: float) -> list[Paragraph]:
    """As many as fit. The workbook and the page have them all."""
    for kept in range(len(lines), 0, -1):
        for size in (largest, 13, 12, 11):
            paragraphs = [Paragraph(line, size, space_before=size / 4) for line in lines[:kept]]
            if sum(each.height(BODY.width) for each in paragraphs) <= room:
                return paragraphs
    return []


def _add_side_by_side(deck: Deck, opening: str, figures: Sequence[Figure]) -> None:
    if len(figures) == 1:
        (figure,), slide = figures, deck.slide(figures[0].title)
        above = PICTURE._replace(height=2 * SUBTITLE * bool(figure.subtitle))
        add_fitted(slide, above, figure.subtitle, (16, 14, 12, 10))
        add_picture(slide, figure, above._replace(top=above.bottom, height=PICTURE.bottom - above.bottom))
        return
    first, second = (figure.topic[1] for figure in figures)
    # "Is highest where A, and where B". After a further clause, the second would read as a part of that.
    shared = re.split(r"(?<= )(?:where|with|without|as) ", first)[0] * (", " not in first)
    slide = deck.slide(f"{opening} {first}, and {second.removeprefix(shared) or second}")
    width = (BODY.width + GUTTER) / len(figures) - GUTTER
    below = max(height_of(each.subtitle, 12, width) * bool(each.subtitle) for each in figures)
    fits = [fitted(figure.title, (15, 14, 13, 12, 11, 10), width, 60, bold=True) for figure in figures]
    size = min(size for _, size in fits)
    height = max(height_of(text, size, width, bold=True) for text, _ in fits)
    for index, figure in enumerate(figures):
        panel = BODY._replace(left=BODY.left + index * (width + GUTTER), width=width)
        add_band(slide, panel._replace(height=2), BLUE)
        title = panel._replace(top=panel.top + 8, height=height)
        add_fitted(slide, title, figure.title, [size], bold=True, anchor=MSO_ANCHOR.TOP)
        under = panel._replace(top=title.bottom + 3, height=below)
        add_fitted(slide, under, figure.subtitle, [12], anchor=MSO_ANCHOR.TOP)
        top = under.bottom + 4
        add_picture(slide, figure, panel._replace(top=top, height=panel.bottom - top))
