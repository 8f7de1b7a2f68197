"""Rows that are not independent: the same entity many times, or change over time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import f as f_distribution

from ..running.run import Run
from ..study.columns import column
from ..study.dataset import dataset, features
from ..study.feature import GAP, Feature
from ..study.outcome import Outcome
from ..study.settings import ROW_ORDER
from ..study.study import Study
from ..tables import column_kind
from ..text import count, percent, quantity
from .finding import Finding, Remedy, Severity

CHANCE = 1e-4
PERIODS = 5
DRIFT_SHARE = 0.03
MIN_ENTITIES = 20
MANY_ENTITIES = 50
ALIKE, VERY_ALIKE = 0.1, 0.3
# Dates that span more than this are more often births or foundings than the time of the row.
LIFETIME_DAYS = 30 * 365
MOST_ROWS = 100_000
MOST_CANDIDATES = 60


def check_drift(study: Study, run: Run) -> Iterator[Finding]:
    data, target = dataset(study), study.settings.target
    if study.settings.time_by is not None or len(data.rows) < 10 * PERIODS:
        return
    dates = [name for name in study.table.frame if name != target and column_kind(column(study, name)) == "date"]
    found = []
    for name in [*dates[:5], ROW_ORDER]:
        times = data.rows if name == ROW_ORDER else Feature.of(column(study, name)).numbers(data.rows)
        known = ~np.isnan(times)
        if known.mean() < 0.8:
            continue
        # Equal times share a period, so that the file's order cannot pass for a change over time.
        period = ((pd.Series(times[known]).rank().to_numpy() - 0.5) * PERIODS // known.sum()).astype(int)
        rows = data.rows[known]
        share, chance = _explained(_target_columns(data.outcome, rows), period)
        if share >= DRIFT_SHARE and chance < CHANCE:
            found.append((name != ROW_ORDER, share, name, rows, period))
    if not found:
        return
    dated, share, name, rows, period = max(found, key=lambda item: item[:2])
    change = _describe_change(data.outcome, rows, period, target)
    if dated:
        message = (
            f"{change}, ordered by {name}. If that is when each row happened, a random split lets the model see "
            "the future: test on the latest rows."
        )
        lifetime = np.ptp(Feature.of(column(study, name)).values[rows]) > LIFETIME_DAYS
        severity: Severity = "note" if lifetime else "warning"
        remedy = Remedy(f"Split by {name}", {"time_by": name})
        yield Finding("drift", severity, f"{target} changes over time", message, (name,), {"share": share}, remedy)
    else:
        message = f"{change}, in file order. That may only be sorting; if it is time, test on the last rows."
        remedy = Remedy("Split by row order", {"time_by": ROW_ORDER})
        yield Finding("drift", "note", f"{target} changes down the file", message, (), {"share": share}, remedy)


def _describe_change(outcome: Outcome, rows: np.ndarray, period: np.ndarray, target: str) -> str:
    means = pd.DataFrame(_target_columns(outcome, rows)).groupby(period).mean()
    if outcome.classes:
        at = outcome.class_index(None) if len(outcome.classes) == 2 else (means.max() - means.min()).idxmax()
        what, low, high = f"share with {target} = {outcome.classes[at]}", *map(percent, means[at].agg(["min", "max"]))
    else:
        what, low, high = f"mean of {target}", *map(quantity, means[0].agg(["min", "max"]) * outcome.unit)
    return f"The {what} ranges from {low} to {high} across fifths of the rows"


def check_entities(study: Study, run: Run) -> Iterator[Finding]:
    """An entity shows in two ways: its rows share an outcome, and other columns never change within it."""
    data, settings = dataset(study), study.settings
    if settings.group_by is not None or settings.time_by is not None:
        return
    rows = data.rows[:MOST_ROWS]
    # Leaving an ID out does not stop the model from recognising its rows.
    names = tuple(name for name in study.table.frame if name != settings.target)
    candidates = [(f, *found) for f in features(study, names) if (found := _entity_codes(f, rows))]
    inputs = features(study, data.real_columns[:200])
    best = None
    for index, (feature, kept, codes) in enumerate(candidates[:MOST_CANDIDATES]):
        run.step(index / len(candidates), "Looking for repeated entities")
        target = _target_columns(data.outcome, kept)
        alike = _alike_within(target, codes, ordered=feature.kind == "number")
        if alike < ALIKE:
            continue
        fixed = sum(_fixed_within(other.values[kept], codes) for other in inputs if other.name != feature.name)
        entities = int(codes.max()) + 1
        strong = fixed >= 2 or (fixed >= 1 and (entities >= MANY_ENTITIES or alike >= VERY_ALIKE))
        if (strong or entities >= MANY_ENTITIES) and (best is None or (strong, alike) > best[:2]):
            best = strong, alike, feature.name, entities, len(kept) / entities, fixed
    if best:
        strong, alike, name, entities, size, fixed = best
        also = f", and {count(fixed, 'other column')} never change{'s' * (fixed == 1)} within one" if fixed else ""
        message = (
            f"{name} has {count(entities, 'value')} with about {size:.0f} rows each. Those rows have a similar "
            f"{settings.target}{also}. If each is one customer, patient or site, a random split lets the model "
            "recognise them."
        )
        remedy = Remedy(f"Split by {name}", {"group_by": name})
        severity: Severity = "warning" if strong or alike >= VERY_ALIKE else "note"
        yield Finding("repeated_entity", severity, f"Rows repeat by {name}", message, (name,), {"alike": alike}, remedy)


def _entity_codes(feature: Feature, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The rows that name an entity and their codes, if the column could be an ID that repeats."""
    values = feature.values[rows]
    if feature.kind == "category":
        named = (values != len(feature.levels) - 1) | (feature.levels[-1] != GAP)
    else:
        named = np.isfinite(values)
        if feature.kind == "date" or (values[named][:200] % 1).any():
            return None
    if named.mean() < 0.8:
        return None
    _, codes, sizes = np.unique(values[named], return_inverse=True, return_counts=True)
    repeats = sizes[sizes > 1].sum() >= 0.7 * len(codes) and sizes.max() <= 0.25 * len(codes)
    return (rows[named], codes) if len(sizes) >= MIN_ENTITIES and repeats else None


