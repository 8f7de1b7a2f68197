"""What the user does with the report: word it, present it and save it."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.render.files import EXPORTS, check_template, export
from whatmatters.analysis.saved import study_json
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.settings import limits
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import shorten

from ..session import state
from ..widgets.controls import bound, setting, with_label
from ..widgets.escaping import literal


def toolbar(briefing: Briefing) -> None:
    with st.popover("Edit", icon=":material/edit:"), st.container(width=420):
        _wording_controls(briefing)
    st.button("Present", icon=":material/slideshow:", on_click=lambda: st.session_state.update(presenting=True))
    with st.popover("Export", icon=":material/download:"):
        if briefing.preview:
            st.caption("This is a preview. The exports open with the full result.")
        for key in EXPORTS:
            if key == "study" and briefing.preview:
                choices = study_json(state.current_study())
                st.download_button("Study, choices only", choices, "study.json", on_click="ignore", width="stretch")
            elif key != "deck":
                _download(key, briefing, width="stretch")
        briefing = _with_deck_options(briefing)
    _download("deck", briefing, type="primary", icon=":material/download:")


def _with_deck_options(briefing: Briefing) -> Briefing:
    setting(st.checkbox, "Add an appendix to the deck", "appendix", help="Methods and settings, for a reviewer.")

    st.file_uploader("Company template", ["pptx", "potx"], key="template_upload", on_change=_keep_template, width=340)
    file, problem = st.session_state.get("template", (None, ""))
    if file is None:
        return briefing
    if problem:
        st.error(literal(f"{problem} The deck keeps its plain look."), width=340)
    if st.session_state.template_upload is None:
        st.button(literal(f"Stop using {shorten(file.name, 28)}"), on_click=_keep_template)
    return briefing if problem else replace(briefing, template=file.getvalue())


def _keep_template() -> None:
    """Apart from the widget, which forgets its file on another page."""
    file, problem = st.session_state.template_upload, ""
    try:
        if file is not None:
            check_template(file.getvalue())
    except InputError as error:
        problem = str(error)
    st.session_state.template = file, problem


def _download(key: str, briefing: Briefing, **look: Any) -> None:
    kind = EXPORTS[key]
    make = partial(export, key, briefing)
    st.download_button(
        kind.label, make, kind.file_name, kind.mime, on_click="ignore", disabled=briefing.preview, **look
    )


def _worded(key: str, study: Study, words: str) -> Study:
    return study.changed(**{key: words.strip() or None})


def _wording_controls(briefing: Briefing) -> None:
    settings, outcome = briefing.study.settings, dataset(briefing.study).outcome
    bound(
        st.text_input, "Title", settings.title or "", lambda study, title: study.changed(title=title.strip() or None),
        placeholder=briefing.finding_headline, max_chars=160,
    )  # fmt: skip
    fields = (
        ("The rows are", "rows_are", "customers"),
        ("What they do", "outcome_words", "leave") if outcome.classes else ("The outcome is", "outcome_words", "spend"),
    )
    for place, (label, key, example) in zip(st.columns(2), fields, strict=True):
        with place:
            bound(
                st.text_input, label, getattr(settings, key) or "", partial(_worded, key),
                placeholder=f"such as {example}", max_chars=40,
            )  # fmt: skip
    left, right = st.columns(2)
    with left:
        low, high = limits("drivers")
        setting(
            st.number_input, "Drivers to show", "drivers", min_value=low, max_value=high,
            help="The others share one bar, and so do the columns with no evidence.",
        )  # fmt: skip
    # An event is chosen on the Data page, as it changes the results.
    if outcome.classes and not outcome.watch:
        with right:
            bound(
                st.selectbox, "Class of interest", outcome.classes[outcome.class_index(settings.class_of_interest)],
                lambda study, name: study.changed(class_of_interest=name, outcome_words=None), options=outcome.classes,
            )  # fmt: skip
    ranked = [name for verdict in briefing.verdicts.ranking for name in (verdict.name, *verdict.columns)]
    left, right = st.columns(2)
    name = left.selectbox(
        "Column or family",
        list(dict.fromkeys([settings.target, *ranked])),
        format_func=with_label(briefing.study),
        key="renaming",
    )

    def rename(study: Study, shown: str) -> Study:
        names = {**dict(study.settings.display_names), name: shown.strip()}
        return study.changed(display_names={key: value for key, value in names.items() if value})

    with right:
        shown = dict(settings.display_names).get(name, "")
        bound(
            st.text_input,
            "Display name",
            shown,
            rename,
            key=f"display-{name}",
            placeholder=briefing.name(name),
            max_chars=80,
        )
