"""The dashboard's speed and memory, in Chromium at 1280×720.

python benchmarks/dashboard.py DATA_FOLDER [--parts first_boxes slider new_stop fresh_install million memory]

DATA_FOLDER holds titanic3.csv, telco_churn.csv and bank_full.csv, and any of the other files in TARGETS.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
from pyarrow import Table, csv
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT / "tests" / "browser")]

from driving import choose, chromium, expect, go_to, new_visitor, plot, serving, settle, upload  # noqa: E402

from whatmatters.analysis import read_table  # noqa: E402
from whatmatters.analysis.importance.assessment import assessment, first_look, has_first_look  # noqa: E402
from whatmatters.analysis.modelling.fitting import main_fit, main_problem  # noqa: E402
from whatmatters.analysis.modelling.leaf_size import leaf_stops  # noqa: E402
from whatmatters.analysis.running.run import Run  # noqa: E402
from whatmatters.analysis.study.prepared import prepared  # noqa: E402
from whatmatters.analysis.study.settings import Settings  # noqa: E402
from whatmatters.analysis.study.study import Study  # noqa: E402
from whatmatters.analysis.verdicts.warm_up import warm_up  # noqa: E402
from whatmatters.samples import titanic  # noqa: E402

# None is the last column.
TARGETS = {
    "email_test.csv": "spend", "bank_full.csv": "y", "bike_hour.csv": "cnt", "mammography.csv": None,
    "SeoulBikeData_cp1252.csv": "Rented Bike Count", "telco_churn.csv": "Churn", "bank.csv": "y",
    "bank_personal_loan_sheets.xlsx": "Personal Loan", "ames_kaggle_train.csv": "SalePrice",
    "hr_attrition.csv": "Attrition", "winequality-red.csv": "quality", "northwind_order_lines.csv": "quantity",
    "titanic3.csv": "survived", "northwind_orders.csv": "freight", "bike_day.csv": "cnt", "lalonde.csv": "re78",
    "rossi.csv": "arrest", "penguins_raw.csv": "Species", "penguins.csv": "species",
}  # fmt: skip
# Resolves once the frame that holds the new title has been painted.
WATCH_STEP = """() => {
    const title = () => document.querySelector(".st-key-chart-boxes .gtitle").textContent.split(",")[0];
    const before = title();
    window.step = new Promise((done) => document.addEventListener("keydown", ({ timeStamp }) => {
        const look = () => title() === before ? requestAnimationFrame(look)
            : setTimeout(() => done((performance.now() - timeStamp) / 1000));
        look();
    }, { once: true, capture: true }));
}"""


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def step(page: Any, key: str) -> float:
    """From a key press to the redrawn box plots."""
    page.get_by_role("slider").first.focus()
    page.evaluate(WATCH_STEP)
    page.keyboard.press(key)
    return page.evaluate("window.step")


def wait_for_all_stops(page: Any) -> None:
    expect(plot(page, "scores")).not_to_contain_text("so far")
    settle(page)


def first_boxes(browser: Any, folder: Path) -> None:
    """Processor time to a new stop's first boxes, and to its settled ones, against that of the fit alone."""
    warm_up()
    for name, target in TARGETS.items():
        if not (folder / name).exists():
            continue
        table, cells = read_table(folder / name), []
        study = Study(table, Settings(target=target or table.frame.columns[-1]))
        for leaf in sorted({1, 20, leaf_stops(study)[-1]}):
            times = [_times_to_boxes(study.changed(min_samples_leaf=leaf, seed=seed)) for seed in range(3)]
            fit, first, settled = np.median(times, axis=0)
            cells.append(f"leaf {leaf}: {first:.2f} s, {first / fit:.1f}× (all shuffles {settled / fit:.1f}×)")
        print(f"{name}{'' if has_first_look(study) else ', no first look'}: {'; '.join(cells)}", flush=True)


def _times_to_boxes(study: Study) -> tuple[float, float, float]:
    prepared(study)

    def cost(result: Callable[[Study, Run], object]) -> float:
        return seconds(lambda: result(study, Run(jobs=1)), time.process_time)

    fit, settled = cost(main_fit), cost(assessment)
    return fit, fit + (cost(first_look) if has_first_look(study) else settled), fit + settled


