"""The Explore page's "What if?": choose a column to change, and mark those that come after it."""

from dataclasses import replace

import streamlit as st

from whatmatters.analysis.collinearity.families import families_in_use
from whatmatters.analysis.explore import questions
from whatmatters.analysis.explore.levers.lever import Lever, check_lever
from whatmatters.analysis.explore.levers.lever_levels import levels_of, lever_columns
from whatmatters.analysis.explore.questions import Unanswered
from whatmatters.analysis.report.sections.further import section_of
from whatmatters.analysis.report.wording.lever_claims import LeverWords
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.settings import NO_LEVER
from whatmatters.analysis.study.study import Study

from ..session import state, waiting
from ..widgets.controls import bound, with_label
from ..widgets.escaping import literal
from .explore_tabs import add_to_report, answer_to, controls_row, own_key
from .section_view import show_section


def what_if(study: Study) -> None:
    settings, labelled = study.settings, with_label(study)
    names = list(dict.fromkeys([*lever_columns(study), *filter(None, [settings.lever])]))
    with controls_row("lever"):
        st.write("Change")
        name = st.selectbox(
            "Column to change", names, names.index(settings.lever) if settings.lever else None, width=280,
            key=own_key("lever", study), placeholder="Choose a column", format_func=labelled,
            label_visibility="collapsed", persist_state="session",
        )  # fmt: skip
        if name is not None:
            asked = _choices(study, name, [other for other in names if other != name])
    if name is None:
        st.info("Choose a column that you could change, such as a price, an offer or the arm of a test.")
        return
    found = answer_to(questions.about_lever(asked))
    if isinstance(found, Unanswered):
        st.warning(literal(found.why), icon=":material/warning:")
    elif isinstance(found, Lever):
        _show(study, asked, found)


def _choices(study: Study, name: str, others: list[str]) -> Study:
    """Draws the rest of the row, and gives the study with the choices as they stand."""
    asked = _asked(study, name)
    after, reference = list(asked.settings.after_lever), asked.settings.lever_reference
    st.write("After it")
    bound(
        st.multiselect, "Comes after it", after, lambda now, new: _chosen(now, name, after_lever=new),
        options=list(dict.fromkeys([*others, *after])), key=f"after-{name}", format_func=with_label(study),
        placeholder="Mark the columns that come after it", label_visibility="collapsed", select_all=False,
    )  # fmt: skip
    levels = waiting.need(questions.attempt, study, levels_of, name)
    if not isinstance(levels, Unanswered):
        usual = levels.labels[levels.usual_reference]
        with st.popover("Against"):
            bound(
                st.selectbox, "Set the other levels against", reference or usual,
                lambda now, new: _chosen(now, name, lever_reference=None if new == usual else new),
                options=list(dict.fromkeys([*levels.labels, reference or usual])), key=f"reference-{name}",
            )  # fmt: skip

    def with_lever(now: Study, on: bool) -> Study:
        st.session_state[own_key(f"lever-choices-{name}", now)] = {"after_lever": after, "lever_reference": reference}
        if on:
            check_lever(now, QUIET, name, after, reference)
        return _asked(now, name) if on else now.changed(**NO_LEVER)

    add_to_report(f"lever-{name}", name == study.settings.lever, with_lever)
    return asked


def _asked(study: Study, name: str) -> Study:
    """The report's lever has its choices in the study. Another's last as long as the table and the target."""
    if name == study.settings.lever:
        return study
    return study.changed(
        **NO_LEVER | st.session_state.get(own_key(f"lever-choices-{name}", study), {}) | {"lever": name}
    )


def _chosen(study: Study, name: str, **choices: object) -> Study:
    if name == study.settings.lever:
        return study.changed(**choices)
    st.session_state.setdefault(own_key(f"lever-choices-{name}", study), {}).update(choices)
    return study


def _show(study: Study, asked: Study, found: Lever) -> None:
    names = Names(study, families_in_use(study), as_words=True)
    section, offer = (
        section_of(study, "lever", found, names).shown_in("page", names.fill),
        LeverWords(found, names).offer(),
    )
    lead, after = st.container(), [*asked.settings.after_lever, *found.offered]
    if offer:
        with controls_row("lever-offer"):
            (st.info if found.set_aside else st.warning)(literal(offer))
            st.button("Mark as coming after", on_click=_mark, args=[found.column, after])
    blocks = [block for block in section.blocks if getattr(block, "text", None) != offer]
    show_section(replace(section, blocks=blocks), lead=lead)


def _mark(name: str, after: list[str]) -> None:
    state.change("marking what comes after the lever", lambda study: _chosen(study, name, after_lever=after))
