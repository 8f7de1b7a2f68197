"""How much of a change between two periods came from each driver's values moving."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...stats.additive import Additive
from ...stats.bands import bands_of
from ...stats.cuts import cut
from ...stats.sample import Sample
from ...stats.standard_error import Error
from ...stats.terms import FINE_LEVELS, Terms
from ...study.feature import LONG_CATEGORY, Feature
from ...study.settings import Family

# A number whose gaps changed by more than this share of the rows has no average to compare.
MOST_GAP_CHANGE = 0.05


class Mix(NamedTuple):
    """In the model's units. `mover` is the driver's column that did most, a confirmed one if that did half."""

    value: float
    error: Error
    mover: str


class Move(NamedTuple):
    """A column's average in each period or, with a `band`, that band's share of the rows."""

    column: str
    band: str | None
    before: float
    after: float


def mixes_of(
    terms: dict[str, Terms], ranked: list[Family], confirmed: Collection[str], is_later: np.ndarray, sample: Sample
) -> tuple[list[Mix], Error]:
    """Oaxaca and Blinder's parts under one model of both periods, with their errors, and the error of the rest."""
    X = np.column_stack([is_later, *(each.fine for each in terms.values())])
    owners = [None, *(name for name, each in terms.items() for _ in range(each.fine.shape[1]))]
    fit = Additive([X], sample)
    shares = [sample.weights * (is_later == side) / sample.weights[is_later == side].sum() for side in (0, 1)]
    moved, slopes, mixes = (shares[1] - shares[0]) @ X, fit.slopes, []
    for driver in ranked:
        own = np.array([owner in driver.columns for owner in owners])
        mix, from_slopes = fit.combined(moved * own)
        effect = X[:, own] @ slopes[own]
        from_rows = shares[1] * (effect - shares[1] @ effect) - shares[0] * (effect - shares[0] @ effect)
        parts = {name: abs(moved * slopes @ [owner == name for owner in owners]) for name in driver.columns}
        mover = max((name in confirmed and part >= abs(mix) / 2, part, name) for name, part in parts.items())[-1]
        mixes.append(Mix(mix, sample.error_of(from_slopes + from_rows), mover))
    return mixes, sample.error_of(fit.combined(np.eye(len(owners))[0])[1])


def _is_amount(feature: Feature, sample: Sample) -> bool:
    """A few values may be codes, and hours go round. A band's share of the rows is true of those too."""
    if feature.kind != "number":
        return False
    values = feature.numbers(sample.rows)
    return len(np.unique(values[~np.isnan(values)])) > LONG_CATEGORY and not bands_of(feature, sample.rows).hours


def move_of(feature: Feature, sample: Sample, is_later: np.ndarray) -> Move:
    sides = np.array([sample.weights * (is_later == side) for side in (0, 1)])
    sides /= sides.sum(axis=1, keepdims=True)
    if _is_amount(feature, sample):
        values = feature.numbers(sample.rows).astype(float)
        known = sides @ ~np.isnan(values)
        if np.ptp(known) <= MOST_GAP_CHANGE:
            return Move(feature.name, None, *(sides @ np.nan_to_num(values) / known).tolist())
    bands = cut(feature, sample.rows, 3, FINE_LEVELS if feature.kind == "category" else LONG_CATEGORY)
    shares = np.array([sides[:, members].sum(axis=1) for members in bands.members]).round(12)
    # Of two that moved alike, the one that grew.
    most = int(np.argmax(np.abs(np.diff(shares)) + 1e-9 * np.diff(shares)))
    return Move(feature.name, bands.labels[most], *shares[most].tolist())
