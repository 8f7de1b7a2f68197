"""A halo: many items move together through one general mood, so that a family of them would say nothing."""

import numpy as np
import pandas as pd

from ..running.run import Run
from ..study.prepared import prepared
from ..study.rating_rule import is_rating
from ..study.settings import SPLIT
from ..study.study import Study, result
from .association import association

FEWEST_ITEMS = 6
# The usual association between two items. Above the upper end they are copies, and make a real family.
FAINT, COPIES = 0.3, 0.85
# Among measurements, what the general factor may leave of a pair's association. More shows real families.
LEFT_OVER = 0.12


@result(*SPLIT)
def halo(study: Study, run: Run) -> tuple[str, ...]:
    """The items under a halo, if there is one."""
    if study.settings.guesses == 1:
        return ()
    ready, matrix = prepared(study), association(study, run).matrix
    ordered = [f for f in ready.features_of(ready.data.real_columns) if f.is_ordered and f.kind != "date"]
    ratings = _moving_together(matrix, [f.name for f in ordered if is_rating(f.numbers(ready.main.train[:2000]))])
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
