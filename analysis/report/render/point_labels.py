"""Where each point's name goes, so that none covers another."""

from itertools import permutations
from typing import Literal, get_args

from ...text import width_of
from ..blocks import Points

Side = Literal["right", "left", "above", "below"]
MOST_NAMED = 12
# A label's type size, as a share of the plot's width and of its height.
LETTER, LINE = 13 / 720, 18 / 300


def sides_of(figure: Points) -> list[Side | None]:
    """None where there is no room. A point in the shaded corner is named anyway."""
    return min((_sides(figure, order) for order in permutations(get_args(Side))), key=lambda sides: sides.count(None))


def _sides(figure: Points, order: tuple[Side, ...]) -> list[Side | None]:
    across, up = figure.x, figure.y
    places = [((p.x - across.low) / (across.high - across.low), p.y / up.high) for p in figure.points]
    taken, sides = [(x - 0.008, x + 0.008, y - 0.02, y + 0.02) for x, y in places], []
    for point, (x, y) in zip(figure.points[:MOST_NAMED], places, strict=False):
        wide = width_of(point.name, LETTER)
        boxes: dict[Side, tuple[float, float, float, float]] = {
            "right": (x + 0.01, x + 0.01 + wide, y - LINE / 2, y + LINE / 2),
            "left": (x - 0.01 - wide, x - 0.01, y - LINE / 2, y + LINE / 2),
            "above": (x - wide / 2, x + wide / 2, y + 0.021, y + 0.021 + LINE),
            "below": (x - wide / 2, x + wide / 2, y - 0.021 - LINE, y - 0.021),
        }
        inside = [side for side in order if (box := boxes[side])[0] >= 0 and box[1] <= 1 and box[2] >= -LINE / 2]
        free = [side for side in inside if not any(_overlap(boxes[side], other) for other in taken)]
        side = next(iter(free or inside * bool(point.x < figure.shaded and point.y >= up.usual)), None)
        taken += [boxes[side]] if side else []
        sides.append(side)
    return sides + [None] * (len(places) - len(sides))


def _overlap(a: tuple[float, ...], b: tuple[float, ...]) -> bool:
    return a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3]
