"""Known outcomes, planted on the columns of real tables."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

Random = np.random.Generator
# The file, its separator, and the columns that are an ID or its own outcome.
TABLES = {
    "telco": ("telco_churn.csv", ",", ["customerID", "Churn"]),
    "ames": ("ames_kaggle_train.csv", ",", ["Id", "SalePrice"]),
    "staff": ("hr_attrition.csv", ",", ["EmployeeNumber", "Attrition"]),
    "wine": ("winequality-red.csv", ";", ["quality"]),
    "bank": ("bank.csv", ";", ["y"]),
    "bikes": ("bike_hour.csv", ",", ["instant", "dteday", "casual", "registered", "cnt"]),
}
ROWS, HORIZON = 2000, 12
# The table with its time at risk, the target, and the settings.
AtRisk = tuple[pd.DataFrame, np.ndarray, dict[str, Any]]


class Planted(NamedTuple):
    """`expected` gives each row's expected outcome from the four drivers' effects, which are rows × drivers."""

    frame: pd.DataFrame
    drivers: list[str]
    settings: dict[str, Any]
    effects: np.ndarray
    expected: Callable[[np.ndarray], np.ndarray]


@cache
def columns_of(folder: Path, table: str) -> pd.DataFrame:
    name, separator, dropped = TABLES[table]
    return pd.read_csv(folder / name, sep=separator, na_values=[" "]).drop(columns=dropped).drop_duplicates()


def scaled(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def effect_of(column: pd.Series, random: Random) -> np.ndarray:
    """A slope, a step or a valley for a number, and a value for each level of a category."""
    if column.dtype.kind not in "if":
        codes, levels = pd.factorize(column.fillna("gap"))
        return scaled(random.normal(size=len(levels))[codes])
    rank = column.rank(pct=True).fillna(0.5).to_numpy()
    shapes = [rank, (rank > np.median(rank)) * 1.0, np.abs(rank - 0.5)]
    shape = shapes[random.integers(3) if column.nunique() > 6 else 0]
    return scaled(shape if np.ptp(shape) else rank)


def signal(effects: np.ndarray) -> np.ndarray:
    return effects @ [1, 0.8, 0.6, 0.5] + 0.5 * effects[:, 0] * effects[:, 1]


# Each kind's expected outcome, and the spread of the noise around it. None draws two classes.
KINDS: dict[str, tuple[Callable[[np.ndarray], np.ndarray], float | None]] = {
    "number": (signal, 1.6),
    "classes": (lambda effects: expit(1.5 * signal(effects) - 1.3), None),
    "weak": (lambda effects: effects @ [0.2, 0.17, 0.15, 0.13], 1.0),
    "rare": (lambda effects: expit(effects @ [1, 0.9, 0.8, 0.7] - 4), None),
    "skewed": (lambda effects: np.exp(0.4 * signal(effects)), 1.0),
    "multiplicative": (lambda effects: np.prod(1 + 0.3 * np.tanh(effects), axis=1), 0.3),
    "interaction": (lambda effects: effects[:, 0] * effects[:, 1] + 0.5 * effects[:, 2:].sum(axis=1), 1.2),
    "weighted": (signal, 1.3),
    "grouped": (signal, 1.3),
    "in time": (signal, 1.3),
    "exposure": (lambda effects: 0.4 * np.exp(2.4 * np.tanh(signal(effects) / 4)), None),
    "duration": (lambda effects: -np.expm1(-0.3 * np.exp(signal(effects))), None),
    "shuffled": (lambda effects: np.zeros(len(effects)), 1.0),
}


def exposed(frame: pd.DataFrame, rate: np.ndarray, length: np.ndarray, random: Random) -> AtRisk:
    years = length * random.gamma(2, 1, len(frame))
    # Rows also differ in ways that no column shows.
    claims = random.poisson(rate * years * random.gamma(5, 1 / 5, len(frame)))
    return frame.assign(years=years), claims, {"exposure": "years"}


def watched(frame: pd.DataFrame, chance: np.ndarray, length: np.ndarray, random: Random) -> AtRisk:
    """`chance` is that of the event within the horizon. The risk rises or falls with time."""
    lasts = HORIZON * (random.exponential(size=len(frame)) / -np.log1p(-chance * (1 - 1e-12))) ** random.uniform(
        0.7, 1.4
    )
    watch = 2 * HORIZON * length * random.weibull(random.uniform(1, 2), len(frame))
    months = np.minimum(lasts, watch).round(1)
    return frame.assign(months=months), (lasts <= watch) * 1, {"duration": "months", "horizon": HORIZON}


def planted(columns: pd.DataFrame, kind: str, seed: int) -> Planted:
    random = np.random.default_rng([seed, *kind.encode()])
    frame = columns.sample(min(ROWS, len(columns)), random_state=seed).reset_index(drop=True)
    varied = [name for name in frame if frame[name].value_counts(normalize=True, dropna=False).iloc[0] < 0.8]
    drivers, n, settings = [str(name) for name in random.choice(varied, 4, replace=False)], len(frame), {}
    if kind in ("grouped", "in time"):
        # So that some columns differ between groups, or drift, along with the luck that those share.
        frame = frame.sort_values(list(random.choice(varied, 2, replace=False)), ignore_index=True)
    effects = np.column_stack([effect_of(frame[name], random) for name in drivers])
    expected, spread = KINDS[kind]
    mean, luck = expected(effects), random.normal(size=n)
    if kind == "weighted":
        frame["weight"] = np.exp(0.4 * effect_of(frame[random.choice(varied)], random) + random.normal(0, 0.4, n))
        settings = {"weight_by": "weight"}
    elif kind == "grouped":
        group = np.arange(n) * 80 // n
        frame["group"], settings = pd.Categorical(group), {"group_by": "group"}
        luck = 0.85 * luck + 0.5 * random.normal(size=80)[group]
    elif kind == "in time":
        frame["moment"], settings = np.arange(n), {"time_by": "moment"}
        luck = 0.85 * luck + 0.5 * lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.normal(size=n))
    if kind in ("exposure", "duration"):
        # How long a row is at risk goes with one driver, and more so with two columns that may drive nothing.
        telling = [effects[:, 1], *(effect_of(frame[name], random) for name in random.choice(varied, 2, replace=False))]
        length = np.exp(np.column_stack(telling).clip(-2, 2) @ [0.2, 0.4, 0.3])
        frame, y, settings = (exposed if kind == "exposure" else watched)(frame, mean, length, random)
    elif kind == "skewed":
        y = mean * np.exp(luck - 0.5) * (random.random(n) < 0.8) / 0.8
    elif kind == "shuffled":
        y, drivers = [luck, luck > 0.5, luck > 1.7, np.exp(1.5 * luck) * (luck > 0.5)][seed % 4] * 1.0, []
    else:
        y = (random.random(n) < mean) * 1 if spread is None else mean + spread * luck
    return Planted(frame.assign(y=y), drivers, settings, effects, expected)
