"""What surrounds every page: the style, the heading, the study in view, and failures."""

import html
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.modelling.leaf_size import recommended_leaf
from whatmatters.analysis.running.jobs import explain
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import count, shorten

from . import opening, state, waiting, watches
from .findings import finding_rows
from .shelf import SHELF
from .text import literal

HERE = Path(__file__).parent
ICON = HERE / "icon.svg"
STEPS = ("Data", "Model", "Importance", "Correlation", "Groups", "Report")
PAGES = {title: HERE.parent / "pages" / f"{title.lower()}.py" for title in STEPS}
STYLE = (HERE / "style.css").read_text(encoding="utf-8")


def run(page: StreamlitPage) -> None:
    st.logo(str(HERE / "logo.svg"))
    with st.container(key="offstage"):
        st.html(f"<style>{STYLE}</style>")
    if st.session_state.get("page") != page.title:
        st.session_state.update(page=page.title, stopped=False, announcement=None, problem=None, box_frame=None)
        st.session_state.presenting = False
    watches.catch_up()
    opening.open_linked_sample()
    SHELF.keep(state.visitor(), state.desk())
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
    # Again, since the page may have found the recommended leaf size.
    _show_study(in_view)
    waiting.finish()


def show_failure(error: Exception) -> bool:
    st.error(literal(explain(error)), icon=":material/error:")
    return True


class Page(NamedTuple):
    """The study, and the places for the page's leading sentence and its own buttons."""

    study: Study
    lead: DeltaGenerator
    actions: DeltaGenerator


def heading(question: str) -> Page:
    if state.desk().work is None:
        st.title(question, anchor=False)
        st.write("No table is open yet. Upload one on the Data page, or try a sample.")
        st.page_link(PAGES["Data"], label="Go to Data", icon=":material/upload:")
        opening.sample_cards()
        raise state.Halt
    study = state.current_study()
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.title(question, anchor=False, width="stretch")
            _undo_button()
            actions = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")
            if st.session_state.page != STEPS[-1]:
                with actions:
                    _warnings_and_next(study)
        lead = st.container(key="lead")
    show_messages()
    return Page(study, lead, actions)


def show_messages() -> None:
    # Always there, so that a message does not move what follows to a new place in the tree.
    with st.container(key="messages"):
        if problem := st.session_state.get("problem"):
            st.error(literal(problem), icon=":material/error:")
        elif done := st.session_state.get("announcement"):
            way_back = " Undo is at the top." if state.desk().history else ""
            st.markdown(f":green[:material/check_circle:] Done: {literal(done)}.{way_back}")


def _undo_button() -> None:
    history = state.desk().history
    st.button(
        "Undo",
        icon=":material/undo:",
        type="tertiary",
        key="undo",
        on_click=state.undo,
        args=history[-1:],
        disabled=not history,
        help=literal(f"Undo: {history[-1][0]}") if history else None,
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
    if (work := state.desk().work) is None:
        return
    study = work.study
    leaf = study.settings.min_samples_leaf or recommended_leaf.ready(study)
    parts = {
        "Table": shorten(study.table.name, 22),
        "Target": shorten(study.settings.target, 18),
        "Leaf size": leaf or "auto",
    }
    spans = (f"<span>{label} <b>{html.escape(str(value))}</b></span>" for label, value in parts.items())
    place.html(f'<div class="wm-study">{"".join(spans)}</div>')
