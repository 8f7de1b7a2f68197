"""Step 3: the model's ways of measuring importance, side by side."""

import streamlit as st

from whatmatters.analysis.collinearity.association import association
from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.importance.drop_column import drop_column_importance
from whatmatters.analysis.report.charts.method_charts import method_bars, rank_moves
from whatmatters.analysis.report.wording import about_a_model, leads
from whatmatters.analysis.report.wording.names import Names
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.verdicts.disagreement import disagreements, method_table, methods_of
from whatmatters.components import shell
from whatmatters.components.session import state, waiting
from whatmatters.components.widgets.chart_frame import draw, how_many
from whatmatters.components.widgets.escaping import aside, literal, say

study, lead, _ = shell.heading("Do the ways of measuring agree?")
shown = waiting.quickest(assessment, study)
most, switch = how_many("methods", len(dataset(study).real_columns))
columns = shown.value.strongest(most)
dropped = None
if refits := shown.value.learner.refits:
    dropped = waiting.in_background(drop_column_importance, shown.study, tuple(columns), label="Drop-column")
by_column, called = method_table(shown.value, shown.value.order, dropped), Names(study)
everything, table = called.relabelled(by_column), called.relabelled(method_table(shown.value, columns, dropped))
methods, probes = methods_of(shown.value), tuple(called.labels(shown.value.probes))

with lead:
    say(leads.methods_lead(everything, probes) if refits else about_a_model.ONLY_PERMUTATION)
draw(method_bars(table, everything, methods, probes, shown.value.metric, shown.footer), "methods", switch)
aside(leads.negative_note(table) or "")
if dropped is None and not shown.value.learner.has_impurity:
    # With one method there is nothing to compare yet.
    raise state.Halt

left, right = st.columns([3, 2])
with left:
    draw(rank_moves(table, probes, shown.footer), "ranks")
with right, st.container(key="card-causes"):
    st.subheader("Where they disagree, and why", anchor=False)
    waiting.need(association, shown.study)
    causes = leads.causes_table(disagreements(shown.study, shown.value, by_column), called)
    for name, cause, evidence in causes.head(6).itertuples(index=False):
        st.markdown(f"**{literal(name)}**: {cause}  \n:small[{literal(evidence)}]")
    if causes.empty:
        st.write("No column is rated very differently by these methods.")
    if len(causes) > 6:
        with st.expander(f"All {len(causes)}", type="compact"):
            st.dataframe(causes, hide_index=True)
    with st.expander("What the methods are", type="compact"):
        st.markdown("\n".join(f"- **{method}** {leads.METHODS[method]}" for method in methods))
