"""The Explore page's "What changed?": against an earlier file, or between two periods of the table."""

from dataclasses import replace

import streamlit as st

from whatmatters.analysis.explore import questions
from whatmatters.analysis.explore.changes.periods import has_dates, period_columns, period_rows, periods_of
from whatmatters.analysis.explore.questions import Question, Unanswered
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import Table
from whatmatters.analysis.text import shorten

from ..session import state, waiting
from ..widgets.controls import row_of_links
from ..widgets.escaping import literal
from .explore_tabs import add_to_report, controls_row, own_key, show_answer
from .uploads import ask_for_more_rows

FILE, PERIODS = "An earlier file", "Two periods"
UPLOADER = "earlier-upload"


def change(study: Study) -> None:
    settings, earlier = study.settings, state.current_work().compared
    by_periods = settings.period_by or (not earlier and not settings.earlier_file and has_dates(study))
    with controls_row("change"):
        way = st.segmented_control(
            "Compare", [FILE, PERIODS], default=PERIODS if by_periods else FILE, required=True,
            key=own_key("change-way", study), label_visibility="collapsed", persist_state="session",
        )  # fmt: skip
        question = _choose_periods(study) if way == PERIODS else _file_in_use(study, earlier)
    if isinstance(question, Question):
        show_answer(study, question)
    elif question:
        st.info(literal(question))
    else:
        _ask_for_file(study)


def _choose_periods(study: Study) -> Question | str:
    """Or else what to do first."""
    settings, names = study.settings, period_columns(study)
    first = settings.period_by if settings.period_by in names else names[0] if has_dates(study) else None
    options = {"label_visibility": "collapsed", "persist_state": "session", "width": 190}
    by = st.selectbox(  # type: ignore[call-overload]
        "Periods of",
        names,
        first and names.index(first),
        key=own_key("period-by", study),
        placeholder="Choose a column",
        **options,
    )
    if by is None:
        return "Choose the column that tells the periods apart, such as a date, a year or a wave."
    periods = waiting.need(questions.attempt, study, periods_of, by)
    if isinstance(periods, Unanswered):
        return periods.why
    labels, saved = list(periods.members), settings.periods if by == settings.period_by else ()
    starts = saved if len(saved) == 2 and set(saved) <= set(labels) else periods.usual
    chosen = []
    for word, label, start in zip(("from", "to"), ("Earlier period", "Later period"), starts, strict=True):
        st.write(word)
        chosen.append(st.selectbox(label, labels, labels.index(start), key=own_key(f"{word}-{by}", study), **options))  # type: ignore[call-overload]
    pair = tuple(chosen)
    # The last two stay unnamed, so that a saved study moves on with the data.
    named = () if pair == periods.usual else pair

    def with_periods(study: Study, on: bool) -> Study:
        if on:
            # A pair that cannot be compared is refused, and the report keeps what it had.
            period_rows(study, by, named)
        return study.changed(period_by=by if on else None, periods=named if on else (), earlier_file=None)

    st.space("stretch")
    add_to_report(f"periods-{by}-{pair}", by == settings.period_by and (saved or periods.usual) == pair, with_periods)
    return questions.about_periods(study, by, named)


def _file_in_use(study: Study, earlier: Table | None) -> Question | None:
    if earlier is None:
        return None
    st.markdown(literal(shorten(earlier.name, 48)), width="content")
    st.button("Remove", on_click=_compare_with, args=[None], type="tertiary", icon=":material/close:")
    st.space("stretch")
    add_to_report(
        "file",
        study.settings.earlier_file is not None,
        lambda study, on: questions.compared_with(study, earlier) if on else study.changed(earlier_file=None),
    )
    return questions.about_tables(study, earlier)


def _ask_for_file(study: Study) -> None:
    if name := study.settings.earlier_file:
        st.info(literal(f"This study compares with {name}. A saved study holds no rows, so upload that file again."))
        st.button("Leave the comparison out", on_click=_compare_with, args=[None])
    label = "Upload the earlier table. It needs the same target, and is read as this one was."
    ask_for_more_rows(label, UPLOADER, _compare_with)
    others = {work.fingerprint: work.study.table for work in state.earlier_work()}
    others.pop(study.table.fingerprint, None)
    if tables := [table for table in others.values() if study.settings.target in table.frame]:
        with row_of_links("compare", "Or one that you had open:"):
            for table in tables:
                name, key = literal(shorten(table.name, 28)), f"compare-{table.fingerprint}"
                st.button(name, key, on_click=_compare_with, args=[table], type="tertiary")


def _compare_with(table: Table | None) -> None:
    """A comparison that was in the report stays there, with the new table."""
    work = state.current_work()
    study = work.study.changed(earlier_file=table.name if table and work.study.settings.earlier_file else None)
    if table is not work.compared or study != work.study:
        description = f"comparing with {shorten(table.name)}" if table else "removing the earlier table"
        state.open_work(replace(work, study=study, compared=table), description)