def _alike_within(target: np.ndarray, codes: np.ndarray, ordered: bool) -> float:
    """The intraclass correlation, or 0 where chance could give it."""
    if ordered and _follows_the_order(target, codes):
        return 0.0
    share, chance = _explained(target, codes)
    return share if chance < CHANCE else 0.0


def _follows_the_order(target: np.ndarray, codes: np.ndarray) -> bool:
    """Rows of one age are alike too, but so are neighbouring ages. Neighbouring IDs are not."""
    means = pd.DataFrame(target).groupby(codes).mean()
    ranks = means[means.var().idxmax()].rank()
    if ranks.nunique() < 2:
        return False
    trend = ranks.corr(ranks.index.to_series())
    centred = ranks - ranks.mean()
    neighbourly = (centred * centred.shift()).sum() / (centred**2).sum()
    return bool(max(abs(trend), neighbourly) > 3 / np.sqrt(len(ranks)))


def _fixed_within(values: np.ndarray, codes: np.ndarray) -> bool:
    """A column with many values, yet only one for each entity."""
    own = pd.factorize(values, use_na_sentinel=False)[0]
    last = np.zeros(codes.max() + 1, own.dtype)
    last[codes] = own
    return bool(np.bincount(own).max() <= 0.7 * len(own) and (last[codes] == own).mean() >= 0.99)


def _target_columns(outcome: Outcome, rows: np.ndarray) -> np.ndarray:
    values = outcome.values[rows]
    return np.eye(len(outcome.classes), dtype=np.float32)[values] if outcome.classes else values[:, None]


def _explained(target: np.ndarray, codes: np.ndarray) -> tuple[float, float]:
    """The share of variance between groups, less what chance gives, and the F test's p-value."""
    sizes = np.bincount(codes)
    n, groups = len(codes), np.count_nonzero(sizes)
    centred = target - target.mean(axis=0)
    total = float((centred**2).sum(dtype=float))
    if groups < 2 or groups == n or total == 0:
        return 0.0, 1.0
    between = sum((np.bincount(codes, values) ** 2 / np.maximum(sizes, 1)).sum() for values in centred.T)
    within = max(total - between, 1e-12 * total) / (n - groups)
    chance = f_distribution.sf(between / (groups - 1) / within, groups - 1, n - groups)
    return float(1 - within / (total / (n - 1))), float(chance)
