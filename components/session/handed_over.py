"""The work that `open_dashboard` hands to the pages."""

import sys
from dataclasses import dataclass
from types import ModuleType
from uuid import uuid4

from .workspace import Work

PARAMETER = "opened"


@dataclass
class Handed:
    """Only the latest is kept. `caller` is the main module of the program that handed it over."""

    work: Work | None = None
    token: str = ""
    caller: ModuleType | None = None


LATEST = Handed()


def offer(work: Work) -> str:
    """Gives the query of the link that opens it."""
    LATEST.work, LATEST.token, LATEST.caller = work, uuid4().hex[:8], LATEST.caller or sys.modules["__main__"]
    return f"{PARAMETER}={LATEST.token}"


def give_main_back() -> None:
    """Streamlit takes the place of `__main__` for each run, and a notebook could then pickle none of its classes."""
    if LATEST.caller:
        sys.modules["__main__"] = LATEST.caller
