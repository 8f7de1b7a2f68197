"""What every column would add to an additive model, all at once. It is rough, and only proposes."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.special import chdtrc

from .terms import Terms, to_axes

# A column that the model holds all but this much of has nothing left to add.
HELD = 1e-4


class Screen:
    """Least squares that grows a column at a time. It takes the rows as independent, and their errors as alike."""

    def __init__(self, terms: Mapping[str, Terms], outcomes: np.ndarray, weights: np.ndarray) -> None:
        self._terms, self._root = terms, np.sqrt(weights / weights.sum())[:, None]
        self._axes = self._root
        self._rest = self._beyond_axes(outcomes * self._root)
        by_width: dict[int, list[tuple[str, np.ndarray]]] = defaultdict(list)
        for name, each in terms.items():
            for shape in [each.fine] if each.line is None else [each.line, each.coarse, *each.smooth_and_cycles[1:]]:
                by_width[shape.shape[1]].append((name, shape))
        # Shapes of one width are solved together: their names, shapes × terms × rows, and what the model leaves.
        self._batches = []
        for batch in by_width.values():
            shapes = np.stack([((shape - self._root.T**2 @ shape) * self._root).T for _, shape in batch])
            shapes /= np.maximum(np.linalg.norm(shapes, axis=2, keepdims=True), 1e-300)
            self._batches.append(([name for name, _ in batch], shapes, shapes @ shapes.transpose(0, 2, 1)))

    @property
    def spare_rows(self) -> int:
        return len(self._axes) - self._axes.shape[1]

    def add(self, name: str) -> None:
        added = self._terms[name].fine * self._root
        beyond = self._beyond_axes(added)
        axes = beyond @ to_axes(beyond.T @ beyond, np.square(added).sum(axis=0))
        self._axes = np.hstack([self._axes, axes])
        self._rest -= axes @ (axes.T @ self._rest)
        for _, shapes, left in self._batches:
            shared = _times(shapes, axes)
            left -= shared @ shared.transpose(0, 2, 1)

    def surprise(self) -> dict[str, float]:
        """For each column, minus the logarithm of the chance that a useless one would add as much."""
        noise = np.maximum(np.square(self._rest).sum(axis=0) / max(self.spare_rows, 1), 1e-300)
        found = dict.fromkeys(self._terms, 0.0)
        for names, shapes, left in self._batches:
            sizes, axes = np.linalg.eigh(left)
            along = axes.transpose(0, 2, 1) @ _times(shapes, self._rest)
            gains = (along**2 / np.where(sizes > HELD, sizes, np.inf)[..., None] / noise).sum(axis=1).max(axis=1)
            degrees = np.maximum((sizes > HELD).sum(axis=1), 1)
            chances = chdtrc(degrees, gains) * len(noise)
            # A chance too small to hold still has to be ranked.
            scores = np.where(chances > 1e-300, -np.log(np.maximum(chances, 1e-300)), 700 + (gains - 5 * degrees) / 2)
            for name, score in zip(names, scores.tolist(), strict=True):
                found[name] = max(found[name], score)
        return found

    def _beyond_axes(self, columns: np.ndarray) -> np.ndarray:
        return columns - self._axes @ (self._axes.T @ columns)


def _times(shapes: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return (shapes.reshape(-1, len(columns)) @ columns).reshape(*shapes.shape[:2], -1)
