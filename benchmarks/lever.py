"""What if? How often its intervals hold a planted effect, how often it calls no effect one, and DoubleML beside it.

python benchmarks/lever.py [--tables 40] [--real FOLDER] [--doubleml 5] [--kinds number rare]
"""

import argparse
import sys
import time
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from real_columns import TABLES, columns_of, effect_of, scaled
from scipy.special import expit
from threadpoolctl import threadpool_limits

from whatmatters.analysis.explore.levers.lever import Lever, what_if
from whatmatters.analysis.running.run import Run
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame

ROWS, GROUPS = 2000, 50
KINDS = (
    "number", "classes", "rare", "skewed", "weighted", "within groups", "whole groups", "three levels", "together",
    "poor overlap", "300 rows", "20,000 rows", "randomised",
)  # fmt: skip
# Those that DoubleML's model for one treatment takes as they are.
COMPARED = ("number", "classes", "skewed", "together", "poor overlap", "300 rows")
LEARNERS = ("forest", "LightGBM", "linear")


class Planted(NamedTuple):
    """`expected` is levels × rows: each row's expected outcome at each level."""

    frame: pd.DataFrame
    settings: dict[str, Any]
    expected: np.ndarray

    def truth(self, level: int, rows: np.ndarray | None = None) -> float:
        weights = self.frame["weight"].to_numpy() if "weight" in self.frame else np.ones(len(self.frame))
        some = slice(None) if rows is None else rows
        return float(np.average((self.expected[level] - self.expected[0])[some], weights=weights[some]))


def generated(seed: int) -> pd.DataFrame:
    random = np.random.default_rng([seed, *b"columns"])
    numbers = pd.DataFrame(random.normal(size=(ROWS, 8)) + 0.5 * random.normal(size=(ROWS, 1))).add_prefix("x")
    return numbers.assign(kind=random.choice(list("abcde"), ROWS), flag=random.integers(2, size=ROWS))


def planted(columns: pd.DataFrame, kind: str, seed: int, size: float) -> Planted:
    """Three columns move both the lever and the outcome. The effect is about `size`, and varies with a fourth."""
    random = np.random.default_rng([seed, int(size > 0), *kind.encode()])
    rows = {"300 rows": 300, "20,000 rows": 20_000}.get(kind, min(ROWS, len(columns)))
    frame = columns.sample(rows, replace=rows > len(columns), random_state=seed, ignore_index=True)
    varied = [name for name in frame if frame[name].value_counts(normalize=True, dropna=False).iloc[0] < 0.8]
    a, b, c, d = (effect_of(frame[name], random) for name in random.choice(varied, 4, replace=False))
    n, settings = len(frame), dict[str, Any]()
    pull, base = 0.6 * a - 0.4 * b + 0.3 * c - 0.4, a - 0.8 * b + 0.6 * c + 0.5 * d
    group, draws = random.integers(GROUPS, size=n), random.random(n)
    if kind == "together":
        pull, base = pull + 0.5 * scaled(a * b), base + 0.7 * scaled(a * b)
    elif kind == "weighted":
        frame["weight"], settings = np.exp(0.5 * np.tanh(d) + random.normal(0, 0.5, n)), {"weight_by": "weight"}
    elif "groups" in kind:
        if kind == "whole groups":
            group = np.argsort(np.argsort(pull + random.normal(size=n))) * GROUPS // n
            pull, draws = (np.bincount(group, pull) / np.bincount(group))[group], random.random(GROUPS)[group]
        luck = random.normal(size=GROUPS)[group]
        pull, base = pull + 0.6 * luck * (kind == "within groups"), base + 0.7 * luck
        frame["group"], settings = pd.Categorical(group), {"group_by": "group"}
    pull = {"poor overlap": 3 * pull, "randomised": 0 * pull}.get(kind, pull)
    level = (draws < expit(pull)) * 1 + (draws < expit(pull - 1.3)) * (kind == "three levels")
    sums = base + np.arange(level.max() + 1)[:, None] * size * (1 + 0.5 * np.tanh(d))
    links = {"classes": expit(sums - 1), "rare": expit(0.7 * sums - 3.6), "skewed": np.exp(0.4 * sums)}
    expected = links.get(kind, sums)
    mean = expected[level, np.arange(n)]
    if kind in ("classes", "rare"):
        y = (random.random(n) < mean) * 1.0
    else:
        y = mean * np.exp(random.normal(size=n) - 0.5) if kind == "skewed" else mean + 1.5 * random.normal(size=n)
    return Planted(frame.assign(lever=level, y=y), settings, expected)


def answer(table: Planted) -> tuple[Lever, float]:
    study, start = Study(table_from_frame(table.frame), Settings(target="y", **table.settings)), time.process_time()
    return what_if(study, Run(jobs=1), "lever", (), None), time.process_time() - start


