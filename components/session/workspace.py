"""One tab's work, and the ways back to what it was before."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from uuid import uuid4

from whatmatters.analysis.explore.changes.periods import Stacked
from whatmatters.analysis.running.jobs import Worker
from whatmatters.analysis.saved import SavedStudy
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import Table

UNDO_STEPS = 30
EARLIER_TABLES = 4
# Past this, a tab keeps only the table before the open one.
EARLIER_BYTES = 2**30


@dataclass(frozen=True)
class Work:
    """`source` is the uploaded file, kept so that it can be read again in another way.

    `before_rereading` holds the choices that such a reading had no columns for, in case the next one has.
    `compared` is the earlier table of "What changed?", and `to_score` holds the new rows of "Who?".
    `awaited` is a saved study whose related tables are yet to be uploaded.
    """

    study: Study
    source: bytes | None = None
    saved: SavedStudy | None = None
    saved_notes: tuple[str, ...] = ()
    before_rereading: Study | None = None
    compared: Table | None = None
    to_score: Table | None = None
    awaited: SavedStudy | None = None

    @property
    def fingerprint(self) -> str:
        return self.study.table.fingerprint

    @property
    def training_rows(self) -> list[Table]:
        model = self.study.settings.fitted
        return [model.trained_on] if model and model.trained_on else []

    @property
    def origin(self) -> bytes | str:
        """The same for every reading of one file."""
        return self.source or (self.study.table.main or self.study.table).fingerprint

    @property
    def fingerprints(self) -> list[str]:
        """All that its results are cached under."""
        return [
            self.fingerprint,
            *(table.fingerprint for table in self.training_rows),
            *([Stacked(self.compared, self.study.table).fingerprint] if self.compared else []),
        ]


@dataclass(frozen=True, eq=False)
class Step:
    """A change, and the work on its other side. The changes of one `gesture`, such as a drag, are one step."""

    description: str
    work: Work
    gesture: Hashable = None


@dataclass(eq=False)
class Workspace:
    """`earlier` is the last work on each other table, oldest first. `waiting_study` is for the next upload."""

    work: Work | None = None
    undo_steps: list[Step] = field(default_factory=list)
    redo_steps: list[Step] = field(default_factory=list)
    earlier: list[Work] = field(default_factory=list)
    waiting_study: SavedStudy | None = None
    name: str = field(default_factory=lambda: uuid4().hex)
    worker: Worker | None = None
    last_used: float = 0.0
    why_ended: str | None = None

    @property
    def in_use(self) -> bool:
        return self.worker is not None and self.worker.visitor_present()

    def copy(self) -> "Workspace":
        return Workspace(self.work, [*self.undo_steps], [*self.redo_steps], [*self.earlier], self.waiting_study)

    def move_to(self, work: Work, description: str, gesture: Hashable = None) -> None:
        continues = gesture is not None and self.undo_steps and self.undo_steps[-1].gesture == gesture
        if self.work and not continues:
            self.undo_steps = [*self.undo_steps[1 - UNDO_STEPS :], Step(description, self.work, gesture)]
        self.redo_steps = []
        self._show(work)

    def undo(self, step: Step) -> None:
        self._take(step, self.undo_steps, self.redo_steps)

    def redo(self, step: Step) -> None:
        self._take(step, self.redo_steps, self.undo_steps)

    def end(self, why: str) -> None:
        self.why_ended = why
        self.work = self.waiting_study = None
        self.undo_steps, self.redo_steps, self.earlier = [], [], []
        if self.worker:
            self.worker.close(why)

    def works(self) -> list[Work]:
        steps = [*self.undo_steps, *self.redo_steps]
        return [*self.earlier, *(step.work for step in steps), *filter(None, [self.work])]

    def fingerprints(self) -> set[str]:
        return {fingerprint for work in self.works() for fingerprint in work.fingerprints}

    def _take(self, step: Step, steps: list[Step], way_back: list[Step]) -> None:
        """Only while `step` is the next: the progress poll can bring a click a second time."""
        if self.work and steps and steps[-1] is step:
            way_back.append(Step(steps.pop().description, self.work))
            self._show(step.work)

    def _show(self, work: Work) -> None:
        left = [each for each in (*self.earlier, self.work) if each and each.fingerprint != work.fingerprint]
        self.work, self.earlier = work, _worth_keeping(left, work)
        tables = {each.fingerprint for each in (work, *self.earlier)}
        for steps in (self.undo_steps, self.redo_steps):
            while any(step.work.fingerprint not in tables for step in steps):
                del steps[0]


def _worth_keeping(earlier: list[Work], opened: Work) -> list[Work]:
    """A reading that a later one of its file has replaced is a trial, and never takes the place of another file."""
    latest = {work.origin: work for work in (*earlier, opened)}
    trials = [work for work in earlier if latest[work.origin] is not work]
    files = [work for work in earlier if latest[work.origin] is work]
    kept = [*trials[-EARLIER_TABLES:], *files[-EARLIER_TABLES:]]
    while kept[1:] and bytes_of(kept) > EARLIER_BYTES:
        del kept[0]
    return [work for work in earlier if work in kept]


def bytes_of(works: Iterable[Work]) -> int:
    """A table or a file that several of them share counts once."""
    sizes = {}
    for work in works:
        sizes[id(work.source)] = len(work.source or b"")
        studies = filter(None, (work.study, work.before_rereading))
        related = (*(link.table for link in work.study.table.links), *work.training_rows)
        for table in filter(None, (work.compared, work.to_score, *related, *(study.table for study in studies))):
            if id(table) not in sizes:
                sizes[id(table)] = int(table.frame.memory_usage().sum())
    return sum(sizes.values())
