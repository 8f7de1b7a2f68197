"""report.pptx: a short deck with native charts."""

from io import BytesIO

from pptx import Presentation

from ..briefing import Briefing
from .characters import one_line


def deck_bytes(briefing: Briefing) -> bytes:
    deck, file = Presentation(), BytesIO()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = one_line(briefing.headline)
    slide.placeholders[1].text = "\n".join(map(one_line, briefing.trust))
    deck.save(file)
    return file.getvalue()
