"""Showing how far a read has got, and stopping it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 0.2


class _Stopped(BaseException):
    """Ends a read that nobody waits for."""


class Progress:
    def __init__(self) -> None:
        self._done = 0.0
        self.stopped = False
        self.on_stop: Callable[[], object] | None = None  # ends a wait for another machine

    def reach(self, done: float) -> None:
        """Called between the steps of a read, with the fraction done."""
        if self.stopped:
            raise _Stopped
        self.note(done)

    def note(self, done: float) -> None:
        """Like `reach`, where the read cannot stop."""
        self._done = min(max(self._done, done), 1.0)

    def watch(self, work: Callable[[], Result], report: Callable[[float], object]) -> Result:
        """Work on another thread, so that reports go on during a long call into a library. `report` may raise."""
        report(0.0)
        pool = ThreadPoolExecutor(1)
        future = pool.submit(work)
        try:
            while wait([future], _SECONDS_BETWEEN_REPORTS).not_done:
                report(self._done)
        finally:
            self.stopped = True
            pool.shutdown(wait=False)
            if self.on_stop and not future.done():
                Thread(target=self.on_stop, daemon=True).start()
        result = future.result()
        report(1.0)
        return result
