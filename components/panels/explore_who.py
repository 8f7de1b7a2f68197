"""The Explore page's "Who?": groups, the table's rows, new rows, and how far their predictions hold."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from whatmatters.analysis.explore import questions
from whatmatters.analysis.explore.scores.new_rows import read_to_score
from whatmatters.analysis.explore.scores.row_list import PAGE_ROWS, Order, listed_rows, page_of_rows, why_unscored
from whatmatters.analysis.explore.scores.row_scores import new_rows
from whatmatters.analysis.explore.scores.score_check import ScoreCheck
from whatmatters.analysis.report.render.plots import chart_of
from whatmatters.analysis.report.render.scores_file import FILE_NAME, scored_file
from whatmatters.analysis.report.sections import one_row
from whatmatters.analysis.report.sections.one_row import ACTUAL, PREDICTION, UNLIKE_IN
from whatmatters.analysis.report.sections.score_trust import top_claim, trust_in_brief
from whatmatters.analysis.report.wording.chart_footers import leafless_footer
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import Table
from whatmatters.analysis.text import count, decimals_for, shorten

from ..session import state, waiting
from ..widgets.chart_frame import draw
from ..widgets.controls import key_of, renew_key
from ..widgets.escaping import aside, literal
from .explore_tabs import add_to_report, answer_to, controls_row, own_key, show_answer
from .uploads import Upload, ask_for_file, read, refused_on_failure

ORDERS: dict[Order, str] = {
    "highest": "Highest first",
    "lowest": "Lowest first",
    "highest actual": "Highest actual first",
    "lowest actual": "Lowest actual first",
    "surprising": "Biggest surprise first",
    "id": "By ID",
}
SORTED_BY = {PREDICTION: ("highest", "lowest"), ACTUAL: ("highest actual", "lowest actual")}
HEADING_HEIGHT, ROW_HEIGHT = 37, 28
UPLOADER, LIST = "new-rows-upload", "row-list"


def who(study: Study) -> None:
    views = {"Groups": _groups, "Rows": _rows, "New rows": _new_rows, "Trust": _trust}
    with (row := controls_row("who")):
        view = st.segmented_control(
            "Show", list(views), default="Groups", required=True, key="who-view", label_visibility="collapsed",
            persist_state="session",
        )  # fmt: skip
    views[view](study, row)


def _groups(study: Study, row: DeltaGenerator) -> None:
    show_answer(study, questions.about_who(study), _lead_and_switch(study, row))
    waiting.prefetch([page_of_rows.job(study, "highest", "", 1)])


def _trust(study: Study, row: DeltaGenerator) -> None:
    show_answer(study, questions.about_scores(study), _lead_and_switch(study, row))


def _lead_and_switch(study: Study, row: DeltaGenerator) -> DeltaGenerator:
    lead = row.container()
    with row:
        add_to_report("who", study.settings.who, lambda study, on: study.changed(who=on))
    return lead


def _rows(study: Study, row: DeltaGenerator) -> None:
    names, order_key = Names(study, as_words=True), own_key("row-order", study)
    search = row.text_input(
        "Search", key=own_key("row-search", study), placeholder="Search for an ID or a category", max_chars=200,
        icon=":material/search:", label_visibility="collapsed", persist_state="session",
    )  # fmt: skip
    order = row.selectbox(
        "Order", list(ORDERS), format_func=ORDERS.__getitem__, key=order_key, width=200, label_visibility="collapsed",
        persist_state="session",
    )  # fmt: skip
    checked, found = answer_to(questions.about_scores(study)), waiting.need(listed_rows, study, order, search)
    if isinstance(checked, ScoreCheck) and not checked.top_stands_out:
        st.warning(literal(top_claim(checked, names).text), icon=":material/warning:")
    if not len(found):
        st.info(literal(f'No row has "{shorten(search, 60)}" in its ID or in a category. Try fewer letters.'))
        return
    listing = own_key(f"{order}-{search}-{len(found)}", study)
    place, under = st.container(key="paged-list"), controls_row("pages")
    counted = under.container()
    with under:
        page = st.pagination(-(-len(found) // PAGE_ROWS), max_visible_pages=5, key=f"page-of-{listing}")
    (rows, explained), first = waiting.need(page_of_rows, study, order, search, page), (page - 1) * PAGE_ROWS
    if first + PAGE_ROWS < len(found):
        waiting.prefetch([page_of_rows.job(study, order, search, page + 1)])
    table = one_row.row_table(study, rows, explained, names)
    with place:
        at = _picked(table, names, f"{key_of(LIST)}-{listing}-{page}", order_key)
    counted.caption(
        f"{first + 1:,} to {first + len(rows):,} of {count(len(found), 'row')}. Pick one to see how it adds up."
    )
    called = str(table.iloc[at, 0])
    called = f"{table.columns[0]} {called}" if called.isdigit() else called or f"Row {rows[at] + 1}"
    draw(chart_of(one_row.waterfall(explained, at, called, names), leafless_footer(study)), "one-row")


def _picked(table: pd.DataFrame, names: Names, key: str, order_key: str) -> int:
    """A click on a heading sorts all the rows. Streamlit's own sorting would sort only this page of them."""

    def clicked() -> None:
        selection = st.session_state[key]["selection"]
        for heading in selection["columns"]:
            if ways := {table.columns[0]: ("id", "id"), **SORTED_BY}.get(heading):
                st.session_state[order_key] = ways[st.session_state[order_key] == ways[0]]
        if selection["columns"]:
            renew_key(LIST)
        elif selection["cells"]:
            st.session_state[key] = {"selection": {"rows": [selection["cells"][0][0]], "columns": [], "cells": []}}

    modes = ["single-row-required", "single-column", "single-cell"]
    return next(iter(_show_list(table, names, 6, key=key, on_select=clicked, selection_mode=modes).selection.rows), 0)


