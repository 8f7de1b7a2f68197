"""The study's own forest, fitted on its training rows."""

from typing import Any

from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.settings import FOREST
from ..study.splits import main_split
from ..study.study import Study, result
from .forest import Problem, grow_forest


def main_problem(study: Study) -> Problem:
    return Problem.of(features(study), dataset(study).outcome, main_split(study))


@result(*FOREST, "balance_classes")
def main_forest(study: Study, run: Run) -> Any:
    return grow_forest(main_problem(study), study.settings, run)
