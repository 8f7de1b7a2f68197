"""Codes with labels, as SPSS and Stata keep a survey's answers."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..notes import Notes
from ..values.cells import clean_text, text_of
from .off_scale import is_off_scale
from .scales import MOST_POINTS, implied_scale, lowest_first, rated_part, sounds_ordered

REORDERED = "Ordered {columns} by the labels and not by the codes, so that the top is {examples}."


def with_value_labels(
    name: str, column: pd.Series, given: Mapping[Any, str], measure: str | None, notes: Notes
) -> pd.Series:
    """A category, unless the labels name only a few values of a quantity."""
    codes = sorted(column.dropna().unique())
    labels = {code: text for code, label in given.items() if (text := clean_text(label))}
    steps = [code for code in codes if not is_off_scale(labels.get(code, ""))]
    named = [code for code in steps if code in labels and labels[code] != text_of(code)]
    if not named or (len(steps) > MOST_POINTS and len(named) < 0.8 * len(steps)):
        return column
    is_numeric = column.dtype.kind in "if"
    if is_numeric and len(named) < len(steps) and not any(label_code > steps[0] for label_code in labels):
        return column  # a count whose 0 is called "None"
    # Numbers stay in sight where some have no label, or share one.
    repeats = Counter(labels.get(code) for code in codes)
    partly = is_numeric and len(named) < 0.8 * len(steps)

    def level(code: Any) -> str:
        text, label = text_of(code), labels.get(code)
        if label is None or label.startswith(text):
            return text if label is None else label
        is_step = not is_off_scale(label)
        return f"{text} - {label}" if (partly and is_step) or repeats[label] > 1 else label

    levels = [level(code) for code in codes]
    texts = column.map(dict(zip(codes, levels, strict=True)))
    words = [labels[code] for code in named]
    if not (is_numeric and (measure == "ordinal" or sounds_ordered(words) or implied_scale(levels))):
        return texts.astype(pd.CategoricalDtype(list(dict.fromkeys(levels))))

    # A label that nobody chose is a step too, if it fits the scale or lies inside it.
    whole = sorted({*steps, *(code for code in labels if not is_off_scale(labels[code]))})
    if not implied_scale([level(code) for code in whole]):
        # Codes such as -1 and 97 stand apart from a scale's own, whatever their words.
        run = max(
            np.split(whole, np.flatnonzero((np.diff(whole) > 2) | (np.diff(np.sign(whole)) > 1)) + 1), key=len
        ).tolist()
        stands_alone = not partly and len(run) > 2 and implied_scale([level(code) for code in run])
        whole = run if stands_alone else [code for code in whole if steps[0] <= code <= steps[-1]]
    if partly and whole[-1] - whole[0] < MOST_POINTS:
        whole = sorted({*whole, *range(int(whole[0]) + 1, int(whole[-1]))})
    coded = rated_part(tuple(dict.fromkeys(map(level, whole if len(whole) <= MOST_POINTS else steps))))
    # Code 1 is as often the best answer as the worst.
    if (scale := lowest_first(coded) or coded) != coded:
        notes.about(name, REORDERED, examples=scale[-1:])
    return texts.astype(pd.CategoricalDtype(list(dict.fromkeys([*scale, *levels])), ordered=True))
