"""Step 4: find the columns that stand in for each other."""

import streamlit as st

from analysis.collinearity.association import association
from analysis.collinearity.dependence import dependence
from analysis.collinearity.families import clustered_order
from analysis.importance.assessment import assessment
from analysis.importance.twin import NOISE_STOPS, twin_experiment
from analysis.reporting import wording
from analysis.reporting.charts.collinearity import association_heatmap, dependence_heatmap, twin_bars
from analysis.study.dataset import PROBES
from analysis.study.study import Study
from components import shell, waiting
from components.chart_frame import TOP, draw, how_many
from components.controls import live_slider
from components.text import say

MOST_IN_HEATMAP, MOST_PAIRS = 300, 200


def heatmap_and_pairs(study: Study) -> None:
    most, switch = how_many("heatmap", len(related.matrix), most=MOST_IN_HEATMAP)
    order = clustered_order(study, related.most_related(most))
    chart_place, list_place = st.columns([63, 37]) if most <= TOP else (st.container(), st.container())
    with chart_place:
        draw(association_heatmap(related, order, footer, width=64), "heatmap", switch)
    with list_place:
        st.subheader("Strongest pairs", anchor=False)
        st.dataframe(
            wording.pair_list(related, MOST_PAIRS),
            hide_index=True,
            height=440,
            column_config={"Value": st.column_config.NumberColumn(format="%.2f", width=55)},
        )


def dependence_matrix(study: Study) -> None:
    most, switch = how_many("dependence", len(related.matrix), most=MOST_IN_HEATMAP // 3)
    found = waiting.need(dependence, study, tuple(related.most_related(most)))
    draw(dependence_heatmap(found, wording.leafless_footer(study), most), "dependence", switch)


def experiment(study: Study) -> None:
    base = waiting.quickest(assessment, study)
    names = [name for name in base.value.order if name not in PROBES]
    choice, slider = st.columns([1, 2], gap="medium", vertical_alignment="center")
    column = choice.selectbox("Column to copy", names, key="twin_column", persist_state="session")
    noise = st.session_state.get("twin_noise", 0)
    hint = "uniform(0, k) on its codes" if column in related.categories else "in standard deviations"
    with slider:
        live_slider(
            "Noise on the copy",
            NOISE_STOPS,
            noise,
            lambda k: st.session_state.update(twin_noise=k),
            key="noise",
            hint=hint,
        )
    twin = waiting.need(twin_experiment, base.study, column, noise)
    draw(twin_bars(twin, noise, base.value.metric, base.footer), "twin")
    waiting.prefetch(twin_experiment.job(base.study, column, stop) for stop in NOISE_STOPS)


study, lead, _ = shell.heading("Which columns stand in for each other?")
related = waiting.need(association, study)
footer = wording.association_footer(study, related)
with lead:
    say(wording.association_lead(related))

views = {"Heatmap": heatmap_and_pairs, "Dependence": dependence_matrix, "Experiment: copy a column": experiment}
for tab, view in zip(st.tabs(list(views), key="correlation_view", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            view(study)
