"""How far a report on a fitted model can be trusted: its intervals, and its warning of training rows.

python benchmarks/fitted.py [--draws 200] [FILE:TARGET ...]
"""

import argparse
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from whatmatters.analysis import read_table
from whatmatters.analysis.checks.model_and_data import check_training_rows
from whatmatters.analysis.modelling.adapters import fitted_model
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.tiers import verdicts

MOST_ROWS = 3000


def friedman(rows, seed):
    X, y = make_friedman1(rows, 7, noise=2, random_state=seed)
    return pd.DataFrame(X, columns=list("abcdefg")).assign(y=y)


def study_of(model, frame, target, **settings):
    return Study(table_from_frame(frame), Settings(target=target, fitted=fitted_model(model), **settings))


def intervals(draws):
    """One model on many fresh tables of 400 rows, against its figures on 60,000."""
    train = friedman(1000, 0)
    model = lightgbm.LGBMRegressor(n_estimators=40, num_leaves=12, verbose=-1).fit(train.drop(columns="y"), train["y"])
    truth = verdicts(study_of(model, friedman(60_000, 1), "y", families={}))
    true, held, false_tiers = {v.name: v for v in truth.ranking}, {"skill": [], "importance": [], "share": []}, []
    for draw in range(draws):
        judged = verdicts(study_of(model, friedman(400, 2 + draw), "y", families={}, seed=draw))
        held["skill"].append(judged.skill_low <= truth.skill <= judged.skill_high)
        for v in judged.ranking:
            if v.name in "fg":
                false_tiers.append(v.tier != "none")
            else:
                held["importance"].append(v.low <= true[v.name].importance <= v.high)
                held["share"].append(v.share_low <= true[v.name].share <= v.share_high)
    for what, each in held.items():
        print(f"95% intervals of the {what} hold the truth in {np.mean(each):.1%} of {len(each)}")
    print(f"A column of noise that the model splits on has a tier in {np.mean(false_tiers):.1%} of {len(false_tiers)}")


def models(has_classes):
    forest = RandomForestClassifier if has_classes else RandomForestRegressor
    boosted = lightgbm.LGBMClassifier if has_classes else lightgbm.LGBMRegressor
    coded = (
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        make_column_selector(None, dtype_include="category"),
    )
    for name, leaf in (("forest", 1), ("forest, leaf 10", 10)):
        yield (
            name,
            make_pipeline(
                make_column_transformer(coded, remainder="passthrough"),
                forest(30, min_samples_leaf=leaf, random_state=0),
            ),
        )
    yield "LightGBM", boosted(verbose=-1)


def warnings(tables):
    """Each model is explained on its training rows, on as many others, and on only 300 others."""
    found = []
    for table, (frame, target) in tables.items():
        frame = frame.dropna(subset=target).select_dtypes(["number", "category"]).sample(frac=1, random_state=0)
        train, test = (frame.iloc[start : 2 * MOST_ROWS : 2] for start in (0, 1))
        for name, model in models(frame[target].nunique() <= 3):
            model.fit(train.drop(columns=target), train[target])
            row = {"table": table, "model": name}
            for side, rows in (("training", train), ("test", test), ("300 test", test.head(300))):
                study = study_of(model, rows, target)
                judged = verdicts(study)
                said = [finding.severity for finding in check_training_rows(study, QUIET, judged)]
                row |= {side: " ".join([f"{judged.skill:.2f}", *said])}
            found.append(row)
    print((found := pd.DataFrame(found)).to_string(index=False))
    for side, said in found.iloc[:, 2:].items():
        print(f"{side}: {said.str.contains('warning').sum()} warnings and {said.str.contains('note').sum()} notes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="FILE:TARGET")
    parser.add_argument("--draws", type=int, default=200)
    options = parser.parse_args()
    if options.draws:
        intervals(options.draws)
    named = (each.rsplit(":", 1) for each in options.tables)
    warnings({"friedman": (friedman(4000, 0), "y")} | {Path(f).name: (read_table(f).frame, y) for f, y in named})
