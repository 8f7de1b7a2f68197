"""A company's PowerPoint file as the deck's base: its master, fonts and colours, and none of its slides."""

import re
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import CONTENT_TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE as LINK
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from ....errors import InputError
from ...colours import GRID, PALE_ORANGE

NO_TEMPLATE = "The template is not a PowerPoint file that can be used. Save it as .pptx or .potx, with no password."
MOST_BYTES = 300 * 2**20
MARGINS = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
# Each of these can hold the template's own slides, or their titles.
OF_ITS_SLIDES = (LINK.SLIDE, LINK.THUMBNAIL, LINK.EXTENDED_PROPERTIES, LINK.VIEW_PROPS, LINK.COMMENT_AUTHORS)
# Text is measured in Arial. A font that is not known to be as narrow is set smaller.
NARROW_FONTS, WIDE_FONT = re.compile("Arial$|Calibri|Helvetica|Aptos|Times|Liberation|Cambria|Roboto"), 0.87
# A company's further accents are other hues, where ours are paler. So each becomes a main colour, this opaque.
TINTS = {
    "tx2": ("tx1", 70),
    "bg2": ("tx1", 5),
    "accent3": ("accent1", 62),
    "accent4": ("accent1", 32),
    "accent5": ("tx1", 45),
    "accent6": ("tx1", 16),
    GRID[1:].upper(): ("tx1", 12),
    PALE_ORANGE[1:].upper(): ("accent2", 35),
}
Place = tuple[float, float, float, float]


class Template:
    """Slides are drawn as ever, and then `move`d into its `room`. A place is left, top, width and height, in points."""

    def __init__(self, data: bytes) -> None:
        try:
            self.file: Any = Presentation(_as_presentation(data))
            layouts = [layout for master in self.file.slide_masters for layout in master.slide_layouts]
            titled = [layout for layout in layouts if _of_kind(layout, PP_PLACEHOLDER.TITLE)]
            if not titled:
                raise InputError('The template has no layout with a title. Add one, such as "Title Only".')
            self.layout = min(titled, key=lambda each: (each.element.get("type") != "titleOnly", _contents(each)))
            self.title, self.room = self._places()
            theme = self.layout.slide_master.part.part_related_by(LINK.THEME).blob.decode()
            fonts = re.findall(r'Font>\s*<a:latin typeface="([^"]*)"', theme)
            self.type_size = 1.0 if all(map(NARROW_FONTS.match, fonts)) else WIDE_FONT
            self._drop_slides()
        except InputError:
            raise
        # The libraries raise many kinds of error for a damaged file.
        except Exception:
            raise InputError(NO_TEMPLATE) from None

    def _places(self) -> tuple[Place, Place]:
        """The room is under the title, and as wide and as deep as the master's text."""
        width, height = self.file.slide_width.pt, self.file.slide_height.pt
        title = _place(_of_kind(self.layout, PP_PLACEHOLDER.TITLE)[0])
        bodies = _of_kind(self.layout.slide_master, PP_PLACEHOLDER.BODY)
        left, top, across, down = _place(bodies[0]) if bodies else (0.05 * width, 0, 0.9 * width, 0.92 * height)
        start = title[1] + title[3] + 2
        if top + down - start < height / 2 or across < width / 2:
            raise InputError("The template leaves too little room under its titles. Give it a title at the top.")
        return title, (left, start, across, top + down - start)

    def _drop_slides(self) -> None:
        for listed in self.file.element.xpath("p:sldIdLst/* | p:custShowLst | p:extLst"):
            listed.getparent().remove(listed)
        package = self.file.part.package
        for owner in (package, *package.iter_parts()):
            links = owner._rels
            for key in [key for key, link in links.items() if link.reltype in OF_ITS_SLIDES]:
                links.pop(key)
                # Such as a button on the master that leads to a slide.
                for use in owner._element.xpath(f'.//*[@r:id="{key}"]') if hasattr(owner, "_element") else ():
                    use.getparent().remove(use)
        about = self.file.core_properties
        about.subject = about.keywords = ""

    def move(self, slide: Any, drawn_in: Place) -> None:
        across, down = self.room[2] / drawn_in[2], self.room[3] / drawn_in[3]
        for shape in (shape for shape in slide.shapes if not shape.is_placeholder):
            left, top, width, height = _place(shape)
            if getattr(shape, "has_table", False):
                for column in shape.table.columns:
                    column.width = int(column.width * across)
                for row in shape.table.rows:
                    row.height = int(row.height * down)
            shape.left = Pt(self.room[0] + (left - drawn_in[0]) * across)
            shape.top = Pt(self.room[1] + (top - drawn_in[1]) * down)
            shape.width, shape.height = Pt(width * across), Pt(height * down)
            drawing = shape.chart.element if getattr(shape, "has_chart", False) else shape.element
            _restyle(drawing, min(across, down) * self.type_size)


def _as_presentation(data: bytes) -> BytesIO:
    """A .potx differs only in the type that it declares. A file with macros is neither."""
    file, kinds = BytesIO(), (CONTENT_TYPE.PML_TEMPLATE_MAIN.encode(), CONTENT_TYPE.PML_PRESENTATION_MAIN.encode())
    with ZipFile(BytesIO(data)) as source, ZipFile(file, "w") as copy:
        if sum(entry.file_size for entry in source.infolist()) > MOST_BYTES:
            raise InputError("The template is too large. Save a copy without its slides, and use that.")
        declared = source.read("[Content_Types].xml").replace(*kinds)
        if kinds[1] not in declared:
            raise InputError(NO_TEMPLATE)
        for name in source.namelist():
            copy.writestr(name, declared if name == "[Content_Types].xml" else source.read(name))
    return file


def _of_kind(owner: Any, kind: PP_PLACEHOLDER) -> list[Any]:
    return [each for each in owner.placeholders if each.placeholder_format.type == kind]


def _contents(layout: Any) -> int:
    return sum(each.placeholder_format.type not in MARGINS for each in layout.placeholders)


def _place(shape: Any) -> Place:
    return shape.left.pt, shape.top.pt, shape.width.pt, shape.height.pt


def _restyle(drawing: Any, scale: float) -> None:
    for font in drawing.xpath(".//*[@sz]"):
        font.set("sz", str(max(100, int(int(font.get("sz")) * scale / 10) * 10)))
    for colour in drawing.xpath(".//a:solidFill/*"):
        if colour.get("val") in TINTS:
            slot, opacity = TINTS[colour.get("val")]
            tinted = f'<a:schemeClr {nsdecls("a")} val="{slot}"><a:alpha val="{opacity}000"/></a:schemeClr>'
            colour.getparent().replace(colour, parse_xml(tinted))
