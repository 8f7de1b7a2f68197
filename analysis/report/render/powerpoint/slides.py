"""The deck's theme, and text, bands and tables on a slide. Lengths are in points."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from io import BytesIO
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.slide import Slide
from pptx.util import Length, Pt

from ....text import width_of
from ...colours import BAND, BLUE, GREY, INK, MID_BLUE, MUTED, ORANGE, PALE_BLUE, PALE_GREY, PAPER
from ..characters import one_line
from .company_template import Template
from .slide_text import fitted, height_of, unbroken


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def lengths(self) -> tuple[Length, Length, Length, Length]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)


@dataclass(frozen=True)
class Paragraph:
    text: str
    size: float
    colour: str = INK
    bold: bool = False
    space_before: float = 0

    def height(self, width: float) -> float:
        return self.space_before + height_of(self.text, self.size, width, self.bold)

    def within(self, width: float) -> "Paragraph":
        return replace(self, text=unbroken(self.text, self.size, width, self.bold))


SLIDE = Box(0, 0, 960, 540)
TITLE = Box(44, 22, 872, 60)
BODY = Box(44, 96, 872, 404)
# All but the title lies in here.
DRAWN_IN = Box(44, 86, 872, 434)
PLACES = {
    PP_PLACEHOLDER.TITLE: TITLE,
    PP_PLACEHOLDER.BODY: BODY,
    PP_PLACEHOLDER.FOOTER: Box(44, 506, 820, 26),
    PP_PLACEHOLDER.SLIDE_NUMBER: Box(876, 506, 40, 26),
}
ONE_LINE_SIZES, WRAPPED_SIZES = (28, 26, 24), (24, 22, 20, 18, 16, 14, 12)
# Shapes refer to the theme, so that a slide pasted into a company's deck takes its colours.
THEME = {
    "dk1": INK,
    "lt1": PAPER,
    "dk2": MUTED,
    "lt2": BAND,
    "accent1": BLUE,
    "accent2": ORANGE,
    "accent3": MID_BLUE,
    "accent4": PALE_BLUE,
    "accent5": GREY,
    "accent6": PALE_GREY,
}
_THEME_NAMES = {"dk1": "tx1", "lt1": "bg1", "dk2": "tx2", "lt2": "bg2"}
_THEME_COLOURS = {colour: MSO_THEME_COLOR.from_xml(_THEME_NAMES.get(slot, slot)) for slot, colour in THEME.items()}
PLAIN_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


class Deck:
    """A company's template, or python-pptx's own made 16:9 with the product's look. Titles start with `prefix`."""

    def __init__(self, title: str, footer: str, template: bytes | None = None) -> None:
        self.footer, self.prefix = footer, ""
        self._template = None if template is None else Template(template)
        self._file: Any = self._template.file if self._template else Presentation()
        if not self._template:
            self._restyle_theme()
            self._restyle_master()
        about = self._file.core_properties
        about.title, about.comments = one_line(title)[:255], ""
        about.author = about.last_modified_by = "What Matters"
        about.created = about.modified = datetime.now(UTC)

    def slide(self, title: str) -> Slide:
        template = self._template
        layout = template.layout if template else self._file.slide_layouts.get_by_name("Title Only")
        slide = self._file.slides.add_slide(layout)
        self._entitle(slide, self.prefix + title)
        for unused in [each for each in slide.placeholders if each != slide.shapes.title]:
            slide.shapes.element.remove(unused.element)
        # python-pptx leaves the footer and the slide number behind on the layout.
        for placeholder in layout.placeholders:
            if placeholder.placeholder_format.type in (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER):
                slide.shapes.element.append(deepcopy(placeholder.element))
        box = PLACES[PP_PLACEHOLDER.FOOTER]
        if template:
            # The company's own footer stays as it is.
            add_fitted(slide, box._replace(height=DRAWN_IN.bottom - box.top), self.footer, (10, 9, 8), MUTED)
        for placeholder in slide.placeholders:
            if placeholder.placeholder_format.type == PP_PLACEHOLDER.FOOTER and not template:
                # LibreOffice drops the master's style from a footer that has no place of its own.
                placeholder.left, placeholder.top, placeholder.width, placeholder.height = box.lengths()
                placeholder.text = fitted(self.footer, [10], box.width, box.height)[0]
        return slide

    def _entitle(self, slide: Any, title: str) -> None:
        box, scale = TITLE, 1.0
        if self._template:
            # Less the usual insets, and in the type that a slide of our size would take.
            scale, (*_, width, height) = min(1.0, self._template.room[2] / 720), self._template.title
            box = Box(0, 0, (width - 15) * 0.92 * self._template.type_size / scale, (height - 7) / scale)
        sizes = [size for size in ONE_LINE_SIZES if width_of(title, size, bold=True) < box.width]
        title, size = fitted(title, (*sizes, *WRAPPED_SIZES), box.width, box.height, bold=True)
        slide.shapes.title.text = unbroken(title, size, box.width, bold=True)
        if self._template or size != ONE_LINE_SIZES[0]:
            slide.shapes.title.text_frame.paragraphs[0].runs[0].font.size = Pt(round(size * scale))

    def to_bytes(self) -> bytes:
        if self._template:
            for slide in self._file.slides:
                self._template.move(slide, DRAWN_IN)
        file = BytesIO()
        self._file.save(file)
        return file.getvalue()

    def _restyle_theme(self) -> None:
        part = self._file.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme = part.blob.decode().replace('typeface="Calibri"', 'typeface="Arial"')
        for slot, colour in THEME.items():
            theme = re.sub(f"<a:{slot}>.*?</a:{slot}>", f'<a:{slot}><a:srgbClr val="{colour[1:]}"/></a:{slot}>', theme)
        part.blob = theme.encode()

    def _restyle_master(self) -> None:
        self._file.slide_width, self._file.slide_height = Pt(SLIDE.width), Pt(SLIDE.height)
        self._file.element.sldSz.attrib.pop("type", None)
        for layout in list(self._file.slide_layouts):
            if layout.name not in ("Title Only", "Title and Content"):
                self._file.slide_layouts.remove(layout)
        master = self._file.slide_master
        for owner in (master, *self._file.slide_layouts):
            for placeholder in list(owner.placeholders):
                if placeholder.placeholder_format.type == PP_PLACEHOLDER.DATE:
                    owner.shapes.element.remove(placeholder.element)
        for placeholder in master.placeholders:
            kind = placeholder.placeholder_format.type
            placeholder.left, placeholder.top, placeholder.width, placeholder.height = PLACES[kind].lengths()
            _without_margins(placeholder.text_frame)
            for level in placeholder.element.xpath(".//a:lstStyle/a:lvl1pPr"):
                level.set("algn", "l" if kind == PP_PLACEHOLDER.FOOTER else "r")
        for font in master.element.xpath(".//p:sp//a:lvl1pPr/a:defRPr"):
            font.set("sz", "1000")
            colour = font[0][0]
            colour.clear()
            colour.set("val", "tx2")
        master.element.xpath(".//p:titleStyle/a:lvl1pPr")[0].set("algn", "l")
        master.element.xpath(".//p:titleStyle//a:defRPr")[0].attrib.update({"sz": f"{ONE_LINE_SIZES[0]}00", "b": "1"})


