"""Columns that nearly give the target away."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..collinearity.one_hot import one_hot_blocks
from ..modelling.problem import Problem
from ..phrases import each_named, named, phrase
from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.feature import GAP, LONG_CATEGORY, MIN_LEVEL_ROWS, Feature
from ..study.outcome import Outcome
from ..study.splitting.splits import Split, Splitter
from ..study.study import Study
from ..text import count, listing, percent
from .finding import Finding, Remedy

LEAK_SKILL = 0.85
SUM_SKILL = 0.99
# Neighbouring rows give a rough skill at once. A tree then measures those that reach this.
ROUGH_SKILL = 0.5
MOST_SUMMED, MOST_NAMED = 8, 12
PRESENCE_ROWS = 50
PRESENCE_CHANCE = 1e-6
MOST_CELLS, MOST_ROWS = 2_000_000, 20_000
FEWEST_TEST_ROWS = 5
ADVICE = "If that is known only after the outcome, leave it out; if it is an honest driver, keep it."


def check_leaks(study: Study, run: Run, advice: str = ADVICE) -> Iterator[Finding]:
    return (replace(leak, message=phrase("{} {}", leak.message, advice)) for leak in _leaks(study, run))


def _leaks(study: Study, run: Run) -> Iterator[Finding]:
    data, target = dataset(study), study.settings.target
    outcome, inputs = data.outcome, features(study, data.real_columns)
    most = int(np.clip(MOST_CELLS / len(inputs), 2000, MOST_ROWS))
    rows = np.random.default_rng(study.settings.seed).choice(data.rows, min(most, len(data.rows)), replace=False)
    # At random whatever the study's split: trees cannot follow a leak beyond the range that they saw.
    split = Splitter(outcome.values if outcome.classes else None).split(rows, 0.3, study.settings.seed)
    if len(split.test) < FEWEST_TEST_ROWS:
        return
    skills = {}
    for index, feature in enumerate(inputs):
        run.step(index / len(inputs), "Looking for leaks")
        skills[feature.name] = _skill_alone(feature, outcome, split)

    together: list[str] = []
    for block in one_hot_blocks(inputs, rows):
        if (skill := _skill_alone(_spelled_by(features(study, block)), outcome, split)) >= LEAK_SKILL:
            together += block
            message = phrase(
                "Together, {} explain {} of the differences in {}.",
                listing(each_named(block), MOST_NAMED),
                percent(skill),
                named(target),
            )
            yield _leak(tuple(block), message, skill=skill)
    inputs = [feature for feature in inputs if feature.name not in together]
    summed, sum_skill = ((), 0.0) if outcome.classes else _summing_columns(inputs, _on_plain_scale(outcome), split)
    if len(summed) == 1:
        # A tree misses even an exact copy of a long-tailed target.
        skills[summed[0]] = sum_skill
    if len(summed) > 1:
        message = phrase(
            "{} can be worked out almost exactly from {}, as a kind of sum.",
            named(target),
            listing(each_named(summed), MOST_SUMMED),
        )
        yield _leak(summed, message, skill=sum_skill)
    for feature in inputs:
        name, skill = feature.name, skills[feature.name]
        if len(summed) > 1 and name in summed:
            continue
        if skill >= LEAK_SKILL:
            yield _leak(
                (name,),
                phrase("{} alone explains {} of the differences in {}.", named(name), percent(skill), named(target)),
                skill=skill,
            )
        elif _is_rescaled(feature, outcome, rows):
            message = phrase("{} puts the rows in the same order as {}, as its log would.", named(name), named(target))
            yield _leak((name,), message, rows=len(rows))
        elif fixed := _fixed_by_presence(feature, outcome, data.rows):
            state, size, label = fixed
            message = phrase(
                "On all {} where {} is {}, {} is {}.", count(size, "row"), named(name), state, named(target), label
            )
            yield _leak((name,), message, rows=size)
        elif _cuts_the_target(feature, outcome, rows):
            message = phrase(
                "Each value of {} covers its own range of {}, as if cut from it.", named(name), named(target)
            )
            yield _leak((name,), message, rows=len(rows))
        elif _parts_the_classes(feature, outcome, data.rows):
            message = phrase("One cut of {} tells the two values of {} apart on every row.", named(name), named(target))
            yield _leak((name,), message, rows=len(data.rows))


def _spelled_by(flags: list[Feature]) -> Feature:
    """The category that one-hot flags stand for. Its first level is for rows with no flag on."""
    codes = np.zeros(len(flags[0].values), np.int32)
    for code, flag in enumerate(flags, 1):
        codes[flag.values == 1] = code
    return Feature("flags", "category", codes, ("", *(flag.name for flag in flags)))


def _on_plain_scale(outcome: Outcome) -> Outcome:
    """A total is the sum of its parts, and its logarithm is not."""
    if outcome.scale == "plain":
        return outcome
    values = outcome.in_own_units(outcome.values)
    return replace(outcome, values=values / values.max())


def _leak(columns: tuple[str, ...], message: str, **evidence: float) -> Finding:
    remedy = Remedy("Leave out " + listing(each_named(columns), 3), {"exclude": columns})
    title = listing(each_named(columns), 3) + " may give the answer away"
    return Finding("leak", "warning", title, message, columns, evidence, remedy)


def _skill_alone(feature: Feature, outcome: Outcome, split: Split) -> float:
    """Held-out skill of one small tree. It sees gaps too."""
    if _skill_of_neighbours(feature, outcome, np.concatenate(split)) < ROUGH_SKILL:
        return 0.0
    # Codes as plain numbers, since pooling would hide a relabelled target with many small classes.
    problem = Problem(
        [replace(feature, kind="number", steps=0, ticks=None) if feature.levels else feature], outcome, split
    )
    kind = DecisionTreeClassifier if outcome.classes else DecisionTreeRegressor
    leaves = max(32, 2 * len(outcome.classes), min(2 * len(feature.levels), 400))
    leaf = min(5, max(1, len(split.train) // max(20, 4 * len(outcome.classes))))
    tree = kind(min_samples_leaf=leaf, max_leaf_nodes=leaves, random_state=0)
    with config_context(skip_parameter_validation=True):
        tree.fit(problem.X_train, problem.y_train, problem.train_weights)
    if not outcome.classes:
        return problem.test_skill(tree.predict)
    return problem.test_skill(lambda X: tree.predict_proba(X) @ np.eye(len(outcome.classes))[tree.classes_])


def _skill_of_neighbours(feature: Feature, outcome: Outcome, rows: np.ndarray) -> float:
    """How much more alike the target is between rows that are next in the column's order than between any two.

    `rows` must be shuffled, since ties keep their order.
    """
    y = outcome.values[rows[np.argsort(feature.values[rows], kind="stable")]]
    if outcome.classes:
        near, anywhere = (y[1:] != y[:-1]).mean(), 1 - ((np.bincount(y) / len(y)) ** 2).sum()
    else:
        near, anywhere = (np.diff(y) ** 2).mean(), 2 * y.var()
    return float(1 - near / anywhere) if anywhere else 0.0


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


def _is_rescaled(feature: Feature, outcome: Outcome, rows: np.ndarray) -> bool:
    """A tree misses even an exact log or root of a target with a few huge values."""
    if outcome.classes or feature.kind != "number":
        return False
    both = pd.DataFrame({"x": feature.numbers(rows), "y": outcome.values[rows]})
    return bool(abs(both.corr("spearman", min_periods=len(rows) // 2).iloc[0, 1]) >= SUM_SKILL)


def _cuts_the_target(feature: Feature, outcome: Outcome, rows: np.ndarray) -> bool:
    """As "underweight" does a weight. An honest driver's groups overlap, or else leave a gap between them."""
    if outcome.classes or len(pd.unique(feature.values[rows[:200]])) > LONG_CATEGORY:
        return False
    values = feature.values[rows]
    known = rows[values != feature.levels.index(GAP)] if GAP in feature.levels else rows
    groups = pd.Series(outcome.values[known]).groupby(feature.values[known])
    ranges = groups.agg(["min", "max", "size"]).sort_values("min")
    lows, highs, sizes = (ranges[each].to_numpy() for each in ranges)
    if (sizes >= MIN_LEVEL_ROWS).sum() < 2 or (lows == highs).any() or ((gaps := lows[1:] - highs[:-1]) < 0).any():
        return False
    return bool(gaps.max() <= max(np.diff(np.sort(each)).max() for _, each in groups) * (1 + 1e-9))


