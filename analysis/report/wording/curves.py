"""A driver's effect for one class of interest, with the sentences that its bands support."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...collinearity.families import FAMILY_SUFFIX
from ...stats.averages import Z
from ...stats.bands import enough_rows
from ...study.feature import GAP, LONG_CATEGORY, MIN_LEVEL_ROWS
from ...text import capital, count, listing, one_format, percent, shorten
from ...verdicts.effects import Effect
from ..blocks import Lines
from .names import Names
from .shapes import TURN_ERRORS, differ, turning_points

MOST_PEAKS = 3
OBSERVED, ADJUSTED = "Observed", "Other things equal"
# What is left of an observed gap with other things equal, and what to call that. Between these they agree.
GAP_WORDS = (
    (-np.inf, -0.15, "reverses"),
    (-0.15, 0.2, "mostly closes"),
    (0.2, 0.7, "narrows"),
    (1.5, np.inf, "widens"),
)


class Reading(NamedTuple):
    """A sentence, and the two bands whose gap it is about."""

    text: str
    pair: tuple[int, int] | None = None


@dataclass(frozen=True)
class Curve:
    """Each array has an entry for each of the `labels`, of which the first `ordered` lie on a scale.

    Names are as a reader sees them. `others` is the average of the rows outside each band. The adjusted figures are
    NaN where the rows cannot tell, and hold for the `adjusted_share` of the rows. Where the driver
    pushes opposite ways in two segments, `opposed` shows both, and no sentence gives one way for all.
    """

    column: str
    outcome: str
    is_chance: bool
    labels: tuple[str, ...]
    ordered: int
    rows: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray
    adjusted: np.ndarray
    adjusted_low: np.ndarray
    adjusted_high: np.ndarray
    adjusted_share: float
    others: np.ndarray
    are_options: bool
    is_cut: bool
    hours: bool
    # The fewest rows of a band that a sentence may quote, and whether some level has fewer.
    least_rows: int
    has_rarer: bool
    method: str
    opposed: Lines | None = None

    @cached_property
    def written(self) -> Callable[[float], str]:
        return one_format(self.observed.tolist(), self.is_chance)

    def place(self, band: int) -> str:
        label = self.labels[band]
        if self.is_cut and band < self.ordered:
            first, _, last = label.partition(" to ")
            if self.hours:
                return f"{first}:00" + f"–{last}:59" * bool(last)
            # "From 58% where it is 0 to 2 to 5%" cannot be read.
            if last and not last.startswith("under"):
                return f"{first}–{last}" if re.fullmatch(r"[\d,]+ to [\d,]+", label) else f"between {first} and {last}"
        return "missing" if label == GAP else shorten(label, 44)

    @property
    def finding(self) -> str:
        """What a pivot table would confirm."""
        return self._reading.text if self.opposed else capital(self._reading.text)

    @property
    def caveat(self) -> str:
        """Empty unless the adjusted averages tell another story."""
        if self._reading.pair is None:
            return ""
        a, b = self._reading.pair
        seen, left = self.observed[a] - self.observed[b], self.adjusted[a] - self.adjusted[b]
        margin = np.hypot(*(self.adjusted_high / 2 - self.adjusted_low / 2)[[a, b]])
        if not seen or not abs(seen - left) > margin:
            return ""
        # A gap that could as well be none has not reversed.
        part = left / seen if abs(left) > margin else max(left / seen, 0)
        figures = f"{self.adjusted_figure(a)} against {self.adjusted_figure(b)}"
        among = f" in the {percent(self.adjusted_share)} of rows that compare" * (self.adjusted_share < 1)
        words = (word for least, most, word in GAP_WORDS if least <= part < most)
        return next((f"Other things equal, the gap {word}{among}: {figures}." for word in words), "")

    def adjusted_figure(self, band: int) -> str:
        if np.isnan(self.adjusted[band]):
            return "the rows cannot tell"
        ends = (self.adjusted[band], self.adjusted_low[band], self.adjusted_high[band])
        return "{} ({} to {})".format(*map(self.written, ends))

    @property
    def sentence(self) -> str:
        return f"{self.finding}. {self.caveat}".strip()

    @property
    def rises(self) -> bool:
        last = max(self.ordered - 1, 0)
        return bool(self.observed[last] >= self.observed[0])

    @property
    def band_sizes(self) -> str:
        """For a chart that has no room to give each."""
        sizes = dict.fromkeys(f"{size:,}" for size in (self.rows.min(), self.rows.max()))
        return f"Each bar has {' to '.join(sizes)} rows."

    def table(self) -> pd.DataFrame:
        names = ("rows", "observed", "low", "high", "adjusted", "adjusted_low", "adjusted_high")
        return pd.DataFrame({"label": self.labels, **{name: getattr(self, name) for name in names}})

    @cached_property
    def _errors(self) -> np.ndarray:
        return (self.high / 2 - self.low / 2) / Z

    @cached_property
    def _reading(self) -> Reading:
        if self.opposed:
            return Reading(self.opposed.title)
        solid = np.flatnonzero(self.rows >= self.least_rows)
        scale = solid[solid < self.ordered]
        if self.are_options or len(solid) == 1:
            return self._against_the_rest(solid)
        if len(scale) < 3 or not (points := turning_points(self.observed[scale], self._errors[scale])):
            return self._extremes(solid, scale)
        reading = self._trend(scale, scale[points]) if len(points) == 2 else self._turns(scale, scale[points])
        low, high = self.observed[scale].min(), self.observed[scale].max()
        beyond = [band for band in solid[len(scale) :] if self.low[band] > high or self.high[band] < low]
        return reading._replace(text=reading.text + "".join(f"; it is {self._at(band)}" for band in beyond[:1]))

    def _at(self, band: int, subject: str = "") -> str:
        return f"{self.written(self.observed[band])} where {subject or self.column} is {self.place(band)}"

    def _ends(self, bands: np.ndarray) -> tuple[int, int]:
        return int(bands[self.observed[bands].argmax()]), int(bands[self.observed[bands].argmin()])

    def _extremes(self, solid: np.ndarray, scale: np.ndarray) -> Reading:
        top, bottom = self._ends(solid)
        if not differ(self.observed, self._errors, top, bottom, *([TURN_ERRORS] if len(solid) > 3 else [])):
            span = f"{self.written(self.observed[bottom])} to {self.written(self.observed[top])}"
            return Reading(f"taken alone, {self.column} shows no clear difference in {self.outcome} ({span})")
        if len(self.labels) == 2:
            return Reading(f"{self.outcome} is {self._at(top)}, and {self._at(bottom, 'it')}", (top, bottom))
        text = f"{self.outcome} runs from {self._at(top)}, to {self._at(bottom, 'it')}"
        if not len(scale) and (self.has_rarer or len(solid) < len(self.rows)):
            text += f", among values with {self.least_rows:,} rows or more"
        return Reading(text, (top, bottom))

    def _trend(self, scale: np.ndarray, points: np.ndarray) -> Reading:
        """From end to end, unless an end would hide much of the move."""
        first, last = int(scale[0]), int(scale[-1])
        ends, inner = (self.observed[b] - self.observed[a] for a, b in ((first, last), points))
        if ends / inner < 0.5 or not differ(self.observed, self._errors, first, last):
            first, last = map(int, points)
        way = "rises" if self.observed[last] > self.observed[first] else "falls"
        return Reading(f"{self.outcome} {way} from {self._at(first)}, to {self._at(last, 'it')}", (first, last))

    def _turns(self, scale: np.ndarray, points: np.ndarray) -> Reading:
        top, bottom = self._ends(scale)
        peaks = points[1::2] if self.observed[points[1]] > self.observed[points[0]] else points[::2]
        inner = [int(band) for band in peaks if band in points[1:-1] or (band == top and len(points) > 3)]
        if not inner:
            text = f"{self.outcome} dips to {self._at(bottom)}, and reaches {self._at(top, 'it')}"
            return Reading(text, (bottom, top))
        named = sorted(sorted(inner, key=lambda band: -self.observed[band])[:MOST_PEAKS])
        places = [f"{self.place(band)} ({self.written(self.observed[band])})" for band in named]
        text = f"{self.outcome} peaks where {self.column} is {listing(places)}, and is lowest where it is "
        top = max(named, key=lambda band: self.observed[band])
        return Reading(f"{text}{self.place(bottom)} ({self.written(self.observed[bottom])})", (top, bottom))

    def _against_the_rest(self, solid: np.ndarray) -> Reading:
        others, link = self.others, "includes" if self.are_options else "is"
        apart = np.nan_to_num(np.abs(self.observed - others) / np.maximum(self._errors, 1e-300))
        band = int(solid[apart[solid].argmax()])
        chosen = f"{self.written(self.observed[band])} where {self.column} {link} {self.place(band)}"
        rest = "" if np.isnan(others[band]) else f", and {self.written(others[band])} in the other rows"
        return Reading(f"{self.outcome} is {chosen}{rest}")


def curve_of(effect: Effect, class_index: int, names: Names) -> Curve:
    bands, seen, overall = effect.bands, effect.observed, effect.overall
    means, kept = seen.mean[:, class_index], np.arange(len(bands.labels))
    least = max(bands.least_rows, min(MIN_LEVEL_ROWS, enough_rows(int(overall.rows[0]))))
    least = least if seen.rows.max() >= least else bands.least_rows
    method = "Lines: 95% intervals."
    if not bands.ordered:
        kept = np.argsort(-means, kind="stable")
        if len(kept) > LONG_CATEGORY and not bands.overlap:
            solid = kept[seen.rows[kept] >= least]
            kept = np.union1d(solid, np.argsort(-seen.rows, kind="stable")[:LONG_CATEGORY])
            kept = kept[np.argsort(-means[kept], kind="stable")]
            total, half = len(kept), LONG_CATEGORY // 2 - 1
            if total > LONG_CATEGORY:
                kept = np.concatenate([kept[:half], kept[-half:]])
                method += f" The highest and lowest of {total:,} values."
        kept = kept[np.argsort([bands.labels[at] == GAP for at in kept], kind="stable")]
    if bands.rare_levels:
        method += f" Not shown: {count(bands.rare_levels, 'value')} with under {bands.least_rows:,} rows."
    is_block = bands.overlap and names.is_family(effect.column)
    adjusted = effect.adjusted
    if adjusted.share < 1:
        method += f" {ADJUSTED} is for the {percent(adjusted.share)} of rows that could be in any band with a mark."
    elif np.isnan(adjusted.mean[kept, class_index]).any():
        method += " No mark: too few such rows are otherwise like the rest."
    spare, mean = overall.weight[0] - seen.weight, overall.mean[0, class_index]
    others = mean + (mean - means) * seen.weight / np.where(spare > 1e-9 * overall.weight[0], spare, np.nan)
    return Curve(
        column=names.said(effect.column, 48).removesuffix(FAMILY_SUFFIX * is_block),
        outcome=names.outcome,
        is_chance=names.is_chance,
        labels=tuple(names.short(bands.labels[at], 200) if is_block else bands.labels[at] for at in kept),
        ordered=bands.ordered,
        rows=seen.rows[kept],
        observed=means[kept],
        low=seen.low[kept, class_index],
        high=seen.high[kept, class_index],
        adjusted=adjusted.mean[kept, class_index],
        adjusted_low=adjusted.low[kept, class_index],
        adjusted_high=adjusted.high[kept, class_index],
        adjusted_share=adjusted.share,
        others=others[kept],
        are_options=bands.overlap,
        is_cut=bool(bands.cuts),
        hours=bands.hours,
        least_rows=least,
        has_rarer=bool(bands.rare_levels or (seen.rows < least).any()),
        method=method + names.key([effect.column]),
    )
