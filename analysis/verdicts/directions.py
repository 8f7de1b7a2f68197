"""Which way each strong driver pushes the prediction."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from ..collinearity.association import association
from ..modelling.fitting import main_fit, main_problem
from ..modelling.leaf_size import with_leaf_size
from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.feature import MIN_LEVEL_ROWS, Feature, level_map
from ..study.settings import RELATED, VERDICTS
from ..study.study import Study, result
from .tiers import verdicts

GRID_POINTS = 13
MOST_LEVELS = 60
MOST_MEMBERS = 3
MOST_ROWS = 1500
POOLED = "a rare level"
# A turn smaller than this share of the curve's range is a wiggle.
TURN = 0.2

Shape = Literal["rising", "falling", "u", "hump", "mixed", "flat"]
PredictAt = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Direction:
    """`predictions` is grid points × classes (one column for a number target).

    `rows` counts the data: per level for a category, else between `edges`. Dates are days since 1970.
    """

    driver: str
    column: str
    kind: str
    grid: np.ndarray
    levels: tuple[str, ...]
    predictions: np.ndarray
    rows: np.ndarray
    edges: np.ndarray
    local: bool
    hidden_levels: int = 0

    def pull(self, class_index: int) -> float:
        """How much the curve varies over the rows: its standard deviation, weighted by where they lie."""
        values = self.predictions[:, class_index]
        if not self.levels:
            values = np.interp((self.edges[1:] + self.edges[:-1]) / 2, self.grid, values)
        weights = self.rows / max(self.rows.sum(), 1)
        return float(np.sqrt(weights @ (values - weights @ values) ** 2))


@result(*VERDICTS)
def directions(study: Study, run: Run) -> tuple[Direction, ...]:
    """For a family, a curve for each of its strongest members."""
    judged = verdicts(study, run.part(0, 0.1))
    strong = [
        (verdict.name, member)
        for verdict in judged.in_tier("high", "medium")
        for member in judged.strongest_members(verdict)[:MOST_MEMBERS]
    ]
    if not strong:
        return ()
    study = with_leaf_size(study, run)
    forest, problem, data = (
        main_fit(study.changed(balance_classes=False), run.part(0.1, 0.6)).model,
        main_problem(study),
        dataset(study),
    )
    rows = np.random.default_rng(study.settings.seed).permutation(problem.split.train)[:MOST_ROWS]
    encoded = problem.encoder.matrix(rows)
    found = []
    for index, (driver, member) in enumerate(strong):
        run.step(0.6 + 0.4 * index / len(strong), "Tracing directions")
        [feature] = features(study, (member,))

        def predict_at(positions: np.ndarray, values: np.ndarray, name: str = feature.name) -> np.ndarray:
            changed = encoded[positions]
            problem.encoder.fill(changed, name, values)
            return forest(changed).reshape(len(values), -1)

        twin, strength = association(study).strongest_outside([feature.name])
        relative = features(study, (twin,))[0] if twin and strength >= RELATED else None
        found.append(_trace(driver, feature, relative, rows, problem.split.train, predict_at))
        found += _gap_contrast(driver, feature, rows, problem.split.train, predict_at)
    if data.outcome.classes:
        for direction in found:
            direction.predictions.clip(0, 1, out=direction.predictions)
    return tuple(direction for direction in found if len(direction.grid) > 1)


def _trace(
    driver: str,
    feature: Feature,
    twin: Feature | None,
    rows: np.ndarray,
    train: np.ndarray,
    predict_at: PredictAt,
) -> Direction:
    hidden, edges = 0, np.empty(0)
    levels: tuple[str, ...] = ()
    if feature.kind == "category":
        # Rare levels are one level to the model, so the first of them stands for all.
        codes = level_map(feature, train)
        stand_in = np.unique(codes, return_index=True)[1][codes]
        sizes = np.bincount(stand_in[feature.values[train]], minlength=len(feature.levels))
        grid = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(sizes))])
        feature = replace(feature, values=stand_in[feature.values])
        if twin:
            grid = _neighbours_together(grid, feature, twin, train)
        counts, hidden = sizes[grid], int(np.count_nonzero(sizes)) - len(grid)
        levels = tuple(feature.levels[at] if (stand_in == at).sum() == 1 else POOLED for at in grid)
        place = pd.Index(grid).get_indexer(feature.values[rows]).astype(float)
        place[place < 0] = np.nan
    else:
        grid, counts, edges = _number_grid(feature.numbers(train))
        place = np.interp(feature.numbers(rows), grid, np.arange(len(grid)), left=np.nan, right=np.nan)
    if twin and len(grid) > 1 and not np.isnan(place).all():
        curve = _local_effects(grid, place, feature.values[rows], predict_at)
    else:
        everyone = np.tile(np.arange(len(rows)), len(grid))
        curve = predict_at(everyone, np.repeat(grid, len(rows))).reshape(len(grid), len(rows), -1).mean(axis=1)
    return Direction(driver, feature.name, feature.kind, grid, levels, curve, counts, edges, bool(twin), hidden)


def _gap_contrast(
    driver: str, feature: Feature, rows: np.ndarray, train: np.ndarray, predict_at: PredictAt
) -> list[Direction]:
    """A number can matter through its gaps alone, which its curve would not show."""
    values = feature.numbers(train)
    gaps = np.isnan(values)
    sizes = np.array([gaps.sum(), (~gaps).sum()])
    if sizes.min() < MIN_LEVEL_ROWS:
        return []
    everyone = np.arange(len(rows))
    filled = np.random.default_rng(0).choice(values[~gaps], len(rows))
    means = np.array([predict_at(everyone, each).mean(axis=0) for each in (np.full(len(rows), np.nan), filled)])
    levels = ("missing", "filled in")
    return [Direction(driver, feature.name, "category", np.arange(2), levels, means, sizes, np.empty(0), False)]


def _number_grid(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points spaced by rows, leaving out the thin ends; and a histogram of the same range."""
    values = values[~np.isnan(values)]
    distinct, sizes = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        return distinct if len(distinct) else np.zeros(1), sizes, distinct
    if len(distinct) <= GRID_POINTS:
        grid = distinct[sizes >= min(MIN_LEVEL_ROWS, np.sort(sizes)[-2])]
    else:
        tail = min(0.025, max(0.002, 20 / len(values)))
        shares = np.union1d(np.linspace(0.025, 0.975, GRID_POINTS), [tail, 1 - tail])
        grid = np.unique(np.quantile(values, shares, method="nearest"))
        grid = grid if len(grid) > 2 else np.unique(np.quantile(distinct, shares, method="nearest"))
    inside = distinct[(distinct >= grid[0]) & (distinct <= grid[-1])]
    if len(inside) <= 2 * GRID_POINTS and (inside % 1 == 0).all() and grid[-1] - grid[0] <= 30:
        edges = np.arange(grid[0] - 0.5, grid[-1] + 1)
    else:
        edges = np.linspace(grid[0], grid[-1], 21)
    return grid, np.histogram(values, edges)[0], edges


