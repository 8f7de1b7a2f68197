"""Checks for the claims of the answer, the effects and what to fix first."""

import re

import numpy as np
import pandas as pd

from whatmatters.analysis.study.columns import steps_of

from .pivot_rows import close, says

# No sentence may rest on fewer rows.
FEWEST = 10


def overall(claim, rows):
    assert claim.numbers["rows"] == len(rows)
    close(claim.numbers["mean"], rows.mean)
    says(claim.text, rows.mean)
    says(claim.text, len(rows))


def matter_most(claim, rows):
    """Shares are the model's, so the words are held against the chart beside them."""
    judged = rows.briefing.verdicts
    assert (
        bool(claim.columns)
        == bool(judged.leading)
        == ((" most on " if judged.of_a_model else " most for ") in claim.text)
    )
    others = [v.share for v in judged.leading if v.name not in claim.columns and v.tier != "high"]
    assert not claim.columns or max(claim.numbers.values()) >= max(others, default=0) or not rows.briefing.by_share
    assert (
        not claim.columns or bool(re.search("order is close|may matter as much", claim.text)) == judged.order_is_close
    )
    assert not claim.text.endswith("the order is close") or len(claim.columns) > 1
    assert not [f for f in rows.briefing.warnings if f.code == "leak"]


def likely_leak(claim, rows):
    """The columns nearly fix the outcome: as a sum, band by band, or by being filled in."""
    columns, target = rows.frame[list(claim.columns)], rows.frame[rows.briefing.study.settings.target]
    numbers = np.c_[np.ones(len(rows)), columns.select_dtypes("number").fillna(0)]
    left = [rows.y - numbers @ np.linalg.lstsq(numbers, rows.y)[0]]
    for _, values in columns.items():
        bands = pd.qcut(values.rank(), 40, duplicates="drop") if values.dtype.kind == "f" else values
        left.append(rows.y - rows.y.groupby(bands.astype(str).fillna("")).transform("mean"))
    states = [state for _, v in columns.items() for state in (v.isna(), v.notna(), v.notna() & (v != 0))]
    assert min(each.var() for each in left) < 0.3 * rows.y.var() or any(target[s].nunique() == 1 for s in states)


def skill(claim, rows):
    """The figure is the model's. Its words follow from it, and its interval has two ends."""
    value, low, high = claim.numbers.values()
    assert bool(re.search("columns explain|model explains", claim.text)) == (low > 0)
    if low > 0:
        says(claim.text, value, *([low, high] if high - low > 1e-3 else []))
    _no_empty_interval(claim)


def tally(claim, rows):
    leading = rows.briefing.verdicts.leading
    assert claim.numbers["drivers"] == len(leading)
    if "share" in claim.numbers:
        shares = [v.share for v in leading if v.tier == "high"]
        assert abs(claim.numbers["share"] - sum(shares)) <= 0.01 * len(shares)
        says(claim.text, len(leading), claim.numbers["share"])


def trend(claim, rows):
    first, last, *beyond = _quoted(claim, rows)
    says(claim.text, first.mean, last.mean, *(each.mean for each in beyond))
    assert re.search(r" (rises|falls) as ", claim.text)[1] == ("rises" if last.mean > first.mean else "falls")
    assert _differ(first, last)
    labels = list(_pivot(claim, rows).index)
    assert labels.index(claim.bands[0].label) < labels.index(claim.bands[1].label)
    means, move = _pivot(claim, rows, on_scale=True).to_numpy(), abs(last.mean - first.mean)
    half = (len(means) + 1) // 2
    assert ", mainly from " not in claim.text or np.ptp(means[:half]) <= move / 2 + 1e-9
    assert ", then levels off " not in claim.text or np.ptp(means[-half:]) <= move / 2 + 1e-9


def extremes(claim, rows):
    top, bottom = _highest_and_lowest(claim, rows)
    assert _differ(top, bottom)
    assert "higher" not in claim.text.partition(" where ")[0] or len(top) + len(bottom) > 0.9 * len(rows)


def unclear(claim, rows):
    assert not _differ(*_highest_and_lowest(claim, rows), by=4)


def too_thin(claim, rows):
    (name,), curve = claim.columns, _curve(claim, rows)
    sizes = rows.frame[name].value_counts() if name in rows.frame else []
    assert max([*sizes, *(len(rows.within((name, label))) for label in curve.own_labels)]) < claim.numbers["least"]


def peaks(claim, rows):
    quoted, means = _quoted(claim, rows), _pivot(claim, rows, on_scale=True)
    says(claim.text, *(each.mean for each in quoted))
    for part, band in zip(claim.numbers, claim.bands, strict=True):
        if part.startswith("peak"):
            at = means.index.get_loc(band.label)
            close(means.iloc[at], means.iloc[max(at - 1, 0) : at + 2].max())
    close(claim.numbers["lowest"], means.min())


def dip(claim, rows):
    (bottom, top, *_), means = _quoted(claim, rows), _pivot(claim, rows, on_scale=True)
    says(claim.text, bottom.mean, top.mean)
    close(bottom.mean, means.min())
    close(top.mean, means.max())
    assert means.iloc[0] > bottom.mean < means.iloc[-1]


