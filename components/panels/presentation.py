"""The report as 16:9 slides in the browser."""

from collections.abc import Iterator

import streamlit as st

from whatmatters.analysis.report.blocks import Section
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.render.plot_frame import Chart
from whatmatters.analysis.report.render.plots import chart_of
from whatmatters.analysis.report.sections.contents import sections_of, sharing_slides

from .. import STATIC
from ..widgets.chart_frame import plot
from ..widgets.escaping import bullets, literal

SLIDE_BARS = 9
SLIDES_SCRIPT = (STATIC / "slides.js").read_text(encoding="utf-8")


def present(briefing: Briefing) -> None:
    st.button("Leave", key="leave", shortcut="Esc", on_click=lambda: st.session_state.update(presenting=False))
    slides = list(slides_of(briefing))
    for index, slide in enumerate(slides):
        key = str(index) if index else "tiers"
        if isinstance(slide, Chart):
            with st.container(key=f"slide-{key}"):
                plot(slide, f"shown-{key}", slide=True)
        else:
            with st.container(key=f"slide-words-{key}"):
                st.header(literal(slide.gist or slide.title), anchor=False)
                bullets([block.text for block in slide.statements()])
    number = '<span class="wm-slide-number"></span>'
    counter = st.components.v2.component("slides", html=number, js=SLIDES_SCRIPT, isolate_styles=False)
    counter(key="slides", data=len(slides))


def slides_of(briefing: Briefing) -> Iterator[Chart | Section]:
    """Each figure, and each section that has none. A long ranking goes on over further slides."""
    for section in sharing_slides(sections_of(briefing, "present")):
        if not section.figures:
            yield section
        for part in (part for figure in section.led().figures for part in figure.parts(SLIDE_BARS)):
            yield chart_of(part, section.footer).enlarged(1.3 if part.wide else 1.5)
