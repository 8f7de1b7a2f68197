"""The report as 16:9 slides in the browser."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from whatmatters.analysis.reporting.briefing import Briefing
from whatmatters.analysis.reporting.charts.answer import direction_chart, tier_chart
from whatmatters.analysis.reporting.charts.look import Chart

from .chart_frame import plot
from .text import bullets

SLIDE_DRIVERS = 8
SLIDES_SCRIPT = Path(__file__).with_name("slides.js").read_text(encoding="utf-8")


def present(briefing: Briefing) -> None:
    drivers = min(briefing.study.settings.drivers, SLIDE_DRIVERS)
    briefing = replace(briefing, study=briefing.study.changed(drivers=drivers))
    st.button("Leave", key="leave", shortcut="Esc", on_click=lambda: st.session_state.update(presenting=False))
    _chart_slide(tier_chart(briefing).enlarged(1.35), "tiers")
    for index, curve in enumerate(briefing.curves):
        _chart_slide(direction_chart(curve, briefing.footer).enlarged(1.7), str(index))
    with st.container(key="slide-trust"):
        st.header("How far to trust it", anchor=False)
        bullets([*briefing.trust, *(f"Caution: {finding.title}." for finding in briefing.warnings[:4])])
    number = '<span class="wm-slide-number"></span>'
    slides = st.components.v2.component("slides", html=number, js=SLIDES_SCRIPT, isolate_styles=False)
    slides(key="slides", data=len(briefing.curves) + 2)


def _chart_slide(chart: Chart, key: str) -> None:
    with st.container(key=f"slide-{key}"):
        plot(chart, f"shown-{key}", slide=True)
