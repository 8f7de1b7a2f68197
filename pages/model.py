"""Step 2: raise the leaf size until train and test importances agree."""

import streamlit as st

from whatmatters.analysis.checks.findings import fit_findings, model_checks
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.modelling.cost import PROVISIONAL_LEAF
from whatmatters.analysis.modelling.leaf_size import leaf_stops, recommended_leaf
from whatmatters.analysis.modelling.learners import learner_of
from whatmatters.analysis.report.charts.leaf_charts import train_test_boxes
from whatmatters.analysis.report.wording import about_a_model, leads
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study.dataset import dataset
from whatmatters.components import shell
from whatmatters.components.panels import model_panels, model_settings
from whatmatters.components.panels.finding_list import show_findings
from whatmatters.components.session import state, waiting
from whatmatters.components.widgets.chart_frame import draw, how_many
from whatmatters.components.widgets.controls import live_slider
from whatmatters.components.widgets.escaping import aside, say

study, lead, _ = shell.heading("Can this model's importances be trusted?")
learner = learner_of(study.settings.model_in_use)
slider_place, scores_place = st.columns([2, 1], gap="medium", vertical_alignment="center")
chart_place, findings_place, note_place, fold_place, curves_place = (st.container() for _ in range(5))

if learner.tuned_as:
    with note_place:
        aside(leads.tuned_as_note(learner))
with fold_place:
    model_settings.offer_all_rows(study)
    model_settings.settings_fold(study)
with chart_place:
    definite = waiting.with_leaf(study)
leaf = (definite and definite.settings.min_samples_leaf) or PROVISIONAL_LEAF
stops, recommended = sorted({*leaf_stops(study), leaf}), recommended_leaf.ready(study)
# A size that no search chose is not starred.
starred = recommended if learner.leaf_from else None

with slider_place:
    if learner.has_leaves:
        live_slider(
            "Leaf size",
            stops,
            leaf,
            lambda value: state.change_settings("change of leaf size", min_samples_leaf=value),
            key="leaf",
            hint="min_samples_leaf: the fewest rows behind any prediction",
            recommended=starred,
        )
    elif not learner.refits:
        say(f"{learner.label} is explained as it is, so there is nothing to tune.")
    else:
        say(f"{learner.label}: there is no leaf size to tune. More settings has the other models.")

with chart_place:
    shown = model_panels.boxes_so_far(definite or study)
    most, switch = how_many("boxes", len(dataset(study).real_columns))
    order, ends = model_panels.still_frame(study, shown.value, most)
    called = Names(study)
    chart = train_test_boxes(called.relabelled(shown.value), called.labels(order), shown.footer, ends)
    draw(chart, "boxes", switch, *[model_panels.sort_button] * learner.refits)
with scores_place:
    model_panels.scores(shown.value)
if not learner.refits:
    with lead:
        say(about_a_model.model_page_lead(shown.value))
    with findings_place:
        found = waiting.in_background(model_checks, study, label="Checking the model") or ()
        show_findings(found, "fit")
    raise state.Halt
with lead:
    at_star = assessment.ready(study.changed(min_samples_leaf=starred)) if starred and not shown.preview else None
    say(leads.model_lead(shown.value, starred, at_star, by_time=study.settings.time_by is not None))
with findings_place:
    show_findings(fit_findings(shown.study, shown.value, recommended), "fit")
if learner.has_leaves:
    with curves_place:
        model_panels.leaf_curves(study, stops, leaf, order)
waiting.prefetch([recommended_leaf.job(study)], redraw=True, after=5)
