"""In the Model page's fold: upload a fitted model or its training rows, or set it aside."""

import streamlit as st

from whatmatters.analysis.study.own_model.with_model import with_training_rows
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import Table
from whatmatters.analysis.text import count, shorten

from ..session import state
from ..widgets.escaping import literal
from .fitted_panels import open_model, set_model_aside
from .uploads import ask_for_file, ask_for_more_rows

MODEL, TRAINING = "model-upload", "training-upload"
FORMATS = (
    "LightGBM's text file, from model.booster_.save_model, or XGBoost's JSON, from model.save_model. The open table "
    "should hold rows that it was not trained on. A pipeline comes through open_dashboard() in Python."
)


def own_model_box(study: Study) -> None:
    if (model := study.settings.fitted) is None:
        _ask_for_model("Or explain a model of your own, as it is: a LightGBM or XGBoost file")
        return
    training, other = st.columns(2)
    with training:
        if model.trained_on is None:
            ask_for_more_rows("The model's training rows", TRAINING, _add_training_rows)
        else:
            rows = count(len(model.trained_on.frame), "row")
            st.markdown(literal(f"Training rows: {shorten(model.trained_on.name, 40)}, {rows}."))
            st.button("Remove them", on_click=_remove_training_rows, icon=":material/close:")
    with other:
        _ask_for_model("Another model")
        st.button("Set the model aside", on_click=set_model_aside, help="Go back to what drives the target itself.")


def _ask_for_model(label: str) -> None:
    ask_for_file(label, MODEL, lambda upload: open_model(upload.name, upload.data, MODEL), FORMATS)
    state.show_problem(MODEL)


def _add_training_rows(rows: Table) -> None:
    state.change("adding the training rows", lambda study: with_training_rows(study, rows), at=TRAINING)


def _remove_training_rows() -> None:
    state.change("removing the training rows", lambda study: with_training_rows(study, None))
