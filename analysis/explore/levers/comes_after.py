"""Columns that seem to come after a lever. The rows cannot prove that, so the user is asked."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ...stats.sample import Sample
from ...study.feature import MIN_LEVEL_ROWS, Feature
from ...study.guessing.name_words import words_of

# It settles the outcome as a visit settles a sale; it is made from the outcome; it follows the lever; it is made from
# the lever, as a charge is from the minutes; its name says so.
Sign = Literal["settles", "outcome", "follows", "lever", "name"]
LATER_WORDS = {"after", "afterwards", "post", "later", "subsequent", "followup"}
CHANCE, FEWEST_ROWS, MOST_ROWS = 1e-6, 30, 20_000
SAME_ORDER = 0.95


def seeming_after(
    columns: Sequence[Feature], lever: Feature, sample: Sample, places: np.ndarray, reference: int
) -> dict[str, Sign]:
    """`places` has the lever's level for each of the sample's rows."""
    some = sample.some(MOST_ROWS)
    rows, y, places = sample.rows[some], sample.y[some], places[some]
    outcomes, found = np.unique(y, return_inverse=True)[1], dict[str, Sign]()
    doses = np.unique(lever.values[rows], return_inverse=True)[1]
    for feature in columns:
        codes = np.unique(feature.values[rows], return_inverse=True)[1]
        usual = codes == np.bincount(codes).argmax()
        if _is_fixed(outcomes, usual) or _is_fixed(outcomes, ~usual):
            found[feature.name] = "settles"
        elif feature.is_ordered and _in_same_order(codes, outcomes):
            found[feature.name] = "outcome"
        elif _is_fixed(codes, places == reference):
            found[feature.name] = "follows"
        elif (lever.is_ordered and _in_same_order(codes, doses)) if feature.is_ordered else _settles(codes, places):
            found[feature.name] = "lever"
        elif LATER_WORDS & set(words_of(feature.name)):
            found[feature.name] = "name"
    return found


def _in_same_order(codes: np.ndarray, others: np.ndarray) -> bool:
    return bool(np.ptp(codes) and np.ptp(others) and abs(np.corrcoef(codes, others)[0, 1]) > SAME_ORDER)


def _settles(codes: np.ndarray, places: np.ndarray) -> bool:
    """Whether each value has only one level of the lever, and rows enough to make that no coincidence."""
    pairs = np.unique(codes * (int(places.max()) + 1) + places)
    return bool(len(pairs) == codes.max() + 1 <= len(codes) / MIN_LEVEL_ROWS)


def _is_fixed(codes: np.ndarray, chosen: np.ndarray) -> bool:
    """Whether the chosen rows all have one value, where the others' values make that no coincidence."""
    inside, outside = codes[chosen], codes[~chosen]
    if min(len(inside), len(outside)) < FEWEST_ROWS or np.ptp(inside):
        return False
    share = (codes == inside[0]).mean()
    return bool(share ** len(inside) < CHANCE)
