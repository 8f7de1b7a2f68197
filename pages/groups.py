"""Step 5: group related columns into families, and judge each as one."""

import streamlit as st

from whatmatters.analysis.collinearity.association import association
from whatmatters.analysis.collinearity.families import (
    families_in_use,
    linkage_of,
    suggested_families,
    tree_columns,
    tree_notes,
)
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.importance.by_family import family_importance
from whatmatters.analysis.report.charts.family_charts import dendrogram, family_bars
from whatmatters.analysis.report.wording import chart_footers, leads
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study.dataset import dataset
from whatmatters.components import shell
from whatmatters.components.panels import family_editor
from whatmatters.components.session import state, waiting
from whatmatters.components.widgets.chart_frame import draw, how_many
from whatmatters.components.widgets.controls import live_slider
from whatmatters.components.widgets.escaping import aside, say

THRESHOLDS = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
MOST_IN_TREE = 300

study, lead, _ = shell.heading("Which columns should be judged together?")
suggested, related = waiting.need(suggested_families, study), waiting.need(association, study)
families, threshold = families_in_use(study), study.settings.family_threshold
with lead:
    say(leads.families_lead(families, suggested=study.settings.families is None))

slider, actions = st.columns([3, 2], gap="medium", vertical_alignment="center")
with slider:
    live_slider(
        "Threshold",
        THRESHOLDS,
        threshold,
        lambda value: state.change_settings("change of threshold", family_threshold=value),
        key="threshold",
        hint="the weakest association inside a suggested family",
    )
with actions:
    family_editor.family_actions(study)

called = Names(study, families)
left, right = st.columns(2)
with left:
    most, switch = how_many("tree", len(related.matrix), most=MOST_IN_TREE)
    names = tree_columns(study, most)
    title, footer = leads.suggestion_title(suggested, threshold), chart_footers.association_footer(study, related)
    tree = dendrogram(linkage_of(study, names), called.labels(names), len(related.matrix), threshold, title, footer)
    draw(tree, "tree", switch)
    for note in tree_notes(study, names):
        aside(called.fill(note, short=True))
family_editor.family_list(study)

with right:
    if families:
        shown = waiting.quickest(family_importance, study, families)
        most, switch = how_many("families", len(shown.value))
        metric = dataset(study).metric(study.settings)
        draw(family_bars(shown.value, metric, shown.footer, most, called), "families", switch)
    else:
        shown = waiting.quickest(assessment, study)
        st.info("Once there is a family, its importance shows here beside that of its members.")
if not study.settings.fitted:
    family_editor.redundant_columns(study, shown)
