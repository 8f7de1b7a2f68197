"""Items that are rated on one scale, and the average rating of each."""

import re
from dataclasses import dataclass, field

import numpy as np

from ..running.run import Run
from ..study.dataset import dataset, features
from ..study.feature import Feature
from ..study.guessing.rating_rule import is_rating, looks_counted
from ..study.settings import ROWS
from ..study.study import Study, result

FEWEST_ITEMS = 3
# Plain numbers need more company before they pass for ratings: this many, and this share of the columns.
FEWEST_NUMBERS, SHARE_OF_COLUMNS = 4, 0.25
TOPS = (4, 5, 6, 7, 9, 10)
ROWS_TO_JUDGE_BY = 5000
OPENING = re.compile(r"[^\W\d_]*")


@dataclass(frozen=True)
class Ratings:
    """`averages` is empty where there are no such items. `ends` names the scale's ends, if they have names."""

    averages: dict[str, float] = field(default_factory=dict)
    low: int = 0
    high: int = 0
    ends: tuple[str, ...] = ()


@result(*ROWS)
def ratings(study: Study, run: Run) -> Ratings:
    """Of the scale that most items share."""
    data = dataset(study)
    columns, some = features(study, data.real_columns), data.rows[:: len(data.rows) // ROWS_TO_JUDGE_BY + 1]
    steps, worded = _worded(columns)
    top, numbered = _numbered(columns, some)
    if len(worded) >= max(FEWEST_ITEMS, len(numbered)):
        # An item on which nobody chose some step still counts the steps as the others do.
        places = {f.name: np.array([steps.index(s) + 1.0 for s in f.levels[: f.steps]] + [np.nan]) for f in worded}
        values = {f.name: places[f.name][np.minimum(f.values[data.rows], f.steps)] for f in worded}
        low, high, ends = 1, len(steps), (steps[0], steps[-1])
    elif numbered:
        values = {feature.name: feature.numbers(data.rows) for feature in numbered}
        low, high, ends = int(min(1, *map(np.nanmin, values.values()))), top, None
    else:
        return Ratings()
    averages = {
        name: float(data.outcome.mean(data.rows[known], rated[known]))
        for name, rated in values.items()
        if (known := ~np.isnan(rated)).any()
    }
    return Ratings(averages, low, high, ends or ())


def _worded(columns: list[Feature]) -> tuple[tuple[str, ...], list[Feature]]:
    scales = [feature for feature in columns if is_rating(np.arange(feature.steps))]
    sharing = {
        steps: [feature for feature in scales if set(feature.levels[: feature.steps]) <= set(steps)]
        for steps in dict.fromkeys(feature.levels[: feature.steps] for feature in scales)
    }
    return max(sharing.items(), key=lambda pair: len(pair[1]), default=((), []))


def _numbered(columns: list[Feature], rows: np.ndarray) -> tuple[int, list[Feature]]:
    tallies = {}
    for feature in (feature for feature in columns if feature.kind == "number"):
        values = feature.numbers(rows)
        values = values[~np.isnan(values)]
        if is_rating(values) and values.min() >= 0 and values.max() <= max(TOPS) and not (values % 1).any():
            tallies[feature.name] = np.unique(values, return_counts=True)
    tops = {name: int(distinct[-1]) for name, (distinct, _) in tallies.items()}
    likely = [name for name, top in tops.items() if top in TOPS and not looks_counted(*tallies[name])]
    top = max(TOPS, key=[tops[name] for name in likely].count)
    items = {name for name in likely if tops[name] == top}
    # The worst item may look like a count, or never reach the top. It is named like the others, or comes close.
    openings = {OPENING.findall(name)[0] for name in items} - {""}
    items |= {name for name in tops if tops[name] <= top and OPENING.findall(name)[0] in openings}
    items |= {name for name in likely if tops[name] == top - 1}
    enough = len(items) >= max(FEWEST_NUMBERS, SHARE_OF_COLUMNS * len(columns))
    return top, [feature for feature in columns if enough and feature.name in items]
