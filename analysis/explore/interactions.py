"""What works together: pairs of columns in which the effect of one depends on the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import expm1

from ..running.run import Run
from ..stats.cuts import across
from ..stats.pair_search import least_gap, rule_for, search
from ..stats.sample import ANSWERS, Sample
from ..stats.standard_error import Estimate
from ..stats.terms import room_for_columns, terms_of
from ..study.dataset import dataset, features
from ..study.study import Study, result
from ..verdicts.effects import effects
from ..verdicts.tiers import verdicts
from .pivot import Pivot, pivot

CHANCE = 0.04


@dataclass(frozen=True)
class Interaction:
    """`strength` is the share of the outcome's variance that the pair explains beyond its two separate effects."""

    strength: Estimate
    pivot: Pivot

    @property
    def names(self) -> tuple[str, str]:
        return self.pivot.column, self.pivot.by


@dataclass(frozen=True)
class Interactions:
    """`columns` are those whose pairs were tested, of `available` in all.

    Effects that differ by less than `least` do not count. It is in the target's units, or on a log scale a share.
    """

    pairs: tuple[Interaction, ...]
    columns: tuple[str, ...]
    available: int
    least: float
    is_ratio: bool


def strongest_columns(study: Study, run: Run) -> list[str]:
    """Each driver with a tier comes before any family's second member, and those before drivers with none.

    A family's first member is the one that speaks for it in the report.
    """
    judged, speakers = verdicts(study, run.part(0, 0.9)), {e.column for e in effects(study, run.part(0.9, 1)).values()}
    places = {
        name: (verdict.tier == "none", turn, rank)
        for rank, verdict in enumerate(judged.ranking)
        for turn, name in enumerate(sorted(judged.strongest_members(verdict), key=lambda name: name not in speakers))
    }
    return sorted(places, key=places.__getitem__)


@result(*ANSWERS)
def interactions(study: Study, run: Run) -> Interactions:
    """Strongest first."""
    return interactions_among(study, run.part(0.5, 1), strongest_columns(study, run.part(0, 0.5)))


def interactions_among(study: Study, run: Run, names: Sequence[str]) -> Interactions:
    """Among as many of the first `names` as the rows can bear."""
    sample, rows = Sample.of(study), dataset(study).rows
    terms = terms_of(features(study, names[: room_for_columns(sample)]), sample)
    pairs = []
    for pair, strength in search(terms, list(combinations(terms, 2)), sample, rule_for(sample, CHANCE), run).items():
        cuts = {feature.name: (feature.is_ordered, across(feature, rows)) for feature in features(study, pair)}
        # The column with fewer bands makes the lines, and a scale runs along the axis.
        column, by = sorted(pair, key=lambda name: (-len(cuts[name][1].labels), not cuts[name][0]))
        pairs.append(Interaction(strength, pivot(study, column, by, cuts[by][1])))
    least, is_ratio = least_gap(sample) * sample.outcome.unit, sample.outcome.log_shift is not None
    return Interactions(by_strength(pairs), tuple(terms), len(names), expm1(least) if is_ratio else least, is_ratio)


def by_strength(pairs: Sequence[Interaction]) -> tuple[Interaction, ...]:
    return tuple(sorted(pairs, key=lambda each: -each.strength.value))
