"""The Model page's pieces: scores, the still frame of the box plots, the other stops and the fold of settings."""

import html
import os

import streamlit as st

from whatmatters.analysis.importance.assessment import Assessment, assessment, strongest
from whatmatters.analysis.metrics import METRICS
from whatmatters.analysis.modelling.cost import preview_of, worth_prefetching
from whatmatters.analysis.modelling.forest import max_features
from whatmatters.analysis.reporting import wording
from whatmatters.analysis.reporting.charts.model import box_range, importance_curve, score_curve
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.settings import WHOLE_RANGES
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import number

from . import waiting
from .chart_frame import draw
from .controls import bound, setting

CURVE_COLUMNS = 12
SAMPLE_SIZES = [digit * 10**power for power in range(2, 7) for digit in (1, 2, 5)]
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def scores(assessed: Assessment) -> None:
    values = {"Train": assessed.train_score, "Test": assessed.test_score, "Constant guess": assessed.constant_score}
    cells = "".join(f"<div><span>{label}</span><b>{number(value)}</b></div>" for label, value in values.items())
    st.html(f'<div class="wm-scores">{cells}<em>Score: {html.escape(assessed.metric.label)}</em></div>')


def still_frame(study: Study, assessed: Assessment, most: int) -> tuple[list[str], tuple[float, float]]:
    """The row order of the first stop seen, and an axis that only grows, so nothing jumps during a drag."""
    key = assessment.key(study.changed(min_samples_leaf=None))
    frame = st.session_state.get("box_frame")
    if not frame or frame["key"] != key:
        frame = st.session_state.box_frame = {"key": key, "order": assessed.order, "low": 0.0, "high": 0.0}
    order = strongest(frame["order"], most)
    low, high = box_range(assessed, order)
    frame["low"], frame["high"] = min(low, frame["low"]), max(high, frame["high"])
    return order, (frame["low"], frame["high"])


def sort_button() -> None:
    st.button("Sort again", type="tertiary", on_click=st.session_state.pop, args=["box_frame", None], key="sort")


def leaf_curves(study: Study, stops: list[int], current: int, order: list[str]) -> None:
    """Ask for the other stops, nearest first, and draw those that have arrived."""
    nearest_first = sorted(stops, key=lambda stop: abs(stops.index(stop) - stops.index(current)))
    full = [study.changed(min_samples_leaf=stop) for stop in nearest_first]
    previews = [preview for each in full if (preview := preview_of(each))]
    wanted = previews + (full if worth_prefetching(study) else [])
    waiting.prefetch((assessment.job(each) for each in wanted), redraw=True)

    # One source for the whole curve: previews and full results do not lie on the same line.
    use_previews = bool(previews) and not all(assessment.ready(each) for each in full)
    source = previews if use_previews else full
    ready = sorted(filter(None, map(assessment.ready, source)), key=lambda assessed: assessed.leaf)
    if not ready:
        return
    footer = wording.footer(source[0], preview=use_previews)
    if len(ready) < len(stops):
        footer += f" · {len(ready)} of {len(stops)} leaf sizes so far"
    left, right = st.columns(2)
    with left:
        draw(score_curve(ready, stops, current, footer), "scores")
    with right:
        on_train = bool(st.session_state.get("curve_on_train"))
        chart = importance_curve(ready, stops, current, strongest(order, CURVE_COLUMNS), on_train, footer)
        draw(chart, "leaves", lambda: st.toggle("Training rows", key="curve_on_train", persist_state="session"))


def settings_fold(study: Study) -> None:
    data = dataset(study)
    metrics = [key for key, metric in METRICS.items() if metric.task == data.outcome.task]
    tried = max_features(study.settings, data.outcome)
    with st.expander("More settings", icon=":material/tune:"):
        first, second, third, fourth = st.columns(4)
        with first:
            setting(
                st.selectbox, "Metric", "metric", data.skill_metric.key, options=metrics,
                format_func=lambda key: METRICS[key].label,
                help="Brier skill and R² are the share of a constant guess's squared error that the model removes.",
            )  # fmt: skip
            _whole_number("Shuffles", "shuffles", 5)
        with second:
            _whole_number("Trees", "trees", 50)
            setting(
                st.selectbox, "max_features", "max_features", tried,
                options=list(dict.fromkeys(["sqrt", "log2", 0.3, 0.5, 1.0, tried])),
                help="The columns tried at each split. It moves importance between related columns.",
            )  # fmt: skip
        with third:
            setting(st.number_input, "Test share", "test_share", min_value=0.05, max_value=0.5, step=0.05)
            _whole_number("Seed", "seed", 1)
        with fourth:
            _sample_size(study)
            setting(st.toggle, "Random probes", "probes", help="Two columns of noise, to show what nothing looks like.")
            if data.outcome.classes:
                setting(
                    st.toggle, "Balanced class weights", "balance_classes",
                    help="For the working pages. The Report scores probabilities, which weights would distort.",
                )  # fmt: skip
        _cluster_box()


def _whole_number(label: str, name: str, step: int) -> None:
    low, high = WHOLE_RANGES[name]
    setting(st.number_input, label, name, min_value=low, max_value=high, step=step)


def _sample_size(study: Study) -> None:
    """A menu, as a number box can be emptied only if it has no default, and `bound` needs one."""
    chosen = study.settings.max_rows or 0
    sizes = {0, chosen, *(size for size in SAMPLE_SIZES if size < len(study.table.frame))}
    bound(
        st.selectbox, "Most rows to use", chosen, lambda study, size: study.changed(max_rows=size or None),
        options=sorted(sizes), format_func=lambda size: f"{size:,}" if size else "All",
    )  # fmt: skip


def _cluster_box() -> None:
    """A cluster can run code on the server, so on a shared one only its owner names it."""
    worker = waiting.worker()
    if st.get_option("server.address") not in LOOPBACK or waiting.CLUSTER_VARIABLE in os.environ or _behind_proxy():
        if worker.cluster:
            st.caption("Refits run on the cluster that this server was started with.")
        return

    def use(study: Study, address: str) -> Study:
        worker.cluster = address.strip() or None
        waiting.resume()
        return study

    bound(
        st.text_input, "Dask cluster for refits", worker.cluster or "", use, placeholder="tcp://host:8786",
        help="Your table is sent to this cluster. Leave it empty to compute here.", width=360,
    )  # fmt: skip


def _behind_proxy() -> bool:
    headers = st.context.headers
    host = str(headers.get("Host", "localhost")).rpartition(":")[0].strip("[]")
    return host not in LOOPBACK or any(name in headers for name in ("X-Forwarded-For", "Forwarded"))