def by_doubleml(table: Planted, learner: str) -> tuple[float, float, float, float]:
    """Its estimate, its interval and its time, with its own defaults: five folds, and chances cut at 1%."""
    from doubleml import DoubleMLData, DoubleMLIRM
    from lightgbm import LGBMClassifier, LGBMRegressor
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.linear_model import LogisticRegression, RidgeCV

    X = pd.get_dummies(table.frame.drop(columns=["lever", "y"]), dtype=float)
    X = X.fillna(X.median()).apply(lambda values: scaled(values.to_numpy())).to_numpy()
    forest = {"min_samples_leaf": 5, "max_features": 0.33, "random_state": 0}
    boosting: dict[str, Any] = {"num_leaves": 8, "learning_rate": 0.05, "n_jobs": 1, "verbose": -1}
    of_number, of_class = {
        "forest": (RandomForestRegressor(**forest), RandomForestClassifier(**forest)),
        "LightGBM": (LGBMRegressor(**boosting), LGBMClassifier(**boosting)),
        "linear": (RidgeCV(np.logspace(-1, 3, 5)), LogisticRegression(C=0.1)),
    }[learner]
    y, start = table.frame["y"], time.process_time()
    np.random.seed(0)
    data = DoubleMLData.from_arrays(X, y.to_numpy(), table.frame["lever"].to_numpy())
    model = DoubleMLIRM(data, of_class if y.nunique() == 2 else of_number, of_class).fit()
    low, high = model.confint().iloc[0]
    return model.coef[0], low, high, time.process_time() - start


def truthfulness(sources: Any, kinds: list[str], tables: int) -> pd.DataFrame:
    found = []
    for kind in kinds:
        seen = defaultdict(list)
        for seed, size in np.ndindex(tables, 2):
            table = planted(sources(seed), kind, seed, 0.6 * size)
            lever, _ = answer(table)
            for at, level in enumerate(lever.levels[1:], 1):
                seen["gives a figure"].append(level.difference is not None)
                if level.difference:
                    seen["for all rows"].append(level.part is None)
                    seen["holds the truth"].append(
                        level.difference.low <= table.truth(at, level.part) <= level.difference.high
                    )
            seen["effect called" if size else "no effect called one"].append(any(v.is_clear for v in lever.levels))
            seen["false group"] += [lever.for_whom is not None] * (not size)
            seen["looks randomised"].append(lever.randomised)
        print(kind, {name: f"{sum(each)} of {len(each)}" for name, each in seen.items()}, file=sys.stderr, flush=True)
        found.append(pd.Series({name: np.mean(values) for name, values in seen.items()}, name=kind))
    table = pd.DataFrame(found)
    return pd.concat([table, table.mean().to_frame("all").T])


def beside_doubleml(sources: Any, kinds: list[str], tables: int, learners: list[str]) -> pd.DataFrame:
    """Errors are in spreads of the outcome, each from the truth for the rows that the method speaks of."""
    found = []
    for kind in (kind for kind in kinds if kind in COMPARED):
        for seed in range(tables):
            table = planted(sources(seed), kind, seed, 0.6)
            lever, seconds = answer(table)
            if (ours := lever.levels[1]).difference is None:
                continue
            runs = {"What Matters": (table.truth(1, ours.part), *ours.difference, seconds)}
            for learner in learners:
                runs[f"DoubleML, {learner}"] = (table.truth(1), *by_doubleml(table, learner))
            spread = table.frame["y"].std()
            for name, (truth, value, low, high, seconds) in runs.items():
                found.append((name, abs(value - truth) / spread, (high - low) / spread, low <= truth <= high, seconds))
    columns = ["method", "mean error", "width", "holds the truth", "CPU seconds"]
    return pd.DataFrame(found, columns=columns).groupby("method", sort=False).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=40, help="of each kind, with an effect and again without")
    parser.add_argument("--real", type=Path, help="plant on the columns of the real tables in this folder")
    parser.add_argument("--doubleml", type=int, default=0, help="compare on this many tables of each kind")
    parser.add_argument("--kinds", nargs="+", default=list(KINDS), choices=KINDS)
    parser.add_argument("--learners", nargs="+", default=list(LEARNERS), choices=LEARNERS, help="for DoubleML")
    options, names = parser.parse_args(), list(TABLES)

    def sources(seed: int) -> pd.DataFrame:
        return columns_of(options.real, names[seed % len(names)]) if options.real else generated(seed)

    warnings.simplefilter("ignore")
    # The kernels load once.
    answer(planted(generated(0), "together", 0, 1))
    with threadpool_limits(1):
        if options.tables:
            print(
                truthfulness(sources, options.kinds, options.tables).to_string(float_format="{:.1%}".format), flush=True
            )
        if options.doubleml:
            print(beside_doubleml(sources, options.kinds, options.doubleml, options.learners).round(3).to_string())


if __name__ == "__main__":
    main()
