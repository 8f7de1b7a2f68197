"""How often the verdicts are right, on tables with a planted truth.

python benchmarks/truth.py [--tables 50] [--designs linear ...]
"""

import argparse
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd

from whatmatters.analysis.running.cache import RESULTS
from whatmatters.analysis.running.run import Run
from whatmatters.analysis.study.settings import MODELS, Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.tiers import verdicts
from whatmatters.benchmarks.designs import DESIGNS

# The kind of column, and what the verdict made of it.
RATES = {
    "noise: any tier": ("noise", "tier"),
    "noise: High": ("noise", "high"),
    "clear drivers found": ("real", "tier"),
    "driver called a stand-in": ("real", "stand_in"),
    "stand-in called a driver": ("follower", "driver"),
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--model", choices=MODELS, default="forest")
    options = parser.parse_args()
    print(f"| design | {' | '.join(RATES)} |\n{'|---' * (len(RATES) + 1)}|")
    seeds, everything = range(options.first_seed, options.first_seed + options.tables), []
    with get_context("spawn").Pool() as pool:
        for name in options.designs:
            columns = pd.concat(pool.map(partial(judge_one, name, options.model), seeds, 1))
            print(line(name, columns), flush=True)
            # Or its many columns would outweigh all the other designs.
            everything += [columns] * (name != "two_hundred_noise_columns")
    print(line("all but the widest", pd.concat(everything)) if everything else "")


if __name__ == "__main__":
    main()
