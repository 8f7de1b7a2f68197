"""Each family's importance beside that of its members, on the working pages' split."""

import pandas as pd

from ..modelling.fitting import FittedSplit, main_fit, main_problem
from ..running.run import Run
from ..study.dataset import dataset
from ..study.settings import SCORING, Family
from ..study.study import Study, result
from .shuffle import shuffle


@result(*SCORING)
def family_importance(study: Study, run: Run, families: tuple[Family, ...]) -> pd.DataFrame:
    """Each family shuffled as one, then each member alone (`column` is None for the family)."""
    settings, members = study.settings, dict(families)
    keys = [(family.name, column) for family in families for column in (None, *family.columns)]
    groups = [members[name] if column is None else (column,) for name, column in keys]
    fitted = FittedSplit(main_problem(study), main_fit(study, run.part(0, 0.7)).model, settings.seed)
    stage = run.part(0.7, 1, "Shuffling families")
    values = shuffle(fitted, groups, dataset(study).metric(settings), settings.shuffles, stage)
    return pd.DataFrame(keys, columns=["family", "column"], dtype=object).assign(importance=values.mean(axis=1))
