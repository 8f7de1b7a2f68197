"""What surrounds every page: the style, the heading, the study in view, and failures."""

import html
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.modelling.leaf_size import recommended_leaf
from whatmatters.analysis.modelling.learners import learner_of
from whatmatters.analysis.running.jobs import explain
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import count, shorten

from . import STATIC
from .panels import opening
from .panels.finding_list import finding_rows
from .panels.fitted_panels import open_handed_work
from .session import browser_tab, callbacks, state, waiting
from .session.work_store import STORE
from .session.workspace import Step
from .widgets.escaping import literal

ICON = STATIC / "icon.svg"
STEPS = ("Data", "Model", "Importance", "Correlation", "Groups", "Explore", "Report")
PAGES = {title: Path(__file__).parents[1] / "pages" / f"{title.lower()}.py" for title in STEPS}
STYLE = (STATIC / "style.css").read_text(encoding="utf-8")


def run(page: StreamlitPage) -> None:
    st.logo(str(STATIC / "logo.svg"))
    with st.container(key="offstage"):
        st.html(f"<style>{STYLE}</style>")
        if not browser_tab.attach_workspace():
            return
        last_place = st.container()
    if st.session_state.get("page") != page.title:
        st.session_state.update(page=page.title, stopped=False, presenting=False, box_frame=None)
        state.clear_messages()
    callbacks.run_missed()
    opening.open_linked_sample()
    open_handed_work()
    shown = state.workspace().work
    waiting.begin()
    in_view = st.container(key="in-view").empty()
    _show_study(in_view)
    try:
        with st.container(key=f"page-{page.title.lower()}"):
            page.run()
    except state.Halt:
        pass
    except Exception as error:
        show_failure(error)
    state.end_unshown_problem()
    # Again, since the page may have found the recommended leaf size.
    _show_study(in_view)
    waiting.finish()
    with last_place:
        browser_tab.answer_typing()
    if shown:
        # Another tab may have had the table forgotten while this page was being drawn.
        STORE.release(shown.fingerprints)


def show_failure(error: Exception) -> bool:
    st.error(literal(explain(error)), icon=":material/error:")
    return True


class Page(NamedTuple):
    """The study, and the places for the page's leading sentence and its own buttons."""

    study: Study
    lead: DeltaGenerator
    actions: DeltaGenerator


def heading(question: str) -> Page:
    if state.workspace().work is None:
        st.title(question, anchor=False)
        show_messages()
        st.write("No table is open yet. Upload one on the Data page, or try a sample.")
        st.page_link(PAGES["Data"], label="Go to Data", icon=":material/upload:")
        opening.sample_cards()
        raise state.Halt
    study = state.current_study()
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.title(question, anchor=False, width="stretch")
            _step_button("Undo", state.workspace().undo_steps, state.undo)
            _step_button("Redo", state.workspace().redo_steps, state.redo)
            actions = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")
            if st.session_state.page != STEPS[-1]:
                with actions:
                    _warnings_and_next(study)
        lead = st.container(key="lead")
    show_messages()
    return Page(study, lead, actions)


def show_messages() -> None:
    """What has no control of its own to stand beside. It stays in view as the page scrolls."""
    space, said = state.workspace(), st.session_state.get("announcement")
    # Always there, so that a message does not move what follows to a new place in the tree.
    with st.container(key="messages", horizontal=True, vertical_alignment="center", wrap=False):
        state.show_problem(None, closable=True)
        if space.work is None:
            if farewell := st.session_state.get("farewell"):
                st.info(farewell)
        elif said:
            st.markdown(f":green[:material/check_circle:] {literal(said)}", width="stretch")
            if space.undo_steps:
                st.button("Undo this", on_click=state.undo, args=space.undo_steps[-1:], type="tertiary")
            st.button("Close", on_click=state.clear_messages, type="tertiary", key="close-message")


def _step_button(label: str, steps: list[Step], take: Callable[[Step], None]) -> None:
    st.button(
        label,
        icon=f":material/{label.lower()}:",
        type="tertiary",
        key=label.lower(),
        on_click=take,
        args=steps[-1:],
        disabled=not steps,
        help=literal(f"{label}: {steps[-1].description}") if steps else None,
    )


def _warnings_and_next(study: Study) -> None:
    page = st.session_state.page
    findings = table_findings.ready(study)
    if findings is None:
        waiting.prefetch([table_findings.job(study)], redraw=True)
    if page != "Data" and (warnings := [finding for finding in findings or () if finding.severity == "warning"]):
        with st.popover(f":orange[:material/warning:] {count(len(warnings), 'warning')}"):
            finding_rows(warnings, "heading")
    following = STEPS[STEPS.index(page) + 1]
    with st.container(key="next", width="content"):
        st.page_link(
            PAGES[following], label=f"Next: {following}", icon=":material/arrow_forward:", icon_position="right"
        )


def _show_study(place: DeltaGenerator) -> None:
    if (work := state.workspace().work) is None:
        return
    study = work.study
    leaf = study.settings.min_samples_leaf or recommended_leaf.ready(study)
    parts = {
        "Table": shorten(study.table.name, 22),
        "Target": shorten(study.settings.target, 18),
        **({"Leaf size": leaf or "auto"} if learner_of(study.settings.model_in_use).has_leaves else {}),
        **({"Model": shorten(study.settings.fitted.name, 18)} if study.settings.fitted else {}),
    }
    spans = (f"<span>{label} <b>{html.escape(str(value))}</b></span>" for label, value in parts.items())
    place.html(f'<div class="wm-study">{"".join(spans)}</div>')
