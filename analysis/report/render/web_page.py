"""report.html: one interactive file that asks nothing of any host."""

import hashlib
from base64 import b64encode
from itertools import groupby
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from .. import colours
from ..blocks import Figure
from ..briefing import Briefing
from ..sections.contents import sections_of
from .characters import printable
from .page_template import DRAW, PAGE
from .plot_frame import FONT
from .plots import chart_of

# Pixels. Charts keep one width on screen and on paper, so their text wraps as it was measured.
WIDTH = 1140
# What fits on an A4 or Letter page under a heading, at the print scale.
PAGE_HEIGHT = 1310


def page_bytes(briefing: Briefing) -> bytes:
    (answer, *sections), scripts = sections_of(briefing, "html"), [get_plotlyjs(), DRAW]
    page = filled(
        PAGE, briefing=briefing, answer=answer, sections=sections, look=colours, font=FONT, width=WIDTH,
        drawn=_drawn,
        runs=lambda section: [(kind, list(run)) for kind, run in groupby(section.blocks, lambda block: block.kind)],
        allowed_scripts=Markup(" ".join(map(_digest, scripts))), scripts=list(map(Markup, scripts)),
    )  # fmt: skip
    return page.encode()


def filled(template: str, **values: Any) -> str:
    """Users' text stays text."""
    environment = Environment(
        autoescape=True, finalize=_shown, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template).render(values)


def _shown(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _drawn(figure: Figure, footer: str) -> dict[str, Any]:
    chart = chart_of(figure, footer)
    layout = {**chart.spec["layout"], "width": WIDTH if figure.wide else WIDTH // 2}
    spec = to_json_plotly({"name": chart.name, "data": chart.spec["data"], "layout": layout}, engine="json")
    # Without a "<", no name can end the script element that holds it.
    json, scale = Markup(printable(spec).replace("<", "\\u003c")), round(min(1, PAGE_HEIGHT / layout["height"]), 3)
    return {"title": chart.title, "json": json, "width": layout["width"], "height": layout["height"], "scale": scale}


def _digest(script: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