def _show_list(table: pd.DataFrame, names: Names, rows_in_view: int, **options: Any) -> Any:
    about, kinds = literal(one_row.predicted_words(names)), st.column_config
    if names.is_chance:
        formats = {PREDICTION: kinds.ProgressColumn(help=about, format="percent", max_value=1, step=0.001)}
    else:
        # Rounded here, as the grid would cut the digits off.
        table = table.round({PREDICTION: (decimals := decimals_for(table[PREDICTION]))})
        formats = {
            PREDICTION: kinds.NumberColumn(help=about, format="localized", step=10.0**-decimals),
            ACTUAL: kinds.NumberColumn(format="localized"),
        }
    # The grid sizes a column by a few of its cells, and most of these are blank.
    formats[UNLIKE_IN] = kinds.TextColumn(width=150)
    return st.dataframe(
        table, hide_index=True, column_config=formats, placeholder="", row_height=ROW_HEIGHT,
        height=HEADING_HEIGHT + ROW_HEIGHT * min(len(table), rows_in_view), **options,
    )  # fmt: skip


def _new_rows(study: Study, row: DeltaGenerator) -> None:
    if (table := state.current_work().to_score) is None:
        _ask_for_file(study)
        return
    row.markdown(literal(shorten(table.name, 48)), width="content")
    row.button("Remove", on_click=_score, args=[None], type="tertiary", icon=":material/close:")
    row.space("stretch")
    if why := waiting.need(why_unscored, study, table):
        st.error(literal(why), icon=":material/error:")
        _ask_for_file(study)
        return
    scored, names = waiting.need(scored_file, study, table), Names(study, as_words=True)
    row.download_button(
        "Download with scores", lambda: scored.csv, FILE_NAME, "text/csv", on_click="ignore", type="primary",
        icon=":material/download:",
    )  # fmt: skip
    st.markdown(f"**{literal(one_row.scored_sentence(scored.predictions, names))}**")
    rows = waiting.need(new_rows, study, table)
    (st.warning if rows.unlike else st.caption)(literal(scored.unlike))
    if isinstance(checked := answer_to(questions.about_scores(study)), ScoreCheck):
        say = st.caption if checked.top_stands_out else st.warning
        say(literal(trust_in_brief(checked, names)))
    first = one_row.new_row_table(study, rows, scored.first_rows)
    _show_list(first, names, 10)
    if len(first) < len(scored.predictions):
        aside(f"The first {len(first):,} rows. The download has them all, with all of their columns.")


def _ask_for_file(study: Study) -> None:
    def take(upload: Upload) -> None:
        with refused_on_failure(upload, UPLOADER):
            _score(read_to_score(study, partial(read, upload, UPLOADER, keep_cells=True)))

    label = "Upload rows to score. They need the drivers' columns, in any order, and no outcome."
    ask_for_file(label, UPLOADER, take)
    state.show_problem(UPLOADER)


def _score(table: Table | None) -> None:
    if table is not (work := state.current_work()).to_score:
        description = f"scoring {shorten(table.name)}" if table else "removing the new rows"
        state.open_work(replace(work, to_score=table), description)
