"""An additive model that predicts: a penalised broken line for each number, and a flag for each level."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uintp
from scipy.special import expit

from ..compiled import compiled
from .logistic import log_odds
from .terms import knots_of

PIECES = 6
# How freely a line may bend, and a level may differ, beside the line's own slope.
BEND, LEVEL = 0.5, 1.6
CHECKED_ROWS = 3000
# Background rows for each row's Shapley values, where a link keeps them from being exact.
DRAWS = 6
PENALTIES = np.logspace(0, 5, 16)


class Line(NamedTuple):
    """One matrix column's `heights` (knots, then a gap; × outputs). A level's code is a knot."""

    slot: int
    knots: np.ndarray
    heights: np.ndarray


class Lines(NamedTuple):
    """Lines end to end. Line i has the entries from `starts[i]`, of which the last is for a gap."""

    slots: np.ndarray
    starts: np.ndarray
    knots: np.ndarray
    heights: np.ndarray

    @classmethod
    def of(cls, lines: Sequence[Line], n_outputs: int) -> "Lines":
        return cls(
            np.array([line.slot for line in lines], np.int64),
            np.cumsum([0, *(len(line.heights) for line in lines)], dtype=np.int64),
            np.concatenate([np.empty(0), *(np.append(line.knots, np.inf) for line in lines)]),
            np.concatenate([np.empty((0, n_outputs)), *(line.heights for line in lines)]),
        )

    def at(self, X: np.ndarray) -> np.ndarray:
        """Rows × outputs × lines."""
        parts = np.empty((len(X), self.heights.shape[1], len(self.slots)))
        slots, starts, knots, heights = (np.require(array, requirements=["C", "W"]) for array in self)
        _look_up(slots, starts, knots, heights, np.require(X, np.float32, ["C", "W"]), parts)
        return parts


@compiled
def _look_up(
    slots: np.ndarray, starts: np.ndarray, knots: np.ndarray, heights: np.ndarray, X: np.ndarray, parts: np.ndarray
) -> None:
    for row in range(len(X)):
        for line in range(len(slots)):
            value, at, gap = X[row, uintp(slots[line])], starts[line], starts[line + 1] - 1
            for knot in range(at + 1, gap):
                at += knots[uintp(knot)] <= value
            at, above = uintp(at if value == value else gap), uintp(at + 1)
            beyond = max(value - knots[at], 0) / (knots[above] - knots[at]) if value == value else 0.0
            for output in range(heights.shape[1]):
                parts[row, output, line] = heights[at, output] + beyond * (heights[above, output] - heights[at, output])


@dataclass(frozen=True, eq=False)
class BrokenLines:
    """The sum of the lines is a number, the log-odds of the second of two classes, or the chances of more classes."""

    lines: Lines
    start: np.ndarray
    n_classes: int

    def sums(self, parts: np.ndarray) -> np.ndarray:
        return self.start + parts @ np.ones(parts.shape[-1])

    def by_column(self, X: np.ndarray) -> np.ndarray:
        """Rows × sums × the columns of `X`."""
        parts = np.zeros((len(X), len(self.start), X.shape[1]))
        parts[..., self.lines.slots] = self.lines.at(X)
        return parts

    def linked(self, sums: np.ndarray) -> np.ndarray:
        """From … × sums to … × outputs."""
        if self.n_classes == 2:
            # Several times as fast as SciPy's.
            chance = 1 / (1 + np.exp(-np.maximum(sums, -700)))
            return np.concatenate([1 - chance, chance], axis=-1)
        if self.n_classes:
            chances = np.maximum(sums, 0)
            return chances / chances.sum(axis=-1, keepdims=True)
        return sums

    def __call__(self, X: np.ndarray) -> np.ndarray:
        blocks = np.array_split(X, len(X) // CHECKED_ROWS + 1)
        return self.linked(np.concatenate([self.sums(self.lines.at(block)) for block in blocks]))

    def shuffled(self, own: np.ndarray, donors: np.ndarray, groups: Sequence[Collection[int]]) -> np.ndarray:
        """Outputs × (unshuffled, then groups × repeats) × rows, by look-up. `donors` is repeats × rows × columns."""
        parts = self.lines.at(own)
        moves = self.lines.at(donors.reshape(-1, own.shape[1])).reshape(len(donors), *parts.shape) - parts
        holds = np.array([[slot in group for slot in self.lines.slots.tolist()] for group in groups], float)
        moves = np.tensordot(holds, moves, (1, 3)).reshape(-1, *parts.shape[:2])
        return np.moveaxis(self.linked(self.sums(parts) + np.concatenate([moves[:1] * 0, moves])), 2, 0)

    def contributions(self, X: np.ndarray, others: np.ndarray, orders: np.ndarray, player_of: np.ndarray) -> np.ndarray:
        """Rows × players × outputs, from background rows, each with an order in which the players switch from it."""
        holds = (player_of[self.lines.slots, None] == np.arange(orders.shape[1])) * 1.0
        own, theirs = (np.tensordot(self.lines.at(rows), holds, 1).transpose(0, 2, 1) for rows in (X, others))
        if not self.n_classes:
            return own - theirs.mean(axis=0)
        rows, gains = np.arange(len(X))[:, None], np.zeros((*own.shape[:2], self.n_classes))
        for draw in range(DRAWS):
            paired = (rows + draw) % len(others)
            order, start = orders[paired[:, 0]], self.start + theirs.sum(axis=1)[paired]
            sums = np.cumsum(np.hstack([start, own[rows, order] - theirs[paired, order]]), axis=1)
            gains[rows, order] += np.diff(self.linked(sums), axis=1) / DRAWS
        return gains


def checked_rows(n_rows: int) -> slice:
    return slice(None, None, -(-n_rows // CHECKED_ROWS))


def fit_broken_lines(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int, slots: Sequence[int], coded: Collection[int]
) -> tuple[BrokenLines, np.ndarray]:
    """The model on those `slots`, and for the `checked_rows` what it would predict had it not seen each one.

    Those rows also choose the penalty.
    """
    X = np.require(X, np.float32, ["C", "W"])
    weights, checked = weights / weights.mean(), checked_rows(len(y))
    Y = (y[:, None] == np.arange(n_classes)) * 1.0 if n_classes > 2 else y[:, None].astype(float)
    bases = [_basis(slot, X[:, slot], slot in coded) for slot in slots]
    terms = np.hstack([np.empty((len(X), 0)), *(Lines.of([b], b.heights.shape[1]).at(X)[..., 0] for b in bases)])
    means, start = weights @ terms / len(X), weights @ Y / len(X)
    terms -= means
    penalty, slopes, errors, leverage = _ridge(terms, Y - start, weights, checked)
    unseen = Y[checked] - errors
    if n_classes == 2:
        # The log-odds move faster than the chance by one over its variance, so the same belief is a lighter penalty.
        noise = max(np.average(errors[:, 0] ** 2, weights=weights[checked]), 0.01)
        intercept, odds = log_odds(terms, y, weights, penalty * noise)
        start, slopes = np.array([intercept]), odds[:, None]
        chance, pull = expit(seen := start + terms[checked] @ slopes), leverage / noise
        unseen = seen - pull * (Y[checked] - chance) / np.maximum(1 - pull * chance * (1 - chance), 0.1)
    by_line = np.split(slopes, np.cumsum([basis.heights.shape[1] for basis in bases], dtype=int))
    lines = [basis._replace(heights=basis.heights @ own) for basis, own in zip(bases, by_line, strict=False)]
    model = BrokenLines(Lines.of(lines, Y.shape[1]), start - means @ slopes, n_classes)
    return model, model.linked(unseen)


def _ridge(
    terms: np.ndarray, Y: np.ndarray, weights: np.ndarray, checked: slice
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The best penalty, its slopes, and the checked rows' leverages and their errors when each is left out."""
    scaled = terms * np.sqrt(weights)[:, None]
    sizes, axes = np.linalg.eigh(scaled.T @ scaled)
    shrunk, turned = 1 / (sizes[:, None] + PENALTIES), terms[checked] @ axes
    along = (axes.T @ (terms.T @ (weights[:, None] * Y)))[:, None] * shrunk[..., None]
    leverage = np.minimum(weights[checked, None] * (1 / len(Y) + turned**2 @ shrunk), 0.99)[..., None]
    errors = (Y[checked, None] - np.tensordot(turned, along, 1)) / (1 - leverage)
    at = int((weights[checked] @ np.square(errors).sum(axis=2)).argmin())
    return PENALTIES[at], axes @ along[:, at], errors[:, at], leverage[:, at]


def _basis(slot: int, values: np.ndarray, coded: bool) -> Line:
    """A line with one output for each term, scaled so that one penalty suits them all."""
    gaps = np.isnan(values)
    known = np.sort(values[~gaps]) if not gaps.all() else np.zeros(1)
    if coded:
        # One more code than was seen, for the levels that were not.
        knots = np.arange(known[-1] + 2)
        return Line(slot, knots, LEVEL * np.eye(len(knots) + 1, len(knots) - 1))
    knots = knots_of(known, PIECES).astype(float)
    # Each piece's rise is free by a little, and all together freely follow the values, or their ranks.
    straight = [each / (np.interp(known, knots, each).std() or 1) for each in (knots - knots[0], np.arange(len(knots)))]
    rises = np.diff(straight)
    freedom = np.linalg.cholesky(rises.T @ rises / 2 + BEND**2 * np.eye(len(knots) - 1))
    heights = np.tri(len(knots), len(knots) - 1, -1) @ freedom
    heights = np.vstack([heights, heights.mean(axis=0)])
    return Line(slot, knots, np.c_[heights, LEVEL * np.eye(len(heights))[:, -1]] if gaps.any() else heights)
