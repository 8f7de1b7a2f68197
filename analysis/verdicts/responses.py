"""Other things equal, for a fitted model: its average prediction with every row put in a band."""

from collections.abc import Collection, Sequence

import numpy as np

from ..modelling.as_it_is import own_predictor, scored_model
from ..stats.averages import Averages
from ..stats.sample import Sample
from ..stats.standard_error import mean_with_error
from ..study.dataset import dataset
from ..study.feature import MIN_LEVEL_ROWS
from ..study.study import Study
from .adjusting import Adjusted

PREDICTIONS, FEWEST_ROWS, MOST_ROWS = 20_000, 200, 2000


class Responder:
    """Stands where an `Adjuster` does. Each row takes the column from a row of the band, and keeps all else."""

    def __init__(self, study: Study) -> None:
        self.sample, self.columns = Sample.of(study, index=0), list(dataset(study).real_columns)
        self._encoder, self._model = own_predictor(study).encoder, scored_model(study)

    def adjusted(self, own: Collection[str], members: Sequence[np.ndarray], seen: Averages) -> Adjusted:
        sample, random = self.sample, np.random.default_rng(0)
        some = sample.some(int(np.clip(PREDICTIONS // len(members), FEWEST_ROWS, MOST_ROWS)))
        slots = self._encoder.slots_of([name for name in own if name in self._encoder.slots])
        X, found = self._encoder.matrix(sample.rows[some]), np.full((*seen.mean.shape, 3), np.nan)
        for band, group in enumerate(members):
            if len(group) < MIN_LEVEL_ROWS:
                continue
            donors = random.choice(group, len(some), p=sample.weights[group] / sample.weights[group].sum())
            X[:, slots] = self._encoder.matrix(sample.rows[donors])[:, slots]
            answers = self._model(X) if sample.outcome.classes else sample.outcome.in_own_units(self._model(X))[:, None]
            for output, values in enumerate(answers.T):
                mean, error = mean_with_error(values, *sample.design_of(some))
                found[band, output] = np.clip(error.around(mean), values.min(), values.max())
        return Adjusted(found[..., 0], found[..., 1], found[..., 2])
