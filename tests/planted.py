"""Small seeded tables whose truth is known, and a short way to make a study of one."""

import numpy as np
import pandas as pd

from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame

QUICK = {"trees": 15, "min_samples_leaf": 8, "shuffles": 4}


def study_of(frame, target="y", **settings):
    return Study(table_from_frame(frame), Settings(target=target, **{**QUICK, **settings}))


def normal_columns(names, rows=500, seed=0):
    """The frame, and the generator to go on with."""
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: random.normal(size=rows) for name in names}), random


def drivers_table(rows=600, seed=0):
    """`strong` and its `twin` lead, `medium` follows, and `noise` and `colour` do nothing."""
    frame, random = normal_columns(["strong", "medium", "noise"], rows, seed)
    frame["twin"] = frame["strong"] + 0.3 * random.normal(size=rows)
    frame["colour"] = random.choice(["red", "green", "blue"], rows)
    frame["y"] = 2 * frame["strong"] + 0.8 * frame["medium"] + 0.7 * random.normal(size=rows)
    return frame


def as_classes(frame, labels=("no", "yes")):
    return frame.assign(y=pd.qcut(frame["y"], len(labels), labels=list(labels)).astype(str))


def odd_tables():
    """Tables that have broken other importance tools. Each has the target `y`."""
    base = drivers_table(120)
    random, rows = np.random.default_rng(1), len(base)
    wide = pd.DataFrame(random.normal(size=(25, 60))).add_prefix("x")
    text = pd.DataFrame({name: random.choice(list("abc"), rows) for name in "pq"})
    return {
        "odd names": base.set_axis(["same", "same", "", 7, "long " * 60, "y"], axis=1),
        "markup names": base.set_axis(["<b>x</b>", "![i](/nowhere)", "=1+1", "年齢", ":red[a] $b$", "y"], axis=1),
        "one feature": base[["strong", "y"]],
        "two features": as_classes(base[["strong", "twin", "y"]]),
        "only text": text.assign(y=np.where(text["p"] == "a", "good", "bad")),
        "booleans": base[["strong", "medium", "y"]] > 0,
        "constant and empty": base.assign(flat=1, blank=np.nan),
        "extreme numbers": base.assign(
            noise=np.where(base["noise"] > 1, np.inf, base["noise"]),
            strong=base["strong"] * 1e300,
            medium=base["medium"] * 1e-30,
        ),
        "gaps in the target": base.assign(y=base["y"].mask(base["noise"] > 1).mask(base["noise"] < -1.5, np.inf)),
        "a class with one row": as_classes(base).assign(y=lambda frame: frame["y"].mask(frame.index == 0, "odd")),
        "a price with few values": base.assign(y=pd.qcut(base["y"], 4, labels=False).map({0: 5, 1: 10, 2: 20, 3: 50})),
        "thousands of levels": drivers_table(5000)
        .assign(shop=random.integers(2000, size=5000))
        .astype({"shop": "category"}),
        "more columns than rows": wide.assign(y=wide["x0"] + random.normal(size=25)),
        "ten rows": as_classes(base.head(10)),
        "dates": base.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(base["y"].rank() * 30, unit="h")),
        "nearly all gaps": base.assign(
            rare=base["noise"].where(base.index < 2), word=np.where(base.index < 2, "a", None)
        ),
    }
