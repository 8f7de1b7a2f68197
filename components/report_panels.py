"""The Report page's sections: directions, trust, comparing two, a second opinion and the numbers."""

import pandas as pd
import streamlit as st

from whatmatters.analysis.collinearity.families import families_in_use
from whatmatters.analysis.reporting import wording
from whatmatters.analysis.reporting.briefing import TIER_RULE, Briefing
from whatmatters.analysis.reporting.charts.answer import direction_chart
from whatmatters.analysis.verdicts.comparison import compare
from whatmatters.analysis.verdicts.second_opinion import second_opinion

from . import state, waiting
from .chart_frame import draw
from .controls import key_of, set_widget
from .family_editor import merge
from .findings import finding_rows
from .text import aside, bullets, literal, say

NUMBER = st.column_config.NumberColumn(format="%.3f")


def directions(briefing: Briefing) -> None:
    if not briefing.curves:
        st.write("There is no High or Medium driver to trace.")
    for start in range(0, len(briefing.curves), 2):
        for index, place in enumerate(st.columns(2)[: len(briefing.curves) - start], start):
            with place:
                draw(direction_chart(briefing.curves[index], briefing.footer), f"direction-{index}")


def trust(briefing: Briefing) -> None:
    bullets(briefing.trust)
    if briefing.evidence.findings:
        with st.container(key="card-all-findings", gap="xsmall"):
            finding_rows(briefing.evidence.findings, "trust")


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
        st.markdown(f"**{literal(comparison.answer)}**")
        say(comparison.detail)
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


def other_models(briefing: Briefing) -> None:
    opinions = waiting.need(second_opinion, briefing.study)
    say(wording.opinion_sentence(opinions))
    st.dataframe(briefing.opinion_table(opinions), hide_index=True)
    aside(f"{briefing.footer}. Each model is refitted on the same splits. Skill is 0 for a constant guess.")


def numbers(briefing: Briefing) -> None:
    held = st.column_config.NumberColumn(format="percent", help="The share of refits that gave the same tier.")
    config = {"Importance": NUMBER, "From": NUMBER, "To": NUMBER, "Tier held": held}
    st.dataframe(_rounded(briefing.ranking_table()), hide_index=True, column_config=config)
    aside(f"{TIER_RULE} From and To are the ends of the interval.")
    if briefing.verdicts.members:
        st.subheader("Family members, each alone", anchor=False)
        members = briefing.ranking_table(list(briefing.verdicts.members.values())).drop(columns="Columns")
        st.dataframe(_rounded(members), hide_index=True, column_config=config)


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    # Adding zero turns a rounded −0.000 into 0.000.
    scores = {name: table[name].round(3) + 0.0 for name in ("Importance", "From", "To")}
    return table.round({"Tier held": 2}).assign(**scores)


def since_saved(briefing: Briefing) -> None:
    """What differs from the saved study that this work was opened from."""
    work = state.current_work()
    same_target = work.saved and work.saved.settings.target == briefing.study.settings.target
    if work.saved and same_target and work.saved_notes and not briefing.preview:
        moves = work.saved.moves(briefing.verdicts, briefing.study.table)
        with st.container(key="card-since", gap="xsmall"):
            st.subheader("Since the saved study", anchor=False)
            bullets(
                [*work.saved_notes, *(map(str, moves) if moves else ["No driver moved tier."] * bool(work.saved.tiers))]
            )
