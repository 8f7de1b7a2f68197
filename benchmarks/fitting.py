"""Our forest against scikit-learn's and LightGBM's, and a whole verdict in scikit-learn fits.

python benchmarks/fitting.py DATA_FOLDER [--parts forests verdicts million skill blend]

DATA_FOLDER holds the public tables that `TABLES` names. `million` needs Linux.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from whatmatters.analysis import analyze, read_table
from whatmatters.analysis.modelling.fitting import main_problem
from whatmatters.analysis.modelling.leaf_size import with_leaf_size
from whatmatters.analysis.modelling.learners import fit
from whatmatters.analysis.modelling.problem import Problem
from whatmatters.analysis.modelling.recipe import Recipe
from whatmatters.analysis.running.run import QUIET
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import Table, table_from_frame
from whatmatters.analysis.verdicts.warm_up import warm_up

# Each file's target, and the columns that give it away.
TABLES = {
    "telco_churn.csv": ("Churn",),
    "bank_full.csv": ("y",),
    "ames_kaggle_train.csv": ("SalePrice",),
    "titanic3.csv": ("survived", "boat", "body"),
    "bank.csv": ("y",),
    "winequality-red.csv": ("quality",),
    "bike_day.csv": ("cnt", "casual", "registered"),
    "SeoulBikeData_cp1252.csv": ("Rented Bike Count",),
    "penguins.csv": ("species",),
    "penguins_raw.csv": ("Species",),
    "bank_personal_loan_sheets.xlsx": ("Personal Loan",),
    "mammography.csv": ("column 7",),
    "hr_attrition.csv": ("Attrition",),
}
TIMED = list(TABLES)[:3]
LEAF = 20


def seconds(work: Callable[[], object], times: int) -> float:
    """The best time."""
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return min(taken)


def real(path: Path) -> Study:
    target, *leaks = TABLES[path.name]
    return Study(read_table(path), Settings(target=target, exclude=tuple(leaks)))


def generated(rows: int, classes: bool) -> Table:
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{index}": random.normal(size=rows) for index in range(50)}, copy=False)
    signal = frame["x0"] + 0.5 * frame["x1"] * frame["x2"] + random.normal(size=rows)
    return table_from_frame(frame.assign(y=signal > 0 if classes else signal), f"{rows:,} × 50")


def theirs(problem: Problem, **options: Any) -> Any:
    kind = RandomForestClassifier if problem.outcome.classes else RandomForestRegressor
    return kind(min_samples_leaf=LEAF, random_state=0, **options).fit(problem.X_train, problem.y_train)


def skill_of(model: Any, problem: Problem) -> float:
    return problem.test_skill(model.predict_proba if problem.outcome.classes else model.predict)


def forests(folder: Path) -> None:
    print("| table | our time | over scikit-learn | over LightGBM | skill: ours, scikit-learn, LightGBM |")
    large = Study(generated(100_000, True), Settings(target="y", max_rows="all", probes=False))
    for study in [*(real(folder / name) for name in TIMED), large]:
        print(_forest_line(study), flush=True)


def _forest_line(study: Study) -> str:
    """All three try the same number of columns, on all cores. Our time includes the binning."""
    from lightgbm import LGBMRegressor

    problem, models = main_problem(study), dict[str, Any]()
    recipe, (rows, width) = (
        Recipe.of(study.settings.changed(model="forest"), problem.outcome, LEAF),
        problem.X_train.shape,
    )
    tried, times = recipe.columns_tried(width), 3 if rows < 50_000 else 1

    def ours() -> None:
        problem._bins = None
        models["ours"] = fit(problem, recipe, QUIET).model

    # Regression on 0 and 1 gives the leaves a forest's probabilities. Its log loss would need recalibrating.
    light = LGBMRegressor(
        boosting_type="rf", min_child_samples=LEAF, num_leaves=max(2, rows // LEAF), subsample=0.632, subsample_freq=1,
        feature_fraction_bynode=tried / width, verbose=-1, random_state=0,
    )  # fmt: skip
    our_time = seconds(ours, 5)
    their_time = seconds(lambda: models.update(theirs=theirs(problem, max_features=tried, n_jobs=-1)), times)
    light_time = seconds(lambda: light.fit(problem.X_train, problem.y_train), times)
    predicted = light.booster_.predict(problem.X_test)
    light_skill = problem.test_skill(
        lambda _: np.c_[1 - predicted, predicted] if problem.outcome.classes else predicted
    )
    skills = f"{problem.test_skill(models['ours']):.3f}, {skill_of(models['theirs'], problem):.3f}, {light_skill:.3f}"
    ratios = f"{their_time / our_time:.1f}× | {light_time / our_time:.1f}×"
    return f"| {study.table.name} | {our_time:.3f} s | {ratios} | {skills} |"


def verdicts(folder: Path) -> None:
    print("| table | `analyze` | in default fits | in fits with `n_jobs=2` |")
    for name in TIMED:
        # In turns, since a shared machine's speed drifts.
        ours, one, two = np.median([_verdict_and_fits(real(folder / name), seed) for seed in range(5)], axis=0)
        print(f"| {name} | {ours:.1f} s | {ours / one:.1f} | {ours / two:.1f} |", flush=True)


def _verdict_and_fits(study: Study, seed: int) -> list[float]:
    ours = seconds(lambda: analyze(study.table, study.settings.target, seed=seed + 1).to_dict(), 1)
    problem = main_problem(study)
    return [ours, *(seconds(partial(theirs, problem, n_jobs=jobs), 1) for jobs in (None, 2))]


def million(folder: Path) -> None:
    for classes in (True, False):
        # A process of its own, so that the peak is this verdict's.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(_million_line, classes).result(), flush=True)


def _million_line(classes: bool) -> str:
    warm_up()
    table, reports = generated(1_000_000, classes), []
    ours = seconds(lambda: reports.append(analyze(table, "y").to_dict()), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    problem = main_problem(Study(table, Settings(target="y", max_rows=66_667, probes=False)))
    # Trees are independent, so a tenth of them takes a tenth of the time.
    one_fit = 10 * seconds(lambda: theirs(problem, n_estimators=10, n_jobs=2), 1)
    found = [entry["name"] for entry in reports[0]["ranking"] if entry["tier"] != "none"]
    return (
        f"{table.name}, {'classes' if classes else 'a number'}: {ours:.0f} s, {ours / one_fit:.1f} fits of 50,000 rows "
        f"with n_jobs=2, peak {peak:.1f} GB, {reports[0]['rows']:,} rows seen, found {found}"
    )


def skill(folder: Path) -> None:
    """Means over ten splits, as one forest's skill on a small table varies by more than the difference."""
    for name in TABLES:
        study, skills = real(folder / name), []
        for seed in range(10):
            problem = main_problem(study.changed(seed=seed))
            recipe = Recipe.of(study.settings, problem.outcome, LEAF)
            recipes = (replace(recipe, model=model, seed=seed) for model in ("forest", "sklearn-forest"))
            skills.append([problem.test_skill(fit(problem, each, QUIET).model) for each in recipes])
        ours, other = np.mean(skills, axis=0)
        print(f"{name}: skill {ours:.3f}, scikit-learn's {other:.3f}, difference {ours - other:+.3f}", flush=True)


def blend(folder: Path) -> None:
    """Held-out skill at the recommended leaf size, as a mean of five splits."""
    print("| table | forest | additive | blend |")
    for name in TABLES:
        study, skills = with_leaf_size(real(folder / name), QUIET), []
        for seed in range(5):
            problem = main_problem(study.changed(seed=seed))
            model: Any = fit(problem, Recipe.of(study.settings, problem.outcome), QUIET).model
            mixes = [replace(model, lines=None), replace(model, lines_share=1.0) if model.lines else None, model]
            skills.append([problem.test_skill(each) if each else np.nan for each in mixes])
        print(f"| {name} | " + " | ".join(f"{each:.3f}" for each in pd.DataFrame(skills).mean()) + " |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (forests, verdicts, million, skill, blend)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    warm_up()
    for name in options.parts:
        parts[name](options.folder)


if __name__ == "__main__":
    main()
