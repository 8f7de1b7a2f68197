"""Each browser's workspaces, kept in the server's memory so that a reload or a later visit brings them back."""

import time
from collections.abc import Callable, Iterable
from threading import RLock
from weakref import WeakSet

from whatmatters.analysis.running.cache import RESULTS

from .workspace import Work, Workspace, bytes_of

KEPT_HOURS = 8
MOST_BYTES = 4 * 2**30
# Work used this recently stays, however full the store is.
SAFE_SECONDS = 3600
FORGOTTEN = "Your data is forgotten."
EXPIRED = f"Your table was removed, as it had not been used for {KEPT_HOURS} hours."
CROWDED_OUT = "Your table was removed to make room, as it had not been used for over an hour."


class WorkStore:
    """A visitor is a browser, known by its cookie. Each of its tabs has a workspace."""

    def __init__(self, most_bytes: int = MOST_BYTES, clock: Callable[[], float] = time.time) -> None:
        self._most_bytes, self._clock = most_bytes, clock
        self._visitors: dict[Workspace, str] = {}
        # Also those of browsers that refuse the cookie, which last as long as their page.
        self._all: WeakSet[Workspace] = WeakSet()
        self._lock = RLock()

    @property
    def empty(self) -> bool:
        return not self._visitors

    def with_work(self, visitor: str | None) -> list[Workspace]:
        return [space for space in self._of(visitor) if space.work or space.waiting_study]

    def resume(self, visitor: str | None, name: str | None = None) -> Workspace:
        """The workspace of that name, or else the one last used. If another tab has it open, a copy."""
        kept = self.with_work(visitor)
        if not kept:
            return Workspace()
        space = max(kept, key=lambda space: (space.name == name, space.last_used))
        return space.copy() if space.in_use else space

    def within_reach(self, visitor: str | None, space: Workspace) -> list[Work]:
        """Latest first: a tab's earlier tables, then the work that only the browser's closed tabs have."""
        closed = [other for other in self.with_work(visitor) if other is not space and not other.in_use]
        found, known = space.earlier[::-1], {(work.fingerprint, work.study.settings) for work in space.works()}
        for other in sorted(closed, key=lambda other: -other.last_used):
            for work in filter(None, [other.work, *other.earlier[::-1]]):
                if (work.fingerprint, work.study.settings) not in known:
                    known.add((work.fingerprint, work.study.settings))
                    found.append(work)
        return found

    def keep(self, visitor: str | None, space: Workspace) -> None:
        with self._lock:
            space.last_used = self._clock()
            self._all.add(space)
            if visitor and not space.why_ended and (space.work or space.waiting_study):
                self._visitors[space] = visitor

    def forget(self, visitor: str | None, space: Workspace) -> None:
        """In every tab of that browser."""
        self._end({space, *self._of(visitor)}, FORGOTTEN)

    def expire(self) -> None:
        """Drop what is too old and then, while the store is too full, what was used longest ago."""
        with self._lock:
            now, oldest_first = self._clock(), sorted(self._visitors, key=lambda space: space.last_used)
            for space in oldest_first:
                idle = now - space.last_used
                if idle > KEPT_HOURS * 3600:
                    self._end([space], EXPIRED)
                elif idle > SAFE_SECONDS and space is not oldest_first[-1] and self._bytes() > self._most_bytes:
                    self._end([space], CROWDED_OUT)

    def release(self, fingerprints: Iterable[object]) -> None:
        """Results hold values from their table, so they go once nobody has it."""
        with self._lock:
            held = {fingerprint for space in self._all for fingerprint in space.fingerprints()}
            for fingerprint in {*map(str, fingerprints)} - held:
                RESULTS.forget(fingerprint)

    def _of(self, visitor: str | None) -> list[Workspace]:
        with self._lock:
            return [space for space, owner in self._visitors.items() if owner == visitor]

    def _bytes(self) -> int:
        return bytes_of(work for space in self._visitors for work in space.works())

    def _end(self, spaces: Iterable[Workspace], why: str) -> None:
        with self._lock:
            for space in spaces:
                tables = space.fingerprints()
                self._visitors.pop(space, None)
                space.end(why)
                self.release(tables)


STORE = WorkStore()
