"""The form that queries a database server, and who is allowed to name one."""

import os

import streamlit as st

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import ReadOptions, Table
from whatmatters.analysis.tables.databases.addresses import name_and_url

from ..session import state
from ..widgets.cluster_box import is_shared
from .opening import DATABASE_FORM, open_upload
from .uploads import Upload

DATABASE_VARIABLE = "WHATMATTERS_DATABASE"


def is_about_a_query() -> bool:
    """Whether the open table came from a server, or a study waits for a query's rows."""
    saved = state.workspace().waiting_study
    return _queried() is not None or bool(saved and saved.reading.query)


def _queried() -> Table | None:
    work = state.workspace().work
    return work.study.table if work and work.study.table.used.query and not work.study.table.sheets else None


def database_form() -> None:
    """A URL makes the server connect somewhere, so on a shared one only its owner names it."""
    owners = os.environ.get(DATABASE_VARIABLE)
    if is_shared() and not owners:
        return
    space = state.workspace()
    table = space.work and space.work.study.table
    queried, saved = _queried(), space.waiting_study
    reading = saved.reading if saved and saved.reading.query else queried.requested if queried else ReadOptions()
    # A new key folds it away once its table is open.
    fold = st.expander("Query a database", type="compact", key=f"database-{table and table.fingerprint}")
    with fold, st.form("database", border=False):
        if owners:
            st.caption("The query runs on the database that this server was started with.")
            url, password = owners, ""
        else:
            login = st.container(horizontal=True)
            url = login.text_input(
                "URL", placeholder="postgresql://user@host:5432/database", key="database-url", autocomplete="off",
                persist_state="session", help="Upload a SQLite file as you would any other table.", width=520,
            )  # fmt: skip
            password = login.text_input(
                "Password", type="password", key="database-password", autocomplete="off", persist_state="session",
                help="It is in no study, script or export.", width=380,
            )  # fmt: skip
        sql = st.text_area("Query", reading.query or "", placeholder="SELECT * FROM customers ORDER BY id")
        state.show_problem(DATABASE_FORM)
        if not st.form_submit_button("Run the query"):
            return
    try:
        name, url = name_and_url(url, password)
        upload = Upload(name, b"", ReadOptions(**{**vars(reading), "query": sql}), url)
    except InputError as error:
        state.refuse(str(error), DATABASE_FORM)
    else:
        open_upload(upload, again=queried is not None and queried.name == name)
    st.rerun()
