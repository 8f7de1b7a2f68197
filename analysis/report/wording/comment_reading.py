"""The sentence on a column of comments: its clearest phrases each way, against all the rows."""

from typing import TYPE_CHECKING

import numpy as np

from ...study.feature import GAP
from ...text import capital
from ..claims import Band, Claim
from .readings import Reading

if TYPE_CHECKING:
    from .curves import Curve

MOST_QUOTED = 3


def phrases_reading(curve: "Curve") -> Reading:
    assert curve.ways is not None
    overall = f"{curve.written(curve.overall)} overall"
    telling = np.flatnonzero(curve.ways * (curve.observed - curve.overall) > 0)
    if not len(telling):
        gist = f"differs clearly with no single phrase in {curve.column}"
        claim = Claim("no_phrase", f"{capital(curve.outcome)} {gist}: {overall}", (curve.name,))
        return Reading(claim, gist, "no single phrase")
    # By how much of the outcome's spread each accounts for, so that no rare extreme leads.
    sizes = curve.weight * (curve.observed - curve.overall) ** 2
    first, *rest = sorted(telling.tolist(), key=lambda band: -sizes[band])
    against = [band for band in rest if curve.ways[band] != curve.ways[first]][:1]
    along = [first, *(band for band in rest if curve.ways[band] == curve.ways[first])][: MOST_QUOTED - len(against)]

    def way(band: int) -> str:
        return "higher" if curve.observed[band] > curve.overall else "lower"

    def said(band: int) -> str:
        return "nothing" if curve.own_labels[band] == GAP else f"“{curve.labels[band]}”"

    def listed(bands: list[int]) -> str:
        return " or ".join(f"{said(band)} ({curve.written(curve.observed[band])})" for band in bands)

    start = f"is {way(first)} where {curve.column} says"
    link = "where it says" if any(curve.own_labels[band] == GAP for band in against) else "with"
    other_way = "".join(f", and {way(band)} {link} {listed([band])}" for band in against)
    text = f"{capital(curve.outcome)} {start} {listed(along)}{other_way}, against {overall}"
    bands = tuple(Band(curve.name, curve.own_labels[band]) for band in (*along, *against))
    numbers = {curve.own_labels[band]: float(curve.observed[band]) for band in (*along, *against)}
    claim = Claim("phrases", text, (curve.name,), bands, numbers)
    return Reading(claim, f"{start} {said(first)}", f"{way(first)} with {said(first)}")
