"""What the exports add for a reviewer, under the names that the report uses."""

from collections import Counter
from dataclasses import replace

from ..collinearity.association import Association, association
from ..collinearity.families import clustered_order
from ..importance.assessment import Assessment, assessment
from ..modelling.leaf_size import with_leaf_size
from ..running.run import QUIET
from .briefing import Briefing

HEATMAP_COLUMNS = 20


def train_and_test(briefing: Briefing) -> Assessment:
    assessed = assessment(with_leaf_size(briefing.study, QUIET))
    names = _distinct(briefing, list(assessed.test.index))
    sides = {side: getattr(assessed, side).rename(index=names) for side in ("train", "test", "impurity")}
    return replace(assessed, probes=tuple(names[name] for name in assessed.probes), **sides)


def heatmap(briefing: Briefing) -> tuple[Association, list[str]]:
    """The associations, and the order of the columns that are worth drawing."""
    related = association(briefing.study)
    names = _distinct(briefing, list(related.matrix.index))
    order = clustered_order(briefing.study, related.most_related(HEATMAP_COLUMNS))
    matrix, categories = (
        related.matrix.rename(index=names, columns=names),
        frozenset(names[n] for n in related.categories),
    )
    return replace(related, matrix=matrix, categories=categories), [names[name] for name in order]


def _distinct(briefing: Briefing, columns: list[str]) -> dict[str, str]:
    """Two columns may have one display name, and a table's index may not."""
    uses = Counter(map(briefing.name, columns))
    return {name: briefing.name(name) + f" ({name})" * (uses[briefing.name(name)] > 1) for name in columns}
