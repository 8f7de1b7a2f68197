"""A halo: many items move together through one general mood, so that a family of them would say nothing."""

import numpy as np
import pandas as pd

from ..running.run import Run
from ..study.dataset import features
from ..study.feature import Feature
from ..study.guessing.rating_rule import is_rating, looks_counted
from ..study.prepared import main_split
from ..study.settings import SPLIT
from ..study.study import Study, result
from .association import association, association_rows

FEWEST_ITEMS = 6
MOST_ROWS = 2000
# The rest of an item's answers may be a code for "no answer".
ON_SCALE = 0.8
# The usual association between two items. Above the upper end they are copies, and make a real family.
FAINT, COPIES = 0.3, 0.85
# Among measurements, what the general factor may leave of a pair's association. More shows real families.
LEFT_OVER = 0.12


@result(*SPLIT)
def halo(study: Study, run: Run) -> tuple[str, ...]:
    """The items under a halo, if there is one."""
    methods = study.settings.methods
    if not methods.halo:
        return ()
    matrix = association(study, run).matrix
    rows = (association_rows(study) if methods.seedless_families else main_split(study).train)[:MOST_ROWS]
    ordered = [f for f in features(study, matrix.index) if f.is_ordered and f.kind != "date"]
    ratings = _moving_together(matrix, [f.name for f in ordered if is_rating(f.numbers(rows))])
    if methods.halo_in_surveys_only:
        return tuple(ratings.index) if _is_a_survey(features(study, ratings.index), rows) else ()
    if len(ratings):
        return tuple(ratings.index)
    measurements = _moving_together(matrix, [f.name for f in ordered])
    if len(measurements) < len(matrix) / 2:
        return ()
    left_over = np.abs(measurements.to_numpy() - _through_factor(measurements.to_numpy()))
    return tuple(measurements.index) if np.quantile(_pairs(left_over), 0.9) <= LEFT_OVER else ()


def beyond_halo(strength: np.ndarray) -> np.ndarray:
    """The items' partial associations, given the general factor."""
    common = _through_factor(strength)
    spare = 1 - np.diag(common)
    return np.clip((strength - common) / np.sqrt(np.outer(spare, spare)), 0, strength)


def _is_a_survey(items: list[Feature], rows: np.ndarray) -> bool:
    """Whether enough of the items are rated on one scale. Counts, such as months overdue, are not."""
    answers = [pd.Series(item.numbers(rows)).value_counts(normalize=True).sort_index() for item in items]
    # Ratings pile up at 1 too, where that is the best answer. Only a count starts from nothing.
    rated = [a for a in answers if a.index[0] > 0 or not looks_counted(a.index.to_numpy(), a.to_numpy())]
    scales = {tuple(shares.index) for shares in rated}
    return any(sum(_is_on(scale, shares) for shares in rated) >= FEWEST_ITEMS for scale in scales)


def _is_on(scale: tuple[float, ...], shares: pd.Series) -> bool:
    used = shares[shares.index.isin(scale)]
    return bool(used.sum() >= ON_SCALE and len(used) > 2 / 3 * len(scale))


def _moving_together(matrix: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The associations among those of `names` that move with most of the others. Empty if they are few, or copies."""
    strength = matrix.loc[names, names].abs()
    # Spares a wide table of unrelated columns the loop.
    related = (strength >= FAINT).sum() > FEWEST_ITEMS // 2
    strength = strength.loc[related, related]
    while len(strength) >= FEWEST_ITEMS:
        usual = pd.Series(np.nanmedian(strength.mask(np.eye(len(strength), dtype=bool)), axis=0), strength.index)
        if usual.min() >= FAINT:
            return strength if usual.median() <= COPIES else strength.iloc[:0, :0]
        kept = usual.index[usual > min(usual.quantile(0.1), FAINT - 1e-9)]
        strength = strength.loc[kept, kept]
    return strength.iloc[:0, :0]


def _through_factor(strength: np.ndarray) -> np.ndarray:
    """The associations that one general factor would give. Medians keep a few close pairs from counting."""
    others = np.where(np.eye(len(strength), dtype=bool), np.nan, strength)
    usual = np.nanmedian(others, axis=0)
    loadings = np.minimum(usual / np.sqrt(np.median(usual)), 0.97)
    return np.outer(loadings, loadings)


def _pairs(matrix: np.ndarray) -> np.ndarray:
    return matrix[np.triu_indices(len(matrix), 1)]
