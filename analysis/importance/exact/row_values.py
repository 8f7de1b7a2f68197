"""How far each player moves a row's prediction from the background's average, for any model.

The values of a row sum to that difference, and depend on no other row and on no seed.
"""

from collections.abc import Callable
from typing import Literal, Protocol, runtime_checkable

import numpy as np

from ...trees.ensemble import Ensemble, Model
from ..shares import along_orders
from ..shuffling.orders import even_slices
from .tree_values import tree_values

Link = Callable[[np.ndarray], np.ndarray]
Checkpoint = Callable[[], None]
Method = Literal["exact", "scaled", "estimated"]

# A model that can only be asked for predictions costs one for each player and background row.
BACKGROUND_ROWS, ASKED_BACKGROUND_ROWS = 100, 24
ASKED_CELLS = 2_000_000
SMALLEST_STEP = 1e-7


@runtime_checkable
class Additive(Protocol):
    @property
    def start(self) -> np.ndarray: ...

    def by_column(self, X: np.ndarray) -> np.ndarray:
        """Rows × sums × columns."""

    def linked(self, sums: np.ndarray) -> np.ndarray:
        """From rows × sums to rows × outputs."""


def method_of(model: Model, has_classes: bool) -> Method:
    """Values are "scaled" where they are exact on a score, such as the log-odds, that is not yet the prediction."""
    if isinstance(model, Ensemble):
        return "exact" if model.is_additive and not (model.lines and has_classes) else "scaled"
    return ("scaled" if has_classes else "exact") if isinstance(model, Additive) else "estimated"


def row_values(
    model: Model, X: np.ndarray, n_background: int, player_of: np.ndarray, output: int, checkpoint: Checkpoint
) -> np.ndarray:
    """Rows × players, for one output. The first rows of `X` are the background."""
    if isinstance(model, Additive):
        return _of_additive(model, X, n_background, player_of, output)
    if not isinstance(model, Ensemble):
        return _by_asking(model, X, n_background, player_of, output, checkpoint)
    background = X[:n_background]
    if model.is_additive:
        values = tree_values(model, X, background, player_of, output, checkpoint)
    else:
        scores = [tree_values(model, X, background, player_of, each, checkpoint) for each in range(model.n_scores)]
        start = model.scores(background).mean(axis=0)
        values = through_link(np.stack(scores, axis=1), start, lambda sums: model.linked(sums)[:, output], n_background)
    return model.mixed(values, _of_additive(model.lines, X, n_background, player_of, output)) if model.lines else values


def through_link(values: np.ndarray, start: np.ndarray, link: Link, n_background: int) -> np.ndarray:
    """From rows × scores × players, which lead from `start` to each row's scores, to rows × players after the link.

    A score's values are scaled by the link's slope between its two ends. They then lead from the link of the average
    score, which is not the average prediction. So each player's mean over the background is taken off.
    """
    moves = values.sum(axis=2)
    moves[np.abs(moves) < SMALLEST_STEP] = SMALLEST_STEP
    slopes, scores = np.zeros(moves.shape), list(range(len(start)))
    orders = [scores, scores[::-1]][: len(scores)]
    for order in orders:
        reached = np.tile(start, (len(moves), 1))
        before = link(reached)
        for score in order:
            reached[:, score] += moves[:, score]
            slopes[:, score] += ((after := link(reached)) - before) / moves[:, score] / len(orders)
            before = after
    scaled = np.einsum("rsp,rs->rp", values, slopes)
    return scaled - scaled[:n_background].mean(axis=0)


def _of_additive(model: Additive, X: np.ndarray, n_background: int, player_of: np.ndarray, output: int) -> np.ndarray:
    parts, order = model.by_column(X), np.argsort(player_of, kind="stable")
    parts = np.add.reduceat(parts[..., order], np.unique(player_of[order], return_index=True)[1], axis=2)
    usual = parts[:n_background].mean(axis=0)
    start = model.start + usual.sum(axis=1)
    return through_link(parts - usual, start, lambda sums: model.linked(sums)[:, output].copy(), n_background)


def _by_asking(
    model: Model, X: np.ndarray, n_background: int, player_of: np.ndarray, output: int, checkpoint: Checkpoint
) -> np.ndarray:
    """Each background row turns into the row in one fixed order of the players, and the next in its reverse."""
    players = np.tile(np.arange(player_of.max() + 1), (n_background, 1))
    orders = np.random.default_rng(0).permuted(players, axis=1)
    orders[1::2] = orders[:-1:2, ::-1]
    blocks = []
    for part in even_slices(len(X), max(1, ASKED_CELLS // X[:n_background].size)):
        repeats = len(X[part]), 1
        others = np.tile(X[:n_background], repeats)
        blocks.append(
            along_orders(model, X[part], others, np.tile(orders, repeats), player_of, checkpoint)[..., output]
        )
    return np.concatenate(blocks)
