"""A column's averages within the bands of another: in words, as lines and as JSON."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...collinearity.families import FAMILY_SUFFIX
from ...explore.opposites import Opposite
from ...explore.pivot import Pivot
from ...stats.bands import MOST_BANDS
from ...text import capital, decimals_for, one_format
from ..blocks import Json, Lines
from ..claims import Band, Claim
from .names import Names

MOVES = {"up": "rises", "down": "falls"}
# In half-widths of its 95% interval. Above 1, as the gap is the largest of many.
CLEAR_GAP = 1.4
DOUBT = " These few averages leave room for doubt. It is clear over all rows, with other things equal."


def either(labels: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))


def by_members(driver: str, confirmed: Sequence[str], names: Names) -> str:
    """A family with no name of its own is spoken of by a member that matters, as in the headline."""
    if not confirmed or not names.goes_by_members(driver):
        return names.unfamilied(driver, 48)
    first = (names.carrier(driver), driver.removesuffix(FAMILY_SUFFIX), *confirmed)
    return f"{names.brief(next(name for name in first if name in confirmed))} (and related)"


def gap_format(gaps: Sequence[float], is_chance: bool) -> Callable[[float], str]:
    """For the size of a difference. One between rates is in points."""
    if not is_chance:
        return one_format([0, *map(abs, gaps)])
    largest = 100 * max(map(abs, gaps))
    decimals = 0 if largest >= 9.95 else max(1, min(decimals_for([largest]) - 1, 4))

    def write(gap: float) -> str:
        points = f"{100 * gap:z.{decimals}f}".replace("-", "−")
        return f"{points} {'point' if points.removeprefix('−') == '1' else 'points'}"

    return write


@dataclass(frozen=True)
class Crossing:
    """A pivot as a reader is told of it. If its lines are periods, `periods` has the words for each."""

    seen: Pivot
    names: Names
    periods: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def written(self) -> Callable[[float], str]:
        return self.names.format_for(self.seen.mean[self.seen.solid])

    @property
    def column(self) -> str:
        return self.names.brief(self.seen.column)

    def where(self, line: int, *, again: bool = False) -> str:
        label = self.seen.by_labels[line]
        if self.periods:
            return f"in {self.periods[label]}"
        return f"where {'it' if again else self.names.brief(self.seen.by)} is {self.names.place(self.seen.by, label)}"

    def claim(self, kind: str, text: str, cells: Mapping[str, tuple[int, int]]) -> Claim:
        """Each cell is a line and a band. It gives two bands, and an average that goes by its part in the sentence."""
        seen = self.seen
        sides = [(Band(seen.by, seen.by_labels[a]), Band(seen.column, seen.labels[b])) for a, b in cells.values()]
        numbers = {part: float(seen.mean[cell]) for part, cell in cells.items()}
        return Claim(kind, text, (seen.column, seen.by), tuple(band for pair in sides for band in pair), numbers)

    @property
    def shared_cells(self) -> dict[str, tuple[int, int]]:
        """Of two lines, band by band, where both are drawn."""
        bands = np.flatnonzero(self.seen.solid.all(axis=0)).tolist()
        return {f"{line} {band}": (line, band) for band in bands for line in (0, 1)}

    def swing(self) -> Claim | None:
        """Of the two lines that differ most, the one that the column moves further, if the chart plainly shows one."""
        if (corners := self.seen.corners()) is None or self.seen.only(list(corners.lines)).opposed():
            return None
        more, less = self.seen.by_swing(*corners.lines)
        if not self.seen.swings_more(more, less):
            return None
        cells = {
            f"{side} {end}": (line, band)
            for side, line in (("more", more), ("less", less))
            for end, band in zip(("lowest", "highest"), self.seen.ends(line), strict=True)
        }
        a, b, c, d = (self.written(self.seen.mean[cell]) for cell in cells.values())
        among = f"among {len(self.seen.labels)} of its values, " * self.seen.is_partial
        text = (
            f"{capital(among + self.column)} makes more difference {self.where(more)}: "
            f"{self.names.outcome} runs from {a} to {b}, "
            f"against {f'{c} to {d}' if c != d else f'a steady {c}'} {self.where(less, again=True)}"
        )
        return self.claim("swing", text, cells)

    def finding(self) -> Claim:
        """For a title, of a column whose effect is known to differ between the lines."""
        differs = "changed" if self.periods else f"depends on {self.names.brief(self.seen.by)}"
        text = f"How {self.names.outcome} varies with {self.column} {differs}"
        return self.swing() or self.claim("depends", text, {})

    def contrast(self) -> Claim | None:
        """The four cells in which the lines most clearly fail to run side by side."""
        if (corners := self.seen.corners()) is None:
            return None
        (one, other), (start, end), mean = corners.lines, corners.bands, self.seen.mean
        gaps = [mean[line, end] - mean[line, start] for line in corners.lines]
        size = gap_format(gaps, True) if self.names.is_chance else self.written

        def goes(line: int, gap: float) -> str:
            first, last, where = (
                self.written(mean[line, start]),
                self.written(mean[line, end]),
                self.where(line, again=line == other),
            )
            if first == last:
                return f"stays near {first} {where}"
            return f"{'rises' if gap > 0 else 'falls'} by {size(abs(gap))} {where} ({first} to {last})"

        origin, goal = (
            self.names.place(self.seen.column, self.seen.labels[band]).strip("“”") for band in corners.bands
        )
        text = (
            f"As {self.column} goes from “{origin}” to “{goal}”, "
            f"{self.names.outcome} {', and '.join(map(goes, corners.lines, gaps))}."
        ) + DOUBT * bool(corners.clarity < CLEAR_GAP)
        cells = {
            "first from": (one, start),
            "first to": (one, end),
            "second from": (other, start),
            "second to": (other, end),
        }
        return self.claim("contrast", text, cells)

    def details(self, finding: Claim) -> tuple[str, list[Claim]]:
        """The sentences under a chart with this title, and all that the two claim."""
        is_whole = finding.kind == "swing" and len(self.seen.labels) > 2
        if is_whole or (contrast := self.contrast()) is None:
            return f"{finding.text}.", [finding]
        return f"{finding.text}. " * (finding.kind != "swing") + contrast.text, [finding, contrast]

    def lines(self, title: str) -> Lines:
        seen, names, solid = self.seen, self.names, self.seen.solid
        by, cells = "period" if self.periods else names.brief(seen.by), zip(*np.nonzero(seen.rows), strict=True)
        labels = tuple(self.periods.get(label) or names.level(seen.by, label) for label in seen.by_labels)
        figures = (seen.rows, seen.mean, seen.low, seen.high)
        numbers = pd.DataFrame(
            [(self.column, seen.labels[b], by, labels[a], *(each[a, b] for each in figures)) for a, b in cells],
            columns=["Column", "Band", "By", "Where", "Rows", "Observed", "From", "To"],
        )
        key = "Observed averages. Lines: 95% intervals."
        key += f" Only {len(seen.labels)} values of {self.column} are drawn." * seen.is_partial
        key += f" Points with under {seen.least_rows} rows are not drawn." * bool(seen.rows[~solid].any())
        drawn = replace(
            seen, column=self.column, by="" if self.periods else by, by_labels=labels, rows=seen.rows * solid,
            labels=tuple(names.level(seen.column, label) for label in seen.labels),
        )  # fmt: skip
        return Lines(
            f"{self.column}-by-{by}", title, key, numbers, drawn, names.axis, names.is_chance, self.written,
            wide=len(seen.labels) > MOST_BANDS,
        )  # fmt: skip


def band_entries(seen: Pivot, line: int, **more: np.ndarray) -> list[Json]:
    figures = {"observed": seen.mean[line], "low": seen.low[line], "high": seen.high[line], **more}
    return [
        {"label": label, "rows": int(seen.rows[line, at])}
        | {key: None if np.isnan(each[at]) else float(each[at]) for key, each in figures.items()}
        for at, label in enumerate(seen.labels)
        if seen.rows[line, at]
    ]


def line_entries(seen: Pivot) -> list[Json]:
    return [{"name": name, "bands": band_entries(seen, line)} for line, name in enumerate(seen.by_labels)]


def opposite_claim(found: Opposite, names: Names) -> Claim:
    """With no full stop, as it also serves as a title."""
    crossing = Crossing(found.pivot, names)
    column, one, other = crossing.column, crossing.where(0), crossing.where(1, again=True)
    scales = [np.flatnonzero(each[: found.pivot.ordered]) for each in found.pivot.solid]
    if set(found.ways) == MOVES.keys() and all(map(len, scales)):
        cells = {f"{line} {end}": (line, int(scales[line][end])) for line in (0, 1) for end in (0, -1)}
        first, last = np.reshape([found.pivot.mean[cell] for cell in cells.values()], (2, 2)).T
        if tuple(np.where(last > first, "up", "down")) == found.ways:
            ways = [MOVES[way] for way in found.ways]
            text = f"{capital(names.outcome)} {ways[0]} with {column} {one}, but {ways[1]} {other}"
            return crossing.claim("opposite_ways", text, cells)
    text = f"{capital(column)} works one way {one}, and the opposite way {other}"
    return crossing.claim("opposite", text, crossing.shared_cells)


def opposite_figure(found: Opposite, names: Names) -> Lines:
    return Crossing(found.pivot, names).lines(opposite_claim(found, names).text)
