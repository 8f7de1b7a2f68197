"""The Data page's first controls: the target, how it is explained, the split and the columns left out."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study import choices, column_edits, overview
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.outcome import YES_WORDS
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.text import shorten

from ..session import state
from ..widgets.controls import bound, with_label
from ..widgets.escaping import literal
from .time_at_risk_panel import in_place_of_task

NOTE = "target-note"
SPLITTING = (
    "How test rows are held out. By time holds out whole stretches of time. By group keeps all of a customer's rows "
    "on one side."
)
RESAMPLING = "For the intervals: rows of one group, or of one stretch of time, are drawn together."


def target_controls(study: Study) -> None:
    names = list(study.table.frame)
    is_at_risk = bool(study.settings.exposure or study.settings.duration)
    target, task, split = st.columns([4, 3, 4])
    with target:
        bound(
            st.selectbox, "Target", study.settings.target, column_edits.with_target, options=names,
            format_func=with_label(study), help="The outcome to explain. It starts as a guess.",
        )  # fmt: skip
    with task:
        (in_place_of_task if is_at_risk else _task_menu)(study)
    with split:
        _split_menu(study)
    with st.container():
        _target_note(study)
    left_out = column_edits.left_out(study)
    offered = {*left_out, *dataset(study).columns}
    bound(
        st.multiselect, "Left out", left_out, column_edits.with_left_out, options=[n for n in names if n in offered],
        format_func=with_label(study), placeholder="Choose columns to leave out", select_all=False,
    )  # fmt: skip


def _task_menu(study: Study) -> None:
    chosen = study.settings.top_boxes or dataset(study).outcome.task
    tasks: dict[str | int, str] = {"classification": "Classes", "regression": "A number"}
    for boxes in sorted({*choices.top_box_counts(study, QUIET), study.settings.top_boxes or 0} - {0}):
        tasks[boxes] = "Top box or not" if boxes == 1 else f"Top {boxes} boxes or not"

    def edit(study: Study, new: str | int) -> Study:
        return column_edits.overruled(
            study, {"task": None, "top_boxes": new} if isinstance(new, int) else {"task": new}
        )

    bound(
        st.selectbox, "Task", chosen, edit, options=list(tasks), format_func=tasks.get,
        disabled=bool(study.settings.fitted) and len(tasks) == 2,
        help="Is the target a set of classes, or a quantity? For a rating, top boxes explain who gives its highest "
        "answers.",
    )  # fmt: skip


def _split_menu(study: Study) -> None:
    settings, label = study.settings, with_label(study)
    # The one in use may be a date in parts, which is no single column.
    times = [*filter(None, [settings.time_by]), *overview.time_columns(study)]
    splits: dict[tuple[str | None, str | None], str] = {
        (None, None): "At random",
        **{(None, name): f"By time: {label(name)}" for name in times},
        **{(name, None): f"By group: {label(name)}" for name in study.table.frame if name != settings.target},
    }
    bound(
        st.selectbox, "Resample" if settings.fitted else "Split", (settings.group_by, settings.time_by),
        lambda study, new: study.changed(group_by=new[0], time_by=new[1]), options=list(splits),
        format_func=splits.get,
        help=RESAMPLING if settings.fitted else SPLITTING,
    )  # fmt: skip


def _target_note(study: Study) -> None:
    """What was chosen for the user, or could not be."""
    data, target = dataset(study), shorten(study.settings.target)
    if model := study.settings.fitted:
        _row(f"The pages explain {shorten(model.name)} as it is. The Model page can set it aside.")
    elif data.task_unclear:
        now = "labels" if data.outcome.classes else "a rating"
        answers = {"A rating": {"task": "regression"}, "Labels": {"task": "classification"}}
        _line(f"Is {target} a rating, where higher means more, or just labels? For now it counts as {now}.", answers)
    elif data.outcome.scale == "log" and study.settings.target_scale is None:
        sentence = f"{target} is explained on a log scale, so that its few very large values do not decide everything."
        _line(sentence, {"Use the plain scale": {"target_scale": "plain"}})
    elif data.outcome.watch and (event := data.outcome.classes[1]).casefold() not in YES_WORDS:
        _row(f"The event is “{shorten(event)}”. Change that under Weights, codes and order.")
    elif data.outcome.watch or data.outcome.is_rate:
        return
    elif sentence := overview.top_of_scale(study):
        with _row(sentence):
            st.button("Reverse it", on_click=_reverse, type="tertiary", icon=":material/swap_vert:")
        state.show_problem(NOTE)


def _reverse() -> None:
    state.change("reversal of the scale", choices.with_target_reversed, at=NOTE)


def _row(sentence: str) -> DeltaGenerator:
    row = st.container(key="row-target-note", horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
    row.markdown(literal(sentence), width="stretch")
    return row


def _line(sentence: str, answers: dict[str, dict[str, Any]]) -> None:
    with _row(sentence):
        for label, changes in answers.items():
            st.button(label, on_click=_answer, args=[label, changes])
    state.show_problem(NOTE)


def _answer(label: str, changes: dict[str, Any]) -> None:
    state.change(f'choice of "{label}"', lambda study: column_edits.overruled(study, changes), at=NOTE)
