"""Step 6: the answer, how far to trust it, and the files to take away."""

import streamlit as st

from whatmatters.analysis.reporting.briefing import Briefing
from whatmatters.analysis.reporting.charts.answer import tier_chart
from whatmatters.analysis.reporting.evidence import evidence
from whatmatters.components import model_settings, report_actions, report_panels, shell, state, waiting
from whatmatters.components.chart_frame import draw
from whatmatters.components.findings import show_findings
from whatmatters.components.presentation import present
from whatmatters.components.text import aside, say

SECTIONS = {
    "Which way": report_panels.effects,
    "What to fix first": report_panels.priorities,
    "Why not this column?": report_panels.why_not,
    "How far to trust it": report_panels.trust,
    "Compare two": report_panels.compare_two,
    "Second opinion": report_panels.other_models,
    "All the numbers": report_panels.numbers,
}


def current_briefing() -> Briefing:
    study = state.current_study()
    shown = waiting.quickest(evidence, study)
    # The user's own study, where it can be: a saved one should still say "recommended".
    return Briefing(shown.study if shown.preview else study, shown.value, shown.preview)


if st.session_state.get("presenting") and state.workspace().work:
    present(current_briefing())
    raise state.Halt

page = shell.heading("What matters?")
briefing = current_briefing()
with page.actions:
    report_actions.toolbar(briefing)
with page.lead:
    say(briefing.skill_sentence)
with st.container():
    show_findings(briefing.warnings, "report", open_rows=1)
draw(tier_chart(briefing), "tiers")
with st.container():
    for sentence in briefing.basis:
        aside(sentence)
    model_settings.offer_all_rows(page.study)
    report_panels.since_saved(briefing)
sections = {name: show for name, show in SECTIONS.items() if briefing.priorities or show != report_panels.priorities}
for tab, section in zip(st.tabs(list(sections), key="section", on_change="rerun"), sections.values(), strict=True):
    if tab.open:
        with tab:
            section(briefing)
