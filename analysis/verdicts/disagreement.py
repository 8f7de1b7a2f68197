"""Impurity, permutation and drop-column side by side, and why they differ where they do."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..collinearity.association import association
from ..importance.assessment import Assessment
from ..phrases import named
from ..study.dataset import features
from ..study.prepared import main_split
from ..study.settings import RELATED
from ..study.study import Study
from ..text import count

IMPURITY, PERMUTATION, DROP_COLUMN = "Impurity", "Permutation", "Drop-column"
MANY_VALUES = 20
# Shares of each method's strongest column: a gap this wide is worth explaining.
WIDE_GAP = 0.15


def methods_of(assessed: Assessment) -> list[str]:
    return [IMPURITY] * assessed.learner.has_impurity + [PERMUTATION] + [DROP_COLUMN] * assessed.learner.refits


def method_table(assessed: Assessment, columns: list[str], dropped: pd.Series | None) -> pd.DataFrame:
    """Columns × the model's methods. Drop-column joins once known, with gaps where not tried."""
    methods = {IMPURITY: assessed.impurity, PERMUTATION: assessed.test.mean(axis=1), DROP_COLUMN: dropped}
    known = [name for name in methods_of(assessed) if methods[name] is not None]
    return pd.DataFrame({name: methods[name] for name in known}).loc[columns]


def below_probe(table: pd.DataFrame, probes: Sequence[str]) -> pd.DataFrame:
    """True where a real column does no better than the stronger probe."""
    is_probe = table.index.isin(probes)
    return table.le(table[is_probe].max()) & ~is_probe[:, None]


def ranks(table: pd.DataFrame) -> pd.DataFrame:
    """Columns that tie by one method keep the order that the others give them, so a tie makes no two cross."""
    orders = {method: table.sort_values([method, *table.columns.drop(method)], ascending=False) for method in table}
    return pd.DataFrame(
        {method: order.index.get_indexer(table.index) + 1 for method, order in orders.items()}, table.index
    )


def disagreements(study: Study, assessed: Assessment, table: pd.DataFrame) -> pd.DataFrame:
    """One row for each column that the methods rate very differently, with the likely cause."""
    shares = table.clip(lower=0) / table.max().clip(lower=1e-12)
    gaps = (shares.max(axis=1) - shares.min(axis=1)).sort_values(ascending=False, kind="stable")
    at_odds = [
        name for name in gaps.index if gaps[name] >= WIDE_GAP and shares.loc[name].max() >= 2 * shares.loc[name].min()
    ]
    rows = [(named(name), *_cause(study, assessed, name, shares)) for name in at_odds]
    return pd.DataFrame(rows, columns=["column", "cause", "evidence"], dtype=object)


def _cause(study: Study, assessed: Assessment, name: str, everyone: pd.DataFrame) -> tuple[str, str]:
    shares = everyone.loc[name].dropna()
    top, bottom = shares.idxmax(), shares.idxmin()
    seen = f"{top} rates it well above {bottom.lower()}"
    twin, strength = association(study).strongest_outside([name])
    train, test = assessed.train.loc[name].mean(), assessed.test.loc[name].mean()
    [feature] = features(study, (name,))
    distinct = len(np.unique(feature.values[main_split(study).train]))
    inflated = top == IMPURITY and shares[IMPURITY] >= 2 * shares[PERMUTATION]
    memorised = train > 0 and train > 2 * test
    twinned = (
        "a correlated twin",
        f"{seen}. " + named(twin or "") + f" (association {strength:.2f}) can stand in for it.",
    )
    # A twin takes most from drop-column and least from impurity, so it cannot explain a gap the other way.
    as_a_twin_would = top != DROP_COLUMN and bottom != IMPURITY
    if as_a_twin_would and strength >= RELATED and not (inflated and memorised and distinct >= MANY_VALUES):
        return twinned
    if inflated and distinct >= MANY_VALUES:
        also = ", and the forest memorises them" if memorised else ""
        return (
            "many distinct values",
            f"{seen}. Its {count(distinct, 'value')} offer many chance splits{also}.",
        )
    if memorised and top == IMPURITY:
        return "overfitting", f"{seen}. It matters far more on training rows than on test rows."
    if bottom == DROP_COLUMN and strength >= RELATED / 2:
        return twinned
    # Sizes are relative to each method's strongest column, so one rises where a twin sinks the leader.
    leader = everyone[bottom].idxmax()
    if top == DROP_COLUMN and everyone.at[leader, DROP_COLUMN] <= 0.5:
        partner, closeness = association(study).strongest_outside([leader])
        if closeness >= RELATED and partner != name:
            return (
                "the leader has a twin",
                f"{seen}. Dropping {named(leader)} costs little, as {named(partner or '')} steps in, "
                "so this column looks larger beside it.",
            )
    return (
        "no clear cause",
        f"{seen}. One split and one refit leave room for luck; see the Report's intervals.",
    )
