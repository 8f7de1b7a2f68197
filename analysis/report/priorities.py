"""For items on one scale: how much each matters against how well it is rated, and so what to fix first."""

from dataclasses import dataclass
from itertools import permutations
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from ..text import listing, verb, width_of
from ..verdicts.ratings import FEWEST_ITEMS, Ratings
from ..verdicts.tiers import Verdicts
from .curves import Curve
from .names import Names

Side = Literal["right", "left", "above", "below"]
MOST_NAMED = 12
# Of the scale's length. An item that is closer than this to the average is not rated below it.
HAIR = 0.025
# A label's type size, as a share of the plot's width and of its height.
LETTER, LINE = 13 / 720, 18 / 300


class Item(NamedTuple):
    name: str
    rating: float
    share: float
    is_driver: bool
    fix_first: bool


@dataclass(frozen=True)
class Priorities:
    """`items` are strongest first. The averages over them part the chart in four."""

    items: tuple[Item, ...]
    usual_rating: float
    usual_share: float
    poor_rating: float
    axis: str
    key: str

    @property
    def sentence(self) -> str:
        if first := [item.name for item in self.items if item.fix_first]:
            are = verb(first, "matters more than most, yet is", "matter more than most, yet are")
            return f"Fix first: {listing(first, 3)} {are} rated below average"
        return "The items that matter most are rated about average or better"

    @property
    def rating_range(self) -> tuple[float, float]:
        """At least half a step, so that a hair's difference does not look like a gulf."""
        ratings = [self.poor_rating, *(item.rating for item in self.items)]
        spare = max(0.5 - (max(ratings) - min(ratings)), 0) / 2 + 0.15 * (max(ratings) - min(ratings))
        return min(ratings) - spare, max(ratings) + spare

    @property
    def top_share(self) -> float:
        return 1.2 * max(item.share for item in self.items)

    def sides(self) -> list[Side | None]:
        """Where each item's name goes so that none covers another. None where there is no room."""
        return min(map(self._sides_preferring, permutations(get_args(Side))), key=lambda sides: sides.count(None))

    def _sides_preferring(self, order: tuple[Side, ...]) -> list[Side | None]:
        low, high = self.rating_range
        points = [((item.rating - low) / (high - low), item.share / self.top_share) for item in self.items]
        taken, sides = [(x - 0.008, x + 0.008, y - 0.02, y + 0.02) for x, y in points], []
        for item, (x, y) in zip(self.items[:MOST_NAMED], points, strict=False):
            wide = width_of(item.name, LETTER)
            boxes: dict[Side, tuple[float, float, float, float]] = {
                "right": (x + 0.01, x + 0.01 + wide, y - LINE / 2, y + LINE / 2),
                "left": (x - 0.01 - wide, x - 0.01, y - LINE / 2, y + LINE / 2),
                "above": (x - wide / 2, x + wide / 2, y + 0.021, y + 0.021 + LINE),
                "below": (x - wide / 2, x + wide / 2, y - 0.021 - LINE, y - 0.021),
            }
            inside = [side for side in order if (box := boxes[side])[0] >= 0 and box[1] <= 1 and box[2] >= -LINE / 2]
            free = [side for side in inside if not any(_overlap(boxes[side], other) for other in taken)]
            side = next(iter(free or inside * item.fix_first), None)
            taken += [boxes[side]] if side else []
            sides.append(side)
        return sides + [None] * (len(self.items) - len(sides))

    def table(self) -> pd.DataFrame:
        rows = [(item.name, item.rating, item.share, item.fix_first) for item in self.items]
        return pd.DataFrame(rows, columns=["Item", "Average rating", "Share", "Fix first"])


def _overlap(a: tuple[float, ...], b: tuple[float, ...]) -> bool:
    return a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3]


def priorities_of(judged: Verdicts, rated: Ratings, curves: dict[str, Curve], names: Names) -> Priorities | None:
    """A family counts as one item, with the average of its members' ratings."""
    entries = [verdict for verdict in judged.ranking if all(column in rated.averages for column in verdict.columns)]
    rising = {verdict.name: curves[verdict.name].rises for verdict in entries if verdict.name in curves}
    if len(entries) < FEWEST_ITEMS or not rising:
        return None
    # An item that pushes against the others is worded the other way round, so its high ratings are the poor ones.
    usual_way = sum(v.share * (1 if rising[v.name] else -1) for v in entries if v.name in rising) >= 0
    turned = [rising.get(verdict.name, usual_way) != usual_way for verdict in entries]
    means = np.array([np.mean([rated.averages[column] for column in verdict.columns]) for verdict in entries])
    means = np.where(turned, rated.low + rated.high - means, means)
    usual_rating, usual_share = float(means.mean()), float(np.mean([verdict.share for verdict in entries]))
    items, poor = [], usual_rating - HAIR * (rated.high - rated.low)
    for verdict, mean, is_turned in zip(entries, means.tolist(), turned, strict=True):
        is_driver = verdict.tier != "none" and not verdict.stands_in_for
        first = is_driver and verdict.share >= usual_share and mean < poor
        items.append(
            Item(names.short(verdict.name, 40) + " (reversed)" * is_turned, mean, verdict.share, is_driver, first)
        )
    # The shaded corner reaches the average, unless it would then take in an item that is only a hair below.
    poor = min([usual_rating, *(item.rating for item in items if item.share >= usual_share and item.rating >= poor)])
    ends = [f"{end} = {name}" for end, name in zip((rated.low, rated.high), rated.ends, strict=False)]
    axis = f"Average rating ({', '.join(ends) or f'{rated.low} to {rated.high}'})"
    key = "Lines: the average item. Grey: no evidence, or a stand-in. Importance is not cause."
    return Priorities(tuple(items), usual_rating, usual_share, poor, axis, key + names.key(v.name for v in entries))