def _parts_the_classes(feature: Feature, outcome: Outcome, rows: np.ndarray) -> bool:
    """In a small table, a tree's cut can miss a few held-out rows, and so fall short of a leak's skill."""
    if len(outcome.classes) != 2 or feature.kind == "category":
        return False
    a, b = (feature.values[rows[outcome.values[rows] == each]] for each in (0, 1))
    return min(len(a), len(b)) >= MIN_LEVEL_ROWS and bool(a.max() < b.min() or b.max() < a.min())


def _fixed_by_presence(feature: Feature, outcome: Outcome, rows: np.ndarray) -> tuple[str, int, str] | None:
    if not outcome.classes:
        return None
    values = feature.values[rows]
    if feature.kind == "category":
        gaps = (values == len(feature.levels) - 1) & (feature.levels[-1] == GAP)
    else:
        gaps = np.isnan(values)
    states = {"filled in": ~gaps, "empty": gaps} if gaps.any() else {}
    # An amount such as a refund is often 0 where it is absent.
    if feature.kind == "number" and (zeros := values == 0).mean() >= 0.5:
        states |= {"not 0": ~zeros & ~gaps} if len(pd.unique(values)) > 10 else {}
    for state, chosen in states.items():
        marked = rows[chosen]
        labels = outcome.values[marked]
        if len(marked) >= PRESENCE_ROWS and np.ptp(labels) == 0:
            by_chance = outcome.class_shares(rows)[labels[0]] ** len(marked)
            if by_chance < PRESENCE_CHANCE:
                return state, len(marked), outcome.classes[labels[0]]
    return None
