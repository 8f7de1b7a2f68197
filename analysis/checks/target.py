"""The target: rows without one, wild values, its scale, and whether it is a number at all."""

from collections.abc import Iterator

import numpy as np

from ..phrases import named, phrase
from ..running.run import Run
from ..study.columns import column
from ..study.dataset import dataset
from ..study.outcome import MIN_CLASS_ROWS, has_long_tail
from ..study.study import Study
from ..tables import column_kind
from ..text import count, listing, percent, quantity, verb
from .codes import suggested_codes
from .finding import Finding, Remedy, Severity

MOST_WILD, ROWS_PER_WILD = 5, 20
# How many times as far from the middle as any other value. A long tail has wide steps of its own.
WILD, WILD_IN_A_TAIL = 3, 30
WILD_SHARE = 0.2
MANY_SET_ASIDE = 0.2


def check_set_aside(study: Study, run: Run) -> Iterator[Finding]:
    data, target = dataset(study), study.settings.target
    if missing := data.outcome.missing:
        share = missing / len(study.table.frame)
        message = phrase(
            "Set aside: {} ({}) with no usable value of {}.", count(missing, "row"), percent(share), named(target)
        )
        severity: Severity = "warning" if share > MANY_SET_ASIDE else "note"
        title = f"{count(missing, 'row')} without a target"
        yield Finding("missing_target", severity, title, message, (target,), {"rows": missing})
    if rare := dict(data.outcome.rare_classes):
        message = (
            f"Set aside: {count(sum(rare.values()), 'row')} of {listing(list(rare))}. "
            f"A class needs {MIN_CLASS_ROWS} rows to be split."
        )
        title = f"{count(len(rare), 'class', 'classes')} too small to split"
        yield Finding("rare_class", "note", title, message, (target,), {"rows": sum(rare.values())})
    if data.undated:
        name = str(study.settings.time_by)
        message = phrase("Set aside: {} with no value of {} to split by.", count(data.undated, "row"), named(name))
        yield Finding("missing_time", "note", "Rows without a time", message, (name,), {"rows": data.undated})


def check_wild_values(study: Study, run: Run) -> Iterator[Finding]:
    data, target = dataset(study), study.settings.target
    cells = column(study, target)
    if data.outcome.classes or column_kind(cells) != "number":
        return
    rows = data.rows[~cells.isin(suggested_codes(study, target)).to_numpy()[data.rows]]
    values = cells.to_numpy(float)[rows]
    wild = np.sort(_wild(values))
    if data.outcome.is_rate:
        # A huge count is in order where the exposure is huge too.
        wild = np.intersect1d(wild, _wild(data.outcome.values[rows]))
    if not len(wild):
        return
    places, others = rows[wild] + 1, np.delete(values, wild)
    where = [f"{_in_full(value)} in row {place:,}" for value, place in zip(values[wild], places, strict=True)]
    low, high = (quantity(end, others.max() - others.min()) for end in (others.min(), others.max()))
    message = phrase(
        "{} is {}, while its other values run from {} to {}. {} can outweigh all other rows, and hide the drivers.",
        named(target),
        listing(where, MOST_WILD),
        low,
        high,
        verb(where, "One such value", "A few such values"),
    )
    remedy = Remedy(f"Set {verb(where, 'it', 'them')} aside", {"gaps": {target: tuple(values[wild].tolist())}})
    title = phrase("{} has {}", named(target), verb(where, "a wild value", f"{len(wild)} wild values"))
    evidence = {"value": values[wild[0]], "row": places[0], "rows": len(wild)}
    yield Finding("wild_value", "warning", title, message, (target,), evidence, remedy)


def _wild(values: np.ndarray) -> np.ndarray:
    """The positions of the few values that lie far beyond all others, and hold much of the variance."""
    most = min(MOST_WILD, len(values) // ROWS_PER_WILD)
    if not most or not np.ptp(values / 2):
        return np.empty(0, int)
    distance = np.abs(values / 2 - np.median(values / 2))
    distance /= distance.max()
    farthest = np.argpartition(-distance, most)[: most + 1]
    farthest = farthest[np.argsort(-distance[farthest])]
    factor = WILD_IN_A_TAIL if has_long_tail(values) else WILD
    for n in range(most, 0, -1):
        apart = distance[farthest[n - 1]] >= factor * distance[farthest[n]] > 0
        if apart and (distance[farthest[:n]] ** 2).sum() >= WILD_SHARE * (distance**2).sum():
            return farthest[:n]
    return farthest[:0]


def _in_full(value: float) -> str:
    """So that it can be looked up in the file."""
    return f"{value:,.12g}".replace("-", "−")


def check_scale(study: Study, run: Run) -> Iterator[Finding]:
    data, target, chosen = dataset(study), study.settings.target, study.settings.target_scale
    outcome = data.outcome
    if outcome.classes or outcome.is_rate or chosen == "log" or (chosen is None and outcome.scale == "plain"):
        return
    values = outcome.in_own_units(outcome.values[data.rows])
    if chosen == "plain" and not has_long_tail(values):
        return
    weights = outcome.weights_of(data.rows)
    median = np.median(values) if weights is None else np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    # Taking a logarithm and undoing it can leave a speck where a zero was.
    median = median if median > 1e-12 * values.max() else 0.0
    tail = phrase(
        "The middle value of {} is {}, yet the largest is {}.", named(target), quantity(median), quantity(values.max())
    )
    if chosen is None:
        title, remedy = (
            named(target) + " is explained on a log scale",
            Remedy("Use the plain scale", {"target_scale": "plain"}),
        )
        message = phrase(
            "{} On a log scale every doubling counts the same, so a few large rows do not decide the ranking.", tail
        )
    else:
        title, remedy = (
            "A few large values dominate " + named(target),
            Remedy("Use a log scale", {"target_scale": "log"}),
        )
        message = phrase(
            "{} The largest rows can hide what drives the rest. On a log scale every doubling counts the same.", tail
        )
    yield Finding("skewed_target", "note", title, message, (target,), {"median": median, "max": values.max()}, remedy)


def check_task(study: Study) -> Iterator[Finding]:
    data, target = dataset(study), study.settings.target
    if not data.task_unclear:
        return
    cells = column(study, target).iloc[data.rows]
    values = [value if isinstance(value, str) else quantity(value) for value in cells.drop_duplicates().sort_values()]
    if data.outcome.classes:
        taken, remedy = "labels", Remedy("Treat it as a number", {"task": "regression"})
    else:
        taken, remedy = "a number", Remedy("Treat it as labels", {"task": "classification"})
    message = phrase(
        "The values of {} ({}) could be amounts or ratings, or only labels for kinds. They are taken as {}. If "
        "that is wrong, set the task to {}.",
        named(target),
        listing(values, 10),
        taken,
        remedy.changes["task"],
    )
    yield Finding(
        "unclear_task", "note", phrase("{} is taken as {}", named(target), taken), message, (target,), {}, remedy
    )
