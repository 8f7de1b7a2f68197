"""Asking for a file, and reading it with progress and a way to stop."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from uuid import uuid4

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from whatmatters.analysis.running.jobs import explain
from whatmatters.analysis.tables import ReadOptions, Table, read_table
from whatmatters.analysis.text import shorten

from ..session import state
from ..widgets.controls import key_of, renew_key
from ..widgets.escaping import literal

TABLE_FORMATS = "CSV, TSV, Excel, ODS, Parquet, SQLite, SPSS, Stata, SAS, JSON, JSON Lines or ARFF, also zipped"


@dataclass(frozen=True)
class Upload:
    """Without `options` it is read as the waiting study says, or else by guessing.

    A query on a server has a `url` and no data. No work keeps the URL.
    """

    name: str
    data: bytes
    options: ReadOptions | None = None
    url: str | None = field(default=None, repr=False)

    @property
    def source(self) -> bytes | None:
        return None if self.url else self.data


def ask_for_file(label: str, uploader: str, take: Callable[[Upload], object], formats: str = TABLE_FORMATS) -> None:
    """Once a file is taken, the uploader is emptied and the page starts again."""
    if file := st.file_uploader(label, key=key_of(uploader), help=formats):
        take(Upload(file.name, file.getvalue()))
        _empty(uploader)
        st.rerun()


def ask_for_more_rows(label: str, uploader: str, use: Callable[[Table], object]) -> None:
    """A second table, which is read as the open one was."""

    def take(upload: Upload) -> None:
        with refused_on_failure(upload, uploader):
            use(read(upload, uploader, state.current_study().table.requested))

    ask_for_file(label, uploader, take)
    state.show_problem(uploader)


@contextmanager
def refused_on_failure(upload: Upload, uploader: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        state.refuse(f"{shorten(upload.name, 60)} could not be opened. {explain(error)}", uploader)


def read(upload: Upload, uploader: str, otherwise: ReadOptions | None = None, keep_cells: bool = False) -> Table:
    options = upload.options or otherwise or ReadOptions()
    size = "" if upload.url else f" ({len(upload.data) / 1e6:,.1f} MB)"
    label, started = literal(f"Reading {shorten(upload.name)}{size}"), time.monotonic()
    place = st.session_state.dock.empty()
    row = place.container(horizontal=True, vertical_alignment="center", wrap=False)
    bar = row.progress(0.0, label)
    # The click starts a new run of the page, which ends this one at the bar's next move.
    row.button("Stop", key=f"stop-reading-{uuid4().hex}", on_click=_empty, args=[uploader])

    def show(done: float) -> None:
        # The bar cannot move while a database works on a query.
        seconds = int(time.monotonic() - started)
        bar.progress(done, f"{label} · {seconds} s" if seconds > 1 else label)

    try:
        return read_table(
            upload.url or upload.data, name=upload.name, progress=show, keep_cells=keep_cells, **asdict(options)
        )
    finally:
        place.empty()


def _empty(name: str) -> None:
    file = st.session_state.get(key_of(name))
    renew_key(name)
    # Streamlit would hold the bytes until the tab closes, even after "Forget".
    if file and (context := get_script_run_ctx()):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
