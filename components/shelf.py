"""Each browser's work, kept in the server's memory so that a reload brings it back."""

import time
from dataclasses import dataclass, field
from threading import RLock
from weakref import WeakSet

from whatmatters.analysis.reporting.saved import SavedStudy
from whatmatters.analysis.running.cache import RESULTS
from whatmatters.analysis.study.study import Study

KEPT_HOURS = 8
SHELF_BYTES = 4 * 2**30
# Work used this recently stays, however full the shelf is.
SAFE_SECONDS = 3600
UNDO_STEPS = 30


@dataclass(frozen=True)
class Work:
    """`source` is the uploaded file, kept so that it can be read again in another way."""

    study: Study
    source: bytes | None = None
    saved: SavedStudy | None = None
    saved_notes: tuple[str, ...] = ()


@dataclass(eq=False)
class Desk:
    """The current work, and the steps that led to it: each a description and the work before it."""

    work: Work | None = None
    history: list[tuple[str, Work]] = field(default_factory=list)
    last_used: float = field(default_factory=time.monotonic)

    def move_to(self, work: Work, description: str) -> None:
        tables = self.fingerprints()
        # A run of the same change, such as a slider drag, is one step.
        same_table = self.work is not None and self.work.study.table is work.study.table
        if self.work and not (same_table and self.history and self.history[-1][0] == description):
            self.history = [*self.history[1 - UNDO_STEPS :], (description, self.work)]
        if self.work and not same_table:
            # Tables are large, so only the one before can be returned to.
            self.history = self.history[-1:]
        self.work = work
        self._release(tables)

    def undo(self, step: tuple[str, Work]) -> None:
        """Only while `step` is the last: the progress poll can bring a click a second time."""
        if self.history and self.history[-1] is step:
            tables = self.fingerprints()
            self.work = self.history.pop()[1]
            self._release(tables)

    def clear(self) -> None:
        tables = self.fingerprints()
        self.work, self.history = None, []
        self._release(tables)

    def _release(self, tables: set[str]) -> None:
        """Results hold values from their table, so they go when it does."""
        for fingerprint in tables - self.fingerprints():
            RESULTS.forget(fingerprint)

    def fingerprints(self) -> set[str]:
        return {work.study.table.fingerprint for work in self.works()}

    def works(self) -> list[Work]:
        return [work for _, work in self.history] + ([self.work] if self.work else [])

    def bytes(self) -> int:
        by_table = {id(work.study.table): work for work in self.works()}
        return sum(int(w.study.table.frame.memory_usage().sum()) + len(w.source or b"") for w in by_table.values())


class Shelf:
    """Desks by browser. Each tab has a desk of its own, and a new tab starts from the one last used."""

    def __init__(self, most_bytes: int = SHELF_BYTES) -> None:
        self._most_bytes = most_bytes
        self._latest: dict[str, Desk] = {}
        self._tabs: dict[str, WeakSet[Desk]] = {}
        self._lock = RLock()

    @property
    def empty(self) -> bool:
        return not self._latest

    def new_desk(self, visitor: str | None) -> Desk:
        with self._lock:
            latest = self._latest.get(visitor or "")
            return Desk(latest.work, list(latest.history)) if latest else Desk()

    def keep(self, visitor: str | None, desk: Desk) -> None:
        desk.last_used = time.monotonic()
        if visitor and desk.work:
            with self._lock:
                self._latest[visitor] = desk
                self._tabs.setdefault(visitor, WeakSet()).add(desk)

    def forget(self, visitor: str | None) -> None:
        """In every tab of that browser."""
        with self._lock:
            self._latest.pop(visitor or "", None)
            for desk in self._tabs.pop(visitor or "", ()):
                desk.clear()

    def expire(self, now: float | None = None) -> None:
        """Drop what is too old and then, while the shelf is too full, what was used longest ago."""
        now = now or time.monotonic()
        with self._lock:
            total = 0
            for place, (visitor, desk) in enumerate(sorted(self._latest.items(), key=lambda item: -item[1].last_used)):
                total += desk.bytes()
                crowded_out = place and total > self._most_bytes and now - desk.last_used > SAFE_SECONDS
                if now - desk.last_used > KEPT_HOURS * 3600 or crowded_out:
                    self.forget(visitor)


SHELF = Shelf()
