"""A chart on its card, with the ways to save it."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from whatmatters.analysis.report.colours import IN_THE_DARK
from whatmatters.analysis.report.render.chart_csv import csv_bytes
from whatmatters.analysis.report.render.plot_frame import Chart
from whatmatters.analysis.report.wording.chart_footers import preview_warning
from whatmatters.analysis.text import width_of

from .. import STATIC

TOP = 20
# Pixels.
TEXT_MARGIN, PANEL = 30, 190
CHART_SCRIPT = (STATIC / "chart.js").read_text(encoding="utf-8")


def plot(chart: Chart, key: str, *, slide: bool = False) -> None:
    """On a slide the chart fills the room that it is given."""
    layout = chart.spec["layout"]
    data = {
        "figure": chart.to_json(),
        "title": chart.title,
        "height": layout["height"],
        "margins": layout["margin"]["t"] + layout["margin"]["b"],
        "leastWidth": chart.least_width,
        "crampedWidth": _cramped_width(layout),
        "inTheDark": IN_THE_DARK,
        "slide": slide,
    }
    st.components.v2.component("chart", js=CHART_SCRIPT, isolate_styles=False)(key=key, data=data)


def _cramped_width(layout: dict[str, Any]) -> float:
    """For a phone: just enough for this chart's own title, notes and panels."""
    lines = [
        width_of(re.sub("<.*?>", "", line), text["font"]["size"], bold="weight" in text["font"]) + TEXT_MARGIN
        for text in (layout["title"], *layout["annotations"])
        for line in text["text"].split("<br>")
    ]
    panels = max(2, sum(name.startswith("xaxis") for name in layout))
    return max(*lines, layout["margin"]["l"] + layout["margin"]["r"] + panels * PANEL)


def draw(chart: Chart, key: str, *controls: Callable[[], object] | None) -> None:
    """`controls` draw widgets beside the save buttons."""
    stem = re.sub(r"[^\w-]+", "-", chart.name)[:60]
    numbers = chart.numbers
    # The numbers leave without the footer, so they take its warning with them.
    if warning := preview_warning(chart.footer):
        stem, numbers = f"{stem}-preview", numbers.assign(**{"(note)": warning})
    with st.container(key=f"chart-{key}", gap=None):
        plot(chart, f"plot-{key}")
        with st.container(
            key=f"tools-{key}", horizontal=True, horizontal_alignment="right", vertical_alignment="center"
        ):
            for control in filter(None, controls):
                control()
            buttons = (
                f'<button data-save="{kind.lower()}" data-name="{stem}" aria-label="Save as {kind}">{kind}</button>'
                for kind in ("PNG", "SVG")
            )
            st.html(f'<span class="wm-save">Save {"".join(buttons)}</span>', width="content")
            st.download_button(
                "CSV", lambda: csv_bytes(numbers), f"{stem}.csv", "text/csv",
                key=f"csv-{key}", on_click="ignore", type="tertiary",
            )  # fmt: skip


def how_many(key: str, total: int, most: int | None = None) -> tuple[int, Callable[[], object] | None]:
    """How many of `total` columns to draw, and the switch that offers the rest."""
    if total <= TOP:
        return total, None
    more = min(total, most or total)
    label = f"Show all {total:,}" if more == total else f"Show {more} of {total:,}"
    shown = more if st.session_state.get(f"all-{key}") else TOP
    return shown, lambda: st.toggle(label, key=f"all-{key}", persist_state="session")