def against_the_rest(claim, rows):
    (band,), rest = _quoted(claim, rows), rows.where(~rows.has(claim.bands[0]))
    says(claim.text, band.mean, *([rest.mean] if len(rest) else []), *[len(rest)] * (0 < len(rest) < FEWEST))
    assert not len(rest) or f" is {'lower' if band.mean > rest.mean else 'higher'} wh" not in claim.text


def size(claim, rows):
    chosen = rows.where(np.any([rows.has(band) for band in claim.bands], axis=0))
    gap = chosen.mean - rows.mean
    assert claim.numbers["rows"] == len(chosen) and gap > 0
    close(claim.numbers["gap"], gap)
    says(claim.text, len(chosen), gap if "above" in claim.text else gap * len(chosen))


def adjusted_gap(claim, rows):
    """The adjusted figures are a model's. The word for them follows from the pivot's gap."""
    (a, b), (left_a, left_b) = _quoted(claim, rows), _adjusted(claim, rows)
    part = (left_a - left_b) / (a.mean - b.mean)
    word = re.search(r"the gap.* (reverses|mostly closes|narrows|widens|is no longer clear):", claim.text)[1]
    holds = {"reverses": part < 0, "mostly closes": part < 0.25, "narrows": 0 < part < 1, "widens": part > 1}
    assert holds.get(word, abs(part) < 1)
    if "the gap between" in claim.text:
        says(claim.text.partition("from an observed")[2], a.mean, b.mean)


def hidden_gap(claim, rows):
    top, bottom = _adjusted(claim, rows)
    assert top > bottom and "other things equal" in claim.text
    assert not _differ(*_quoted(claim, rows), by=4)


def fix_first(claim, rows):
    study, found = rows.briefing.study, {}
    for verdict in (v for v in rows.briefing.verdicts.ranking if v.name in claim.numbers):
        means = []
        for name in verdict.columns:
            rated, steps = rows.frame[name], steps_of(study, name)
            rated = rated.astype(object).map({step: at for at, step in enumerate(steps, 1)}) if steps else rated
            means.append(np.average(rated.dropna().astype(float), weights=rows.weights[rated.notna()]))
        found[verdict.name] = np.mean(means), verdict.share
    table, scale = pd.DataFrame(found, ["rating", "share"]).T, rows.briefing.evidence.ratings
    for name, rating in claim.numbers.items():
        # An item that is worded in reverse is mirrored.
        assert np.isclose(table["rating"][name], [rating, scale.low + scale.high - rating]).any()
    usual = np.mean(list(claim.numbers.values()))
    assert all(claim.numbers[name] < usual and table["share"][name] >= table["share"].mean() for name in claim.columns)
    assert claim.text.startswith("Fix first") == bool(claim.columns)


def _curve(claim, rows):
    return rows.briefing.curves_by_column[claim.columns[0]]


def _quoted(claim, rows):
    quoted = [rows.within(band) for band in claim.bands]
    for some, claimed in zip(quoted, claim.numbers.values(), strict=True):
        assert len(some) >= FEWEST
        close(claimed, some.mean)
    return quoted


def _pivot(claim, rows, on_scale=False):
    """The average of each band that has rows enough. The levels of a category come from the rows."""
    curve, (name,) = _curve(claim, rows), claim.columns
    labels = curve.own_labels[: curve.ordered] if on_scale else curve.own_labels
    if not curve.ordered and name in rows.frame and rows.frame[name].dtype == "category":
        labels = {*labels, *rows.frame[name].value_counts().loc[lambda sizes: sizes >= curve.least_rows].index}
    parts = {label: rows.within((name, label)) for label in labels}
    return pd.Series({label: part.mean for label, part in parts.items() if len(part) >= curve.least_rows})


def _highest_and_lowest(claim, rows):
    quoted, means = _quoted(claim, rows), _pivot(claim, rows)
    says(claim.text, *(each.mean for each in quoted))
    top, bottom = quoted if next(iter(claim.numbers)) == "highest" else quoted[::-1]
    assert (" is lowest " if quoted[0] is top else " is high") not in claim.text
    close(top.mean, means.max())
    close(bottom.mean, means.min())
    return top, bottom


def _differ(a, b, by=1.5):
    """A rate's error is at least that of one case."""
    is_rate = a.briefing.names.is_chance
    errors = [
        max(each.error, is_rate * by / 4 / len(each)) * np.sqrt(len(each) / max(len(each) - 1, 1)) for each in (a, b)
    ]
    return abs(a.mean - b.mean) > by * np.hypot(*errors)


def _adjusted(claim, rows):
    """Each stands in the sentence with its interval."""
    curve = _curve(claim, rows)
    places = [curve.own_labels.index(band.label) for band in claim.bands]
    for at in places:
        low, high = curve.adjusted_low[at], curve.adjusted_high[at]
        says(claim.text, curve.adjusted[at], *([low, high] if high - low > 1e-4 else []))
    _no_empty_interval(claim)
    return curve.adjusted[places]


def _no_empty_interval(claim):
    assert not re.search(r"\((\S+) to \1\)", claim.text)
