"""The Report page's own tools: comparing two, a second opinion, and what moved since a saved study."""

import streamlit as st

from whatmatters.analysis.collinearity.families import families_in_use
from whatmatters.analysis.explore.segments import segment_columns
from whatmatters.analysis.report.briefing import Briefing
from whatmatters.analysis.report.wording import chart_footers
from whatmatters.analysis.report.wording.opinions import opinion_note, opinion_sentence, opinion_table
from whatmatters.analysis.verdicts.comparison import compare
from whatmatters.analysis.verdicts.second_opinion import second_opinion

from ..session import state, waiting
from ..widgets.controls import bound, key_of, set_widget, with_label
from ..widgets.escaping import aside, bullets, literal, say
from .family_editor import merge


def compare_two(briefing: Briefing) -> None:
    names = list(dict.fromkeys([*(v.name for v in briefing.verdicts.ranking), *briefing.verdicts.members]))
    if len(names) < 2:
        st.write("There is only one driver.")
        return
    left, right = st.columns(2)
    options = {"index": None, "format_func": briefing.name, "persist_state": "session"}
    first = left.selectbox("Is this one more important…", names, key=key_of("compare_first"), **options)  # type: ignore[call-overload]
    second = right.selectbox("…than this one?", names, key=key_of("compare_second"), **options)  # type: ignore[call-overload]
    if first is None or second is None or first == second:
        same = first is not None and first == second
        st.caption(
            "Both sides are now one driver. Choose another, or press Undo if you have just grouped them."
            if same
            else "Choose two drivers. A family's members are at the end of the list."
        )
        return
    comparison = waiting.need(compare, briefing.study, first, second)
    with st.container(key="card-comparison", gap="xsmall"):
        st.markdown(f"**{literal(briefing.names.fill(comparison.answer, short=True))}**")
        say(briefing.names.fill(comparison.detail, short=True))
        if comparison.to_group:
            st.button("Group them", on_click=_group_and_compare, args=[briefing, comparison.to_group])
        aside(briefing.footer)


def _group_and_compare(briefing: Briefing, columns: tuple[str, ...]) -> None:
    """The question stays, now about the family that took each side in."""
    known = {verdict.name: verdict.columns for verdict in briefing.verdicts.ranking}
    merge(*columns)
    homes = {column: family.name for family in families_in_use(state.current_study()) for column in family.columns}
    for side in ("compare_first", "compare_second"):
        name = st.session_state[key_of(side)]
        if name in known:
            set_widget(side, homes.get(known[name][0], name))


def look_up_effects(briefing: Briefing) -> None:
    study = state.current_study()
    columns = [name for name in segment_columns(study) if name not in briefing.evidence.effects]
    bound(
        st.multiselect, "Look up another column", list(study.settings.effects_for),
        lambda study, names: study.changed(effects_for=names),
        options=list(dict.fromkeys([*columns, *study.settings.effects_for])), format_func=with_label(study),
        placeholder="Any column, with a tier or not", width=420,
    )  # fmt: skip


def other_models(briefing: Briefing) -> None:
    opinions = waiting.need(second_opinion, briefing.study)
    say(opinion_sentence(opinions))
    st.dataframe(opinion_table(opinions, briefing.verdicts, briefing.names), hide_index=True)
    footer = chart_footers.table_footer(briefing.study, preview=briefing.preview, refits=True)
    aside(f"{footer}. {opinion_note(briefing.study)}")


def since_saved(briefing: Briefing) -> None:
    """What differs from the saved study that this work was opened from."""
    work = state.current_work()
    same_target = work.saved and work.saved.settings.target == briefing.study.settings.target
    if not work.saved or not same_target or briefing.preview:
        return
    if bool(work.saved.settings.fitted) != bool(briefing.study.settings.fitted):
        return
    moves = work.saved.moves(briefing.verdicts, briefing.study.table)
    if notes := [*work.saved_notes, *work.saved.why_moved(briefing.verdicts, briefing.study.table)]:
        with st.container(key="card-since", gap="xsmall"):
            st.subheader("Since the saved study", anchor=False)
            bullets([*notes, *(map(str, moves) if moves else ["No driver moved tier."] * bool(work.saved.tiers))])
