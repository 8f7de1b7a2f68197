"""What if a column were changed? The one place that speaks of cause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ...errors import InputError
from ...running.run import Run
from ...stats.averages import observed
from ...stats.cuts import across
from ...stats.sample import Sample
from ...stats.standard_error import Estimate
from ...study.columns import check_names, column
from ...study.dataset import dataset, features
from ...study.feature import Feature
from ...study.guessing.rating_rule import is_rating
from ...study.settings import SPLIT
from ...study.study import Study, result
from ...verdicts.adjusting import Adjuster
from .comes_after import Sign, seeming_after
from .comparing_levels import Comparison, ForWhom, Gap
from .held_equal import UNEVEN, Candidates, are_mixed, has_many_levels, varies_with
from .lever_levels import Levels, levels_of

# Of calling a lever with no effect one, over all its levels. A little under 5%, as the errors are themselves estimates.
FALSE_CALL = 0.04
MOST_ROWS, MOST_CELLS = 100_000, 2_000_000
MOST_SEARCHED = 20
# With a duration, the rows in use stand for others too. So a total is for this many like them.
WATCHED_ROWS = 1000
# So many other columns must be even between the levels, to say that those which settle the outcome come after it.
FEWEST_EVEN = 5


class Mostly(NamedTuple):
    """A band that holds this `share` of some rows, and far less of the rest."""

    column: str
    label: str
    share: float
    share_of_rest: float


class Level(NamedTuple):
    """`difference` is from the reference, and None where the rows cannot tell. `plain` holds nothing equal.

    It holds for `holds_for` rows, which count as `units` in a total. They would average `at` this level.
    If they are not all, `part` has the table positions of those that were read, and `mostly` may describe them.
    """

    label: str
    rows: int
    observed: float
    plain: Estimate
    difference: Estimate | None = None
    is_clear: bool = False
    at: float = np.nan
    holds_for: int = 0
    units: float = 0.0
    part: np.ndarray | None = None
    mostly: Mostly | None = None


@dataclass(frozen=True)
class Lever:
    """`leading` is the level that the first sentence and `for_whom` speak of.

    The `checked` columns come before the lever, and those that bear on it or on the outcome are `held_equal`.
    `offered` seem to come after it, but were not marked. `otherwise` is the leading level had they been taken the
    other way: as coming after it, or as coming before it if they are `set_aside`. A clear level stays the one.
    """

    column: str
    levels: tuple[Level, ...]
    reference: int
    leading: int
    left_out: int
    # What a total adds up, if it means anything: the rows, their weights, or so many like them.
    total_of: Literal["rows", "weights", "like"] | None
    randomised: bool
    checked: tuple[str, ...]
    held_equal: tuple[str, ...]
    after: tuple[str, ...]
    for_whom: ForWhom | None
    # The multi-selects among the columns.
    ticked: frozenset[str]
    offered: dict[str, Sign]
    set_aside: tuple[str, ...] = ()
    otherwise: Level | None = None

    @property
    def rows(self) -> int:
        return sum(level.rows for level in self.levels)


def check_lever(study: Study, run: Run, name: str, after: Sequence[str], reference: str | None) -> None:
    levels_of(study, run, name).reference(reference)
    check_names(study, "after_lever", after)
    if name in after:
        raise InputError(f'"{name}" is the lever, so it cannot also come after it.')


@result(*SPLIT, "class_of_interest")
def what_if(study: Study, run: Run, name: str, after: tuple[str, ...], reference: str | None) -> Lever:
    check_lever(study, run, name, after, reference)
    levels = levels_of(study, run, name)
    trial = _Trial(study, name, levels, levels.reference(reference))
    times = study.settings.columns_of("time_by", study.table.frame.columns)
    before = features(
        study, [n for n in dict.fromkeys([*dataset(study).real_columns, *times]) if n not in (name, *after)]
    )
    [lever], unsplit = features(study, [name]), [each for each in before if each.name not in times]
    offered = seeming_after(unsplit, lever, trial.sample, trial.places, trial.reference)
    found = replace(trial.answer(before, run.part(0, 0.6 if offered else 1)), after=after, offered=offered)
    if not offered:
        return found
    other = trial.answer([f for f in before if f.name not in offered], run.part(0.6, 1))
    if other.randomised and len(other.checked) >= FEWEST_EVEN and set(offered.values()) == {"settles"}:
        # An experiment with its other outcomes. Its plain comparison holds nothing equal, and the answer says so.
        found, other = replace(other, after=after, offered=offered, set_aside=tuple(offered)), found
    elif found.randomised:
        # Nothing is held equal, so it does not matter what comes after.
        return replace(found, offered={})
    return replace(found, otherwise=other.levels[(found if found.levels[found.leading].is_clear else other).leading])


class _Trial:
    """The rows that have a level. The plain comparison reads them all, and the models a `sample` of a huge number."""

    def __init__(self, study: Study, name: str, levels: Levels, reference: int) -> None:
        self._study, self._name, self._levels, self.reference = study, name, levels, reference
        rows = np.flatnonzero(levels.places >= 0)
        self._all = Sample.whole(study, dataset(study).outcome, rows)
        most = int(np.clip(MOST_CELLS // len(dataset(study).columns), MOST_ROWS // 5, MOST_ROWS))
        self.sample = _with_every_level(self._all, levels.places[rows], most)
        self.places = levels.places[self.sample.rows]
        self._plain = Comparison.plain(self._all, levels.places[rows])

    def answer(self, before: Sequence[Feature], run: Run) -> Lever:
        study, sample, levels, reference = self._study, self.sample, self._levels, self.reference
        run.step(0.0, "Comparing the levels")
        candidates, by_name = Candidates(before, sample, self.places), {feature.name: feature for feature in before}
        held = candidates.chosen(run.part(0.05, 0.3))
        of_groups = [each for each in [sample.clusters] if each is not None and are_mixed(each, self.places)]
        long = [by_name[name].values[sample.rows] for name in held if has_many_levels(by_name[name])]
        groups = [*of_groups, *(codes for codes in long if varies_with(codes, self.places))]
        made = candidates.beyond_lines(held, groups, run.part(0.3, 0.6))
        run.step(0.6, "Holding other things equal")
        comparison = self._adjusted([*(by_name[name] for name in held), *self._as_features(made)])
        others = [at for at in range(len(levels.labels)) if at != reference]
        by_group = any(varies_with(each, self.places) for each in of_groups)
        randomised = (
            bool(candidates.names) and not (by_group or candidates.uneven()) and self._agree(comparison, others)
        )
        if randomised:
            comparison, held = self._plain, []
        among = {at: rows for at in others if (rows := comparison.comparable(at, reference)) is not None}
        gaps = {at: comparison.gap(at, reference, rows) for at, rows in among.items()}
        gaps = {at: gap for at, gap in gaps.items() if np.isfinite(gap.error.margin())}
        found = self._observed()
        for at, gap in gaps.items():
            found[at] = self._with_gap(found[at], comparison, gap, among[at], [by_name[name] for name in held])
        leading = max(others, key=lambda at: (found[at].is_clear, abs(gaps[at].value) if at in gaps else -1))
        if not found[leading].is_clear and gaps:
            leading = max(gaps, key=lambda at: abs(gaps[at].value) / (gaps[at].error.size or np.inf))
        run.step(0.8, "Asking for whom it is larger")
        searched = [by_name[name] for name in dict.fromkeys([*held, *candidates.names])][:MOST_SEARCHED]
        rows = among[leading] if leading in gaps else None
        group = [study.settings.group_by] if of_groups and not randomised and study.settings.group_by else []
        return Lever(
            column=self._name,
            levels=tuple(found),
            reference=reference,
            leading=leading,
            left_out=levels.left_out,
            total_of=self._total_of(),
            randomised=randomised,
            checked=tuple(candidates.names),
            held_equal=(*held, *group),
            after=(),
            for_whom=None if rows is None else comparison.for_whom(leading, reference, rows, searched),
            ticked=frozenset(feature.name for feature in before if feature.options),
            offered={},
        )

    def _adjusted(self, equal: Sequence[Feature]) -> Comparison:
        if not equal:
            return self._plain
        adjuster = Adjuster([self._levels.as_feature(self._name), *equal], self.sample, MOST_ROWS * (len(equal) + 1))
        members = [np.flatnonzero(self.places == at) for at in range(len(self._levels.labels))]
        return Comparison(self.sample, adjuster.overlaps([self._name], members))

    def _as_features(self, made: Sequence[np.ndarray]) -> list[Feature]:
        frame, found = self._study.table.frame, []
        for at, values in enumerate(made):
            whole = np.zeros(len(frame), np.float32)
            whole[self.sample.rows] = values
            # Longer than any column's name.
            found.append(Feature("_" * (max(map(len, frame.columns)) + at + 1), "number", whole))
        return found

    def _agree(self, adjusted: Comparison, levels: Sequence[int]) -> bool:
        """Whether holding the columns equal moves the plain differences by no more than luck."""
        plain, everyone = Comparison.plain(self.sample, self.places), np.ones(len(self.places), bool)
        for level in levels if adjusted is not self._plain else ():
            if adjusted.comparable(level, self.reference) is None:
                return False
            first, second = (each.gap(level, self.reference, everyone) for each in (plain, adjusted))
            luck = self.sample.error_of(first.pulls - second.pulls).margin(UNEVEN / len(levels))
            if abs(first.value - second.value) > max(luck, first.error.size / 2):
                return False
        return True

    def _observed(self) -> list[Level]:
        everyone, labels, places = self._all, self._levels.labels, self._levels.places[self._all.rows]
        seen = observed(everyone.outcome, everyone.rows, [np.flatnonzero(places == at) for at in range(len(labels))])
        gaps = (self._plain.gap(at, self.reference, places >= 0) for at in range(len(labels)))
        return [
            Level(label, int(seen.rows[at]), float(seen.mean[at, everyone.index]), self._plain.estimate(gap))
            for at, (label, gap) in enumerate(zip(labels, gaps, strict=True))
        ]

    def _with_gap(
        self, level: Level, comparison: Comparison, gap: Gap, among: np.ndarray, held: list[Feature]
    ) -> Level:
        sample, everyone = comparison.sample, self._all
        share = float(np.average(among, weights=sample.weights))
        # A sample's weights also undo its own drawing.
        drawn = sample.weights / (1 if sample.outcome.weights is None else sample.outcome.weights[sample.rows])
        return level._replace(
            difference=comparison.estimate(gap),
            is_clear=bool(abs(gap.value) > max(gap.error.margin(FALSE_CALL / (len(self._levels.labels) - 1)), 1e-12)),
            at=gap.at * comparison.scale,
            holds_for=round(len(everyone.rows) * np.average(among, weights=drawn)),
            units=WATCHED_ROWS if sample.outcome.watch else self._units() * share,
            part=None if among.all() else sample.rows[among],
            mostly=None if among.all() else _mostly(held, sample.rows, among),
        )

    def _total_of(self) -> Literal["rows", "weights", "like"] | None:
        """Ratings do not add up to anything. A count, which has its zeros, does."""
        outcome, values = self.sample.outcome, self.sample.in_own_units
        if outcome.steps or (not outcome.is_rate and is_rating(values) and values.min()):
            return None
        return "like" if outcome.watch else "weights" if self._study.settings.weight_by else "rows"

    def _units(self) -> float:
        """The rows, or the sum of their weights or of their exposure as the table has them."""
        settings, units = self._study.settings, np.ones(len(self._all.rows))
        for name in filter(None, [settings.weight_by, settings.exposure]):
            units = units * column(self._study, name).to_numpy(float)[self._all.rows]
        return float(units.sum())


def _with_every_level(sample: Sample, places: np.ndarray, most: int) -> Sample:
    """A rare level keeps all its rows, and the weights make up for the others' that go."""
    if len(places) <= most:
        return sample
    sizes = np.bincount(places)
    chances = np.minimum(most / len(sizes) / sizes, 1)[places]
    kept = np.flatnonzero(np.random.default_rng(0).random(len(places)) < chances)
    weights = sample.weights[kept] / chances[kept]
    return replace(sample.at(kept), weights=weights / weights.mean())


def _mostly(columns: Sequence[Feature], rows: np.ndarray, among: np.ndarray) -> Mostly | None:
    """The band that best tells the flagged rows from the rest."""
    found = [
        Mostly(feature.name, label, among[members].sum() / among.sum(), (~among[members]).sum() / (~among).sum())
        for feature in columns
        for bands in [across(feature, rows)]
        for label, members in zip(bands.labels, bands.members, strict=True)
    ]
    best = max((each for each in found if each.share > 0.5), key=lambda e: e.share - e.share_of_rest, default=None)
    return best if best and best.share > 2 * best.share_of_rest else None
