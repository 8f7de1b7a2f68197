"""Columns that nearly give the target away."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..modelling.problem import Problem
from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.feature import GAP, Feature
from ..study.outcome import Outcome
from ..study.splits import Split, Splitter
from ..study.study import Study
from ..text import count, listing, percent
from .finding import Finding, Remedy

LEAK_SKILL = 0.85
SUM_SKILL = 0.99
MOST_SUMMED = 8
PRESENCE_ROWS = 50
PRESENCE_CHANCE = 1e-6
MOST_CELLS = 2_000_000
FEWEST_TEST_ROWS = 5
ADVICE = "If that is known only after the outcome, leave it out; if it is an honest driver, keep it."


def check_leaks(study: Study, run: Run) -> Iterator[Finding]:
    data, target = dataset(study), study.settings.target
    outcome, inputs = data.outcome, features(study, data.real_columns)
    most = int(np.clip(MOST_CELLS / len(inputs), 2000, 20_000))
    rows = np.random.default_rng(study.settings.seed).permutation(data.rows)[:most]
    # At random whatever the study's split: trees cannot follow a leak beyond the range that they saw.
    split = Splitter(outcome.values if outcome.classes else None).split(rows, 0.3, study.settings.seed)
    if len(split.test) < FEWEST_TEST_ROWS:
        return
    skills = {}
    for index, feature in enumerate(inputs):
        run.step(index / len(inputs), "Looking for leaks")
        skills[feature.name] = _skill_alone(feature, outcome, split)

    summed, sum_skill = ((), 0.0) if outcome.classes else _summing_columns(inputs, outcome, split)
    if len(summed) == 1:
        # A tree misses even an exact copy of a long-tailed target.
        skills[summed[0]] = sum_skill
    if len(summed) > 1:
        message = f"A sum of {listing(summed, MOST_SUMMED)} gives {target} almost exactly (R² {sum_skill:.3f})."
        yield _leak(summed, message, skill=sum_skill)
    for feature in inputs:
        name, skill = feature.name, skills[feature.name]
        if len(summed) > 1 and name in summed:
            continue
        if skill >= LEAK_SKILL:
            message = f"{name} alone predicts {target}: it removes {percent(skill)} of a constant guess's error."
            yield _leak((name,), message, skill=skill)
        elif fixed := _fixed_by_presence(feature, outcome, data.rows):
            state, size, label = fixed
            message = f"On all {count(size, 'row')} where {name} is {state}, {target} is {label}."
            yield _leak((name,), message, rows=size)


def _leak(columns: tuple[str, ...], message: str, **evidence: float) -> Finding:
    remedy = Remedy(f"Leave out {listing(columns, 3)}", {"exclude": columns})
    title = f"{listing(columns, 3)} may give the answer away"
    return Finding("leak", "warning", title, f"{message} {ADVICE}", columns, evidence, remedy)


def _skill_alone(feature: Feature, outcome: Outcome, split: Split) -> float:
    """Held-out skill of one small tree. It sees gaps too."""
    # Codes as plain numbers, since pooling would hide a relabelled target with many small classes.
    problem = Problem(
        [replace(feature, kind="number", steps=0, ticks=None) if feature.levels else feature], outcome, split
    )
    kind = DecisionTreeClassifier if outcome.classes else DecisionTreeRegressor
    leaves = max(32, 2 * len(outcome.classes), min(2 * len(feature.levels), 400))
    leaf = min(5, max(1, len(split.train) // max(20, 4 * len(outcome.classes))))
    tree = kind(min_samples_leaf=leaf, max_leaf_nodes=leaves, random_state=0)
    with config_context(skip_parameter_validation=True):
        tree.fit(problem.X_train, problem.y_train)
    if not outcome.classes:
        return problem.test_skill(tree.predict)
    return problem.test_skill(lambda X: tree.predict_proba(X) @ np.eye(len(outcome.classes))[tree.classes_])


def _summing_columns(inputs: list[Feature], outcome: Outcome, split: Split) -> tuple[tuple[str, ...], float]:
    """The fewest columns whose weighted sum gives the target on held-out rows."""
    numbers = [feature for feature in inputs if feature.kind == "number"]
    if not numbers:
        return (), 0.0
    rows, n = np.concatenate(split), len(split.train)
    # In a total, a gap adds nothing.
    X = np.nan_to_num(np.column_stack([feature.numbers(rows) for feature in numbers]))
    X /= np.maximum(np.abs(X).max(axis=0), 1e-300)
    X -= X[:n].mean(axis=0)
    y = outcome.values[rows] - outcome.values[split.train].mean()

    def skill(chosen: list[int]) -> float:
        weights = np.linalg.lstsq(X[:n, chosen], y[:n])[0]
        predictions = X[n:, chosen] @ weights + outcome.values[split.train].mean()
        return outcome.skill(split.test, predictions, split.train)

    chosen: list[int] = []
    unexplained = X[:n].copy()
    for _ in range(min(MOST_SUMMED, len(numbers), n // 4)):
        sizes = (unexplained**2).sum(axis=0)
        gains = np.where(sizes > 1e-18, (y[:n] @ unexplained) ** 2 / np.maximum(sizes, 1e-18), 0)
        if not gains.any():
            break
        chosen.append(int(gains.argmax()))
        step = unexplained[:, chosen[-1]] / np.sqrt(sizes[chosen[-1]])
        unexplained -= np.outer(step, step @ unexplained)
    if not chosen or (best := skill(chosen)) < SUM_SKILL:
        return (), 0.0
    # Keep a small part of an exact total, but not a column that merely helps a little.
    enough = 1 - 1e-9 if best > 1 - 1e-9 else SUM_SKILL
    for at in reversed(chosen.copy()):
        if len(chosen) > 1 and skill([other for other in chosen if other != at]) >= enough:
            chosen.remove(at)
    return tuple(numbers[at].name for at in sorted(chosen)), skill(chosen)


def _fixed_by_presence(feature: Feature, outcome: Outcome, rows: np.ndarray) -> tuple[str, int, str] | None:
    if not outcome.classes:
        return None
    if feature.kind == "category":
        gaps = (feature.values[rows] == len(feature.levels) - 1) & (feature.levels[-1] == GAP)
    else:
        gaps = np.isnan(feature.values[rows])
    states = {"filled in": ~gaps, "empty": gaps} if gaps.any() else {}
    # An amount such as a refund is often 0 where it is absent.
    if feature.kind == "number" and (zeros := feature.values[rows] == 0).mean() >= 0.5:
        states |= {"not 0": ~zeros & ~gaps} if len(np.unique(feature.values[rows])) > 10 else {}
    for state, chosen in states.items():
        marked = rows[chosen]
        labels = outcome.values[marked]
        if len(marked) >= PRESENCE_ROWS and np.ptp(labels) == 0:
            by_chance = outcome.class_shares(rows)[labels[0]] ** len(marked)
            if by_chance < PRESENCE_CHANCE:
                return state, len(marked), outcome.classes[labels[0]]
    return None
