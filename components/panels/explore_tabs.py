"""The Explore page's first three questions, and the answers that are in the report."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from whatmatters.analysis.collinearity.families import families_in_use
from whatmatters.analysis.explore import questions
from whatmatters.analysis.explore.enough import ShortList, keeping_only, with_all_drivers
from whatmatters.analysis.explore.questions import Answer, Question, Topic, Unanswered
from whatmatters.analysis.explore.segments import Segments, segment_columns, segment_rows, suggested_columns
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.sections.further import QUESTIONS, section_of
from whatmatters.analysis.report.wording.headlines import for_an_audience
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import count
from whatmatters.analysis.verdicts.effects import effects
from whatmatters.analysis.verdicts.tiers import verdicts

from ..session import state, waiting
from ..shell import PAGES
from ..widgets.controls import bound, with_label
from ..widgets.escaping import literal
from .section_view import show_section


def controls_row(name: str) -> DeltaGenerator:
    return st.container(key=f"row-{name}", horizontal=True, vertical_alignment="center")


def own_key(name: str, study: Study) -> str:
    """A choice that is not yet in the report lasts while the table and the target do."""
    return f"{name}-{study.table.fingerprint[:12]}-{study.settings.target}"


def add_to_report(name: str, added: bool, edit: Callable[[Study, bool], Study]) -> None:
    bound(
        st.toggle,
        "Add to report",
        added,
        edit,
        key=f"add-{name}",
        help="Puts it in the deck, the page and the workbook.",
    )


def answer_to(question: Question) -> Answer:
    return waiting.need(questions.attempt, question.study, *question.args)


def show_answer(study: Study, question: Question, lead: DeltaGenerator | None = None) -> Answer:
    """The sentence goes in `lead`, where that is given."""
    answer = answer_to(question)
    if isinstance(answer, Unanswered):
        st.warning(literal(answer.why), icon=":material/warning:")
    else:
        names = Names(study, families_in_use(study), as_words=True)
        if isinstance(answer, Segments | ShortList) and families_in_use(study):
            names = for_an_audience(names, study, waiting.need(verdicts, study), waiting.need(effects, study))
        show_section(section_of(study, question.topic, answer, names).shown_in("page", names.fill), lead=lead)
    return answer


def segments(study: Study) -> None:
    chosen, suggested = study.settings.segment_by, waiting.need(suggested_columns, study)
    names = list(dict.fromkeys([*suggested, *segment_columns(study), *filter(None, [chosen])]))
    labelled = with_label(study)

    def with_segments(study: Study, on: bool) -> Study:
        if on:
            # A column that makes no segments is refused, and the report keeps what it had.
            segment_rows(study, QUIET, by)
        return study.changed(segment_by=by if on else None)

    with controls_row("segments"):
        st.write("Segment by")
        by = st.selectbox(
            "Segment by", names, names.index(chosen) if chosen else 0, key=own_key("segment-by", study), width=420,
            format_func=lambda name: labelled(name) + " (suggested)" * (name in suggested),
            label_visibility="collapsed", persist_state="session",
        )  # fmt: skip
        st.space("stretch")
        add_to_report(f"segments-{by}", by == chosen, with_segments)
    show_answer(study, questions.about_segments(study, by))


def interactions(study: Study) -> None:
    _follow_up(study, questions.about_interactions(study))


def short_list(study: Study) -> None:
    if study.settings.fitted and not (study.settings.follow_up or study.settings.short_list):
        show_answer(study, questions.about_short_list(study))
        return
    actions, found = _follow_up(study, questions.about_short_list(study))
    if not isinstance(found, ShortList) or not found.spare_columns:
        return
    if set(found.columns) == set(dataset(study).real_columns):
        actions.button("Put the others back", on_click=_put_back)
    else:
        actions.button("Keep only these", on_click=_keep_only, args=[found], type="primary")


def _keep_only(found: ShortList) -> None:
    description = f"leaving out {count(len(found.spare_columns), 'column')} beyond the short list"
    state.change(description, lambda study: keeping_only(study, found), announce=True)


def _put_back() -> None:
    description = "putting back the columns beyond the short list"
    state.change(description, lambda study: with_all_drivers(study).changed(spared=()), announce=True)


def _follow_up(study: Study, question: Question) -> tuple[DeltaGenerator, Answer]:
    """These have nothing to choose, so the sentence shares its row with the buttons."""
    topic = question.topic
    with controls_row(topic):
        lead, actions = st.container(), st.container(width="content")
        added = any(each.topic == topic for each in questions.asked(study))
        add_to_report(topic, added, lambda study, on: questions.with_follow_up(study, topic, on))
    return actions, show_answer(study, question, lead)


def answers_in_report(study: Study) -> dict[Topic, Answer]:
    return {each.topic: answer_to(each) for each in questions.asked(study, state.current_work().compared)}


def unanswered(briefing: Briefing) -> None:
    for topic, answer in briefing.answers.items():
        if isinstance(answer, Unanswered):
            with controls_row(f"unanswered-{topic}"):
                st.warning(literal(f'"{QUESTIONS[topic]}" is not answered. {answer.why}'), icon=":material/warning:")
                st.page_link(PAGES["Explore"], label="Go to Explore", width="content", query_params={"about": topic})
