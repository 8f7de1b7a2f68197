"""All that a fit needs of a study, built once and handed down."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..running.run import Run
from .dataset import Dataset, dataset, features
from .feature import Feature
from .outcome import Outcome
from .settings import SPLIT
from .splitting.sampling import Sampler
from .splitting.splits import REFIT_SHARE, Split, Splitter, splitter_for
from .study import Study, result

REFITS = 15


@dataclass(frozen=True)
class Prepared:
    """`main` is the working pages' split. `outcome` is weighted for the sampler's draws, and `data.outcome` is not."""

    data: Dataset
    features: tuple[Feature, ...]
    outcome: Outcome
    sampler: Sampler
    splitter: Splitter
    main: Split

    def features_of(self, names: tuple[str, ...]) -> list[Feature]:
        by_name = {feature.name: feature for feature in self.features}
        return [by_name[name] for name in names]

    def test_to_train(self, splits: list[Split]) -> float:
        """Nadeau and Bengio's measure of how much the refits' held-out rows overlap."""
        ratio = float(np.mean([len(test) / (len(train) or 1) for train, test in splits]))
        if self.splitter.independent_rows:
            # Refits that each draw a part of the table overlap that much less.
            drawn = float(self.sampler.fractions.max())
            return ratio * drawn / (1 + ratio * (1 - drawn))
        # The latest rows all come from one stretch, so they overlap more than their number suggests.
        return max(ratio, (1 - REFIT_SHARE) / REFIT_SHARE) if self.splitter.looks_ahead else ratio


@result(*SPLIT, kind="rows")
def prepared(study: Study, run: Run) -> Prepared:
    settings, data = study.settings, dataset(study)
    inputs, sampler = features(study, data.columns), Sampler.of(data, bounded=settings.max_rows is None)
    splitter = splitter_for(study, data, inputs)
    main = splitter.split(sampler.draw(settings.seed), settings.test_share, settings.seed)
    return Prepared(data, tuple(inputs), sampler.reweighted(data.outcome), sampler, splitter, main)


def main_split(study: Study) -> Split:
    return prepared(study).main


@result(*SPLIT, kind="rows")
def refit_splits(study: Study, run: Run) -> list[Split]:
    ready = prepared(study)
    splits = ready.splitter.resplits(ready.sampler.draw, REFITS, study.settings.seed)
    silent = sum(not np.ptp(ready.outcome.values[split.test]) for split in splits)
    if silent > REFITS / 2 and study.settings.methods.refuses_blind_splits:
        few = np.median([len(split.test) for split in splits]) < 2
        raise InputError(
            f"The held-out rows cannot tell anything: in most splits {'there is only one' if few else 'they all have'}"
            f"{'' if few else f' the same {study.settings.target}'}. Add rows, or choose another split or target."
        )
    return splits


@result(*SPLIT)
def rows_seen(study: Study, run: Run) -> int:
    """How many different rows the refits drew."""
    ready = prepared(study)
    if not ready.sampler.samples:
        return len(ready.data.rows)
    if study.settings.fitted:
        return ready.sampler.size
    return len(np.unique(np.concatenate([rows for split in refit_splits(study) for rows in split])))
