"""The Data page's controls for an exposure or a duration."""

import streamlit as st

from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study import choices
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.study.time_at_risk import at_risk_edits
from whatmatters.analysis.study.time_at_risk.at_risk import event_levels
from whatmatters.analysis.study.time_at_risk.time_units import unit_of
from whatmatters.analysis.text import shorten

from ..widgets.controls import bound, setting, with_label


def at_risk_options(study: Study) -> None:
    """Beside the weights, for a table where no finding offers them."""
    settings, label, names = study.settings, with_label(study), ["", *choices.weight_columns(study)]
    exposure, duration, event, _ = st.columns(4)
    with exposure:
        bound(
            st.selectbox, "Exposure, for a count", settings.exposure or "", at_risk_edits.with_exposure, options=names,
            format_func=lambda name: label(name) or "None",
            help="How long or how much was at risk, such as policy years. The rate for each unit is then explained.",
        )  # fmt: skip
    with duration:
        bound(
            st.selectbox, "Duration, for an event", settings.duration or "", at_risk_edits.with_duration, options=names,
            format_func=lambda name: label(name) or "None",
            help="The time until the event, or until the watch ended with none. The chance of the event within a "
            "horizon is then explained.",
        )  # fmt: skip
    if settings.duration:
        with event:
            bound(
                st.selectbox, "Event", dataset(study).outcome.classes[1], at_risk_edits.with_event,
                options=list(event_levels(study)),
                help="The target's value that says that the event happened. Any other only ends the watch.",
            )  # fmt: skip


def in_place_of_task(study: Study) -> None:
    """The task is settled, so its place goes to what is not."""
    settings, outcome = study.settings, dataset(study).outcome
    if outcome.watch is None:
        rate = {True: f"A rate {shorten(Names(study).unit, 28)}", False: "As it stands"}
        bound(
            st.selectbox, "Task", True, lambda study, _: at_risk_edits.with_exposure(study, ""), options=list(rate),
            format_func=rate.get, key="rate", help="A rate is the target's sum over the sum of the exposure.",
        )  # fmt: skip
        return
    unit = unit_of(str(settings.duration))
    setting(
        st.number_input, f"Within ({unit}s)" if unit else "Horizon", "horizon", outcome.watch.horizon, step=1.0,
        format="%g", key="horizon",
        help="The chance of the event within this time is explained. It starts as the longest round time that most "
        "rows were watched for.",
    )  # fmt: skip
