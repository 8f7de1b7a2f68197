"""Which columns are associated with which."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...collinearity.association import Association, association
from ...collinearity.families import clustered_order
from ..blocks import UNMEASURED, Block, Grid, Heatmap, Section
from ..briefing import Briefing
from ..wording import chart_footers, leads
from ..wording.abridging import abridged

# A wider matrix takes long to write and cannot be read.
MOST_DRAWN, MOST_IN_SHEET, MOST_PAIRS = 20, 250, 200


def related_columns(briefing: Briefing) -> Section:
    study, own = briefing.study, association(briefing.study)
    related = briefing.names.relabelled(own)
    order = briefing.names.labels(clustered_order(study, own.most_related(MOST_DRAWN)))
    key = "Spearman between numbers, Cramér's V between categories, and the correlation ratio between the two kinds."
    sheet = heatmap_of(related, related.most_related(MOST_IN_SHEET))
    key += " An empty cell could not be measured." * bool(_unmeasured(sheet.matrix))
    pairs = related.pairs(MOST_PAIRS).set_axis(["Column", "Other", "Association", "Measure"], axis=1)
    blocks: list[Block] = [
        *[replace(heatmap_of(related, order), only=("deck", "html"))] * (len(order) > 1),
        replace(sheet, name="Correlations", key=key + _chosen(sheet.labels, related), only=("workbook",)),
        Grid("Pairs", pairs, {"Association": ".2f"}, key=f"The strongest, {MOST_PAIRS} at most.", only=("workbook",)),
    ]
    return Section("Related columns", "", blocks, appendix=True, footer=chart_footers.association_footer(study, own))


def heatmap_of(related: Association, order: Sequence[str]) -> Heatmap:
    matrix, short = related.shown.loc[list(order), list(order)], abridged(order, 26)
    labels = [short.short[name] + " ◇" * (name in related.categories) for name in order]
    key, measure = "Spearman between numbers.", "Spearman"
    if not related.categories.isdisjoint(order):
        key += " ◇ marks a category: Cramér's V with another, the correlation ratio with a number; neither has a sign."
        measure = "Association"
    key += _unmeasured(matrix) + _chosen(order, related) + short.key()
    numbers = matrix.reset_index(names="(column)", allow_duplicates=True)
    title = leads.association_title(related)
    return Heatmap("correlation", title, key, numbers, matrix, labels, measure, related.measure)


def _unmeasured(matrix: pd.DataFrame) -> str:
    said = f" A “{UNMEASURED}” marks a pair that could not be measured: too few rows have both, or share a value."
    return said if matrix.isna().to_numpy().any() else ""


def _chosen(order: Sequence[str], related: Association) -> str:
    return chart_footers.drawn_of(len(order), len(related.matrix), "most related")
