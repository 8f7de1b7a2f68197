"""The blend: a weighted mean of our forest and an additive model, with the weight chosen on the training rows."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from ..stats.broken_lines import CHECKED_ROWS, checked_rows, fit_broken_lines
from ..stats.variance import between_groups
from ..trees.ensemble import Ensemble
from .problem import Fitted, Problem

# An additive model has few enough terms to settle on this many rows.
MOST_ROWS, MOST_CELLS = 12_000, 300_000
MOST_COLUMNS, ROWS_PER_COLUMN, MOST_CLASSES = 100, 8, 12
SCREEN_BANDS = 4


def blended(forest: Fitted, problem: Problem, weights: np.ndarray | None) -> Fitted:
    """The weight is the one that best predicts training rows, each from the trees and the lines that did not see it."""
    trees, n_classes = forest.model, len(problem.outcome.classes)
    assert isinstance(trees, Ensemble) and forest.in_bag is not None
    if n_classes > MOST_CLASSES:
        return forest
    some = slice(None, None, -(-len(problem.y_train) // MOST_ROWS))
    X, y = problem.X_train[some], problem.y_train[some]
    weights = np.ones(len(y)) if weights is None else weights[some]
    checked, coded = checked_rows(len(y)), set(problem.encoder.code_slots)
    truth = (y[:, None] == np.arange(n_classes)) * 1.0 if n_classes else y[:, None]
    slots = _worth_a_line(X, truth, coded)
    lines, by_lines = fit_broken_lines(X, y, weights, n_classes, slots, coded)
    by_trees = trees.out_of_bag(X[checked], forest.in_bag[:, some][:, checked]).reshape(by_lines.shape)
    apart, missed = np.nan_to_num([by_lines - by_trees, truth[checked] - by_trees])
    gain, room = (weights[checked] @ (apart * each).sum(axis=1) for each in (missed, apart))
    share = float(np.clip(gain / room, 0, 1)) if room else 0.0
    return forest._replace(model=replace(trees, lines=lines, lines_share=share)) if share else forest


def _worth_a_line(X: np.ndarray, truth: np.ndarray, coded: set[int]) -> list[int]:
    """Every column or, of a great many, those whose bands differ in outcome beyond chance."""
    n_rows, width = X.shape
    if width <= min(MOST_COLUMNS, n_rows / ROWS_PER_COLUMN, MOST_CELLS / n_rows):
        return list(range(width))
    X, truth = X[:CHECKED_ROWS], truth[:CHECKED_ROWS] - truth[:CHECKED_ROWS].mean(axis=0)
    edges = np.sort(X, axis=0)[np.arange(1, SCREEN_BANDS) * len(X) // SCREEN_BANDS]
    bands = np.sum(edges[:, None] < X, axis=0)
    bands[:, list(coded)] = np.minimum(X[:, list(coded)], SCREEN_BANDS - 1)
    flags = (bands == np.arange(SCREEN_BANDS)[:, None, None]).transpose(0, 2, 1)
    noise, outputs = np.square(truth).sum() / len(X) or np.inf, max(truth.shape[1] - 1, 1)
    between = between_groups(flags.sum(axis=2, keepdims=True), flags @ truth).sum(axis=1)
    steady = np.square((bands - bands.mean(axis=0)).T @ truth).sum(axis=1) / np.maximum(len(X) * bands.var(axis=0), 1)
    degrees = np.array([[SCREEN_BANDS - 1], [1]]) * outputs
    chances = chdtrc(degrees, np.array([between, steady]) * outputs / noise).min(axis=0)
    return [int(slot) for slot in np.argsort(chances, kind="stable")[:MOST_COLUMNS] if chances[slot] * width < 1]
