"""How costly a study's forest is, and the smaller study that previews a costly one."""

from math import log2, sqrt

from ..study.dataset import dataset
from ..study.study import Study
from .forest import max_features

# Cost is rows × columns tried at each split, for 100 trees: about 100,000 a second on two cores.
INSTANT_COST = 160_000
PREVIEW_COST = (30_000, 120_000)
FEWEST_PREVIEW_ROWS = 500
FEWEST_PREVIEW_TREES = 20
PROVISIONAL_LEAF = 20


def cost_per_row(study: Study) -> float:
    data = dataset(study)
    width, tried = len(data.columns), max_features(study.settings, data.outcome)
    columns = {"sqrt": sqrt(width), "log2": log2(width)}[tried] if isinstance(tried, str) else tried * width
    return (columns + 2) * study.settings.trees / 100


def preview_of(study: Study) -> Study | None:
    """The same study on a sample of its rows, or None where the whole is quick enough."""
    rows, per_row = len(dataset(study).rows), cost_per_row(study)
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
    """Whether to fit the whole table at leaf sizes that nobody has asked for yet."""
    return len(dataset(study).rows) * cost_per_row(study) <= 6 * INSTANT_COST or preview_of(study) is None
