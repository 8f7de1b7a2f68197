"""Checks for the claims of the Who? tab. A group is found from the words of its rule alone."""

import numpy as np
import pandas as pd

from .pivot_rows import close, described_by, says


def meeting(words, values):
    """For each row, whether its value is as the words after a column's name describe it."""
    for negation, plain in (("is not ", "is "), ("does not include ", "includes "), ("is neither ", "is ")):
        if words.startswith(negation):
            return ~meeting(plain + words.removeprefix(negation).replace(" nor ", " or "), values)
    label = words.partition(" ")[2]
    if label == "missing":
        return described_by("(missing)", values)
    if pd.api.types.is_datetime64_any_dtype(values):
        start, _, end = label.removesuffix(" or later").partition("before ")
        return (values >= (start.removesuffix(" to ") or values.min())) & (values < end if end else True)
    if pd.api.types.is_numeric_dtype(values) or words.startswith("includes"):
        return described_by(label, values)
    texts = values.astype(object).fillna("missing").astype(str)
    if (texts == label).any():
        return texts == label
    listed = f", {', '.join(label.rsplit(' or ', 1))}, "
    chosen = texts.isin([level for level in texts.unique() if f", {level}, " in listed])
    return chosen if chosen.any() else described_by(label, values)


def group(claim, rows):
    inside = rows.where(np.all([meeting(words, rows.frame[name]) for name, words in claim.bands], axis=0))
    assert len(inside) == claim.numbers["rows"]
    close(claim.numbers["observed"], inside.mean)
    assert (inside.mean > rows.mean) == claim.numbers["high"]
    says(claim.text, len(inside), inside.mean, rows.mean)
