"""Which rows lie on the straight line between two others, to within rounding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from ...running.run import Run

FEWEST_COLUMNS, MOST_COLUMNS = 3, 30
GLANCE_ROWS, TRIED_ROWS = 5000, 80
# In standard deviations.
FINEST_STEP = 1e-5
# In steps of rounding: how far off its line a row can lie, and how near another it is as good as a copy.
OFF_LINE, NEAR = 1.001, 2.5
# How often chance may put a row on a line: to tell that there are such rows, and then to tell which.
SURE, LIKELY = 0.05, 0.2
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 20, 80
# Rows × neighbours², for one pass and for one batch of it.
PASS_BUDGET, BATCH_BUDGET = 4e6, 3e5
BLOCK_ROWS, MOST_PASSES = 3000, 16


@dataclass(frozen=True)
class Cloud:
    """`points` are rows × columns, in steps of each column's rounding."""

    points: np.ndarray
    # Factors to standard deviations and to the table's units. A line's ends may be neighbours by either.
    views: tuple[np.ndarray, np.ndarray]

    @classmethod
    def of(cls, values: np.ndarray) -> "Cloud":
        glance = np.sort(values[:: len(values) // GLANCE_ROWS + 1], axis=0)
        spread, gaps = glance.std(axis=0), np.diff(glance, axis=0)
        varies = (gaps > 0).any(axis=0) & (spread > 0)
        steps = np.maximum(np.where(gaps > 0, gaps, np.inf).min(axis=0), FINEST_STEP * spread)[varies]
        points = (values[:, varies] - glance.mean(axis=0)[varies]) / steps
        # A column that follows from the others, as a total does, keeps to any line that they keep to.
        some = points[:: len(values) // GLANCE_ROWS + 1]
        # A few mistyped rows must not hide that.
        oddness = (np.linalg.qr(some)[0] ** 2).sum(axis=1)
        some = some[oddness <= np.quantile(oddness, 0.95)]
        own = np.flatnonzero(np.abs(np.diag(np.linalg.qr(some - some.mean(axis=0), "r"))) > np.sqrt(len(some)))
        return cls(points[:, own], ((steps / spread[varies])[own], steps[own]))

    def only(self, kept: np.ndarray) -> "Cloud":
        return replace(self, points=self.points[kept])

    def tried(self) -> np.ndarray:
        """For a few rows, the same every time, whether each lies between two others."""
        if min(self.points.shape) < FEWEST_COLUMNS:
            return np.zeros(min(len(self.points), TRIED_ROWS), bool)
        asked = self.points[np.random.default_rng(0).permutation(len(self.points))[:TRIED_ROWS]]
        return np.any([_between(asked, self.points, view, MOST_NEIGHBOURS, SURE) for view in self.views], axis=0)

    def between(self, run: Run) -> np.ndarray:
        """For every row. A line's ends may be hidden behind other such rows, so each pass thins them for the next."""
        random, left, idle = np.random.default_rng(0), np.arange(len(self.points)), 0
        for index in range(MOST_PASSES):
            view, points, found = self.views[index % 2], self.points[left], np.zeros(len(left), bool)
            neighbours = int(np.clip(np.sqrt(PASS_BUDGET / len(left)), FEWEST_NEIGHBOURS, MOST_NEIGHBOURS))
            for block in _blocks(points * view, np.arange(len(left)), random):
                run.step(1 - len(left) / len(self.points), "Finding the rows that were made")
                found[block] = _between(points[block], points[block], view, neighbours, LIKELY)
            left, idle = left[~found], 0 if found.mean() > 0.01 else idle + 1
            if idle == len(self.views):
                break
        # A row next to its line's end shows no line. The earlier of the two stays.
        nearest = KDTree(self.points[left]).query(self.points[left], 8, p=np.inf, distance_upper_bound=NEAR)[1]
        return ~np.isin(np.arange(len(self.points)), left[nearest.min(axis=1) >= np.arange(len(left))])


def _blocks(places: np.ndarray, rows: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Rows that lie near each other, so that the time grows only in step with their number."""
    if len(rows) <= BLOCK_ROWS:
        yield rows
        return
    along = places[rows] @ random.standard_normal(places.shape[1])
    for half in np.array_split(rows[np.argpartition(along, len(rows) // 2)], 2):
        yield from _blocks(places, half, random)


def _between(asked: np.ndarray, pool: np.ndarray, view: np.ndarray, neighbours: int, doubt: float) -> np.ndarray:
    """Whether each point that is asked about lies on the line between two of its neighbours in the pool."""
    search = NearestNeighbors(n_neighbors=min(neighbours, len(pool)), algorithm="brute").fit(pool * view)
    nearest, size = search.kneighbors(asked * view, return_distance=False), int(BATCH_BUDGET / neighbours**2)
    batches = (slice(start, start + size) for start in range(0, len(asked), size))
    return np.concatenate([_on_a_line(pool[nearest[batch]] - asked[batch, None], doubt) for batch in batches])


def _on_a_line(arms: np.ndarray, doubt: float) -> np.ndarray:
    """`arms` lead from each point to each of its neighbours: points × neighbours × columns."""
    # First a quick sieve: two neighbours that are in no column on the same side of the point.
    sides = np.concatenate([arms > OFF_LINE, arms < -OFF_LINE], axis=2) @ (1 << np.arange(2 * arms.shape[2]))
    apart = np.abs(arms).max(axis=2) > NEAR
    around = (sides[:, :, None] & sides[:, None, :] == 0) & apart[:, :, None] & apart[:, None, :]
    point, first, second = np.nonzero(np.triu(around))
    start = arms[point, first]
    line = arms[point, second] - start
    along = np.einsum("pc,pc->p", start, line) / np.einsum("pc,pc->p", line, line)
    off = np.abs(start - along[:, None] * line).max(axis=1)
    on = off <= OFF_LINE
    # The longest side only says where on the line the point is. Each other side is a test.
    width = np.maximum(2 * off[on, None], 1)
    spans = np.sort(np.abs(line[on]), axis=1)
    chance = (width / np.maximum(spans[:, :-1], width)).prod(axis=1)
    # Two columns alone are often in proportion, as a fee and a price are.
    chance[spans[:, -FEWEST_COLUMNS] < 0.5] = 1
    misses = np.bincount(point[~on], minlength=len(arms))[point[on]]
    return np.bincount(point[on][chance * (1 + misses) <= doubt], minlength=len(arms)) > 0
