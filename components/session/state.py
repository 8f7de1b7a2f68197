"""This tab's study, and the one way to change it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.study.starting import validated
from whatmatters.analysis.study.study import Study

from ..server.middleware import COOKIE, TOKEN
from ..widgets.escaping import literal
from .work_store import STORE
from .workspace import Step, Work, Workspace


class Halt(Exception):
    """The page cannot go on, and has said why."""


class Problem(NamedTuple):
    """`place` names the control that it belongs beside. None is the top of the page.

    It ends with the next change, or once a page is drawn without its place. So a place can also name its cause.
    """

    message: str
    place: Hashable


def visitor() -> str | None:
    token = st.context.cookies.get(COOKIE)
    return token if isinstance(token, str) and TOKEN.fullmatch(token) else None


def workspace() -> Workspace:
    return st.session_state.workspace


def earlier_work() -> list[Work]:
    return STORE.within_reach(visitor(), workspace())


def current_work() -> Work:
    if (work := workspace().work) is None:
        raise Halt
    return work


def current_study() -> Study:
    return current_work().study


def open_work(work: Work, description: str, *, announce: bool = False) -> None:
    with _moving() as space:
        space.move_to(work, description, st.session_state.get("gesture"))
    if announce:
        tell(f"Done: {description}.")


def change(description: str, edit: Callable[[Study], Study], *, announce: bool = False, at: Hashable = None) -> bool:
    """Apply `edit` if the study that it gives can be used. Otherwise keep the old one, and say why `at` its control."""
    if (work := workspace().work) is None:
        return False
    try:
        study = validated(edit(work.study))
    except InputError as error:
        refuse(str(error), at)
        return False
    st.session_state.problem = None
    if study != work.study:
        open_work(replace(work, study=study, before_rereading=None), description, announce=announce)
    return True


def change_settings(description: str, **changes: Any) -> None:
    change(description, lambda study: study.changed(**changes))


@contextmanager
def gesture(name: Hashable) -> Iterator[None]:
    """Changes made under one name, one after another, are undone together."""
    st.session_state.gesture = name
    try:
        yield
    finally:
        st.session_state.gesture = None


def tell(sentence: str) -> None:
    """Add to what the page says of the last change."""
    st.session_state.announcement = " ".join(filter(None, [st.session_state.get("announcement"), sentence]))


def refuse(message: str, at: Hashable = None) -> None:
    st.session_state.update(problem=Problem(message, at), announcement=None)


def show_problem(place: Hashable, *, closable: bool = False) -> None:
    """`closable` is for a control that sprang back, as nothing is left to put right."""
    problem = st.session_state.get("problem")
    if problem and problem.place == place:
        st.error(literal(problem.message), icon=":material/error:")
        st.session_state.problem_shown = problem
        if closable:
            st.button("Close", icon=":material/close:", on_click=clear_messages, type="tertiary", key="close-problem")


def end_unshown_problem() -> None:
    if st.session_state.pop("problem_shown", None) is not st.session_state.get("problem"):
        st.session_state.problem = None


def clear_messages() -> None:
    st.session_state.update(problem=None, announcement=None, refused_upload=None)


def undo(step: Step) -> None:
    with _moving() as space:
        space.undo(step)


def redo(step: Step) -> None:
    with _moving() as space:
        space.redo(step)


@contextmanager
def _moving() -> Iterator[Workspace]:
    space = workspace()
    tables = space.fingerprints()
    yield space
    STORE.keep(visitor(), space)
    STORE.release(tables)
    st.session_state.stopped = False
    clear_messages()
