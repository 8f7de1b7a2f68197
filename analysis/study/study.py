"""A study, and the rule that every result is a cached pure function of one."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..running.cache import RESULTS, Key, Kind
from ..running.jobs import Job
from ..running.library_threads import one_blas_thread
from ..running.run import QUIET, Run
from ..tables import Table
from .settings import Settings

Value = TypeVar("Value")


@dataclass(frozen=True)
class Study:
    table: Table
    settings: Settings

    def changed(self, **changes: Any) -> "Study":
        return Study(self.table, self.settings.changed(**changes))


def key_of(study: Study, depends_on: tuple[str, ...], what: Hashable) -> Key:
    table = study.table
    return table.fingerprint, table.meaning, what, tuple([getattr(study.settings, name) for name in depends_on])


class Result(Generic[Value]):
    """A function of a study, cached under only the settings that it depends on."""

    def __init__(self, compute: Callable[..., Value], depends_on: tuple[str, ...], kind: Kind) -> None:
        self._compute, self._kind = compute, kind
        self._depends_on = tuple(sorted({"target", *depends_on}))
        self.__doc__ = compute.__doc__

    def __call__(self, study: Study, run: Run = QUIET, *args: Hashable) -> Value:
        key = self.key(study, *args)
        value = RESULTS.get(key)
        if value is None:
            # Reading any other setting raises, so the key cannot miss one that the function used.
            with one_blas_thread():
                value = self._compute(Study(study.table, study.settings.only(self._depends_on)), run, *args)
            RESULTS.put(key, value, self._kind)
        return value

    def key(self, study: Study, *args: Hashable) -> Key:
        return *key_of(study, self._depends_on, self._compute), args

    def ready(self, study: Study, *args: Hashable) -> Value | None:
        return RESULTS.get(self.key(study, *args))

    def job(self, study: Study, *args: Hashable, waited_for: bool = False) -> Job:
        return Job(self.key(study, *args), lambda run: self(study, run, *args), waited_for)


def result(*depends_on: str, kind: Kind = "numbers") -> Callable[[Callable[..., Value]], Result[Value]]:
    """Decorate `function(study, run, *args)`."""
    return lambda compute: Result(compute, depends_on, kind)
