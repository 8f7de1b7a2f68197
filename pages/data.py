"""Step 1: open a table, and say what to explain."""

import streamlit as st

from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.modelling.cost import preview_of
from whatmatters.analysis.report.wording import leads
from whatmatters.analysis.tables import ReadOptions
from whatmatters.analysis.text import count
from whatmatters.components import shell
from whatmatters.components.panels import data_options, opening, table_panels, target_panel
from whatmatters.components.panels.database_form import database_form, is_about_a_query
from whatmatters.components.panels.finding_list import show_findings
from whatmatters.components.panels.fitted_panels import ask_for_saved_model
from whatmatters.components.panels.related_tables import related_tables
from whatmatters.components.panels.uploads import Upload
from whatmatters.components.session import state, waiting
from whatmatters.components.widgets.escaping import aside, bullets, say


def offer_to_read_again() -> None:
    if refused := st.session_state.get("refused_upload"):
        with st.expander("Try reading that file another way"):
            table_panels.reading_form(refused, ReadOptions(), (), again=False)


# A place of its own, so that the welcome goes at once when a table opens.
welcome = st.empty()
if state.workspace().work is None:
    with welcome.container(key="welcome"):
        st.title("What Matters", anchor=False)
        st.write("Find which columns of a table really drive an outcome, and leave with a slide that you can defend.")
        shell.show_messages()
        opening.uploader("Upload a table, or a saved study")
        offer_to_read_again()
        st.write("Or open a sample")
        opening.sample_cards()
        opening.earlier_buttons()
        database_form()
        table_panels.keeping_note()
    raise state.Halt

study, lead, _ = shell.heading("What do you want to explain?")
work, table = state.current_work(), study.table
with lead:
    say(leads.table_lead(study))
main, side = st.columns([2, 1], gap="medium")

with side, st.container(key="card-open"):
    opening.uploader("Upload another table, or a saved study")
    offer_to_read_again()
    if is_queried := is_about_a_query():
        database_form()
    opening.sample_buttons()
    opening.earlier_buttons()

with main:
    with st.container():
        ask_for_saved_model(study)
        if work.saved_notes:
            bullets(list(work.saved_notes))
    target_panel.target_controls(study)
    findings_place = st.container()
    size = f"{count(len(table.frame), 'row')} × {count(table.frame.shape[1], 'column')}."
    aside(" ".join([size, *table.notes[:2]]) + (" More under How it was read." if table.notes[2:] else ""))
    table_panels.other_readings(table, work.source)
columns, options, preview, reading = st.tabs(["Columns", "Weights, codes and order", "Preview", "How it was read"])
with columns:
    table_panels.column_editor(study)
    related_tables(study)
with options:
    data_options.row_options(study)
    data_options.column_options(study)
with preview:
    table_panels.preview(study)
with reading:
    bullets(table.notes or ["Nothing was changed."])
    if work.source is not None:
        upload = Upload(table.name, work.source, table.requested)
        table_panels.reading_form(upload, table.used, table.sheets, again=True)
    if not is_queried:
        database_form()
table_panels.keeping_note()

with findings_place:
    if preview_of(study):
        findings = waiting.in_background(table_findings, study, label="Checking the table") or ()
    else:
        findings = waiting.need(table_findings, study)
    # The log scale has its own line, under the target.
    show_findings([finding for finding in findings if finding.code != "skewed_target"], "table")
waiting.prefetch_report(study)
