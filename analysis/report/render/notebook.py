"""A report in a notebook.

Its output is plain markup with no script, so it stays a few kilobytes and shows wherever a saved notebook is read.
"""

from itertools import groupby

from plotly.graph_objects import Figure

from .. import colours
from ..blocks import Bars
from ..briefing import Briefing
from ..sections.contents import sections_of
from .plot_frame import FONT
from .plots import chart_of
from .web_page import filled

# Styles are inline, as notebooks drop a style element from an output that they do not trust.
CARD = """\
<div style="max-width: 860px; padding: 14px 18px; border-top: 4px solid {{ look.BLUE }}; \
background-color: {{ look.PAPER }}; color: {{ look.INK }}; font-family: {{ font }}; font-size: 14px; line-height: 1.4">
<div style="font-size: 20px; font-weight: bold">{{ text(briefing.headline) }}</div>
<div style="margin: 4px 0 10px">{{ text(briefing.overall_claim.text) }} {{ text(briefing.skill_sentence) }}</div>
{% for finding in briefing.warnings %}
<div style="margin: 6px 0; padding: 4px 10px; border-left: 4px solid {{ look.ORANGE }}; \
background-color: {{ look.BAND }}"><b>{{ text(finding.title) }}.</b> {{ text(finding.message) }}</div>
{% endfor %}
<div style="font-weight: bold; margin-top: 10px">{{ text(bars.title) }}</div>
{% for group, rows in groups %}
<div style="margin: 4px 0; padding: 4px 10px; background-color: {{ look.BAND }}">
{% for row, mark in rows %}
<div title="{{ mark.hover }}" style="margin: 3px 0">
<div style="{{ cell }} 14%"><b>{{ group if loop.first else "" }}</b></div>\
<div style="{{ cell }} 33%; text-align: right; overflow-wrap: anywhere">{{ text(row.name) }}
<div style="font-size: 11px; color: {{ look.MUTED }}">\
{{ text([row.detail, mark.text] | select | join(" · ")) }}</div></div>\
<div style="{{ cell }} 9%; text-align: center"><b>{{ row.figures[0] }}</b></div>\
<div style="{{ cell }} 43%">
<div style="{{ between(mark.start, mark.end) }} height: 16px; box-sizing: border-box; \
border: 1px solid {{ mark.colour }}; background-color: {{ look.PAPER if mark.hollow else mark.colour }}"></div>
<div style="{{ between(mark.low, mark.high) }} height: 1px; margin-top: 2px; background-color: {{ look.INK }}"></div>
</div></div>
{% endfor %}
</div>
{% endfor %}
<div style="font-size: 12px; color: {{ look.MUTED }}">{{ text(bars.axis) }}. {{ text(bars.key) }}</div>
<ul>{% for sentence in sentences %}<li>{{ text(sentence) }}</li>{% endfor %}</ul>
<div style="font-size: 12px; color: {{ look.MUTED }}">{{ text(briefing.footer) }}. \
<code>.save(folder)</code> writes the deck, and <code>.figures()</code> has every chart.</div>
</div>
"""
# MathJax would set what lies between two dollar signs as a formula, but not across elements.
AS_TEXT = """\
{% macro text(words) %}{% for part in words.split("$") %}\
<span class="tex2jax_ignore mathjax_ignore">{{ "" if loop.first else "$" }}{{ part }}</span>\
{% endfor %}{% endmacro %}
"""


def notebook_html(briefing: Briefing) -> str:
    answer, *others = sections_of(briefing, "present")
    bars = answer.figures[0]
    assert isinstance(bars, Bars)
    low, high = bars.reach

    def between(one: float, other: float) -> str:
        start, width = (min(one, other) - low) / (high - low), abs(other - one) / (high - low)
        return f"margin-left: {start:.1%}; width: {width:.1%};"

    curves, shown = briefing.curves_by_driver, [v.name for v in briefing.shown if v in briefing.leading]
    sentences = [curves[name].sentence for name in shown if name in curves]
    rows = zip(bars.rows, bars.panels[0].marks, strict=True)
    return filled(
        AS_TEXT + CARD, briefing=briefing, bars=bars, between=between, look=colours, font=FONT,
        groups=[(group, list(run)) for group, run in groupby(rows, lambda pair: pair[0].group)],
        cell="display: inline-block; vertical-align: middle; width:",
        sentences=[*sentences, *(each.lead for each in others if each.lead)],
    )  # fmt: skip


def plotly_figures(briefing: Briefing) -> dict[str, Figure]:
    figures: dict[str, Figure] = {}
    for section in sections_of(briefing, "html"):
        for figure in section.figures:
            # Two columns' names can give one stem.
            name = figure.name + f"-{len(figures)}" * (figure.name in figures)
            figures[name] = Figure(chart_of(figure, section.footer).spec)
    return figures
