"""Step 7: the answer, how far to trust it, and the files to take away."""

import streamlit as st

from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.charts.answer import tier_chart
from whatmatters.analysis.report.evidence import evidence
from whatmatters.components import shell
from whatmatters.components.panels import explore_tabs, model_settings, report_actions, report_panels
from whatmatters.components.panels.finding_list import show_findings
from whatmatters.components.panels.presentation import present
from whatmatters.components.session import state, waiting
from whatmatters.components.widgets.chart_frame import draw
from whatmatters.components.widgets.escaping import aside, say

SECTIONS = {
    "Which way": report_panels.effects,
    "What to fix first": report_panels.priorities,
    "Further questions": explore_tabs.in_report,
    "Why not this column?": report_panels.why_not,
    "How far to trust it": report_panels.trust,
    "Compare two": report_panels.compare_two,
    "Second opinion": report_panels.other_models,
    "All the numbers": report_panels.numbers,
}


def current_briefing() -> Briefing:
    study = state.current_study()
    shown = waiting.quickest(evidence, study)
    if shown.preview:
        return Briefing(shown.study, shown.value, preview=True)
    # The user's own study: a saved one should still say "recommended".
    return Briefing(study, shown.value, answers=explore_tabs.answers_in_report(study))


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
    explore_tabs.unanswered(briefing)
draw(tier_chart(briefing), "tiers")
with st.container():
    for sentence in briefing.basis:
        aside(sentence)
    model_settings.offer_all_rows(page.study)
    report_panels.since_saved(briefing)
optional = {"What to fix first": briefing.priorities, "Further questions": briefing.answers}
sections = {name: show for name, show in SECTIONS.items() if optional.get(name, True)}
for tab, section in zip(st.tabs(list(sections), key="section", on_change="rerun"), sections.values(), strict=True):
    if tab.open:
        with tab:
            section(briefing)
