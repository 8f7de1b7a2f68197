"""A section of the report on a page."""

import re
from itertools import groupby
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from whatmatters.analysis.report.blocks import Grid, Section
from whatmatters.analysis.report.render.plots import chart_of

from ..widgets.chart_frame import draw
from ..widgets.escaping import aside, bullets, literal
from .finding_list import finding_rows


def show_section(section: Section, key: str = "", lead: DeltaGenerator | None = None) -> None:
    """The lead goes in `lead`, where that is given. The first chart takes `key`, and the others add a number."""
    key = key or re.sub(r"\W+", "-", section.title.lower()).strip("-")
    keys = (f"{key}-{at}" if at else key for at in range(len(section.blocks)))
    if section.lead:
        (lead or st).markdown(f"**{literal(section.lead)}**", width="stretch")
    for kind, run in groupby(section.blocks, lambda block: block.kind):
        blocks: list[Any] = list(run)
        if kind == "statement":
            bullets([block.text for block in blocks])
        elif kind == "finding":
            with st.container(key=f"card-findings-in-{key}", gap="xsmall"):
                finding_rows([block.finding for block in blocks], key)
        elif kind == "narrow":
            for start in range(0, len(blocks), 2):
                for place, figure in zip(st.columns(2), blocks[start : start + 2], strict=False):
                    with place:
                        draw(chart_of(figure, section.footer), next(keys))
        else:
            for block in blocks:
                if kind == "wide":
                    draw(chart_of(block, section.footer), next(keys))
                elif kind == "grid":
                    _show_grid(block)
                else:
                    aside(block.text)


def _show_grid(grid: Grid) -> None:
    """Figures stay numbers, so that they sort. Adding zero turns a rounded −0.000 into 0.000."""
    table, formats = grid.table.copy(), {}
    for name, spec in grid.formats.items():
        if name in table:
            table[name] = (table[name] * (100 if spec.endswith("%") else 1)).round(3) + 0.0
            formats[name] = st.column_config.NumberColumn(format="%" + spec.replace("%", "f%%"))
    if grid.title:
        st.subheader(literal(grid.title), anchor=False)
    st.dataframe(table, hide_index=True, column_config=formats, placeholder="")
    if grid.key:
        aside(grid.key)
