"""Where a run of averages turns. Only a turn that is both large and beyond chance counts."""

import numpy as np

# A turn must cover this share of the whole range, and this many standard errors.
TURN, TURN_ERRORS = 0.15, 3.0
# One planned comparison, such as first against last, needs fewer.
TREND_ERRORS = 2.0


def differ(values: np.ndarray, errors: np.ndarray, a: int, b: int, by: float = TREND_ERRORS) -> bool:
    return bool(abs(values[a] - values[b]) > by * np.hypot(errors[a], errors[b]))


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
