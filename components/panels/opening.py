"""Opening a file, a saved study or a sample. A failure leaves the current study as it was."""

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.running.jobs import explain
from whatmatters.analysis.saved import FORMAT, MOST_BYTES, SavedStudy, load_study
from whatmatters.analysis.study.own_model.with_model import with_model
from whatmatters.analysis.study.related.joining import asked_of, joined
from whatmatters.analysis.study.related.trials import rejoined
from whatmatters.analysis.study.starting import carried_over, first_study, validated
from whatmatters.analysis.tables import ReadOptions, Table
from whatmatters.analysis.text import shorten
from whatmatters.samples import SAMPLES

from ..session import state
from ..session.workspace import Work
from ..widgets.controls import row_of_links
from ..widgets.escaping import literal
from .fitted_panels import is_model_file, open_model
from .uploads import TABLE_FORMATS, Upload, ask_for_file, read

UPLOADER, READING_FORM, DATABASE_FORM = "upload", "reading", "database"
FORMATS = f"{TABLE_FORMATS}; a study.json that you saved; or a LightGBM or XGBoost model of the open table."
# Not parsed, so that a study that is cut short is still known as one.
STUDY_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{.*?"format"\s*:\s*"%s"' % FORMAT.encode(), re.DOTALL)


def open_sample(key: str) -> None:
    _open_or_resume(Work(SAMPLES[key].study()), f"opening {SAMPLES[key].label}")


def _open_or_resume(fresh: Work, description: str) -> None:
    """A table that was open before gets its choices back, in a step of its own so that Undo gives the defaults."""
    known = filter(None, [state.workspace().work, *state.earlier_work()])
    before = next(
        (work for work in known if fresh.origin == work.origin or fresh.fingerprint == work.fingerprint), None
    )
    state.open_work(fresh, description)
    if before is None:
        return
    if before.fingerprint == fresh.fingerprint:
        before = replace(before, study=replace(before.study, table=fresh.study.table), source=fresh.source)
    if before.study != fresh.study or before.compared or before.to_score:
        state.open_work(before, "return of your choices")
        state.tell("You had this table open before, so your choices are back. Undo starts afresh.")


def open_linked_sample() -> None:
    """The link is used up, so that neither a reload nor Back puts a fresh sample in place of the user's work."""
    if (key := st.query_params.get("sample")) is None:
        return
    del st.query_params["sample"]
    if key not in SAMPLES:
        state.refuse(f'There is no sample "{shorten(key)}". Choose from: {", ".join(SAMPLES)}.')
        return
    replaced = state.workspace().work
    state.open_work(Work(SAMPLES[key].study()), f"opening {SAMPLES[key].label}")
    if replaced and replaced != state.current_work():
        state.tell(f"The link opened {SAMPLES[key].label}, in place of your work on {replaced.study.table.name}.")


def sample_cards() -> None:
    cards = {key: sample for key, sample in SAMPLES.items() if sample.about}
    for place, (key, sample) in zip(st.columns(len(cards)), cards.items(), strict=True):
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
    with row_of_links("samples", "Samples:"):
        for key, sample in SAMPLES.items():
            st.button(sample.label, on_click=open_sample, args=[key], type="tertiary")


def earlier_buttons() -> None:
    """The tables that were open before, each as it was left."""
    space = state.workspace()
    offered: dict[Hashable, Work] = {}
    for work in state.earlier_work():
        # Of this tab's trials of one sheet, only the last.
        offered.setdefault(_sheet_of(work) if work in space.earlier else id(work), work)
    offered.pop(space.work and _sheet_of(space.work), None)
    if not offered:
        return
    with row_of_links("earlier", "Back to:"):
        for work in offered.values():
            table = work.study.table
            name = shorten(table.name, 28) + (f", {shorten(table.used.sheet or '', 14)}" if table.sheets[1:] else "")
            name += "" if work in space.earlier else " (closed tab)"
            st.button(literal(name), f"earlier-{id(work)}", on_click=_return_to, args=[work], type="tertiary")


def _sheet_of(work: Work) -> Hashable:
    return work.origin, work.study.table.used.sheet


def _return_to(work: Work) -> None:
    if work is not state.workspace().work:
        state.open_work(work, f"return to {shorten(work.study.table.name)}")


def uploader(label: str) -> None:
    ask_for_file(label, UPLOADER, _open_file, FORMATS)
    state.show_problem(UPLOADER)
    _waiting_study_note()


def _open_file(upload: Upload) -> None:
    if STUDY_START.match(upload.data, 0, MOST_BYTES):
        _open_study(upload.data)
    elif is_model_file(upload.data):
        open_model(upload.name, upload.data, UPLOADER)
    else:
        open_upload(upload)


def open_upload(upload: Upload, *, again: bool = False) -> None:
    """`again` is the open file read in another way, which keeps the choices that still fit."""
    try:
        if again:
            _open_again(upload)
        elif (work := state.workspace().work) and work.awaited and not upload.url:
            _join_awaited(upload, work, work.awaited)
        else:
            _open_new(upload)
    except Exception as error:
        kept = " Your current study is unchanged." if state.workspace().work else ""
        if upload.url:
            state.refuse(f"{explain(error)}{kept}", DATABASE_FORM)
            return
        message = f"{shorten(upload.name, 60)} could not be opened. {explain(error)}{kept}"
        state.refuse(message, READING_FORM if again else UPLOADER)
        st.session_state.refused_upload = None if again else upload


def _waiting_study_note() -> None:
    space = state.workspace()
    if space.work and space.work.awaited:
        table, needed = space.work.study.table, space.work.awaited.joins
        sheet = f', for its sheet "{name}"' if (name := needed[len(table.links)].reading.sheet) else ""
        st.info(literal(f"The study joins {needed[len(table.links)].file}. Upload that file here{sheet}."))
        st.button("Go on without it", on_click=_go_on_without)
        return
    if (saved := space.waiting_study) is None:
        return
    if space.work and space.work.saved is saved:
        st.info("The study will also apply to the next table that you upload.")
    elif saved.reading.query:
        st.info(literal(f"The study is ready. Now upload its SQLite file, or query its database ({saved.table_name})."))
    else:
        st.info(literal(f"The study is ready. Now upload its table ({saved.table_name}) or a newer one."))
    st.button("Set the study aside", on_click=_set_study_aside)


def _go_on_without() -> None:
    work, state.workspace().waiting_study = state.current_work(), None
    try:
        if work.awaited:
            saved = replace(work.awaited, joins=())
            state.open_work(_with_saved(saved, work.study.table, work.source), "the study without its related table")
    except InputError as error:
        state.open_work(replace(work, awaited=None), "setting the study aside")
        state.refuse(f"The study is set aside. {error}", UPLOADER)


def _join_awaited(upload: Upload, work: Work, saved: SavedStudy) -> None:
    table = work.study.table
    wanted, *later = saved.joins[len(table.links) :]
    if upload.name != wanted.file and upload.name in (each.file for each in later):
        raise InputError(f"The study needs {wanted.file} first.")
    table = joined(table, [(read(upload, UPLOADER, wanted.reading), wanted.join)])
    state.open_work(_with_saved(saved, table, work.source), f"joining {shorten(upload.name)}", announce=True)


def _set_study_aside() -> None:
    state.workspace().waiting_study = None
    state.clear_messages()


def _open_new(upload: Upload) -> None:
    """A table that the waiting study does not fit opens without it."""
    space, description = state.workspace(), f"opening {shorten(upload.name)}"
    table, misfit = None, None
    if saved := space.waiting_study:
        try:
            table = read(upload, UPLOADER, saved.reading)
            state.open_work(
                _with_saved(saved, table, upload.source), f"{description} with the saved study", announce=True
            )
            space.waiting_study = None
            return
        except InputError as error:
            misfit = error
    if table is None or table.requested != (upload.options or ReadOptions()):
        table = read(upload, UPLOADER)
    _open_or_resume(Work(first_study(table), upload.source), description)
    if misfit:
        state.refuse(f"The table was opened without the saved study. {misfit}", UPLOADER)


def _open_again(upload: Upload) -> None:
    work, table, saved = state.current_work(), read(upload, UPLOADER), state.workspace().waiting_study
    description = f"reading {shorten(upload.name)} again"
    if saved and saved is not work.saved:
        with suppress(InputError):
            state.open_work(_with_saved(saved, table, upload.source), f"{description}, with the study", announce=True)
            return
    try:
        table = joined(table, asked_of(work.study.table))
    except InputError as error:
        raise InputError(f"Read this way, it no longer fits a related table, so remove that first. {error}") from None
    wanted = work.before_rereading or work.study
    study, fits = carried_over(wanted, table, work.study.settings.target)
    state.open_work(replace(work, study=study, before_rereading=None if fits else wanted), description)
    if not fits:
        state.tell(f"The target is {study.settings.target}. Choices that do not fit this reading are set aside.")


def _open_study(data: bytes) -> None:
    """It applies to the open table, and waits for the next: that may be the one that it was meant for."""
    space = state.workspace()
    state.clear_messages()
    try:
        space.waiting_study = saved = load_study(data)
    except InputError as error:
        state.refuse(str(error), UPLOADER)
        return
    if (work := space.work) is None:
        return
    try:
        table = work.study.table
        if work.source is not None and saved.reading != table.requested:
            table = read(Upload(table.name, work.source, saved.reading), UPLOADER)
        if saved.joins:
            table = rejoined(table.main or table, saved.joins, work.study.table)
        state.open_work(_with_saved(saved, table, work.source), "opening the saved study", announce=True)
    except InputError as error:
        state.refuse(f"The study does not fit the open table. {error}", UPLOADER)


def _with_saved(saved: SavedStudy, table: Table, source: bytes | None) -> Work:
    if saved.joins[len(table.links) :]:
        with suppress(InputError):
            return Work(validated(saved.applied_to(table)[0].changed(fitted=None)), source, awaited=saved)
        # Its target may be in a table that is yet to come.
        return Work(first_study(table), source, awaited=saved)
    study, notes = saved.applied_to(table)
    # The study has only its model's name. If that model is open it stays, and else the pages ask for it.
    model = (work := state.workspace().work) and work.study.settings.fitted
    study = with_model(study, model) if model and model.name == saved.settings.fitted else study.changed(fitted=None)
    return Work(validated(study), source, saved, tuple(notes))
