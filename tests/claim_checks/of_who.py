"""Checks for the claims of the Who? tab. A group is found from the words of its rule alone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from whatmatters.analysis.explore.row_scores import unseen_scores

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


def _checked(rows):
    """The rows that a model never saw, highest prediction first, and their predictions."""
    unseen = unseen_scores(rows.briefing.study)
    shuffled = np.random.default_rng(0).permutation(unseen.checked)
    said = pd.Series(unseen.predictions[shuffled], shuffled).sort_values(ascending=False, kind="stable")
    return replace(rows, frame=rows.frame.loc[said.index], y=rows.y[said.index], weights=rows.weights[said.index]), said


def _part(claim, rows, at):
    return rows.where(rows.y.index.isin(np.array_split(rows.y.index.to_numpy(), claim.numbers["parts"])[at]))


def top_scores(claim, rows):
    rows, _ = _checked(rows)
    top = _part(claim, rows, 0)
    says(claim.text, top.mean, rows.mean)
    assert {10: "tenth", 5: "fifth", 3: "third"}[claim.numbers["parts"]] in claim.text
    assert top.mean > rows.mean or "within chance" in claim.text


def face_value(claim, rows):
    rows, said = _checked(rows)
    part = _part(claim, rows, claim.numbers["part"])
    predicted = np.average(said[part.y.index], weights=part.weights)
    says(claim.text, predicted, part.mean)
    assert ("too low" if predicted > part.mean else "too high") not in claim.text


def top_share(claim, rows):
    rows, _ = _checked(rows)
    top = _part(claim, rows, 0)
    says(claim.text, top.y @ top.weights / (rows.y @ rows.weights))


def typical_miss(claim, rows):
    rows, said = _checked(rows)
    misses, promised = (rows.y - said).abs(), claim.numbers["model"]
    assert rows.weights[misses < promised * 0.999].sum() <= rows.weights.sum() / 2
    assert rows.weights[misses <= promised * 1.001].sum() >= rows.weights.sum() / 2
    says(claim.text, promised, claim.numbers["guess"])
