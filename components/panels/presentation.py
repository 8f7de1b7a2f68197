"""The report as 16:9 slides in the browser."""

from itertools import chain, repeat
from math import ceil

import streamlit as st

from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.charts.answer import tier_chart
from whatmatters.analysis.report.charts.effects import effect_chart, priorities_chart
from whatmatters.analysis.report.charts.look import Chart
from whatmatters.analysis.report.explore.charts import slide_charts

from .. import STATIC
from ..widgets.chart_frame import plot
from ..widgets.escaping import bullets

SLIDE_BARS = 9
SLIDES_SCRIPT = (STATIC / "slides.js").read_text(encoding="utf-8")


def present(briefing: Briefing) -> None:
    st.button("Leave", key="leave", shortcut="Esc", on_click=lambda: st.session_state.update(presenting=False))
    charts = _charts(briefing)
    for index, chart in enumerate(charts):
        key = str(index) if index else "tiers"
        with st.container(key=f"slide-{key}"):
            plot(chart, f"shown-{key}", slide=True)
    with st.container(key="slide-trust"):
        st.header("How far to trust it", anchor=False)
        bullets([*briefing.trust, *(f"Caution: {finding.title}." for finding in briefing.warnings[:4])])
    number = '<span class="wm-slide-number"></span>'
    slides = st.components.v2.component("slides", html=number, js=SLIDES_SCRIPT, isolate_styles=False)
    slides(key="slides", data=len(charts) + 1)


def _charts(briefing: Briefing) -> list[Chart]:
    """A long ranking goes on over further slides."""
    bars, footer = briefing.bars, briefing.footer
    each = ceil(len(bars) / ceil(len(bars) / SLIDE_BARS))
    titles = chain([""], repeat(f"More drivers of {briefing.target}"))
    parts = zip((bars[start : start + each] for start in range(0, len(bars), each)), titles, strict=False)
    return [
        *(tier_chart(briefing, part, title).enlarged(1.3) for part, title in parts),
        *([priorities_chart(briefing.priorities, footer).enlarged(1.35)] if briefing.priorities else []),
        *(effect_chart(curve, footer).enlarged(1.5) for curve in briefing.curves),
        *(chart.enlarged(1.3) for section in briefing.sections for chart in slide_charts(briefing.study, section)),
    ]
