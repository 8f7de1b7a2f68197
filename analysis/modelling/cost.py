"""How long a study's fits take, and the smaller study that previews a slow one."""

from joblib import cpu_count

from ..study.prepared import REFITS, prepared
from ..study.study import Study
from .learners import learner_of
from .recipe import Recipe

# Cost is rows × columns tried at each split, for 100 of our trees. To fit and shuffle, a core does this much a second.
COST_A_SECOND = 250_000
REDRAW_COST = 25_000
INSTANT_COST = 800_000
PREVIEW_COST = (150_000, 400_000)
FEWEST_PREVIEW_ROWS = 500
FEWEST_PREVIEW_TREES = 20
PROVISIONAL_LEAF = 20


def _cost_per_row(study: Study) -> float:
    ready = prepared(study)
    recipe = Recipe.of(study.settings, ready.outcome, PROVISIONAL_LEAF)
    return recipe.cells_per_row(len(ready.features)) * learner_of(recipe.model).slowness


def preview_of(study: Study) -> Study | None:
    """The same study on a sample of its rows, or None where the whole is quick enough."""
    rows, per_row = prepared(study).sampler.size, _cost_per_row(study)
    if rows * per_row <= INSTANT_COST or rows <= FEWEST_PREVIEW_ROWS:
        return None
    allowed = min(max(rows * per_row / 10, PREVIEW_COST[0]), PREVIEW_COST[1])
    sample = max(FEWEST_PREVIEW_ROWS, int(round(allowed / per_row, -2)))
    trees = study.settings.trees
    if sample * per_row > 2 * allowed:
        trees = min(trees, max(FEWEST_PREVIEW_TREES, int(trees * allowed / (sample * per_row))))
    leaf = study.settings.min_samples_leaf or PROVISIONAL_LEAF
    return study.changed(max_rows=sample, trees=trees, min_samples_leaf=leaf)


def worth_prefetching(study: Study) -> bool:
    """Whether to fit at leaf sizes that nobody has asked for yet."""
    return prepared(study).sampler.size * _cost_per_row(study) <= 6 * INSTANT_COST


def quicker_than_a_redraw(study: Study) -> bool:
    """Whether a fit and all its shuffles take less time than drawing a page does."""
    return prepared(study).sampler.size * _cost_per_row(study) <= REDRAW_COST


def seconds_on_all_rows(study: Study) -> float:
    """A rough forecast for a verdict on this machine, good to a factor of two or so."""
    ready = prepared(study)
    rows = ready.data.available_rows
    # Deeper trees, and rows that no longer fit in the processor's cache.
    deeper = max(1.0, rows / 60_000) ** 0.25
    per_row = _cost_per_row(study) + len(ready.features) / 10
    return REFITS * rows * per_row * deeper / COST_A_SECOND / min(cpu_count(), REFITS)