def _neighbours_together(grid: np.ndarray, feature: Feature, twin: Feature, rows: np.ndarray) -> np.ndarray:
    """Order levels by their twin, so that each step between neighbours stays near real rows."""
    other = pd.Series(twin.numbers(rows)).rank().groupby(feature.values[rows]).mean()
    return grid[np.argsort(other.reindex(grid).to_numpy(), kind="stable")]


def _local_effects(grid: np.ndarray, place: np.ndarray, own: np.ndarray, predict_at: PredictAt) -> np.ndarray:
    """Accumulated local effects: each step is measured only on the rows that lie on it."""
    known = np.flatnonzero(~np.isnan(place))
    actual = predict_at(known, own[known])
    curve = [np.zeros(actual.shape[1])]
    for step, (start, end) in enumerate(pairwise(grid)):
        near = np.flatnonzero((place >= step) & (place <= step + 1))
        change = 0.0
        if len(near):
            both = predict_at(np.tile(near, 2), np.repeat([start, end], len(near)))
            change = (both[len(near) :] - both[: len(near)]).mean(axis=0)
        curve.append(curve[-1] + change)
    effects = np.array(curve)
    centre = [np.interp(place[known], np.arange(len(grid)), column).mean() for column in effects.T]
    return effects - centre + actual.mean(axis=0)


def shape_of(curve: np.ndarray, negligible: float) -> Shape:
    """Name a curve only as far as it bears: every real turn counts."""
    span = np.ptp(curve)
    if span <= negligible:
        return "flat"
    moves: list[int] = []
    low = high = curve[0]
    for value in curve[1:]:
        low, high = min(low, value), max(high, value)
        if value - low > TURN * span and moves[-1:] != [1]:
            moves.append(1)
            low = high = value
        elif high - value > TURN * span and moves[-1:] != [-1]:
            moves.append(-1)
            low = high = value
    shapes: dict[tuple[int, ...], Shape] = {(1,): "rising", (-1,): "falling", (-1, 1): "u", (1, -1): "hump"}
    return shapes.get(tuple(moves), "mixed")
