"""How often the verdicts are right, on tables with a planted truth.

python benchmarks/truth.py real DATA_FOLDER [--tables 24] [--kinds weak ...]
python benchmarks/truth.py generated [--tables 50] [--designs linear ...]
python benchmarks/truth.py seeds DATA_FOLDER
"""

import argparse
from collections import Counter
from functools import partial
from multiprocessing import get_context
from multiprocessing.pool import Pool
from pathlib import Path

import numpy as np
import pandas as pd

from whatmatters.analysis import analyze, read_table
from whatmatters.analysis.running.cache import RESULTS
from whatmatters.analysis.running.run import Run
from whatmatters.analysis.study.dataset import features
from whatmatters.analysis.study.settings import MODELS, Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.effects import Effect, effects
from whatmatters.analysis.verdicts.tiers import verdicts
from whatmatters.benchmarks.designs import DESIGNS
from whatmatters.benchmarks.real_columns import KINDS, TABLES, Planted, columns_of, planted

# The kind of column, and what the verdict made of it.
RATES = {
    "noise: any tier": ("noise", "tier"),
    "noise: High": ("noise", "high"),
    "clear drivers found": ("real", "tier"),
    "driver called a stand-in": ("real", "stand_in"),
    "stand-in called a driver": ("follower", "driver"),
}
# Each public table's target, and the columns that give it away.
OUTCOMES = {
    "titanic3.csv": ("survived", ["boat", "body"]),
    "telco_churn.csv": ("Churn", []),
    "bank.csv": ("y", []),
    "winequality-red.csv": ("quality", []),
    "bike_day.csv": ("cnt", ["casual", "registered"]),
    "penguins.csv": ("species", []),
    "ames_kaggle_train.csv": ("SalePrice", []),
    "bank_personal_loan_sheets.xlsx": ("Personal Loan", []),
    "hr_attrition.csv": ("Attrition", []),
    "lalonde.csv": ("re78", []),
    "rossi.csv": ("arrest", ["week"]),
    "SeoulBikeData_cp1252.csv": ("Rented Bike Count", []),
    "bike_hour.csv": ("cnt", ["casual", "registered"]),
    "bank_full.csv": ("y", []),
    "email_test.csv": ("spend", ["visit", "conversion"]),
}


def judge_one(design: str, model: str, seed: int) -> pd.DataFrame:
    """One row for each column."""
    frame, settings = DESIGNS[design](np.random.default_rng([seed, 1]))
    study = Study(table_from_frame(frame), Settings(target="y", model=model, seed=seed, **settings))
    ranking = verdicts(study, Run(jobs=1)).ranking
    RESULTS.forget(study.table.fingerprint)
    return pd.DataFrame(
        {
            "kind": name.partition("_")[0],
            "tier": verdict.tier != "none",
            "high": verdict.tier == "high",
            "stand_in": bool(verdict.stands_in_for),
            "driver": verdict.tier != "none" and not verdict.stands_in_for,
        }
        for verdict in ranking
        for name in verdict.columns
    )


def line(name: str, columns: pd.DataFrame) -> str:
    rates = columns.groupby("kind").mean()
    cells = [f"{rates.at[cell]:.1%}" if cell[0] in rates.index else "" for cell in RATES.values()]
    return f"| {name.replace('_', ' ')} | {' | '.join(cells)} |"


def generated(options: argparse.Namespace, pool: Pool) -> None:
    print(f"| design | {' | '.join(RATES)} |\n{'|---' * (len(RATES) + 1)}|")
    seeds, everything = range(options.first_seed, options.first_seed + options.tables), []
    for name in options.designs:
        columns = pd.concat(pool.map(partial(judge_one, name, options.model), seeds, 1))
        print(line(name, columns), flush=True)
        # Or its many columns would outweigh all the other designs.
        everything += [columns] * (name != "two_hundred_noise_columns")
    print(line("all but the widest", pd.concat(everything)) if everything else "")


def intervals_held(case: Planted, study: Study, effect: Effect) -> list[bool]:
    """For each band, whether its interval holds the average outcome had every row been given one of its values."""
    if effect.column not in case.drivers or effect.adjusted.share < 1:
        return []
    rows, at, held = np.arange(len(case.frame)), case.drivers.index(effect.column), []
    weights = case.frame.get(case.settings.get("exposure", "weight"), pd.Series(1.0, rows)).to_numpy()
    for band, members in enumerate(effect.bands.members(features(study, [effect.column])[0], rows)):
        if not np.isnan(low := effect.adjusted.low[band, -1]):
            moved = np.tile(case.effects, (10, 1))
            chances = weights[members] / weights[members].sum()
            moved[:, at] = case.effects[np.random.default_rng(0).choice(members, len(moved), p=chances), at]
            truth = np.average(case.expected(moved), weights=np.tile(weights, 10))
            held.append(low <= truth <= effect.adjusted.high[band, -1])
    return held


def count_one(folder: Path, kind: str, model: str, seed: int) -> Counter[str]:
    case = planted(columns_of(folder, list(TABLES)[seed % len(TABLES)]), kind, seed // len(TABLES))
    study = Study(table_from_frame(case.frame), Settings(target="y", model=model, seed=seed, **case.settings))
    named, true = set(verdicts(study, Run(jobs=1)).confirmed), set(case.drivers)
    held = [each for effect in effects(study).values() for each in intervals_held(case, study, effect)]
    RESULTS.forget(study.table.fingerprint)
    counts = {"named": len(named), "false": len(named - true), "true": len(true), "found": len(named & true)}
    return Counter(**counts, tables=1, any_named=bool(named), intervals=len(held), held=sum(held))


def real(options: argparse.Namespace, pool: Pool) -> None:
    def rates(name: str, counts: Counter[str]) -> str:
        pairs = [("false", "named"), ("found", "true"), ("held", "intervals")]
        cells = [f"{counts[a] / (counts[b] or 1):.1%} ({counts[a]} of {counts[b]})" for a, b in pairs]
        return f"| {name} | {' | '.join(cells)} |"

    print(f"| outcome | named but false | true and named | intervals that hold the truth |\n{'|---' * 4}|")
    seeds, everything = range(options.first_seed, options.first_seed + options.tables), Counter[str]()
    for kind in options.kinds:
        counts = sum(pool.map(partial(count_one, options.folder, kind, options.model), seeds, 1), Counter())
        if kind == "shuffled":
            print(f"Anything is named in {counts['any_named']} of {counts['tables']} tables with no driver.")
        else:
            print(rates(kind, counts), flush=True)
            everything += counts
    print(rates("all", everything))


def headline(folder: Path, name: str, seed: int) -> str:
    target, left_out = OUTCOMES[name]
    return analyze(read_table(folder / name), target, exclude=left_out, seed=seed).to_dict()["headline"]


def seeds(options: argparse.Namespace, pool: Pool) -> None:
    print(f"| table | seeds with the commonest headline | others that say that the order is close |\n{'|---' * 3}|")
    for name in options.files:
        (_, same), *others = Counter(pool.map(partial(headline, options.folder, name), range(10), 1)).most_common()
        print(
            f"| {name} | {same} | {sum(n for text, n in others if 'close' in text or 'as much' in text)} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["real", "generated", "seeds"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--tables", type=int, default=24)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--files", nargs="+", choices=OUTCOMES, default=list(OUTCOMES))
    parser.add_argument("--model", choices=MODELS, default=MODELS[0])
    options = parser.parse_args()
    with get_context("spawn").Pool() as pool:
        {"real": real, "generated": generated, "seeds": seeds}[options.part](options, pool)


if __name__ == "__main__":
    main()
