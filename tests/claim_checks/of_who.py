"""Checks for the claims of the Who? tab. A group is found from the words of its rule alone."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from whatmatters.analysis.explore.scores.row_scores import unseen_scores
from whatmatters.analysis.study.columns import column
from whatmatters.analysis.study.dataset import dataset

from .pivot_rows import close, described_by, says


def meeting(words, values):
    """For each row, whether its value is as the words after a column's name describe it."""
    for negation in ("is not ", "is neither "):
        if words.startswith(negation):
            return ~meeting("is " + words.removeprefix(negation).replace(" nor ", " or "), values)
    label = words.partition(" ")[2]
    if label == "missing":
        return described_by("(missing)", values)
    if pd.api.types.is_datetime64_any_dtype(values):
        start, _, end = label.removesuffix(" or later").partition("before ")
        return (values >= (start.removesuffix(" to ") or values.min())) & (values < end if end else True)
    if pd.api.types.is_numeric_dtype(values):
        return described_by(label, values)
    texts = values.astype(object).fillna("missing").astype(str)
    if (texts == label).any():
        return texts == label
    listed = f", {', '.join(label.rsplit(' or ', 1))}, "
    chosen = texts.isin([level for level in texts.unique() if f", {level}, " in listed])
    return chosen if chosen.any() else described_by(label, values)


def _meets(rows, name, words):
    if option := re.fullmatch("(includes|does not include) (.*)", words):
        return rows.has((name, option[2])) == (option[1] == "includes")
    return meeting(words, rows.frame[name])


def _watched(rows):
    """With a duration: also the rows whose outcome is unknown. Returns them, and what takes the place of a mean."""
    study = rows.briefing.study
    if not (watch := dataset(study).outcome.watch):
        return rows, lambda some: some.mean
    frame = pd.DataFrame({name: column(study, name) for name in study.table.frame}).iloc[watch.rows]
    events, weights = pd.Series(watch.in_time * 1.0, frame.index), pd.Series(watch.weights, frame.index)

    def kaplan_meier(some):
        times = some.frame[study.settings.duration]
        at_risk = some.weights.groupby(times).sum()[::-1].cumsum()
        return 1 - (1 - (some.y * some.weights).groupby(times).sum() / at_risk).prod()

    return replace(rows, frame=frame, y=events, weights=weights), kaplan_meier


def group(claim, rows):
    rows, mean = _watched(rows)
    inside = rows.where(np.all([_meets(rows, *band) for band in claim.bands], axis=0))
    assert len(inside) == claim.numbers["rows"]
    close(claim.numbers["observed"], mean(inside))
    assert (mean(inside) > mean(rows)) == claim.numbers["high"]
    says(claim.text, len(inside), mean(inside), mean(rows))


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
    says(claim.text, *(np.average((rows.y - guess).abs(), weights=rows.weights) for guess in (said, rows.mean)))
