"""A driver's effect for one class of interest, with the sentences that its bands support."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...collinearity.families import FAMILY_SUFFIX
from ...stats.averages import Z
from ...stats.bands import enough_rows
from ...study.feature import GAP, LONG_CATEGORY, MIN_LEVEL_ROWS
from ...text import DATE, count, dates_in_words, one_format, percent, with_interval
from ...verdicts.effects import Effect
from ..blocks import FEWEST_ROWS, Lines
from ..claims import Claim
from .comment_reading import phrases_reading
from .flag_words import FLAG_WORDS, names_a_kind
from .names import Names, level_said
from .readings import Reading, caveat_of, reading_of, size_of

OBSERVED, ADJUSTED = "Observed", "Other things equal"


@dataclass(frozen=True)
class Curve:
    """Each array has an entry for each of the `labels`, of which the first `ordered` lie on a scale.

    Names are as a reader sees them, apart from `name` and `own_labels`.
    `errors` are for the gap between two bands. `others` is the average outside each band. The adjusted figures are
    NaN where the rows cannot tell, and hold for the `adjusted_share` of the rows. Where the driver
    pushes opposite ways in two segments, `opposed` shows both, and no sentence gives one way for all.
    """

    name: str
    own_labels: tuple[str, ...]
    column: str
    outcome: str
    rows_are: str
    they_do: str
    unit: str
    overall: float
    all_rows: int
    is_chance: bool
    labels: tuple[str, ...]
    ordered: int
    rows: np.ndarray
    weight: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray
    errors: np.ndarray
    adjusted: np.ndarray
    adjusted_low: np.ndarray
    adjusted_high: np.ndarray
    adjusted_share: float
    others: np.ndarray
    are_options: bool
    is_cut: bool
    hours: bool
    # The fewest rows of a band that a sentence may quote, and whether some value, gaps aside, has fewer.
    least_rows: int
    has_rarer: bool
    method: str
    opposed: Lines | None = None
    # Whether the adjusted figures are a fitted model's predictions.
    of_a_model: bool = False
    # Of comments: 1 or -1 for a phrase that goes with a higher or a lower outcome, and else 0.
    ways: np.ndarray | None = None
    centres: tuple[float, ...] = ()

    @cached_property
    def written(self) -> Callable[[float], str]:
        return one_format(self.observed[self.drawn].tolist(), self.is_chance)

    @property
    def is_date(self) -> bool:
        return self.is_cut and bool(DATE.match(self.labels[0]))

    @cached_property
    def solid(self) -> np.ndarray:
        """The bands that a sentence may quote."""
        return np.flatnonzero(self._rows_behind >= self.least_rows)

    @property
    def _rows_behind(self) -> np.ndarray:
        """None stand behind a band that was not watched until the horizon."""
        return self.rows * ~np.isnan(self.observed)

    @cached_property
    def drawn(self) -> np.ndarray:
        """The wide interval of a handful of rows would set the axis for all."""
        rows = self._rows_behind
        return self.solid if len(self.solid) > 1 else np.flatnonzero(rows >= min(FEWEST_ROWS, rows.max()))

    def place(self, band: int, last: int | None = None) -> str:
        """A band inside a sentence, or the run of bands from it to the `last`."""
        label, end = self.labels[band], self.labels[band if last is None else last]
        if {*self.labels} - {GAP} == {*FLAG_WORDS} and not (names_a_kind(self.column) or self.are_options):
            return level_said(FLAG_WORDS.get(label, label), 80)
        if not (self.is_cut and band < self.ordered):
            if label != end and (hours := re.fullmatch(r"(\d+:00)–\S+ \S+–(\d+:59)", f"{label} {end}")):
                return " to ".join(hours.groups())
            return " through ".join(level_said(each, 80) for each in dict.fromkeys([label, end]))
        start, stop = dates_in_words(label.partition(" to ")[0]), dates_in_words(end.rpartition(" to ")[2])
        if self.hours:
            return f"{start}:00" + f" to {stop}:59" * (start != stop)
        if start == stop:
            return start
        if start.startswith("under"):
            return stop if stop.startswith("under") else f"up to {stop}"
        return f"{start} or more" if stop.endswith("or more") else f"{start} to {stop}"

    @cached_property
    def reading(self) -> Reading:
        if not self.opposed:
            return reading_of(self) if self.ways is None else phrases_reading(self)
        gist = f"goes opposite ways with {self.column}, by {self.opposed.pivot.by}"
        return Reading(Claim("opposite", self.opposed.title), gist, f"depends on {self.opposed.pivot.by}")

    @property
    def claims(self) -> list[Claim]:
        """Opposite ways are claimed where their figure is made."""
        more = (caveat_of(self, self.reading), size_of(self, self.reading))
        return [] if self.opposed else [self.reading.claim, *filter(None, more)]

    @property
    def finding(self) -> str:
        """What a pivot table would confirm."""
        return self.reading.claim.text

    @property
    def caveat(self) -> str:
        return claim.text if (claim := caveat_of(self, self.reading)) else ""

    @property
    def gist(self) -> str:
        """For a slide's title, which many read alone."""
        return self.reading.gist + " (the reverse, other things equal)" * ("the gap reverses:" in self.caveat)

    @property
    def size(self) -> str:
        return claim.text if (claim := size_of(self, self.reading)) else ""

    def adjusted_figure(self, band: int) -> str:
        if np.isnan(self.adjusted[band]):
            return "the rows cannot tell"
        return with_interval(self.adjusted[band], self.adjusted_low[band], self.adjusted_high[band], self.written)

    @property
    def sentence(self) -> str:
        return f"{self.finding}. {self.caveat}".strip()

    @property
    def rises(self) -> bool:
        scale = self.observed[self.solid[self.solid < self.ordered]]
        return not len(scale) or bool(scale[-1] >= scale[0])

    @property
    def band_sizes(self) -> str:
        """For a chart that has no room to give each."""
        sizes = dict.fromkeys(f"{size:,}" for size in (self.rows[self.drawn].min(), self.rows.max()))
        return f"Each bar has {' to '.join(sizes)} rows."

    def table(self) -> pd.DataFrame:
        names = ("rows", "observed", "low", "high", "adjusted", "adjusted_low", "adjusted_high")
        return pd.DataFrame({"label": self.own_labels, **{name: getattr(self, name) for name in names}})

    @property
    def adjusted_errors(self) -> np.ndarray:
        return (self.adjusted_high / 2 - self.adjusted_low / 2) / Z


