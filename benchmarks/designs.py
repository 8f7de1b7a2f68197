"""Tables with a planted truth, each in sizes and shapes that vary with the seed.

A column's name says what it is: real_* clearly drives y, weak_* barely does, noise_* does nothing, and follower_* does
nothing but follow a real driver.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

Planted = tuple[pd.DataFrame, dict[str, Any]]
Random = np.random.Generator


def normal(random: Random, rows: int, noise: int = 5) -> pd.DataFrame:
    names = ["real_a", "real_b", "real_c", *(f"noise_{index}" for index in range(noise))]
    return pd.DataFrame(random.normal(size=(rows, len(names))), columns=names)


def wandering(random: Random, rows: int, memory: float) -> np.ndarray:
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=rows + 300))[300:]


def weighted(frame: pd.DataFrame, *weights: float) -> pd.Series:
    return frame[["real_a", "real_b", "real_c"]] @ np.array(weights)


def coin(random: Random, log_odds: pd.Series) -> pd.Series:
    return 1 / (1 + np.exp(-log_odds)) > random.random(len(log_odds))


def linear(random: Random) -> Planted:
    frame = normal(random, 1000)
    return frame.assign(y=weighted(frame, 1, 0.6, 0.35) + random.normal(size=1000)), {}


def interacting(random: Random) -> Planted:
    frame = normal(random, 1000)
    return frame.assign(y=frame["real_a"] * frame["real_b"] + 0.5 * frame["real_c"] + random.normal(size=1000)), {}


def correlated(random: Random) -> Planted:
    frame = normal(random, 1000)
    frame["twin_of_a"] = frame["real_a"] + 0.4 * random.normal(size=1000)
    frame["noise_1"] = frame["noise_0"] + 0.4 * random.normal(size=1000)
    return frame.assign(y=coin(random, weighted(frame, 1.5, 1, 0.7))), {}


def many_levels(random: Random) -> Planted:
    frame = normal(random, 1000)
    frame[["real_a", "real_b", "real_c"]] = np.sign(frame[["real_a", "real_b", "real_c"]])
    for name, levels in (("noise_0", 20), ("noise_1", 50), ("noise_2", 80)):
        frame[name] = pd.Categorical(random.integers(levels, size=1000))
    return frame.assign(y=coin(random, weighted(frame, 1.2, 0.8, 0.6))), {}


def rare_outcome(random: Random) -> Planted:
    frame = normal(random, 3000)
    return frame.assign(y=coin(random, weighted(frame, 1.5, 1.1, 0.8) - 4.6)), {}


def repeated_entities(random: Random) -> Planted:
    frame, who = normal(random, 1000), np.repeat(np.arange(100), 10)
    for name in ("noise_0", "noise_1", "noise_2"):
        frame[name] = random.normal(size=100)[who]
    y = weighted(frame, 1.2, 0.8, 0.5) + 0.7 * random.normal(size=100)[who] + 0.7 * random.normal(size=1000)
    return frame.assign(who=who, y=y), {"group_by": "who"}


def ordered_in_time(random: Random) -> Planted:
    frame = normal(random, 1000).assign(**{n: wandering(random, 1000, 0.9) for n in ("real_a", "noise_0", "noise_1")})
    y = weighted(frame, 1.2, 0.8, 0.5) + 0.7 * wandering(random, 1000, 0.9) + 0.7 * random.normal(size=1000)
    return frame.assign(day=np.arange(1000), y=y), {"time_by": "day"}


def slow_noise(random: Random) -> Planted:
    days, memory, shops = random.choice([730, 1100]), random.choice([0.95, 0.97]), random.choice([1, 1, 2])
    day = np.arange(days)
    frame = pd.DataFrame({f"noise_{index}": wandering(random, days, memory) for index in range(4)})
    frame = frame.assign(
        day=day, real_a=np.sin(day * 2 * np.pi / 365) + random.normal(0, 0.5, days), real_b=day % 7 > 4
    )
    frame["y"] = frame["real_a"] + 1.2 * frame["real_b"] + 0.8 * wandering(random, days, memory)
    frame = pd.concat([frame] * shops, ignore_index=True)
    return frame.assign(y=frame["y"] + random.normal(0, 0.4, len(frame))), {"time_by": "day"}


def date_in_parts(random: Random) -> Planted:
    rows = random.choice([1500, 2400])
    time, frame = pd.date_range("2024-11-15", periods=rows, freq="h"), normal(random, rows, 2)
    frame["noise_0"] = wandering(random, rows, 0.98)
    y = 1.5 * wandering(random, rows, random.choice([0.96, 0.98])) + weighted(frame, 1, -0.8, 0.6)
    parts = {"year": time.year, "month": time.month, "day": time.day, "noise_hour": time.hour}
    return frame.assign(**parts, y=y), {"time_by": "year + month + day + noise_hour"}


def halo(random: Random, mood: tuple[float, float] = (0.45, 0.6)) -> Planted:
    rows, items, steps = random.choice([600, 900, 1500]), random.choice([12, 20, 26]), random.choice([5, 7])
    share = random.uniform(*mood)
    felt = np.sqrt(share) * random.normal(size=(rows, 1)) + np.sqrt(1 - share) * random.normal(size=(rows, items))
    names = ["real_a", "real_b", "real_c", "weak_a", "weak_b", *(f"noise_{index}" for index in range(items - 5))]
    frame = pd.DataFrame(np.clip(np.round(steps * (0.66 + felt / 5)), 1, steps), columns=names)
    score = (frame.iloc[:, :5] * 5 / steps - 3.3) @ [0.3, 0.24, 0.18, 0.12, 0.08] + random.normal(0, 0.6, rows)
    return frame.assign(y=np.clip(np.round(6.5 + 2 * score), 1, 10)), {}


def tight_halo(random: Random) -> Planted:
    return halo(random, (0.68, 0.74))


def postcodes(random: Random) -> Planted:
    rows, levels = [(1500, 60), (3000, 200), (3000, 400)][random.integers(3)]
    frame, area = normal(random, rows, 3), random.integers(levels, size=rows)
    frame["real_a"] = random.normal(size=levels)[area]
    y = weighted(frame, 1, 0.7, -0.4) + random.normal(0, 0.6, rows)
    agents = {f"noise_{index}": pd.Categorical(random.integers(levels, size=rows)) for index in range(2)}
    return frame.assign(real_a=pd.Categorical(area), **agents, y=y > 0 if random.random() < 0.3 else y), {}


def stand_in(random: Random) -> Planted:
    rows, closeness = random.choice([800, 1500, 2500]), random.uniform(0.4, 0.57)
    frame = normal(random, rows, 2)
    follower, relative = (
        closeness * frame["real_a"] + np.sqrt(1 - closeness**2) * random.normal(size=rows) for _ in "ab"
    )
    shaped = [follower, np.exp(follower), np.round(follower), pd.cut(follower, [-9, -0.5, 0.5, 9]).astype(str)]
    # A real driver that is just as close to the first must not be taken for a stand-in.
    frame = frame.assign(follower_a=shaped[random.integers(4)], real_c=relative)
    signal = weighted(frame, 1.8, 0.8, 0.9)
    return frame.assign(y=coin(random, signal) if random.random() < 0.5 else signal + random.normal(0, 1.8, rows)), {}


def weak_relative(random: Random) -> Planted:
    """The hardest case for telling a driver from a stand-in."""
    rows, closeness = random.choice([800, 1500, 2500]), random.uniform(0.4, 0.57)
    frame = normal(random, rows, 2)
    frame["real_c"] = closeness * frame["real_a"] + np.sqrt(1 - closeness**2) * random.normal(size=rows)
    signal = weighted(frame, 1.8, 0.8, random.uniform(0.2, 0.5))
    return frame.assign(y=coin(random, signal) if random.random() < 0.5 else signal + random.normal(0, 1.8, rows)), {}


def skewed_claims(random: Random) -> Planted:
    rows = random.choice([1200, 2000])
    frame = normal(random, rows, 4)
    claim = np.exp(6 + weighted(frame, 0.9, 0.6, -0.45) + random.normal(0, random.uniform(1, 1.6), rows))
    return frame.assign(y=claim.where(claim > random.choice([0, 40]), 0).round(2)), {}


def large_offset(random: Random) -> Planted:
    frame, _ = linear(random)
    return frame.assign(y=frame["y"] + 10.0 ** random.integers(8, 13)), {}


def opposite_segments(random: Random) -> Planted:
    rows = random.choice([1000, 2000])
    frame, north = normal(random, rows, 3), random.random(rows) < random.uniform(0.35, 0.5)
    y = np.where(north, 2, -1) * frame["real_a"] + weighted(frame, 0, 1, 0.6) + random.normal(size=rows)
    return frame.assign(real_region=np.where(north, "north", "south"), y=y), {}


def weighted_sample(random: Random) -> Planted:
    rows, oversampled = random.choice([1500, 2400]), random.uniform(0.65, 0.8)
    frame, young = normal(random, rows, 4), random.random(rows) < oversampled
    y = np.where(young, frame["real_a"], frame["real_b"]) + 0.5 * frame["real_c"] + random.normal(0, 0.5, rows)
    weight = np.where(young, 0.2 / oversampled, 0.8 / (1 - oversampled))
    return frame.assign(real_age=young, weight=weight, y=y), {"weight_by": "weight"}


def steep_effect(random: Random) -> Planted:
    rows = random.choice([1500, 4000])
    frame = normal(random, rows, random.choice([8, 15])).drop(columns=["real_b", "real_c"])
    late = random.choice(4, rows, p=[0.75, 0.13, 0.09, 0.03])
    return frame.assign(real_a=late, y=random.random(rows) < np.array([0.1, 0.35, 0.7, 0.7])[late]), {}


def policies(random: Random) -> Planted:
    rows = random.choice([3000, 8000])
    frame = normal(random, rows, 4)
    years = random.gamma(2, 0.5 * np.exp(0.6 * frame["noise_0"] - 0.3 * frame["real_b"]))
    y = random.poisson(random.uniform(0.06, 0.3) * years * np.exp(weighted(frame, 0.6, 0.45, -0.35)))
    # Half of the tables have the claims' cost.
    y = random.gamma(y * 2, 400).round(2) if random.random() < 0.5 else y
    return frame.assign(years=years, y=y), {"exposure": "years"}


def subscriptions(random: Random) -> Planted:
    """Each is watched from its start until today, and some are lost sooner."""
    rows = random.choice([1500, 4000])
    frame = normal(random, rows, 4)
    frame["noise_start"] = random.integers(0, 1460, rows)
    frame["noise_app"] = random.random(rows) < 0.2 + 0.6 * frame["noise_start"] / 1460
    lasts = random.exponential(900 / np.exp(weighted(frame, 0.8, 0.55, -0.4)))
    lost = random.exponential(1500 / np.exp(0.7 * frame["noise_0"] + 0.4 * frame["real_b"]))
    watch = np.minimum(1461 - frame["noise_start"], lost)
    frame = frame.assign(days=np.ceil(np.minimum(lasts, watch)), y=lasts <= watch)
    # In half of the tables, only the app tells of a late start.
    return frame.drop(columns=["noise_start"] * random.integers(2)), {"duration": "days"}


def two_hundred_noise_columns(random: Random) -> Planted:
    rows = random.choice([600, 1000])
    frame = normal(random, rows, 200)
    signal = weighted(frame, 1.5, 1.2, 1)
    return frame.assign(y=coin(random, signal) if random.random() < 0.5 else signal + random.normal(0, 1.5, rows)), {}


DESIGNS = {
    design.__name__: design
    for design in (
        linear, interacting, correlated, many_levels, rare_outcome, repeated_entities, ordered_in_time, slow_noise,
        date_in_parts, halo, tight_halo, postcodes, stand_in, weak_relative, skewed_claims, large_offset,
        opposite_segments, weighted_sample, steep_effect, policies, subscriptions, two_hundred_noise_columns,
    )
}  # fmt: skip
