"""One model's scores, and its importances on training and on test rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..metrics import Metric
from ..modelling.as_it_is import own_problem
from ..modelling.cost import quicker_than_a_redraw
from ..modelling.fitting import FittedSplit, main_fit, main_problem
from ..modelling.learners import Learner, learner_of
from ..running.run import Run
from ..study.dataset import dataset
from ..study.own_model.with_model import on_training_rows
from ..study.prepared import prepared
from ..study.settings import SCORING
from ..study.study import Study, result
from .shuffle import shuffle

# More training rows than test rows would only make one side of the comparison surer than the other.
FEWEST_TRAINING_ROWS = 2500
AGREE, PARTLY_AGREE = 0.7, 0.5
# One shuffle costs half as much as twenty, so a first look saves its time on rows. Shuffling a row costs about as
# much as fitting five, which makes this share of the training rows, on each side, about half a fit.
FIRST_SHUFFLES, FIRST_SHARE = 4, 0.04
FEWEST_FIRST_ROWS, FEWEST_UNUSUAL_ROWS = 200, 25


@dataclass(frozen=True)
class Assessment:
    """Scores are as people quote them (a loss is positive). `train` and `test` are columns × shuffles.

    `impurity` is empty where the learner has none. One that is `settling` is of the real model, but from its first
    shuffles of some of the rows.
    """

    learner: Learner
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
    settling: bool

    @property
    def has_training_rows(self) -> bool:
        """A fitted model may come without them."""
        return not self.train.empty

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
    return _assess_as_it_is(study, run) if study.settings.fitted else _assess(study, run, study.settings.shuffles, 1)


@result(*SCORING)
def first_look(study: Study, run: Run) -> Assessment:
    """What `assessment` will settle near, in little more than the time of the fit, which the two share."""
    return _assess(study, run, min(FIRST_SHUFFLES, study.settings.shuffles), _first_stride(study))


def has_first_look(study: Study) -> bool:
    return not study.settings.fitted and not quicker_than_a_redraw(study) and _first_stride(study) > 1


def _first_stride(study: Study) -> int:
    """A first look takes one test row in this many. It keeps enough of a rare outcome to be scored."""
    ready = prepared(study)
    train, test = ready.main
    unusual = len(test) - np.unique(ready.outcome.values[test], return_counts=True)[1].max()
    by_cost = round(len(test) / max(FIRST_SHARE * len(train), FEWEST_FIRST_ROWS))
    return max(1, min(by_cost, int(unusual) // FEWEST_UNUSUAL_ROWS))


def _assess(study: Study, run: Run, shuffles: int, stride: int) -> Assessment:
    settings, data, problem = study.settings, dataset(study), main_problem(study)
    metric, outcome, rows = data.metric(settings), problem.outcome, problem.split
    model, impurity, _ = main_fit(study, run.part(0, 0.5))
    assert settings.min_samples_leaf is not None
    fitted, alone = FittedSplit(problem, model, settings.seed), [[name] for name in data.columns]
    settling = stride > 1
    wanted = len(rows.test) / stride if settling else max(len(rows.test), FEWEST_TRAINING_ROWS)
    some = _one_in(max(1, round(len(rows.train) / wanted)), problem.y_train, settling)
    on_train, on_test = run.part(0.5, 0.75, "Shuffling the training rows"), run.part(0.75, 1, "Shuffling the test rows")
    train = shuffle(fitted, alone, metric, shuffles, on_train, some=some, on_training_rows=True)
    test = shuffle(fitted, alone, metric, shuffles, on_test, some=_one_in(stride, problem.y_test, settling))
    scored = some if settling else slice(None)
    learned = rows.train[scored]
    recalled, predicted = model(problem.X_train[scored]), model(problem.X_test)
    guessed = outcome.constant_guess(rows.train, len(rows.test))
    by_column = {} if impurity is None else {name: impurity[at].sum() for name, at in problem.encoder.slots.items()}
    return Assessment(
        learner=learner_of(settings.model).working,
        leaf=settings.min_samples_leaf,
        metric=metric,
        train_score=metric.as_reported(problem.y_train[scored], recalled, outcome.weights_of(learned)),
        test_score=metric.as_reported(problem.y_test, predicted, problem.test_weights),
        constant_score=metric.as_reported(problem.y_test, guessed, problem.test_weights),
        train_skill=outcome.skill(learned, recalled, rows.train),
        test_skill=outcome.skill(rows.test, predicted, rows.train),
        train=pd.DataFrame(train, index=list(data.columns)),
        test=pd.DataFrame(test, index=list(data.columns)),
        impurity=pd.Series(by_column, dtype=float),
        probes=data.probes,
        settling=settling,
    )


def _assess_as_it_is(study: Study, run: Run) -> Assessment:
    """A fitted model's training rows are a table of their own, which is measured as the test rows are."""
    settings, columns, metric = study.settings, list(dataset(study).columns), dataset(study).metric(study.settings)

    def measured(side: Study, stage: Run) -> tuple[float, float, pd.DataFrame]:
        problem, model = own_problem(side), main_fit(side, stage).model
        alone = [[name] for name in columns]
        drops = shuffle(FittedSplit(main_problem(side), model, settings.seed), alone, metric, settings.shuffles, stage)
        score = metric.as_reported(problem.y_test, model(problem.X_test), problem.test_weights)
        return score, problem.test_skill(model), pd.DataFrame(drops, index=columns)

    training, problem = on_training_rows(study), own_problem(study)
    test_score, test_skill, test = measured(study, run.part(0, 0.5 if training else 1, "Shuffling the test rows"))
    train_score, train_skill, train = np.nan, np.nan, test.iloc[:, :0]
    if training:
        train_score, train_skill, train = measured(training, run.part(0.5, 1, "Shuffling the training rows"))
    guessed = problem.outcome.constant_guess(problem.split.test, len(problem.y_test))
    return Assessment(
        learner_of(settings.fitted), 0, metric, train_score, test_score,
        metric.as_reported(problem.y_test, guessed, problem.test_weights), train_skill, test_skill, train, test,
        pd.Series(dtype=float), (), settling=False,
    )  # fmt: skip


def _one_in(stride: int, outcomes: np.ndarray, evenly: bool) -> slice | np.ndarray:
    """Few rows are taken `evenly` along the outcome, so that they hold each class in its proportion."""
    return np.argsort(outcomes, kind="stable")[stride // 2 :: stride] if evenly else slice(None, None, stride)