def curve_of(effect: Effect, class_index: int, names: Names) -> Curve:
    bands, seen, overall = effect.bands, effect.observed, effect.overall
    means, kept = seen.mean[:, class_index], np.arange(len(bands.labels))
    least = max(bands.least_rows, MIN_LEVEL_ROWS, enough_rows(int(overall.rows[0])))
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
    ways = None if effect.ways is None else effect.ways[:, class_index]
    if ways is not None and ways.any():
        kept = kept[ways[kept] != 0]
        method += " Only phrases that differ beyond chance. A row can have several."
    elif ways is not None:
        method += " These phrases are common, and none differs beyond chance."
    if bands.rare_levels:
        method += f" Not shown: {count(bands.rare_levels, 'value')} with under {bands.least_rows:,} rows."
    is_block = bands.overlap and names.is_family(effect.column)
    adjusted = effect.adjusted
    if adjusted.share < 1:
        method += f" {ADJUSTED} is for the {percent(adjusted.share)} of rows that could be in any band with a mark."
    elif np.isnan(adjusted.mean[kept, class_index]).any():
        method += f" {ADJUSTED} is left out where too few rows are otherwise alike."
    spare, mean = overall.weight[0] - seen.weight, overall.mean[0, class_index]
    others = mean + (mean - means) * seen.weight / np.where(spare > 1e-9 * overall.weight[0], spare, np.nan)
    if np.isnan(means[seen.rows > 0]).any():
        # Some of the rest were not watched until the horizon.
        others = np.full_like(others, np.nan)
    return Curve(
        name=effect.column,
        own_labels=tuple(bands.labels[at] for at in kept),
        rows_are=names.rows_are,
        they_do=names.they_do,
        unit=names.unit,
        overall=float(mean),
        all_rows=int(overall.rows[0]),
        column=names.said(effect.column).removesuffix(FAMILY_SUFFIX * is_block),
        outcome=names.outcome,
        is_chance=names.is_chance,
        labels=tuple(names.short(bands.labels[at], 200) if is_block else bands.labels[at] for at in kept),
        ordered=bands.ordered,
        rows=seen.rows[kept],
        weight=seen.weight[kept],
        observed=means[kept],
        low=seen.low[kept, class_index],
        high=seen.high[kept, class_index],
        errors=effect.gap_errors[kept, class_index],
        adjusted=adjusted.mean[kept, class_index],
        adjusted_low=adjusted.low[kept, class_index],
        adjusted_high=adjusted.high[kept, class_index],
        adjusted_share=adjusted.share,
        others=others[kept],
        are_options=bands.overlap,
        is_cut=bool(bands.cuts),
        hours=bands.hours,
        centres=effect.centres,
        least_rows=least,
        has_rarer=bool(bands.rare_levels or (seen.rows < least)[np.array(bands.labels) != GAP].any()),
        method=method + names.key([effect.column]),
        ways=None if ways is None else ways[kept],
    )
