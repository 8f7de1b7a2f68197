"""A row's contributions in words, such as "Contract is Month-to-month (+18 points)"."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
import pandas as pd

from ...explore.scores.new_rows import NewRows
from ...explore.scores.row_scores import Contributions
from ...study.feature import GAP, Feature
from ...study.related.join_notes import match_in_words, source_of
from ...text import count, dates_in_words, listing, quantity, verb
from .names import Names
from .pivots import gap_format

REASONS = ("reason_1", "reason_2", "reason_3")
LONGEST_LEVEL = 60
# Below this share of a row's largest contribution, one is only rounding error.
NOTHING = 1e-9
# The reader's notes about lines of a file that get no score.
ROWS_LEFT_OUT = re.compile(r"Left out [\d,]+ rows? (?!above)")
METHODS = {
    "exact": "These are exact Shapley values.",
    "scaled": "These are exact Shapley values of the model's score, scaled to sum to the prediction.",
    "estimated": "These are Shapley values estimated from fixed orders of the columns. They sum to the prediction.",
}


def scores_of(found: Contributions, names: Names) -> pd.DataFrame:
    """The prediction, and the three drivers that move it most, either way. A driver that does nothing is no reason."""
    sizes, rows = np.abs(found.values), np.arange(len(found.values))
    floor = NOTHING * np.maximum(sizes.max(axis=1), np.abs(found.predictions) * 1e-3)
    reasons = dict.fromkeys(REASONS, np.full(len(rows), "", object))
    for reason, chosen in zip(REASONS, np.argsort(-sizes, axis=1, kind="stable").T, strict=False):
        words = facts(found, rows, chosen, names) + _amounts(found.values[rows, chosen], names.is_chance)
        reasons[reason] = np.where(sizes[rows, chosen] > floor, words, "")
    return pd.DataFrame({"prediction": found.predictions} | {k: pd.array(v, "str") for k, v in reasons.items()})


def facts(found: Contributions, rows: np.ndarray, drivers: np.ndarray, names: Names) -> np.ndarray:
    """For each pair of a row and a driver, what is so of that row: "Contract is Month-to-month"."""
    words, leads = np.empty(len(rows), object), found.leads[rows, drivers]
    in_family = {name for driver in found.drivers if driver.columns[1:] for name in driver.columns}
    for lead in np.unique(leads).tolist():
        feature, chosen = found.features[lead], leads == lead
        values, places = np.unique(feature.values[rows[chosen]], return_inverse=True)
        name, rest = names.brief(feature.name), ", with related columns" * (feature.name in in_family)
        told = [f"{name} {said}{rest}" for said in _said(feature, values.tolist(), names)]
        words[chosen] = np.array(told, object)[places]
    return words


def _said(feature: Feature, values: Iterable[float], names: Names) -> Iterator[str]:
    for value in values:
        if feature.vocabulary and feature.levels[int(value)] != GAP:
            yield _mentions(feature, int(value))
        elif feature.kind == "category":
            yield f"is {names.place(feature.name, feature.levels[int(value)], LONGEST_LEVEL)}"
        elif not abs(value) < np.inf:
            yield "is missing"
        elif feature.kind == "date":
            moment = str(np.datetime64(round(value * 24 * 60), "m"))
            yield "is " + dates_in_words(moment.removesuffix("T00:00").replace("T", " "))
        elif abs(value) < 1000 and float(short := f"{value:.5g}") == value:
            # The row's own cell: 11.99 is not 12.
            yield f"is {names.level(feature.name, short).replace('-', '−')}"
        else:
            yield f"is {quantity(value)}"


def _mentions(feature: Feature, level: int) -> str:
    """The rarest first, as they say the most. A word is not said again beside a phrase that holds it."""
    assert feature.ticks is not None
    said = list(compress(feature.options, feature.ticks[level]))[::-1]
    longest = [f"“{each}”" for each in said if sum(f" {each} " in f" {other} " for other in said) == 1]
    return f"mentions {listing(longest, 3)}" if longest else "has none of the common phrases"


def amount(value: float, is_chance: bool) -> str:
    """With its sign: "+18 points", or "−12,300"."""
    return "+−"[int(value < 0)] + (gap_format([value], True)(abs(value)) if is_chance else quantity(abs(value)))


def _amounts(values: np.ndarray, is_chance: bool) -> np.ndarray:
    """Rounded first, so that few need to be written."""
    steps = 10 ** (np.floor(np.log10(np.abs(values).clip(1e-300))) - (1 if is_chance else 2))
    rounded, places = np.unique(np.rint(values / steps) * steps, return_inverse=True)
    return np.array([f" ({amount(value, is_chance)})" for value in rounded.tolist()], object)[places]


def unlike_sentence(rows: NewRows, names: Names) -> str:
    n, total = rows.n_unlike, len(rows.table.frame)
    known = "in the study's table" if rows.is_for_fitted else "that the model learned from"
    links = rows.table.links
    joins = "".join(f" In {source_of(link.table)}, {match_in_words(link.join, link.match)}" for link in links)
    remarks = joins + "".join(f" {note}" for note in rows.table.notes if ROWS_LEFT_OUT.match(note))
    if rows.lacking:
        them = verb(rows.lacking, "it", "them")
        remarks += f" Scored without {names.listed(rows.lacking, 3)}: these rows lack {them}, and the study found no"
        remarks += f" evidence for {them}."
    if not n:
        return f"None of the rows has a value unlike those {known}.{remarks}"
    columns = names.listed(sorted(rows.unlike, key=lambda name: -rows.unlike[name].sum()), 3)
    return (
        f"{n:,} of {count(total, 'row')} {'is' if n == 1 else 'are'} unlike any {known}, "
        f"in {columns}. Trust {'its score' if n == 1 else 'their scores'} less.{remarks}"
    )
