"""How often "Who?" names a group where there is none, and how well it finds and measures those that are there.

python benchmarks/who.py FOLDER --tables 20

FOLDER holds the real tables of real_columns.py.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from real_columns import TABLES, columns_of, planted

from whatmatters.analysis.explore.groups.who import Groups, groups, meets
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame

KINDS = ("number", "classes", "weak", "rare", "skewed", "weighted", "grouped", "in time")
MOST_ROWS = 5000


def found_in(frame: pd.DataFrame, seed: int, **settings: Any) -> tuple[Groups, list[np.ndarray]]:
    """With a flag for each row in each group."""
    study = Study(table_from_frame(frame), Settings(target="y", seed=seed, **settings))
    found = groups(study)
    return found, [meets(study, group.conditions, np.arange(len(frame))) for group in found.groups]


def without_pattern(folder: Path, table: str, seed: int) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    name, separator, dropped = TABLES[table]
    columns, random = columns_of(folder, table), np.random.default_rng(seed)
    frame = columns.sample(min(MOST_ROWS, len(columns)), random_state=seed).reset_index(drop=True)
    outcome = pd.read_csv(folder / name, sep=separator, usecols=dropped[-1:]).iloc[:, 0]
    frame["y"] = random.permutation(outcome)[: len(frame)]
    yield "its own outcome, shuffled", frame, {}
    yield "the same, on 200 rows", frame.head(200), {}
    yield "the same, with weights", frame.assign(weight=random.lognormal(0, 0.8, len(frame))), {"weight_by": "weight"}
    yield "a class of 2%", frame.assign(y=random.random(len(frame)) < 0.02), {}
    for kind in ("grouped", "in time"):
        made = planted(columns, kind, seed)
        luck = made.frame["y"] - made.expected(made.effects)
        yield f"shared luck, {kind}", made.frame.assign(y=luck), made.settings


def false_alarms(folder: Path, seeds: range) -> pd.DataFrame:
    lines = [
        (kind, bool(found_in(frame, seed, **settings)[0].groups))
        for table in TABLES
        for seed in seeds
        for kind, frame, settings in without_pattern(folder, table, 100 * seed + len(table) + ord(table[1]))
    ]
    alarms = pd.DataFrame(lines, columns=["no pattern", "alarm"]).groupby("no pattern", sort=False)["alarm"]
    return alarms.agg(tables="size", with_a_group="sum")


def coverage(folder: Path, seeds: range) -> pd.DataFrame:
    """The truth is the mean of the expected outcome over a group's rows. `overstated` is a share of its true gap."""
    lines = []
    for kind in KINDS:
        for table in TABLES:
            for seed in seeds:
                made = planted(columns_of(folder, table), kind, 100 * seed + len(table) + ord(table[1]))
                truth = made.expected(made.effects)
                weights = np.asarray(made.frame.get("weight", np.ones(len(truth))))
                found, members = found_in(made.frame, seed, **made.settings)
                for group, inside in zip(found.groups, members, strict=True):
                    true, (low, high) = np.average(truth[inside], weights=weights[inside]), group.interval
                    gap = true - np.average(truth, weights=weights)
                    lines.append((kind, low <= true <= high, (gap > 0) == group.is_high, (group.observed - true) / gap))
    results = pd.DataFrame(lines, columns=["planted", "covered", "right_side", "overstated"])
    return results.groupby("planted", sort=False).agg(
        groups=("covered", "size"),
        covered=("covered", "mean"),
        right_side=("right_side", "mean"),
        overstated=("overstated", "median"),
    )


def recovery(folder: Path, seeds: range) -> pd.Series:
    """A rule of two conditions lifts a rate from 15% to 50%. The first group's shared rows, over those in either."""
    overlaps = []
    for table in TABLES:
        for seed in seeds:
            made, random = planted(columns_of(folder, table), "number", seed), np.random.default_rng(seed)
            columns = [made.frame[name] for name in made.drivers[:2]]
            inside = np.all([c > c.quantile(0.6) if c.dtype.kind in "if" else c == c.mode()[0] for c in columns], 0)
            if inside.mean() >= 0.05:
                y = random.random(len(inside)) < np.where(inside, 0.5, 0.15)
                first = [*found_in(made.frame.assign(y=y), seed)[1], ~inside][0]
                overlaps.append((first & inside).sum() / (first | inside).sum())
    shared = pd.Series(overlaps)
    return pd.Series({"rules": len(shared), "median overlap": shared.median(), "over 0.7": (shared > 0.7).mean()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", type=int, default=20, help="for each real table and each kind of outcome")
    options = parser.parse_args()
    for measure in (false_alarms, coverage, recovery):
        print(measure(options.folder, range(options.tables)).round(3).to_string(), end="\n\n", flush=True)
    print(f"{time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
