"""Score any model on shuffled columns, many shuffles to a predict call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...running.workers import Workers
from .containers import Table, as_given, take_rows, with_values_from
from .orders import Shuffles, even_slices
from .scorers import CallableScorer, Scorer

# The most that one predict call gets. Rows bound the wait between progress reports; cells bound memory.
STACK_ROWS = 20_000
STACK_CELLS = 4_000_000
ORDER_CELLS = 8_000_000

# Column positions, and the donor that each row takes their values from.
Shuffle = tuple[list[int], np.ndarray]


@dataclass(frozen=True)
class Stack:
    """Shuffled copies of a table, one below the other, built only as far as they are needed."""

    table: Table
    donors: Table
    shuffles: Sequence[Shuffle]
    checkpoint: Callable[[], None]

    def rows(self, rows: slice) -> Any:
        """These rows of every copy."""
        own = np.arange(len(self.table))[rows]
        every_copy = np.tile(own, len(self.shuffles))
        stacked = take_rows(self.table, every_copy)
        if isinstance(stacked, np.ndarray):
            for part, (columns, order) in zip(np.split(stacked, len(self.shuffles)), self.shuffles, strict=True):
                part[:, columns] = self.donors[order[rows, np.newaxis], columns]
            return stacked
        # A DataFrame is its own donor.
        sources: dict[int, np.ndarray] = {}
        for copy, (columns, order) in enumerate(self.shuffles):
            for column in columns:
                if column not in sources:
                    sources[column] = every_copy.copy()
                sources[column][copy * len(own) : (copy + 1) * len(own)] = order[rows]
        stacked = with_values_from(stacked, self.table, sources)
        if isinstance(stacked, pd.DataFrame) and len(self.shuffles) > 1:
            return stacked.reset_index(drop=True)  # Steps that join on the index need it unique.
        return as_given(stacked)

    def predict(self, method: Callable[[Table], Any]) -> np.ndarray:
        """Copies × rows × whatever the method gives for a row."""
        blocks = []
        for rows in even_slices(len(self.table), rows_per_call(self.table) // len(self.shuffles)):
            self.checkpoint()
            given = method(self.rows(rows))
            # With several outputs, each has its own rows × classes.
            block = np.hstack(given) if isinstance(given, list) and np.ndim(given[0]) == 2 else np.asarray(given)
            blocks.append(block.reshape(len(self.shuffles), -1, *block.shape[1:]))
        return np.concatenate(blocks, axis=1)


def general_scores(
    methods: Callable[[str], Callable[[Any], Any]],
    table: Table,
    scorers: Mapping[Any, Scorer],
    plan: Shuffles,
    workers: Workers,
) -> dict[Any, tuple[float, np.ndarray]]:
    """For each scorer, the unshuffled score and groups × repeats shuffled scores. They share the predictions.

    `methods` gives the model's method of each name.
    """
    n_rows, groups, n_repeats = len(table), plan.groups, plan.n_repeats

    def score(shuffles: Sequence[Shuffle]) -> dict[Any, Any]:
        stack = Stack(table, plan.donors(table), shuffles, workers.advance)
        answers = cache(lambda method: stack.predict(methods(method)))
        scores: dict[Any, Any] = {}
        for name, scorer in scorers.items():
            if isinstance(scorer, CallableScorer):
                scores |= _one_copy_at_a_time(name, scorer, stack)
            else:
                scores[name] = scorer.score(answers, len(shuffles), workers.advance)
        workers.advance(len(shuffles) / (len(groups) * n_repeats + 1))
        return scores

    baselines = score([([], np.arange(n_rows))])
    results = {name: (float(baseline), np.empty((len(groups), n_repeats))) for name, (baseline,) in baselines.items()}
    for repeats, orders in plan.batches(n_rows, ORDER_CELLS // n_rows, workers.advance):
        shuffles = [(columns, order) for columns in groups for order in orders]
        stacks = (shuffles[part] for part in even_slices(len(shuffles), rows_per_call(table) // n_rows))
        by_stack = list(workers.map(score, stacks))
        for name, (_, scores) in results.items():
            scores[:, repeats] = np.concatenate([each[name] for each in by_stack]).reshape(len(groups), -1)
    return results


def rows_per_call(table: Table) -> int:
    return min(STACK_ROWS, STACK_CELLS // table.shape[1])


def _one_copy_at_a_time(name: Any, scorer: CallableScorer, stack: Stack) -> dict[Any, list[float]]:
    """A scorer without a name is the only one, and may name several scores itself."""
    scores: dict[Any, list[float]] = {}
    for shuffle in stack.shuffles:
        stack.checkpoint()
        given = scorer.score_one(scorer.model, replace(stack, shuffles=[shuffle]).rows(slice(None)))
        for key, score in (given if name is None and isinstance(given, dict) else {name: given}).items():
            try:
                scores.setdefault(key, []).append(float(score))
            except (TypeError, ValueError):
                raise InputError(f"scoring must return one number, not {type(score).__name__}.") from None
    return scores
