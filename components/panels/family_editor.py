"""Accept, create, rename, edit, merge and dissolve families; or drop redundant columns instead."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from whatmatters.analysis.collinearity import family_edits
from whatmatters.analysis.collinearity.families import FamilyNote, families_in_use, family_notes
from whatmatters.analysis.importance.drop_column import score_change
from whatmatters.analysis.modelling.learners import learner_of
from whatmatters.analysis.report.wording import leads
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study.column_edits import with_columns
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.settings import RELATED, Family
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import listing

from ..session import state, waiting
from ..session.callbacks import on_change
from ..widgets.controls import key_of, renew_key, set_widget, with_label
from ..widgets.escaping import aside, literal, say

FAMILIES_A_PAGE = 12


def family_actions(study: Study) -> None:
    with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if study.settings.families is not None:
            st.button(
                "Back to the suggestions", on_click=lambda: state.change_settings("reset of families", families=None)
            )
        elif families := families_in_use(study):
            st.button(
                "Accept all",
                on_click=lambda: state.change_settings("acceptance of families", families=families),
                help="Suggestions are already in use. Accepting keeps them when the threshold or the table changes.",
            )
        _family_form(study, None)


def family_list(study: Study) -> None:
    notes = waiting.need(family_notes, study)
    offers, names = family_edits.open_suggestions(study), Names(study, [note.family for note in notes])
    if not notes and not offers:
        return
    with st.container(key="card-families", gap="xsmall"):
        if len(notes) > FAMILIES_A_PAGE:
            pages = range(0, len(notes), FAMILIES_A_PAGE)
            start = st.selectbox(
                "Families",
                pages,
                format_func=lambda at: f"{at + 1} to {min(at + FAMILIES_A_PAGE, len(notes))} of {len(notes)}",
                width=200,
            )
            notes = notes[start : start + FAMILIES_A_PAGE]
        for note in notes:
            _family_row(study, note, names)
        for offer in offers[:FAMILIES_A_PAGE]:
            with st.container(key=f"row-offer-{offer.name}", horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(f"Suggested: {literal(names.listed(offer.columns, 10, 64))}", width="stretch")
                st.button("Accept", key=f"accept-{offer.name}", on_click=_save, args=[offer.name, offer.columns])


def _family_row(study: Study, note: FamilyNote, names: Names) -> None:
    family = note.family
    detail = f"{names.listed(family.columns, 10, 64)}. {note.why}"
    if note.neighbour:
        detail += f" Closest outside: {names.said(note.neighbour)} ({note.neighbour_strength:.2f})."
    with st.container(
        key=f"row-family-{family.name}", horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False
    ):
        st.markdown(f"**{literal(names.short(family.name, 70))}**  \n:small[{literal(detail)}]", width="stretch")
        if note.neighbour and note.neighbour_strength >= RELATED:
            other = family_edits.family_of(study, note.neighbour)
            partner = f"the family {names.short(other.name, 24)}" if other else names.short(note.neighbour, 18)
            label = literal(f"Merge with {partner}")
            joining = other.columns if other else [note.neighbour]
            st.button(label, key=f"merge-{family.name}", on_click=merge, args=[*family.columns, *joining])
        _family_form(study, family)
        st.button("Dissolve", key=f"dissolve-{family.name}", on_click=_dissolve, args=[family.name])


def _family_form(study: Study, family: Family | None) -> None:
    """In a popover. Closing that replaces the form, so that an abandoned change is not saved with the next."""
    subject = f"{family}-{hash(study.settings.families)}"
    box, form = key_of(f"edit-{subject}"), key_of(f"family-{subject}")

    def start_afresh(*parts: str) -> None:
        for part in parts:
            renew_key(f"{part}-{subject}")

    def toggled() -> None:
        if not st.session_state[box]:
            start_afresh("family")

    def save() -> None:
        name, columns = st.session_state[f"{form}-name"], st.session_state[f"{form}-columns"]
        _save(name, columns, family.name if family else None, form)

    label, icon = ("Edit", None) if family else ("New family", ":material/add:")
    closing = on_change(box, st.session_state.get(box, False), lambda: st.session_state[box], toggled)
    with st.popover(label, icon=icon, key=box, on_change=closing), st.form(form, border=False):
        state.show_problem(form)
        # The buttons are above the list of columns, which would cover them while open.
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
            st.text_input(
                "Name", family.name if family else "", 80, key=f"{form}-name", placeholder="Named after its columns"
            )
            st.form_submit_button("Save" if family else "Create family", on_click=save, type="primary")
            st.form_submit_button("Cancel", on_click=start_afresh, args=["edit", "family"])
        options, members = dataset(study).real_columns, family.columns if family else ()
        st.multiselect("Columns", options, members, with_label(study), key=f"{form}-columns", select_all=False)


def _save(name: str, columns: list[str], replacing: str | None = None, form: str | None = None) -> None:
    description = f"family of {listing(columns, 3)}"
    _regroup(description, lambda study: family_edits.with_family(study, name, columns, replacing), replacing, at=form)


def _regroup(description: str, edit: Callable[[Study], Study], edited: str | None = None, **options: Any) -> None:
    work = state.workspace().work
    if work and state.change(description, edit, **options):
        for sentence in family_edits.side_effects(work.study, state.current_study(), edited):
            state.tell(sentence)


def _dissolve(name: str) -> None:
    state.change(f"dissolving {name}", lambda study: family_edits.without_family(study, name))


def merge(*columns: str) -> None:
    _regroup(f"grouping {listing(columns, 3)}", lambda study: family_edits.merged(study, *columns), announce=True)


def redundant_columns(study: Study, shown: waiting.Shown[Any]) -> None:
    """`shown` is what the page's charts are of, which may be a preview."""
    with st.container(key="card-redundant", gap="xsmall"):
        st.subheader("Or drop redundant columns", anchor=False)
        chosen = st.multiselect(
            "Refit without these, and see what the score loses",
            dataset(study).real_columns,
            format_func=with_label(study),
            key=key_of("redundant"),
            placeholder="Choose columns",
            select_all=False,
            persist_state="session",
        )
        if not chosen:
            return
        change = waiting.need(score_change, shown.study, tuple(chosen))
        shown_as = [*map(Names(study, ()).short, chosen)]
        say(leads.score_change_sentence(change, shown_as, dataset(study).metric(study.settings)))
        aside(shown.footer)
        state.show_problem(("redundant", *chosen))
        pins = learner_of(study.settings.model).leaf_from and not shown.preview
        leaf = (shown.study if pins else study).settings.min_samples_leaf
        with st.container(horizontal=True):
            st.button("Keep them out", type="primary", on_click=_drop, args=[leaf])
            st.button("Put them back", on_click=set_widget, args=["redundant", []])


def _drop(leaf: int | None) -> None:
    """The score was promised for this leaf size, and a new recommendation would give another."""
    # Read now, as the button stays on the page while a newer choice is being refitted.
    columns = st.session_state.get(key_of("redundant"))
    if not columns:
        return

    def without_them(study: Study) -> Study:
        return with_columns(study, dict.fromkeys(columns, False)).changed(min_samples_leaf=leaf)

    if state.change(f"Leave out {listing(columns)}", without_them, announce=True, at=("redundant", *columns)):
        if leaf and learner_of(state.current_study().settings.model).leaf_from:
            state.tell(f"The leaf size stays at {leaf}.")
        set_widget("redundant", [])
