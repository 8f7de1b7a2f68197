"""This tab's study, and the one way to change it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.study.starting import validated
from whatmatters.analysis.study.study import Study

from .server import COOKIE, TOKEN
from .shelf import SHELF, Desk, Work


class Halt(Exception):
    """The page cannot go on, and has said why."""


def visitor() -> str | None:
    token = st.context.cookies.get(COOKIE)
    return token if isinstance(token, str) and TOKEN.fullmatch(token) else None


def desk() -> Desk:
    if "desk" not in st.session_state:
        st.session_state.desk = SHELF.new_desk(visitor())
    return st.session_state.desk


def current_work() -> Work:
    if (work := desk().work) is None:
        raise Halt
    return work


def current_study() -> Study:
    return current_work().study


def open_work(work: Work, description: str, *, announce: bool = False) -> None:
    desk().move_to(work, description)
    SHELF.keep(visitor(), desk())
    st.session_state.update(stopped=False, problem=None, announcement=description if announce else None)


def change(description: str, edit: Callable[[Study], Study], *, announce: bool = False) -> bool:
    """Apply `edit` if the study that it gives can be used. Otherwise keep the old one, and say why."""
    if (work := desk().work) is None:
        return False
    try:
        study = validated(edit(work.study))
    except InputError as error:
        refuse(str(error))
        return False
    if study != work.study:
        open_work(replace(work, study=study), description, announce=announce)
    return True


def change_settings(description: str, **changes: Any) -> None:
    change(description, lambda study: study.changed(**changes))


def refuse(message: str) -> None:
    st.session_state.problem = message


def undo(step: tuple[str, Work]) -> None:
    desk().undo(step)
    st.session_state.update(stopped=False, problem=None, announcement=None)


def forget() -> None:
    desk().clear()
    SHELF.forget(visitor())
    if worker := st.session_state.get("worker"):
        worker.follow([])
    st.session_state.clear()