def slider(browser: Any, folder: Path) -> None:
    problem = main_problem(titanic())

    def notebook(jobs: int | None) -> None:
        forest = RandomForestClassifier(min_samples_leaf=20, random_state=42).fit(problem.X_train, problem.y_train)
        for X, y in ((problem.X_train, problem.y_train), (problem.X_test, problem.y_test)):
            permutation_importance(forest, X, y, n_repeats=20, random_state=42, n_jobs=jobs)

    theirs = {jobs: median(seconds(lambda jobs=jobs: notebook(jobs)) for _ in range(3)) for jobs in (None, 2)}
    print(f"notebook step: {theirs[None]:.2f} s by default, {theirs[2]:.2f} s on two cores")
    with serving() as (address, _):
        page = new_visitor(browser)
        page.goto(f"{address}/model?sample=titanic")
        wait_for_all_stops(page)
        ready = []
        for key in ["ArrowRight"] * 10 + ["ArrowLeft"] * 10:
            ready.append(step(page, key))
            time.sleep(0.5)
        fresh = []
        page.get_by_text("More settings").click()
        for seed in range(8):
            # A new seed empties the stops, and the far end is the last to be prefetched.
            page.get_by_role("spinbutton", name="Seed").fill(str(seed))
            page.keyboard.press("Enter")
            expect(plot(page, "scores")).to_contain_text("so far")
            page.get_by_role("slider").first.scroll_into_view_if_needed()
            fresh.append(step(page, "Home" if seed % 2 else "End"))
        page.close()
    for label, steps in (("prefetched", ready), ("not yet computed", fresh)):
        ours = median(steps)
        print(f"slider step, {label}: {ours:.3f} s, {theirs[None] / ours:.1f}× ({theirs[2] / ours:.1f}× on two cores)")


def new_stop(browser: Any, folder: Path) -> None:
    with serving() as (address, _):
        page = new_visitor(browser)
        page.goto(address)
        upload(page, folder / "bank_full.csv")
        go_to(page, "Model")
        steps = []
        page.get_by_text("More settings").click()
        for seed, key in enumerate(["End", "Home"] * 3, 1):
            # A new seed empties the stops, and the far end is the last to be prefetched.
            page.get_by_role("spinbutton", name="Seed").fill(str(seed))
            page.keyboard.press("Enter")
            expect(plot(page, "scores")).to_contain_text("so far")
            page.get_by_role("slider").first.scroll_into_view_if_needed()
            steps.append(step(page, key))
            assert "PREVIEW from" not in plot(page, "boxes").inner_text()
        page.close()
    print(f"bank_full, first boxes: {median(steps[::2]):.1f} s at leaf 500, {median(steps[1::2]):.1f} s at leaf 1")


def fresh_install(browser: Any, folder: Path) -> None:
    """From the first page to the first chart, with nothing compiled, for a user who takes no time at all."""
    for name in (None, "telco_churn.csv"):
        with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache), serving() as served:
            page, started, server = new_visitor(browser), time.perf_counter(), psutil.Process(served[1].pid)
            spent = sum(server.cpu_times()[:2])
            page.goto(served[0] + ("" if name else "/model?sample=titanic"))
            if name:
                upload(page, folder / name)
                go_to(page, "Model", full=False)
            expect(plot(page, "boxes")).to_be_visible()
            waited, spent = time.perf_counter() - started, sum(server.cpu_times()[:2]) - spent
            print(f"first chart of {name or 'the Titanic sample'}: {waited:.0f} s, {spent:.1f} s of processor time")
            page.close()


def million(browser: Any, folder: Path) -> None:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(1_000_000, 49)).round(4)).add_prefix("x")
    signal = frame["x0"] + 0.5 * frame["x1"] * frame["x2"] + random.normal(size=len(frame))
    for task, target in (("classes", signal > 0), ("a number", signal.round(4))):
        with tempfile.TemporaryDirectory() as scratch, serving() as (address, server):
            path = Path(scratch) / "million.csv"
            csv.write_csv(Table.from_pandas(frame.assign(target=target)), path)
            page = new_visitor(browser)
            page.goto(address)
            started = time.perf_counter()
            upload(page, path)
            read = time.perf_counter()
            go_to(page, "Model", full=False)
            chart = time.perf_counter()
            go_to(page, "Report")
            verdict = time.perf_counter()
            status = Path(f"/proc/{server.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
            print(
                f"1,000,000 × 50, {task}: uploaded and read in {read - started:.1f} s, first chart "
                f"{chart - read:.1f} s later, the Report {verdict - chart:.0f} s after that, peak {peak:.2f} GB"
            )
            page.close()


def memory(browser: Any, folder: Path) -> None:
    tables = [("titanic3.csv", "survived"), ("telco_churn.csv", "Churn"), ("bank_full.csv", "y")]
    with serving() as (address, server):
        page, sizes = new_visitor(browser), []
        page.goto(address)
        for lap in range(10):
            name, target = tables[lap % 3]
            go_to(page, "Data", full=False)
            upload(page, folder / name)
            choose(page, "Target", target)
            go_to(page, "Model", full=False)
            for key in ["Home", *["ArrowRight"] * 10, *["ArrowLeft"] * 9]:
                page.get_by_role("slider").first.press(key)
                settle(page, full=False)
            sizes.append(psutil.Process(server.pid).memory_info().rss / 1e6)
        page.close()
    print("server MB after each 20 of 200 moves:", ", ".join(f"{size:.0f}" for size in sizes))


def main() -> None:
    parts = {part.__name__: part for part in (first_boxes, slider, new_stop, fresh_install, million, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    with chromium() as browser:
        for name in options.parts:
            parts[name](browser, options.folder)


if __name__ == "__main__":
    main()
