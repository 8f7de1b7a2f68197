"""Widgets that show the study's value and write changes back, so that a choice lives in one place."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from analysis.study.study import Study

from . import state

SLIDER_SCRIPT = Path(__file__).with_name("slider.js").read_text(encoding="utf-8")


def bound(
    widget: Callable[..., Any], label: str, value: Any, edit: Callable[[Study, Any], Study], /, **options: Any
) -> None:
    """Draw `widget` at `value`. A change goes through `edit`, and springs back if the study refuses it."""
    key = options.pop("key", label)
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value
    # A widget in a closed fold or popover starts from its default when it opens, and reports that as a change.
    if widget == st.selectbox:
        options["index"] = options["options"].index(value) if value in options["options"] else 0
    elif widget == st.multiselect:
        options["default"] = value
    else:
        options["value"] = value

    def apply() -> None:
        state.change(f"change of {label.lower()}", lambda study: edit(study, st.session_state[key]))

    widget(label, key=key, on_change=apply, **options)


def setting(widget: Callable[..., Any], label: str, name: str, shown: Any = None, **options: Any) -> None:
    """A widget for one field of the settings. `shown` stands in while the field is None."""
    value = getattr(state.current_study().settings, name)
    bound(widget, label, shown if value is None else value, lambda study, new: study.changed(**{name: new}), **options)


def live_slider(
    label: str,
    stops: Sequence[float],
    value: float,
    on_move: Callable[[Any], None],
    *,
    key: str,
    hint: str = "",
    recommended: float | None = None,
) -> None:
    """A slider that reports while it is dragged; Streamlit's own waits for the release."""

    def last_move() -> dict[str, Any]:
        return st.session_state.get(key, {}).get("move") or {}

    def moved() -> None:
        if (chosen := last_move().get("value")) in stops:
            on_move(chosen)

    data = {
        "label": label,
        "hint": hint,
        "stops": sorted({*stops, value}),
        "value": value,
        "recommended": recommended,
        "stamp": last_move().get("stamp"),
    }
    slider = st.components.v2.component("live_slider", js=SLIDER_SCRIPT, isolate_styles=False)
    slider(key=key, data=data, on_move_change=moved)
