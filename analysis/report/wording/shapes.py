"""Where a run of averages turns. Only a turn that is both large and beyond chance counts."""

import numpy as np

# A turn must cover this share of the whole range, and this many standard errors.
TURN, TURN_ERRORS = 0.15, 3.0
# Little happens in a stretch that spans under this share of the whole move. It is level under half of that.
LEVEL = 0.2
# One planned comparison, such as first against last, needs fewer.
TREND_ERRORS = 2.0


def differ(values: np.ndarray, errors: np.ndarray, a: int, b: int, by: float = TREND_ERRORS) -> bool:
    return bool(abs(values[a] - values[b]) > by * np.hypot(errors[a], errors[b]))


def level_run(places: np.ndarray, values: np.ndarray, errors: np.ndarray, *, flat: bool = False) -> int:
    """How many of the first values move little, if they are half of all. Else 0.

    A straight line over the `places` would clearly move twice as far. In a `flat` run, the move is slight or chance.
    """
    move, spans = abs(values[-1] - values[0]), np.maximum.accumulate(values) - np.minimum.accumulate(values)
    apart, luck = abs(values - values[0]), TREND_ERRORS * np.hypot(errors, errors[0])
    most = np.clip(luck, LEVEL * move / 2, LEVEL * move) if flat else LEVEL * move
    end = int(np.flatnonzero((apart <= most) & (spans <= np.clip(luck, LEVEL * move, move / 2)))[-1])
    straight = move * (places[end] / 2 - places[0] / 2) / (places[-1] / 2 - places[0] / 2)
    moved = (values[end] - values[0]) * np.sign(values[-1] - values[0])
    is_bent = straight - moved > max(TURN_ERRORS * errors[end], straight / 2)
    return end + 1 if is_bent and 5 <= len(values) <= 2 * (end + 1) else 0


def turning_points(values: np.ndarray, errors: np.ndarray) -> list[int]:
    """Positions of lows and highs, by turns. Two mean a plain rise or fall, and none a flat run."""
    least = TURN * np.ptp(values)

    def real(a: int, b: int) -> bool:
        return abs(values[a] - values[b]) > least and differ(values, errors, a, b, TURN_ERRORS)

    points: list[int] = []
    for at in range(1, len(values)):
        if not points:
            if starts := [start for start in range(at) if real(start, at)]:
                points = [max(starts, key=lambda start: abs(values[start] - values[at])), at]
        elif (values[at] > values[points[-1]]) == (values[points[-1]] > values[points[-2]]):
            points[-1] = at
        elif real(points[-1], at):
            points.append(at)
    last = len(values) - 1
    return points or ([0, last] if differ(values, errors, 0, last) else [])
