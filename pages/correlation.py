"""Step 4: find the columns that stand in for each other."""

import streamlit as st

from whatmatters.analysis.collinearity.association import association
from whatmatters.analysis.collinearity.dependence import dependence
from whatmatters.analysis.collinearity.families import clustered_order
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.importance.noisy_copy import NOISE_STOPS, copy_experiment
from whatmatters.analysis.report.charts.correlation_charts import association_heatmap, copy_bars, dependence_heatmap
from whatmatters.analysis.report.wording import chart_footers, leads
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study.study import Study
from whatmatters.components import shell
from whatmatters.components.session import waiting
from whatmatters.components.widgets.chart_frame import TOP, draw, how_many
from whatmatters.components.widgets.controls import live_slider, with_label
from whatmatters.components.widgets.escaping import say

MOST_IN_HEATMAP, MOST_PAIRS = 300, 200


def heatmap_and_pairs(study: Study) -> None:
    most, switch = how_many("heatmap", len(related.matrix), most=MOST_IN_HEATMAP)
    order, labelled = clustered_order(study, related.most_related(most)), called.relabelled(related)
    chart_place, list_place = st.columns([63, 37]) if most <= TOP else (st.container(), st.container())
    with chart_place:
        draw(association_heatmap(labelled, called.labels(order), footer, width=64), "heatmap", switch)
    with list_place:
        st.subheader("Strongest pairs", anchor=False)
        st.dataframe(
            leads.pair_list(labelled, MOST_PAIRS),
            hide_index=True,
            height=440,
            column_config={
                "Value": st.column_config.NumberColumn(format="%.2f", width=55),
                "Pair": st.column_config.TextColumn(width=255),
            },
        )


def dependence_matrix(study: Study) -> None:
    most, switch = how_many("dependence", len(related.matrix), most=MOST_IN_HEATMAP // 3)
    found = waiting.need(dependence, study, tuple(related.most_related(most)))
    draw(dependence_heatmap(called.relabelled(found), chart_footers.table_footer(study), most), "dependence", switch)


def experiment(study: Study) -> None:
    base = waiting.quickest(assessment, study)
    names = [name for name in base.value.order if name not in base.value.probes]
    choice, slider = st.columns([1, 2], gap="medium", vertical_alignment="center")
    column = choice.selectbox(
        "Column to copy", names, format_func=with_label(study), key="copy_column", persist_state="session"
    )
    noise = st.session_state.get("copy_noise", 0)
    hint = "uniform(0, k) on its codes" if column in related.categories else "in standard deviations"
    with slider:
        live_slider(
            "Noise on the copy",
            NOISE_STOPS,
            noise,
            lambda k: st.session_state.update(copy_noise=k),
            key="noise",
            hint=hint,
        )
    copied = waiting.need(copy_experiment, base.study, column, noise)
    draw(copy_bars(copied, noise, base.value.metric, base.footer, called), "copy")
    waiting.prefetch(copy_experiment.job(base.study, column, stop) for stop in NOISE_STOPS)


study, lead, _ = shell.heading("Which columns stand in for each other?")
related, called = waiting.need(association, study), Names(study)
footer = chart_footers.association_footer(study, related)
with lead:
    say(leads.association_lead(related))

views = {"Heatmap": heatmap_and_pairs, "Dependence": dependence_matrix}
if not study.settings.fitted:
    views["Experiment: copy a column"] = experiment
for tab, view in zip(st.tabs(list(views), key="correlation_view", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            view(study)