def tint(target: Any, colour: str) -> None:
    """`target` is one of python-pptx's colour objects."""
    if colour in _THEME_COLOURS:
        target.theme_color = _THEME_COLOURS[colour]
    else:
        target.rgb = RGBColor.from_string(colour[1:].upper())


def paint(fill: Any, colour: str) -> None:
    fill.solid()
    tint(fill.fore_color, colour)


def set_font(font: Any, size: float, colour: str = INK, bold: bool = False) -> None:
    font.size, font.bold = Pt(size), bold
    tint(font.color, colour)


def write(frame: Any, paragraphs: Sequence[Paragraph], align: PP_ALIGN = PP_ALIGN.LEFT) -> None:
    for index, wanted in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        paragraph.alignment, paragraph.space_before = align, Pt(wanted.space_before if index else 0)
        run = paragraph.add_run()
        # An empty cell would take the default size, and stretch its row.
        run.text = one_line(wanted.text) or "\N{NO-BREAK SPACE}"
        set_font(run.font, wanted.size, wanted.colour, wanted.bold)


def add_text(
    slide: Slide,
    box: Box,
    paragraphs: Sequence[Paragraph],
    anchor: MSO_ANCHOR = MSO_ANCHOR.TOP,
    align: PP_ALIGN = PP_ALIGN.LEFT,
) -> None:
    frame = slide.shapes.add_textbox(*box.lengths()).text_frame
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, anchor
    _without_margins(frame)
    write(frame, [paragraph.within(box.width) for paragraph in paragraphs], align)


def add_fitted(
    slide: Slide,
    box: Box,
    text: str,
    sizes: Sequence[float],
    colour: str = INK,
    *,
    bold: bool = False,
    anchor: MSO_ANCHOR = MSO_ANCHOR.MIDDLE,
    align: PP_ALIGN = PP_ALIGN.LEFT,
) -> None:
    if text:
        text, size = fitted(text, sizes, box.width, box.height, bold)
        add_text(slide, box, [Paragraph(text, size, colour, bold)], anchor, align)


def add_band(slide: Slide, box: Box, colour: str) -> None:
    band = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *box.lengths())
    band.name = "Band"
    paint(band.fill, colour)
    band.line.fill.background()
    # Or the theme would give it a shadow.
    band.element.remove(band.element.xpath("p:style")[0])


def add_table(
    slide: Slide, name: str, left: float, top: float, widths: Sequence[float], heights: Sequence[float]
) -> Any:
    box = Box(left, top, sum(widths), sum(heights))
    frame = slide.shapes.add_table(len(heights), len(widths), *box.lengths())
    frame.name = name
    frame.element.xpath(".//a:tableStyleId")[0].text = PLAIN_TABLE_STYLE
    table: Any = frame.table
    table.horz_banding = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for row, height in zip(table.rows, heights, strict=True):
        row.height = Pt(height)
    return table


def fill_cell(
    cell: Any, paragraph: Paragraph, colour: str = PAPER, align: PP_ALIGN = PP_ALIGN.LEFT, margin: float = 0
) -> None:
    cell.margin_top = cell.margin_bottom = 0
    cell.margin_left = cell.margin_right = Pt(margin)
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE
    if colour != PAPER:
        paint(cell.fill, colour)
    write(cell.text_frame, [paragraph], align)


def _without_margins(frame: Any) -> None:
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
