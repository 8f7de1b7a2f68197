"""For items on one scale: how much each matters against how well it is rated, and so what to fix first."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...text import listing, percent, verb
from ...verdicts.ratings import FEWEST_ITEMS
from ..blocks import Grid, Measure, Point, Points, Section
from ..briefing import Briefing
from ..claims import Claim
from ..colours import BLUE, GREY, ORANGE

# Of the scale's length. An item that is closer than this to the average is not rated below it.
HAIR = 0.025
KEY = "Lines: the average item. Grey: no evidence, or a stand-in. Importance is not cause."


class Item(NamedTuple):
    name: str
    rating: float
    share: float
    reversed: bool
    fix_first: bool


def fix_first(briefing: Briefing) -> Section | None:
    """A family counts as one item, with the average of its members' ratings."""
    rated, curves, names = briefing.evidence.ratings, briefing.curves_by_driver, briefing.names
    entries = [v for v in briefing.verdicts.ranking if all(column in rated.averages for column in v.columns)]
    rising = {verdict.name: curves[verdict.name].rises for verdict in entries if verdict.name in curves}
    if len(entries) < FEWEST_ITEMS or not rising:
        return None
    # An item that pushes against the others is worded the other way round, so its high ratings are the poor ones.
    usual_way = sum(v.share * (1 if rising[v.name] else -1) for v in entries if v.name in rising) >= 0
    turned = [rising.get(verdict.name, usual_way) != usual_way for verdict in entries]
    means = np.array([np.mean([rated.averages[column] for column in verdict.columns]) for verdict in entries])
    means = np.where(turned, rated.low + rated.high - means, means)
    usual_rating, usual_share = float(means.mean()), float(np.mean([verdict.share for verdict in entries]))
    items, points, poor = [], [], usual_rating - HAIR * (rated.high - rated.low)
    for verdict, mean, is_turned in zip(entries, means.tolist(), turned, strict=True):
        is_driver, share = verdict in briefing.leading, float(verdict.share)
        first = is_driver and share >= usual_share and mean < poor
        items.append(Item(verdict.name, mean, share, is_turned, first))
        name = names.short(verdict.name, 40) + " (reversed)" * is_turned
        hover = f"{name}: rated {mean:.2f}, a share of {percent(share)}"
        points.append(Point(name, mean, share, ORANGE if first else BLUE if is_driver else GREY, hover))
    sentence = "The items that matter most are rated about average or better"
    if urgent := [point.name for point in points if point.colour == ORANGE]:
        are = verb(urgent, "matters more than most, yet is", "matter more than most, yet are")
        sentence = f"Fix first: {listing(urgent, 3)} {are} rated below average"
    # The shaded corner reaches the average, unless it would then take in an item that is only a hair below.
    poor = min([usual_rating, *(item.rating for item in items if item.share >= usual_share and item.rating >= poor)])
    ends = [f"{end} is {name}" for end, name in zip((rated.low, rated.high), rated.ends, strict=False)]
    axis = f"Average rating ({', '.join(ends) or f'{rated.low} to {rated.high}'})"
    # At least half a step, so that a hair's difference does not look like a gulf.
    spare = max(0.5 - np.ptp(means), 0) / 2 + 0.15 * np.ptp(means)
    x = Measure(axis, means.min() - spare, means.max() + spare, usual_rating)
    y = Measure("Share of what is explained", 0, 1.2 * max(item.share for item in items), usual_share, is_percent=True)
    rows = [(point.name, point.x, point.y, point.colour == ORANGE) for point in points]
    table = pd.DataFrame(rows, columns=["Item", "Average rating", "Share", "Fix first"])
    key = KEY + names.key(verdict.name for verdict in entries)
    blocks = [
        Points("what-to-fix-first", sentence, key, table, points, x, y, poor, ("Fix first", "Keep it up")),
        Grid("Ratings", table, {"Average rating": ".2f", "Share": ".1%"}, only=("workbook",)),
    ]
    json = {"sentence": f"{sentence}.", "items": [item._asdict() for item in items]}
    first_items = tuple(item.name for item in items if item.fix_first)
    claim = Claim("fix_first", sentence, first_items, numbers={item.name: item.rating for item in items})
    return Section("What to fix first", "", blocks, {"fix_first": json}, claims=[claim])
