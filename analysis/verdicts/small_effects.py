"""How far apart a column's bands could be in outcome, and whether that is small."""

from collections.abc import Sequence

import numpy as np

from ..stats.additive import Additive
from ..stats.bands import bands_of
from ..stats.sample import Sample
from ..stats.standard_error import mean_with_error
from ..stats.terms import terms_of
from ..study.calendar_parts import cycles_of
from ..study.dataset import features
from ..study.study import Study

# Of the outcome's spread or, where that is less, of its average or its rate.
SMALL = 0.25
# Of the outcome's spread. No bound is given more finely.
FINEST = 0.002
BANDS = 4
# A band with fewer of the rows is passed over, if such bands are few in all.
RARE_BAND, MOST_IN_RARE_BANDS = 0.02, 0.1
MOST_CELLS, FEWEST_ROWS = 400_000, 2000
# With fewer rows no gap can be shown to be small.
ROWS_TO_TELL = 250


class Gaps:
    """In the outcome's own units, with the `drivers` held equal."""

    def __init__(self, study: Study, drivers: Sequence[str], rows: np.ndarray | None) -> None:
        most = max(FEWEST_ROWS, MOST_CELLS // len(study.table.frame.columns))
        self._study, self._sample = study, (sample := Sample.of(study, rows, index=0).at_most(most))
        self._unit = float(np.abs(sample.in_own_units).max()) or 1.0
        self._plain = sample.in_own_units.T / self._unit
        fit = Additive([each.fine for each in terms_of(features(study, drivers), sample).values()], sample)
        self._rests = [y - fit.left_out(y) for y in self._plain]

    def at_most(self, columns: Sequence[str], *, also_plain: bool) -> tuple[float, ...]:
        """For each class, the upper end of the widest gap between two bands of any column. Empty if none can be set.

        With `also_plain`, it must hold in a plain pivot table too.
        """
        sample, bounds = self._sample, []
        if len(sample.rows) < ROWS_TO_TELL:
            return ()
        named = features(self._study, columns)
        for feature in [*named, *(each for f in named if f.kind == "date" for each in cycles_of(f, sample.rows))]:
            bands = bands_of(feature, sample.rows, BANDS)
            members = [each for each in bands.members(feature, sample.rows) if len(each) >= RARE_BAND * len(sample.y)]
            if len(members) < 2 or sum(map(len, members)) < (1 - MOST_IN_RARE_BANDS) * len(sample.y):
                return ()
            bounds += [
                [self._widest(y, members) for y in each] for each in (self._rests, self._plain)[: 1 + also_plain]
            ]
        gaps = self._unit * np.maximum(np.max(bounds, axis=0), FINEST * self._plain.std(axis=1))
        return tuple(gaps.tolist()) if np.isfinite(gaps).all() else ()

    def _widest(self, values: np.ndarray, members: list[np.ndarray]) -> float:
        bands = (mean_with_error(values[each], *self._sample.design_of(each)) for each in members)
        means, margins = np.transpose([(mean, error.margin()) for mean, error in bands])
        ends = means[:, None] - means + np.hypot(margins[:, None], margins)
        return float(ends[~np.eye(len(members), dtype=bool)].max())

    def are_small(self, gaps: tuple[float, ...]) -> bool:
        means = np.average(self._plain, axis=1, weights=self._sample.weights)
        scales = np.sqrt(np.average((self._plain - means[:, None]) ** 2, axis=1, weights=self._sample.weights))
        if self._sample.outcome.classes:
            scales = np.minimum(means, 1 - means)
        elif self._plain.min() >= 0:
            scales = np.minimum(scales, means)
        return bool(np.all(np.array(gaps) <= SMALL * self._unit * scales))
