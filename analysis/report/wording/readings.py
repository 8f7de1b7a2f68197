"""The claims that a driver's bands support: which way it goes, how much that comes to, and what else explains it."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...study.feature import LONG_CATEGORY
from ...study.guessing.name_words import names_codes
from ...text import capital, count, listing, percent
from ..claims import Band, Claim
from .flag_words import names_a_kind
from .shapes import TURN_ERRORS, differ, level_run, turning_points

if TYPE_CHECKING:
    from .curves import Curve

MOST_PEAKS = 3
# So few numbers may be codes, whatever their column is called.
FEW_CODES = 4
# What is left of an observed gap with other things equal, and what to call that. Between these they agree.
GAP_WORDS = (
    (-np.inf, -0.15, "reverses"),
    (-0.15, 0.2, "mostly closes"),
    (0.2, 0.7, "narrows"),
    (1.5, np.inf, "widens"),
)
# "With married" and "with is active" cannot be said.
NO_NOUN = re.compile(r"^(is|has|was|had|did|can|are|do|to|from|in|on|at)\b|ed$|[?”]$", re.IGNORECASE)


class Reading(NamedTuple):
    """`gist` follows the outcome in a title, and `direction` fills a table's cell. `pair` are bands that differ.

    `top` is the band that the size is about, if that is not the higher of the pair.
    """

    claim: Claim
    gist: str
    direction: str
    pair: tuple[int, int] | None = None
    top: int | None = None


def reading_of(curve: "Curve") -> Reading:
    """From observed averages, and only from bands with rows enough."""
    solid = curve.solid
    scale = solid[solid < curve.ordered]
    if not len(solid):
        gist = f"cannot be compared by {curve.column}"
        text = _sentence(curve, gist, f"no group has {curve.least_rows:,} rows")
        return Reading(
            Claim("too_thin", text, (curve.name,), numbers={"least": curve.least_rows}), gist, "too few rows"
        )
    if curve.are_options or len(solid) == 1:
        return _against_the_rest(curve, solid)
    if len(scale) < 3 or not (points := turning_points(curve.observed[scale], curve.errors[scale])):
        return _extremes(curve, solid)
    if len(points) == 2 and _zigzags_as_codes(curve, scale):
        return _extremes(curve, solid)
    reading = _trend(curve, scale, scale[points]) if len(points) == 2 else _turns(curve, scale, scale[points])
    low, high, claim = curve.observed[scale].min(), curve.observed[scale].max(), reading.claim
    for band in [band for band in solid[len(scale) :] if curve.low[band] > high or curve.high[band] < low][:1]:
        text = f"{claim.text}; {_figure(curve, band)} where it is {curve.place(band)}"
        more = _claim(curve, "", "", beyond=band)
        claim = replace(claim, text=text, bands=claim.bands + more.bands, numbers={**claim.numbers, **more.numbers})
    return reading._replace(claim=claim)


def _zigzags_as_codes(curve: "Curve", scale: np.ndarray) -> bool:
    """Numbers that may be codes read as a trend only if every step goes the same way."""
    steps = np.diff(curve.observed[scale])
    if not (curve.is_cut and steps.min() < 0 < steps.max()):
        return False
    are_bare = len(scale) <= LONG_CATEGORY and all(curve.labels[band].isdigit() for band in scale)
    clear = steps[[differ(curve.observed, curve.errors, a, b, TURN_ERRORS) for a, b in pairwise(scale)]]
    may_be_codes = are_bare and (names_a_kind(curve.column) or len(set(np.sign(clear))) > 1)
    return len(scale) <= FEW_CODES or names_codes(curve.column) or may_be_codes


def caveat_of(curve: "Curve", reading: Reading) -> Claim | None:
    """Where the adjusted averages tell another story."""
    if reading.pair is None:
        return None
    a, b = reading.pair
    whole = curve.observed[a] - curve.observed[b]
    known = [int(band) for band in curve.solid if not np.isnan(curve.adjusted[band])]
    if moved := not {a, b} <= set(known):
        # The extremes often have no figure, and the bands nearest to them still tell which way it goes.
        places = np.arange(len(curve.labels)) if max(a, b) < curve.ordered else curve.observed
        between = [band for band in known if min(places[[a, b]]) <= places[band] <= max(places[[a, b]])]
        if len(between) < 2:
            return None
        a, b = (min(between, key=lambda band: abs(places[band] - places[end])) for end in (a, b))
    seen, left = curve.observed[a] - curve.observed[b], curve.adjusted[a] - curve.adjusted[b]
    margin = np.hypot(*(curve.adjusted_high / 2 - curve.adjusted_low / 2)[[a, b]])
    # Bands that do not show the sentence's gap cannot say what becomes of it.
    if seen * whole <= 0 or not abs(seen - left) > margin:
        return None
    # A gap that could as well be none has not reversed, and one of which a third may remain has not mostly closed.
    part = left / seen if abs(left) > margin else max(left / seen, 0)
    # Nor has one closed whose figures lie further apart than before, if the other way round.
    if not part and abs(left) >= abs(seen):
        return None
    for word in (word for least, most, word in GAP_WORDS if least <= part < most):
        if word == "mostly closes" and (abs(left) + margin) / abs(seen) > 1 / 3:
            word = "narrows" if abs(left) > margin and part > 0 else "is no longer clear"
        # It is the gap between these bands that changes, and the sentence before has quoted another.
        gap = "the gap" + f" between {_end(curve, a)} and {_end(curve, b)}" * moved
        figures = " against ".join(map(curve.adjusted_figure, (a, b)))
        figures += f", from an observed {_figure(curve, a)} against {_figure(curve, b)}" * moved
        return _claim(curve, "adjusted_gap", f"Other things equal{_among(curve)}, {gap} {word}: {figures}.", a=a, b=b)
    return None


def size_of(curve: "Curve", reading: Reading) -> Claim | None:
    """The highest band, with its neighbours that also lie above the overall figure, against that figure."""
    top = max(reading.pair, key=curve.observed.__getitem__) if reading.top is None and reading.pair else reading.top
    if top is None or curve.observed[top] <= curve.overall:
        return None
    first = last = top
    above = [band for band in range(curve.ordered) if curve.observed[band] > curve.overall] * (top < curve.ordered)
    while first - 1 in above:
        first -= 1
    while last + 1 in above:
        last += 1
    run = slice(first, last + 1)
    size, gap = int(curve.rows[run].sum()), np.average(curve.observed[run], weights=curve.weight[run]) - curve.overall
    rows, more = f"{size:,} {curve.rows_are or 'rows'} {_where(curve, first, last)}", round(size * gap)
    if not curve.is_chance:
        text = f"The {rows} are {curve.written(gap)}{curve.unit} above the overall average."
    # Within a horizon, some of the cases were never seen.
    elif more < 2 or curve.unit:
        return None
    elif curve.they_do:
        text = f"Of the {rows}, {more:,} more {curve.they_do} than at the overall rate."
    else:
        text = f"The {rows} have {count(more, 'more case')} than at the overall rate."
    bands = tuple(Band(curve.name, label) for label in curve.own_labels[run])
    return Claim("size", text, (curve.name,), bands, {"rows": size, "gap": float(gap)})


def _claim(curve: "Curve", kind: str, text: str, **bands: int) -> Claim:
    """Each band's average goes by the band's part in the sentence."""
    quoted = tuple(Band(curve.name, curve.own_labels[band]) for band in bands.values())
    return Claim(kind, text, (curve.name,), quoted, {part: float(curve.observed[at]) for part, at in bands.items()})


def _sentence(curve: "Curve", gist: str, figures: str) -> str:
    return f"{capital(curve.outcome)} {gist}: {figures}"


def _figure(curve: "Curve", band: int) -> str:
    return curve.written(curve.observed[band])


def _at(curve: "Curve", band: int) -> str:
    return f"{_figure(curve, band)} {'for' if curve.is_date else 'at'} {curve.place(band)}"


def _has(curve: "Curve", band: int) -> str:
    """ "With" or "without", for a column of yes and no."""
    labels = [curve.place(each).casefold() for each in range(len(curve.labels))]
    is_flag = sorted(labels) in (["no", "yes"], ["false", "true"]) and not NO_NOUN.search(curve.column)
    return ("with" if labels[band] in ("yes", "true") else "without") * is_flag


def _where(curve: "Curve", band: int, last: int | None = None) -> str:
    if has := _has(curve, band):
        return f"{has} {curve.column}"
    # Flags with no question of their own go by the first of them.
    if curve.are_options and curve.column.casefold() in map(str.casefold, curve.labels):
        return f"with {curve.place(band)}"
    return f"where {curve.column} {'includes' if curve.are_options else 'is'} {curve.place(band, last)}"


def _where_it(curve: "Curve", band: int) -> str:
    return f"{has} it" if (has := _has(curve, band)) else f"where it is {curve.place(band)}"


def _among(curve: "Curve") -> str:
    if curve.of_a_model:
        return " in the model"
    return f", in the {percent(curve.adjusted_share)} of rows that compare" * (curve.adjusted_share < 1)


def _ends(values: np.ndarray, bands: np.ndarray) -> tuple[int, int]:
    return int(bands[values[bands].argmax()]), int(bands[values[bands].argmin()])


def _share_against(curve: "Curve", gist: str, band: int, other: str) -> str:
    if not (curve.is_chance and curve.they_do):
        return _sentence(curve, gist, f"{_figure(curve, band)}, against {other}")
    rows, where = f"{_figure(curve, band)} of {curve.rows_are or 'rows'}", _where(curve, band)
    parts = (rows, where, curve.they_do) if _has(curve, band) else (rows, curve.they_do, where)
    return f"{' '.join(parts)}, against {other}"


def _extremes(curve: "Curve", solid: np.ndarray) -> Reading:
    (top, bottom), is_pair = _ends(curve.observed, solid), len(curve.labels) == 2
    by = [TURN_ERRORS] * (len(solid) > 3)
    if not differ(curve.observed, curve.errors, top, bottom, *by):
        return _other_things_equal(curve, solid, by) or _unclear(curve, top, bottom)
    order = solid[np.argsort(curve.observed[solid], kind="stable")]
    # Where several share the top and one is alone at the bottom, that one is the finding.
    is_low = differ(curve.observed, curve.errors, *order[:2]) and not differ(curve.observed, curve.errors, *order[-2:])
    word, named, other = ("lowest", bottom, top) if is_low else ("highest", top, bottom)
    gist = f"is {'higher' if is_pair else word} {_where(curve, named)}"
    rest = "of the rest" if is_pair and curve.is_chance and curve.they_do else _where_it(curve, other)
    text = _share_against(curve, gist, named, f"{_figure(curve, other)} {rest}")
    text += f", among values with {curve.least_rows:,} rows or more" * curve.has_rarer
    claim = _claim(curve, "extremes", text, **{word: named, "highest" if is_low else "lowest": other})
    most = int(solid[((curve.observed - curve.overall) * curve.rows)[solid].argmax()]) if is_low else top
    # A title is read without the sentence's ending, and a rare value may go further.
    beyond = (curve.observed - curve.observed[named]) * (-1 if is_low else 1) > 0
    gist += ", rare values aside" * bool(beyond.any())
    return Reading(claim, gist, f"{word} at {curve.place(named)}", (named, other), most)


def _other_things_equal(curve: "Curve", solid: np.ndarray, by: list[float]) -> Reading | None:
    """For a driver whose effect other columns hide."""
    if len(known := solid[~np.isnan(curve.adjusted[solid])]) < 2:
        return None
    top, bottom = _ends(curve.adjusted, known)
    if not differ(curve.adjusted, curve.adjusted_errors, top, bottom, *by):
        return None
    gist = f"is {'higher' if len(curve.labels) == 2 else 'highest'} {_where(curve, top)}, other things equal"
    figures = f"{curve.adjusted_figure(top)}, against {curve.adjusted_figure(bottom)} {_where_it(curve, bottom)}"
    claim = _claim(curve, "hidden_gap", _sentence(curve, gist + _among(curve), figures), highest=top, lowest=bottom)
    return Reading(claim, gist, f"highest at {curve.place(top)}, other things equal")


def _unclear(curve: "Curve", top: int, bottom: int) -> Reading:
    gist = f"is {'higher' if len(curve.labels) == 2 else 'highest'} {_where(curve, top)}, though that may be chance"
    text = _sentence(curve, gist, f"{_figure(curve, top)}, against {_figure(curve, bottom)} {_where_it(curve, bottom)}")
    return Reading(_claim(curve, "unclear", text, highest=top, lowest=bottom), gist, "unclear")


def _trend(curve: "Curve", scale: np.ndarray, points: np.ndarray) -> Reading:
    """From end to end, unless an end would hide much of the move."""
    first, last = int(scale[0]), int(scale[-1])
    ends, inner = (curve.observed[b] - curve.observed[a] for a, b in ((first, last), points))
    if ends / inner < 0.5 or not differ(curve.observed, curve.errors, first, last):
        first, last = map(int, points)
    way = "rises" if curve.observed[last] > curve.observed[first] else "falls"
    if not curve.is_cut:
        gist = f"{way} as {curve.column} nears {curve.place(last)}"
    else:
        gist = f"{way} as {curve.column} {'advances' if curve.is_date or curve.hours else 'rises'}"
    if (first, last) == (scale[0], scale[-1]):
        gist += _level_part(curve, scale)
    else:
        # It holds for a stretch only, and a title is read without its figures.
        gist = f"{way} as {curve.column} goes from {_end(curve, first)} to {_end(curve, last)}"
    text = _sentence(curve, gist, f"{_at(curve, first)}, against {_at(curve, last)}")
    direction = f"{way} with it" if curve.is_cut else f"{way} towards {curve.place(last)}"
    direction = direction if (first, last) == (scale[0], scale[-1]) else f"{direction}, in part"
    return Reading(_claim(curve, "trend", text, first=first, last=last), gist, direction, (first, last))


def _end(curve: "Curve", band: int) -> str:
    place = curve.place(band)
    return f"“{place}”" if " to " in place and not place.startswith("“") else place


def _level_part(curve: "Curve", scale: np.ndarray) -> str:
    """A step at one end is no steady rise."""
    if not curve.is_cut or curve.is_date:
        return ""
    run = np.array([np.array(curve.centres)[scale], curve.observed[scale], curve.errors[scale]])
    early, late = level_run(*run), level_run(*run[:, ::-1], flat=True)
    if not (early or late):
        return ""
    words, band = ("mainly", scale[early]) if early >= late else ("then levels off", scale[-late])
    return f", {words} from {curve.place(band).partition(' to ')[0].removesuffix(' or more')} on"


def _turns(curve: "Curve", scale: np.ndarray, points: np.ndarray) -> Reading:
    seen, (top, bottom) = curve.observed, _ends(curve.observed, scale)
    highs = points[1::2] if seen[points[1]] > seen[points[0]] else points[::2]
    if not (inner := [int(band) for band in highs if band in points[1:-1] or (band == top and len(points) > 3)]):
        gist = f"dips {_where(curve, bottom)}"
        text = _sentence(curve, gist, f"{_figure(curve, bottom)}, against {_at(curve, top)}")
        claim = _claim(curve, "dip", text, lowest=bottom, highest=top)
        return Reading(claim, gist, f"lowest at {curve.place(bottom)}", (bottom, top))
    peaks = sorted(sorted(inner, key=lambda band: -seen[band])[:MOST_PEAKS])
    places, figures = (listing([each(band) for band in peaks]) for each in (curve.place, lambda b: _figure(curve, b)))
    gist = f"peaks where {curve.column} is {places}"
    text = _sentence(curve, gist, f"{figures}, against {_at(curve, bottom)}")
    claim = _claim(curve, "peaks", text, **{f"peak {at}": band for at, band in enumerate(peaks, 1)}, lowest=bottom)
    return Reading(claim, gist, f"peaks at {places}", (max(peaks, key=seen.__getitem__), bottom))


def _against_the_rest(curve: "Curve", solid: np.ndarray) -> Reading:
    apart = np.nan_to_num(np.abs(curve.observed - curve.others) / np.maximum(curve.errors, 1e-300))
    band = int(solid[apart[solid].argmax()])
    if np.isnan(rest := curve.others[band]):
        gist = f"is {_figure(curve, band)} {_where(curve, band)}"
        return Reading(_claim(curve, "against_the_rest", f"{capital(curve.outcome)} {gist}", band=band), gist, "")
    way, others = "higher" if curve.observed[band] > rest else "lower", curve.all_rows - int(curve.rows[band])
    gist = f"is {way} {_where(curve, band)}"
    whom = f"the other {count(others, 'row')}" if others < curve.least_rows else "the rest"
    text = _share_against(curve, gist, band, f"{curve.written(rest)} for {whom}")
    return Reading(
        _claim(curve, "against_the_rest", text, band=band), gist, f"{way} with {curve.place(band)}", top=band
    )
