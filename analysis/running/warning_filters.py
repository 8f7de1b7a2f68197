"""scikit-learn empties and refills the process's warning filters for every tree, which is not safe in threads."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

# What it says, for each tree, when another thread has just emptied them. No filter can hide that, as there are none.
FALSE_ALARM = "`sklearn.utils.parallel.delayed` should be used with"


@dataclass(frozen=True)
class _WithoutFalseAlarm:
    show: Callable[..., None]

    def __call__(self, message: Warning | str, *details: Any, **more: Any) -> None:
        if not str(message).startswith(FALSE_ALARM):
            self.show(message, *details, **more)


@contextmanager
def kept_filters() -> Iterator[None]:
    """Around scikit-learn's work in threads. The caller gets its filters back, and hears nothing of the race."""
    with warnings.catch_warnings():
        if not isinstance(warnings.showwarning, _WithoutFalseAlarm):
            warnings.showwarning = _WithoutFalseAlarm(warnings.showwarning)
        yield
