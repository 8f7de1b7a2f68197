"""How much of a change between two periods came from each driver's values moving."""

from typing import NamedTuple

import numpy as np

from ..stats.additive import Additive
from ..stats.cuts import cut
from ..stats.sample import Sample
from ..stats.terms import FINE_LEVELS, Terms
from ..study.feature import Feature
from ..study.settings import Family

# A number whose gaps changed by more than this share of the rows has no average to compare.
MOST_GAP_CHANGE = 0.05


class Mix(NamedTuple):
    """In the model's units. `mover` is the driver's column that did most."""

    value: float
    error: float
    mover: str


class Move(NamedTuple):
    """A column's average in each period or, with a `band`, that band's share of the rows."""

    column: str
    band: str | None
    before: float
    after: float


def mixes_of(
    terms: dict[str, Terms], ranked: list[Family], is_later: np.ndarray, sample: Sample
) -> tuple[list[Mix], float]:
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
        mixes.append(Mix(mix, sample.error_of(from_slopes + from_rows), max(parts, key=parts.__getitem__)))
    return mixes, sample.error_of(fit.combined(np.eye(len(owners))[0])[1])


def move_of(feature: Feature, sample: Sample, is_later: np.ndarray) -> Move:
    sides = np.array([sample.weights * (is_later == side) for side in (0, 1)])
    sides /= sides.sum(axis=1, keepdims=True)
    if feature.kind == "number":
        values = feature.numbers(sample.rows).astype(float)
        known = sides @ ~np.isnan(values)
        if np.ptp(known) <= MOST_GAP_CHANGE:
            return Move(feature.name, None, *(sides @ np.nan_to_num(values) / known).tolist())
    bands = cut(feature, sample.rows, 3, FINE_LEVELS if feature.kind == "category" else 3)
    shares = np.array([sides[:, members].sum(axis=1) for members in bands.members])
    # Of two that moved alike, the one that grew.
    most = int(np.argmax(np.abs(np.diff(shares)) + 1e-9 * np.diff(shares)))
    return Move(feature.name, bands.labels[most], *shares[most].tolist())
