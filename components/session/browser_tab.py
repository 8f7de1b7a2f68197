"""Which workspace this tab has, and what the page needs the browser itself to do."""

from typing import Any
from uuid import uuid4

import streamlit as st

from .. import STATIC
from . import state, waiting
from .work_store import STORE
from .workspace import Workspace

TAB_SCRIPT = (STATIC / "tab.js").read_text(encoding="utf-8")
TYPING_SCRIPT = (STATIC / "typing.js").read_text(encoding="utf-8")


def attach_workspace() -> bool:
    """False while the tab has yet to say which of its browser's workspaces it had before a reload."""
    visitor, space = state.visitor(), st.session_state.get("workspace")
    if space and space.why_ended:
        _start_afresh(space.why_ended)
    elif space is None:
        remembered = st.session_state.get("tab", {}).get("remembered")
        if remembered is None and visitor and (STORE.with_work(visitor) or "sample" in st.query_params):
            _tab_script({"question": uuid4().hex})
            return False
        st.session_state.workspace = STORE.resume(visitor, remembered)
    space = state.workspace()
    space.worker = waiting.worker()
    # A cancelled job can still finish its last step.
    space.worker.after_job = lambda job: STORE.release(job.key[:1])
    STORE.keep(visitor, space)
    _tab_script({"name": space.name, "forgot": st.session_state.get("forgot")})
    return True


def forget() -> None:
    STORE.forget(state.visitor(), state.workspace())
    st.session_state.forgot = uuid4().hex


def answer_typing() -> None:
    """Drawn last, so that its answer tells the browser that all before it is up to date."""
    asked = st.session_state.get("typing", {}).get("asked")
    script = st.components.v2.component("typing", js=TYPING_SCRIPT, isolate_styles=False)
    script(key="typing", data={"answered": asked}, on_asked_change=lambda: None)


def _start_afresh(why: str) -> None:
    """Widgets and messages can hold names and values from the table."""
    forgot = st.session_state.get("forgot")
    st.session_state.clear()
    st.session_state.update(workspace=Workspace(), forgot=forgot, farewell=why)


def _tab_script(data: dict[str, Any]) -> None:
    script = st.components.v2.component("tab", js=TAB_SCRIPT, isolate_styles=False)
    script(key="tab", data=data, on_remembered_change=lambda: None)
