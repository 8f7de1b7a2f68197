"""One model's scores, and its importances on training and on test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..metrics import Metric
from ..modelling.fitting import FittedSplit, main_fit, main_problem, working_recipe
from ..modelling.learners import fit
from ..running.run import Run
from ..study.dataset import dataset
from ..study.settings import SCORING
from ..study.study import Study, result
from .shuffle import shuffle

# More training rows than test rows would only make one side of the comparison surer than the other.
FEWEST_TRAINING_ROWS = 2500
AGREE, PARTLY_AGREE = 0.7, 0.5


@dataclass(frozen=True)
class Assessment:
    """Scores are as people quote them (a loss is positive). `train` and `test` are columns × shuffles."""

    leaf: int
    metric: Metric
    train_score: float
    test_score: float
    constant_score: float
    train_skill: float
    test_skill: float
    train: pd.DataFrame
    test: pd.DataFrame
    impurity: pd.Series
    probes: tuple[str, ...]

    @property
    def order(self) -> list[str]:
        """Strongest first on the test rows."""
        return list(self.test.mean(axis=1).sort_values(ascending=False, kind="stable").index)

    @property
    def agreement(self) -> float | None:
        """The share of importance that both sides give to the same columns. None if neither gives any."""
        sides = np.maximum([self.train.mean(axis=1), self.test.mean(axis=1)], 0)
        either = sides.max(axis=0).sum()
        return float(sides.min(axis=0).sum() / either) if either > 1e-12 else None

    @property
    def probe_share(self) -> float:
        """The stronger probe's training importance, as a share of the strongest column's."""
        means = self.train.mean(axis=1)
        probes = means[means.index.isin(self.probes)]
        return float(probes.max() / means.max()) if len(probes) and means.max() > 0 else 0.0

    def strongest(self, most: int | None, order: Sequence[str] = ()) -> list[str]:
        """The first `most` real columns, of `order` if given, with the probes kept in their places."""
        order = order or self.order
        kept = {*[name for name in order if name not in self.probes][:most], *self.probes}
        return [name for name in order if name in kept]


@result(*SCORING)
def assessment(study: Study, run: Run) -> Assessment:
    settings, data, problem = study.settings, dataset(study), main_problem(study)
    metric, outcome, rows = data.metric(settings), problem.outcome, problem.split
    model, impurity, _ = main_fit(study, run.part(0, 0.5))
    if impurity is None:
        # Impurity is a forest's own score, so another model is shown beside a forest's.
        impurity = fit(problem, replace(working_recipe(study), model="forest"), run.part(0.5, 0.6)).impurity
    assert impurity is not None and settings.min_samples_leaf is not None
    fitted, alone = FittedSplit(problem, model, settings.seed), [[name] for name in data.columns]
    some = slice(None, None, max(1, round(len(rows.train) / max(len(rows.test), FEWEST_TRAINING_ROWS))))
    on_train = run.part(0.6, 0.8, "Shuffling the training rows")
    train = shuffle(fitted, alone, metric, settings.shuffles, on_train, some=some, on_training_rows=True)
    test = shuffle(fitted, alone, metric, settings.shuffles, run.part(0.8, 1, "Shuffling the test rows"))
    recalled, predicted = model(problem.X_train), model(problem.X_test)
    guessed = outcome.constant_guess(rows.train, len(rows.test))
    return Assessment(
        leaf=settings.min_samples_leaf,
        metric=metric,
        train_score=metric.as_reported(problem.y_train, recalled, problem.train_weights),
        test_score=metric.as_reported(problem.y_test, predicted, problem.test_weights),
        constant_score=metric.as_reported(problem.y_test, guessed, problem.test_weights),
        train_skill=outcome.skill(rows.train, recalled, rows.train),
        test_skill=outcome.skill(rows.test, predicted, rows.train),
        train=pd.DataFrame(train, index=list(data.columns)),
        test=pd.DataFrame(test, index=list(data.columns)),
        impurity=pd.Series({name: impurity[slots].sum() for name, slots in problem.encoder.slots.items()}),
        probes=data.probes,
    )
