"""Widget callbacks that cannot be lost.

The progress poll can carry a widget's change to the server first. The widget's own rerun then stops the callback
midway, and Streamlit does not call it again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class ChangeCallback:
    """`seen` is the last value that was drawn or reacted to."""

    key: str
    seen: Any
    read: Callable[[], Any]
    react: Callable[[], None]

    def __call__(self) -> None:
        if self.key in st.session_state and self.read() != self.seen:
            self.react()
            self.seen = self.read()


def on_change(key: str, seen: Any, read: Callable[[], Any], react: Callable[[], None]) -> ChangeCallback:
    callbacks = st.session_state.setdefault("callbacks", {})
    callbacks[key] = ChangeCallback(key, seen, read, react)
    return callbacks[key]


def run_missed() -> None:
    """React to each change that no callback saw through. It runs before the page reads the study."""
    callbacks: dict[str, ChangeCallback] = st.session_state.get("callbacks", {})
    for key, callback in list(callbacks.items()):
        callback()
        if key not in st.session_state:
            callbacks.pop(key, None)
