"""Step 6: the questions that follow a ranking."""

import streamlit as st

from whatmatters.analysis.report.sections.further import QUESTIONS
from whatmatters.components import shell
from whatmatters.components.panels import explore_change, explore_lever, explore_tabs, explore_who
from whatmatters.components.session import waiting

TABS = {
    QUESTIONS["segments"]: explore_tabs.segments,
    QUESTIONS["interactions"]: explore_tabs.interactions,
    QUESTIONS["short_list"]: explore_tabs.short_list,
    QUESTIONS["change"]: explore_change.change,
    QUESTIONS["who"]: explore_who.who,
    QUESTIONS["lever"]: explore_lever.what_if,
}

page = shell.heading("What else is there to know?")
if (topic := st.query_params.pop("about", None)) in QUESTIONS:
    st.session_state.question = QUESTIONS["who" if topic == "score_check" else topic]
for tab, answer in zip(st.tabs(list(TABS), key="question", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            answer(page.study)
waiting.prefetch_report(page.study)
