"""Progress, cancelling and parallel refits for one computation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from .cluster import map_on_cluster
from .warning_filters import kept_filters
from .workers import Workers

Item = TypeVar("Item")
Output = TypeVar("Output")


class Cancelled(Exception):
    """Raised by a progress listener to end the computation that called it."""


@dataclass(frozen=True)
class Run:
    """Where and how visibly to compute. Nothing here can change a result."""

    listener: Callable[[float, str], None] | None = None
    cluster: str | None = None
    jobs: int = -1

    def step(self, fraction: float, label: str = "") -> None:
        if self.listener:
            self.listener(fraction, label)

    def part(self, start: float, end: float, label: str = "") -> "Run":
        """The run for one stage, which fills the bar from `start` to `end`."""
        return replace(self, listener=lambda done, inner: self.step(start + done * (end - start), label or inner))

    def nth(self, at: int, stages: int, label: str = "") -> "Run":
        """The run for one of several equal stages."""
        return self.part(at / stages, (at + 1) / stages, label)

    def map(
        self,
        task: Callable[[Item, "Run"], Output],
        items: Sequence[Item],
        label: str,
        keep: Callable[[int, Output], None] | None = None,
    ) -> list[Output]:
        """Run `task` on each item, on all cores or on the cluster.

        With `keep`, each output is handed to it as soon as it is done, instead of being held and returned.
        """
        shares, outputs = [0.0] * len(items), dict[int, Output]()

        def report() -> None:
            self.step(sum(shares) / len(items), f"{label}: {shares.count(1.0)} of {len(items)} done")

        def advance(index: int, share: float) -> None:
            shares[index] = share
            report()

        def finished(index: int, output: Output) -> None:
            (keep or outputs.__setitem__)(index, output)
            advance(index, 1.0)

        def work_on(index: int) -> None:
            def listen(done: float, label: str) -> None:
                workers.advance()
                advance(index, min(done, 0.99))

            finished(index, task(items[index], Run(listen, jobs=1)))

        if self.cluster and items:
            map_on_cluster(self.cluster, task, items, Run(jobs=1), finished, report)
        else:
            with kept_filters(), Workers(self.jobs if len(items) > 1 else 1) as workers:
                # Trees and the kernel release the GIL, and threads share the table and can be cancelled.
                list(workers.map(work_on, range(len(items))))
        return [outputs[index] for index in sorted(outputs)]


QUIET = Run()
