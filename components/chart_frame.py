"""A chart on its card, with the ways to save it."""

import re
from collections.abc import Callable

import streamlit as st

from analysis.reporting.charts.look import Chart
from analysis.reporting.exports.numbers import csv_bytes

TOP = 20


def is_dark() -> bool:
    return st.context.theme.type == "dark"


def draw(chart: Chart, key: str, extra: Callable[[], object] | None = None) -> None:
    """`extra` draws a control beside the save buttons."""
    stem = re.sub(r"[^\w-]+", "-", chart.name)[:60]
    with st.container(key=f"chart-{key}", gap=None):
        config = {"displayModeBar": False}
        st.plotly_chart(chart.figure(is_dark()), theme=None, config=config, key=f"plot-{key}", alt=chart.title)
        with st.container(key=f"tools-{key}", horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
            if extra:
                extra()
            buttons = (
                f'<button data-save="{kind}" data-name="{stem}" aria-label="Save as {kind.upper()}">{kind.upper()}</button>'
                for kind in ("png", "svg")
            )
            st.html(f'<span class="wm-save">Save {"".join(buttons)}</span>', width="content")
            st.download_button(
                "CSV", lambda: csv_bytes(chart.numbers), f"{stem}.csv", "text/csv",
                key=f"csv-{key}", on_click="ignore", type="tertiary",
            )  # fmt: skip


def how_many(key: str, total: int, top: int = TOP, most: int | None = None) -> tuple[int, Callable[[], object] | None]:
    """How many of `total` columns to draw, and the switch that offers the rest."""
    if total <= top:
        return total, None
    more = min(total, most or total)
    label = f"Show all {total:,}" if more == total else f"Show {more} of {total:,}"
    shown = more if st.session_state.get(f"all-{key}") else top
    return shown, lambda: st.toggle(label, key=f"all-{key}", persist_state="session")
