"""Shares: Shapley values of each prediction, and from them each driver's part of the skill."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..metrics import Weights
from ..running.run import Run
from ..running.workers import Workers
from ..trees.ensemble import Ensemble, Model, with_gaps_lowest
from .shuffling.general import rows_per_call
from .shuffling.orders import even_slices
from .two_row_walk import MAX_PLAYERS, MAX_ROWS, N_LISTS, Draws, walk_pairs

# A model that is no sum of trees gets as many orders for each row as fit in this many predictions, and at least one.
PREDICTIONS = 40_000
MAX_ORDERS = 16


def contributions(
    model: Model,
    X: np.ndarray,
    background: np.ndarray,
    players: list[list[int]],
    *,
    seed: int,
    run: Run,
    background_weights: Weights = None,
) -> np.ndarray:
    """Rows × players × outputs: how far each player moves a row's prediction from the background's average.

    These are interventional Shapley values, estimated without bias from random background rows and orders.
    `players` divide the columns among them. There is one output for a number, and otherwise one for each class.
    """
    if sorted(column for columns in players for column in columns) != list(range(X.shape[1])):
        raise ValueError("players must hold each column once.")
    player_of = np.empty(X.shape[1], dtype=np.intp)
    player_of[np.concatenate(players).astype(np.intp)] = np.repeat(range(len(players)), [len(each) for each in players])
    weights = np.ones(len(background)) if background_weights is None else background_weights
    game = _Game(background, np.cumsum(weights, dtype=np.float64), player_of, len(players))
    n_orders = int(np.clip(PREDICTIONS // (len(X) * len(players)), 1, MAX_ORDERS))
    with Workers(run.jobs, run.step) as workers:

        def explain(rows: slice) -> np.ndarray:
            generator = np.random.default_rng([seed, rows.start])  # Each block's own, so threads change nothing.
            if isinstance(model, Ensemble) and model.is_additive and len(players) <= MAX_PLAYERS:
                values = _through_trees(model, X[rows], game, generator)
            else:
                others, orders = game.draw(len(X[rows]) * n_orders, generator)
                values = along_orders(model, X[rows], others, orders, player_of, workers.advance)
            workers.advance((rows.stop - rows.start) / len(X))
            return values

        return np.concatenate(list(workers.map(explain, even_slices(len(X), MAX_ROWS))))


def skill_parts(
    phi: np.ndarray, y: np.ndarray, predictions: np.ndarray, baseline: ArrayLike, weights: Weights = None
) -> np.ndarray:
    """Rows × players. The weighted mean over rows is each player's part of the skill, and the parts add up to it.

    `phi` is from `contributions`. `baseline` is the constant guess: a number, or each class's probability.
    If that guess has no error there is nothing to explain, and every part is zero.
    """
    n_rows, n_players, n_outputs = phi.shape
    predicted = predictions.reshape(n_rows, n_outputs) - baseline
    truth = (y[:, np.newaxis] if predictions.ndim == 1 else y[:, np.newaxis] == np.arange(n_outputs)) - np.asarray(
        baseline
    )
    error_of_baseline = np.average(np.square(truth).sum(axis=1), weights=weights)
    if error_of_baseline == 0:
        return np.zeros((n_rows, n_players))
    # truth² − (truth − predicted)² = predicted × worth. The worth uses the model's own prediction: the sum of phi
    # in its place would multiply phi's noise by itself, and take from every part.
    worth = (2 * truth - predicted) / error_of_baseline
    parts = np.einsum("rpo,ro->rp", phi, worth)
    # Noise, and a background whose average is not quite the baseline, leave a rest. It is divided in the same
    # proportions in every row, because a row's own would depend on that row's noise.
    rest = (predicted * worth).sum(axis=1) - parts.sum(axis=1)
    sizes = np.average(np.einsum("rpo,rpo->rp", phi, phi), axis=0, weights=weights)
    return parts + np.outer(rest, sizes / sizes.sum() if sizes.any() else np.full(n_players, 1 / n_players))


@dataclass(frozen=True)
class _Game:
    background: np.ndarray
    cumulative_weights: np.ndarray
    player_of: np.ndarray  # [column]
    n_players: int

    def draw(self, count: int, generator: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Background rows, spread evenly over the weights, and an order of the players for each."""
        places = (generator.permutation(count) + generator.random(count)) / count * self.cumulative_weights[-1]
        rows = self.cumulative_weights[:-1].searchsorted(places, "right")
        players = np.tile(np.arange(self.n_players), (count, 1))
        return self.background[rows], generator.permuted(players, axis=1, out=players)


