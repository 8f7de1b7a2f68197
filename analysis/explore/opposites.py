"""Drivers that push one way in one segment and the other way in another, so that no one direction is true of all."""

from dataclasses import dataclass
from itertools import combinations

from ..running.run import Run
from ..stats.cuts import Cut, across
from ..stats.pair_search import Rule, search
from ..stats.sample import ANSWERS, Sample
from ..stats.terms import room_for_columns, terms_of
from ..study.dataset import dataset, features
from ..study.study import Study, result
from ..verdicts.tiers import verdicts
from .contrast import Contrast, Way
from .interactions import strongest_columns
from .pivot import Pivot, pivot

# Every report makes this check, so it is kept small. No scale can turn one way into the other, so odds play no part.
MOST_COLUMNS, MOST_ROWS = 8, 4000
RULE = Rule(chance=0.02, least=0.01, most=3, strict=False)


@dataclass(frozen=True)
class Opposite:
    """`pivot` has a line for each of the two segments, and `ways` goes with them."""

    driver: str
    ways: tuple[Way, Way]
    pivot: Pivot


def opposite_of(study: Study, driver: str, contrast: Contrast, by: str, segments: Cut) -> Opposite | None:
    """`segments` cuts all the study's rows, and numbers the contrast's groups."""
    if (pair := contrast.opposed()) is None:
        return None
    lines = Cut(tuple(segments.labels[at] for at in pair), [segments.members[at] for at in pair], 0)
    seen = pivot(study, contrast.feature.name, by, lines)
    ways = as_drawn(contrast.way(pair[0]), seen, 0), as_drawn(contrast.way(pair[1]), seen, 1)
    # The test uses smooth curves, with other things equal. What is said must also show in a plain pivot table.
    return Opposite(driver, ways, seen) if seen.opposed() else None


def as_drawn(way: Way, seen: Pivot, line: int) -> Way:
    """A smooth curve can rise all the way where the bands have a peak."""
    return "varies" if way != "none" and seen.turns(line) else way


@result(*ANSWERS)
def opposites(study: Study, run: Run) -> dict[str, Opposite]:
    """By driver, among the strongest few columns."""
    judged, rows = verdicts(study, run), dataset(study).rows
    home = {name: verdict for verdict in judged.in_tier("high", "medium", "low") for name in verdict.columns}
    if not home:
        return {}
    sample = Sample.of(study).at_most(MOST_ROWS)
    chosen = features(study, strongest_columns(study, run)[: min(MOST_COLUMNS, room_for_columns(sample))])
    terms, found = terms_of(chosen, sample), dict[str, Opposite]()
    for pair in search(terms, list(combinations(terms, 2)), sample, RULE, run.part(1, 1)):
        for feature, by in (both := features(study, pair), both[::-1]):
            verdict = home.get(feature.name)
            if verdict is None or verdict.name in found or by.name in verdict.columns:
                continue
            segments = across(by, rows)
            group = segments.places(len(rows))[rows.searchsorted(sample.rows)]
            contrast = Contrast(feature, verdict.columns, terms, group, sample)
            if opposite := opposite_of(study, verdict.name, contrast, by.name, segments):
                found[verdict.name] = opposite
    return found
