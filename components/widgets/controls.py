"""Widgets that show the study's value and write changes back, so that a choice lives in one place."""

from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from whatmatters.analysis.report.wording.abridging import abridged
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables.surveys.question_stems import items_first

from .. import STATIC
from ..session import state
from ..session.callbacks import on_change

SLIDER_SCRIPT = (STATIC / "slider.js").read_text(encoding="utf-8")


def bound(
    widget: Callable[..., Any], label: str, value: Any, edit: Callable[[Study, Any], Study], /, **options: Any
) -> None:
    """Draw `widget` at `value`. A change goes through `edit`, and springs back, with the reason, if refused."""
    # A widget in a closed fold or popover starts from its default when it opens, and reports that as a change.
    if widget == st.selectbox:
        options["index"] = options["options"].index(value) if value in options["options"] else 0
        value = options["options"][options["index"]]
    elif widget == st.multiselect:
        options["default"] = value
    else:
        options["value"] = value
    name = options.pop("key", label)
    key = _key_showing(name, value)

    def apply() -> None:
        state.change(f"change of {label.lower()}", lambda study: edit(study, st.session_state[key]), at=name)

    callback = on_change(key, value, lambda: st.session_state[key], apply)
    callback.seen = widget(label, key=key, on_change=callback, **options)
    state.show_problem(name, closable=True)


def key_of(name: str) -> str:
    return st.session_state.get("widget_keys", {}).get(name, name)


def set_widget(name: str, value: Any) -> None:
    """Give a new value to the widget that is drawn with `key_of(name)`."""
    st.session_state[renew_key(name)] = value


def renew_key(name: str) -> str:
    """Replace a widget. Were it set in place, a late report of its old value would look typed."""
    st.session_state.setdefault("widget_keys", {})[name] = f"{name}-{uuid4().hex}"
    return key_of(name)


def _key_showing(name: str, value: Any) -> str:
    held = st.session_state.get(key_of(name), value)
    same = set(held) == set(value) if isinstance(value, list) else held == value
    return key_of(name) if same else renew_key(name)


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
            with state.gesture(last_move().get("gesture")):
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
    slider(key=key, data=data, on_move_change=on_change(key, last_move(), last_move, moved))


def with_label(study: Study) -> Callable[[str], str]:
    """For menus: a survey's q7 says little without its question.

    No setting plays a part, as a menu loses its choice when the words of that choice change.
    """
    labels, items = study.table.labels, items_first(study.table.frame)
    rests = abridged(labels.values()).rests
    return lambda name: f"{name} · {rests[labels[name]]}" if name in labels else items.get(name, name)


def row_of_links(name: str, caption: str) -> DeltaGenerator:
    """For tertiary buttons, which style.css draws as links in it."""
    row = st.container(horizontal=True, gap="small", vertical_alignment="center", key=f"links-{name}")
    row.caption(caption, width="content")
    return row
