"""The Data page's panels on the table: its columns, how the file was read, and how long it is kept."""

from typing import Any, get_args

import streamlit as st

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study import column_edits, overview
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import Kind, ReadOptions, Table
from whatmatters.analysis.tables.formats.unpacking import SQLITE
from whatmatters.analysis.tables.options import MARK_NAMES
from whatmatters.analysis.tables.surveys.question_stems import items_first
from whatmatters.analysis.text import count, listing

from ..session import browser_tab, state
from ..session.callbacks import on_change
from ..session.work_store import KEPT_HOURS
from ..widgets.controls import key_of, renew_key
from ..widgets.escaping import aside, literal
from .opening import READING_FORM, UPLOADER, open_upload
from .uploads import Upload

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 200
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "iso-8859-15", "shift_jis", "gb18030", "big5", "euc_kr")


def column_editor(study: Study) -> None:
    table, reasons = overview.column_overview(study), dataset(study).excluded
    special = reasons | {name: f"left out: {reasons[name]}" for name in column_edits.left_out(study)}
    special[study.settings.target] = "target"
    roles = [special.get(name, "used") for name in table["column"]]
    names = Names(study, ())
    labels = {name: "… " * bool(names.key([name])) + names.short(name, 200) for name in study.table.labels}
    editor = f"kinds-{study.table.fingerprint[:8]}"
    key = key_of(editor)

    def edits() -> dict[int, dict[str, Any]]:
        return st.session_state[key]["edited_rows"]

    def apply() -> None:
        kinds = {table["column"][int(row)]: edit["kind"] for row, edit in edits().items()}
        state.change(
            f"change of kind for {', '.join(kinds)}", lambda study: column_edits.with_columns(study, {}, kinds)
        )
        # A new key drops the edit from the widget, which then shows only what the study holds.
        renew_key(editor)

    st.data_editor(
        table.assign(role=roles, label=table["column"].map(labels)).replace({"column": items_first(table["column"])}),
        key=key,
        on_change=on_change(key, {}, edits, apply),
        hide_index=True,
        disabled=["column", "gaps", "distribution", "values", "role", "label"],
        column_order=[
            "column",
            *["label"] * bool(study.table.labels),
            "kind",
            "gaps",
            "distribution",
            "values",
            "role",
        ],
        height=min(len(table), 14) * 35 + 38,
        row_height=35,
        column_config={
            "column": st.column_config.TextColumn("Column"),
            "label": st.column_config.TextColumn("Label", width=240),
            "kind": st.column_config.SelectboxColumn(
                "Kind", options=get_args(Kind), required=True, help="Click twice to overrule."
            ),
            "gaps": st.column_config.NumberColumn("Gaps", format="localized"),
            "distribution": st.column_config.BarChartColumn("Distribution", y_min=0, color="#5b9bd5"),
            "values": st.column_config.TextColumn("Values", width=210 if labels else 250),
            "role": st.column_config.TextColumn("Role", width=190 if labels else 290),
        },
    )


def preview(study: Study) -> None:
    shown, settings = study.table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS], study.settings
    notes = [f"The first {count(len(shown), 'row')}, as read from the file."]
    if settings.gaps:
        notes.append(f'The codes for "no value" in {listing([*dict(settings.gaps)], 8)} show here, but count as gaps.')
    if settings.kinds:
        notes.append(f"The kind that you chose for {listing([*dict(settings.kinds)], 8)} is not applied here.")
    aside(" ".join(notes))
    st.dataframe(shown, hide_index=True)


def other_readings(table: Table, source: bytes | None) -> None:
    """A button for each reading that the values suggest and do not prove."""
    for words, options in table.offers.items():
        if source is not None and st.button(literal(words), type="tertiary", icon=":material/refresh:"):
            open_upload(Upload(table.name, source, options), again=True)
            st.rerun()


def reading_form(upload: Upload, used: ReadOptions, sheets: tuple[str, ...], *, again: bool) -> None:
    """Each guess, to overrule. An empty box stays a guess."""
    asked = upload.options or ReadOptions()
    form = f"reading-{again}-{hash((upload.name, asked))}"

    def guess(value: Any, names: dict[str, str] | None = None) -> str:
        return "Guess" if value is None else f"Guess: {(names or {}).get(value, value)}"

    def choice(
        label: str, field: str, options: list[str], names: dict[str, str] | None = None, free: bool = False
    ) -> None:
        value = getattr(asked, field)
        options = list(dict.fromkeys([*options, *([value] if value else [])]))
        st.selectbox(
            label, options, options.index(value) if value else None, lambda option: (names or {}).get(option, option),
            key=f"{form}-{field}", placeholder=guess(getattr(used, field), names), accept_new_options=free, width=170,
        )  # fmt: skip

    is_database = used.query is not None or upload.data.startswith(SQLITE)
    with st.form(form, border=False):
        with st.container(horizontal=True):
            if sheets or not again:
                choice("Table" if is_database else "Sheet", "sheet", list(sheets), free=not again)
            if not is_database:
                st.number_input(
                    "Header row", 0, value=asked.header_row, key=f"{form}-header_row",
                    placeholder=guess(used.header_row), help="0 if there is no header.", width=170,
                )  # fmt: skip
                st.number_input(
                    "Footer rows", 0, value=asked.footer_rows, key=f"{form}-footer_rows", placeholder="Guess",
                    help="How many of the last rows are totals or notes. 0 keeps them all.", width=170,
                )  # fmt: skip
            if not sheets and not is_database:
                choice("Separator", "separator", [",", ";", "\t", "|", " "], MARK_NAMES, free=True)
                choice("Encoding", "encoding", list(ENCODINGS), free=True)
            choice("Decimal mark", "decimal", [".", ","], MARK_NAMES)
            choice("Date order", "date_order", list(DATE_ORDERS), DATE_ORDERS)
        if is_database:
            st.text_area("Or a query", asked.query or "", key=f"{form}-query", placeholder=used.query)
        markers = [marker for marker in asked.missing or used.missing or () if marker]
        missing = st.multiselect("Missing markers", markers, markers, accept_new_options=True, select_all=False)
        if again:
            state.show_problem(READING_FORM)
        submitted = st.form_submit_button("Read the file again")
    if submitted:
        values = {field: st.session_state.get(f"{form}-{field}") for field in vars(asked)}
        values["counts"] = asked.counts if values["sheet"] == asked.sheet else None
        values["missing"] = asked.missing if missing == markers else missing
        values["query"] = (values["query"] or "").strip() or None
        if values["query"] == asked.query and values["sheet"]:  # a table that is picked now replaces the query
            values["query"] = None
        elif values["query"]:
            values["sheet"] = None
        try:
            open_upload(Upload(upload.name, upload.data, ReadOptions(**values)), again=again)
        except InputError as error:
            state.refuse(str(error), READING_FORM if again else UPLOADER)
        st.rerun()


def keeping_note() -> None:
    st.caption(
        f"Your table and choices stay in this server's memory, for this browser only, until {KEPT_HOURS} hours after "
        "you last use them or the server stops. Nothing is written to disk."
    )
    space = state.workspace()
    if space.work or space.waiting_study or st.session_state.get("refused_upload"):
        with st.popover("Forget my data", icon=":material/delete:", type="tertiary"):
            st.write("This removes your tables and choices from every tab of this browser. There is no Undo.")
            st.button("Yes, forget it all", type="primary", on_click=browser_tab.forget)
