"""Checks for the claims of the further questions."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd

from whatmatters.analysis.study.dataset import dataset
from whatmatters.analysis.study.study import Study

from .pivot_rows import Rows, close, says

CALENDAR = ("%Y", "%Y Q%q", "%Y-%m")


def _line(rows, band):
    """A segment or a period. One with no column is a file."""
    name, label = band
    if not name:
        if label != rows.briefing.answers["change"].labels[0]:
            return rows
        return Rows.of(SimpleNamespace(study=Study(rows.earlier, rows.briefing.study.settings)))
    values = rows.frame[name]
    for written in CALENDAR if pd.api.types.is_datetime64_any_dtype(values) else ():
        if (chosen := values.dt.to_period("D").dt.strftime(written) == label).any():
            return rows.where(chosen)
    return rows.within(band)


def _cells(claim, rows):
    """The average of each quoted cell, which must be the claim's own."""
    found = {}
    for part, line, band in zip(claim.numbers, claim.bands[::2], claim.bands[1::2], strict=True):
        cell = _line(rows, line).within(band)
        assert len(cell) >= min(10, len(rows) // 100), f"{part} rests on {len(cell)} rows"
        close(claim.numbers[part], cell.mean)
        found[part] = cell.mean
    return found


def _by_value(rows, name, least):
    """A pivot table with a line for each value, of a column that has few."""
    values = rows.frame[name]
    groups = (rows.where(values == value) for value in (values.dropna().unique() if values.nunique() <= 31 else ()))
    return [group.mean for group in groups if len(group) >= least]


def segment_averages(claim, rows):
    top, bottom = (_line(rows, band) for band in claim.bands)
    close(claim.numbers["highest"], top.mean)
    close(claim.numbers["lowest"], bottom.mean)
    says(claim.text, *dict.fromkeys([top.mean, bottom.mean]))
    if ", against " in claim.text:
        assert top.mean - bottom.mean > 1.5 * np.hypot(top.error, bottom.error)


def swing(claim, rows):
    low, high, other_low, other_high = _cells(claim, rows).values()
    assert high - low > other_high - other_low >= 0
    says(claim.text, low, high, other_low)
    # The bands must not have hidden a peak that would turn the sentence round.
    more, less = (_by_value(_line(rows, band), claim.columns[0], 100) for band in claim.bands[::4])
    if len(more) == len(less) > 1:
        assert np.ptp(more) > np.ptp(less)


def contrast(claim, rows):
    a, b, c, d = _cells(claim, rows).values()
    steps = claim.text.partition("”, ")[2].split(", and ")
    for words, start, end in ((steps[0], a, b), (", and ".join(steps[1:]), c, d)):
        if "stays near" in words:
            says(words, start)
            says(words, end)
        else:
            assert ("rises by" if end > start else "falls by") in words
            says(words, abs(end - start) * (100 if " point" in words else 1), start, end)


def depends(claim, rows):
    """It quotes no figure. The contrast that follows it does."""
    assert not claim.numbers and claim.columns[0] in rows.frame


def opposite(claim, rows):
    first, second = np.reshape(list(_cells(claim, rows).values()), (-1, 2)).T
    assert np.corrcoef(first, second)[0, 1] < 0


def opposite_ways(claim, rows):
    a, b, c, d = _cells(claim, rows).values()
    assert (b - a) * (d - c) < 0 and ("but rises" if d > c else "but falls") in claim.text


def one_way(claim, rows):
    """It holds other things equal, so a pivot table can only show that there is no clear peak or dip."""
    means = np.array(list(_cells(claim, rows).values()))
    line = _line(rows, claim.bands[0]) if len(means) else None
    spread = np.sqrt(np.average((line.y - line.mean) ** 2, weights=line.weights)) if line else 0
    errors = np.array(
        [max(cell.error, spread / len(cell) ** 0.5) for cell in (line.within(band) for band in claim.bands[1::2])]
    )
    if len(means) > 2:
        least = np.maximum(np.ptp(means) / 3, 4 * np.hypot(errors, errors[:, None]))
        assert not all(np.triu(sign * (means - means[:, None]) > least).any() for sign in (1, -1))


def no_way(claim, rows):
    assert not claim.numbers and "No clear direction" in claim.text


def top(claim, rows):
    line, highest = _line(rows, claim.bands[0]), _cells(claim, rows)["top"]
    least = 10 if "of its values" in claim.text else min(20, max(10, len(rows) // 50))
    assert len(line.within(claim.bands[1])) >= least
    # Only where a band is one value, and not a range or an option that cells list.
    if line.within(claim.bands[1]).frame[claim.columns[0]].nunique() == 1:
        assert highest >= max(_by_value(line, claim.columns[0], max(20, len(line) // 8)), default=highest) - 1e-9


def _shares(rows, label):
    segment = next(each for each in rows.briefing.answers["segments"].segments if each.name == label)
    return {verdict.name: verdict.share for verdict in segment.verdicts.ranking if verdict.tier != "none"}


def larger_share(claim, rows):
    """Shares are the model's, so the words are checked against its bars."""
    close(claim.numbers["more"], _shares(rows, claim.bands[0].label)[claim.columns[0]])
    assert claim.numbers["more"] > claim.numbers["less"]
    says(claim.text, *claim.numbers.values())


def leaders(claim, rows):
    bars = [_shares(rows, band.label) for band in claim.bands]
    assert {max(each, key=each.get) for each in bars} == set(claim.columns)
    if "every segment" in claim.text:
        assert len(claim.columns) == 1 and len(bars) == len(rows.briefing.answers["segments"].segments)


def short_list(claim, rows):
    promised, whole = claim.numbers.values()
    close(whole, rows.briefing.answers["short_list"].whole.value)
    says(claim.text, *([promised, whole] if "against" in claim.text else [whole]))
    assert " enough: " not in claim.text or promised >= 0.95 * whole


def change(claim, rows):
    before, after = (_line(rows, band).mean for band in claim.bands)
    close(claim.numbers["before"], before)
    close(claim.numbers["after"], after)
    if "did not clearly" in claim.text:
        says(claim.text, before, after)
        return
    assert (" rose " if after > before else " fell ") in claim.text
    size = abs(after - before)
    in_percent = " rose by " not in claim.text and " fell by " not in claim.text
    says(claim.text, size / before if in_percent else size * (100 if " point" in claim.text else 1), before, after)


def cause(claim, rows):
    """Least squares on flags for each column's values or tenths gives much the same part of the change."""
    study, part = rows.briefing.study, claim.numbers["part"]
    sides, data = [_line(rows, band) for band in claim.bands], dataset(study)
    answer, families = rows.briefing.answers["change"], {v.name: v.columns for v in rows.briefing.verdicts.ranking}
    skipped = {claim.bands[0].column, *answer.columns.apart, *answer.columns.new}
    frame = pd.concat([side.frame for side in sides], ignore_index=True)
    flags = {name: _flags(frame[name]) for name in data.real_columns if name not in skipped}
    y, weights = (np.concatenate([getattr(side, key) for side in sides]) for key in ("y", "weights"))
    later, shift = np.repeat([False, True], [len(side) for side in sides]), data.outcome.log_shift
    total = sides[1].mean - sides[0].mean
    if shift is not None:
        y, total = np.log(y + shift), np.log((sides[1].mean + shift) / (sides[0].mean + shift))
    X, root = np.column_stack([later, ~later, *flags.values()]), np.sqrt(weights)
    slopes = np.linalg.lstsq(X * root[:, None], y * root, rcond=None)[0]
    moved = np.average(X[later], 0, weights[later]) - np.average(X[~later], 0, weights[~later])
    named = {name for driver in claim.columns for name in families.get(driver, [driver])}
    own = np.concatenate([[False] * 2, *([name in named] * each.shape[1] for name, each in flags.items())])
    noise = 2 * np.hypot(sides[0].error, sides[1].error) / abs(sides[1].mean - sides[0].mean)
    assert abs(part - (found := (moved * slopes)[own].sum() / total)) < 0.15 * max(1, abs(part)) + noise, found
    ranges = {"mostly": (0.5, np.inf), "partly": (0.2, 0.5), "little": (0.1, 0.2), "none of it": (-np.inf, 0.1)}
    assert all(low <= part <= high for word, (low, high) in ranges.items() if f" {word}" in claim.text)


def _flags(values):
    if pd.api.types.is_datetime64_any_dtype(values) or (
        pd.api.types.is_numeric_dtype(values) and values.nunique() > 31
    ):
        values = pd.qcut(values, 12, duplicates="drop")
    values = values.astype(str).fillna("")
    return pd.get_dummies(values.where(values.isin(values.value_counts().index[:31]), "")).to_numpy(float)


def despite(claim, rows):
    assert bool(claim.text) == bool(claim.columns)


def move(claim, rows):
    sides, (name,) = [_line(rows, band) for band in claim.bands[:2]], claim.columns
    if claim.bands[2:]:
        sides = [replace(side, y=pd.Series(side.has(claim.bands[2]) * 1.0, side.y.index)) for side in sides]
    else:
        assert pd.concat([side.frame[name] for side in sides]).nunique() > 12, "a few values may be codes"
        sides = [replace(side, y=side.frame[name]).where(np.isfinite(side.frame[name])) for side in sides]
    close(claim.numbers["before"], sides[0].mean)
    close(claim.numbers["after"], sides[1].mean)
    says(claim.text, *(side.mean for side in sides))


def everywhere(claim, rows):
    before, after = np.reshape(list(_cells(claim, rows).values()), (-1, 2)).T
    assert (after > before).all() if "rose" in claim.text else (after < before).all()
    for line in claim.bands[0], claim.bands[2]:
        inside = _line(rows, line)
        assert np.any([inside.has(band) for band in claim.bands[1::2]], axis=0).all()
