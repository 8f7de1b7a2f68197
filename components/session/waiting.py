"""How a page gets results: it waits for some, and lets others arrive. Both show progress and can be stopped."""

import os
import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from whatmatters.analysis.modelling.cost import preview_of
from whatmatters.analysis.modelling.leaf_size import recommended_leaf
from whatmatters.analysis.report.evidence import evidence
from whatmatters.analysis.report.wording import chart_footers
from whatmatters.analysis.running.jobs import Job, Worker
from whatmatters.analysis.study.study import Result, Study

from ..widgets.escaping import literal
from . import state

Value = TypeVar("Value")
CLUSTER_VARIABLE = "WHATMATTERS_CLUSTER"
PATIENCE_SECONDS = 0.6
POLL_SECONDS = 0.7


@dataclass
class Plan:
    """What this run of the page asked for. `watched` jobs redraw the page when they finish."""

    awaited: list[tuple[Job, str]] = field(default_factory=list)
    spare: list[Job] = field(default_factory=list)
    watched: list[Job] = field(default_factory=list)
    waits: int = 0


@dataclass(frozen=True)
class Shown(Generic[Value]):
    """A result with the study that it really is of, which may be a preview of the one asked for."""

    value: Value
    study: Study
    preview: bool

    @property
    def footer(self) -> str:
        return chart_footers.working_footer(self.study, preview=self.preview)


def worker() -> Worker:
    if "worker" not in st.session_state:
        server, context = runtime.get_instance(), get_script_run_ctx()
        session = context.session_id if context else ""
        st.session_state.worker = Worker(lambda: server.is_active_session(session))
        st.session_state.worker.cluster = os.environ.get(CLUSTER_VARIABLE) or None
    return st.session_state.worker


def begin() -> None:
    st.session_state.plan = Plan()
    st.session_state.dock = st.container(key="dock", horizontal=True, vertical_alignment="center", wrap=False)


def need(result: Result[Value], study: Study, *args: Hashable) -> Value:
    """Wait for a result. A newer run of the page interrupts the wait and cancels the work."""
    job, started = result.job(study, *args, waited_for=True), time.monotonic()
    slot, bar, drawn = None, None, ("", -1)
    while (value := result.ready(study, *args)) is None:
        # Reading session state is also where Streamlit ends a superseded run.
        if st.session_state.get("stopped") or job.key in worker().failures:
            if slot:
                slot.empty()
            _explain_halt(worker().failures.get(job.key))
        if not worker().working_on(job):
            worker().follow([job])
        if time.monotonic() - started > PATIENCE_SECONDS:
            if bar is None:
                slot = st.session_state.dock.empty()
                bar = _bar_and_stop(slot)
            fraction, label = worker().progress(job)
            if drawn != (drawn := (label, int(100 * fraction))):
                bar.progress(fraction, literal(label or "Working"))
        time.sleep(0.01 if bar is None else 0.05)
    if slot:
        slot.empty()
    return value


def in_background(result: Result[Value], study: Study, *args: Hashable, label: str) -> Value | None:
    """The result if it is ready. Otherwise the page goes on without it, and is redrawn when it arrives."""
    value = result.ready(study, *args)
    if value is None:
        st.session_state.plan.awaited.append((result.job(study, *args, waited_for=True), label))
    return value


def prefetch(jobs: Iterable[Job], *, redraw: bool = False, after: int | None = None) -> None:
    """Work that the user may want next. It runs only while nobody is waiting for anything.

    It joins the end of the queue, or goes in `after` that many jobs.
    """
    plan, jobs = st.session_state.plan, list(jobs)
    place = len(plan.spare) if after is None else after
    plan.spare[place:place] = jobs
    plan.watched += jobs if redraw else []


def prefetch_report(study: Study) -> None:
    """Start on what the later pages will first show, while the user reads."""
    leaf = study.settings.min_samples_leaf or recommended_leaf.ready(study)
    if leaf is None:
        prefetch([recommended_leaf.job(study)], redraw=True)
    else:
        definite = study.changed(min_samples_leaf=leaf)
        prefetch([evidence.job(preview_of(definite) or definite)])


def with_leaf(study: Study) -> Study | None:
    """The study with a definite leaf size. None while a large table's recommendation is on its way."""
    if study.settings.min_samples_leaf is not None:
        return study
    if preview_of(study) is None:
        return study.changed(min_samples_leaf=need(recommended_leaf, study))
    leaf = in_background(recommended_leaf, study, label="Preview shown")
    return study.changed(min_samples_leaf=leaf) if leaf else None


def quickest(result: Result[Value], study: Study, *args: Hashable) -> Shown[Value]:
    """The full result if it is ready or quick. Otherwise a preview, with the full one on its way."""
    full, first_preview = with_leaf(study), preview_of(study)
    if full and (first_preview is None or result.ready(full, *args) is not None):
        return Shown(need(result, full, *args), full, False)
    if full:
        in_background(result, full, *args, label="Preview shown; using all rows")
    assert first_preview
    # A preview from before the leaf size was known will do until the full result comes.
    preview = first_preview if result.ready(first_preview, *args) is not None else preview_of(full or study)
    assert preview
    return Shown(need(result, preview, *args), preview, True)


def finish() -> None:
    """Start what the page asked for, and keep the progress dock up to date."""
    plan: Plan = st.session_state.plan
    failures = worker().failures
    stopped = st.session_state.get("stopped")
    worker().follow([] if stopped else [job for job, _ in plan.awaited] + plan.spare)
    with st.session_state.dock:
        failed = [failures[job.key] for job, _ in plan.awaited if job.key in failures]
        if failed or (stopped and plan.awaited):
            st.markdown(literal(failed[0] if failed else "Stopped before the full result."), width="stretch")
            st.button("Try again" if failed else "Resume", on_click=resume, key="resume_dock")
        elif not stopped and (plan.awaited or any(not j.done and j.key not in failures for j in plan.watched)):
            _watch(plan.awaited, [job for job in plan.watched if not job.done and job.key not in failures])


@st.fragment(run_every=POLL_SECONDS)
def _watch(awaited: list[tuple[Job, str]], watched: list[Job]) -> None:
    if any(job.done or job.key in worker().failures for job in [*dict(awaited), *watched]) and _polling():
        st.rerun()
    if awaited:
        job, purpose = awaited[0]
        fraction, label = worker().progress(job)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(fraction, literal(" · ".join(filter(None, [purpose, label]))))
            if st.button("Stop", key="stop_later", on_click=stop):
                st.rerun()


def _polling() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def _bar_and_stop(slot: DeltaGenerator) -> DeltaGenerator:
    plan: Plan = st.session_state.plan
    plan.waits += 1
    row = slot.container(horizontal=True, vertical_alignment="center", wrap=False)
    bar = row.empty()
    row.button("Stop", key=f"stop_{plan.waits}", on_click=stop)
    return bar


def _explain_halt(failure: str | None) -> None:
    if failure:
        st.error(literal(failure), icon=":material/error:")
    else:
        st.info("Stopped. Change a setting, or carry on.", icon=":material/pause_circle:")
    st.button("Try again" if failure else "Resume", on_click=resume, key="resume")
    raise state.Halt


def stop() -> None:
    st.session_state.stopped = True
    worker().follow([])


def resume() -> None:
    st.session_state.stopped = False
    worker().failures.clear()
