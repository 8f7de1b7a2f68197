"""A column that looks like survey weights, and the rows that have none."""

import re
from collections.abc import Iterator

import numpy as np

from ..running.run import Run
from ..study.columns import column
from ..study.dataset import dataset
from ..study.study import Study
from ..tables import column_kind
from ..text import count, percent, quantity
from .finding import Finding, Remedy
from .name_words import words_of

WEIGHT = re.compile(r"\w*(weight(s|ing)?|wgh?t|wt)|(wgh?t|wt)\w*|poids|pond(er\w+)?|\w*gewicht(ung)?|pesos?|weging")
OF_A_THING = re.compile(
    r"\b([kmµμ]?g|kilo\w*|gram\w*|lbs?|pounds?|oz|ounces?|ton\w*|carats?|body\w*|birth\w*|net|gross|dry|wet|whole|"
    r"product|item|unit|parcel|package|ship\w*)\b"
)
# Only such a name marks weights that add up to a population, as those can be of any size.
OF_A_SURVEY = re.compile(
    r"\b(survey|sampl(e|ing)|design|pop\w*|household|hh|respondent|rak(e|ed|ing)|rim|calib\w*|expansion|sondage|"
    r"ponder\w+|gewichtung|weighting|(fnl|fin|final|per|hh|p|samp)(wgh?t|wt)|pweight|wt(fin|int|mec)\w*)\b"
)
POPULATION_SPREAD = 0.3


def check_weights(study: Study, run: Run) -> Iterator[Finding]:
    data, chosen = dataset(study), study.settings.weight_by
    if chosen is None:
        yield from _suggestion(study)
    elif data.weightless:
        share = data.weightless / len(study.table.frame)
        message = f"Set aside: {count(data.weightless, 'row')} ({percent(share)}) where {chosen} is zero or empty."
        title = f"{count(data.weightless, 'row')} without a weight"
        yield Finding("missing_weight", "note", title, message, (chosen,), {"rows": data.weightless})


def _suggestion(study: Study) -> Iterator[Finding]:
    names = [name for name in study.table.frame if name != study.settings.target and _looks_like_weights(study, name)]
    if not names:
        return
    name, values = names[0], column(study, names[0])
    others = f" {count(len(names) - 1, 'other column')} could be weights too." if names[1:] else ""
    message = (
        f"{name} runs from {quantity(values.min())} to {quantity(values.max())}, and averages "
        f"{quantity(values.mean())}. If it says how much each row should count, use it so: the answer then speaks "
        f"for the population, and not just for those who took part.{others}"
    )
    remedy = Remedy(f"Weight by {name}", {"weight_by": name})
    title = f"{name} looks like survey weights"
    yield Finding("likely_weight", "note", title, message, tuple(names), {"mean": values.mean()}, remedy)


def _looks_like_weights(study: Study, name: str) -> bool:
    words = words_of(f"{name} {study.table.labels.get(name, '')}")
    # A question can mention weight in passing.
    named = any(map(WEIGHT.fullmatch, words if len(words) <= 8 else words_of(name)))
    if not named or OF_A_THING.search(" ".join(words)) or column_kind(column(study, name)) != "number":
        return False
    values = column(study, name).to_numpy(float)
    positive = values[values > 0]
    if len(positive) < len(values) / 2 or (values < 0).any() or positive.max() > 1e12 or not np.ptp(positive):
        return False
    if OF_A_SURVEY.search(" ".join(words)) and positive.std() >= POPULATION_SPREAD * positive.mean():
        return True
    # Weights are scaled to average 1, and a part of the rows stays near that.
    slack = np.clip(3 * positive.std() / np.sqrt(len(positive)), 0.03, 0.15)
    return bool(min(abs(positive.mean() - 1), abs(np.nanmean(values) - 1)) <= slack and (positive % 1).any())
