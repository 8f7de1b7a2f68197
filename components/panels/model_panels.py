"""The Model page's pieces: scores, the still frame of the box plots, and the other stops."""

import html
from collections.abc import Hashable
from math import isnan
from typing import Any

import streamlit as st

from whatmatters.analysis.importance.assessment import Assessment, assessment, first_look, has_first_look
from whatmatters.analysis.modelling.cost import preview_of, worth_prefetching
from whatmatters.analysis.report.charts.leaf_charts import box_range, importance_curve, score_curve
from whatmatters.analysis.report.render.plot_frame import padded
from whatmatters.analysis.report.wording import chart_footers
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import number

from ..session import waiting
from ..widgets.chart_frame import draw

CURVE_COLUMNS = 12
NEARBY_PREVIEWS = 5
# The share of the axis that a first look leaves free, for its boxes to settle in.
ROOM_TO_SETTLE = 0.15


def scores(assessed: Assessment) -> None:
    values = {"Train": assessed.train_score, "Test": assessed.test_score, "Constant guess": assessed.constant_score}
    shown = {label: "–" if isnan(value) else number(value) for label, value in values.items()}
    cells = "".join(f"<div><span>{label}</span><b>{text}</b></div>" for label, text in shown.items())
    st.html(f'<div class="wm-scores">{cells}<em>Score: {html.escape(assessed.metric.label)}</em></div>')


def boxes_so_far(study: Study) -> waiting.Shown[Assessment]:
    """A move to a new stop shows a first look, and the rest follows. The first stop sets the order, so it has none."""
    is_new_stop = _frame_of(study) and study.settings.min_samples_leaf and not assessment.ready(study)
    if is_new_stop and not preview_of(study) and has_first_look(study):
        first = waiting.need(first_look, study)
        return waiting.Shown(waiting.in_background(assessment, study, label="Settling") or first, study, False)
    return waiting.quickest(assessment, study)


def _frame_key(study: Study) -> Hashable:
    return assessment.key(study.changed(min_samples_leaf=None))


def _frame_of(study: Study) -> dict[str, Any] | None:
    frame = st.session_state.get("box_frame")
    return frame if frame and frame["key"] == _frame_key(study) else None


def still_frame(study: Study, assessed: Assessment, most: int) -> tuple[list[str], list[float]]:
    """The row order of the first stop seen, and an axis that grows only to hold a box, so nothing jumps in a drag."""
    frame = st.session_state.box_frame = _frame_of(study) or {"key": _frame_key(study), "order": assessed.order}
    order = assessed.strongest(most, frame["order"])
    low, high = box_range(assessed, order)
    high *= 1 + ROOM_TO_SETTLE * assessed.settling
    wanted = padded(low, high)
    start, end = frame.get("ends", wanted)
    frame["ends"] = [wanted[0] if low < start else start, wanted[1] if high > end else end]
    return order, frame["ends"]


def sort_button() -> None:
    st.button("Sort again", type="tertiary", on_click=st.session_state.pop, args=["box_frame", None], key="sort")


def leaf_curves(study: Study, stops: list[int], current: int, order: list[str]) -> None:
    """Ask for the other stops, nearest first, and draw those that have arrived."""
    nearest_first = sorted(stops, key=lambda stop: abs(stops.index(stop) - stops.index(current)))
    full = [study.changed(min_samples_leaf=stop) for stop in nearest_first]
    previews = [preview for each in full if (preview := preview_of(each))]
    waiting.prefetch(assessment.job(each) for each in previews[:NEARBY_PREVIEWS])
    if worth_prefetching(study):
        waiting.prefetch((assessment.job(each) for each in full), redraw=True)

    # Never previews: a leaf size is coarser on a sample than on the whole table.
    ready = sorted(filter(None, map(assessment.ready, full)), key=lambda assessed: assessed.leaf)
    if not ready:
        return
    footer = chart_footers.working_footer(full[0])
    if len(ready) < len(stops):
        footer += f" · {len(ready)} of {len(stops)} leaf sizes so far"
    left, right = st.columns(2)
    with left:
        draw(score_curve(ready, stops, current, footer), "scores")
    with right:
        on_train = bool(st.session_state.get("curve_on_train"))
        called = Names(study)
        drawn = called.labels(ready[0].strongest(CURVE_COLUMNS, order))
        chart = importance_curve([*map(called.relabelled, ready)], stops, current, drawn, on_train, footer)
        draw(chart, "leaves", lambda: st.toggle("Training rows", key="curve_on_train", persist_state="session"))
