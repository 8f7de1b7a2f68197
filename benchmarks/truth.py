"""How often the verdicts are right, on tables with a planted truth.

python benchmarks/truth.py [--tables 50] [--designs linear ...]
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from scipy.signal import lfilter

from whatmatters.analysis.importance.assessment import assessment
from whatmatters.analysis.modelling.leaf_size import with_leaf_size
from whatmatters.analysis.running.run import Run
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.tiers import verdicts

# A table whose real drivers are named real_*, and whose columns without any effect are named noise_*.
Planted = tuple[pd.DataFrame, dict[str, Any]]
Random = np.random.Generator


def normal(random: Random, rows: int) -> pd.DataFrame:
    names = ["real_a", "real_b", "real_c", *(f"noise_{index}" for index in range(5))]
    return pd.DataFrame(random.normal(size=(rows, len(names))), columns=names)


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
    def wandering() -> np.ndarray:
        return lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.normal(size=1000))

    frame = normal(random, 1000).assign(real_a=wandering(), noise_0=wandering(), noise_1=wandering())
    y = weighted(frame, 1.2, 0.8, 0.5) + 0.7 * wandering() + 0.7 * random.normal(size=1000)
    return frame.assign(day=np.arange(1000), y=y), {"time_by": "day"}


DESIGNS = {
    design.__name__: design
    for design in (linear, interacting, correlated, many_levels, rare_outcome, repeated_entities, ordered_in_time)
}


def judge_one(design: Callable[[Random], Planted], seed: int) -> pd.DataFrame:
    """One row for each planted column, with what each method made of it."""
    frame, split = design(np.random.default_rng([seed, 1]))
    run = Run(jobs=1)
    study = with_leaf_size(Study(table_from_frame(frame), Settings(target="y", seed=seed, **split)), run)
    tier = {column: verdict.tier for verdict in verdicts(study, run).ranking for column in verdict.columns}
    assessed = assessment(study, run)
    return pd.DataFrame(
        {
            "real": name.startswith("real"),
            "tier": tier[name] != "none",
            "high": tier[name] == "high",
            "impurity": assessed.impurity[name] >= 0.05 * assessed.impurity.max(),
            "t-test": assessed.test.loc[name].std() > 0
            and stats.ttest_1samp(assessed.test.loc[name], 0, alternative="greater").pvalue < 0.05,
        }
        for name in frame
        if name.startswith(("real", "noise"))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=50)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    print("| design | noise: any tier | noise: High | real: found | impurity: noise / real | t-test: noise / real |")
    print("|---|---|---|---|---|---|")
    for name in options.designs:
        each = Parallel(options.jobs)(delayed(judge_one)(DESIGNS[name], seed) for seed in range(options.tables))
        shares = pd.concat(each).astype(bool).groupby("real").mean().map("{:.1%}".format)
        noise, real = shares.loc[False], shares.loc[True]
        peers = " | ".join(f"{noise[method]} / {real[method]}" for method in ("impurity", "t-test"))
        print(
            f"| {name.replace('_', ' ')} | {noise['tier']} | {noise['high']} | {real['tier']} | {peers} |", flush=True
        )


if __name__ == "__main__":
    main()
