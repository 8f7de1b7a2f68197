"""Widget callbacks that cannot be lost.

The progress poll can carry a widget's change to the server first. The widget's own rerun then stops the callback
midway, and Streamlit does not call it again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class Watch:
    """`seen` is the last value that was drawn or reacted to."""

    key: str
    seen: Any
    read: Callable[[], Any]
    react: Callable[[], None]

    def callback(self) -> None:
        if self.key in st.session_state and self.read() != self.seen:
            self.react()
            self.seen = self.read()


def watch(key: str, seen: Any, read: Callable[[], Any], react: Callable[[], None]) -> Watch:
    watches = st.session_state.setdefault("watches", {})
    watches[key] = Watch(key, seen, read, react)
    return watches[key]


def catch_up() -> None:
    """React to each change that no callback saw through. It runs before the page reads the study."""
    watches: dict[str, Watch] = st.session_state.get("watches", {})
    for key, watched in list(watches.items()):
        watched.callback()
        if key not in st.session_state:
            watches.pop(key, None)
