"""Do the tiers hold when other kinds of model divide the credit?"""

from ..modelling.leaf_size import with_leaf_size
from ..modelling.learners import KINDS, learner_of
from ..running.run import Run
from ..study.own_model.with_model import on_the_same_columns
from ..study.settings import VERDICTS
from ..study.study import Study, result
from .tiers import verdicts
from .verdict import Verdicts


@result(*VERDICTS)
def second_opinion(study: Study, run: Run) -> dict[str, Verdicts]:
    """Verdicts by model, the study's own first, all on the same splits."""
    own = learner_of(study.settings.model_in_use)
    opinions = {own.label: verdicts(study, run.part(0, 0.1))}
    study, others = on_the_same_columns(study), [kind for kind in KINDS if kind != own.kind]
    for index, model in enumerate(others):
        other = learner_of(model)
        leaf = with_leaf_size(study, run).settings.min_samples_leaf if own.leaf_from and other.leaf_from else None
        start, step = 0.1 + 0.9 * index / len(others), 0.9 / len(others)
        stage = run.part(start, start + step, f"Refitting: {other.name}")
        opinions[other.label] = verdicts(study.changed(model=model, min_samples_leaf=leaf), stage)
    return opinions
