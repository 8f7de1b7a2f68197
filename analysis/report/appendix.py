"""What the exports add for a reviewer, under the names that the report uses."""

from ..collinearity.association import Association, association
from ..collinearity.families import clustered_order
from ..importance.assessment import Assessment, assessment
from ..modelling.leaf_size import with_leaf_size
from ..running.run import QUIET
from .briefing import Briefing
from .relabelling import Relabelling

HEATMAP_COLUMNS = 20


def train_and_test(briefing: Briefing) -> Assessment:
    return Relabelling(briefing.study).assessment(assessment(with_leaf_size(briefing.study, QUIET)))


def heatmap(briefing: Briefing) -> tuple[Association, list[str]]:
    """The associations, and the order of the columns that are worth drawing."""
    related, shown = association(briefing.study), Relabelling(briefing.study)
    order = clustered_order(briefing.study, related.most_related(HEATMAP_COLUMNS))
    return shown.association(related), shown.names(order)
