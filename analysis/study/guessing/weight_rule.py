"""Is a column a survey's weights? It needs both the name and the values."""

import re

import numpy as np
import pandas as pd

from ...tables import column_kind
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


def looks_like_weights(column: pd.Series, label: str) -> bool:
    name = str(column.name)
    words = words_of(f"{name} {label}")
    # A question can mention weight in passing.
    named = any(map(WEIGHT.fullmatch, words if len(words) <= 8 else words_of(name)))
    if not named or OF_A_THING.search(" ".join(words)) or column_kind(column) != "number":
        return False
    values = column.to_numpy(float)
    positive = values[values > 0]
    if len(positive) < len(values) / 2 or (values < 0).any() or positive.max() > 1e12 or not np.ptp(positive):
        return False
    if OF_A_SURVEY.search(" ".join(words)) and positive.std() >= POPULATION_SPREAD * positive.mean():
        return True
    # Weights are scaled to average 1, and a part of the rows stays near that.
    slack = np.clip(3 * positive.std() / np.sqrt(len(positive)), 0.03, 0.15)
    return bool(min(abs(positive.mean() - 1), abs(np.nanmean(values) - 1)) <= slack and (positive % 1).any())
