"""A study, and the rule that every result is a cached pure function of one."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from ..running.cache import RESULTS, Key
from ..running.jobs import Job
from ..running.run import QUIET, Run
from ..tables import Table
from .settings import Settings

Value = TypeVar("Value")


@dataclass(frozen=True)
class Study:
    table: Table
    settings: Settings

    def changed(self, **changes: Any) -> "Study":
        return Study(self.table, replace(self.settings, **changes))


class Result(Generic[Value]):
    """A function of a study, cached under only the settings that it depends on."""

    def __init__(self, compute: Callable[..., Value], depends_on: tuple[str, ...]) -> None:
        self._compute = compute
        self._depends_on = tuple(sorted({"target", *depends_on}))
        self.__doc__ = compute.__doc__

    def __call__(self, study: Study, run: Run = QUIET, *args: Hashable) -> Value:
        key = self.key(study, *args)
        value = RESULTS.get(key)
        if value is None:
            # The function sees no other setting, so its key cannot miss one that it used.
            visible = Settings(**{name: getattr(study.settings, name) for name in self._depends_on})
            value = self._compute(Study(study.table, visible), run, *args)
            RESULTS.put(key, value)
        return value

    def key(self, study: Study, *args: Hashable) -> Key:
        values = tuple(getattr(study.settings, name) for name in self._depends_on)
        return study.table.fingerprint, self._compute.__module__, self._compute.__name__, values, args

    def ready(self, study: Study, *args: Hashable) -> Value | None:
        return RESULTS.get(self.key(study, *args))

    def job(self, study: Study, *args: Hashable, waited_for: bool = False) -> Job:
        return Job(self.key(study, *args), lambda run: self(study, run, *args), waited_for)


def result(*depends_on: str) -> Callable[[Callable[..., Value]], Result[Value]]:
    """Decorate `function(study, run, *args)`."""
    return lambda compute: Result(compute, depends_on)
