"""Checks for the claims of What if? A plain comparison is recomputed, and an adjusted one must agree with its parts."""

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from .pivot_rows import close, says


def _answer(rows):
    found = rows.briefing.answers["lever"]
    return found, found.levels[found.leading]


def _unit(rows):
    return 100 if rows.briefing.names.is_chance else 1


def _gap(claim, rows):
    return rows.within(claim.bands[0]).mean - rows.within(claim.bands[1]).mean


def _with_a_level(rows):
    found, _ = _answer(rows)
    return rows.where(np.any([rows.has((found.column, level.label)) for level in found.levels], axis=0))


def _spoken_of(rows):
    """The rows that the leading figure holds for."""
    rows, part = _with_a_level(rows), _answer(rows)[1].part
    labels = rows.briefing.study.table.frame.index
    return rows if part is None else rows.where(rows.frame.index.isin(labels[part]))


def lever_difference(claim, rows):
    value, low, high = (_unit(rows) * each for each in claim.numbers.values())
    found, level = _answer(rows)
    assert low <= value <= high
    if not found.held_equal:
        close(claim.numbers["difference"], _gap(claim, rows))
        errors = np.hypot(*(rows.within(band).error for band in claim.bands))
        assert max(high - value, value - low) >= 1.95 * errors * _unit(rows)
    if " raises " in claim.text:
        assert low > 0
    if " lowers " in claim.text:
        assert high < 0
        value, low, high = -value, -high, -low
    says(claim.text.replace("+", " "), value, low, high)
    assert claim.text.startswith("For ") == (level.part is not None)


def lever_untold(claim, rows):
    assert all(level.difference is None for level in _answer(rows)[0].levels)


def lever_averages(claim, rows):
    found, level = _answer(rows)
    close(claim.numbers["level"] - claim.numbers["reference"], level.difference.value)
    for band, value in zip(claim.bands, claim.numbers.values(), strict=True):
        if not found.held_equal:
            close(value, rows.within(band).mean)
    says(claim.text, *claim.numbers.values())


def lever_total(claim, rows):
    (_, level), spoken, total = _answer(rows), _spoken_of(rows), claim.numbers["total"]
    assert claim.numbers["rows"] == len(spoken)
    is_watched = rows.briefing.study.settings.duration is not None
    close(total, level.difference.value * (1000 if is_watched else spoken.weights.sum()))
    about = float(claim.text.partition("be about ")[2].split()[0].replace(",", ""))
    assert abs(about - abs(total)) <= max(0.05 * abs(total), 0.5)
    assert (" more " in claim.text.partition("be about")[2]) == (total > 0)
    says(claim.text, 1000 if is_watched else len(spoken))


def lever_for_whom(claim, rows):
    larger, smaller = claim.numbers.values()
    assert abs(larger) > abs(smaller)
    assert "opposite ways" not in claim.text or larger * smaller < 0
    for band, value in zip(claim.bands[2:], (larger, smaller), strict=True):
        if not _answer(rows)[0].held_equal:
            close(value, _gap(claim, rows.within(band)))
    says(claim.text.replace("+", " "), _unit(rows) * larger, _unit(rows) * smaller)


def lever_part(claim, rows):
    spoken, everyone = _spoken_of(rows), _with_a_level(rows)
    assert claim.numbers["rows"] == len(spoken) < len(everyone)
    assert all(len(spoken.within(band)) >= 10 for band in claim.bands[:2])
    for band in claim.bands[2:]:
        rest = everyone.where(~everyone.frame.index.isin(spoken.frame.index))
        says(claim.text, spoken.has(band).mean(), rest.has(band).mean())


def lever_basis(claim, rows):
    close(claim.numbers["plain"], _gap(claim, rows))
    found, level = _answer(rows)
    assert not set(found.held_equal) & {found.column, *found.after}
    assert level.difference is None or "outside the table" in claim.text


def lever_randomised(claim, rows):
    """No column's halves or common levels differ starkly between the lever's levels."""
    (found, _), rows, others = _answer(rows), _with_a_level(rows), claim.columns[1:]
    says(claim.text, len(others))
    levels = np.argmax([rows.has((found.column, level.label)) for level in found.levels], axis=0)
    settings = rows.briefing.study.settings
    for name in others if not (settings.group_by or settings.time_by or rows.weights.std()) else ():
        values = rows.frame[name]
        is_number = pd.api.types.is_numeric_dtype(values)
        half = values > values.median() if is_number else values == values.mode().iloc[0]
        assert chi2_contingency(pd.crosstab(levels, half.to_numpy())).pvalue > 1e-5 / len(others)
