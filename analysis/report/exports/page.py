"""report.html: one interactive file that asks nothing of any host."""

import hashlib
from base64 import b64encode
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from .. import appendix, tabulation
from ..briefing import Briefing
from ..charts import look
from ..charts.answer import tier_chart
from ..charts.collinearity import association_heatmap
from ..charts.effects import effect_chart, priorities_chart
from ..charts.model import train_test_boxes
from ..explore.charts import charts_of
from ..wording import association_footer
from .characters import printable
from .page_template import DRAW, PAGE

# Pixels. Charts keep one width on screen and on paper, so their text wraps as it was measured.
WIDTH = 1140
# What fits on an A4 or Letter page under a heading, at the print scale.
PAGE_HEIGHT = 1310
MOST_BOXES = 15


def page_bytes(briefing: Briefing) -> bytes:
    assessed, (related, order), footer = appendix.train_and_test(briefing), appendix.heatmap(briefing), briefing.footer
    working = [train_test_boxes(assessed, assessed.strongest(MOST_BOXES), footer)]
    if len(order) > 1:
        working.append(association_heatmap(related, order, association_footer(briefing.study, related)))
    study, scripts = briefing.study, [get_plotlyjs(), DRAW]
    environment = Environment(
        autoescape=True, finalize=_shown, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(PAGE).render(
        briefing=briefing,
        look=look,
        width=WIDTH,
        tiers=_figure(tier_chart(briefing, title=f"The drivers of {briefing.target}, by tier"), WIDTH),
        priorities=briefing.priorities and _figure(priorities_chart(briefing.priorities, footer), WIDTH),
        effects=[_figure(effect_chart(curve, footer), WIDTH // 2) for curve in briefing.curves],
        answers=[
            (section, [_figure(chart, WIDTH if wide else WIDTH // 2) for chart, wide in charts_of(study, section)])
            for section in briefing.sections
        ],
        appendix=[_figure(chart, WIDTH) for chart in working],
        ranking=tabulation.as_text(tabulation.ranking_table(briefing)).itertuples(index=False),
        ranking_key=tabulation.ranking_key(briefing),
        settings=tabulation.settings_text(briefing),
        allowed_scripts=Markup(" ".join(_digest(script) for script in scripts)),
        scripts=[Markup(script) for script in scripts],
    )
    return page.encode()


def _shown(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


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