def _steps(orders: np.ndarray) -> np.ndarray:
    """[draw, player]: where the player comes in the draw's order, from 1."""
    steps = np.empty(orders.shape, dtype=np.int32)
    steps[np.arange(len(orders))[:, np.newaxis], orders] = np.arange(1, orders.shape[1] + 1)
    return steps


def _through_trees(ensemble: Ensemble, X: np.ndarray, game: _Game, generator: np.random.Generator) -> np.ndarray:
    trees, n_players = ensemble.trees, game.n_players
    others, orders = game.draw(len(X) + trees.n_trees - 1, generator)
    player_at = np.full((len(orders), n_players + 2), n_players, dtype=np.uint16)
    player_at[:, 1:-1] = orders
    step_of = _steps(orders).astype(np.int16).take(np.tile(game.player_of, 2), axis=1)
    draws = Draws(with_gaps_lowest(ensemble.readable(others)), step_of, player_at)
    first_output = int(trees.leaves.shape[1] == 2)  # What one of two classes gains, the other loses.
    gains = np.zeros((len(X), n_players + 1, trees.leaves.shape[1] - first_output))
    # No step is in two walkers, which bounds the lists. One more entry takes a write that is not kept.
    lists = np.empty((N_LISTS, len(X) * (n_players + 1) + 1), dtype=np.int64)
    walk_pairs(trees, with_gaps_lowest(ensemble.readable(X)), draws, first_output, lists, gains)
    gains = gains[:, :-1] / ensemble.divisor
    gains = np.concatenate([-gains, gains], axis=2) if first_output else gains
    if not ensemble.lines:
        return gains
    return ensemble.mixed(gains, ensemble.lines.contributions(X, others, orders, game.player_of))


def along_orders(
    model: Model,
    X: np.ndarray,
    others: np.ndarray,
    orders: np.ndarray,
    player_of: np.ndarray,
    checkpoint: Callable[[], None],
) -> np.ndarray:
    """Turn background rows into the rows of `X` a player at a time, and predict after each step.

    Each row takes an equal run of `others`, and each of those has its order of the players.
    """
    n_orders, n_players = len(others) // len(X), orders.shape[1]
    own = np.repeat(X, n_orders, axis=0)
    steps = _steps(orders)
    # Step 0 is the background row. A step that changes no value needs no prediction.
    step_of = steps[:, player_of]
    is_needed = np.zeros((len(own), n_players + 1), dtype=bool)
    is_needed[np.arange(len(own))[:, np.newaxis], step_of * (own != others)] = is_needed[:, 0] = True
    pair, step = is_needed.nonzero()
    blocks = []
    for part in even_slices(len(pair), rows_per_call(X)):
        checkpoint()
        mixed = np.where(step_of[pair[part]] <= step[part, np.newaxis], own[pair[part]], others[pair[part]])
        blocks.append(np.reshape(model(mixed), (len(mixed), -1)))
    predictions = np.concatenate(blocks, dtype=np.float64)
    gains = np.zeros((len(own), n_players, predictions.shape[1]))
    later = step.nonzero()[0]
    gains[pair[later], orders[pair[later], step[later] - 1]] = predictions[later] - predictions[later - 1]
    return gains.reshape(len(X), n_orders, *gains.shape[1:]).mean(axis=1)
