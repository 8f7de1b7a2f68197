"""The one thread pool. Its threads report progress on the caller's thread, and stop when that report raises."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Self, TypeVar

from joblib import cpu_count
from sklearn import config_context, get_config

Item = TypeVar("Item")
Result = TypeVar("Result")

HEARTBEAT_SECONDS = 0.1
# A report may redraw a progress bar, which can cost more than the work between two of them.
QUIET_SECONDS = 0.02


class Workers:
    """A context that no thread outlives. `jobs` is as in joblib. With one, the caller's thread does the work."""

    def __init__(self, jobs: int, progress: Callable[[float], object] | None = None) -> None:
        self.n_threads = jobs if jobs > 0 else max(cpu_count() + 1 + jobs, 1)
        self._progress = progress
        self._caller = threading.get_ident()
        self._pool = ThreadPoolExecutor(self.n_threads, "whatmatters-pool") if self.n_threads > 1 else None
        self._lock = threading.Lock()
        self._done = 0.0
        self._counting = True
        self._next_report = 0.0
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed = True
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def advance(self, fraction: float = 0.0) -> None:
        """Count a share of the whole job as done. Any thread may call this, and it raises to cancel."""
        with self._lock:
            self._done += fraction * self._counting
        if self._closed:
            raise CancelledError
        if self._progress and threading.get_ident() == self._caller and time.monotonic() >= self._next_report:
            self._progress(min(self._done, 1.0))
            self._next_report = time.monotonic() + QUIET_SECONDS

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """For a short job before the real one: it can be cancelled, but adds no progress."""
        self._counting = False
        yield
        self._counting = True

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in the order of `items`, with only a few waiting in memory."""
        if self._pool is None:
            yield from map(work, items)
            return
        config = get_config()  # scikit-learn keeps it per thread.

        def work_as_caller(item: Item) -> Result:
            with config_context(**config):
                return work(item)

        pending: deque[Future[Result]] = deque()
        for item in items:
            try:
                pending.append(self._pool.submit(work_as_caller, item))
            except RuntimeError as error:  # Under a cap on memory, a thread cannot start.
                raise MemoryError from error
            if len(pending) > 4 * self.n_threads:
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def _result(self, future: Future[Result]) -> Result:
        while wait([future], HEARTBEAT_SECONDS).not_done:
            self.advance()
        self.advance()
        return future.result()
