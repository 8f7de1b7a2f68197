"""How often Explore's questions find what was planted or raise a false alarm, and how long they take.

python benchmarks/explore.py pairs change segments enough --tables 100
python benchmarks/explore.py --time telco_churn.csv Churn Contract
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

from whatmatters.analysis import read_table
from whatmatters.analysis.explore.changes.change import between_periods, between_tables
from whatmatters.analysis.explore.changes.periods import Stacked
from whatmatters.analysis.explore.enough import short_list
from whatmatters.analysis.explore.interactions import interactions, interactions_among
from whatmatters.analysis.explore.opposites import opposites
from whatmatters.analysis.explore.segments import segments
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.effects import effects
from whatmatters.analysis.verdicts.tiers import verdicts

# Each shape, with the settings that it needs.
SHAPES: dict[str, dict[str, str]] = {
    "straight lines": {},
    "curves and steps, columns correlated at 0.7": {},
    "long-tailed columns, uneven noise": {},
    "two classes, additive odds": {},
    "a class of 5%, additive odds": {},
    "two classes, additive chances": {},
    "three classes": {},
    "log scale": {"target_scale": "log"},
    "weights": {"weight_by": "weight"},
    "40 groups": {"group_by": "shop"},
    "slow noise, split by time": {"time_by": "day"},
    "150 rows": {},
}
SMALL_FOREST = {"trees": 20, "min_samples_leaf": 10}


def planted(shape: str, seed: int, joint: float = 0.0, slope: float = 1.0, shift: float = 0.0) -> pd.DataFrame:
    """`a`, `b`, `c` and `kind` drive `y`. `joint` makes the slope of `a` depend on `side`, and `shift` moves `b`."""
    random, n = np.random.default_rng(seed), 150 if shape == "150 rows" else 1000
    X, noise, extra = random.normal(size=(n, 6)), random.normal(size=n), {}
    if "correlated" in shape:
        X = np.sqrt(0.3) * X + np.sqrt(0.7) * random.normal(size=(n, 1))
    elif "long-tailed" in shape:
        X, noise = np.exp(X) / 2, random.standard_t(4, n) * (0.5 + np.exp(X[:, 0]) / 4)
    elif "groups" in shape:
        shop = random.integers(40, size=n)
        X[:, 2:4], noise = random.normal(size=(40, 2))[shop], 0.7 * (noise + random.normal(size=40)[shop])
        extra["shop"] = [f"{seed}-{each}" for each in shop]
    elif "slow" in shape:
        slow = lfilter([0.31], [1, -0.95], random.normal(size=(n, 3)), axis=0)
        X[:, 2:4], noise = slow[:, :2], 0.7 * (noise + slow[:, 2])
        extra["day"] = seed % 3 * n + np.arange(n)
    elif shape == "weights":
        extra["weight"] = np.exp(random.normal(size=n))
    X[:, 1] += shift
    a, b, c = X[:, :3].T
    kind, side = random.integers(4, size=n), random.integers(2, size=n)
    if "curves" in shape:
        b, c = b**2 / 1.5, 2.0 * (c > 0.3)
    signal = (slope + joint * (2 * side - 1)) * a - 0.8 * b + 0.6 * c + 0.3 * (kind - 1.5)
    y = signal + noise
    if "chances" in shape:
        steps = (slope + joint * (2 * side - 1)) * np.sign(a) - np.sign(b) + np.sign(c)
        y = random.random(n) < 0.5 + 0.14 * steps
    elif "odds" in shape:
        y = random.random(n) < expit(1.3 * signal - 4.3 * ("5%" in shape))
    elif shape == "three classes":
        y = np.array(list("pqr"))[(np.c_[signal, c, np.zeros(n)] + random.gumbel(size=(n, 3))).argmax(axis=1)]
    elif shape == "log scale":
        y = np.exp(0.6 * y)
    table = pd.DataFrame(X, columns=list("abcdef"))
    return table.assign(kind=np.array(list("wxyz"))[kind], side=np.where(side, "left", "right"), **extra, y=y)


def study_of(shape: str, frame: pd.DataFrame) -> Study:
    interest = "p" if shape == "three classes" else None
    chosen = {"target_scale": "plain", "class_of_interest": interest, **SMALL_FOREST, **SHAPES[shape]}
    return Study(table_from_frame(frame), Settings.from_dict({"target": "y", **chosen}))


def pairs(shape: str, seed: int) -> dict[str, bool]:
    def found(joint: float) -> list[set[str]]:
        study = study_of(shape, planted(shape, seed, joint))
        return [set(pair.names) for pair in interactions_among(study, QUIET, dataset(study).real_columns).pairs]

    some = found(0.5)
    return {
        "false alarm": bool(found(0)),
        "pair found": {"a", "side"} in some,
        "a false pair beside it": any(pair != {"a", "side"} for pair in some),
    }


def change(shape: str, seed: int) -> dict[str, bool]:
    hows: list[dict[str, float]] = [{}, {}, {"slope": -1, "shift": 0.5}]
    waves = [planted(shape, 3 * seed + at, **how).assign(wave=at) for at, how in enumerate(hows)]
    study = study_of(shape, pd.concat(waves, ignore_index=True))
    same, moved = (between_periods(study, QUIET, "wave", ("0", later)) for later in "12")
    return {
        "false alarm": same.found,
        "reversal found": any("a" in d.name.split() and d.effect == "reversed" for d in moved.drivers),
        "mix found": any("b" in d.name.split() and d.clear for d in moved.drivers),
    }


def by_segment(shape: str, seed: int) -> dict[str, bool]:
    alike, opposed = (study_of(shape, planted(shape, seed, *how)) for how in ((0, 1), (1, 0)))
    return {
        "false alarm": bool(segments(alike, QUIET, "side").differences),
        "false alarm, four segments": bool(segments(alike, QUIET, "kind").differences),
        "opposite found": any(each.opposite for each in segments(opposed, QUIET, "side").differences),
        "false alarm, unasked": bool(opposites(alike)),
        "opposite found, unasked": bool(opposites(opposed)),
    }


def enough(shape: str, seed: int) -> dict[str, bool]:
    found = short_list(study_of(shape, planted(shape, seed)))
    useless = set(found.names) & {"d", "e", "f", "side"}
    # Related columns are kept as a family, under its name.
    return {"keeps a and b": {"a", "b"} <= set(found.columns), "keeps a useless column": bool(useless)}


QUESTIONS: dict[str, Callable[[str, int], dict[str, bool]]] = {
    "pairs": pairs,
    "change": change,
    "segments": by_segment,
    "enough": enough,
}


def times(path: str, target: str, by: str) -> None:
    """CPU time beside a default verdict's, with the verdict already made, as it is when the page opens."""
    table = read_table(path)
    earlier = table_from_frame(table.frame.sample(frac=1, replace=True, random_state=0))
    # The first round only loads the compiled code.
    for seed in (1, 0):
        study = Study(table, Settings(target=target, seed=seed))
        stacked, seconds = Study(Stacked(earlier, table), study.settings), {}
        for name, (question, asked, *args) in {
            "verdict": (verdicts, study),
            "effects": (effects, study),
            "opposite directions": (opposites, study),
            "segments": (segments, study, by),
            "pairs": (interactions, study),
            "short list": (short_list, study),
            "change": (between_tables, stacked, ("earlier", "later")),
        }.items():
            start = time.process_time()
            question(asked, QUIET, *args)
            seconds[name] = time.process_time() - start
    for name, each in seconds.items():
        print(f"{name:<22}{each:6.2f} s {each / seconds['verdict']:6.2f} verdicts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", nargs="*", metavar="QUESTION", help=", ".join(QUESTIONS))
    parser.add_argument("--tables", type=int, default=40, help="of each shape")
    parser.add_argument("--shapes", nargs="+", default=[""], metavar="WORD", help="only shapes named with these")
    parser.add_argument("--time", nargs=3, metavar=("FILE", "TARGET", "SEGMENT_BY"))
    options = parser.parse_args()
    if options.time:
        times(*options.time)
    for name in options.questions:
        rates = {}
        for number, shape in enumerate(SHAPES):
            if any(word in shape for word in options.shapes):
                seeds = range(10_000 * number, 10_000 * number + options.tables)
                rates[shape] = pd.DataFrame([QUESTIONS[name](shape, seed) for seed in seeds]).mean()
        table = pd.DataFrame(rates).T
        table.loc["all"] = table.mean()
        print(f"\n{name}, {options.tables} tables of each shape\n{table.map('{:.1%}'.format).to_string()}", flush=True)


if __name__ == "__main__":
    main()
