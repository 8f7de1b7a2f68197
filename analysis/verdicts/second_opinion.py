"""Do the tiers hold under other kinds of model?"""

from ..modelling.alternatives import OTHER_MODELS, RANDOM_FOREST
from ..modelling.leaf_size import with_leaf_size
from ..running.run import Run
from ..study.settings import FAMILIES, FOREST
from ..study.study import Study, result
from .tiers import Verdicts, judge, refits_of, verdicts


@result(*FOREST, *FAMILIES)
def second_opinion(study: Study, run: Run) -> dict[str, Verdicts]:
    """Verdicts by model, the forest first, all on the same splits."""
    opinions = {RANDOM_FOREST: verdicts(study, run.part(0, 0.1))}
    study = with_leaf_size(study, run)
    for index, model in enumerate(OTHER_MODELS):
        stage = run.part(0.1 + 0.3 * index, 0.4 + 0.3 * index, f"Refitting: {model.lower()}")
        opinions[model] = judge(study, refits_of(study, stage, model))
    return opinions
