"""How often a column of comments gets a false phrase, and how often a planted one is found.

    python benchmarks/comments.py [--tables 200] [FILE COMMENTS TARGET]

Without a file, the comments are generated. With one, its own outcome is shuffled, and then planted on its phrases.
"""

import argparse

import numpy as np
import pandas as pd

from whatmatters.analysis import read_table
from whatmatters.analysis.study.dataset import features
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import Table, table_from_frame
from whatmatters.analysis.verdicts.telling_phrases import telling

PLANTED_ERRORS = 8


def generated(random, rows=1500, words=400):
    """Words as unevenly common as a language's, in comments of uneven length."""
    known = np.array(["".join(random.choice(list("bcdfgklmnprstvzaeiou"), 7)) for _ in range(words)])
    chances = 1 / np.arange(5, words + 5)
    sizes = random.geometric(1 / 12, rows) + 2
    comments = [" ".join(random.choice(known, size, p=chances / chances.sum())) for size in sizes]
    return pd.Series(comments), pd.Series(random.normal(size=rows))


def study_of(comments, outcome, /, **settings):
    y = table_from_frame(pd.DataFrame({"y": np.asarray(outcome)})).frame["y"]
    task = "classification" if y.dtype == "category" else "regression"
    table = Table(pd.DataFrame({"comment": comments, "noise": np.arange(len(y)) % 2, "y": y}))
    return Study(table, Settings(target="y", task=task, **settings))


def named(comments, feature, outcome):
    """Whatever the column's tier, which in a report must be earned first."""
    # Left out, or the same phrases would be found anew for each outcome.
    shown, ways = telling(study_of(comments, outcome, exclude=["comment"]), feature)
    return {option for option, way in zip(shown.options, ways, strict=True) if way.any()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", nargs="*", metavar="FILE COMMENTS TARGET")
    parser.add_argument("--tables", type=int, default=200)
    options, random = parser.parse_args(), np.random.default_rng(0)
    if options.real:
        frame = read_table(options.real[0]).frame
        comments, outcome = (frame[name] for name in options.real[1:])
    else:
        comments, outcome = generated(random)
    [feature] = features(study_of(comments, outcome, comments=["comment"]), ["comment"])
    rows, flags = len(comments), feature.ticks[feature.values]
    length = np.log1p(comments.astype("str").str.len().fillna(0).to_numpy())
    print(f"{rows:,} comments, {len(feature.options)} phrases, {options.tables} tables of each kind")
    for kind, draw in {
        "shuffled": lambda: random.permutation(outcome.to_numpy()),
        "a rate of 5%": lambda: random.random(rows) < 0.05,
        "a long tail": lambda: random.lognormal(0, 1.5, rows),
        "following the length": lambda: length / length.std() + random.normal(size=rows),
    }.items():
        false = sum(bool(named(comments, feature, draw())) for _ in range(options.tables))
        print(f"outcome {kind}: a false phrase in {false / options.tables:.1%}", flush=True)
    found = false = 0
    for _ in range(options.tables):
        chosen = random.choice(flags.shape[1], 3, replace=False)
        effects = random.choice([-1, 1], 3) * PLANTED_ERRORS / np.sqrt(flags[:, chosen].sum(axis=0))
        said = named(comments, feature, flags[:, chosen] @ effects + random.normal(size=rows))
        true = {feature.options[at] for at in chosen}
        found, false = found + len(said & true), false + len(said - true)
    print(f"three planted phrases: {found / 3 / options.tables:.1%} found; {false} of {found + false} named are false")


if __name__ == "__main__":
    main()
