"""The Data page's rarer choices: weights, the target's scale, time, and each column's codes and order."""

import streamlit as st

from whatmatters.analysis.checks.codes import suggested_codes
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study import choices
from whatmatters.analysis.study.column_edits import overruled
from whatmatters.analysis.study.columns import carried, steps_of
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import count, listing, shorten

from ..session import state
from ..widgets.controls import bound, setting, with_label
from ..widgets.escaping import aside
from .time_at_risk_panel import at_risk_options

SCALES = {"plain": "Plain", "log": "Log"}
TIME_SPLITS = {"blocks": "Stretches from all over", "forward": "The latest rows"}


def row_options(study: Study) -> None:
    data, label = dataset(study), with_label(study)
    weights, scale, time, parents = st.columns(4)
    with weights:
        bound(
            st.selectbox, "Row weights", study.settings.weight_by or "",
            lambda study, name: study.changed(weight_by=name or None), options=["", *choices.weight_columns(study)],
            format_func=lambda name: label(name) or "All rows count the same",
            help="A column that says how much each row counts, such as a survey's weight.",
        )  # fmt: skip
        if data.weightless:
            aside(f"Set aside, for a weight that is zero or missing: {count(data.weightless, 'row')}.")
    with scale:
        setting(
            st.selectbox, "Target's scale", "target_scale", data.outcome.scale, options=list(SCALES),
            format_func=SCALES.get, disabled=bool(data.outcome.classes) or data.outcome.is_rate,
            help="For a number. A log scale counts a doubling the same, whether the amount is small or large.",
        )  # fmt: skip
    with time:
        setting(
            st.selectbox, "Held out, in a split by time", "time_split", options=list(TIME_SPLITS),
            format_func=TIME_SPLITS.get, disabled=study.settings.time_by is None or bool(study.settings.fitted),
            help="Stretches from all over find the drivers best. The latest rows show how well the future is foreseen.",
        )  # fmt: skip
    with parents:
        bound(
            st.selectbox, "Carry values down, within each", study.settings.fill_down or "",
            lambda study, name: overruled(study, {"fill_down": name or None}), options=["", *study.table.frame],
            format_func=lambda name: label(name) or "Nothing is carried", disabled=bool(study.settings.fitted),
            help="For a file that gives an order's or a patient's values on only one of its rows. Choose its key.",
        )  # fmt: skip
        if study.settings.fill_down:
            aside(f"Carried down: {_few([*map(label, carried(study))]) or 'nothing, as no column needs it'}.")
    if not study.settings.fitted:
        at_risk_options(study)


def column_options(study: Study) -> None:
    names, label = list(study.table.frame), with_label(study)
    picker, options = st.columns([1, 2])
    with picker:
        name = st.selectbox(
            "Column", names, names.index(study.settings.target), label,
            key=f"adjusted-{study.table.fingerprint[:8]}", persist_state="session",
        )  # fmt: skip
        grid = choices.grid_of(study, QUIET, name)
        if grid[1:] and not st.checkbox(f"Change all {len(grid)} columns with these answers", True, key="whole-grid"):
            grid = ()
        if coded := [label(column) for column, _ in study.settings.gaps]:
            aside(f"With codes: {_few(coded)}.")
        if ordered := [label(column) for column, _ in study.settings.orders]:
            aside(f"With an order that you set: {_few(ordered)}.")
    with options:
        _codes(study, name, grid)
        _order(study, name, grid)


def _few(names: list[str]) -> str:
    return listing([shorten(name, 24) for name in names], 8)


def _codes(study: Study, name: str, grid: tuple[str, ...]) -> None:
    codes = choices.codes_of(study, name)
    offered = [*codes, *map(str, suggested_codes(study, name)), *choices.likely_codes(study, QUIET, name)]
    bound(
        st.multiselect, 'Codes for "no value"', codes, lambda study, new: choices.with_codes(study, name, new, grid),
        options=list(dict.fromkeys(offered)), key=f"codes-{name}",
        accept_new_options=True, filter_mode="prefix", select_all=False, placeholder="Choose or type one, such as 99",
        help="These count as gaps.",
    )  # fmt: skip


def _order(study: Study, name: str, grid: tuple[str, ...]) -> None:
    """A form, since the steps between one order and another are no orders that the user means."""
    levels, steps = choices.orderable_levels(study, QUIET, name), steps_of(study, name)
    if not levels:
        st.caption(f"A category of up to {choices.MOST_ORDERED_LEVELS} levels can also be given an order here.")
        return
    form = f"order-{hash((name, levels, steps))}"

    def save(direction: int) -> None:
        order = st.session_state[f"{form}-levels"][::direction]
        state.change(
            f"order of {name}", lambda study: choices.with_order(study, name, order, grid), announce=True, at=form
        )

    with st.form(form, border=False):
        # The buttons are beside the list of levels, which would cover them while open.
        with st.container(key="row-order", horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
            st.multiselect(
                "Levels in order, lowest first", levels, steps, key=f"{form}-levels", wrap=True,
                placeholder="No order. Choose the lowest level first.",
                help='Leave out those that are off the scale, such as "Don\'t know".',
            )  # fmt: skip
            st.form_submit_button("Use this order", on_click=save, args=[1])
            st.form_submit_button("Reverse it", on_click=save, args=[-1])
        state.show_problem(form)
