"""A user's own fitted model: giving it, asking for it again, and setting it aside."""

import re
from dataclasses import replace

import streamlit as st

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.modelling.adapters import from_file
from whatmatters.analysis.study.own_model.with_model import with_model_and_its_target
from whatmatters.analysis.study.starting import validated
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import shorten

from ..session import handed_over, state
from ..widgets.escaping import literal

# LightGBM's text and JSON, XGBoost's JSON, and a pickle.
MODEL_START = re.compile(rb'(\xef\xbb\xbf)?\s*(tree\r?\nversion=|\{\s*"name"\s*:\s*"tree",|\{\s*"learner"\s*:\s*\{)')
PICKLE_START = re.compile(rb"\x80[\x02-\x05]")


def is_model_file(data: bytes) -> bool:
    """For the uploader of tables. With no table open, a pickle is more likely to be one."""
    return bool(MODEL_START.match(data) or (state.workspace().work and PICKLE_START.match(data)))


def open_model(name: str, data: bytes, uploader: str) -> None:
    """A failure leaves the study as it was."""
    if (work := state.workspace().work) is None:
        state.refuse(f"{shorten(name, 60)} is a model. Upload the table of its test rows first, then it.", uploader)
        return
    try:
        with st.spinner("Reading the model"):
            study = validated(with_model_and_its_target(work.study, from_file(data, name)))
    except InputError as error:
        state.refuse(f"{shorten(name, 60)} could not be used. {error} Your current study is unchanged.", uploader)
        return
    state.open_work(replace(work, study=study, before_rereading=None), f"opening the model {shorten(name)}")
    state.tell(f"Every page now explains {shorten(name)} as it is, as a model of {shorten(study.settings.target)}.")


def ask_for_saved_model(study: Study) -> None:
    saved = state.current_work().saved
    if saved and saved.settings.fitted and not study.settings.fitted:
        st.warning(
            literal(
                f"The saved study explains the model {saved.settings.fitted}, and holds only its name. Upload that "
                "file on the Data page, or give the model to open_dashboard(). Until then, you see our own model."
            ),
            icon=":material/upload_file:",
        )


def set_model_aside() -> None:
    work = state.current_work()
    saved = None if work.saved and work.saved.settings.fitted else work.saved
    try:
        study = validated(work.study.changed(fitted=None))
    except InputError as error:
        state.refuse(str(error))
        return
    state.open_work(replace(work, study=study, saved=saved), "setting your model aside", announce=True)


def open_handed_work() -> None:
    """By its link, or in a tab that starts with nothing. The link is used up, so a reload keeps the user's work."""
    handed_over.give_main_back()
    latest, token = handed_over.LATEST, st.query_params.pop(handed_over.PARAMETER, None)
    is_fresh = not st.session_state.get("started") and "farewell" not in st.session_state
    st.session_state.started = True
    if latest.work and (token == latest.token or (is_fresh and state.workspace().work is None)):
        state.open_work(latest.work, "opening the table from Python")
