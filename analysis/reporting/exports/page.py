"""report.html: one interactive file that asks nothing of any host."""

import hashlib
from base64 import b64encode
from dataclasses import replace
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from ...text import number, percent, shorten
from ..briefing import TIER_RULE, Briefing
from ..charts import look
from ..charts.answer import direction_chart, tier_chart
from ..charts.collinearity import association_heatmap
from ..charts.model import train_test_boxes
from ..wording import association_footer
from .characters import printable
from .page_template import DRAW, PAGE

# Pixels. Charts keep one width on screen and on paper, so their text wraps as it was measured.
WIDTH = 1000
# What fits on an A4 or Letter page under a heading, at the print scale.
PAGE_HEIGHT = 1150
MOST_BOXES = 15


def page_bytes(briefing: Briefing) -> bytes:
    assessed, order = briefing.evidence.assessed, briefing.evidence.heatmap_order
    boxes = assessed.strongest(MOST_BOXES)
    footer = briefing.footer
    some = f". The {MOST_BOXES} strongest columns" if len(boxes) < len(assessed.order) else ""
    appendix = [train_test_boxes(assessed, boxes, footer + some)]
    if len(order) > 1:
        related = briefing.association
        appendix.append(association_heatmap(related, order, association_footer(briefing.study, related)))
    scripts = [get_plotlyjs(), DRAW]
    environment = Environment(
        autoescape=True, finalize=_shown, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": number, "percent": percent}
    page = environment.from_string(PAGE).render(
        briefing=briefing,
        look=look,
        width=WIDTH,
        tier_rule=TIER_RULE,
        tiers=_figure(_retitled(tier_chart(briefing), f"The drivers of {shorten(briefing.target)}, by tier"), WIDTH),
        directions=[_figure(direction_chart(curve, footer), WIDTH // 2) for curve in briefing.curves],
        appendix=[_figure(chart, WIDTH) for chart in appendix],
        ranking=briefing.ranking_table().itertuples(index=False),
        allowed_scripts=Markup(" ".join(_digest(script) for script in scripts)),
        scripts=[Markup(script) for script in scripts],
    )
    return page.encode()


def _shown(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _retitled(chart: look.Chart, title: str) -> look.Chart:
    """The headline already stands above the chart."""
    layout = chart.spec["layout"]
    layout = {**layout, "title": {**layout["title"], "text": look.plain(title)}}
    return replace(chart, title=title, spec={**chart.spec, "layout": layout})


def _figure(chart: look.Chart, width: int) -> dict[str, Any]:
    layout = {**chart.spec["layout"], "width": width}
    spec = to_json_plotly({"name": chart.name, "data": chart.spec["data"], "layout": layout}, engine="json")
    return {
        "title": chart.title,
        # Without a "<", no name can end the script element that holds it.
        "json": Markup(printable(spec).replace("<", "\\u003c")),
        "width": width,
        "height": layout["height"],
        "print_scale": round(min(1, PAGE_HEIGHT / layout["height"]), 3),
    }


def _digest(script: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
