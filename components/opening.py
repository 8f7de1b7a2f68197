"""Opening a file, a saved study or a sample. A failure leaves the current study as it was."""

from dataclasses import asdict, dataclass, replace

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.reporting.saved import SavedStudy, load_study
from whatmatters.analysis.running.jobs import explain
from whatmatters.analysis.study.starting import carried_over, first_study, validated
from whatmatters.analysis.tables import ReadOptions, Table, read_table
from whatmatters.analysis.text import shorten
from whatmatters.samples import SAMPLES

from . import state
from .controls import key_of, renew_key
from .shelf import Work
from .text import literal


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    options: ReadOptions


def open_sample(key: str) -> None:
    st.session_state.refused_upload = None
    state.open_work(Work(SAMPLES[key].study()), f"opening {SAMPLES[key].label}")


def open_linked_sample() -> None:
    """The link is used up, so that a reload brings back the user's work and not a fresh sample."""
    if (key := st.query_params.get("sample")) is None:
        return
    del st.query_params["sample"]
    if key in SAMPLES:
        open_sample(key)
    else:
        state.refuse(f'There is no sample "{shorten(key)}". Choose from: {", ".join(SAMPLES)}.')


def sample_cards() -> None:
    for place, (key, sample) in zip(st.columns(len(SAMPLES)), SAMPLES.items(), strict=True):
        with place.container(key=f"card-sample-{key}", height="stretch"):
            st.button(
                sample.label,
                on_click=open_sample,
                args=[key],
                type="primary" if key == "titanic" else "secondary",
                width="stretch",
            )
            st.caption(sample.about)


def sample_buttons() -> None:
    with st.container(horizontal=True, gap="small", vertical_alignment="center", key="samples"):
        st.caption("Samples:", width="content")
        for key, sample in SAMPLES.items():
            st.button(sample.label, on_click=open_sample, args=[key], type="tertiary")


def uploader(label: str) -> None:
    formats = "CSV, TSV, Excel, ODS or Parquet, also zipped; or a study.json that you saved."
    file = st.file_uploader(label, key=key_of("upload"), help=formats)
    if waiting_study := st.session_state.get("waiting_study"):
        st.info(literal(f"The study is ready. Now upload its table ({waiting_study.table_name}) or a newer one."))
        st.button("Do not use the study", on_click=st.session_state.pop, args=["waiting_study", None])
    if file is None:
        return
    with st.spinner(literal(f"Reading {shorten(file.name)} ({file.size / 1e6:,.1f} MB)"), show_time=True):
        if file.name.lower().endswith(".json"):
            _open_study(file.getvalue())
        else:
            open_upload(Upload(file.name, file.getvalue(), waiting_study.reading if waiting_study else ReadOptions()))
    # A new key empties the uploader, ready for the next file.
    renew_key("upload")
    # Streamlit would hold the bytes until the tab closes, even after "Forget".
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    st.rerun()


def open_upload(upload: Upload, *, again: bool = False) -> None:
    """`again` is the open file read in another way, which keeps the choices that still fit."""
    saved = st.session_state.get("waiting_study")
    try:
        table = _read(upload)
        if saved:
            work = _with_saved(saved, table, upload.data)
        elif again:
            work = replace(state.current_work(), study=carried_over(state.current_study(), table))
        else:
            work = Work(first_study(table), upload.data)
    except Exception as error:
        kept = " Your current study is unchanged." if state.desk().work else ""
        state.refuse(f"{shorten(upload.name, 60)} could not be opened. {explain(error)}{kept}")
        st.session_state.refused_upload = None if again else upload
        return
    st.session_state.update(refused_upload=None, waiting_study=None)
    state.open_work(
        work, f"opening {shorten(upload.name)}{' with the saved study' * bool(saved)}", announce=bool(saved)
    )


def _open_study(data: bytes) -> None:
    try:
        saved = load_study(data)
    except InputError as error:
        state.refuse(str(error))
        return
    st.session_state.update(waiting_study=saved, problem=None)
    if (work := state.desk().work) is None:
        return
    try:
        table = work.study.table
        if work.source is not None and saved.reading != table.requested:
            table = _read(Upload(table.name, work.source, saved.reading))
        state.open_work(_with_saved(saved, table, work.source), "opening the saved study", announce=True)
        st.session_state.waiting_study = None
    except InputError as error:
        state.refuse(f"The study does not fit the open table. {error}")


def _read(upload: Upload) -> Table:
    return read_table(upload.data, name=upload.name, **asdict(upload.options))


def _with_saved(saved: SavedStudy, table: Table, source: bytes | None) -> Work:
    study, notes = saved.applied_to(table)
    return Work(validated(study), source, saved, tuple(notes))
