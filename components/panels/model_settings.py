"""The Model page's fold of settings, and the way to all rows of a huge table."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from whatmatters.analysis.metrics import METRICS
from whatmatters.analysis.modelling.learners import LEARNERS, learner_of
from whatmatters.analysis.modelling.recipe import max_features
from whatmatters.analysis.report.wording.all_rows import all_rows_label, sampling_sentence
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.settings import ALL_ROWS, DECLARED, limits
from whatmatters.analysis.study.study import Study

from ..session import state
from ..widgets.cluster_box import cluster_box
from ..widgets.controls import bound, setting
from ..widgets.escaping import literal
from .own_model_box import own_model_box

SAMPLE_SIZES = [digit * 10**power for power in range(2, 7) for digit in (1, 2, 5)]


def settings_fold(study: Study) -> None:
    data = dataset(study)
    metrics = [key for key, metric in METRICS.items() if metric.task == data.outcome.task]
    tried, refits = max_features(study.settings, data.outcome), learner_of(study.settings.model_in_use).refits
    with st.expander("More settings", icon=":material/tune:"):
        model_place, test_place, rows_place, trees_place = st.columns(4)
        with model_place:
            if refits:
                _declared(st.selectbox, "Model", "model", options=[*LEARNERS], format_func=lambda m: LEARNERS[m].label)
            _declared(
                st.selectbox, "Metric", "metric", data.skill_metric.key, options=metrics,
                format_func=lambda key: METRICS[key].label,
            )  # fmt: skip
        with trees_place:
            if learner_of(study.settings.model_in_use).has_trees:
                _number("Trees", "trees", 50)
                options = list(dict.fromkeys(["sqrt", "log2", "third", 0.5, 1.0, tried]))
                _declared(st.selectbox, "max_features", "max_features", tried, options=options)
        with test_place:
            if refits:
                _number("Test share", "test_share", 0.05)
            _number("Shuffles", "shuffles", 5)
        with rows_place:
            _sample_size(study)
        with rows_place if refits else trees_place:
            _number("Seed", "seed", 1)
        if refits:
            with st.container(horizontal=True, gap="medium"):
                _declared(st.toggle, "Random probes", "probes")
                if data.outcome.classes:
                    _declared(st.toggle, "Balanced class weights", "balance_classes")
            cluster_box()
        own_model_box(study)


def offer_all_rows(study: Study) -> None:
    """Where the refits draw samples, say so, and how long all rows would take."""
    if sentence := sampling_sentence(study):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(literal(sentence), width="content")
            st.button(
                all_rows_label(study), on_click=lambda: state.change_settings("use of all rows", max_rows=ALL_ROWS)
            )


def _declared(widget: Callable[..., Any], label: str, name: str, shown: Any = None, **options: Any) -> None:
    setting(widget, label, name, shown, help=DECLARED[name].help, **options)


def _number(label: str, name: str, step: float) -> None:
    low, high = limits(name)
    _declared(st.number_input, label, name, min_value=low, max_value=high, step=step)


def _sample_size(study: Study) -> None:
    """A menu, as a number box can be emptied only if it has no default, and `bound` needs one."""
    chosen = study.settings.max_rows or 0
    sizes = {size for size in SAMPLE_SIZES if size < len(study.table.frame)} | {chosen} - {0, ALL_ROWS}
    names = {0: "Choose for me", ALL_ROWS: all_rows_label(study)}
    bound(
        st.selectbox, "Most rows to use", chosen, lambda study, size: study.changed(max_rows=size or None),
        options=[*names, *sorted(sizes)], format_func=lambda size: names.get(size) or f"{size:,}",
    )  # fmt: skip
