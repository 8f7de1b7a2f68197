"""Background work for one visitor: the newest request wins, and prefetching gives way to everyone."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Lock, Thread
from typing import ClassVar
from weakref import WeakSet

from ..errors import InputError
from .cache import RESULTS, Key
from .run import Cancelled, Run

# Prefetching rests this long after any request, so that it does not slow the redraw that follows.
QUIET_SECONDS = 0.4
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """`compute` leaves its result in the cache under `key`."""

    key: Key
    compute: Callable[[Run], object] = field(compare=False)
    waited_for: bool = field(default=False, compare=False)

    @property
    def done(self) -> bool:
        return RESULTS.get(self.key) is not None


@dataclass(eq=False)
class _Attempt:
    job: Job
    fraction: float = 0.0
    label: str = ""


class Worker:
    """Works through the latest plan, one job at a time."""

    _all: ClassVar[WeakSet["Worker"]] = WeakSet()
    _lock: ClassVar[Lock] = Lock()
    _last_request: ClassVar[float] = 0.0

    def __init__(self, visitor_present: Callable[[], bool] = lambda: True) -> None:
        self.cluster: str | None = None
        self.failures: dict[Key, str] = {}
        self.visitor_present = visitor_present
        self.after_job: Callable[[Job], None] = lambda job: None
        self._why_closed: str | None = None
        self._plan: list[Job] = []
        self._current: _Attempt | None = None
        with self._lock:
            self._all.add(self)

    @property
    def busy(self) -> bool:
        return self._current is not None

    def follow(self, plan: Sequence[Job]) -> None:
        """Replace the plan. Work that is not first in the new one is cancelled."""
        with self._lock:
            Worker._last_request = time.monotonic()
            self._plan = list(plan)
            if self._why_closed:
                self.failures.update({job.key: self._why_closed for job in plan})
            self._start_next()

    def close(self, why: str) -> None:
        """Cancel all work. Any that is asked for later fails with `why`."""
        self._why_closed = why
        self.follow([])

    def working_on(self, job: Job) -> bool:
        attempt = self._current
        return attempt is not None and attempt.job == job and attempt.job.waited_for == job.waited_for

    def progress(self, job: Job) -> tuple[float, str]:
        attempt = self._current
        return (attempt.fraction, attempt.label) if attempt and attempt.job == job else (0.0, "")

    def _start_next(self) -> None:
        self._plan = [job for job in self._plan if job.key not in self.failures and not job.done]
        if not self._plan:
            self._current = None
        elif self._current and self._current.job == self._plan[0]:
            self._current.job = self._plan[0]
        else:
            # A new thread, so that the new job need not wait for the old one to notice.
            self._current = _Attempt(self._plan[0])
            Thread(target=self._work, args=(self._current,), daemon=True, name="whatmatters-job").start()

    def _work(self, attempt: _Attempt) -> None:
        def listen(fraction: float, label: str) -> None:
            attempt.fraction, attempt.label = min(max(fraction, attempt.fraction), 1.0), label
            while self._current is attempt and self.visitor_present():
                if attempt.job.waited_for or not self._others_come_first():
                    return
                time.sleep(0.03)
            raise Cancelled

        try:
            listen(0.0, "")
            attempt.job.compute(Run(listen, self.cluster))
            if not attempt.job.done and self._current is attempt:
                raise InputError("This result is too large to keep. Leave out some columns, or limit the rows.")
        except Cancelled:
            pass
        except Exception as error:
            self.failures[attempt.job.key] = explain(error)
        self.after_job(attempt.job)
        with self._lock:
            if self._current is attempt:
                self._current = None
                self._plan = self._plan[1:] if self.visitor_present() else []
                self._start_next()

    @classmethod
    def make_way(cls) -> None:
        """For work outside any plan: return once nobody is waiting for anything."""
        while cls._others_come_first():
            time.sleep(0.03)

    @classmethod
    def _others_come_first(cls) -> bool:
        with cls._lock:
            waiting = any(other._current and other._current.job.waited_for for other in cls._all)
        return waiting or time.monotonic() - Worker._last_request < QUIET_SECONDS


def explain(error: BaseException) -> str:
    """What to tell the user about a failed computation."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This machine ran out of memory. Raise the leaf size, use fewer trees, or limit the rows."
    log.error("A computation failed", exc_info=error)
    return f"This step failed ({type(error).__name__}: {error}). Your table and settings are unchanged."
