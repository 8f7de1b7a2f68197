"""Step 7: the answer, how far to trust it, and the files to take away."""

import streamlit as st

from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.evidence import evidence
from whatmatters.analysis.report.sections import which_way
from whatmatters.analysis.report.sections.contents import sections_of
from whatmatters.components import shell
from whatmatters.components.panels import explore_tabs, model_settings, report_actions, report_panels
from whatmatters.components.panels.finding_list import show_findings
from whatmatters.components.panels.fitted_panels import ask_for_saved_model
from whatmatters.components.panels.presentation import present
from whatmatters.components.panels.section_view import show_section
from whatmatters.components.session import state, waiting
from whatmatters.components.widgets.escaping import say

TOOLS = {"Compare two": report_panels.compare_two, "Second opinion": report_panels.other_models}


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
    say(f"{briefing.overall_claim.text} {briefing.skill_sentence}")
with st.container():
    ask_for_saved_model(page.study)
    show_findings(briefing.warnings, "report", open_rows=1)
    explore_tabs.unanswered(briefing)
answer, *sections = sections_of(briefing, "page")
with st.container():
    show_section(answer.led(), "tiers")
with st.container():
    model_settings.offer_all_rows(page.study)
    report_panels.since_saved(briefing)
main, appendix = ([each.tab or each.title for each in sections if each.appendix == last] for last in (False, True))
names = list(dict.fromkeys([*main, *TOOLS, *appendix]))
for name, tab in zip(names, st.tabs(names, key="section", on_change="rerun"), strict=True):
    if tab.open:
        with tab:
            if name in TOOLS:
                TOOLS[name](briefing)
            for section in (each for each in sections if name == (each.tab or each.title)):
                if not section.title.startswith(name):
                    st.subheader(section.title, anchor=False)
                show_section(section)
            if name == which_way.TAB:
                report_panels.look_up_effects(briefing)
